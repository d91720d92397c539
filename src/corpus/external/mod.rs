//! Readers for the output of external resolvers. Each format has its own offset unit, and all are converted to a text
//! with byte spans.

mod e2e;
mod json;
mod object;
mod stanza;

use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

pub(crate) use json::from_json;

use super::brackets::build_checked_chains;
use super::directory::list_files_recursively;
pub(crate) use super::entry::ReadDiagnostics;
use super::entry::RecordEntry;
use super::json::{JsonDocument, parse_documents};
use super::text::{check_text_length, get_file_stem, join_with_spans, read_user_text};
use super::{Format, Record, conll, conllu};
use crate::corpus::jsonl::Confidences;
use crate::document::{Chains, Span};
use crate::{Context, Error, Result};

/// An external resolver's output for one document.
pub(crate) struct ExternalPrediction {
    pub id: Option<String>,
    /// The file name, with the line number if known.
    pub origin: String,
    pub content: PredictionContent,
    diagnostics: ReadDiagnostics,
}

pub(crate) enum PredictionContent {
    /// The resolver's text, or its tokens joined by spaces, with chains over that text. The chains are `None` if the
    /// format cannot distinguish an empty result from an unannotated document.
    Text(String, Option<Chains>),
    /// Clusters as code point offsets into a text that the output does not include.
    Offsets(Vec<Vec<[usize; 2]>>, Confidences),
}

impl From<Record> for PredictionContent {
    fn from(record: Record) -> Self {
        Self::Text(record.source.text, record.gold.chains)
    }
}

/// Reads the file at `path` or, if `path` is a directory, every JSON and CoNLL file under it.
pub(crate) fn read_predictions(context: &Context, path: &Path) -> Result<Vec<ExternalPrediction>> {
    let mut files = vec![path.to_owned()];
    if path.metadata().map_err(Error::io(path))?.is_dir() {
        files = list_files_recursively(path)?.into_iter().map(|(_, file)| file).collect();
        files.retain(|file| {
            matches!(Format::from_extension(file), Some(Format::Jsonl | Format::Conll | Format::Conllu))
        });
    }
    // Results are collected in order first, so that the reported error does not depend on the thread count.
    let by_file: Vec<_> =
        files.par_iter().map(|file| parse_predictions(&read_user_text(file, &context.read_options)?, file)).collect();
    let predictions: Vec<_> = by_file.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    if predictions.is_empty() {
        return Err(Error::input(path.display(), None, "found no documents in JSON, CoNLL-2012 or CoNLL-U"));
    }
    if predictions.iter().all(|prediction| matches!(prediction.content, PredictionContent::Text(_, None))) {
        return Err(Error::input(path.display(), None, "no document has any coreference annotation"));
    }
    let diagnostics = predictions.iter().map(|prediction| prediction.diagnostics);
    ReadDiagnostics::format_warnings(diagnostics, &path.display().to_string())
        .for_each(|warning| context.warn(&warning));
    Ok(predictions)
}

/// Detects the format of `text`, the content of the file at `path`, and parses its documents.
pub(super) fn parse_predictions(text: &str, path: &Path) -> Result<Vec<ExternalPrediction>> {
    // Concatenated files contain interior byte-order marks.
    let (text, origin) = (text.replace("\n\u{feff}", "\n"), path.display().to_string());
    let convert_entry = |entry: Result<RecordEntry>| {
        let RecordEntry { line, record, diagnostics, .. } = entry?;
        let (id, origin) = (Some(record.source.id.clone()), format!("{origin}:{line}"));
        Ok(ExternalPrediction { id, origin, content: record.into(), diagnostics })
    };
    let mut comments =
        text.lines().map(str::trim).filter(|line| !line.is_empty()).map_while(|line| line.strip_prefix('#'));
    if text.trim_start().starts_with(['{', '[']) {
        let mut predictions = read_json(&text, &origin)?;
        if let [only] = &mut predictions[..] {
            only.id.get_or_insert_with(|| get_file_stem(path).trim_end_matches(".txt").to_owned());
        }
        Ok(predictions)
    } else if comments.any(|comment| comment.trim_start().starts_with("begin document")) {
        conll::read_entries(text.as_bytes(), &origin, &Default::default()).map(convert_entry).collect()
    } else if Format::from_extension(path) == Some(Format::Conllu) || text.contains('\t') || text.trim().is_empty() {
        let text = stanza::convert_to_corefud(&text);
        conllu::read_entries(text.as_bytes(), &origin, &Default::default()).map(convert_entry).collect()
    } else {
        Err(Error::input(&origin, None, "expected JSON, CoNLL-U, or CoNLL-2012 with `#begin document`"))
    }
}

/// Parses a sequence of JSON values in `text`, each a document or a list of documents. A value may span lines.
fn read_json(text: &str, origin: &str) -> Result<Vec<ExternalPrediction>> {
    let is_stanza_document = |items: &[Value]| items.first().is_none_or(stanza::is_sentence);
    let documents = parse_documents(text, 1, is_stanza_document, |key| object::CLUSTER_KEYS.contains(&key))
        .map_err(|error| Error::input(origin, error.line, format!("not valid JSON: {}", error.message)))?;
    let convert = |JsonDocument { line, item_number, value }| {
        let origin =
            item_number.map_or_else(|| format!("{origin}:{line}"), |number| format!("{origin}, item {number}"));
        let (id, content, diagnostics) = from_json(value).map_err(|message| Error::input(&origin, None, message))?;
        Ok(ExternalPrediction { id, origin, content, diagnostics })
    };
    documents.into_iter().map(convert).collect()
}

/// Joins `tokens` with spaces, and converts `clusters` from inclusive token indices to chains over that text.
fn convert_token_clusters(
    tokens: &[impl AsRef<str>],
    clusters: &[Vec<[usize; 2]>],
) -> Result<PredictionContent, String> {
    let (text, spans) = join_with_spans(tokens, " ");
    check_text_length(text.len())?;
    let span = |&[first, last]: &[usize; 2]| match spans.get(first..last.saturating_add(1)) {
        Some(token_spans @ [start, ..]) => Ok(Span { start: start.start, end: token_spans[token_spans.len() - 1].end }),
        _ => Err(format!("the zero-based mention range [{first}, {last}] is invalid for {} tokens", spans.len())),
    };
    let chains: Result<Vec<Vec<Span>>, _> = clusters.iter().map(|cluster| cluster.iter().map(span).collect()).collect();
    Ok(PredictionContent::Text(text, Some(build_checked_chains(chains?)?)))
}
