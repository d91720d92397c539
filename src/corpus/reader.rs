//! The interface of an input format's reader.

use std::io::Read;

use super::entry::RecordEntry;
use super::gzip::ByteStream;
use super::table::DataTable;
use crate::context::ReadOptions;
use crate::{Error, Result};

/// An iterator over the documents of one file.
pub(super) type EntryStream<'a> = Box<dyn Iterator<Item = Result<RecordEntry>> + Send + 'a>;

/// Reads a table whose header has all the columns of one of the layouts.
type TableReader = fn(ByteStream, &ReadRequest, &[&[&str]]) -> Result<DataTable>;

/// The detection rules and reader functions of a format.
pub(super) struct FormatSpec {
    /// The format's value for `--from`.
    pub name: &'static str,
    /// The file extensions, the primary one first. A leading `*` matches any prefix.
    pub extensions: &'static [&'static str],
    /// Extensions of other formats, or `""` for an unknown one, for which content detection may select this format.
    pub shared_extensions: &'static [&'static str],
    /// The bytes that a binary file starts with.
    pub magic_numbers: &'static [&'static [u8]],
    /// Returns whether a trimmed line at the start of the input identifies this format.
    pub matches_line: fn(&str) -> bool,
    /// Whether the whole file is read as one text, so that the text size limit applies to the file.
    pub is_read_whole: bool,
    pub read_entries: for<'a> fn(ByteStream<'a>, &ReadRequest) -> Result<EntryStream<'a>>,
    /// The table reader, for a format other than delimited text.
    pub read_table: Option<TableReader>,
}

impl FormatSpec {
    /// Returns a streamed format that is recognised by its `extensions` alone.
    pub(super) const fn new(
        name: &'static str,
        extensions: &'static [&'static str],
        read_entries: for<'a> fn(ByteStream<'a>, &ReadRequest) -> Result<EntryStream<'a>>,
    ) -> Self {
        Self {
            name,
            extensions,
            shared_extensions: &[],
            magic_numbers: &[],
            matches_line: |_| false,
            is_read_whole: false,
            read_entries,
            read_table: None,
        }
    }
}

/// The parameters of reading one file.
#[derive(Clone)]
pub(super) struct ReadRequest {
    /// The name of the file in errors.
    pub origin: String,
    pub options: ReadOptions,
    /// Whether gold annotation is needed. If false, the reader may ignore errors in the annotation.
    pub needs_gold: bool,
}

impl ReadRequest {
    pub(super) fn new(origin: impl ToString, options: &ReadOptions) -> Self {
        Self { origin: origin.to_string(), options: options.clone(), needs_gold: true }
    }

    /// Returns an input error for this file, with an optional `line`.
    pub(super) fn make_error(&self, line: impl Into<Option<usize>>, message: impl ToString) -> Error {
        Error::input(&self.origin, line, message)
    }

    /// Reads `reader` to the end. Fails if it has more than `max_bytes`.
    pub(super) fn read_bytes(&self, reader: impl Read, max_bytes: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(&self.origin))?;
        if bytes.len() > max_bytes {
            return Err(self.make_error(None, format!("the file exceeds the limit of {} MiB", max_bytes >> 20)));
        }
        Ok(bytes)
    }
}

/// Returns `entries` as a stream.
pub(super) fn stream_entries<'a>(entries: Vec<RecordEntry>) -> EntryStream<'a> {
    Box::new(entries.into_iter().map(Ok))
}

/// Returns whether `line` starts with `prefix`, optional white space, and then one of `continuations`.
pub(super) fn starts_with_any(line: &str, prefix: char, continuations: &[&str]) -> bool {
    line.strip_prefix(prefix).is_some_and(|rest| continuations.iter().any(|start| rest.trim_start().starts_with(start)))
}
