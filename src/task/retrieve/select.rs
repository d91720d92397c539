//! Selects the passages and queries of a retrieval run.

use crate::analyse::analyse;
use crate::corpus::{Query, Record, collect_queries};
use crate::document::{Depth, Span};
use crate::task::Selection;
use crate::{Error, Result};

/// The number of sentences per passage when queries are derived from summaries.
const SENTENCES_PER_PASSAGE: usize = 3;

const NO_QUERIES_MESSAGE: &str = "no document has `queries` with a `relevant` passage; for a directory of texts, add \
                          queries.csv with the columns `query,document,answer`";

/// Whether `records` have no queries, and summaries that can serve as them.
pub(super) fn has_only_summaries(records: &[Record]) -> bool {
    records.iter().all(|record| record.gold.queries.is_empty())
        && records.iter().any(|record| !record.gold.summaries.is_empty())
}

pub(super) fn prepare_records(selection: &mut Selection) -> Result<()> {
    if let Some(error) = selection.query_error.take() {
        return Err(Error::Data(error));
    }
    if has_only_summaries(&selection.records) {
        selection.records.iter_mut().try_for_each(derive_from_summaries)?;
        selection.notes.push(
            "The dataset has no `queries`, so each summary is a query for all the passages of its document.".into(),
        );
    }
    for record in &mut selection.records {
        // A document without queries is still indexed, as a distractor.
        if record.passages.is_empty() {
            record.passages =
                record.source.sentences.clone().unwrap_or_else(|| vec![Span::new(0, record.source.text.len())]);
        }
    }
    let queries = collect_queries(&selection.records);
    let total = queries.len();
    let unanswerable: Vec<String> =
        queries.into_iter().filter(|query| !query.is_answerable()).map(|query| query.id).collect();
    if total == unanswerable.len() {
        // The notes on input that was skipped or rejected during loading give the likely cause.
        return Err(Error::Data(
            [NO_QUERIES_MESSAGE.to_owned()].iter().chain(&selection.notes).cloned().collect::<Vec<_>>().join("\n"),
        ));
    }
    if let Some(first) = unanswerable.first() {
        let (count, ellipsis) = (unanswerable.len(), if unanswerable.len() > 1 { ", ..." } else { "" });
        selection.notes.push(format!(
            "Left out of every arm: {count} of {total} queries ({first}{ellipsis}), for lack of a relevant passage."
        ));
    }
    Ok(())
}

fn derive_from_summaries(record: &mut Record) -> Result<()> {
    if record.passages.is_empty() {
        let sentences = analyse(&record.source, Depth::Tokens)?.sentences;
        let passages = sentences.chunks(SENTENCES_PER_PASSAGE);
        record.passages =
            passages.map(|run| Span { start: run[0].span.start, end: run[run.len() - 1].span.end }).collect();
    }
    let query = |summary: &String| Query { text: summary.clone(), relevant: (0..record.passages.len()).collect() };
    record.gold.queries = record.gold.summaries.iter().map(query).collect();
    Ok(())
}
