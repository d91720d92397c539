//! Renders chains as numbered brackets, as in `[Ann]1 said [she]1 would`, with one colour per chain.

use console::{Color, Style};

use super::explanation::{format_candidate_rows, format_decision, format_references};
use super::markup_events::{MarkupEvent, NumberedMention, generate_markup_events};
use crate::document::{Chains, Document};
use crate::report::{escape_control_characters, format_bold, render_plain_table};
use crate::resolve::Explanation;

/// ANSI 256-colour codes that are legible on both dark and light backgrounds.
const COLOURS: [u8; 10] = [33, 166, 34, 163, 37, 136, 99, 160, 65, 132];

/// Renders the text of `document` with bracketed mentions. The confidence of a link follows the chain number:
/// `[she]1:0.93`. Bridges and exophora are listed after the text.
pub(crate) fn render_chains(document: &Document, chains: &Chains, colour: bool) -> String {
    let colourise = |text: &str, enclosing: Option<&NumberedMention>| match enclosing {
        Some(enclosing) if colour => {
            let style =
                Style::new().force_styling(true).fg(Color::Color256(COLOURS[(enclosing.chain - 1) % COLOURS.len()]));
            style.apply_to(text).to_string()
        }
        _ => text.to_owned(),
    };
    let (mut output, mut open_mentions) = (String::new(), Vec::new());
    for event in generate_markup_events(&document.text, chains) {
        output += &match event {
            MarkupEvent::Text(text) => colourise(&sanitize_text(text), open_mentions.last()),
            MarkupEvent::Open(numbered) => {
                open_mentions.push(numbered);
                colourise("[", Some(&numbered))
            }
            MarkupEvent::Close(numbered) => {
                open_mentions.retain(|other| *other != numbered);
                let confidence = numbered.mention.confidence.map(|confidence| format!(":{confidence:.2}"));
                colourise(&format!("]{}{}", numbered.chain, confidence.unwrap_or_default()), Some(&numbered))
            }
        };
    }
    format_references(document, chains)
        .fold(ensure_trailing_newline(output), |output, line| output + "  " + &escape_control_characters(&line) + "\n")
}

/// Returns `text` with control characters escaped and a trailing newline.
pub(crate) fn render_plain_text(text: &str) -> String {
    ensure_trailing_newline(sanitize_text(text))
}

fn ensure_trailing_newline(text: String) -> String {
    if text.ends_with('\n') { text } else { text + "\n" }
}

/// Returns the heading line that precedes `document`.
pub(crate) fn render_heading(document: &Document, colour: bool) -> String {
    format_bold(&format!("== {} ==", document.id.replace('\n', " ")), colour) + "\n"
}

/// Renders the antecedent and the table of candidates of each pronoun in `explanations`.
pub(crate) fn render_explanations(document: &Document, explanations: &[Explanation], colour: bool) -> String {
    let mut output = String::new();
    for explanation in explanations {
        output += &format!("\n{}\n", format_bold(&format_decision(document, explanation), colour));
        let rows: Vec<Vec<String>> = format_candidate_rows(document, explanation).map(Vec::from).collect();
        if !rows.is_empty() {
            output.extend(render_plain_table(&rows, |column| column == 2).iter().map(|line| format!("  {line}\n")));
        }
    }
    output
}

/// Escapes the control characters of `text`, except tabs and line breaks, and normalises line breaks to `\n`.
pub(super) fn sanitize_text(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(['\r', '\u{2028}', '\u{2029}'], "\n")
        .split('\t')
        .map(escape_control_characters)
        .collect::<Vec<_>>()
        .join("\t")
}
