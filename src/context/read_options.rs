//! Options for reading input files.

use std::collections::BTreeMap;

use encoding_rs::Encoding;

use crate::{Error, Result};

const COMMON_ENCODINGS: [&str; 7] =
    ["utf-8", "windows-1251", "koi8-r", "ibm866", "windows-1252", "shift_jis", "euc-jp"];

/// The recognised keys of a document.
pub(crate) const DOCUMENT_KEYS: [&str; 26] = [
    "id",
    "text",
    "premise",
    "sentences",
    "tokens",
    "passages",
    "split",
    "genre",
    "title",
    "domain",
    "summary",
    "summaries",
    "extract",
    "terms",
    "label",
    "labels",
    "hypothesis",
    "pairs",
    "queries",
    "clusters",
    "predicted_clusters",
    "bridges",
    "exophora",
    "pronoun",
    "candidates",
    "corefers",
];

/// The columns of the tables of per-item results and of queries.
const TABLE_KEYS: [&str; 10] =
    ["item", "score", "gold", "predicted", "group", "seed", "query", "document", "answer", "relevance"];

/// Pairs of synonymous keys. A column that is mapped to either key replaces both.
const SYNONYMS: [[&str; 2]; 3] = [["text", "premise"], ["label", "labels"], ["summary", "summaries"]];

/// The read settings that cannot be inferred from the file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    pub(crate) encoding: Option<&'static Encoding>,
    /// The user's column for each renamed key.
    columns: BTreeMap<String, String>,
    /// Whether the file is a response, for which a missing renamed column falls back to the key's default name.
    pub(crate) is_response: bool,
    label_map: BTreeMap<String, String>,
}

impl ReadOptions {
    /// Reads input that is not Unicode in the encoding named `label`, such as `windows-1251`, `koi8-r` or `shift_jis`.
    /// Input that is valid UTF-8 is still read as UTF-8.
    pub fn set_encoding(&mut self, label: &str) -> Result<()> {
        let label = label.trim().to_lowercase();
        let spellings = [label.clone(), label.replace("win-", "windows-"), format!("windows-{label}")];
        let encoding = spellings.iter().find_map(|label| Encoding::for_label(label.as_bytes()));
        let encoding = encoding.ok_or_else(|| Error::unknown("encoding", &label, COMMON_ENCODINGS))?;
        if !encoding.is_ascii_compatible() {
            return Err(Error::Usage(format!(
                "--encoding must be ASCII-compatible, found {label}; UTF-16 is detected by its byte-order mark"
            )));
        }
        self.encoding = Some(encoding);
        Ok(())
    }

    /// Reads `key`, such as `text`, from the column or JSON key named `column`.
    pub fn set_column(&mut self, key: &str, column: &str) -> Result<()> {
        let (key, column) = (key.trim().to_lowercase(), column.trim());
        if !Self::is_known_key(&key) {
            return Err(Error::unknown("key for --column", &key, DOCUMENT_KEYS.iter().chain(&TABLE_KEYS)));
        }
        if column.is_empty() {
            return Err(Error::Usage(format!("--column {key}= needs the name of a column")));
        }
        insert_once(&mut self.columns, "--column", &key, column)
    }

    /// Reads the label `original` as `replacement`, or as a missing label if that is empty.
    pub fn map_label(&mut self, original: &str, replacement: &str) -> Result<()> {
        insert_once(&mut self.label_map, "--label-map", original.trim(), replacement.trim())
    }

    /// Calls [`ReadOptions::set_column`] for each assignment in a list such as `text=body,label=topic`.
    pub fn parse_columns(&mut self, list: &str) -> Result<()> {
        let assignments = split_assignments(list, "--column", "text=body")?;
        assignments.into_iter().try_for_each(|(key, column)| self.set_column(key, column))
    }

    /// Calls [`ReadOptions::map_label`] for each assignment in a list such as `0=yes,1=no`.
    pub fn parse_label_map(&mut self, list: &str) -> Result<()> {
        let assignments = split_assignments(list, "--label-map", "0=yes,1=no,2=no")?;
        assignments.into_iter().try_for_each(|(original, replacement)| self.map_label(original, replacement))
    }

    /// Returns these options, with those of `defaults` for each key, label or encoding that they do not set.
    pub(crate) fn with_defaults(&self, defaults: &Self) -> Self {
        let mut options = Self { encoding: self.encoding.or(defaults.encoding), ..defaults.clone() };
        options.columns.retain(|key, _| !self.columns.keys().any(|other_key| Self::are_synonyms(key, other_key)));
        options.columns.extend(self.columns.clone());
        options.label_map.extend(self.label_map.clone());
        options
    }

    /// Returns the options for a response that is scored against a key read with `self`. The response may use the
    /// default column names, and its chains are never read from a renamed gold `clusters` column.
    pub(crate) fn to_response_options(&self) -> Self {
        let mut options = Self { is_response: true, ..self.clone() };
        options.columns.remove("clusters");
        options
    }

    /// Returns the options for a table of results or queries, to which the columns of documents do not apply.
    pub(crate) fn to_table_options(&self) -> Self {
        let mut options = self.clone();
        options.columns.retain(|key, _| TABLE_KEYS.contains(&key.as_str()));
        options
    }

    /// Returns whether a file must have the column mapped to `key`. Only a response must have predictions.
    pub(crate) fn requires_column(&self, key: &str) -> bool {
        self.is_renamed(key) && self.is_response == (key == "predicted_clusters")
    }

    pub(crate) fn is_known_key(key: &str) -> bool {
        DOCUMENT_KEYS.contains(&key) || TABLE_KEYS.contains(&key)
    }

    /// Returns whether `key` and `other_key` are equal or synonymous.
    pub(crate) fn are_synonyms(key: &str, other_key: &str) -> bool {
        key == other_key || SYNONYMS.iter().any(|pair| pair.contains(&key) && pair.contains(&other_key))
    }

    pub(crate) fn is_renamed(&self, key: &str) -> bool {
        self.columns.contains_key(key)
    }

    /// Returns the column name for `key`, or `None` if its default column is mapped to another key or is superseded.
    pub(crate) fn get_column<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        let hides_key = |(other_key, column): (&String, &String)| {
            column.eq_ignore_ascii_case(key) || Self::are_synonyms(key, other_key)
        };
        self.columns.get(key).map(String::as_str).or_else(|| (!self.columns.iter().any(hides_key)).then_some(key))
    }

    /// Lists each renamed key with its column.
    pub(crate) fn list_columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.columns.iter().map(|(key, column)| (&**key, &**column))
    }

    /// Lists each renamed key of a document with its column.
    pub(crate) fn list_document_columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.list_columns().filter(|(key, _)| DOCUMENT_KEYS.contains(key))
    }

    /// Lists the command line options that were given and that affect how a dataset's documents are read.
    pub(crate) fn list_document_options(&self) -> impl Iterator<Item = &'static str> {
        let has_columns = self.list_document_columns().any(|(key, _)| key != "predicted_clusters");
        [has_columns.then_some("--column"), (!self.label_map.is_empty()).then_some("--label-map")].into_iter().flatten()
    }

    /// Returns the replacement for `label`, which matches exactly or else in another letter case.
    pub(crate) fn get_mapped_label(&self, label: &str) -> Option<&str> {
        let find_in_any_case = || self.label_map.iter().find(|(original, _)| original.eq_ignore_ascii_case(label));
        self.label_map.get_key_value(label).or_else(find_in_any_case).map(|(_, replacement)| replacement.as_str())
    }
}

fn insert_once(map: &mut BTreeMap<String, String>, option: &str, key: &str, value: &str) -> Result<()> {
    match map.insert(key.to_owned(), value.to_owned()) {
        Some(previous_value) if previous_value != value => {
            Err(Error::Usage(format!("{option} maps `{key}` to both `{previous_value}` and `{value}`")))
        }
        _ => Ok(()),
    }
}

/// Splits `list` at its commas into `NAME=VALUE` pairs.
fn split_assignments<'a>(list: &'a str, option: &str, example: &str) -> Result<Vec<(&'a str, &'a str)>> {
    let make_error = |item| Error::Usage(format!("`{item}` in {option} has no `=`; write it as {option} {example}"));
    list.split(',').map(|item| item.rsplit_once('=').ok_or_else(|| make_error(item))).collect()
}
