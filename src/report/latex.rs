//! The report as a LaTeX table, to `\input` in a document that loads booktabs and graphicx.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::layout::TableCells;
use super::number_format::{ScoreFormat, cite_test, to_slug};
use super::row::{ReportRow, RowKey, to_rows};
use super::{Curve, Report, curve, escape_control_characters};

/// The maximum number of rows in a float. A float cannot span pages, so a longer table continues in another.
const MAX_ROWS_PER_FLOAT: usize = 36;

/// The accented letters that pdfLaTeX supports in its default encoding, except for [`UNSUPPORTED_LETTERS`].
const LATIN_LETTERS: std::ops::RangeInclusive<char> = 'À'..='ž';
const UNSUPPORTED_LETTERS: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";

impl Report {
    /// Returns a LaTeX table of the comparisons and contrasts, with the conclusion, tests and remarks as its caption.
    pub fn to_latex(&self) -> String {
        let answer = format!("{} {}", self.get_question(), self.conclusion());
        self.render_latex(&[vec![answer], self.list_remarks(), self.notes.clone()].concat())
    }

    /// Renders the table, with `sentences` at the end of its caption.
    pub(super) fn render_latex(&self, sentences: &[String]) -> String {
        let mut contrasts_by_row: FxHashMap<RowKey, Vec<ReportRow>> = FxHashMap::default();
        for row in to_rows(&self.contrasts) {
            contrasts_by_row.entry(row.get_key()).or_default().push(row);
        }
        let rows = to_rows(&self.comparisons)
            .into_iter()
            .flat_map(|row| [row].into_iter().chain(contrasts_by_row.remove(&row.get_key()).unwrap_or_default()));
        let TableCells { rows, numeric_columns } = self.build_table_cells(&rows.collect::<Vec<_>>());
        let (title, subtitle) = self.format_titles();
        let (sentences, label) = ([&[subtitle], sentences].concat(), self.build_latex_label());
        render_preamble(&self.signature) + &render_floats(&rows, numeric_columns, &title, &sentences, Some(&label))
    }

    fn build_latex_label(&self) -> String {
        // The command line of a `cmd:` task is omitted from the label.
        let task = self.task.split(':').next().unwrap_or_default();
        format!("tab:{}", to_slug(&format!("{task} {}", self.dataset)))
    }
}

impl Curve {
    /// Returns a LaTeX table for each series, with its conclusion and test as the caption.
    pub fn to_latex(&self) -> String {
        let ((title, subtitle), scale) = (self.format_titles(), ScoreFormat::from_report(&self.report));
        self.series.iter().zip(1..).fold(render_preamble(&self.report.signature), |latex, (series, number)| {
            let answer = format!("{subtitle} {}. {} {}", series.format_name(), Self::QUESTION, self.conclusion(series));
            let sentences =
                [&[answer, format!("Test: {}.", cite_test(series.gold.test))], &self.report.notes[..]].concat();
            let TableCells { rows, numeric_columns } = curve::build_series_table(series, scale);
            let label = format!("{}-curve-{number}", self.report.build_latex_label());
            latex + &render_floats(&rows, numeric_columns, &title, &sentences, Some(&label))
        })
    }
}

/// Returns the header comments of a LaTeX file: the required packages and `signature`.
pub(crate) fn render_preamble(signature: &str) -> String {
    format!(
        "% Needs \\usepackage{{booktabs,graphicx}}.\n% {}\n",
        escape_control_characters(signature).replace('\n', " ")
    )
}

/// Renders `rows`, of which the first is the header, as a table with `numeric_columns` right-aligned.
pub(crate) fn render_table(
    rows: &[Vec<String>],
    numeric_columns: Range<usize>,
    title: &str,
    sentences: &[String],
) -> String {
    render_floats(rows, numeric_columns, title, sentences, None)
}

/// Renders [`render_table`] with a `label`. Each later float has the label with `-continued-N` appended.
fn render_floats(
    rows: &[Vec<String>],
    numeric_columns: Range<usize>,
    title: &str,
    sentences: &[String],
    label: Option<&str>,
) -> String {
    let columns: String = (0..rows[0].len())
        .map(|column_index| if numeric_columns.contains(&column_index) { 'r' } else { 'l' })
        .collect();
    let line = |cells: &Vec<String>| {
        let cell = |(column_index, cell): (usize, &String)| {
            if numeric_columns.contains(&column_index) {
                escape_latex(cell).replace('-', "$-$")
            } else {
                escape_latex(cell)
            }
        };
        cells.iter().enumerate().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n"
    };
    let mut latex = String::new();
    for (part, body) in rows[1..].chunks(MAX_ROWS_PER_FLOAT).enumerate() {
        let caption =
            if part == 0 { format!("{title}. {}", sentences.join(" ")) } else { format!("{title}, continued.") };
        latex += "\\begin{table*}[tp]\n\\centering\\small\n";
        latex += "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n";
        latex += &format!("\\begin{{tabular}}{{{columns}}}\n\\toprule\n{}\\midrule\n", line(&rows[0]));
        latex.extend(body.iter().map(line));
        latex += &format!("\\bottomrule\n\\end{{tabular}}}}\n\\caption{{{}}}\n", escape_latex(&caption));
        let suffix = if part == 0 { String::new() } else { format!("-continued-{part}") };
        latex.extend(label.map(|label| format!("\\label{{{label}{suffix}}}\n")));
        latex += "\\end{table*}\n";
    }
    latex
}

/// Escapes LaTeX's special characters in `text`. A character that pdfLaTeX rejects is written as its code point.
fn escape_latex(text: &str) -> String {
    let mut latex = String::with_capacity(text.len());
    for character in escape_control_characters(text).chars() {
        match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => latex.extend(['\\', character]),
            // At the start of a row, these would be parsed as arguments of the preceding `\\`.
            '[' | '*' => latex.extend(['{', character, '}']),
            '<' | '>' | '|' => latex.extend(['$', character, '$']),
            '\\' => latex += "\\textbackslash{}",
            '^' => latex += "\\textasciicircum{}",
            '~' => latex += "\\textasciitilde{}",
            '±' => latex += "$\\pm$",
            '\n' => latex.push(' '),
            ' '..='}' | '–' | '—' | '‘' | '’' | '“' | '”' => latex.push(character),
            _ if LATIN_LETTERS.contains(&character) && !UNSUPPORTED_LETTERS.contains(character) => {
                latex.push(character)
            }
            _ => latex += &format!("{{[}}U+{:04X}]", u32::from(character)),
        }
    }
    // Prevents ligatures: `--` would become a dash, and the other pairs inverted punctuation marks.
    ["--", "--", "!`", "?`"]
        .iter()
        .fold(latex, |latex, pair| latex.replace(pair, &format!("{}{{}}{}", &pair[..1], &pair[1..])))
}
