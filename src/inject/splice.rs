//! Token replacement, and the mapping of spans between the original and the result.

use std::ops::Range;

use super::replacement_text::ReplacementText;
use crate::document::{Document, Source, Span};

/// A text with some of its tokens replaced.
#[derive(Clone, Debug)]
pub struct Rewritten {
    /// The new text, with the original's sentences and, where nothing was replaced, its tokens.
    pub source: Source,
    /// The mapping between the original and the new text.
    pub alignment: Alignment,
}

/// One replacement in a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextEdit<'a> {
    /// The replaced span of the original text.
    pub span: Span,
    /// The replacement text.
    pub replacement: &'a str,
    /// The probability that the inserted name is correct, if the chains have confidences. The edit of a verb has that
    /// of its subject.
    pub confidence: Option<f32>,
}

impl Rewritten {
    /// Returns the edits that turn the original text into this one, in order and without overlap.
    pub fn list_edits(&self) -> impl Iterator<Item = TextEdit<'_>> {
        let changes = self.alignment.changes.iter().zip(&self.alignment.confidences);
        changes.map(|(&(span, new), &confidence)| TextEdit {
            span,
            replacement: &self.source.text[new.range()],
            confidence,
        })
    }
}

/// The correspondence between spans of an original text and of its rewritten version.
#[derive(Clone, Debug, Default)]
pub struct Alignment {
    /// Each replaced span and its replacement, in order.
    changes: Vec<(Span, Span)>,
    /// The confidence of each change.
    confidences: Vec<Option<f32>>,
}

impl Alignment {
    /// Maps `span` of the original to the rewritten text. A replacement belongs to the span in which the replaced
    /// words start, so a partition of the original maps to a partition of the rewritten text.
    pub fn to_rewritten(&self, span: Span) -> Span {
        Self::map_span(&self.changes, span, |&change| change)
    }

    /// Maps `span` of the rewritten text to the original.
    pub fn to_original(&self, span: Span) -> Span {
        Self::map_span(&self.changes, span, |&(old, new)| (new, old))
    }

    /// Whether a replacement starts within `span` of the original.
    pub(super) fn has_change_in(&self, span: Span) -> bool {
        let index = self.changes.partition_point(|(original, _)| original.start < span.start);
        self.changes.get(index).is_some_and(|(original, _)| original.start < span.end)
    }

    fn map_span(changes: &[(Span, Span)], span: Span, oriented: impl Fn(&(Span, Span)) -> (Span, Span)) -> Span {
        let offset = |position: u32| {
            let started = &changes[..changes.partition_point(|change| oriented(change).0.start < position)];
            started
                .last()
                .map(&oriented)
                .map_or(position, |(from, to)| to.end.saturating_add(position.saturating_sub(from.end)))
        };
        Span { start: offset(span.start), end: offset(span.end) }
    }
}

/// The replacement text for a token range within one sentence.
pub(super) struct TokenEdit {
    pub tokens: Range<usize>,
    pub replacement: ReplacementText,
    pub confidence: Option<f32>,
}

/// Returns `document` with `edits` applied. Of overlapping edits the earliest is applied, and of those the longest.
pub(super) fn apply_edits(document: &Document, mut edits: Vec<TokenEdit>) -> Rewritten {
    edits.sort_by_key(|edit| (edit.tokens.start, std::cmp::Reverse(edit.tokens.end)));
    let mut text = String::with_capacity(document.text.len());
    let (mut tokens, mut alignment) = (Vec::<Span>::with_capacity(document.tokens.len()), Alignment::default());
    let mut edits = edits.into_iter().peekable();
    let (mut token, mut copied_end) = (0, 0);
    while token < document.tokens.len() {
        while edits.next_if(|edit| edit.tokens.start < token).is_some() {}
        let edit = edits.next_if(|edit| edit.tokens.start == token);
        let end = edit.as_ref().map_or(token + 1, |edit| edit.tokens.end);
        let old = document.span_of(token..end);
        text.push_str(&document.text[copied_end..old.start as usize]);
        let start = text.len();
        match edit {
            Some(edit) => {
                // An expanded contraction needs a preceding space.
                if text.ends_with(char::is_alphanumeric) && document.language.get_profile().uses_spaces {
                    text.push(' ');
                }
                edit.replacement.write_to(&mut text, &mut tokens);
                // An abbreviation's full stop also ends the sentence, and a token must not be empty.
                let before_stop = end < document.tokens.len() && document.form(end) == ".";
                if let Some(last) =
                    tokens.last_mut().filter(|last| before_stop && text.ends_with('.') && last.range().len() > 1)
                {
                    text.pop();
                    last.end -= 1;
                }
                alignment.changes.push((old, Span::new(start, text.len())));
                alignment.confidences.push(edit.confidence);
            }
            None => {
                text.push_str(document.slice(old));
                tokens.push(Span::new(start, text.len()));
            }
        }
        (token, copied_end) = (end, old.end as usize);
    }
    text.push_str(&document.text[copied_end..]);

    let sentences = document.sentences.iter().map(|sentence| alignment.to_rewritten(sentence.span)).collect();
    let source = Source {
        id: document.id.clone(),
        text,
        language: document.language,
        text_format: document.text_format,
        sentences: Some(sentences),
        tokens: Some(tokens),
        markup: None,
    };
    Rewritten { source, alignment }
}
