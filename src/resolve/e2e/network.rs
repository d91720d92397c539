//! One model of the ensemble, and its loss on a passage.

use std::ops::Range;

use ndarray::Array2;
use rand::RngExt;

use super::parts::AblatableComponents;
use super::passage::Passage;
use super::scorers::{FeedForwardScorer, PairScorer};
use super::spans::{SpanEncoder, TokenEncodings};
use crate::learn::SeededRng;
use crate::learn::neural::{Parameter, compute_logistic_loss, compute_marginal_likelihood_loss, sample_dropout_mask};

/// The maximum number of earlier spans that a span may link to.
pub(super) const MAX_ANTECEDENT_COUNT: usize = 250;

/// The number of spans or pairs in one matrix product, chosen to fit in the processor's cache.
const CHUNK_SIZE: usize = 256;
/// Training scores this many nearest antecedents, all correct ones, and one in [`SAMPLING_STRIDE`] of the others.
const NEAREST_ANTECEDENT_COUNT: usize = 24;
const SAMPLING_STRIDE: usize = 8;
const SPAN_DROPOUT: f32 = 0.15;
/// The weight of the mention detection loss relative to the antecedent loss.
const MENTION_LOSS_WEIGHT: f32 = 0.5;
/// Gradients of at most this magnitude are not backpropagated.
const MIN_GRADIENT: f32 = 1e-3;

pub(super) struct SpanRankingNetwork {
    pub spans: SpanEncoder,
    mentions: FeedForwardScorer,
    pub pairs: PairScorer,
}

/// Each gold mention's span and chain id, sorted by start and then by end.
pub(super) type GoldSpans = Vec<(Range<usize>, usize)>;

impl SpanRankingNetwork {
    pub(super) fn new(embedding_dim: usize, parts: AblatableComponents, rng: &mut SeededRng) -> Self {
        let spans = SpanEncoder::new(embedding_dim, parts, rng);
        let width = spans.compute_output_dim();
        Self { spans, mentions: FeedForwardScorer::new(width, rng), pairs: PairScorer::new(width, parts.features, rng) }
    }

    pub(super) fn parameters_mut(&mut self) -> Vec<&mut Parameter> {
        self.spans.parameters_mut().chain(self.mentions.parameters_mut()).chain(self.pairs.parameters_mut()).collect()
    }

    pub(super) fn score_mentions(&self, tokens: &TokenEncodings, spans: &[Range<usize>]) -> Vec<f32> {
        spans
            .chunks(CHUNK_SIZE)
            .flat_map(|spans| self.mentions.forward(self.spans.embed_spans(tokens, spans), |_| ()).scores)
            .collect()
    }

    /// Accumulates the gradient of the loss on `passage`, pruned to `spans_per_word`, and returns that loss.
    pub(super) fn accumulate_gradients(
        &mut self,
        passage: &Passage,
        gold: &GoldSpans,
        spans_per_word: f32,
        rng: &mut SeededRng,
    ) -> f32 {
        let encoded = self.spans.encode_passage(passage, |shape, rate| sample_dropout_mask(shape, rate, rng));
        let mut spans = passage.prune_spans(&self.score_mentions(&encoded.0, &passage.spans), spans_per_word);
        let (kept_count, order) = (spans.len(), |span: &Range<usize>| (span.start, span.end));
        // Gold mentions that were pruned are still used to train the mention scorer.
        let missed = gold.iter().filter(|(span, _)| spans.binary_search_by_key(&order(span), order).is_err());
        spans.extend(missed.map(|(span, _)| span.clone()).collect::<Vec<_>>());
        let chain = |span| Some(gold[gold.binary_search_by_key(&order(span), |(span, _)| order(span)).ok()?].1);
        let chains: Vec<Option<usize>> = spans.iter().map(chain).collect();

        let mask = sample_dropout_mask((spans.len(), self.spans.compute_output_dim()), SPAN_DROPOUT, rng);
        let kept = self.pairs.project_spans(self.spans.embed_spans(&encoded.0, &spans) * &mask);
        let mentions = self.mentions.forward(kept.vectors.clone(), |_| ());
        let mut mention_gradient = mentions.scores.clone();
        let mut loss = 0.0;
        for (score, chain) in mention_gradient.iter_mut().zip(&chains) {
            loss += MENTION_LOSS_WEIGHT * compute_logistic_loss(score, chain.is_some());
            *score *= MENTION_LOSS_WEIGHT;
        }
        let corefer =
            |[anaphor, antecedent]: [usize; 2]| chains[anaphor].is_some() && chains[anaphor] == chains[antecedent];
        let is_always_scored = |pair: [usize; 2]| pair[0] - pair[1] <= NEAREST_ANTECEDENT_COUNT || corefer(pair);
        let mut pairs = Vec::new();
        for anaphor in 0..kept_count {
            let sample_offset = rng.random_range(0..SAMPLING_STRIDE);
            let all = (anaphor.saturating_sub(MAX_ANTECEDENT_COUNT)..anaphor).map(|antecedent| [anaphor, antecedent]);
            pairs.extend(all.filter(|&pair| is_always_scored(pair) || pair[1] % SAMPLING_STRIDE == sample_offset));
        }
        let mut scores = pairs.chunks(CHUNK_SIZE).flat_map(|pairs| self.pairs.forward(&kept, pairs).scores);
        let (mut active_pairs, mut pair_gradient) = (Vec::new(), Vec::new());
        for pairs in pairs.chunk_by(|lhs, rhs| lhs[0] == rhs[0]) {
            let score = |(&pair, score): (&[usize; 2], f32)| {
                let sampling_correction = if is_always_scored(pair) { 0.0 } else { (SAMPLING_STRIDE as f32).ln() };
                mentions.scores[pair[0]] + mentions.scores[pair[1]] + score + sampling_correction
            };
            // The dummy antecedent comes first, and always scores 0.
            let mut options: Vec<f32> = [0.0].into_iter().chain(pairs.iter().zip(&mut scores).map(score)).collect();
            let labels = pairs.iter().map(|&pair| corefer(pair));
            let labels: Vec<Option<bool>> =
                [!labels.clone().any(|labels| labels)].into_iter().chain(labels).map(Some).collect();
            loss += compute_marginal_likelihood_loss(&mut options, &labels);
            for (&pair, &gradient) in
                pairs.iter().zip(&options[1..]).filter(|(_, gradient)| gradient.abs() > MIN_GRADIENT)
            {
                pair.iter().for_each(|&span| mention_gradient[span] += gradient);
                active_pairs.push(pair);
                pair_gradient.push(gradient);
            }
        }
        drop(scores);
        let [vector_gradient, _] = self.mentions.backward(&mentions, mention_gradient);
        let gradient: Array2<f32> =
            (vector_gradient + self.pairs.backward(&kept, &active_pairs, pair_gradient)) * &mask;
        self.spans.backward(passage, encoded, &spans, &gradient);
        loss
    }
}
