//! Injections that count a pronoun as its antecedent.

use crate::document::{Chains, Depth, Document};
use crate::inject::antecedents::{self, MAX_MENTION_TOKENS};
use crate::inject::injected::{AdditionKind, Injected, TermAddition};
use crate::inject::method::{InjectionInput, InjectionMethod, InjectionTarget};

pub(in crate::inject) const PRONOUNS: InjectionMethod = InjectionMethod {
    depth: Depth::Trees,
    target: InjectionTarget::Terms,
    apply: |document, InjectionInput { chains, .. }| {
        Ok(Injected::with_additions(document, AdditionKind::Antecedents, list_antecedent_additions(document, chains)))
    },
};

pub(in crate::inject) const CARRY: InjectionMethod = InjectionMethod {
    apply: |document, InjectionInput { chains, .. }| {
        Ok(Injected::with_additions(document, AdditionKind::Antecedents, list_carried_additions(document, chains)))
    },
    ..PRONOUNS
};

fn list_antecedent_additions(document: &Document, chains: &Chains) -> Vec<TermAddition> {
    let mut additions = Vec::new();
    for (chain, mentions) in chains.linked().enumerate() {
        let resolved: Vec<_> = antecedents::list_resolved_in_chain(document, mentions).collect();
        for pronouns in resolved.chunk_by(|lhs, rhs| lhs.1 == rhs.1) {
            let base = antecedents::find_base_tokens(document, pronouns[0].1);
            let tokens = base.start.max(base.end.saturating_sub(MAX_MENTION_TOKENS))..base.end;
            additions.extend(pronouns.iter().map(|&(token_index, _)| TermAddition {
                token_index,
                chain,
                tokens: tokens.clone(),
            }));
        }
    }
    additions.sort_by_key(|addition| addition.token_index);
    additions.dedup_by_key(|addition| addition.token_index);
    additions
}

fn list_carried_additions(document: &Document, chains: &Chains) -> Vec<TermAddition> {
    let sentence = |token: usize| document.tokens[token].sentence;
    let (mut additions, mut last_sentence_by_chain) =
        (list_antecedent_additions(document, chains), vec![None; chains.len()]);
    additions.retain(|TermAddition { token_index, chain, tokens }| {
        let current_sentence = sentence(*token_index);
        last_sentence_by_chain[*chain].replace(current_sentence) != Some(current_sentence)
            && tokens.clone().all(|token| sentence(token) < current_sentence)
    });
    additions
}
