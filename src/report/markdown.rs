//! Markdown rendering of a report, with GitHub-flavoured tables.

use super::layout::TableCells;
use super::number_format::ScoreFormat;
use super::row::to_rows;
use super::{Curve, Report, curve, escape_control_characters};

/// Converts `text` to a single line and escapes Markdown's special characters.
pub(crate) fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in to_single_line(text).chars() {
        escaped.extend("\\`*_[]<>|&~$#".contains(character).then_some('\\').into_iter().chain([character]));
    }
    escaped
}

/// Renders `text` as an indented code block, which must not directly follow a list.
pub(crate) fn render_code_block(text: &str) -> String {
    format!("    {}", to_single_line(text))
}

fn to_single_line(text: &str) -> String {
    escape_control_characters(text).replace('\n', " ")
}

/// Renders `rows`, of which the first is the header, as a table. `is_numeric` selects the right-aligned columns.
pub(crate) fn render_table(rows: &[Vec<String>], is_numeric: impl Fn(usize) -> bool) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let mut lines: Vec<String> =
        rows.iter().map(|row| line(row.iter().map(|cell| escape_markdown(cell)).collect())).collect();
    if let Some(header) = rows.first() {
        lines.insert(
            1,
            line(
                (0..header.len())
                    .map(|column_index| if is_numeric(column_index) { "--:" } else { "---" }.into())
                    .collect(),
            ),
        );
    }
    lines.join("\n")
}

impl Report {
    /// Returns Markdown with the conclusion, the tables of comparisons and contrasts, the remarks and the signature.
    pub fn to_markdown(&self) -> String {
        let mut body = render_answer(
            self.get_question(),
            &self.conclusion(),
            &self.build_table_cells(&to_rows(&self.comparisons)),
        );
        if !self.contrasts.is_empty() {
            body += &format!("\n\nContrasts:\n\n{}", render_cells(&self.build_table_cells(&to_rows(&self.contrasts))));
        }
        self.render_markdown_page(self.format_titles(), &body, &self.list_remarks())
    }

    fn render_markdown_page(&self, (title, subtitle): (String, String), body: &str, remarks: &[String]) -> String {
        let remarks: Vec<String> =
            remarks.iter().chain(&self.notes).map(|remark| format!("- {}", escape_markdown(remark))).collect();
        let heading = format!("# {}", escape_markdown(&title));
        join_blocks([
            &heading,
            &escape_markdown(&subtitle),
            body,
            &remarks.join("\n"),
            "Signature:",
            &render_code_block(&self.signature),
        ]) + "\n"
    }
}

impl Curve {
    /// Returns Markdown that embeds the plot file named `svg`, with the conclusion and table of each series.
    pub fn to_markdown(&self, svg: &str) -> String {
        let scale = ScoreFormat::from_report(&self.report);
        let mut body = format!("![The effect of resolution against its accuracy]({svg})");
        for series in &self.series {
            let answer =
                render_answer(Self::QUESTION, &self.conclusion(series), &curve::build_series_table(series, scale));
            body += &format!("\n\n## {}\n\n{answer}", escape_markdown(&series.format_name()));
        }
        self.report.render_markdown_page(self.format_titles(), &body, &self.report.format_controls(scale))
    }
}

fn render_answer(question: &str, answer: &str, cells: &TableCells) -> String {
    format!("**{question}** {}\n\n{}", escape_markdown(answer), render_cells(cells))
}

fn render_cells(TableCells { rows, numeric_columns }: &TableCells) -> String {
    render_table(rows, |column| numeric_columns.contains(&column))
}

/// Joins the non-empty `parts` with blank lines.
pub(crate) fn join_blocks<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
