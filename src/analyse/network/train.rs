//! Training the network on treebanks.

use std::cmp::Reverse;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::gradient::{TrainableParser, WordExample};
use super::{MAX_CHUNK_TOKENS, ParserNetwork, TAGS, WordFeatureExtractor};
use crate::analyse::segment::to_normalised_lowercase;
use crate::analyse::treebank::GoldSentence;
use crate::document::{Pos, Tag};
use crate::learn::SeededRng;
use crate::learn::frequency::count_by_frequency;
use crate::learn::neural::{Embedding, TrainingLoop};
use crate::{Context, Result};

const BATCH_WORDS: usize = 700;
const PEAK_LEARNING_RATE: f32 = 0.006;
const WEIGHT_DECAY: f32 = 0.03;
const DROPOUT: f32 = 0.2;
/// Word dropout: the identity feature of a word that occurs `n` times is dropped with probability `alpha / (alpha +
/// n)`, so that the network generalises to unknown words (Kiperwasser and Goldberg 2016).
const WORD_DROPOUT_ALPHA: f32 = 1.0;
/// The minimum occurrence counts for an embedding row: for an identity feature, and for any other feature.
const MIN_FEATURE_COUNTS: [u32; 2] = [2, 6];

/// The hyperparameters of the tagger and parser.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParserTrainingConfig {
    /// The number of passes over the treebanks.
    pub epoch_count: usize,
    /// The number of LSTM layers.
    pub layer_count: usize,
    /// The size of a word embedding and of each direction of a layer. It must be a multiple of 16.
    pub hidden_size: usize,
    /// The seed of the random number generator.
    pub seed: u64,
}

impl Default for ParserTrainingConfig {
    fn default() -> Self {
        Self { epoch_count: 30, layer_count: 2, hidden_size: 96, seed: 0 }
    }
}

/// Trains a network on `sentences`, and calls `checkpoint` with it after each epoch.
pub(crate) fn fit_network(
    context: &Context,
    sentences: &[GoldSentence],
    features: WordFeatureExtractor,
    config: ParserTrainingConfig,
    checkpoint: &mut dyn FnMut(usize, ParserNetwork) -> Result<()>,
) -> Result<ParserNetwork> {
    let mut rng = SeededRng::seed_from_u64(config.seed);
    let mut sentences: Vec<&GoldSentence> =
        sentences.iter().filter(|sentence| (1..=MAX_CHUNK_TOKENS).contains(&sentence.words.len())).collect();
    let mut encoder = ExampleEncoder::new(&sentences, features);
    let embedding = Embedding::new(encoder.common_features.iter().copied(), config.hidden_size, &mut rng);
    let mut model = TrainableParser::new(embedding, config.layer_count, config.hidden_size, &mut rng);
    let progress = context.start_progress("training the parser", config.epoch_count);
    let training =
        TrainingLoop { peak_rate: PEAK_LEARNING_RATE, weight_decay: WEIGHT_DECAY, epoch_count: config.epoch_count };
    for epoch in 0..config.epoch_count {
        let batches = build_batches(&mut sentences, &mut rng);
        training.run_epoch(epoch, &mut model, batches.into_iter(), |model, batch| {
            let mut examples: Vec<Vec<WordExample>> =
                batch.iter().map(|sentence| encoder.encode_sentence(sentence, &model.embedding, &mut rng)).collect();
            examples.sort_by_key(|words| Reverse(words.len()));
            model.accumulate_gradients(&examples, DROPOUT, &mut rng);
        });
        checkpoint(epoch + 1, model.quantise_weights(&encoder.tags))?;
        progress.advance(1)?;
    }
    Ok(model.quantise_weights(&encoder.tags))
}

/// Groups `sentences` into batches of similar sentence length, and shuffles the batches.
fn build_batches<'a, 'b>(
    sentences: &'a mut [&'b GoldSentence<'b>],
    rng: &mut SeededRng,
) -> Vec<&'a [&'b GoldSentence<'b>]> {
    sentences.shuffle(rng);
    sentences.sort_by_cached_key(|sentence| sentence.words.len() * rng.random_range(100..160));
    let mut word_count = 0;
    let is_batch_full = |sentence: &&GoldSentence| {
        word_count = if word_count >= BATCH_WORDS { 0 } else { word_count } + sentence.words.len();
        word_count >= BATCH_WORDS
    };
    let mut batches: Vec<_> = sentences.split_inclusive(is_batch_full).collect();
    batches.shuffle(rng);
    batches
}

/// Converts gold sentences to training examples.
struct ExampleEncoder {
    features: WordFeatureExtractor,
    feature_counts: FxHashMap<u64, u32>,
    common_features: Vec<u64>,
    /// The most frequent tag pairs, in descending frequency.
    tags: Vec<(Pos, Tag)>,
    /// The embedding rows of each form, and the dropout probability of the first row.
    form_cache: FxHashMap<String, (Vec<u32>, f32)>,
}

impl ExampleEncoder {
    fn new(sentences: &[&GoldSentence], features: WordFeatureExtractor) -> Self {
        let (mut feature_counts, mut common_features) = (FxHashMap::default(), Vec::new());
        for form in sentences.iter().flat_map(|sentence| &sentence.forms) {
            for (index, feature) in collect_features(form, features).into_iter().enumerate() {
                let count = feature_counts.entry(feature).or_default();
                *count += 1;
                common_features.extend((*count == MIN_FEATURE_COUNTS[index.min(1)]).then_some(feature));
            }
        }
        let tags = sentences.iter().flat_map(|sentence| sentence.words).map(|word| (word.pos, word.tag));
        let tags = count_by_frequency(tags).into_iter().map(|(pair, _)| pair).take(TAGS.len()).collect();
        Self { features, feature_counts, common_features, tags, form_cache: FxHashMap::default() }
    }

    /// Encodes `sentence`. As augmentation for headlines and notes, it may be recased or lose its final full stop.
    fn encode_sentence(
        &mut self,
        sentence: &GoldSentence,
        embedding: &Embedding,
        rng: &mut SeededRng,
    ) -> Vec<WordExample> {
        let recase: fn(&str) -> String = match rng.random_range(0..100) {
            0..2 => str::to_uppercase,
            2..4 => str::to_lowercase,
            4..6 => to_title_case,
            _ => str::to_owned,
        };
        let mut length = sentence.words.len();
        let ends_in_stop = sentence.forms[length - 1] == "."
            && (0..length).all(|index| sentence.get_relative_head(index) != length - 1);
        length -= usize::from(ends_in_stop && rng.random_bool(0.06));
        let example = |index: usize| {
            let word = &sentence.words[index];
            let (rows, dropout_probability) =
                self.form_cache.entry(recase(sentence.forms[index])).or_insert_with_key(|form| {
                    let features = collect_features(form, self.features);
                    let dropout_probability = embedding.find_row(features[0]).map_or(0.0, |_| {
                        WORD_DROPOUT_ALPHA
                            / (WORD_DROPOUT_ALPHA
                                + self.feature_counts.get(&features[0]).map_or(0.0, |&count| count as f32))
                    });
                    (features.iter().filter_map(|&feature| embedding.find_row(feature)).collect(), dropout_probability)
                });
            let exact = self.tags.iter().position(|&pair| pair == (word.pos, word.tag));
            WordExample {
                rows: rows[usize::from(rng.random::<f32>() < *dropout_probability)..].to_vec(),
                tag: exact.or_else(|| self.tags.iter().position(|pair| pair.0 == word.pos)).unwrap_or(0),
                entity: word.entity.map(|entity| entity as usize),
                head: sentence.get_relative_head(index),
                relation: word.relation as usize,
            }
        };
        (0..length).map(example).collect()
    }
}

fn collect_features(form: &str, features: WordFeatureExtractor) -> Vec<u64> {
    let mut hashes = Vec::new();
    features(form, to_normalised_lowercase(form, &mut String::new()), &mut String::new(), &mut hashes);
    hashes
}

/// Capitalises `form` unless it is a short word, as in headlines.
fn to_title_case(form: &str) -> String {
    let mut characters = form.chars();
    match characters.next() {
        Some(first) if form.len() > 3 => first.to_uppercase().chain(characters).collect(),
        _ => form.to_owned(),
    }
}
