//! Products of floating-point matrices that have the same bits on every processor.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, Axis};

/// The number of products that matrixmultiply accumulates before it adds them to the output.
const PARTIAL_SUM_LENGTH: usize = 256;

/// Adds the matrix product of `lhs` and `rhs` to `sum`.
pub fn add_product(lhs: ArrayView2<f32>, rhs: ArrayView2<f32>, mut sum: ArrayViewMut2<f32>) {
    if has_fused_kernel() {
        general_mat_mul(1.0, &lhs, &rhs, 1.0, &mut sum)
    } else {
        add_product_portable(lhs, rhs, sum)
    }
}

/// Returns whether matrixmultiply uses fused multiply-add. Its other kernels round each product, and eight-bit layers
/// would amplify the difference.
fn has_fused_kernel() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("fma") && is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    cfg!(target_arch = "aarch64")
}

fn add_product_portable(lhs: ArrayView2<f32>, rhs: ArrayView2<f32>, mut sum: ArrayViewMut2<f32>) {
    for (lhs, rhs) in
        lhs.axis_chunks_iter(Axis(1), PARTIAL_SUM_LENGTH).zip(rhs.axis_chunks_iter(Axis(0), PARTIAL_SUM_LENGTH))
    {
        for ((row, column), sum) in sum.indexed_iter_mut() {
            let pairs = lhs.row(row).into_iter().zip(rhs.column(column));
            *sum += pairs.fold(0.0, |partial_sum, (lhs_value, &rhs_value)| lhs_value.mul_add(rhs_value, partial_sum));
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    type AddProduct = fn(ArrayView2<f32>, ArrayView2<f32>, ArrayViewMut2<f32>);

    /// Without FMA instructions both run the same code, so each is compared with fixed values, not with the other.
    const IMPLEMENTATIONS: [AddProduct; 2] = [add_product, add_product_portable];

    /// With x = 1 + 2⁻¹², x² is 1 + 2⁻¹¹ + 2⁻²⁴. Rounding the product before the addition loses the last term.
    #[test]
    fn add_product_rounds_only_after_addition() {
        let x = 1.0 + 1.0 / 4096.0;
        for add in IMPLEMENTATIONS {
            let mut sum = array![[0.0]];
            add(array![[-1.0 - 1.0 / 2048.0, x]].view(), array![[1.0], [x]].view(), sum.view_mut());
            assert_eq!(sum[[0, 0]], 1.0 / 16_777_216.0);
        }
    }

    /// The checksums come from exact rational arithmetic, rounded to f32 after each multiply-add and after adding each
    /// partial sum of 256 terms to the output.
    #[test]
    fn add_product_matches_exact_arithmetic_with_fused_rounding() {
        let create_matrix = |shape, offset: usize| {
            Array2::from_shape_fn(shape, |(row, column)| {
                (((31 * row + 17 * column + offset) % 101) as f32 - 50.0) / 49.0
            })
        };
        for (row_count, depth, column_count, expected) in
            [(1, 1, 1, 0x3ca7_2f00), (5, 64, 37, 0x09e2_6595_c829_b407), (9, 600, 18, 0x01c5_1e62_5017_5158)]
        {
            let (lhs, rhs) = (create_matrix((row_count, depth), 1), create_matrix((column_count, depth), 2));
            for add in IMPLEMENTATIONS {
                let mut sum = create_matrix((row_count, column_count), 3);
                add(lhs.view(), rhs.t(), sum.view_mut());
                let checksum =
                    sum.iter().fold(0_u64, |hash, cell| hash.wrapping_mul(31).wrapping_add(cell.to_bits().into()));
                assert_eq!(checksum, expected, "depth {depth}");
            }
        }
    }
}
