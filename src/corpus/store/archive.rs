//! Archive extraction. Only regular files are written, and only under the destination directory.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::{Component, Path};

use flate2::read::GzDecoder;
use lzma_rust2::XzReader;

use crate::corpus::directory::list_files_recursively;
use crate::{Error, Result};

/// The maximum size of one download or one extracted archive.
pub(super) const MAX_DATASET_BYTES: u64 = 4 << 30;

/// A destination directory with a limit on the total size of the files written.
pub(super) struct ExtractionDirectory<'a> {
    directory: &'a Path,
    remaining_bytes: u64,
}

impl<'a> ExtractionDirectory<'a> {
    pub(super) fn new(directory: &'a Path) -> Self {
        Self { directory, remaining_bytes: MAX_DATASET_BYTES }
    }

    pub(super) fn write(&mut self, name: &str, content: impl Read) -> io::Result<()> {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(io::Error::other(format!(
                "the archive member {name:?} has a path outside the destination directory"
            )));
        }
        let path = self.directory.join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.directory))?;
        let copied =
            File::create(&path).and_then(|mut file| io::copy(&mut content.take(self.remaining_bytes + 1), &mut file));
        let written = copied.map_err(|error| describe_write_error(error, &path))?;
        self.remaining_bytes = self.remaining_bytes.checked_sub(written).ok_or_else(make_size_limit_error)?;
        Ok(())
    }
}

/// Adds `path` to a disk-full `error`, because the caller reports only the source, which is not the cause.
pub(super) fn describe_write_error(error: io::Error, path: &Path) -> io::Error {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            io::Error::other(format!("no disk space for {}; free space, or set ABLATE_CACHE", path.display()))
        }
        _ => error,
    }
}

pub(super) fn make_size_limit_error() -> io::Error {
    io::Error::other(format!("the size exceeds the limit of {} GiB", MAX_DATASET_BYTES >> 30))
}

/// Extracts a `.zip`, `.tar.gz` or `.tar.xz` `archive` into `directory`. `rename` returns each member's path, or `None`
/// to skip it.
pub(super) fn unpack_archive(archive: &Path, directory: &Path, rename: impl Fn(&str) -> Option<String>) -> Result<()> {
    let unpack = || {
        let file = BufReader::new(File::open(archive)?);
        match archive.extension().and_then(|extension| extension.to_str()) {
            Some("zip") => extract_zip(file, directory, rename),
            Some("xz") => extract_tar(XzReader::new(file, true), directory, rename),
            _ => extract_tar(GzDecoder::new(file), directory, rename),
        }
    };
    unpack().map_err(Error::io(archive))
}

pub(super) fn extract_tar(
    stream: impl Read,
    directory: &Path,
    rename: impl Fn(&str) -> Option<String>,
) -> io::Result<()> {
    let mut destination = ExtractionDirectory::new(directory);
    for member in tar::Archive::new(stream).entries()? {
        let member = member?;
        let name = rename(&String::from_utf8_lossy(&member.path_bytes()));
        if let Some(name) = name.filter(|_| member.header().entry_type().is_file()) {
            destination.write(&name, member)?;
        }
    }
    Ok(())
}

fn extract_zip(file: BufReader<File>, directory: &Path, rename: impl Fn(&str) -> Option<String>) -> io::Result<()> {
    let mut destination = ExtractionDirectory::new(directory);
    let mut archive = zip::ZipArchive::new(file)?;
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let name = rename(&member.name()?);
        if let Some(name) = name.filter(|_| member.is_file()) {
            destination.write(&name, member)?;
        }
    }
    Ok(())
}

pub(super) fn copy_directory(from: &Path, to: &Path) -> Result<()> {
    let mut destination = ExtractionDirectory::new(to);
    for (name, path) in list_files_recursively(from)? {
        File::open(&path).and_then(|file| destination.write(&name, file)).map_err(Error::io(&path))?;
    }
    Ok(())
}
