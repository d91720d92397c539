//! Several runs of one arm: seeds of a model, repeats of a nondeterministic task, or replicates of a simulation.

use serde::{Serialize, Serializer};
use statrs::statistics::Statistics;

use super::paired::check_pairing;
use super::student::Variance;
use crate::task::{Counts, Outcomes, Values};
use crate::{Error, Result};

/// The information on the variation between runs of one arm, which a test over items cannot detect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RunVariation {
    /// The arms are deterministic, or are assumed to be.
    #[default]
    Absent,
    /// Runs of one arm differ, and there are too few of them for a test. No verdict is given.
    Unmeasured,
    /// Welch's t-test over the runs' scores, which must also support the verdict.
    Measured {
        /// The two-sided p-value.
        p: f64,
        /// The 95% interval of the difference between the mean scores.
        ci: [f64; 2],
    },
}

impl RunVariation {
    /// Applies Welch's (1947) t-test to the scores of each arm's runs. An arm with one run is assumed to have the other
    /// arm's variance. With one run of each, the result is `Absent`.
    pub fn from_scores(without: &[f64], with: &[f64]) -> Self {
        let variance = match (without, with) {
            ([], _) | (_, []) | ([_], [_]) => return Self::Absent,
            ([_], scores) | (scores, [_]) => {
                let variance = Variance::from_samples(scores);
                Variance { value: variance.value * (scores.len() + 1) as f64, ..variance }
            }
            _ => Variance::from_samples(without).add_independent(Variance::from_samples(with)),
        };
        let delta = with.mean() - without.mean();
        Self::Measured { p: variance.compute_p_value(delta), ci: variance.compute_interval(delta) }
    }

    /// Returns the p-value of Welch's test, if it was applied.
    pub fn get_p_value(&self) -> Option<f64> {
        if let Self::Measured { p, .. } = self { Some(*p) } else { None }
    }

    pub(super) fn is_untested(&self) -> bool {
        self.get_p_value().is_none()
    }

    pub(super) fn serialize_p_value<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get_p_value().serialize(serializer)
    }
}

/// Reduces each arm's runs to one set of outcomes: each item's mean score, or the sum of its counts.
pub fn average_runs(without: &[&Outcomes], with: &[&Outcomes]) -> Result<[Outcomes; 2]> {
    if without.is_empty() || with.is_empty() {
        return Err(Error::Data("the arms cannot be compared: an arm has no runs".into()));
    }
    without.iter().chain(with).try_for_each(|run| check_pairing(without[0], run))?;
    // Both arms' counts get the same total weight, so that an unchanged item has equal counts in both.
    let weights = if without.len() == with.len() { [1, 1] } else { [with.len(), without.len()] };
    Ok([(without, weights[0]), (with, weights[1])]
        .map(|(runs, weight)| Outcomes { items: runs[0].items.clone(), values: average_values(runs, weight as u32) }))
}

fn average_values(runs: &[&Outcomes], count_weight: u32) -> Values {
    let first = &runs[0].values;
    let item_indices = 0..first.len();
    if let Values::Counts { aggregate, classes, .. } = first {
        let apply_weight = |counts: &Counts| Counts {
            class: counts.class,
            true_positives: counts.true_positives * count_weight,
            false_positives: counts.false_positives * count_weight,
            false_negatives: counts.false_negatives * count_weight,
        };
        let collect_counts = |index: usize| {
            let counts_by_run = runs.iter().filter_map(|run| match &run.values {
                Values::Counts { counts, .. } => Some(&counts[index]),
                _ => None,
            });
            counts_by_run.flatten().map(apply_weight).collect()
        };
        let counts = item_indices.map(collect_counts).collect();
        Values::Counts { aggregate: *aggregate, classes: classes.clone(), counts }
    } else if runs.iter().all(|run| run.values == *first) {
        first.clone()
    } else {
        Values::Scores(
            item_indices.map(|index| runs.iter().map(|run| run.values.get_item_score(index)).mean()).collect(),
        )
    }
}
