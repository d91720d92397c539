//! A trainable dense layer.

use ablate_encoders::kernels::{OUTPUT_BLOCK_SIZE, add_product};
use ndarray::{Array2, Axis, s};

use super::{Parameter, QuantisedLinear};
use crate::learn::SeededRng;

/// Maps each row of inputs to a row of outputs.
pub(crate) struct LinearLayer {
    pub weights: Parameter,
    pub bias: Parameter,
}

impl LinearLayer {
    /// Creates a layer with Glorot uniform initialisation.
    pub(crate) fn new(input_count: usize, output_count: usize, rng: &mut SeededRng) -> Self {
        let bound = (6.0 / (input_count + output_count) as f32).sqrt();
        Self {
            weights: Parameter::sample_uniform((input_count, output_count), bound, rng),
            bias: Parameter::sample_uniform((1, output_count), 0.0, rng),
        }
    }

    pub(crate) fn forward(&self, inputs: &Array2<f32>) -> Array2<f32> {
        let mut outputs = Array2::zeros((inputs.nrows(), self.bias.value.ncols()));
        outputs.assign(&self.bias.value);
        add_product(inputs.view(), self.weights.value.view(), outputs.view_mut());
        outputs
    }

    /// Accumulates the parameter gradients from the output `gradient`, and returns the gradient of `inputs`.
    pub(crate) fn backward(&mut self, inputs: &Array2<f32>, gradient: &Array2<f32>) -> Array2<f32> {
        self.accumulate_gradients(inputs, gradient);
        let mut input_gradient = Array2::zeros((gradient.nrows(), self.weights.value.nrows()));
        add_product(gradient.view(), self.weights.value.t(), input_gradient.view_mut());
        input_gradient
    }

    /// Accumulates the parameter gradients from the output `gradient`, without computing the gradient of `inputs`.
    pub(crate) fn accumulate_gradients(&mut self, inputs: &Array2<f32>, gradient: &Array2<f32>) {
        add_product(inputs.t(), gradient.view(), self.weights.gradient.view_mut());
        self.bias.gradient += &gradient.sum_axis(Axis(0));
    }

    pub(crate) fn parameters_mut(&mut self) -> [&mut Parameter; 2] {
        [&mut self.weights, &mut self.bias]
    }

    /// Returns the quantised layer, with its outputs zero-padded to a whole number of blocks.
    pub(crate) fn quantise_weights(&self) -> QuantisedLinear {
        let [weights, bias] = [&self.weights.value, &self.bias.value].map(|matrix| {
            let mut padded = Array2::zeros((matrix.nrows(), matrix.ncols().next_multiple_of(OUTPUT_BLOCK_SIZE)));
            padded.slice_mut(s![.., ..matrix.ncols()]).assign(matrix);
            padded
        });
        QuantisedLinear::new(weights.view(), bias.row(0))
    }
}
