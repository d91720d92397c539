//! Formatting of scores, counts and word lists for display.

use super::{Report, ScoreUnit};
use crate::stats::Test;

/// The display format of scores: fractions are scaled to points out of 100, and other units are not scaled.
#[derive(Clone, Copy)]
pub(super) struct ScoreFormat {
    factor: f64,
    decimals: usize,
    /// The unit suffix that follows an amount in a sentence.
    pub(super) unit: &'static str,
}

impl ScoreFormat {
    pub(super) fn from_report(report: &Report) -> Self {
        if report.unit == ScoreUnit::Fraction {
            Self { factor: 100.0, decimals: 2, unit: " points" }
        } else {
            Self { factor: 1.0, decimals: 3, unit: "" }
        }
    }

    pub(super) fn format_score(self, value: f64) -> String {
        strip_negative_zero(format!("{:.*}", self.decimals, value * self.factor))
    }

    pub(super) fn format_delta(self, value: f64) -> String {
        let (magnitude, zero) = (self.format_score(value.abs()), self.format_score(0.0));
        if magnitude == zero { zero } else { format!("{}{magnitude}", if value > 0.0 { '+' } else { '-' }) }
    }

    pub(super) fn format_delta_interval(self, [low, high]: [f64; 2]) -> String {
        format!("{} to {}", self.format_delta(low), self.format_delta(high))
    }

    /// Formats the interval of a score, with no plus sign on its bounds.
    pub(super) fn format_range(self, [low, high]: [f64; 2]) -> String {
        format!("{} to {}", self.format_score(low), self.format_score(high))
    }

    /// Formats the absolute value of `delta`, with its unit.
    pub(super) fn format_amount(self, delta: f64) -> String {
        format!("{}{}", self.format_score(delta.abs()), self.unit)
    }

    /// Formats the margin `value` with `±` and its unit.
    pub(super) fn format_margin_with_unit(self, value: f64) -> String {
        let margin = self.format_trimmed(value);
        format!("±{margin}{}", if margin == "1" { self.unit.trim_end_matches('s') } else { self.unit })
    }

    /// Formats `value` without trailing zeros.
    pub(super) fn format_trimmed(self, value: f64) -> String {
        format!("{:.9}", value * self.factor).trim_end_matches('0').trim_end_matches('.').to_owned()
    }
}

/// Removes the minus sign from the formatted `number` if it was rounded to zero.
pub(crate) fn strip_negative_zero(number: String) -> String {
    if number.parse() == Ok(0.0) { number.replace('-', "") } else { number }
}

pub(super) fn format_p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.3}") }
}

/// Returns the name of `test` with its reference.
pub(super) fn cite_test(test: Test) -> String {
    format!("{} ({})", test.get_display_name(), test.get_reference())
}

/// Formats `count` with thousands separators, as in `1,234`.
pub(super) fn format_thousands(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", format_thousands(count / 1000), count % 1000) }
}

/// Formats `count` with the singular or plural of `noun`, as in `1 item` and `2 items`.
pub(super) fn format_count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", format_thousands(count), if count == 1 { "" } else { "s" })
}

/// Joins `words` as `a, b and c`, with `conjunction` before the last.
pub(super) fn join_words(words: impl IntoIterator<Item: Into<String>>, conjunction: &str) -> String {
    let mut words: Vec<String> = words.into_iter().map(Into::into).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {conjunction} {last}", words.join(", ")) }
}

/// Returns the ASCII letters and digits of `text` in lower case, with a hyphen for each run of other characters.
pub(super) fn to_slug(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn strip_negative_zero_removes_sign_only_from_zero() {
        let actual = [-0.04, -0.06, 0.04].map(|value| super::strip_negative_zero(format!("{value:+.1}")));
        assert_eq!(actual, ["0.0", "-0.1", "+0.0"]);
    }
}
