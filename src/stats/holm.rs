//! Correction for multiple comparisons.

/// Returns `p_values` after Holm's step-down correction, in their original order.
pub(crate) fn compute_holm_p_values(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&left, &right| p_values[left].total_cmp(&p_values[right]));
    let mut corrected = vec![0.0; p_values.len()];
    let mut running_maximum = 0.0f64;
    for (rank, index) in order.into_iter().enumerate() {
        running_maximum = running_maximum.max(p_values[index] * (p_values.len() - rank) as f64);
        corrected[index] = running_maximum.min(1.0);
    }
    corrected
}
