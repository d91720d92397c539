//! Fisher's linear discriminant.

use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2, ArrayView2, Axis};

/// Keeps the covariance invertible when a column is constant.
const RIDGE: f64 = 1e-9;

/// Returns the direction that best separates the `positive` rows from the others: the inverse pooled covariance times
/// the difference of the class means. It is zero if either class is empty.
pub(crate) fn fit_fisher_discriminant(rows: ArrayView2<f64>, positive: &[bool]) -> Vec<f64> {
    let mut covariance = Array2::eye(rows.ncols()) * RIDGE;
    let mut direction = Array1::zeros(rows.ncols());
    for (class, sign) in [(true, 1.0), (false, -1.0)] {
        let members: Vec<usize> = (0..rows.nrows()).filter(|&row| positive[row] == class).collect();
        let members = rows.select(Axis(0), &members);
        let Some(mean) = members.mean_axis(Axis(0)) else { return vec![0.0; rows.ncols()] };
        let centred = members - &mean;
        covariance.scaled_add((rows.nrows() as f64).recip(), &centred.t().dot(&centred));
        direction.scaled_add(sign, &mean);
    }
    let covariance = DMatrix::from_row_iterator(rows.ncols(), rows.ncols(), covariance);
    let weights = covariance.lu().solve(&DVector::from_vec(direction.to_vec()));
    weights.expect("the ridge makes the covariance invertible").data.into()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    #[test]
    fn fisher_discriminant_with_constant_column_matches_scikit_learn() {
        let rows =
            array![[4., 2., 1.], [2., 4., 1.], [2., 3., 1.], [3., 6., 1.], [9., 10., 1.], [6., 8., 1.], [9., 5., 1.]];
        let weights = super::fit_fisher_discriminant(rows.view(), &[false, false, false, false, true, true, true]);
        // LinearDiscriminantAnalysis(solver="lsqr").coef_
        for (actual, expected) in weights.iter().zip([4.654936, 1.769196, 0.0]) {
            assert!((actual - expected).abs() < 1e-5, "{weights:?}");
        }
    }
}
