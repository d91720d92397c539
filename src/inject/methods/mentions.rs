//! Injections that add a term, or weight, at every mention of a chain.

use crate::document::{Chains, Depth, Document};
use crate::inject::antecedents::{self, MAX_MENTION_TOKENS};
use crate::inject::injected::{AdditionKind, Injected, TermAddition};
use crate::inject::method::{InjectionInput, InjectionMethod, InjectionTarget};
use crate::inject::names;

pub(in crate::inject) const CHAIN_LENGTH: InjectionMethod = InjectionMethod {
    depth: Depth::Tokens,
    target: InjectionTarget::Terms,
    apply: |document, InjectionInput { chains, .. }| {
        Ok(Injected::with_additions(document, AdditionKind::ChainLengths, list_mention_additions(document, chains)))
    },
};

pub(in crate::inject) const ENTITIES: InjectionMethod = InjectionMethod {
    depth: Depth::Trees,
    target: InjectionTarget::Terms,
    apply: |document, InjectionInput { chains, .. }| {
        Ok(Injected::with_additions(document, AdditionKind::Entities, list_name_additions(document, chains)))
    },
};

fn list_mention_additions(document: &Document, chains: &Chains) -> Vec<TermAddition> {
    let list_additions = |(chain, mentions)| {
        antecedents::iter_mention_tokens(document, mentions).map(move |tokens| TermAddition {
            token_index: tokens.start,
            chain,
            tokens: tokens.start..tokens.end.min(tokens.start + MAX_MENTION_TOKENS),
        })
    };
    chains.linked().enumerate().flat_map(list_additions).collect()
}

fn list_name_additions(document: &Document, chains: &Chains) -> Vec<TermAddition> {
    let names = names::find_chain_names(document, chains);
    let to_name_addition = |mention: TermAddition| {
        let tokens = names[mention.chain].as_ref().map_or(0..0, |name| name.without_article(document));
        TermAddition { tokens, ..mention }
    };
    list_mention_additions(document, chains).into_iter().map(to_name_addition).collect()
}
