//! The text of a row's verdict, and the explanation of an inconclusive verdict.

use super::Report;
use super::number_format::{ScoreFormat, format_count, format_p_value};
use super::row::ReportRow;
use crate::stats::{Direction, Effect, MIN_CHANGED_GROUPS, Reason, RunVariation, Test, Verdict};

impl Report {
    /// Returns how the tested arm relates to its baseline under `verdict`, which is `Helps` or `Hurts`.
    pub(super) fn get_comparative(&self, verdict: Verdict) -> &'static str {
        match (self.direction == Direction::Unstated, verdict == Verdict::Helps) {
            (true, true) => "higher",
            (true, false) => "lower",
            (false, true) => "better",
            (false, false) => "worse",
        }
    }

    /// Returns the word for the `verdict` of a comparison.
    pub(super) fn format_verdict(&self, verdict: Verdict) -> String {
        match (verdict, self.direction) {
            (Verdict::Helps | Verdict::Hurts, Direction::Unstated) => self.get_comparative(verdict).to_owned(),
            _ => verdict.to_string(),
        }
    }

    /// Returns the cell of the column `verdict`.
    pub(super) fn describe_verdict(&self, row: ReportRow) -> String {
        let effect = row.effect;
        let margin = ScoreFormat::from_report(self).format_trimmed(effect.margin.unwrap_or_default());
        let description = match effect.verdict {
            Verdict::Helps | Verdict::Hurts => {
                let word = match row.baseline {
                    Some(_) => self.get_comparative(effect.verdict).to_owned(),
                    None => self.format_verdict(effect.verdict),
                };
                if effect.within_margin { format!("{word} (within the margin ±{margin})") } else { word }
            }
            Verdict::NoEffect => format!("{} (±{margin})", effect.verdict),
            Verdict::Inconclusive => {
                let remedy = match effect.run_variation {
                    RunVariation::Unmeasured => Some("use --repeats N".to_owned()),
                    _ => self.describe_required_size(effect).map(|size| format!("needs ~{size}")),
                };
                let details: Vec<String> = effect.reason.iter().map(Reason::to_string).chain(remedy).collect();
                format!("{} ({})", effect.verdict, details.join("; "))
            }
        };
        if effect.identical { format!("{description}, identical") } else { description }
    }

    /// Explains why `row` is inconclusive. `label` identifies the row in parentheses, or is empty.
    pub(super) fn explain_reason(&self, row: ReportRow, label: &str) -> String {
        let (effect, scale) = (row.effect, ScoreFormat::from_report(self));
        let difference = format!("the difference of {}{}{label}", scale.format_delta(effect.delta), scale.unit);
        let sample = format_count(effect.groups, self.get_group_noun(effect));
        let explanation = match effect.reason {
            Some(Reason::ZeroScores) => {
                let subject =
                    if self.controls.is_empty() { "every arm scores" } else { "the baseline and every control score" };
                format!("{subject} 0, so the gold annotation was probably misread; see `ablate data check`")
            }
            Some(Reason::RunVariation) if effect.run_variation == RunVariation::Unmeasured => {
                let rerun = self.baseline_reruns.iter().find(|rerun| rerun.metric == row.metric);
                let scores = rerun.map(|rerun| rerun.scores.map(|score| scale.format_score(score)).join(" and then "));
                let scores = scores.unwrap_or_else(|| "different scores".to_owned());
                format!(
                    "the task gave {scores} on identical input, which could explain {difference}; use --repeats N, such as --repeats 5"
                )
            }
            Some(Reason::RunVariation) => {
                format!(
                    "{difference} is uncertain because the score varies from run to run (Welch's t-test); more runs may tell"
                )
            }
            _ if effect.identical && effect.margin.is_none() => {
                format!(
                    "the arms gave the same result on every item{label}, but `no effect` needs a --margin in the unit of the scores"
                )
            }
            _ if effect.identical => {
                format!(
                    "the arms gave the same result on every item{label}, but {sample} cannot rule out a rare change"
                )
            }
            Some(Reason::TooFewChanges) => {
                let explanation =
                    format!("{difference} rests on too few changes, in {} of {sample}", effect.changed_groups);
                // An exact test has no minimum number of changed groups.
                match effect.test {
                    Test::Mcnemar => explanation,
                    _ => format!("{explanation}, where the test needs {MIN_CHANGED_GROUPS}"),
                }
            }
            Some(Reason::HolmCorrection) => format!(
                "{difference} is significant alone, but not after Holm's correction (p = {})",
                format_p_value(effect.p_holm)
            ),
            Some(Reason::WideInterval) | None => {
                let remedy = if effect.margin.is_none() { ", and `no effect` needs a --margin" } else { "" };
                format!(
                    "{difference} has too wide an interval ({}) on {sample}{remedy}",
                    scale.format_delta_interval(effect.ci)
                )
            }
        };
        match self.describe_required_size(effect) {
            Some(size) => format!("{explanation}; about {size} would tell"),
            None => explanation,
        }
    }

    /// Returns the number of groups that would give `effect` a verdict, rounded up to two significant digits.
    fn describe_required_size(&self, effect: &Effect) -> Option<String> {
        let count = effect.required_groups?;
        let step = 10usize.pow(count.max(1).ilog10().saturating_sub(1));
        Some(format_count(count.checked_next_multiple_of(step)?, self.get_group_noun(effect)))
    }

    /// Returns the noun for the independent units of `effect`: document, item or group.
    fn get_group_noun(&self, effect: &Effect) -> &'static str {
        if self.reference_arm.is_none() && self.documents.is_none_or(|count| effect.groups <= count) {
            "document"
        } else if effect.groups == effect.n {
            "item"
        } else {
            "group"
        }
    }
}
