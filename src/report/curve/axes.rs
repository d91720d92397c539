//! Axes, ticks and linear interpolation, shared by the SVG and terminal plots.

use super::{CurvePoint, CurveSeries};
use crate::report::number_format::ScoreFormat;

/// A measure of resolver quality, used as the x-axis of a plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The requested accuracy of degraded gold, or a real resolver's `success`.
    Accuracy,
    /// The fraction of anchored pronouns.
    Anchored,
    /// The CoNLL F1 score.
    Conll,
}

impl Axis {
    /// All axes, in panel order.
    pub const ALL: [Self; 3] = [Self::Accuracy, Self::Anchored, Self::Conll];

    pub(super) fn get_value(self, point: &CurvePoint) -> f64 {
        match self {
            Self::Accuracy => point.accuracy.unwrap_or(point.quality.success),
            Self::Anchored => point.quality.anchored,
            Self::Conll => point.quality.conll,
        }
    }

    pub(super) fn get_title(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy (%)",
            Self::Anchored => "anchored (%)",
            Self::Conll => "CoNLL F1",
        }
    }
}

/// Linearly interpolates `get_y` over `points` at `position` on `axis`. Returns `None` if `position` is out of range.
pub(super) fn interpolate(
    points: &[CurvePoint],
    axis: Axis,
    position: f64,
    get_y: impl Fn(&CurvePoint) -> f64,
) -> Option<f64> {
    let [left, right] = points
        .array_windows()
        .find(|[left, right]| (axis.get_value(left)..=axis.get_value(right)).contains(&position))?;
    let width = axis.get_value(right) - axis.get_value(left);
    let fraction = if width > 0.0 { (position - axis.get_value(left)) / width } else { 0.0 };
    Some(get_y(left) + fraction * (get_y(right) - get_y(left)))
}

/// The y-axis ticks: multiples of a round step whose range includes zero and every confidence interval.
pub(super) struct AxisTicks {
    step: f64,
    /// The lowest and highest tick, in multiples of `step`.
    min_tick: i32,
    max_tick: i32,
}

impl AxisTicks {
    pub(super) fn from_series(series: &CurveSeries) -> Self {
        let bounds = series.points.iter().chain(&series.resolver_points).flat_map(|point| point.comparison.effect.ci);
        let (low, high) = bounds.fold((0.0f64, 0.0f64), |(low, high), bound| (low.min(bound), high.max(bound)));
        let min_step = ((high - low) / 5.0).max(1e-4);
        let magnitude = 10f64.powf(min_step.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|multiplier| multiplier * magnitude >= min_step).unwrap_or(10.0)
            * magnitude;
        let min_tick = (low / step).floor() as i32;
        Self { step, min_tick, max_tick: ((high / step).ceil() as i32).max(min_tick + 1) }
    }

    pub(super) fn count_steps(&self) -> usize {
        (self.max_tick - self.min_tick) as usize
    }

    /// Returns the tick values in descending order.
    pub(super) fn iter_values(&self) -> impl Iterator<Item = f64> {
        (self.min_tick..=self.max_tick).rev().map(|tick| f64::from(tick) * self.step)
    }

    /// Returns the relative y-coordinate of `effect`, from 0 at the top to 1 at the bottom.
    pub(super) fn to_relative_y(&self, effect: f64) -> f64 {
        (f64::from(self.max_tick) - effect / self.step) / self.count_steps() as f64
    }
}

/// Formats the tick `value` with its sign and without trailing zeros.
pub(super) fn format_tick_label(value: f64, scale: ScoreFormat) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, scale.format_trimmed(value))
}

pub(super) fn format_percent(fraction: f64) -> String {
    format!("{:.0}%", fraction * 100.0)
}

/// Returns the letter that marks the resolver point at `index`.
pub(super) fn get_marker(index: usize) -> char {
    ('A'..='Z').nth(index).unwrap_or('?')
}
