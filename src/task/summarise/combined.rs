//! Sentence ranking by terms, position and length (Edmundson 1969), with a redundancy penalty (Carbonell and Goldstein
//! 1998).

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::sentence_scores::SentenceScores;

/// The weight of each sentence feature, relative to a term score of 1 for an average sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SentenceWeights {
    /// Divided by the square root of the 1-based sentence index.
    pub(super) position: f64,
    /// Multiplied by the sentence's term count relative to the mean, capped at 1.
    pub(super) length: f64,
    /// Multiplied by the fraction of the sentence's terms that the summary already covers, and subtracted.
    pub(super) redundancy: f64,
}

impl SentenceWeights {
    /// The optimum of a grid search on the dev split of duc-ctr. A test repeats the search.
    pub(super) const TUNED: Self = Self { position: 8.0, length: 2.0, redundancy: 1.0 };

    /// Returns the sentence indices in greedy selection order. Ties are broken by position.
    pub(super) fn rank_sentences(
        self,
        SentenceScores { scores, terms, vocabulary_size: distinct }: &SentenceScores,
    ) -> Vec<usize> {
        let count = scores.len() as f64;
        let relative = |value: f64, total: f64| if total > 0.0 { value * count / total } else { 0.0 };
        let (score_sum, term_total) = (scores.iter().sum(), terms.iter().map(Vec::len).sum::<usize>() as f64);
        let compute_priority = |sentence: usize, covered: &[bool]| {
            let (terms, length) = (&terms[sentence], terms[sentence].len() as f64);
            let repeated = terms.iter().filter(|&&term| covered[term]).count() as f64;
            SentencePriority(
                relative(scores[sentence], score_sum)
                    + self.position / ((sentence + 1) as f64).sqrt()
                    + self.length * relative(length, term_total).min(1.0)
                    - self.redundancy * if terms.is_empty() { 1.0 } else { repeated / length },
            )
        };

        let (mut covered, mut order) = (vec![false; *distinct], Vec::with_capacity(scores.len()));
        let mut queue: BinaryHeap<_> =
            (0..scores.len()).map(|index| (compute_priority(index, &covered), Reverse(index))).collect();
        // Priorities only decrease, so the top entry is the maximum if its priority is up to date.
        while let Some((cached_priority, Reverse(sentence))) = queue.pop() {
            let current = compute_priority(sentence, &covered);
            if current < cached_priority {
                queue.push((current, Reverse(sentence)));
            } else {
                terms[sentence].iter().for_each(|&term| covered[term] = true);
                order.push(sentence);
            }
        }
        order
    }
}

#[derive(PartialEq)]
struct SentencePriority(f64);

impl Eq for SentencePriority {}

impl Ord for SentencePriority {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for SentencePriority {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::super::rank::{DocumentFrequencies, score_sentences};
    use super::super::{SummarisationTask, compute_outcomes};
    use super::*;
    use crate::analyse::analyse_all;
    use crate::corpus::Store;
    use crate::document::Depth;
    use crate::inject::Injected;
    use crate::task::{Settings, Task, Trial};

    const ZERO_WEIGHTS: SentenceWeights = SentenceWeights { position: 0.0, length: 0.0, redundancy: 0.0 };

    #[test]
    fn rank_sentences_with_each_weight_gives_expected_order() {
        // Relative scores 0.4, 1.4, 1.2 and 1; relative lengths 1, 1, 1 and 0.5.
        let terms = vec![vec![0, 1, 2], vec![3, 4], vec![3, 4], vec![5]];
        let scored = SentenceScores { scores: vec![2.0, 7.0, 6.0, 5.0], terms, vocabulary_size: 6 };
        assert_eq!(ZERO_WEIGHTS.rank_sentences(&scored), [1, 2, 3, 0]);
        assert_eq!(SentenceWeights { position: 4.0, ..ZERO_WEIGHTS }.rank_sentences(&scored), [0, 1, 2, 3]);
        assert_eq!(SentenceWeights { length: 2.0, ..ZERO_WEIGHTS }.rank_sentences(&scored), [1, 2, 0, 3]);
        assert_eq!(SentenceWeights { redundancy: 1.0, ..ZERO_WEIGHTS }.rank_sentences(&scored), [1, 3, 0, 2]);
    }

    #[test]
    #[ignore = "needs duc-ctr"]
    fn tuned_weights_maximise_dev_split_score() {
        let records = Store::from_env().unwrap().load("duc-ctr:dev").unwrap().records;
        let documents = analyse_all(
            &Default::default(),
            &records.iter().map(|entry| &entry.source).collect::<Vec<_>>(),
            Depth::Tokens,
        )
        .unwrap();
        let arm: Vec<_> = documents.iter().map(Injected::without_chains).collect();
        let collection = DocumentFrequencies::from_documents(&arm);
        let scored =
            [None, Some(&collection)].map(|idf| Vec::from_iter(arm.iter().map(|entry| score_sentences(entry, idf))));
        let defaults = SummarisationTask.settings().into_iter().filter(|setting| setting.key != "weighting");
        let values = defaults.map(|entry| (entry.key, entry.defaults.iter().map(ToString::to_string).collect()));
        let grid = Settings::build_grid(&values.collect::<Vec<_>>());
        let compute_total_score = |weights: SentenceWeights| -> f64 {
            let run = |scored: &Vec<SentenceScores>, settings| {
                let metrics = &["f1", "rouge1", "rouge2"];
                let trial = Trial {
                    repeat_index: 0,
                    records: &records,
                    classes: &[],
                    documents: &documents,
                    settings,
                    metrics,
                    seed: 0,
                    context: &crate::Context::default(),
                };
                compute_outcomes(&trial, |index| vec![weights.rank_sentences(&scored[index])]).unwrap()
            };
            let runs = scored.iter().flat_map(|scored| grid.iter().flat_map(move |settings| run(scored, settings)));
            runs.map(|outcomes| crate::stats::compute_score(&outcomes.values)).sum()
        };
        let mut grid_scores = Vec::new();
        for position in [0.0, 1.0, 2.0, 4.0, 8.0, 16.0] {
            for length in [0.0, 1.0, 2.0] {
                let weights = [0.0, 1.0, 2.0, 4.0].map(|redundancy| SentenceWeights { position, length, redundancy });
                grid_scores.extend(weights.map(|weights| (compute_total_score(weights), weights)));
            }
        }
        grid_scores.sort_by(|left, right| right.0.total_cmp(&left.0));
        assert_eq!(grid_scores[0].1, SentenceWeights::TUNED, "{:?}", &grid_scores[..12]);
    }
}
