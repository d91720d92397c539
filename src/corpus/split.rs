//! Parsing and normalisation of split names.

use std::path::Path;

use crate::{Error, Result};

/// Returns `split` in lower case, with synonyms mapped to `train`, `dev` or `test`.
pub(crate) fn normalize_split_name(split: &str) -> String {
    match split.to_lowercase().as_str() {
        "training" => "train",
        "val" | "valid" | "validation" | "development" => "dev",
        "testing" => "test",
        name => name,
    }
    .to_owned()
}

/// Splits a `spec` of the form `SOURCE:SPLIT`. The colon of a drive, as in `C:\data`, is not a separator.
pub(crate) fn parse_split_suffix(spec: &str) -> Option<(&str, &str)> {
    spec.rsplit_once(':').filter(|(_, split)| !split.contains(['/', '\\']) && !Path::new(spec).exists())
}

/// Returns the element of `splits` that matches `requested`. `dataset` is used in the error message.
pub(crate) fn select_split<'a>(requested: &str, splits: &'a [String], dataset: &str) -> Result<&'a str> {
    if splits.is_empty() {
        return Err(Error::Usage(format!("{dataset} has no splits; remove `:{requested}`")));
    }
    let find_split = |name: String| splits.iter().find(|split| **split == name);
    let split = find_split(requested.to_lowercase()).or_else(|| find_split(normalize_split_name(requested)));
    split.map(String::as_str).ok_or_else(|| Error::unknown("split", requested, splits))
}
