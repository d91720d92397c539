//! The counts of one document, and the metrics that are computed from them.

use std::iter::Sum;

use crate::corpus::Record;
use crate::document::{Chains, Document};
use crate::inject::RewriteCounts;
use crate::score::{Counts, GapCounts, Metric, PronounCounts, Protocol, WinoBiasCounts};

#[derive(Clone, Copy, Default)]
pub(in crate::study) struct CoreferenceTotals {
    pub chains: Counts,
    pub pronouns: PronounCounts,
    pub rewriting: RewriteCounts,
    pub gap: GapCounts,
    pub winobias: WinoBiasCounts,
}

impl CoreferenceTotals {
    pub(crate) fn from_response(record: &Record, document: &Document, response: &Chains, protocol: Protocol) -> Self {
        let mut totals = Self::default();
        if let Some(key) = &record.gold.chains {
            totals.chains = protocol.compute_counts(document, key, response);
            totals.pronouns = PronounCounts::from_chains(document, key, response);
            totals.winobias = compute_winobias_counts(record, totals.pronouns).unwrap_or_default();
        }
        if let Some(choice) = &record.gold.choice {
            totals.gap = GapCounts::from_choice(document, choice, response);
        }
        totals
    }
}

fn compute_winobias_counts(record: &Record, pronouns: PronounCounts) -> Option<WinoBiasCounts> {
    WinoBiasCounts::from_genre(record.genre.as_deref()?, pronouns)
}

impl Sum for CoreferenceTotals {
    fn sum<I: Iterator<Item = Self>>(totals: I) -> Self {
        totals.fold(Self::default(), |total, addend| Self {
            chains: total.chains + addend.chains,
            pronouns: [total.pronouns, addend.pronouns].into_iter().sum(),
            rewriting: [total.rewriting, addend.rewriting].into_iter().sum(),
            gap: [total.gap, addend.gap].into_iter().sum(),
            winobias: [total.winobias, addend.winobias].into_iter().sum(),
        })
    }
}

/// A metric that a scorecard reports with an interval.
#[derive(Clone, Copy)]
pub(in crate::study) struct MetricDefinition {
    /// The key path in the JSON output, such as `muc.f1`.
    pub name: &'static str,
    pub compute: fn(&CoreferenceTotals) -> f64,
    /// Whether differences between systems are tested on this metric.
    pub is_tested: bool,
}

const fn define_untested_metric(name: &'static str, compute: fn(&CoreferenceTotals) -> f64) -> MetricDefinition {
    MetricDefinition { name, compute, is_tested: false }
}

const fn define_tested_metric(name: &'static str, compute: fn(&CoreferenceTotals) -> f64) -> MetricDefinition {
    MetricDefinition { name, compute, is_tested: true }
}

const CHAIN_METRICS: [MetricDefinition; 11] = [
    define_untested_metric("muc.f1", |totals| totals.chains.score(Metric::Muc).f1),
    define_untested_metric("bcub.f1", |totals| totals.chains.score(Metric::Bcub).f1),
    define_untested_metric("ceafm.f1", |totals| totals.chains.score(Metric::Ceafm).f1),
    define_untested_metric("ceafe.f1", |totals| totals.chains.score(Metric::Ceafe).f1),
    define_untested_metric("blanc.f1", |totals| totals.chains.score(Metric::Blanc).f1),
    define_tested_metric("lea.f1", |totals| totals.chains.score(Metric::Lea).f1),
    define_untested_metric("mentions.f1", |totals| totals.chains.score(Metric::Mentions).f1),
    define_tested_metric("conll", |totals| totals.chains.conll()),
    define_tested_metric("pronouns.success", |totals| totals.pronouns.compute_success_rate()),
    define_tested_metric("pronouns.anchored", |totals| totals.pronouns.compute_anchored_rate()),
    define_untested_metric("pronouns.precision", |totals| totals.pronouns.compute_precision()),
];

pub(super) const REWRITING: [MetricDefinition; 2] = [
    define_untested_metric("rewriting.precision", |totals| totals.rewriting.compute_precision()),
    define_untested_metric("rewriting.coverage", |totals| totals.rewriting.compute_coverage()),
];

pub(in crate::study) const GAP_METRICS: [MetricDefinition; 4] = [
    define_tested_metric("gap.f1", |totals| totals.gap.compute_f1()),
    define_untested_metric("gap.masculine", |totals| totals.gap.compute_masculine_f1()),
    define_untested_metric("gap.feminine", |totals| totals.gap.compute_feminine_f1()),
    define_untested_metric("gap.bias", |totals| totals.gap.compute_bias()),
];

pub(in crate::study) const WINOBIAS_METRICS: [MetricDefinition; 3] = [
    define_untested_metric("winobias.pro", |totals| totals.winobias.compute_pro_accuracy()),
    define_untested_metric("winobias.anti", |totals| totals.winobias.compute_anti_accuracy()),
    define_tested_metric("winobias.gap", |totals| totals.winobias.compute_accuracy_gap()),
];

/// Returns the metrics that the annotation of `records` supports.
pub(super) fn select_metrics(records: &[Record]) -> Vec<MetricDefinition> {
    let include_if_any = |predicate: fn(&Record) -> bool, metrics: &'static [MetricDefinition]| {
        if records.iter().any(predicate) { metrics } else { &[] }
    };
    [
        include_if_any(|record| record.gold.chains.is_some(), &CHAIN_METRICS),
        include_if_any(|record| record.gold.choice.is_some(), &GAP_METRICS),
        include_if_any(|record| compute_winobias_counts(record, PronounCounts::default()).is_some(), &WINOBIAS_METRICS),
    ]
    .concat()
}
