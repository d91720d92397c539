//! Hyphens within words, and at the ends of lines.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::analyse::english::find_known_base;
use crate::analyse::english::lexicon::get_senses;
use crate::document::{Document, Language, Pos, Word};
use crate::task::stop_words::is_stop_word;

/// Returns the text between `token` and the next token.
fn get_gap(document: &Document, token: usize) -> &str {
    &document.text[document.tokens[token].span.end as usize..document.tokens[token + 1].span.start as usize]
}

fn is_line_break(gap: &str) -> bool {
    gap.contains(['\n', '\r', '\u{c}', '\u{2028}'])
}

/// Whether `token` is a hyphen that joins the words on its two sides, within a line or across a line break.
pub(crate) fn is_joining_hyphen(document: &Document, token: usize) -> bool {
    let is_word = |other| document.lower(other).contains(char::is_alphanumeric);
    // As in "first- and second-order".
    let is_suspended = || matches!(document.lower(token + 1), "and" | "or" | "и" | "или");
    (1..document.tokens.len().saturating_sub(1)).contains(&token)
        && matches!(document.form(token), "-" | "‐" | "‑")
        && get_gap(document, token - 1).is_empty()
        && (get_gap(document, token).is_empty() || is_line_break(get_gap(document, token)) && !is_suspended())
        && document.tokens[token - 1].sentence == document.tokens[token + 1].sentence
        && is_word(token - 1)
        && is_word(token + 1)
}

/// Finds the words of one document that line breaks divide.
pub(super) struct Dehyphenator<'a> {
    document: &'a Document,
    /// The pairs of words that a hyphen joins within a line.
    compounds: OnceCell<FxHashSet<(Word, Word)>>,
}

impl<'a> Dehyphenator<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, compounds: OnceCell::new() }
    }

    /// If a divided word starts at `first`, returns its lower case and the end of its tokens. Returns `None` for an
    /// English compound such as "high-speed", which is three tokens within a line too.
    pub(super) fn join_word(&self, first: usize) -> Option<(String, usize)> {
        let document = self.document;
        let has_soft_hyphen = document.form(first).ends_with('\u{ad}');
        let last = if has_soft_hyphen { first + 1 } else { first + 2 };
        let is_divided = last < document.tokens.len()
            && (has_soft_hyphen || is_joining_hyphen(document, first + 1))
            && is_line_break(get_gap(document, last - 1))
            && document.tokens[first].sentence == document.tokens[last].sentence
            && document.lower(first).contains(char::is_alphabetic)
            && document.lower(last).starts_with(char::is_alphabetic);
        if !is_divided {
            return None;
        }
        let (prefix, suffix) = (document.lower(first), document.lower(last));
        let (joined, hyphenated) = (format!("{prefix}{suffix}"), format!("{prefix}-{suffix}"));
        let word = if has_soft_hyphen || document.words.get(&joined).is_some() {
            joined
        } else if document.words.get(&hyphenated).is_some() {
            hyphenated
        } else if self.is_compound(first, last, &joined) {
            return (document.language == Language::Russian).then_some((hyphenated, last + 1));
        } else {
            joined
        };
        Some((word, last + 1))
    }

    /// Whether the hyphen between `first` and `last` would be written within a line too.
    fn is_compound(&self, first: usize, last: usize, joined: &str) -> bool {
        let document = self.document;
        let get_pair = |first: usize| (document.tokens[first].lower, document.tokens[first + 2].lower);
        let compounds = self.compounds.get_or_init(|| {
            let is_inline = |&token: &usize| is_joining_hyphen(document, token) && get_gap(document, token).is_empty();
            (0..document.tokens.len()).filter(is_inline).map(|hyphen| get_pair(hyphen - 1)).collect()
        });
        // As in "Anglo-Saxon" and "HIV-positive".
        let changes_case =
            document.form(first).ends_with(char::is_lowercase) != document.form(last).starts_with(char::is_lowercase);
        let has_word_parts = || match document.language {
            Language::English => {
                !is_english_word(joined) && [first, last].into_iter().all(|part| is_english_word(document.lower(part)))
            }
            Language::Russian => {
                matches!(document.lower(last), "либо" | "нибудь")
                    || document.lower(last) == "то" && is_stop_word(Language::Russian, document.lower(first))
            }
            _ => false,
        };
        compounds.contains(&get_pair(first)) || changes_case || has_word_parts()
    }
}

/// Whether `lower` is a function word, or a lemma of WordNet or a regular inflection of one.
fn is_english_word(lower: &str) -> bool {
    let is_inflection = |pos| find_known_base(lower, pos, &mut String::new()).is_some();
    is_stop_word(Language::English, lower)
        || !get_senses(lower).is_empty()
        || [Pos::Noun, Pos::Verb, Pos::Adj].into_iter().any(is_inflection)
}
