//! Linear classifiers that are computed in closed form from per-class sums.

use super::linear::Hyperplane;
use super::sparse::{SparseMatrix, add_scaled_sparse};

/// The weights of the positive and negative centroids, from Buckley, Salton and Allan (1994).
const ROCCHIO_WEIGHTS: (f64, f64) = (16.0, 4.0);

/// Returns the count and the sum of the rows whose label is `class`.
fn sum_class_rows(rows: &SparseMatrix, positive: &[bool], class: bool) -> (f64, Vec<f64>) {
    let (mut count, mut sum) = (0.0, vec![0.0; rows.column_count()]);
    for (row, _) in rows.rows().zip(positive).filter(|&(_, &positive)| positive == class) {
        add_scaled_sparse(&mut sum, 1.0, row);
        count += 1.0;
    }
    (count, sum)
}

/// Returns the log-odds hyperplane of multinomial naive Bayes on `counts`, with add-one smoothing.
pub(crate) fn fit_naive_bayes(counts: &SparseMatrix, positive: &[bool]) -> Hyperplane {
    let [(positive_count, positive_sum), (negative_count, negative_sum)] =
        [true, false].map(|class| sum_class_rows(counts, positive, class));
    let total = |sums: &[f64]| sums.iter().sum::<f64>() + sums.len() as f64;
    let scale = total(&negative_sum) / total(&positive_sum);
    let weights = positive_sum
        .iter()
        .zip(&negative_sum)
        .map(|(positive_sum, negative_sum)| (scale * (positive_sum + 1.0) / (negative_sum + 1.0)).ln());
    Hyperplane { weights: weights.collect(), bias: (positive_count / negative_count).ln() }
}

/// Returns the hyperplane whose score is the cosine with Rocchio's prototype, for `rows` of unit length.
pub(crate) fn fit_rocchio(rows: &SparseMatrix, positive: &[bool]) -> Hyperplane {
    let [(positive_count, positive_sum), (negative_count, negative_sum)] =
        [true, false].map(|class| sum_class_rows(rows, positive, class));
    let (positive_weight, negative_weight) =
        (ROCCHIO_WEIGHTS.0 / positive_count.max(1.0), ROCCHIO_WEIGHTS.1 / negative_count.max(1.0));
    let mut weights: Vec<f64> = positive_sum
        .iter()
        .zip(&negative_sum)
        .map(|(positive_sum, negative_sum)| (positive_weight * positive_sum - negative_weight * negative_sum).max(0.0))
        .collect();
    let length = weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight /= length);
    Hyperplane { weights, bias: 0.0 }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    /// Example 13.1 of Manning, Raghavan and Schütze (2008).
    #[test]
    fn fit_naive_bayes_matches_textbook_odds() {
        let counts = array![
            [2., 1., 0., 0., 0., 0.],
            [2., 0., 1., 0., 0., 0.],
            [1., 0., 0., 1., 0., 0.],
            [1., 0., 0., 0., 1., 1.]
        ];
        let plane = fit_naive_bayes(&SparseMatrix::from_dense(counts.view()), &[true, true, true, false]);
        let odds = (0.75 * (3.0f64 / 7.0).powi(3) / 196.0) / (0.25 * (2.0f64 / 9.0).powi(5));
        assert!((plane.compute_score(&[(0, 3.0), (4, 1.0), (5, 1.0)]) - odds.ln()).abs() < 1e-12);
    }

    #[test]
    fn fit_rocchio_subtracts_negative_centroid_and_clamps_at_zero() {
        let rows = array![[1., 0., 0.], [0., 1., 0.], [0., 1., 0.], [0., 0., 1.]];
        let plane = fit_rocchio(&SparseMatrix::from_dense(rows.view()), &[true, true, false, false]);
        assert_eq!(plane.weights, [0.8, 0.6, 0.0]);
    }
}
