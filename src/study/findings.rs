//! The result of a study: tables with one value per row.

use serde_json::{Value, json};

use crate::stats::{BootstrapTotals, ScoreDifference, compute_holm_p_values};

/// The result of a study.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// The study's name.
    pub study: &'static str,
    /// The research question.
    pub question: &'static str,
    /// The version, data, settings and seed that determine the result.
    pub signature: String,
    /// The result tables.
    pub tables: Vec<Table>,
    /// Notes and caveats on the results.
    pub notes: Vec<String>,
}

/// A group of related values.
#[derive(Clone, Debug)]
pub struct Table {
    /// The name of the table in the JSON output.
    pub name: String,
    /// The description of the metrics and the data.
    pub caption: String,
    /// The rows, one per value.
    pub rows: Vec<Row>,
}

/// The value of one metric for one system.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Row {
    /// The subset of the data, such as a genre, if the table has slices.
    pub slice: Option<String>,
    /// The subject of the measurement: a resolver, a corpus or an indicator.
    pub system: String,
    /// The name of the metric.
    pub metric: String,
    /// The measured value. A score is a fraction.
    pub value: f64,
    /// The 95% confidence interval of `value`.
    pub ci: Option<[f64; 2]>,
    /// The number of items from which `value` is computed.
    pub n: usize,
    /// The published value, which was measured on other data.
    pub paper: Option<f64>,
    /// For a difference, the two-sided p-value after Holm's correction over the table.
    pub p_holm: Option<f64>,
    /// The display format of `value`.
    pub unit: DisplayUnit,
}

/// The format of a value in human-readable output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DisplayUnit {
    /// A fraction as percentage points, with one decimal.
    #[default]
    Points,
    /// A fraction as percentage points, with two decimals.
    Hundredths,
    /// A difference of fractions as signed percentage points.
    Change,
    /// An unscaled value with two decimals.
    Plain,
    /// An unscaled value with three decimals.
    Thousandths,
}

impl DisplayUnit {
    pub(super) fn format_value(self, value: f64) -> String {
        crate::report::strip_negative_zero(match self {
            _ if !value.is_finite() => "undefined".to_owned(),
            Self::Points => format!("{:.1}", 100.0 * value),
            Self::Hundredths => format!("{:.2}", 100.0 * value),
            Self::Change => format!("{:+.1}", 100.0 * value),
            Self::Plain => format!("{value:.2}"),
            Self::Thousandths => format!("{value:.3}"),
        })
    }

    pub(super) fn format_interval(self, [low, high]: [f64; 2]) -> String {
        format!("{} to {}", self.format_value(low), self.format_value(high))
    }
}

impl Row {
    /// Creates a row for the `score` of `n` items, with its bootstrap interval.
    pub(super) fn from_estimate<T>(
        system: &str,
        metric: &str,
        n: usize,
        counts: &BootstrapTotals<T>,
        score: impl Fn(&T) -> f64,
    ) -> Self {
        let (value, ci) = (score(&counts.total), counts.compute_interval(score));
        Self { system: system.to_owned(), metric: metric.to_owned(), value, ci, n, ..Self::default() }
    }

    /// Creates a row for a paired difference on `n` items. [`Table::new`] corrects its p-value.
    pub(super) fn from_difference(
        system: &str,
        metric: &str,
        n: usize,
        ScoreDifference { delta, ci, p }: ScoreDifference,
    ) -> Self {
        let (system, metric) = (system.to_owned(), metric.to_owned());
        Self { system, metric, value: delta, ci, n, p_holm: Some(p), unit: DisplayUnit::Change, ..Self::default() }
    }

    pub(super) fn with_slice(self, slice: &str) -> Self {
        Self { slice: Some(slice.to_owned()), ..self }
    }
}

impl Table {
    /// Creates a table, and applies Holm's correction to the p-values of `rows` as one family.
    pub(super) fn new(name: &str, caption: impl Into<String>, mut rows: Vec<Row>) -> Self {
        let corrected = compute_holm_p_values(&rows.iter().filter_map(|row| row.p_holm).collect::<Vec<_>>());
        rows.iter_mut().filter_map(|row| row.p_holm.as_mut()).zip(corrected).for_each(|(p, corrected)| *p = corrected);
        Self { name: name.to_owned(), caption: caption.into(), rows }
    }
}

impl Findings {
    /// Returns all rows as JSON, with a final newline. The `table` key of a row with a slice is `NAME/SLICE`.
    pub fn to_json(&self) -> String {
        let row = |table: &Table, row: &Row| {
            let table = row.slice.as_ref().map_or(table.name.clone(), |slice| format!("{}/{slice}", table.name));
            let mut object = json!({
                "table": table, "system": row.system, "metric": row.metric,
                "value": row.value, "ci": row.ci, "n": row.n, "paper": row.paper,
            });
            if let Some(p_holm) = row.p_holm {
                object["p_holm"] = json!(p_holm);
            }
            format!("    {object}")
        };
        let rows: Vec<String> =
            self.tables.iter().flat_map(|table| table.rows.iter().map(|entry| row(table, entry))).collect();
        let captions: Value = self.tables.iter().map(|table| (&table.name, &*table.caption)).collect();
        let header = json!({"format": 1, "study": self.study, "signature": self.signature, "tables": captions, "notes": self.notes});
        // One row per line keeps the file short and its diffs readable.
        let header = format!("{header:#}");
        format!("{},\n  \"rows\": [\n{}\n  ]\n}}\n", header.trim_end_matches("\n}"), rows.join(",\n"))
    }
}
