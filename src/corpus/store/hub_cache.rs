//! Models that Hugging Face's own clients have downloaded.

use std::fs;
use std::path::{Path, PathBuf};

use crate::corpus::manifest::UpstreamSource;

/// Returns each directory `models--OWNER--NAME/snapshots/COMMIT` of the repository, the pinned commit first. The others
/// count because a later commit often leaves the model's files as they were.
pub(super) fn list_snapshots(hub_cache_directory: &Path, upstream: &UpstreamSource) -> Vec<PathBuf> {
    let repository = format!("models--{}", upstream.repository.replace('/', "--"));
    // The hub redirects a model's older name, without an owner, to it, and its clients cache it under the name asked for.
    let alias = format!("models--{}", upstream.repository.rsplit('/').next().unwrap_or_default());
    let entries = [repository, alias].map(|name| fs::read_dir(hub_cache_directory.join(name).join("snapshots")));
    let mut snapshots: Vec<PathBuf> =
        entries.into_iter().flatten().flatten().flatten().map(|entry| entry.path()).collect();
    snapshots.sort_by_cached_key(|path| (!path.ends_with(&upstream.commit), path.clone()));
    snapshots
}
