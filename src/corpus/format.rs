//! The list of input formats, and how a file's format is detected.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use super::entry::{InputRecord, RecordEntry};
use super::gzip::{ByteStream, decompress, strip_gzip_extension};
use super::ids::SeenIds;
use super::labels::normalize_decimal_labels;
use super::reader::{EntryStream, FormatSpec, ReadRequest};
use super::record::Record;
use super::table::DataTable;
use super::text::{check_file_size, open_file, read_user_text};
use super::{conll, conllu, fasttext, jsonl, parquet, plain_text, rte, sheet, workbook};
use crate::context::ReadOptions;
use crate::document::Source;
use crate::{Error, Result};

/// The number of leading bytes that format detection inspects.
const MAX_HEAD_BYTES: u64 = 4096;

/// Defines [`Format`] from a list of variants, each with the [`FormatSpec`] of its reader.
macro_rules! define_formats {
    ($($variant:ident => $spec:expr, $description:literal;)*) => {
        /// An input file format. Input in any format may be compressed with gzip.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = $description] $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            fn get_spec(self) -> &'static FormatSpec {
                match self {
                    $(Self::$variant => &$spec,)*
                }
            }
        }
    };
}

define_formats! {
    Conllu => conllu::FORMAT, "CoNLL-U, with or without CorefUD's chains.";
    Conll => conll::FORMAT, "CoNLL-2012.";
    Text => plain_text::FORMAT, "One document of plain text.";
    Jsonl => jsonl::FORMAT, "JSON Lines, a JSON array, or a pandas data frame in JSON.";
    Table => sheet::FORMAT, "Delimited text with a header.";
    Parquet => parquet::FORMAT, "Apache Parquet.";
    Workbook => workbook::FORMAT, "An Excel or OpenDocument workbook.";
    FastText => fasttext::FORMAT, "fastText's labelled lines.";
    Markdown => plain_text::MARKDOWN_FORMAT, "One document of Markdown.";
    Html => plain_text::HTML_FORMAT, "One document of HTML.";
    Xml => rte::FORMAT, "Entailment pairs in the XML of the RTE challenges.";
}

impl Format {
    /// Returns the format for the extension of `path`. A final `.gz` is ignored.
    pub fn from_extension(path: &Path) -> Option<Self> {
        let extension = get_extension(path);
        let matches = |pattern: &&str| {
            pattern.strip_prefix('*').map_or(extension == *pattern, |suffix| extension.ends_with(suffix))
        };
        Self::ALL.iter().copied().find(|format| format.get_spec().extensions.iter().any(matches))
    }

    /// Returns whether a file of this format is one document.
    pub(crate) fn is_single_document(self) -> bool {
        matches!(self, Self::Text | Self::Markdown | Self::Html)
    }

    /// Returns the format's value for `--from`.
    pub fn name(self) -> &'static str {
        self.get_spec().name
    }

    /// Reads the documents of the file at `path` in this format.
    pub fn read(self, path: &Path) -> Result<Vec<Record>> {
        let mut entries = self.read_entries(path, &ReadOptions::default())?;
        normalize_decimal_labels(&mut entries);
        Ok(entries.into_iter().map(|entry| entry.record).collect())
    }

    /// Lists the primary extension of each format, for error messages.
    pub(super) fn list_extensions() -> String {
        let extensions = Self::ALL.iter().map(|format| format!(".{}", format.get_spec().extensions[0]));
        extensions.collect::<Vec<_>>().join(", ")
    }

    /// Like [`Format::from_extension`], but inspects the content if formats share the extension, as text and fastText
    /// share `.txt`.
    pub(super) fn detect_from_file(path: &Path) -> Option<Self> {
        let is_shared = Self::ALL.iter().any(|format| format.shares_extension(path));
        // An I/O error is reported later, when the file is read. A pipe can be read only once, so it is skipped.
        let detected = (is_shared && path.is_file()).then(|| Self::open_file(path).ok()).flatten();
        detected.map(|(format, _)| format).filter(|format| format.shares_extension(path)).or(Self::from_extension(path))
    }

    /// Opens `path`, and returns its format with its decompressed content. If the extension is unknown, the format is
    /// detected from the content.
    pub(crate) fn open_file(path: &Path) -> Result<(Self, ByteStream<'static>)> {
        let (detected, reader) = Self::inspect_head(open_file(path)?).map_err(Error::io(path))?;
        Ok((Self::from_extension(path).filter(|_| !detected.shares_extension(path)).unwrap_or(detected), reader))
    }

    /// Detects the format from the start of `reader`, and returns it with the whole decompressed content.
    pub(crate) fn open_stream(reader: impl Read + Send + 'static) -> io::Result<(Self, ByteStream<'static>)> {
        Self::inspect_head(decompress(reader)?)
    }

    fn shares_extension(self, path: &Path) -> bool {
        let extension = Self::from_extension(path).map(|_| get_extension(path)).unwrap_or_default();
        self.get_spec().shared_extensions.contains(&extension.as_str())
    }

    fn inspect_head(reader: ByteStream) -> io::Result<(Self, ByteStream)> {
        let (mut reader, mut head) = (BufReader::new(reader).take(MAX_HEAD_BYTES), Vec::new());
        let mut has_comments = false;
        let format = loop {
            let line_start = head.len();
            if reader.read_until(b'\n', &mut head)? == 0 {
                break Self::Text;
            }
            // A line's ASCII characters are the same in UTF-8 and UTF-16.
            let ascii = head[line_start..].iter().filter(|&&byte| byte != 0 && byte.is_ascii());
            let line: String = ascii.map(|&byte| char::from(byte)).collect();
            let line = line.trim();
            let matches = |spec: &FormatSpec| {
                spec.magic_numbers.iter().any(|magic| head.starts_with(magic)) || (spec.matches_line)(line)
            };
            match Self::ALL.iter().copied().find(|format| matches(format.get_spec())) {
                // CoNLL may follow comments. JSON after them is an example in Markdown.
                Some(Self::Jsonl) if has_comments => break Self::Text,
                Some(format) => break format,
                None if line.starts_with('#') => has_comments = true,
                None if line.is_empty() => {}
                None => break Self::Text,
            }
        };
        Ok((format, Box::new(Cursor::new(head).chain(reader.into_inner()))))
    }

    pub(super) fn read_entries(self, path: &Path, options: &ReadOptions) -> Result<Vec<RecordEntry>> {
        self.check_size(path)?;
        self.stream_entries(open_file(path)?, &path.display().to_string(), options)?.collect()
    }

    /// Returns the texts in `reader`, lazily if the format allows. Two different texts with the same id are an error.
    pub(crate) fn stream_sources<'a, R: Read + Send + 'a>(
        self,
        reader: R,
        origin: &str,
        options: &ReadOptions,
    ) -> Result<impl Iterator<Item = Result<(Source, InputRecord)>> + Send + use<'a, R>> {
        let request = ReadRequest { needs_gold: false, ..ReadRequest::new(origin, options) };
        let entries: EntryStream<'a> = (self.get_spec().read_entries)(Box::new(reader), &request)?;
        let mut seen_ids = SeenIds::new(origin);
        Ok(entries.map(move |entry| {
            let entry = entry?;
            seen_ids.insert_entry(&entry).map(|()| {
                (entry.record.source, InputRecord { keys: entry.original_keys, passages: entry.record.passages })
            })
        }))
    }

    pub(super) fn stream_entries<'a>(
        self,
        reader: impl Read + Send + 'a,
        origin: &str,
        options: &ReadOptions,
    ) -> Result<EntryStream<'a>> {
        (self.get_spec().read_entries)(Box::new(reader), &ReadRequest::new(origin, options))
    }

    /// Fails if the size of the file at `path` exceeds the limit for this format. The content is not read.
    pub(crate) fn check_size(self, path: &Path) -> Result<()> {
        if self.get_spec().is_read_whole { check_file_size(path) } else { Ok(()) }
    }
}

impl DataTable {
    /// Returns whether [`DataTable::read_user_file`] reads `path` as delimited text.
    pub(crate) fn is_delimited_file(path: &Path) -> bool {
        Format::from_extension(path).is_none_or(|format| format.get_spec().read_table.is_none())
    }

    /// Like [`DataTable::read`], but accepts any tabular format and applies `options`.
    pub(crate) fn read_user_file(path: &Path, layouts: &[&[&str]], options: &ReadOptions) -> Result<Self> {
        let options = &options.to_table_options();
        let request = ReadRequest::new(path.display(), options);
        match Format::from_extension(path).and_then(|format| format.get_spec().read_table) {
            Some(read_table) => read_table(open_file(path)?, &request, layouts),
            None => Self::parse_with_options(&read_user_text(path, options)?, &request.origin, layouts, options),
        }
    }
}

/// Returns the extension of `path` in lower case, ignoring a final `.gz`.
fn get_extension(path: &Path) -> String {
    strip_gzip_extension(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
