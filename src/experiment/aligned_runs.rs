//! The results of several runs, paired by item and converted to [`Outcomes`].

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::score_file::{ItemResult, ScoreFile, ScoreRow};
use crate::task::{Aggregate, Counts, Item, Measure, Outcomes, Values};
use crate::{Error, Result};

/// The ratios of two mean scores that are nearer to 100 than to 1 or 10,000 on a logarithmic scale.
const PERCENTAGE_RATIOS: Range<f64> = 10.0..1000.0;

/// The rows of runs that have the same items.
pub(super) struct AlignedRuns<'a> {
    items: Vec<Item>,
    /// Each run's rows, in the order of `items`.
    rows_by_run: Vec<Vec<&'a ScoreRow>>,
}

impl<'a> AlignedRuns<'a> {
    /// Orders the rows of all `runs` as in the first. `is_percent` is set if their scores were divided by 100.
    pub(super) fn new(runs: &[&'a ScoreFile], is_percent: bool) -> Result<Self> {
        let first = runs[0];
        let reference = runs.iter().copied().find(|run| run.rows[0].group.is_some()).unwrap_or(first);
        for &run in runs {
            run.rows.iter().try_for_each(|row| first.find_matching_row(row, run).map(drop))?;
        }
        let (mut items, mut rows_by_run) = (Vec::new(), vec![Vec::new(); runs.len()]);
        for first_row in &first.rows {
            let reference_row = reference.find_matching_row(first_row, first)?;
            for (&run, rows) in runs.iter().zip(&mut rows_by_run) {
                let row = run.find_matching_row(first_row, first)?;
                if let Some(conflict) = find_conflict(reference_row, row) {
                    let message = format!("item `{}` has {conflict} in {}", row.item, reference.origin);
                    return Err(Error::input(&run.origin, row.line, message));
                }
                rows.push(row);
            }
            items.push(Item { id: first_row.item.clone(), group: reference_row.group.clone() });
        }
        check_units(runs, is_percent)?;
        Ok(Self { items, rows_by_run })
    }

    /// Returns the distinct gold labels in ascending order.
    pub(super) fn list_gold_labels(&self) -> Vec<&'a str> {
        sort_distinct(self.rows_by_run[0].iter().filter_map(|row| match &row.result {
            ItemResult::Labels { gold, .. } => Some(gold.as_str()),
            _ => None,
        }))
    }

    /// Returns every class that is gold, predicted or counted, in ascending order.
    pub(super) fn list_classes(&self) -> Vec<&'a str> {
        sort_distinct(self.rows_by_run.iter().flatten().flat_map(|row| {
            let (labels, counts) = match &row.result {
                ItemResult::Score(_) => (None, &[][..]),
                ItemResult::Labels { gold, predicted } => (Some([gold, predicted]), &[][..]),
                ItemResult::Counts(counts) => (None, &counts[..]),
            };
            labels.into_iter().flatten().chain(counts.iter().map(|(class, _)| class)).map(String::as_str)
        }))
    }

    /// Returns each run's outcomes on `metric`. A label that is not among the sorted `classes` counts as the last.
    pub(super) fn build_outcomes(&self, metric: &str, classes: &[&str]) -> Vec<Outcomes> {
        let find_class = |label: &String| classes.binary_search(&label.as_str()).unwrap_or(classes.len() - 1);
        let get_counts = |row: &&ScoreRow| match &row.result {
            ItemResult::Score(_) => Vec::new(),
            ItemResult::Labels { gold, predicted } => {
                Counts::from_labels(&[find_class(gold)], &[find_class(predicted)])
            }
            ItemResult::Counts(counts) => (counts.iter())
                .map(|&(ref label, [true_positives, false_positives, false_negatives])| Counts {
                    class: find_class(label),
                    true_positives,
                    false_positives,
                    false_negatives,
                })
                .collect(),
        };
        let aggregate = parse_aggregate(metric).filter(|_| !classes.is_empty());
        let is_binary = self.rows_by_run.iter().flatten().all(|row| [0.0, 1.0].contains(&get_score(row)));
        let build_values = |rows: &Vec<&ScoreRow>| match aggregate {
            Some(aggregate) => Values::Counts {
                aggregate,
                classes: classes.iter().map(|&class| class.to_owned()).collect(),
                counts: rows.iter().map(get_counts).collect(),
            },
            None if is_binary => Values::Correct(rows.iter().map(|row| get_score(row) == 1.0).collect()),
            None => Values::Scores(rows.iter().map(|row| get_score(row)).collect()),
        };
        self.rows_by_run.iter().map(|rows| Outcomes { items: self.items.clone(), values: build_values(rows) }).collect()
    }
}

/// Returns the score of `row`. With labels or counts, it is 1 if there is no error and 0 otherwise.
fn get_score(row: &ScoreRow) -> f64 {
    match &row.result {
        ItemResult::Score(score) => *score,
        ItemResult::Labels { gold, predicted } => f64::from(gold == predicted),
        ItemResult::Counts(counts) => f64::from(counts.iter().all(|(_, counts)| counts[1..] == [0, 0])),
    }
}

/// Parses a metric name such as `macro-f1`.
pub(super) fn parse_aggregate(metric: &str) -> Option<Aggregate> {
    let (average, measure) = metric.split_once('-')?;
    let measure = match measure {
        "f1" => Measure::F1,
        "precision" => Measure::Precision,
        "recall" => Measure::Recall,
        _ => return None,
    };
    match average {
        "micro" => Some(Aggregate::Micro(measure)),
        "macro" => Some(Aggregate::Macro(measure)),
        _ => None,
    }
}

fn sort_distinct<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut labels: Vec<&str> = labels.collect::<FxHashSet<_>>().into_iter().collect();
    labels.sort_unstable();
    labels
}

/// Describes how `row` contradicts `reference`, which is another run's row for the same item.
fn find_conflict(reference: &ScoreRow, row: &ScoreRow) -> Option<String> {
    let [reference_kind, kind] = [reference, row].map(|row| match row.result {
        ItemResult::Score(_) => "a score",
        ItemResult::Labels { .. } => "labels",
        ItemResult::Counts(_) => "counts",
    });
    match (&reference.result, &row.result) {
        _ if kind != reference_kind => Some(format!("{kind} here but {reference_kind}")),
        (ItemResult::Labels { gold, .. }, ItemResult::Labels { gold: other, .. }) if gold != other => {
            Some("a different gold label".to_owned())
        }
        _ => (row.group.is_some() && row.group != reference.group).then(|| "a different group".to_owned()),
    }
}

/// Fails if one of `runs` has fractions and another has percentages.
fn check_units(runs: &[&ScoreFile], is_percent: bool) -> Result<()> {
    let scale = if is_percent { 100.0 } else { 1.0 };
    let (mut fraction_runs, mut percentage_runs) = (Vec::new(), Vec::new());
    for &run in runs {
        let scores = run.rows.iter().map(|row| scale * get_score(row));
        let mean = scores.clone().sum::<f64>() / run.rows.len() as f64;
        if scores.clone().all(|score| (0.0..=1.0).contains(&score)) {
            fraction_runs.push((run, mean));
        } else if scores.clone().all(|score| (0.0..=100.0).contains(&score)) {
            percentage_runs.push((run, mean));
        }
    }
    for (fractions, fraction_mean) in fraction_runs {
        let is_scaled = |(_, mean): &&(_, f64)| PERCENTAGE_RATIOS.contains(&(mean / fraction_mean));
        if let Some((percentages, mean)) = percentage_runs.iter().find(is_scaled) {
            let message = format!(
                "the scores look like percentages (mean {mean:.1}), but those of {} look like fractions (mean \
                 {fraction_mean:.3}); convert one to the unit of the other. If they do share a unit, multiply both by 1000",
                fractions.origin
            );
            return Err(Error::input(&percentages.origin, None, message));
        }
    }
    Ok(())
}
