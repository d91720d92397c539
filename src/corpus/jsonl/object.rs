//! Typed access to a document's keys, whose values may use JSON, Python or R syntax.

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::values::{convert_integral_floats, scalar_to_string};
use crate::context::{DOCUMENT_KEYS, ReadOptions};
use crate::corpus::literal::{opens_quoted_list, parse_literal};

/// The key of a system's chains, in a file whose `clusters` are gold.
pub(crate) const PREDICTED_CLUSTERS: &str = "predicted_clusters";

/// The unread keys of a JSON object. Keys are case-insensitive, and a null value is treated as missing.
pub(crate) struct CaseInsensitiveObject {
    /// The values, by key in lower case.
    pub values: Map<String, Value>,
    /// The original spelling of each key that was not in lower case.
    spellings: FxHashMap<String, String>,
}

/// The delimiters at which a string that is not a list literal is split into items.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SplitMode {
    /// No splitting, for free text.
    Never,
    /// At line breaks.
    Lines,
    /// At `;`, else at `|`, else at line breaks, else at `,`.
    Delimiters,
}

impl CaseInsensitiveObject {
    pub(crate) fn from_value(value: Value, description: &str) -> Result<Self, String> {
        let Value::Object(object) = value else { return Err(format!("{description} must be a JSON object")) };
        let mut values = Map::new();
        let mixed_case_keys = object.keys().filter(|key| key.contains(char::is_uppercase));
        let spellings = mixed_case_keys.map(|key| (key.to_lowercase(), key.clone())).collect();
        // A null prediction is kept, so that it does not fall back to the gold `clusters`.
        for (key, value) in object.into_iter().filter(|(key, value)| !value.is_null() || key == PREDICTED_CLUSTERS) {
            if values.insert(key.trim().to_lowercase(), value).is_some() {
                return Err(format!("the key `{key}` occurs twice, in different letter case"));
            }
        }
        Ok(Self { values, spellings })
    }

    /// Moves the value of each column that `--column` names to its key.
    pub(crate) fn rename_columns(&mut self, options: &ReadOptions) {
        let renamed: Vec<(String, Value)> = options
            .list_document_columns()
            .filter_map(|(key, column)| Some((key.to_owned(), self.values.get(&column.to_lowercase())?.clone())))
            .collect();
        for (key, column) in options.list_document_columns() {
            self.values.shift_remove(&column.to_lowercase());
            if options.requires_column(key) || renamed.iter().any(|(other_key, _)| other_key == key) {
                self.values.retain(|other_key, _| {
                    !DOCUMENT_KEYS.contains(&other_key.as_str()) || !ReadOptions::are_synonyms(key, other_key)
                });
            }
        }
        self.values.extend(renamed);
    }

    /// Returns the unread keys in their original spelling, with their values.
    pub(crate) fn into_unread(self) -> Map<String, Value> {
        let Self { values, spellings } = self;
        values.into_iter().map(|(key, value)| (spellings.get(&key).cloned().unwrap_or(key), value)).collect()
    }

    /// Takes a list, which may be written in a string. `shape` describes it in the error.
    pub(crate) fn take_list<T: DeserializeOwned>(&mut self, key: &str, shape: &str) -> Result<Option<T>, String> {
        let value = self.values.swap_remove(key).map(|value| convert_integral_floats(expand_literal(value)));
        value.map(serde_json::from_value).transpose().map_err(|_| format!("`{key}` must be {shape}"))
    }

    pub(crate) fn take_text(&mut self, key: &str) -> Result<Option<String>, String> {
        let value = self.values.swap_remove(key);
        value.map(serde_json::from_value).transpose().map_err(|_| format!("`{key}` must be a string"))
    }

    /// Takes the scalar value of `key` as a string.
    pub(crate) fn take_name(&mut self, key: &str) -> Result<Option<String>, String> {
        let value = self.values.swap_remove(key);
        value.map(|value| scalar_to_string(value).ok_or_else(|| format!("`{key}` must be a string"))).transpose()
    }

    /// Takes the items of a list, of a list written in a string, or of one value alone. Null items are dropped.
    pub(crate) fn take_items(&mut self, key: &str, splitting: SplitMode) -> Result<Vec<Value>, String> {
        let mut items = match self.values.swap_remove(key) {
            Some(Value::String(text)) => parse_items(text.trim(), splitting).ok_or_else(|| {
                format!("`{key}` starts like a list, but is truncated or is not valid JSON, Python or R")
            })?,
            value => value.map(coerce_to_list).unwrap_or_default(),
        };
        items.retain(|item| !item.is_null());
        Ok(items)
    }

    /// Like [`CaseInsensitiveObject::take_items`], but returns the non-empty items as strings.
    pub(crate) fn take_names(&mut self, key: &str, splitting: SplitMode) -> Result<Vec<String>, String> {
        let names = self
            .take_items(key, splitting)?
            .into_iter()
            .map(scalar_to_string)
            .filter(|name| name.as_deref() != Some(""));
        names.collect::<Option<_>>().ok_or_else(|| format!("`{key}` must be a string or a list of strings"))
    }

    pub(crate) fn take_objects(&mut self, key: &str) -> Result<Vec<Self>, String> {
        let values: Vec<Value> = self.take_list(key, "a list of objects")?.unwrap_or_default();
        values.into_iter().map(|value| Self::from_value(value, &format!("each item of `{key}`"))).collect()
    }
}

/// Parses `value` if it is a string that contains a list or object literal. Returns any other value unchanged.
pub(super) fn expand_literal(value: Value) -> Value {
    value.as_str().and_then(parse_literal).filter(|parsed| parsed.is_array() || parsed.is_object()).unwrap_or(value)
}

/// Returns the items of `value`, wrapping a non-array in a list, because R writes a one-element list as a scalar.
pub(super) fn coerce_to_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(values) => values,
        value => vec![value],
    }
}

/// Returns the items in `text`, or `None` if it is a malformed list literal.
fn parse_items(text: &str, splitting: SplitMode) -> Option<Vec<Value>> {
    let is_prose = splitting == SplitMode::Never;
    // `1:3` is a range in R, but may be the name of a class.
    match (text.ends_with([']', ')', '}']) || splitting == SplitMode::Delimiters).then(|| parse_literal(text)).flatten()
    {
        Some(Value::Array(items)) if !is_prose || !items.iter().any(Value::is_number) => return Some(items),
        None if opens_quoted_list(text) && (!is_prose || text.ends_with("']") || text.ends_with("\"]")) => return None,
        _ if is_prose => return Some(vec![text.into()]),
        _ => {}
    }
    // Spark and Java write a list without quotes.
    let unquoted =
        text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|rest| !rest.contains(['[', ']']));
    let list = unquoted.unwrap_or(text);
    let delimiter = match splitting {
        SplitMode::Lines if unquoted.is_none() => '\n',
        _ if list.contains(';') => ';',
        _ if list.contains('|') => '|',
        _ if list.contains('\n') && !list.lines().any(|line| line.trim_end().ends_with(',')) => '\n',
        _ => ',',
    };
    let (mut items, mut start) = (Vec::new(), 0);
    for (offset, _) in list.match_indices(delimiter).filter(|&(offset, _)| !is_locant_comma(list, offset)) {
        items.push(Value::from(&list[start..offset]));
        start = offset + delimiter.len_utf8();
    }
    items.push(Value::from(&list[start..]));
    Some(items)
}

/// Returns whether byte `offset` of `text` is a comma between the locants of a chemical name, as in `2,4-dinitrophenol`.
fn is_locant_comma(text: &str, offset: usize) -> bool {
    const MAX_LOCANT_BYTES: usize = 24;
    let (before, after) = text.as_bytes().split_at(offset);
    let is_locant_byte = |byte: &&u8| byte.is_ascii_digit() || **byte == b',';
    let length = after.iter().take(MAX_LOCANT_BYTES).take_while(is_locant_byte).count();
    before.last().is_some_and(u8::is_ascii_digit)
        && matches!(after, [b',', b'0'..=b'9', ..])
        && matches!(after[length..], [b'-', b'a'..=b'z' | b'A'..=b'Z', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_items_does_not_split_chemical_locants() {
        let items = parse_items("2,4,6-trinitrotoluene,benzene,1,2", SplitMode::Delimiters).unwrap();
        assert_eq!(items, ["2,4,6-trinitrotoluene", "benzene", "1", "2"]);
    }
}
