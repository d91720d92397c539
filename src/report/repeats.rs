//! The scores of repeated runs of a task that may be nondeterministic.

use serde::Serialize;

use crate::stats::RunVariation;

/// The score of each run of two arms under `--repeats`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RunScores {
    /// The scores of the baseline.
    pub without: Vec<f64>,
    /// The scores of the tested arm.
    pub with: Vec<f64>,
}

/// The scores of two runs without resolution, on identical input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BaselineRerun {
    /// The name of the metric.
    pub metric: String,
    /// The score of the first run, and that of the rerun.
    pub scores: [f64; 2],
}

impl RunScores {
    /// Pairs the scores of two arms' runs. Returns `None` unless both arms ran at least twice.
    pub(crate) fn from_scores(without: &[f64], with: &[f64]) -> Option<Self> {
        (without.len() > 1 && with.len() > 1).then(|| Self { without: without.to_vec(), with: with.to_vec() })
    }

    /// Applies Welch's t-test to `runs`, if there are any.
    pub(crate) fn test_variation(runs: Option<&Self>) -> RunVariation {
        runs.map_or(RunVariation::Absent, |runs| RunVariation::from_scores(&runs.without, &runs.with))
    }
}
