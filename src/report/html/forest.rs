//! The forest plot. It uses CSS layout, so that its font size is constant on a narrow screen.

use super::escape_html;
use crate::report::Report;
use crate::report::number_format::ScoreFormat;
use crate::report::row::ReportRow;

/// The maximum number of tick intervals on the axis.
const MAX_TICK_STEPS: f64 = 6.0;

/// Renders the forest plot of `rows`, which must not be empty.
pub(super) fn render_plot(report: &Report, rows: &[ReportRow]) -> String {
    let (scale, varying_keys) = (ScoreFormat::from_report(report), report.list_varying_keys());
    let margin = rows[0].effect.margin.unwrap_or(0.0);
    let bounds = || rows.iter().flat_map(|row| row.effect.ci).filter(|bound| bound.is_finite());
    let (low, high) = (bounds().fold(-margin, f64::min), bounds().fold(margin, f64::max));
    // Identical arms without a margin give an empty axis range.
    let (low, high) = if low < high { (low, high) } else { (-1.0, 1.0) };
    // 5% of the width is reserved at each end for the outer tick labels.
    let percent = |value: f64| 5.0 + 90.0 * (value.clamp(low, high) - low) / (high - low);
    let format_position = |value: f64| format!("style=\"left:{:.2}%\"", percent(value));
    let format_extent =
        |[from, to]: [f64; 2]| format!("style=\"left:{:.2}%;right:{:.2}%\"", percent(from), 100.0 - percent(to));

    let guides = format!(
        "<i class=\"margin\" {}></i><i class=\"zero\" {}></i>",
        format_extent([-margin, margin]),
        format_position(0.0)
    );
    let render_row = |&row: &ReportRow| {
        let (effect, name) = (row.effect, report.render_row_name(row, &varying_keys));
        format!(
            "<div class=\"{}\"><span>{name}</span><div class=\"track\" role=\"img\" aria-label=\"{interval}\" \
             title=\"{interval}\">{guides}<i class=\"interval\" {}></i><i class=\"point\" {}></i></div>\
             <span>{} {}</span></div>\n",
            report.get_css_class(effect.verdict),
            format_extent(effect.ci),
            format_position(effect.delta),
            scale.format_delta(effect.delta),
            escape_html(&report.describe_verdict(row)),
            interval = scale.format_delta_interval(effect.ci),
        )
    };
    let labels: String = compute_ticks(low, high)
        .map(|tick| format!("<span {}>{}</span>", format_position(tick), scale.format_trimmed(tick)))
        .collect();
    format!(
        "<div class=\"forest\">\n{}<div><div class=\"track axis\">{labels}</div></div>\n</div>\n",
        rows.iter().map(render_row).collect::<String>()
    )
}

/// Returns tick values from `low` to `high`, at a step of 1, 2 or 5 times a power of ten.
fn compute_ticks(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let min_step = (high - low) / MAX_TICK_STEPS;
    let power = 10f64.powf(min_step.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= min_step).unwrap_or(10.0);
    ((low / step).ceil() as i32..=(high / step).floor() as i32).map(move |count| f64::from(count) * step)
}
