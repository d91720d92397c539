//! A model of typing errors, estimated from sentences and their corrections, that adds errors to clean text.

use std::path::Path;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::Result;
use crate::analyse::russian::normalise_spelling;
use crate::corpus::read_text;
use crate::document::Span;
use crate::learn::SeededRng;

/// Words with at least this many characters share one error rate.
const MAX_LENGTH_CLASS: usize = 12;
/// The maximum number of edits sampled for a word to find one that is applicable.
const MAX_EDIT_ATTEMPTS: usize = 200;

/// An observed typing error, independent of the word in which it occurred.
#[derive(Debug, PartialEq, Eq)]
enum TypoEdit {
    /// `from` is typed as `to`. If `from` would be empty, both include an adjacent character as context.
    Substitution { from: String, to: String, at_end: bool },
    /// The space after the word is omitted.
    MissingSpace,
}

/// The word counts and edits of a corpus, indexed by the length of the corrected word.
#[derive(Default)]
pub(super) struct TypoModel {
    word_counts: [usize; MAX_LENGTH_CLASS + 1],
    edits: [Vec<TypoEdit>; MAX_LENGTH_CLASS + 1],
}

/// A text with added errors, and the mapping from the original offsets.
pub(super) struct NoisyText {
    pub text: String,
    /// The original and new byte offsets of the start and end of each Russian word.
    offset_pairs: Vec<(u32, u32)>,
}

impl NoisyText {
    pub(super) fn map_span(&self, span: Span) -> Span {
        let map_offset = |offset: u32| {
            let (old, new) = self.offset_pairs[self.offset_pairs.partition_point(|&(old, _)| old <= offset) - 1];
            new + (offset - old)
        };
        Span { start: map_offset(span.start), end: map_offset(span.end) }
    }
}

/// Returns the maximal runs of Russian letters in `text`.
fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !matches!(character, 'А'..='я' | 'ё' | 'Ё')).filter(|word| !word.is_empty())
}

fn get_length_class(word: &str) -> usize {
    word.chars().count().min(MAX_LENGTH_CLASS)
}

impl TypoModel {
    /// Estimates the model from the SpellRuEval data in `directory`.
    pub(super) fn read(directory: &Path) -> Result<Self> {
        let read = |name| read_text(&directory.join("data/example_data/RUSpellRU").join(name));
        let (typed, corrected, mut typos) = (read("sources.txt")?, read("corrections.txt")?, Self::default());
        typed.lines().zip(corrected.lines()).for_each(|(typed, corrected)| typos.add_sentence_pair(typed, corrected));
        Ok(typos)
    }

    /// Returns the fraction of words that have an error.
    pub(super) fn compute_error_rate(&self) -> f64 {
        self.edits.iter().map(Vec::len).sum::<usize>() as f64 / self.word_counts.iter().sum::<usize>() as f64
    }

    /// Aligns the words of `typed` and `corrected` from the left, and records the edits. Stops where alignment fails.
    fn add_sentence_pair(&mut self, typed: &str, corrected: &str) {
        let (typed, corrected) = (normalise_spelling(typed), normalise_spelling(corrected));
        let (typed, corrected): (Vec<&str>, Vec<&str>) =
            (split_words(&typed).collect(), split_words(&corrected).collect());
        let (mut typed, mut corrected) = (&typed[..], &corrected[..]);
        while let (Some(&typed_word), Some(&word)) = (typed.first(), corrected.first()) {
            let joined = |words: &[&str]| words.get(..2).map(<[&str]>::concat);
            let is_aligned = |after: usize| typed.get(after) == corrected.get(after);
            let (edit, consumed_counts) = if typed_word == word {
                (None, [1, 1])
            } else if joined(corrected).as_deref() == Some(typed_word) {
                (Some(TypoEdit::MissingSpace), [1, 2])
            } else if joined(typed).as_deref() == Some(word) {
                (Some(compute_edit(word, &typed[..2].join(" "))), [2, 1])
            } else if is_aligned(1) || is_aligned(2) {
                (Some(compute_edit(word, typed_word)), [1, 1])
            } else {
                return;
            };
            self.edits[get_length_class(word)].extend(edit);
            corrected[..consumed_counts[1]].iter().for_each(|word| self.word_counts[get_length_class(word)] += 1);
            (typed, corrected) = (&typed[consumed_counts[0]..], &corrected[consumed_counts[1]..]);
        }
    }

    /// Adds errors to `text` at the corpus's rate for each word length, including in pronouns and names.
    pub(super) fn add_typos(&self, text: &str, rng: &mut SeededRng) -> NoisyText {
        let (mut typed, mut offset_pairs, mut copied_offset) = (String::new(), vec![(0, 0)], 0);
        for word in split_words(text) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let (end, class) = (start + word.len(), get_length_class(word));
            typed += &text[copied_offset..start];
            offset_pairs.push((start as u32, typed.len() as u32));
            let has_typo = rng.random_range(0..self.word_counts[class].max(1)) < self.edits[class].len();
            let may_join = text[end..].strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_alphabetic));
            let mistyped = (0..if has_typo { MAX_EDIT_ATTEMPTS } else { 0 }).find_map(|_| {
                match self.edits[class].choose(rng)? {
                    TypoEdit::MissingSpace => may_join.then(|| (word.to_owned(), 1)),
                    TypoEdit::Substitution { from, to, at_end } => {
                        let offsets = word.match_indices(from).map(|(offset, _)| offset);
                        let offsets: Vec<usize> =
                            offsets.filter(|offset| (offset + from.len() == word.len()) == *at_end).collect();
                        let &offset = offsets.choose(rng)?;
                        Some(([&word[..offset], to, &word[offset + from.len()..]].concat(), 0))
                    }
                }
            });
            let (typed_word, skipped) =
                mistyped.as_ref().map_or((word, 0), |(typed_word, skipped)| (typed_word, *skipped));
            typed += typed_word;
            offset_pairs.push((end as u32, typed.len() as u32));
            copied_offset = end + skipped;
            offset_pairs.push((copied_offset as u32, typed.len() as u32));
        }
        NoisyText { text: typed + &text[copied_offset..], offset_pairs }
    }
}

fn compute_edit(word: &str, typed_word: &str) -> TypoEdit {
    let (word, typed_word): (Vec<char>, Vec<char>) = (word.chars().collect(), typed_word.chars().collect());
    let are_equal = |(left, right): &(&char, &char)| left == right;
    let mut start = word.iter().zip(&typed_word).take_while(are_equal).count();
    let mut suffix_length =
        word[start..].iter().rev().zip(typed_word[start..].iter().rev()).take_while(are_equal).count();
    if start + suffix_length == word.len() {
        if start > 0 { start -= 1 } else { suffix_length -= 1 }
    }
    let middle = |characters: &[char]| characters[start..characters.len() - suffix_length].iter().collect();
    TypoEdit::Substitution { from: middle(&word), to: middle(&typed_word), at_end: suffix_length == 0 }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn add_typos_applies_learned_edits_and_maps_spans() {
        let mut typos = TypoModel::default();
        typos.add_sentence_pair("Незнаю, где карова... и всё!", "Не знаю где корова и все");
        assert_eq!(typos.compute_error_rate(), 2.0 / 6.0);
        let clean = "«На мосту» стоит Борода, и он молчит.";
        let mistyped = typos.add_typos(clean, &mut SeededRng::seed_from_u64(0));
        assert!(mistyped.text.starts_with("«Намосту» стоит Б") && mistyped.text.ends_with(", и онмалчит."));
        for (word, moved) in [("он", "он"), ("мосту»", "мосту»"), ("молчит", "малчит")] {
            let start = clean.find(word).unwrap();
            assert_eq!(&mistyped.text[mistyped.map_span(Span::new(start, start + word.len())).range()], moved);
        }
    }
}
