//! Exact methods for binary outcomes: McNemar's test, and the intervals of Clopper and Pearson and of Fay and Lumbard.

use statrs::distribution;
use statrs::function::beta::beta_reg;

use super::quantile::invert_cdf;
use super::thresholds::ALPHA;

/// The number of midpoint-rule nodes over a beta density.
const NODE_COUNT: usize = 128;

/// The nodes extend this many standard deviations from the mean, where even an exponential tail is below 1e-5.
const NODE_RANGE_DEVIATIONS: f64 = 11.0;

/// By Cantelli's inequality, the 2.5% quantile of any distribution is within this many standard deviations of its mean.
const QUANTILE_RANGE_DEVIATIONS: f64 = 6.25;

/// This locates a quantile to about 1e-5 standard deviations.
const BISECTION_STEPS: usize = 20;

/// Returns the exact two-sided p-value of McNemar's test, from the counts of the two kinds of discordant pair.
pub(super) fn compute_mcnemar_p_value(gain_count: usize, loss_count: usize) -> f64 {
    let (larger_count, smaller_count) = (gain_count.max(loss_count), gain_count.min(loss_count));
    if larger_count - smaller_count <= 1 {
        return 1.0;
    }
    2.0 * BetaDistribution::from_counts(larger_count, smaller_count + 1).compute_cdf(0.5)
}

/// Returns Clopper and Pearson's (1934) 95% interval for the proportion `success_count / trial_count`.
pub(super) fn compute_clopper_pearson_interval(success_count: usize, trial_count: usize) -> [f64; 2] {
    let failure_count = trial_count - success_count;
    let compute_quantile = |a: usize, b: usize, probability: f64| {
        // A parameter of 0 makes the distribution a point mass at 0 or 1.
        distribution::Beta::new(a as f64, b as f64).map_or(f64::from(b == 0), |beta| invert_cdf(&beta, probability))
    };
    [
        compute_quantile(success_count, failure_count + 1, ALPHA / 2.0),
        compute_quantile(success_count + 1, failure_count, 1.0 - ALPHA / 2.0),
    ]
}

/// Returns Fay and Lumbard's (2021) 95% interval for `(gain_count - loss_count) / pair_count`. It excludes 0 exactly
/// when [`compute_mcnemar_p_value`] is below [`ALPHA`].
pub(super) fn compute_fay_lumbard_interval(gain_count: usize, loss_count: usize, pair_count: usize) -> [f64; 2] {
    [compute_lower_limit(gain_count, loss_count, pair_count), -compute_lower_limit(loss_count, gain_count, pair_count)]
}

/// Returns the `ALPHA / 2` quantile of T(2B - 1). B is the lower confidence distribution of the share of gains among
/// discordant pairs. T is that of the share of discordant pairs: the lower if the limit is positive, else the upper.
fn compute_lower_limit(gain_count: usize, loss_count: usize, pair_count: usize) -> f64 {
    let is_positive = gain_count > loss_count && compute_mcnemar_p_value(gain_count, loss_count) < ALPHA;
    let discordant_count = gain_count + loss_count + usize::from(!is_positive);
    let discordant_share = BetaDistribution::from_counts(discordant_count, pair_count + 1 - discordant_count);
    let gain_share = BetaDistribution::from_counts(gain_count, loss_count + 1);

    let mean_sign = 2.0 * gain_share.compute_mean() - 1.0;
    let discordant_deviation = discordant_share.compute_deviation() * mean_sign.abs();
    let gain_deviation = 2.0 * gain_share.compute_deviation() * discordant_share.compute_mean();
    // Integrating over the factor that contributes less variance keeps the integrand smooth.
    let integrates_discordant_share = discordant_deviation < gain_deviation;
    let nodes = if integrates_discordant_share { discordant_share } else { gain_share }.compute_nodes();
    let compute_conditional_cdf = |limit: f64, node: f64| match 2.0 * node - 1.0 {
        _ if integrates_discordant_share => gain_share.compute_cdf(0.5 + limit / (2.0 * node)),
        sign if sign >= 0.0 => discordant_share.compute_cdf(limit / sign),
        sign => 1.0 - discordant_share.compute_cdf(limit / sign),
    };

    let mean = discordant_share.compute_mean() * mean_sign;
    let interaction_deviation = 2.0 * gain_share.compute_deviation() * discordant_share.compute_deviation();
    let radius = QUANTILE_RANGE_DEVIATIONS * discordant_deviation.hypot(gain_deviation).hypot(interaction_deviation);
    // The sign of the limit is known exactly, so quadrature error cannot make the interval contradict the test.
    let (minimum, maximum) = if is_positive { (0.0, 1.0) } else { (-1.0, 0.0) };
    let [mut low, mut high] = [mean - radius, mean + radius].map(|bound| bound.clamp(minimum, maximum));
    for _ in 0..BISECTION_STEPS {
        let middle = low.midpoint(high);
        let cdf: f64 = nodes.iter().map(|&(node, weight)| weight * compute_conditional_cdf(middle, node)).sum();
        if cdf < ALPHA / 2.0 { low = middle } else { high = middle }
    }
    low.midpoint(high)
}

/// A beta distribution. With `a == 0` it is a point mass at 0, and with `b == 0` a point mass at 1.
#[derive(Clone, Copy)]
struct BetaDistribution {
    a: f64,
    b: f64,
}

impl BetaDistribution {
    fn from_counts(a: usize, b: usize) -> Self {
        Self { a: a as f64, b: b as f64 }
    }

    fn is_point_mass(self) -> bool {
        self.a == 0.0 || self.b == 0.0
    }

    fn compute_mean(self) -> f64 {
        self.a / (self.a + self.b)
    }

    fn compute_deviation(self) -> f64 {
        (self.a * self.b / (self.a + self.b + 1.0)).sqrt() / (self.a + self.b)
    }

    fn compute_cdf(self, value: f64) -> f64 {
        if self.is_point_mass() {
            return f64::from(value >= self.compute_mean());
        }
        beta_reg(self.a, self.b, value.clamp(0.0, 1.0))
    }

    /// Returns quadrature nodes and their weights, which sum to 1.
    fn compute_nodes(self) -> Vec<(f64, f64)> {
        let (mean, radius) = (self.compute_mean(), NODE_RANGE_DEVIATIONS * self.compute_deviation());
        if self.is_point_mass() {
            return vec![(mean, 1.0)];
        }
        let (start, end) = ((mean - radius).max(0.0), (mean + radius).min(1.0));
        let compute_node = |index: usize| {
            let node = start + (end - start) * (index as f64 + 0.5) / NODE_COUNT as f64;
            let log_density = (self.a - 1.0) * (node / mean).ln() + (self.b - 1.0) * ((1.0 - node) / (1.0 - mean)).ln();
            (node, log_density.exp())
        };
        let nodes: Vec<(f64, f64)> = (0..NODE_COUNT).map(compute_node).collect();
        let total_weight: f64 = nodes.iter().map(|(_, weight)| weight).sum();
        nodes.into_iter().map(|(node, weight)| (node, weight / total_weight)).collect()
    }
}
