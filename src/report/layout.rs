//! The content shared by all output formats, as plain text that each format escapes.

use std::ops::Range;

use super::number_format::{ScoreFormat, cite_test, format_count, format_p_value, format_thousands, join_words};
use super::row::{ReportRow, list_varying_keys, to_rows};
use super::{ControlScore, Curve, Label, Report, ScoreUnit};
use crate::stats::Test;

/// The cells of a table.
pub(super) struct TableCells {
    /// The header row, followed by the body rows.
    pub(super) rows: Vec<Vec<String>>,
    /// The range of right-aligned columns.
    pub(super) numeric_columns: Range<usize>,
}

/// The heading of a column, and its cell in each row.
type TableColumn = (String, Vec<String>);

impl Report {
    /// Returns the title, if any, and a line with the task, dataset and document count.
    pub(super) fn format_heading(&self) -> String {
        let kind = if self.demonstration { " (a demonstration)" } else { "" };
        let run = self
            .documents
            .map(|count| format!("{} on {}{kind}, {}", self.task, self.dataset, format_count(count, "document")));
        let lines: Vec<String> = self.title.iter().cloned().chain(run).collect();
        if lines.is_empty() {
            let task = if self.task == "all" { "All tasks" } else { &self.task };
            return format!("{task} on {}{kind}", self.dataset);
        }
        lines.join("\n")
    }

    /// Returns the title (the heading's first line) and a subtitle with the rest, the shared settings and the unit.
    pub(super) fn format_titles(&self) -> (String, String) {
        let heading = self.format_heading();
        let (title, run) = heading.split_once('\n').unwrap_or((&heading, ""));
        let settings = Some(self.list_shared_settings().to_string()).filter(|settings| !settings.is_empty());
        let sentences = [
            (!run.is_empty()).then(|| format!("Task: {run}.")),
            settings.map(|settings| format!("Settings: {settings}.")),
            (self.unit == ScoreUnit::Fraction).then(|| "Scores are in points out of 100.".to_owned()),
        ];
        (title.to_owned(), sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    /// Returns the keys in which the comparisons differ.
    pub(super) fn list_varying_keys(&self) -> Vec<&str> {
        list_varying_keys(&to_rows(&self.comparisons))
    }

    /// Returns the settings that have the same value in all rows, and therefore need no column.
    pub(super) fn list_shared_settings(&self) -> Label {
        let varying = self.list_varying_keys();
        let first = self.comparisons.first().map(ReportRow::from);
        let unlabelled =
            self.protocol.iter().filter(|(key, _)| first.is_none_or(|row| row.get_coordinate(key).is_none()));
        let pairs = first.into_iter().flat_map(ReportRow::list_coordinates).chain(unlabelled);
        // A file comparison has no resolver.
        pairs
            .filter(|(key, _)| !varying.contains(key) && (*key != "resolver" || self.reference_arm.is_none()))
            .collect()
    }

    /// Returns the coordinates of `row` that are among `keys`, as `key=value` pairs.
    pub(super) fn format_row_label(&self, row: ReportRow, keys: &[&str]) -> String {
        let coordinates = row.select_coordinates(keys);
        coordinates.iter().map(|(key, value)| (self.get_heading(key), value)).collect::<Label>().to_string()
    }

    fn get_heading<'a>(&self, key: &'a str) -> &'a str {
        if key == "resolver" && self.reference_arm.is_some() { "system" } else { key }
    }

    /// Builds the table of `rows`, which are comparisons, contrasts or both.
    pub(super) fn build_table_cells(&self, rows: &[ReportRow]) -> TableCells {
        let scale = ScoreFormat::from_report(self);
        let build_column = |heading: &str, cell: &dyn Fn(ReportRow) -> String| -> TableColumn {
            (heading.to_owned(), rows.iter().copied().map(cell).collect())
        };
        // A column that is empty in every row is omitted.
        let build_optional_column = |heading: &str, cell: &dyn Fn(ReportRow) -> Option<String>| {
            let is_filled = rows.iter().any(|&row| cell(row).is_some());
            is_filled.then(|| build_column(heading, &|row| cell(row).unwrap_or_default()))
        };

        // The rows of several tasks have different settings, which share one column.
        let (common_keys, task_keys): (Vec<&str>, Vec<&str>) = (self.list_varying_keys().into_iter())
            .partition(|key| self.comparisons.iter().all(|row| ReportRow::from(row).get_coordinate(key).is_some()));
        let build_key_column = |key: &&str| {
            build_column(self.get_heading(key), &|row| row.get_coordinate(key).unwrap_or_default().to_owned())
        };
        let mut columns: Vec<TableColumn> = common_keys.iter().map(build_key_column).collect();
        if !task_keys.is_empty() {
            let index = common_keys.iter().take_while(|key| matches!(**key, "task" | "dataset")).count();
            columns.insert(index, build_column("setting", &|row| self.format_row_label(row, &task_keys)));
        }
        let has_contrasts = rows.iter().any(|row| row.baseline.is_some());
        columns.extend(
            has_contrasts.then(|| build_column("against", &|row| row.baseline.unwrap_or("no resolution").to_owned())),
        );

        let first_numeric_column = columns.len();
        let [without, with] = match (&self.reference_arm, has_contrasts) {
            (None, false) => ["without", "with"],
            _ => ["baseline", "score"],
        };
        let is_corrected = rows.len() > 1 || rows.iter().any(|row| row.effect.p_holm > row.effect.p);
        columns.extend([
            build_column(without, &|row| scale.format_score(row.effect.without)),
            build_column(with, &|row| scale.format_score(row.effect.with)),
            build_column("delta", &|row| scale.format_delta(row.effect.delta)),
            build_column("95% interval", &|row| scale.format_delta_interval(row.effect.ci)),
            build_column(if is_corrected { "p (Holm)" } else { "p" }, &|row| format_p_value(row.effect.p_holm)),
        ]);
        columns.extend(build_optional_column("McNemar", &|row| row.effect.p_mcnemar.map(format_p_value)));
        columns
            .extend(build_optional_column("Welch", &|row| row.effect.run_variation.get_p_value().map(format_p_value)));
        columns.push(build_column("changed", &|row| format!("{}/{}", row.effect.changed, row.effect.n)));
        columns.extend(build_optional_column("paper", &|row| {
            row.paper
                .map(|paper| format!("{} to {}", scale.format_score(paper.without), scale.format_score(paper.with)))
        }));
        let numeric_columns = first_numeric_column..columns.len();
        columns.push(build_column("verdict", &|row| self.describe_verdict(row)));

        let header = columns.iter().map(|(heading, _)| heading.clone()).collect();
        let body = (0..rows.len()).map(|index| columns.iter().map(|(_, cells)| cells[index].clone()).collect());
        TableCells { rows: [header].into_iter().chain(body).collect(), numeric_columns }
    }

    /// Returns the sentences below the tables: the legend, the controls and the coverage.
    pub(super) fn list_remarks(&self) -> Vec<String> {
        self.format_legend()
            .into_iter()
            .chain(self.format_controls(ScoreFormat::from_report(self)))
            .chain(self.format_coverage())
            .collect()
    }

    /// Returns the legend, which cites each test and explains the columns.
    pub(super) fn format_legend(&self) -> Option<String> {
        let first = &self.comparisons.first()?.effect;
        let rows = [to_rows(&self.comparisons), to_rows(&self.contrasts)].concat();
        let mut tests: Vec<String> = rows.iter().map(|row| cite_test(row.effect.test)).collect();
        tests.sort();
        tests.dedup();
        let mut legend = format!("Test: {}", join_words(tests, "or"));
        // The corrected resampled t-test runs over folds, not over groups.
        let has_same_groups =
            |row: &ReportRow| row.effect.groups == first.groups && row.effect.test != Test::CorrectedResampledT;
        if first.groups < first.n && rows.iter().all(has_same_groups) {
            legend += &format!(" over {}", format_count(first.groups, "group"));
        }
        if first.run_variation.get_p_value().is_some() {
            legend += ", and Welch's t-test (Welch, 1947) over the runs";
        }
        if rows.len() > 1 {
            legend += ", with Holm's correction (Holm, 1979)";
        }
        Some(legend + "; changed: items whose result moved.")
    }

    /// Returns one line of control scores for each setting and metric.
    pub(super) fn format_controls(&self, scale: ScoreFormat) -> Vec<String> {
        let mut lines: Vec<(&ControlScore, Vec<String>)> = Vec::new();
        for control in &self.controls {
            let interval = control.ci.map_or(String::new(), |ci| format!(" ({})", scale.format_range(ci)));
            let score = format!("{} {}{interval}", control.name, scale.format_score(control.score));
            match lines.iter_mut().find(|(first, _)| first.setting == control.setting && first.metric == control.metric)
            {
                Some((_, scores)) => scores.push(score),
                None => lines.push((control, vec![score])),
            }
        }
        let line = |(first, scores): &(&ControlScore, Vec<String>)| {
            format!("Controls, {}: {}.", format!("{} {}", first.setting, first.metric).trim_start(), scores.join(", "))
        };
        lines.iter().map(line).collect()
    }

    pub(super) fn format_coverage(&self) -> Option<String> {
        let pronouns = self.resolvers.first()?.pronouns;
        let arms = self.resolvers.iter().map(|arm| format!("{} by {}", format_thousands(arm.resolved), arm.resolver));
        Some(format!(
            "{}; resolved: {}.",
            format_count(pronouns, "third-person pronoun"),
            arms.collect::<Vec<_>>().join(", ")
        ))
    }
}

impl Curve {
    /// The question that [`Curve::conclusion`] answers.
    pub(super) const QUESTION: &str = "How good must the resolver be?";

    /// Returns the title, and a subtitle that describes the run.
    pub(super) fn format_titles(&self) -> (String, String) {
        let (title, subtitle) = self.report.format_titles();
        let draws = format_count(self.draws, "draw");
        (title, format!("{subtitle} Degraded gold is the mean of {draws}; its interval is over items and draws."))
    }
}
