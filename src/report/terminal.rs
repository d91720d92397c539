//! Terminal rendering of a report.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::sync::LazyLock;

use comfy_table::{CellAlignment, Table, presets};
use console::Style;

use super::layout::TableCells;
use super::row::{ReportRow, to_rows};
use super::{BaselineKind, Report};
use crate::stats::{Direction, Verdict};

/// Above this number of default contrasts, the terminal shows only those of each resolver's best setting.
const MAX_DEFAULT_CONTRASTS: usize = 8;

/// Escapes the control characters in `text` that a terminal would interpret. Newlines are preserved.
pub(crate) fn escape_control_characters(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if (character.is_ascii_control() && character != '\n') || is_invisible_control(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Returns `output` for writing to standard output. If that is a terminal, the control characters that JSON and CoNLL
/// leave unescaped are written as `\uXXXX`.
pub(crate) fn escape_for_stdout(output: &str) -> Cow<'_, str> {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
    if !*IS_TERMINAL {
        return output.into();
    }
    let escape = |character: char| {
        if is_invisible_control(character) { format!("\\u{:04x}", u32::from(character)) } else { character.into() }
    };
    output.chars().map(escape).collect()
}

/// Matches DEL, the C1 controls, line separators, bidirectional controls and the two noncharacters that XML forbids.
fn is_invisible_control(character: char) -> bool {
    matches!(character, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Escapes the control characters in `text`, and applies the bold style if `colour` is set.
pub(crate) fn format_bold(text: &str, colour: bool) -> String {
    Style::new().force_styling(colour).bold().apply_to(escape_control_characters(text)).to_string()
}

/// Returns the lines of a borderless table. The first of `rows` is the header; `is_numeric` selects the right-aligned
/// columns.
pub(crate) fn render_plain_table(rows: &[Vec<String>], is_numeric: impl Fn(usize) -> bool) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_rows(
        rows.iter()
            .map(|row| row.iter().map(|cell| escape_control_characters(cell).replace('\n', " ")).collect::<Vec<_>>()),
    );
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if is_numeric(index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}

impl Report {
    /// Renders the tables, controls, coverage and conclusion, with ANSI styles if `colour` is set.
    pub fn to_text(&self, colour: bool) -> String {
        let bold = |text: &str| format_bold(text, colour);
        let mut lines = vec![
            bold(&self.format_heading()),
            escape_control_characters(&self.list_shared_settings().to_string()),
            String::new(),
        ];
        lines.extend(self.render_table(&to_rows(&self.comparisons), colour));
        let contrasts = self.select_contrasts();
        if !contrasts.is_empty() {
            lines.extend(self.render_table(&contrasts, colour));
        }
        if contrasts.len() < self.contrasts.len() {
            let (shown, total) = (contrasts.len(), self.contrasts.len());
            lines.push(format!(
                "Contrasts: the {shown} of each resolver's best setting; --json and --out have all {total}."
            ));
        }
        lines.extend(self.list_remarks().iter().map(|line| escape_control_characters(line)));
        lines.extend([String::new(), bold(&format!("{} {}", self.get_question(), self.conclusion()))]);
        lines.join("\n") + "\n"
    }

    /// Returns the lines of the table of `rows`, and an empty line.
    fn render_table(&self, rows: &[ReportRow], colour: bool) -> Vec<String> {
        let TableCells { rows: cells, numeric_columns } = self.build_table_cells(rows);
        let mut table = render_plain_table(&cells, |column| numeric_columns.contains(&column)).into_iter();
        let header = table.next().map(|line| format_bold(&line, colour));
        let body = table.zip(rows).map(|(line, row)| {
            // Rows are not coloured if the direction of the score is unstated.
            let style = Style::new().force_styling(colour && self.direction != Direction::Unstated);
            let style = match row.effect.verdict {
                Verdict::Helps => style.green(),
                Verdict::Hurts => style.red(),
                Verdict::NoEffect | Verdict::Inconclusive => style,
            };
            style.apply_to(line).to_string()
        });
        header.into_iter().chain(body).chain([String::new()]).collect()
    }

    fn select_contrasts(&self) -> Vec<ReportRow<'_>> {
        let mut rows = to_rows(&self.contrasts);
        let is_requested = self.contrasts.iter().any(|contrast| contrast.baseline_kind == BaselineKind::Requested);
        if is_requested || rows.len() <= MAX_DEFAULT_CONTRASTS {
            return rows;
        }
        let mut best_by_resolver: BTreeMap<&str, ReportRow> = BTreeMap::new();
        for &row in &rows {
            let best = best_by_resolver.entry(row.resolver).or_insert(row);
            if self.direction.is_improvement(row.effect.with - best.effect.with) {
                *best = row;
            }
        }
        rows.retain(|row| best_by_resolver[row.resolver].setting == row.setting);
        rows
    }

    /// Returns the content of `report.txt`: the terminal text, followed by the notes and signature.
    pub(super) fn to_text_file(&self) -> String {
        self.append_footer(&self.to_text(false))
    }

    /// Returns `text` followed by the notes and signature.
    pub(super) fn append_footer(&self, text: &str) -> String {
        let footer: String =
            self.notes.iter().chain([&self.signature]).map(|line| escape_control_characters(line) + "\n").collect();
        format!("{text}\n{footer}")
    }
}
