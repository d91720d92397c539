//! HTML rendering of a report, as one page without external resources or scripts.

mod curve;
mod forest;
mod items;

use super::layout::TableCells;
use super::number_format::ScoreFormat;
use super::row::{ReportRow, to_rows};
use super::{Comparison, ControlScore, Report, escape_control_characters};
use crate::stats::{Direction, Verdict};

/// Escapes `text` for use as element content or as an attribute value.
fn escape_html(text: &str) -> String {
    quick_xml::escape::escape(escape_control_characters(&text.replace(['\r', '\t'], " "))).into_owned()
}

/// Renders a complete page. `body` is HTML; the other arguments are plain text and are escaped.
fn render_page(title: &str, subtitle: &str, body: &str, notes: &[String], signature: &str) -> String {
    let [title, subtitle, signature] = [title, subtitle, signature].map(escape_html);
    let (style, notes) = (include_str!("page.css"), render_list(notes));
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
<p class="note">{subtitle}</p>
{body}<footer>
{notes}<p>Signature: <code>{signature}</code></p>
</footer>
</body>
</html>
"#
    )
}

/// Renders `question` and `answer` as the first paragraph of a page or section.
fn render_answer(question: &str, answer: &str) -> String {
    format!("<p class=\"answer\"><strong>{}</strong> {}</p>\n", escape_html(question), escape_html(answer))
}

/// Renders a horizontally scrollable table. `get_row_class` maps the index of a body row to its CSS class.
fn render_html_table(
    TableCells { rows, numeric_columns }: &TableCells,
    get_row_class: impl Fn(usize) -> &'static str,
) -> String {
    let cells = |tag: &str, row: &[String]| -> String {
        let class = |column| if numeric_columns.contains(&column) { " class=\"number\"" } else { "" };
        row.iter()
            .enumerate()
            .map(|(column_index, cell)| format!("<{tag}{}>{}</{tag}>", class(column_index), escape_html(cell)))
            .collect()
    };
    let line = |(index, row): (usize, &Vec<String>)| {
        format!("<tr class=\"{}\">{}</tr>\n", get_row_class(index), cells("td", row))
    };
    let (header, body) = (cells("th", &rows[0]), rows[1..].iter().enumerate().map(line).collect::<String>());
    format!("<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>{header}</tr></thead>\n{body}</table></div>\n")
}

/// Renders `remarks` as a list in a small font, or returns an empty string if there are none.
fn render_list(remarks: &[String]) -> String {
    let items: String = remarks.iter().map(|remark| format!("<li>{}</li>\n", escape_html(remark))).collect();
    if items.is_empty() { items } else { format!("<ul class=\"note\">\n{items}</ul>\n") }
}

impl Report {
    /// Returns an HTML page with the conclusion, a forest plot and a table for the comparisons and for the contrasts,
    /// the controls, and the items with the largest changes.
    pub fn to_html(&self) -> String {
        let (title, subtitle) = self.format_titles();
        let (heading, description) = match &self.reference_arm {
            Some(reference) => ("Differences", format!("Each score less that of {reference}")),
            None => ("Effect of resolution", "The score with resolution less the score without".to_owned()),
        };
        let body = [
            render_answer(self.get_question(), &self.conclusion()),
            self.render_tests(heading, &description, &to_rows(&self.comparisons)),
            render_list(&self.format_legend().into_iter().chain(self.format_coverage()).collect::<Vec<_>>()),
            self.render_tests(
                "Contrasts",
                "The score of each arm less that of its baseline",
                &to_rows(&self.contrasts),
            ),
            self.render_controls_section(),
            items::render_section(self),
        ];
        render_page(&title, &subtitle, &body.concat(), &self.notes, &self.signature)
    }

    /// Renders the forest plot and the table of `rows`. `description` defines the plotted difference.
    fn render_tests(&self, heading: &str, description: &str, rows: &[ReportRow]) -> String {
        let Some(first) = rows.first() else { return String::new() };
        let band = if first.effect.margin.is_some() { "The band is the margin of no effect. " } else { "" };
        format!(
            "<h2>{heading}</h2>\n<p class=\"note\">{}, and its 95% interval. {band}A filled point is a confirmed \
             difference.</p>\n{}{}",
            escape_html(description),
            forest::render_plot(self, rows),
            render_html_table(&self.build_table_cells(rows), |index| self.get_css_class(rows[index].effect.verdict)),
        )
    }

    fn get_css_class(&self, verdict: Verdict) -> &'static str {
        match (verdict, self.direction) {
            (Verdict::NoEffect | Verdict::Inconclusive, _) => "plain",
            (_, Direction::Unstated) => "differs",
            (Verdict::Helps, _) => "helps",
            (Verdict::Hurts, _) => "hurts",
        }
    }

    fn render_controls_section(&self) -> String {
        if self.controls.is_empty() {
            return String::new();
        }
        let scale = ScoreFormat::from_report(self);
        let row = |control: &ControlScore| {
            let shares_setting = |row: &&Comparison| control.applies_to(&row.setting, &row.metric);
            let best = |score: fn(&Comparison) -> f64| {
                let scores = self.comparisons.iter().filter(shares_setting).map(score);
                scores.reduce(f64::max).map_or(String::new(), |best| scale.format_score(best))
            };
            let names = [control.name.clone(), control.setting.to_string(), control.metric.clone()];
            let scores =
                [scale.format_score(control.score), control.ci.map(|ci| scale.format_range(ci)).unwrap_or_default()];
            [&names[..], &scores, &[best(|row| row.effect.without), best(|row| row.effect.with)]].concat()
        };
        let header = ["control", "setting", "metric", "score", "95% interval", "best without", "best with"];
        let header = header.map(String::from).to_vec();
        let grid = TableCells {
            rows: [header].into_iter().chain(self.controls.iter().map(row)).collect(),
            numeric_columns: 3..7,
        };
        format!(
            "<h2>Controls</h2>\n<p class=\"note\">Simple systems that use no chains, beside the best rows with the same \
             setting. A gain matters little while a control does better.</p>\n{}",
            render_html_table(&grid, |_| "plain")
        )
    }

    /// Returns the coordinates of `row` that are among `varying_keys`, and its baseline, as HTML.
    fn render_row_name(&self, row: ReportRow, varying_keys: &[&str]) -> String {
        let label = self.format_row_label(row, varying_keys);
        escape_html(&match (label.as_str(), row.baseline) {
            ("", None) => row.metric.to_owned(),
            ("", Some(baseline)) => format!("{} against {baseline}", row.resolver),
            (label, Some(baseline)) => format!("{label} against {baseline}"),
            (label, None) => label.to_owned(),
        })
    }
}
