//! The language-independent steps of the analysis pipeline, in execution order.

use std::borrow::Cow;

use super::segment::TokenizedText;
use crate::document::{Depth, Document, NounPhrase, Sentence, Source, Span, is_token_separator};
use crate::{Error, Result};

/// A longer run without white space is encoded data and not prose, so it is one token. Split at its punctuation, it
/// would cost the parser many times as much as prose of the same size.
const MAX_SPLIT_RUN_BYTES: usize = 64 << 10;

/// Returns an error if the text of `source` is too long, or if its sentence or token spans are invalid or overlap.
pub(super) fn validate_source(source: &Source) -> Result<()> {
    if source.text.len() > Span::MAX_TEXT_BYTES {
        let message =
            format!("the text ({} bytes) exceeds the limit of {} MiB", source.text.len(), Span::MAX_TEXT_BYTES >> 20);
        return Err(Error::input(&source.id, None, message));
    }
    for (name, spans) in [("sentence", &source.sentences), ("token", &source.tokens)] {
        let mut end = 0;
        for (index, span) in spans.iter().flatten().enumerate() {
            if span.start < end || source.text.get(span.range()).is_none() {
                let message = format!(
                    "{name} {index} (bytes {:?}) overlaps the previous {name} or is not a valid span of the text",
                    span.range()
                );
                return Err(Error::input(&source.id, None, message));
            }
            end = span.end;
        }
    }
    Ok(())
}

/// Returns the predefined tokens of `source`, or else the tokens that `split` produces within its sentences.
pub(super) fn compute_token_spans(source: &Source, split: fn(&str, Span, &mut Vec<Span>)) -> Cow<'_, [Span]> {
    if let Some(given) = &source.tokens {
        return given.into();
    }
    let (whole_text, mut spans) = ([Span::new(0, source.text.len())], Vec::new());
    for &(mut remaining) in source.sentences.as_deref().unwrap_or(&whole_text) {
        for run in find_unsplittable_runs(source, remaining) {
            split(&source.text, Span { end: run.start, ..remaining }, &mut spans);
            spans.push(run);
            remaining.start = run.end;
        }
        split(&source.text, remaining, &mut spans);
    }
    spans.into()
}

/// Returns the runs without white space in `span` that are longer than [`MAX_SPLIT_RUN_BYTES`].
fn find_unsplittable_runs(source: &Source, span: Span) -> impl Iterator<Item = Span> {
    let can_have_runs = span.range().len() > MAX_SPLIT_RUN_BYTES && source.language.get_profile().uses_spaces;
    let runs = can_have_runs.then(|| source.text[span.range()].split(is_token_separator)).into_iter().flatten();
    runs.filter(|run| run.len() > MAX_SPLIT_RUN_BYTES).map(|run| Span::from_substring(&source.text, run))
}

/// Assigns the tokens to the predefined sentences of `source`, or else to the sentences that `find_ends` delimits.
pub(super) fn build_sentences(
    source: &Source,
    segments: &mut TokenizedText,
    find_ends: impl FnOnce(&TokenizedText) -> Vec<usize>,
) -> Result<Vec<Sentence>> {
    let (all_tokens, mut first) = (&segments.tokens, 0);
    let mut take_range_until = |end: usize| std::mem::replace(&mut first, end)..end;
    let sentences: Vec<Sentence> = match &source.sentences {
        Some(given) => {
            let sentence = |&span: &Span| Sentence {
                span,
                tokens: take_range_until(all_tokens.partition_point(|token| token.span.start < span.end)),
            };
            given.iter().map(sentence).collect()
        }
        None => {
            let sentence = |tokens: std::ops::Range<usize>| Sentence {
                span: Span { start: all_tokens[tokens.start].span.start, end: all_tokens[tokens.end - 1].span.end },
                tokens,
            };
            find_ends(segments).into_iter().map(take_range_until).map(sentence).collect()
        }
    };
    if sentences.last().map_or(0, |sentence| sentence.tokens.end) < all_tokens.len() {
        return Err(Error::input(&source.id, None, "`tokens` has a span after the end of the last sentence"));
    }
    for (index, sentence) in sentences.iter().enumerate() {
        segments.tokens[sentence.tokens.clone()].iter_mut().for_each(|token| token.sentence = index as u32);
    }
    Ok(sentences)
}

pub(super) fn build_document(
    source: &Source,
    segments: TokenizedText,
    sentences: Vec<Sentence>,
    depth: Depth,
    find_phrases: impl FnOnce(&Document) -> Vec<NounPhrase>,
) -> Document {
    let mut document = Document::from_source(source, depth);
    (document.words, document.tokens, document.sentences) = (segments.words, segments.tokens, sentences);
    if depth == Depth::Trees {
        document.build_dependent_index();
        document.phrases = find_phrases(&document);
    }
    document
}
