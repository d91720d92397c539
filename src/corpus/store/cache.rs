//! The cache entry of one dataset. It is created atomically, after the digest of its files is verified.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::corpus::directory::list_files_recursively;
use crate::corpus::manifest::UpstreamSource;
use crate::{Error, Result};

/// A dataset's directory, and the files in it that the manifest lists.
pub(super) struct FileListing {
    pub directory: PathBuf,
    pub files: Vec<(String, PathBuf)>,
}

impl FileListing {
    /// Lists the files of `upstream` in `directory`.
    pub(super) fn read(directory: PathBuf, upstream: &UpstreamSource) -> Result<Self> {
        let is_listed = upstream.compile_file_filter();
        let files = list_files_recursively(&directory)?.into_iter().filter(|(name, _)| is_listed(name)).collect();
        Ok(Self { directory, files })
    }

    pub(super) fn has_size(&self, upstream: &UpstreamSource) -> bool {
        let sizes = self.files.iter().map(|(_, path)| Some(path.metadata().ok()?.len()));
        sizes.sum::<Option<u64>>() == Some(upstream.bytes)
    }

    pub(super) fn has_digest(&self, upstream: &UpstreamSource) -> bool {
        self.compute_digest().is_ok_and(|digest| digest == upstream.sha256)
    }

    /// Returns the SHA-256 of the `sha256sum` output for the files.
    fn compute_digest(&self) -> Result<String> {
        let format_line = |(name, path): &(String, PathBuf)| {
            Ok(format!("{}  {name}\n", compute_file_sha256(path).map_err(Error::io(path))?))
        };
        Ok(compute_sha256(self.files.iter().map(format_line).collect::<Result<String>>()?.as_bytes()))
    }
}

pub(super) struct DatasetCache<'a> {
    root: PathBuf,
    upstream: &'a UpstreamSource,
}

impl<'a> DatasetCache<'a> {
    pub(super) fn new(root: &Path, upstream: &'a UpstreamSource) -> Self {
        Self { root: root.join("datasets"), upstream }
    }

    /// Returns the directory of the cache entry. Its name includes the digest, so each version has its own directory.
    pub(super) fn get_directory(&self) -> PathBuf {
        self.root.join(format!("{}-{}", self.upstream.archive, &self.upstream.sha256[..12]))
    }

    /// Returns the directory for incomplete downloads.
    pub(super) fn get_staging_directory(&self) -> PathBuf {
        self.get_directory().with_extension("download")
    }

    /// Returns the cached files if they match the manifest.
    pub(super) fn find_verified(&self) -> Option<FileListing> {
        let listing = FileListing::read(self.get_directory(), self.upstream)
            .ok()
            .filter(|listing| listing.has_size(self.upstream))?;
        // An encoder is large, and the resolver that opens it checks a faster digest of its own.
        (self.upstream.hub || listing.has_digest(self.upstream)).then_some(listing)
    }

    /// Calls `write` with an empty directory, verifies the files and moves them into the cache. `origin` identifies
    /// their source in error messages.
    pub(super) fn populate(&self, origin: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<FileListing> {
        fs::create_dir_all(&self.root).map_err(Error::io(&self.root))?;
        let directory = self.get_directory();
        // The OS releases the lock if this process dies, and the next process removes the partial directory.
        let lock_path = directory.with_extension("lock");
        let lock = File::create(&lock_path).map_err(Error::io(&lock_path))?;
        lock.lock().map_err(Error::io(&lock_path))?;
        if let Some(listing) = self.find_verified() {
            return Ok(listing);
        }
        let partial = directory.with_extension("partial");
        remove_directory(&partial)?;
        fs::create_dir(&partial).map_err(Error::io(&partial))?;
        if let Err(error) = write(&partial).and_then(|()| self.verify_digest(&partial, origin)) {
            remove_directory(&partial)?;
            return Err(error);
        }
        remove_directory(&directory)?;
        fs::rename(&partial, &directory).map_err(Error::io(&directory))?;
        FileListing::read(directory, self.upstream)
    }

    fn verify_digest(&self, directory: &Path, origin: &str) -> Result<()> {
        let actual = FileListing::read(directory.to_owned(), self.upstream)?.compute_digest()?;
        let expected = &self.upstream.sha256;
        if actual != *expected {
            return Err(Error::Data(format!(
                "{origin} is corrupt or a different version: expected digest {expected}, found {actual}"
            )));
        }
        Ok(())
    }
}

pub(super) fn compute_sha256(bytes: &[u8]) -> String {
    format_hex(&Sha256::digest(bytes))
}

fn compute_file_sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let byte_count @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..byte_count]);
    }
    Ok(format_hex(&hasher.finalize()))
}

fn format_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(super) fn remove_directory(directory: &Path) -> Result<()> {
    match fs::remove_dir_all(directory) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(directory)(error)),
        _ => Ok(()),
    }
}
