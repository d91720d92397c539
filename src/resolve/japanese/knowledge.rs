//! Word co-occurrence statistics from unlabelled text, and a thesaurus.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::thesaurus::JapaneseThesaurus;
use crate::document::{Document, Pos, Relation};
use crate::learn::hashing::hash_string;

/// The minimum frequency of a word that has statistics.
const MIN_WORD_FREQUENCY: u32 = 3;

/// The syntactic relation of a word to a context word.
#[derive(Clone, Copy)]
pub(super) enum CooccurrenceSlot {
    /// The word is A in "A no B".
    Possessor,
    /// The word is B in "A no B".
    Possessed,
    /// The word is an argument of a predicate.
    Argument,
}

const SLOT_COUNT: u32 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct WordCooccurrences {
    frequency: u32,
    /// The number of occurrences that a clause modifies.
    clause_count: u32,
    /// For each slot, the number of occurrences as the context word.
    context_word_counts: [u32; SLOT_COUNT as usize],
    /// The contexts in ascending order, each encoded as `word_index * SLOT_COUNT + slot`. `counts` is parallel to it.
    contexts: Vec<u32>,
    counts: Vec<u8>,
}

/// Word co-occurrence counts and a thesaurus.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LexicalKnowledge {
    /// The word hashes in ascending order.
    words: Vec<u32>,
    rows: Vec<WordCooccurrences>,
    totals: [u32; SLOT_COUNT as usize],
    pub(super) thesaurus: JapaneseThesaurus,
}

fn hash_word(word: &str) -> u32 {
    (hash_string(word) >> 36) as u32
}

impl LexicalKnowledge {
    /// Counts co-occurrences in the predicted trees of `documents`, and extracts definitions from their first
    /// sentences. Keeps only the pairs of `synonyms` whose words occur in `documents`.
    pub(crate) fn from_documents(documents: &[Document], synonyms: &[Vec<String>]) -> Self {
        let is_counted = |pos| matches!(pos, Pos::Noun | Pos::Propn | Pos::Verb | Pos::Adj);
        let tokens = || {
            documents
                .iter()
                .flat_map(|document| (0..document.tokens.len()).map(move |token_index| (document, token_index)))
        };
        let tokens = || tokens().filter(|(document, token_index)| is_counted(document.tokens[*token_index].pos));
        let mut frequencies = BTreeMap::<u32, u32>::new();
        tokens().for_each(|(document, token_index)| {
            *frequencies.entry(hash_word(document.lemma(token_index))).or_default() += 1
        });
        let frequent = frequencies.iter().filter(|&(_, &frequency)| frequency >= MIN_WORD_FREQUENCY);
        let (words, rows) = frequent
            .map(|(&word, &frequency)| (word, WordCooccurrences { frequency, ..WordCooccurrences::default() }))
            .unzip();
        let mut knowledge = Self { words, rows, ..Self::default() };

        let mut pairs = BTreeMap::<(usize, u32), u8>::new();
        for (document, token_index) in tokens() {
            let Some(head) = document.head(token_index) else { continue };
            let [word, other] = [token_index, head].map(|token| knowledge.find_word_index(document.lemma(token)));
            let slots: &[_] = match document.tokens[token_index].relation {
                Relation::Nmod => {
                    &[(word, CooccurrenceSlot::Possessor, other), (other, CooccurrenceSlot::Possessed, word)]
                }
                Relation::Nsubj | Relation::Obj | Relation::Obl => &[(word, CooccurrenceSlot::Argument, other)],
                Relation::Acl if let Some(noun) = other => {
                    knowledge.rows[noun].clause_count += 1;
                    continue;
                }
                _ => continue,
            };
            for &(word, slot, other) in slots {
                let Some(other) = other else { continue };
                knowledge.rows[other].context_word_counts[slot as usize] += 1;
                knowledge.totals[slot as usize] += 1;
                if let Some(word) = word {
                    let count = pairs.entry((word, other as u32 * SLOT_COUNT + slot as u32)).or_default();
                    *count = count.saturating_add(1);
                }
            }
        }
        for ((word, context), count) in pairs {
            knowledge.rows[word].contexts.push(context);
            knowledge.rows[word].counts.push(count);
        }
        knowledge.thesaurus = JapaneseThesaurus::from_documents(documents, synonyms, |word| {
            frequencies.get(&hash_word(word)).copied().unwrap_or_default()
        });
        knowledge
    }

    fn find_word_index(&self, word: &str) -> Option<usize> {
        self.words.binary_search(&hash_word(word)).ok()
    }

    fn find_row(&self, word: &str) -> Option<&WordCooccurrences> {
        self.rows.get(self.find_word_index(word)?)
    }

    /// Returns the positive pointwise mutual information of `word` in `slot` of `other`, discounted for small counts.
    pub(super) fn compute_association(&self, word: &str, slot: CooccurrenceSlot, other: &str) -> f32 {
        let lookup = || {
            let row = self.find_row(word)?;
            let index =
                row.contexts.binary_search(&(self.find_word_index(other)? as u32 * SLOT_COUNT + slot as u32)).ok()?;
            Some(self.compute_pmi(row, index))
        };
        lookup().unwrap_or_default()
    }

    fn compute_pmi(&self, row: &WordCooccurrences, index: usize) -> f32 {
        let (other, slot) = ((row.contexts[index] / SLOT_COUNT) as usize, (row.contexts[index] % SLOT_COUNT) as usize);
        let count = f32::from(row.counts.get(index).copied().unwrap_or_default());
        let context_word_count = self.rows.get(other).map_or(1, |other| other.context_word_counts[slot]) as f32;
        let ratio = count * self.totals.iter().sum::<u32>() as f32 / (row.frequency as f32 * context_word_count);
        ratio.ln().max(0.0) * count / (count + 1.0)
    }

    /// Returns the cosine similarity of the PMI-weighted context vectors of `word` and `other`.
    pub(super) fn compute_similarity(&self, word: &str, other: &str) -> f32 {
        let (Some(word_row), Some(other)) = (self.find_row(word), self.find_row(other)) else { return 0.0 };
        let shared = word_row.contexts.iter().enumerate().filter_map(|(index, context)| {
            Some(
                self.compute_pmi(word_row, index)
                    * self.compute_pmi(other, other.contexts.binary_search(context).ok()?),
            )
        });
        let product: f32 = shared.sum();
        let squared_norm = |row: &WordCooccurrences| {
            (0..row.contexts.len()).map(|index| self.compute_pmi(row, index).powi(2)).sum::<f32>()
        };
        if product > 0.0 { product / (squared_norm(word_row) * squared_norm(other)).sqrt() } else { 0.0 }
    }

    /// Returns the fractions of the occurrences of `word` that have a possessor, and that have a clause. Nouns that
    /// require such a modifier tend to be bridging anaphors.
    pub(super) fn compute_modifier_rates(&self, word: &str) -> Option<[f32; 2]> {
        let row = self.find_row(word)?;
        Some(
            [row.context_word_counts[CooccurrenceSlot::Possessor as usize], row.clause_count]
                .map(|count| count as f32 / (row.frequency + 2) as f32),
        )
    }
}
