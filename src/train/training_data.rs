//! The training and held-out documents of a model.

use std::collections::BTreeMap;
use std::iter::zip;

use crate::analyse::analyse_records;
use crate::corpus::{Dataset, Record, Store};
use crate::document::{Depth, Document};
use crate::parallel::map_in_order;
use crate::resolve::Resolver;
use crate::resolve::learned::{AnnotatedDocument, AnnotationCoverage};
use crate::score::Counts;
use crate::{Context, Error, Result};

/// For a dataset without a development split, one in `HOLDOUT_INTERVAL` documents is held out.
const HOLDOUT_INTERVAL: usize = 10;
/// Marks the records of a corpus that annotates only some kinds of entity.
const PEOPLE_ONLY_CORPUS: &str = "litbank";

/// Returns whether the dataset called `name` leaves the pronouns of most kinds of entity unannotated.
pub(crate) fn annotates_people_only(name: &str) -> bool {
    name.split(':').next() == Some(PEOPLE_ONLY_CORPUS)
}

/// A callback that receives log lines with a model's held-out scores.
pub(super) type LogCallback<'a> = &'a (dyn Fn(String) + Sync);

/// The role of a split in training.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SplitRole {
    Train,
    HeldOut,
    Test,
}

impl SplitRole {
    /// Returns the role of `record` in the dataset that was loaded as `spec`, or `None` if its split is unknown.
    pub(super) fn from_record(record: &Record, spec: &str) -> Option<Self> {
        match record.split.as_deref() {
            // GAP's authors call its training set "development".
            None | Some("train" | "development") => Some(Self::Train),
            Some("dev" | "validation") => Some(Self::HeldOut),
            Some(split) if split.starts_with("test") || split.ends_with("_test") || split.ends_with("-test") => {
                Some(Self::Test)
            }
            // The user selected this split with `:SPLIT`.
            Some(split) => spec.to_lowercase().ends_with(&format!(":{split}")).then_some(Self::Train),
        }
    }
}

/// Loads the dataset `spec` and reports its notes. Fails if a document has no [`SplitRole`], because using it might leak
/// test data and dropping it might lose training data.
pub(super) fn load_training_dataset(store: &Store, spec: &str) -> Result<Dataset> {
    let dataset = store.load_and_log(spec)?;
    dataset.notes.iter().for_each(|note| store.context().warn(note));
    let mut counts = BTreeMap::new();
    for record in dataset.records.iter().filter(|record| SplitRole::from_record(record, spec).is_none()) {
        *counts.entry(record.split.as_deref().unwrap_or_default()).or_insert(0) += 1;
    }
    if let Some((split, count)) = counts.first_key_value() {
        return Err(Error::Data(format!(
            "{spec}: {count} document(s) have the split `{split}`, which is not train, dev or test; rename the split, or \
             select what to train on, as in --dataset {spec}:{split}"
        )));
    }
    Ok(dataset)
}

/// The records of some datasets, without their test splits.
#[derive(Default)]
pub(crate) struct TrainingSplits {
    /// The training records.
    pub train: Vec<Record>,
    /// The records for evaluation and calibration, which come from the first dataset.
    pub held_out: Vec<Record>,
}

impl TrainingSplits {
    /// Loads `datasets`, given as names or paths, and partitions their records.
    pub(crate) fn load(store: &Store, datasets: &[&str]) -> Result<Self> {
        let mut splits = Self::default();
        for (index, name) in datasets.iter().enumerate() {
            let (mut train, mut held_out) = (Vec::new(), Vec::new());
            let dataset = load_training_dataset(store, name)?;
            for mut record in dataset.records {
                if annotates_people_only(&dataset.name) {
                    record.domain = Some(PEOPLE_ONLY_CORPUS.to_owned());
                }
                match SplitRole::from_record(&record, name) {
                    Some(SplitRole::Train) => train.push(record),
                    Some(SplitRole::HeldOut) => held_out.push(record),
                    Some(SplitRole::Test) | None => {}
                }
            }
            if train.is_empty() {
                return Err(Error::Data(format!("{name} has no training documents")));
            }
            if index == 0 && held_out.is_empty() {
                let mut record_count = 0;
                held_out.extend(train.extract_if(.., |_| (record_count += 1, record_count % HOLDOUT_INTERVAL == 0).1));
            }
            splits.train.extend(train);
            if index == 0 {
                splits.held_out = held_out;
            }
        }
        Ok(splits)
    }

    /// Parses the records, and returns the training corpus and the held-out corpus.
    pub(crate) fn parse_documents(self, context: &Context) -> Result<[ParsedCorpus; 2]> {
        Ok([ParsedCorpus::new(context, self.train)?, ParsedCorpus::new(context, self.held_out)?])
    }
}

/// Records with their documents, analysed by the built-in models.
pub(crate) struct ParsedCorpus {
    /// The records, with their gold annotation.
    pub records: Vec<Record>,
    /// The parsed document of each record.
    pub documents: Vec<Document>,
}

impl ParsedCorpus {
    fn new(context: &Context, records: Vec<Record>) -> Result<Self> {
        let documents = analyse_records(context, &records, Depth::Trees)?;
        Ok(Self { records, documents })
    }

    /// Returns each document with its gold annotation, in the input format of the resolver trainers.
    pub(crate) fn to_annotated(&self) -> Vec<AnnotatedDocument<'_>> {
        let get_coverage = |record: &Record| {
            if record.domain.as_deref() == Some(PEOPLE_ONLY_CORPUS) {
                AnnotationCoverage::People
            } else {
                AnnotationCoverage::Full
            }
        };
        let pairs = self.records.iter().zip(&self.documents);
        pairs
            .map(|(record, document)| AnnotatedDocument {
                document,
                gold: &record.gold,
                coverage: get_coverage(record),
            })
            .collect()
    }

    /// Passes the CoNLL F1 of `resolver` to `log`, if any record has gold chains.
    pub(super) fn log_conll_score(&self, resolver: &dyn Resolver, log: LogCallback) -> Result<()> {
        let counts = map_in_order(zip(&self.records, &self.documents), |(record, document)| {
            record.gold.chains.as_ref().map(|key| Ok(Counts::of(key, &resolver.resolve(document)?))).transpose()
        })?;
        if counts.iter().any(Option::is_some) {
            log(format!("held out: CoNLL F1 {:.2}", 100.0 * counts.into_iter().flatten().sum::<Counts>().conll()));
        }
        Ok(())
    }
}
