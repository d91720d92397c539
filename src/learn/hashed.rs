//! A linear model over hashed features, small enough to embed.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::linear::LinearTrainer;
use super::sparse::SparseMatrix;

/// A feature's hash and its value.
pub(crate) type HashedFeature = (u64, f32);

/// Weights are integer multiples of this step, which makes scores exact and files small.
const QUANTISATION_STEP: f32 = 1.0 / 512.0;

/// A linear classifier whose score is positive for the positive class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct HashedLinearModel {
    /// The sorted feature hashes. 32 bits suffice to distinguish this many features.
    features: Vec<u32>,
    weights: Vec<i16>,
    bias: f32,
}

impl HashedLinearModel {
    /// Trains on `examples`, each a feature list and a label. The values of a repeated feature are summed.
    pub(crate) fn fit<R: IntoIterator<Item = HashedFeature>>(
        trainer: LinearTrainer,
        examples: impl IntoIterator<Item = (R, bool)>,
    ) -> Self {
        let (mut columns, mut rows, mut positive) = (FxHashMap::default(), SparseMatrix::new(0), Vec::new());
        let mut entries = Vec::new();
        for (features, is_positive) in examples {
            entries.clear();
            for (feature, value) in features {
                let next = columns.len() as u32;
                entries.push((*columns.entry(feature as u32).or_insert(next), value));
            }
            entries.sort_by_key(|entry| entry.0);
            let summed = entries.chunk_by(|lhs, rhs| lhs.0 == rhs.0);
            rows.grow_columns(columns.len());
            rows.push(summed.map(|duplicates| (duplicates[0].0, duplicates.iter().map(|entry| entry.1).sum())));
            positive.push(is_positive);
        }
        let plane = trainer.fit(&rows, &positive);
        let quantise = |column: u32| (plane.weights[column as usize] as f32 / QUANTISATION_STEP).round() as i16;
        Self::new(columns.into_iter().map(|(feature, column)| (feature, quantise(column))).collect(), plane.bias as f32)
    }

    /// Keeps only the `max_count` weights of the largest magnitude.
    pub(crate) fn prune_weights(self, max_count: usize) -> Self {
        let mut kept: Vec<(u32, i16)> = self.features.into_iter().zip(self.weights).collect();
        kept.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight.unsigned_abs()));
        kept.truncate(max_count);
        Self::new(kept, self.bias)
    }

    fn new(mut weights: Vec<(u32, i16)>, bias: f32) -> Self {
        weights.retain(|&(_, weight)| weight != 0);
        weights.sort();
        let (features, weights) = weights.into_iter().unzip();
        Self { features, weights, bias }
    }

    /// Returns the score of the example with `features`.
    pub(crate) fn compute_score(&self, features: impl IntoIterator<Item = HashedFeature>) -> f32 {
        let weight = |feature: u64| self.weights.get(self.features.binary_search(&(feature as u32)).ok()?).copied();
        let terms = features.into_iter().filter_map(|(feature, value)| Some(value * f32::from(weight(feature)?)));
        QUANTISATION_STEP * terms.sum::<f32>() + self.bias
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::linear::LossFunction;

    /// By symmetry the bias is 0, and w²/2 + 2(1 - w)² has its minimum at 0.8.
    #[test]
    fn fit_with_repeated_feature_matches_analytic_weight() {
        let examples = [(vec![(7, 0.5), (7, 0.5)], true), (vec![(7, -1.0)], false)];
        let model = HashedLinearModel::fit(LinearTrainer::new(LossFunction::SquaredHinge, 1.0, 0), examples);
        assert!(
            (model.compute_score([(7, 1.0), (8, 1.0)]) - 0.8).abs() < 0.01 && model.compute_score([]).abs() < 0.01,
            "{model:?}"
        );
    }
}
