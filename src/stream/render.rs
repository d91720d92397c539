//! The output of `ablate resolve` for one document.

use clap::ValueEnum;

use super::record::RewrittenRecord;
use crate::corpus::{conll, conllu};
use crate::document::{Chains, Depth, Document, Language};
use crate::inject::{RewriteOptions, is_foreign_document, rewrite_with};
use crate::resolve::Explanation;
use crate::view::{html, render_json_line, terminal};
use crate::{Context, Result};

/// A format in which a document and its chains are written.
#[allow(missing_docs, reason = "clap would show the comments in the help")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum OutputFormat {
    Text,
    Jsonl,
    Conllu,
    Conll,
    Html,
    Rewritten,
}

impl OutputFormat {
    /// Returns the depth to which a document must be analysed to be written in this format.
    pub fn get_required_depth(self) -> Depth {
        if matches!(self, Self::Conllu | Self::Rewritten) { Depth::Trees } else { Depth::Tokens }
    }

    /// Whether the format can show a resolver's explanations.
    pub fn supports_explanations(self) -> bool {
        matches!(self, Self::Text | Self::Jsonl | Self::Html)
    }

    /// Returns the text that precedes the first document and the text that follows the last.
    pub fn get_header_and_footer(self, language: Language) -> (String, &'static str) {
        if self == Self::Html { (html::render_page_start(language), html::PAGE_END) } else { Default::default() }
    }
}

/// Writes documents in one format.
#[derive(Clone, Debug)]
pub struct Renderer {
    /// The output format.
    pub format: OutputFormat,
    /// Whether the input is one plain text, which is written without its id.
    pub is_single_text: bool,
    /// Whether the output is a terminal, for which a rewritten text has its control characters escaped.
    pub is_terminal: bool,
    /// Whether [`OutputFormat::Text`] uses ANSI colours.
    pub colour: bool,
    /// The options of [`OutputFormat::Rewritten`].
    pub rewrite_options: RewriteOptions,
    /// The context that receives warnings about data that the format cannot represent.
    pub context: Context,
}

/// The output for one document.
pub enum RenderedDocument {
    /// Text that is ready to be printed.
    Text(String),
    /// A rewritten record, which is printed together with the keys of its input.
    Record(Box<RewrittenRecord>),
}

impl Renderer {
    /// Returns the output for `document`.
    pub fn render(
        &self,
        document: &Document,
        chains: &Chains,
        explanations: Option<&[Explanation]>,
    ) -> Result<RenderedDocument> {
        let text = match self.format {
            OutputFormat::Text => {
                let text = terminal::render_chains(document, chains, self.colour)
                    + &terminal::render_explanations(document, explanations.unwrap_or_default(), self.colour);
                if self.is_single_text { text } else { terminal::render_heading(document, self.colour) + &text + "\n" }
            }
            OutputFormat::Jsonl => render_json_line(document, chains, explanations),
            OutputFormat::Rewritten => {
                if is_foreign_document(document) {
                    let id = &document.id;
                    self.context.warn(&format!("{id}: the text does not seem to be English, and is left unchanged where it is not; set its language with --lang"));
                }
                let rewritten = rewrite_with(document, chains, &self.rewrite_options)?;
                match self.is_single_text {
                    false => return Ok(RenderedDocument::Record(Box::new(RewrittenRecord::new(document, rewritten)))),
                    true if self.is_terminal => terminal::render_plain_text(&rewritten.source.text),
                    true => rewritten.source.text,
                }
            }
            OutputFormat::Conllu => conllu::to_string_in(&self.context, document, chains)?,
            OutputFormat::Conll => conll::to_string_in(&self.context, document, chains)?,
            OutputFormat::Html => html::render_article(document, chains, explanations.unwrap_or_default()),
        };
        Ok(RenderedDocument::Text(text))
    }
}
