//! Atomic file writes, so that an interruption or a full disk never leaves a partial file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::{Error, Result};

/// The name of the file that lists the digest and name of each generated file in an output directory.
pub(crate) const CHECKSUM_MANIFEST_NAME: &str = ".ablate-written";

/// The names of all files that a result may have. The presence of the first marks the result as complete.
pub(crate) const RESULT_FILE_NAMES: [&str; 7] =
    ["result.json", "items.csv", "report.txt", "curve.svg", "report.html", "report.md", "report.tex"];

/// Returns the lines of [`CHECKSUM_MANIFEST_NAME`] in `directory`, each a digest, a space and a file name. The list is
/// empty if the manifest does not exist.
pub(crate) fn read_checksum_manifest(directory: &Path) -> Result<Vec<String>> {
    match fs::read_to_string(directory.join(CHECKSUM_MANIFEST_NAME)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        text => Ok(text.map_err(Error::io(directory))?.lines().map(str::to_owned).collect()),
    }
}

/// Returns the file names in [`read_checksum_manifest`]. A name with a directory component is skipped.
pub(crate) fn list_generated_files(directory: &Path) -> Result<Vec<String>> {
    let lines = read_checksum_manifest(directory)?;
    let names = lines.iter().filter_map(|line| Some(line.split_once(' ')?.1));
    Ok(names.filter(|name| Path::new(name).file_name() == Some(name.as_ref())).map(str::to_owned).collect())
}

/// Atomically replaces `path` with `bytes`, creating its directory if needed. A replaced file keeps its permissions.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let file = write_temporary_sibling(path, bytes)?;
        // A network file system may not report a full disk until the data is synced.
        file.as_file().sync_data()?;
        Ok(file.into_temp_path().persist(path)?)
    };
    write().map_err(Error::io(path))
}

/// A completely written temporary file. It is deleted if it is dropped before [`StagedFile::commit`].
pub(crate) struct StagedFile {
    temporary_path: TempPath,
    path: PathBuf,
}

impl StagedFile {
    /// Writes `bytes` to a temporary file in the directory of `path`, without syncing it to disk.
    pub(crate) fn new(path: PathBuf, bytes: &[u8]) -> Result<Self> {
        Ok(Self {
            temporary_path: write_temporary_sibling(&path, bytes).map_err(Error::io(&path))?.into_temp_path(),
            path,
        })
    }

    /// Atomically renames the temporary file to its target path.
    pub(crate) fn commit(self) -> Result<()> {
        self.temporary_path.persist(&self.path).map_err(|error| Error::io(self.path)(error.into()))
    }
}

fn write_temporary_sibling(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let directory = path.parent().filter(|directory| *directory != "").unwrap_or(Path::new("."));
    fs::create_dir_all(directory)?;
    // `make_in` creates the file with the default permissions, whereas `tempfile_in` would restrict it to its owner.
    let mut file =
        tempfile::Builder::new().prefix(".ablate-draft-").make_in(directory, |path| File::create_new(path))?;
    // Permissions are set before the write, so that the content of a private file is never readable by others.
    if let Some(replaced) = fs::metadata(path).ok().filter(fs::Metadata::is_file) {
        file.as_file().set_permissions(replaced.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// Returns a digest of the bytes of the file at `path`, or of the relative paths and bytes of all files below a directory.
pub(crate) fn compute_content_digest(path: &Path) -> Result<u64> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| Error::input(path.display(), None, error))?;
        if entry.file_type().is_file() {
            hasher.update(entry.path().strip_prefix(path).unwrap_or(path).as_os_str().as_encoded_bytes());
            let copied = fs::File::open(entry.path()).and_then(|mut file| std::io::copy(&mut file, &mut hasher));
            let byte_count = copied.map_err(Error::io(entry.path()))?;
            hasher.update(&byte_count.to_le_bytes());
        }
    }
    Ok(hasher.digest())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn write_to_existing_file_keeps_permissions() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("result.json");
        let get_mode = || fs::metadata(&path).unwrap().permissions().mode() & 0o777;
        for mode in [0o600, 0o664, 0o444] {
            write_atomically(&path, b"old").unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
            write_atomically(&path, b"new").unwrap();
            assert_eq!(get_mode(), mode);
            StagedFile::new(path.clone(), b"newer").and_then(StagedFile::commit).unwrap();
            assert_eq!((get_mode(), fs::read(&path).unwrap()), (mode, b"newer".to_vec()));
        }
    }
}
