//! A support vector machine with the kernel `(gamma x·y + 1)²`, from linfa-svm. Its support vectors are summed into
//! one weight for each pair of features, so neither its size nor its speed depends on their number.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

/// The largest weight is quantised to this value, so that most weights serialise to one byte.
const MAX_QUANTISED_WEIGHT: f64 = 2047.0;

/// A trained SVM with a polynomial kernel of degree 2.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PolynomialSvm {
    /// The weight of each pair of columns, as a lower triangular matrix. Column 0 is the constant 1.
    weights: Vec<i16>,
    scale: f64,
    bias: f64,
}

impl PolynomialSvm {
    /// Trains on at most [`super::kernel_svm::KernelSvm::MAX_ROW_COUNT`] `rows` of equal length. If `positive` contains
    /// only one class, the model always predicts that class.
    pub(crate) fn fit(rows: &[Vec<f32>], positive: &[bool], gamma: f64, cost: f64) -> Self {
        if !(positive.contains(&true) && positive.contains(&false)) {
            return Self { weights: Vec::new(), scale: 0.0, bias: if positive.contains(&true) { 1.0 } else { -1.0 } };
        }
        let svm = train_svm(rows, positive, gamma, cost);
        let mut sums = vec![0.0; to_triangular_index(rows[0].len() + 1, 0)];
        for (row, alpha) in rows.iter().zip(&svm.alpha) {
            // Rows are not scaled at inference, so the weights absorb the whole factor `gamma`.
            visit_pairs(row, gamma, |pair_index, product, is_square| {
                sums[pair_index] += alpha * product * if is_square { 1.0 } else { 2.0 };
            });
        }
        let scale = sums.iter().fold(f64::MIN_POSITIVE, |max_magnitude, sum| sum.abs().max(max_magnitude))
            / MAX_QUANTISED_WEIGHT;
        Self { weights: sums.iter().map(|sum| (sum / scale).round() as i16).collect(), scale, bias: -svm.rho }
    }

    /// Returns the decision value of `row`, which is positive for the positive class.
    pub(crate) fn compute_score(&self, row: &[f32]) -> f64 {
        let mut sum = 0.0;
        visit_pairs(row, 1.0, |pair_index, product, _| {
            sum += self.weights.get(pair_index).map_or(0.0, |&weight| f64::from(weight) * product)
        });
        sum * self.scale + self.bias
    }
}

fn scale_rows(rows: &[Vec<f32>], gamma: f64) -> Array2<f64> {
    let scale = gamma.sqrt();
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| scale * f64::from(rows[row][column]))
}

fn train_svm(rows: &[Vec<f32>], positive: &[bool], gamma: f64, cost: f64) -> Svm<f64, bool> {
    // Shrinking is disabled because it produces incorrect models in linfa-svm 0.8.1.
    let parameters = Svm::<f64, bool>::params().polynomial_kernel(1.0, 2.0).pos_neg_weights(cost, cost).eps(1e-2);
    parameters
        .fit(&Dataset::new(scale_rows(rows, gamma), Array1::from(positive.to_vec())))
        .expect("the cost is positive")
}

fn to_triangular_index(later: usize, earlier: usize) -> usize {
    later * (later + 1) / 2 + earlier
}

/// Calls `visit` for each pair among the constant 1 and the non-zero values of `row` times `scale`, with the pair's
/// index, its product, and whether it is on the diagonal.
fn visit_pairs(row: &[f32], scale: f64, mut visit: impl FnMut(usize, f64, bool)) {
    let values =
        (1..).zip(row).filter(|(_, value)| **value != 0.0).map(|(column, &value)| (column, scale * f64::from(value)));
    let values: Vec<(usize, f64)> = [(0, 1.0)].into_iter().chain(values).collect();
    for (index, &(later, lhs)) in values.iter().enumerate() {
        for &(earlier, rhs) in &values[..=index] {
            visit(to_triangular_index(later, earlier), lhs * rhs, later == earlier);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::learn::SeededRng;

    #[test]
    fn fit_learns_xor_and_matches_support_vector_scores() {
        let mut rng = SeededRng::seed_from_u64(1);
        let rows: Vec<Vec<f32>> = (0..120).map(|_| (0..4).map(|_| rng.random_range(-2..=2) as f32).collect()).collect();
        let positive: Vec<bool> = rows.iter().map(|row| row[0] * row[1] > 0.0).collect();
        let (summed, reference) =
            (PolynomialSvm::fit(&rows, &positive, 0.3, 5.0), train_svm(&rows, &positive, 0.3, 5.0));
        for ((row, scaled), positive) in rows.iter().zip(scale_rows(&rows, 0.3).outer_iter()).zip(positive) {
            assert!((summed.compute_score(row) - (reference.weighted_sum(&scaled) - reference.rho)).abs() < 0.02);
            assert_eq!(summed.compute_score(row) > 0.0, positive);
        }
    }

    #[test]
    fn fit_with_single_class_predicts_that_class() {
        assert!(PolynomialSvm::fit(&[vec![1.0]], &[true], 1.0, 1.0).compute_score(&[5.0]) > 0.0);
        assert!(PolynomialSvm::fit(&[], &[], 1.0, 1.0).compute_score(&[5.0]) < 0.0);
    }
}
