//! ROUGE-1, -2 and -L as the rouge-score package computes them.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::analyse::analyse;
use crate::document::{Depth, Language, Source};
use crate::task::normalize::{NormalizedText, repair_text};
use crate::task::{Measure, Stemmer, porter};

/// The kind of overlap that ROUGE measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RougeVariant {
    Unigrams,
    Bigrams,
    Subsequence,
}

/// The tokenisation and stemming options of ROUGE.
#[derive(Clone, Copy)]
pub(super) struct RougeTokenizer {
    pub language: Language,
    pub stemmer: Stemmer,
}

impl RougeTokenizer {
    /// Returns the hashed words of `text`. rouge-score drops non-ASCII letters, so languages other than English use
    /// this crate's tokeniser.
    pub(super) fn hash_words(self, text: &str) -> Result<Vec<u64>> {
        if self.language == Language::English {
            return Ok(hash_english_words(&repair_text(text, self.language)?, self.stemmer));
        }
        let document = analyse(&Source::new("summary", text).in_language(self.language), Depth::Tokens)?;
        let normalized = NormalizedText::new(&document);
        let words = (0..document.tokens.len()).map(|token| normalized.get_form(token)).filter(|form| form.is_word());
        Ok(words.map(|word| xxh3_64(self.stemmer.stem(&word.text).as_bytes())).collect())
    }
}

/// Returns the hashed words of English `text`: the runs of ASCII letters and digits after lowercasing.
fn hash_english_words(text: &str, stemmer: Stemmer) -> Vec<u64> {
    let (lower, mut word) = (text.to_lowercase(), String::new());
    let runs = lower.split(|character: char| !character.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    let hash = |run: &str| {
        word.replace_range(.., run);
        if stemmer == Stemmer::Porter && word.len() > 3 {
            porter::stem_in_place(&mut word);
        }
        xxh3_64(word.as_bytes())
    };
    runs.map(hash).collect()
}

impl RougeVariant {
    /// Returns the units of `words` that this variant compares: sorted n-grams, or the words in order.
    pub(super) fn extract_units(self, words: &[u64]) -> Vec<u64> {
        let mut units = match self {
            Self::Subsequence => return words.to_vec(),
            Self::Unigrams => words.to_vec(),
            Self::Bigrams => words.windows(2).map(|pair| xxh3_64(bytemuck::cast_slice(pair))).collect(),
        };
        units.sort_unstable();
        units
    }

    /// Returns the F1 of `candidate` against `reference`, which are both results of `extract_units`.
    pub(super) fn compute_f1(self, candidate: &[u64], reference: &[u64]) -> f64 {
        let match_count = match self {
            Self::Subsequence => compute_lcs_length(candidate, reference),
            Self::Unigrams | Self::Bigrams => count_intersection(candidate, reference),
        };
        Measure::F1.compute_score(match_count as f64, candidate.len() as f64, reference.len() as f64)
    }
}

/// Returns the size of the intersection of two sorted multisets.
pub(super) fn count_intersection<T: Ord>(first: &[T], second: &[T]) -> usize {
    let (mut left, mut right, mut match_count) = (0, 0, 0);
    while left < first.len() && right < second.len() {
        let order = first[left].cmp(&second[right]);
        match_count += usize::from(order == Ordering::Equal);
        left += usize::from(order != Ordering::Greater);
        right += usize::from(order != Ordering::Less);
    }
    match_count
}

/// Returns the length of the longest common subsequence. It uses the bit-parallel algorithm of Crochemore et al. (2001)
/// on blocks of 64 `reference` words, so that memory is linear.
fn compute_lcs_length(candidate: &[u64], reference: &[u64]) -> usize {
    let mut carries = vec![false; candidate.len()];
    let mut positions: FxHashMap<u64, u64> = FxHashMap::default();
    let mut length = 0;
    for block in reference.chunks(64) {
        positions.clear();
        for (position, &word) in block.iter().enumerate() {
            *positions.entry(word).or_default() |= 1 << position;
        }
        let mut unmatched = u64::MAX;
        for (word, carry) in candidate.iter().zip(&mut carries) {
            let matches = positions.get(word).copied().unwrap_or(0);
            let sum;
            (sum, *carry) = unmatched.carrying_add(unmatched & matches, *carry);
            unmatched = sum | (unmatched & !matches);
        }
        length += unmatched.count_zeros() as usize;
    }
    length
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn compute_scores(candidate: &str, reference: &str, stemmer: Stemmer) -> [f64; 3] {
        [RougeVariant::Unigrams, RougeVariant::Bigrams, RougeVariant::Subsequence].map(|rouge| {
            rouge.compute_f1(
                &rouge.extract_units(&hash_english_words(candidate, stemmer)),
                &rouge.extract_units(&hash_english_words(reference, stemmer)),
            )
        })
    }

    #[test]
    fn rouge_matches_rouge_score_package() {
        let cases = [
            (
                "The ferry left the harbour at 6.30, and the gulls followed.",
                "At 6:30 the ferry left; gulls followed the ferry.",
                [0.8181818182, 0.5, 0.5454545455],
            ),
            (
                "Zoë’s café isn't well-known in İzmir",
                "zo s caf is not well known in izmir",
                [0.6315789474, 0.4705882353, 0.6315789474],
            ),
            ("no no no no", "No, no: yes", [0.5714285714, 0.4, 0.5714285714]),
            ("", "Nothing was chosen.", [0.0, 0.0, 0.0]),
        ];
        for (candidate, reference, expected) in cases {
            for (actual, expected) in compute_scores(candidate, reference, Stemmer::None).into_iter().zip(expected) {
                assert!((actual - expected).abs() < 1e-9, "{candidate}: expected {expected}, found {actual}");
            }
        }
    }

    #[test]
    fn rouge_stems_only_words_of_four_or_more_letters() {
        assert_eq!(compute_scores("Ferries sailed", "ferry sailing", Stemmer::Porter), [1.0; 3]);
        assert_eq!(compute_scores("its", "it", Stemmer::Porter), [0.0; 3]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn compute_lcs_length_matches_dynamic_programming(
            first in prop::collection::vec(0..6u64, 0..200),
            second in prop::collection::vec(0..6u64, 0..200),
        ) {
            let mut table = vec![vec![0; second.len() + 1]; first.len() + 1];
            for (i, left) in first.iter().enumerate() {
                for (j, right) in second.iter().enumerate() {
                    table[i + 1][j + 1] = if left == right { table[i][j] + 1 } else { table[i][j + 1].max(table[i + 1][j]) };
                }
            }
            prop_assert_eq!(compute_lcs_length(&first, &second), table[first.len()][second.len()]);
        }
    }
}
