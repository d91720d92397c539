//! The B-cubed reward of each choice of one mention's antecedent, with all other links fixed.

use rustc_hash::FxHashMap;

/// The number of mentions on each side that are scored, which keeps training time linear in document length.
const WINDOW_RADIUS: usize = 400;

/// The sufficient statistics of one cluster for B-cubed.
#[derive(Clone, Copy, Default)]
struct ClusterSums {
    size: f32,
    /// Summed over gold chains: the squared overlap, and the squared overlap divided by the chain's size.
    squares: f32,
    recall: f32,
}

impl ClusterSums {
    /// Returns the precision sum, the recall sum and the size. All are zero for a singleton, which is not output.
    fn compute_totals(self) -> [f32; 3] {
        if self.size > 1.0 { [self.squares / self.size, self.recall, self.size] } else { [0.0; 3] }
    }
}

/// Returns the B-cubed F1 for linking `mention` to the null antecedent, and then to each of `candidates`. Each is
/// multiplied by the number of gold mentions, so that one error has a similar cost in any document.
pub(super) fn compute_rewards(
    link: impl Fn(usize) -> Option<usize>,
    gold: &[Option<u32>],
    mention: usize,
    candidates: &[usize],
) -> Vec<f32> {
    let start = candidates
        .iter()
        .copied()
        .fold(mention.saturating_sub(WINDOW_RADIUS), usize::min)
        .max(mention.saturating_sub(4 * WINDOW_RADIUS));
    let window = start..gold.len().min(mention + WINDOW_RADIUS);
    let mut roots: Vec<usize> = Vec::with_capacity(window.len());
    let mut clusters = vec![ClusterSums::default(); window.len()];
    let (mut shared, mut sizes) = (FxHashMap::<(usize, u32), f32>::default(), FxHashMap::<u32, f32>::default());
    for index in window {
        let root = link(index)
            .filter(|&antecedent| index != mention && antecedent >= start)
            .map_or(index - start, |antecedent| roots[antecedent - start]);
        roots.push(root);
        clusters[root].size += 1.0;
        if let Some(chain) = gold[index] {
            *shared.entry((root, chain)).or_default() += 1.0;
            *sizes.entry(chain).or_default() += 1.0;
        }
    }
    for (&(root, chain), &count) in &shared {
        clusters[root].squares += count * count;
        clusters[root].recall += count * count / sizes[&chain];
    }
    let add = |lhs: [f32; 3], rhs: [f32; 3], sign: f32| [0, 1, 2].map(|index| lhs[index] + sign * rhs[index]);
    let totals = clusters.iter().fold([0.0; 3], |totals, cluster| add(totals, cluster.compute_totals(), 1.0));
    let key_size = sizes.values().sum::<f32>().max(1.0);
    let reward = |[precision, recall, size]: [f32; 3]| {
        let (precision, recall) = (precision / size.max(1.0), recall / key_size);
        key_size * 2.0 * precision * recall / (precision + recall).max(1e-9)
    };
    let mention_root = mention - start;
    let mention_chains: Vec<(u32, f32)> =
        shared.iter().filter(|(key, _)| key.0 == mention_root).map(|(key, &count)| (key.1, count)).collect();
    let merged_reward = |&candidate: &usize| {
        let Some(root) = candidate.checked_sub(start).map(|index| roots[index]) else { return reward(totals) };
        let (lhs, rhs) = (clusters[mention_root], clusters[root]);
        let mut merged = ClusterSums {
            size: lhs.size + rhs.size,
            squares: lhs.squares + rhs.squares,
            recall: lhs.recall + rhs.recall,
        };
        for &(chain, count) in &mention_chains {
            let cross = 2.0 * count * shared.get(&(root, chain)).unwrap_or(&0.0);
            merged.squares += cross;
            merged.recall += cross / sizes[&chain];
        }
        reward(add(
            add(add(totals, lhs.compute_totals(), -1.0), rhs.compute_totals(), -1.0),
            merged.compute_totals(),
            1.0,
        ))
    };
    [reward(totals)].into_iter().chain(candidates.iter().map(merged_reward)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::document::{Chains, Mention, Span};
    use crate::score::{Counts, Metric};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn compute_rewards_matches_b_cubed_scorer(
            gold in prop::collection::vec(prop::option::of(0..3u32), 9),
            steps in prop::collection::vec(0..4usize, 9),
            mention in 0..9usize,
        ) {
            let link = |index: usize| index.checked_sub(steps[index]).filter(|&antecedent| antecedent < index);
            let mentions: Vec<Mention> = (0..9).map(|index| Span::new(index, index + 1).into()).collect();
            let key = Chains::new((0..3).map(|chain| (0..9).filter(|&index| gold[index] == Some(chain)).map(|index| mentions[index]).collect::<Vec<_>>()));
            let candidates: Vec<usize> = (0..mention).collect();
            let options = [None].into_iter().chain((0..mention).map(Some));
            for (option, reward) in options.zip(compute_rewards(link, &gold, mention, &candidates)) {
                let links = (0..9).filter_map(|index| Some((index, if index == mention { option } else { link(index) }?)));
                let f1 = Counts::of(&key, &Chains::from_links(&mentions, links)).score(Metric::Bcub).f1;
                prop_assert!((f64::from(reward) - f1 * gold.iter().flatten().count() as f64).abs() < 1e-4);
            }
        }
    }
}
