//! A one-dimensional convolution followed by max pooling over each input sequence.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use super::linear::LinearLayer;
use super::parameter::Parameter;
use super::pooling::MaxPooling;
use crate::learn::SeededRng;

/// Maps each sequence of vectors to the maximum output of each filter.
pub(crate) struct ConvolutionLayer {
    filters: LinearLayer,
    window_length: usize,
    input_dim: usize,
}

/// The values of a forward pass that the backward pass needs.
pub(crate) struct ConvolutionForwardCache {
    /// The concatenated input vectors of each window.
    windows: Array2<f32>,
    /// The input position at which each window starts.
    window_starts: Vec<usize>,
    pooling: MaxPooling,
}

impl ConvolutionLayer {
    pub(crate) fn new(window_length: usize, input_dim: usize, filter_count: usize, rng: &mut SeededRng) -> Self {
        Self { filters: LinearLayer::new(window_length * input_dim, filter_count, rng), window_length, input_dim }
    }

    /// Returns a row for each of `sequences`, which are ranges of positions at least one window long. `inputs` holds
    /// the vectors of all positions, concatenated.
    pub(crate) fn forward(
        &self,
        inputs: &[f32],
        sequences: impl IntoIterator<Item = Range<usize>>,
    ) -> (Array2<f32>, ConvolutionForwardCache) {
        let (mut window_starts, mut window_ranges) = (Vec::new(), Vec::new());
        for sequence in sequences {
            let first_window = window_starts.len();
            window_starts.extend(sequence.start..sequence.end + 1 - self.window_length);
            window_ranges.push(first_window..window_starts.len());
        }
        let column_count = self.window_length * self.input_dim;
        let windows: Vec<&[f32]> =
            window_starts.iter().map(|start| &inputs[start * self.input_dim..][..column_count]).collect();
        let windows = Array2::from_shape_vec((windows.len(), column_count), windows.concat())
            .expect("all windows have one length");
        let (pooled, pooling) = MaxPooling::forward(&self.filters.forward(&windows), &window_ranges);
        (pooled, ConvolutionForwardCache { windows, window_starts, pooling })
    }

    /// Accumulates the gradient of the filters from the output's `gradient`. Calls `add_input_gradient` with an input
    /// position and a term of its vector's gradient, once for each window that covers the position.
    pub(crate) fn backward(
        &mut self,
        cache: &ConvolutionForwardCache,
        gradient: ArrayView2<f32>,
        mut add_input_gradient: impl FnMut(usize, ArrayView1<f32>),
    ) {
        let window_gradients = self.filters.backward(&cache.windows, &cache.pooling.backward(gradient));
        for (&start, window_gradient) in cache.window_starts.iter().zip(window_gradients.rows()) {
            for (offset, term) in window_gradient.axis_chunks_iter(Axis(0), self.input_dim).enumerate() {
                add_input_gradient(start + offset, term);
            }
        }
    }

    pub(crate) fn parameters_mut(&mut self) -> [&mut Parameter; 2] {
        self.filters.parameters_mut()
    }
}
