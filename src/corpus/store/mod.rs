//! Dataset lookup by name or path, and caching of dataset files.

mod archive;
mod cache;
mod http;
mod hub_cache;
mod remote;

#[cfg(test)]
mod download_tests;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::cache::{DatasetCache, FileListing};
use self::remote::RemoteEndpoints;
use super::local::read_dataset;
use super::manifest::{UpstreamSource, get_manifest};
use super::spec::{BUILTIN_PREFIX, check_unambiguous, find_manifest, strip_builtin_prefix};
use super::{Dataset, Manifest, published, split};
use crate::{Context, Error, Result};

/// Loads datasets from local paths, the cache or their upstream repositories.
///
/// Files are taken from the cache, else the mirror, else NLTK's or Hugging Face's directories, else downloaded, and are
/// checked against the manifest's digest before they enter the cache.
#[derive(Clone, Debug)]
pub struct Store {
    context: Context,
    remote: RemoteEndpoints,
    /// Whether a name means the built-in dataset even if it is also a path.
    prefers_builtin: bool,
}

impl AsRef<Context> for Store {
    fn as_ref(&self) -> &Context {
        &self.context
    }
}

/// A local copy of a dataset outside the cache.
enum LocalCopy {
    Mirror(PathBuf),
    NltkZip(PathBuf),
    NltkDirectory(PathBuf),
}

impl Store {
    /// Returns the store that `context` describes. A store can be passed wherever a run takes its context.
    pub fn new(context: &Context) -> Self {
        Self { context: context.clone(), remote: RemoteEndpoints::new(&context.store_options), prefers_builtin: false }
    }

    /// Returns the store of [`Context::from_env`].
    pub fn from_env() -> Result<Self> {
        Ok(Self::new(&Context::from_env()))
    }

    /// Returns the context that the store was created with.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Returns this store with downloads disabled.
    pub fn into_offline(mut self) -> Self {
        self.context.store_options.offline = true;
        self
    }

    /// Returns the cache directory. Datasets use only its subdirectory `datasets`.
    pub fn get_cache_directory(&self) -> Result<&Path> {
        let directory = self.context.store_options.cache_directory.as_deref();
        directory.ok_or_else(|| Error::Usage("cannot determine the cache directory; set ABLATE_CACHE".to_owned()))
    }

    /// Returns the store for a job that also loads datasets of its own choice, whose names always mean the built-in
    /// ones. Fails if one of `user_specs` is both a name and a path.
    pub(crate) fn with_builtin_precedence<'a>(&self, user_specs: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        user_specs.into_iter().try_for_each(|spec| check_unambiguous(spec, Path::new("")))?;
        Ok(Self { prefers_builtin: true, ..self.clone() })
    }

    /// Loads the dataset for `spec`, which is `NAME` or `PATH` with an optional `:SPLIT`.
    /// A name that is also a path is an error: write `./NAME` or `builtin:NAME`.
    pub fn load(&self, spec: &str) -> Result<Dataset> {
        self.context.cancellation.check()?;
        if !self.prefers_builtin {
            check_unambiguous(spec, Path::new(""))?;
        }
        let name = strip_builtin_prefix(spec);
        let (path, split) = match split::parse_split_suffix(spec) {
            Some((path, split)) if Path::new(path).exists() => (path, Some(split)),
            _ => (spec, None),
        };
        let looks_like_path = path.contains(['/', '\\', '.']) || Path::new(path).exists();
        let read_options = &self.context.read_options;
        let dataset = self.context.install(|| match find_manifest(spec) {
            Ok(manifest) => {
                let mut dataset = self.load_builtin(manifest, name.split_once(':').map(|(_, split)| split))?;
                dataset.notes.extend(read_options.list_document_options().map(|option| {
                    format!("{option} does not apply to the built-in dataset {name}, only to your own files")
                }));
                Ok(dataset)
            }
            Err(unknown) if spec.starts_with(BUILTIN_PREFIX) || !looks_like_path => Err(unknown),
            Err(_) => {
                filter_by_split(read_dataset(Path::new(path), read_options, self.get_cache_directory().ok())?, split)
            }
        })?;
        Ok(Dataset { name: name.to_owned(), ..dataset })
    }

    /// Like [`Store::load`], but also logs [`Dataset::summarize`] as a status line.
    pub(crate) fn load_and_log(&self, spec: &str) -> Result<Dataset> {
        self.load(spec).inspect(|dataset| self.context.log_status(&dataset.summarize()))
    }

    /// Returns the directory with the unpacked files of dataset `name`. An openly licensed dataset is downloaded if
    /// necessary.
    pub fn get_dataset_directory(&self, name: &str) -> Result<PathBuf> {
        let manifest = get_manifest(name)?;
        Ok(self.acquire_files(manifest, manifest.open)?.directory)
    }

    /// Like [`Store::get_dataset_directory`], but downloads regardless of the licence. The caller must show the user
    /// the licence terms.
    pub fn fetch(&self, name: &str) -> Result<PathBuf> {
        Ok(self.acquire_files(get_manifest(name)?, true)?.directory)
    }

    /// Returns whether dataset `name` is available without a download.
    pub fn is_fetched(&self, name: &str) -> bool {
        let is_available = |upstream| {
            self.get_cache_directory().is_ok_and(|root| DatasetCache::new(root, upstream).get_directory().is_dir())
                || self.find_local_copy(upstream).is_some()
                || self.list_hub_snapshots(upstream).next().is_some()
        };
        get_manifest(name).is_ok_and(|manifest| manifest.upstream.as_ref().is_none_or(is_available))
    }

    fn load_builtin(&self, manifest: &Manifest, requested_split: Option<&str>) -> Result<Dataset> {
        if manifest.upstream.is_none() {
            return filter_by_split(published::load_sample()?, requested_split);
        }
        let Some(reader) = manifest.reader else {
            return Err(Error::Usage(format!(
                "{} is not a corpus of documents: {}",
                manifest.name, manifest.description
            )));
        };
        let split = requested_split
            .map(|requested_split| split::select_split(requested_split, &manifest.splits, &manifest.name))
            .transpose()?;
        let FileListing { directory, files } = self.acquire_files(manifest, manifest.open)?;
        published::read_corpus(reader, manifest, &directory, files, split)
    }

    fn acquire_files(&self, manifest: &Manifest, may_download: bool) -> Result<FileListing> {
        let name = &manifest.name;
        let Some(upstream) = &manifest.upstream else {
            let directory = self.get_cache_directory()?.join("datasets").join(name);
            crate::files::write_atomically(&directory.join("sample.jsonl"), published::SAMPLE.as_bytes())?;
            return Ok(FileListing { directory, files: Vec::new() });
        };
        let cache = DatasetCache::new(self.get_cache_directory()?, upstream);
        let find_snapshot = || self.list_hub_snapshots(upstream).find(|listing| listing.has_digest(upstream));
        let was_cached = cache.get_directory().is_dir();
        if let Some(listing) = cache.find_verified().or_else(find_snapshot) {
            return Ok(listing);
        }
        if was_cached {
            let directory = cache.get_directory();
            self.context
                .warn(&format!("{}: the cached files were modified, so they are not used", directory.display()));
        }
        let result = match self.find_local_copy(upstream) {
            Some(local) => {
                cache.populate(&local.path().display().to_string(), |directory| local.unpack(upstream, directory))
            }
            None => self.check_download_allowed(manifest, upstream, may_download).and_then(|()| {
                cache.populate("the download", |directory| {
                    self.context.log_status(&format!("Downloading {name} ({}), once.", upstream.describe_size()));
                    self.remote.download(&self.context, upstream, &cache.get_staging_directory(), directory)
                })
            }),
        };
        self.context.cancellation.check()?;
        result.map_err(|error| Error::Fetch { name: name.clone(), message: error.to_string() })
    }

    fn check_download_allowed(&self, manifest: &Manifest, upstream: &UpstreamSource, may_download: bool) -> Result<()> {
        let (Manifest { name, licence, .. }, options) = (manifest, &self.context.store_options);
        Err(Error::Data(match options.mirror_directory.as_ref().filter(|_| !upstream.hub) {
            Some(mirror) => {
                format!(
                    "no {}.tar.xz in {}; add it, or unset ABLATE_MIRROR to download",
                    upstream.archive,
                    mirror.display()
                )
            }
            None if upstream.hub && options.hub_offline => {
                format!("not in a cache, and HF_HUB_OFFLINE is set; unset it and run `ablate data fetch {name}`")
            }
            None if options.offline => format!("not in the cache; run `ablate data fetch {name}`"),
            None if may_download => return Ok(()),
            None => format!("not openly licensed ({licence}); to download it, run `ablate data fetch {name}`"),
        }))
    }

    /// Returns the snapshots in Hugging Face's cache whose files have the total size of `upstream`.
    fn list_hub_snapshots(&self, upstream: &UpstreamSource) -> impl Iterator<Item = FileListing> {
        let directory = self.context.store_options.hub_cache_directory.iter().filter(|_| upstream.hub);
        let snapshots = directory.flat_map(|directory| hub_cache::list_snapshots(directory, upstream));
        snapshots
            .filter_map(|snapshot| FileListing::read(snapshot, upstream).ok())
            .filter(|listing| listing.has_size(upstream))
    }

    fn find_local_copy(&self, upstream: &UpstreamSource) -> Option<LocalCopy> {
        let mirrored = self
            .context
            .store_options
            .mirror_directory
            .iter()
            .map(|mirror| LocalCopy::Mirror(mirror.join(format!("{}.tar.xz", upstream.archive))));
        let packages = self
            .context
            .store_options
            .nltk_directories
            .iter()
            .filter_map(|root| Some(root.join(upstream.nltk.as_ref()?)));
        let in_nltk =
            packages.flat_map(|path| [LocalCopy::NltkZip(path.with_extension("zip")), LocalCopy::NltkDirectory(path)]);
        mirrored.chain(in_nltk).find(|local| local.path().exists())
    }
}

impl LocalCopy {
    fn path(&self) -> &Path {
        let (Self::Mirror(path) | Self::NltkZip(path) | Self::NltkDirectory(path)) = self;
        path
    }

    fn unpack(&self, upstream: &UpstreamSource, directory: &Path) -> Result<()> {
        match self {
            Self::Mirror(path) | Self::NltkZip(path) => {
                archive::unpack_archive(path, directory, |name| Some(name.to_owned()))
            }
            Self::NltkDirectory(path) => archive::copy_directory(path, &directory.join(&upstream.archive)),
        }
    }
}

fn filter_by_split(mut dataset: Dataset, requested_split: Option<&str>) -> Result<Dataset> {
    let Some(requested_split) = requested_split else { return Ok(dataset) };
    let splits: BTreeSet<_> = dataset.records.iter().filter_map(|record| record.split.clone()).collect();
    let splits = Vec::from_iter(splits);
    let split = split::select_split(requested_split, &splits, &dataset.name)?;
    dataset.records.retain(|record| record.split.as_deref() == Some(split));
    Ok(dataset)
}
