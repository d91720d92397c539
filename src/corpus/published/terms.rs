//! Corpora for term and keyphrase extraction.

use rustc_hash::FxHashMap;

use super::files::{CorpusFiles, read_json};
use crate::Result;
use crate::corpus::text::{collapse_whitespace, join_with_spans};
use crate::corpus::{Record, read_text};

/// Reads the Inspec abstracts with their uncontrolled keyphrases.
pub(super) fn read_inspec(files: &CorpusFiles) -> Result<Vec<Record>> {
    files.read_records(
        "Hulth2003/*/*.abstr",
        |file| file.get_split(1),
        |file| {
            // CRLF ends the title and the abstract; a bare line feed only wraps them.
            let (text, _) = join_with_spans(file.read_text()?.trim().split("\r\n").map(collapse_whitespace), "\n\n");
            let mut record = Record::new(file.get_stem(), text);
            let phrases = read_text(&file.path.with_extension("uncontr"))?;
            record.gold.terms =
                phrases.split(';').map(collapse_whitespace).filter(|phrase| !phrase.is_empty()).collect();
            Ok([record])
        },
    )
}

pub(super) fn read_duc_keyphrases(files: &CorpusFiles) -> Result<Vec<Record>> {
    let references: FxHashMap<String, Vec<Vec<String>>> =
        read_json(&files.directory.join("references/test.reader.json"))?;
    files.read_records(
        "txt/*",
        |_| Some("test".to_owned()),
        |file| {
            let phrases = references
                .get(file.get_path_component(1))
                .ok_or_else(|| file.make_error("the document has no entry in test.reader.json"))?;
            let mut record = Record::new(file.get_path_component(1), file.read_text()?);
            record.gold.set_term_forms(phrases.clone());
            Ok([record])
        },
    )
}

/// Reads ACTER. Each record gets the full term list of its domain, excluding named entities.
pub(super) fn read_acter(files: &CorpusFiles) -> Result<Vec<Record>> {
    let mut lists = FxHashMap::default();
    for domain in &files.manifest.splits {
        let name = format!("en/{domain}/annotated/annotations/unique_annotation_lists/{domain}_en_terms.tsv");
        let list = files.read_text(&name)?;
        let terms: Vec<String> = list.lines().filter_map(|line| Some(line.split_once('\t')?.0.to_owned())).collect();
        lists.insert(domain.as_str(), terms);
    }
    files.read_records(
        "en/*/annotated/texts/*.txt",
        |file| file.get_split(1),
        |file| {
            let mut record = Record::new(file.get_stem(), read_text(file.path)?);
            record.domain = Some(file.get_path_component(1).to_owned());
            record.gold.terms = lists
                .get(file.get_path_component(1))
                .ok_or_else(|| file.make_error("the document's domain has no term list"))?
                .clone();
            Ok([record])
        },
    )
}
