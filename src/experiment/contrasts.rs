//! Pairing the arms of a run with their baselines.

use rustc_hash::FxHashMap;

use super::baseline::BaselineSpec;
use super::prepared::PreparedExperiment;
use crate::parallel::map_in_order;
use crate::report::{BaselineKind, Comparison, Contrast, ControlScore, Label, PLACEBO_PREFIX, Report, RunScores};
use crate::stats::Effect;
use crate::task::Outcomes;
use crate::{Error, Result};

/// The baseline that the arm of one comparison is tested against.
struct ContrastBaseline<'a> {
    name: String,
    kind: BaselineKind,
    outcomes: &'a Outcomes,
    /// The score of each run, under `--repeats`.
    run_scores: Option<&'a [f64]>,
}

impl<'a> ContrastBaseline<'a> {
    fn from_arm(name: &str, kind: BaselineKind, row: &'a Comparison) -> Self {
        let run_scores = row.repeats.as_ref().map(|runs| runs.with.as_slice());
        Self { name: name.to_owned(), kind, outcomes: &row.with, run_scores }
    }

    fn from_control(kind: BaselineKind, control: &'a ControlScore) -> Self {
        Self { name: control.name.clone(), kind, outcomes: &control.outcomes, run_scores: None }
    }
}

/// The comparisons of a report, by setting, value of `--resolver` and metric.
struct RowIndex<'a> {
    report: &'a Report,
    rows: FxHashMap<(Label, String, &'a str), &'a Comparison>,
}

impl<'a> RowIndex<'a> {
    fn new(report: &'a Report) -> Self {
        let get_key = |row: &'a Comparison| {
            (row.setting.clone(), report.get_resolver_spec(&row.resolver).to_owned(), row.metric.as_str())
        };
        Self { report, rows: report.comparisons.iter().map(|row| (get_key(row), row)).collect() }
    }

    /// Returns the row of `resolver` under `setting` on the metric of `row`, unless that is `row` itself.
    fn find_other_row(&self, row: &'a Comparison, setting: Label, resolver: String) -> Option<&'a Comparison> {
        let other_row = *self.rows.get(&(setting, resolver, row.metric.as_str()))?;
        (!std::ptr::eq(other_row, row)).then_some(other_row)
    }

    fn list_controls(&self, row: &'a Comparison) -> impl Iterator<Item = &'a ControlScore> + use<'a> {
        self.report.controls.iter().filter(move |control| control.applies_to(&row.setting, &row.metric))
    }

    /// Returns the placebo of the arm of `row`, if the run has it, and the controls. A placebo has none.
    fn list_default_baselines(&self, row: &'a Comparison) -> Vec<ContrastBaseline<'a>> {
        if self.report.get_placebo_source(&row.resolver).is_some() {
            return Vec::new();
        }
        let placebo = format!("{PLACEBO_PREFIX}{}", self.report.get_resolver_spec(&row.resolver));
        let placebo = self.find_other_row(row, row.setting.clone(), placebo);
        let placebo =
            placebo.map(|other_row| ContrastBaseline::from_arm(&other_row.resolver, BaselineKind::Placebo, other_row));
        let controls =
            self.list_controls(row).map(|control| ContrastBaseline::from_control(BaselineKind::Control, control));
        placebo.into_iter().chain(controls).collect()
    }

    /// Returns the counterpart of `row` under `baseline`, unless `row` is the baseline.
    fn find_requested_baseline(&self, row: &'a Comparison, baseline: &BaselineSpec) -> Option<ContrastBaseline<'a>> {
        let kind = BaselineKind::Requested;
        match baseline {
            BaselineSpec::NoResolution => {
                let run_scores = row.repeats.as_ref().map(|runs| runs.without.as_slice());
                let name = baseline.to_string();
                (self.report.get_resolver_spec(&row.resolver) != name).then_some(ContrastBaseline {
                    name,
                    kind,
                    outcomes: &row.without,
                    run_scores,
                })
            }
            BaselineSpec::Resolver(name) => {
                let other_row = self.find_other_row(row, row.setting.clone(), name.clone())?;
                Some(ContrastBaseline::from_arm(&other_row.resolver, kind, other_row))
            }
            BaselineSpec::Control(name) => {
                let control = self.list_controls(row).find(|control| control.name == *name)?;
                Some(ContrastBaseline::from_control(kind, control))
            }
            BaselineSpec::Setting { key, value } => {
                let resolver = self.report.get_resolver_spec(&row.resolver).to_owned();
                let other_row = self.find_other_row(row, replace_value(&row.setting, key, value), resolver)?;
                Some(ContrastBaseline::from_arm(&baseline.to_string(), kind, other_row))
            }
        }
    }
}

fn replace_value(setting: &Label, key: &str, value: &str) -> Label {
    setting.iter().map(|pair| if pair.0 == key { (key, value) } else { pair }).collect()
}

/// Fails if `--baseline KEY=VALUE` would pair settings whose items differ. It needs only the arm without resolution.
pub(super) fn check_setting_items(experiment: &PreparedExperiment) -> Result<()> {
    let Some(baseline @ BaselineSpec::Setting { key, value }) = &experiment.protocol.baseline else { return Ok(()) };
    let rows = experiment.list_comparison_specs();
    let by_setting: FxHashMap<_, _> = rows.iter().map(|row| ((row.setting.clone(), row.metric), row.without)).collect();
    rows.iter().try_for_each(|row| {
        let other_row = by_setting[&(replace_value(&row.setting, key, value), row.metric)];
        check_items(&baseline.to_string(), &other_row.outcomes, &row.setting, &row.without.outcomes)
    })
}

fn check_items(baseline: &str, baseline_outcomes: &Outcomes, setting: &Label, outcomes: &Outcomes) -> Result<()> {
    if baseline_outcomes.items == outcomes.items {
        return Ok(());
    }
    let [baseline_count, count] = [baseline_outcomes, outcomes].map(|outcomes| outcomes.items.len());
    Err(Error::Usage(format!(
        "cannot test `{setting}` ({count} items) against {baseline} ({baseline_count} items): their items differ, and a contrast is a paired test"
    )))
}

/// Adds the contrasts of `--baseline`, or the default ones, to `report`, which has its comparisons and controls.
pub(super) fn add_contrasts(report: &mut Report, experiment: &PreparedExperiment) -> Result<()> {
    let index = RowIndex::new(report);
    let (mut pairs, mut unpaired_controls) = (Vec::new(), Vec::new());
    for row in &report.comparisons {
        if let Some(baseline) = &experiment.protocol.baseline {
            pairs
                .extend(index.find_requested_baseline(row, baseline).map(|contrast_baseline| (row, contrast_baseline)));
        } else if row.metric == experiment.protocol.metrics[0] {
            for contrast_baseline in index.list_default_baselines(row) {
                match contrast_baseline.outcomes.items == row.with.items {
                    true => pairs.push((row, contrast_baseline)),
                    false if unpaired_controls.contains(&contrast_baseline.name) => {}
                    false => unpaired_controls.push(contrast_baseline.name),
                }
            }
        }
    }
    if let Some(baseline) = experiment.protocol.baseline.as_ref().filter(|_| pairs.is_empty()) {
        return Err(Error::Usage(format!("--baseline {baseline}: the run has no such arm, or no other arm to test")));
    }

    let fold_indices: FxHashMap<Label, _> =
        experiment.list_comparison_specs().into_iter().map(|row| (row.setting, row.fold_indices)).collect();
    let contrasts = map_in_order(pairs, |(row, contrast_baseline)| {
        experiment.context.cancellation.check()?;
        check_items(&contrast_baseline.name, contrast_baseline.outcomes, &row.setting, &row.with)?;
        let mut effect = Effect::from_outcomes(contrast_baseline.outcomes, &row.with, fold_indices[&row.setting])?;
        let repeats = row.repeats.as_ref().and_then(|runs| {
            // A control is deterministic.
            let constant_scores = vec![effect.without; runs.with.len()];
            RunScores::from_scores(contrast_baseline.run_scores.unwrap_or(&constant_scores), &runs.with)
        });
        effect.run_variation = RunScores::test_variation(repeats.as_ref());
        let (setting, resolver, metric) = (row.setting.clone(), row.resolver.clone(), row.metric.clone());
        Ok(Contrast {
            setting,
            resolver,
            metric,
            baseline: contrast_baseline.name,
            baseline_kind: contrast_baseline.kind,
            effect,
            repeats,
        })
    })?;
    report.contrasts = contrasts;
    let describe =
        |name| format!("The control {name} is not tested against the arms, because its items differ from theirs.");
    report.notes.extend(unpaired_controls.into_iter().map(describe));
    Ok(())
}
