//! A support vector machine with a Gaussian kernel, from linfa-svm, for a few dense features.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::{Array1, ArrayView1, ArrayView2};

/// A trained SVM with a Gaussian kernel.
pub(crate) struct KernelSvm(Svm<f64, bool>);

impl KernelSvm {
    /// The maximum number of training rows, because linfa-svm stores the full kernel matrix.
    pub(crate) const MAX_ROW_COUNT: usize = 3000;

    /// Trains on standardised `rows`, which must include both classes, with libsvm's default kernel width and
    /// tolerance.
    pub(crate) fn fit(rows: ArrayView2<f64>, positive: &[bool], cost: f64) -> Self {
        // Shrinking is disabled because it produces incorrect models in linfa-svm 0.8.1.
        let parameters =
            Svm::<f64, bool>::params().gaussian_kernel(rows.ncols() as f64).pos_neg_weights(cost, cost).eps(1e-3);
        let examples = Dataset::new(rows.to_owned(), Array1::from(positive.to_vec()));
        Self(parameters.fit(&examples).expect("the cost is positive"))
    }

    /// Returns the decision value of `row`, which is positive for the positive class.
    pub(crate) fn compute_score(&self, row: ArrayView1<f64>) -> f64 {
        self.0.weighted_sum(&row) - self.0.rho
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn compute_score_matches_libsvm() {
        let rows = array![[0., 0.], [1., 1.], [0., 1.], [1., 0.], [2., 2.], [-1., 0.5], [0.5, 2.]];
        let svm = KernelSvm::fit(rows.view(), &[true, true, false, false, true, false, false], 2.0);
        for (row, libsvm) in [([0.2, 0.1], -0.2942), ([2.0, 1.5], 0.9993), ([-1.0, 2.0], -1.2904)] {
            assert!((svm.compute_score(ndarray::aview1(&row)) - libsvm).abs() < 5e-3);
        }
    }
}
