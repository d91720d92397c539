//! JSON Lines: one object per document, with offsets in Unicode code points, as in Python.

mod indices;
mod keys;
mod object;
mod offsets;
mod predictions;
pub(super) mod values;
mod writer;

#[cfg(test)]
mod tests;

use std::io::Read;
use std::path::Path;

pub(super) use keys::{build_unannotated_record, read_entry};
pub(super) use object::{CaseInsensitiveObject, PREDICTED_CLUSTERS};
pub(crate) use offsets::CodePointIndex;
pub(crate) use offsets::{Confidences, check_word_boundaries};
pub(super) use writer::write_record;
pub use writer::{record_to_string, to_string};

use super::entry::RecordEntry;
use super::json::{self, JsonDocument};
use super::reader::{FormatSpec, ReadRequest, starts_with_any};
use super::record::Record;
use super::table::DataTable;
use super::text::{LineReader, iterate_until_error, open_file};
use crate::Result;
use crate::context::ReadOptions;
use crate::document::Source;

/// The keys that can hold a document's text.
const TEXT_KEYS: [&str; 5] = ["text", "premise", "sentences", "passages", "tokens"];

pub(super) const FORMAT: FormatSpec = FormatSpec {
    matches_line: |line| {
        starts_with_any(line, '{', &["\""]) || starts_with_any(line, '[', &["{\""]) || matches!(line, "{" | "[" | "[{")
    },
    read_table: Some(|reader, request, layouts| {
        DataTable::from_objects(
            &request.origin,
            read_documents(reader, request, &layouts.concat()),
            layouts,
            &request.options,
        )
    }),
    ..FormatSpec::new("jsonl", &["jsonl", "jsonlines", "ndjson", "json"], |reader, request| {
        Ok(Box::new(read_entries(reader, request.clone())))
    })
};

/// Reads the documents of the file at `path`, which contains JSON Lines or one JSON array of the same objects.
pub fn read(path: &Path) -> Result<Vec<Record>> {
    read_records(open_file(path)?, &path.display().to_string()).collect()
}

/// Returns an iterator over the documents in `reader`. `origin` identifies the input in error messages.
pub fn read_records<R: Read>(reader: R, origin: &str) -> impl Iterator<Item = Result<Record>> + use<R> {
    read_entries(reader, ReadRequest::new(origin, &ReadOptions::default())).map(|entry| Ok(entry?.record))
}

/// Like [`read_records`], but ignores all keys except those for the id, text and segmentation.
pub fn read_sources<R: Read>(reader: R, origin: &str) -> impl Iterator<Item = Result<Source>> + use<R> {
    let request = ReadRequest { needs_gold: false, ..ReadRequest::new(origin, &ReadOptions::default()) };
    read_entries(reader, request).map(|entry| Ok(entry?.record.source))
}

fn read_entries<R: Read>(reader: R, request: ReadRequest) -> impl Iterator<Item = Result<RecordEntry>> + use<R> {
    convert_documents(read_documents(reader, &request, &TEXT_KEYS), request)
}

/// Converts JSON objects to entries. It is an error if none of them has a column that `--column` names.
pub(super) fn convert_documents(
    mut documents: impl Iterator<Item = Result<JsonDocument>>,
    request: ReadRequest,
) -> impl Iterator<Item = Result<RecordEntry>> {
    let required_columns =
        request.options.list_document_columns().filter(|(key, _)| request.options.requires_column(key));
    let mut unseen_columns: Vec<String> = required_columns.map(|(_, column)| column.to_owned()).collect();
    let mut document_count = 0;
    iterate_until_error(move || {
        let Some(JsonDocument { line, item_number, value }) = documents.next().transpose()? else {
            let make_error =
                |column| request.make_error(None, format!("no document has the key `{column}`, which --column names"));
            return unseen_columns.first().map_or(Ok(None), |column| Err(make_error(column)));
        };
        document_count += 1;
        let has_key =
            |column: &str| value.as_object().is_some_and(|object| object.keys().any(|key| is_same_key(key, column)));
        unseen_columns.retain(|column| !has_key(column));
        let original_keys = value.as_object().filter(|_| !request.needs_gold).cloned().unwrap_or_default();
        let entry = CaseInsensitiveObject::from_value(value, "a document").and_then(|mut keys| {
            keys.rename_columns(&request.options);
            Ok(RecordEntry { original_keys, ..read_entry(keys, line, document_count, &request)? })
        });
        entry.map(Some).map_err(|message| match item_number {
            Some(item_number) => request.make_error(line, format!("{message} (item {item_number})")),
            None => request.make_error(line, message),
        })
    })
}

fn is_same_key(actual: &str, expected: &str) -> bool {
    actual.trim().to_lowercase() == expected.to_lowercase()
}

/// Parses JSON line by line, and reads all remaining input at the first multi-line value. A data frame is detected by a
/// column for one of `keys`.
fn read_documents<R: Read>(
    reader: R,
    request: &ReadRequest,
    keys: &[&str],
) -> impl Iterator<Item = Result<JsonDocument>> + use<R> {
    let columns: Vec<String> =
        keys.iter().filter_map(|key| request.options.get_column(key)).map(str::to_owned).collect();
    let (mut lines, request) = (LineReader::new(reader, &request.origin, &request.options), request.clone());
    let mut pending = Vec::new().into_iter();
    iterate_until_error(move || {
        while pending.len() == 0 && lines.advance()? {
            let parse = |text: &str, first_line, description: &str| {
                json::parse_documents(
                    text,
                    first_line,
                    |_| false,
                    |key| columns.iter().any(|column| is_same_key(key, column)),
                )
                .map_err(|error| request.make_error(error.line, format!("{description}: {}", error.message)))
            };
            let documents =
                if lines.get_trimmed_line().starts_with('[') || lines.get_trimmed_line().ends_with(['{', '[', ',']) {
                    parse(&lines.read_remaining()?, lines.line_number(), "not valid JSON")
                } else {
                    parse(lines.get_trimmed_line(), lines.line_number(), "expected one whole JSON object a line")
                };
            pending = documents?.into_iter();
        }
        Ok(pending.next())
    })
}
