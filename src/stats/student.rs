//! Tests and intervals from Student's t distribution.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::quantile::invert_cdf;
use super::thresholds::ALPHA;

/// The sampling variance of an estimate, with the degrees of freedom of that variance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Variance {
    pub(super) value: f64,
    pub(super) degrees_of_freedom: f64,
}

impl Variance {
    /// Returns the variance of the mean of two or more `samples`.
    pub(super) fn from_samples(samples: &[f64]) -> Self {
        let count = samples.len() as f64;
        // Subtracting one sample makes the variance of equal samples exactly 0.
        let value = samples.iter().map(|sample| sample - samples[0]).variance() / count;
        Self { value, degrees_of_freedom: count - 1.0 }
    }

    /// Returns the variance of a sum of independent estimates, with Welch and Satterthwaite's degrees of freedom.
    pub(super) fn add_independent(self, other: Self) -> Self {
        let value = self.value + other.value;
        if value == 0.0 {
            return self;
        }
        let compute_weight = |part: Self| (part.value / value).powi(2) / part.degrees_of_freedom;
        Self { value, degrees_of_freedom: 1.0 / (compute_weight(self) + compute_weight(other)) }
    }

    /// Returns the two-sided p-value of `estimate` against 0.
    pub(super) fn compute_p_value(self, estimate: f64) -> f64 {
        if estimate == 0.0 {
            return 1.0;
        }
        (2.0 * self.get_distribution().sf(estimate.abs() / self.value.sqrt())).min(1.0)
    }

    /// Returns the 95% confidence interval around `estimate`.
    pub(super) fn compute_interval(self, estimate: f64) -> [f64; 2] {
        let half_width = self.compute_quantile(1.0 - ALPHA / 2.0) * self.value.sqrt();
        [estimate - half_width, estimate + half_width]
    }

    /// Returns the quantile of the t distribution at `probability`.
    pub(super) fn compute_quantile(self, probability: f64) -> f64 {
        invert_cdf(&self.get_distribution(), probability)
    }

    fn get_distribution(self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.degrees_of_freedom).expect("degrees_of_freedom is positive")
    }
}
