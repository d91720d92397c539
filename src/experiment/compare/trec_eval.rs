//! The output of `trec_eval -q`: lines of a measure, a query and a value, with the query `all` for summaries.

use super::series::RunSeries;
use crate::corpus::cell::DecimalSeparator;
use crate::experiment::score_file::{ItemResult, ScoreFile, ScoreRow, parse_score};
use crate::{Error, Result};

/// The measures whose values are text: the run's name, and the relevance of the top documents.
const TEXT_MEASURES: [&str; 2] = ["runid", "relstring"];

/// Returns whether the first 10 non-empty lines of `text` are all measures. A table's header would fail this check.
pub(super) fn is_trec_eval(text: &str) -> bool {
    let is_measure =
        |line| split_fields(line).is_some_and(|[name, _, value]| value.parse::<f64>().is_ok() || is_text_measure(name));
    !text.trim().is_empty() && text.lines().filter(|line| !line.trim().is_empty()).take(10).all(is_measure)
}

fn is_text_measure(measure: &str) -> bool {
    TEXT_MEASURES.iter().any(|prefix| measure.starts_with(prefix))
}

fn split_fields(line: &str) -> Option<[&str; 3]> {
    line.split_whitespace().collect::<Vec<_>>().try_into().ok()
}

/// Returns a series for each measure that has per-query values, in the order of the file.
pub(super) fn parse_trec_eval(text: &str, origin: &str, is_percent: bool) -> Result<Vec<RunSeries>> {
    let decimals = DecimalSeparator::infer_from_cells(std::iter::empty(), '\t');
    let mut rows_by_measure: Vec<(&str, Vec<ScoreRow>)> = Vec::new();
    for (content, line) in text.lines().zip(1..).filter(|(content, _)| !content.trim().is_empty()) {
        let make_error = |message: String| Error::input(origin, line, message);
        let [measure, query, value] = split_fields(content)
            .ok_or_else(|| make_error("expected a measure, a query and a value, as `trec_eval -q` prints".into()))?;
        if query == "all" || is_text_measure(measure) {
            continue;
        }
        let answer = ItemResult::Score(parse_score(value, decimals, is_percent).map_err(make_error)?);
        let row = ScoreRow { line, item: query.to_owned(), group: None, result: answer };
        match rows_by_measure.iter_mut().find(|(name, _)| *name == measure) {
            Some((_, rows)) => rows.push(row),
            None => rows_by_measure.push((measure, vec![row])),
        }
    }
    if rows_by_measure.is_empty() {
        return Err(Error::input(origin, None, "there are no per-query values; run trec_eval with -q"));
    }
    let build_series =
        |(measure, rows): (&str, _)| Ok(RunSeries::new(Some(measure.to_owned()), ScoreFile::from_rows(origin, rows)?));
    rows_by_measure.into_iter().map(build_series).collect()
}
