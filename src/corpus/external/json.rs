//! Detection of the JSON prediction formats by their keys.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::object::PredictionObject;
use super::{PredictionContent, convert_token_clusters, e2e, stanza};
use crate::corpus::entry::ReadDiagnostics;
use crate::corpus::jsonl::{self, CaseInsensitiveObject, CodePointIndex, PREDICTED_CLUSTERS};

const UNKNOWN_FORMAT_MESSAGE: &str = "found no chains; expected one of the keys `clusters`, `predicted_clusters`, \
                       `clusters_token_offsets`, `corefs` and `spans`, or Stanza's sentences";

/// Parses `document` in any supported format, and returns its optional id, content and diagnostics.
pub(crate) fn from_json(document: Value) -> Result<(Option<String>, PredictionContent, ReadDiagnostics), String> {
    let keys = match document {
        Value::Object(keys) => keys,
        Value::Array(_) => Map::from_iter([("sentences".to_owned(), document)]),
        _ => return Err("a document must be a JSON object".to_owned()),
    };
    let mut object = PredictionObject(CaseInsensitiveObject::from_value(keys.into(), "a document")?.values);
    let (id, diagnostics) = (
        object.find_id(),
        ReadDiagnostics { null_mention_count: object.count_null_mentions(), ..ReadDiagnostics::default() },
    );
    let content = if object.has_key("clusters_token_offsets") {
        // Maverick's character offsets drift after a blank line, so only its token offsets are used.
        convert_token_clusters(
            &object.take_value::<Vec<String>>("tokens")?,
            &object.take_clusters("clusters_token_offsets")?,
        )
    } else if object.has_key("corefs") {
        parse_corenlp(object)
    } else if object.get_first_item("sentences").is_some_and(stanza::is_sentence) {
        stanza::from_sentences(&object.take_value::<Vec<_>>("sentences")?)
    } else if object.get_first_item("sentences").is_some_and(Value::is_array)
        || object.has_no_sentences() && object.has_key(PREDICTED_CLUSTERS)
    {
        e2e::parse_document(object)
    } else if object.has_key(PREDICTED_CLUSTERS) || object.has_key("clusters") {
        parse_clusters(object)
    } else if object.has_key("spans") || object.get_first_item("tokens").is_some_and(Value::is_object) {
        parse_spacy(object)
    } else if object.has_no_sentences() {
        Ok(PredictionContent::Text(String::new(), None))
    } else {
        Err(UNKNOWN_FORMAT_MESSAGE.to_owned())
    };
    match (content, id) {
        (Ok(content), id) => Ok((id, content, diagnostics)),
        (Err(message), Some(id)) => Err(format!("document `{id}`: {message}")),
        (Err(message), None) => Err(message),
    }
}

/// Parses the native and fastcoref formats. Ends are exclusive, in code points, or in tokens if `text` is a list.
fn parse_clusters(mut object: PredictionObject) -> Result<PredictionContent, String> {
    let confidences = object.take_confidences()?;
    let mut clusters = object.take_predicted_clusters()?;
    if object.0.get("text").is_some_and(Value::is_array) {
        for [start, end] in clusters.iter_mut().flatten() {
            *end = end.checked_sub(1).filter(|last| last >= start).ok_or("a mention is empty; its end is exclusive")?;
        }
        return convert_token_clusters(&object.take_value::<Vec<String>>("text")?, &clusters);
    }
    let text = if object.has_key("text") {
        object.take_value("text")?
    } else if object.has_key("sentences") || object.has_key("passages") {
        jsonl::build_unannotated_record(
            &mut CaseInsensitiveObject::from_value(Value::Object(object.0), "a document")?,
            0,
        )?
        .source
        .text
    } else if object.has_key("tokens") {
        return Err("`clusters` with `tokens` could index tokens or code points; for tokens with inclusive \
                    ends call it `clusters_token_offsets`, and for code points add the `text`"
            .to_owned());
    } else {
        return Ok(PredictionContent::Offsets(clusters, confidences));
    };
    let chains = CodePointIndex::new(&text).read_chains_with_confidences(&clusters, &confidences)?;
    Ok(PredictionContent::Text(text, Some(chains)))
}

fn convert_code_point_clusters(text: String, clusters: &[Vec<[usize; 2]>]) -> Result<PredictionContent, String> {
    let chains = CodePointIndex::new(&text).to_chains(clusters)?;
    Ok(PredictionContent::Text(text, Some(chains)))
}

/// Parses the output of spaCy's `Doc.to_json()`, which omits `spans` if there are no span groups.
fn parse_spacy(mut object: PredictionObject) -> Result<PredictionContent, String> {
    #[derive(Deserialize)]
    struct SpacySpan {
        start: usize,
        end: usize,
    }
    let text = object.take_value("text")?;
    if !object.has_key("spans") {
        return Ok(PredictionContent::Text(text, None));
    }
    let mut groups: BTreeMap<String, Vec<SpacySpan>> = object.take_value("spans")?;
    let has_groups = !groups.is_empty();
    groups.retain(|name, _| name.starts_with("coref_clusters_"));
    if has_groups && groups.is_empty() {
        return Ok(PredictionContent::Text(text, None));
    }
    let pairs = |group: Vec<SpacySpan>| group.iter().map(|span| [span.start, span.end]).collect();
    convert_code_point_clusters(text, &groups.into_values().map(pairs).collect::<Vec<_>>())
}

/// Parses CoreNLP output by token index, because its character offsets count UTF-16 units and its text is optional.
fn parse_corenlp(mut object: PredictionObject) -> Result<PredictionContent, String> {
    #[derive(Deserialize)]
    struct CoreNlpSentence {
        tokens: Vec<CoreNlpToken>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct CoreNlpToken {
        original_text: Option<String>,
        #[serde(default)]
        word: String,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct CoreNlpMention {
        sent_num: usize,
        start_index: usize,
        end_index: usize,
    }
    let (mut tokens, mut sentences) = (Vec::new(), Vec::new());
    for sentence in object.take_value::<Vec<CoreNlpSentence>>("sentences")? {
        sentences.push((tokens.len(), sentence.tokens.len()));
        tokens.extend(sentence.tokens.into_iter().map(|token| token.original_text.unwrap_or(token.word)));
    }
    let to_token_range =
        |&CoreNlpMention { sent_num, start_index: start, end_index: end }: &CoreNlpMention| match sentences
            .get(sent_num.wrapping_sub(1))
        {
            Some(&(first, length)) if 0 < start && start < end && end <= length + 1 => {
                Ok([first + start - 1, first + end - 2])
            }
            _ => Err(format!("there are no tokens from {start} up to {end} in sentence {sent_num}, counted from 1")),
        };
    let chains: BTreeMap<String, Vec<CoreNlpMention>> = object.take_value("corefs")?;
    let clusters: Result<Vec<Vec<_>>, _> =
        chains.values().map(|chain| chain.iter().map(to_token_range).collect()).collect();
    convert_token_clusters(&tokens, &clusters?)
}
