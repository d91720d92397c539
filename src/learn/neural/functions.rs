//! Activations, dropout and the softmax loss.

use ablate_encoders::kernels::to_byte;
use ndarray::Array2;
use rand::Rng;

use super::vectorised;
use crate::learn::SeededRng;

/// Returns a vectorisable rational approximation of tanh. Training uses it too, so inference has no approximation
/// error.
#[inline(always)]
pub(super) fn tanh(x: f32) -> f32 {
    let x = x.clamp(-3.0, 3.0);
    x * (27.0 + x * x) / (27.0 + 9.0 * x * x)
}

/// Returns the derivative of [`tanh`] at `x`.
#[inline(always)]
pub(super) fn tanh_derivative(x: f32) -> f32 {
    let square = (x * x).min(9.0);
    let root = (square - 9.0) / (9.0 + 3.0 * square);
    root * root
}

vectorised! {
    /// Applies [`tanh`] to `inputs`, and quantises the results into `outputs`.
    pub fn apply_tanh_quantised(inputs: &[f32], outputs: &mut [u8]) {
        for (output, &input) in outputs.iter_mut().zip(inputs) {
            *output = to_byte(tanh(input));
        }
    }
}

/// Applies [`tanh`] to each element of `inputs`.
pub(crate) fn apply_tanh(inputs: &Array2<f32>) -> Array2<f32> {
    inputs.mapv(tanh)
}

/// Returns the gradient of the `inputs` of [`apply_tanh`], given the `gradient` of its outputs.
pub(crate) fn backpropagate_tanh(inputs: &Array2<f32>, mut gradient: Array2<f32>) -> Array2<f32> {
    gradient.zip_mut_with(inputs, |gradient, &input| *gradient *= tanh_derivative(input));
    gradient
}

/// Returns an inverted dropout mask: each factor is zero with probability `rate`, and has expected value 1.
pub(crate) fn sample_dropout_mask(shape: (usize, usize), rate: f32, rng: &mut SeededRng) -> Array2<f32> {
    let mut bytes = vec![0; shape.0 * shape.1];
    rng.fill_bytes(&mut bytes);
    let threshold = (rate * 256.0) as u8;
    let keep_factor = 256.0 / (256.0 - f32::from(threshold));
    let factors = bytes.iter().map(|&byte| if byte < threshold { 0.0 } else { keep_factor }).collect();
    Array2::from_shape_vec(shape, factors).expect("the mask has one factor per element")
}

pub(crate) fn get_row(matrix: &Array2<f32>, row: usize) -> &[f32] {
    matrix.row(row).to_slice().expect("rows are contiguous")
}

pub(crate) fn get_row_mut(matrix: &mut Array2<f32>, row: usize) -> &mut [f32] {
    matrix.row_mut(row).into_slice().expect("rows are contiguous")
}

/// Adds `values` times `factor` to `sums`, up to the length of the shorter slice.
#[cfg(feature = "neural")]
pub(crate) fn add_row(sums: &mut [f32], factor: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Returns the index of the first maximum of `scores`.
pub(crate) fn argmax(scores: &[f32]) -> usize {
    let keep_higher = |best: (usize, f32), (index, &score)| if score > best.1 { (index, score) } else { best };
    scores.iter().enumerate().fold((0, f32::NEG_INFINITY), keep_higher).0
}

/// Replaces `scores` by their probabilities, and returns the log of the sum of their exponentials.
pub(crate) fn softmax(scores: &mut [f32]) -> f32 {
    let max_score = scores[argmax(scores)];
    // The lower bound prevents subnormal gradients, which are slow to multiply.
    scores.iter_mut().for_each(|score| *score = (*score - max_score).max(-20.0).exp());
    let sum: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
    max_score + sum.ln()
}

/// Replaces `scores` by the gradient of the cross-entropy of `target`, and returns that loss.
pub(crate) fn compute_softmax_loss(scores: &mut [f32], target: usize) -> f32 {
    let score = scores[target];
    let loss = softmax(scores) - score;
    scores[target] -= 1.0;
    loss
}

/// Replaces `scores` by the gradient of the negative log of the correct options' total probability, and returns that
/// loss. Options whose entry in `labels` is `None` are masked out.
pub(crate) fn compute_marginal_likelihood_loss(scores: &mut [f32], labels: &[Option<bool>]) -> f32 {
    (0..scores.len()).filter(|&option| labels[option].is_none()).for_each(|option| scores[option] = f32::MIN);
    softmax(scores);
    let is_correct = |option: usize| labels[option] == Some(true);
    let probability: f32 = (0..scores.len()).filter(|&option| is_correct(option)).map(|option| scores[option]).sum();
    (0..scores.len()).filter(|&option| is_correct(option)).for_each(|option| scores[option] *= 1.0 - 1.0 / probability);
    -probability.ln()
}

/// Converts `log_odds` to a probability.
pub(crate) fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Replaces `log_odds` by the gradient of the cross-entropy of `target`, and returns that loss.
pub(crate) fn compute_logistic_loss(log_odds: &mut f32, target: bool) -> f32 {
    let probability = sigmoid(*log_odds);
    *log_odds = probability - f32::from(target);
    -(if target { probability } else { 1.0 - probability }).max(1e-9).ln()
}
