//! Russian corpora with chains.

use std::collections::BTreeMap;
use std::fs;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::files::{CorpusFile, CorpusFiles, read_json};
use crate::corpus::jsonl::CodePointIndex;
use crate::corpus::{DataRow, DataTable, Record, read_text_from};
use crate::document::{Chains, Language, Mention, Source, Span};
use crate::learn::hashing::hash_string;
use crate::{Error, Result};

const LABELS: &str = include_str!("../../../datasets/ru-phone-reviews-labels.tsv");
/// The maximum gap between two consecutive RuCor tokens.
const MAX_TOKEN_GAP_BYTES: usize = 400;

/// Assigns a split by hashing `name` into `bucket_count` buckets: two for test and one for dev. Neither corpus defines
/// splits.
fn assign_split(name: &str, bucket_count: u64) -> Option<String> {
    let split = match hash_string(name) % bucket_count {
        0 | 1 => "test",
        2 => "dev",
        _ => "train",
    };
    Some(split.to_owned())
}

fn create_russian_record(id: impl Into<String>, text: impl Into<String>) -> Record {
    Record { source: Source::new(id, text).in_language(Language::Russian), ..Record::default() }
}

/// Applies `read` to the only file of a corpus, and keeps the records of the requested split.
fn read_single_file(files: &CorpusFiles, read: impl Fn(&CorpusFile) -> Result<Vec<Record>>) -> Result<Vec<Record>> {
    let (name, path) = &files.files[0];
    let mut records = read(&CorpusFile { name, path })?;
    records.retain(|record| files.split.is_none() || files.split == record.split.as_deref());
    Ok(records)
}

pub(super) fn read_rucoco(files: &CorpusFiles) -> Result<Vec<Record>> {
    #[derive(Deserialize)]
    struct RucocoDocument {
        text: String,
        entities: Vec<Vec<[usize; 2]>>,
    }
    files.read_records(
        "json_data/*.json",
        |file| assign_split(file.get_stem(), 10),
        |file| {
            let RucocoDocument { text, entities } = read_json(file.path)?;
            let chains = CodePointIndex::new(&text).to_chains(&entities).map_err(|message| file.make_error(message))?;
            let mut record = create_russian_record(file.get_stem(), text);
            record.gold.chains = Some(chains);
            Ok([record])
        },
    )
}

/// Reads the first annotation of each RuCor text. Offsets drift in two texts, so tokens are located by their form.
pub(super) fn read_rucor(files: &CorpusFiles) -> Result<Vec<Record>> {
    read_single_file(files, |file| {
        let opened = fs::File::open(file.path).map_err(Error::io(file.path))?;
        let mut archive = zip::ZipArchive::new(opened).map_err(|error| file.make_error(error))?;
        let mut member = |name: &str| {
            read_text_from(archive.by_name(name).map_err(|error| file.make_error(error))?, name, &Default::default())
        };
        let (documents, tokens, groups) = (member("Documents.txt")?, member("Tokens.txt")?, member("Groups.txt")?);
        let (tokens, groups) = (group_rows_by_document(&tokens), group_rows_by_document(&groups));
        let mut records = Vec::new();
        for (id, rows) in group_rows_by_document(&documents) {
            let path = rows[0][1];
            let mut record = create_russian_record(id.to_string(), member(&format!("rucoref_texts/{path}"))?);
            let [tokens, groups] = [&tokens, &groups].map(|rows| rows.get(&id).map_or(&[][..], Vec::as_slice));
            record.gold.chains = Some(build_rucor_chains(&record.source.text, tokens, groups));
            (record.split, record.genre) = (assign_split(path, 6), path.split('/').next().map(str::to_lowercase));
            records.push(record);
        }
        Ok(records)
    })
}

/// Groups the tab-separated rows of `table` by the document id in the first column.
fn group_rows_by_document(table: &str) -> BTreeMap<u32, Vec<Vec<&str>>> {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for cells in table.lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
        if let Ok(id) = cells[0].parse() {
            rows.entry(id).or_default().push(cells);
        }
    }
    rows
}

fn build_rucor_chains(text: &str, tokens: &[Vec<&str>], groups: &[Vec<&str>]) -> Chains {
    let (mut spans_by_offset, mut end) = (FxHashMap::default(), 0);
    for token in tokens {
        let (shift, form) = (token[1], token[3]);
        if let Some(gap) = text[end..].find(form).filter(|&gap| gap < MAX_TOKEN_GAP_BYTES) {
            end += gap + form.len();
            spans_by_offset.insert(shift, Span::new(end - form.len(), end));
        }
    }
    let mut chains = BTreeMap::<_, Vec<_>>::new();
    for group in groups.iter().filter(|group| group[1] == "1") {
        let words = group[8].split(',').filter_map(|shift| spans_by_offset.get(shift));
        let span = words.clone().min().zip(words.max()).map(|(first, last)| Span { end: last.end, ..*first });
        chains.entry(group[3]).or_default().extend(span);
    }
    Chains::new(chains.into_values())
}

/// Reads every review with its rating. A labelled review has chains of pronouns and head words only, and lists under
/// `product` and `maker` the pronouns that refer to those. Unlabelled reviews are assigned to `train`.
pub(super) fn read_phone_reviews(files: &CorpusFiles) -> Result<Vec<Record>> {
    let labels = DataTable::parse(LABELS, "ru-phone-reviews-labels.tsv", &[&["review"]])?;
    let mut by_review = FxHashMap::<_, Vec<_>>::default();
    labels.rows().iter().for_each(|row| by_review.entry(row.get_cell(0)).or_default().push(row));
    read_single_file(files, |file| {
        let table = DataTable::read(file.path, &[&["text", "rate"]])?;
        let [text, rate] = table.require_columns(["text", "rate"])?;
        let review = |row: &DataRow| {
            let mut record = create_russian_record(row.get_cell(0), row.get_raw_cell(text));
            (record.split, record.gold.labels) = (Some("train".to_owned()), vec![row.get_cell(rate).to_owned()]);
            if let Some(labels) = by_review.get(row.get_cell(0)) {
                add_labels(&mut record, labels).map_err(|message| table.make_error(row, message))?;
            }
            Ok(record)
        };
        table.rows().iter().map(review).collect()
    })
}

fn add_labels(record: &mut Record, labels: &[&DataRow]) -> Result<(), String> {
    let code_points = CodePointIndex::new(&record.source.text);
    let (mut mentions, mut links) = (Vec::<Mention>::new(), Vec::new());
    for label in labels {
        let [split, pronoun, referent, antecedents] = [1, 2, 3, 4].map(|column| label.get_cell(column));
        let mut intern_mention = |span_text: &str| {
            let ends =
                span_text.split_once('-').and_then(|(start, end)| Some([start.parse().ok()?, end.parse().ok()?]));
            let mention = code_points.to_span(ends.ok_or("a label must be a span of the form START-END")?)?.into();
            let known = mentions.iter().position(|&known| known == mention);
            mentions.extend(known.is_none().then_some(mention));
            Ok::<_, String>(known.unwrap_or(mentions.len() - 1))
        };
        let pronoun = intern_mention(pronoun)?;
        for span_text in antecedents.split_whitespace() {
            links.push((pronoun, intern_mention(span_text)?));
        }
        if let Some((_, key)) = [("*", "product"), ("#", "maker")].into_iter().find(|&(sign, _)| sign == referent)
            && let Value::Array(listed) = record.other_keys.entry(key).or_insert(json!([]))
        {
            listed.push(json!(code_points.to_offsets(mentions[pronoun].span)));
        }
        record.split = Some(split.to_owned());
    }
    record.gold.chains = Some(Chains::from_links(&mentions, links));
    Ok(())
}
