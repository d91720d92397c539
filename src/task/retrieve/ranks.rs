//! Computes the ranks of a query's relevant passages.

use std::cmp::Ordering;
use std::ops::Range;

use super::index::Postings;
use crate::document::Word;

/// Ranks passages for one query at a time, reusing its score buffers.
pub(super) struct PassageRanker<'a> {
    postings: &'a Postings,
    scores: Vec<f64>,
    matched_passages: Vec<usize>,
}

impl<'a> PassageRanker<'a> {
    pub(super) fn new(postings: &'a Postings, passage_count: usize) -> Self {
        Self { postings, scores: vec![0.0; passage_count], matched_passages: Vec::new() }
    }

    /// Searches `scope` for `terms`, and returns the ascending 1-based ranks of the `relevant` passages that match.
    /// Ties are broken by passage index.
    pub(super) fn compute_ranks(
        &mut self,
        terms: &[Word],
        scope: &[Range<usize>],
        relevant: impl Iterator<Item = usize>,
    ) -> Vec<usize> {
        let Self { postings, scores, matched_passages } = self;
        matched_passages.drain(..).for_each(|passage| scores[passage] = 0.0);
        for postings in terms.iter().map(|term| &postings[term]) {
            let find_lower_bound = |end: usize| postings.partition_point(|&(passage, _)| (passage as usize) < end);
            for &(passage, score) in
                scope.iter().flat_map(|range| &postings[find_lower_bound(range.start)..find_lower_bound(range.end)])
            {
                let total = &mut scores[passage as usize];
                matched_passages.extend((*total == 0.0 && score > 0.0).then_some(passage as usize));
                *total += f64::from(score);
            }
        }
        let compare_passages =
            |left: usize, right: usize| scores[right].total_cmp(&scores[left]).then(left.cmp(&right));
        let mut relevant: Vec<usize> = relevant.filter(|&passage| scores[passage] > 0.0).collect();
        relevant.sort_by(|&left, &right| compare_passages(left, right));
        // A binary search among the few relevant passages is cheaper than sorting all matches.
        let mut ranks = vec![0; relevant.len() + 1];
        for &passage in matched_passages.iter() {
            ranks[relevant
                .partition_point(|&relevant_passage| compare_passages(relevant_passage, passage) == Ordering::Less)] +=
                1;
        }
        (1..ranks.len()).for_each(|index| ranks[index] += ranks[index - 1]);
        ranks.pop();
        ranks
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::document::Words;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

        #[test]
        fn compute_ranks_matches_stable_sort(passages in prop::collection::vec((0..4_u8, any::<bool>()), 0..30)) {
            let term = Words::default().intern("otter");
            let mut matched_passages: Vec<(u32, f32)> = (0..).zip(&passages).map(|(index, passage)| (index, f32::from(passage.0))).collect();
            matched_passages.retain(|&(_, score)| score > 0.0);
            let postings = Postings::from_iter([(term, matched_passages.clone())]);
            matched_passages.sort_by(|left, right| right.1.total_cmp(&left.1));
            let sorted: Vec<usize> = (1..).zip(matched_passages).filter(|(_, (index, _))| passages[*index as usize].1).map(|(rank, _)| rank).collect();

            let mut ranker = PassageRanker::new(&postings, passages.len());
            for _ in 0..2 {
                let relevant = (0..passages.len()).filter(|&index| passages[index].1);
                prop_assert_eq!(&ranker.compute_ranks(&[term], &[0..passages.len() / 2, passages.len() / 2..passages.len()], relevant), &sorted);
            }
        }
    }
}
