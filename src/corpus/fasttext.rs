//! The fastText classification format: one document per line, with labels such as `__label__sport` among its words.

use serde_json::json;

use super::gzip::ByteStream;
use super::jsonl::{self, CaseInsensitiveObject};
use super::reader::{EntryStream, FormatSpec, ReadRequest};
use super::text::{LineReader, iterate_until_error};
use crate::Result;

const LABEL_PREFIX: &str = "__label__";

pub(super) const FORMAT: FormatSpec = FormatSpec {
    shared_extensions: &["txt", "text", ""],
    matches_line: |line| {
        let mut words = line.split_whitespace();
        [words.next(), words.next_back()].into_iter().flatten().any(|word| parse_label(word).is_some())
    },
    ..FormatSpec::new("fasttext", &["fasttext"], read_entries)
};

fn parse_label(word: &str) -> Option<&str> {
    word.trim_end().strip_prefix(LABEL_PREFIX).filter(|label| !label.is_empty())
}

fn read_entries<'a>(reader: ByteStream<'a>, request: &ReadRequest) -> Result<EntryStream<'a>> {
    let (mut lines, request) = (LineReader::new(reader, &request.origin, &request.options), request.clone());
    let mut document_count = 0;
    Ok(Box::new(iterate_until_error(move || {
        while lines.advance()? {
            if lines.get_trimmed_line().is_empty() {
                continue;
            }
            let words = lines.get_trimmed_line().split_inclusive(char::is_whitespace);
            let labels: Vec<&str> = words.clone().filter_map(parse_label).collect();
            let text: String = words.filter(|word| parse_label(word).is_none()).collect();
            document_count += 1;
            let entry = CaseInsensitiveObject::from_value(json!({"text": text.trim(), "labels": labels}), "a line")
                .and_then(|keys| jsonl::read_entry(keys, lines.line_number(), document_count, &request));
            return entry.map(Some).map_err(|message| lines.make_error(message));
        }
        Ok(None)
    })))
}
