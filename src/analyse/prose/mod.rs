//! Separation of prose from Markdown, HTML and code. The offsets of the original text are preserved.

mod html;
mod markdown;
mod mask;
#[cfg(test)]
mod tests;

use self::mask::MaskBuilder;
pub(crate) use self::mask::MaskedProse;
use crate::document::{Document, Span, TextFormat};

/// Returns the prose of `text`, or `None` for a plain text without any markup.
pub(crate) fn extract_prose(text: &str, format: TextFormat) -> Option<MaskedProse> {
    let is_plain = format == TextFormat::Plain;
    let has_markdown = format == TextFormat::Markdown || (is_plain && markdown::has_markdown(text));
    if is_plain && !has_markdown && !html::has_html(text) {
        return None;
    }
    let mut mask = MaskBuilder::new(text);
    if has_markdown {
        markdown::mask_markdown(text, &mut mask, is_plain);
    }
    html::mask_html(text, &mut mask, is_plain);
    Some(mask.finish())
}

impl MaskedProse {
    /// Returns the sentences of `masked_document`, which is the analysis of the masked text, also split at the breaks.
    pub(super) fn split_sentences(&self, masked_document: &Document) -> Vec<Span> {
        let count_breaks_before = |offset: u32| self.breaks.partition_point(|&position| position <= offset);
        let runs = masked_document.tokens.chunk_by(|first, second| {
            first.sentence == second.sentence
                && count_breaks_before(first.span.start) == count_breaks_before(second.span.start)
        });
        runs.map(|tokens| Span { start: tokens[0].span.start, end: tokens[tokens.len() - 1].span.end }).collect()
    }

    /// Whether `span` is prose that an edit may replace.
    pub(crate) fn is_editable(&self, span: Span) -> bool {
        self.is_copyable(span) && !overlaps_any(&self.frozen_spans, span)
    }

    /// Whether the token at `span` is prose, and so may be part of a name.
    pub(crate) fn is_copyable(&self, span: Span) -> bool {
        !self.masked_text[span.range()].starts_with(' ') && !overlaps_any(&self.opaque_spans, span)
    }
}

/// Whether `span` overlaps any of `spans`, which must be sorted and must not overlap each other.
fn overlaps_any(spans: &[Span], span: Span) -> bool {
    spans.get(spans.partition_point(|other| other.end <= span.start)).is_some_and(|other| other.start < span.end)
}
