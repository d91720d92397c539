//! A masked copy of a text that contains only its prose, at the original offsets.

use std::ops::Range;

use crate::document::Span;

/// A text whose markup is replaced by spaces.
pub(crate) struct MaskedProse {
    /// The text, with the same byte length as the original. Markup becomes spaces, and inline code a run of `X`.
    pub masked_text: String,
    /// The offsets at which a sentence must end, ascending.
    pub breaks: Vec<u32>,
    /// The spans that are tokens but not prose, such as inline code, sorted. They are never edited or copied.
    pub opaque_spans: Vec<Span>,
    /// The spans of prose that must not be edited, such as a link's text that is also its label, sorted.
    pub frozen_spans: Vec<Span>,
}

/// Builds the masked text and its spans. Every range must start and end at a character boundary.
pub(super) struct MaskBuilder<'a> {
    original: &'a str,
    bytes: Vec<u8>,
    breaks: Vec<u32>,
    opaque_spans: Vec<Span>,
    frozen_spans: Vec<Span>,
}

impl<'a> MaskBuilder<'a> {
    /// Creates a mask in which all of `original` is prose.
    pub(super) fn new(original: &'a str) -> Self {
        Self {
            original,
            bytes: original.into(),
            breaks: Vec::new(),
            opaque_spans: Vec::new(),
            frozen_spans: Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Fills `range` with spaces. A run of spaces, unlike a blank line, ends no sentence.
    pub(super) fn mask_range(&mut self, range: Range<usize>) {
        self.bytes[range].fill(b' ');
    }

    pub(super) fn unmask_range(&mut self, range: Range<usize>) {
        self.bytes[range.clone()].copy_from_slice(&self.original.as_bytes()[range]);
    }

    /// Makes `range`, without its outer whitespace, one token that is not prose.
    pub(super) fn make_opaque(&mut self, range: Range<usize>) {
        let text = &self.original[range.clone()];
        let start = range.end - text.trim_start().len();
        let end = start + text.trim().len();
        self.mask_range(range);
        self.bytes[start..end].fill(b'X');
        self.opaque_spans.push(Span::new(start, end));
    }

    pub(super) fn freeze_range(&mut self, range: Range<usize>) {
        self.frozen_spans.push(Span::new(range.start, range.end));
    }

    pub(super) fn end_sentence(&mut self, offset: usize) {
        self.breaks.push(offset as u32);
    }

    pub(super) fn finish(mut self) -> MaskedProse {
        self.breaks.sort_unstable();
        self.opaque_spans.sort_unstable();
        self.frozen_spans.sort_unstable();
        let masked_text = String::from_utf8(self.bytes).expect("only whole characters are masked");
        MaskedProse {
            masked_text,
            breaks: self.breaks,
            opaque_spans: self.opaque_spans,
            frozen_spans: self.frozen_spans,
        }
    }
}
