//! A three-layer convolutional classifier: feature vectors, a convolution with max pooling, and one output.

use ndarray::Array2;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use super::{
    Adam, ConvolutionForwardCache, ConvolutionLayer, Embedding, LinearLayer, Trainable, TrainingLoop, apply_tanh,
    backpropagate_tanh, compute_logistic_loss, sample_dropout_mask,
};
use crate::learn::SeededRng;

const EMBEDDING_DIM: usize = 16;
const WINDOW_LENGTH: usize = 3;
const FILTER_COUNT: usize = 32;
const BATCH_SIZE: usize = 32;
const EPOCH_COUNT: usize = 4;
/// The minimum and maximum number of optimiser steps, whatever the number of examples.
const STEP_COUNT_RANGE: (usize, usize) = (150, 3000);
const PEAK_RATE: f32 = 0.005;
const WEIGHT_DECAY: f32 = 0.1;
const DROPOUT: f32 = 0.3;
/// The minimum number of occurrences for a feature to get an embedding.
const MIN_FEATURE_COUNT: u32 = 3;

/// One element of an input sequence: the features whose embeddings are summed, and a scale factor for the sum.
pub(super) type SequenceElement<'a> = (&'a [u64], f32);

/// A binary sequence classifier. All its examples must have the same length, at least [`WINDOW_LENGTH`].
pub(crate) struct ConvolutionalClassifier {
    embedding: Embedding,
    filters: ConvolutionLayer,
    output: LinearLayer,
}

/// The values of a forward pass that the backward pass needs.
struct ClassifierForwardCache {
    /// The embedding row indices for each element of each example.
    rows: Vec<Vec<u32>>,
    convolution_cache: ConvolutionForwardCache,
    pooled: Array2<f32>,
    hidden: Array2<f32>,
    log_odds: Array2<f32>,
}

impl ConvolutionalClassifier {
    fn new(examples: &[(Vec<SequenceElement>, bool)], rng: &mut SeededRng) -> Self {
        let mut counts = FxHashMap::<u64, u32>::default();
        let features = examples.iter().flat_map(|example| &example.0).flat_map(|element| element.0);
        features.for_each(|&feature| *counts.entry(feature).or_default() += 1);
        let common = counts.into_iter().filter(|&(_, counts)| counts >= MIN_FEATURE_COUNT).map(|(feature, _)| feature);
        Self {
            embedding: Embedding::new(common, EMBEDDING_DIM, rng),
            filters: ConvolutionLayer::new(WINDOW_LENGTH, EMBEDDING_DIM, FILTER_COUNT, rng),
            output: LinearLayer::new(FILTER_COUNT, 1, rng),
        }
    }

    /// Trains a classifier on `examples`, which must not be empty.
    pub(crate) fn fit(examples: &[(Vec<SequenceElement>, bool)], seed: u64) -> Self {
        let mut rng = SeededRng::seed_from_u64(seed);
        let mut network = Self::new(examples, &mut rng);
        let steps = (EPOCH_COUNT * examples.len() / BATCH_SIZE).clamp(STEP_COUNT_RANGE.0, STEP_COUNT_RANGE.1);
        let training = TrainingLoop { peak_rate: PEAK_RATE, weight_decay: WEIGHT_DECAY, epoch_count: 1 };
        training.run_epoch(0, &mut network, 0..steps, |network, _| {
            let batch: Vec<_> = (0..BATCH_SIZE).filter_map(|_| examples.choose(&mut rng)).collect();
            network.accumulate_gradients(&batch, DROPOUT, &mut rng);
        });
        network
    }

    /// Returns the log-odds of the positive class for each of `examples`.
    pub(crate) fn compute_scores(&self, examples: &[Vec<SequenceElement>]) -> Vec<f32> {
        if examples.is_empty() {
            return Vec::new();
        }
        let rows = |features: &[u64]| features.iter().filter_map(|&feature| self.embedding.find_row(feature)).collect();
        self.forward(&examples.iter().collect::<Vec<_>>(), rows, None).log_odds.into_iter().collect()
    }

    fn forward(
        &self,
        examples: &[&Vec<SequenceElement>],
        mut get_rows: impl FnMut(&[u64]) -> Vec<u32>,
        mask: Option<&Array2<f32>>,
    ) -> ClassifierForwardCache {
        let (count, length) = (examples.len(), examples[0].len());
        let (mut inputs, mut rows) = (Array2::zeros((count * length, EMBEDDING_DIM)), Vec::new());
        for (&(features, factor), input) in examples.iter().copied().flatten().zip(inputs.rows_mut()) {
            rows.push(get_rows(features));
            self.embedding.add_rows(&rows[rows.len() - 1], factor, input);
        }
        let sequences = (0..count).map(|example| example * length..(example + 1) * length);
        let (pooled, convolution_cache) =
            self.filters.forward(inputs.as_slice().expect("rows are contiguous"), sequences);
        let hidden = mask.into_iter().fold(apply_tanh(&pooled), |hidden, mask| hidden * mask);
        ClassifierForwardCache { log_odds: self.output.forward(&hidden), rows, convolution_cache, pooled, hidden }
    }

    /// Accumulates the gradient of the summed loss of `batch`, and returns that loss.
    fn accumulate_gradients(
        &mut self,
        batch: &[&(Vec<SequenceElement>, bool)],
        dropout: f32,
        rng: &mut SeededRng,
    ) -> f32 {
        let (examples, labels): (Vec<_>, Vec<bool>) = batch.iter().map(|example| (&example.0, example.1)).unzip();
        let mask = sample_dropout_mask((batch.len(), FILTER_COUNT), dropout, rng);
        let sample = |features: &[u64]| {
            let mut rows = Vec::new();
            self.embedding.sample_rows(features, dropout, rng, &mut rows);
            rows
        };
        let ClassifierForwardCache { rows, convolution_cache, pooled, hidden, mut log_odds } =
            self.forward(&examples, sample, Some(&mask));
        let loss =
            log_odds.iter_mut().zip(labels).map(|(log_odds, label)| compute_logistic_loss(log_odds, label)).sum();
        let pooled_gradient = backpropagate_tanh(&pooled, self.output.backward(&hidden, &log_odds) * &mask);
        let mut input_gradient = Array2::<f32>::zeros((rows.len(), EMBEDDING_DIM));
        self.filters.backward(&convolution_cache, pooled_gradient.view(), |position, term| {
            input_gradient.row_mut(position).scaled_add(1.0, &term)
        });
        for ((rows, element), gradient) in
            rows.iter().zip(examples.into_iter().flatten()).zip(input_gradient.outer_iter())
        {
            self.embedding.backward(rows, (&gradient * element.1).view());
        }
        loss
    }
}

impl Trainable for ConvolutionalClassifier {
    fn step(&mut self, adam: Adam) {
        self.embedding.step(adam);
        let dense = [self.filters.parameters_mut(), self.output.parameters_mut()];
        dense.into_iter().flatten().for_each(|parameter| parameter.step(adam));
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Parameter, check_gradients};
    use super::*;

    /// Returns examples that are positive if feature 2 directly follows feature 1, which a bag of features cannot
    /// detect.
    fn create_examples() -> Vec<(Vec<SequenceElement<'static>>, bool)> {
        let bags: [&[u64]; 3] = [&[0, 7], &[1], &[2]];
        let example = |(first_position, second_position): (usize, usize)| {
            let element = |position| {
                (
                    bags[usize::from(position == first_position) + 2 * usize::from(position == second_position)],
                    if position == 0 { -2.0 } else { 3.0 },
                )
            };
            ((0..6).map(element).collect(), second_position == first_position + 1)
        };
        [(1, 2), (2, 1), (2, 3), (3, 2), (3, 4), (4, 3)].map(example).to_vec()
    }

    #[test]
    fn accumulate_gradients_matches_central_differences() {
        fn collect_parameters(network: &mut ConvolutionalClassifier) -> Vec<&mut Parameter> {
            let dense = network.filters.parameters_mut().into_iter().chain(network.output.parameters_mut());
            dense.chain([&mut network.embedding.vectors]).collect()
        }
        let examples = create_examples();
        let mut network = ConvolutionalClassifier::new(&examples, &mut SeededRng::seed_from_u64(3));
        // Large inputs separate the windows' outputs, so that a small perturbation does not change the pooling argmax.
        network.embedding.vectors.value *= 8.0;
        let batch: Vec<_> = examples.iter().take(3).collect();
        check_gradients(&mut network, collect_parameters, |network| {
            network.accumulate_gradients(&batch, 0.2, &mut SeededRng::seed_from_u64(1))
        });
    }

    #[test]
    fn fit_learns_order_of_two_features() {
        let examples = create_examples();
        let network = ConvolutionalClassifier::fit(&examples, 0);
        let (inputs, labels): (Vec<_>, Vec<bool>) = examples.into_iter().unzip();
        assert_eq!(network.compute_scores(&inputs).iter().map(|&score| score > 0.0).collect::<Vec<_>>(), labels);
    }
}
