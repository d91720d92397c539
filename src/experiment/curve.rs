//! The effect of resolution against its accuracy (Orasan 2006).

use std::slice;
use std::sync::Arc;

use super::analysis_cache::AnalysisCache;
use super::arm_chains::ArmChains;
use super::arm_roles::ArmRoles;
use super::prepared::{ComparisonSpec, PreparedExperiment};
use super::repeats::{Measurement, check_determinism};
use super::replicates::pool_replicates;
use super::simulate::Degrader;
use super::{Arm, Experiment, ExperimentProtocol, names, training_overlap};
use crate::corpus::{Dataset, Record};
use crate::document::{Chains, Language};
use crate::learn::hashing::hash_feature;
use crate::parallel;
use crate::report::{ChainQuality, Comparison, Curve, CurvePoint, CurveSeries, RunScores};
use crate::score::{self, Counts, PronounCounts, Singletons};
use crate::task::Task;
use crate::{Context, Error, Result, resolve};

/// The resolvers plotted on a curve of English text if none is specified.
const DEFAULT_CURVE_RESOLVERS: [&str; 3] = ["recent", "mars06", resolve::DEFAULT];

/// The maximum number of combinations of settings, injections and metrics; each is a separate series.
const MAX_SERIES_COUNT: usize = 24;

/// The number of accuracies and replicates at which a curve is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CurveSweep {
    /// The number of accuracies, evenly spaced from 0 to 1: from 2 to 101.
    pub points: usize,
    /// The number of replicates of degraded gold at each accuracy: from 2 to 100.
    pub draws: usize,
}

impl Default for CurveSweep {
    fn default() -> Self {
        Self { points: 11, draws: 5 }
    }
}

impl CurveSweep {
    fn check_ranges(self) -> Result<()> {
        let is_valid = (2..=101).contains(&self.points) && (2..=100).contains(&self.draws);
        is_valid.then_some(()).ok_or_else(|| {
            Error::Usage(format!(
                "--points must be from 2 to 101 and --draws from 2 to 100, found {} and {}",
                self.points, self.draws
            ))
        })
    }
}

impl Experiment {
    /// Runs the task on gold chains degraded to each accuracy of `sweep`, and measures the experiment's resolvers on
    /// the same documents. If `resolvers` is empty, it uses the default ones that were not trained on these documents.
    pub fn curve(&self, context: &impl AsRef<Context>, sweep: CurveSweep) -> Result<Curve> {
        sweep.check_ranges()?;
        if !self.additional_datasets.is_empty() {
            return Err(Error::Usage(format!(
                "--dataset: a curve requires exactly one dataset, found {}",
                self.additional_datasets.len() + 1
            )));
        }
        let (mut curve, warnings) = context.as_ref().collect_warnings(|context| {
            names::with_task(&self.task, &self.score_options, |task| {
                let arms = self.load_named_arms(context, &self.resolvers)?;
                ExperimentProtocol::new(task, &self.set, self.language)?;
                let analysis_cache = &mut AnalysisCache::default();
                let mut dataset = self.open_store(context).load_and_log(&self.dataset)?.in_language(self.language);
                let arms = if arms.is_empty() {
                    self.load_default_curve_arms(context, &dataset.records, &mut dataset.notes, analysis_cache)?
                } else {
                    arms
                };
                self.measure_curve(context, task, dataset, arms, sweep, analysis_cache)
            })
        })?;
        curve.report.notes.splice(..0, warnings);
        Ok(curve)
    }

    /// Runs [`Experiment::curve`] with a custom `task`, `dataset` and `arms`.
    pub fn curve_with(&self, task: &dyn Task, dataset: Dataset, arms: Vec<Arm>, sweep: CurveSweep) -> Result<Curve> {
        self.run_curve_in(&Context::from_env(), task, dataset, arms, sweep)
    }

    /// Runs [`Experiment::curve_with`] with an explicit `context`.
    pub fn run_curve_in(
        &self,
        context: &Context,
        task: &dyn Task,
        dataset: Dataset,
        arms: Vec<Arm>,
        sweep: CurveSweep,
    ) -> Result<Curve> {
        context.install(|| self.measure_curve(context, task, dataset, arms, sweep, &mut AnalysisCache::default()))
    }

    fn measure_curve(
        &self,
        context: &Context,
        task: &dyn Task,
        dataset: Dataset,
        mut arms: Vec<Arm>,
        sweep: CurveSweep,
        analysis_cache: &mut AnalysisCache,
    ) -> Result<Curve> {
        sweep.check_ranges()?;
        if self.baseline.is_some() {
            return Err(Error::Usage(
                "--baseline is not supported for a curve, which tests each point against no resolution".into(),
            ));
        }
        let roles = ArmRoles::new(&arms, &self.names, None, &[task])?;
        let mut protocol = ExperimentProtocol::new(task, &self.set, self.language)?;
        protocol.truncate_defaults(task, &self.set, &dataset.records);
        if protocol.count_rows() > MAX_SERIES_COUNT {
            return Err(Error::Usage(format!(
                "--set expands to {} curves, which exceeds the limit of {MAX_SERIES_COUNT}",
                protocol.count_rows()
            )));
        }
        arms.push(Arm::new_curve_placeholder(format!("gold:0..1(points={},draws={})", sweep.points, sweep.draws)));
        let (mut report, prepared) = self.prepare_run(context, task, protocol, dataset, &arms, analysis_cache)?;
        arms.pop();
        report.names = roles.names;
        if prepared.gold.iter().all(|chains| chains.linked().next().is_none()) {
            return Err(Error::Data(format!("the gold `clusters` of {} have no link to degrade", report.dataset)));
        }

        // Resolvers run first, so that a failing external command is reported before the slow sweep.
        let mut resolver_points = Vec::new();
        for arm in &arms {
            let (name, chains) = (report.get_display_name(arm.name()).to_owned(), prepared.compute_chains(arm)?);
            report.resolvers.push(prepared.compute_coverage(&name, &chains.chains));
            resolver_points.push(measure_points(&prepared, &name, None, [chains])?);
        }
        let points = measure_degraded_gold(&prepared, sweep)?;
        let series = transpose(points).into_iter().enumerate().map(|(row, points)| {
            CurveSeries::new(points, resolver_points.iter().map(|rows: &Vec<CurvePoint>| rows[row].clone()).collect())
        });
        let series = series.collect();
        self.add_controls_and_metadata(&mut report, &prepared, "ablate curve", Some("gum"))?;
        let mut curve = Curve::new(report, sweep.draws, series);
        let margin = self.score_options.assign_unit(slice::from_mut(&mut curve.report), self.margin);
        curve.assign_verdicts(margin);
        if self.needs_determinism_check(task) {
            curve.report.baseline_reruns = check_determinism(curve.iter_effects_mut(), || prepared.rerun_baseline())?;
            curve.assign_verdicts(margin);
        }
        Ok(curve)
    }

    /// Loads the default resolvers of a curve, except those trained on any of `records`, which would be excluded.
    fn load_default_curve_arms(
        &self,
        context: &Context,
        records: &[Record],
        warnings: &mut Vec<String>,
        analysis_cache: &mut AnalysisCache,
    ) -> Result<Vec<Arm>> {
        let default = self.language.get_profile().default_resolver;
        let mut arms = self.load_named_arms(
            context,
            if self.language == Language::English { &DEFAULT_CURVE_RESOLVERS[..] } else { default.as_slice() },
        )?;
        while let Some(name) = training_overlap::find_trained_arms(context, records, &arms, analysis_cache)?
            .into_iter()
            .flatten()
            .next()
            .map(str::to_owned)
        {
            warnings.push(format!(
                "{name} is not placed, because it was trained on some of these documents; `--resolver {name}` draws the curve on the others."
            ));
            arms.retain(|arm| arm.name() != name);
        }
        Ok(arms)
    }
}

/// Returns the points of degraded gold, indexed by accuracy and then by row.
fn measure_degraded_gold(prepared: &PreparedExperiment, sweep: CurveSweep) -> Result<Vec<Vec<CurvePoint>>> {
    let degrader = Degrader::new(&prepared.documents, &prepared.gold);
    let step_count = sweep.points - 1;
    let progress = prepared.context.start_progress("degrading gold", step_count);
    let mut points = Vec::new();
    for accuracy in (0..step_count).map(|step| step as f64 / step_count as f64) {
        // The first replicate equals the arm `gold:ACCURACY` of an ordinary run.
        let seeds = (0..sweep.draws as u64)
            .map(|replicate| if replicate == 0 { prepared.seed } else { hash_feature(prepared.seed, [replicate]) });
        let replicates = seeds.map(|seed| degrader.degrade_chains(accuracy, seed));
        points.push(measure_points(
            prepared,
            &format!("gold:{}", (accuracy * 1e4).round() / 1e4),
            Some(accuracy),
            replicates,
        )?);
        progress.advance(1)?;
    }
    points.push(measure_points(prepared, "gold", Some(1.0), [prepared.gold.clone()])?);
    Ok(points)
}

/// Returns a point for each row, with the mean quality and effect over `replicates`.
fn measure_points(
    prepared: &PreparedExperiment,
    name: &str,
    accuracy: Option<f64>,
    replicates: impl IntoIterator<Item: Into<ArmChains>>,
) -> Result<Vec<CurvePoint>> {
    let (mut counts, mut outcomes) = (Vec::new(), Vec::new());
    for chains in replicates.into_iter().map(Into::into) {
        counts.extend(score_chains(prepared, &chains.chains));
        outcomes.push(prepared.measure_chains(name, &chains)?);
    }
    let pronouns: PronounCounts = counts.iter().map(|counts| counts.0).sum();
    let conll = counts.iter().map(|counts| counts.1).sum::<Counts>().conll();
    let quality =
        ChainQuality { success: pronouns.compute_success_rate(), anchored: pronouns.compute_anchored_rate(), conll };
    let build_point = |(row, replicates): (ComparisonSpec, Vec<Measurement>)| {
        let run_scores: Vec<f64> = replicates.iter().flat_map(|replicate| &replicate.run_scores).copied().collect();
        let repeats = RunScores::from_scores(&row.without.run_scores, &run_scores);
        let replicates = replicates.into_iter().map(|replicate| Arc::unwrap_or_clone(replicate.outcomes)).collect();
        let mut pooled = pool_replicates(&row.without.outcomes, replicates, row.fold_indices)?;
        pooled.effect.run_variation = RunScores::test_variation(repeats.as_ref());
        let mut comparison = Comparison::new(row.setting, name, row.metric, pooled.effect, pooled.without, pooled.with);
        comparison.repeats = repeats;
        comparison.fold_indices = row.fold_indices.map(<[usize]>::to_vec);
        Ok(CurvePoint { comparison, accuracy, quality, draws: pooled.deltas })
    };
    prepared.list_comparison_specs().into_iter().zip(transpose(outcomes)).map(build_point).collect()
}

fn score_chains(prepared: &PreparedExperiment, chains: &[Chains]) -> Vec<(PronounCounts, Counts)> {
    let protocol = score::Protocol { singletons: Singletons::Drop, ..score::Protocol::default() };
    parallel::map(prepared.documents.iter().zip(&prepared.gold).zip(chains), |((document, key), response)| {
        (PronounCounts::from_chains(document, key, response), protocol.compute_counts(document, key, response))
    })
}

fn transpose<T>(rows: Vec<Vec<T>>) -> Vec<Vec<T>> {
    let mut columns: Vec<Vec<T>> = Vec::new();
    for row in rows {
        columns.resize_with(row.len(), Vec::new);
        columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell));
    }
    columns
}
