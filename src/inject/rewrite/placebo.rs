//! The placebo of rewriting: the same edits as a resolver's, with incorrect names.

use rand::RngExt;

use super::replacement::Replacement;
use crate::document::{Chains, Document};
use crate::inject::antecedents::iter_mention_tokens;
use crate::inject::names::{ChainName, find_name};
use crate::learn::SeededRng;

/// An incorrect name is sampled from this many noun phrases on either side of the correct one.
const MAX_PHRASE_DISTANCE: usize = 30;

/// Assigns each of `replacements` the name of a nearby phrase outside its chain, of the same kind (proper or
/// common) if possible. A replacement is dropped if its document has no such phrase.
pub(super) fn assign_wrong_names(
    document: &Document,
    chains: &Chains,
    replacements: &mut Vec<Replacement>,
    rng: &mut SeededRng,
) {
    let names: Vec<ChainName> =
        document.phrases.iter().filter_map(|phrase| find_name(document, phrase.tokens.clone())).collect();
    let get_last_word = |name: &ChainName| document.tokens[name.tokens.end - 1].lemma;
    let list_words = |chain| -> rustc_hash::FxHashSet<_> {
        iter_mention_tokens(document, chain)
            .filter_map(|tokens| find_name(document, tokens))
            .map(|name| get_last_word(&name))
            .collect()
    };
    let words_by_chain: Vec<_> = chains.linked().map(list_words).collect();
    replacements.retain_mut(|Replacement { pronoun, name, chain_index, .. }| {
        let centre = names.partition_point(|other| other.tokens.start < name.tokens.start);
        let nearby = &names[centre.saturating_sub(MAX_PHRASE_DISTANCE)..names.len().min(centre + MAX_PHRASE_DISTANCE)];
        let is_wrong = |other: &&ChainName| {
            let overlaps = other.tokens.start < name.tokens.end && name.tokens.start < other.tokens.end;
            !overlaps
                && !other.tokens.contains(&pronoun.start)
                && !words_by_chain[*chain_index].contains(&get_last_word(other))
        };
        let wrong_name =
            nearby.iter().filter(is_wrong).min_by_key(|other| (other.is_proper != name.is_proper, rng.random::<u32>()));
        wrong_name.inspect(|&wrong_name| name.clone_from(wrong_name)).is_some()
    });
}
