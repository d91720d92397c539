//! Selection of the candidate verbs of each anaphor, and construction of its instance.

use rustc_hash::FxHashMap;

use super::features;
use super::instances::{
    EventContext, EventFilters, EventInstance, EventNode, MAX_FOCUS_DISTANCE, is_noun, is_predicate, is_pronoun,
};
use super::lexeme::LexicalRelation;
use crate::document::Document;

/// The limits of the search for an antecedent.
const MAX_SENTENCE_DISTANCE: usize = 10;
const MAX_VERB_DISTANCE: usize = 60;
const MAX_CANDIDATE_COUNT: usize = 20;
/// The maximum distance in sentences from a pronoun to its antecedent.
const MAX_PRONOUN_SENTENCE_DISTANCE: usize = 2;

/// Returns the instances of the anaphors at the ascending token indices `heads`. An anaphor that has no candidate after
/// `filters` is omitted.
pub(crate) fn build_instances(
    document: &Document,
    heads: impl IntoIterator<Item = usize>,
    filters: EventFilters,
) -> Vec<EventInstance> {
    filter_map_instances(document, heads, filters, Some)
}

/// Like [`build_instances`], but applies `transform` to each instance, so that only one's features are in memory at a
/// time.
pub(super) fn filter_map_instances<T>(
    document: &Document,
    heads: impl IntoIterator<Item = usize>,
    filters: EventFilters,
    transform: impl Fn(EventInstance) -> Option<T>,
) -> Vec<T> {
    let context = EventContext::new(document);
    let tokens = 0..document.tokens.len();
    let verbs: Vec<EventNode> =
        tokens.filter(|&token| is_predicate(document, token)).map(|verb| context.build_node(verb)).collect();
    let shares_centre: Vec<[bool; MAX_FOCUS_DISTANCE + 1]> =
        (0..context.centres.len()).map(|sentence_index| context.find_shared_centres(sentence_index)).collect();
    let (mut last_occurrences, mut scanned_end, mut results) = (FxHashMap::default(), 0, Vec::new());
    for head in heads.into_iter().filter(|&head| context.passes_filters(head, filters)) {
        for noun in (std::mem::replace(&mut scanned_end, head)..head).filter(|&token| is_noun(document, token)) {
            last_occurrences.insert(document.tokens[noun].lemma, document.tokens[noun].sentence as usize);
        }
        let (anaphor, is_pronoun) = (context.build_node(head), is_pronoun(document, head));
        let preceding_verbs =
            verbs[..verbs.partition_point(|verb| verb.head < head)].iter().rev().take(MAX_VERB_DISTANCE);
        let relation = |verb: &EventNode| {
            if is_pronoun { LexicalRelation::None } else { anaphor.lexeme.compute_relation(verb.lexeme) }
        };
        let is_in_focus = |&(verb, relation): &(&EventNode, LexicalRelation)| match anaphor.sentence - verb.sentence {
            distance if is_pronoun => distance <= MAX_PRONOUN_SENTENCE_DISTANCE,
            0 | 1 => true,
            // The first sentence of a text names its topic, which stays in focus.
            _ if verb.sentence == 0 => true,
            distance => {
                relation >= LexicalRelation::Derived || shares_centre[anaphor.sentence].get(distance) == Some(&true)
            }
        };
        let nearby_verbs = preceding_verbs.take_while(|verb| anaphor.sentence - verb.sentence <= MAX_SENTENCE_DISTANCE);
        let candidates =
            nearby_verbs.map(|verb| (verb, relation(verb))).filter(|pair| !filters.centring || is_in_focus(pair));
        let candidates: Vec<_> = candidates.take(MAX_CANDIDATE_COUNT).collect();
        if !candidates.is_empty() {
            let repeat_distance =
                last_occurrences.get(&document.tokens[head].lemma).map(|&sentence| anaphor.sentence - sentence);
            results.extend(transform(features::build_instance(&context, &anaphor, repeat_distance, &candidates)));
        }
    }
    results
}
