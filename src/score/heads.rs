//! Matching a pronoun's antecedent to its gold chain by head.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Chains, Document, Span};

/// An index of the heads of gold mentions, for testing whether an antecedent is correct.
pub(crate) struct GoldHeads<'a> {
    document: &'a Document,
    chain_by_span: FxHashMap<Span, usize>,
    /// Pairs of a chain index and the head token of one of its mentions.
    members: FxHashSet<(usize, Option<usize>)>,
}

impl<'a> GoldHeads<'a> {
    pub(crate) fn new(document: &'a Document, key: &Chains) -> Self {
        let mentions = || {
            key.linked()
                .enumerate()
                .flat_map(|(chain_index, chain)| chain.iter().map(move |mention| (mention.span, chain_index)))
        };
        let members = mentions().map(|(span, chain)| (chain, document.head_of(span))).collect();
        Self { document, chain_by_span: mentions().collect(), members }
    }

    /// Returns whether the head of `phrase` is the head of a mention in the gold chain of `pronoun`.
    pub(crate) fn is_coreferent(&self, pronoun: Span, phrase: Span) -> bool {
        self.chain_by_span
            .get(&pronoun)
            .is_some_and(|&chain| self.members.contains(&(chain, self.document.head_of(phrase))))
    }
}
