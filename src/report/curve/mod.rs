//! The effect of resolution as a function of its accuracy, and the output formats of that curve.

mod axes;
mod break_even;
mod svg;
mod terminal;

use serde::Serialize;
use serde_json::{Value, json};

pub use self::axes::Axis;
pub use self::break_even::BreakEven;
pub(super) use self::terminal::build_series_table;
use super::verdict_assignment::withhold_for_zero_scores;
use super::{Comparison, OutputDirectory, Report};
use crate::Result;
use crate::stats::{self, Effect, Verdict};

/// The result of a sweep over accuracies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Curve {
    /// The run as an ordinary report, with a row for each point and resolver.
    pub report: Report,
    /// The number of replicates of degraded gold at each accuracy.
    pub draws: usize,
    /// One series for each combination of settings, injection and metric. Never empty.
    pub series: Vec<CurveSeries>,
}

/// The curve of one setting and metric.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CurveSeries {
    /// The points of degraded gold, by ascending accuracy. The last is undegraded gold.
    pub points: Vec<CurvePoint>,
    /// The points of real resolvers, measured on the same documents.
    pub resolver_points: Vec<CurvePoint>,
    /// The effect of gold chains, with the verdict that a run of the gold arm alone would give.
    pub gold: Effect,
    /// The accuracy at which the effect becomes a gain; `None` unless gold helps.
    pub break_even: Option<BreakEven>,
}

/// The quality of one source of chains, and its effect on the task.
#[derive(Clone, Debug, Serialize)]
pub struct CurvePoint {
    /// The requested accuracy; `None` for a real resolver.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
    /// The measured quality of the chains.
    #[serde(flatten)]
    pub quality: ChainQuality,
    /// The mean effect over the replicates.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// The effect of each replicate.
    pub draws: Vec<f64>,
}

/// The agreement of predicted chains with gold chains.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ChainQuality {
    /// The fraction of pronouns whose preceding mention is correct.
    pub success: f64,
    /// The fraction of pronouns whose nearest preceding name or noun is correct.
    pub anchored: f64,
    /// CoNLL F1, by exact spans and without singletons.
    pub conll: f64,
}

impl CurveSeries {
    pub(crate) fn new(points: Vec<CurvePoint>, resolver_points: Vec<CurvePoint>) -> Self {
        let gold = points.last().expect("the last point is gold").comparison.effect.clone();
        Self { points, resolver_points, gold, break_even: None }
    }

    /// Returns the settings and metric of the series as `key=value` pairs.
    pub fn format_name(&self) -> String {
        let Comparison { setting, metric, .. } = &self.points[0].comparison;
        format!("{setting} metric={metric}")
    }

    fn to_break_even_json(&self) -> [(&'static str, Value); 5] {
        let break_even = self.break_even.as_ref();
        [
            ("break_even", json!(break_even.map(|break_even| break_even.accuracy))),
            ("break_even_ci", json!(break_even.map(|break_even| break_even.ci))),
            ("break_even_anchored", json!(break_even.map(|break_even| break_even.anchored))),
            ("break_even_conll", json!(break_even.map(|break_even| break_even.conll))),
            ("gold_verdict", json!(self.gold.verdict)),
        ]
    }
}

impl Curve {
    /// The names of the files that [`Curve::write`] creates.
    pub const FILE_NAMES: [&str; 7] = crate::files::RESULT_FILE_NAMES;

    /// Creates a curve from `series`. Its verdicts are set by [`Curve::assign_verdicts`].
    pub(crate) fn new(report: Report, draws: usize, series: Vec<CurveSeries>) -> Self {
        let mut curve = Self { report, draws, series };
        curve.copy_rows_to_report();
        curve
    }

    /// Sets every verdict and break-even, with `margin` as the equivalence margin.
    pub(crate) fn assign_verdicts(&mut self, margin: Option<f64>) {
        let direction = self.report.direction;
        self.iter_effects_mut().for_each(|(_, effect)| effect.direction = direction);
        // Gold is first in a fixed-sequence procedure, so its p-value is not corrected for the number of points.
        stats::judge(self.series.iter_mut().map(|series| &mut series.gold), margin);
        let all_points =
            self.series.iter_mut().flat_map(|series| series.points.iter_mut().chain(&mut series.resolver_points));
        stats::judge(all_points.map(|point| &mut point.comparison.effect), margin);
        if self.report.has_only_zero_baselines() {
            self.iter_effects_mut().for_each(|(_, effect)| withhold_for_zero_scores(effect));
        }
        for series in &mut self.series {
            series.break_even = (series.gold.verdict == Verdict::Helps).then(|| BreakEven::from_points(&series.points));
        }
        self.copy_rows_to_report();
    }

    /// Returns the metric and effect of gold and of every point.
    pub(crate) fn iter_effects_mut(&mut self) -> impl Iterator<Item = (&str, &mut Effect)> {
        self.series.iter_mut().flat_map(|CurveSeries { points, resolver_points, gold, .. }| {
            let rows = points.iter_mut().chain(resolver_points).map(|point| &mut point.comparison);
            let mut effects: Vec<(&str, &mut Effect)> =
                rows.map(|row| (row.metric.as_str(), &mut row.effect)).collect();
            effects.push((effects[0].0, gold));
            effects
        })
    }

    fn copy_rows_to_report(&mut self) {
        let points = self.series.iter().flat_map(|series| series.points.iter().chain(&series.resolver_points));
        self.report.comparisons = points.map(|point| point.comparison.clone()).collect();
    }

    /// Returns the curve as JSON, with a trailing newline.
    pub fn to_json(&self) -> String {
        let mut json = self.report.to_json_without(&["comparisons", "contrasts", "joint_tests"]);
        json["draws"] = self.draws.into();
        json["points"] = json!(self.series.iter().flat_map(|series| &series.points).collect::<Vec<_>>());
        json["placed"] = json!(self.series.iter().flat_map(|series| &series.resolver_points).collect::<Vec<_>>());
        self.series[0].to_break_even_json().into_iter().for_each(|(key, value)| json[key] = value);
        let to_summary_json = |series: &CurveSeries| -> Value {
            let Comparison { setting, metric, .. } = &series.points[0].comparison;
            let names = [("setting", json!(setting)), ("metric", json!(metric))];
            let conclusion = [("conclusion", json!(self.conclusion(series)))];
            names.into_iter().chain(series.to_break_even_json()).chain(conclusion).collect()
        };
        json["curves"] = self.series.iter().map(to_summary_json).collect();
        format!("{json:#}\n")
    }

    /// Writes the curve to `output_directory` in every format.
    pub fn write(&self, output_directory: &OutputDirectory) -> Result<()> {
        let text = self.report.append_footer(&self.to_text(false));
        let contents = [
            self.to_json(),
            self.report.to_items_csv(),
            text,
            self.to_svg(),
            self.to_html(),
            self.to_markdown("curve.svg"),
            self.to_latex(),
        ];
        output_directory.write_result(&Self::FILE_NAMES.into_iter().zip(contents).collect::<Vec<_>>())
    }
}
