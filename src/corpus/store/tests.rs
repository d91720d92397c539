//! Tests of the download and cache code against a loopback server.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;
use tiny_http::{Header, Response, Server};

use super::cache::compute_sha256;
use super::*;
use crate::corpus::directory::list_files_recursively;
use crate::corpus::list_manifests;
use crate::corpus::manifest::NestedArchive;
use crate::files::write_atomically;

type ArchiveMembers = BTreeMap<String, Vec<u8>>;

pub(super) const CONTENT: &str = "The corpus.";

fn make_members(files: &[(&str, &str)]) -> ArchiveMembers {
    files.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec())).collect()
}

/// Packs `members` in the archive format given by the extension of `name`.
fn pack_archive(name: &str, members: &ArchiveMembers) -> Vec<u8> {
    if name.ends_with(".zip") {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for (name, bytes) in members {
            zip.start_file(name, options).unwrap();
            zip.write_all(bytes).unwrap();
        }
        return zip.finish().unwrap().into_inner();
    }
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    let tar = tar.into_inner().unwrap();
    if name.ends_with(".xz") {
        let mut xz = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
        xz.write_all(&tar).unwrap();
        return xz.finish().unwrap();
    }
    let mut gzip = GzEncoder::new(Vec::new(), Compression::none());
    gzip.write_all(&tar).unwrap();
    gzip.finish().unwrap()
}

/// A store with an empty cache, and a server that redirects every request before it answers.
struct StoreFixture {
    store: Store,
    directory: TempDir,
    server: Arc<Server>,
    response_count: Arc<AtomicUsize>,
}

impl StoreFixture {
    fn from_files(files: ArchiveMembers) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let response_count = Arc::new(AtomicUsize::new(0));
        let (listener, counter) = (server.clone(), response_count.clone());
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let response = match request.url().strip_prefix("/moved/").map(|path| files.get(path)) {
                    None => {
                        let location = Header::from_bytes("Location", format!("/moved{}", request.url())).unwrap();
                        Response::from_data([]).with_status_code(302).with_header(location)
                    }
                    Some(None) => Response::from_data([]).with_status_code(404),
                    Some(Some(bytes)) => {
                        counter.fetch_add(1, Ordering::SeqCst);
                        Response::from_data(bytes.clone())
                    }
                };
                request.respond(response).ok();
            }
        });
        let host = format!("http://{}", server.server_addr());
        let remote =
            RemoteEndpoints { files: host.clone(), archives: host.clone(), hub: host, initial_backoff: Duration::ZERO };
        let directory = tempfile::tempdir().unwrap();
        let mut store = Store { context: Default::default(), remote, prefers_builtin: false };
        store.context.store_options.cache_directory = Some(directory.path().join("cache"));
        Self { store, directory, server, response_count }
    }

    fn fetch_content(&self, manifest: &Manifest) -> Result<String> {
        Ok(fs::read_to_string(self.store.acquire_files(manifest, true)?.directory.join("toy/a.txt")).unwrap())
    }

    /// Asserts that fetching `manifest` fails with `message` and leaves only lock files and resumable downloads.
    fn assert_fetch_fails(&self, manifest: &Manifest, message: &str) {
        let error = self.fetch_content(manifest).unwrap_err().to_string();
        assert!(error.starts_with("dataset toy: ") && error.contains(message), "{error}");
        let remaining_files = list_files_recursively(self.directory.path()).unwrap();
        assert!(
            remaining_files.iter().all(|(name, _)| name.ends_with(".lock") || name.ends_with(".incomplete")),
            "{remaining_files:?}"
        );
    }

    fn get_response_count(&self) -> usize {
        self.response_count.load(Ordering::SeqCst)
    }
}

impl Drop for StoreFixture {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Returns the manifest of a dataset with the single file `toy/a.txt`, which is in the first of `containers`, if any.
pub(super) fn make_toy_manifest(download: &[&str], containers: &[(&str, Option<&str>)]) -> Manifest {
    let container =
        |&(file, into): &(&str, Option<&str>)| NestedArchive { file: file.into(), into: into.map(Into::into) };
    let upstream = UpstreamSource {
        archive: "toy".into(),
        hub: false,
        repository: "o/r".into(),
        commit: "c".into(),
        download: download.iter().map(ToString::to_string).collect(),
        stems: Vec::new(),
        unpack: containers.iter().map(container).collect(),
        nltk: Some("corpora/toy".into()),
        files: vec!["toy/*.txt".into()],
        except: vec!["toy/private*".into()],
        bytes: CONTENT.len() as u64,
        sha256: compute_sha256(format!("{}  toy/a.txt\n", compute_sha256(CONTENT.as_bytes())).as_bytes()),
    };
    Manifest { name: "toy".into(), upstream: Some(upstream), ..get_manifest("gap").unwrap().clone() }
}

fn make_single_file_fixture() -> (StoreFixture, Manifest) {
    (StoreFixture::from_files(make_members(&[("o/r/c/toy/a.txt", CONTENT)])), make_toy_manifest(&["toy/a.txt"], &[]))
}

#[test]
fn concurrent_fetches_download_redirected_file_once() {
    let (fixture, toy) = make_single_file_fixture();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(fixture.fetch_content(&toy).unwrap(), CONTENT));
        }
    });
    assert_eq!(fixture.get_response_count(), 1);
}

#[test]
fn fetch_repository_archive_extracts_only_listed_files_and_notices() {
    let files = [("r-c/toy/a.txt", CONTENT), ("r-c/toy/private.txt", "x"), ("r-c/big.bin", "x"), ("r-c/LICENSE", "x")];
    let fixture = StoreFixture::from_files(
        [("o/r/archive/c.tar.gz".into(), pack_archive(".tar.gz", &make_members(&files)))].into(),
    );
    let directory = fixture.store.acquire_files(&make_toy_manifest(&[], &[]), true).unwrap().directory;
    assert!(list_files_recursively(&directory).unwrap().iter().map(|(name, _)| name).eq(["LICENSE", "toy/a.txt"]));
}

#[test]
fn fetch_unpacks_nested_archives_and_flattens_directories() {
    let inner = pack_archive(".zip", &make_members(&[("any/a.txt", CONTENT), ("__MACOSX/any/._a.txt", "x")]));
    let fixture = StoreFixture::from_files(
        [("o/r/c/outer.tar.gz".into(), pack_archive(".gz", &[("x/inner.zip".into(), inner)].into()))].into(),
    );
    let toy = make_toy_manifest(&["outer.tar.gz"], &[("outer.tar.gz", None), ("x/inner.zip", Some("toy"))]);
    assert_eq!(fixture.fetch_content(&toy).unwrap(), CONTENT);
}

#[test]
fn fetch_fails_on_missing_or_modified_file() {
    let toy = make_toy_manifest(&["toy/a.txt"], &[]);
    StoreFixture::from_files(ArchiveMembers::new()).assert_fetch_fails(&toy, "404");
    StoreFixture::from_files(make_members(&[("o/r/c/toy/a.txt", "The corpse.")]))
        .assert_fetch_fails(&toy, "corrupt or a different version");
}

#[test]
fn fetch_repopulates_partial_or_corrupt_cache() {
    let (fixture, toy) = make_single_file_fixture();
    let directory =
        DatasetCache::new(fixture.store.get_cache_directory().unwrap(), toy.upstream.as_ref().unwrap()).get_directory();
    write_atomically(&directory.with_extension("partial").join("toy/b.txt"), b"left over").unwrap();
    assert_eq!(fixture.fetch_content(&toy).unwrap(), CONTENT);
    for edited in ["The", "The corpse."] {
        fs::write(directory.join("toy/a.txt"), edited).unwrap();
        assert_eq!(fixture.fetch_content(&toy).unwrap(), CONTENT);
    }
}

#[test]
fn fairytaleqa_file_filter_excludes_directory_of_all_stories() {
    let is_listed = get_manifest("fairytaleqa").unwrap().upstream.as_ref().unwrap().compile_file_filter();
    let directories = ["val", "all", "val/nested"];
    let actual = directories.map(|name| is_listed(&format!("data-by-train-split/section-stories/{name}/a-story.csv")));
    assert_eq!(actual, [true, false, false]);
}

#[test]
fn gum_downloads_two_files_for_each_document() {
    let upstream = get_manifest("ontogum").unwrap().upstream.as_ref().unwrap();
    let is_listed = upstream.compile_file_filter();
    assert_eq!(upstream.list_downloads().filter(|name| is_listed(name)).count(), 2 * 237 + 1);
    assert_eq!(upstream.describe_size(), "45.9 MB");
}

#[test]
fn unpack_rejects_paths_outside_destination_directory() {
    let archive = pack_archive(".zip", &make_members(&[("../../escaped.txt", "x"), ("toy/a.txt", CONTENT)]));
    let fixture = StoreFixture::from_files([("o/r/c/a.zip".into(), archive)].into());
    fixture.assert_fetch_fails(&make_toy_manifest(&["a.zip"], &[("a.zip", None)]), "outside the destination directory");

    let outside = fixture.directory.path().join("escaped.txt");
    for name in ["../escaped.txt", "a/../../escaped.txt", outside.to_str().unwrap()] {
        let tar = pack_archive(".xz", &make_members(&[("a", "x")]));
        let tar = lzma_rust2::XzReader::new(&tar[..], true);
        let error =
            archive::extract_tar(tar, &fixture.directory.path().join("inside"), |_| Some(name.to_owned())).unwrap_err();
        assert!(error.to_string().contains("outside the destination directory") && !outside.exists());
    }

    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(0);
    header.set_entry_type(tar::EntryType::Link);
    tar.append_link(&mut header, "twin", "../escaped.txt").unwrap();
    header.set_entry_type(tar::EntryType::Symlink);
    tar.append_link(&mut header, "link", "..").unwrap();
    header.set_entry_type(tar::EntryType::Regular);
    tar.append_data(&mut header, "link/escaped.txt", &[][..]).unwrap();
    let inside = fixture.directory.path().join("inside");
    archive::extract_tar(&tar.into_inner().unwrap()[..], &inside, |name| Some(name.to_owned())).unwrap();
    assert!(inside.join("link/escaped.txt").exists() && !inside.join("twin").exists() && !outside.exists());
}

#[test]
fn write_suggests_ablate_cache_on_storage_full_error() {
    struct StorageFullReader;
    impl std::io::Read for StorageFullReader {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::ErrorKind::StorageFull.into())
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let error = archive::ExtractionDirectory::new(directory.path()).write("a.txt", StorageFullReader).unwrap_err();
    assert!(error.to_string().ends_with("a.txt; free space, or set ABLATE_CACHE"), "{error}");
}

#[test]
fn load_restricted_corpus_requires_explicit_fetch() {
    let fixture = StoreFixture::from_files(ArchiveMembers::new());
    assert!(!fixture.store.is_fetched("duc-ctr"));
    assert!(fixture.store.load("duc-ctr:test").unwrap_err().to_string().ends_with("run `ablate data fetch duc-ctr`"));
    assert!(fixture.store.fetch("duc-ctr").unwrap_err().to_string().contains("404"));
    assert!(fixture.store.load("gap").unwrap_err().to_string().contains("404"));
}

#[test]
fn fetch_with_mirror_sends_no_requests() {
    let (mut fixture, toy) = make_single_file_fixture();
    let mirror = fixture.directory.path().join("mirror");
    fixture.store.context.store_options.mirror_directory = Some(mirror.clone());
    fixture.assert_fetch_fails(&toy, "no toy.tar.xz in");
    write_atomically(&mirror.join("toy.tar.xz"), &pack_archive(".xz", &make_members(&[("toy/a.txt", CONTENT)])))
        .unwrap();
    assert_eq!(fixture.store.acquire_files(&toy, false).unwrap().files.len(), 1);
    assert_eq!(fixture.get_response_count(), 0);
}

#[test]
fn fetch_uses_nltk_zip_or_directory() {
    let zipped = pack_archive(".zip", &make_members(&[("toy/a.txt", CONTENT)]));
    for (name, bytes) in [("corpora/toy.zip", &zipped[..]), ("corpora/toy/a.txt", CONTENT.as_bytes())] {
        let (mut fixture, toy) = make_single_file_fixture();
        fixture.store.context.store_options.nltk_directories =
            ["empty", "nltk"].map(|root| fixture.directory.path().join(root)).to_vec();
        write_atomically(&fixture.store.context.store_options.nltk_directories[1].join(name), bytes).unwrap();
        assert_eq!((&*fixture.fetch_content(&toy).unwrap(), fixture.get_response_count()), (CONTENT, 0));
    }
}

#[test]
fn fetch_encoder_uses_hub_even_if_mirror_is_set() {
    let mut manifest = make_toy_manifest(&["toy/a.txt"], &[]);
    manifest.upstream.as_mut().unwrap().hub = true;
    StoreFixture::from_files(ArchiveMembers::new()).assert_fetch_fails(&manifest, "set ABLATE_ENCODERS");
    let path = "o/r/resolve/c/toy/a.txt".to_owned();
    StoreFixture::from_files([(path.clone(), CONTENT[1..].into())].into()).assert_fetch_fails(&manifest, "corrupt");
    let mut fixture = StoreFixture::from_files([(path, CONTENT.into())].into());
    fixture.store.context.store_options.mirror_directory = Some(fixture.directory.path().into());
    assert_eq!(fixture.fetch_content(&manifest).unwrap(), CONTENT);
}

#[test]
fn load_accepts_name_or_path_with_optional_split() {
    let fixture = StoreFixture::from_files(ArchiveMembers::new());
    let path = fixture.directory.path().join("own.csv");
    fs::write(&path, "text,split\nA,Training\nB,test").unwrap();
    assert_eq!(fixture.store.load(&format!("{}:train", path.display())).unwrap().records[0].source.text, "A");
    assert_eq!(fixture.store.load("Sample").unwrap().records.len(), 30);
    for (spec, message) in [
        ("gun:test", "unknown dataset `gun`; choose from sample, duc-ctr"),
        ("gum:exam", "unknown split `exam`; choose from train, dev, test"),
        ("bbc:test", "bbc has no splits"),
        ("wordnet", "wordnet is not a corpus of documents"),
        ("missing.jsonl", "missing.jsonl: "),
    ] {
        let error = fixture.store.load(spec).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn every_manifest_file_is_embedded() {
    let files = list_files_recursively(&Path::new(env!("CARGO_MANIFEST_DIR")).join("datasets")).unwrap();
    let names = files.iter().filter_map(|(name, _)| name.strip_suffix(".toml"));
    assert_eq!(BTreeSet::from_iter(names), list_manifests().iter().map(|manifest| &*manifest.name).collect());
}

/// Packs each mirrored corpus in the upstream layout that its manifest describes. This verifies that each manifest is
/// complete, but not that it matches upstream.
#[test]
#[ignore = "needs ABLATE_MIRROR"]
fn every_manifest_downloads_to_its_digest() {
    let mirrored = Store::from_mirror_env();
    for manifest in list_manifests() {
        let Some(upstream) = manifest.upstream.as_ref().filter(|from| from.archive == manifest.name && !from.hub)
        else {
            continue;
        };
        let read = |(name, path): (String, PathBuf)| (name, fs::read(path).unwrap());
        let mut files: ArchiveMembers =
            list_files_recursively(&mirrored.get_dataset_directory(&manifest.name).unwrap())
                .unwrap()
                .into_iter()
                .map(read)
                .collect();
        for NestedArchive { file, into } in upstream.unpack.iter().rev() {
            let directory = format!("{}/", into.as_ref().unwrap_or(&upstream.archive));
            let members = files.extract_if(.., |name, _| name.starts_with(&directory)).collect();
            files.insert(file.clone(), pack_archive(file, &members));
        }
        let UpstreamSource { repository, commit, .. } = upstream;
        let add_prefix =
            |prefix: &str| files.into_iter().map(|(name, bytes)| (format!("{prefix}/{name}"), bytes)).collect();
        let served = if upstream.download.is_empty() {
            [(format!("{repository}/archive/{commit}.tar.gz"), pack_archive(".gz", &add_prefix("top")))].into()
        } else {
            add_prefix(&format!("{repository}/{commit}"))
        };
        let fixture = StoreFixture::from_files(served);
        fixture.store.fetch(&manifest.name).unwrap();
        assert!(fixture.store.is_fetched(&manifest.name));
    }
}

impl Store {
    /// Returns the store for tests on real corpora, which uses `ABLATE_MIRROR` instead of downloading.
    pub(crate) fn from_mirror_env() -> Self {
        let store = Self::from_env().unwrap();
        assert!(store.context.store_options.mirror_directory.is_some(), "set ABLATE_MIRROR");
        store
    }
}
