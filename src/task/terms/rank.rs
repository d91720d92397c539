//! Counting words and candidates, and ranking the candidates by those counts.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use strum::{EnumString, VariantNames};

use super::patterns::CandidatePattern;
use super::words::{self, PhraseKey, StemmedWord, TermWordClass};
use crate::inject::{Injected, WHOLE_TEXT};

/// The scoring function for candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum TermRanking {
    /// The sum of the tf-idf of the words, discounted for a late first occurrence and for a single word.
    Keyphrase,
    /// The sum of the tf-idf of the words.
    WordTfidf,
    /// The tf-idf of the whole phrase.
    PhraseTfidf,
    /// The frequency of the whole phrase, as in Justeson and Katz.
    Frequency,
}

/// A stem or phrase whose frequency is counted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TermFeature {
    Stem(u32),
    Phrase(PhraseKey),
}

/// One document's words and candidates, and the frequencies that a ranking needs.
pub(super) struct CandidateCounts {
    words: Vec<StemmedWord>,
    candidates: Vec<(Range<usize>, PhraseKey)>,
    frequencies: FxHashMap<TermFeature, f64>,
}

impl CandidateCounts {
    pub(super) fn new(
        injected: &Injected,
        words: Vec<StemmedWord>,
        pattern: CandidatePattern,
        ranking: TermRanking,
    ) -> Self {
        let attach_key = |span: Range<usize>| (span.clone(), words::compute_key(&words[span]));
        let candidates: Vec<_> = pattern.find_candidates(&words).into_iter().map(attach_key).collect();
        let collect_features = |tokens: Range<usize>, features: &mut Vec<TermFeature>| {
            let first = words.partition_point(|word| word.tokens.start < tokens.start);
            let end = words.partition_point(|word| word.tokens.end <= tokens.end).max(first);
            if matches!(ranking, TermRanking::Keyphrase | TermRanking::WordTfidf) {
                features.extend(words[first..end].iter().map(|word| TermFeature::Stem(word.stem)));
            } else {
                let later = &candidates[candidates.partition_point(|(span, _)| span.start < first)..];
                let within = later.iter().take_while(|(span, _)| span.start < end).filter(|(span, _)| span.end <= end);
                features.extend(within.map(|&(_, key)| TermFeature::Phrase(key)));
            }
        };
        let mut frequencies = FxHashMap::default();
        injected.count_named_terms(WHOLE_TEXT, collect_features, |feature, weight| {
            *frequencies.entry(feature).or_default() += f64::from(weight)
        });
        Self { words, candidates, frequencies }
    }

    /// Yields the keys of the candidates in text order, including duplicates.
    pub(super) fn iter_keys(&self) -> impl Iterator<Item = PhraseKey> {
        self.candidates.iter().map(|&(_, key)| key)
    }
}

/// The inverse document frequencies of a collection.
pub(super) struct IdfTable(FxHashMap<TermFeature, f64>);

impl IdfTable {
    pub(super) fn from_documents(documents: &[CandidateCounts]) -> Self {
        let mut idf: FxHashMap<TermFeature, f64> = FxHashMap::default();
        for &feature in documents.iter().flat_map(|document| document.frequencies.keys()) {
            *idf.entry(feature).or_default() += 1.0;
        }
        // Adding 1 keeps the idf positive for a word in every document, so that a single document is ranked by
        // frequency.
        idf.values_mut().for_each(|frequency| *frequency = ((documents.len() + 1) as f64 / *frequency).ln());
        Self(idf)
    }

    /// Returns the candidates of `documents`, counted together, in descending order of score. Ties are broken by
    /// position.
    pub(super) fn rank_candidates(&self, documents: &[&CandidateCounts], ranking: TermRanking) -> Vec<PhraseKey> {
        let mut pooled: FxHashMap<TermFeature, f64> = FxHashMap::default();
        let frequencies = match documents {
            [only] => &only.frequencies,
            _ => {
                let all = documents.iter().flat_map(|document| &document.frequencies);
                all.for_each(|(&feature, frequency)| *pooled.entry(feature).or_default() += frequency);
                &pooled
            }
        };
        let tfidf = |feature| frequencies[&feature] * self.0[&feature];
        let mut seen = FxHashSet::default();
        let mut scored = Vec::new();
        for CandidateCounts { words, candidates, .. } in documents {
            for (span, key) in candidates.iter().filter(|(_, key)| seen.insert(*key)) {
                let content = words[span.clone()].iter().filter(|word| word.class != TermWordClass::Preposition);
                let sum_word_scores = || content.map(|word| tfidf(TermFeature::Stem(word.stem))).sum::<f64>();
                let score = match ranking {
                    TermRanking::Keyphrase => sum_word_scores() * compute_position_prior(span, words.len()),
                    TermRanking::WordTfidf => sum_word_scores(),
                    TermRanking::PhraseTfidf => tfidf(TermFeature::Phrase(*key)),
                    TermRanking::Frequency => frequencies[&TermFeature::Phrase(*key)],
                };
                scored.push((score, *key));
            }
        }
        scored.sort_by(|left, right| right.0.total_cmp(&left.0));
        scored.into_iter().map(|(_, key)| key).collect()
    }
}

/// Returns a weight that decreases linearly from 1 to 0.5 with the start of `span` in a text of `word_count` words. It
/// is halved for a single word.
fn compute_position_prior(span: &Range<usize>, word_count: usize) -> f64 {
    let position = 1.0 - 0.5 * span.start as f64 / word_count as f64;
    if span.len() == 1 { position / 2.0 } else { position }
}
