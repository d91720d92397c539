//! Downloading a dataset's files at their pinned commit.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use flate2::read::GzDecoder;

use super::archive;
use super::cache::{compute_sha256, remove_directory};
use super::http::HttpClient;
use crate::context::StoreOptions;
use crate::corpus::manifest::{NestedArchive, UpstreamSource};
use crate::{Context, Error, Result};

const MAX_CONNECTIONS: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct RemoteEndpoints {
    /// The base URL for single files.
    pub files: String,
    /// The base URL for repository archives.
    pub archives: String,
    /// The base URL of the Hugging Face hub.
    pub hub: String,
    /// The delay before the first retry of a request.
    pub initial_backoff: Duration,
}

/// One file to download.
struct FileTransfer {
    url: String,
    /// The path in the repository, or `None` for the repository archive.
    name: Option<String>,
    /// The temporary path of the file until all transfers are complete.
    staged_path: PathBuf,
}

impl RemoteEndpoints {
    pub(super) fn new(options: &StoreOptions) -> Self {
        Self {
            files: "https://raw.githubusercontent.com".to_owned(),
            archives: "https://github.com".to_owned(),
            hub: options.hub_endpoint.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/').to_owned(),
            initial_backoff: Duration::from_secs(1),
        }
    }

    /// Downloads the files of `upstream` into `directory`, in the layout of a mirror's archive. Data from a failed or
    /// interrupted download stays in `staging_directory`, from which the next download resumes.
    pub(super) fn download(
        &self,
        context: &Context,
        upstream: &UpstreamSource,
        staging_directory: &Path,
        directory: &Path,
    ) -> Result<()> {
        fs::create_dir_all(staging_directory).map_err(Error::io(staging_directory))?;
        let transfers = self.list_transfers(upstream, staging_directory);
        self.run_transfers(context, upstream, &transfers)?;
        // Complete files are removed even if they are corrupt, so that the next download starts from the beginning.
        let result = install_files(upstream, &transfers, directory);
        remove_directory(staging_directory).and(result)
    }

    fn list_transfers(&self, upstream: &UpstreamSource, staging_directory: &Path) -> Vec<FileTransfer> {
        let UpstreamSource { repository, commit, .. } = upstream;
        let make_transfer = |name: Option<String>| {
            let url = match &name {
                None => format!("{}/{repository}/archive/{commit}.tar.gz", self.archives),
                Some(name) if upstream.hub => format!("{}/{repository}/resolve/{commit}/{name}", self.hub),
                Some(name) => format!("{}/{repository}/{commit}/{name}", self.files),
            };
            let staged_path =
                staging_directory.join(&compute_sha256(name.as_deref().unwrap_or_default().as_bytes())[..16]);
            FileTransfer { url, name, staged_path }
        };
        match upstream.download.is_empty() {
            true => vec![make_transfer(None)],
            false => upstream.list_downloads().map(Some).map(make_transfer).collect(),
        }
    }

    fn run_transfers(&self, context: &Context, upstream: &UpstreamSource, transfers: &[FileTransfer]) -> Result<()> {
        let label = &upstream.archive;
        let token = context.store_options.hub_token.as_ref().filter(|_| upstream.hub);
        let client = HttpClient::new(context, self.hub.parse().ok().zip(token), self.initial_backoff);
        let total_bytes = upstream.get_download_bytes().unwrap_or(0);
        let progress = context.start_progress(&format!("downloading {label}"), total_bytes as usize);
        let run_transfer = |FileTransfer { url, staged_path, .. }: &FileTransfer| {
            let incomplete_path = staged_path.with_extension("incomplete");
            let staged_bytes =
                staged_path.metadata().or_else(|_| incomplete_path.metadata()).map_or(0, |metadata| metadata.len());
            progress.advance(staged_bytes as usize)?;
            if staged_path.is_file() {
                return Ok(());
            }
            client.download_file(url, &incomplete_path, &progress).map_err(|cause| {
                let hint = match upstream.hub {
                    true => format!("set ABLATE_ENCODERS to a directory that contains its files in {label}/"),
                    false => format!("set ABLATE_MIRROR to a directory that contains {label}.tar.xz"),
                };
                Error::Data(format!("could not download {url} ({cause}); try again, or {hint}"))
            })?;
            fs::rename(&incomplete_path, staged_path).map_err(Error::io(staged_path))
        };
        // These are not rayon's threads: the caller holds the cache's lock, which a stolen job could wait for.
        let next_index = AtomicUsize::new(0);
        let run_worker = || -> Result<()> {
            while let Some(transfer) = transfers.get(next_index.fetch_add(1, Ordering::Relaxed)) {
                run_transfer(transfer).inspect_err(|_| next_index.store(transfers.len(), Ordering::Relaxed))?;
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..MAX_CONNECTIONS.min(transfers.len())).map(|_| scope.spawn(run_worker)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("a download thread does not panic"))
        })
    }
}

/// Moves or unpacks the complete `transfers` into `directory`.
fn install_files(upstream: &UpstreamSource, transfers: &[FileTransfer], directory: &Path) -> Result<()> {
    let is_listed = upstream.compile_file_filter();
    let select_member = |member: &str| {
        let (_, name) = member.split_once('/')?;
        let is_notice = !name.contains('/') && (name.starts_with("LICENSE") || name.starts_with("README"));
        (is_listed(name) || is_notice).then(|| name.to_owned())
    };
    for FileTransfer { url, name, staged_path } in transfers {
        if let Some(name) = name {
            let path = directory.join(name);
            let parent = path.parent().unwrap_or(directory);
            fs::create_dir_all(parent).and_then(|()| fs::rename(staged_path, &path)).map_err(Error::io(&path))?;
        } else {
            File::open(staged_path)
                .and_then(|file| archive::extract_tar(GzDecoder::new(BufReader::new(file)), directory, select_member))
                .map_err(|error| Error::Data(format!("could not unpack {url} ({error})")))?;
        }
    }
    for NestedArchive { file, into } in &upstream.unpack {
        let container = directory.join(file);
        archive::unpack_archive(&container, directory, |member| match into {
            Some(into) => Some(format!("{into}/{}", member.rsplit('/').next()?)),
            None => Some(member.to_owned()),
        })?;
        fs::remove_file(&container).map_err(Error::io(&container))?;
    }
    Ok(())
}
