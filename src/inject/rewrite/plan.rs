//! Selection of the pronouns to replace and of their candidate names.

use std::cell::LazyCell;

use super::candidates::{list_candidates, list_members, split_at_other_people};
use super::constraints::RewriteConstraints;
use super::features::extract_features;
use super::foreign::is_in_foreign_sentence;
use super::markup::{is_editable_word, is_prose_name};
use super::options::RewriteOptions;
use super::replacement::Replacement;
use crate::analyse::prose::extract_prose;
use crate::document::{Chains, Document, Language, Mention};
use crate::learn::hashed::HashedFeature;

/// A replacement that the constraints allow.
pub(super) struct Proposal {
    pub replacement: Replacement,
    /// Empty unless the chains have confidences and the text is English.
    pub features: Vec<HashedFeature>,
    /// The head token of the mention through which the pronoun reaches the name.
    pub anchor_token: usize,
}

/// Calls `visit` with the proposals for each pronoun, proper names first.
pub(super) fn visit_proposals(
    document: &Document,
    chains: &Chains,
    options: &RewriteOptions,
    mut visit: impl FnMut(Vec<Proposal>),
) {
    let needs_features = chains.has_confidences() && document.language == Language::English;
    let prose = LazyCell::new(|| extract_prose(&document.text, document.text_format));
    let is_pronoun = |mention: &Mention| document.pronoun_of(document.tokens_in(mention.span)).is_some();
    let chains_with_pronouns = chains.linked().enumerate().filter(|(_, chain)| chain.iter().any(is_pronoun));
    let segments = chains_with_pronouns.flat_map(|(chain_index, chain)| {
        split_at_other_people(document, list_members(document, chain, options))
            .into_iter()
            .map(move |members| (chain_index, members))
    });
    for (chain_index, members) in segments {
        let constraints = RewriteConstraints::new(document, &members);
        for (index, candidates) in list_candidates(document, &members) {
            let (tokens, Some(pronoun)) = (&members[index].tokens, members[index].pronoun) else { continue };
            let is_requested = pronoun.is_third_person() || options.all_persons;
            if candidates.is_empty() || !is_requested || !constraints.allows_pronoun(index, pronoun) {
                continue;
            }
            let is_foreign = document.language == Language::English && is_in_foreign_sentence(document, tokens.start);
            if is_foreign || !is_editable_word(document, prose.as_ref(), tokens.clone()) {
                continue;
            }
            let mut proposals = Vec::new();
            for candidate in candidates {
                let get_allowed_name = |member: usize| {
                    members[member].name.as_ref().filter(|name| {
                        constraints.allows_name(index, pronoun, name) && is_prose_name(document, prose.as_ref(), name)
                    })
                };
                let Some(anchor_name) = get_allowed_name(candidate.anchor) else { continue };
                let name = get_allowed_name(candidate.source).unwrap_or(anchor_name).clone();
                let replacement =
                    Replacement { pronoun: tokens.clone(), name, chain_index, confidence: members[index].confidence };
                let features = needs_features.then(|| extract_features(document, &members, index, pronoun, candidate));
                proposals.push(Proposal {
                    replacement,
                    features: features.unwrap_or_default(),
                    anchor_token: anchor_name.head,
                });
            }
            visit(proposals);
        }
    }
}
