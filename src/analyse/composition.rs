//! Analysis of decomposed text. The models support only composed characters (NFC), so the text is composed for analysis
//! and the resulting offsets are mapped back to the original.

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::document::{Document, Source, Span};

const ORIGINAL: usize = 0;
const COMPOSED: usize = 1;

/// A source in NFC, with the mapping of its offsets.
pub(super) struct ComposedSource {
    pub source: Source,
    /// The spans, in the original and in the composed text, of each character sequence that composition changed.
    changes: Vec<[Span; 2]>,
}

impl ComposedSource {
    /// Returns `None` if the text has no decomposed sequence, or if a given token or sentence ends inside one.
    pub(super) fn compose(original: &Source) -> Option<Self> {
        let text = &original.text;
        if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
            return None;
        }
        let (mut composed, mut changes, mut start) = (String::with_capacity(text.len()), Vec::new(), 0);
        let ends = text.char_indices().filter(|&(_, character)| is_starter(character)).map(|(offset, _)| offset);
        for end in ends.chain([text.len()]) {
            let (sequence, composed_start) = (&text[start..end], composed.len());
            if sequence.chars().nth(1).is_none() {
                composed.push_str(sequence);
            } else {
                composed.extend(sequence.nfc());
                if composed[composed_start..] != *sequence {
                    changes.push([Span::new(start, end), Span::new(composed_start, composed.len())]);
                }
            }
            start = end;
        }
        let mut source = Source { text: composed, ..original.clone() };
        for span in source.sentences.iter_mut().chain(&mut source.tokens).flatten() {
            *span = map_span(&changes, *span, ORIGINAL, COMPOSED)?;
        }
        (!changes.is_empty()).then_some(Self { source, changes })
    }

    /// Returns the analysis of the composed text with the text and offsets of `original`, or `None` if a token ends
    /// inside a changed sequence.
    pub(super) fn restore_offsets(&self, mut document: Document, original: &Source) -> Option<Document> {
        let tokens = document.tokens.iter_mut().map(|token| &mut token.span);
        for span in tokens.chain(document.sentences.iter_mut().map(|sentence| &mut sentence.span)) {
            *span = map_span(&self.changes, *span, COMPOSED, ORIGINAL)?;
        }
        document.text.clone_from(&original.text);
        Some(document)
    }
}

/// Whether `character` neither combines with nor is reordered around the characters before it.
fn is_starter(character: char) -> bool {
    canonical_combining_class(character) == 0 && is_nfc_quick([character].into_iter()) != IsNormalized::Maybe
}

fn map_span(changes: &[[Span; 2]], span: Span, from: usize, to: usize) -> Option<Span> {
    let map_offset = |offset: u32| match changes[..changes.partition_point(|change| change[from].start < offset)].last()
    {
        Some(change) => Some(change[to].end + offset.checked_sub(change[from].end)?),
        None => Some(offset),
    };
    Some(Span { start: map_offset(span.start)?, end: map_offset(span.end)? })
}
