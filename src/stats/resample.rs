//! The cluster bootstrap and the randomisation test, for any score that is a function of counts summed over documents.

use std::iter::Sum;

use rand::{RngExt, SeedableRng};

use super::thresholds::{ALPHA, MIN_BOOTSTRAP_GROUPS};
use crate::learn::SeededRng;
use crate::parallel;

const BOOTSTRAP_SAMPLE_COUNT: u64 = 1999;

/// The observed total of some counts, and the totals of their bootstrap samples.
pub(crate) struct BootstrapTotals<T> {
    /// The total of the observed groups.
    pub total: T,
    samples: Vec<T>,
}

/// Calls `generate_sample` once per sample, each with its own RNG, so that results do not depend on the thread count.
fn generate_samples<T: Send>(seed: u64, generate_sample: impl Fn(&mut SeededRng) -> T + Sync) -> Vec<T> {
    let base_seed: u64 = SeededRng::seed_from_u64(seed).random();
    parallel::map(0..BOOTSTRAP_SAMPLE_COUNT, |index| {
        generate_sample(&mut SeededRng::seed_from_u64(base_seed.wrapping_add(index)))
    })
}

impl<T: Copy + Sum + Send + Sync> BootstrapTotals<T> {
    /// Resamples independent `groups` with replacement. The same `seed` selects the same indices for equal lengths.
    pub(crate) fn from_groups(groups: &[T], seed: u64) -> Self {
        let generate_sample =
            |rng: &mut SeededRng| groups.iter().map(|_| groups[rng.random_range(0..groups.len())]).sum();
        let samples =
            if groups.len() < MIN_BOOTSTRAP_GROUPS { Vec::new() } else { generate_samples(seed, generate_sample) };
        Self { total: groups.iter().copied().sum(), samples }
    }
}

impl<T> BootstrapTotals<T> {
    /// Applies `convert` to the observed total and to each sample.
    pub(crate) fn map<U>(&self, convert: impl Fn(&T) -> U) -> BootstrapTotals<U> {
        BootstrapTotals { total: convert(&self.total), samples: self.samples.iter().map(convert).collect() }
    }

    /// Returns the 95% percentile interval of `score`; `None` with too few groups, or if a score is not finite.
    pub(crate) fn compute_interval(&self, score: impl Fn(&T) -> f64) -> Option<[f64; 2]> {
        compute_percentile_interval(self.samples.iter().map(score).collect())
    }
}

fn compute_percentile_interval(mut values: Vec<f64>) -> Option<[f64; 2]> {
    values.sort_unstable_by(f64::total_cmp);
    let tail = (values.len() as f64 * ALPHA / 2.0) as usize;
    let is_defined = !values.is_empty() && values.iter().all(|value| value.is_finite());
    is_defined.then(|| [values[tail], values[values.len() - 1 - tail]])
}

/// The difference between the scores of two systems on the same groups.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct ScoreDifference {
    /// The second score minus the first.
    pub delta: f64,
    /// The 95% paired bootstrap interval of `delta`; `None` with too few groups.
    pub ci: Option<[f64; 2]>,
    /// The two-sided p-value of a randomisation test that swaps whole groups.
    pub p: f64,
}

/// Two systems' counts on the same groups, resampled once for any number of scores.
pub(crate) struct PairedResamples<T> {
    arms: [BootstrapTotals<T>; 2],
    permutations: Vec<[T; 2]>,
}

impl<T: Copy + Sum + Send + Sync> PairedResamples<T> {
    /// `first` and `second` hold the counts of the same groups in the same order.
    pub(crate) fn new(first: &[T], second: &[T], seed: u64) -> Self {
        assert_eq!(first.len(), second.len(), "the systems must be scored on the same groups");
        let permutations = generate_samples(seed, |rng| {
            let assignments: Vec<bool> = first.iter().map(|_| rng.random()).collect();
            let total = |assignment| {
                (0..assignments.len())
                    .map(|index| if assignments[index] == assignment { first[index] } else { second[index] })
                    .sum()
            };
            [total(true), total(false)]
        });
        Self { arms: [first, second].map(|groups| BootstrapTotals::from_groups(groups, seed)), permutations }
    }

    /// Returns the difference in `score`, with its interval and p-value.
    pub(crate) fn compute_difference(&self, score: impl Fn(&T) -> f64) -> ScoreDifference {
        let [first, second] = &self.arms;
        let compute_delta = |(first, second): (&T, &T)| score(second) - score(first);
        let delta = compute_delta((&first.total, &second.total));
        // The tolerance makes permutations that tie with the observed assignment count despite rounding error.
        let smaller =
            self.permutations.iter().filter(|[left, right]| compute_delta((left, right)).abs() < delta.abs() - 1e-12);
        let p = 1.0 - smaller.count() as f64 / (BOOTSTRAP_SAMPLE_COUNT + 1) as f64;
        ScoreDifference {
            delta,
            ci: compute_percentile_interval(first.samples.iter().zip(&second.samples).map(compute_delta).collect()),
            p,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compute_interval_of_proportion_matches_binomial_interval() {
        let groups: Vec<f64> = (0..400).map(|item| f64::from(item < 120)).collect();
        let [low, high] = BootstrapTotals::from_groups(&groups, 0).compute_interval(|sum| sum / 400.0).unwrap();
        // The expected limits are 0.3 ± 1.96 standard errors of 0.0229.
        assert!((low - 0.255).abs() < 0.006 && (high - 0.345).abs() < 0.006, "{low} to {high}");
        assert_eq!(BootstrapTotals::from_groups(&groups[..9], 0).compute_interval(|sum| *sum), None);
    }

    #[test]
    fn compute_difference_of_binary_items_matches_sign_test() {
        let first: Vec<f64> = (0..100).map(|item| f64::from(item >= 20)).collect();
        let second: Vec<f64> = (0..100).map(|item| f64::from(!(20..30).contains(&item))).collect();
        let difference = PairedResamples::new(&first, &second, 0).compute_difference(|sum| *sum);
        // SciPy's binomtest(10, 30) gives 0.0987.
        assert!(difference.delta == 10.0 && (difference.p - 0.0987).abs() < 0.02, "{difference:?}");
        let self_difference = PairedResamples::new(&first, &first, 0).compute_difference(|sum| *sum);
        assert_eq!(self_difference, ScoreDifference { delta: 0.0, ci: Some([0.0, 0.0]), p: 1.0 });
    }
}
