//! Sparse linear classifiers, trained by dual coordinate descent, after Hsieh et al. (2008) and, for the logistic loss,
//! Yu, Huang and Lin (2011).

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::SeededRng;
use super::sparse::{SparseEntry, SparseMatrix, add_scaled_sparse, compute_squared_norm, dot};

/// Limits the training time on data that converges slowly.
const MAX_EPOCHS: usize = 1000;
const PREFETCH_DISTANCE: usize = 6;
/// The minimum relative distance of a logistic multiplier from its bounds, where its logarithms are infinite.
const BOUND_EPSILON: f64 = 1e-12;

/// A linear decision function, which is positive for the positive class.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hyperplane {
    /// The weight of each column.
    pub weights: Vec<f64>,
    /// The score of an empty row.
    pub bias: f64,
}

impl Hyperplane {
    /// Returns the decision value of `row`.
    pub(crate) fn compute_score(&self, row: &[SparseEntry]) -> f64 {
        dot(row, &self.weights) + self.bias
    }

    fn add_scaled_row(&mut self, factor: f64, row: &[SparseEntry]) {
        add_scaled_sparse(&mut self.weights, factor, row);
        self.bias += factor;
    }
}

/// The loss of an example with margin `m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LossFunction {
    /// `max(0, 1 - m)²`: a support vector machine.
    SquaredHinge,
    /// `ln(1 + exp(-m))`: maximum entropy.
    Logistic,
}

/// Minimises half the squared L2 norm of the weights and bias, plus `cost` times the summed loss.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinearTrainer {
    pub loss: LossFunction,
    /// The weight of the loss relative to the regulariser.
    pub cost: f64,
    /// Training ends when no component of the dual objective's gradient exceeds this magnitude.
    pub tolerance: f64,
    /// The seed for shuffling the examples.
    pub seed: u64,
}

impl LinearTrainer {
    /// Creates a trainer with the default tolerance.
    pub(crate) fn new(loss: LossFunction, cost: f64, seed: u64) -> Self {
        Self { loss, cost, tolerance: 0.005, seed }
    }

    /// Returns the hyperplane that best separates the `positive` rows from the others.
    pub(crate) fn fit(&self, rows: &SparseMatrix, positive: &[bool]) -> Hyperplane {
        let mut plane = Hyperplane { weights: vec![0.0; rows.column_count()], bias: 0.0 };
        let curvatures: Vec<f64> = rows.rows().map(|row| compute_squared_norm(row) + 1.0).collect();
        let mut multipliers = vec![0.0; rows.row_count()];
        let mut active: Vec<usize> = (0..rows.row_count()).collect();
        let mut rng = SeededRng::seed_from_u64(self.seed);
        let mut previous_max_gradient = f64::INFINITY;
        for _ in 0..MAX_EPOCHS {
            let (is_full_pass, mut max_gradient) = (active.len() == rows.row_count(), 0.0f64);
            active.shuffle(&mut rng);
            // Random row order causes cache misses, so each row is prefetched a few iterations ahead.
            let mut prefetch_indices = active.iter().copied().skip(PREFETCH_DISTANCE).collect::<Vec<_>>().into_iter();
            active.retain(|&index| {
                if let Some(next) = prefetch_indices.next() {
                    prefetch(rows.row(next));
                    prefetch(&multipliers[next..=next]);
                    prefetch(&curvatures[next..=next]);
                }
                let (row, sign) = (rows.row(index), if positive[index] { 1.0 } else { -1.0 });
                let (margin, old_multiplier) = (sign * plane.compute_score(row), multipliers[index]);
                let (new_multiplier, gradient) = self.solve_coordinate(old_multiplier, margin, curvatures[index]);
                if new_multiplier != old_multiplier {
                    plane.add_scaled_row(sign * (new_multiplier - old_multiplier), row);
                    multipliers[index] = new_multiplier;
                    max_gradient = max_gradient.max(gradient.abs());
                }
                // Shrinking: an example classified correctly by a wide margin is skipped until the others converge.
                new_multiplier > 0.0 || gradient <= previous_max_gradient
            });
            previous_max_gradient = max_gradient;
            if max_gradient < self.tolerance {
                if is_full_pass {
                    break;
                }
                active = (0..rows.row_count()).collect();
            }
        }
        plane
    }

    /// Returns the optimum of one example's multiplier with the others fixed, and the gradient at `multiplier`.
    fn solve_coordinate(&self, multiplier: f64, margin: f64, curvature: f64) -> (f64, f64) {
        match self.loss {
            LossFunction::SquaredHinge => {
                let gradient = margin - 1.0 + multiplier / (2.0 * self.cost);
                ((multiplier - gradient / (curvature + 1.0 / (2.0 * self.cost))).max(0.0), gradient)
            }
            LossFunction::Logistic => {
                let clamp_to_bounds =
                    |value: f64| value.clamp(BOUND_EPSILON * self.cost, (1.0 - BOUND_EPSILON) * self.cost);
                let gradient =
                    |value: f64| margin + curvature * (value - multiplier) + (value / (self.cost - value)).ln();
                let mut value = clamp_to_bounds(multiplier);
                let initial_gradient = gradient(value);
                let mut current_gradient = initial_gradient;
                for _ in 0..50 {
                    let newton = value - current_gradient / (curvature + self.cost / (value * (self.cost - value)));
                    // A step that would leave the interval is clamped to 90% of the distance to the bound.
                    let next = clamp_to_bounds(newton.clamp(0.1 * value, self.cost - 0.1 * (self.cost - value)));
                    if next == value || current_gradient.abs() < 0.1 * self.tolerance {
                        break;
                    }
                    (value, current_gradient) = (next, gradient(next));
                }
                (value, initial_gradient)
            }
        }
    }
}

/// Prefetches `items` into the processor's cache on x86-64, and does nothing on other architectures.
pub(super) fn prefetch<T>(items: &[T]) {
    const CACHE_LINE: usize = 64;
    for _item in items.iter().step_by(CACHE_LINE / size_of::<T>()) {
        // SAFETY: every x86-64 processor supports this instruction, and it has no observable side effects.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(_item).cast());
        }
    }
}

#[cfg(test)]
mod tests {
    use linfa::prelude::*;
    use ndarray::{Array1, Array2};
    use rand::RngExt;

    use super::*;

    const COLUMN_COUNT: usize = 6;

    /// Returns sparse rows of two overlapping classes, with their labels.
    fn create_examples(seed: u64) -> (SparseMatrix, Vec<bool>) {
        let mut rng = SeededRng::seed_from_u64(seed);
        let (mut rows, mut positive) = (SparseMatrix::new(COLUMN_COUNT), Vec::new());
        for _ in 0..40 {
            let values = (0..COLUMN_COUNT as u32).map(|column| (column, rng.random_range(-1.0..1.0f32)));
            let row = rows.push(values.filter(|&(_, value)| value > -0.2));
            positive.push(dot(row, &[2.0, -1.0, 1.0, 0.0, -2.0, 0.5]) + rng.random_range(-1.0..1.0) > 0.5);
        }
        (rows, positive)
    }

    fn create_exact_trainer(loss: LossFunction, cost: f64) -> LinearTrainer {
        LinearTrainer { tolerance: 1e-7, ..LinearTrainer::new(loss, cost, 0) }
    }

    /// linfa-svm has the standard hinge loss and an unregularised bias. An extra column for each example makes its hard
    /// margin equivalent to the squared hinge, and mirroring the examples fixes its bias at zero.
    #[test]
    fn fit_with_squared_hinge_matches_linfa_svm() {
        for (seed, cost) in [(1, 0.1f64), (2, 1.0), (3, 5.0)] {
            let (rows, positive) = create_examples(seed);
            let count = 2 * rows.row_count();
            let mut dense = Array2::<f64>::zeros((count, COLUMN_COUNT + 1 + count));
            for (index, mut dense) in dense.outer_iter_mut().enumerate() {
                let (mirror, dense) = (if index % 2 == 0 { 1.0 } else { -1.0 }, dense.as_slice_mut().unwrap());
                add_scaled_sparse(dense, mirror, rows.row(index / 2));
                (dense[COLUMN_COUNT], dense[COLUMN_COUNT + 1 + index]) = (mirror, cost.recip().sqrt());
            }
            let targets = Array1::from_iter(positive.iter().flat_map(|&positive| [positive, !positive]));
            let parameters = linfa_svm::Svm::<f64, bool>::params().pos_neg_weights(1e6, 1e6);
            let reference = parameters.fit(&Dataset::new(dense, targets)).unwrap();

            let plane = create_exact_trainer(LossFunction::SquaredHinge, cost).fit(&rows, &positive);
            for (weight, unit) in
                plane.weights.iter().chain([&plane.bias]).zip(Array2::eye(COLUMN_COUNT + 1 + count).rows())
            {
                assert!((weight - reference.weighted_sum(&unit)).abs() < 1e-4, "{plane:?}");
            }
        }
    }

    #[test]
    fn fit_returns_solution_with_zero_numerical_gradient() {
        for (loss, cost, seed) in
            [(LossFunction::SquaredHinge, 1.0, 4), (LossFunction::Logistic, 0.1, 5), (LossFunction::Logistic, 10.0, 6)]
        {
            let (rows, positive) = create_examples(seed);
            let objective = |weights: &[f64]| {
                let losses = rows.rows().zip(&positive).map(|(row, &positive)| {
                    let margin = (dot(row, weights) + weights[COLUMN_COUNT]) * if positive { 1.0 } else { -1.0 };
                    if loss == LossFunction::Logistic {
                        (-margin).exp().ln_1p()
                    } else {
                        (1.0 - margin).max(0.0).powi(2)
                    }
                });
                weights.iter().map(|weight| weight * weight / 2.0).sum::<f64>() + cost * losses.sum::<f64>()
            };
            let plane = create_exact_trainer(loss, cost).fit(&rows, &positive);
            for column in 0..=COLUMN_COUNT {
                let perturbed_objective = |delta: f64| {
                    let mut weights = [&plane.weights[..], &[plane.bias]].concat();
                    weights[column] += delta;
                    objective(&weights)
                };
                let gradient = (perturbed_objective(1e-6) - perturbed_objective(-1e-6)) / 2e-6;
                assert!(gradient.abs() < 1e-4, "{loss:?}: the gradient in column {column} is {gradient}");
            }
        }
    }
}
