//! Two-sided rank tests, which choose between the exact and the normal distribution as SciPy does.

use statrs::distribution::{ContinuousCDF, Normal};

/// The maximum pair counts for an exact signed-rank test: without ties or zeros, and with them.
const MAX_EXACT_PAIR_COUNTS: [usize; 2] = [50, 13];
/// The rank-sum test is exact if there are no ties and one sample is no larger than this.
const MAX_EXACT_SAMPLE_SIZE: usize = 8;

/// The result of a rank test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RankTest {
    /// The rank-biserial correlation, from -1 to 1.
    pub effect: f64,
    /// The two-sided p-value; 1 if there are no observations.
    pub p: f64,
}

const NULL_RESULT: RankTest = RankTest { effect: 0.0, p: 1.0 };

/// Returns the ranks of `values`, with the mean rank for ties, and the sum of t³ - t over the tie sizes t.
fn compute_ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&left, &right| values[left].total_cmp(&values[right]));
    let (mut ranks, mut lower_count, mut tie_correction) = (vec![0.0; values.len()], 0.0, 0.0);
    for tied in order.chunk_by(|&left, &right| values[left] == values[right]) {
        let size = tied.len() as f64;
        tied.iter().for_each(|&index| ranks[index] = lower_count + (size + 1.0) / 2.0);
        (lower_count, tie_correction) = (lower_count + size, tie_correction + size.powi(3) - size);
    }
    (ranks, tie_correction)
}

fn compute_normal_tail(distance: f64, variance: f64) -> f64 {
    if variance > 0.0 { Normal::standard().sf(distance / variance.sqrt()) } else { 1.0 }
}

/// Applies Wilcoxon's signed-rank test to `differences`. Zeros are dropped, and there is no continuity correction.
pub(crate) fn compute_signed_rank_test(differences: &[f64]) -> RankTest {
    let nonzero: Vec<f64> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
    if nonzero.is_empty() {
        return NULL_RESULT;
    }
    let (ranks, tie_correction) = compute_ranks(&nonzero.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let (n, total) = (nonzero.len() as f64, ranks.iter().sum::<f64>());
    let positive_rank_sum: f64 = ranks.iter().zip(&nonzero).filter(|pair| *pair.1 > 0.0).map(|pair| pair.0).sum();
    let statistic = positive_rank_sum.min(total - positive_rank_sum);
    let tail = if differences.len()
        <= MAX_EXACT_PAIR_COUNTS[usize::from(tie_correction > 0.0 || nonzero.len() < differences.len())]
    {
        // Counts the subsets with each sum of doubled ranks, which are integers.
        let mut subset_counts = vec![0.0; (2.0 * statistic) as usize + 1];
        subset_counts[0] = 1.0;
        for step in ranks.iter().map(|rank| (2.0 * rank) as usize) {
            (step..subset_counts.len()).rev().for_each(|sum| subset_counts[sum] += subset_counts[sum - step]);
        }
        subset_counts.iter().sum::<f64>() / n.exp2()
    } else {
        compute_normal_tail(total / 2.0 - statistic, n * (n + 1.0) * (2.0 * n + 1.0) / 24.0 - tie_correction / 48.0)
    };
    RankTest { effect: 2.0 * positive_rank_sum / total - 1.0, p: (2.0 * tail).min(1.0) }
}

/// Applies the Wilcoxon-Mann-Whitney test with a continuity correction. The effect is positive if `first` is higher.
pub(crate) fn compute_rank_sum_test(first: &[f64], second: &[f64]) -> RankTest {
    let (smaller_size, larger_size) = (first.len().min(second.len()), first.len().max(second.len()));
    if smaller_size == 0 {
        return NULL_RESULT;
    }
    let (ranks, tie_correction) = compute_ranks(&[first, second].concat());
    let (first_size, n, pair_count) =
        (first.len() as f64, (smaller_size + larger_size) as f64, (smaller_size * larger_size) as f64);
    let wins = ranks[..first.len()].iter().sum::<f64>() - first_size * (first_size + 1.0) / 2.0;
    let statistic = wins.min(pair_count - wins);
    let tail = if smaller_size <= MAX_EXACT_SAMPLE_SIZE && tie_correction == 0.0 {
        // The distribution of U is given by the coefficients of the Gaussian binomial, computed one factor at a time.
        let mut probabilities = vec![0.0; statistic as usize + 1];
        probabilities[0] = 1.0;
        for size in 1..=smaller_size {
            (larger_size + size..probabilities.len())
                .rev()
                .for_each(|wins| probabilities[wins] -= probabilities[wins - larger_size - size]);
            (size..probabilities.len()).for_each(|wins| probabilities[wins] += probabilities[wins - size]);
            probabilities.iter_mut().for_each(|probability| *probability *= size as f64 / (larger_size + size) as f64);
        }
        probabilities.iter().sum()
    } else {
        compute_normal_tail(
            pair_count / 2.0 - statistic - 0.5,
            pair_count / 12.0 * (n + 1.0 - tie_correction / (n * (n - 1.0))),
        )
    };
    RankTest { effect: 2.0 * wins / pair_count - 1.0, p: (2.0 * tail).min(1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns a test series. A short `period` produces ties, and an integer `offset` produces zeros.
    fn generate_series((length, step, period, offset): (u32, u32, u32, f64)) -> Vec<f64> {
        (1..=length).map(|index| f64::from(index * step % period) - offset).collect()
    }

    /// The expected p-values are from `wilcoxon` in SciPy 1.17.1.
    #[test]
    fn signed_rank_test_matches_scipy() {
        for (differences, expected_p) in [
            ((12, 7, 31, 10.25), 0.12939453125),
            ((10, 5, 7, 2.0), 0.19140625),
            ((14, 5, 7, 2.0), 0.09661420844785218),
            ((14, 7, 31, 10.25), 0.118896484375),
            ((40, 11, 97, 30.25), 0.0019595077046687948),
            ((60, 7, 13, 5.0), 0.06038711584429397),
            ((60, 11, 197, 70.25), 0.025709910326428245),
        ] {
            assert!(
                (compute_signed_rank_test(&generate_series(differences)).p - expected_p).abs() < 1e-9,
                "{differences:?}"
            );
        }
        assert_eq!(compute_signed_rank_test(&[0.0, 0.0]), NULL_RESULT);
        assert_eq!(compute_signed_rank_test(&[-1.0, 0.0, 2.0, 3.0, 4.0]).effect, 0.8);
    }

    /// The expected statistics and p-values are from SciPy's `mannwhitneyu`.
    #[test]
    fn rank_sum_test_matches_scipy_in_either_order() {
        for (first, second, wins, expected_p) in [
            ((5, 7, 31, 0.0), (9, 11, 37, -6.5), 11.0, 0.14685314685314685),
            ((8, 7, 31, 0.0), (40, 11, 97, 10.5), 94.0, 0.06944157905983445),
            ((6, 5, 7, 0.0), (7, 3, 5, 0.0), 31.0, 0.16876651651290842),
            ((30, 7, 13, 0.0), (45, 5, 11, 0.0), 757.0, 0.3764244076407369),
            ((20, 7, 31, 0.0), (20, 11, 37, -6.5), 88.0, 0.002560615287144587),
        ] {
            let effect = 2.0 * wins / f64::from(first.0 * second.0) - 1.0;
            for (left, right, effect) in [(first, second, effect), (second, first, -effect)] {
                let actual = compute_rank_sum_test(&generate_series(left), &generate_series(right));
                assert!(
                    (actual.p - expected_p).abs() < 1e-9 && (actual.effect - effect).abs() < 1e-12,
                    "{left:?}: {actual:?}"
                );
            }
        }
        assert_eq!([compute_rank_sum_test(&[1.0, 1.0], &[1.0]), compute_rank_sum_test(&[], &[1.0])], [NULL_RESULT; 2]);
    }
}
