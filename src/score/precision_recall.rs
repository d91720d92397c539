//! The numerators and denominators of recall and precision.

use std::iter::Sum;
use std::ops::Add;

use serde::Serialize;

/// The result of one metric, as fractions. A ratio with a denominator of 0 is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Score {
    /// The fraction of the key that the response matches.
    pub recall: f64,
    /// The fraction of the response that is correct.
    pub precision: f64,
    /// The harmonic mean of `recall` and `precision`. For BLANC, the mean of two F1 values.
    pub f1: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Ratio {
    pub numerator: f64,
    pub denominator: f64,
}

impl Ratio {
    pub(super) fn to_fraction(self) -> f64 {
        if self.denominator == 0.0 { 0.0 } else { self.numerator / self.denominator }
    }
}

impl Add for Ratio {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { numerator: self.numerator + other.numerator, denominator: self.denominator + other.denominator }
    }
}

/// The numerators and denominators of a recall and a precision. A ratio with a denominator of 0 is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PrecisionRecallCounts {
    pub(super) recall: Ratio,
    pub(super) precision: Ratio,
}

impl PrecisionRecallCounts {
    /// Creates counts whose recall and precision share the numerator `true_positives`.
    pub(crate) fn new(true_positives: f64, gold_count: f64, predicted_count: f64) -> Self {
        Self::from_ratios([true_positives, gold_count], [true_positives, predicted_count])
    }

    /// Creates counts from `recall` and `precision`, each given as `[numerator, denominator]`.
    pub(crate) fn from_ratios(recall: [f64; 2], precision: [f64; 2]) -> Self {
        let [recall, precision] = [recall, precision].map(|[numerator, denominator]| Ratio { numerator, denominator });
        Self { recall, precision }
    }

    /// Creates the counts of one binary prediction.
    pub(crate) fn from_prediction(predicted: bool, expected: bool) -> Self {
        Self::new((predicted && expected).into(), expected.into(), predicted.into())
    }

    pub(crate) fn gold_count(&self) -> f64 {
        self.recall.denominator
    }

    pub(crate) fn compute_recall(&self) -> f64 {
        self.recall.to_fraction()
    }

    pub(crate) fn compute_precision(&self) -> f64 {
        self.precision.to_fraction()
    }

    /// Computes F1 with a single division, so that equal fractions compare equal. The numerators must be equal.
    pub(crate) fn compute_f1(&self) -> f64 {
        (self.recall + self.precision).to_fraction()
    }

    /// Returns recall, precision and their harmonic mean. The numerators may differ.
    pub(crate) fn compute_score(self) -> Score {
        let (recall, precision) = (self.compute_recall(), self.compute_precision());
        Score {
            recall,
            precision,
            f1: Ratio { numerator: 2.0 * recall * precision, denominator: recall + precision }.to_fraction(),
        }
    }
}

impl Add for PrecisionRecallCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { recall: self.recall + other.recall, precision: self.precision + other.precision }
    }
}

impl Sum for PrecisionRecallCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}
