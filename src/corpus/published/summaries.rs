//! Corpora for summarisation.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::files::{CorpusFile, CorpusFiles, read_json};
use crate::Result;
use crate::corpus::text::join_with_spans;
use crate::corpus::xml::XmlElement;
use crate::corpus::{DataTable, Extract, Record};
use crate::document::Span;

/// Merges the rows of a corpus that repeats a document for each reference summary.
#[derive(Default)]
struct RecordAccumulator<'a> {
    indices: FxHashMap<&'a str, usize>,
    records: Vec<Record>,
}

impl<'a> RecordAccumulator<'a> {
    /// Returns the record for `key`. If it is missing, inserts the result of `make` for its one-based number.
    fn get_or_insert(&mut self, key: &'a str, make: impl FnOnce(usize) -> Record) -> &mut Record {
        let index = *self.indices.entry(key).or_insert_with(|| {
            self.records.push(make(self.records.len() + 1));
            self.records.len() - 1
        });
        &mut self.records[index]
    }
}

pub(super) fn read_duc_ctr(files: &CorpusFiles) -> Result<Vec<Record>> {
    let split = |file: &CorpusFile| file.get_stem().split('_').next().map(str::to_owned);
    files.read_records("data/*.csv", split, |file| read_highlighted_documents(file, &split(file).unwrap_or_default()))
}

/// Reads the documents of `file`. A sentence is in a reference extract if it overlaps a highlight.
fn read_highlighted_documents(file: &CorpusFile, split: &str) -> Result<Vec<Record>> {
    let names = ["doc_text", "summary_text", "highlight_spans"];
    let table = DataTable::read(file.path, &[&names])?;
    let [text, summary, highlights] = table.require_columns(names)?;
    let mut documents = RecordAccumulator::default();
    for row in table.rows() {
        let text = row.get_raw_cell(text);
        let record = documents.get_or_insert(text, |number| {
            let mut lines = join_with_spans(text.split('\n'), "\n").1;
            lines.retain(|line| !text[line.range()].trim().is_empty());
            let mut record = Record::new(format!("{split}-{number:03}"), text);
            record.source.sentences = Some(lines);
            record
        });
        // The texts are ASCII, so these character offsets equal byte offsets.
        let highlights: Vec<[u32; 2]> =
            serde_json::from_str(row.get_cell(highlights)).map_err(|error| table.make_error(row, error))?;
        let is_highlighted = |line: &Span| highlights.iter().any(|&[start, end]| line.overlaps(Span { start, end }));
        let sentences = find_true_indices(record.source.sentences.iter().flatten().map(is_highlighted));
        record.gold.extracts.push(Extract { rate: None, sentences });
        record.gold.summaries.push(row.get_cell(summary).to_owned());
    }
    Ok(documents.records)
}

fn find_true_indices(flags: impl Iterator<Item = bool>) -> Vec<usize> {
    flags.enumerate().filter_map(|(index, flag)| flag.then_some(index)).collect()
}

pub(super) fn read_usatoday_cnn(files: &CorpusFiles) -> Result<Vec<Record>> {
    files.read_records(
        "*/*.xml",
        |_| None,
        |file| file.read_xml(|root| Ok(root.find_children("post").map(parse_article).collect::<Vec<_>>())),
    )
}

/// Converts `post` to a record, ignoring its tweets.
fn parse_article(post: XmlElement) -> Record {
    let sentences = |part| {
        post.find_children(part)
            .flat_map(|part| part.find_children("sentences"))
            .flat_map(|list| list.find_children("sentence"))
    };
    let contents = |part| sentences(part).map(|sentence| sentence.get_child_text("content"));
    let (text, spans) = join_with_spans(contents("document"), " ");
    let mut record = Record::new(post.get_attribute("id").unwrap_or_default(), text);
    record.source.sentences = Some(spans);
    record.title = Some(post.get_child_text("title"));
    let chosen = sentences("document").map(|sentence| sentence.get_attribute("in_summary") == Some("YES"));
    record.gold.extracts = vec![Extract { rate: None, sentences: find_true_indices(chosen) }];
    record.gold.summaries = vec![join_with_spans(contents("summary"), "\n").0];
    record
}

pub(super) fn read_news_writers(files: &CorpusFiles) -> Result<Vec<Record>> {
    #[derive(Deserialize)]
    struct WriterSummary {
        article_id: String,
        article: String,
        summary: String,
    }
    let rows: Vec<WriterSummary> = read_json(&files.directory.join("writer_summaries.json"))?;
    let mut documents = RecordAccumulator::default();
    for row in &rows {
        let record = documents.get_or_insert(&row.article_id, |_| Record::new(&row.article_id, &row.article));
        record.gold.summaries.push(row.summary.trim().to_owned());
    }
    Ok(documents.records)
}
