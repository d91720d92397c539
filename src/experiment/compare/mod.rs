//! Statistical comparison of arms whose per-item results are read from files.

mod arms;
mod items_file;
mod series;
mod trec_eval;

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use self::arms::{CompareInput, NamedArm};
use self::series::RunSeries;
use super::aligned_runs::AlignedRuns;
use super::format_signature;
use super::protocol::collect_distinct;
use super::score_file::ItemResult;
use super::score_options::ScoreOptions;
use crate::report::{Comparison, Label, Report, RunScores, assign_report_verdicts};
use crate::stats::{self, DEFAULT_MARGIN, Direction, Effect, RunVariation};
use crate::task::{Outcomes, match_name};
use crate::{Context, Error, Result};

/// The metrics of files with labels; the first is the default.
pub(crate) const COMPARE_METRICS: &[&str] = &["accuracy", "macro-f1", "macro-precision", "macro-recall"];

/// The metric name for user-supplied scores, whose direction is unknown.
const SCORE_METRIC: &str = "score";

/// The default among trec_eval's measures: mean average precision.
const DEFAULT_TREC_MEASURE: &str = "map";

/// Compares two CSV files of `item,score` or `item,gold,predicted`, pairing their rows by item.
pub fn compare_files(without: &Path, with: &Path, metrics: &[String], margin: f64, seed: u64) -> Result<Report> {
    let inputs = vec![vec![without.to_owned()], vec![with.to_owned()]];
    let score_options = ScoreOptions { native_margin: Some(margin), ..ScoreOptions::default() };
    FileComparison { metrics: metrics.to_vec(), score_options, margin, seed, ..FileComparison::new(inputs) }
        .run(&Context::default())
}

/// The configuration of `ablate compare`, which tests every arm in the input files against one baseline.
#[derive(Clone, Debug, PartialEq)]
pub struct FileComparison {
    /// The files of each arm, one for each seed: score tables, `items.csv` files or outputs of `trec_eval -q`.
    pub inputs: Vec<Vec<PathBuf>>,
    /// A name for each of `inputs`. If empty, the paths are the names.
    pub names: Vec<String>,
    /// The name of the arm that the others are tested against; by default the first.
    pub baseline: Option<String>,
    /// The metrics to test. If empty, the default of the files' format.
    pub metrics: Vec<String>,
    /// The direction and unit of the scores. `repeats` does not apply to files.
    pub score_options: ScoreOptions,
    /// The margin of equivalence for scores from 0 to 1, as a fraction.
    pub margin: f64,
    /// The seed, which is only recorded in the signature: all tests are deterministic.
    pub seed: u64,
}

impl FileComparison {
    /// Creates a comparison of `inputs` with default options.
    pub fn new(inputs: Vec<Vec<PathBuf>>) -> Self {
        let (names, metrics, score_options) = Default::default();
        Self { inputs, names, baseline: None, metrics, score_options, margin: DEFAULT_MARGIN, seed: 0 }
    }

    /// Reads the files and tests each arm against the baseline, with one correction over all rows.
    pub fn run(&self, context: &Context) -> Result<Report> {
        let inputs = self.read_inputs(context)?;
        let digests = inputs.iter().map(|input| input.digest.as_str()).collect::<Vec<_>>().join(",");
        let has_trec_eval_file = inputs.iter().any(|input| input.has_trec_eval_file);
        let is_only_input = inputs.len() == 1;
        let (baseline, arms) =
            self.select_baseline(inputs.into_iter().flat_map(|input| input.into_arms(is_only_input)).collect())?;
        let metrics = self.select_metrics(&baseline, &arms, has_trec_eval_file)?;

        let mut report = Report::new("compare", &baseline.name, String::new());
        let arm_names: Vec<&str> = arms.iter().map(|arm| arm.name.as_str()).collect();
        report.title = Some(format!("{} against {}", arm_names.join(", "), baseline.name));
        report.reference_arm = Some(baseline.name.clone());
        for arm in &arms {
            let row_count = report.comparisons.len();
            metrics.iter().try_for_each(|metric| self.add_rows(&mut report, &baseline, arm, metric))?;
            if report.comparisons.len() == row_count {
                return Err(Error::Data(format!("{} has no results for {}", arm.name, metrics.join(" or "))));
            }
        }

        let default_direction = if metrics.contains(&SCORE_METRIC) { Direction::Unstated } else { Direction::Maximize };
        report.direction = self.score_options.direction.unwrap_or(default_direction);
        let margin = self.score_options.assign_unit(slice::from_mut(&mut report), self.margin);
        assign_report_verdicts(slice::from_mut(&mut report), margin);
        if margin.is_none() {
            report.notes.push(
                "Some scores lie outside 0 to 1, so they keep their unit, and `no effect` needs a --margin in that \
                 unit. If they are percentages, add --percent."
                    .to_owned(),
            );
        }
        if self.score_options.percent && report.comparisons.iter().all(has_scores_within_one_percent) {
            report.notes.push(
                "With --percent, no score exceeds 1%, so every difference is within a margin of 1 point. If the scores \
                 are fractions, remove --percent."
                    .to_owned(),
            );
        }

        let mut signature_fields: Label =
            [("task", "compare"), ("digest", &digests), ("metric", &metrics.join(","))].into_iter().collect();
        self.baseline.iter().for_each(|name| signature_fields.push("baseline", name));
        self.score_options.list_signature_fields().for_each(|(key, value)| signature_fields.push(key, value));
        report.signature = format_signature(signature_fields, margin.unwrap_or_default(), self.seed);
        Ok(report)
    }

    fn read_inputs(&self, context: &Context) -> Result<Vec<CompareInput>> {
        let (name_count, input_count) = (self.names.len(), self.inputs.len());
        if name_count > 0
            && (name_count != input_count || collect_distinct(self.names.iter().map(Ok))?.len() < name_count)
        {
            return Err(Error::Usage(format!(
                "--names: expected {input_count} distinct names, one for each argument, found `{}`",
                self.names.join(",")
            )));
        }
        let inputs = self.inputs.iter().map(|paths| CompareInput::read(context, paths, self.score_options.percent));
        let mut inputs = inputs.collect::<Result<Vec<_>>>()?;
        inputs.iter_mut().zip(&self.names).for_each(|(input, name)| input.name.clone_from(name));
        Ok(inputs)
    }

    /// Returns the baseline, and the arms to test against it.
    fn select_baseline(&self, mut arms: Vec<NamedArm>) -> Result<(NamedArm, Vec<NamedArm>)> {
        let index = match &self.baseline {
            Some(name) => Some(
                (arms.iter().position(|arm| arm.name == *name))
                    .ok_or_else(|| Error::unknown("baseline", name, arms.iter().map(|arm| arm.name.as_str())))?,
            ),
            None => arms.iter().position(|arm| arm.is_tested),
        };
        let baseline = index.map(|index| arms.remove(index));
        arms.retain(|arm| arm.is_tested);
        let baseline = baseline.filter(|_| !arms.is_empty());
        Ok((baseline.ok_or_else(|| Error::Usage("compare requires two or more files, or one items.csv".into()))?, arms))
    }

    fn select_metrics<'a>(
        &self,
        baseline: &'a NamedArm,
        arms: &'a [NamedArm],
        has_trec_eval_file: bool,
    ) -> Result<Vec<&'a str>> {
        let list_metrics = |arm: &'a NamedArm| arm.series.iter().filter_map(|series| series.metric.as_deref());
        let named_arm = [baseline].into_iter().chain(arms).find(|arm| list_metrics(arm).next().is_some());
        let available = match named_arm {
            Some(arm) => collect_distinct(list_metrics(arm).map(Ok))?,
            None if matches!(baseline.series[0].scores.rows[0].result, ItemResult::Labels { .. }) => {
                COMPARE_METRICS.to_vec()
            }
            None => vec![SCORE_METRIC],
        };
        if !self.metrics.is_empty() {
            return collect_distinct(self.metrics.iter().map(|name| match_name("metric", name, &available)));
        }
        if named_arm.is_some() && !has_trec_eval_file {
            return Ok(available);
        }
        // trec_eval's `num_` measures count documents.
        let default = available.iter().min_by_key(|&&name| (name != DEFAULT_TREC_MEASURE, name.starts_with("num_")));
        Ok(default.into_iter().copied().collect())
    }

    /// Adds a row for each setting under which `arm` has results for `metric`.
    fn add_rows(&self, report: &mut Report, baseline: &NamedArm, arm: &NamedArm, metric: &str) -> Result<()> {
        let baseline_settings = group_runs_by_setting(baseline, metric);
        for runs in group_runs_by_setting(arm, metric) {
            let setting = &runs[0].setting;
            let is_applicable = |candidate_runs: &&Vec<&RunSeries>| {
                let mut differences =
                    candidate_runs[0].setting.iter().filter(|&(key, value)| setting.get(key) != Some(value));
                // A baseline's only setting applies to every row, except to those of another task or dataset.
                differences.all(|(key, _)| {
                    baseline_settings.len() == 1 && !(matches!(key, "task" | "dataset") && setting.get(key).is_some())
                })
            };
            let baseline_runs = baseline_settings.iter().find(is_applicable).ok_or_else(|| {
                let row = format!("{setting} metric={metric}");
                Error::Data(format!("{} has results for `{}`, but {} has none", arm.name, row.trim(), baseline.name))
            })?;
            let score_files: Vec<_> = baseline_runs.iter().chain(&runs).map(|series| &series.scores).collect();
            let aligned = AlignedRuns::new(&score_files, self.score_options.percent)?;
            let (classes, gold_labels) = (aligned.list_classes(), aligned.list_gold_labels());
            let non_gold_label = classes.iter().find(|class| gold_labels.binary_search(class).is_err());
            let warning = non_gold_label.filter(|_| !gold_labels.is_empty()).map(|label| {
                format!("The label `{label}` is predicted but is never gold, so it always counts as wrong.")
            });
            report.notes.extend(warning.filter(|warning| !report.notes.contains(warning)));

            let outcomes = aligned.build_outcomes(metric, &classes);
            let (without, with) = outcomes.split_at(baseline_runs.len());
            let [without, with] = [without, with].map(|runs| runs.iter().collect::<Vec<&Outcomes>>());
            let [without_scores, with_scores] = [&without, &with]
                .map(|runs| runs.iter().map(|run| stats::compute_score(&run.values)).collect::<Vec<_>>());
            let [without, with] = stats::average_runs(&without, &with)?;
            let fold_indices = baseline_runs[0].fold_indices.clone();
            let mut effect = Effect::from_outcomes(&without, &with, fold_indices.as_deref())?;
            effect.run_variation = RunVariation::from_scores(&without_scores, &with_scores);
            let mut row = Comparison::new(setting.clone(), &arm.name, metric, effect, Arc::new(without), with);
            (row.repeats, row.fold_indices) = (RunScores::from_scores(&without_scores, &with_scores), fold_indices);
            report.comparisons.push(row);
        }
        Ok(())
    }
}

/// Returns whether no item of `row` scores above 0.01, as when fractions are read as percentages.
fn has_scores_within_one_percent(row: &Comparison) -> bool {
    let arms = [&*row.without, &row.with];
    arms.iter().all(|arm| (0..arm.items.len()).all(|index| arm.values.get_item_score(index) <= 0.01))
}

/// Returns the runs of `arm` that give `metric`, for each setting.
fn group_runs_by_setting<'a>(arm: &'a NamedArm, metric: &str) -> Vec<Vec<&'a RunSeries>> {
    let mut groups: Vec<Vec<&RunSeries>> = Vec::new();
    for series in arm.series.iter().filter(|series| series.metric.as_deref().is_none_or(|name| name == metric)) {
        match groups.iter_mut().find(|runs| runs[0].setting == series.setting) {
            Some(runs) => runs.push(series),
            None => groups.push(vec![series]),
        }
    }
    groups
}
