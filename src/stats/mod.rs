//! Paired tests, intervals, correction and verdicts. `docs/statistics.md` explains the choices.
//!
//! [`Effect::between`] picks the test that suits the outcomes, and [`judge`] corrects several effects as one family.
//!
//! ```
//! use ablate::stats::{Effect, Test, Verdict};
//! use ablate::task::{Item, Outcomes, Values};
//!
//! let first_right = |count| Outcomes {
//!     items: (0..100).map(|item| Item::independent(item.to_string())).collect(),
//!     values: Values::Correct((0..100).map(|item| item < count).collect()),
//! };
//! let effect = Effect::between(&first_right(60), &first_right(75), 0)?;
//! assert_eq!((effect.test, effect.verdict), (Test::Mcnemar, Verdict::Helps));
//! # Ok::<(), ablate::Error>(())
//! ```

mod binomial;
mod effect;
mod holm;
mod jackknife;
mod method;
mod paired;
mod quantile;
mod ranks;
mod resample;
mod runs;
mod student;
#[cfg(test)]
mod tests;
mod thresholds;
mod totals;
mod verdict;

pub use self::effect::{Effect, compute_score_interval, correct_joint_claims, judge};
pub(crate) use self::holm::compute_holm_p_values;
pub use self::method::Test;
pub(crate) use self::ranks::{RankTest, compute_rank_sum_test, compute_signed_rank_test};
pub(crate) use self::resample::{BootstrapTotals, PairedResamples, ScoreDifference};
pub use self::runs::{RunVariation, average_runs};
pub use self::thresholds::{ALPHA, DEFAULT_MARGIN, MIN_BOOTSTRAP_GROUPS, MIN_CHANGED_GROUPS};
pub use self::totals::compute_score;
pub use self::verdict::{Direction, Reason, Verdict};
