//! The event anaphors of gold chains.

use std::collections::BTreeMap;

use crate::corpus::GoldWord;
use crate::document::{Chains, Document, Pos, Relation, Span};

/// The nouns and pronouns that have a verb or a clause earlier in their chain.
#[derive(Debug, Default)]
pub(crate) struct EventKey {
    /// The chain index of each anaphor, by its head token.
    anaphors: BTreeMap<usize, usize>,
    /// The chain index of each verb or clause, by its head token.
    verbs: BTreeMap<usize, usize>,
}

impl EventKey {
    /// Identifies verbal mentions from the gold `syntax` if it covers the document, and otherwise from the predicted
    /// trees.
    pub(crate) fn new(document: &Document, chains: &Chains, syntax: &[GoldWord]) -> Self {
        let (mut key, mut gold_document) = (Self::default(), document.clone());
        if syntax.len() == gold_document.tokens.len() {
            for (token, gold) in gold_document.tokens.iter_mut().zip(syntax) {
                (token.pos, token.head, token.relation) = (gold.pos, gold.head, gold.relation);
            }
            gold_document.build_dependent_index();
        }
        for (chain_index, chain) in chains.linked().enumerate() {
            let mut has_verb = false;
            for (span, head) in
                chain.iter().filter_map(|mention| Some((mention.span, gold_document.head_of(mention.span)?)))
            {
                if is_clause(&gold_document, span, head) {
                    has_verb = true;
                    // The predicted head is also indexed, so that a misparsed clause still matches.
                    key.verbs.extend(document.head_of(span).into_iter().chain([head]).map(|verb| (verb, chain_index)));
                } else if has_verb
                    && matches!(gold_document.tokens[head].pos, Pos::Noun | Pos::Propn | Pos::Pron | Pos::Det)
                {
                    key.anaphors.insert(head, chain_index);
                }
            }
        }
        key
    }

    /// Yields the head tokens of the anaphors in ascending order.
    pub(crate) fn iter_anaphors(&self) -> impl ExactSizeIterator<Item = usize> {
        self.anaphors.keys().copied()
    }

    pub(crate) fn is_correct(&self, anaphor: usize, verb: usize) -> bool {
        self.anaphors.get(&anaphor).is_some_and(|chain| self.verbs.get(&verb) == Some(chain))
    }
}

fn is_clause(document: &Document, span: Span, head: usize) -> bool {
    let has_copula =
        document.dependent(head, Relation::Cop).is_some_and(|copula| span.contains(document.tokens[copula].span));
    has_copula || matches!(document.tokens[head].pos, Pos::Verb | Pos::Aux)
}
