//! Tests of one arm against another: a placebo, a control, or the arm that `--baseline` names.

use serde::Serialize;

use super::label::Label;
use super::repeats::RunScores;
use crate::stats::Effect;

/// One arm against a baseline other than no resolution, under one setting and on one metric.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The settings of the tested arm.
    pub setting: Label,
    /// The name of the tested arm.
    pub resolver: String,
    /// The name of the metric.
    pub metric: String,
    /// The name of the baseline: a resolver, a control, or `KEY=VALUE`.
    pub baseline: String,
    /// The reason why this baseline was selected.
    pub baseline_kind: BaselineKind,
    /// The paired difference. Its `without` field is the score of the baseline.
    #[serde(flatten)]
    pub effect: Effect,
    /// The score of each run, under `--repeats`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<RunScores>,
}

/// The reason why the baseline of a [`Contrast`] was selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BaselineKind {
    /// The baseline is the placebo of the tested resolver.
    Placebo,
    /// The baseline is a control of the task.
    Control,
    /// The baseline was specified with `--baseline`.
    Requested,
}

/// An intersection-union test of whether one arm, under one setting, outperforms its placebo and every control.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointTest {
    /// The settings of the tested arm.
    pub setting: Label,
    /// The name of the tested arm.
    pub resolver: String,
    /// The name of the metric.
    pub metric: String,
    /// The names of the baselines.
    pub baselines: Vec<String>,
    /// The largest p-value of the arm's contrasts, after Holm's correction over all settings and arms. It is 1 unless
    /// the arm's score is better than that of every baseline.
    pub p_holm: f64,
    /// Whether the arm is significantly better than every baseline.
    pub better_than_every_baseline: bool,
}
