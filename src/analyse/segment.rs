//! Language-independent storage of a document's tokens and their distinct forms.

use rustc_hash::FxHashMap;

use crate::document::{Span, Token, Word, Words};
use crate::learn::hashing::{hash_feature, hash_string};

/// One distinct surface form in a document, with the cached values that depend on its spelling only.
pub(super) struct WordForm<'a> {
    pub surface: &'a str,
    pub lower: Word,
    pub hash: u64,
    pub shape: u64,
}

/// The tokens of a document before tagging.
pub(super) struct TokenizedText<'a> {
    pub text: &'a str,
    pub words: Words,
    pub tokens: Vec<Token>,
    pub forms: Vec<WordForm<'a>>,
    /// For each token, the index of its form in `forms`.
    pub form_indices: Vec<u32>,
}

impl<'a> TokenizedText<'a> {
    pub(super) fn new(text: &'a str, spans: &[Span]) -> Self {
        // In a short text, the number of distinct words is about half the number of tokens.
        let capacity = spans.len().min(1024) / 2;
        let (mut words, mut forms, mut buffer) =
            (Words::with_capacity(capacity), Vec::with_capacity(capacity), String::new());
        let mut seen = FxHashMap::with_capacity_and_hasher(2 * capacity, Default::default());
        let form_indices = |span: &Span| {
            *seen.entry(&text[span.range()]).or_insert_with_key(|&surface| {
                let lower = to_normalised_lowercase(surface, &mut buffer);
                forms.push(WordForm {
                    surface,
                    lower: words.intern(lower),
                    hash: hash_string(lower),
                    shape: hash_word_shape(surface),
                });
                forms.len() as u32 - 1
            })
        };
        let form_indices: Vec<u32> = spans.iter().map(form_indices).collect();
        let token = |(index, (&span, &form)): (usize, (&Span, &u32))| {
            Token::new_untagged(index, span, forms[form as usize].lower)
        };
        let tokens = spans.iter().zip(&form_indices).enumerate().map(token).collect();
        Self { text, words, tokens, forms, form_indices }
    }

    pub(super) fn get_form(&self, token: usize) -> &WordForm<'a> {
        &self.forms[self.form_indices[token] as usize]
    }

    /// Returns the text between `token`, which must not be the first, and the previous token.
    pub(super) fn get_gap_before(&self, token: usize) -> &'a str {
        &self.text[self.tokens[token - 1].span.end as usize..self.tokens[token].span.start as usize]
    }
}

/// Returns `form` in lower case, with ASCII quotation marks and without soft hyphens. The result may borrow from
/// `buffer`.
pub(super) fn to_normalised_lowercase<'a>(form: &'a str, buffer: &'a mut String) -> &'a str {
    if form == "``" || form == "''" {
        return "\"";
    }
    if form.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase() && byte != b'`') {
        return form;
    }
    let normalise_quote = |character| match character {
        '‘' | '’' | 'ʼ' | '´' | '`' => '\'',
        '“' | '”' | '„' | '«' | '»' => '"',
        other => other,
    };
    buffer.clear();
    buffer.extend(
        form.chars().filter(|&character| character != '\u{ad}').map(normalise_quote).flat_map(char::to_lowercase),
    );
    buffer
}

/// Hashes the pattern of upper-case letters, lower-case letters, digits and punctuation in `form`. Runs are truncated
/// to two characters, or four for digits, which distinguishes years from other numbers.
pub(super) fn hash_word_shape(form: &str) -> u64 {
    let (mut shape, mut previous_class, mut repeats) = (0, '\0', 0);
    for character in form.chars().take(24) {
        let (class, max_repeats) = match character {
            _ if character.is_uppercase() => ('X', 2),
            _ if character.is_alphabetic() => ('x', 2),
            _ if character.is_numeric() => ('d', 4),
            _ => (character, 2),
        };
        repeats = if class == previous_class { repeats + 1 } else { 1 };
        previous_class = class;
        if repeats <= max_repeats {
            shape = hash_feature(shape, [u64::from(class)]);
        }
    }
    shape
}
