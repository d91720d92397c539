//! Analyses raw text into sentences, tokens, tags, trees and noun phrases.
//!
//! ```
//! use ablate::analyse::analyse;
//! use ablate::document::{Depth, Relation, Source};
//!
//! let document = analyse(&Source::new("note", "The dog barked. It was hungry."), Depth::Trees)?;
//! assert_eq!(document.sentences.len(), 2);
//! assert_eq!((document.form(1), document.tokens[1].relation), ("dog", Relation::Nsubj));
//! # Ok::<(), ablate::Error>(())
//! ```

mod accuracy;
mod composition;
pub(crate) mod english;
mod general;
pub(crate) mod japanese;
mod network;
mod pipeline;
pub(crate) mod prose;
pub(crate) mod russian;
mod segment;
#[cfg(test)]
mod segmentation_tests;
mod sentences;
#[cfg(test)]
mod tests;
mod train;
mod treebank;

use self::composition::ComposedSource;
use crate::corpus::Record;
use crate::document::{Depth, Document, Language, Source, Span};
use crate::parallel::map_in_order;
use crate::{Context, Result};

pub(crate) use english::{EnglishAnalyser, analyse_with_gold_syntax};
pub(crate) use network::{ParserNetwork, ParserTrainingConfig};
pub(crate) use sentences::SentenceSplitter;
pub(crate) use train::{train_parser, train_splitter};

/// Analyses `source` with the built-in models of its language. Tokens and sentences are the same at every depth.
///
/// A language without a [parser](Language::has_parser) is analysed to [`Depth::Tokens`] whatever `depth` is.
pub fn analyse(source: &Source, depth: Depth) -> Result<Document> {
    pipeline::validate_source(source)?;
    let prose = source.tokens.is_none().then(|| prose::extract_prose(&source.text, source.text_format)).flatten();
    let Some(mut prose) = prose else { return analyse_all_text(source, depth) };
    let masked_source = Source { text: std::mem::take(&mut prose.masked_text), ..source.clone() };
    let masked_document = analyse_all_text(&masked_source, Depth::Tokens)?;
    let sentences = source.sentences.clone().or_else(|| Some(prose.split_sentences(&masked_document)));
    // A tokeniser may split a run of letters, and so a character of the original that maps to the run.
    let snap = |offset: u32| source.text.ceil_char_boundary(offset as usize);
    let tokens = masked_document.tokens.iter().map(|token| Span::new(snap(token.span.start), snap(token.span.end)));
    let tokens = Some(tokens.filter(|span| span.start < span.end).collect());
    analyse_all_text(&Source { sentences, tokens, ..source.clone() }, depth)
}

/// [`analyse`] without regard to markup.
fn analyse_all_text(source: &Source, depth: Depth) -> Result<Document> {
    if let Some(composed) = ComposedSource::compose(source)
        && let Some(document) = composed.restore_offsets(run_analyser(&composed.source, depth)?, source)
    {
        return Ok(document);
    }
    run_analyser(source, depth)
}

fn run_analyser(source: &Source, depth: Depth) -> Result<Document> {
    match source.language {
        Language::English => EnglishAnalyser::default().analyse(source, depth),
        Language::Japanese => japanese::analyse_japanese(source, depth),
        Language::Russian => russian::RussianAnalyser::default().analyse(source, depth),
        Language::Other(_) => general::analyse_general(source),
    }
}

/// Returns [`analyse`] of `source` at `depth` or deeper, given `document`, an earlier analysis of `source`.
pub(crate) fn deepen_analysis(source: &Source, document: Document, depth: Depth) -> Result<Document> {
    if document.depth >= depth || !source.language.has_parser() {
        return Ok(document);
    }
    // Japanese and Russian derive their tags from evidence that only their own segmentation yields.
    if source.language != Language::English {
        return analyse(source, depth);
    }
    let sentences = Some(document.sentences.iter().map(|sentence| sentence.span).collect());
    let tokens = Some(document.tokens.iter().map(|token| token.span).collect());
    analyse(
        &Source {
            id: document.id,
            text: document.text,
            language: source.language,
            text_format: source.text_format,
            sentences,
            tokens,
            markup: document.markup,
        },
        depth,
    )
}

/// Returns the `weights` of a signature: a digest of the built-in models, and of the installed dictionary if `languages`
/// include Japanese.
pub(crate) fn compute_weights_digest(mut languages: impl Iterator<Item = Language>) -> String {
    let is_japanese = languages.any(|language| language == Language::Japanese);
    let dictionary = is_japanese.then(japanese::JumanDictionary::load_installed).and_then(Result::ok);
    format!(
        "{:016x}",
        crate::learn::combine_built_in_digests() ^ dictionary.map_or(0, japanese::JumanDictionary::compute_digest)
    )
}

/// Applies [`analyse`] to `sources` in parallel, and returns the documents in input order.
pub fn analyse_all(context: &Context, sources: &[&Source], depth: Depth) -> Result<Vec<Document>> {
    let progress = context.start_progress("analysing", sources.len());
    context.install(|| map_in_order(sources, |source| progress.advance(1).and_then(|()| analyse(source, depth))))
}

/// Applies [`analyse_all`] to the sources of `records`.
pub(crate) fn analyse_records(context: &Context, records: &[Record], depth: Depth) -> Result<Vec<Document>> {
    analyse_all(context, &records.iter().map(|record| &record.source).collect::<Vec<_>>(), depth)
}
