//! A parsed record with its line number and read diagnostics.

use serde_json::{Map, Value};

use super::record::Record;
use crate::document::Span;

pub(super) struct RecordEntry {
    /// The one-based line on which the record starts.
    pub line: usize,
    pub record: Record,
    pub diagnostics: ReadDiagnostics,
    /// Whether the labels come from table cells, where `7.0` may be a number or a string.
    pub has_untyped_labels: bool,
    /// The keys as they were read, if gold annotation was not requested.
    pub original_keys: Map<String, Value>,
}

/// The fields of a record other than its [`Source`](crate::document::Source), so that it can be written again.
#[derive(Debug, Default)]
pub struct InputRecord {
    /// The keys of the record, as read from the input.
    pub keys: Map<String, Value>,
    /// The spans of its passages.
    pub passages: Vec<Span>,
}

impl RecordEntry {
    pub(super) fn new(line: usize, record: Record) -> Self {
        Self {
            line,
            record,
            diagnostics: ReadDiagnostics::default(),
            has_untyped_labels: false,
            original_keys: Map::new(),
        }
    }
}

/// Counts of the items that were dropped, modified or ambiguous during reading.
#[derive(Clone, Copy, Default)]
pub(crate) struct ReadDiagnostics {
    pub discontinuous_mention_count: usize,
    pub empty_mention_count: usize,
    pub null_mention_count: usize,
    pub missing_label_count: usize,
    pub unlabelled_pair_count: usize,
    /// Lists of 0 and 1 that can only be masks.
    pub mask_count: usize,
    /// Lists such as `[0, 1]` for two units, which were read as indices but could be masks.
    pub ambiguous_mask_count: usize,
}

impl ReadDiagnostics {
    /// Sums the counts in `per_document` and returns one warning about `origin` for each non-zero total.
    pub(crate) fn format_warnings(
        per_document: impl Iterator<Item = Self> + Clone,
        origin: &str,
    ) -> impl Iterator<Item = String> {
        let format_warning =
            |count: usize, description: &str| (count > 0).then(|| format!("{origin}: {count} {description}"));
        let discontinuous_count = per_document.clone().map(|diagnostics| diagnostics.discontinuous_mention_count).sum();
        let sum = |get_count: fn(Self) -> usize| per_document.clone().map(get_count).sum::<usize>();
        let has_masks = sum(|diagnostics| diagnostics.mask_count) > 0;
        [
            format_warning(
                sum(|diagnostics| diagnostics.missing_label_count),
                "document(s) have a missing label, such as NA; if that is a class, use --label-map NA=NA",
            ),
            format_warning(sum(|diagnostics| diagnostics.unlabelled_pair_count), "pair(s) without a gold label (-1, - or none) were skipped"),
            format_warning(
                if has_masks { sum(|diagnostics| diagnostics.ambiguous_mask_count) } else { 0 },
                "list(s) such as [0, 1] were read as indices, although other lists are masks; write masks with true and false",
            ),
            format_warning(discontinuous_count, "discontinuous mention(s) were read as one span from the first part to the last"),
            format_warning(per_document.clone().map(|diagnostics| diagnostics.null_mention_count).sum(), "mention(s) that are null were skipped"),
            format_warning(per_document.map(|diagnostics| diagnostics.empty_mention_count).sum(), "mention(s) with only empty nodes were skipped"),
        ]
        .into_iter()
        .flatten()
    }
}
