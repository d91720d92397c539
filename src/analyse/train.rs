//! Training the English models on treebanks.

use super::network::{self, ParserNetwork, ParserTrainingConfig, WordFeatureExtractor};
use super::sentences::{self, SentenceSplitter};
use super::{english, treebank};
use crate::corpus::Record;
use crate::{Context, Error, Result};

/// Trains a sentence splitter on `records`, which must have gold sentences.
pub(crate) fn train_splitter(records: &[Record], seed: u64) -> Result<SentenceSplitter> {
    let sources: Vec<_> = records.iter().map(|record| &record.source).collect();
    match sources.iter().find(|source| source.sentences.is_none()) {
        Some(source) => Err(Error::Data(format!(
            "document {} has no gold sentences, which training the splitter requires",
            source.id
        ))),
        None => Ok(sentences::fit_splitter(&sources, english::tokens::tokenise, seed)),
    }
}

/// Trains an English tagger and parser on the trees of `records`, and calls `checkpoint` with it after each epoch.
pub(crate) fn train_parser(
    context: &Context,
    records: &[Record],
    config: ParserTrainingConfig,
    checkpoint: &mut dyn FnMut(usize, ParserNetwork) -> Result<()>,
) -> Result<ParserNetwork> {
    train_network(context, records, english::features::extract_word_features, config, checkpoint)
}

/// Trains a tagger and parser like [`train_parser`], with the feature extractor `features`.
pub(super) fn train_network(
    context: &Context,
    records: &[Record],
    features: WordFeatureExtractor,
    config: ParserTrainingConfig,
    checkpoint: &mut dyn FnMut(usize, ParserNetwork) -> Result<()>,
) -> Result<ParserNetwork> {
    if config.layer_count == 0 || config.hidden_size == 0 || !config.hidden_size.is_multiple_of(16) {
        return Err(Error::Usage(format!(
            "parser layer count ({}) must be positive, and hidden size ({}) must be a positive multiple of 16",
            config.layer_count, config.hidden_size
        )));
    }
    let sentences = treebank::collect_gold_sentences(records)?;
    if sentences.is_empty() {
        return Err(Error::Data("the training data contains no sentences".to_owned()));
    }
    network::fit_network(context, &sentences, features, config, checkpoint)
}
