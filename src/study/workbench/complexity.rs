//! Measures the resolution difficulty of each pronoun, and groups pronouns by difficulty.

use std::iter::zip;

use rustc_hash::FxHashMap;

use crate::Result;
use crate::document::{Chains, Document, Gender, Number, Pronoun, PronounForm, Span};
use crate::parallel::map_in_order;
use crate::resolve::Resolver;
use crate::resolve::mars::{Mars, Version};
use crate::score::{GoldHeads, compute_pronoun_outcomes};
use crate::stats::BootstrapTotals;
use crate::study::corpus::AnnotatedCorpus;
use crate::study::measures::CountArray;
use crate::study::{DisplayUnit, Row};

/// The features of the link from a pronoun to the previous mention in its gold chain.
pub(super) struct GoldLinkFeatures {
    pronoun: Option<Pronoun>,
    /// The number of sentence boundaries between the two mentions.
    sentence_distance: usize,
    /// The number of noun phrases that start between the two mentions.
    phrase_distance: usize,
    /// The number of incorrect candidates that pass the filters of MARS'02, up to three sentences back.
    competitor_count: usize,
    follows_pronoun: bool,
}

/// Returns the link features of each document, keyed by pronoun span.
pub(super) fn compute_corpus_links(corpus: &AnnotatedCorpus) -> Result<Vec<FxHashMap<Span, GoldLinkFeatures>>> {
    map_in_order(zip(&corpus.documents, &corpus.keys), |(document, key)| compute_document_links(document, key))
}

fn compute_document_links(document: &Document, key: &Chains) -> Result<FxHashMap<Span, GoldLinkFeatures>> {
    let gold = GoldHeads::new(document, key);
    let mut competitors = FxHashMap::default();
    for explanation in Mars::new(Version::Mars02).explain(document)? {
        let admitted = explanation.candidates.iter().filter(|candidate| candidate.rejected.is_none());
        let distractors = admitted.filter(|candidate| !gold.is_coreferent(explanation.pronoun, candidate.span));
        competitors.insert(explanation.pronoun, distractors.count());
    }
    let link = |pronoun: Span, antecedent: Span| {
        let (token, head) = (document.tokens_in(pronoun).start, document.head_of(antecedent)?);
        let count_phrases_before = |token| document.phrases.partition_point(|phrase| phrase.tokens.start < token);
        let link = GoldLinkFeatures {
            pronoun: Pronoun::from_english(document.lower(token)),
            sentence_distance: document.tokens[token].sentence.abs_diff(document.tokens[head].sentence) as usize,
            phrase_distance: count_phrases_before(token).saturating_sub(count_phrases_before(head + 1)),
            competitor_count: competitors.get(&pronoun).copied().unwrap_or_default(),
            follows_pronoun: Pronoun::from_english(document.lower(head)).is_some(),
        };
        Some((pronoun, link))
    };
    let outcomes = compute_pronoun_outcomes(document, key, &Chains::default());
    Ok(outcomes.into_iter().filter_map(|outcome| link(outcome.pronoun, outcome.gold?)).collect())
}

/// A partition of links into slices.
pub(super) struct LinkBreakdown {
    pub table_name: &'static str,
    pub description: &'static str,
    pub slices: &'static [&'static str],
    /// Returns the slice index of a link. Larger indices are clamped to the last slice.
    get_slice_index: fn(&GoldLinkFeatures) -> usize,
}

impl LinkBreakdown {
    pub(super) fn get_slice(&self, link: &GoldLinkFeatures) -> &'static str {
        self.slices[(self.get_slice_index)(link).min(self.slices.len() - 1)]
    }
}

pub(super) const BREAKDOWNS: [LinkBreakdown; 5] = [
    LinkBreakdown {
        table_name: "pronoun",
        description: "pronoun, possessives included",
        slices: &["he", "she", "it", "they", "reflexives"],
        get_slice_index: |link| match link.pronoun {
            Some(Pronoun { form: PronounForm::Reflexive, .. }) => 4,
            Some(Pronoun { number: Number::Plural, .. }) => 3,
            Some(Pronoun { gender: Gender::Masculine, .. }) => 0,
            Some(Pronoun { gender: Gender::Feminine, .. }) => 1,
            _ => 2,
        },
    },
    LinkBreakdown {
        table_name: "antecedent",
        description: "what the previous mention is",
        slices: &["noun or name", "pronoun"],
        get_slice_index: |link| link.follows_pronoun.into(),
    },
    LinkBreakdown {
        table_name: "sentences",
        description: "distance to the previous mention in sentences",
        slices: &["0", "1", "2", "3+"],
        get_slice_index: |link| link.sentence_distance,
    },
    LinkBreakdown {
        table_name: "phrases",
        description: "the noun phrases between the pronoun and the previous mention",
        slices: &["0", "1", "2-3", "4-7", "8+"],
        get_slice_index: |link| get_log2_bucket(link.phrase_distance),
    },
    LinkBreakdown {
        table_name: "competitors",
        description: "the wrong candidates that pass the filters, up to three sentences back",
        slices: &["0", "1", "2-3", "4-7", "8+"],
        get_slice_index: |link| get_log2_bucket(link.competitor_count),
    },
];

fn get_log2_bucket(count: usize) -> usize {
    count.checked_ilog2().map_or(0, |log| log as usize + 1)
}

/// Returns rows for the mean distances and competitor count in `documents`, of the corpus or genre `name`.
pub(super) fn build_mean_rows<'a>(
    name: &str,
    documents: impl Iterator<Item = &'a FxHashMap<Span, GoldLinkFeatures>>,
    seed: u64,
) -> Vec<Row> {
    let sums =
        |link: &GoldLinkFeatures| CountArray([1, link.sentence_distance, link.phrase_distance, link.competitor_count]);
    let documents: Vec<CountArray<usize, 4>> =
        documents.filter(|links| !links.is_empty()).map(|links| links.values().map(sums).sum()).collect();
    let sums = BootstrapTotals::from_groups(&documents, seed);
    let row = |(metric, index): (&str, usize)| Row {
        unit: DisplayUnit::Plain,
        ..Row::from_estimate(name, metric, sums.total.0[0], &sums, |CountArray(sums)| {
            sums[index] as f64 / sums[0] as f64
        })
    };
    ["sentences", "phrases", "competitors"].into_iter().zip(1..).map(row).filter(|row| row.n > 0).collect()
}
