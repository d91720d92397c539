//! Several runs of one arm, and the rerun that detects a nondeterministic task.

use std::sync::Arc;

use crate::Result;
use crate::report::BaselineRerun;
use crate::stats::{self, Effect, RunVariation, Verdict};
use crate::task::Outcomes;

/// The maximum difference between two runs of the baseline for a verdict to be valid, as a fraction of the margin.
const MAX_RERUN_DIFFERENCE: f64 = 0.1;

/// One arm's outcomes on one metric, averaged over its runs.
#[derive(Clone)]
pub(super) struct Measurement {
    pub(super) outcomes: Arc<Outcomes>,
    /// The score of each run, if there are several.
    pub(super) run_scores: Vec<f64>,
}

impl Measurement {
    /// Averages `runs`, which must not be empty.
    pub(super) fn from_runs(mut runs: Vec<Outcomes>) -> Result<Self> {
        // The significance test reports malformed outcomes, so a single run is not scored here.
        if runs.len() == 1 {
            return Ok(Self { outcomes: Arc::new(runs.remove(0)), run_scores: Vec::new() });
        }
        let runs: Vec<&Outcomes> = runs.iter().collect();
        let [outcomes, _] = stats::average_runs(&runs, &runs)?;
        let run_scores = runs.iter().map(|run| stats::compute_score(&run.values)).collect();
        Ok(Self { outcomes: Arc::new(outcomes), run_scores })
    }
}

/// If any of `effects` is significant, calls `rerun_baseline`, and marks each significant effect on a metric whose two
/// baseline scores differ. Returns the reruns. The caller must then reassign the verdicts.
pub(super) fn check_determinism<'a>(
    effects: impl Iterator<Item = (&'a str, &'a mut Effect)>,
    rerun_baseline: impl FnOnce() -> Result<Vec<BaselineRerun>>,
) -> Result<Vec<BaselineRerun>> {
    let significant: Vec<_> =
        effects.filter(|(_, effect)| matches!(effect.verdict, Verdict::Helps | Verdict::Hurts)).collect();
    if significant.is_empty() {
        return Ok(Vec::new());
    }
    let reruns = rerun_baseline()?;
    for (metric, effect) in significant {
        // Without a margin, the tolerance is relative to the effect size.
        let tolerance = MAX_RERUN_DIFFERENCE * effect.margin.unwrap_or(effect.delta.abs());
        if reruns.iter().any(|rerun| rerun.metric == metric && (rerun.scores[1] - rerun.scores[0]).abs() > tolerance) {
            effect.run_variation = RunVariation::Unmeasured;
        }
    }
    Ok(reruns)
}
