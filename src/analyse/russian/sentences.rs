//! Rule-based Russian sentence splitting. The rules handle reviews, which often omit full stops.

use super::closed_classes::{self, is_false_noun_homograph};
use super::lexicon::{LEXICON, RussianWordClass, normalise_spelling};
use crate::analyse::segment::TokenizedText;
use crate::analyse::sentences::follows_citation;

/// Text without a boundary is split after this many tokens, which bounds the cost of processing a sentence.
const MAX_SENTENCE_TOKENS: usize = 200;
/// Abbreviations that precede a name or number, and so never end a sentence.
#[rustfmt::skip]
const ABBREVIATIONS_BEFORE_NAMES: &[&str] = &[
    "ул", "св", "проф", "акад", "тов", "см", "стр", "ст", "пос", "оз", "пер", "пгт", "дер", "хут", "мкр", "мкрн", "просп",
    "наб", "пл", "бул", "корп", "доц", "зав", "гл", "табл", "напр", "ср", "англ", "лат", "франц", "греч", "свт", "прп",
];

/// Returns the exclusive end token index of each sentence.
pub(super) fn find_sentence_ends(segments: &TokenizedText) -> Vec<usize> {
    let mut ends: Vec<usize> = Vec::new();
    for next in 1..=segments.tokens.len() {
        let start = ends.last().copied().unwrap_or(0);
        if next == segments.tokens.len()
            || next - start >= MAX_SENTENCE_TOKENS
            || is_sentence_boundary(segments, start, next)
            || follows_citation(segments, next)
        {
            ends.push(next);
        }
    }
    ends
}

fn is_sentence_boundary(segments: &TokenizedText, start: usize, next: usize) -> bool {
    let get_form = |token: usize| if token < segments.tokens.len() { segments.get_form(token).surface } else { "" };
    let gap = segments.get_gap_before(next);
    let (last, word) = (get_form(next - 1), get_form(next));
    let is_word = |form: &str| form.starts_with(char::is_alphanumeric);
    let is_opener = !gap.is_empty() && matches!(word, "\"" | "«" | "“" | "-" | "--" | "—" | "–" | "(");
    let is_capitalised = (if is_opener { get_form(next + 1) } else { word }).starts_with(char::is_uppercase);
    match gap.matches('\n').count() {
        0 => {}
        1 if !is_capitalised || last == "," => {}
        _ => return true,
    }
    let is_closed = next - start > 1 && (matches!(last, "\"" | "»" | "”") || last.starts_with(')')) && !gap.is_empty();
    let stop = next - 1 - usize::from(is_closed);
    if get_form(stop) == "." && stop > start {
        let before = get_form(stop - 1);
        let letter_count = if is_word(before) { before.chars().count() } else { usize::MAX };
        let is_abbreviation = letter_count == 1 && before != "я" && !before.starts_with(char::is_numeric)
            || closed_classes::is_abbreviation(segments.text, segments.tokens[stop - 1].span);
        let is_item_number = stop == start + 1 && before.starts_with(char::is_numeric);
        !(is_abbreviation
            || is_item_number
            || ABBREVIATIONS_BEFORE_NAMES.contains(&&segments.words[segments.tokens[stop - 1].lower]))
            && (is_capitalised || is_word(word) && letter_count > 4 && !word.is_ascii())
    } else if get_form(stop).starts_with(['.', '!', '?', '…']) {
        is_capitalised || is_word(word) && !is_closed && !get_form(stop).starts_with(['.', '…'])
    } else {
        (is_word(last) || last.starts_with(')')) && next - start > 1 && has_sentence_initial_capital(word)
    }
}

/// Returns whether `word` is capitalised and would be so only at the start of a sentence. Nouns and adjectives are
/// excluded, since they may be part of a title.
fn has_sentence_initial_capital(word: &str) -> bool {
    let mut characters = word.chars();
    characters.next().is_some_and(char::is_uppercase) && characters.next().is_some_and(char::is_lowercase) && {
        let readings = LEXICON.find_readings(&normalise_spelling(word));
        let is_verb_or_function_word = |class| matches!(class, RussianWordClass::Verb | RussianWordClass::Other);
        readings
            .first()
            .is_some_and(|first| !first.is_name && first.frequency > 4 && is_verb_or_function_word(first.class))
            && (is_false_noun_homograph(&normalise_spelling(word))
                || readings.iter().all(|reading| reading.class != RussianWordClass::Noun))
    }
}
