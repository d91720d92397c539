//! Detection of non-English text in the Latin script, whose words may be homographs of English pronouns.

use std::ops::Range;

use crate::analyse::english::lexicon;
use crate::document::{Document, Language, Pos};

/// A sentence of at most twice this many tokens is classified together with the previous sentence.
const MIN_WORD_COUNT: usize = 5;
/// The maximum number of tokens examined on either side of a pronoun, or from the start of a document.
const MAX_TOKEN_DISTANCE: usize = 200;

/// Frequent English words that are not in WordNet, excluding those that are also frequent in a related language.
#[rustfmt::skip]
const FUNCTION_WORDS: [&str; 48] = [
    "'s", "n't", "the", "of", "to", "and", "is", "was", "are", "were", "been", "has", "had", "that", "this", "these",
    "those", "with", "for", "from", "at", "by", "on", "in", "or", "but", "not", "who", "which", "what", "when", "if",
    "would", "could", "should", "than", "into", "because", "it", "its", "she", "his", "her", "him", "they", "their",
    "them", "you",
];

/// Whether `document` was analysed as English but starts in another language.
pub(crate) fn is_foreign_document(document: &Document) -> bool {
    document.language == Language::English && is_foreign(document, 0..document.tokens.len().min(MAX_TOKEN_DISTANCE))
}

/// Whether the sentence of `token` is in a language other than English.
pub(super) fn is_in_foreign_sentence(document: &Document, token: usize) -> bool {
    let index = document.tokens[token].sentence as usize;
    let sentence_tokens = &document.sentences[index].tokens;
    let first = if sentence_tokens.len() > 2 * MIN_WORD_COUNT { index } else { index.saturating_sub(1) };
    let start = document.sentences[first].tokens.start.max(token.saturating_sub(MAX_TOKEN_DISTANCE));
    is_foreign(document, start..sentence_tokens.end.min(token + MAX_TOKEN_DISTANCE))
}

/// Whether under 40% of the lowercase words among `tokens` are English, or under 50% and none is a function word.
fn is_foreign(document: &Document, tokens: Range<usize>) -> bool {
    let is_lowercase_word =
        |&token: &usize| document.form(token).chars().all(|character| character.is_lowercase() || character == '\'');
    let is_function_word = |token: usize| FUNCTION_WORDS.contains(&document.lower(token));
    let is_english = |token: usize| {
        is_function_word(token) || {
            let entry = lexicon::lookup_word(document.lemma(token));
            // WordNet lists most strings of one or two letters as abbreviations.
            let is_listed = entry.noun.is_some() || entry.verb.is_some() || entry.adjective || entry.adverb;
            is_listed && (document.lemma(token).len() > 2 || document.tokens[token].pos == Pos::Aux)
        }
    };
    let words: Vec<usize> = tokens.filter(is_lowercase_word).collect();
    let english_count = words.iter().filter(|&&token| is_english(token)).count();
    // WordNet lists many loanwords, so content words alone are weaker evidence.
    let min_percentage = if words.iter().any(|&token| is_function_word(token)) { 40 } else { 50 };
    words.len() >= MIN_WORD_COUNT - 2 && 100 * english_count < min_percentage * words.len()
}
