//! Injections that add the score of a chain to its sentences.

use crate::document::{Chains, Depth, Document};
use crate::inject::chain_bonus::ChainBonus;
use crate::inject::injected::Injected;
use crate::inject::method::{InjectionInput, InjectionMethod, InjectionTarget};

pub(in crate::inject) const BEST: InjectionMethod = InjectionMethod {
    depth: Depth::Tokens,
    target: InjectionTarget::SentenceScores,
    apply: |document, InjectionInput { chains, .. }| Ok(add_bonuses(document, chains, std::convert::identity)),
};

pub(in crate::inject) const LONGEST: InjectionMethod = InjectionMethod {
    apply: |document, InjectionInput { chains, .. }| {
        Ok(add_bonuses(document, chains, ChainBonus::keep_longest_mention))
    },
    ..BEST
};

pub(in crate::inject) const FIRST: InjectionMethod = InjectionMethod {
    apply: |document, InjectionInput { chains, .. }| {
        Ok(add_bonuses(document, chains, ChainBonus::move_to_first_sentence))
    },
    ..BEST
};

fn add_bonuses<'a>(document: &'a Document, chains: &Chains, adjust: fn(ChainBonus) -> ChainBonus) -> Injected<'a> {
    Injected::with_bonuses(
        document,
        chains.linked().map(|chain| adjust(ChainBonus::from_chain(document, chain))).collect(),
    )
}
