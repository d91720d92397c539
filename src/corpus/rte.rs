//! A user's entailment pairs in the XML of the RTE challenges (Dagan et al. 2005).

use serde_json::json;

use super::gzip::ByteStream;
use super::jsonl::{self, CaseInsensitiveObject};
use super::reader::{EntryStream, FormatSpec, ReadRequest, stream_entries};
use super::text::read_text_from;
use super::xml::{self, XmlElement};
use crate::Result;

const LAYOUT_ERROR_MESSAGE: &str =
    r#"expected entailment pairs, as in <pair id="1" entailment="YES"><t>text</t><h>claim</h></pair>"#;

pub(super) const FORMAT: FormatSpec =
    FormatSpec { is_read_whole: true, ..FormatSpec::new("xml", &["xml"], read_entries) };

fn read_entries<'a>(reader: ByteStream<'a>, request: &ReadRequest) -> Result<EntryStream<'a>> {
    let text = read_text_from(reader, &request.origin, &request.options)?;
    xml::read_root(&text, &request.origin, |root| {
        let (mut entries, mut line, mut counted_offset) = (Vec::new(), 1, 0);
        for pair in root.iter_children() {
            line += text[counted_offset..pair.get_offset()].matches('\n').count();
            counted_offset = pair.get_offset();
            let entry = read_keys(pair).and_then(|keys| jsonl::read_entry(keys, line, entries.len() + 1, request));
            entries.push(entry.map_err(|message| request.make_error(line, message))?);
        }
        Ok(stream_entries(entries))
    })
}

fn read_keys(pair: XmlElement) -> Result<CaseInsensitiveObject, String> {
    let get_child_text = |name| match pair.find_children(name).collect::<Vec<_>>()[..] {
        [only] if only.iter_children().next().is_none() => Ok(only.get_text()),
        [_] => Err(format!("there is an element inside <{name}>; write a `<` in its text as `&lt;`")),
        _ => Err(LAYOUT_ERROR_MESSAGE.to_owned()),
    };
    let keys = json!({
        "id": pair.get_attribute("id"),
        "text": get_child_text("t")?,
        "hypothesis": get_child_text("h")?,
        "label": pair.get_attribute("entailment").or(pair.get_attribute("value")).ok_or(LAYOUT_ERROR_MESSAGE)?,
        "genre": pair.get_attribute("task"),
    });
    CaseInsensitiveObject::from_value(keys, "a pair")
}
