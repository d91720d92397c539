//! Cross-validation.

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::SeededRng;

/// A split of the examples into a training set and a test set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fold {
    /// The indices of the training examples.
    pub train: Vec<usize>,
    /// The indices of the test examples.
    pub test: Vec<usize>,
}

/// Partitions `groups` of examples into `fold_count` folds, or one fold per group if there are fewer groups. No group
/// is split, and the groups of each `stratum` are distributed evenly. The indices in each fold are ascending.
pub(crate) fn create_stratified_folds<K: Ord>(
    groups: &[Vec<usize>],
    stratum: impl Fn(&[usize]) -> K,
    fold_count: usize,
    seed: u64,
) -> Vec<Fold> {
    let mut order: Vec<&Vec<usize>> = groups.iter().collect();
    order.shuffle(&mut SeededRng::seed_from_u64(seed));
    order.sort_by_key(|group| stratum(group));
    assign_folds(&order, fold_count.min(groups.len()))
}

fn assign_folds(order: &[&Vec<usize>], fold_count: usize) -> Vec<Fold> {
    let assignments = order
        .iter()
        .enumerate()
        .flat_map(|(group_index, group)| group.iter().map(move |&example| (example, group_index % fold_count)));
    let mut assignments: Vec<(usize, usize)> = assignments.collect();
    assignments.sort_unstable();
    let fold = |fold| {
        let side = |held_out| {
            assignments.iter().filter(|example| (example.1 == fold) == held_out).map(|example| example.0).collect()
        };
        Fold { train: side(false), test: side(true) }
    };
    (0..fold_count).map(fold).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn stratified_folds_test_each_group_once_and_balance_strata(
            sizes in prop::collection::vec(1..4usize, 2..60), fold_count in 2..12usize, seed: u64,
        ) {
            let mut numbers = 0..;
            let groups: Vec<Vec<usize>> = sizes.iter().map(|&size| numbers.by_ref().take(size).collect()).collect();
            let folds = create_stratified_folds(&groups, |group| group[0] % 3, fold_count, seed);
            for group in &groups {
                let scoring = folds.iter().filter(|fold| group.iter().all(|example| fold.test.contains(example) && !fold.train.contains(example)));
                let training = folds.iter().filter(|fold| group.iter().all(|example| fold.train.contains(example) && !fold.test.contains(example)));
                prop_assert_eq!((scoring.count(), training.count()), (1, folds.len() - 1));
            }
            for stratum in 0..3 {
                let share = |fold: &Fold| groups.iter().filter(|group| group[0] % 3 == stratum && fold.test.contains(&group[0])).count();
                prop_assert!(folds.iter().map(share).max().unwrap() <= folds.iter().map(share).min().unwrap() + 1);
            }
        }
    }
}
