//! Stanza annotates each word with the chains that contain it. Both of its serialisations are converted to CorefUD,
//! whose reader already handles multiword tokens and empty nodes.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::Value;

use super::PredictionContent;
use crate::Error;
use crate::corpus::conllu;

const COREF_ATTRIBUTE: &str = "coref_chains=";

#[derive(Deserialize)]
pub(super) struct StanzaWord {
    /// A number, or a pair for a multiword token or an empty node.
    #[serde(default)]
    id: Value,
    #[serde(default)]
    text: String,
    coref_chains: Option<Vec<CorefAttachment>>,
}

#[derive(Deserialize)]
struct CorefAttachment {
    index: u64,
    #[serde(default)]
    is_start: bool,
    #[serde(default)]
    is_end: bool,
}

/// Returns whether `value` is a list of word objects.
pub(super) fn is_sentence(value: &Value) -> bool {
    value.get(0).is_some_and(Value::is_object)
}

/// Converts `sentences`, the output of Stanza's `Document.to_dict()`, to text and chains.
pub(super) fn from_sentences(sentences: &[Vec<StanzaWord>]) -> Result<PredictionContent, String> {
    let is_annotated = sentences.iter().flatten().any(|word| word.coref_chains.is_some());
    let mut lines = String::from(if is_annotated { "# newdoc\n# global.Entity = eid\n" } else { "# newdoc\n" });
    for sentence in sentences {
        let mut next = 1;
        for word in sentence {
            let id = match (word.id[0].as_u64(), word.id[1].as_u64()) {
                (Some(first), Some(last)) if first == next => format!("{first}-{last}"),
                (Some(after), Some(number)) => format!("{after}.{number}"),
                _ => {
                    next += 1;
                    (next - 1).to_string()
                }
            };
            let form = if word.text.is_empty() { " ".to_owned() } else { word.text.replace(char::is_control, " ") };
            let misc = format_brackets(word.coref_chains.as_deref().unwrap_or_default());
            writeln!(lines, "{id}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}").expect("writing to a String cannot fail");
        }
        lines.push('\n');
    }
    match conllu::read_records(lines.as_bytes(), "").next().expect("a document was declared") {
        Ok(record) => Ok(record.into()),
        Err(Error::Input { message, .. }) => Err(format!("in `coref_chains`, read as CoNLL-U: {message}")),
        Err(error) => Err(error.to_string()),
    }
}

/// Rewrites each `coref_chains=start-repr-id0,unit-id1` in the CoNLL-U `text` as CorefUD's `Entity=`.
pub(super) fn convert_to_corefud(text: &str) -> String {
    let mut rewritten = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let misc = line.rfind('\t').map_or(line.len(), |tab| tab + 1);
        match line[misc..].find(COREF_ATTRIBUTE).filter(|_| !line.starts_with('#')) {
            Some(offset) => {
                let (before, after) = (&line[..misc + offset], &line[misc + offset + COREF_ATTRIBUTE.len()..]);
                let (marks, rest) = after.split_at(after.find(['|', '\n']).unwrap_or(after.len()));
                let attachments: Option<Vec<_>> = marks.trim().split(',').map(parse_attachment).collect();
                // An invalid value is passed through, so that the CoNLL-U reader reports it with its line number.
                let marks = attachments.map_or_else(|| format!("Entity={marks}"), |marks| format_brackets(&marks));
                rewritten.extend([before, &marks, rest]);
            }
            None => rewritten.push_str(line),
        }
    }
    rewritten
}

fn parse_attachment(mark: &str) -> Option<CorefAttachment> {
    let (is_start, is_end) = match mark.split_once('-')?.0 {
        "unit" => (true, true),
        "start" => (true, false),
        "end" => (false, true),
        "middle" => (false, false),
        _ => return None,
    };
    Some(CorefAttachment { index: mark.rsplit_once("-id")?.1.parse().ok()?, is_start, is_end })
}

/// Formats `attachments` as a MISC attribute. Closing brackets come first, so that two mentions of one chain may share
/// a word.
fn format_brackets(attachments: &[CorefAttachment]) -> String {
    let mut marks = String::new();
    for (open, close) in [("", ")"), ("(", ")"), ("(", "")] {
        let is_match = |mark: &&CorefAttachment| mark.is_start != open.is_empty() && mark.is_end != close.is_empty();
        marks.extend(attachments.iter().filter(is_match).map(|mark| format!("{open}{}{close}", mark.index)));
    }
    if marks.is_empty() { "_".to_owned() } else { format!("Entity={marks}") }
}
