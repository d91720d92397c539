//! The index terms of passages and queries.

use std::ops::Range;

use crate::Result;
use crate::analyse::analyse;
use crate::document::{Depth, Document, Language, Source, Span, Word};
use crate::task::normalize::{NormalizedForm, NormalizedText, split_numbered_name};
use crate::task::{StemTable, Stemmer, is_stop_word};

/// The stems of content words.
pub(super) struct IndexVocabulary(StemTable, Language);

/// The terms of each token of one document.
pub(super) struct DocumentTerms<'a> {
    normalized: NormalizedText<'a>,
    form_terms: Vec<[Option<Word>; 3]>,
}

impl DocumentTerms<'_> {
    pub(super) fn list_terms(&self, tokens: Range<usize>) -> impl Iterator<Item = Word> {
        tokens.flat_map(|token| self.form_terms[self.normalized.get_form_index(token)]).flatten()
    }
}

impl IndexVocabulary {
    pub(super) fn new(stemmer: Stemmer, language: Language) -> Self {
        Self(StemTable::new(stemmer), language)
    }

    /// Finds the terms of `document`. The parts of a name such as COVID-19 are terms too, so that "COVID" finds it.
    pub(super) fn find_terms<'a>(&mut self, document: &'a Document) -> DocumentTerms<'a> {
        let Self(stems, language) = self;
        let normalized = NormalizedText::new(document);
        let get_terms = |form: &NormalizedForm| {
            let parts = split_numbered_name(&form.text).map_or([None; 2], |parts| parts.map(Some));
            let [word, number] = parts.map(|part| part.filter(|part| !is_stop_word(*language, part)));
            [form.is_content().then_some(&*form.text), word, number].map(|term| term.map(|term| stems.get_stem(term)))
        };
        DocumentTerms { form_terms: normalized.forms.iter().map(get_terms).collect(), normalized }
    }

    /// Returns the terms of `text`, a query or title, in order.
    pub(super) fn extract_terms(&mut self, text: &str) -> Result<Vec<Word>> {
        let source =
            Source { sentences: Some(vec![Span::new(0, text.len())]), ..Source::new("", text).in_language(self.1) };
        let document = analyse(&source, Depth::Tokens)?;
        Ok(self.find_terms(&document).list_terms(0..document.tokens.len()).collect())
    }
}
