//! Readers for the layouts of published corpora.

mod categories;
mod coreference;
mod entailment;
mod events;
mod files;
mod japanese;
mod retrieval;
mod russian;
mod summaries;
mod terms;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use self::files::CorpusFiles;
use super::manifest::{CorpusReader, Manifest};
use super::{Dataset, jsonl};
use crate::Result;

/// The built-in sample, as JSON Lines.
pub(super) const SAMPLE: &str = include_str!("../../../datasets/sample.jsonl");

pub(super) fn load_sample() -> Result<Dataset> {
    let records = jsonl::read_records(SAMPLE.as_bytes(), "sample").collect::<Result<_>>()?;
    Ok(Dataset { name: "sample".to_owned(), records, ..Dataset::default() })
}

/// Reads the documents of `split`, or of all splits if it is `None`, from the listed `files` of `directory`.
pub(super) fn read_corpus(
    reader: CorpusReader,
    manifest: &Manifest,
    directory: &Path,
    files: Vec<(String, PathBuf)>,
    split: Option<&str>,
) -> Result<Dataset> {
    let files = CorpusFiles { manifest, directory, files, split };
    let records = match reader {
        CorpusReader::Acter => terms::read_acter(&files),
        CorpusReader::Bbc => categories::read_bbc(&files),
        CorpusReader::DucCtr => summaries::read_duc_ctr(&files),
        CorpusReader::DucKeyphrases => terms::read_duc_keyphrases(&files),
        CorpusReader::EcbPlus => events::read_ecb_plus(&files),
        CorpusReader::FairytaleQa => retrieval::read_fairytale_qa(&files),
        CorpusReader::Gap => coreference::read_gap(&files),
        CorpusReader::Gum => coreference::read_gum(&files, false),
        CorpusReader::Inspec => terms::read_inspec(&files),
        CorpusReader::Kwdlc => japanese::read_kyoto_corpus(&files, "id/split_for_pas"),
        CorpusReader::Litbank => coreference::read_litbank(&files),
        CorpusReader::NewsWriters => summaries::read_news_writers(&files),
        CorpusReader::Ontogum => coreference::read_gum(&files, true),
        CorpusReader::PhoneReviews => russian::read_phone_reviews(&files),
        CorpusReader::Reuters => categories::read_reuters(&files),
        CorpusReader::Rte => entailment::read_rte(&files),
        CorpusReader::Rucoco => russian::read_rucoco(&files),
        CorpusReader::Rucor => russian::read_rucor(&files),
        CorpusReader::Treebank => coreference::read_treebank(&files),
        CorpusReader::UsatodayCnn => summaries::read_usatoday_cnn(&files),
        CorpusReader::Wac => japanese::read_kyoto_corpus(&files, "id"),
        CorpusReader::Winobias => coreference::read_winobias(&files),
    }?;
    let empty = records.iter().filter(|record| record.source.text.trim().is_empty());
    let warnings =
        empty.map(|record| format!("{}: {} has no text upstream", manifest.name, record.source.id)).collect();
    Ok(Dataset {
        name: manifest.name.clone(),
        records,
        classes: manifest.classes.clone(),
        notes: warnings,
        query_error: None,
    })
}
