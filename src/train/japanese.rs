//! The training data of the Japanese resolver.

use std::iter::zip;
use std::path::Path;

use super::training_data::{SplitRole, load_training_dataset};
use crate::analyse::analyse_all;
use crate::corpus::{Dataset, Record, Store};
use crate::document::{Depth, Document, Language};
use crate::learn::Model;
use crate::parallel::map_in_order;
use crate::resolve::japanese::{
    JapaneseExample, JapaneseResolver, LexicalKnowledge, find_demonstratives, read_sudachi_synonyms,
};
use crate::{Error, Result};

const DEFAULT_DATASETS: [&str; 2] = ["ja-wac", "ja-kwdlc"];

/// The documents that contain an anaphor, and word statistics from the other documents.
pub(crate) struct JapaneseTrainingData {
    pub datasets: Vec<Dataset>,
    /// For each document, the index of its dataset and whether it is in a test split.
    pub origins: Vec<(usize, bool)>,
    pub documents: Vec<Document>,
    pub examples: Vec<Vec<JapaneseExample>>,
    knowledge: LexicalKnowledge,
}

impl JapaneseTrainingData {
    /// Loads the datasets in `names`, or the default datasets if it is empty. Custom datasets use the word statistics
    /// of the built-in model.
    pub(crate) fn load(store: &Store, names: &[String], includes_test: bool) -> Result<Self> {
        let specs: Vec<&str> =
            if names.is_empty() { DEFAULT_DATASETS.into() } else { names.iter().map(String::as_str).collect() };
        let datasets = specs.iter().map(|spec| Ok(load_training_dataset(store, spec)?.in_language(Language::Japanese)));
        let datasets: Vec<Dataset> = datasets.collect::<Result<_>>()?;
        let is_test = |record: &Record| SplitRole::from_record(record, "") == Some(SplitRole::Test);
        let records = datasets
            .iter()
            .enumerate()
            .flat_map(|(dataset_index, dataset)| dataset.records.iter().map(move |record| (dataset_index, record)));
        // Statistics come from documents without demonstratives, so no anaphor is scored with counts from its own
        // document.
        let (mut annotated, mut unannotated): (Vec<_>, Vec<_>) =
            records.partition(|(_, record)| find_demonstratives(&record.source.text).next().is_some());
        annotated.retain(|(_, record)| record.gold.chains.is_some() && (includes_test || !is_test(record)));
        unannotated.retain(|(_, record)| !is_test(record));
        let parse_records = |records: &[(usize, &Record)]| {
            analyse_all(
                store.context(),
                &records.iter().map(|(_, record)| &record.source).collect::<Vec<_>>(),
                Depth::Trees,
            )
        };
        let knowledge = if names.is_empty() {
            let synonyms =
                read_sudachi_synonyms(&store.get_dataset_directory("ja-synonyms")?.join("src/main/text/synonyms.txt"))?;
            LexicalKnowledge::from_documents(&parse_records(&unannotated)?, &synonyms)
        } else {
            JapaneseResolver::load_built_in().knowledge
        };
        let documents = parse_records(&annotated)?;
        let examples = map_in_order(zip(&documents, &annotated), |(document, (_, record))| {
            JapaneseExample::from_document(
                document,
                record.gold.chains.as_ref().expect("records without chains were removed"),
                &knowledge,
            )
        })?;
        if examples.iter().flatten().all(|example| example.correct_indices.is_empty()) {
            let message = "no phrase with この, その or あの has an antecedent in its `clusters` or `bridges`";
            return Err(Error::Data(format!("{}: {message}", specs.join(", "))));
        }
        let origins = annotated.iter().map(|(dataset_index, record)| (*dataset_index, is_test(record))).collect();
        Ok(Self { datasets, origins, documents, examples, knowledge })
    }
}

/// Trains the resolver on all splits except the test splits, and writes the model to `output_path`.
pub(super) fn train_resolver(store: &Store, names: &[String], seed: u64, output_path: &Path) -> Result<()> {
    let JapaneseTrainingData { documents, examples, knowledge, .. } = JapaneseTrainingData::load(store, names, false)?;
    JapaneseResolver::train(&examples.iter().flatten().collect::<Vec<_>>(), &documents, knowledge, seed)
        .save(output_path)
}
