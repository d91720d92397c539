//! Pooling of the random replicates of one arm into a single comparison.

use std::sync::Arc;

use crate::Result;
use crate::stats::{self, Effect};
use crate::task::Outcomes;

/// The mean effect over a set of replicates.
pub(super) struct PooledReplicates {
    pub(super) effect: Effect,
    pub(super) without: Arc<Outcomes>,
    pub(super) with: Outcomes,
    /// The effect of each replicate.
    pub(super) deltas: Vec<f64>,
}

/// Compares each item's mean over `replicates` with its outcome `without` resolution. The test and the interval both
/// include the variance between replicates. `fold_indices` is as in [`Effect::from_outcomes`].
pub(super) fn pool_replicates(
    without: &Arc<Outcomes>,
    mut replicates: Vec<Outcomes>,
    fold_indices: Option<&[usize]>,
) -> Result<PooledReplicates> {
    if replicates.len() == 1 {
        let with = replicates.remove(0);
        let effect = Effect::from_outcomes(without, &with, fold_indices)?;
        return Ok(PooledReplicates { deltas: vec![effect.delta], effect, without: Arc::clone(without), with });
    }
    let [without, with] = stats::average_runs(&[without], &replicates.iter().collect::<Vec<_>>())?;
    let mut effect = Effect::from_outcomes(&without, &with, fold_indices)?;
    let deltas: Vec<f64> =
        replicates.iter().map(|replicate| stats::compute_score(&replicate.values) - effect.without).collect();
    effect.add_replicate_variance(&deltas);
    Ok(PooledReplicates { effect, without: Arc::new(without), with, deltas })
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::learn::SeededRng;
    use crate::task::{Aggregate, Counts, Item, Measure, Values};

    fn make_outcomes(values: Values) -> Outcomes {
        Outcomes { items: (0..values.len()).map(|item| Item::independent(item.to_string())).collect(), values }
    }

    #[test]
    fn pool_replicates_identical_to_baseline_gives_zero_delta() {
        let counts = (0..20).map(|item| Counts::from_labels(&[item % 2], &[item % 3 / 2])).collect();
        let counts =
            Values::Counts { aggregate: Aggregate::Macro(Measure::F1), classes: vec![String::new(); 2], counts };
        for values in [Values::Scores(vec![0.1; 20]), Values::Correct(vec![true; 20]), counts] {
            let without = Arc::new(make_outcomes(values));
            let effect = pool_replicates(&without, vec![(*without).clone(); 3], None).unwrap().effect;
            assert_eq!((effect.delta, effect.changed, effect.n), (0.0, 0, 20));
            assert!((effect.without - stats::compute_score(&without.values)).abs() < 1e-12);
        }
    }

    #[test]
    fn pool_replicates_interval_covers_true_effect_under_item_and_replicate_noise() {
        let mut rng = SeededRng::seed_from_u64(0);
        let mut noise = |amplitude: f64| amplitude * rng.random_range(-1.0..1.0);
        let without = Arc::new(make_outcomes(Values::Scores(vec![0.5; 40])));
        for (item_noise, replicate_noise) in [(0.2, 0.0), (0.1, 0.03), (0.01, 0.1)] {
            let covers = |_: &usize| {
                let items: Vec<f64> = (0..40).map(|_| 0.55 + noise(item_noise)).collect();
                let replicate = |_| {
                    let shared = noise(replicate_noise);
                    make_outcomes(Values::Scores(items.iter().map(|item| item + shared + noise(0.05)).collect()))
                };
                let Effect { p, ci: [low, high], .. } =
                    pool_replicates(&without, (0..5).map(replicate).collect(), None).unwrap().effect;
                assert_eq!(p < stats::ALPHA, low > 0.0 || high < 0.0);
                (low..=high).contains(&0.05)
            };
            assert!((0..1000).filter(covers).count() >= 925, "{item_noise} {replicate_noise}");
        }
    }
}
