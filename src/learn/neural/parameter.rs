//! Trainable weights and the optimiser.

use ndarray::Array2;
use rand::RngExt;

use super::vectorised;
use crate::learn::SeededRng;

/// A weight matrix, with the gradient accumulated since the last optimiser step.
pub(crate) struct Parameter {
    pub value: Array2<f32>,
    pub gradient: Array2<f32>,
    mean: Vec<f32>,
    variance: Vec<f32>,
}

impl Parameter {
    /// Creates a parameter with weights sampled uniformly from `-bound..=bound`.
    pub(crate) fn sample_uniform(shape: (usize, usize), bound: f32, rng: &mut SeededRng) -> Self {
        let value = Array2::from_shape_simple_fn(shape, || rng.random_range(-bound..=bound));
        Self { gradient: Array2::zeros(shape), mean: vec![0.0; value.len()], variance: vec![0.0; value.len()], value }
    }

    /// Returns the weights and Adam's two moment estimates.
    pub(super) fn state_mut(&mut self) -> [&mut [f32]; 3] {
        [self.value.as_slice_mut().expect("rows are contiguous"), &mut self.mean, &mut self.variance]
    }

    /// Applies the `adam` update to all weights, and zeroes the gradient.
    pub(crate) fn step(&mut self, adam: Adam) {
        self.step_rows(0..self.value.nrows(), adam);
    }

    /// Applies [`Parameter::step`] to `rows` only.
    pub(crate) fn step_rows(&mut self, rows: std::ops::Range<usize>, adam: Adam) {
        let cells = rows.start * self.value.ncols()..rows.end * self.value.ncols();
        let [value, gradient] = [&mut self.value, &mut self.gradient]
            .map(|matrix| &mut matrix.as_slice_mut().expect("rows are contiguous")[cells.clone()]);
        apply_adam_step(value, gradient, &mut self.mean[cells.clone()], &mut self.variance[cells], adam);
    }
}

/// One step of Adam with decoupled weight decay (Loshchilov and Hutter 2019).
#[derive(Clone, Copy)]
pub(crate) struct Adam {
    peak_rate: f32,
    /// The fraction of `peak_rate` that applies at this step.
    rate_factor: f32,
    decay: f32,
}

impl Adam {
    /// Returns the step at `progress`, the completed fraction of training. The learning rate has a short warm-up to
    /// `peak_rate`, which replaces bias correction, then decays linearly to zero.
    pub(super) fn from_schedule(peak_rate: f32, decay: f32, progress: f32) -> Self {
        Self { peak_rate, rate_factor: (0.02 + 50.0 * progress).min(1.0 - progress), decay }
    }

    /// Returns the same step of the schedule for a group of parameters with its own `peak_rate` and weight `decay`.
    pub(crate) fn with_hyperparameters(self, peak_rate: f32, decay: f32) -> Self {
        Self { peak_rate, decay, ..self }
    }
}

vectorised! {
    fn apply_adam_step(values: &mut [f32], gradients: &mut [f32], means: &mut [f32], variances: &mut [f32], adam: Adam) {
        let rate = adam.peak_rate * adam.rate_factor;
        for (((value, gradient), mean), variance) in values.iter_mut().zip(gradients).zip(means).zip(variances) {
            // The 1e-20 terms prevent the moments of unused weights from decaying to subnormal numbers.
            *mean = 0.9 * *mean + 0.1 * *gradient + 1e-20;
            *variance = 0.98 * *variance + 0.02 * *gradient * *gradient + 1e-20;
            *value -= rate * (*mean / (variance.sqrt() + 1e-5) + adam.decay * *value);
            *gradient = 0.0;
        }
    }
}
