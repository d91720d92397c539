//! The conclusion of a report: the final sentence, which states whether resolution helped.

use super::Report;
use super::contrast::BaselineKind;
use super::number_format::ScoreFormat;
use super::row::{ReportRow, list_varying_keys, to_rows};
use crate::stats::{Direction, Verdict};

/// The rows that one sentence summarises.
struct RowSummary<'a> {
    report: &'a Report,
    rows: Vec<ReportRow<'a>>,
    /// The noun that the sentence uses for `rows`.
    plural_noun: &'static str,
}

impl<'a> RowSummary<'a> {
    fn filter_rows(&self, verdict: Verdict) -> Vec<ReportRow<'a>> {
        self.rows.iter().copied().filter(|row| row.effect.verdict == verdict).collect()
    }

    /// Returns " (key=value)" for the keys that distinguish `row`, or an empty string if it is the only row.
    fn describe_row(&self, row: ReportRow) -> String {
        let label = self.report.format_row_label(row, &list_varying_keys(&self.rows));
        if label.is_empty() { label } else { format!(" ({label})") }
    }

    /// Describes the number and size of the effects with `verdict`, if there are any.
    fn describe_extent(&self, verdict: Verdict) -> Option<String> {
        let (scale, rows) = (ScoreFormat::from_report(self.report), self.filter_rows(verdict));
        let largest =
            rows.iter().rev().max_by(|left, right| left.effect.delta.abs().total_cmp(&right.effect.delta.abs()))?;
        let amount = scale.format_amount(largest.effect.delta);
        let extent = match (rows.len(), self.rows.len()) {
            (_, 1) => format!("by {amount}"),
            (count, total) => {
                let (bound, label) = (if count > 1 { "up to " } else { "" }, self.describe_row(*largest));
                format!("in {count} of {total} {}, by {bound}{amount}{label}", self.plural_noun)
            }
        };
        let is_negligible = rows.iter().all(|row| row.effect.within_margin);
        Some(match largest.effect.margin.filter(|_| is_negligible) {
            Some(margin) => {
                format!("{extent}, which is real but within the margin of {}", scale.format_margin_with_unit(margin))
            }
            None => extent,
        })
    }

    /// Describes the significant effects with the comparatives of the report: "better by 2 points".
    fn describe_differences(&self, object: &str) -> Option<String> {
        let parts = [Verdict::Helps, Verdict::Hurts].map(|verdict| {
            Some(format!("{}{object} {}", self.report.get_comparative(verdict), self.describe_extent(verdict)?))
        });
        parts.into_iter().flatten().reduce(|gains, losses| format!("{gains}, and {losses}"))
    }

    /// Describes rows that all have the verdict `no effect`.
    fn describe_equivalence(&self, statement: &str) -> String {
        match self.rows[0].effect.margin {
            Some(margin) if !self.are_arms_identical() => {
                format!(
                    "{statement}, to within {}",
                    ScoreFormat::from_report(self.report).format_margin_with_unit(margin)
                )
            }
            _ => format!("{statement}: the arms gave the same result on every item"),
        }
    }

    fn are_arms_identical(&self) -> bool {
        self.rows.iter().all(|row| row.effect.identical)
    }

    /// Explains the inconclusive row with the smallest p-value. Returns `None` if no row is inconclusive.
    fn explain_inconclusive(&self) -> Option<String> {
        let rows = self.filter_rows(Verdict::Inconclusive);
        let row = rows.into_iter().min_by(|left, right| left.effect.p.total_cmp(&right.effect.p))?;
        Some(self.report.explain_reason(row, &self.describe_row(row)))
    }

    /// Returns the name of the tested arm if all rows share it.
    fn describe_subject(&self) -> &'a str {
        let first = self.rows[0].resolver;
        if self.rows.iter().all(|row| row.resolver == first) { first } else { "the score" }
    }
}

impl Report {
    /// Returns the question that [`Report::conclusion`] answers.
    pub fn get_question(&self) -> &'static str {
        match (&self.reference_arm, self.direction) {
            (Some(_), _) => "Is there a difference?",
            (None, Direction::Unstated) => "Did the score change?",
            (None, _) => "Did it help?",
        }
    }

    /// Returns a sentence that states whether resolution helped and, with `--baseline`, a second on the contrasts.
    pub fn conclusion(&self) -> String {
        let sentences = [self.summarize_comparisons()].into_iter().chain(self.summarize_contrasts());
        sentences.collect::<Vec<_>>().join(" ")
    }

    fn summarize_comparisons(&self) -> String {
        let summary = RowSummary { report: self, rows: self.list_primary_rows(), plural_noun: "comparisons" };
        if summary.rows.is_empty() {
            return "Nothing was compared.".into();
        }
        if let Some(sentence) = self.describe_significant_rows(&summary) {
            return sentence;
        }
        let is_unresolved = !self.resolvers.is_empty() && self.resolvers.iter().all(|coverage| coverage.chains == 0);
        if is_unresolved && summary.are_arms_identical() && !self.has_only_zero_baselines() {
            let cause = if self.resolvers[0].pronouns == 0 { "there are no pronouns and nothing" } else { "nothing" };
            return format!(
                "No: {cause} was resolved, so nothing changed: the arms gave the same result on every item."
            );
        }
        match (summary.explain_inconclusive(), &self.reference_arm) {
            (Some(explanation), _) => format!("Cannot tell: {explanation}."),
            (None, Some(_)) => format!("No: {}.", summary.describe_equivalence("there is no difference")),
            (None, None) => format!("No: {}.", summary.describe_equivalence("resolution made no difference")),
        }
    }

    fn describe_significant_rows(&self, summary: &RowSummary) -> Option<String> {
        if let Some(reference) = &self.reference_arm {
            let differences = summary.describe_differences(&format!(" than {reference}"))?;
            return Some(format!("Yes: {} is {differences}.", summary.describe_subject()));
        }
        if self.direction == Direction::Unstated {
            return Some(format!("Yes: with resolution the score is {}.", summary.describe_differences("")?));
        }
        let helping_rows = summary.filter_rows(Verdict::Helps);
        let caveat = self.describe_baseline_caveat(&helping_rows).map_or(String::new(), |clause| format!(", {clause}"));
        Some(match [Verdict::Helps, Verdict::Hurts].map(|verdict| summary.describe_extent(verdict)) {
            [Some(gain), Some(loss)] => format!("It depends: resolution hurt {loss}, and helped {gain}{caveat}."),
            [Some(gain), None] => format!("Yes: resolution helped {gain}{caveat}."),
            [None, Some(loss)] => {
                let hurts_always = summary.filter_rows(Verdict::Hurts).len() == summary.rows.len();
                format!("No: resolution hurt {loss}{}.", if hurts_always { "" } else { ", and helped in none" })
            }
            [None, None] => return None,
        })
    }

    /// Returns a sentence on the contrasts that the first sentence omits: those of `--baseline`, and those of a score
    /// with no stated direction.
    pub(super) fn summarize_contrasts(&self) -> Option<String> {
        let is_unreported = |kind| kind == BaselineKind::Requested || self.direction == Direction::Unstated;
        let rows = to_rows(self.contrasts.iter().filter(|contrast| is_unreported(contrast.baseline_kind)));
        let first_baseline = rows.first()?.baseline;
        let baseline = first_baseline.filter(|_| rows.iter().all(|row| row.baseline == first_baseline));
        let summary = RowSummary { report: self, rows, plural_noun: "contrasts" };
        let statement = match (summary.describe_differences(""), summary.explain_inconclusive()) {
            (Some(differences), _) => {
                // Against a setting, the rows differ from their baseline in that setting, not in their resolver.
                let key = baseline.and_then(|name| name.split_once('=')).map(|(key, _)| key);
                let subject = match key.filter(|key| summary.rows[0].setting.get(key).is_some()) {
                    Some(key) if list_varying_keys(&summary.rows).contains(&key) => "the score".to_owned(),
                    Some(key) => summary.rows[0].select_coordinates(&[key]).to_string(),
                    None => summary.describe_subject().to_owned(),
                };
                format!("{subject} is {differences}")
            }
            (None, Some(explanation)) => format!("the data cannot tell: {explanation}"),
            (None, None) => summary.describe_equivalence("there is no difference"),
        };
        Some(format!("Against {}, {statement}.", baseline.unwrap_or("the baselines")))
    }

    /// Returns the non-placebo comparisons, or all comparisons if every arm is a placebo.
    pub(super) fn list_primary_rows(&self) -> Vec<ReportRow<'_>> {
        let non_placebo_rows =
            to_rows(self.comparisons.iter().filter(|row| self.get_placebo_source(&row.resolver).is_none()));
        if non_placebo_rows.is_empty() { to_rows(&self.comparisons) } else { non_placebo_rows }
    }
}
