//! The trait that every task implements.

use super::outcomes::Outcomes;
use super::prepared::{Control, PreparedTask};
use super::selection::Selection;
use super::settings::{Setting, Settings, match_name};
use super::trial::Trial;
use crate::Result;
use crate::corpus::Record;
use crate::document::{Depth, Span};
use crate::inject::{Injected, Injection};

/// An application that can be run with and without coreference chains.
///
/// A task is not told which arm it runs in: the baseline arm calls [`Task::run`] on documents with no injected chains.
pub trait Task: Sync {
    /// Returns the name of the task in `--task`.
    fn name(&self) -> &str;

    /// Returns the settings of the task, other than `inject` and `metric`.
    fn settings(&self) -> Vec<Setting> {
        Vec::new()
    }

    /// Returns the names of the supported metrics.
    fn metrics(&self) -> &[&'static str];

    /// Returns the standard spelling of the metric called `name`, or an error that lists the valid names. Override it for
    /// metrics that are only known at run time, such as `recall@K` for any K.
    fn parse_metric(&self, name: &str) -> Result<String> {
        match_name("metric", name, self.metrics()).map(str::to_owned)
    }

    /// Returns the metrics to report for `records` if none is requested.
    fn default_metrics(&self, _records: &[Record]) -> Vec<&'static str> {
        self.metrics().iter().copied().take(1).collect()
    }

    /// Whether higher scores are known to be better. It is called after the arm without resolution has run.
    fn is_higher_better(&self) -> bool {
        true
    }

    /// Returns the injection to use if none is requested.
    fn default_injection(&self) -> Injection {
        Injection::Pronouns
    }

    /// Returns the reason why `injection` is unsupported, or `None` if it is supported.
    fn check_injection(&self, _injection: Injection) -> Option<&str> {
        None
    }

    /// Returns the analysis depth that the task requires. It must not read deeper layers, which only some runs compute.
    fn depth(&self) -> Depth {
        Depth::Tokens
    }

    /// Returns an openly licensed dataset to suggest after a run on the built-in sample.
    fn suggest_dataset(&self) -> Option<&str> {
        None
    }

    /// Filters or transforms the records in `selection` to those usable for `metrics` under all settings in `grid`.
    /// Only the remaining records are analysed and resolved.
    fn select(&self, _selection: &mut Selection, _grid: &[Settings], _metrics: &[&str]) -> Result<()> {
        Ok(())
    }

    /// Whether, under `settings`, it may ignore the dataset's splits when too little of the training split remains.
    fn can_pool_splits(&self, _settings: &Settings) -> bool {
        false
    }

    /// Loads models and does the work that all arms share. It is called once, before any arm, with a trial for each
    /// combination of settings. If it returns a value, the experiment runs that instead of [`Task::run`].
    fn prepare(&self, _trials: &[Trial]) -> Result<Option<Box<dyn PreparedTask + '_>>> {
        Ok(None)
    }

    /// Runs once on `arm`, which has a document for each record, and returns the outcomes of each of the trial's metrics.
    fn run(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>>;

    /// Returns the fold of each item, in the order of [`Outcomes::items`], if `trial` is cross-validated. Folds share
    /// training data, so the differences of such a trial are tested with Nadeau and Bengio's corrected t.
    fn assign_folds(&self, _trial: &Trial) -> Result<Option<Vec<usize>>> {
        Ok(None)
    }

    /// Returns the baseline systems that are reported with the task's scores.
    fn controls(&self) -> Vec<Control> {
        Vec::new()
    }

    /// Describes the item `ID#number` of `record`, or with `None` the item `ID`, for the examples in a report.
    fn describe_item(&self, _record: &Record, _number: Option<usize>) -> Option<ItemDescription> {
        None
    }
}

/// An item that is scored on a part of its document.
#[derive(Clone, Debug)]
pub struct ItemDescription {
    /// The query or hypothesis of the item.
    pub prompt: String,
    /// The spans of the original text that the item is scored on.
    pub spans: Vec<Span>,
}
