//! File access for the readers of published corpora.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::corpus::manifest::{Manifest, compile_globs};
use crate::corpus::split::normalize_split_name;
use crate::corpus::xml::{self, XmlElement};
use crate::corpus::{Record, read_text};
use crate::{Error, Result, parallel};

/// The verified files of one corpus, and the requested split.
pub(super) struct CorpusFiles<'a> {
    pub manifest: &'a Manifest,
    pub directory: &'a Path,
    pub files: Vec<(String, PathBuf)>,
    pub split: Option<&'a str>,
}

/// One file of [`CorpusFiles`].
pub(super) struct CorpusFile<'a> {
    /// The path relative to the corpus directory.
    pub name: &'a str,
    pub path: &'a Path,
}

impl CorpusFiles<'_> {
    /// Applies `read` in parallel to the files that match `pattern` and belong to the requested split.
    pub(super) fn read_records<I: IntoIterator<Item = Record> + Send>(
        &self,
        pattern: &str,
        get_split: impl Fn(&CorpusFile) -> Option<String> + Sync,
        read: impl Fn(&CorpusFile) -> Result<I> + Sync,
    ) -> Result<Vec<Record>> {
        let glob = compile_globs(&[pattern]);
        let matching = self.files.iter().filter(|(name, _)| glob.is_match(name));
        let by_file = parallel::map(matching, |(name, path)| {
            let file = CorpusFile { name, path };
            let split = get_split(&file);
            (self.split.is_none() || self.split == split.as_deref()).then(|| Ok((split, read(&file)?)))
        });
        let mut all_records = Vec::new();
        for (split, records) in by_file.into_iter().flatten().collect::<Result<Vec<_>>>()? {
            all_records.extend(records.into_iter().map(|record| Record { split: split.clone(), ..record }));
        }
        Ok(all_records)
    }

    pub(super) fn read_text(&self, name: &str) -> Result<String> {
        read_text(&self.directory.join(name))
    }
}

impl CorpusFile<'_> {
    /// Returns the component at index `depth` of the relative path.
    pub(super) fn get_path_component(&self, depth: usize) -> &str {
        self.name.split('/').nth(depth).unwrap_or_default()
    }

    /// Returns the file name without the extension.
    pub(super) fn get_stem(&self) -> &str {
        self.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// Returns the normalised split name of the path component at index `depth`.
    pub(super) fn get_split(&self, depth: usize) -> Option<String> {
        Some(normalize_split_name(self.get_path_component(depth)))
    }

    /// Reads the file as UTF-8, falling back to Latin-1. Reuters and the BBC corpus each have one Latin-1 file.
    pub(super) fn read_text(&self) -> Result<String> {
        let bytes = fs::read(self.path).map_err(Error::io(self.path))?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| encoding_rs::mem::decode_latin1(error.as_bytes()).into_owned()))
    }

    /// Parses the file as XML and applies `convert` to the root element.
    pub(super) fn read_xml<T>(&self, convert: impl FnOnce(XmlElement) -> Result<T>) -> Result<T> {
        xml::read_root(&self.read_text()?, self.path.display(), convert)
    }

    pub(super) fn make_error(&self, message: impl ToString) -> Error {
        Error::input(self.path.display(), None, message)
    }
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).map_err(|error| Error::input(path.display(), None, error))
}
