//! Finds sentence breaks with a linear classifier over the words and layout around each candidate.

mod layout;
mod rules;
mod train;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::segment::TokenizedText;
use crate::learn::Model;
use crate::learn::hashing::hash_feature;
use layout::GapLayout;

pub(super) use layout::count_line_breaks;
pub(super) use rules::follows_citation;
pub(super) use train::fit_splitter;

const WEIGHT_COUNT: usize = 1 << 17;
const FEATURE_COUNT: usize = 24;
/// Text without a boundary is split after this many tokens, which bounds the cost of processing a sentence.
pub(super) const MAX_SENTENCE_TOKENS: usize = 400;

/// A trained sentence splitter.
#[derive(Serialize, Deserialize)]
pub(crate) struct SentenceSplitter {
    #[serde(deserialize_with = "crate::learn::bytes::deserialize_bytes")]
    weights: Vec<i8>,
}

impl Model for SentenceSplitter {
    const KIND: &'static str = "sentences";
}

impl SentenceSplitter {
    /// Returns the exclusive end token index of each sentence.
    pub(super) fn find_sentence_ends(&self, segments: &TokenizedText) -> Vec<usize> {
        scan_boundaries(segments, |sentence, features| {
            let classify = || features.iter().map(|&index| i32::from(self.weights[index as usize])).sum::<i32>() > 0;
            rules::decide_boundary(segments, sentence.start, sentence.end).unwrap_or_else(classify)
        })
    }
}

/// Returns the end index of each sentence. At each candidate boundary, `is_boundary` receives the token range of the
/// current sentence and the features, and decides whether the sentence ends.
fn scan_boundaries(
    segments: &TokenizedText,
    mut is_boundary: impl FnMut(Range<usize>, [u32; FEATURE_COUNT]) -> bool,
) -> Vec<usize> {
    let layout = GapLayout::new(segments);
    let mut ends = Vec::new();
    let mut state = SentenceState::default();
    for next in 1..segments.tokens.len() {
        state.consume_token(&segments.words[segments.tokens[next - 1].lower]);
        let gap = layout.get_gap_class(next);
        let ends_sentence = gap == layout::PARAGRAPH
            || next - state.start >= MAX_SENTENCE_TOKENS
            || is_boundary_candidate(segments, next, gap)
                && is_boundary(state.start..next, extract_boundary_features(segments, next, gap, &state));
        if ends_sentence {
            ends.push(next);
            state = SentenceState {
                start: next,
                quoted: state.quoted && gap != layout::PARAGRAPH,
                ..SentenceState::default()
            };
        }
    }
    ends.extend((!segments.tokens.is_empty()).then_some(segments.tokens.len()));
    ends
}

/// The state of the current, incomplete sentence.
#[derive(Default)]
struct SentenceState {
    start: usize,
    quoted: bool,
    bracketed: bool,
    /// Whether the sentence contains a word that is rare in headings.
    clausal: bool,
}

impl SentenceState {
    fn consume_token(&mut self, lower: &str) {
        match lower {
            "\"" => self.quoted = !self.quoted,
            "(" | "[" => self.bracketed = true,
            ")" | "]" => self.bracketed = false,
            "," | "is" | "was" | "are" | "were" | "has" | "have" | "had" | "that" | "i" | "he" | "she" | "it"
            | "they" | "we" => self.clausal = true,
            _ => {}
        }
    }
}

fn is_boundary_candidate(segments: &TokenizedText, next: usize, gap: u64) -> bool {
    let (before, after) = (segments.get_form(next - 1).surface, segments.get_form(next).surface);
    match gap {
        layout::NONE => {
            matches!(before, "." | "!" | "?" | "。" | "！" | "？") && after.starts_with(char::is_alphabetic)
        }
        layout::SPACE => {
            !after.starts_with(char::is_lowercase)
                || !before.ends_with(|last: char| last.is_alphanumeric() || last == ',')
        }
        _ => true,
    }
}

fn extract_boundary_features(
    segments: &TokenizedText,
    next: usize,
    gap: u64,
    state: &SentenceState,
) -> [u32; FEATURE_COUNT] {
    let get_hash_and_shape = |token: Option<usize>| {
        let form = token.filter(|&token| token < segments.tokens.len()).map(|token| segments.get_form(token));
        form.map_or((0, 0), |form| (form.hash, form.shape))
    };
    let [(_, shape3), (word2, shape2), (word1, shape1)] =
        [3, 2, 1].map(|back| get_hash_and_shape(next.checked_sub(back).filter(|&token| token >= state.start)));
    let [(next1, next_shape1), (next2, next_shape2), (_, next_shape3)] =
        [0, 1, 2].map(|ahead| get_hash_and_shape(Some(next + ahead)));
    let length = u64::from((next - state.start).pow(2).ilog2());
    let (first, _) = get_hash_and_shape(Some(state.start));
    let is_attached = |token: usize| {
        let pair = segments.tokens.get(token.wrapping_sub(1)).zip(segments.tokens.get(token));
        u64::from(pair.is_some_and(|(before, after)| before.span.end == after.span.start))
    };
    let (quoted, bracketed, clausal) = (u64::from(state.quoted), u64::from(state.bracketed), u64::from(state.clausal));
    [
        hash_feature(0, [gap]),
        hash_feature(1, [gap, shape1]),
        hash_feature(2, [gap, next_shape1]),
        hash_feature(3, [gap, shape1, next_shape1]),
        hash_feature(4, [gap, length, clausal]),
        hash_feature(5, [word1]),
        hash_feature(6, [word1, next_shape1]),
        hash_feature(7, [word2, word1]),
        hash_feature(8, [word1, next1]),
        hash_feature(9, [next1, next_shape1]),
        hash_feature(10, [next1, next_shape1, shape1]),
        hash_feature(11, [next1, next_shape1, next2]),
        hash_feature(12, [shape2, shape1, next_shape1]),
        hash_feature(13, [shape1, next_shape1, next_shape2, is_attached(next + 1)]),
        hash_feature(14, [shape3, shape2, shape1, is_attached(next - 1)]),
        hash_feature(15, [next_shape1, next_shape2, next_shape3]),
        hash_feature(16, [next_shape1, next2, next_shape2]),
        hash_feature(17, [shape1, length]),
        hash_feature(18, [shape1, next_shape1, quoted]),
        hash_feature(19, [shape1, bracketed]),
        hash_feature(20, [first, length]),
        hash_feature(21, [shape1, next_shape1, clausal]),
        hash_feature(22, [word2, shape1]),
        hash_feature(23, [shape2, shape1, next1]),
    ]
    .map(|hash| (hash as usize % WEIGHT_COUNT) as u32)
}
