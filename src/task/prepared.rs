//! A task that has loaded its models, and has done the work that all arms share.

use super::outcomes::Outcomes;
use super::trial::Trial;
use crate::Result;
use crate::inject::Injected;

type ControlFunction<'a> = dyn Fn(&Trial) -> Result<Vec<Outcomes>> + Sync + 'a;

/// A baseline system that uses no chains. By default `run` is a function pointer; see [`PreparedControl`] for one with
/// state.
pub struct Control<F = fn(&Trial) -> Result<Vec<Outcomes>>> {
    /// The name used in reports.
    pub name: &'static str,
    /// The settings that its score depends on. It runs once for each combination of them.
    pub settings: &'static [&'static str],
    /// Returns the outcomes of each of the trial's metrics.
    pub run: F,
}

/// A control that may borrow the state of a [`PreparedTask`].
pub type PreparedControl<'a> = Control<Box<ControlFunction<'a>>>;

impl From<Control> for PreparedControl<'_> {
    fn from(Control { name, settings, run }: Control) -> Self {
        Self { name, settings, run: Box::new(run) }
    }
}

/// The state of a task during one experiment, as [`Task::prepare`](super::Task::prepare) returns it.
pub trait PreparedTask: Sync {
    /// Runs on `arm` under the settings of `trial`, and returns the outcomes of each of its metrics.
    fn run_trial(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>>;

    /// Runs on `arm` under each of `trials`, which differ only in their settings, and passes each trial's outcomes to
    /// `emit`, in order. Override it to share work among the settings of one arm.
    fn run_arm(
        &self,
        trials: &[Trial],
        arm: &[Injected],
        emit: &mut dyn FnMut(Vec<Outcomes>) -> Result<()>,
    ) -> Result<()> {
        trials.iter().try_for_each(|trial| emit(self.run_trial(trial, arm)?))
    }

    /// Returns the controls that use this state. They follow those of [`Task::controls`](super::Task::controls).
    fn list_controls(&self) -> Vec<PreparedControl<'_>> {
        Vec::new()
    }

    /// Returns a digest of the models that it loaded, for the signature of the result.
    fn get_digest(&self) -> Option<u64> {
        None
    }
}
