//! The result of a run, and its output formats.
//!
//! A [`Report`] has a [`Comparison`] for each setting, arm and metric, and a [`Contrast`] for each test of one arm
//! against another. Its `to_` methods return one format as a string, and [`Report::write`] writes all formats to an
//! [`OutputDirectory`]. A [`Curve`] and an [`Overview`] have the same interface.

mod baseline_summary;
mod conclusion;
mod contrast;
mod curve;
mod html;
mod item_deltas;
mod items;
mod label;
pub(crate) mod latex;
mod layout;
pub(crate) mod markdown;
mod number_format;
mod output_directory;
mod overview;
mod repeats;
mod result_kind;
mod row;
mod terminal;
#[cfg(test)]
mod tests;
mod verdict;
mod verdict_assignment;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

pub use self::contrast::{BaselineKind, Contrast, JointTest};
pub use self::curve::{Axis, BreakEven, ChainQuality, Curve, CurvePoint, CurveSeries};
pub(crate) use self::item_deltas::{AntecedentLinks, ItemLinks};
pub use self::label::Label;
pub(crate) use self::number_format::strip_negative_zero;
pub use self::output_directory::OutputDirectory;
pub(crate) use self::overview::OverviewScope;
pub use self::overview::{Overview, SkippedRun};
pub use self::repeats::{BaselineRerun, RunScores};
pub(crate) use self::result_kind::ResultKind;
pub(crate) use self::terminal::{escape_control_characters, escape_for_stdout, format_bold, render_plain_table};
pub(crate) use self::verdict_assignment::assign_report_verdicts;
use crate::Result;
use crate::stats::{Direction, Effect};
use crate::task::{Outcomes, Values};

/// The name prefix of a placebo arm, which shuffles another arm's links.
pub(crate) const PLACEBO_PREFIX: &str = "placebo:";

/// The results of a run. Scores are fractions, unless `unit` is [`ScoreUnit::Native`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the JSON layout.
    pub format: u32,
    /// The title of the report, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The name of the task.
    pub task: String,
    /// The name or path of the dataset.
    pub dataset: String,
    /// The version, data, settings and seed that determine the result.
    pub signature: String,
    /// Every setting, with all its values.
    pub protocol: Label,
    /// Whether the dataset is the built-in sample, whose results are only a demonstration.
    pub demonstration: bool,
    /// The number of documents used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub documents: Option<usize>,
    /// The direction in which scores improve. If it is unstated, verdicts assume that higher is better.
    pub direction: Direction,
    /// The unit of the scores.
    pub unit: ScoreUnit,
    /// The arm that all others are compared with, if that is not the arm without resolution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_arm: Option<String>,
    /// Maps each display name from `--names` to its resolver.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub names: BTreeMap<String, String>,
    /// The resolution coverage of each arm.
    pub resolvers: Vec<ResolverCoverage>,
    /// One row for each setting, arm and metric.
    pub comparisons: Vec<Comparison>,
    /// The tests of one arm against another. Those of one setting, arm and metric are adjacent.
    pub contrasts: Vec<Contrast>,
    /// For each setting and arm with default contrasts, whether it is better than all of their baselines.
    pub joint_tests: Vec<JointTest>,
    /// The scores of the controls, which are simple systems that use no chains.
    pub controls: Vec<ControlScore>,
    /// The check of a `cmd:` task for nondeterminism, if it was needed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub baseline_reruns: Vec<BaselineRerun>,
    /// Warnings and remarks about the run.
    pub notes: Vec<String>,
}

/// The unit of a report's scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScoreUnit {
    /// Fractions, which are shown in points out of 100.
    Fraction,
    /// A user-defined unit, which is displayed without scaling.
    Native,
}

/// One arm against no resolution, under one setting and on one metric.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The settings of this row.
    pub setting: Label,
    /// The name of the arm.
    pub resolver: String,
    /// The name of the metric.
    pub metric: String,
    /// The paired difference, with its interval, p-value and verdict.
    #[serde(flatten)]
    pub effect: Effect,
    /// The score of each run, under `--repeats`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<RunScores>,
    /// The published scores for the same comparison.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paper: Option<PaperScores>,
    /// Each item's outcome without resolution.
    #[serde(skip)]
    pub without: Arc<Outcomes>,
    /// Each item's outcome with resolution.
    #[serde(skip)]
    pub with: Outcomes,
    /// For cross-validated outcomes, the fold in which each item was tested.
    #[serde(skip)]
    pub(crate) fold_indices: Option<Vec<usize>>,
    /// The arm's links in the items with the largest changes, if their text is available.
    #[serde(skip)]
    pub(crate) item_links: Vec<ItemLinks>,
}

/// A published pair of scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PaperScores {
    /// The score without resolution.
    pub without: f64,
    /// The score with resolution.
    pub with: f64,
}

/// The number of pronouns and chains that one arm resolved, correctly or not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ResolverCoverage {
    /// The name of the arm.
    pub resolver: String,
    /// The number of third-person pronouns in the documents.
    pub pronouns: usize,
    /// The number of those pronouns whose chain has an earlier non-pronominal mention.
    pub resolved: usize,
    /// The number of chains with at least two mentions.
    pub chains: usize,
}

/// The score of a system that uses no chains.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ControlScore {
    /// The name of the system.
    pub name: String,
    /// The settings that the control depends on.
    pub setting: Label,
    /// The name of the metric.
    pub metric: String,
    /// The score of the control on `metric`.
    pub score: f64,
    /// The 95% interval of `score`; `None` if the items form a single group.
    pub ci: Option<[f64; 2]>,
    /// Each item's outcome.
    #[serde(skip)]
    pub outcomes: Outcomes,
}

impl Comparison {
    pub(crate) fn new(
        setting: Label,
        resolver: &str,
        metric: &str,
        effect: Effect,
        without: Arc<Outcomes>,
        with: Outcomes,
    ) -> Self {
        let (resolver, metric) = (resolver.to_owned(), metric.to_owned());
        Self {
            setting,
            resolver,
            metric,
            effect,
            repeats: None,
            paper: None,
            without,
            with,
            fold_indices: None,
            item_links: Vec::new(),
        }
    }
}

impl ControlScore {
    /// Returns whether this control is a baseline for the rows with `setting` and `metric`.
    pub(crate) fn applies_to(&self, setting: &Label, metric: &str) -> bool {
        self.metric == metric && setting.contains_all(&self.setting)
    }
}

/// A function that renders one of a report's files.
type RenderFn = fn(&Report) -> String;

/// The name and renderer of each file that `--out` writes.
const FILE_RENDERERS: [(&str, RenderFn); 6] = [
    ("result.json", Report::to_json),
    ("items.csv", Report::to_items_csv),
    ("report.txt", Report::to_text_file),
    ("report.html", Report::to_html),
    ("report.md", Report::to_markdown),
    ("report.tex", Report::to_latex),
];

impl Report {
    pub(crate) fn new(task: &str, dataset: &str, signature: String) -> Self {
        Self {
            format: 1,
            title: None,
            task: task.to_owned(),
            dataset: dataset.to_owned(),
            signature,
            protocol: Label::default(),
            demonstration: false,
            documents: None,
            direction: Direction::Maximize,
            unit: ScoreUnit::Fraction,
            reference_arm: None,
            names: BTreeMap::new(),
            resolvers: Vec::new(),
            comparisons: Vec::new(),
            contrasts: Vec::new(),
            joint_tests: Vec::new(),
            controls: Vec::new(),
            baseline_reruns: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Returns the report as JSON, with a trailing newline.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report is serializable") + "\n"
    }

    /// Returns the names of the files that [`Report::write`] creates.
    pub fn list_file_names() -> impl Iterator<Item = &'static str> {
        FILE_RENDERERS.into_iter().map(|(name, _)| name)
    }

    /// Writes the report to `output_directory` in every format.
    pub fn write(&self, output_directory: &OutputDirectory) -> Result<()> {
        output_directory.write_result(&self.render_files())
    }

    fn render_files(&self) -> [(&str, String); FILE_RENDERERS.len()] {
        FILE_RENDERERS.map(|(name, render)| (name, render(self)))
    }

    /// Returns whether every score is in `0..=1`, so that scores can be displayed in points.
    pub(crate) fn has_fractions(&self) -> bool {
        self.comparisons.iter().flat_map(|row| [&*row.without, &row.with]).all(|outcomes| match &outcomes.values {
            Values::Scores(scores) => scores.iter().all(|score| (0.0..=1.0).contains(score)),
            Values::Correct(_) | Values::Counts { .. } => true,
        })
    }

    /// Returns the display name of the resolver `spec`.
    pub(crate) fn get_display_name<'a>(&'a self, spec: &'a str) -> &'a str {
        self.names.iter().find(|(_, resolver_spec)| *resolver_spec == spec).map_or(spec, |(name, _)| name)
    }

    /// Returns the value of `--resolver` for the arm with the display name `name`.
    pub(crate) fn get_resolver_spec<'a>(&'a self, name: &'a str) -> &'a str {
        self.names.get(name).map_or(name, String::as_str)
    }

    /// If the arm with the display name `name` is a placebo, returns the resolver whose links it shuffles.
    pub(crate) fn get_placebo_source<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.get_resolver_spec(name).strip_prefix(PLACEBO_PREFIX)
    }
}
