//! `ablate study calibration`: the error rates of verdicts and intervals in simulations with a known true effect.

mod scenario;

use self::scenario::{DISTRIBUTIONS, SimulationScenario};
use super::corpus::build_signature;
use super::{Findings, Row, Setup, Table};
use crate::experiment::Experiment;
use crate::learn::create_keyed_rng;
use crate::parallel::map_in_order;
use crate::stats::{DEFAULT_MARGIN, Effect, Verdict};
use crate::{Error, Result};

const RUN_COUNT: usize = 2000;
const GROUP_COUNTS: [usize; 5] = [10, 20, 30, 100, 300];

/// The minimum group count at which a false verdict rate above [`MAX_EXPECTED_RATE`] is listed in the table `limits`.
const MIN_EXPECTED_GROUPS: usize = 20;
const MAX_EXPECTED_RATE: f64 = 0.08;

/// The experiments that supply real differences: a task, a dataset, and the non-default settings.
const REAL_RUNS: [(&str, &str, &str); 5] = [
    ("summarise", "duc-ctr:dev", "metric=f1 weighting=tf rate=15"),
    ("terms", "inspec:dev", "metric=f1"),
    ("retrieve", "fairytaleqa:train", "metric=mrr inject=carry"),
    ("categorise", "reuters:test", "metric=accuracy,macro-f1 evaluation=cv folds=2"),
    ("entail", "rte3:dev", "metric=accuracy evaluation=cv"),
];

/// Runs each of [`REAL_RUNS`] with the default resolver, and returns a scenario for each row.
fn build_real_scenarios(setup: &Setup) -> Result<Vec<SimulationScenario>> {
    let mut scenarios = Vec::new();
    for (task, dataset, settings) in REAL_RUNS {
        let pairs = settings.split(' ').filter_map(|pair| pair.split_once('='));
        let set = pairs.map(|(key, values)| (key.to_owned(), values.split(',').map(str::to_owned).collect())).collect();
        let experiment = Experiment { dataset: dataset.to_owned(), set, seed: setup.seed, ..Experiment::new(task) };
        scenarios.extend(experiment.run(setup.context())?.comparisons.iter().map(|row| {
            SimulationScenario::from_outcomes(format!("{task}, {dataset}, {}", row.metric), &row.without, &row.with)
        }));
    }
    Ok(scenarios)
}

/// The shares of simulated comparisons with each result.
#[derive(Debug)]
struct CalibrationRates {
    /// The rate of `helps` or `hurts` if the true effect is 0, and otherwise the rate of `no effect`.
    false_verdicts: f64,
    /// The rate at which the interval contains the true effect.
    coverage: f64,
}

fn simulate_rates(
    scenario: &SimulationScenario,
    group_count: usize,
    true_effect: f64,
    run_count: usize,
    seed: u64,
) -> Result<CalibrationRates> {
    let effects = map_in_order(0..run_count, |run_index| {
        let mut rng =
            create_keyed_rng(&format!("{} {group_count} {true_effect} {run_index}", scenario.get_name()), seed);
        let [without, with] = scenario.sample_arms(&mut rng, group_count, true_effect);
        Effect::between(&without, &with, seed)
    })?;
    let false_verdicts = if true_effect == 0.0 { &[Verdict::Helps, Verdict::Hurts][..] } else { &[Verdict::NoEffect] };
    let false_count = effects.iter().filter(|effect| false_verdicts.contains(&effect.verdict)).count();
    let covered_count = effects.iter().filter(|effect| (effect.ci[0]..=effect.ci[1]).contains(&true_effect)).count();
    Ok(CalibrationRates {
        false_verdicts: false_count as f64 / run_count as f64,
        coverage: covered_count as f64 / run_count as f64,
    })
}

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    if setup.dataset.is_some() || !setup.resolvers.is_empty() {
        return Err(Error::Usage(
            "the calibration study has fixed scenarios, and does not accept --dataset or --resolver".into(),
        ));
    }
    let datasets = REAL_RUNS.iter().map(|(_, dataset, _)| setup.store.load(dataset)).collect::<Result<Vec<_>>>()?;
    findings.signature =
        build_signature(&datasets.iter().collect::<Vec<_>>(), &[("runs", RUN_COUNT)].into_iter().collect(), setup.seed);
    let mut scenarios = build_real_scenarios(setup)?;
    scenarios.extend(DISTRIBUTIONS.map(SimulationScenario::Synthetic));

    let mut limit_rows = Vec::new();
    for (name, caption, true_effect, metric) in [
        ("null", "One comparison with no true effect.", 0.0, "false helps or hurts"),
        ("margin", "A true effect of one point, which is the default margin.", DEFAULT_MARGIN, "false no effect"),
    ] {
        let supported: Vec<_> = scenarios.iter().filter(|scenario| scenario.supports_effect(true_effect)).collect();
        let progress = setup.context().start_progress("simulating", supported.len() * GROUP_COUNTS.len());
        let mut rows = Vec::new();
        for scenario in supported {
            for group_count in GROUP_COUNTS {
                let rates = simulate_rates(scenario, group_count, true_effect, RUN_COUNT, setup.seed)?;
                let make_row = |metric: &str, value| {
                    let (system, metric) = (format!("{group_count} groups"), metric.to_owned());
                    Row { system, metric, value, n: RUN_COUNT, ..Row::default() }.with_slice(scenario.get_name())
                };
                rows.extend([make_row(metric, rates.false_verdicts), make_row("coverage", rates.coverage)]);
                if group_count >= MIN_EXPECTED_GROUPS && rates.false_verdicts > MAX_EXPECTED_RATE {
                    limit_rows.push((group_count, make_row(metric, rates.false_verdicts)));
                }
                progress.advance(1)?;
            }
        }
        findings.tables.push(Table::new(name, caption, rows));
    }
    let caption = format!(
        "The rates of false verdicts above {}% on {MIN_EXPECTED_GROUPS} groups or more.",
        100.0 * MAX_EXPECTED_RATE
    );
    limit_rows.sort_by_key(|&(group_count, _)| group_count);
    findings.tables.push(Table::new("limits", &caption, limit_rows.into_iter().map(|(_, row)| row).collect()));
    findings.notes = [
        "Rates are percentages of n simulated comparisons; near 5 or 95 their standard error is 0.5. Coverage is how often \
         the 95% interval contains the true effect.",
        "A task's scenario draws whole groups, with replacement, from a run with the default resolver. Only items that \
         changed are re-centred: scores by a common shift, binary outcomes by a random sign, and counts by swapping the \
         arms of random groups.",
        "The drawn groups are independent, so the correction for cross-validation is not simulated. Where few groups \
         change, coverage is low, and the verdict is withheld.",
    ]
    .map(String::from)
    .to_vec();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simulate_rates_of_normal_differences_are_nominal() {
        let scenario = SimulationScenario::Synthetic(DISTRIBUTIONS[0]);
        // The t-test is exact for normal differences. The tolerance is three standard errors.
        let rates = simulate_rates(&scenario, 20, 0.0, RUN_COUNT, 0).unwrap();
        assert!((rates.false_verdicts - 0.05).abs() < 0.015 && (rates.coverage - 0.95).abs() < 0.015, "{rates:?}");
        let rates = simulate_rates(&scenario, 100, DEFAULT_MARGIN, RUN_COUNT, 0).unwrap();
        assert!(rates.false_verdicts < 0.036, "{rates:?}");
    }

    #[test]
    fn simulate_rates_of_sparse_differences_have_no_false_verdicts() {
        // Two in three samples have no changed item, and so the interval 0 to 0.
        let rates =
            simulate_rates(&SimulationScenario::Synthetic(DISTRIBUTIONS[2]), 20, DEFAULT_MARGIN, 500, 0).unwrap();
        assert!(rates.coverage < 0.4 && rates.false_verdicts == 0.0, "{rates:?}");
    }
}
