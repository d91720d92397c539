//! Placebo chains, which inject as much text as a resolver's chains but contain no correct links.

use rand::RngExt;

use super::mentions::{self, MentionCategory, MentionNode};
use crate::document::{Chains, Document};
use crate::learn::create_keyed_rng;

/// The maximum distance, in phrases, between the original antecedent and its replacement.
const MAX_PHRASE_DISTANCE: usize = 60;

/// The bound on the random offset added to each candidate's distance, so that seeds give different chains.
const MAX_DISTANCE_JITTER: usize = 8;

/// Replaces each link of `chains` by a link from the same anaphor to another entity. `document` must be parsed.
pub(in crate::experiment) fn build_placebo_chains(document: &Document, chains: &Chains, seed: u64) -> Chains {
    let nodes = mentions::build_nodes(document, chains);
    let mut rng = create_keyed_rng(&document.text, seed);
    // Each node's anchor (the latest non-pronominal mention, including itself) in `chains` and in the placebo.
    let (mut true_anchors, mut anchors) = (Vec::<Option<&MentionNode>>::new(), Vec::<Option<&MentionNode>>::new());
    // A new mention can only be linked to the last mention of a chain.
    let mut is_last = vec![true; nodes.len()];
    let mut links = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let chosen = node.antecedent.and_then(|antecedent| {
            let true_anchor = true_anchors[antecedent];
            let is_incorrect = |&candidate: &usize| {
                let is_same_entity = |anchor: &MentionNode| {
                    anchor.entity == node.entity || true_anchor.is_some_and(|true_node| true_node.head == anchor.head)
                };
                is_last[candidate]
                    && node.is_distinct_from(&nodes[candidate])
                    && !anchors[candidate].is_some_and(is_same_entity)
            };
            let dissimilarity = |&candidate: &usize| {
                (
                    anchors[candidate].is_some() != true_anchor.is_some(),
                    nodes[candidate].get_category() != nodes[antecedent].get_category(),
                    !nodes[candidate].is_linked,
                    candidate.abs_diff(antecedent) + rng.random_range(0..MAX_DISTANCE_JITTER),
                )
            };
            (antecedent.saturating_sub(MAX_PHRASE_DISTANCE)..index.min(antecedent + MAX_PHRASE_DISTANCE))
                .filter(is_incorrect)
                .min_by_key(dissimilarity)
        });
        if let Some(candidate) = chosen {
            is_last[candidate] = false;
            links.push((index, candidate));
        }
        let self_anchor = (node.get_category() != MentionCategory::Pronoun).then_some(node);
        true_anchors.push(self_anchor.or(node.antecedent.and_then(|antecedent| true_anchors[antecedent])));
        anchors.push(self_anchor.or(chosen.and_then(|candidate| anchors[candidate])));
    }
    mentions::build_chains(&nodes, links)
}
