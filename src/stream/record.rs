//! A record of the input, written again with its rewritten text or its chains.

use serde_json::{Map, Value, json};

use crate::context::ReadOptions;
use crate::corpus::InputRecord;
use crate::corpus::jsonl::CodePointIndex;
use crate::document::{Document, Span};
use crate::inject::{Rewritten, TextEdit};
use crate::view::round_score;

/// A rewritten document with its edits as JSON.
pub struct RewrittenRecord {
    rewritten: Rewritten,
    edits: Value,
}

impl RewrittenRecord {
    pub(super) fn new(original: &Document, rewritten: Rewritten) -> Self {
        let code_points = CodePointIndex::new(&original.text);
        let to_json = |TextEdit { span, replacement, confidence }| {
            let [start, end] = code_points.to_offsets(span);
            json!({"start": start, "end": end, "replacement": replacement, "confidence": confidence.map(round_score)})
        };
        Self { edits: rewritten.list_edits().map(to_json).collect(), rewritten }
    }

    /// Returns a line of JSON with all the keys of `input`, the new text and segments, and `edits`. The text is written
    /// under `text_column` if the record has that key.
    pub fn to_json_line(self, input: InputRecord, text_column: Option<&str>) -> String {
        let Rewritten { source, alignment } = &self.rewritten;
        let mut object = input.keys;
        if ["id", "_id"].iter().all(|name| find_key(&object, name).is_none()) {
            object.shift_insert(0, "id".to_owned(), source.id.clone().into());
        }
        let text_key = text_column.into_iter().chain(["text", "premise"]).find_map(|name| find_key(&object, name));
        object.insert(text_key.unwrap_or("text".to_owned()), source.text.clone().into());
        let passages: Vec<Span> = input.passages.iter().map(|&span| alignment.to_rewritten(span)).collect();
        let segments = [
            ("passages", Some(&passages)),
            ("sentences", source.sentences.as_ref()),
            ("tokens", source.tokens.as_ref()),
        ];
        for (name, spans) in segments {
            // A number under such a key is a count, and is the user's own.
            let key = find_key(&object, name).filter(|key| !object[key].is_number() && !object[key].is_null());
            let key = key.or_else(|| (name == "passages" && !passages.is_empty()).then(|| name.to_owned()));
            if let Some((key, spans)) = key.zip(spans) {
                object.insert(key, spans.iter().map(|span| &source.text[span.range()]).collect());
            }
        }
        object.insert("edits".to_owned(), self.edits);
        format!("{}\n", Value::Object(object))
    }
}

/// Appends the `_id` and `title` of `input` to `line`, a non-empty JSON object followed by a newline. Other keys are
/// omitted, because those such as `tokens` and `predicted_clusters` would change how the chains are read back.
pub(crate) fn append_input_metadata(line: String, input: &InputRecord, options: &ReadOptions) -> String {
    let format_field = |name: &str| {
        let key = find_key(&input.keys, options.get_column(name)?).or_else(|| find_key(&input.keys, name))?;
        let value = &input.keys[&key];
        (!value.is_null()).then(|| format!(",\"{name}\":{value}"))
    };
    let fields: String = ["_id", "title"].into_iter().filter_map(format_field).collect();
    match line.strip_suffix("}\n") {
        Some(prefix) if !fields.is_empty() => format!("{prefix}{fields}}}\n"),
        _ => line,
    }
}

/// Returns the key of `object` that equals `name`, ignoring letter case and surrounding white space.
fn find_key(object: &Map<String, Value>, name: &str) -> Option<String> {
    object.keys().find(|key| key.trim().eq_ignore_ascii_case(name)).cloned()
}
