//! Quantiles that stay accurate for large samples.

use statrs::distribution::{Continuous, ContinuousCDF};

/// Returns the quantile of `distribution` at `probability`.
///
/// At a million items `inverse_cdf` alone has a relative error of up to 2e-3, so an interval could contradict its
/// p-value. One Newton step corrects it.
pub(super) fn invert_cdf(
    distribution: &(impl ContinuousCDF<f64, f64> + Continuous<f64, f64>),
    probability: f64,
) -> f64 {
    let quantile = distribution.inverse_cdf(probability);
    quantile - (distribution.cdf(quantile) - probability) / distribution.pdf(quantile)
}
