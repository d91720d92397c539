//! Renders a scorecard as a publication table with one row per system.

use strum::IntoEnumIterator;

use super::scorecard::{Scorecard, SystemScores};
use crate::Result;
use crate::experiment::is_sample_dataset;
use crate::report::{OutputDirectory, latex, markdown};
use crate::score::Metric;
use crate::stats::ALPHA;
use crate::study::DisplayUnit;

/// The JSON name and column heading of each displayed metric.
const COLUMNS: [(&str, &str); 14] = [
    ("muc.f1", "MUC"),
    ("bcub.f1", "B3"),
    ("ceafe.f1", "CEAFe"),
    ("conll", "CoNLL F1"),
    ("lea.f1", "LEA"),
    ("pronouns.success", "success"),
    ("pronouns.anchored", "anchored"),
    ("gap.masculine", "masculine"),
    ("gap.feminine", "feminine"),
    ("gap.bias", "bias"),
    ("gap.f1", "GAP F1"),
    ("winobias.pro", "pro"),
    ("winobias.anti", "anti"),
    ("winobias.gap", "gap"),
];

const PRONOUN_METRICS_NOTE: &str = "Success is the share of third-person pronouns whose preceding mention is right, and anchored \
                        the share whose nearest name or noun is.";

impl Scorecard {
    /// The names of the files that [`Scorecard::write`] creates.
    pub const FILE_NAMES: [&str; 4] = ["result.json", "report.txt", "report.md", "report.tex"];

    /// Renders the table as LaTeX, to `\input` in a document that loads booktabs and graphicx.
    pub fn to_latex(&self) -> String {
        let rows = self.build_rows();
        latex::render_preamble(&self.signature)
            + &latex::render_table(&rows, 1..rows[0].len(), &self.format_title(), &self.build_caption())
    }

    /// Renders the table as Markdown.
    pub fn to_markdown(&self) -> String {
        let (title, caption) = (
            markdown::escape_markdown(&self.format_title()),
            markdown::escape_markdown(&self.build_caption().join(" ")),
        );
        let (table, signature) = (
            markdown::render_table(&self.build_rows(), |column| column > 0),
            markdown::render_code_block(&self.signature),
        );
        format!("# {title}\n\n{table}\n\n{caption}\n\n{signature}\n")
    }

    /// Writes the scorecard to `output_directory` as JSON, text, Markdown and LaTeX.
    pub fn write(&self, output_directory: &OutputDirectory) -> Result<()> {
        let contents = [self.to_json(), self.to_text(false), self.to_markdown(), self.to_latex()];
        output_directory.write_result(&Self::FILE_NAMES.into_iter().zip(contents).collect::<Vec<_>>())
    }

    fn format_title(&self) -> String {
        format!("Coreference scores on {}", self.key)
    }

    fn build_caption(&self) -> Vec<String> {
        let mut sentences = vec![format!("Documents: {}. Settings: {}.", self.document_count, self.protocol)];
        if is_sample_dataset(&self.key) {
            sentences.push("This is a demonstration: the sample is model-written and model-labelled.".to_owned());
        }
        if self.systems[0].intervals.iter().any(|(definition, _)| definition.name == "pronouns.success") {
            sentences.push(PRONOUN_METRICS_NOTE.to_owned());
        }
        if self.systems[0].intervals.iter().any(|(_, interval)| interval.is_some()) {
            sentences.push("Brackets give the 95% bootstrap interval over documents.".to_owned());
        }
        if self.systems.len() > 1 {
            sentences.push(format!(
                "* marks a difference from the first row with p < {ALPHA} (paired randomisation with Holm's \
                 correction). Parts of a score are not tested."
            ));
        }
        [sentences, self.notes.clone()].concat()
    }

    fn build_rows(&self) -> Vec<Vec<String>> {
        let header = self.systems[0].build_cells().into_iter().map(|(heading, _)| heading).collect();
        let row = |system: &SystemScores| system.build_cells().into_iter().map(|(_, cell)| cell).collect();
        [header].into_iter().chain(self.systems.iter().map(row)).collect()
    }
}

impl SystemScores {
    /// Returns each column heading with this system's cell.
    fn build_cells(&self) -> Vec<(String, String)> {
        let mut cells = vec![("system".to_owned(), self.name.clone())];
        for (name, heading) in COLUMNS {
            let Some((definition, interval)) = self.intervals.iter().find(|(definition, _)| definition.name == name)
            else {
                continue;
            };
            let conll_component = Metric::iter().find(|metric| !definition.is_tested && name == format!("{metric}.f1"));
            if let Some(score) = conll_component.map(|metric| self.total.chains.score(metric)) {
                let parts = [(&*format!("{heading} R"), score.recall), ("P", score.precision), ("F1", score.f1)];
                cells.extend(parts.map(|(part, value)| (part.to_owned(), DisplayUnit::Points.format_value(value))));
                continue;
            }
            let unit = if name == "gap.bias" { DisplayUnit::Plain } else { DisplayUnit::Points };
            let differs = self.differences.iter().any(|(tested, _, p_holm)| tested.name == name && *p_holm < ALPHA);
            let mut cell =
                format!("{}{}", if differs { "*" } else { "" }, unit.format_value((definition.compute)(&self.total)));
            if let Some(interval) = interval.filter(|_| matches!(name, "conll" | "gap.f1" | "winobias.gap")) {
                cell += &format!(" ({})", unit.format_interval(interval));
            }
            cells.push((heading.to_owned(), cell));
        }
        cells
    }
}
