//! Decodes the highest-scoring projective tree with a single root (Eisner 1996).

use crate::learn::neural::vectorised;

/// The decoder's tables. Each stores a span at `[head][other end]`; `complete_transposed` stores the scores of
/// `complete` at `[other end][head]`, so that every sum reads two contiguous rows.
#[derive(Default)]
pub(super) struct EisnerChart {
    complete: Vec<i32>,
    complete_transposed: Vec<i32>,
    incomplete: Vec<i32>,
    heads: Vec<usize>,
    pending: Vec<(usize, usize)>,
}

impl EisnerChart {
    /// Returns the head of each word, given `arcs`, the score of every head for every dependent. A root is its own
    /// head.
    pub(super) fn decode_best_tree(&mut self, arcs: &[i32], length: usize) -> &[usize] {
        self.heads.clear();
        self.heads.extend(arcs.chunks_exact(length).map(|scores| find_argmax(0..length, |head| scores[head])));
        // Fast path: the highest-scoring heads usually form a projective tree already.
        if !is_projective_tree(&self.heads) {
            for table in [&mut self.complete, &mut self.complete_transposed, &mut self.incomplete] {
                table.clear();
                table.resize(length * length, 0);
            }
            fill_chart(arcs, length, &mut self.complete, &mut self.complete_transposed, &mut self.incomplete);
            self.backtrack_heads(arcs, length);
        }
        &self.heads
    }

    /// Sets `heads` by backtracking through the filled tables.
    fn backtrack_heads(&mut self, arcs: &[i32], length: usize) {
        let complete = |head: usize, end: usize| self.complete[head * length + end];
        let root =
            find_argmax(0..length, |root| complete(root, 0) + complete(root, length - 1) + arcs[root * length + root]);
        self.heads[root] = root;
        self.pending.extend([(root, 0), (root, length - 1)]);
        while let Some((head, end)) = self.pending.pop() {
            if head == end {
                continue;
            }
            let candidates = if head < end { head + 1..end + 1 } else { end..head };
            let dependent = find_argmax(candidates, |word| self.incomplete[head * length + word] + complete(word, end));
            self.heads[dependent] = head;
            let (left_index, right_index) = (head.min(dependent), head.max(dependent));
            let split = find_argmax(left_index..right_index, |split| {
                complete(left_index, split) + complete(right_index, split + 1)
            });
            self.pending.extend([(dependent, end), (left_index, split), (right_index, split + 1)]);
        }
    }
}

/// Returns the first of `options` with the highest `score`.
fn find_argmax(options: std::ops::Range<usize>, score: impl Fn(usize) -> i32) -> usize {
    options.rev().max_by_key(|&option| score(option)).expect("`options` is not empty")
}

#[inline(always)]
fn compute_max_pairwise_sum(first: &[i32], second: &[i32]) -> i32 {
    first.iter().zip(second).fold(i32::MIN, |best, (first, second)| best.max(first.wrapping_add(*second)))
}

vectorised! {
    fn fill_chart(arcs: &[i32], length: usize, complete: &mut [i32], complete_transposed: &mut [i32], incomplete: &mut [i32]) {
        for width in 1..length {
            for left_index in 0..length - width {
                let right_index = left_index + width;
                let (left_row, right_row) = (left_index * length, right_index * length);
                let joined = compute_max_pairwise_sum(&complete[left_row + left_index..][..width], &complete[right_row + left_index + 1..][..width]);
                incomplete[left_row + right_index] = joined + arcs[right_row + left_index];
                incomplete[right_row + left_index] = joined + arcs[left_row + right_index];
                let rightward = compute_max_pairwise_sum(&incomplete[left_row + left_index + 1..][..width], &complete_transposed[right_row + left_index + 1..][..width]);
                let leftward = compute_max_pairwise_sum(&incomplete[right_row + left_index..][..width], &complete_transposed[left_row + left_index..][..width]);
                (complete[left_row + right_index], complete_transposed[right_row + left_index]) = (rightward, rightward);
                (complete[right_row + left_index], complete_transposed[left_row + right_index]) = (leftward, leftward);
            }
        }
    }
}

fn is_projective_tree(heads: &[usize]) -> bool {
    let mut roots = (0..heads.len()).filter(|&word| heads[word] == word);
    let (Some(root), None) = (roots.next(), roots.next()) else { return false };
    heads.iter().enumerate().all(|(word, &head)| {
        let (left_index, right_index) = (word.min(head), word.max(head));
        let mut ancestors = std::iter::successors(Some(word), |&word| Some(heads[word])).take(heads.len());
        ancestors.any(|word| word == root)
            && (left_index + 1..right_index)
                .all(|inner| inner != root && (left_index..=right_index).contains(&heads[inner]))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Tests the definition directly: there is one root, and a head dominates every word between it and its dependent.
    fn is_tree_by_definition(heads: &[usize]) -> bool {
        let ancestors = |word: usize| std::iter::successors(Some(word), |&word| Some(heads[word])).take(heads.len());
        let root = ancestors(0).last().unwrap();
        heads[root] == root
            && (0..heads.len()).all(|word| {
                let mut between = word.min(heads[word])..word.max(heads[word]);
                ancestors(word).any(|ancestor| ancestor == root)
                    && between.all(|other| ancestors(other).any(|ancestor| ancestor == heads[word]))
            })
    }

    fn enumerate_head_assignments(length: usize) -> impl Iterator<Item = Vec<usize>> {
        let digits = move |code: usize| (0..length).map(|word| code / length.pow(word as u32) % length).collect();
        (0..length.pow(length as u32)).map(digits)
    }

    #[test]
    fn is_projective_tree_matches_definition() {
        for heads in (1..=6).flat_map(enumerate_head_assignments) {
            assert_eq!(is_projective_tree(&heads), is_tree_by_definition(&heads), "{heads:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn decode_best_tree_matches_exhaustive_search(length in 1..=5usize, arcs in prop::collection::vec(-50..50, 25)) {
            let arcs = &arcs[..length * length];
            let score = |heads: &[usize]| (0..length).map(|word| arcs[word * length + heads[word]]).sum::<i32>();
            let best = enumerate_head_assignments(length).filter(|heads| is_tree_by_definition(heads)).map(|heads| score(&heads)).max();
            let heads = EisnerChart::default().decode_best_tree(arcs, length).to_vec();
            prop_assert!(is_tree_by_definition(&heads));
            prop_assert_eq!(Some(score(&heads)), best);
        }
    }
}
