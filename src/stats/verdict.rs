//! The possible conclusions of a comparison.

use serde::{Serialize, Serializer};

/// The conclusion of a comparison between two arms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// Significantly better after correction.
    Helps,
    /// Significantly worse after correction.
    Hurts,
    /// Equivalent within the margin.
    #[serde(rename = "no effect")]
    #[strum(serialize = "no effect")]
    NoEffect,
    /// The data supports neither a difference nor equivalence.
    Inconclusive,
}

/// Why a verdict is [`Verdict::Inconclusive`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Reason {
    /// Fewer than [`MIN_CHANGED_GROUPS`](super::MIN_CHANGED_GROUPS) groups changed.
    #[strum(serialize = "too few changes")]
    TooFewChanges,
    /// `p` is significant, but `p_holm` is not.
    #[strum(serialize = "Holm's correction")]
    HolmCorrection,
    /// The interval contains 0 and does not lie within the margin.
    #[strum(serialize = "too wide an interval")]
    WideInterval,
    /// The items support a verdict, but the variation between runs of one arm could explain it.
    #[strum(serialize = "run-to-run variation")]
    RunVariation,
    /// The arm without resolution and every control score 0. An experiment sets it after the tests.
    #[strum(serialize = "all baselines score 0")]
    ZeroScores,
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The direction in which a score improves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    /// Higher is better.
    #[default]
    Maximize,
    /// Lower is better, as for an error rate.
    Minimize,
    /// No direction was specified. The verdict is that of `Maximize`, and reports say "higher" or "lower".
    Unstated,
}

impl Direction {
    /// Returns whether a change of `delta` is an improvement.
    pub fn is_improvement(self, delta: f64) -> bool {
        if self == Self::Minimize { delta < 0.0 } else { delta > 0.0 }
    }
}
