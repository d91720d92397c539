//! One gaze measure on pleonastic and on anaphoric *it*, and the tests of their difference.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::super::measures::CountArray;
use super::super::{DisplayUnit, Row};
use crate::corpus::gaze::{GazeMeasures, ItUsage, LabelledPronoun};
use crate::stats::{BootstrapTotals, RankTest, compute_rank_sum_test, compute_signed_rank_test};

/// The value of one gaze measure for each occurrence of *it* and each reader.
pub(super) struct GazeSample<'a>(Vec<(&'a LabelledPronoun, Vec<Option<f64>>)>);

/// The unit over which the two classes are compared.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum UnitOfAnalysis {
    /// Each reader's two means, paired.
    Readers,
    /// Each token's mean over readers.
    Tokens,
}

/// The value sums of pleonastic and of anaphoric *it*, followed by their counts.
type ClassSums = CountArray<f64, 4>;

impl ClassSums {
    fn from_values(values: [Option<f64>; 2]) -> Self {
        let [pleonastic, anaphoric] = values;
        Self([
            pleonastic.unwrap_or(0.0),
            anaphoric.unwrap_or(0.0),
            pleonastic.is_some().into(),
            anaphoric.is_some().into(),
        ])
    }

    fn compute_mean(&self, class: usize) -> f64 {
        self.0[class] / self.0[2 + class]
    }
}

/// Returns the mean of the non-missing `values`, or `None` if there are none.
pub(super) fn compute_mean(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let (sum, count) = values.into_iter().flatten().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn get_class_index(occurrence: &LabelledPronoun) -> usize {
    usize::from(occurrence.first_label != ItUsage::Pleonastic)
}

impl<'a> GazeSample<'a> {
    pub(super) fn new(
        readings: &GazeMeasures,
        measure: usize,
        occurrences: impl IntoIterator<Item = &'a LabelledPronoun>,
    ) -> Self {
        Self(
            occurrences
                .into_iter()
                .map(|occurrence| (occurrence, readings.iter_values(measure, occurrence.word).collect()))
                .collect(),
        )
    }

    /// Subtracts from each value its reader's mean over the tokens of the same `stratum`.
    pub(super) fn centre_by_stratum<K: Eq + Hash>(mut self, stratum: impl Fn(&LabelledPronoun) -> K) -> Self {
        let mut strata = FxHashMap::<K, Vec<&mut Vec<Option<f64>>>>::default();
        self.0.iter_mut().for_each(|(occurrence, values)| strata.entry(stratum(occurrence)).or_default().push(values));
        for mut tokens in strata.into_values() {
            for reader in 0..tokens[0].len() {
                let stratum_mean = compute_mean(tokens.iter().map(|values| values[reader])).unwrap_or_default();
                tokens.iter_mut().filter_map(|values| values[reader].as_mut()).for_each(|value| *value -= stratum_mean);
            }
        }
        self
    }

    /// Yields each token's mean over readers, skipping tokens without values.
    pub(super) fn iter_token_means(&self) -> impl Iterator<Item = (&LabelledPronoun, f64)> {
        self.0.iter().filter_map(|(occurrence, values)| Some((*occurrence, compute_mean(values.iter().copied())?)))
    }

    fn run_rank_test(&self, analysis_unit: UnitOfAnalysis) -> (Vec<ClassSums>, RankTest) {
        if analysis_unit == UnitOfAnalysis::Tokens {
            let side = |side| {
                self.iter_token_means()
                    .filter(|token| get_class_index(token.0) == side)
                    .map(|token| token.1)
                    .collect::<Vec<_>>()
            };
            let units = self.iter_token_means().map(|(occurrence, value)| {
                ClassSums::from_values([0, 1].map(|side| (get_class_index(occurrence) == side).then_some(value)))
            });
            return (units.collect(), compute_rank_sum_test(&side(0), &side(1)));
        }
        let compute_reader_means = |reader: usize| {
            let side = |side| {
                compute_mean(
                    self.0.iter().filter(|token| get_class_index(token.0) == side).map(|token| token.1[reader]),
                )
            };
            Some([side(0)?, side(1)?])
        };
        let pairs: Vec<[f64; 2]> =
            (0..self.0.first().map_or(0, |token| token.1.len())).filter_map(compute_reader_means).collect();
        let differences: Vec<f64> = pairs.iter().map(|pair| pair[0] - pair[1]).collect();
        (
            pairs.iter().map(|pair| ClassSums::from_values(pair.map(Some))).collect(),
            compute_signed_rank_test(&differences),
        )
    }

    /// Returns rows for the two means, their difference, the effect size, and the p-value with the published `paper`.
    pub(super) fn build_rows(
        &self,
        system: &str,
        analysis_unit: UnitOfAnalysis,
        paper: Option<f64>,
        seed: u64,
    ) -> [Row; 5] {
        let (units, RankTest { effect, p }) = self.run_rank_test(analysis_unit);
        let means = BootstrapTotals::from_groups(&units, seed);
        let difference = Row::from_estimate(system, "difference", units.len(), &means, |means| {
            means.compute_mean(0) - means.compute_mean(1)
        });
        let difference = Row { unit: DisplayUnit::Plain, ..difference };
        let make_row = |metric: &str, value| Row { metric: metric.to_owned(), value, ci: None, ..difference.clone() };
        [
            make_row("pleonastic", means.total.compute_mean(0)),
            make_row("anaphoric", means.total.compute_mean(1)),
            difference.clone(),
            Row { p_holm: Some(p), ..make_row("rank-biserial", effect) },
            Row { paper, unit: DisplayUnit::Thousandths, ..make_row("p", p) },
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pleonastic tokens are mostly in the slow stratum, and reading times within a stratum do not depend on the class.
    #[test]
    fn centre_by_stratum_removes_confounded_difference() {
        let is_slow = |occurrence: &LabelledPronoun| occurrence.word < 4;
        let occurrence = |word| LabelledPronoun {
            word,
            first_label: if [0, 1, 2, 4].contains(&word) { ItUsage::Pleonastic } else { ItUsage::Nominal },
            second_label: None,
        };
        let occurrences: Vec<LabelledPronoun> = (0..8).map(occurrence).collect();
        let times = |occurrence| {
            (1..=6).map(|reader| Some(f64::from(reader) * if is_slow(occurrence) { 30.0 } else { 10.0 })).collect()
        };
        let sample = GazeSample(occurrences.iter().map(|occurrence| (occurrence, times(occurrence))).collect());
        let values = |sample: &GazeSample| sample.build_rows("", UnitOfAnalysis::Readers, None, 0).map(|row| row.value);
        assert_eq!(values(&sample), [87.5, 52.5, 35.0, 1.0, 2.0 / 64.0]);
        assert_eq!(values(&sample.centre_by_stratum(is_slow)), [0.0, 0.0, 0.0, 0.0, 1.0]);
    }
}
