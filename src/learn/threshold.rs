//! Selection of a decision threshold.

/// Returns the threshold on `scores` that maximises `objective`, given the labels in `positive`; ties go to the
/// highest. `objective` takes the number of true positives and the number of predicted positives.
pub(crate) fn find_best_threshold(scores: &[f64], positive: &[bool], objective: impl Fn(f64, f64) -> f64) -> f64 {
    let mut ranked: Vec<(f64, bool)> = scores.iter().copied().zip(positive.iter().copied()).collect();
    ranked.sort_by(|lhs, rhs| rhs.0.total_cmp(&lhs.0));
    let (mut threshold, mut best, mut true_positives) = (f64::INFINITY, objective(0.0, 0.0), 0.0);
    for (index, &(score, positive)) in ranked.iter().enumerate() {
        true_positives += f64::from(positive);
        let next = ranked.get(index + 1).map_or(f64::NEG_INFINITY, |next| next.0);
        let value = objective(true_positives, (index + 1) as f64);
        if next < score && value > best {
            (threshold, best) = (score.midpoint(next), value);
        }
    }
    threshold
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_best_threshold_does_not_split_equal_scores() {
        let gain = |true_positives: f64, predicted_count: f64| 2.0 * true_positives - predicted_count;
        assert_eq!(find_best_threshold(&[2.0, 4.0, 2.0, 2.0], &[true, true, false, false], gain), 3.0);
        assert_eq!(find_best_threshold(&[1.0, 2.0], &[false, false], gain), f64::INFINITY);
        assert_eq!(find_best_threshold(&[1.0, 2.0], &[true, true], gain), f64::NEG_INFINITY);
    }
}
