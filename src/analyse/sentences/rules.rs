//! Rules that override the classifier in constructions that its training data lacks: citation numbers, list markers,
//! and the abbreviations of legal and scholarly references.

use std::ops::Range;

use crate::analyse::segment::TokenizedText;

/// The maximum number of tokens in a citation such as `[1,4-6]`.
const MAX_CITATION_TOKENS: usize = 24;

/// Abbreviations that never end a sentence. The tokeniser keeps their full stop.
const CONNECTIVES: [&str; 6] = ["v.", "vs.", "cf.", "viz.", "e.g.", "i.e."];

/// Abbreviations in references to laws, cases and publications, in lower case and sorted.
#[rustfmt::skip]
const REFERENCE_ABBREVIATIONS: &[&str] = &[
    "acad", "admin", "al", "am", "amend", "ann", "annu", "app", "appl", "art", "arts", "assoc", "bankr", "biochem", "biol",
    "bull", "cal", "ch", "chap", "chem", "cir", "civ", "cl", "clin", "comput", "conf", "cong", "const", "crim", "ct", "dist",
    "div", "doc", "ed", "edn", "eng", "engl", "eq", "eqn", "eqs", "eur", "evid", "exec", "exp", "fed", "fig", "figs", "ibid",
    "int", "intl", "lett", "linguist", "math", "med", "mol", "nat", "natl", "no", "nos", "par", "para", "paras", "phys", "pp",
    "proc", "psychol", "pt", "pub", "ref", "refs", "reg", "regs", "rep", "res", "rev", "rptr", "sched", "sci", "sec", "secs",
    "sect", "ser", "sess", "soc", "stat", "subd", "subsec", "sup", "supp", "suppl", "tab", "thm", "tit", "trans", "vol", "vols",
];

/// Whether a sentence starts at token `next`, if a rule decides it. The current sentence began at token `start`.
pub(super) fn decide_boundary(segments: &TokenizedText, start: usize, next: usize) -> Option<bool> {
    let tokens = TokenView(segments);
    let first_marker = tokens.parse_list_marker(start);
    let is_same_line = || !segments.get_gap_before(next).contains('\n');
    let is_in_marker = first_marker.as_ref().is_some_and(|marker| next <= marker.tokens.end);
    if is_in_marker && is_same_line() {
        return Some(false);
    }
    // After a word on the same line, only an ordinal before an abbreviation is decided, as in `9th Cir.`
    if tokens.get_form(next - 1).ends_with(char::is_alphabetic) && is_same_line() {
        let is_ordinal = tokens.get_form(next - 1).starts_with(char::is_numeric);
        return (is_ordinal && tokens.get_form(next + 1) == "." && tokens.ends_abbreviation(next + 1)).then_some(false);
    }
    if tokens.is_in_first_marker_after_colon(next) || tokens.is_in_citation(next) || tokens.continues_reference(next) {
        return Some(false);
    }
    let starts_item = tokens.parse_list_marker(next).is_some_and(|marker| {
        let is_successor = first_marker.is_some_and(|first| first.number + 1 == marker.number);
        let follows_stop = is_sentence_terminator(tokens.get_form(next - 1));
        tokens.is_capitalised(marker.tokens.end)
            && (is_successor && (follows_stop || !is_same_line())
                || follows_stop && tokens.get_form(marker.tokens.end - 1) == ")")
    });
    (starts_item || follows_citation(segments, next)).then_some(true)
}

/// Whether token `next` is a capitalised word after a full stop and a citation, as *Warm* in `shrinking.5,6 Warm`.
pub(crate) fn follows_citation(segments: &TokenizedText, next: usize) -> bool {
    let tokens = TokenView(segments);
    let last = tokens.get_form(next - 1);
    (last == "]" || last.ends_with(char::is_numeric))
        && !tokens.is_attached(next)
        && tokens.is_capitalised(next)
        && tokens.is_in_citation(next - 1)
}

fn is_sentence_terminator(form: &str) -> bool {
    matches!(form, "." | "!" | "?")
}

fn is_reference_abbreviation(word: &str) -> bool {
    REFERENCE_ABBREVIATIONS.binary_search(&word).is_ok()
}

/// The label of a list item: `2.`, `2.)`, `2)`, `(2)`, `b)` or `(b)`.
struct ListMarker {
    tokens: Range<usize>,
    number: u32,
}

#[derive(Clone, Copy)]
struct TokenView<'a>(&'a TokenizedText<'a>);

impl<'a> TokenView<'a> {
    /// Returns the form of token `index`, or an empty string if the index is out of range.
    fn get_form(self, index: usize) -> &'a str {
        if index < self.0.tokens.len() { self.0.get_form(index).surface } else { "" }
    }

    fn get_lower(self, index: usize) -> &'a str {
        self.0.tokens.get(index).map_or("", |token| &self.0.words[token.lower])
    }

    /// Whether token `index` follows the previous token without white space.
    fn is_attached(self, index: usize) -> bool {
        (1..self.0.tokens.len()).contains(&index) && self.0.get_gap_before(index).is_empty()
    }

    /// Whether a capitalised word starts at token `index`, possibly after an opening quotation mark.
    fn is_capitalised(self, index: usize) -> bool {
        let is_quoted = matches!(self.get_lower(index), "\"" | "'") && self.is_attached(index + 1);
        self.get_form(index + usize::from(is_quoted)).starts_with(char::is_uppercase)
    }

    fn parse_list_marker(self, start: usize) -> Option<ListMarker> {
        let is_parenthesised = self.get_form(start) == "(";
        let label_index = start + usize::from(is_parenthesised);
        let label = self.get_form(label_index);
        let number = match *label.as_bytes() {
            [b'1'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] => label.parse().ok()?,
            [byte @ b'a'..=b'z'] => u32::from(byte - b'a') + 1,
            _ => return None,
        };
        let mut end = label_index + 1;
        for punctuation in [".", ")"] {
            end += usize::from(self.get_form(end) == punctuation && self.is_attached(end));
        }
        let is_closed = if is_parenthesised { self.get_form(end - 1) == ")" } else { end > label_index + 1 };
        (is_closed && !self.is_attached(start) && !self.is_attached(end))
            .then_some(ListMarker { tokens: start..end, number })
    }

    /// Whether the boundary before token `next` is before, inside or after the `1.` of `Steps: 1. Drain the tank.`
    fn is_in_first_marker_after_colon(self, next: usize) -> bool {
        let markers = (next.saturating_sub(3).max(1)..=next).filter(|&start| self.get_form(start - 1) == ":");
        markers
            .filter_map(|start| self.parse_list_marker(start))
            .any(|marker| marker.number == 1 && next <= marker.tokens.end)
            && !self.0.get_gap_before(next).contains('\n')
    }

    /// Whether token `index` is part of a citation that is attached to the full stop of a sentence.
    fn is_in_citation(self, index: usize) -> bool {
        let is_citation_part = |&index: &usize| {
            let is_short_number = |part: &str| part.chars().count() <= 3 && part.chars().all(char::is_numeric);
            self.is_attached(index) && self.get_form(index).split([',', '-', '–', '[', ']']).all(is_short_number)
        };
        let Some(first) = (0..=index).rev().take(MAX_CITATION_TOKENS).take_while(is_citation_part).last() else {
            return false;
        };
        if !self.get_form(first + usize::from(self.get_form(first) == "[")).starts_with(char::is_numeric) {
            return false;
        }
        let is_after_closer = matches!(self.get_lower(first - 1), "\"" | "'" | ")") && self.is_attached(first - 1);
        let stop = first - 1 - usize::from(is_after_closer);
        if matches!(self.get_form(stop), "al." | "etc.") {
            return true;
        }
        is_sentence_terminator(self.get_form(stop)) && self.is_attached(stop) && {
            // `Art.5` is a reference, and `2019.5` is one token.
            let word = self.get_form(stop - 1);
            self.get_form(first) == "["
                || word.chars().nth(1).is_some() && !is_reference_abbreviation(self.get_lower(stop - 1))
                || matches!(word, ")" | "%")
        }
    }

    /// Whether an abbreviation of a reference, with its full stop, ends at token `last`.
    fn ends_abbreviation(self, last: usize) -> bool {
        match self.get_lower(last).strip_suffix('.') {
            Some("") => self.is_attached(last) && is_reference_abbreviation(self.get_lower(last - 1)),
            Some(word) => is_reference_abbreviation(word) || word.split('.').all(|part| part.len() == 1),
            None => false,
        }
    }

    /// Whether token `next` continues a reference such as `Fed. R. Civ. P. 12` after one of its abbreviations.
    fn continues_reference(self, next: usize) -> bool {
        if CONNECTIVES.contains(&self.get_form(next - 1)) {
            return true;
        }
        if !self.ends_abbreviation(next - 1) {
            return false;
        }
        let abbreviation = self.get_form(next - 1 - usize::from(self.get_form(next - 1) == "."));
        let (is_capitalised, form) = (abbreviation.starts_with(char::is_uppercase), self.get_form(next));
        let is_number = form.starts_with(|first: char| first.is_ascii_digit()) && (is_capitalised || form.len() <= 3);
        let starts_line_with_marker =
            self.0.get_gap_before(next).contains('\n') && self.parse_list_marker(next).is_some();
        is_number && !starts_line_with_marker
            || matches!(form, "§" | "¶")
            || is_capitalised
                && form.starts_with(char::is_uppercase)
                && self.ends_abbreviation(next + usize::from(self.get_form(next + 1) == "."))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reference_abbreviations_are_sorted() {
        assert!(super::REFERENCE_ABBREVIATIONS.is_sorted());
    }
}
