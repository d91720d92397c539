//! Renders a self-contained HTML page: [`render_page_start`], [`render_article`] for each document, and [`PAGE_END`].

use super::explanation::{format_candidate_rows, format_decision, format_references};
use super::markup_events::{MarkupEvent, NumberedMention, generate_markup_events};
use super::terminal::sanitize_text;
use crate::document::{Chains, Document, Language};
use crate::resolve::Explanation;

/// Returns the HTML that precedes the first article of a page in `language`.
pub(crate) fn render_page_start(language: Language) -> String {
    format!("<!DOCTYPE html>\n<html lang=\"{}\">\n{}", language.code(), include_str!("start.html"))
}

/// The HTML that follows the last article.
pub(crate) const PAGE_END: &str = "</body>\n</html>\n";

/// The hue step between chains in degrees, which maximises the number of distinguishable colours.
const GOLDEN_ANGLE: usize = 137;

/// Renders `document` with one colour per chain, followed by `explanations`.
pub(crate) fn render_article(document: &Document, chains: &Chains, explanations: &[Explanation]) -> String {
    let mut html = format!("<article>\n<h2>{}</h2>\n<p>", escape_html(&document.id));
    let mut open_mentions: Vec<NumberedMention> = Vec::new();
    for event in generate_markup_events(&document.text, chains) {
        match event {
            MarkupEvent::Text(text) => html += &escape_html(text),
            MarkupEvent::Open(numbered) => {
                open_mentions.push(numbered);
                html += &render_start_tag(&numbered);
            }
            MarkupEvent::Close(numbered) => {
                // HTML elements cannot overlap, so mentions that end after this one are closed and reopened.
                let depth = open_mentions.iter().rposition(|other| *other == numbered).unwrap_or_default();
                let closed_mentions = open_mentions.split_off(depth);
                html += &"</mark>".repeat(closed_mentions.len());
                open_mentions.extend(closed_mentions.into_iter().skip(1));
                html.extend(open_mentions[depth..].iter().map(render_start_tag));
            }
        }
    }
    html += "</p>\n";
    html.extend(format_references(document, chains).map(|line| format!("<div>{}</div>\n", escape_html(line))));
    for explanation in explanations {
        html += &format!("<details><summary>{}</summary><table>", escape_html(format_decision(document, explanation)));
        for cells in format_candidate_rows(document, explanation) {
            html += &format!("<tr>{}</tr>", cells.map(|cell| format!("<td>{}</td>", escape_html(cell))).concat());
        }
        html += "</table></details>\n";
    }
    html + "</article>\n"
}

fn escape_html(text: impl AsRef<str>) -> String {
    quick_xml::escape::escape(sanitize_text(text.as_ref())).into_owned()
}

fn render_start_tag(&NumberedMention { chain, mention }: &NumberedMention) -> String {
    let confidence = mention.confidence.map(|confidence| format!(", confidence {confidence:.2}")).unwrap_or_default();
    let hue = chain * GOLDEN_ANGLE % 360;
    format!(r#"<mark data-chain="{chain}" style="--hue:{hue}" title="chain {chain}{confidence}">"#)
}
