//! Text file decoding: UTF-8, UTF-16 with a byte-order mark, or an explicitly named legacy encoding.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::gzip::{ByteStream, decompress, strip_gzip_extension};
use crate::context::ReadOptions;
use crate::document::Span;
use crate::{Error, Result};

const INVALID_UTF8_MESSAGE: &str = "the file is not UTF-8 text; save it as UTF-8, or specify its encoding: --encoding windows-1252 for \
                        Western Europe and the Americas, --encoding windows-1251 for Russian, and so on";

const BINARY_FILE_MESSAGE: &str = "found a NUL character, so the file is binary, such as a workbook, or UTF-16 without a \
                      byte-order mark; save it as UTF-8 text, or give it the extension of its format";

/// Converts `bytes` from `encoding` to UTF-8. `is_legacy` is set at the first invalid UTF-8, and all later input of the
/// file is then converted.
fn transcode_to_utf8(bytes: Vec<u8>, encoding: Option<&'static Encoding>, is_legacy: &mut bool) -> Vec<u8> {
    let Some(encoding) = encoding else { return bytes };
    *is_legacy = *is_legacy || str::from_utf8(&bytes).is_err();
    if !*is_legacy {
        return bytes;
    }
    // An undecodable byte becomes 0xff, so that UTF-8 validation reports it with its line number.
    let text = encoding.decode_without_bom_handling(&bytes).0;
    text.split(char::REPLACEMENT_CHARACTER).map(str::as_bytes).collect::<Vec<_>>().join(&0xff)
}

pub(super) type DecodingReader<R> = DecodeReaderBytes<R, Vec<u8>>;

pub(super) fn create_decoder<R: Read>(reader: R) -> DecodingReader<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Fails if `byte_count` exceeds the maximum text length for a [`Span`].
pub(super) fn check_text_length(byte_count: usize) -> Result<(), String> {
    if byte_count > Span::MAX_TEXT_BYTES {
        return Err(format!("the text exceeds the limit of {} MiB", Span::MAX_TEXT_BYTES >> 20));
    }
    Ok(())
}

/// Fails if the file at `path` exceeds the maximum text length. The content is not read.
pub(super) fn check_file_size(path: &Path) -> Result<()> {
    let bytes = path.metadata().map_err(Error::io(path))?.len();
    check_text_length(bytes.try_into().unwrap_or(usize::MAX))
        .map_err(|message| Error::input(path.display(), None, message))
}

/// Opens a file and decompresses it if it is gzip. An error names the file.
pub(super) fn open_file(path: &Path) -> Result<ByteStream<'static>> {
    File::open(path).and_then(decompress).map_err(Error::io(path))
}

/// Returns the whole text of a Unicode file, such as one of a published dataset.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_user_text(path, &ReadOptions::default())
}

/// Returns the whole text of a user's file, which may be in the encoding of `options`.
pub(crate) fn read_user_text(path: &Path, options: &ReadOptions) -> Result<String> {
    check_file_size(path)?;
    read_text_from(open_file(path)?, &path.display().to_string(), options)
}

/// Reads and decodes all of `reader`. `origin` identifies the input in error messages.
pub(crate) fn read_text_from(reader: impl Read, origin: &str, options: &ReadOptions) -> Result<String> {
    read_remaining_text(create_decoder(reader), origin, 1, options.encoding, &mut false)
}

/// Reads and decodes the rest of `reader`, which is positioned at `first_line`.
fn read_remaining_text(
    reader: impl Read,
    origin: &str,
    first_line: usize,
    encoding: Option<&'static Encoding>,
    is_legacy: &mut bool,
) -> Result<String> {
    let mut bytes = Vec::new();
    reader.take(Span::MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(origin))?;
    decode_text(bytes, encoding, is_legacy)
        .map_err(|(line_offset, message)| Error::input(origin, first_line + line_offset, message))
}

/// Decodes `bytes`. On failure, returns the zero-based line offset of the first error and its message.
fn decode_text(
    bytes: Vec<u8>,
    encoding: Option<&'static Encoding>,
    is_legacy: &mut bool,
) -> Result<String, (usize, String)> {
    let count_lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
    if bytes.contains(&0) {
        return Err((bytes.split(|&byte| byte == 0).next().map_or(0, count_lines), BINARY_FILE_MESSAGE.to_owned()));
    }
    check_text_length(bytes.len()).map_err(|message| (0, message))?;
    let format_encoding_error = || {
        encoding.map_or(INVALID_UTF8_MESSAGE.to_owned(), |encoding| format!("the file is not {} text", encoding.name()))
    };
    let text = String::from_utf8(transcode_to_utf8(bytes, encoding, is_legacy)).map_err(|error| {
        (count_lines(&error.as_bytes()[..error.utf8_error().valid_up_to()]), format_encoding_error())
    })?;
    check_text_length(text.len()).map_err(|message| (0, message))?;
    Ok(text)
}

/// A line reader that tracks the file name and line number for error messages.
pub(super) struct LineReader<R> {
    reader: BufReader<DecodingReader<R>>,
    origin: String,
    line_number: usize,
    line: String,
    encoding: Option<&'static Encoding>,
    is_legacy: bool,
}

impl<R: Read> LineReader<R> {
    pub(super) fn new(reader: R, origin: &str, options: &ReadOptions) -> Self {
        Self {
            reader: BufReader::new(create_decoder(reader)),
            origin: origin.to_owned(),
            line_number: 0,
            line: String::new(),
            encoding: options.encoding,
            is_legacy: false,
        }
    }

    /// Reads the next line. Returns `false` at the end of the input.
    pub(super) fn advance(&mut self) -> Result<bool> {
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        let mut limited = self.reader.by_ref().take(Span::MAX_TEXT_BYTES as u64 + 1);
        if limited.read_until(b'\n', &mut bytes).map_err(|error| Error::io(&self.origin)(error))? == 0 {
            return Ok(false);
        }
        self.line_number += 1;
        self.line =
            decode_text(bytes, self.encoding, &mut self.is_legacy).map_err(|(_, message)| self.make_error(message))?;
        if self.line_number == 1 && !self.line.ends_with('\n') && self.get_trimmed_line().contains('\r') {
            return Err(self.make_error("CR line endings are not supported; save the file with LF or CRLF"));
        }
        Ok(true)
    }

    /// Returns the current line and the rest of the input.
    pub(super) fn read_remaining(&mut self) -> Result<String> {
        let rest = read_remaining_text(
            &mut self.reader,
            &self.origin,
            self.line_number + 1,
            self.encoding,
            &mut self.is_legacy,
        )?;
        Ok([self.line.trim_start_matches('\u{feff}'), &rest].concat())
    }

    /// Returns the current line, trimmed. A byte-order mark is stripped because concatenated files contain several.
    pub(super) fn get_trimmed_line(&self) -> &str {
        self.line.trim_start_matches('\u{feff}').trim_ascii()
    }

    /// Returns the one-based number of the current line.
    pub(super) fn line_number(&self) -> usize {
        self.line_number
    }

    /// Returns an input error with `message` at the current line.
    pub(super) fn make_error(&self, message: impl ToString) -> Error {
        Error::input(&self.origin, self.line_number, message)
    }
}

/// Generates ids from the file stem for documents without one: `notes`, `notes-2` and so on.
#[derive(Default)]
pub(super) struct DocumentIdGenerator {
    stem: String,
    document_count: usize,
}

impl DocumentIdGenerator {
    pub(super) fn from_origin(origin: &str) -> Self {
        Self { stem: get_file_stem(Path::new(origin)), document_count: 0 }
    }

    /// Increments the document count, and generates `id` if it is empty.
    pub(super) fn assign_id(&mut self, id: &mut String) {
        self.document_count += 1;
        if id.is_empty() {
            *id = if self.document_count == 1 {
                self.stem.clone()
            } else {
                format!("{}-{}", self.stem, self.document_count)
            };
        }
    }
}

/// Returns the file name of `path` without its extension or a final `.gz`.
pub(super) fn get_file_stem(path: &Path) -> String {
    strip_gzip_extension(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns an iterator over the results of `next`, up to and including the first error.
pub(super) fn iterate_until_error<T>(mut next: impl FnMut() -> Result<Option<T>>) -> impl Iterator<Item = Result<T>> {
    let mut is_finished = false;
    std::iter::from_fn(move || {
        let item = if is_finished { None } else { next().transpose() };
        is_finished = !matches!(item, Some(Ok(_)));
        item
    })
}

/// Appends `suffix` to `text` and returns the byte span of `suffix` in `text`.
pub(super) fn append_with_span(text: &mut String, suffix: &str) -> Span {
    text.push_str(suffix);
    Span::new(text.len() - suffix.len(), text.len())
}

/// Joins `segments` with `separator`, and returns the text with the byte span of each segment.
pub(super) fn join_with_spans(segments: impl IntoIterator<Item: AsRef<str>>, separator: &str) -> (String, Vec<Span>) {
    let (mut text, mut spans) = (String::new(), Vec::new());
    for segment in segments {
        if !spans.is_empty() {
            text.push_str(separator);
        }
        spans.push(append_with_span(&mut text, segment.as_ref()));
    }
    (text, spans)
}

/// Trims `text` and replaces each run of white space with one space.
pub(super) fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Like [`collapse_whitespace`], but also replaces control characters, which are invalid in a CoNLL line.
pub(super) fn sanitize_line(text: &str) -> String {
    collapse_whitespace(&text.replace(char::is_control, " "))
}
