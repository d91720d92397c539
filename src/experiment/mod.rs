//! Runs the pipeline: one task, on one dataset, with and without each arm's chains.
//!
//! | to | call |
//! |---|---|
//! | run a built-in task and resolvers, by name | [`Experiment::run`] |
//! | run your own [`Task`], [`Dataset`] or [`Arm`]s | [`Experiment::run_with`] |
//! | run every built-in task, or several datasets | [`Experiment::compute_overview`] |
//! | find how good the resolver must be | [`Experiment::curve`] |
//! | read a task file | [`Experiment::from_file`] |
//! | test files of per-item results | [`compare_files`], [`FileComparison`] |
//!
//! `examples/own_task_and_resolver.rs` runs a task and a resolver of its own.

mod aligned_runs;
mod analysis_cache;
mod arm;
mod arm_chains;
mod arm_roles;
mod baseline;
mod command;
mod compare;
mod contrasts;
mod curve;
mod item_links;
mod names;
mod overview;
mod prepared;
mod protocol;
mod repeats;
mod replicates;
mod score_file;
mod score_options;
mod simulate;
mod task_file;
mod training_overlap;

use std::slice;

use serde::Deserialize;

use self::analysis_cache::AnalysisCache;
pub use self::arm::Arm;
use self::arm_roles::ArmRoles;
pub(crate) use self::compare::COMPARE_METRICS;
pub use self::compare::{FileComparison, compare_files};
pub use self::curve::CurveSweep;
pub(crate) use self::names::{contains_command, split_resolver_names};
use self::prepared::PreparedExperiment;
use self::protocol::{ExperimentProtocol, collect_distinct};
pub use self::score_options::ScoreOptions;
use crate::context::ReadOptions;
use crate::corpus::spec::BUILTIN_PREFIX;
use crate::corpus::{Dataset, Store};
use crate::document::Language;
use crate::inject::Injection;
use crate::report::{Comparison, Label, PaperScores, Report, assign_report_verdicts};
use crate::stats::Direction;
use crate::task::Task;
use crate::{Context, Error, Result, resolve, stats};

/// The name of the built-in dataset.
const SAMPLE_DATASET: &str = "sample";

/// The warning for a run on the sample. A command for a real corpus is appended to it.
const SAMPLE_NOTE: &str = "This is a demonstration: the built-in sample is small, model-written and model-labelled.\nFor a real corpus, run: ";

const UNFILTERED_NOTE: &str = "Only some resolvers give confidences, so every arm is rewritten with min-confidence=0.";

/// The configuration of an experiment, built from the command line or a task file.
///
/// ```
/// use ablate::{corpus::Store, experiment::Experiment};
///
/// let experiment = Experiment { resolvers: vec!["gold".into()], ..Experiment::new("summarise") };
/// let report = experiment.run(&Store::from_env()?)?;
/// for row in &report.comparisons {
///     println!("{}: {:+.3}, {}", row.setting, row.effect.delta, row.effect.verdict);
/// }
/// # Ok::<(), ablate::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    /// The title of the report.
    pub title: Option<String>,
    /// The name of the task.
    pub task: String,
    /// The name or path of the dataset.
    pub dataset: String,
    /// Further datasets. The rows of all datasets are corrected as one family.
    pub additional_datasets: Vec<String>,
    /// Options for reading the dataset. Options that are set in the context take precedence.
    pub read_options: ReadOptions,
    /// The language of the dataset. [`Experiment::in_language`] also changes the default resolver.
    pub language: Language,
    /// The names of the arms to compare with no resolution.
    pub resolvers: Vec<String>,
    /// A display name for each of `resolvers`. If empty, the resolver names are used.
    pub names: Vec<String>,
    /// The resolver, control or `KEY=VALUE` to test the other arms against, in place of the placebos and controls.
    pub baseline: Option<String>,
    /// Settings and their values. Each combination gives a row.
    pub set: Vec<(String, Vec<String>)>,
    /// The seed of all random number generators.
    pub seed: u64,
    /// The margin of equivalence, as a fraction.
    pub margin: f64,
    /// The direction, unit and repeat count of the scores of a `cmd:` task.
    pub score_options: ScoreOptions,
    /// Published scores to display next to the measured scores.
    pub paper: Vec<PublishedScores>,
}

/// A published pair of scores, and the setting and metric of the rows that it applies to.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublishedScores {
    /// `key=value` pairs, separated by spaces, that a row must all have.
    #[serde(default)]
    pub setting: String,
    /// The row's metric.
    pub metric: String,
    /// The score without resolution, as a fraction.
    pub without: f64,
    /// The score with resolution, as a fraction.
    pub with: f64,
}

impl PublishedScores {
    fn matches_row(&self, row: &Comparison) -> bool {
        let has_pair =
            |pair: &str| pair.split_once('=').is_some_and(|(key, value)| row.setting.get(key) == Some(value));
        self.metric == row.metric && self.setting.split_whitespace().all(has_pair)
    }
}

impl Experiment {
    /// Creates an experiment that runs `task` on the built-in sample with default options.
    pub fn new(task: impl Into<String>) -> Self {
        Self {
            title: None,
            task: task.into(),
            dataset: format!("{BUILTIN_PREFIX}{SAMPLE_DATASET}"),
            additional_datasets: Vec::new(),
            read_options: ReadOptions::default(),
            language: Language::English,
            resolvers: vec![resolve::DEFAULT.to_owned()],
            names: Vec::new(),
            baseline: None,
            set: Vec::new(),
            seed: 0,
            margin: stats::DEFAULT_MARGIN,
            score_options: ScoreOptions::default(),
            paper: Vec::new(),
        }
    }

    /// Sets the language to `language`. A default resolver is replaced by the default resolver of `language`.
    pub fn in_language(mut self, language: Language) -> Self {
        if self.has_default_resolver() {
            self.resolvers = vec![resolve::get_default_name(language).to_owned()];
        }
        Self { language, ..self }
    }

    /// Returns whether `resolvers` contains only the default resolver of `language`.
    pub(crate) fn has_default_resolver(&self) -> bool {
        self.resolvers == [resolve::get_default_name(self.language)]
    }

    /// Runs `task` on `dataset` with each of `resolvers`, and returns the report.
    ///
    /// `context` is a [`Context`] or a [`Store`]. The warnings of the run are among the notes of the report. With
    /// `additional_datasets`, each row's setting starts with `dataset=NAME`.
    pub fn run(&self, context: &impl AsRef<Context>) -> Result<Report> {
        if !self.additional_datasets.is_empty() {
            return Ok(self.compute_overview(context)?.all);
        }
        let (mut report, warnings) = context.as_ref().collect_warnings(|context| {
            names::with_task(&self.task, &self.score_options, |task| {
                let (arms, roles) = self.load_arms(context, &[task])?;
                // The settings are validated first, so that an error is reported before any download.
                let protocol =
                    ExperimentProtocol::with_baseline(task, &self.set, self.language, roles.baseline.as_ref())?;
                let dataset = self.open_store(context).load_and_log(&self.dataset)?;
                let (report, prepared) =
                    self.prepare_run(context, task, protocol, dataset, &arms, &mut AnalysisCache::default())?;
                self.run_comparisons(report, &prepared, &arms, &roles)
            })
        })?;
        report.notes.splice(..0, warnings);
        Ok(report)
    }

    /// Runs a custom `task`, `dataset` and `arms` instead of those named in the experiment.
    pub fn run_with(&self, task: &dyn Task, dataset: Dataset, arms: &[Arm]) -> Result<Report> {
        self.run_in(&Context::from_env(), task, dataset, arms)
    }

    /// Runs [`Experiment::run_with`] with an explicit `context`.
    pub fn run_in(&self, context: &Context, task: &dyn Task, dataset: Dataset, arms: &[Arm]) -> Result<Report> {
        context.install(|| {
            let roles = ArmRoles::new(arms, &self.names, self.baseline.as_deref(), &[task])?;
            let protocol = ExperimentProtocol::with_baseline(task, &self.set, self.language, roles.baseline.as_ref())?;
            let (report, prepared) =
                self.prepare_run(context, task, protocol, dataset, arms, &mut AnalysisCache::default())?;
            self.run_comparisons(report, &prepared, arms, &roles)
        })
    }

    /// Returns a store that reads with the options of `context`, or else with those of the experiment.
    fn open_store(&self, context: &Context) -> Store {
        let mut context = context.clone();
        context.read_options = context.read_options.with_defaults(&self.read_options);
        Store::new(&context)
    }

    fn load_named_arms(&self, context: &Context, names: &[impl AsRef<str>]) -> Result<Vec<Arm>> {
        let names = collect_distinct(names.iter().map(|name| Ok(name.as_ref())))?;
        let arms = Arm::load_all(context, &names, self.seed)?;
        arms.iter().try_for_each(|arm| arm.check_language(self.language))?;
        Ok(arms)
    }

    fn load_arm(&self, context: &Context, name: &str) -> Result<Arm> {
        Arm::load(context, name, self.seed).and_then(|arm| arm.check_language(self.language).map(|()| arm))
    }

    /// Loads the resolvers for a run of `tasks`, and the baseline if it is an additional resolver.
    fn load_arms(&self, context: &Context, tasks: &[&dyn Task]) -> Result<(Vec<Arm>, ArmRoles)> {
        let mut arms = self.load_named_arms(context, &self.resolvers)?;
        let mut roles = ArmRoles::new(&arms, &self.names, self.baseline.as_deref(), tasks)?;
        roles.add_baseline_arm(&mut arms, tasks, |name| self.load_arm(context, name))?;
        Ok((arms, roles))
    }

    /// Runs `task` without resolution. Returns an empty report with its signature, and the prepared experiment.
    fn prepare_run<'a>(
        &self,
        context: &'a Context,
        task: &'a dyn Task,
        mut protocol: ExperimentProtocol,
        dataset: Dataset,
        arms: &[Arm],
        analysis_cache: &mut AnalysisCache,
    ) -> Result<(Report, PreparedExperiment<'a>)> {
        if arms.is_empty() {
            return Err(Error::Usage("--resolver: expected at least one resolver, found none".into()));
        }
        self.score_options.check_ranges()?;
        protocol.check_min_confidence()?;
        protocol.repeat_count = self.score_options.repeats.unwrap_or(1);
        let mut dataset = dataset.in_language(self.language);
        dataset.notes.extend(Arm::validate_records(arms, &dataset.records)?);
        protocol.fill_default_metrics(task, &dataset.records);
        let mut signature_fields: Label = [("task", task.name()), ("dataset", &dataset.name)].into_iter().collect();
        signature_fields.push("digest", dataset.compute_digest());
        if self.language != Language::English {
            signature_fields.push("lang", self.language.code());
        }
        signature_fields.push("weights", crate::analyse::compute_weights_digest(std::iter::once(self.language)));
        Arm::append_to_signature(context, arms, &mut signature_fields);
        protocol.to_full_label().iter().for_each(|(key, values)| signature_fields.push(key, values));
        protocol.baseline.iter().for_each(|baseline| signature_fields.push("baseline", baseline));
        self.score_options.list_signature_fields().for_each(|(key, value)| signature_fields.push(key, value));
        let dataset_name = dataset.name.clone();

        let prepared = PreparedExperiment::new(context, task, protocol, dataset, arms, self.seed, analysis_cache)
            .map_err(|error| match error {
                Error::Data(message) => Error::Data(format!("{} on {}: {message}", task.name(), dataset_name)),
                other => other,
            })?;
        prepared.list_task_digests().for_each(|digest| signature_fields.push("task-files", format!("{digest:016x}")));
        let mut report =
            Report::new(task.name(), &dataset_name, format_signature(signature_fields, self.margin, self.seed));
        let default_direction = if task.is_higher_better() { Direction::Maximize } else { Direction::Unstated };
        report.direction = self.score_options.direction.unwrap_or(default_direction);
        Ok((report, prepared))
    }

    /// Runs `arms`, and completes `report` with their comparisons, contrasts and verdicts.
    fn run_comparisons(
        &self,
        mut report: Report,
        prepared: &PreparedExperiment,
        arms: &[Arm],
        roles: &ArmRoles,
    ) -> Result<Report> {
        contrasts::check_setting_items(prepared)?;
        report.names.clone_from(&roles.names);
        let mut rows = Vec::new();
        let mut chains_by_arm = arms.iter().map(|arm| prepared.compute_chains(arm)).collect::<Result<Vec<_>>>()?;
        let is_filter_disabled = arm_chains::enable_confidence_filter(&mut chains_by_arm)
            && prepared.protocol.min_confidences.is_empty()
            && prepared.protocol.injections.contains(&Injection::Rewrite);
        for (arm, chains) in arms.iter().zip(chains_by_arm) {
            let name = report.get_display_name(arm.name()).to_owned();
            report.resolvers.push(prepared.compute_coverage(&name, &chains.chains));
            rows.extend(
                item_links::attach_item_links(prepared.build_comparisons(&name, &chains)?, prepared, &chains)?
                    .into_iter()
                    .enumerate(),
            );
        }
        // The stable sort makes the arms of each setting adjacent.
        rows.sort_by_key(|(index, _)| index / prepared.protocol.metrics.len());
        report.comparisons = rows.into_iter().map(|(_, row)| row).collect();
        for row in &mut report.comparisons {
            let published = self.paper.iter().find(|published| published.matches_row(row));
            row.paper = published.map(|&PublishedScores { without, with, .. }| PaperScores { without, with });
        }
        self.add_controls_and_metadata(&mut report, prepared, "ablate", prepared.task.suggest_dataset())?;
        report.notes.extend(is_filter_disabled.then(|| UNFILTERED_NOTE.to_owned()));
        contrasts::add_contrasts(&mut report, prepared)?;
        self.assign_verdicts(slice::from_mut(&mut report));
        if self.needs_determinism_check(prepared.task) {
            report.baseline_reruns =
                repeats::check_determinism(report.iter_effects_mut(), || prepared.rerun_baseline())?;
            self.assign_verdicts(slice::from_mut(&mut report));
        }
        Ok(report)
    }

    /// Sets the unit and the verdicts of `reports`, which are corrected together.
    fn assign_verdicts(&self, reports: &mut [Report]) {
        let margin = self.score_options.assign_unit(reports, self.margin);
        assign_report_verdicts(reports, margin);
    }

    fn needs_determinism_check(&self, task: &dyn Task) -> bool {
        self.score_options.repeats.is_none() && contains_command(task.name())
    }

    /// Adds the controls, protocol and notes to `report`. For the sample, a note suggests `command` on `dataset`.
    fn add_controls_and_metadata(
        &self,
        report: &mut Report,
        prepared: &PreparedExperiment,
        command: &str,
        dataset: Option<&str>,
    ) -> Result<()> {
        report.controls = prepared.score_controls()?;
        report.title.clone_from(&self.title);
        report.documents = Some(prepared.documents.len());
        report.notes.clone_from(&prepared.warnings);
        report.protocol = prepared.protocol.to_full_label();
        if is_sample_dataset(&report.dataset) {
            report.demonstration = true;
            let (task, dataset) = (prepared.task.name(), dataset.unwrap_or("YOUR_DATA.jsonl"));
            let task = if contains_command(task) { "'cmd:...'" } else { task };
            report.notes.push(format!("{SAMPLE_NOTE}{command} --task {task} --dataset {dataset}"));
        }
        Ok(())
    }
}

/// Returns whether `dataset` is the built-in sample, whose results are only a demonstration.
pub(crate) fn is_sample_dataset(dataset: &str) -> bool {
    dataset.split(':').next().is_some_and(|name| name.eq_ignore_ascii_case(SAMPLE_DATASET))
}

/// Converts an equivalence margin from `points` to a fraction. Fails unless it is positive and finite.
pub(crate) fn convert_points_to_margin(points: f64) -> Result<f64> {
    if points > 0.0 && points.is_finite() {
        return Ok(points / 100.0);
    }
    Err(Error::Usage(format!("the margin must be a finite number of points above 0, found {points}")))
}

/// Formats the inputs that determine a result. Runs with equal signatures have equal results.
fn format_signature(signature_fields: Label, margin: f64, seed: u64) -> String {
    let pairs: String = signature_fields.iter().map(|(key, value)| format!("|{key}:{value}")).collect();
    format!("ablate:{}{pairs}|margin:{margin}|seed:{seed}", env!("CARGO_PKG_VERSION"))
}
