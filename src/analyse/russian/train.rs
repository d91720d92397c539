//! Training and evaluation of the Russian tagger and parser.

use super::{RussianAnalyser, features, normalise_spelling, tags};
use crate::analyse::accuracy::AccuracyCounts;
use crate::analyse::network::{ParserNetwork, ParserTrainingConfig};
use crate::analyse::train::train_network;
use crate::corpus::Record;
use crate::document::{Agreement, Depth, PhraseKind, Pos};
use crate::{Context, Result};

/// The network is small because the treebanks are small.
pub(crate) const DEFAULT_TRAINING_CONFIG: ParserTrainingConfig =
    ParserTrainingConfig { epoch_count: 40, layer_count: 2, hidden_size: 64, seed: 0 };

/// Trains a network on `records`, which must have Universal Dependencies trees and features.
pub(crate) fn train_parser(
    context: &Context,
    mut records: Vec<Record>,
    config: ParserTrainingConfig,
) -> Result<ParserNetwork> {
    records.iter_mut().flat_map(|record| &mut record.gold.syntax).for_each(tags::encode_gold_tag);
    train_network(context, &records, features::extract_word_features, config, &mut |_, _| Ok(()))
}

impl RussianAnalyser {
    /// Returns the accuracy on the treebank `records`, given gold tokens and sentences.
    pub(crate) fn evaluate_accuracy(&self, records: &[Record]) -> Result<AccuracyCounts> {
        let mut accuracy =
            AccuracyCounts::new(&["UPOS", "UAS", "LAS", "lemmas of nouns", "gender and number", "animacy"]);
        for Record { source, gold, .. } in records {
            let document = self.analyse(source, Depth::Trees)?;
            for (token, gold) in document.tokens.iter().zip(&gold.syntax) {
                accuracy.record_syntax(token, gold);
                if gold.pos == Pos::Noun {
                    accuracy.record_prediction(
                        "lemmas of nouns",
                        document.words[token.lemma] == normalise_spelling(&gold.lemma),
                    );
                }
            }
            for phrase in document.phrases.iter().filter(|phrase| phrase.kind != PhraseKind::Coordination) {
                let Some(mut gold) = gold.syntax.get(phrase.head).cloned() else { continue };
                tags::encode_gold_tag(&mut gold);
                let (class, _) = tags::decode_noun_tag(gold.pos, gold.tag);
                if class != Agreement::NONE {
                    accuracy.record_prediction("gender and number", class == phrase.inflection.likely);
                    accuracy.record_prediction("animacy", gold.entity == Some(phrase.entity));
                }
            }
        }
        Ok(accuracy)
    }
}
