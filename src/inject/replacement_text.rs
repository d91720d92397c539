//! The text that replaces a mention, with its spacing, capitalisation and possessive suffix.

use std::ops::Range;

use crate::analyse::english::lexicon;
use crate::document::{Document, Pos, PronounForm, Relation, Span, Tag};

/// A sequence of tokens, each with a flag for a preceding space.
#[derive(Clone, Debug, Default)]
pub(super) struct ReplacementText(Vec<(bool, String)>);

impl ReplacementText {
    pub(super) fn from_word(word: impl Into<String>) -> Self {
        Self(vec![(false, word.into())])
    }

    /// Returns `token` with the capitalisation that it has in the middle of a sentence.
    pub(super) fn from_token(document: &Document, token: usize) -> Self {
        let (form, lower) = (document.form(token), document.lower(token));
        let is_name = match document.tokens[token].pos {
            Pos::Propn => true,
            // "French", "Americans"
            Pos::Noun | Pos::Adj if starts_sentence(document, token) => {
                let entry = lexicon::lookup_word(document.lemma(token));
                entry.noun.is_some() && !entry.common_noun
            }
            _ => lower == "i",
        };
        let is_plain = !is_name && !form.chars().skip(1).any(char::is_uppercase);
        Self::from_word(if is_plain && starts_sentence(document, token) {
            form.to_lowercase()
        } else {
            form.to_owned()
        })
    }

    /// Returns `tokens`, spaced as in the text, each converted by `render_token`.
    pub(super) fn from_tokens(document: &Document, tokens: Range<usize>, render_token: impl Fn(usize) -> Self) -> Self {
        let mut combined = Self::default();
        for token in tokens {
            let spaced = token > 0 && document.tokens[token - 1].span.end < document.tokens[token].span.start;
            combined.append(spaced, render_token(token));
        }
        combined
    }

    pub(super) fn append(&mut self, spaced: bool, mut suffix: Self) {
        if let Some(first) = suffix.0.first_mut() {
            first.0 = spaced && !self.0.is_empty();
        }
        self.0.append(&mut suffix.0);
    }

    /// Appends *'s*, or only the apostrophe after a plural in *s*.
    pub(super) fn into_possessive(mut self, plural: bool, apostrophe: char) -> Self {
        let omits_s = plural && self.0.last().is_some_and(|(_, word)| word.ends_with(['s', 'S']));
        self.0.push((false, format!("{apostrophe}{}", if omits_s { "" } else { "s" })));
        self
    }

    /// Applies the capitalisation that the position of `token` requires.
    pub(super) fn match_capitalisation(mut self, document: &Document, token: usize) -> Self {
        let form = document.form(token);
        let is_function_word = matches!(document.tokens[token].pos, Pos::Pron | Pos::Det | Pos::Aux | Pos::Verb);
        let is_capitalised = form.starts_with(char::is_uppercase);
        if is_function_word && is_capitalised && form.len() > 1 && !form.contains(char::is_lowercase) {
            self.0.iter_mut().for_each(|(_, word)| *word = word.to_uppercase());
        } else if is_capitalised
            && starts_sentence(document, token)
            && let Some((_, word)) = self.0.first_mut()
            && !word.contains(char::is_uppercase)
        {
            let first = word.ceil_char_boundary(1);
            *word = word[..first].to_uppercase() + &word[first..];
        }
        self
    }

    pub(super) fn write_to(&self, text: &mut String, tokens: &mut Vec<Span>) {
        for (spaced, word) in &self.0 {
            text.extend(spaced.then_some(' '));
            tokens.push(Span::new(text.len(), text.len() + word.len()));
            text.push_str(word);
        }
    }
}

/// Whether `token` opens a sentence or a quotation, where any word may have a capital.
pub(super) fn starts_sentence(document: &Document, token: usize) -> bool {
    token == 0
        || document.tokens[token - 1].sentence != document.tokens[token].sentence
        || matches!(document.lower(token - 1), "\"" | "'" | "(" | "[" | ":" | "." | "?" | "!" | "—" | "--" | "*" | "•")
}

/// Whether `token` and a word beside it are written in capitals alone.
pub(super) fn is_in_uppercase_text(document: &Document, token: usize) -> bool {
    let is_uppercase = |token: usize| {
        let form = document.form(token);
        form.len() > 1 && form.contains(char::is_uppercase) && !form.contains(char::is_lowercase)
    };
    is_uppercase(token)
        && (token.saturating_sub(1)..document.tokens.len().min(token + 2)).filter(|&near| is_uppercase(near)).count()
            > 1
}

/// Returns the apostrophe character that `document` uses.
pub(super) fn detect_apostrophe(document: &Document) -> char {
    if document.text.contains('’') { '’' } else { '\'' }
}

/// Whether the pronoun `token` is possessive. For *her*, only the analysis shows it.
pub(super) fn is_possessive(document: &Document, token: usize) -> bool {
    let word = &document.tokens[token];
    match document.lower(token) {
        "her" => word.tag == Tag::PrpPossessive || word.relation == Relation::NmodPoss,
        _ => document.pronoun(token).is_some_and(|word| word.form == PronounForm::Possessive),
    }
}

/// Returns `tokens` without a final *'s*.
pub(super) fn strip_possessive(document: &Document, tokens: Range<usize>) -> Range<usize> {
    let last = tokens.end - 1;
    let is_suffix = tokens.len() > 1 && (document.tokens[last].tag == Tag::Pos || document.lower(last) == "'s");
    tokens.start..tokens.end - usize::from(is_suffix)
}
