//! Unicode normalization of code point sequences that represent the same word.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, decompose_compatible};

/// Returns `text` in NFKC, without Cyrillic stress marks and invisible characters. Symbols keep their canonical form, so
/// that `™` does not become a word.
pub(crate) fn normalize_unicode(text: &str) -> Cow<'_, str> {
    if text.chars().all(|character| character.is_ascii() || matches!(character, 'А'..='я' | 'ё' | 'Ё')) {
        return text.into();
    }
    let mut decomposed = String::with_capacity(text.len());
    for character in text.chars() {
        let append = |part| match part {
            '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' => {}
            '\u{300}' | '\u{301}' if decomposed.ends_with(|base| matches!(base, '\u{400}'..='\u{4ff}')) => {}
            '‐' | '‑' => decomposed.push('-'),
            _ => decomposed.push(part),
        };
        if character.is_alphabetic() || matches!(character, '０'..='９') {
            decompose_compatible(character, append);
        } else {
            decompose_canonical(character, append);
        }
    }
    let composed: String = decomposed.nfc().collect();
    if composed == text { text.into() } else { composed.into() }
}
