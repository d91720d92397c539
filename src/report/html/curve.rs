//! HTML rendering of a curve.

use super::{escape_html, render_answer, render_html_table, render_page};
use crate::report::number_format::ScoreFormat;
use crate::report::{Axis, Curve, curve};

impl Curve {
    /// Returns an HTML page with the conclusion, plots and table of each series, and the controls.
    pub fn to_html(&self) -> String {
        let (report, (title, subtitle)) = (&self.report, self.format_titles());
        let mut body = String::new();
        for series in &self.series {
            let panels = Axis::ALL.map(|axis| self.panel_to_svg(series, axis)).concat();
            body += &format!("<h2>{}</h2>\n", escape_html(&series.format_name()));
            body += &render_answer(Self::QUESTION, &self.conclusion(series));
            body += &format!("<div class=\"panels\">\n{panels}</div>\n");
            body +=
                &render_html_table(&curve::build_series_table(series, ScoreFormat::from_report(report)), |_| "plain");
        }
        render_page(&title, &subtitle, &(body + &report.render_controls_section()), &report.notes, &report.signature)
    }
}
