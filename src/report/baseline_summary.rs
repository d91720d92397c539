//! The clause of the conclusion that compares a gain with the placebo and the controls.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Report;
use super::contrast::{BaselineKind, Contrast};
use super::number_format::join_words;
use super::row::{ReportRow, RowKey};
use crate::stats::Verdict;

/// A default baseline. The placebos of all resolvers count as a single baseline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DefaultBaseline<'a> {
    Placebo,
    Control(&'a str),
}

type DefaultBaselineSet<'a> = BTreeSet<DefaultBaseline<'a>>;

/// The default contrasts of a set of rows.
struct ContrastSet<'a>(Vec<(DefaultBaseline<'a>, &'a Contrast)>);

impl<'a> ContrastSet<'a> {
    fn from_rows(report: &'a Report, rows: &[ReportRow]) -> Self {
        let keys: FxHashSet<RowKey> = rows.iter().map(|row| row.get_key()).collect();
        let contrasts = report.contrasts.iter().filter(|&contrast| keys.contains(&ReportRow::from(contrast).get_key()));
        let with_baseline = contrasts.filter_map(|contrast| match contrast.baseline_kind {
            BaselineKind::Placebo => Some((DefaultBaseline::Placebo, contrast)),
            BaselineKind::Control => Some((DefaultBaseline::Control(&contrast.baseline), contrast)),
            BaselineKind::Requested => None,
        });
        Self(with_baseline.collect())
    }

    /// Returns the baselines of which some contrast has a verdict that satisfies `predicate`.
    fn find_in_any_row(&self, predicate: impl Fn(Verdict) -> bool) -> DefaultBaselineSet<'a> {
        self.0
            .iter()
            .filter(|(_, contrast)| predicate(contrast.effect.verdict))
            .map(|(baseline, _)| *baseline)
            .collect()
    }

    /// Returns the baselines of which every contrast has a verdict that satisfies `predicate`.
    fn find_in_every_row(&self, predicate: impl Fn(Verdict) -> bool) -> DefaultBaselineSet<'a> {
        &self.find_in_any_row(&predicate) - &self.find_in_any_row(|verdict| !predicate(verdict))
    }

    fn count_rows(&self, predicate: impl Fn(Verdict) -> bool) -> usize {
        let contrasts = self.0.iter().filter(|(_, contrast)| predicate(contrast.effect.verdict));
        contrasts.map(|&(_, contrast)| ReportRow::from(contrast).get_key()).collect::<FxHashSet<_>>().len()
    }

    /// Returns `on METRIC ` if any of `rows` uses a metric without contrasts, and otherwise an empty string.
    fn describe_scope(&self, rows: &[ReportRow]) -> String {
        let metrics: BTreeSet<&str> = self.0.iter().map(|(_, contrast)| contrast.metric.as_str()).collect();
        if rows.iter().all(|row| metrics.contains(row.metric)) {
            return String::new();
        }
        format!("on {} ", join_words(metrics, "and"))
    }
}

/// Returns `baselines` as a subject with its form of "do": "wrong links or the title control do".
fn describe_subject(baselines: &DefaultBaselineSet, conjunction: &str) -> String {
    let controls = baselines.iter().filter_map(|baseline| match baseline {
        DefaultBaseline::Control(name) => Some(*name),
        DefaultBaseline::Placebo => None,
    });
    let controls: Vec<&str> = controls.collect();
    let noun = if controls.len() == 1 { "control" } else { "controls" };
    let placebo = baselines.contains(&DefaultBaseline::Placebo).then(|| "wrong links".to_owned());
    let verb = if placebo.is_none() && controls.len() == 1 { "does" } else { "do" };
    let controls = (!controls.is_empty()).then(|| format!("the {} {noun}", join_words(controls, "and")));
    format!("{} {verb}", join_words(placebo.into_iter().chain(controls), conjunction))
}

impl Report {
    /// Returns the clause, such as "but the title control does better", that follows the rows that help.
    pub(super) fn describe_baseline_caveat(&self, helping_rows: &[ReportRow]) -> Option<String> {
        let contrasts = ContrastSet::from_rows(self, helping_rows);
        if contrasts.0.is_empty() {
            return (self.describe_helping_placebos(helping_rows))
                .or_else(|| self.describe_better_baselines())
                .or_else(|| self.describe_first_metric_contrasts(helping_rows));
        }
        let scope = contrasts.describe_scope(helping_rows);
        let row_count = contrasts.count_rows(|_| true);
        let describe_proportion = |count: usize| match count == row_count {
            true => String::new(),
            false => format!(" in {count} of {row_count}"),
        };

        let keys: FxHashSet<RowKey> = helping_rows.iter().map(|row| row.get_key()).collect();
        let successes = self.joint_tests.iter().filter(|test| test.better_than_every_baseline);
        let success_count =
            successes.filter(|test| keys.contains(&(&test.setting, &test.resolver, &test.metric))).count();
        if success_count > 0 {
            let subject = describe_subject(&contrasts.find_in_any_row(|_| true), "or");
            return Some(format!("and {scope}more than {subject}{}", describe_proportion(success_count)));
        }

        let is_worse = |verdict| verdict == Verdict::Hurts;
        let unbeaten = contrasts.find_in_every_row(|verdict| verdict != Verdict::Helps);
        let always_better = contrasts.find_in_every_row(is_worse);
        let (better, proportion) = match always_better.is_empty() {
            true => (contrasts.find_in_any_row(is_worse), describe_proportion(contrasts.count_rows(is_worse))),
            false => (always_better, String::new()),
        };
        Some(if !better.is_empty() {
            let is_placebo_unbeaten = (&unbeaten - &better).contains(&DefaultBaseline::Placebo);
            let placebo = if is_placebo_unbeaten { ", and wrong links are not clearly worse" } else { "" };
            format!("but {scope}{} better{proportion}{placebo}", describe_subject(&better, "and"))
        } else if unbeaten.is_empty() {
            format!("but {scope}not clearly more than every baseline does, after correction across settings")
        } else {
            let are_equivalent = unbeaten == contrasts.find_in_every_row(|verdict| verdict == Verdict::NoEffect);
            let degree = if are_equivalent { "no" } else { "not clearly" };
            format!("but {scope}{degree} more than {}", describe_subject(&unbeaten, "or"))
        })
    }

    /// Returns a clause that names the baselines that outperform every resolver under every setting, if any do.
    fn describe_better_baselines(&self) -> Option<String> {
        let rows = self.list_primary_rows();
        let contrasts = ContrastSet::from_rows(self, &rows);
        let better = contrasts.find_in_every_row(|verdict| verdict == Verdict::Hurts);
        (!better.is_empty())
            .then(|| format!("but {}{} better", contrasts.describe_scope(&rows), describe_subject(&better, "and")))
    }

    /// For `helping_rows` on metrics without contrasts, returns a clause that names the baselines that the same arms
    /// do not outperform on the first metric, if there are any.
    fn describe_first_metric_contrasts(&self, helping_rows: &[ReportRow]) -> Option<String> {
        let arms: FxHashSet<_> = helping_rows.iter().map(|row| (row.setting, row.resolver)).collect();
        let mut rows = self.list_primary_rows();
        rows.retain(|row| arms.contains(&(row.setting, row.resolver)));
        let contrasts = ContrastSet::from_rows(self, &rows);
        let scope = contrasts.describe_scope(helping_rows);
        let better = contrasts.find_in_every_row(|verdict| verdict == Verdict::Hurts);
        if !better.is_empty() {
            return Some(format!("but {scope}{} better", describe_subject(&better, "and")));
        }
        let unbeaten = contrasts.find_in_every_row(|verdict| verdict != Verdict::Helps);
        (!unbeaten.is_empty())
            .then(|| format!("but {scope}not clearly more than {}", describe_subject(&unbeaten, "or")))
    }

    /// Returns a clause that counts the `helping_rows` (which have no contrasts) whose placebo also helps.
    fn describe_helping_placebos(&self, helping_rows: &[ReportRow]) -> Option<String> {
        let placebo_rows = self.comparisons.iter().filter(|row| row.effect.verdict == Verdict::Helps);
        let placebo_keys: FxHashSet<RowKey> = placebo_rows
            .filter_map(|row| Some((&row.setting, self.get_placebo_source(&row.resolver)?, row.metric.as_str())))
            .collect();
        let has_helping_placebo =
            |row: &&ReportRow| placebo_keys.contains(&(row.setting, self.get_resolver_spec(row.resolver), row.metric));
        match helping_rows.iter().filter(has_helping_placebo).count() {
            0 => None,
            count if count == helping_rows.len() => Some("but so did its placebo's wrong links".to_owned()),
            count => Some(format!("but in {count} of those so did its placebo's wrong links")),
        }
    }
}
