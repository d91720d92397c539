//! Byte spans of text.

use std::ops::Range;

/// A half-open range of byte offsets in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The maximum length of a text in bytes. Readers and analysis reject longer texts, so offsets fit in `u32`.
    pub const MAX_TEXT_BYTES: usize = 256 << 20;

    /// Creates the span from byte offset `start` to `end`, exclusive.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// Returns the span of `substring`, which must be a slice of `text`.
    pub(crate) fn from_substring(text: &str, substring: &str) -> Self {
        let start = substring.as_ptr().addr() - text.as_ptr().addr();
        Self::new(start, start + substring.len())
    }

    /// Returns the span as a range for slicing.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Returns whether this span contains `other`.
    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Returns whether this span and `other` share at least one byte.
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}
