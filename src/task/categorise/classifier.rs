//! The five one-vs-rest classifiers.

use strum::{EnumString, VariantNames};

use super::labels::ClassLabels;
use crate::Result;
use crate::context::Progress;
use crate::learn::linear::{Hyperplane, LinearTrainer, LossFunction};
use crate::learn::multiclass_svm::{BLOCK_SIZE, SvmBlock};
use crate::learn::neighbours::NeighbourIndex;
use crate::learn::prototypes::{fit_naive_bayes, fit_rocchio};
use crate::learn::sparse::SparseMatrix;
use crate::learn::threshold::find_best_threshold;
use crate::parallel;
use crate::task::{Measure, Trial};

/// The number of classes trained per batch, which bounds the number of scores held in memory.
const CLASS_BATCH_SIZE: usize = 64;

/// With fewer classes, one support vector machine at a time is fast enough for a tighter tolerance.
const MIN_BLOCK_CLASSES: usize = BLOCK_SIZE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(super) enum ClassifierKind {
    Svm,
    Knn,
    Nb,
    Rocchio,
    Maxent,
}

impl ClassifierKind {
    /// Returns the predicted classes of each `test` row. A class with no example in `train` is never predicted.
    pub(super) fn predict(
        self,
        train: &SparseMatrix,
        labels: &ClassLabels,
        test: &SparseMatrix,
        trial: &Trial,
        progress: &Progress,
    ) -> Result<Vec<Vec<usize>>> {
        let create_trainer = |loss, cost| LinearTrainer::new(loss, trial.settings.get(cost), trial.seed);
        let predict_with =
            |fit: &(dyn Fn(&[bool]) -> Hyperplane + Sync)| predict_with_hyperplanes(labels, test, progress, fit);
        match self {
            Self::Knn => predict_with_knn(train, labels, test, trial.settings.get("neighbours"), progress),
            Self::Svm if labels.names.len() >= MIN_BLOCK_CLASSES => {
                predict_in_blocks(train, labels, test, trial, progress)
            }
            Self::Svm => {
                predict_with(&|members| create_trainer(LossFunction::SquaredHinge, "cost").fit(train, members))
            }
            Self::Maxent => {
                predict_with(&|members| create_trainer(LossFunction::Logistic, "variance").fit(train, members))
            }
            Self::Nb => predict_with(&|members| fit_naive_bayes(train, members)),
            Self::Rocchio if labels.is_single_label => predict_with(&|members| fit_rocchio(train, members)),
            Self::Rocchio => predict_with(&|members| tune_f1_threshold(fit_rocchio(train, members), train, members)),
        }
    }
}

/// Accumulates the predicted classes of one document from its class scores.
#[derive(Clone, Default)]
struct ClassDecision {
    classes: Vec<usize>,
    best_score: f64,
}

impl ClassDecision {
    /// If `is_single_label`, keeps the first class with the highest `score`. Otherwise keeps every class whose `score`
    /// is positive.
    fn add_score(&mut self, class: usize, score: f64, is_single_label: bool) {
        if is_single_label && (self.classes.is_empty() || score > self.best_score) {
            self.classes.clear();
            self.classes.push(class);
            self.best_score = score;
        } else if !is_single_label && score > 0.0 {
            self.classes.push(class);
        }
    }
}

fn list_trained_classes(labels: &ClassLabels) -> Vec<usize> {
    labels.count_class_sizes().into_iter().enumerate().filter(|&(_, size)| size > 0).map(|(class, _)| class).collect()
}

fn predict_with_hyperplanes(
    labels: &ClassLabels,
    test: &SparseMatrix,
    progress: &Progress,
    fit: impl Fn(&[bool]) -> Hyperplane + Sync,
) -> Result<Vec<Vec<usize>>> {
    let mut decisions = vec![ClassDecision::default(); test.row_count()];
    let scores = |&class: &usize| -> Result<Vec<f64>> {
        let hyperplane = fit(&labels.build_class_mask(class));
        progress.finish_step(test.rows().map(|row| hyperplane.compute_score(row)).collect())
    };
    for batch in list_trained_classes(labels).chunks(CLASS_BATCH_SIZE) {
        for (&class, scores) in batch.iter().zip(parallel::map_in_order(batch, scores)?) {
            for (decision, score) in decisions.iter_mut().zip(scores) {
                decision.add_score(class, score, labels.is_single_label);
            }
        }
    }
    Ok(decisions.into_iter().map(|decision| decision.classes).collect())
}

/// Trains support vector machines for [`BLOCK_SIZE`] classes at a time.
fn predict_in_blocks(
    train: &SparseMatrix,
    labels: &ClassLabels,
    test: &SparseMatrix,
    trial: &Trial,
    progress: &Progress,
) -> Result<Vec<Vec<usize>>> {
    let score_block = |classes: &[usize]| -> Result<Vec<[f32; BLOCK_SIZE]>> {
        let get_mask = |row_classes: &Vec<usize>| {
            let lanes = row_classes.iter().filter_map(|class| classes.binary_search(class).ok());
            lanes.fold(0, |mask, lane| mask | 1 << lane)
        };
        let class_masks: Vec<u32> = labels.classes.iter().map(get_mask).collect();
        let block = SvmBlock::fit(train, &class_masks, trial.settings.get("cost"), trial.seed);
        progress.advance(classes.len())?;
        Ok(test.rows().map(|row| block.compute_scores(row)).collect())
    };
    let mut decisions = vec![ClassDecision::default(); test.row_count()];
    for batch in list_trained_classes(labels).chunks(BLOCK_SIZE * trial.context.thread_count()) {
        let blocks = batch.chunks(BLOCK_SIZE);
        for (classes, scores) in blocks.clone().zip(parallel::map_in_order(blocks, score_block)?) {
            for (decision, scores) in decisions.iter_mut().zip(scores) {
                for (&class, score) in classes.iter().zip(scores) {
                    decision.add_score(class, score.into(), labels.is_single_label);
                }
            }
        }
    }
    Ok(decisions.into_iter().map(|decision| decision.classes).collect())
}

fn tune_f1_threshold(hyperplane: Hyperplane, train: &SparseMatrix, members: &[bool]) -> Hyperplane {
    let scores: Vec<f64> = train.rows().map(|row| hyperplane.compute_score(row)).collect();
    let positive_count = members.iter().filter(|&&member| member).count() as f64;
    let threshold = find_best_threshold(&scores, members, |true_positives, predicted_count| {
        Measure::F1.compute_score(true_positives, predicted_count, positive_count)
    });
    Hyperplane { bias: hyperplane.bias - threshold, ..hyperplane }
}

/// Predicts by a cosine-weighted vote of the `neighbour_count` nearest rows. In multi-label data, a class needs more
/// than half of the total weight.
fn predict_with_knn(
    train: &SparseMatrix,
    labels: &ClassLabels,
    test: &SparseMatrix,
    neighbour_count: usize,
    progress: &Progress,
) -> Result<Vec<Vec<usize>>> {
    let (neighbours, trained_classes) = (NeighbourIndex::new(train), list_trained_classes(labels));
    let predict_row = |row: usize| {
        let (mut votes, mut total) = (vec![0.0; labels.names.len()], 0.0);
        for (neighbour, cosine) in neighbours.find_nearest(test.row(row), neighbour_count) {
            labels.classes[neighbour].iter().for_each(|&class| votes[class] += cosine);
            total += cosine;
        }
        let mut decision = ClassDecision::default();
        trained_classes
            .iter()
            .for_each(|&class| decision.add_score(class, votes[class] - total / 2.0, labels.is_single_label));
        // Progress is measured in classes, so each row advances it by a proportional amount.
        let count_steps = |row_count: usize| row_count * labels.names.len() / test.row_count();
        progress.advance(count_steps(row + 1) - count_steps(row))?;
        Ok(decision.classes)
    };
    parallel::map_in_order(0..test.row_count(), predict_row)
}
