//! The Russian tokeniser. Reviews often omit the space after punctuation, so punctuation ends a word.

use crate::document::Span;

/// Appends to `tokens` the tokens of `text` within `span`.
pub(super) fn tokenise(text: &str, span: Span, tokens: &mut Vec<Span>) {
    let (mut start, end) = (span.start as usize, span.end as usize);
    while let Some(first) = text[start..end].chars().next() {
        let rest = &text[start..end];
        if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}') {
            start += first.len_utf8();
            continue;
        }
        let length = if rest.starts_with("http://") || rest.starts_with("https://") || rest.starts_with("www.") {
            rest.find(char::is_whitespace).unwrap_or(rest.len())
        } else if first.is_alphanumeric() {
            scan_word(rest)
        } else if rest.starts_with(ESCAPED_QUOTE) {
            ESCAPED_QUOTE.len()
        } else if matches!(first, '.' | '!' | '?' | ')' | '(' | '-') {
            rest.len() - rest.trim_start_matches(first).len()
        } else {
            first.len_utf8()
        };
        tokens.push(Span::new(start, start + length));
        start += length;
    }
}

/// The HTML entity for a quotation mark, which is frequent in scraped text.
pub(super) const ESCAPED_QUOTE: &str = "&quot;";

/// Returns the byte length of the first word of `rest`, including internal hyphens and decimal separators.
fn scan_word(rest: &str) -> usize {
    let mut previous = ' ';
    for (offset, character) in rest.char_indices() {
        let next_is = |predicate: fn(char) -> bool| rest[offset + character.len_utf8()..].starts_with(predicate);
        let continues_word = match character {
            '-' => next_is(char::is_alphanumeric),
            '.' | ',' | ':' => previous.is_numeric() && next_is(char::is_numeric),
            _ => character.is_alphanumeric() || matches!(character, '\u{300}'..='\u{36f}' | '\u{ad}'),
        };
        if !continues_word {
            return offset;
        }
        previous = character;
    }
    rest.len()
}
