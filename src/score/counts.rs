//! The chain-level metrics, as Pradhan et al. (2014) define them for predicted mentions.

use std::array;
use std::iter::Sum;
use std::ops::Add;

use strum::{Display, EnumIter};

use super::assignment::compute_max_total_similarity;
use super::overlap::{KEY, OverlapCell, OverlapTable, RESPONSE};
use super::precision_recall::{PrecisionRecallCounts, Ratio, Score};
use crate::document::Chains;

/// A coreference metric. It displays as its JSON key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Metric {
    /// Vilain et al. (1995): the minimum number of links that connect each chain.
    Muc,
    /// B-cubed, Bagga and Baldwin (1998): the fraction of each mention's chain that is matched.
    Bcub,
    /// Luo (2005): the number of shared mentions under the optimal alignment of chains.
    Ceafm,
    /// Luo (2005): the similarity of chains under their optimal alignment.
    Ceafe,
    /// Recasens and Hovy (2011), as Luo et al. (2014) extend it: coreferent and non-coreferent pairs.
    Blanc,
    /// Moosavi and Strube (2016): the fraction of each chain's links that are matched, weighted by chain size.
    Lea,
    /// Mention detection.
    Mentions,
}

/// The index of BLANC's counts of non-coreferent pairs, which follow the counts of each [`Metric`].
const NON_COREFERENT_INDEX: usize = Metric::Mentions as usize + 1;

/// The numerators and denominators of every [`Metric`], for one document or summed over documents.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts([PrecisionRecallCounts; NON_COREFERENT_INDEX + 1]);

impl Counts {
    /// Compares `response` with `key` under the reference scorer's rules: mentions match by span, and singletons count.
    /// Use [`Protocol`](super::Protocol) for other rules.
    pub fn of(key: &Chains, response: &Chains) -> Self {
        Self::from_overlap(&OverlapTable::new(key, response))
    }

    pub(super) fn from_overlap(overlap: &OverlapTable) -> Self {
        let make_counts = |correct, get_denominator: &dyn Fn(usize) -> f64| {
            PrecisionRecallCounts::new(correct, get_denominator(KEY), get_denominator(RESPONSE))
        };
        let mentions = |side| overlap.count_mentions(side);
        let links = |side| overlap.sum_over_chains(side, count_pairs);
        let per_mention = |credit: fn(&OverlapTable, &OverlapCell, usize) -> f64| {
            let ratio = |side| Ratio {
                numerator: overlap.sum_over_cells(|cell| credit(overlap, cell, side)),
                denominator: mentions(side),
            };
            PrecisionRecallCounts { recall: ratio(KEY), precision: ratio(RESPONSE) }
        };
        let dice = |cell: &OverlapCell| {
            2.0 * cell.shared_count / (overlap.get_chain_size(cell, KEY) + overlap.get_chain_size(cell, RESPONSE))
        };
        let matched_count = overlap.sum_over_cells(|cell| cell.shared_count);
        let coreferent_count = overlap.sum_over_cells(|cell| count_pairs(cell.shared_count));
        let non_coreferent_count = count_pairs(matched_count)
            - count_links_among_matched(overlap, KEY)
            - count_links_among_matched(overlap, RESPONSE)
            + coreferent_count;
        Self([
            make_counts(matched_count - overlap.cells.len() as f64, &|side| {
                overlap.sum_over_chains(side, |size| size - 1.0)
            }),
            per_mention(|overlap, cell, side| {
                cell.shared_count * cell.shared_count / overlap.get_chain_size(cell, side)
            }),
            make_counts(compute_max_total_similarity(overlap, |cell| cell.shared_count), &mentions),
            make_counts(compute_max_total_similarity(overlap, dice), &|side| overlap.sizes[side].len() as f64),
            make_counts(coreferent_count, &links),
            per_mention(compute_lea_credit),
            make_counts(matched_count, &mentions),
            make_counts(non_coreferent_count, &|side| count_pairs(mentions(side)) - links(side)),
        ])
    }

    /// Returns the recall, precision and F1 of `metric`.
    pub fn score(&self, metric: Metric) -> Score {
        let (counts, non_coreferent) = (self.0[metric as usize], self.0[NON_COREFERENT_INDEX]);
        match metric {
            // BLANC omits a class of pairs that is absent from the key.
            Metric::Blanc if counts.recall.denominator == 0.0 => non_coreferent.compute_score(),
            Metric::Blanc if non_coreferent.recall.denominator > 0.0 => {
                let (coreferent_score, non_coreferent_score) = (counts.compute_score(), non_coreferent.compute_score());
                Score {
                    recall: coreferent_score.recall.midpoint(non_coreferent_score.recall),
                    precision: coreferent_score.precision.midpoint(non_coreferent_score.precision),
                    f1: coreferent_score.f1.midpoint(non_coreferent_score.f1),
                }
            }
            _ => counts.compute_score(),
        }
    }

    /// Returns the mean F1 of MUC, B-cubed and CEAF-e, as a fraction.
    pub fn conll(&self) -> f64 {
        [Metric::Muc, Metric::Bcub, Metric::Ceafe].map(|metric| self.score(metric).f1).iter().sum::<f64>() / 3.0
    }
}

fn count_pairs(size: f64) -> f64 {
    size * (size - 1.0).max(0.0) / 2.0
}

/// Counts the coreferent pairs on `side` among the mentions that occur in both key and response.
fn count_links_among_matched(overlap: &OverlapTable, side: usize) -> f64 {
    let mut matched_counts = vec![0.0; overlap.sizes[side].len()];
    overlap.cells.iter().for_each(|cell| matched_counts[cell.chains[side]] += cell.shared_count);
    matched_counts.into_iter().map(count_pairs).sum()
}

/// Returns the LEA numerator of `cell` on `side`. A singleton has one self-link, which only another singleton matches.
fn compute_lea_credit(overlap: &OverlapTable, cell: &OverlapCell, side: usize) -> f64 {
    match overlap.get_chain_size(cell, side) {
        1.0 => f64::from(overlap.get_chain_size(cell, KEY) == overlap.get_chain_size(cell, RESPONSE)),
        size => size * count_pairs(cell.shared_count) / count_pairs(size),
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] + other.0[index]))
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}
