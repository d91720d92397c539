//! Tokens and sentences of a language without a built-in analyser, by Unicode's text segmentation rules (UAX #29).

use unicode_segmentation::UnicodeSegmentation;

use super::pipeline::{build_document, build_sentences, compute_token_spans};
use super::segment::TokenizedText;
use super::sentences::{MAX_SENTENCE_TOKENS, count_line_breaks};
use crate::Result;
use crate::document::{Depth, Document, Source, Span, is_token_separator};

/// The number of tokens before a candidate sentence boundary that Unicode's rules are given.
const CONTEXT_TOKEN_COUNT: usize = 5;
/// Titles that precede a name in many languages.
const TITLES: [&str; 12] = ["dr", "dra", "prof", "mr", "mrs", "mme", "mlle", "sr", "sra", "st", "ing", "mgr"];

/// Returns `source` analysed to [`Depth::Tokens`], since there is no tagger or parser.
pub(super) fn analyse_general(source: &Source) -> Result<Document> {
    let split = if source.language.get_profile().has_elision { split_words::<true> } else { split_words::<false> };
    let mut segments = TokenizedText::new(&source.text, &compute_token_spans(source, split));
    let sentences = build_sentences(source, &mut segments, find_sentence_ends)?;
    Ok(build_document(source, segments, sentences, Depth::Tokens, |_| Vec::new()))
}

fn split_words<const HAS_ELISION: bool>(text: &str, span: Span, tokens: &mut Vec<Span>) {
    let words = text[span.range()].split(is_token_separator).flat_map(str::split_word_bounds);
    for word in words.flat_map(|word| word.split_inclusive(|character| HAS_ELISION && matches!(character, '\'' | '’')))
    {
        tokens.push(Span::from_substring(text, word));
    }
}

fn find_sentence_ends(segments: &TokenizedText) -> Vec<usize> {
    let (mut ends, mut start) = (Vec::new(), 0);
    for next in 1..=segments.tokens.len() {
        if next == segments.tokens.len()
            || next - start >= MAX_SENTENCE_TOKENS
            || starts_sentence(segments, start, next)
        {
            ends.push(next);
            start = next;
        }
    }
    ends
}

/// Whether token `next` starts a new sentence, given that the current one began at token `start`.
fn starts_sentence(segments: &TokenizedText, start: usize, next: usize) -> bool {
    if count_line_breaks(segments.get_gap_before(next)) > 1 {
        return true;
    }
    let last = segments.get_form(next - 1).surface;
    if last.ends_with(char::is_alphanumeric) {
        return false;
    }
    if last == "." && next - start > 1 {
        let word = segments.get_form(next - 2);
        let is_initial = word.surface.chars().nth(1).is_none() && word.surface.starts_with(char::is_uppercase);
        if is_initial || TITLES.contains(&&segments.words[word.lower]) {
            return false;
        }
    }
    // Unicode's rules end a sentence at every line break, so the window has one space for any white space.
    let (mut window, mut boundary) = (String::new(), 0);
    for token in start.max(next.saturating_sub(CONTEXT_TOKEN_COUNT))..segments.tokens.len().min(next + 2) {
        if !window.is_empty() && !segments.get_gap_before(token).is_empty() {
            window.push(' ');
        }
        if token == next {
            boundary = window.len();
        }
        window.push_str(segments.get_form(token).surface);
    }
    window.split_sentence_bound_indices().any(|(offset, _)| offset == boundary)
}
