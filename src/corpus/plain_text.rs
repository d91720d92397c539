//! One document of plain text, Markdown or HTML, named after its file.

use std::path::Path;

use super::entry::RecordEntry;
use super::gzip::ByteStream;
use super::reader::{EntryStream, FormatSpec, ReadRequest, stream_entries};
use super::record::Record;
use super::text::{get_file_stem, read_text_from};
use crate::Result;
use crate::document::TextFormat;

pub(super) const FORMAT: FormatSpec = FormatSpec {
    is_read_whole: true,
    ..FormatSpec::new("text", &["txt", "text"], |reader, request| read_document(reader, request, TextFormat::Plain))
};

pub(super) const MARKDOWN_FORMAT: FormatSpec = FormatSpec {
    is_read_whole: true,
    ..FormatSpec::new("markdown", &["md", "markdown"], |reader, request| {
        read_document(reader, request, TextFormat::Markdown)
    })
};

pub(super) const HTML_FORMAT: FormatSpec = FormatSpec {
    is_read_whole: true,
    matches_line: |line| ["<!doctype html", "<html"].iter().any(|start| line.to_ascii_lowercase().starts_with(start)),
    ..FormatSpec::new("html", &["html", "htm", "xhtml"], |reader, request| {
        read_document(reader, request, TextFormat::Html)
    })
};

fn read_document<'a>(
    reader: ByteStream<'a>,
    request: &ReadRequest,
    text_format: TextFormat,
) -> Result<EntryStream<'a>> {
    let text = read_text_from(reader, &request.origin, &request.options)?;
    let mut record = Record::new(get_file_stem(Path::new(&request.origin)), text);
    record.source.text_format = text_format;
    Ok(stream_entries(vec![RecordEntry::new(1, record)]))
}
