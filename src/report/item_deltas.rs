//! The items whose scores changed most with resolution, and the links in their text.

use super::Comparison;
use crate::task::{Measure, Values};

/// The maximum number of gains, and of losses, listed for one comparison.
const MAX_ITEMS_PER_DIRECTION: usize = 3;

/// The scores of one item without and with resolution.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ItemDelta {
    /// The index of the item in the outcomes.
    pub(crate) item_index: usize,
    pub(super) without: f64,
    pub(super) with: f64,
}

/// The links that were injected into one item's text.
#[derive(Clone, Debug)]
pub(crate) struct ItemLinks {
    /// The index of the item in the outcomes.
    pub(crate) item_index: usize,
    /// The item's question or hypothesis, if any.
    pub(crate) prompt: Option<String>,
    /// The antecedents with the highest link counts.
    pub(crate) links: Vec<AntecedentLinks>,
    /// The total number of links, including those omitted from `links`.
    pub(crate) link_count: usize,
}

/// An antecedent, and the mentions that were linked to it.
#[derive(Clone, Debug)]
pub(crate) struct AntecedentLinks {
    pub(crate) antecedent: String,
    pub(crate) mention_count: usize,
    /// The first mention in its sentence: the preceding text, the mention, and the following text.
    pub(crate) example: [String; 3],
}

impl Comparison {
    /// Returns the largest gains and the largest losses, each by descending magnitude. Ties keep the item order.
    pub(crate) fn find_largest_deltas(&self) -> [Vec<ItemDelta>; 2] {
        let item_delta = |item_index| ItemDelta {
            item_index,
            without: compute_item_score(&self.without.values, item_index),
            with: compute_item_score(&self.with.values, item_index),
        };
        [1.0, -1.0].map(|sign: f64| {
            let signed_delta = |item_delta: &ItemDelta| sign * (item_delta.with - item_delta.without);
            let mut item_deltas: Vec<ItemDelta> = (0..self.with.items.len())
                .map(item_delta)
                .filter(|item_delta| signed_delta(item_delta) > 0.0)
                .collect();
            item_deltas.sort_by(|left, right| signed_delta(right).total_cmp(&signed_delta(left)));
            item_deltas.truncate(MAX_ITEMS_PER_DIRECTION);
            item_deltas
        })
    }
}

/// Returns the score of the item at `item_index`. For counts it is the item's F1, which reflects a partial gain.
fn compute_item_score(values: &Values, item_index: usize) -> f64 {
    let Values::Counts { counts, .. } = values else { return values.get_item_score(item_index) };
    let (mut true_positives, mut false_positives, mut false_negatives) = (0.0, 0.0, 0.0);
    for counts in &counts[item_index] {
        true_positives += f64::from(counts.true_positives);
        false_positives += f64::from(counts.false_positives);
        false_negatives += f64::from(counts.false_negatives);
    }
    if false_positives + false_negatives == 0.0 {
        1.0
    } else {
        Measure::F1.compute_score(true_positives, true_positives + false_positives, true_positives + false_negatives)
    }
}
