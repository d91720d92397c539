//! Scores as functions of totals, so that leaving out a cluster costs time only for that cluster's items.

use crate::task::{Aggregate, Counts, Measure, Values};

/// The true positive, predicted and gold counts of one class.
pub(super) type ClassTotals = [f64; 3];

/// Returns the corpus-level score of `values`.
pub fn compute_score(values: &Values) -> f64 {
    ScoreTotals::from_values(values).compute_score_without(&[])
}

/// Returns the class that `counts` adds to under `aggregate`, and the amounts. A micro average has a single class.
pub(super) fn get_class_term(counts: &Counts, aggregate: Aggregate) -> (usize, ClassTotals) {
    let class = if matches!(aggregate, Aggregate::Macro(_)) { counts.class } else { 0 };
    let error_counts = [0, counts.false_positives, counts.false_negatives];
    (class, error_counts.map(|error_count| f64::from(counts.true_positives) + f64::from(error_count)))
}

/// Returns the sum of `terms` for each class that they name, in ascending order of class.
pub(super) fn sum_by_class(terms: impl Iterator<Item = (usize, ClassTotals)>) -> Vec<(usize, ClassTotals)> {
    let mut terms: Vec<_> = terms.collect();
    terms.sort_unstable_by_key(|&(class, _)| class);
    terms.dedup_by(|(class, amounts), (previous_class, sums)| {
        let is_same_class = class == previous_class;
        if is_same_class {
            add_amounts(sums, *amounts);
        }
        is_same_class
    });
    terms
}

fn add_amounts(sums: &mut ClassTotals, amounts: ClassTotals) {
    sums.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += amount);
}

pub(super) fn get_measure(aggregate: Aggregate) -> Measure {
    let (Aggregate::Micro(measure) | Aggregate::Macro(measure)) = aggregate;
    measure
}

/// Returns the score of a class, and its weight in the mean: 0 if it is neither gold nor predicted.
fn score_class([true_positives, predicted, gold]: ClassTotals, aggregate: Aggregate) -> (f64, f64) {
    (get_measure(aggregate).compute_score(true_positives, predicted, gold), f64::from(predicted + gold > 0.0))
}

/// One arm's score as `sum / count`: a mean over items, or over the classes that occur.
pub(super) struct ScoreTotals<'a> {
    values: &'a Values,
    by_class: Vec<ClassTotals>,
    sum: f64,
    count: f64,
}

impl<'a> ScoreTotals<'a> {
    pub(super) fn from_values(values: &'a Values) -> Self {
        let Values::Counts { aggregate, classes, counts } = values else {
            let sum = (0..values.len()).fold(0.0, |sum, index| sum + values.get_item_score(index));
            return Self { values, by_class: Vec::new(), sum, count: values.len() as f64 };
        };
        let mut by_class = vec![[0.0; 3]; classes.len()];
        for (class, amounts) in counts.iter().flatten().map(|counts| get_class_term(counts, *aggregate)) {
            add_amounts(&mut by_class[class], amounts);
        }
        let class_scores = by_class.iter().map(|&totals| score_class(totals, *aggregate));
        let (sum, count) = class_scores.fold((0.0, 0.0), |(sum, count), (score, weight)| (sum + score, count + weight));
        Self { values, by_class, sum, count }
    }

    /// Returns the score of all items except those at `item_indices`.
    pub(super) fn compute_score_without(&self, item_indices: &[usize]) -> f64 {
        let (mut sum, mut count) = (self.sum, self.count);
        if let Values::Counts { aggregate, counts, .. } = self.values {
            let removed_counts = item_indices.iter().flat_map(|&index| &counts[index]);
            for (class, amounts) in sum_by_class(removed_counts.map(|counts| get_class_term(counts, *aggregate))) {
                let mut remainder = self.by_class[class];
                add_amounts(&mut remainder, amounts.map(|amount| -amount));
                let [before, after] = [self.by_class[class], remainder].map(|totals| score_class(totals, *aggregate));
                sum += after.0 - before.0;
                count += after.1 - before.1;
            }
        } else {
            sum -= item_indices.iter().map(|&index| self.values.get_item_score(index)).sum::<f64>();
            count -= item_indices.len() as f64;
        }
        sum / count.max(1.0)
    }
}
