//! The mapping from sufficiently frequent features to the columns of a dense row.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::learn::frequency::count_by_frequency;

/// The size of a model with a quadratic kernel grows with the square of this limit.
const MAX_COLUMN_COUNT: usize = 300;

/// The hash of each column's feature, in ascending order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct FeatureColumns(Vec<u64>);

impl FeatureColumns {
    /// Selects the features that occur in at least `min_count` of `examples`.
    pub(super) fn from_examples(examples: impl Iterator<Item: Iterator<Item = (u64, f32)>>, min_count: usize) -> Self {
        let features = examples.flat_map(|example| example.map(|(feature, _)| feature).collect::<FxHashSet<u64>>());
        let frequent =
            count_by_frequency(features).into_iter().take(MAX_COLUMN_COUNT).filter(|&(_, count)| count >= min_count);
        let mut frequent: Vec<u64> = frequent.map(|(feature, _)| feature).collect();
        frequent.sort_unstable();
        Self(frequent)
    }

    /// Returns a dense row with the maximum value that `features` have for each column.
    pub(super) fn encode_row(&self, features: impl Iterator<Item = (u64, f32)>) -> Vec<f32> {
        let mut row = vec![0.0f32; self.0.len()];
        for (column, value) in
            features.filter_map(|(feature, value)| Some((self.0.binary_search(&feature).ok()?, value)))
        {
            row[column] = row[column].max(value);
        }
        row
    }
}
