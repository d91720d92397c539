//! SVG rendering of a curve. The output has no ids, styles or scripts, so an HTML page can embed several copies.

use quick_xml::escape::escape;

use super::axes::{Axis, AxisTicks, format_percent, format_tick_label, get_marker, interpolate};
use super::{BreakEven, Curve, CurvePoint, CurveSeries};
use crate::report::escape_control_characters;
use crate::report::number_format::ScoreFormat;

/// The size of a panel, the size of its plot area, and the offset of that area, in pixels.
const PANEL_SIZE: (f64, f64) = (326.0, 294.0);
const PLOT_SIZE: (f64, f64) = (250.0, 230.0);
const PLOT_OFFSET: (f64, f64) = (62.0, 14.0);

const LINE_HEIGHT: f64 = 19.0;

/// An upper estimate of a character's width in pixels, used to wrap text.
const MAX_CHARACTER_WIDTH: f64 = 7.0;

/// Colours that are distinguishable under every common type of colour blindness (Okabe and Ito 2008).
const BLUE: &str = "#0072b2";
const VERMILION: &str = "#d55e00";
const GREEN: &str = "#009e73";

impl Curve {
    /// Returns one `<svg>` element that plots every series against every axis.
    pub fn to_svg(&self) -> String {
        let mut builder = SvgBuilder::new(self, Axis::ALL.len());
        builder.draw_paragraph(&self.report.format_heading(), "font-weight='bold'");
        for series in &self.series {
            builder.draw_paragraph(&series.format_name(), "");
            builder.draw_panels(series, &Axis::ALL);
            builder.draw_paragraph(
                &format!("How good must the resolver be? {}", self.conclusion(series)),
                "font-weight='bold'",
            );
            builder.top += LINE_HEIGHT / 2.0;
        }
        builder.finish()
    }

    /// Returns one narrow `<svg>` element that plots `series` against `axis`, with a legend.
    pub fn panel_to_svg(&self, series: &CurveSeries, axis: Axis) -> String {
        let mut builder = SvgBuilder::new(self, 1);
        builder.draw_panels(series, &[axis]);
        builder.finish()
    }
}

impl CurveSeries {
    /// Returns the break-even, or `None` if the whole confidence band is above zero.
    fn get_visible_break_even(&self) -> Option<BreakEven> {
        self.break_even.filter(|break_even| break_even.ci[1] > 0.0)
    }
}

/// Builds an SVG image by appending elements from top to bottom.
struct SvgBuilder<'a> {
    curve: &'a Curve,
    scale: ScoreFormat,
    width: f64,
    top: f64,
    elements: Vec<String>,
}

impl<'a> SvgBuilder<'a> {
    fn new(curve: &'a Curve, panel_count: usize) -> Self {
        Self {
            curve,
            scale: ScoreFormat::from_report(&curve.report),
            width: PANEL_SIZE.0 * panel_count as f64,
            top: 6.0,
            elements: Vec::new(),
        }
    }

    fn finish(self) -> String {
        let (width, height) = (self.width, self.top + 8.0);
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' role='img' viewBox='0 0 {width} {height}' width='{width}' \
             height='{height}' font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222'>\n\
             <title>The effect of resolution against its accuracy</title>\n\
             <rect width='{width}' height='{height}' fill='#fff'/>\n{}\n</svg>\n",
            self.elements.join("\n")
        )
    }

    fn draw_text(&mut self, (x, y): (f64, f64), text: &str, attributes: &str) {
        self.elements.push(format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{}</text>", escape_xml(text)));
    }

    fn draw_line(&mut self, from: (f64, f64), to: (f64, f64), attributes: &str) {
        self.elements.push(format!("<path d='M{}' {attributes}/>", format_coordinates([from, to])));
    }

    fn draw_paragraph(&mut self, text: &str, attributes: &str) {
        let mut lines = vec![String::new()];
        for word in text.split_whitespace() {
            let last = lines.len() - 1;
            if (lines[last].chars().count() + word.chars().count()) as f64 * MAX_CHARACTER_WIDTH > self.width - 20.0 {
                lines.push(word.to_owned());
            } else {
                lines[last] += &format!(" {word}");
            }
        }
        for line in lines {
            self.top += LINE_HEIGHT;
            self.draw_text((12.0, self.top - 4.0), line.trim(), attributes);
        }
    }

    fn draw_panels(&mut self, series: &CurveSeries, axes: &[Axis]) {
        let ticks = AxisTicks::from_series(series);
        for (index, &axis) in axes.iter().enumerate() {
            let origin = (index as f64 * PANEL_SIZE.0 + PLOT_OFFSET.0, self.top + PLOT_OFFSET.1);
            let to_pixels = |x: f64, effect: f64| {
                (origin.0 + x * PLOT_SIZE.0, origin.1 + ticks.to_relative_y(effect) * PLOT_SIZE.1)
            };
            self.draw_axes(axis, &ticks, origin, index == 0);
            self.draw_break_even(series, axis, origin);
            self.draw_series(series, axis, &to_pixels);
        }
        self.top += PANEL_SIZE.1;
        let band_legend = format!("Blue: degraded gold, with its 95% band over items and {} draws.", self.curve.draws);
        let break_even_legend =
            series.get_visible_break_even().map_or("", |_| " Green: break-even, with its interval.");
        self.draw_paragraph(&(band_legend + break_even_legend), "");
        let names = series
            .resolver_points
            .iter()
            .enumerate()
            .map(|(index, point)| format!("{}: {}", get_marker(index), point.comparison.resolver));
        if !series.resolver_points.is_empty() {
            self.draw_paragraph(&names.collect::<Vec<_>>().join(", "), &format!("fill='{VERMILION}'"));
        }
    }

    fn draw_axes(&mut self, axis: Axis, ticks: &AxisTicks, (left, top): (f64, f64), is_first: bool) {
        let (right, bottom) = (left + PLOT_SIZE.0, top + PLOT_SIZE.1);
        for value in ticks.iter_values() {
            let y = top + ticks.to_relative_y(value) * PLOT_SIZE.1;
            self.draw_line((left, y), (right, y), if value == 0.0 { "stroke='#222'" } else { "stroke='#e2e2e2'" });
            self.draw_text((left - 6.0, y + 4.0), &format_tick_label(value, self.scale), "text-anchor='end'");
        }
        for tick in (0..=100).step_by(20) {
            let x = left + f64::from(tick) / 100.0 * PLOT_SIZE.0;
            self.draw_line((x, bottom), (x, bottom + 4.0), "stroke='#888'");
            self.draw_text((x, bottom + 17.0), &tick.to_string(), "text-anchor='middle'");
        }
        self.draw_text((left.midpoint(right), bottom + 35.0), axis.get_title(), "text-anchor='middle'");
        if is_first {
            let title = if self.scale.unit.is_empty() { "delta" } else { "delta (points)" };
            self.draw_text((-top.midpoint(bottom), 15.0), title, "text-anchor='middle' transform='rotate(-90)'");
        }
    }

    fn draw_break_even(&mut self, series: &CurveSeries, axis: Axis, (left, top): (f64, f64)) {
        let Some(break_even) = series.get_visible_break_even() else { return };
        let x = |accuracy| {
            left + PLOT_SIZE.0
                * interpolate(&series.points, Axis::Accuracy, accuracy, |point| axis.get_value(point)).unwrap_or(0.0)
        };
        let bottom = top + PLOT_SIZE.1;
        self.draw_line(
            (x(break_even.accuracy), top),
            (x(break_even.accuracy), bottom),
            &format!("stroke='{GREEN}' stroke-dasharray='4 3'"),
        );
        self.draw_line(
            (x(break_even.ci[0]), bottom - 3.0),
            (x(break_even.ci[1]), bottom - 3.0),
            &format!("stroke='{GREEN}' stroke-width='4'"),
        );
    }

    fn draw_series(&mut self, series: &CurveSeries, axis: Axis, to_pixels: &dyn Fn(f64, f64) -> (f64, f64)) {
        let iter_band_edge = |bound_index: usize| {
            series
                .points
                .iter()
                .map(move |point| to_pixels(axis.get_value(point), point.comparison.effect.ci[bound_index]))
        };
        let centre = |point: &CurvePoint| to_pixels(axis.get_value(point), point.comparison.effect.delta);
        self.elements.extend([
            format!(
                "<path d='M{}Z' fill='{BLUE}' fill-opacity='0.16'/>",
                format_coordinates(iter_band_edge(0).chain(iter_band_edge(1).rev()))
            ),
            format!(
                "<path d='M{}' fill='none' stroke='{BLUE}' stroke-width='2'/>",
                format_coordinates(series.points.iter().map(centre))
            ),
        ]);
        series.points.iter().for_each(|point| self.draw_point(point, centre(point), 3.0, BLUE));
        for (index, point) in series.resolver_points.iter().enumerate() {
            let ([low, high], (x, y)) =
                (point.comparison.effect.ci.map(|bound| to_pixels(axis.get_value(point), bound)), centre(point));
            self.draw_line(low, high, &format!("stroke='{VERMILION}' stroke-opacity='0.6'"));
            self.draw_point(point, (x, y), 6.5, VERMILION);
            let style = "text-anchor='middle' font-size='9' font-weight='bold' fill='#fff' pointer-events='none'";
            self.draw_text((x, y + 3.2), &get_marker(index).to_string(), style);
        }
    }

    fn draw_point(&mut self, point: &CurvePoint, (x, y): (f64, f64), radius: f64, colour: &str) {
        let (row, scale) = (&point.comparison, self.scale);
        let (effect, interval) = (scale.format_delta(row.effect.delta), scale.format_delta_interval(row.effect.ci));
        let title = escape_xml(&format!(
            "{}, {} anchored: {effect} ({interval})",
            row.resolver,
            format_percent(point.quality.anchored)
        ));
        self.elements.push(format!(
            "<circle cx='{x:.1}' cy='{y:.1}' r='{radius}' fill='{colour}'><title>{title}</title></circle>"
        ));
    }
}

fn format_coordinates(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

/// Escapes markup in `text`, and the control characters that XML forbids.
fn escape_xml(text: &str) -> String {
    escape(escape_control_characters(text)).into_owned()
}
