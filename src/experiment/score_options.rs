//! Options for user-supplied scores: their direction, their unit, and the number of runs to average.

use crate::report::{Report, ScoreUnit};
use crate::stats::{DEFAULT_MARGIN, Direction};
use crate::{Error, Result};

/// The maximum number of runs of one arm.
const MAX_REPEATS: usize = 1000;

/// The options for the scores of a `cmd:` task or a custom task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScoreOptions {
    /// The direction in which scores improve. If `None`, a `cmd:` task's `score` is only reported as higher or lower.
    pub direction: Option<Direction>,
    /// Whether a `cmd:` task prints percentages.
    pub percent: bool,
    /// The margin of equivalence for scores outside 0 to 1, in their own unit.
    pub native_margin: Option<f64>,
    /// The number of runs of each arm. If `None`, each runs once, and a `cmd:` task's baseline is rerun as a check.
    pub repeats: Option<usize>,
}

impl ScoreOptions {
    /// Fails if `repeats` is out of range.
    pub(super) fn check_ranges(&self) -> Result<()> {
        match self.repeats {
            Some(count) if !(1..=MAX_REPEATS).contains(&count) => {
                Err(Error::Usage(format!("--repeats must be from 1 to {MAX_REPEATS}, found {count}")))
            }
            _ => Ok(()),
        }
    }

    /// Fails if an option is set that does not apply to the built-in `task`.
    pub(super) fn check_unused(&self, task: &str) -> Result<()> {
        let options = [
            ("--direction", self.direction.is_some_and(|direction| direction != Direction::Maximize)),
            ("--percent", self.percent),
            ("--repeats", self.repeats.is_some_and(|count| count != 1)),
        ];
        options.iter().find(|(_, is_set)| *is_set).map_or(Ok(()), |(option, _)| {
            Err(Error::Usage(format!(
                "{option} applies to a `cmd:` task; the scores of --task {task} are deterministic fractions, and higher is better"
            )))
        })
    }

    /// Returns the options that are set, for a signature.
    pub(super) fn list_signature_fields(&self) -> impl Iterator<Item = (&'static str, String)> {
        let values = [
            self.direction.map(|direction| ("direction", direction.to_string())),
            self.percent.then(|| ("percent", true.to_string())),
            self.native_margin.map(|margin| ("native-margin", margin.to_string())),
            self.repeats.map(|count| ("repeats", count.to_string())),
        ];
        values.into_iter().flatten()
    }

    /// Sets one unit for all `reports`, and returns the margin in that unit. `margin` is the margin for fractions.
    pub(super) fn assign_unit(&self, reports: &mut [Report], margin: f64) -> Option<f64> {
        let are_fractions = self.percent || reports.iter().all(Report::has_fractions);
        let (unit, margin) = match are_fractions {
            true => (ScoreUnit::Fraction, Some(margin)),
            // The default margin of one point is meaningless in an unknown unit.
            false => (ScoreUnit::Native, self.native_margin.or((margin != DEFAULT_MARGIN).then_some(margin))),
        };
        reports.iter_mut().for_each(|report| report.unit = unit);
        margin
    }
}
