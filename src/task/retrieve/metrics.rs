//! Ranking metrics for binary relevance.

use crate::{Error, Result};

/// The common metrics. [`parse_name`] accepts any cut-off.
pub(super) const METRIC_NAMES: &[&str] = &[
    "mrr",
    "ndcg@10",
    "map",
    "recall@1",
    "recall@5",
    "recall@10",
    "recall@20",
    "recall@100",
    "hit@1",
    "hit@5",
    "hit@10",
];

/// Returns the standard spelling of `mrr`, `map`, or of `mrr`, `map`, `ndcg`, `recall` or `hit` followed by `@K`.
pub(super) fn parse_name(name: &str) -> Result<String> {
    let lowercase = name.to_ascii_lowercase();
    match lowercase.split_once('@').map(|(measure, cutoff)| (measure, cutoff.parse::<usize>())) {
        None if METRIC_NAMES.contains(&&*lowercase) => Ok(lowercase),
        Some((measure @ ("mrr" | "map" | "ndcg" | "recall" | "hit"), Ok(cutoff @ 1..))) => {
            Ok(format!("{measure}@{cutoff}"))
        }
        _ => Err(Error::unknown("metric", name, METRIC_NAMES)),
    }
}

/// Computes `metric`, in the spelling of [`parse_name`], for a query with `relevant_count` relevant passages. `ranks`
/// has the ascending 1-based ranks of those that were retrieved.
pub(super) fn compute_metric(metric: &str, ranks: &[usize], relevant_count: usize) -> f64 {
    let (name, cutoff) = metric.split_once('@').map_or((metric, usize::MAX), |(name, cutoff)| {
        (name, cutoff.parse().expect("parse_name validated the cutoff"))
    });
    let ranks = &ranks[..ranks.partition_point(|&rank| rank <= cutoff)];
    let gain = |rank: usize| 1.0 / (rank as f64 + 1.0).log2();
    match name {
        _ if ranks.is_empty() => 0.0,
        "mrr" => 1.0 / ranks[0] as f64,
        "ndcg" => {
            ranks.iter().copied().map(gain).sum::<f64>() / (1..=relevant_count.min(cutoff)).map(gain).sum::<f64>()
        }
        "map" => {
            ranks.iter().zip(1..).map(|(&rank, hit_count)| f64::from(hit_count) / rank as f64).sum::<f64>()
                / relevant_count as f64
        }
        "recall" => ranks.len() as f64 / relevant_count as f64,
        "hit" => 1.0,
        _ => unreachable!("metrics are checked against the declaration"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ndcg_and_average_precision_match_scikit_learn() {
        let (few, many) = (vec![2, 5, 12], (3..=16).collect::<Vec<_>>());
        for (ranks, ndcg, map) in [(few, 0.477_623_703_5, 0.383_333_333_3), (many, 0.641_045_789_8, 0.731_324_429_5)] {
            assert!((compute_metric("ndcg@10", &ranks, ranks.len()) - ndcg).abs() < 1e-9);
            assert!((compute_metric("map", &ranks, ranks.len()) - map).abs() < 1e-9);
        }
    }

    #[test]
    fn parse_name_accepts_any_positive_cutoff() {
        assert_eq!(parse_name("MRR@03").unwrap(), "mrr@3");
        assert_eq!([compute_metric("mrr@3", &[3], 1), compute_metric("mrr@2", &[3], 1)], [1.0 / 3.0, 0.0]);
        assert!(["recall@0", "recall", "hit@-1", "f1@5"].iter().all(|name| parse_name(name).is_err()));
    }

    #[test]
    fn compute_metric_with_unretrieved_passage_lowers_only_recall() {
        let scores = ["mrr", "recall@1", "recall@5", "recall@100", "hit@1", "hit@5"]
            .map(|name| compute_metric(name, &[2, 5, 12], 4));
        assert_eq!(scores, [0.5, 0.0, 0.5, 0.75, 0.0, 1.0]);
        assert!(
            METRIC_NAMES.iter().all(|name| compute_metric(name, &[], 1) == 0.0 && compute_metric(name, &[1], 1) == 1.0)
        );
    }
}
