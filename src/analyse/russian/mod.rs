//! Russian analysis that is robust to spelling errors.
//!
//! An out-of-vocabulary word is tagged, parsed and lemmatised as its most probable correction. As a noun, it has the
//! agreement classes of all its corrections. The text is never modified.

mod closed_classes;
mod features;
mod lexicon;
mod phrases;
mod sentences;
mod spelling;
mod tags;
#[cfg(test)]
mod tests;
mod tokens;
mod train;
mod words;

use std::sync::LazyLock;

use super::network::ParserNetwork;
use super::pipeline::{build_document, build_sentences, compute_token_spans, validate_source};
use super::segment::TokenizedText;
use crate::Result;
use crate::document::{Agreement, Depth, Document, Inflection, Sentence, Source, Span};
use crate::learn::load_built_in;
use spelling::SpellingErrors;
use words::WordAnalysis;

pub(crate) use closed_classes::{is_demonstrative_determiner, is_quantity};
pub(crate) use lexicon::{PackedLexicon, build_packed_lexicon as build_lexicon, normalise_spelling, strip_case_ending};
pub(crate) use train::{DEFAULT_TRAINING_CONFIG, train_parser};

static NETWORK: LazyLock<ParserNetwork> = LazyLock::new(|| load_built_in("ru-parser"));

/// The Russian analyser. [`analyse`](super::analyse) uses the default configuration.
#[derive(Default)]
pub(crate) struct RussianAnalyser {
    /// A tagger and parser that replaces the built-in model.
    pub network: Option<ParserNetwork>,
    /// Whether spelling correction is disabled, so that misspelt words are analysed by suffix and context only.
    pub ignores_typos: bool,
}

impl RussianAnalyser {
    /// Analyses `source` to `depth`, preserving its predefined sentences and tokens.
    pub(crate) fn analyse(&self, source: &Source, depth: Depth) -> Result<Document> {
        validate_source(source)?;
        let spans = compute_token_spans(source, tokens::tokenise).into_owned();
        let spelling_errors = if self.ignores_typos {
            SpellingErrors::default()
        } else {
            SpellingErrors::from_tokens(&source.text, &spans)
        };
        let spans =
            if source.tokens.is_some() { spans } else { spelling_errors.split_joined_words(&source.text, spans) };
        let mut segments = TokenizedText::new(&source.text, &spans);
        let sentences = build_sentences(source, &mut segments, sentences::find_sentence_ends)?;
        let inflections =
            (depth > Depth::Tokens).then(|| self.annotate_tokens(&mut segments, &sentences, &spelling_errors, depth));
        let inflections = inflections.unwrap_or_default();
        Ok(build_document(source, segments, sentences, depth, |document| {
            phrases::find_noun_phrases(document, &inflections)
        }))
    }

    fn annotate_tokens(
        &self,
        segments: &mut TokenizedText,
        sentences: &[Sentence],
        spelling_errors: &SpellingErrors,
        depth: Depth,
    ) -> Vec<Inflection> {
        let network = self.network.as_ref().unwrap_or_else(|| &NETWORK);
        let mut spellings = Vec::with_capacity(segments.forms.len());
        network.annotate_tokens(segments, sentences, depth, |surface, lower, word_hashes| {
            let spelling = WordAnalysis::new(surface, lower, spelling_errors.get_corrections(surface));
            features::extract_reading_features(surface, &spelling.word, &spelling.readings, word_hashes);
            spellings.push(spelling);
        });
        let mut inflections = Vec::with_capacity(segments.tokens.len());
        for (token, &form) in segments.tokens.iter_mut().zip(&segments.form_indices) {
            let is_abbreviation = closed_classes::is_abbreviation(segments.text, token.span);
            let (lemma, inflection) = spellings[form as usize].disambiguate_token(token, is_abbreviation);
            token.lemma = segments.words.intern(&lemma);
            inflections.push(inflection);
        }
        inflections
    }
}

/// Returns the spans of the correctly spelt third-person pronouns in `text`.
pub(crate) fn find_pronouns(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    tokens::tokenise(text, Span::new(0, text.len()), &mut spans);
    spans.retain(|&span| {
        closed_classes::parse_third_person_pronoun(&normalise_spelling(&text[span.range()])).is_some()
            && !closed_classes::is_abbreviation(text, span)
    });
    spans
}

/// Returns the lemma and agreement class of the first noun of `term`, which is assumed to be in the nominative.
pub(crate) fn find_head_noun(term: &str) -> Option<(String, Agreement)> {
    let words: Vec<WordAnalysis> = term.split_whitespace().map(|word| WordAnalysis::new(word, word, &[])).collect();
    let listed = words.iter().find_map(WordAnalysis::find_lexicon_noun);
    listed.or_else(|| Some((words.last()?.word.clone(), Agreement::ANY)))
}
