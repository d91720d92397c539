//! Directory listing that skips the files created by operating systems and editors.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::WalkDir;

use super::Format;
use super::gzip::strip_gzip_extension;
use super::queries::is_query_table;
use crate::files::{RESULT_FILE_NAMES, list_generated_files};
use crate::{Error, Result};

/// Names without a leading dot that Windows, macOS and file servers add to directories and archives.
const IGNORED_FILE_NAMES: [&str; 8] = [
    "Thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "$RECYCLE.BIN",
    "System Volume Information",
    "__MACOSX",
    "Icon\r",
    "@eaDir",
];

const UNKNOWN_EXTENSION_HINT: &str = "rename the files or, in `resolve`, set their format with --from";

/// The stems of documentation files, which are excluded from format detection.
const NOTICE_FILE_STEMS: [&str; 3] = ["readme", "license", "licence"];

/// Returns whether `path` is a hidden file, a system file or a Microsoft Office lock file.
pub(crate) fn is_ignored_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || name.starts_with("~$")
        || IGNORED_FILE_NAMES.iter().any(|ignored_name| ignored_name.eq_ignore_ascii_case(&name))
}

/// Removes from `files` the results that `--out` wrote among them. Texts that `data export` wrote to a subdirectory are
/// removed too, unless there are no other documents. Returns the number of such texts.
fn remove_generated_files(files: &mut Vec<(String, PathBuf)>) -> Result<usize> {
    let directories: BTreeSet<&Path> = files.iter().filter_map(|(_, path)| path.parent()).collect();
    let (mut results, mut exports) = (BTreeSet::new(), BTreeSet::new());
    for directory in directories {
        // A copy of an output directory may be missing the hidden checksum manifest.
        if ["result.json", "report.txt"].iter().all(|name| directory.join(name).is_file()) {
            results.extend(RESULT_FILE_NAMES.map(|name| directory.join(name)));
        }
        for name in list_generated_files(directory)? {
            let paths = if name.ends_with(".txt") { &mut exports } else { &mut results };
            paths.insert(directory.join(name));
        }
    }
    files.retain(|(_, path)| !results.contains(path));
    let is_nested_export = |(name, path): &(String, PathBuf)| name.contains('/') && exports.contains(path);
    let file_count = files.len();
    if files
        .iter()
        .any(|file| !is_nested_export(file) && Format::from_extension(&file.1).is_some() && !is_notice(&file.1))
    {
        files.retain(|file| !is_nested_export(file));
    }
    Ok(file_count - files.len())
}

/// Removes from `files`, which are named relative to `directory`, those under `cache_directory` if it is a subdirectory.
fn remove_cached_files(files: &mut Vec<(String, PathBuf)>, directory: &Path, cache_directory: &Path) {
    // A cache directory that does not exist has no files.
    let (Ok(root), Ok(cache)) = (directory.canonicalize(), cache_directory.canonicalize()) else { return };
    if let Some(prefix) = cache.strip_prefix(&root).ok().filter(|_| cache != root) {
        files.retain(|(name, _)| !Path::new(name).starts_with(prefix));
    }
}

fn is_notice(path: &Path) -> bool {
    NOTICE_FILE_STEMS.iter().any(|notice| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(notice)))
}

/// Returns the `/`-separated relative name and the path of each file under `directory`, sorted by name. Ignored files
/// are skipped.
pub(super) fn list_files_recursively(directory: &Path) -> Result<Vec<(String, PathBuf)>> {
    let is_included = |path: &Path| path == directory || !is_ignored_file(path);
    let mut files = Vec::new();
    for entry in WalkDir::new(directory).follow_links(true).into_iter().filter_entry(|entry| is_included(entry.path()))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let relative = entry.path().strip_prefix(directory).unwrap_or(entry.path());
                files.push((relative.to_string_lossy().replace(MAIN_SEPARATOR, "/"), entry.into_path()));
            }
            // An Emacs lock file is a hidden dangling symlink, which causes an error before the filter runs.
            Err(error) if error.path().is_none_or(is_included) => {
                return Err(Error::io(error.path().unwrap_or(directory).to_owned())(error.into()));
            }
            Ok(_) | Err(_) => {}
        }
    }
    files.sort_unstable();
    Ok(files)
}

/// The files of a directory that are read as documents.
pub(crate) struct DirectoryContents {
    pub format: Format,
    /// The relative name, without the extension, and the path of each file.
    pub files: Vec<(String, PathBuf)>,
    /// The path of the query table, if the directory has one.
    pub queries: Option<PathBuf>,
    /// A warning about the skipped files.
    pub warning: Option<String>,
}

impl DirectoryContents {
    /// Selects every file in `directory` if `requested_format` is set, and otherwise the files of the most frequent
    /// format. Files under `cache_directory` are skipped if it is a subdirectory.
    pub(crate) fn from_directory(
        directory: &Path,
        requested_format: Option<Format>,
        cache_directory: Option<&Path>,
    ) -> Result<Self> {
        let mut files = list_files_recursively(directory)?;
        if let Some(cache_directory) = cache_directory {
            remove_cached_files(&mut files, directory, cache_directory);
        }
        let queries = files.iter().position(|(name, _)| is_query_table(name)).map(|index| files.remove(index).1);
        let export_count = remove_generated_files(&mut files)?;
        let formats: BTreeMap<PathBuf, Format> = files
            .iter()
            .filter_map(|(_, path)| Some((path.clone(), requested_format.or_else(|| Format::detect_from_file(path))?)))
            .collect();
        let get_format = |path: &Path| formats.get(path).copied();
        let mut file_counts = BTreeMap::<Format, usize>::new();
        for (format, path) in files.iter().filter_map(|(_, path)| Some((get_format(path)?, path))) {
            // XML files next to files of another format are usually their annotations.
            let is_counted = format != Format::Xml && !is_notice(path);
            *file_counts.entry(format).or_default() += usize::from(is_counted);
        }
        let make_no_files_error = || {
            Error::input(
                directory.display(),
                None,
                format!("no file in the directory ends in {}; {UNKNOWN_EXTENSION_HINT}", Format::list_extensions()),
            )
        };
        let (format, _) =
            file_counts.into_iter().min_by_key(|&(_, count)| Reverse(count)).ok_or_else(make_no_files_error)?;
        let (mut files, skipped_files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(_, path)| get_format(path) == Some(format));
        for (name, path) in &mut files {
            let get_extension_length =
                |path: &Path| path.extension().map_or(0, |extension| extension.to_string_lossy().len() + 1);
            let uncompressed = strip_gzip_extension(path);
            let gzip_length = if uncompressed == *path { 0 } else { get_extension_length(path) };
            // The extension of fastText's `news.train` names a split.
            let is_format_extension = requested_format.is_some() || Format::from_extension(path).is_some();
            name.truncate(
                name.len() - gzip_length - if is_format_extension { get_extension_length(&uncompressed) } else { 0 },
            );
        }
        let warning = skipped_files.first().map(|(first, _)| {
            format!(
                "{}: skipped {} file(s) in other formats, such as {first}",
                directory.display(),
                skipped_files.len()
            )
        });
        let export_warning = (export_count > 0).then(|| {
            format!("{}: skipped {export_count} file(s) that `ablate data export` wrote", directory.display())
        });
        let warning = warning.into_iter().chain(export_warning).reduce(|first, second| format!("{first}; {second}"));
        Ok(Self { format, files, queries, warning })
    }
}
