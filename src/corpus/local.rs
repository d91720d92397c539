//! Reading a user's dataset from a file or a directory.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::directory::DirectoryContents;
use super::entry::{ReadDiagnostics, RecordEntry};
use super::labels::normalize_decimal_labels;
use super::layout::infer_path_metadata;
use super::{Dataset, Format, Record, ids, queries};
use crate::context::ReadOptions;
use crate::parallel::map_in_order;
use crate::{Error, Result};

/// The path of a file and its entries.
type FileEntries = (String, Vec<RecordEntry>);

/// Reads the file at `path` or, if `path` is a directory, all its files of the most frequent format.
pub fn read_path(path: &Path) -> Result<Dataset> {
    read_dataset(path, &ReadOptions::default(), None)
}

/// Like [`read_path`], but applies `options` and skips `cache_directory` if it is a subdirectory of `path`.
pub(super) fn read_dataset(path: &Path, options: &ReadOptions, cache_directory: Option<&Path>) -> Result<Dataset> {
    let name = path.display().to_string();
    let (mut files, queries, warning) = if path.metadata().map_err(Error::io(path))?.is_dir() {
        let contents = DirectoryContents::from_directory(path, None, cache_directory)?;
        (read_directory(&contents, options)?, contents.queries, contents.warning)
    } else {
        let make_unknown_format_error = || {
            Error::input(
                &name,
                None,
                format!("cannot detect the format; the file name must end in {}", Format::list_extensions()),
            )
        };
        (
            vec![(
                name.clone(),
                Format::detect_from_file(path).ok_or_else(make_unknown_format_error)?.read_entries(path, options)?,
            )],
            None,
            None,
        )
    };
    normalize_decimal_labels(files.iter_mut().flat_map(|(_, entries)| entries));
    let entries = files.iter().flat_map(|(origin, entries)| entries.iter().map(move |entry| (&**origin, entry)));
    ids::check_unique_ids(entries.clone())?;
    let diagnostics = ReadDiagnostics::format_warnings(entries.clone().map(|(_, entry)| entry.diagnostics), &name);
    let mut warnings: Vec<String> = warning
        .into_iter()
        .chain(diagnostics)
        .chain(format_blank_text_warning(entries.clone()))
        .chain(format_similar_label_warning(entries))
        .collect();
    let mut records: Vec<Record> =
        files.into_iter().flat_map(|(_, entries)| entries).map(|entry| entry.record).collect();
    if records.is_empty() {
        return Err(Error::input(name, None, "the dataset contains no documents"));
    }
    let mut query_error = None;
    match queries.map(|table| queries::attach_queries(&mut records, &table, options)).transpose() {
        Ok(warning) => warnings.extend(warning),
        // The error is deferred because most tasks need no queries.
        Err(error) => {
            warnings.push(format!("{error}. The query table is ignored."));
            query_error = Some(error.to_string());
        }
    }
    Ok(Dataset { name, records, notes: warnings, query_error, ..Dataset::default() })
}

fn format_blank_text_warning<'a>(entries: impl Iterator<Item = (&'a str, &'a RecordEntry)>) -> Option<String> {
    let mut blank = entries.filter(|(_, entry)| entry.record.source.text.trim().is_empty());
    let (origin, first) = blank.next()?;
    Some(format!("{origin}:{}: {} document(s) have no text, and this is the first", first.line, 1 + blank.count()))
}

/// Returns a warning about the first two labels that differ only in case or in a trailing full stop.
fn format_similar_label_warning<'a>(entries: impl Iterator<Item = (&'a str, &'a RecordEntry)>) -> Option<String> {
    let mut spellings = FxHashMap::default();
    for (origin, RecordEntry { line, record, .. }) in entries.filter(|(_, entry)| entry.record.gold.pairs.is_empty()) {
        for label in &record.gold.labels {
            let first = *spellings.entry(label.trim_end_matches('.').to_lowercase()).or_insert(label);
            if first != label {
                return Some(format!("{origin}:{line}: the labels `{label}` and `{first}` count as two classes"));
            }
        }
    }
    None
}

fn read_directory(
    DirectoryContents { format, files, .. }: &DirectoryContents,
    options: &ReadOptions,
) -> Result<Vec<FileEntries>> {
    let mut file_entries =
        map_in_order(files, |(_, path)| Ok((path.display().to_string(), format.read_entries(path, options)?)))?;
    let mut seen = FxHashSet::default();
    let has_duplicate_ids =
        !file_entries.iter().flat_map(|(_, entries)| entries).all(|entry| seen.insert(&entry.record.source.id));
    let is_one_document_per_file =
        format.is_single_document() && file_entries.iter().all(|(_, entries)| entries.len() <= 1);
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    let metadata = infer_path_metadata(&names, is_one_document_per_file);
    for ((name, metadata), (_, entries)) in names.iter().zip(metadata).zip(&mut file_entries) {
        for RecordEntry { record, .. } in entries {
            if is_one_document_per_file {
                record.source.id = (*name).to_owned();
            } else if has_duplicate_ids {
                record.source.id = format!("{name}/{}", record.source.id);
            }
            if record.gold.labels.is_empty() {
                record.gold.labels.extend(metadata.label.map(str::to_owned));
            }
            record.split = record.split.take().or_else(|| metadata.split.clone());
        }
    }
    Ok(file_entries)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::files::write_atomically;

    /// Writes `files` to a temporary directory and reads the relative `path`.
    fn write_and_read_files(files: &[(&str, &str)], path: &str) -> Result<Dataset> {
        let directory = tempfile::tempdir().unwrap();
        for (name, text) in files {
            write_atomically(&directory.path().join(name), text.as_bytes())?;
        }
        read_path(&directory.path().join(path))
    }

    #[test]
    fn read_path_normalizes_labels_and_terms_and_rejects_label_vectors() {
        let record =
            |line| write_and_read_files(&[("a.jsonl", line)], "a.jsonl").map(|dataset| dataset.records[0].clone());
        let actual = record(r#"{"text": "A", "label": 10.0, "terms": "a b; c", "Question": "Why?"}"#).unwrap();
        assert_eq!((actual.gold.labels, actual.gold.terms), (vec!["10".into()], vec!["a b".into(), "c".into()]));
        assert_eq!(Value::Object(actual.other_keys), serde_json::json!({"Question": "Why?"}));
        assert!(record(r#"{"text": "A", "labels": [1, 0, 0]}"#).unwrap_err().to_string().contains("zeros and ones"));
        let nested = &write_and_read_files(&[("sport/test/1.txt", "A")], "").unwrap().records[0];
        assert_eq!((nested.split.as_deref(), nested.gold.labels.concat()), (Some("test"), "sport".to_owned()));
    }

    #[test]
    fn read_path_infers_splits_and_labels_and_warns_of_skipped_files() {
        let files =
            [("training/sport/1.TXT", "A"), ("tech/2.txt", "B"), ("3.txt", "C"), (".4.txt", "D"), ("x.csv", "")];
        let dataset = write_and_read_files(&files, "").unwrap();
        let actual: Vec<_> = dataset
            .records
            .iter()
            .map(|record| (&*record.source.id, record.split.as_deref(), record.gold.labels.concat()))
            .collect();
        let expected = [("3", None, ""), ("tech/2", None, "tech"), ("training/sport/1", Some("train"), "sport")];
        assert_eq!(actual, expected.map(|(id, split, label)| (id, split, label.to_owned())));
        assert!(dataset.notes[0].ends_with("skipped 1 file(s) in other formats, such as x.csv"));
    }

    #[test]
    fn read_path_with_duplicate_ids_prefixes_file_names() {
        let dataset =
            write_and_read_files(&[("train.jsonl", r#"{"text": "A"}"#), ("test.jsonl", r#"{"text": "B"}"#)], "")
                .unwrap();
        let actual = dataset.records.iter().map(|record| (&*record.source.id, record.split.as_deref()));
        assert!(actual.eq([("test/1", Some("test")), ("train/1", Some("train"))]));
    }

    #[test]
    fn read_path_returns_same_records_for_csv_json_and_jsonl() {
        let line = r#"{"id": "a", "text": "T", "hypothesis": "H", "label": "yes", "terms": ["b, c", "d"]}"#;
        let table = "ID;Premise;Hypothesis;Label;Terms;Split\na;T;H;yes;b, c | d;";
        let files = [("a.jsonl", line), ("a.json", &format!("[\n{line}\n]")), ("a.csv", table)];
        let [lines, array, table] = files.map(|(name, _)| write_and_read_files(&files, name).unwrap().records);
        assert!(lines[0].gold.pairs[0].entails);
        assert_eq!((&array, &table), (&lines, &lines));
    }

    #[test]
    fn read_path_with_invalid_input_reports_cause() {
        for (name, text, message) in [
            ("a.jsonl", "\n", "the dataset contains no documents"),
            ("a.csv", "id,text\n1,A\n1,B", "a.csv:3: two documents have the id `1`; the first is on line 2"),
            ("a.pdf", "A", "cannot detect the format"),
            ("a.txt", "A\n\0", "a.txt:2: found a NUL"),
        ] {
            let error = write_and_read_files(&[(name, text)], name).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
