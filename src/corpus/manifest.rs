//! The metadata of the named datasets, loaded from `datasets/*.toml`.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::{Error, Result};

/// The metadata of a named dataset.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The name that selects the dataset.
    #[serde(skip)]
    pub name: String,
    /// A one-line description of the content.
    pub description: String,
    /// The licence terms.
    pub licence: String,
    /// The authors and the citation.
    pub credit: String,
    /// Whether the licence allows an automatic download on first use, without `data fetch`.
    pub open: bool,
    /// The supported tasks, with `score` for gold chains and `train` for models.
    #[serde(default)]
    pub tasks: Vec<String>,
    /// The split names that are valid in `NAME:SPLIT`.
    #[serde(default)]
    pub splits: Vec<String>,
    /// The classes that the benchmark evaluates, if they are a subset of the labels.
    #[serde(default)]
    pub classes: Vec<String>,
    /// `None` for word lists and test cases, which contain no documents.
    pub(super) reader: Option<CorpusReader>,
    /// `None` for the sample, which is built in.
    pub(super) upstream: Option<UpstreamSource>,
}

/// The value of a manifest's `reader`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum CorpusReader {
    Acter,
    Bbc,
    DucCtr,
    DucKeyphrases,
    EcbPlus,
    FairytaleQa,
    Gap,
    Gum,
    Inspec,
    Kwdlc,
    Litbank,
    NewsWriters,
    Ontogum,
    PhoneReviews,
    Reuters,
    Rte,
    Rucoco,
    Rucor,
    Treebank,
    UsatodayCnn,
    Wac,
    Winobias,
}

/// The download source of a dataset, and the expected size and checksum of its files.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct UpstreamSource {
    /// The name of the archive in a mirror, which several datasets may share.
    #[serde(skip)]
    pub archive: String,
    /// Whether the repository is on the Hugging Face hub instead of GitHub. A mirror need not contain it.
    #[serde(default)]
    pub hub: bool,
    /// The repository, as `owner/name`.
    pub repository: String,
    pub commit: String,
    /// The files to download from the repository. If empty, the repository archive is downloaded.
    #[serde(default)]
    pub download: Vec<String>,
    /// The values of `{stem}` in `download`. Each value yields one path.
    #[serde(default)]
    pub stems: Vec<String>,
    /// Archives among those files, to unpack in this order.
    #[serde(default)]
    pub unpack: Vec<NestedArchive>,
    /// The path of the same files in NLTK's data, as a directory or with `.zip` appended.
    pub nltk: Option<String>,
    /// The files that are read, as globs in which `*` does not match `/`.
    pub files: Vec<String>,
    /// Globs for files that match `files` but are excluded.
    #[serde(default)]
    pub except: Vec<String>,
    /// The total size of the files that are read.
    pub bytes: u64,
    /// The SHA-256 of the `sha256sum` output for those files, sorted bytewise by path.
    pub sha256: String,
}

/// An archive within a download.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NestedArchive {
    pub file: String,
    /// If set, all members are extracted into this directory, and their own directories are dropped.
    pub into: Option<String>,
}

impl Manifest {
    /// Returns the URL of the pinned commit, or `None` for a built-in dataset.
    pub fn format_url(&self) -> Option<String> {
        let UpstreamSource { hub, repository, commit, .. } = self.upstream.as_ref()?;
        Some(format!("https://{}/{repository}/tree/{commit}", if *hub { "huggingface.co" } else { "github.com" }))
    }

    /// Formats the licence and credit as indented lines, to be shown before a download.
    pub(crate) fn format_licence_terms(&self) -> String {
        format!("  licence: {}\n  credit:  {}", self.licence, self.credit)
    }

    /// Describes the download size, or returns `None` for a built-in dataset.
    pub(crate) fn describe_size(&self) -> Option<String> {
        self.upstream.as_ref().map(UpstreamSource::describe_size)
    }

    /// Returns the total size of the unpacked files, or `None` for a built-in dataset.
    pub fn get_size_bytes(&self) -> Option<u64> {
        self.upstream.as_ref().map(|upstream| upstream.bytes)
    }
}

impl UpstreamSource {
    /// Returns a predicate that accepts the relative paths that match `files` and do not match `except`.
    pub(super) fn compile_file_filter(&self) -> impl Fn(&str) -> bool + use<> {
        let (included, excluded) = (compile_globs(&self.files), compile_globs(&self.except));
        move |path| included.is_match(path) && !excluded.is_match(path)
    }

    /// Returns the paths in `download`, with `{stem}` expanded.
    pub(super) fn list_downloads(&self) -> impl Iterator<Item = String> {
        self.download.iter().flat_map(|path| match path.contains("{stem}") {
            true => self.stems.iter().map(|stem| path.replace("{stem}", stem)).collect(),
            false => vec![path.clone()],
        })
    }

    /// Returns the size of the download, which is not known if it is an archive.
    pub(super) fn get_download_bytes(&self) -> Option<u64> {
        (!self.download.is_empty() && self.unpack.is_empty()).then_some(self.bytes)
    }

    pub(super) fn describe_size(&self) -> String {
        let size = format!("{:.1} MB", (self.bytes as f64 / 1e6).max(0.1));
        match self.get_download_bytes() {
            Some(_) => size,
            None if self.download.is_empty() => format!("{size}, taken from an archive of the whole repository"),
            None => format!("{size} once unpacked"),
        }
    }
}

/// Compiles the `patterns` of a manifest or a reader. `*` does not match `/`.
pub(super) fn compile_globs(patterns: &[impl AsRef<str>]) -> GlobSet {
    let globs = patterns.iter().map(|pattern| GlobBuilder::new(pattern.as_ref()).literal_separator(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).expect("the built-in patterns are valid")
}

macro_rules! embed {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../datasets/", $name, ".toml")))),*] };
}

const MANIFEST_SOURCES: &[(&str, &str)] = &embed!(
    "sample" "duc-ctr" "usatoday-cnn" "news-writer-summaries" "inspec" "duc2001-keyphrases" "acter-en" "reuters" "bbc"
    "rte" "rte1" "rte2" "rte3" "fairytaleqa" "gum" "ontogum" "gum-full" "litbank" "gap" "winobias" "ud-ewt"
    "ja-wac" "ja-kwdlc" "ja-synonyms"
    "ru-rucoco" "ru-rucor" "ru-phone-reviews" "ru-ud-taiga" "ru-ud-taiga-train" "ru-ud-gsd" "ru-spellrueval"
    "ecbplus" "gaze-it-annotation" "gaze-geco-trt" "gaze-geco-measures"
    "wordnet" "ssa-names" "gendered-words" "bergsma-lin-gender" "stopwords" "porter_test" "conll-scorer-tests"
    "roberta-base" "distilroberta-base" "all-minilm-l6-v2"
);

/// Returns the manifests of all named datasets, grouped by task.
pub fn list_manifests() -> &'static [Manifest] {
    static MANIFESTS: LazyLock<Vec<Manifest>> =
        LazyLock::new(|| MANIFEST_SOURCES.iter().map(|(name, _)| parse_manifest(name)).collect());
    &MANIFESTS
}

/// Returns the manifest of the dataset `name`, ignoring case.
pub fn get_manifest(name: &str) -> Result<&'static Manifest> {
    let matching = list_manifests().iter().find(|manifest| manifest.name.eq_ignore_ascii_case(name));
    matching.ok_or_else(|| Error::unknown("dataset", name, list_manifests().iter().map(|manifest| &manifest.name)))
}

/// Parses the embedded manifest `name`. A manifest with `extends` inherits its unset keys from that base manifest.
fn parse_manifest(name: &str) -> Manifest {
    let parse_table = |name: &str| -> toml::Table {
        let (_, source) = MANIFEST_SOURCES.iter().find(|(known, _)| *known == name).expect("the manifest is listed");
        source.parse().expect("manifests are TOML")
    };
    let mut keys = parse_table(name);
    let extends = keys.remove("extends");
    let base = extends.as_ref().and_then(toml::Value::as_str);
    let keys: toml::Table = base.map(parse_table).into_iter().flatten().chain(keys).collect();
    let mut manifest: Manifest = keys.try_into().expect("manifests have the keys of `Manifest`");
    manifest.name = name.to_owned();
    if let Some(upstream) = &mut manifest.upstream {
        upstream.archive = base.unwrap_or(name).to_owned();
    }
    manifest
}
