//! A corpus divided into folds, and the counts of a system's predictions in each partition.

use std::collections::BTreeMap;

use super::super::corpus::AnnotatedCorpus;
use crate::learn::folds::{Fold, create_stratified_folds};
use crate::learn::threshold::find_best_threshold;
use crate::parallel;
use crate::resolve::events::{EventKey, EventLinker};
use crate::score::PrecisionRecallCounts;
use crate::stats::MIN_BOOTSTRAP_GROUPS;

const FOLD_COUNT: usize = 5;

/// A corpus with its event keys, groups and folds.
pub(super) struct FoldPlan {
    pub corpus: AnnotatedCorpus,
    pub keys: Vec<EventKey>,
    /// The indices of dependent documents: one group per topic or genre, or else one per document.
    groups: Vec<Vec<usize>>,
    /// The folds that score the development documents, followed by an optional fold for the test documents.
    pub folds: Vec<Fold>,
    pub development_fold_count: usize,
}

/// The subset of documents that is scored.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Partition {
    Development,
    Test,
}

/// The rule by which a model's predictions become links.
#[derive(Clone, Copy)]
pub(super) enum LinkRule {
    Always,
    /// Links the predictions with a positive score.
    Sign,
    /// Links the predictions above the threshold tuned on the development documents of the other folds.
    Tuned,
}

/// For each document, the score of each prediction and whether it is correct.
pub(super) type EventPredictions = Vec<Vec<(f64, bool)>>;

impl FoldPlan {
    /// Creates cross-validation folds over the non-test groups, and a fold that trains on all of them for the test
    /// split.
    pub(super) fn from_cross_validation(corpus: AnnotatedCorpus, seed: u64) -> Self {
        let mut plan = Self::from_corpus(corpus);
        let (test, train) = (0..plan.keys.len()).partition(|&document| plan.get_partition(document) == Partition::Test);
        plan.folds = create_stratified_folds(&plan.list_groups(Partition::Development), |_| (), FOLD_COUNT, seed);
        plan.development_fold_count = plan.folds.len();
        plan.folds.extend(Some(Fold { train, test }).filter(|fold| !fold.test.is_empty()));
        plan
    }

    /// Creates one fold that trains on the training split. The threshold is tuned on the development split.
    pub(super) fn from_splits(corpus: AnnotatedCorpus) -> Self {
        let mut plan = Self::from_corpus(corpus);
        let is_train = |&document: &usize| plan.corpus.records[document].split.as_deref() == Some("train");
        let (train, test) = (0..plan.keys.len()).partition(is_train);
        plan.groups.iter_mut().for_each(|group| group.retain(|document| !is_train(document)));
        Self { folds: vec![Fold { train, test }], development_fold_count: 1, ..plan }
    }

    fn from_corpus(corpus: AnnotatedCorpus) -> Self {
        let documents = corpus.records.iter().zip(&corpus.documents).zip(&corpus.keys);
        let keys = parallel::map(documents, |((record, document), chains)| {
            EventKey::new(document, chains, &record.gold.syntax)
        });
        let mut genres = BTreeMap::<_, Vec<usize>>::new();
        corpus
            .records
            .iter()
            .zip(0..)
            .for_each(|(record, document_index)| genres.entry(&record.genre).or_default().push(document_index));
        let groups = match genres.len() {
            MIN_BOOTSTRAP_GROUPS.. => genres.into_values().collect(),
            _ => (0..corpus.records.len()).map(|document| vec![document]).collect(),
        };
        Self { corpus, keys, groups, folds: Vec::new(), development_fold_count: 0 }
    }

    fn get_partition(&self, document: usize) -> Partition {
        if self.corpus.records[document].split.as_deref() == Some("test") {
            Partition::Test
        } else {
            Partition::Development
        }
    }

    pub(super) fn list_groups(&self, partition: Partition) -> Vec<Vec<usize>> {
        let filter_group = |group: &Vec<usize>| {
            group.iter().copied().filter(|&document| self.get_partition(document) == partition).collect()
        };
        self.groups.iter().map(filter_group).filter(|group: &Vec<usize>| !group.is_empty()).collect()
    }

    pub(super) fn has_partition(&self, partition: Partition) -> bool {
        !self.list_groups(partition).is_empty()
    }

    /// Returns the counts of each group in `partition`. `links` returns whether each link of a document is correct.
    pub(super) fn count_links(
        &self,
        partition: Partition,
        links: impl Fn(usize) -> Vec<bool>,
    ) -> Vec<PrecisionRecallCounts> {
        let count_document = |&document: &usize| {
            let links = links(document);
            let correct_count = links.iter().filter(|&&is_correct| is_correct).count();
            PrecisionRecallCounts::new(
                correct_count as f64,
                self.keys[document].iter_anaphors().len() as f64,
                links.len() as f64,
            )
        };
        self.list_groups(partition).iter().map(|group| group.iter().map(count_document).sum()).collect()
    }

    /// Returns the counts of `linker` on the test split, or `None` if it was trained on any test document.
    pub(super) fn evaluate_linker(&self, linker: &EventLinker) -> Option<Vec<PrecisionRecallCounts>> {
        let documents = &self.corpus.documents;
        let is_contaminated = self
            .list_groups(Partition::Test)
            .concat()
            .iter()
            .any(|&document_index| linker.was_trained_on(&documents[document_index]));
        let links = |document_index: usize| {
            linker
                .find_links(&documents[document_index])
                .into_iter()
                .map(|(anaphor, verb)| self.keys[document_index].is_correct(anaphor, verb))
                .collect()
        };
        (!is_contaminated).then(|| self.count_links(Partition::Test, links))
    }

    /// Returns the counts for model selection. With one fold, the threshold is tuned on the scored documents.
    pub(super) fn compute_selection_counts(
        &self,
        predictions: &EventPredictions,
        rule: LinkRule,
    ) -> Vec<PrecisionRecallCounts> {
        self.count_predictions(predictions, rule, Partition::Development, self.development_fold_count > 1)
    }

    pub(super) fn compute_counts(
        &self,
        predictions: &EventPredictions,
        rule: LinkRule,
        partition: Partition,
    ) -> Vec<PrecisionRecallCounts> {
        self.count_predictions(predictions, rule, partition, partition == Partition::Development)
    }

    fn count_predictions(
        &self,
        predictions: &EventPredictions,
        rule: LinkRule,
        partition: Partition,
        excludes_scored_fold: bool,
    ) -> Vec<PrecisionRecallCounts> {
        let mut thresholds = vec![if let LinkRule::Sign = rule { 0.0 } else { f64::NEG_INFINITY }; predictions.len()];
        for (fold_index, fold) in self.folds.iter().enumerate().filter(|_| matches!(rule, LinkRule::Tuned)) {
            let tuning_set =
                self.folds.iter().enumerate().filter(|entry| !excludes_scored_fold || entry.0 != fold_index);
            let tuning_set = tuning_set
                .flat_map(|entry| &entry.1.test)
                .filter(|&&document_index| self.get_partition(document_index) == Partition::Development);
            let gold_count = tuning_set
                .clone()
                .map(|&document_index| self.keys[document_index].iter_anaphors().len())
                .sum::<usize>() as f64;
            let (scores, is_correct): (Vec<f64>, Vec<bool>) =
                tuning_set.flat_map(|&document_index| predictions[document_index].iter().copied()).unzip();
            let threshold = find_best_threshold(&scores, &is_correct, |true_positives, predicted_count| {
                true_positives / (gold_count + predicted_count).max(1.0)
            });
            fold.test.iter().for_each(|&document| thresholds[document] = threshold);
        }
        self.count_links(partition, |document_index| {
            predictions[document_index]
                .iter()
                .filter(|prediction| prediction.0 > thresholds[document_index])
                .map(|prediction| prediction.1)
                .collect()
        })
    }
}
