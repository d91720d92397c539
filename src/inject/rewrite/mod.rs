//! Replacement of pronouns by names that are probably correct, keeping the text grammatical.

mod apply;
mod candidates;
mod constraints;
mod evaluation;
mod features;
mod foreign;
mod known_names;
mod markup;
mod model;
mod options;
mod placebo;
mod plan;
mod replacement;
mod usage;

use std::borrow::Cow;

use self::apply::apply_replacements;
pub(crate) use self::evaluation::GoldIndex;
pub use self::evaluation::RewriteCounts;
pub(crate) use self::foreign::is_foreign_document;
pub use self::known_names::{KnownName, KnownNames};
pub(crate) use self::model::RewriteModel;
pub use self::options::{DEFAULT_MIN_CONFIDENCE, RewriteOptions};
use super::splice::{Rewritten, apply_edits};
use crate::analyse::analyse;
use crate::document::{Chains, Depth, Document};
use crate::learn::SeededRng;
use crate::{Error, Result};

/// Returns the text of `document` with each third-person pronoun replaced by a name from its chain, where grammar allows
/// it and, for chains with confidences, the name is probably correct. A document without trees is parsed first.
///
/// ```
/// use ablate::document::{Chains, Depth, Source, Span};
///
/// let document = ablate::analyse::analyse(&Source::new("", "Ann left. Her dog stayed."), Depth::Trees)?;
/// let chains = Chains::new([[Span::new(0, 3), Span::new(10, 13)]]);
/// let rewritten = ablate::inject::rewrite(&document, &chains)?;
/// assert_eq!(rewritten.source.text, "Ann left. Ann's dog stayed.");
/// assert_eq!(rewritten.alignment.to_rewritten(Span::new(14, 17)), Span::new(16, 19));
/// # Ok::<(), ablate::Error>(())
/// ```
pub fn rewrite(document: &Document, chains: &Chains) -> Result<Rewritten> {
    rewrite_with(document, chains, &RewriteOptions::default())
}

/// Like [`rewrite`], but uses `options` instead of the defaults.
pub fn rewrite_with(document: &Document, chains: &Chains, options: &RewriteOptions) -> Result<Rewritten> {
    let document = ensure_trees(document, chains)?;
    Ok(apply_replacements(&document, &RewriteModel::get_built_in().plan_replacements(&document, chains, options)))
}

/// Edits the pronouns that [`rewrite_with`] edits, with incorrect names sampled with `rng`.
pub(in crate::inject) fn rewrite_with_wrong_names(
    document: &Document,
    chains: &Chains,
    options: &RewriteOptions,
    rng: &mut SeededRng,
) -> Result<Rewritten> {
    let document = ensure_trees(document, chains)?;
    let mut replacements = RewriteModel::get_built_in().plan_replacements(&document, chains, options);
    placebo::assign_wrong_names(&document, chains, &mut replacements, rng);
    Ok(apply_replacements(&document, &replacements))
}

/// Evaluates the default replacements for `chains` against `gold`. `document` must have trees.
pub(crate) fn evaluate_rewriting(document: &Document, chains: &Chains, gold: &GoldIndex) -> RewriteCounts {
    gold.count_outcomes(&RewriteModel::get_built_in().plan_replacements(document, chains, &RewriteOptions::default()))
}

fn ensure_trees<'a>(document: &'a Document, chains: &Chains) -> Result<Cow<'a, Document>> {
    if !document.language.has_parser() {
        return Err(Error::Usage(format!("rewriting needs a parser, and there is none for {}", document.language)));
    }
    if document.depth == Depth::Trees || chains.linked().next().is_none() {
        return Ok(Cow::Borrowed(document));
    }
    analyse(&apply_edits(document, Vec::new()).source, Depth::Trees).map(Cow::Owned)
}
