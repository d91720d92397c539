//! Acronyms that are spelled like function words: US, IT, WHO.

use crate::document::Document;

/// Words whose uppercase form nearly always marks emphasis, not an acronym.
const EMPHASIZED_WORDS: [&str; 10] = ["THE", "AND", "NOT", "BUT", "YOU", "ARE", "WAS", "ANY", "FOR", "TOO"];

/// The number of tokens on each side that are checked for all-uppercase text.
const MAX_TOKEN_DISTANCE: usize = 3;

/// Whether `token`, whose lower case is a stop word, is an acronym.
pub(super) fn is_acronym(document: &Document, token: usize) -> bool {
    let surface_form = document.form(token);
    surface_form.chars().all(char::is_uppercase)
        && (2..=3).contains(&surface_form.chars().count())
        && !EMPHASIZED_WORDS.contains(&surface_form)
        && !is_in_capitalized_run(document, token)
}

/// Whether `token` is among three or more words in capitals, of which one is too long to be a likely acronym.
fn is_in_capitalized_run(document: &Document, token: usize) -> bool {
    let sentence = &document.sentences[document.tokens[token].sentence as usize].tokens;
    let is_capitalized = |&other: &usize| !document.form(other).contains(char::is_lowercase);
    let before = (sentence.start..token).rev().take(MAX_TOKEN_DISTANCE).take_while(is_capitalized);
    let after = (token + 1..sentence.end).take(MAX_TOKEN_DISTANCE).take_while(is_capitalized);
    let count_letters = |other| document.form(other).chars().filter(|character| character.is_alphabetic()).count();
    let mut letter_counts = before.chain(after).map(count_letters).filter(|&letter_count| letter_count > 0);
    letter_counts.clone().count() >= 2 && letter_counts.any(|letter_count| letter_count > 4)
}
