//! The output directory. Only generated files are overwritten, and files of two results are never mixed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::Value;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::result_kind::ResultKind;
use crate::files::{
    CHECKSUM_MANIFEST_NAME, RESULT_FILE_NAMES, StagedFile, list_generated_files, read_checksum_manifest,
    write_atomically,
};
use crate::{Error, Result};

/// A directory for results. An existing file is overwritten only if ablate generated it and it is unmodified.
#[derive(Clone, Debug)]
pub struct OutputDirectory {
    path: PathBuf,
    /// Whether a scorecard may replace another kind of result, or the reverse.
    force: bool,
    /// Text that identifies a generated file, in a directory whose files are copied without the checksum manifest.
    marker: Option<&'static str>,
}

/// A set of staged files that have not yet replaced the existing files.
pub(super) struct StagedWrite {
    directory: OutputDirectory,
    obsolete_paths: Vec<PathBuf>,
    staged_files: Vec<StagedFile>,
    /// The entries of the checksum manifest after the commit.
    checksum_manifest: BTreeSet<String>,
}

impl OutputDirectory {
    /// Returns the output directory at `path`, which is created on the first write.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), force: false, marker: None }
    }

    /// If `force` is set, a scorecard may replace an experiment's result, or the reverse.
    /// Files that were modified, or that ablate did not generate, are still never overwritten.
    pub fn with_force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Also treats each file that contains `marker` as generated.
    pub(crate) fn with_marker(self, marker: &'static str) -> Self {
        Self { marker: Some(marker), ..self }
    }

    /// Fails if a scorecard would delete another kind of result or the reverse, unless `force` is set.
    pub(crate) fn check_result_kind(&self, kind: ResultKind) -> Result<()> {
        let path = self.path.join(RESULT_FILE_NAMES[0]);
        // Any other file with this name is rejected by `check_overwrite`.
        match fs::read_to_string(&path).ok().and_then(|json| ResultKind::from_json(&json)) {
            Some(existing) if existing != kind && [existing, kind].contains(&ResultKind::Scorecard) && !self.force => {
                let message = format!(
                    "the file contains the result of {existing}, which the result of {kind} would overwrite; choose another --out, or add --force"
                );
                Err(Error::input(path.display(), None, message))
            }
            _ => Ok(()),
        }
    }

    /// Returns the subdirectory `name`, with the same options.
    pub fn join(&self, name: &str) -> Self {
        Self { path: self.path.join(name), ..self.clone() }
    }

    /// Fails if any of `names` is an existing file that ablate did not generate or that was modified.
    pub fn check_overwrite<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let checksum_manifest = self.read_manifest()?;
        for name in names {
            let path = self.path.join(name);
            if self.is_generated_file(name, &checksum_manifest).map_err(Error::io(&path))? == Some(false) {
                let message = "cannot overwrite a file that ablate did not write or that has been edited; move it or choose another directory";
                return Err(Error::input(path.display(), None, message));
            }
        }
        Ok(())
    }

    /// Writes all `files` (name and content), or none if one would overwrite a user's file or the disk is full.
    pub fn write_files(&self, files: &[(&str, String)]) -> Result<()> {
        commit_staged_writes(vec![self.stage_files(files, &[])?])
    }

    /// Writes `files` like [`Self::write_files`], and removes the remaining files of the previous result.
    pub(crate) fn write_result(&self, files: &[(&str, String)]) -> Result<()> {
        let mut staged_writes = vec![self.stage_files(files, &RESULT_FILE_NAMES)?];
        staged_writes.extend(self.stage_subdirectory_removals(&[])?);
        commit_staged_writes(staged_writes)
    }

    /// If the existing result is an overview, schedules the generated files in its runs' subdirectories for removal,
    /// except in `retained_names`. A subdirectory that now holds another result is skipped.
    pub(super) fn stage_subdirectory_removals(&self, retained_names: &[String]) -> Result<Vec<StagedWrite>> {
        let overview = self.read_result_json();
        let find_stale_directory = |run: &Value| {
            let name = run["directory"].as_str()?;
            let is_child = Path::new(name).file_name() == Some(name.as_ref());
            let is_stale = is_child && !retained_names.iter().any(|retained_name| retained_name == name);
            let directory = is_stale.then(|| self.join(name))?;
            (directory.read_result_json()["signature"] == run["signature"]).then_some(directory)
        };
        let directories = overview["tasks"].as_array().into_iter().flatten().filter_map(find_stale_directory);
        directories.map(|directory| directory.stage_files(&[], &RESULT_FILE_NAMES)).collect()
    }

    /// Returns the JSON of the existing result, or null if it is missing or invalid.
    fn read_result_json(&self) -> Value {
        let bytes = fs::read(self.path.join(RESULT_FILE_NAMES[0])).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Writes exported texts, and removes those of an earlier export, which would be read as part of this one.
    pub(crate) fn write_export(&self, files: &[(&str, String)]) -> Result<()> {
        let generated = list_generated_files(&self.path)?;
        let has_result = generated.iter().any(|name| name == RESULT_FILE_NAMES[0]);
        let is_exported = |name: &&str| name.ends_with(".txt") && !(has_result && RESULT_FILE_NAMES.contains(name));
        if let Some((name, _)) = files.iter().find(|(name, _)| !is_exported(name)) {
            let message = "cannot overwrite a file of an existing result; choose another --out";
            return Err(Error::input(self.path.join(name).display(), None, message));
        }
        let previous_names: Vec<&str> = generated.iter().map(String::as_str).filter(is_exported).collect();
        self.check_overwrite(previous_names.iter().copied())?;
        commit_staged_writes(vec![self.stage_files(files, &previous_names)?])
    }

    /// Stages `files`, and schedules the generated files among `outdated` for removal.
    pub(super) fn stage_files(&self, files: &[(&str, String)], outdated: &[&str]) -> Result<StagedWrite> {
        let names = || files.iter().map(|(name, _)| *name);
        self.check_overwrite(names())?;
        if outdated.contains(&RESULT_FILE_NAMES[0]) {
            let json = files.iter().find(|(name, _)| *name == RESULT_FILE_NAMES[0]);
            self.check_result_kind(
                json.and_then(|(_, json)| ResultKind::from_json(json)).unwrap_or(ResultKind::Experiment),
            )?;
        }
        let old_manifest = self.read_manifest()?;
        let is_generated = |name: &&str| matches!(self.is_generated_file(name, &old_manifest), Ok(Some(true)));
        let removed_names: Vec<&str> = names().chain(outdated.iter().copied().filter(is_generated)).collect();
        let stage_file = |(name, content): &(&str, String)| StagedFile::new(self.path.join(name), content.as_bytes());
        let staged_files = files.iter().map(stage_file).collect::<Result<_>>()?;

        let mut checksum_manifest: BTreeSet<String> =
            files.iter().map(|(name, content)| format_manifest_entry(name, xxh3_128(content.as_bytes()))).collect();
        if !files.is_empty() {
            // The manifest lists both versions during the commit, so that an interrupted run can be retried.
            self.write_manifest(&(&old_manifest | &checksum_manifest))?;
        }
        let (obsolete_paths, removed_names) =
            (removed_names.iter().map(|name| self.path.join(name)).collect(), BTreeSet::from_iter(&removed_names));
        checksum_manifest.extend(
            old_manifest
                .iter()
                .filter(|line| line.split_once(' ').is_none_or(|entry| !removed_names.contains(&entry.1)))
                .cloned(),
        );
        Ok(StagedWrite { directory: self.clone(), obsolete_paths, staged_files, checksum_manifest })
    }

    /// Returns whether the file `name` is generated and unmodified, or `None` if it does not exist.
    fn is_generated_file(&self, name: &str, checksum_manifest: &BTreeSet<String>) -> io::Result<Option<bool>> {
        let path = self.path.join(name);
        let Some(metadata) = ignore_not_found(fs::symlink_metadata(&path))? else { return Ok(None) };
        if !metadata.is_file() {
            return Ok(Some(false));
        }
        let has_marker = match self.marker {
            Some(marker) => String::from_utf8_lossy(&fs::read(&path)?).contains(marker),
            None => false,
        };
        Ok(Some(has_marker || checksum_manifest.contains(&format_manifest_entry(name, compute_file_digest(&path)?))))
    }

    fn read_manifest(&self) -> Result<BTreeSet<String>> {
        read_checksum_manifest(&self.path).map(BTreeSet::from_iter)
    }

    fn write_manifest(&self, checksum_manifest: &BTreeSet<String>) -> Result<()> {
        write_atomically(
            &self.path.join(CHECKSUM_MANIFEST_NAME),
            checksum_manifest.iter().map(|line| line.clone() + "\n").collect::<String>().as_bytes(),
        )
    }
}

/// Removes every obsolete file before committing any staged file. The first file is removed first and committed last.
pub(super) fn commit_staged_writes(mut staged_writes: Vec<StagedWrite>) -> Result<()> {
    for path in staged_writes.iter().flat_map(|staged_write| &staged_write.obsolete_paths) {
        ignore_not_found(fs::remove_file(path)).map_err(Error::io(path))?;
    }
    staged_writes
        .iter_mut()
        .flat_map(|staged_write| staged_write.staged_files.drain(..))
        .rev()
        .try_for_each(StagedFile::commit)?;
    let mut modified_writes = staged_writes.iter().filter(|staged_write| !staged_write.obsolete_paths.is_empty());
    modified_writes.try_for_each(|staged_write| staged_write.directory.write_manifest(&staged_write.checksum_manifest))
}

fn compute_file_digest(path: &Path) -> io::Result<u128> {
    // Windows cannot replace a file that is open in a spreadsheet. Opening it for writing detects that early.
    let mut file = BufReader::new(File::options().read(true).write(cfg!(windows)).open(path)?);
    let mut hasher = Xxh3::new();
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hasher.digest128())
}

fn format_manifest_entry(name: &str, digest: u128) -> String {
    format!("{digest:032x} {name}")
}

fn ignore_not_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make_result_files(version: &str) -> Vec<(&str, String)> {
        RESULT_FILE_NAMES[..3].iter().map(|&name| (name, version.to_owned())).collect()
    }

    #[test]
    fn write_result_after_interruption_never_mixes_versions_and_can_be_retried() {
        let temp_directory = tempfile::tempdir().unwrap();
        let output_directory = OutputDirectory::new(temp_directory.path());
        let read_contents = || {
            RESULT_FILE_NAMES[..3]
                .iter()
                .map(|name| fs::read_to_string(temp_directory.path().join(name)).unwrap_or_default())
        };
        output_directory.write_result(&make_result_files("old")).unwrap();
        drop(output_directory.stage_files(&make_result_files("new"), &RESULT_FILE_NAMES).unwrap());
        assert!(read_contents().eq(["old"; 3]));
        assert_eq!(fs::read_dir(temp_directory.path()).unwrap().count(), 4);

        let mut staged_write = output_directory.stage_files(&make_result_files("new"), &RESULT_FILE_NAMES).unwrap();
        // A staged file cannot be renamed over a directory, so the commit fails halfway.
        staged_write.staged_files[1] = StagedFile::new(temp_directory.path().join("folder"), b"").unwrap();
        fs::create_dir(temp_directory.path().join("folder")).unwrap();
        commit_staged_writes(vec![staged_write]).unwrap_err();
        assert!(read_contents().eq(["", "", "new"]));

        output_directory.write_result(&make_result_files("next")).unwrap();
        assert!(read_contents().eq(["next"; 3]));
    }
}
