//! The files of `results/`. They are under version control, so each contains a marker that identifies it as generated.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::status::{TableStatus, TablesMode};
use crate::files::write_atomically;
use crate::report::OutputDirectory;
use crate::{Error, Result};

/// The last line of every generated file. It is a comment in both Markdown and SVG.
const GENERATED_MARKER: &str = "<!-- Written by `ablate tables`, which replaces any edit. -->";

pub(super) struct ResultsDirectory {
    directory: PathBuf,
    mode: TablesMode,
}

impl ResultsDirectory {
    pub(super) fn new(directory: PathBuf, mode: TablesMode) -> Self {
        Self { directory, mode }
    }

    pub(super) fn has_file(&self, file: &str) -> bool {
        self.directory.join(file).is_file()
    }

    /// Fails if writing `file` would overwrite a file that was not generated.
    pub(super) fn check_overwrite(&self, file: &str) -> Result<()> {
        match self.mode {
            TablesMode::Write => {
                OutputDirectory::new(&self.directory).with_marker(GENERATED_MARKER).check_overwrite([file])
            }
            TablesMode::Check => Ok(()),
        }
    }

    /// Writes `content` to `file`, or in [`TablesMode::Check`] compares them, and returns the status.
    pub(super) fn sync_file(&self, file: &str, content: &str) -> Result<TableStatus> {
        let new_text = format!("{}\n\n{GENERATED_MARKER}\n", content.trim_end());
        // Lines are compared, because a checkout may convert the line endings.
        match (self.read_file(file)?, self.mode) {
            (Some(old_text), _) if old_text.lines().eq(new_text.lines()) => Ok(TableStatus::Unchanged),
            (Some(old_text), TablesMode::Check) => Ok(TableStatus::Differs(
                1 + old_text
                    .lines()
                    .zip(new_text.lines())
                    .take_while(|(old_text, new_text)| old_text == new_text)
                    .count(),
            )),
            (None, TablesMode::Check) => Ok(TableStatus::Missing),
            (_, TablesMode::Write) => {
                self.check_overwrite(file)?;
                write_atomically(&self.directory.join(file), new_text.as_bytes()).map(|()| TableStatus::Written)
            }
        }
    }

    /// Returns the names of the pages and plots that contain [`GENERATED_MARKER`].
    pub(super) fn list_generated_files(&self) -> Result<Vec<String>> {
        let mut generated_files = Vec::new();
        for file in super::catalogue::list_files(&self.directory, &["md", "svg"])? {
            if self.read_file(&file)?.is_some_and(|text| text.contains(GENERATED_MARKER)) {
                generated_files.push(file);
            }
        }
        Ok(generated_files)
    }

    fn read_file(&self, file: &str) -> Result<Option<String>> {
        let path = self.directory.join(file);
        match fs::read(&path) {
            Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(path)(error)),
        }
    }
}
