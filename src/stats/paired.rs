//! The differences between two arms on the same items.

use super::jackknife::ItemPartition;
use super::student::Variance;
use super::totals::{ClassTotals, ScoreTotals, compute_score, get_class_term, get_measure, sum_by_class};
use crate::task::{Aggregate, Measure, Outcomes, Values};
use crate::{Error, Result};

/// A difference below this fraction of its operands is floating-point rounding error, and counts as 0.
const RELATIVE_TOLERANCE: f64 = 1e-12;

/// The values of two arms that passed [`check_pairing`].
pub(super) struct PairedValues<'a> {
    without: &'a Values,
    with: &'a Values,
}

impl<'a> PairedValues<'a> {
    pub(super) fn new(without: &'a Outcomes, with: &'a Outcomes) -> Result<Self> {
        check_pairing(without, with)?;
        Ok(Self { without: &without.values, with: &with.values })
    }

    fn compute_item_difference(&self, index: usize) -> f64 {
        let (without, with) = (self.without.get_item_score(index), self.with.get_item_score(index));
        discard_rounding_error(with - without, with.abs().max(without.abs()))
    }

    fn iter_differences(&self) -> impl Iterator<Item = f64> {
        (0..self.with.len()).map(|index| self.compute_item_difference(index))
    }

    /// Returns the difference in score, and its jackknife variance over `clusters`.
    pub(super) fn estimate_delta(&self, clusters: &ItemPartition) -> (f64, Option<Variance>) {
        if matches!(self.with, Values::Counts { .. }) {
            let [without, with] = [self.without, self.with].map(ScoreTotals::from_values);
            let compute_delta_without =
                |indices: &[usize]| with.compute_score_without(indices) - without.compute_score_without(indices);
            let delta = discard_rounding_error(compute_delta_without(&[]), 1.0);
            return (delta, clusters.estimate_variance(compute_delta_without));
        }
        let differences = Values::Scores(self.iter_differences().collect());
        let totals = ScoreTotals::from_values(&differences);
        let mean_magnitude = self.iter_differences().map(f64::abs).sum::<f64>() / differences.len() as f64;
        let delta = discard_rounding_error(compute_score(&differences), mean_magnitude);
        (delta, clusters.estimate_variance(|indices| totals.compute_score_without(indices)))
    }

    /// Like [`Self::estimate_delta`] over `folds`. A few folds of discrete outcomes can tie by chance, which would give
    /// an interval of no width, so the variance over `groups` then replaces theirs.
    pub(super) fn estimate_cross_validated_delta(
        &self,
        folds: &ItemPartition,
        groups: &ItemPartition,
    ) -> (f64, Option<Variance>) {
        let (delta, variance) = self.estimate_delta(folds);
        match variance {
            Some(tied) if discard_rounding_error(tied.value.sqrt(), 1.0) == 0.0 => {
                let correct =
                    |other: Variance| Variance { value: other.value * folds.compute_correction_factor(), ..tied };
                (delta, self.estimate_delta(groups).1.map(correct))
            }
            _ => (delta, variance),
        }
    }

    /// Returns the numbers of items that only `with`, and only `without`, gets entirely correct; `None` for scores.
    pub(super) fn count_discordant_pairs(&self) -> Option<(usize, usize)> {
        let count_sign = |sign: f64| self.iter_differences().filter(|&difference| difference == sign).count();
        let has_scores = [self.without, self.with].iter().any(|values| matches!(values, Values::Scores(_)));
        (!has_scores).then(|| (count_sign(1.0), count_sign(-1.0)))
    }

    /// Returns the number of items whose outcome differs in any way.
    pub(super) fn count_changed_items(&self) -> usize {
        let is_changed = |&index: &usize| match self.with {
            Values::Counts { .. } => self.has_changed_counts(&[index], Aggregate::Macro(Measure::F1)),
            _ => self.compute_item_difference(index) != 0.0,
        };
        (0..self.with.len()).filter(is_changed).count()
    }

    /// Returns the number of `groups` whose contribution to the score differs. Changes within a group can cancel.
    pub(super) fn count_changed_groups(&self, groups: &ItemPartition) -> usize {
        let is_changed = |indices: &&[usize]| {
            if let Values::Counts { aggregate, .. } = self.with {
                return self.has_changed_counts(indices, *aggregate);
            }
            let differences = indices.iter().map(|&index| self.compute_item_difference(index));
            discard_rounding_error(differences.clone().sum(), differences.map(f64::abs).sum()) != 0.0
        };
        groups.iter().filter(is_changed).count()
    }

    /// Returns whether the items at `indices` differ in a total that `aggregate` depends on.
    fn has_changed_counts(&self, indices: &[usize], aggregate: Aggregate) -> bool {
        let (Values::Counts { counts: without, .. }, Values::Counts { counts: with, .. }) = (self.without, self.with)
        else {
            return false;
        };
        let changed_indices = indices.iter().filter(|&&index| without[index] != with[index]);
        let terms = changed_indices.flat_map(|&index| [(&without[index], -1.0), (&with[index], 1.0)]).flat_map(
            |(item_counts, sign)| {
                let terms = item_counts.iter().map(move |counts| get_class_term(counts, aggregate));
                terms.map(move |(class, amounts)| (class, amounts.map(|amount| sign * amount)))
            },
        );
        let affects_score = |[true_positives, predicted, gold]: ClassTotals| match get_measure(aggregate) {
            Measure::Precision => true_positives != 0.0 || predicted != 0.0,
            Measure::Recall => true_positives != 0.0 || gold != 0.0,
            Measure::F1 => true_positives != 0.0 || predicted + gold != 0.0,
        };
        sum_by_class(terms).into_iter().any(|(_, change)| affects_score(change))
    }

    /// Returns the width of the smallest interval that contains 0, 1 and every item's score.
    pub(super) fn compute_score_range(&self) -> f64 {
        let scores = (0..self.with.len())
            .flat_map(|index| [self.without.get_item_score(index), self.with.get_item_score(index)]);
        let (minimum, maximum) = scores.fold((0.0f64, 1.0f64), |(low, high), score| (low.min(score), high.max(score)));
        maximum - minimum
    }
}

fn discard_rounding_error(difference: f64, magnitude: f64) -> f64 {
    if difference.abs() <= RELATIVE_TOLERANCE * magnitude { 0.0 } else { difference }
}

/// Fails unless both arms have valid outcomes of compatible kinds for the same items.
pub(super) fn check_pairing(without: &Outcomes, with: &Outcomes) -> Result<()> {
    let has_compatible_kinds = match (&without.values, &with.values) {
        (
            Values::Counts { aggregate, classes, .. },
            Values::Counts { aggregate: other_aggregate, classes: other_classes, .. },
        ) => aggregate == other_aggregate && classes == other_classes,
        (Values::Counts { .. }, _) | (_, Values::Counts { .. }) => false,
        // One arm's scores may happen to be only 0 and 1.
        _ => true,
    };
    let find_value_error = |arm: &Outcomes| match &arm.values {
        values if values.len() != arm.items.len() => Some("the lengths of `values` and `items` differ"),
        Values::Scores(scores) if !scores.iter().all(|score| score.is_finite()) => Some("a score is NaN or infinite"),
        Values::Counts { classes, counts, .. } if counts.iter().flatten().any(|count| count.class >= classes.len()) => {
            Some("a class index is out of range for `classes`")
        }
        _ => None,
    };
    let error = (with.items.is_empty().then_some("there are no items"))
        .or_else(|| (without.items != with.items).then_some("their items differ"))
        .or_else(|| (!has_compatible_kinds).then_some("their outcomes are of different kinds"))
        .or_else(|| [without, with].into_iter().find_map(find_value_error));
    error.map_or(Ok(()), |error| Err(Error::Data(format!("the arms cannot be compared: {error}"))))
}
