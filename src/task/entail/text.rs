//! Premises and hypotheses as sequences of hashed terms, which are comparable across documents.

use std::ops::Range;

use crate::analyse::english::lexicon::{Synset, get_senses};
use crate::document::Document;
use crate::learn::hashing::hash_string;
use crate::task::Stemmer;
use crate::task::normalize::{NormalizedText, normalize_unicode};

/// A word that is not punctuation.
#[derive(Clone, Copy, Debug)]
pub(super) struct SegmentTerm {
    /// The index of its first token.
    pub(super) token: usize,
    /// The hash of the lowercase form.
    pub(super) form: u64,
    /// The hash of the lemma.
    pub(super) lemma: u64,
    /// The hash of the stem.
    pub(super) stem: u64,
    /// Whether it is not a stop word.
    pub(super) is_content: bool,
    senses: &'static [Synset],
}

impl SegmentTerm {
    /// Whether the lemmas of `self` and `other` share a WordNet synset.
    pub(super) fn is_synonym_of(&self, other: &Self) -> bool {
        self.senses.iter().any(|sense| other.senses.contains(sense))
    }
}

/// The terms in a token range of a document.
pub(super) struct TextSegment<'a> {
    pub(super) document: &'a Document,
    pub(super) terms: Vec<SegmentTerm>,
}

impl TextSegment<'_> {
    /// Returns the terms that start in the range `tokens`.
    pub(super) fn get_terms_in(&self, tokens: Range<usize>) -> &[SegmentTerm] {
        let [start, end] =
            [tokens.start, tokens.end].map(|token| self.terms.partition_point(|term| term.token < token));
        &self.terms[start..end]
    }
}

/// Builds the segments of one document. Their terms are comparable with those of any other document.
pub(super) struct SegmentBuilder<'a> {
    document: &'a Document,
    normalized: NormalizedText<'a>,
    /// The hash of the stem of each form.
    stems: Vec<u64>,
}

impl<'a> SegmentBuilder<'a> {
    pub(super) fn new(document: &'a Document, stemmer: Stemmer) -> Self {
        let normalized = NormalizedText::new(document);
        let stems = normalized.forms.iter().map(|form| hash_string(&stemmer.stem(&form.text))).collect();
        Self { document, normalized, stems }
    }

    pub(super) fn build_segment(&self, tokens: Range<usize>) -> TextSegment<'a> {
        let Self { document, normalized, stems } = self;
        let to_term = |tokens: Range<usize>| {
            let (token, form) = (tokens.start, normalized.get_form(tokens.start));
            let is_inflected = tokens.len() == 1 && document.lemma(token) != document.lower(token);
            let lemma = if is_inflected { normalize_unicode(document.lemma(token)) } else { form.text.clone() };
            form.is_word().then(|| SegmentTerm {
                token,
                form: hash_string(&form.text),
                lemma: hash_string(&lemma),
                stem: stems[normalized.get_form_index(token)],
                is_content: form.is_content(),
                senses: get_senses(&lemma),
            })
        };
        TextSegment { document, terms: normalized.split_words(tokens).filter_map(to_term).collect() }
    }
}

/// Analyses `premise` and `hypothesis`, and returns the result of `metric` on them.
#[cfg(test)]
pub(super) fn apply_metric<T>(premise: &str, hypothesis: &str, metric: impl Fn(&TextSegment, &TextSegment) -> T) -> T {
    use crate::document::{Depth, Source};

    let documents =
        [premise, hypothesis].map(|text| crate::analyse::analyse(&Source::new("", text), Depth::Trees).unwrap());
    let [premise, hypothesis] = documents
        .each_ref()
        .map(|document| SegmentBuilder::new(document, Stemmer::Porter).build_segment(0..document.tokens.len()));
    metric(&premise, &hypothesis)
}
