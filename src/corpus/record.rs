//! The output types of the readers: texts with their gold annotation.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

pub use crate::document::choice::PronounChoice;
use crate::document::{Chains, EntityType, Language, Pos, Relation, Source, Span, Tag};

/// A named collection of records.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// The name or path from which the dataset was loaded.
    pub name: String,
    /// The records, in a deterministic order.
    pub records: Vec<Record>,
    /// The classes that the benchmark evaluates, if they are a subset of the labels.
    pub classes: Vec<String>,
    /// Warnings from reading, such as counts of skipped items.
    pub notes: Vec<String>,
    /// The error from reading the query table. A task that needs queries must fail with this message.
    pub query_error: Option<String>,
}

impl Dataset {
    /// Sets the language of every record to `language`.
    pub fn in_language(mut self, language: Language) -> Self {
        self.records.iter_mut().for_each(|record| record.source.language = language);
        self
    }
}

/// One document of a dataset.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// The input that is visible to a resolver.
    pub source: Source,
    /// The name of the split, such as `train`.
    pub split: Option<String>,
    /// The genre, if the corpus has several.
    pub genre: Option<String>,
    /// The title, if the corpus stores it separately from the text.
    pub title: Option<String>,
    /// The domain whose documents share one gold term list, if the corpus has no per-document terms.
    pub domain: Option<String>,
    /// The spans of the retrieval passages, in text order.
    pub passages: Vec<Span>,
    /// The unrecognised keys of the input JSON object, for custom tasks.
    pub other_keys: serde_json::Map<String, serde_json::Value>,
    /// The gold annotation.
    pub gold: Gold,
}

impl Record {
    /// Creates a record with `id` and `text` and no annotation.
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { source: Source::new(id, text), ..Self::default() }
    }

    /// Returns the substring of the text for each of `spans`.
    pub(super) fn slice_spans(&self, spans: &[Span]) -> Vec<&str> {
        spans.iter().map(|span| &self.source.text[span.range()]).collect()
    }

    /// Returns the span of the whole text.
    pub(super) fn get_full_span(&self) -> Span {
        Span::new(0, self.source.text.len())
    }
}

/// The gold annotation of one document. A field is empty if the corpus does not provide it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gold {
    /// The coreference chains.
    pub chains: Option<Chains>,
    /// The tags and dependency trees, with one entry per source token.
    pub syntax: Vec<GoldWord>,
    /// Reference extracts.
    pub extracts: Vec<Extract>,
    /// Reference abstracts.
    pub summaries: Vec<String>,
    /// The key terms.
    pub terms: Vec<String>,
    /// For an index into `terms`, the other forms of that term which count as correct.
    pub term_alternatives: std::collections::BTreeMap<usize, Vec<String>>,
    /// The class labels, or the label of an entailment pair.
    pub labels: Vec<String>,
    /// The entailment pairs whose premises are in the text.
    pub pairs: Vec<Pair>,
    /// The retrieval queries, with their relevant passages.
    pub queries: Vec<Query>,
    /// The id of each query that has one, by its index in `queries`. An id lets a query have relevant passages in several
    /// records: see [`collect_queries`](super::collect_queries).
    pub query_ids: BTreeMap<usize, String>,
    /// A pronoun and its candidate antecedents.
    pub choice: Option<PronounChoice>,
}

impl Gold {
    /// Sets the terms, each given as its forms. The first form is the term, and the others are its alternatives.
    pub(super) fn set_term_forms(&mut self, terms: impl IntoIterator<Item = Vec<String>>) {
        (self.terms, self.term_alternatives) = Default::default();
        for (index, mut forms) in terms.into_iter().filter(|forms| !forms.is_empty()).enumerate() {
            self.terms.push(forms.remove(0));
            self.term_alternatives.extend((!forms.is_empty()).then_some((index, forms)));
        }
    }

    /// Returns the forms of each term: the term itself, and then its alternatives.
    pub(crate) fn list_term_forms(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        self.terms.iter().enumerate().map(|(index, term)| {
            [term].into_iter().chain(self.term_alternatives.get(&index).into_iter().flatten()).map(String::as_str)
        })
    }

    /// Sets `labels` without duplicates, because a duplicate would count the document twice.
    pub(super) fn set_labels(&mut self, labels: impl IntoIterator<Item = String>) {
        let mut seen = FxHashSet::default();
        self.labels = labels.into_iter().filter(|label| seen.insert(label.clone())).collect();
    }
}

/// A premise and a hypothesis.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pair {
    /// The span of the premise in the text, often the whole text.
    pub premise: Span,
    /// The text of the hypothesis.
    pub hypothesis: String,
    /// Whether the premise entails the hypothesis.
    pub entails: bool,
}

/// A retrieval query with its relevant passages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// The text of the query.
    pub text: String,
    /// Indices into the record's passages, ascending.
    pub relevant: Vec<usize>,
}

/// One reference selection of sentences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extract {
    /// The target compression rate in percent, or `None` if the extract applies to every rate.
    pub rate: Option<u32>,
    /// Indices into the source's sentences, ascending.
    pub sentences: Vec<usize>,
}

/// A treebank's analysis of one token.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GoldWord {
    /// The lemma.
    pub lemma: String,
    /// The universal part-of-speech tag.
    pub pos: Pos,
    /// The Penn Treebank tag.
    pub tag: Tag,
    /// The morphological features, as in `Case=Nom|Number=Sing`.
    pub features: String,
    /// The document-level token index of the head. A root has its own index.
    pub head: u32,
    /// The dependency relation to the head.
    pub relation: Relation,
    /// The entity type of the shortest mention that the token heads, or `None` if the corpus has no entity types.
    pub entity: Option<EntityType>,
}
