//! Lazy reading of documents, so that memory use does not depend on the input size.

use std::collections::HashSet;
use std::io::{self, Read};
use std::iter;
use std::path::{Path, PathBuf};

use crate::corpus::directory::DirectoryContents;
use crate::corpus::spec::{check_unambiguous, find_manifest};
use crate::corpus::{Format, InputRecord, Store};
use crate::document::Source;
use crate::{Context, Error, Result};

/// A stream of documents.
pub type SourceStream = Box<dyn Iterator<Item = Result<Source>> + Send>;

/// A stream of documents, each with the rest of its record.
pub type InputRecords = Box<dyn Iterator<Item = Result<(Source, InputRecord)>> + Send>;

/// The documents of a file, directory, dataset or standard input.
pub struct DocumentInput {
    /// Whether the input is a single plain text rather than a collection.
    pub is_single_text: bool,
    /// The documents, which are read lazily.
    pub sources: InputRecords,
}

impl DocumentInput {
    /// Opens `paths` as one stream. Each is a file, a directory, the name of a dataset, or `-` for standard input.
    /// If `format` is `None`, it is detected from the file extension, or else from the first line.
    pub fn open_all(context: &Context, paths: Vec<PathBuf>, format: Option<Format>) -> Result<Self> {
        // All paths are checked first, so that an invalid path fails before any document is processed.
        paths.iter().try_for_each(|path| Self::check_exists(path))?;
        let has_equal_stems = paths.iter().map(|path| path.file_stem()).collect::<HashSet<_>>().len() < paths.len();
        let (context, is_single_path) = (context.clone(), paths.len() == 1);
        let mut inputs = paths.into_iter().map(move |path| {
            Ok(Self::open(&context, &path, format)?.with_path_as_id(has_equal_stems.then_some(&path)))
        });
        let first: Option<Self> = inputs.next().transpose()?;
        let is_single_text = is_single_path && first.as_ref().is_some_and(|input| input.is_single_text);
        Ok(Self {
            is_single_text,
            sources: Box::new(first.map(Ok).into_iter().chain(inputs).flat_map(Self::flatten_result)),
        })
    }

    fn open(context: &Context, path: &Path, format: Option<Format>) -> Result<Self> {
        if path == "-" {
            let (detected_format, reader) = Format::open_stream(io::stdin()).map_err(Error::io("stdin"))?;
            Self::from_reader(context, reader, "stdin", format.unwrap_or(detected_format))
        } else if let Some(name) = get_dataset_name(path) {
            let dataset = Store::new(context).load(name)?;
            dataset.notes.iter().for_each(|text| context.warn(text));
            let sources = dataset
                .records
                .into_iter()
                .map(|record| Ok((record.source, InputRecord { passages: record.passages, ..InputRecord::default() })));
            Ok(Self { is_single_text: false, sources: Box::new(sources) })
        } else if path.is_dir() {
            Self::from_directory(context, path, format)
        } else {
            Self::from_file(context, path, format)
        }
    }

    /// Uses `path` as the id of a single plain text, for inputs whose file stems are not unique.
    fn with_path_as_id(self, path: Option<&PathBuf>) -> Self {
        let Some(id) = path.filter(|_| self.is_single_text).map(|path| path.display().to_string()) else { return self };
        let sources =
            self.sources.map(move |input| input.map(|(source, record)| (Source { id: id.clone(), ..source }, record)));
        Self { sources: Box::new(sources), ..self }
    }

    /// Fails unless `path` is `-`, a dataset name or an existing path, and not both of the last two.
    fn check_exists(path: &Path) -> Result<()> {
        match get_dataset_name(path) {
            Some(name) => check_unambiguous(name, Path::new("")),
            None if path == "-" => Ok(()),
            None => path.metadata().map(drop).map_err(Error::io(path)),
        }
    }

    /// Returns the documents of `opened`, or a stream that yields only its error.
    fn flatten_result(opened: Result<Self>) -> InputRecords {
        opened.map_or_else(|error| Box::new(iter::once(Err(error))) as InputRecords, |input| input.sources)
    }

    fn from_file(context: &Context, path: &Path, format: Option<Format>) -> Result<Self> {
        let (detected_format, reader) = Format::open_file(path)?;
        let format = format.unwrap_or(detected_format);
        format.check_size(path)?;
        Self::from_reader(context, reader, &path.display().to_string(), format)
    }

    fn from_reader(
        context: &Context,
        reader: impl Read + Send + 'static,
        origin: &str,
        format: Format,
    ) -> Result<Self> {
        Ok(Self {
            is_single_text: format.is_single_document(),
            sources: Box::new(format.stream_sources(reader, origin, &context.read_options)?),
        })
    }

    /// Opens the files in `directory`. The id of a plain text is its relative path.
    fn from_directory(context: &Context, directory: &Path, requested_format: Option<Format>) -> Result<Self> {
        let DirectoryContents { format, files, warning: skipped_files_warning, .. } =
            DirectoryContents::from_directory(
                directory,
                requested_format,
                context.store_options.cache_directory.as_deref(),
            )?;
        skipped_files_warning.inspect(|text| context.warn(text));
        let context = context.clone();
        let sources = files.into_iter().flat_map(move |(id, path)| {
            let assign_id = move |(source, record)| {
                (if format.is_single_document() { Source { id: id.clone(), ..source } } else { source }, record)
            };
            Self::flatten_result(Self::from_file(&context, &path, Some(format)))
                .map(move |source| source.map(&assign_id))
        });
        Ok(Self { is_single_text: false, sources: Box::new(sources) })
    }
}

/// Returns `path` if it is `NAME` or `NAME:SPLIT` of a known dataset.
fn get_dataset_name(path: &Path) -> Option<&str> {
    path.to_str().filter(|spec| find_manifest(spec).is_ok())
}
