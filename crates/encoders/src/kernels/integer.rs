//! Integer matrix multiplication kernels for each instruction set. Integer sums are exact, so all give the same output.

use std::sync::LazyLock;

/// The number of outputs computed at once. The output width of a quantised layer is a multiple of it.
pub const OUTPUT_BLOCK_SIZE: usize = 64;
/// The number of inputs that one instruction multiplies and accumulates into each output.
pub(super) const INPUT_GROUP_SIZE: usize = 4;
/// The sum of two products of a byte and a weight must fit in AVX2's 16-bit accumulator.
pub(super) const MAX_QUANTISED_WEIGHT: f32 = 63.0;

/// The weights from [`INPUT_GROUP_SIZE`] inputs to [`OUTPUT_BLOCK_SIZE`] outputs, in output-major order. They are
/// aligned because a load across two cache lines costs twice as much.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct WeightGroup(pub [i8; OUTPUT_BLOCK_SIZE * INPUT_GROUP_SIZE]);

/// The parameters that compute [`OUTPUT_BLOCK_SIZE`] of a layer's `output_count` outputs.
pub(super) struct OutputBlock<'a> {
    pub groups: &'a [WeightGroup],
    pub scales: &'a [f32; OUTPUT_BLOCK_SIZE],
    pub bias: &'a [f32; OUTPUT_BLOCK_SIZE],
    pub first_output: usize,
    pub output_count: usize,
}

impl OutputBlock<'_> {
    fn input_count(&self) -> usize {
        self.groups.len() * INPUT_GROUP_SIZE
    }

    /// Adds the scaled `sums` to `outputs`, `ROWS` rows at a time, and returns the remaining rows.
    #[inline(always)]
    fn add_rows<'a, const ROWS: usize>(
        &self,
        (mut inputs, mut outputs): (&'a [u8], &'a mut [f32]),
        sums: impl Fn([&[[u8; INPUT_GROUP_SIZE]]; ROWS]) -> [[i32; OUTPUT_BLOCK_SIZE]; ROWS],
    ) -> (&'a [u8], &'a mut [f32]) {
        let width = self.input_count();
        while inputs.len() >= ROWS * width {
            let rows = std::array::from_fn(|row| inputs[row * width..][..width].as_chunks().0);
            for (row, sums) in sums(rows).iter().enumerate() {
                let outputs = &mut outputs[row * self.output_count + self.first_output..][..OUTPUT_BLOCK_SIZE];
                for index in 0..OUTPUT_BLOCK_SIZE {
                    outputs[index] += sums[index] as f32 * self.scales[index] + self.bias[index];
                }
            }
            (inputs, outputs) = (&inputs[ROWS * width..], &mut outputs[ROWS * self.output_count..]);
        }
        (inputs, outputs)
    }
}

/// A matrix multiplication routine that this processor supports.
#[derive(Clone, Copy)]
pub(super) struct MatmulKernel(unsafe fn(&OutputBlock, &[u8], &mut [f32]));

impl MatmulKernel {
    /// Adds the block's result for each row of `inputs` to that row of `outputs`.
    pub(super) fn multiply_add(self, block: &OutputBlock, inputs: &[u8], outputs: &mut [f32]) {
        // SAFETY: `list_available_kernels` creates a kernel only after detecting its instructions on this processor.
        unsafe { self.0(block, inputs, outputs) }
    }
}

/// Returns the kernels that this processor supports, fastest first.
pub(super) fn list_available_kernels() -> impl Iterator<Item = MatmulKernel> {
    let kernels = [
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("avx512vnni").then_some(MatmulKernel(x86::multiply_vnni)),
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("avx2").then_some(MatmulKernel(x86::multiply_avx2)),
        Some(MatmulKernel(multiply_portable)),
    ];
    kernels.into_iter().flatten()
}

pub(super) fn get_fastest_kernel() -> MatmulKernel {
    static FASTEST: LazyLock<MatmulKernel> =
        LazyLock::new(|| list_available_kernels().next().expect("the portable kernel is always available"));
    *FASTEST
}

fn multiply_portable(block: &OutputBlock, inputs: &[u8], outputs: &mut [f32]) {
    block.add_rows((inputs, outputs), |[row]| {
        let mut sums = [0; OUTPUT_BLOCK_SIZE];
        for (weights, inputs) in block.groups.iter().zip(row) {
            for (sum, weights) in sums.iter_mut().zip(weights.0.as_chunks::<INPUT_GROUP_SIZE>().0) {
                *sum += (0..INPUT_GROUP_SIZE)
                    .map(|index| i32::from(i16::from(weights[index]) * i16::from(inputs[index])))
                    .sum::<i32>();
            }
        }
        [sums]
    });
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{INPUT_GROUP_SIZE, OUTPUT_BLOCK_SIZE, OutputBlock};

    #[target_feature(enable = "avx512vnni")]
    pub(super) fn multiply_vnni(block: &OutputBlock, inputs: &[u8], outputs: &mut [f32]) {
        let rest = block.add_rows::<4>((inputs, outputs), |rows| compute_vnni_sums(block, rows));
        block.add_rows::<1>(rest, |rows| compute_vnni_sums(block, rows));
    }

    #[inline]
    #[target_feature(enable = "avx512vnni")]
    fn compute_vnni_sums<const ROWS: usize>(
        block: &OutputBlock,
        rows: [&[[u8; INPUT_GROUP_SIZE]]; ROWS],
    ) -> [[i32; OUTPUT_BLOCK_SIZE]; ROWS] {
        let mut sums = [[_mm512_setzero_si512(); 4]; ROWS];
        for (group, weights) in block.groups.iter().enumerate() {
            let weights: [__m512i; 4] = cast(weights.0);
            for row in 0..ROWS {
                let inputs = _mm512_set1_epi32(i32::from_le_bytes(rows[row][group]));
                for (sum, weights) in sums[row].iter_mut().zip(weights) {
                    *sum = _mm512_dpbusd_epi32(*sum, inputs, weights);
                }
            }
        }
        cast_rows(sums)
    }

    #[inline(always)]
    fn cast_rows<const ROWS: usize>(sums: [[__m512i; 4]; ROWS]) -> [[i32; OUTPUT_BLOCK_SIZE]; ROWS] {
        std::array::from_fn(|row| cast(sums[row]))
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn multiply_avx2(block: &OutputBlock, inputs: &[u8], outputs: &mut [f32]) {
        block.add_rows((inputs, outputs), |[row]| {
            let mut sums = [_mm256_setzero_si256(); 8];
            for (weights, &inputs) in block.groups.iter().zip(row) {
                let weights: [__m256i; 8] = cast(weights.0);
                let inputs = _mm256_set1_epi32(i32::from_le_bytes(inputs));
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    let pairs = _mm256_maddubs_epi16(inputs, weights);
                    *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                }
            }
            [cast(sums)]
        });
    }
}
