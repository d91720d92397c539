//! Renders study results as terminal text, Markdown and LaTeX.

use super::{DisplayUnit, Findings, Row, Table};
use crate::report::markdown::{self, escape_markdown};
use crate::report::{escape_control_characters, latex, render_plain_table};
use crate::stats::ALPHA;

/// A header row followed by rows of cells.
type CellGrid = Vec<Vec<String>>;

const LEGEND: &str = "Scores are in points. Brackets give the 95% bootstrap interval over documents, and ± its longer side; \
                      under ten documents there is none. * marks a difference with p < 0.05 after Holm's correction over its table.";

impl Findings {
    /// Renders the tables and notes for a terminal, with ANSI styles if `colour` is set.
    pub fn to_text(&self, colour: bool) -> String {
        let bold = |text: &str| crate::report::format_bold(text, colour);
        let mut blocks = vec![bold(self.question)];
        for table in &self.tables {
            blocks.push(format!("{}: {}", bold(&table.name), escape_control_characters(&table.caption)));
            blocks.extend(
                table.build_grids().iter().map(|grid| render_plain_table(grid, |column| column > 0).join("\n")),
            );
        }
        blocks.push(self.iter_footnotes().map(escape_control_characters).collect::<Vec<_>>().join("\n"));
        blocks.join("\n\n") + "\n"
    }

    /// Renders the tables and notes as a Markdown page.
    pub fn to_markdown(&self) -> String {
        let mut blocks = vec![format!("# {}\n\nWritten by `ablate study {}`.", self.question, self.study)];
        for table in &self.tables {
            blocks.push(format!("## {}\n\n{}", table.name, escape_markdown(&table.caption)));
            blocks.extend(table.build_grids().iter().map(|grid| markdown::render_table(grid, |column| column > 0)));
        }
        let notes: Vec<String> = self.iter_footnotes().map(|note| format!("- {}", escape_markdown(note))).collect();
        let signature = escape_control_characters(&self.signature).replace('\n', " ").replace('`', "'");
        blocks.push(format!("## Notes\n\n{}\n\n`{signature}`", notes.join("\n")));
        blocks.join("\n\n") + "\n"
    }

    /// Renders the tables as LaTeX, to `\input` in a document that loads booktabs and graphicx.
    pub fn to_latex(&self) -> String {
        let mut output = latex::render_preamble(&self.signature);
        for table in &self.tables {
            let legend = Vec::from_iter(table.rows.iter().any(|row| row.ci.is_some()).then(|| LEGEND.to_owned()));
            let title = table.caption.trim_end_matches('.');
            output.extend(
                table.build_grids().iter().map(|grid| latex::render_table(grid, 1..grid[0].len(), title, &legend)),
            );
        }
        output
    }

    fn iter_footnotes(&self) -> impl Iterator<Item = &str> {
        let has_intervals = self.tables.iter().flat_map(|table| &table.rows).any(|row| row.ci.is_some());
        has_intervals.then_some(LEGEND).into_iter().chain(self.notes.iter().map(String::as_str))
    }
}

impl Table {
    /// Returns one grid of systems by metrics, or, if the table has slices, a grid of slices by systems per metric.
    fn build_grids(&self) -> Vec<CellGrid> {
        let rows: Vec<&Row> = self.rows.iter().collect();
        if rows.iter().all(|row| row.slice.is_none()) {
            return vec![build_grid("", &rows, |row| &row.system, |row| &row.metric, format_full_cell)];
        }
        let build_metric_grid = |metric: &str| {
            let rows: Vec<&Row> = self.rows.iter().filter(|row| row.metric == metric).collect();
            build_grid(
                metric,
                &rows,
                |row| row.slice.as_deref().unwrap_or_default(),
                |row| &row.system,
                format_compact_cell,
            )
        };
        deduplicate_names(rows.iter().map(|row| &*row.metric)).into_iter().map(build_metric_grid).collect()
    }
}

fn build_grid(
    corner: &str,
    rows: &[&Row],
    get_row_label: fn(&Row) -> &str,
    get_column_label: fn(&Row) -> &str,
    format_cell: fn(&Row) -> String,
) -> CellGrid {
    let mut columns: Vec<(&str, bool)> = Vec::new();
    for name in deduplicate_names(rows.iter().map(|row| get_column_label(row))) {
        columns.push((name, false));
        columns.extend(
            rows.iter().any(|row| get_column_label(row) == name && row.paper.is_some()).then_some((name, true)),
        );
    }
    let header = columns.iter().map(|&(name, is_paper)| if is_paper { "paper" } else { name });
    let mut grid = vec![[corner, "n"].into_iter().chain(header).map(str::to_owned).collect()];
    for name in deduplicate_names(rows.iter().map(|row| get_row_label(row))) {
        let line: Vec<&Row> = rows.iter().copied().filter(|row| get_row_label(row) == name).collect();
        let cells = columns.iter().map(|&(column, is_paper)| {
            let row = line.iter().find(|row| get_column_label(row) == column)?;
            if is_paper { row.paper.map(|paper| row.unit.format_value(paper)) } else { Some(format_cell(row)) }
        });
        grid.push(
            [name.to_owned(), line[0].n.to_string()].into_iter().chain(cells.map(Option::unwrap_or_default)).collect(),
        );
    }
    grid
}

/// Returns the distinct `names` in order of first occurrence.
fn deduplicate_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = rustc_hash::FxHashSet::default();
    names.filter(|name| seen.insert(*name)).collect()
}

fn format_full_cell(row: &Row) -> String {
    let marker = if row.p_holm.is_some_and(|p| p < ALPHA) { "*" } else { "" };
    let interval = row.ci.map(|interval| format!(" ({})", row.unit.format_interval(interval))).unwrap_or_default();
    format!("{marker}{}{interval}", row.unit.format_value(row.value))
}

fn format_compact_cell(row: &Row) -> String {
    match row.ci {
        Some([low, high]) if row.unit == DisplayUnit::Points => {
            format!("{:.0} ±{:<2.0}", 100.0 * row.value, 100.0 * (high - row.value).max(row.value - low))
        }
        _ => format_full_cell(row),
    }
}
