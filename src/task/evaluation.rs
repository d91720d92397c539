//! The partition of records into training and test sets for supervised tasks.

use rustc_hash::FxHashSet;
use strum::{EnumString, VariantNames};

use super::content::{compute_fingerprint, find_first_copies, rank_by_content};
use super::{Allowed, Selection, Setting, Settings, Trial};
use crate::corpus::Record;
use crate::learn::folds::{Fold, create_stratified_folds};
use crate::{Error, Result, parallel};

/// The settings that control the partition.
pub(super) const SETTINGS: [Setting; 2] = [
    Setting {
        key: "evaluation",
        allowed: Allowed::Names(EvaluationMode::VARIANTS),
        defaults: &["auto"],
        always_in_label: false,
    },
    Setting { key: "folds", allowed: Allowed::Integer(2..=100), defaults: &["10"], always_in_label: false },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum EvaluationMode {
    /// `Test` if the dataset has both test and training records; otherwise `Cv`.
    Auto,
    /// Trains on all other splits and scores the test split.
    Test,
    /// Cross-validates on all but the test split.
    Cv,
}

fn is_test(record: &Record) -> bool {
    record.split.as_deref() == Some("test")
}

/// Returns the dataset's train/test split, or `None` if either part is empty.
fn find_predefined_split(records: &[Record]) -> Option<Fold> {
    let (test, train): (Vec<_>, Vec<_>) = (0..records.len()).partition(|&index| is_test(&records[index]));
    (!test.is_empty() && !train.is_empty()).then_some(Fold { train, test })
}

/// Whether `settings` leave the choice between the given split and cross-validation to the data.
pub(super) fn is_automatic(settings: &Settings) -> bool {
    EvaluationMode::Auto == settings.get("evaluation")
}

fn uses_test_split(settings: &Settings) -> bool {
    EvaluationMode::Cv != settings.get("evaluation")
}

/// Returns the indices of the training records and of the scored records, and whether they are cross-validated.
pub(super) fn partition_records(records: &[Record], settings: &Settings) -> (Vec<usize>, Vec<usize>, bool) {
    match find_predefined_split(records) {
        Some(Fold { train, test }) if uses_test_split(settings) => (train, test, false),
        Some(Fold { train, .. }) => (train.clone(), train, true),
        None => ((0..records.len()).collect(), (0..records.len()).collect(), true),
    }
}

/// Removes the test split if no settings in `grid` score it, and adds notes that describe the training data.
pub(super) fn select_records(selection: &mut Selection, grid: &[Settings]) -> Result<()> {
    let Selection { records, notes, .. } = selection;
    let Some(Fold { train, test }) = find_predefined_split(records) else {
        if grid.iter().any(|settings| EvaluationMode::Test == settings.get("evaluation")) {
            let requirement = "evaluation=test requires both documents whose `split` is `test` and training documents";
            return Err(Error::Data(format!("{requirement}; set evaluation=cv to run without a split")));
        }
        if grid.iter().any(uses_test_split) {
            notes.push("The data is not split into training and test, so the scores are cross-validated.".into());
        }
        return Ok(());
    };
    if !grid.iter().any(uses_test_split) {
        records.retain(|record| !is_test(record));
        return Ok(());
    }
    notes.push(format!("The test split has {} documents; the other {} are for training.", test.len(), train.len()));
    let get_fingerprint = |&index: &usize| compute_fingerprint(&records[index].source.text);
    let train_fingerprints: FxHashSet<u64> = train.iter().map(get_fingerprint).collect();
    let duplicate_count = test.iter().map(get_fingerprint).filter(|text| train_fingerprints.contains(text)).count();
    if duplicate_count > 0 {
        notes.push(format!(
            "Test documents whose text is also trained on: {duplicate_count}. The split is kept as given."
        ));
    }
    Ok(())
}

/// The folds of one trial. They and their training order depend only on the seed and the content of the records.
pub(super) struct EvaluationPlan {
    pub(super) folds: Vec<Fold>,
    /// The indices of the scored records, ascending, each with the index of the first scored record with the same text.
    pub(super) scored: Vec<(usize, usize)>,
}

impl EvaluationPlan {
    /// Creates the folds for `trial`. Cross-validation is stratified by `stratum`.
    pub(super) fn new<K: Ord>(trial: &Trial, stratum: impl Fn(usize) -> K) -> Result<Self> {
        let (mut train, test, cross_validated) = partition_records(trial.records, trial.settings);
        let first_copies = find_first_copies(test.iter().map(|&record| &trial.records[record]));
        let scored: Vec<_> = test.iter().zip(&first_copies).map(|(&record, &first)| (record, test[first])).collect();
        let ranks = rank_by_content(trial.records, trial.seed);
        let sort_by_content = |records: &mut [usize]| records.sort_unstable_by_key(|&record| ranks[record]);
        if !cross_validated {
            sort_by_content(&mut train);
            return Ok(Self { folds: vec![Fold { train, test }], scored });
        }
        let mut groups = vec![Vec::new(); test.len()];
        test.iter().zip(first_copies).for_each(|(&record, first)| groups[first].push(record));
        groups.retain(|group| !group.is_empty());
        if groups.len() < 2 {
            return Err(Error::Data(format!(
                "cross-validation requires at least 2 distinct texts, found {}",
                groups.len()
            )));
        }
        groups.iter_mut().for_each(|group| sort_by_content(group));
        groups.sort_by_key(|group| ranks[group[0]]);
        let mut folds =
            create_stratified_folds(&groups, |group| stratum(group[0]), trial.settings.get("folds"), trial.seed);
        folds.iter_mut().for_each(|fold| sort_by_content(&mut fold.train));
        Ok(Self { folds, scored })
    }

    /// Returns the fold of each scored record, in order, or `None` without cross-validation.
    pub(super) fn get_fold_indices(&self) -> Option<Vec<usize>> {
        let folds = self.folds.iter().enumerate();
        let mut assignments: Vec<_> =
            folds.flat_map(|(index, fold)| fold.test.iter().map(move |&record| (record, index))).collect();
        assignments.sort_unstable();
        (self.folds.len() > 1).then(|| assignments.into_iter().map(|(_, index)| index).collect())
    }

    /// Returns a prediction for each scored record, in order. `answer` returns the predictions for the test records of
    /// one fold.
    pub(super) fn collect_predictions<T: Send>(
        &self,
        answer: impl Fn(&Fold) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let mut predictions: Vec<_> = self
            .folds
            .iter()
            .flat_map(|fold| &fold.test)
            .zip(parallel::map_in_order(&self.folds, answer)?.into_iter().flatten())
            .collect();
        predictions.sort_by_key(|&(&record, _)| record);
        Ok(predictions.into_iter().map(|(_, answer)| answer).collect())
    }
}
