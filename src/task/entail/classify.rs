//! Binary classification of pairs from their similarity features.

use ndarray::{Array2, Axis};
use strum::{EnumString, VariantNames};

use crate::learn::kernel_svm::KernelSvm;
use crate::learn::linear::{LinearTrainer, LossFunction};
use crate::learn::sparse::SparseMatrix;
use crate::learn::threshold::find_best_threshold;

/// A feature with a smaller standard deviation is treated as constant up to rounding error.
const MIN_STANDARD_DEVIATION: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(super) enum SvmKernel {
    /// Gaussian up to its limit on the number of training pairs, and linear above it.
    Auto,
    Gaussian,
    Linear,
}

impl SvmKernel {
    /// Resolves `Auto` to the kernel for `pair_count` training pairs.
    pub(super) fn select_for_pair_count(self, pair_count: usize) -> Self {
        match self {
            Self::Auto if pair_count <= KernelSvm::MAX_ROW_COUNT => Self::Gaussian,
            Self::Auto => Self::Linear,
            kernel => kernel,
        }
    }
}

/// Returns the SVM predictions for the `test` rows. Features are standardised with the statistics of `train`.
pub(super) fn predict_with_svm(
    train: Array2<f64>,
    entails: &[bool],
    test: Array2<f64>,
    kernel: SvmKernel,
    cost: f64,
    seed: u64,
) -> Vec<bool> {
    if entails.iter().all(|&label| label == entails[0]) {
        return vec![entails[0]; test.nrows()];
    }
    let mean = train.mean_axis(Axis(0)).expect("there are rows to train on");
    let deviation =
        train.std_axis(Axis(0), 0.0).mapv(|deviation| if deviation > MIN_STANDARD_DEVIATION { deviation } else { 1.0 });
    let [train, test] = [train, test].map(|rows| (rows - &mean) / &deviation);
    if kernel == SvmKernel::Linear {
        let hyperplane = LinearTrainer::new(LossFunction::SquaredHinge, cost, seed)
            .fit(&SparseMatrix::from_dense(train.view()), entails);
        return SparseMatrix::from_dense(test.view()).rows().map(|row| hyperplane.compute_score(row) > 0.0).collect();
    }
    let svm = KernelSvm::fit(train.view(), entails, cost);
    test.outer_iter().map(|row| svm.compute_score(row) > 0.0).collect()
}

/// Returns the predictions for the `test` rows, using the threshold on the first feature that maximises accuracy on
/// `train`.
pub(super) fn predict_with_threshold(train: Array2<f64>, entails: &[bool], test: Array2<f64>) -> Vec<bool> {
    let threshold = find_best_threshold(&train.column(0).to_vec(), entails, |true_positives, predicted_count| {
        2.0 * true_positives - predicted_count
    });
    test.column(0).iter().map(|&value| value > threshold).collect()
}
