//! Detection of non-nominal *it*, which does not refer to a noun phrase.

mod classes;
mod features;
mod idioms;

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::analyse::analyse;
use crate::corpus::Record;
use crate::document::{Depth, Document, Relation, Source};
use crate::learn::hashed::{HashedFeature, HashedLinearModel};
use crate::learn::linear::{LinearTrainer, LossFunction};
use crate::learn::{Model, load_built_in};
use crate::parallel::map_in_order;
use crate::{Error, Result};

const SVM_COST: f64 = 0.03;
/// The score bonus for the parser's label `expl`. It cannot be fitted with the other weights, since the parser was
/// trained on the labels of the same text.
const PARSER_LABEL_BONUS: f32 = 0.45;
const DECISION_THRESHOLD: f32 = -0.2;

/// Returns whether `token` is an *it* without a noun phrase antecedent: one that the classifier labels expletive, or
/// that is part of a weather expression, a time expression or an idiom.
pub(crate) fn is_non_nominal(document: &Document, token: usize) -> bool {
    document.lower(token) == "it"
        && (ExpletiveClassifier::get_built_in().is_expletive(document, token) || idioms::is_idiomatic(document, token))
}

/// Returns the score of the classifier of expletive *it* at `token`, without the parser's vote.
pub(crate) fn score_expletive(document: &Document, token: usize) -> f32 {
    ExpletiveClassifier::get_built_in().0.compute_score(extract_hashed_features(document, token))
}

/// The classifier of expletive *it*.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExpletiveClassifier(HashedLinearModel);

impl Model for ExpletiveClassifier {
    const KIND: &'static str = "en-it";
}

impl ExpletiveClassifier {
    pub(crate) fn get_built_in() -> &'static Self {
        static MODEL: LazyLock<ExpletiveClassifier> = LazyLock::new(|| load_built_in("en-it"));
        &MODEL
    }

    /// Trains on the relation `expl` of the treebank `records`, with predicted tags.
    pub(crate) fn train(records: &[Record], seed: u64) -> Result<Self> {
        let texts = map_in_order(records, ExpletiveExamples::from_record)?;
        let examples = texts.iter().flat_map(|text| {
            text.labels
                .iter()
                .map(|&(token_index, label)| (extract_hashed_features(&text.document, token_index), label))
        });
        let examples: Vec<_> = examples.collect();
        if examples.iter().all(|example| example.1 == examples[0].1) {
            return Err(Error::Data(
                "the training data must contain an `it` with the relation `expl`, and one without".to_owned(),
            ));
        }
        Ok(Self(HashedLinearModel::fit(LinearTrainer::new(LossFunction::SquaredHinge, SVM_COST, seed), examples)))
    }

    /// Returns whether the *it* at `token` is expletive.
    pub(crate) fn is_expletive(&self, document: &Document, token: usize) -> bool {
        let bonus = if document.tokens[token].relation == Relation::Expl { PARSER_LABEL_BONUS } else { 0.0 };
        self.0.compute_score(extract_hashed_features(document, token)) + bonus > DECISION_THRESHOLD
    }
}

/// Yields the hashed features of the *it* at `token_index`.
pub(crate) fn extract_hashed_features(
    document: &Document,
    token_index: usize,
) -> impl Iterator<Item = HashedFeature> + use<> {
    features::extract_features(document, token_index).into_iter().map(|feature| (feature, 1.0))
}

/// The sentences of a treebank document that contain *it*, with predicted trees.
pub(crate) struct ExpletiveExamples {
    pub document: Document,
    /// The token index of each *it*, and whether the treebank labels it expletive.
    pub labels: Vec<(usize, bool)>,
}

impl ExpletiveExamples {
    pub(crate) fn from_record(Record { source, gold, .. }: &Record) -> Result<Self> {
        let segmentation = source.sentences.as_ref().zip(source.tokens.as_ref());
        let make_missing_trees_error = || Error::Data(format!("document {} has no dependency trees", source.id));
        let (all_sentences, all_tokens) = segmentation
            .filter(|segmentation| segmentation.1.len() == gold.syntax.len())
            .ok_or_else(make_missing_trees_error)?;
        let is_it = |&token: &usize| source.text[all_tokens[token].range()].eq_ignore_ascii_case("it");
        let (mut sentences, mut tokens, mut labels, mut first) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for &sentence in all_sentences {
            let range = first..all_tokens.partition_point(|token| token.start < sentence.end);
            if range.clone().any(|token| is_it(&token)) {
                let label = |token_index: usize| {
                    (tokens.len() + token_index - first, gold.syntax[token_index].relation == Relation::Expl)
                };
                labels.extend(range.clone().filter(is_it).map(label));
                tokens.extend(&all_tokens[range.clone()]);
                sentences.push(sentence);
            }
            first = range.end;
        }
        let source = Source { sentences: Some(sentences), tokens: Some(tokens), ..source.clone() };
        Ok(Self { document: analyse(&source, Depth::Trees)?, labels })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_non_nominal(text: &str) -> bool {
        let document = analyse(&Source::new("test", text), Depth::Trees).unwrap();
        (0..document.tokens.len()).any(|token| is_non_nominal(&document, token))
    }

    #[test]
    fn is_non_nominal_for_extraposition_clefts_weather_and_idioms_is_true() {
        for text in [
            "It seems that we won.",
            "It is believed that the king died here.",
            "It is easy to read music.",
            "Is it safe to drink the water?",
            "The noise makes it hard to find work.",
            "It was John who broke the window.",
            "It rains every day.",
            "It is time to go.",
            "You should take it easy.",
        ] {
            assert!(has_non_nominal(text), "{text}");
        }
    }

    #[test]
    fn is_non_nominal_for_referential_it_is_false() {
        for text in [
            "It seems heavy.",
            "It says that we won.",
            "It is so heavy that we fell.",
            "I bought it to please my mother.",
            "Take it.",
            "it",
        ] {
            assert!(!has_non_nominal(text), "{text}");
        }
    }
}
