//! Rejects a stream of documents in the wrong language, while tolerating a few outliers.

use std::collections::VecDeque;

use crate::document::Source;
use crate::resolve::ScriptMismatchStats;
use crate::{Context, Result};

/// The maximum number of documents buffered while most have a script mismatch, before the stream is rejected.
const MAX_BUFFERED_DOCUMENTS: usize = 20;

/// Yields `sources`, or an error once most documents are in another script than that of their language.
pub(super) fn validate_stream_language(
    context: Context,
    sources: impl Iterator<Item = Result<Source>>,
) -> impl Iterator<Item = Result<Source>> {
    let (mut sources, mut mismatch_stats, mut buffer) =
        (sources.fuse(), ScriptMismatchStats::default(), VecDeque::new());
    std::iter::from_fn(move || {
        while buffer.is_empty() || mismatch_stats.check_language().is_err() {
            match sources.next().filter(|_| buffer.len() < MAX_BUFFERED_DOCUMENTS) {
                Some(Ok(source)) => {
                    mismatch_stats.add_source(&source);
                    buffer.push_back(source);
                }
                Some(Err(error)) => return Some(Err(error)),
                None => {
                    let mismatch_stats = std::mem::take(&mut mismatch_stats);
                    if let Err(error) = mismatch_stats.check_language() {
                        return Some(Err(error));
                    }
                    mismatch_stats.format_warning().inspect(|text| context.warn(text));
                    return None;
                }
            }
        }
        buffer.pop_front().map(Ok)
    })
}
