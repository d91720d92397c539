//! Apache Parquet. The columns are the JSON Lines keys, and row numbers are reported as line numbers.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::SerializedFileReader;
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use serde_json::Value;

use super::gzip::{ByteStream, MAX_DECOMPRESSED_BYTES};
use super::json::JsonDocument;
use super::jsonl;
use super::reader::{FormatSpec, ReadRequest};
use super::table::DataTable;
use super::text::iterate_until_error;
use crate::Result;

/// The file is held in memory, because its metadata is at its end.
const MAX_FILE_BYTES: usize = 1 << 30;

pub(super) const FORMAT: FormatSpec = FormatSpec {
    shared_extensions: &[""],
    // The byte after `PAR1` starts the first page header, and distinguishes Parquet from text that starts with `PAR1`.
    magic_numbers: &[b"PAR1\x15"],
    read_table: Some(|reader, request, layouts| {
        DataTable::from_objects(&request.origin, read_rows(reader, request)?, layouts, &request.options)
    }),
    ..FormatSpec::new("parquet", &["parquet", "pq"], |reader, request| {
        Ok(Box::new(jsonl::convert_documents(read_rows(reader, request)?, request.clone())))
    })
};

fn read_rows(
    reader: ByteStream,
    request: &ReadRequest,
) -> Result<impl Iterator<Item = Result<JsonDocument>> + Send + use<>> {
    let (bytes, request) = (Bytes::from(request.read_bytes(reader, MAX_FILE_BYTES)?), request.clone());
    let file = call_decoder(&request, || SerializedFileReader::new(bytes))?;
    let (mut rows, mut row_count, mut byte_count) = (RowIter::from_file_into(Box::new(file)), 0, 0);
    Ok(iterate_until_error(move || {
        let Some(row) = call_decoder(&request, || rows.next().transpose())? else { return Ok(None) };
        row_count += 1;
        let value = convert_row(&row, &mut byte_count);
        if byte_count > MAX_DECOMPRESSED_BYTES {
            return Err(request.make_error(row_count, "the Parquet data expands beyond the limit of 4 GiB"));
        }
        Ok(Some(JsonDocument { line: row_count, item_number: None, value }))
    }))
}

/// Calls `decode` and converts a panic to an error. The row reader panics on some corrupt pages and unsupported column
/// types.
fn call_decoder<T>(request: &ReadRequest, decode: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let result = catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(ParquetError::General("a column is corrupt or has an unsupported type".to_owned())));
    result.map_err(|error| request.make_error(None, format!("not a readable Parquet file: {error}")))
}

fn convert_row(row: &Row, byte_count: &mut u64) -> Value {
    row.get_column_iter().map(|(name, field)| (name.clone(), convert_field(field, byte_count))).collect()
}

/// Converts `field`, and adds its size in memory to `byte_count`.
fn convert_field(field: &Field, byte_count: &mut u64) -> Value {
    let value = match field {
        // Some writers do not mark their strings as UTF-8. Other binary data, such as an image, has no use here.
        Field::Bytes(bytes) => bytes.as_utf8().ok().into(),
        // Widening the number itself would turn 0.1 into 0.10000000149.
        Field::Float(number) => number.to_string().parse::<f64>().ok().into(),
        Field::Group(row) => convert_row(row, byte_count),
        Field::ListInternal(list) => list.elements().iter().map(|item| convert_field(item, byte_count)).collect(),
        other => other.to_json_value(),
    };
    *byte_count += (size_of::<u64>() + value.as_str().map_or(0, str::len)) as u64;
    value
}
