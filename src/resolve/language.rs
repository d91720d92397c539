//! Restriction of each resolver to text in its language.

use super::explanation::{self, Explanation};
use super::resolver::Resolver;
use crate::context::Progress;
use crate::document::{Chains, Depth, Document, Language};
use crate::{Error, Result};

/// The name of the default resolver for English.
pub const DEFAULT: &str = "fast";

/// Returns the name of the default resolver for `language`.
pub fn get_default_name(language: Language) -> &'static str {
    language.get_profile().default_resolver.unwrap_or(DEFAULT)
}

/// Fails if `resolver` does not support `language`. The error message refers to it as `name`.
pub(crate) fn check_language_support(name: &str, resolver: &dyn Resolver, language: Language) -> Result<()> {
    match resolver.language() {
        Some(resolver_language) if !language.has_parser() => Err(Error::Usage(format!(
            "the resolver {name} is for {resolver_language}, and {language} has no built-in resolver; use --resolver cmd:COMMAND or file:PATH"
        ))),
        Some(resolver_language) if resolver_language != language => Err(Error::Usage(format!(
            "the resolver {name} is for {resolver_language}, but the language is {language}; use --lang {}, or --resolver {}",
            resolver_language.code(),
            get_default_name(language)
        ))),
        _ => Ok(()),
    }
}

/// Returns whether `resolver` supports the script of `document`. In a collection, an unsupported document gets no
/// chains.
pub(crate) fn is_script_supported(resolver: &dyn Resolver, document: &Document) -> bool {
    resolver.language().is_none() || document.detect_other_script().is_none()
}

/// Returns the chains of each of `documents`. Those in a supported script are passed to `resolver` as one batch.
pub(crate) fn resolve_supported_documents(
    resolver: &dyn Resolver,
    documents: &[Document],
    progress: &Progress,
) -> Result<Vec<Chains>> {
    let batch: Vec<&Document> = documents.iter().filter(|document| is_script_supported(resolver, document)).collect();
    progress.advance(documents.len() - batch.len())?;
    let mut results = resolver.resolve_batch(&batch, progress)?.into_iter();
    if results.len() != batch.len() {
        return Err(Error::Data(format!(
            "resolve_batch returned {} results for {} documents",
            results.len(),
            batch.len()
        )));
    }
    let take_result =
        |document| is_script_supported(resolver, document).then(|| results.next()).flatten().unwrap_or_default();
    Ok(documents.iter().map(take_result).collect())
}

/// Returns the explanations of the `chains` that `resolver` returned for `document` in a stream.
pub(crate) fn explain_chains(
    resolver: &dyn Resolver,
    document: &Document,
    chains: &Chains,
) -> Result<Vec<Explanation>> {
    if resolver.as_streaming().is_some() {
        // A second request would start the resolver's process again.
        Ok(explanation::derive_from_chains(document, chains))
    } else if is_script_supported(resolver, document) {
        resolver.explain(document)
    } else {
        Ok(Vec::new())
    }
}

/// A wrapper that rejects documents in any language other than `language`.
pub(super) struct MonolingualResolver {
    pub name: String,
    pub language: Language,
    pub resolver: Box<dyn Resolver>,
    /// The digest of the files that were read to load `resolver`.
    pub digest: Option<u64>,
}

impl MonolingualResolver {
    fn check_document(&self, document: &Document) -> Result<()> {
        check_language_support(&self.name, self, document.language)?;
        document.detect_other_script().map_or(Ok(()), |script| Err(script.to_error(&document.id, self.language)))
    }
}

impl Resolver for MonolingualResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        self.check_document(document)?;
        self.resolver.resolve(document)
    }

    fn language(&self) -> Option<Language> {
        Some(self.language)
    }

    fn depth(&self) -> Depth {
        self.resolver.depth()
    }

    fn digest(&self) -> Option<u64> {
        self.digest
    }

    fn resolve_batch(&self, documents: &[&Document], progress: &Progress) -> Result<Vec<Chains>> {
        documents.iter().try_for_each(|document| self.check_document(document))?;
        self.resolver.resolve_batch(documents, progress)
    }

    fn was_trained_on(&self, document: &Document) -> bool {
        self.resolver.was_trained_on(document)
    }

    fn explain(&self, document: &Document) -> Result<Vec<Explanation>> {
        self.check_document(document)?;
        self.resolver.explain(document)
    }
}
