//! The result of a scoring run, rendered as text tables and as JSON.

use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::totals::{CoreferenceTotals, MetricDefinition};
use crate::report::{Label, render_plain_table};
use crate::score::Metric;
use crate::stats::{BootstrapTotals, MIN_BOOTSTRAP_GROUPS, PairedResamples, ScoreDifference, compute_holm_p_values};
use crate::study::DisplayUnit;

/// Every system's scores against one key.
pub struct Scorecard {
    pub(super) key: String,
    pub(super) document_count: usize,
    pub(super) excluded_count: usize,
    pub(super) protocol: Label,
    pub(super) signature: String,
    pub(super) systems: Vec<SystemScores>,
    /// Warnings and caveats on the scores.
    pub notes: Vec<String>,
}

pub(super) struct SystemScores {
    pub name: String,
    pub total: CoreferenceTotals,
    pub intervals: Vec<(MetricDefinition, Option<[f64; 2]>)>,
    /// The differences from the first system, each with its p-value after Holm's correction.
    pub differences: Vec<(MetricDefinition, ScoreDifference, f64)>,
}

/// Returns the scores of the systems in `names`. `totals` has each system's counts per document.
pub(super) fn compute_system_scores<'a>(
    names: impl Iterator<Item = &'a str>,
    totals: &[Vec<CoreferenceTotals>],
    metrics: &[MetricDefinition],
    seed: u64,
) -> Vec<SystemScores> {
    let system = |(index, name): (usize, &str)| {
        let resampled = BootstrapTotals::from_groups(&totals[index], seed);
        let intervals =
            metrics.iter().map(|&definition| (definition, resampled.compute_interval(definition.compute))).collect();
        let mut differences = Vec::new();
        if index > 0 {
            let contrast = PairedResamples::new(&totals[0], &totals[index], seed);
            let tested = metrics.iter().filter(|definition| definition.is_tested);
            differences
                .extend(tested.map(|&definition| (definition, contrast.compute_difference(definition.compute), 1.0)));
        }
        SystemScores { name: name.to_owned(), total: resampled.total, intervals, differences }
    };
    let mut systems: Vec<SystemScores> = names.enumerate().map(system).collect();
    let family: Vec<_> = systems.iter_mut().flat_map(|system| &mut system.differences).collect();
    let corrected = compute_holm_p_values(&family.iter().map(|(_, difference, _)| difference.p).collect::<Vec<_>>());
    family.into_iter().zip(corrected).for_each(|(test, p_holm)| test.2 = p_holm);
    systems
}

impl Scorecard {
    /// Replaces the names of the systems with `names`, in order.
    pub fn rename_systems(&mut self, names: &[String]) {
        self.systems.iter_mut().zip(names).for_each(|(system, name)| system.name.clone_from(name));
    }

    /// Returns JSON with the first system's scores at the top level and the rest under `others`, with a final newline.
    pub fn to_json(&self) -> String {
        let mut object = json!({
            "format": 1, "key": self.key, "signature": self.signature, "documents": self.document_count, "left_out": self.excluded_count,
        });
        self.systems[0].write_json_fields(&mut object);
        let serialize_system = |system: &SystemScores| {
            let mut object = json!({});
            system.write_json_fields(&mut object);
            object
        };
        object["others"] = self.systems[1..].iter().map(serialize_system).collect();
        object["notes"] = json!(self.notes);
        format!("{object:#}\n")
    }

    /// Renders a table of scores in points for each system, and a table of its differences from the first system.
    pub fn to_text(&self, colour: bool) -> String {
        let bold = |text: &str| crate::report::format_bold(text, colour);
        let mut lines =
            vec![bold(&format!("{}, {} document(s)", self.key, self.document_count)), self.protocol.to_string()];
        for system in &self.systems {
            lines.extend([String::new(), bold(&system.name)]);
            lines.extend(render_plain_table(
                &system.build_score_table(self.document_count >= MIN_BOOTSTRAP_GROUPS),
                |column| column > 0,
            ));
            if !system.differences.is_empty() {
                lines.extend([String::new(), bold(&format!("{} less {}", system.name, self.systems[0].name))]);
                lines.extend(render_plain_table(&system.build_difference_table(), |column| column > 0));
            }
        }
        if self.document_count < MIN_BOOTSTRAP_GROUPS {
            lines.push(format!("\nIntervals need at least {MIN_BOOTSTRAP_GROUPS} documents."));
        }
        lines.join("\n") + "\n"
    }
}

impl SystemScores {
    fn write_json_fields(&self, object: &mut Value) {
        object["system"] = json!(self.name);
        if self.intervals.iter().any(|(definition, _)| definition.name == "conll") {
            Metric::iter().for_each(|metric| object[metric.to_string()] = json!(self.total.chains.score(metric)));
            object["pronouns"]["n"] = json!(self.total.pronouns.n);
        }
        for (definition, _) in &self.intervals {
            *definition.name.split('.').fold(&mut *object, |object, key| &mut object[key]) =
                json!((definition.compute)(&self.total));
        }
        object["ci"] = self.intervals.iter().map(|(definition, interval)| (definition.name, json!(interval))).collect();
        for (definition, difference, p_holm) in &self.differences {
            object["differences"][definition.name] = json!(difference);
            object["differences"][definition.name]["p_holm"] = json!(p_holm);
        }
    }

    fn build_score_table(&self, has_intervals: bool) -> Vec<Vec<String>> {
        let metric =
            |definition: &MetricDefinition| Metric::iter().find(|metric| definition.name == format!("{metric}.f1"));
        let has_parts = self.intervals.iter().any(|(definition, _)| metric(definition).is_some());
        let mut header = if has_parts { vec!["", "recall", "precision", "F1 or score"] } else { vec!["", "score"] };
        header.extend(has_intervals.then_some("95% interval"));
        let mut rows = vec![header.into_iter().map(str::to_owned).collect()];
        for (definition, interval) in &self.intervals {
            let unit = if definition.name == "gap.bias" { DisplayUnit::Plain } else { DisplayUnit::Hundredths };
            let mut cells = vec![self.format_label(definition)];
            if has_parts {
                let score = metric(definition).map(|metric| self.total.chains.score(metric));
                cells.extend(
                    score
                        .map(|score| [score.recall, score.precision].map(|part| unit.format_value(part)))
                        .unwrap_or_default(),
                );
            }
            cells.push(unit.format_value((definition.compute)(&self.total)));
            cells.extend(interval.map(|interval| unit.format_interval(interval)));
            rows.push(cells);
        }
        rows
    }

    fn build_difference_table(&self) -> Vec<Vec<String>> {
        let row = |(definition, difference, p_holm): &(MetricDefinition, ScoreDifference, f64)| {
            let interval =
                difference.ci.map(|interval| DisplayUnit::Change.format_interval(interval)).unwrap_or_default();
            vec![
                self.format_label(definition),
                DisplayUnit::Change.format_value(difference.delta),
                interval,
                format!("{p_holm:.4}"),
            ]
        };
        let header = ["", "delta", "95% interval", "p (Holm)"].map(String::from).to_vec();
        [header].into_iter().chain(self.differences.iter().map(row)).collect()
    }

    fn format_label(&self, definition: &MetricDefinition) -> String {
        match definition.name {
            "pronouns.success" => format!("pronouns success (of {})", self.total.pronouns.n),
            "gap.f1" => "gap f1".to_owned(),
            name => name.trim_end_matches(".f1").replace('.', " "),
        }
    }
}
