//! The break-even accuracy, above which resolution improves the score, and the conclusion of a curve.

use super::axes::{Axis, format_percent, interpolate};
use super::{Curve, CurvePoint, CurveSeries};
use crate::report::number_format::ScoreFormat;
use crate::report::row::ReportRow;
use crate::stats::{Direction, Effect, Reason, Verdict};

/// The accuracy above which the mean effect remains an improvement.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BreakEven {
    /// The break-even accuracy, as a fraction.
    pub accuracy: f64,
    /// The 95% interval of `accuracy`, from the zero crossings of the confidence band's edges. Above its upper bound
    /// the gain is significant.
    pub ci: [f64; 2],
    /// The fraction of anchored pronouns at `accuracy`.
    pub anchored: f64,
    /// The CoNLL F1 at `accuracy`.
    pub conll: f64,
}

impl BreakEven {
    /// Computes the break-even of `points`. The confidence interval of the last point must be an improvement
    /// throughout.
    pub(super) fn from_points(points: &[CurvePoint]) -> Self {
        let sign = if points[0].comparison.effect.direction == Direction::Minimize { -1.0 } else { 1.0 };
        let find_crossing = |get_value: fn(&Effect) -> f64| {
            let line = points
                .iter()
                .map(|point| (Axis::Accuracy.get_value(point), sign * get_value(&point.comparison.effect)));
            find_last_zero_crossing(&line.collect::<Vec<_>>())
        };
        let accuracy = find_crossing(|effect| effect.delta);
        let [anchored, conll] = [Axis::Anchored, Axis::Conll].map(|axis| {
            interpolate(points, Axis::Accuracy, accuracy, |point| axis.get_value(point)).unwrap_or_default()
        });
        let [upper, lower] = [find_crossing(|effect| effect.ci[1]), find_crossing(|effect| effect.ci[0])];
        Self { accuracy, ci: [upper.min(lower), upper.max(lower)], anchored, conll }
    }
}

/// Returns the interpolated x at which `line`, which ends above zero, last crosses zero upwards. Returns the first x if
/// every y is positive.
fn find_last_zero_crossing(line: &[(f64, f64)]) -> f64 {
    let segment = line.array_windows().rfind(|[(_, before), _]| *before <= 0.0);
    segment.map_or(line[0].0, |[(left, before), (right, after)]| left + (right - left) * before / (before - after))
}

impl Curve {
    /// Returns a sentence that states how accurate a resolver must be to improve the score in `series`.
    pub fn conclusion(&self, series: &CurveSeries) -> String {
        let (scale, gold) = (ScoreFormat::from_report(&self.report), &series.gold);
        let effect = format!(
            "{}{} (95% interval {})",
            scale.format_delta(gold.delta),
            scale.unit,
            scale.format_delta_interval(gold.ci)
        );
        let is_unstated = self.report.direction == Direction::Unstated;
        let verb = if is_unstated { "raise the score" } else { "help" };
        match (series.break_even, gold.verdict) {
            (Some(BreakEven { ci: [_, 0.0], .. }), _) => format!(
                "There is no threshold: gold's mentions {verb} even when every link is wrong. Gold gives {effect}."
            ),
            (Some(BreakEven { accuracy: 0.0, ci: [_, upper_bound], .. }), _) => format!(
                "The mean effect is never a loss, and the gain is clear from {} accuracy. Gold gives {effect}.",
                format_percent(upper_bound)
            ),
            (Some(BreakEven { accuracy, ci, anchored, conll }), _) => format!(
                "It breaks even at {} accuracy (95% interval {} to {}), which is {} anchored and CoNLL F1 {:.0}. Gold gives {effect}.",
                format_percent(accuracy),
                format_percent(ci[0]),
                format_percent(ci[1]),
                format_percent(anchored),
                conll * 100.0
            ),
            (None, Verdict::Hurts) if is_unstated => {
                format!("With gold the score is lower, by {effect}. If lower is better, use --direction minimize.")
            }
            (None, Verdict::Hurts) => format!("Even gold does not help: it hurts, giving {effect}."),
            (None, Verdict::NoEffect) => {
                let margin = scale.format_margin_with_unit(gold.margin.unwrap_or_default());
                format!("Even gold does not {verb}: it makes no difference, to within {margin}.")
            }
            (None, _) => {
                let row = ReportRow { effect: gold, ..ReportRow::from(&series.points[0].comparison) };
                let explanation = self.report.explain_reason(row, "");
                match gold.reason {
                    Some(Reason::WideInterval | Reason::HolmCorrection) => {
                        format!("Even gold does not clearly {verb}: {explanation}.")
                    }
                    _ => format!("Cannot tell: with gold, {explanation}."),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_last_zero_crossing_interpolates_last_rising_segment() {
        assert_eq!(find_last_zero_crossing(&[(0.0, -1.0), (0.25, 1.0), (0.5, -1.0), (1.0, 3.0)]), 0.625);
        assert_eq!(find_last_zero_crossing(&[(0.0, 0.0), (0.5, 0.0), (1.0, 3.0)]), 0.5);
        assert_eq!(find_last_zero_crossing(&[(0.0, 1.0), (1.0, 3.0)]), 0.0);
    }
}
