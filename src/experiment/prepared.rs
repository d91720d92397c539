//! A task prepared on a dataset: the record selection, analysis and baseline outcomes that all arms share.

use std::iter::zip;
use std::sync::Arc;

use super::analysis_cache::AnalysisCache;
use super::arm::Arm;
use super::arm_chains::{ArmChains, InjectionSetting};
use super::protocol::{ExperimentProtocol, MIN_CONFIDENCE};
use super::repeats::Measurement;
use super::training_overlap;
use crate::corpus::{Dataset, Record};
use crate::document::{Chains, Depth, Document};
use crate::inject::{Injected, count_pronouns, list_resolved_pronouns};
use crate::parallel::map_in_order;
use crate::report::{BaselineRerun, Comparison, ControlScore, Label, ResolverCoverage, RunScores};
use crate::stats::{self, Effect};
use crate::task::{DuplicateGroups, Outcomes, PreparedControl, PreparedTask, Selection, Settings, Task, Trial};
use crate::{Context, Error, Result};

pub(super) struct PreparedExperiment<'a> {
    pub(super) context: &'a Context,
    pub(super) task: &'a dyn Task,
    prepared: Option<Box<dyn PreparedTask + 'a>>,
    pub(super) protocol: ExperimentProtocol,
    grid: Vec<Settings>,
    pub(super) seed: u64,
    pub(super) records: Vec<Record>,
    classes: Vec<String>,
    duplicates: DuplicateGroups,
    pub(super) documents: Vec<Document>,
    /// The gold chains, moved out of the records so that no task can read them.
    pub(super) gold: Vec<Chains>,
    /// The outcomes without resolution, by settings and then by metric.
    without: Vec<Vec<Measurement>>,
    /// For each combination of settings that is cross-validated, the fold in which each item is tested.
    fold_indices: Vec<Option<Vec<usize>>>,
    pub(super) warnings: Vec<String>,
}

/// The setting, injection, metric and baseline of one comparison that is computed for every arm.
pub(super) struct ComparisonSpec<'a> {
    pub(super) setting: Label,
    pub(super) injection: InjectionSetting,
    pub(super) metric: &'a str,
    pub(super) without: &'a Measurement,
    pub(super) fold_indices: Option<&'a [usize]>,
}

impl<'a> PreparedExperiment<'a> {
    /// Selects the records that the task and all `arms` can use, analyses them, and runs the task without resolution.
    pub(super) fn new(
        context: &'a Context,
        task: &'a dyn Task,
        protocol: ExperimentProtocol,
        dataset: Dataset,
        arms: &[Arm],
        seed: u64,
        analysis_cache: &mut AnalysisCache,
    ) -> Result<Self> {
        let grid = protocol.build_settings_grid();
        let Dataset { records, classes, notes: warnings, query_error, .. } = dataset;
        let mut selection = Selection { records, classes, notes: warnings, query_error };
        // The arms filter first, so that the task computes its splits on the remaining records.
        arms.iter().try_for_each(|arm| arm.filter_records(&mut selection))?;
        training_overlap::exclude_training_records(
            context,
            &mut selection,
            arms,
            grid.iter().all(|settings| task.can_pool_splits(settings)),
            analysis_cache,
        )?;
        task.select(&mut selection, &grid, &protocol.metrics.iter().map(String::as_str).collect::<Vec<_>>())?;
        let Selection { mut records, classes, notes: mut warnings, .. } = selection;
        let duplicates = DuplicateGroups::from_records(&records);
        warnings.extend(duplicates.describe());
        let gold = records.iter_mut().map(|record| record.gold.chains.take().unwrap_or_default()).collect();

        let injection_depth = protocol.injections.iter().map(|injection| injection.depth()).max().unwrap_or_default();
        let depth = arms.iter().map(|arm| arm.get_required_depth(injection_depth)).fold(task.depth(), Depth::max);
        let documents = analysis_cache.take_or_analyse(context, &records, depth)?;

        let mut experiment = Self {
            context,
            task,
            prepared: None,
            protocol,
            grid,
            seed,
            records,
            classes,
            duplicates,
            documents,
            gold,
            without: Vec::new(),
            fold_indices: Vec::new(),
            warnings,
        };
        experiment.prepared = experiment.with_trials(0, |trials| task.prepare(trials))?;
        experiment.fold_indices = experiment
            .with_trials(0, |trials| trials.iter().map(|trial| task.assign_folds(trial)).collect::<Result<_>>())?;
        experiment.without = experiment.measure_arm("without resolution", &experiment.build_baseline_input())?;
        Ok(experiment)
    }

    pub(super) fn compute_chains(&self, arm: &Arm) -> Result<ArmChains> {
        arm.resolve_for_injection(self.context, &self.documents, &self.gold)
    }

    pub(super) fn compute_coverage(&self, resolver: &str, chains: &[Chains]) -> ResolverCoverage {
        let documents = self.documents.iter().zip(chains);
        ResolverCoverage {
            resolver: resolver.to_owned(),
            pronouns: self.documents.iter().map(count_pronouns).sum(),
            resolved: documents.map(|(document, chains)| list_resolved_pronouns(document, chains).len()).sum(),
            chains: chains.iter().map(|chains| chains.linked().count()).sum(),
        }
    }

    /// Returns the comparison specs, ordered by settings, then injection, then metric.
    pub(super) fn list_comparison_specs(&self) -> Vec<ComparisonSpec<'_>> {
        let mut rows = Vec::new();
        for ((settings, without), fold_indices) in self.grid.iter().zip(&self.without).zip(&self.fold_indices) {
            for injection in self.protocol.list_injection_settings() {
                let mut setting = self.protocol.build_label(settings, |_| true);
                setting.push("inject", injection.injection);
                injection.min_confidence.inspect(|value| setting.push(MIN_CONFIDENCE.key, value));
                let metrics = self.protocol.metrics.iter().zip(without);
                rows.extend(metrics.map(|(metric, without)| ComparisonSpec {
                    setting: setting.clone(),
                    injection,
                    metric,
                    without,
                    fold_indices: fold_indices.as_deref(),
                }));
            }
        }
        rows
    }

    /// Runs the task with `chains`, and returns a measurement for each of [`Self::list_comparison_specs`].
    pub(super) fn measure_chains(&self, resolver: &str, chains: &ArmChains) -> Result<Vec<Measurement>> {
        let mut by_settings = vec![Vec::new(); self.grid.len()];
        for injection in self.protocol.list_injection_settings() {
            let name = injection.injection;
            let progress = self.context.start_progress(&format!("injecting with {name}"), self.documents.len());
            let arm = map_in_order(self.documents.iter().enumerate(), move |(index, document)| {
                progress.finish_step(chains.inject(injection, index, document, self.task.depth())?)
            })?;
            let with = self.measure_arm(&format!("with {resolver}, inject={name}"), &arm)?;
            by_settings.iter_mut().zip(with).for_each(|(outcomes, new_outcomes)| outcomes.extend(new_outcomes));
        }
        Ok(by_settings.into_iter().flatten().collect())
    }

    /// Compares `chains` with no resolution, for each of [`Self::list_comparison_specs`].
    pub(super) fn build_comparisons(&self, resolver: &str, chains: &ArmChains) -> Result<Vec<Comparison>> {
        map_in_order(zip(self.list_comparison_specs(), self.measure_chains(resolver, chains)?), |(row, with)| {
            let without = Arc::clone(&row.without.outcomes);
            let mut effect = Effect::from_outcomes(&without, &with.outcomes, row.fold_indices)?;
            let repeats = RunScores::from_scores(&row.without.run_scores, &with.run_scores);
            effect.run_variation = RunScores::test_variation(repeats.as_ref());
            let with = Arc::unwrap_or_clone(with.outcomes);
            let mut comparison = Comparison::new(row.setting, resolver, row.metric, effect, without, with);
            comparison.repeats = repeats;
            comparison.fold_indices = row.fold_indices.map(<[usize]>::to_vec);
            Ok(comparison)
        })
    }

    /// Runs the task without resolution a second time, and returns both scores on each metric of its first setting.
    pub(super) fn rerun_baseline(&self) -> Result<Vec<BaselineRerun>> {
        let rerun = self.run_arm_once("without resolution, again", &self.build_baseline_input(), 1)?;
        let by_metric = self.protocol.metrics.iter().zip(zip(&self.without[0], &rerun[0]));
        let to_rerun = |(metric, (first, second)): (&String, (&Measurement, &Outcomes))| BaselineRerun {
            metric: metric.clone(),
            scores: [&first.outcomes.values, &second.values].map(stats::compute_score),
        };
        Ok(by_metric.map(to_rerun).collect())
    }

    fn build_baseline_input(&self) -> Vec<Injected<'_>> {
        self.documents.iter().map(Injected::without_chains).collect()
    }

    /// Returns the digests of the files and models that the task reads.
    pub(super) fn list_task_digests(&self) -> impl Iterator<Item = u64> {
        self.protocol.path_digests.iter().copied().chain(self.prepared.as_ref().and_then(|task| task.get_digest()))
    }

    pub(super) fn score_controls(&self) -> Result<Vec<ControlScore>> {
        let stateless = self.task.controls().into_iter().map(PreparedControl::from);
        let controls = stateless.chain(self.prepared.iter().flat_map(|task| task.list_controls()));
        let mut scores: Vec<ControlScore> = Vec::new();
        self.with_trials(0, |trials| {
            for control in controls {
                for (trial, fold_indices) in zip(trials, &self.fold_indices) {
                    let setting = self.protocol.build_label(trial.settings, |key| control.settings.contains(&key));
                    if scores.iter().any(|score| score.name == control.name && score.setting == setting) {
                        continue;
                    }
                    let outcomes = self.validate_outcomes((control.run)(trial)?)?;
                    for (metric, outcomes) in zip(&self.protocol.metrics, outcomes) {
                        // Counts are summed over runs, so a control has as many runs as an arm.
                        let runs = Measurement::from_runs(vec![outcomes; self.protocol.repeat_count])?;
                        let outcomes = Arc::unwrap_or_clone(runs.outcomes);
                        let fold_indices = fold_indices.as_deref().filter(|folds| folds.len() == outcomes.items.len());
                        scores.push(ControlScore {
                            name: control.name.to_owned(),
                            setting: setting.clone(),
                            metric: metric.to_owned(),
                            score: stats::compute_score(&outcomes.values),
                            ci: stats::compute_score_interval(&outcomes, fold_indices),
                            outcomes,
                        });
                    }
                }
            }
            Ok(scores)
        })
    }

    /// Returns the outcomes of `arm` averaged over its runs, by settings and then by metric.
    fn measure_arm(&self, name: &str, arm: &[Injected]) -> Result<Vec<Vec<Measurement>>> {
        let mut runs = vec![vec![Vec::new(); self.protocol.metrics.len()]; self.grid.len()];
        for repeat_index in 0..self.protocol.repeat_count {
            let run = self.run_arm_once(name, arm, repeat_index)?.into_iter().flatten();
            zip(runs.iter_mut().flatten(), run).for_each(|(runs, outcomes)| runs.push(outcomes));
        }
        runs.into_iter().map(|by_metric| by_metric.into_iter().map(Measurement::from_runs).collect()).collect()
    }

    /// Returns the outcomes of one run of `arm`, by settings and then by metric.
    fn run_arm_once(&self, name: &str, arm: &[Injected], repeat_index: usize) -> Result<Vec<Vec<Outcomes>>> {
        let progress = self.context.start_progress(&format!("{} {name}", self.task.name()), self.grid.len());
        let mut outcomes_by_settings = Vec::new();
        let mut emit = |outcomes| {
            outcomes_by_settings.push(self.validate_outcomes(outcomes)?);
            progress.advance(1)
        };
        self.with_trials(repeat_index, |trials| match &self.prepared {
            Some(task) => task.run_arm(trials, arm, &mut emit),
            None => trials.iter().try_for_each(|trial| emit(self.task.run(trial, arm)?)),
        })?;
        if outcomes_by_settings.len() != self.grid.len() {
            let (task, expected, actual) = (self.task.name(), self.grid.len(), outcomes_by_settings.len());
            return Err(Error::Data(format!(
                "the task {task} returned outcomes for {actual} of its {expected} trials"
            )));
        }
        Ok(outcomes_by_settings)
    }

    /// Calls `callback` with one trial for each combination of settings.
    fn with_trials<T>(&self, repeat_index: usize, callback: impl FnOnce(&[Trial]) -> T) -> T {
        let Self { records, classes, documents, seed, context, .. } = self;
        let metrics = &self.protocol.metrics.iter().map(String::as_str).collect::<Vec<_>>();
        let make_trial =
            |settings| Trial { records, classes, documents, settings, metrics, seed: *seed, repeat_index, context };
        callback(&self.grid.iter().map(make_trial).collect::<Vec<_>>())
    }

    fn validate_outcomes(&self, mut outcomes: Vec<Outcomes>) -> Result<Vec<Outcomes>> {
        if outcomes.len() != self.protocol.metrics.len() {
            return Err(Error::Data(format!(
                "the task {} must return one set of outcomes for each metric: expected {}, found {}",
                self.task.name(),
                self.protocol.metrics.len(),
                outcomes.len()
            )));
        }
        outcomes.iter_mut().for_each(|outcomes| self.duplicates.merge_groups(&mut outcomes.items));
        Ok(outcomes)
    }
}
