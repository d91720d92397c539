//! The leave-one-cluster-out jackknife, over groups or over cross-validation folds.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::student::Variance;
use crate::task::Item;

/// A partition of item indices.
pub(super) struct ItemPartition {
    members: Vec<Vec<usize>>,
    are_folds: bool,
}

impl ItemPartition {
    /// Partitions `items` by `group`. An item without a group is a cluster of its own.
    pub(super) fn from_groups(items: &[Item]) -> Self {
        Self { members: partition_indices(items.iter().map(|item| item.group.as_deref())), are_folds: false }
    }

    /// Partitions items by the fold in which each was tested.
    pub(super) fn from_folds(fold_indices: &[usize]) -> Self {
        Self { members: partition_indices(fold_indices.iter().map(Some)), are_folds: true }
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[usize]> {
        self.members.iter().map(Vec::as_slice)
    }

    /// Returns the jackknife variance of a statistic, given its value without any one cluster; `None` for one cluster.
    ///
    /// For a mean over k clusters of equal size this is s²/k, where s² is the variance of the cluster means.
    pub(super) fn estimate_variance(&self, compute_without: impl Fn(&[usize]) -> f64) -> Option<Variance> {
        if self.len() < 2 {
            return None;
        }
        let mut variance = Variance::from_samples(&self.iter().map(compute_without).collect::<Vec<_>>());
        variance.value *= (self.len() as f64 - 1.0).powi(2);
        variance.value *= self.compute_correction_factor();
        Some(variance)
    }

    /// Returns the factor by which shared training data inflates the variance, which is 1 for groups. For k folds, Nadeau
    /// and Bengio (2003) replace 1/k by 1/k + n_test/n_train, which is 1/k + 1/(k - 1).
    pub(super) fn compute_correction_factor(&self) -> f64 {
        let cluster_count = self.len() as f64;
        if self.are_folds { 1.0 + cluster_count / (cluster_count - 1.0) } else { 1.0 }
    }
}

/// Returns the indices of each distinct key, in order of first occurrence. Every `None` is distinct.
fn partition_indices<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>) -> Vec<Vec<usize>> {
    let mut members: Vec<Vec<usize>> = Vec::new();
    let mut cluster_indices = FxHashMap::default();
    for (index, key) in keys.enumerate() {
        let next_index = members.len();
        match members.get_mut(key.map_or(next_index, |key| *cluster_indices.entry(key).or_insert(next_index))) {
            Some(cluster) => cluster.push(index),
            None => members.push(vec![index]),
        }
    }
    members
}
