//! Documents in a table, whose columns are the keys of JSON Lines.

use serde_json::{Map, Value};

use super::cell::is_missing_value;
use super::entry::RecordEntry;
use super::jsonl::{self, CaseInsensitiveObject};
use super::literal::parse_literal;
use super::reader::{FormatSpec, ReadRequest, stream_entries};
use super::table::{DataRow, DataTable};
use super::text::read_text_from;
use crate::Result;
use crate::context::DOCUMENT_KEYS;

/// A header must contain one of these columns.
pub(super) const LAYOUTS: &[&[&str]] = &[&["text"], &["premise"], &["sentences"], &["passages"]];

pub(super) const FORMAT: FormatSpec = FormatSpec {
    is_read_whole: true,
    ..FormatSpec::new("csv", &["csv", "tsv"], |reader, request| {
        let text = read_text_from(reader, &request.origin, &request.options)?;
        let table = DataTable::parse_with_options(&text, &request.origin, LAYOUTS, &request.options)?;
        convert_rows(&table, 0, request).map(stream_entries)
    })
};

/// Returns the documents of `table`, which follow `preceding_count` others in their file.
pub(super) fn convert_rows(
    table: &DataTable,
    preceding_count: usize,
    request: &ReadRequest,
) -> Result<Vec<RecordEntry>> {
    let mut columns = Vec::new();
    // A data frame's `tokens` are mostly normalised words, which do not occur in the text.
    let is_read = |key: &&str| *key != "id" && (*key != "tokens" || request.options.is_renamed(key));
    for key in DOCUMENT_KEYS.into_iter().filter(is_read) {
        columns.extend(table.find_column(key)?.map(|column| (key, column)));
    }
    let ids = table.find_column("id")?.map(|column| table.collect_ids(column));
    let convert_row = |(index, row): (usize, &DataRow)| {
        let mut object = Map::from_iter([("id".to_owned(), ids.as_ref().map(|ids| ids[index]).into())]);
        object.extend(
            columns.iter().filter_map(|&(key, column)| Some((key.to_owned(), convert_cell(key, row, column)?))),
        );
        let entry = CaseInsensitiveObject::from_value(object.into(), "a row")
            .and_then(|keys| jsonl::read_entry(keys, row.line, preceding_count + index + 1, request));
        Ok(RecordEntry { has_untyped_labels: true, ..entry.map_err(|message| table.make_error(row, message))? })
    };
    table.rows().iter().enumerate().map(convert_row).collect()
}

/// Returns the value of `key`, or `None` if the cell is missing. Lists in strings are parsed as they are in JSON.
fn convert_cell(key: &str, row: &DataRow, column: usize) -> Option<Value> {
    let cell = row.get_cell(column);
    match key {
        // Offsets into the text include its leading and trailing spaces.
        "text" | "premise" => Some(row.get_raw_cell(column).into()),
        "hypothesis" => Some(cell.into()),
        // An empty prediction is kept, so that it does not fall back to the gold `clusters`.
        "predicted_clusters" => Some(cell.into()),
        _ if cell.is_empty() => None,
        // `--label-map` may turn `NA` into a class.
        "label" | "labels" => Some(cell.into()),
        _ if is_missing_value(cell) => None,
        "sentences" | "passages" => Some(parse_literal(cell).unwrap_or_else(|| cell.into())),
        // Tables also use these names for counts and codes.
        "clusters" | "pairs" | "corefers" if !cell.contains(['[', '(']) => None,
        _ => Some(cell.into()),
    }
}
