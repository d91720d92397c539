//! `--task cmd:COMMAND`: an external task that prints its outcomes in the table format of `ablate compare`.

use std::sync::OnceLock;

use super::aligned_runs::AlignedRuns;
use super::score_file::{ItemResult, ScoreFile};
use crate::inject::{Injected, Injection};
use crate::process::mask_name;
use crate::task::{Outcomes, Selection, Settings, Task, Trial, Values, command};
use crate::{Error, Result};

/// The name prefix of a task or resolver that is an external command.
pub(super) const COMMAND_PREFIX: &str = "cmd:";

/// The class shared by all labels that are predicted but never gold. It sorts after every other label.
const NON_GOLD_CLASS: &str = "\u{10ffff}";

pub(super) struct CommandTask<'a> {
    /// The name with its secrets masked.
    name: String,
    command_line: &'a str,
    /// The results of the first run, which has no resolution. They define the items and the classes.
    without: OnceLock<ScoreFile>,
    /// Whether the command prints scores from 0 to 100.
    is_percent: bool,
}

impl<'a> CommandTask<'a> {
    /// Creates the task for `name`, which must start with [`COMMAND_PREFIX`].
    pub(super) fn new(name: &'a str, is_percent: bool) -> Result<Self> {
        let command_line = name[COMMAND_PREFIX.len()..].trim();
        if command_line.is_empty() {
            return Err(Error::Usage("`cmd:` needs a command, as in 'cmd:python task.py'".into()));
        }
        Ok(Self { name: mask_name(name), command_line, without: OnceLock::new(), is_percent })
    }

    fn parse_outcomes(&self, output: &str, metrics: &[&str]) -> Result<Vec<Outcomes>> {
        let arm_scores;
        let (without, with) = match self.without.get() {
            Some(without) => {
                arm_scores = ScoreFile::parse(output, "its output with resolution", self.is_percent)?;
                (without, &arm_scores)
            }
            None => {
                let first = ScoreFile::parse(output, "its output without resolution", self.is_percent)?;
                let first = self.without.get_or_init(|| first);
                (first, first)
            }
        };
        let aligned = AlignedRuns::new(&[without, with], self.is_percent)?;
        let gold = aligned.list_gold_labels();
        let classes: Vec<&str> = gold.iter().copied().chain([NON_GOLD_CLASS]).collect();
        let build_metric_outcomes = |&metric: &&str| {
            if gold.is_empty() && metric != "score" {
                let message = format!("metric={metric} requires the columns `gold` and `predicted`");
                return Err(Error::input(&with.origin, None, message));
            }
            let mut outcomes = aligned.build_outcomes(metric, &classes).swap_remove(1);
            if let Values::Counts { classes, .. } = &mut outcomes.values {
                classes[gold.len()] = "(never gold)".to_owned();
            }
            Ok(outcomes)
        };
        metrics.iter().map(build_metric_outcomes).collect()
    }
}

impl Task for CommandTask<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    /// With labels, an item's `score` is 1 if the prediction is correct and 0 otherwise.
    fn metrics(&self) -> &[&'static str] {
        &["score", "accuracy", "macro-f1", "macro-precision", "macro-recall"]
    }

    fn is_higher_better(&self) -> bool {
        self.without.get().is_some_and(|file| matches!(file.rows[0].result, ItemResult::Labels { .. }))
    }

    fn default_injection(&self) -> Injection {
        Injection::Rewrite
    }

    /// Fails if the query table is invalid, because the command would otherwise receive records without queries.
    fn select(&self, selection: &mut Selection, _grid: &[Settings], _metrics: &[&str]) -> Result<()> {
        selection.query_error.take().map_or(Ok(()), |message| Err(Error::Data(message)))
    }

    fn run(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        command::run_task_command(self.command_line, trial, arm, |output| self.parse_outcomes(output, trial.metrics))
    }
}
