//! Max pooling over ranges of rows.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};

use super::get_row;

/// The index of the first row with the maximum value, for each range and column.
pub(super) struct MaxPooling {
    argmax_rows: Array2<usize>,
    row_count: usize,
}

impl MaxPooling {
    /// Returns the column maxima of `values`, with a row for each of `ranges`. No range may be empty.
    pub(super) fn forward(values: &Array2<f32>, ranges: &[Range<usize>]) -> (Array2<f32>, Self) {
        let mut argmax_rows =
            Array2::from_shape_fn((ranges.len(), values.ncols()), |(range_index, _)| ranges[range_index].start);
        let mut pooled = Array2::from_elem(argmax_rows.dim(), f32::NEG_INFINITY);
        for (range_index, rows) in ranges.iter().enumerate() {
            for row_index in rows.clone() {
                for (column, &value) in get_row(values, row_index).iter().enumerate() {
                    if value > pooled[[range_index, column]] {
                        (pooled[[range_index, column]], argmax_rows[[range_index, column]]) = (value, row_index);
                    }
                }
            }
        }
        (pooled, Self { argmax_rows, row_count: values.nrows() })
    }

    /// Returns the gradient of the inputs, given the `gradient` of their maxima.
    pub(super) fn backward(&self, gradient: ArrayView2<f32>) -> Array2<f32> {
        let mut input_gradient = Array2::zeros((self.row_count, self.argmax_rows.ncols()));
        self.argmax_rows
            .indexed_iter()
            .for_each(|(cell, &row_index)| input_gradient[[row_index, cell.1]] = gradient[cell]);
        input_gradient
    }
}
