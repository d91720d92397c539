//! Interpretation of the keys of a user's document, from a JSON object or a table header.

use serde_json::Value;

use super::indices::{read_extracts, read_selection};
use super::object::{CaseInsensitiveObject, SplitMode, coerce_to_list};
use super::offsets::CodePointIndex;
use super::values::scalar_to_string;
use crate::context::ReadOptions;
use crate::corpus::cell::{is_missing_value, strip_zero_fraction};
use crate::corpus::entry::{ReadDiagnostics, RecordEntry};
use crate::corpus::labels::{map_label, parse_entailment};
use crate::corpus::reader::ReadRequest;
use crate::corpus::record::{Pair, PronounChoice, Query, Record};
use crate::corpus::split::normalize_split_name;
use crate::corpus::text::{check_text_length, join_with_spans};
use crate::document::{Bridge, Span};

/// The markers that summarisation corpora use to delimit the sentences of a summary.
const SENTENCE_MARKERS: [&str; 9] = ["<t>", "</t>", "<q>", "</q>", "<s>", "</s>", "<S>", "</S>", "<n>"];

/// Returns the document that `keys` describe, which starts on `line` and has this `number` in its file.
pub(crate) fn read_entry(
    mut keys: CaseInsensitiveObject,
    line: usize,
    number: usize,
    request: &ReadRequest,
) -> Result<RecordEntry, String> {
    let original_keys = if request.needs_gold { Default::default() } else { keys.values.clone() };
    let mut entry =
        RecordEntry { original_keys, ..RecordEntry::new(line, build_unannotated_record(&mut keys, number)?) };
    if request.needs_gold {
        read_gold(keys, &mut entry, &request.options)?;
    }
    Ok(entry)
}

fn read_gold(
    mut keys: CaseInsensitiveObject,
    RecordEntry { record, diagnostics, .. }: &mut RecordEntry,
    options: &ReadOptions,
) -> Result<(), String> {
    keys.values.retain(|key, value| {
        let may_be_missing = matches!(key.as_str(), "split" | "summary" | "summaries" | "terms" | "extract");
        !(may_be_missing && value.as_str().is_some_and(|text| text.trim().is_empty() || is_missing_value(text)))
    });
    record.split = keys.take_name("split")?.map(|split| normalize_split_name(&split));
    record.genre = keys.take_name("genre")?;
    record.title = keys.take_name("title")?;
    record.domain = keys.take_name("domain")?;
    for key in ["summary", "summaries"] {
        record.gold.summaries.extend(keys.take_names(key, SplitMode::Never)?.into_iter().map(remove_sentence_markers));
    }
    record.gold.set_term_forms(take_term_forms(&mut keys)?);
    read_labels(&mut keys, record, options, diagnostics)?;
    if let Some(extract) = keys.values.swap_remove("extract") {
        let sentences = record.source.sentences.as_ref().ok_or("`extract` requires the key `sentences`")?;
        record.gold.extracts = read_extracts(extract, sentences.len(), diagnostics)?;
    }
    read_pairs(&mut keys, record, options, diagnostics)?;
    read_queries(&mut keys, record, diagnostics)?;
    read_spans(&mut keys, record)?;
    record.other_keys = keys.into_unread();
    Ok(())
}

/// Takes the forms of each gold term. An item of the list is a term, or a list of its alternative forms.
fn take_term_forms(keys: &mut CaseInsensitiveObject) -> Result<Vec<Vec<String>>, String> {
    let mut terms = keys.take_items("term", SplitMode::Lines)?;
    terms.extend(keys.take_items("terms", SplitMode::Delimiters)?);
    let read_forms = |term| {
        coerce_to_list(term).into_iter().map(scalar_to_string).filter(|form| form.as_deref() != Some("")).collect()
    };
    let forms = terms.into_iter().map(read_forms).collect::<Option<_>>();
    forms.ok_or_else(|| "`terms` must be a list of strings, or of lists of a term's alternative forms".to_owned())
}

/// Returns `summary` with one sentence per line, if markers delimit its sentences.
fn remove_sentence_markers(summary: String) -> String {
    if !SENTENCE_MARKERS.iter().any(|marker| summary.contains(marker)) {
        return summary;
    }
    let lines = SENTENCE_MARKERS.iter().fold(summary, |summary, marker| summary.replace(marker, "\n"));
    join_with_spans(lines.lines().map(str::trim).filter(|line| !line.is_empty()), "\n").0
}

fn read_labels(
    keys: &mut CaseInsensitiveObject,
    record: &mut Record,
    options: &ReadOptions,
    diagnostics: &mut ReadDiagnostics,
) -> Result<(), String> {
    let mut labels = keys.take_names("label", SplitMode::Lines)?;
    labels.extend(keys.take_names("labels", SplitMode::Delimiters)?);
    let count =
        |spellings: [&str; 2]| labels.iter().filter(|label| spellings.contains(&strip_zero_fraction(label))).count();
    let (zero_count, one_count) = (count(["0", "false"]), count(["1", "true"]));
    if zero_count + one_count == labels.len() && zero_count.max(one_count) > 1 {
        return Err(
            "the labels look like a vector of zeros and ones; list the names or numbers of the classes".to_owned()
        );
    }
    record.gold.set_labels(labels.iter().filter_map(|label| map_label(label, options)).map(str::to_owned));
    let is_missing = !labels.is_empty() && record.gold.labels.is_empty();
    diagnostics.missing_label_count += usize::from(is_missing && !keys.values.contains_key("hypothesis"));
    Ok(())
}

/// Builds a record from the id, text and segmentation in `keys`. A missing text is joined from its segments, and a
/// missing `id` defaults to `number`, the position in the file.
pub(crate) fn build_unannotated_record(keys: &mut CaseInsensitiveObject, number: usize) -> Result<Record, String> {
    let id = take_id(keys)?.unwrap_or_else(|| number.to_string());
    // Many corpora use these names for counts.
    keys.values.retain(|key, value| !(value.is_number() && matches!(key.as_str(), "sentences" | "tokens")));
    let mut text = keys.take_text("text")?;
    if text.is_none() {
        text = keys.take_text("premise")?;
    }
    let mut segments = |key: &str, separator: &str| -> Result<Option<Vec<Span>>, String> {
        let Some(parts) = keys.take_list::<Vec<String>>(key, "a list of strings")? else { return Ok(None) };
        match &text {
            Some(text) => locate_segments(&parts, text, key).map(Some),
            None => {
                let (joined, spans) = join_with_spans(&parts, separator);
                text = Some(joined);
                Ok(Some(spans))
            }
        }
    };
    let sentences = segments("sentences", " ")?;
    let passages = segments("passages", "\n\n")?.unwrap_or_default();
    let tokens = segments("tokens", " ")?;
    let text =
        text.ok_or("the document has no `text`, `sentences` or `passages`; name another key with --column text=NAME")?;
    check_text_length(text.len())?;
    if tokens.iter().flatten().any(|token| text[token.range()].trim().is_empty()) {
        return Err("`tokens` contains a blank string".to_owned());
    }
    let mut record = Record { passages, ..Record::new(id, text) };
    (record.source.sentences, record.source.tokens) = (sentences, tokens);
    Ok(record)
}

/// Takes `id`, falling back to the `_id` of BEIR and MongoDB. MongoDB exports it as `{"$oid": ...}`.
fn take_id(keys: &mut CaseInsensitiveObject) -> Result<Option<String>, String> {
    let id = keys.take_name("id")?.filter(|id| !id.is_empty()).or_else(|| {
        let value = keys.values.get("_id")?;
        let id = scalar_to_string(value.get("$oid").unwrap_or(value).clone()).filter(|id| !id.is_empty())?;
        keys.values.swap_remove("_id");
        Some(id)
    });
    Ok(id)
}

/// Returns the span in `text` of each of `segments`, which must occur in order. `key` is used in the error message.
fn locate_segments(segments: &[String], text: &str, key: &str) -> Result<Vec<Span>, String> {
    let mut end = 0;
    let find_span = |(index, segment): (usize, &String)| {
        let missing = || format!("item {index} of `{key}` is not in the text, or is out of order");
        // Fast path: a segment usually follows directly, and setting up a search costs more than a prefix check.
        let next = (0..3).find(|&gap| text.get(end + gap..).is_some_and(|rest| rest.starts_with(segment.as_str())));
        let start = end + next.or_else(|| text[end..].find(segment.as_str())).ok_or_else(missing)?;
        end = start + segment.len();
        Ok(Span::new(start, end))
    };
    segments.iter().enumerate().map(find_span).collect()
}

/// Reads `hypothesis` and `pairs`. A pair without a gold label is skipped and counted in `diagnostics`.
fn read_pairs(
    keys: &mut CaseInsensitiveObject,
    record: &mut Record,
    options: &ReadOptions,
    diagnostics: &mut ReadDiagnostics,
) -> Result<(), String> {
    let mut pairs = Vec::new();
    if let Some(hypothesis) = keys.take_text("hypothesis")? {
        let entails = match &record.gold.labels[..] {
            [] => None,
            [label] => parse_entailment(label)?,
            _ => return Err("a `hypothesis` needs one `label`".to_owned()),
        };
        if entails.is_none() {
            record.gold.labels.clear();
            keys.values.insert("hypothesis".to_owned(), Value::from(&*hypothesis));
        }
        pairs.push(entails.map(|entails| Pair { premise: record.get_full_span(), hypothesis, entails }));
    }
    let (text, mut start) = (&record.source.text, 0);
    for mut pair in keys.take_objects("pairs")? {
        let mut premise = record.get_full_span();
        if let Some(words) = pair.take_text("text")? {
            let offset = text[start..].find(&words).map(|offset| start + offset).or_else(|| text.find(&words));
            start = offset.ok_or("the `text` of a pair must be a substring of its document's text")?;
            premise = Span::new(start, start + words.len());
        }
        let hypothesis = pair.take_text("hypothesis")?.ok_or("a pair has no `hypothesis`")?;
        let label = pair.take_name("label")?.filter(|label| !label.is_empty());
        let entails =
            label.as_deref().and_then(|label| map_label(label, options)).map_or(Ok(None), parse_entailment)?;
        pairs.push(entails.map(|entails| Pair { premise, hypothesis, entails }));
    }
    diagnostics.unlabelled_pair_count += pairs.iter().filter(|pair| pair.is_none()).count();
    record.gold.pairs = pairs.into_iter().flatten().collect();
    Ok(())
}

fn read_queries(
    keys: &mut CaseInsensitiveObject,
    record: &mut Record,
    diagnostics: &mut ReadDiagnostics,
) -> Result<(), String> {
    for mut query in keys.take_objects("queries")? {
        if record.passages.is_empty() {
            record.passages = record.source.sentences.clone().ok_or("`queries` requires the key `passages`")?;
        }
        let text = query.take_text("text")?.ok_or("a query has no `text`")?;
        let relevant = query.values.swap_remove("relevant").ok_or("a query has no `relevant`")?;
        let relevant = read_selection(relevant, "relevant", record.passages.len(), "passages", diagnostics)?;
        record.gold.query_ids.extend(query.take_name("id")?.map(|id| (record.gold.queries.len(), id)));
        record.gold.queries.push(Query { text, relevant });
    }
    Ok(())
}

/// Reads the keys that contain offsets: `clusters`, `bridges`, `exophora`, `pronoun` and `candidates`.
fn read_spans(keys: &mut CaseInsensitiveObject, record: &mut Record) -> Result<(), String> {
    let clusters: Option<Vec<_>> = keys.take_list("clusters", "a list of chains, each a list of [start, end]")?;
    let pronoun =
        keys.values.contains_key("corefers").then(|| keys.take_list("pronoun", "[start, end]")).transpose()?;
    if clusters.is_none() && pronoun.is_none() {
        return Ok(());
    }
    let code_points = CodePointIndex::new(&record.source.text);
    record.gold.chains = clusters.map(|clusters| code_points.to_chains(&clusters)).transpose()?;
    if let Some(chains) = record.gold.chains.take() {
        let bridges: Option<Vec<[_; 2]>> =
            keys.take_list("bridges", "a list of [anaphor, antecedent], each [start, end]")?;
        let bridge = |[from, to]: [_; 2]| {
            Ok(Bridge { anaphor: code_points.to_span(from)?, antecedent: code_points.to_span(to)? })
        };
        let bridges = bridges.into_iter().flatten().map(bridge).collect::<Result<_, String>>()?;
        let exophora: Option<Vec<_>> = keys.take_list("exophora", "a list of [start, end]")?;
        let exophora =
            exophora.into_iter().flatten().map(|span| code_points.to_span(span)).collect::<Result<_, _>>()?;
        record.gold.chains = Some(chains.with_references(bridges, exophora));
    }
    if let Some(pronoun) = pronoun {
        let candidates: Option<[_; 2]> = keys.take_list("candidates", "two spans, each [start, end]")?;
        let corefers = keys.take_list("corefers", "a list of two booleans")?;
        let (Some(pronoun), Some([first, second]), Some(corefers)) = (pronoun, candidates, corefers) else {
            return Err("`corefers` needs `pronoun` and `candidates`".to_owned());
        };
        let candidates = [code_points.to_span(first)?, code_points.to_span(second)?];
        record.gold.choice = Some(PronounChoice { pronoun: code_points.to_span(pronoun)?, candidates, corefers });
    }
    Ok(())
}
