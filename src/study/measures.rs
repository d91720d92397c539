//! Builds result rows for the metrics that are computed from summed counts.

use std::iter::Sum;
use std::ops::Add;

use super::scoring::totals::{CoreferenceTotals, MetricDefinition};
use super::{DisplayUnit, Row};
use crate::score::{PrecisionRecallCounts, PronounCounts};
use crate::stats::{BootstrapTotals, PairedResamples};

/// The name of a metric, and the function that computes it from summed counts.
pub(super) type CountMetric<T> = (&'static str, fn(&T) -> f64);

/// The additive counts of an independent group.
pub(super) trait MetricCounts: Copy + Sum + Send + Sync {
    /// The metrics that are computed from the counts.
    const METRICS: [CountMetric<Self>; 3];
    /// The number of leading `METRICS` on which systems are compared.
    const COMPARED_METRIC_COUNT: usize = 3;

    /// Returns the number of counted items.
    fn count_items(&self) -> usize;
}

impl MetricCounts for PrecisionRecallCounts {
    const METRICS: [CountMetric<Self>; 3] =
        [("precision", Self::compute_precision), ("recall", Self::compute_recall), ("f1", Self::compute_f1)];

    fn count_items(&self) -> usize {
        self.gold_count() as usize
    }
}

impl MetricCounts for PronounCounts {
    const METRICS: [CountMetric<Self>; 3] = [
        ("success", |counts| counts.compute_success_rate()),
        ("anchored", |counts| counts.compute_anchored_rate()),
        ("precision", |counts| counts.compute_precision()),
    ];
    const COMPARED_METRIC_COUNT: usize = 2;

    fn count_items(&self) -> usize {
        self.n
    }
}

/// Returns a row with an interval for each metric of `groups`.
pub(super) fn estimate_scores<T: MetricCounts>(system: &str, groups: &[T], seed: u64) -> [Row; 3] {
    let counts = BootstrapTotals::from_groups(groups, seed);
    T::METRICS.map(|(metric, score)| Row::from_estimate(system, metric, counts.total.count_items(), &counts, score))
}

/// Returns a row for each compared metric, with the difference of `groups` from `baseline`.
pub(super) fn estimate_gains<T: MetricCounts>(system: &str, baseline: &[T], groups: &[T], seed: u64) -> Vec<Row> {
    let (contrast, n) = (PairedResamples::new(baseline, groups, seed), groups.iter().map(T::count_items).sum());
    let measures = T::METRICS.into_iter().take(T::COMPARED_METRIC_COUNT);
    measures
        .map(|(metric, score)| Row::from_difference(system, metric, n, contrast.compute_difference(score)))
        .collect()
}

/// Returns the rows of success and anchoring within `slice`, from the documents that have pronouns in it.
pub(super) fn estimate_slice_scores(
    system: &str,
    slice: &str,
    documents: impl Iterator<Item = PronounCounts>,
    seed: u64,
) -> Vec<Row> {
    let documents: Vec<_> = documents.filter(|counts| counts.n > 0).collect();
    let rows = estimate_scores(system, &documents, seed).into_iter().take(PronounCounts::COMPARED_METRIC_COUNT);
    rows.filter(|row| row.n > 0).map(|row| row.with_slice(slice)).collect()
}

/// Returns a row with an interval for each of `metrics`. The `n` of each row is the document count.
pub(super) fn build_metric_rows(
    system: &str,
    documents: &[CoreferenceTotals],
    metrics: &[MetricDefinition],
    seed: u64,
) -> Vec<Row> {
    let totals = BootstrapTotals::from_groups(documents, seed);
    let row = |metric: &MetricDefinition| Row {
        unit: if metric.name == "gap.bias" { DisplayUnit::Plain } else { DisplayUnit::Points },
        ..Row::from_estimate(system, metric.name, documents.len(), &totals, metric.compute)
    };
    metrics.iter().map(row).collect()
}

/// An array of counts that is summed element-wise.
#[derive(Clone, Copy)]
pub(super) struct CountArray<T, const N: usize>(pub [T; N]);

impl<T: Copy + Default + Add<Output = T>, const N: usize> Sum for CountArray<T, N> {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self([T::default(); N]), |total, addend| {
            Self(std::array::from_fn(|index| total.0[index] + addend.0[index]))
        })
    }
}
