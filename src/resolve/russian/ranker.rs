//! A network with one hidden layer and a softmax over a pronoun's hypotheses.

use ndarray::Array2;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::discourse::{Hypothesis, HypothesisRanking, HypothesisTarget, PronounDecision, RussianDiscourse};
use super::features::{FIRST_LEXICAL_TEMPLATE, RussianFeatureExtractor, TemplateFeature};
use super::key::LabelledDocument;
use super::nouns::NounStatistics;
use super::terms::DomainDictionary;
use crate::document::{Document, NounPhrase};
use crate::learn::SeededRng;
use crate::learn::neural::{
    Adam, Embedding, LinearLayer, QuantisedEmbedding, Trainable, TrainingLoop, apply_tanh, backpropagate_tanh, softmax,
};

const HIDDEN_SIZE: usize = 32;
const BATCH_SIZE: usize = 32;
const PEAK_LEARNING_RATE: f32 = 0.006;
const WEIGHT_DECAY: f32 = 0.1;
/// The fraction of features that is dropped from each example.
const DROPOUT: f32 = 0.25;
/// The minimum number of texts that must contain a non-lexical feature, and a lexical one, for it to get an embedding.
const MIN_DOCUMENT_FREQUENCY: [u32; 2] = [5, 60];

/// A trained ranker.
#[derive(Serialize, Deserialize)]
pub(super) struct HypothesisRanker {
    embedding: QuantisedEmbedding,
    output: Vec<f32>,
    nouns: NounStatistics,
}

/// The features and the gold labels of the hypotheses of one pronoun.
struct RankingExample {
    rows: Vec<Vec<TemplateFeature>>,
    labels: Vec<bool>,
}

fn collect_hashes(row: &[TemplateFeature]) -> Vec<u64> {
    row.iter().map(|&(_, hash)| hash).collect()
}

fn resolve_pronouns(
    document: &Document,
    terms: &DomainDictionary,
    nouns: &NounStatistics,
    mut decide: impl FnMut(&NounPhrase, &[Hypothesis], Vec<Vec<TemplateFeature>>) -> HypothesisRanking,
) -> Vec<PronounDecision> {
    let mut extractor = None;
    RussianDiscourse::resolve_pronouns(document, terms, true, &mut |discourse, pronoun, hypotheses| {
        let rows = extractor
            .get_or_insert_with(|| RussianFeatureExtractor::new(discourse, nouns))
            .extract_features(discourse, pronoun, hypotheses);
        decide(pronoun, hypotheses, rows)
    })
}

impl HypothesisRanker {
    pub(super) fn predict(&self, document: &Document, terms: &DomainDictionary) -> Vec<PronounDecision> {
        resolve_pronouns(document, terms, &self.nouns, |_, hypotheses, rows| self.rank_hypotheses(hypotheses, &rows))
    }

    /// Selects the most probable entity. Its probability is the sum over its hypotheses, each weighted by
    /// `chain_confidence`.
    fn rank_hypotheses(&self, hypotheses: &[Hypothesis], rows: &[Vec<TemplateFeature>]) -> HypothesisRanking {
        let mut sums = Array2::zeros((rows.len(), self.embedding.embedding_dim()));
        for (row, mut sum) in rows.iter().zip(sums.rows_mut()) {
            self.embedding.add_features(&collect_hashes(row), sum.as_slice_mut().expect("rows are contiguous"));
        }
        let score = |hidden: ndarray::ArrayView1<f32>| {
            hidden.iter().zip(&self.output).map(|(first, second)| first * second).sum()
        };
        let mut scores: Vec<f32> = apply_tanh(&sums).rows().into_iter().map(score).collect();
        softmax(&mut scores);
        let weighted_probability = |index: usize| scores[index] * hypotheses[index].chain_confidence;
        let anchored = (0..scores.len()).filter(|&index| hypotheses[index].anchor != HypothesisTarget::Null);
        let entity_probability = |index: usize| {
            anchored
                .clone()
                .filter(|&first| hypotheses[first].entity == hypotheses[index].entity)
                .map(weighted_probability)
                .sum()
        };
        let ranked = anchored.clone().rev().map(|index| -> (f32, usize) { (entity_probability(index), index) });
        let best = ranked.max_by(|first, second| {
            first.0.total_cmp(&second.0).then(weighted_probability(first.1).total_cmp(&weighted_probability(second.1)))
        });
        let confidence = best.map_or(0.0, |(probability, _)| probability.min(1.0));
        HypothesisRanking { scores, chosen: best.map(|(_, index)| index), confidence, chain_confidence: confidence }
    }

    /// Trains twice: first with earlier pronouns resolved by the key, and then with them resolved by the first ranker.
    pub(super) fn fit(texts: &[&LabelledDocument], terms: &DomainDictionary, epochs: usize, seed: u64) -> Self {
        let nouns = NounStatistics::from_documents(texts);
        let examples = |previous_ranker: Option<&Self>| {
            let build_examples = |text: &&LabelledDocument| {
                let mut examples = Vec::new();
                resolve_pronouns(&text.document, terms, &nouns, |pronoun, hypotheses, rows| {
                    let labels = text.compute_labels(pronoun, hypotheses);
                    let ranking = previous_ranker.map_or_else(
                        || LabelledDocument::select_gold_hypothesis(hypotheses, &labels),
                        |ranker| ranker.rank_hypotheses(hypotheses, &rows),
                    );
                    examples.push(RankingExample { rows, labels });
                    ranking
                });
                examples
            };
            texts.iter().map(build_examples).collect::<Vec<_>>()
        };
        let first = train_ranker(&examples(None), &nouns, epochs.div_ceil(4), seed);
        train_ranker(&examples(Some(&first)), &nouns, epochs, seed)
    }
}

fn select_frequent_features(texts: &[Vec<RankingExample>]) -> Vec<u64> {
    let mut counts = FxHashMap::<TemplateFeature, u32>::default();
    for examples in texts {
        let distinct_features: FxHashSet<TemplateFeature> =
            examples.iter().flat_map(|example| &example.rows).flatten().copied().collect();
        distinct_features.into_iter().for_each(|feature| *counts.entry(feature).or_default() += 1);
    }
    counts.retain(|&(template, _), count| {
        *count >= MIN_DOCUMENT_FREQUENCY[usize::from(template >= FIRST_LEXICAL_TEMPLATE)]
    });
    counts.into_keys().map(|(_, hash)| hash).collect()
}

/// The ranker in floating point, during training.
struct TrainableRanker {
    embedding: Embedding,
    output: LinearLayer,
}

impl TrainableRanker {
    fn accumulate_gradient(&mut self, batch: &[&RankingExample], rng: &mut SeededRng) {
        let Self { embedding, output } = self;
        let sample = |row: &Vec<TemplateFeature>| {
            let mut sampled = Vec::new();
            embedding.sample_rows(&collect_hashes(row), DROPOUT, rng, &mut sampled);
            sampled
        };
        let rows: Vec<Vec<u32>> = batch.iter().flat_map(|example| &example.rows).map(sample).collect();
        let mut sums = Array2::zeros((rows.len(), HIDDEN_SIZE));
        rows.iter().zip(sums.rows_mut()).for_each(|(row, sum)| embedding.add_rows(row, (1.0 - DROPOUT).recip(), sum));
        let hidden = apply_tanh(&sums);
        let mut scores = output.forward(&hidden);
        let mut rest = scores.as_slice_mut().expect("rows are contiguous");
        for RankingExample { labels, .. } in batch {
            convert_scores_to_gradient(
                rest.split_off_mut(..labels.len()).expect("each hypothesis has a score"),
                labels,
            );
        }
        let gradient = backpropagate_tanh(&sums, output.backward(&hidden, &scores).as_standard_layout().into_owned());
        rows.iter().zip(gradient.rows()).for_each(|(row, gradient)| embedding.backward(row, gradient));
    }
}

impl Trainable for TrainableRanker {
    fn step(&mut self, adam: Adam) {
        self.embedding.step(adam);
        self.output.weights.step(adam);
    }
}

/// Trains a ranker by maximising the summed probability of the correct hypotheses.
fn train_ranker(texts: &[Vec<RankingExample>], nouns: &NounStatistics, epochs: usize, seed: u64) -> HypothesisRanker {
    let rng = &mut SeededRng::seed_from_u64(seed);
    let embedding = Embedding::new(select_frequent_features(texts).into_iter(), HIDDEN_SIZE, rng);
    let mut network = TrainableRanker { embedding, output: LinearLayer::new(HIDDEN_SIZE, 1, rng) };
    let mut examples: Vec<&RankingExample> = texts.iter().flatten().collect();
    let batch_count = examples.len().div_ceil(BATCH_SIZE);
    // The schedule counts steps, not epochs: the two round differently, and the built-in weights depend on it.
    let training = TrainingLoop { peak_rate: PEAK_LEARNING_RATE, weight_decay: WEIGHT_DECAY, epoch_count: 1 };
    training.run_epoch(0, &mut network, 0..epochs * batch_count, |network, step| {
        let start = step % batch_count * BATCH_SIZE;
        if start == 0 {
            examples.shuffle(rng);
        }
        network.accumulate_gradient(&examples[start..examples.len().min(start + BATCH_SIZE)], rng);
    });
    HypothesisRanker {
        embedding: network.embedding.quantise_weights(),
        output: network.output.weights.value.iter().copied().collect(),
        nouns: nouns.clone(),
    }
}

/// Replaces `scores` by the gradient of the loss. `compute_marginal_likelihood_loss` rounds differently, and so would
/// not reproduce the built-in weights.
fn convert_scores_to_gradient(scores: &mut [f32], labels: &[bool]) {
    softmax(scores);
    let correct_probability: f32 =
        scores.iter().zip(labels).filter(|(_, label)| **label).map(|(probability, _)| probability).sum();
    scores
        .iter_mut()
        .zip(labels)
        .filter(|(_, label)| **label)
        .for_each(|(probability, _)| *probability -= *probability / correct_probability);
}
