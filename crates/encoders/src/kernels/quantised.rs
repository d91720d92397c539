//! A dense layer in eight-bit integers.

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::activation::{ACTIVATION_SCALE, ZERO_POINT};
use super::integer::{self, INPUT_GROUP_SIZE, MAX_QUANTISED_WEIGHT, OUTPUT_BLOCK_SIZE, OutputBlock, WeightGroup};

/// A trained dense layer whose inputs are quantised activations.
#[derive(Serialize, Deserialize)]
pub struct QuantisedLinear {
    input_count: usize,
    #[serde(deserialize_with = "crate::bytes::deserialize_bytes")]
    weights: WeightGroups,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

/// Weights ordered by output block, then by input group, which is the kernels' access order.
#[derive(Clone, Serialize)]
#[serde(into = "Vec<i8>")]
struct WeightGroups(Vec<WeightGroup>);

impl From<Vec<i8>> for WeightGroups {
    fn from(weights: Vec<i8>) -> Self {
        Self(weights.as_chunks().0.iter().copied().map(WeightGroup).collect())
    }
}

impl From<WeightGroups> for Vec<i8> {
    fn from(groups: WeightGroups) -> Self {
        groups.0.iter().flat_map(|group| group.0).collect()
    }
}

impl QuantisedLinear {
    /// Quantises `weights`, which have a row for each input, with one scale for each output.
    pub fn new(weights: ArrayView2<f32>, bias: ArrayView1<f32>) -> Self {
        let (input_count, output_count) = weights.dim();
        assert!(
            input_count.is_multiple_of(INPUT_GROUP_SIZE) && output_count.is_multiple_of(OUTPUT_BLOCK_SIZE),
            "the weight dimensions must be multiples of the input group and output block sizes"
        );
        let mut layer =
            Self { input_count, weights: vec![0; weights.len()].into(), scales: Vec::new(), bias: Vec::new() };
        for (output, column) in weights.columns().into_iter().enumerate() {
            let scale =
                column.fold(1e-9, |max_magnitude: f32, weight| max_magnitude.max(weight.abs())) / MAX_QUANTISED_WEIGHT;
            let mut sum = 0.0;
            for (input, weight) in column.iter().enumerate() {
                let quantised_weight = (weight / scale).round();
                let group = output / OUTPUT_BLOCK_SIZE * input_count / INPUT_GROUP_SIZE + input / INPUT_GROUP_SIZE;
                layer.weights.0[group].0[output % OUTPUT_BLOCK_SIZE * INPUT_GROUP_SIZE + input % INPUT_GROUP_SIZE] =
                    quantised_weight as i8;
                sum += quantised_weight;
            }
            layer.scales.push(scale / ACTIVATION_SCALE);
            layer.bias.push(bias[output] - f32::from(ZERO_POINT) * sum * scale / ACTIVATION_SCALE);
        }
        layer
    }

    /// Returns the length of an output row.
    #[inline]
    pub fn output_count(&self) -> usize {
        self.scales.len()
    }

    /// Overwrites `outputs` with the layer's result for each row of `inputs`.
    pub fn apply(&self, inputs: &[u8], outputs: &mut Vec<f32>) {
        outputs.clear();
        outputs.resize(inputs.len() / self.input_count * self.output_count(), 0.0);
        self.add_to_outputs(inputs, outputs);
    }

    /// Adds to each row of `outputs` the layer's result for that row of `inputs`.
    pub fn add_to_outputs(&self, inputs: &[u8], outputs: &mut [f32]) {
        self.add_with_kernel(integer::get_fastest_kernel(), inputs, outputs);
    }

    fn add_with_kernel(&self, kernel: integer::MatmulKernel, inputs: &[u8], outputs: &mut [f32]) {
        let blocks = self.weights.0.chunks_exact(self.input_count / INPUT_GROUP_SIZE);
        let factors = self.scales.as_chunks().0.iter().zip(self.bias.as_chunks().0);
        for (index, (groups, (scales, bias))) in blocks.zip(factors).enumerate() {
            let block = OutputBlock {
                groups,
                scales,
                bias,
                first_output: index * OUTPUT_BLOCK_SIZE,
                output_count: self.output_count(),
            };
            kernel.multiply_add(&block, inputs, outputs);
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};

    use super::super::activation::to_byte;
    use super::*;

    #[test]
    fn kernels_give_identical_output_close_to_floating_point() {
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(3);
        let [mut weights, bias, mut inputs] =
            [((24, 2 * OUTPUT_BLOCK_SIZE), 0.2), ((1, 2 * OUTPUT_BLOCK_SIZE), 1.0), ((7, 24), 1.0_f32)]
                .map(|(shape, bound)| Array2::from_shape_simple_fn(shape, || rng.random_range(-bound..=bound)));
        // The maximum weights times the maximum inputs test the 16-bit accumulator for overflow.
        weights.column_mut(0).fill(0.1);
        inputs.row_mut(0).fill(1.0);
        let bytes: Vec<u8> = inputs.iter().map(|&input| to_byte(input)).collect();
        let quantised = QuantisedLinear::new(weights.view(), bias.row(0));
        let run_kernel = |kernel| {
            let mut outputs = vec![0.0; 7 * 2 * OUTPUT_BLOCK_SIZE];
            quantised.add_with_kernel(kernel, &bytes, &mut outputs);
            outputs
        };
        let results: Vec<Vec<f32>> = integer::list_available_kernels().map(run_kernel).collect();
        assert!(results.iter().all(|result| *result == results[0]));
        let expected = inputs.dot(&weights) + bias;
        assert!(expected.iter().zip(&results[0]).all(|(expected, actual)| (expected - actual).abs() < 0.02));
    }
}
