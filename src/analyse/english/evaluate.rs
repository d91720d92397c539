//! Evaluation of English analysis against a treebank, with the measures of the CoNLL 2018 shared task.

use super::EnglishAnalyser;
use crate::Result;
use crate::analyse::accuracy::AccuracyCounts;
use crate::corpus::Record;
use crate::document::{Depth, EntityType, Pos, Source, Span};

/// The first three measures are F1 from raw text; the third replaces line breaks with spaces. The others use the gold
/// tokens and sentences. `names` is the entity type accuracy of proper nouns that head a mention.
const MEASURES: [&str; 9] = ["tokens", "sentences", "on one line", "UPOS", "XPOS", "lemmas", "UAS", "LAS", "names"];

impl EnglishAnalyser {
    /// Returns the accuracy on the treebank documents `records`.
    pub(crate) fn evaluate_accuracy(&self, records: &[Record]) -> Result<AccuracyCounts> {
        let mut accuracy = AccuracyCounts::new(&MEASURES);
        for Record { source, gold, .. } in records {
            let mut match_spans = |measure, gold: &Option<Vec<Span>>, predicted: Vec<Span>| {
                let gold = gold.as_deref().unwrap_or_default();
                let matched_count = predicted.iter().filter(|span| gold.binary_search(span).is_ok()).count();
                accuracy.add_counts(measure, 2 * matched_count, gold.len() + predicted.len());
            };
            let raw = self.analyse(&Source::new(&source.id, &source.text), Depth::Tokens)?;
            let one_line = self.analyse(&Source::new(&source.id, source.text.replace('\n', " ")), Depth::Tokens)?;
            match_spans("tokens", &source.tokens, raw.tokens.iter().map(|token| token.span).collect());
            for (measure, text) in [("sentences", raw), ("on one line", one_line)] {
                match_spans(measure, &source.sentences, text.sentences.iter().map(|sentence| sentence.span).collect());
            }

            let document = self.analyse(source, Depth::Trees)?;
            for (token, gold) in document.tokens.iter().zip(&gold.syntax) {
                accuracy.record_syntax(token, gold);
                accuracy.record_prediction("XPOS", token.tag == gold.tag);
                accuracy.record_prediction("lemmas", document.words[token.lemma] == gold.lemma.to_lowercase());
                if let Some(entity) = gold.entity.filter(|&entity| gold.pos == Pos::Propn && entity != EntityType::None)
                {
                    accuracy.record_prediction("names", token.entity == entity);
                }
            }
        }
        Ok(accuracy)
    }
}
