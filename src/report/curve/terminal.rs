//! Terminal rendering of a curve.

use super::axes::{Axis, AxisTicks, format_percent, format_tick_label, get_marker, interpolate};
use super::{Curve, CurvePoint, CurveSeries};
use crate::report::layout::TableCells;
use crate::report::number_format::{ScoreFormat, format_count};
use crate::report::{escape_control_characters, render_plain_table};

/// The widths, in columns, of a panel, of the gap between panels, and of the y-axis labels.
const PANEL_WIDTH: usize = 21;
const PANEL_GAP: usize = 4;
const LABEL_WIDTH: usize = 7;

/// The approximate height of a plot, in lines.
const PLOT_HEIGHT: usize = 12;

impl Curve {
    /// Renders the plot, table and conclusion of each series, with ANSI styles if `colour` is set.
    pub fn to_text(&self, colour: bool) -> String {
        let scale = ScoreFormat::from_report(&self.report);
        let bold = |text: &str| crate::report::format_bold(text, colour);
        let mut lines = vec![bold(&self.report.format_heading())];
        for series in &self.series {
            lines.extend([escape_control_characters(&series.format_name()), String::new()]);
            lines.extend(render_plot(series, scale));
            let draws = format_count(self.draws, "draw");
            lines.push(format!("● degraded gold, the mean of {draws}; ░ its 95% band over items and draws."));
            lines.push(String::new());
            let mut table =
                render_plain_table(&build_series_table(series, scale).rows, |column| column > 0).into_iter();
            lines.extend(table.next().as_deref().map(bold).into_iter().chain(table).chain([String::new()]));
            lines.extend(
                series.resolver_points.iter().filter_map(|point| describe_expected_effect(series, point, scale)),
            );
            lines.push(format!("Without resolution: {}.", scale.format_score(series.gold.without)));
            lines.extend([String::new(), bold(&format!("How good must the resolver be? {}", self.conclusion(series)))]);
            lines.push(String::new());
        }
        let controls = self.report.format_controls(scale).into_iter().map(|line| escape_control_characters(&line));
        let last = lines.len() - 3;
        lines.splice(last..last, controls);
        lines.join("\n")
    }
}

/// Renders one panel of `series` for each axis, side by side.
fn render_plot(series: &CurveSeries, scale: ScoreFormat) -> Vec<String> {
    let ticks = AxisTicks::from_series(series);
    let lines_per_step = (PLOT_HEIGHT / ticks.count_steps()).max(1);
    let height = lines_per_step * ticks.count_steps();
    let row = |effect: f64| ((ticks.to_relative_y(effect) * height as f64).round() as usize).min(height);
    let panels = Axis::ALL.map(|axis| render_panel(series, axis, height, row));
    let gap = " ".repeat(PANEL_GAP - 1);
    let join_panels = |label: &str, cell: &dyn Fn(usize) -> String| {
        format!("{label:>LABEL_WIDTH$} {}", [0, 1, 2].map(cell).join(&gap)).trim_end().to_owned()
    };
    let mut labels = ticks.iter_values().map(|value| format_tick_label(value, scale));
    let mut lines = vec![format!("{:>LABEL_WIDTH$}", "delta")];
    lines.extend((0..=height).map(|line| {
        let label = if line % lines_per_step == 0 { labels.next() } else { None };
        let edge = if label.is_some() { '┤' } else { '│' };
        join_panels(&label.unwrap_or_default(), &|panel_index| {
            [edge].iter().chain(&panels[panel_index][line]).collect()
        })
    }));
    let half = "─".repeat(PANEL_WIDTH / 2 - 1);
    lines.push(join_panels("", &|_| format!("└┬{half}┬{half}┬")));
    lines.push(join_panels("", &|_| format!(" 0{:^width$}100", "  50", width = PANEL_WIDTH - 4)));
    lines.push(join_panels("", &|panel_index| format!(" {:^PANEL_WIDTH$}", Axis::ALL[panel_index].get_title())));
    lines
}

fn render_panel(
    series: &CurveSeries,
    axis: Axis,
    height: usize,
    row: impl Fn(f64) -> usize,
) -> Vec<[char; PANEL_WIDTH]> {
    let mut cells = vec![[' '; PANEL_WIDTH]; height + 1];
    let column = |point: &CurvePoint| (axis.get_value(point) * (PANEL_WIDTH - 1) as f64).round() as usize;
    for (column_index, position) in
        (0..PANEL_WIDTH).map(|column_index| (column_index, column_index as f64 / (PANEL_WIDTH - 1) as f64))
    {
        let edge = |bound_index: usize| {
            interpolate(&series.points, axis, position, |point| point.comparison.effect.ci[bound_index])
        };
        if let (Some(low), Some(high)) = (edge(0), edge(1)) {
            (row(high)..=row(low)).for_each(|line| cells[line][column_index] = '░');
        }
        cells[row(0.0)][column_index] = '─';
    }
    let resolver_points = series.resolver_points.iter().enumerate().map(|(index, point)| (get_marker(index), point));
    for (marker, point) in series.points.iter().map(|point| ('●', point)).chain(resolver_points) {
        let cell = &mut cells[row(point.comparison.effect.delta)][column(point)];
        // Two resolvers in the same cell are drawn as an asterisk.
        *cell = if cell.is_ascii_graphic() { '*' } else { marker };
    }
    cells
}

pub(in crate::report) fn build_series_table(series: &CurveSeries, scale: ScoreFormat) -> TableCells {
    let header = ["chains", "success", "anchored", "CoNLL F1", "with", "delta", "95% interval"];
    let row = |name: String, point: &CurvePoint| -> Vec<String> {
        let (effect, quality) = (&point.comparison.effect, point.quality);
        let measures =
            [quality.success, quality.anchored, quality.conll].map(|fraction| format!("{:.1}", fraction * 100.0));
        let effects =
            [scale.format_score(effect.with), scale.format_delta(effect.delta), scale.format_delta_interval(effect.ci)];
        [name].into_iter().chain(measures).chain(effects).collect()
    };
    let mut rows = vec![header.map(str::to_owned).to_vec()];
    rows.extend(series.points.iter().map(|point| row(point.comparison.resolver.clone(), point)));
    let resolver_points = series.resolver_points.iter().enumerate();
    rows.extend(
        resolver_points
            .map(|(index, point)| row(format!("{} {}", get_marker(index), point.comparison.resolver), point)),
    );
    TableCells { rows, numeric_columns: 1..header.len() }
}

/// Compares the effect of the resolver `point` with the effect that `series` predicts at the same quality.
fn describe_expected_effect(series: &CurveSeries, point: &CurvePoint, scale: ScoreFormat) -> Option<String> {
    let interpolate_delta = |axis: Axis| {
        interpolate(&series.points, axis, axis.get_value(point), |curve_point| curve_point.comparison.effect.delta)
    };
    let by_conll =
        interpolate_delta(Axis::Conll).map(|delta| format!(", and {} at its CoNLL F1", scale.format_delta(delta)));
    Some(escape_control_characters(&format!(
        "{} gives {}; the curve gives {} at its {} anchored{}.",
        point.comparison.resolver,
        scale.format_delta(point.comparison.effect.delta),
        scale.format_delta(interpolate_delta(Axis::Anchored)?),
        format_percent(point.quality.anchored),
        by_conll.unwrap_or_default()
    )))
}
