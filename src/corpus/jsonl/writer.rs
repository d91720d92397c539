//! Writing JSON Lines.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::CodePointIndex;
use crate::corpus::{Extract, Record};
use crate::document::{Chains, Document, Span};

/// Serialises `document` and `chains` as one newline-terminated line with the keys `id`, `text` and `clusters`.
pub fn to_string(document: &Document, chains: &Chains) -> String {
    let clusters = CodePointIndex::new(&document.text).to_clusters(chains);
    format!("{}\n", json!({"id": document.id, "text": document.text, "clusters": clusters}))
}

/// Serialises `record`, except for its tags and trees, as one newline-terminated line.
pub fn record_to_string(record: &Record) -> String {
    let mut line = Vec::new();
    write_record(&mut line, record, &record.other_keys).expect("writing to a Vec cannot fail");
    String::from_utf8(line).expect("JSON is UTF-8")
}

pub(crate) fn write_record(
    out: &mut impl io::Write,
    record: &Record,
    other_keys: &Map<String, Value>,
) -> io::Result<()> {
    let Record { source, gold, .. } = record;
    let slices = |spans: &[Span]| record.slice_spans(spans);
    let mut writer = JsonObjectWriter { out, written_keys: Vec::new() };
    writer.write_field("id", Some(&source.id))?;
    writer.write_field("split", record.split.as_ref())?;
    writer.write_field("genre", record.genre.as_ref())?;
    writer.write_field("domain", record.domain.as_ref())?;
    writer.write_field("title", record.title.as_ref())?;
    writer.write_field("text", Some(&source.text))?;
    writer.write_field("sentences", source.sentences.as_deref().map(slices))?;
    writer.write_field("tokens", source.tokens.as_deref().map(slices))?;
    writer.write_list("passages", &slices(&record.passages))?;
    if let Some(chains) = &gold.chains {
        let code_points = CodePointIndex::new(&source.text);
        writer.write_field("clusters", Some(code_points.to_clusters(chains)))?;
        code_points.serialize_references(chains).try_for_each(|(key, value)| writer.write_field(key, Some(value)))?;
    }
    writer.write_field("extract", serialize_extracts(&gold.extracts))?;
    writer.write_list("summary", &gold.summaries)?;
    let terms = gold.list_term_forms().map(Vec::from_iter);
    writer.write_list(
        "terms",
        &terms.map(|forms| if let [term] = forms[..] { json!(term) } else { json!(forms) }).collect::<Vec<_>>(),
    )?;
    match (&gold.pairs[..], &gold.labels[..]) {
        ([pair], [label])
            if pair.premise == record.get_full_span() && label == format_entailment_label(pair.entails) =>
        {
            writer.write_field("hypothesis", Some(&pair.hypothesis))?;
            writer.write_field("label", Some(label))?;
        }
        (pairs, labels) => {
            writer.write_list("labels", labels)?;
            let pairs = pairs.iter().map(|pair| {
                let premise = &source.text[pair.premise.range()];
                json!({"text": premise, "hypothesis": pair.hypothesis, "label": format_entailment_label(pair.entails)})
            });
            writer.write_list("pairs", &pairs.collect::<Vec<_>>())?;
        }
    }
    let queries = gold.queries.iter().enumerate().map(|(index, query)| match gold.query_ids.get(&index) {
        Some(id) => json!({"id": id, "text": query.text, "relevant": query.relevant}),
        None => json!({"text": query.text, "relevant": query.relevant}),
    });
    writer.write_list("queries", &queries.collect::<Vec<_>>())?;
    if let Some(choice) = gold.choice {
        let code_points = CodePointIndex::new(&source.text);
        writer.write_field("pronoun", Some(code_points.to_offsets(choice.pronoun)))?;
        writer.write_field("candidates", Some(choice.candidates.map(|span| code_points.to_offsets(span))))?;
        writer.write_field("corefers", Some(choice.corefers))?;
    }
    for (key, value) in other_keys.iter().filter(|(key, _)| !writer.written_keys.contains(&key.as_str())) {
        write!(writer.out, ",{}:{value}", json!(key))?;
    }
    writer.out.write_all(b"}\n")
}

fn format_entailment_label(entails: bool) -> &'static str {
    if entails { "YES" } else { "NO" }
}

fn serialize_extracts(extracts: &[Extract]) -> Option<Value> {
    let mut by_rate: BTreeMap<Option<u32>, Vec<&[usize]>> = BTreeMap::new();
    for extract in extracts {
        by_rate.entry(extract.rate).or_default().push(&extract.sentences);
    }
    let references = |lists: &[&[usize]]| if let [only] = lists { json!(only) } else { json!(lists) };
    match by_rate.get(&None) {
        Some(lists) => Some(references(lists)),
        None if by_rate.is_empty() => None,
        None => Some(
            by_rate.iter().filter_map(|(rate, lists)| Some((rate.as_ref()?.to_string(), references(lists)))).collect(),
        ),
    }
}

/// Writes a JSON object field by field, omitting absent values and empty lists.
struct JsonObjectWriter<'a, W> {
    out: &'a mut W,
    written_keys: Vec<&'static str>,
}

impl<W: io::Write> JsonObjectWriter<'_, W> {
    fn write_field(&mut self, key: &'static str, value: Option<impl Serialize>) -> io::Result<()> {
        let Some(value) = value else { return Ok(()) };
        write!(self.out, "{}\"{key}\":", if self.written_keys.is_empty() { '{' } else { ',' })?;
        self.written_keys.push(key);
        Ok(serde_json::to_writer(&mut *self.out, &value)?)
    }

    fn write_list(&mut self, key: &'static str, values: &[impl Serialize]) -> io::Result<()> {
        self.write_field(key, (!values.is_empty()).then_some(values))
    }
}
