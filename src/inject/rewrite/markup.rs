//! Checks that restrict edits and names to prose, excluding markup and code.

use std::ops::Range;

use crate::analyse::prose::MaskedProse;
use crate::document::{Document, Language};
use crate::inject::names::ChainName;

/// Whether `tokens` are prose and a standalone word, unlike the *it* of `docs/it/index`, `run-it` or `it.next()`.
pub(super) fn is_editable_word(document: &Document, prose: Option<&MaskedProse>, tokens: Range<usize>) -> bool {
    let span = document.span_of(tokens);
    if prose.is_some_and(|prose| !prose.is_editable(span)) {
        return false;
    }
    let text = prose.map_or(&document.text, |prose| &prose.masked_text);
    let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
    let has_word_edges =
        !is_joined(before.chars().rev()) && !is_joined(after.chars()) && !after.starts_with(['(', '[']);
    has_word_edges || document.language == Language::Japanese
}

/// Whether `characters`, ordered outwards from a word, join it to an identifier, a path or a compound.
fn is_joined(mut characters: impl Iterator<Item = char>) -> bool {
    match characters.next() {
        Some('/' | '\\' | '_' | '=' | '@' | '#' | '$' | '%' | '&' | '{' | '}' | '<' | '>' | '~' | '+') => true,
        Some('-' | '.' | ':') => characters.next().is_some_and(char::is_alphanumeric),
        // An opaque character reference or inline code is adjacent to the word.
        other => other == Some('X'),
    }
}

/// Whether every token of `name` is prose, and none is a URL or a path.
pub(super) fn is_prose_name(document: &Document, prose: Option<&MaskedProse>, name: &ChainName) -> bool {
    name.tokens.clone().all(|token| {
        let form = document.form(token);
        let is_address = form.len() > 1 && (form.contains(['/', '\\', '`']) || form.starts_with("www."));
        !is_address && prose.is_none_or(|prose| prose.is_copyable(document.tokens[token].span))
    })
}
