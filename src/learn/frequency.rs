//! Frequency counts in a deterministic order.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Returns the distinct `items` with their counts, by descending count and then by ascending item.
pub(crate) fn count_by_frequency<T: Ord + Hash>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = FxHashMap::<T, usize>::default();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by(|lhs, rhs| rhs.1.cmp(&lhs.1).then_with(|| lhs.0.cmp(&rhs.0)));
    counts
}
