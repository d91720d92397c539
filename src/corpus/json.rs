//! The JSON reader for users' files. A repeated key is an error, because either value could be the intended one.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::data_frame;

/// One document of a JSON text.
pub(super) struct JsonDocument {
    /// The one-based line on which the document starts.
    pub line: usize,
    /// The one-based position in the enclosing array or data frame.
    pub item_number: Option<usize>,
    pub value: Value,
}

/// A JSON syntax error with its one-based line number.
pub(super) struct SyntaxError {
    pub line: usize,
    pub message: String,
}

/// Parses one JSON value.
pub(crate) fn parse_value(text: impl AsRef<[u8]>) -> Result<Value, serde_json::Error> {
    serde_json::from_slice(text.as_ref()).map(|UniqueKeys(value)| value)
}

/// Parses any number of values, each a document, an array of documents or a data frame. `text` starts on `first_line`.
/// An array is one document if `is_document` accepts its items, and a data frame has a column that `is_column` accepts.
pub(super) fn parse_documents(
    text: &str,
    first_line: usize,
    is_document: impl Fn(&[Value]) -> bool,
    is_column: impl Fn(&str) -> bool,
) -> Result<Vec<JsonDocument>, SyntaxError> {
    let (mut line, mut counted_offset) = (first_line, 0);
    let mut get_line = |offset: usize| {
        line += text[counted_offset..offset].matches('\n').count();
        counted_offset = offset;
        line
    };
    let skip_separators =
        |offset: usize| text.len() - text[offset..].trim_start_matches([' ', '\t', '\r', '\n', ',']).len();
    let (mut values, mut documents) = (Deserializer::from_str(text).into_iter(), Vec::new());
    loop {
        let start = skip_separators(values.byte_offset());
        let Some(result) = values.next() else { return Ok(documents) };
        let UniqueKeys(value) = result.map_err(|error| SyntaxError {
            line: first_line + error.line().saturating_sub(1),
            message: describe_error(&error, text),
        })?;
        match value {
            Value::Array(items) if !is_document(&items) => {
                let mut offset = start + 1;
                for (value, item_number) in items.into_iter().zip(1..) {
                    offset = skip_separators(offset);
                    documents.push(JsonDocument { line: get_line(offset), item_number: Some(item_number), value });
                    let mut item = Deserializer::from_str(&text[offset..]).into_iter::<IgnoredAny>();
                    item.next();
                    offset += item.byte_offset();
                }
            }
            value => {
                let line = get_line(start);
                match data_frame::split_rows(value, &is_column) {
                    Ok(rows) => documents.extend(rows.into_iter().zip(1..).map(|(value, number)| JsonDocument {
                        line,
                        item_number: Some(number),
                        value,
                    })),
                    Err(value) => documents.push(JsonDocument { line, item_number: None, value }),
                }
            }
        }
    }
}

/// Describes `error` in `text`, without its line number.
fn describe_error(error: &serde_json::Error, text: &str) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let message = error.to_string().replace(&format!(" line {}", error.line()), "");
    match ["NaN", "Infinity"].into_iter().find(|word| rest.starts_with(word)) {
        Some(word) => format!("{word} at column {} is not JSON; write null for a missing value", error.column()),
        None => message.replace("recursion limit exceeded", "lists and objects nest deeper than the limit of 127"),
    }
}

/// A value in which no object repeats a key.
struct UniqueKeys(Value);

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UniqueKeysVisitor).map(Self)
    }
}

struct UniqueKeysVisitor;

impl<'de> Visitor<'de> for UniqueKeysVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(UniqueKeys(item)) = sequence.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(de::Error::custom(format!("the key `{key}` occurs twice in one object")));
            }
            object.insert(key, entries.next_value::<UniqueKeys>()?.0);
        }
        Ok(object.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_documents_with_arrays_and_objects_returns_lines_and_item_numbers() {
        let text = "{\"a\": 1} [\n {\"a\": \"],\\n\"},\n\n 2 ]\n{\n\"a\": [3]}";
        let documents = parse_documents(text, 10, |_| false, |_| false).ok().unwrap();
        let actual: Vec<_> = documents.iter().map(|document| (document.line, document.item_number)).collect();
        assert_eq!(actual, [(10, None), (11, Some(1)), (13, Some(2)), (14, None)]);
    }

    #[test]
    fn parse_documents_with_nested_repeated_key_returns_its_line() {
        let error = parse_documents("[{\"a\": {\"b\": 1,\n\"b\": 1}}]", 1, |_| false, |_| false).err().unwrap();
        assert_eq!(error.line, 2);
        assert!(error.message.starts_with("the key `b` occurs twice"), "{}", error.message);
    }

    #[test]
    fn parse_value_with_unique_keys_matches_serde_json() {
        let text = r#"{"a": [null, true, -1, 18446744073709551615, 0.1, "é\n"], "b": {"a": {}}}"#;
        assert_eq!(parse_value(text).unwrap(), serde_json::from_str::<Value>(text).unwrap());
    }
}
