//! Populations of paired outcomes, from which samples with a known true effect are drawn.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::learn::SeededRng;
use crate::task::{Item, Outcomes, Values};

/// A named distribution of one item's difference in score, given its mean.
pub(super) type Distribution = (&'static str, fn(&mut SeededRng, f64) -> f64);

/// Normal, sparse and skewed differences. The names give amounts in points.
pub(super) const DISTRIBUTIONS: [Distribution; 6] = [
    ("normal, deviation 2", |rng, mean| mean + 0.02 * sample_normal(rng)),
    ("sparse: 10% normal, deviation 10", |rng, mean| {
        if rng.random_bool(0.1) { 10.0 * mean + 0.1 * sample_normal(rng) } else { 0.0 }
    }),
    (
        "sparse: 2% gain or lose 100",
        |rng, mean| {
            if rng.random_bool(0.02) { sample_sign(rng, mean / 0.02) } else { 0.0 }
        },
    ),
    ("sparse: 10% gain, 2% lose 25", |rng, mean| match rng.random::<f64>() {
        ..0.1 => 0.05 + 10.0 * mean,
        0.98.. => -0.25,
        _ => 0.0,
    }),
    ("skewed: log-normal", |rng, mean| mean + 0.01 * (sample_normal(rng).exp() - 0.5f64.exp())),
    ("skewed: 2% gain 50, all others lose a little", |rng, mean| {
        mean - 0.01 + if rng.random_bool(0.02) { 0.5 } else { 0.0 } + 0.002 * sample_normal(rng)
    }),
];

/// Samples a standard normal variable by the Box-Muller transform.
fn sample_normal(rng: &mut SeededRng) -> f64 {
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (std::f64::consts::TAU * rng.random::<f64>()).cos()
}

/// Samples 1 or -1 with the given `mean`.
fn sample_sign(rng: &mut SeededRng, mean: f64) -> f64 {
    if rng.random_bool((1.0 + mean) / 2.0) { 1.0 } else { -1.0 }
}

pub(super) enum SimulationScenario {
    /// Independent items whose differences follow a distribution.
    Synthetic(Distribution),
    /// The groups of a real comparison, drawn with replacement.
    Resampled(Population),
}

/// The outcomes of a real comparison.
pub(super) struct Population {
    name: String,
    arms: [Values; 2],
    /// The item indices of each group.
    groups: Vec<Vec<usize>>,
    /// Each item's difference, their mean, and the share of them that is not 0.
    differences: Vec<f64>,
    mean_difference: f64,
    changed_share: f64,
}

impl SimulationScenario {
    pub(super) fn from_outcomes(name: String, without: &Outcomes, with: &Outcomes) -> Self {
        let mut groups: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, item) in with.items.iter().enumerate() {
            groups.entry(item.group.as_ref().unwrap_or(&item.id)).or_default().push(index);
        }
        let differences: Vec<f64> = (0..with.items.len())
            .map(|index| with.values.get_item_score(index) - without.values.get_item_score(index))
            .collect();
        let item_count = differences.len() as f64;
        Self::Resampled(Population {
            name,
            arms: [without.values.clone(), with.values.clone()],
            groups: groups.into_values().collect(),
            mean_difference: differences.iter().sum::<f64>() / item_count,
            changed_share: differences.iter().filter(|&&difference| difference != 0.0).count() as f64 / item_count,
            differences,
        })
    }

    pub(super) fn get_name(&self) -> &str {
        match self {
            Self::Synthetic((name, _)) => name,
            Self::Resampled(population) => &population.name,
        }
    }

    /// Returns whether samples can have this `true_effect`. Counts can only be centred on 0.
    pub(super) fn supports_effect(&self, true_effect: f64) -> bool {
        let Self::Resampled(Population { arms, changed_share, .. }) = self else { return true };
        true_effect == 0.0 || !matches!(arms[0], Values::Counts { .. }) && true_effect <= *changed_share
    }

    /// Samples both arms' outcomes on `group_count` groups, from a population whose effect is `true_effect`.
    pub(super) fn sample_arms(&self, rng: &mut SeededRng, group_count: usize, true_effect: f64) -> [Outcomes; 2] {
        let (items, arms) = match self {
            Self::Synthetic((_, sample_difference)) => {
                let differences: Vec<f64> = (0..group_count).map(|_| sample_difference(rng, true_effect)).collect();
                (vec![Item::independent(""); group_count], build_scores(&differences))
            }
            Self::Resampled(population) => {
                let groups: Vec<&[usize]> =
                    (0..group_count).map(|_| &population.groups.choose(rng).expect("a run has items")[..]).collect();
                let items = groups.iter().enumerate().flat_map(|(group_index, indices)| {
                    vec![Item { id: String::new(), group: Some(group_index.to_string()) }; indices.len()]
                });
                (items.collect(), population.recentre_groups(rng, &groups, true_effect))
            }
        };
        arms.map(|values| Outcomes { items: items.clone(), values })
    }
}

impl Population {
    /// Returns the values of `groups`, altered so that the population's effect is `true_effect`. Unchanged items stay
    /// unchanged, so the sample is as sparse as the real run.
    fn recentre_groups(&self, rng: &mut SeededRng, groups: &[&[usize]], true_effect: f64) -> [Values; 2] {
        if let [Values::Counts { aggregate, classes, counts: without }, Values::Counts { counts: with, .. }] =
            &self.arms
        {
            // Swapping the arms of a random half of the groups makes the two systems equally good.
            let are_swapped: Vec<bool> = groups.iter().map(|_| rng.random()).collect();
            return [false, true].map(|is_with| {
                let counts = groups.iter().zip(&are_swapped).flat_map(|(indices, &is_swapped)| {
                    let source = if is_with == is_swapped { without } else { with };
                    indices.iter().map(|&index| source[index].clone())
                });
                Values::Counts { aggregate: *aggregate, classes: classes.clone(), counts: counts.collect() }
            });
        }
        let is_binary = matches!(self.arms[0], Values::Correct(_));
        let recentre_item = |index: usize| match self.differences[index] {
            0.0 => 0.0,
            _ if is_binary => sample_sign(rng, true_effect / self.changed_share),
            difference => difference + (true_effect - self.mean_difference) / self.changed_share,
        };
        let differences: Vec<f64> = groups.concat().into_iter().map(recentre_item).collect();
        if is_binary {
            [-1.0, 1.0].map(|sign| Values::Correct(differences.iter().map(|&difference| difference == sign).collect()))
        } else {
            build_scores(&differences)
        }
    }
}

/// Returns two arms of non-negative scores with these `differences`.
fn build_scores(differences: &[f64]) -> [Values; 2] {
    [-1.0, 1.0].map(|sign| Values::Scores(differences.iter().map(|difference| (sign * difference).max(0.0)).collect()))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::stats::Effect;
    use crate::task::{Aggregate, Counts, Measure};

    #[test]
    fn sample_arms_has_the_requested_effect_and_keeps_sparsity() {
        let make_counts = |is_correct: fn(usize) -> bool| Values::Counts {
            aggregate: Aggregate::Micro(Measure::F1),
            classes: vec![String::new(); 2],
            counts: (0..20).map(|index| Counts::from_labels(&[1], &[usize::from(is_correct(index))])).collect(),
        };
        let items: Vec<Item> =
            (0..20).map(|index| Item { id: String::new(), group: Some((index / 3).to_string()) }).collect();
        let resampled = [
            // The gains differ in size, because equal gains would all be re-centred to 0.
            [0.0, 0.001].map(|gain| {
                Values::Scores((0..20).map(|index| gain * (index % 4 / 3 * index * index) as f64).collect())
            }),
            [0, 5].map(|correct_count| Values::Correct((0..20).map(|index| index < correct_count).collect())),
            [make_counts(|_| false), make_counts(|index| index < 5)],
        ];
        let resampled = resampled.map(|arms| {
            let [without, with] = arms.map(|values| Outcomes { items: items.clone(), values });
            SimulationScenario::from_outcomes("resampled".into(), &without, &with)
        });
        for scenario in DISTRIBUTIONS.map(SimulationScenario::Synthetic).iter().chain(&resampled) {
            for true_effect in [0.0, 0.01].into_iter().filter(|&effect| scenario.supports_effect(effect)) {
                let [without, with] = scenario.sample_arms(&mut SeededRng::seed_from_u64(0), 30_000, true_effect);
                let Effect { delta, ci: [low, high], changed, n, .. } = Effect::between(&without, &with, 0).unwrap();
                // The width of the interval is about four standard errors.
                assert!((delta - true_effect).abs() <= high - low, "{}: {delta}", scenario.get_name());
                let is_synthetic = matches!(scenario, SimulationScenario::Synthetic(_));
                assert!(is_synthetic || (changed as f64 / n as f64 - 0.25).abs() < 0.01);
            }
        }
    }
}
