//! Detects the misspelt words of a text and ranks their corrections.

use rustc_hash::FxHashMap;

use super::closed_classes::parse_third_person_pronoun;
use super::lexicon::{LEXICON, RussianWordClass, is_russian, normalise_spelling, strip_case_ending};
use crate::document::Span;

/// Longer strings of letters are not checked.
const MAX_WORD_LETTERS: usize = 30;
/// Sets of letters that are confused because they sound similar.
const CONFUSION_SETS: [&str; 12] = ["ао", "еия", "еэ", "иы", "ео", "зс", "дт", "бп", "вф", "гкх", "жшщ", "ьъ"];
/// The score bonus for a common type of error. Scores are in bits, like the lexicon's frequencies.
const COMMON_ERROR_BONUS: i32 = 3;
/// The score bonus for a correction whose stem occurs elsewhere in the text.
const REPEATED_STEM_BONUS: i32 = 5;
/// The score adjustment for an inflected word, since a lemma's count is divided among its forms.
const INFLECTED_FORM_SCORE: i32 = -2;
/// The minimum score of a correction of a capitalised word, which may be an out-of-vocabulary name.
const MIN_CAPITALISED_SCORE: i32 = 4;

/// The spelling error in one word.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum SpellingError {
    /// A space is missing after this many letters.
    MissingSpace(usize),
    /// The candidate corrections, in descending order of score.
    Misspelt(Vec<String>),
}

/// The spelling errors of one text, keyed by surface form.
#[derive(Default)]
pub(super) struct SpellingErrors<'a>(FxHashMap<&'a str, SpellingError>);

impl<'a> SpellingErrors<'a> {
    pub(super) fn from_tokens(text: &'a str, tokens: &[Span]) -> Self {
        let mut counts = FxHashMap::<&str, u32>::default();
        tokens.iter().for_each(|token| *counts.entry(&text[token.range()]).or_default() += 1);
        let words: Vec<_> =
            counts.into_iter().map(|(surface, count)| (surface, normalise_spelling(surface), count)).collect();
        let mut stems = FxHashMap::<&str, u32>::default();
        words.iter().for_each(|(_, word, count)| *stems.entry(strip_case_ending(word)).or_default() += count);
        let check_word = |(surface, word, _): &(&'a str, String, u32)| {
            let capitals = surface.chars().filter(|character| character.is_uppercase()).count();
            let letters: Vec<char> = word.chars().collect();
            let is_suspect = is_russian(word)
                && (2..=MAX_WORD_LETTERS).contains(&letters.len())
                && letters.len() == surface.chars().count()
                && (capitals == 0 || letters.len() > 2 * capitals && stems[strip_case_ending(word)] == 1)
                && LEXICON.find_readings(word).is_empty();
            is_suspect.then(|| Some((*surface, find_spelling_error(word, &letters, capitals > 0, &stems)?)))?
        };
        Self(words.iter().filter_map(check_word).collect())
    }

    /// Returns `tokens` with each word that lacks a space split into two tokens.
    pub(super) fn split_joined_words(&self, text: &str, tokens: Vec<Span>) -> Vec<Span> {
        let parts = |token: Span| match self.0.get(&text[token.range()]) {
            Some(&SpellingError::MissingSpace(letter_count)) => {
                let split_offset = token.start + (letter_count * 'а'.len_utf8()) as u32;
                [Some(Span { end: split_offset, ..token }), Some(Span { start: split_offset, ..token })]
            }
            _ => [Some(token), None],
        };
        tokens.into_iter().flat_map(parts).flatten().collect()
    }

    /// Returns the corrections of `surface` in descending order of score, or an empty slice if it is not misspelt.
    pub(super) fn get_corrections(&self, surface: &str) -> &[String] {
        match self.0.get(surface) {
            Some(SpellingError::Misspelt(corrections)) => corrections,
            _ => &[],
        }
    }
}

/// Returns the score of the most frequent reading of `word`, or `None` if it is not in the lexicon.
fn compute_frequency_score(word: &str) -> Option<i32> {
    let readings = LEXICON.find_readings(word).into_iter();
    readings
        .map(|reading| {
            i32::from(reading.frequency)
                + if reading.class == RussianWordClass::Other { 0 } else { INFLECTED_FORM_SCORE }
        })
        .max()
}

fn find_spelling_error(
    word: &str,
    letters: &[char],
    has_capital: bool,
    stems: &FxHashMap<&str, u32>,
) -> Option<SpellingError> {
    let min_score = if has_capital { MIN_CAPITALISED_SCORE } else { i32::MIN };
    let mut scored: Vec<(i32, String)> = Vec::new();
    for_each_edit(letters, |edited, is_common| {
        if !LEXICON.has_known_trigrams(edited) {
            return;
        }
        let edited: String = edited.iter().collect();
        let stem_count = stems
            .get(strip_case_ending(&edited))
            .map_or(0, |stem_count| stem_count - u32::from(strip_case_ending(&edited) == strip_case_ending(word)));
        // An out-of-vocabulary name is accepted if its stem is repeated in the text.
        let known = compute_frequency_score(&edited).or((has_capital && stem_count > 1).then_some(0));
        let bonus = COMMON_ERROR_BONUS * i32::from(is_common) + REPEATED_STEM_BONUS * i32::from(stem_count > 0);
        scored.extend(known.map(|score| (score + bonus, edited)).filter(|(score, _)| *score >= min_score));
    });
    scored.sort_by_key(|(score, _)| -score);
    let best = scored.first().map_or(i32::MIN, |(score, _)| *score);
    if let Some((_, split_offset)) = find_best_split(word).filter(|&(score, _)| score > best.max(min_score)) {
        return Some(SpellingError::MissingSpace(split_offset));
    }
    let mut corrections = Vec::new();
    for (_, correction) in scored {
        if !corrections.contains(&correction) {
            corrections.push(correction);
        }
    }
    (!corrections.is_empty()).then_some(SpellingError::Misspelt(corrections))
}

/// Returns the score of the best split of `word` into two words, and the letter count of the first.
fn find_best_split(word: &str) -> Option<(i32, usize)> {
    /// The log probability of a second word: about minus the log of the corpus size, plus a bonus for collocation.
    const SPLIT_SCORE: i32 = -13;
    /// The bonus for a pronoun next to a frequent word, as in *унего*, which is a stronger collocation.
    const PRONOUN_BONUS: i32 = 8;
    let splits = word.char_indices().enumerate().skip(1).filter_map(|(letter_count, (offset, _))| {
        let (first, second) = word.split_at(offset);
        let score = compute_frequency_score(first)? + compute_frequency_score(second)? + SPLIT_SCORE;
        let is_pronoun = |part| parse_third_person_pronoun(part).is_some();
        let bonus = if score > 3 && (is_pronoun(first) || is_pronoun(second)) { PRONOUN_BONUS } else { 0 };
        // A single final letter is more often an incorrect ending, except after a pronoun, which has no ending.
        (score >= 0 && (second.chars().nth(1).is_some() || is_pronoun(first))).then_some((score + bonus, letter_count))
    });
    splits.max()
}

/// Calls `visit` with each string that is one edit from `letters`, and whether that edit is a common type of error.
fn for_each_edit(letters: &[char], mut visit: impl FnMut(&[char], bool)) {
    let mut edited = letters.to_vec();
    edited.dedup();
    if edited.len() + 1 < letters.len() {
        visit(&edited, true);
    }
    let mut splice = |index: usize, removed_count: usize, added: &[char], is_common: bool| {
        edited.clear();
        [&letters[..index], added, &letters[index + removed_count..]]
            .iter()
            .for_each(|part| edited.extend_from_slice(part));
        visit(&edited, is_common);
    };
    for index in 0..=letters.len() {
        ('а'..='я').for_each(|character| splice(index, 0, &[character], index > 0));
        let Some(&original) = letters.get(index) else { break };
        splice(index, 1, &[], original == 'ь' || index > 0 && letters[index - 1] == original);
        let confusable: String = CONFUSION_SETS.iter().filter(|set| set.contains(original)).copied().collect();
        ('а'..='я')
            .filter(|&character| character != original)
            .for_each(|character| splice(index, 1, &[character], confusable.contains(character)));
        if let Some(&next) = letters.get(index + 1).filter(|&&next| next != original) {
            splice(index, 2, &[next, original], true);
        }
    }
}
