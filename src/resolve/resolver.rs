//! The interface of every resolver.

use super::explanation::{self, Explanation};
use crate::Result;
use crate::context::Progress;
use crate::document::{Chains, Depth, Document, Language};
use crate::parallel::map_in_order;

/// A lazy sequence of items that ends after the first error.
pub type Stream<T> = Box<dyn Iterator<Item = Result<T>> + Send>;

/// An algorithm that computes the coreference chains of a document.
pub trait Resolver: Send + Sync {
    /// Returns the chains of `document`, which is analysed to [`Resolver::depth`].
    fn resolve(&self, document: &Document) -> Result<Chains>;

    /// Returns the supported language, or `None` if the resolver is language-independent.
    fn language(&self) -> Option<Language> {
        None
    }

    /// Returns the depth of analysis that the resolver requires.
    fn depth(&self) -> Depth {
        Depth::Trees
    }

    /// Returns the chains of each of `documents`, in their order, and advances `progress` by one step for each.
    ///
    /// Experiments and scoring call this. By default it calls [`Resolver::resolve`] in parallel.
    fn resolve_batch(&self, documents: &[&Document], progress: &Progress) -> Result<Vec<Chains>> {
        map_in_order(documents, |document| progress.advance(1).and_then(|()| self.resolve(document)))
    }

    /// Returns `self` if the resolver must process a stream as a whole. By default each document of a stream is
    /// resolved independently.
    fn as_streaming(&self) -> Option<&dyn StreamingResolver> {
        None
    }

    /// Returns whether `document` was in the training data, in which case comparisons and scores exclude it.
    fn was_trained_on(&self, _document: &Document) -> bool {
        false
    }

    /// Returns a hash of the files that the output depends on, for the signature of a result.
    fn digest(&self) -> Option<u64> {
        None
    }

    /// Returns the decision on each third-person pronoun, in text order. By default that is only the previous mention
    /// in the pronoun's chain.
    fn explain(&self, document: &Document) -> Result<Vec<Explanation>> {
        Ok(explanation::derive_from_chains(document, &self.resolve(document)?))
    }
}

/// A resolver that may read later documents of a stream before it returns the chains of an earlier one.
pub trait StreamingResolver {
    /// Yields each of `documents` with its chains, in their order.
    fn resolve_stream(&self, documents: Stream<Document>) -> Stream<(Document, Chains)>;
}
