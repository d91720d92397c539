//! The mentions of a document's chains, merged with the other noun phrases that are candidate antecedents.

use std::cmp::Reverse;
use std::ops::Range;

use crate::document::{
    Animacy, Chains, Definiteness, Document, EntityType, Gender, Mention, NounPhrase, Number, PhraseKind, Pronoun, Word,
};
use crate::score::find_pronoun_at_span;

/// The mention categories that a placebo distinguishes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MentionCategory {
    Pronoun,
    Name,
    Other,
}

pub(super) struct MentionNode {
    pub(super) mention: Mention,
    /// The index of the node's chain. A phrase outside all chains has a unique index.
    pub(super) entity: usize,
    /// Whether the node is in a chain of at least two mentions.
    pub(super) is_linked: bool,
    /// The index of the preceding node in the chain.
    pub(super) antecedent: Option<usize>,
    pub(super) head: Option<Word>,
    phrase: NounPhrase,
}

/// Returns the nodes of the parsed `document`, in the mention order of [`Chains`].
pub(super) fn build_nodes(document: &Document, chains: &Chains) -> Vec<MentionNode> {
    let mut by_head: Vec<Option<&NounPhrase>> = vec![None; document.tokens.len()];
    document.phrases.iter().for_each(|phrase| by_head[phrase.head] = Some(phrase));
    let (mut nodes, mut is_head_used) = (Vec::new(), vec![false; by_head.len()]);
    let mut add = |mention, entity, is_linked, head: Option<usize>, phrase| {
        let head = head.map(|head| document.tokens[head].lower);
        nodes.push(MentionNode { mention, entity, is_linked, antecedent: None, head, phrase });
    };
    for (entity, chain) in chains.linked().enumerate() {
        for &mention in chain {
            let (tokens, head) = (document.tokens_in(mention.span), document.head_of(mention.span));
            head.iter().for_each(|&head| is_head_used[head] = true);
            let mut phrase = find_phrase_by_tokens(document, &tokens)
                .or(head.and_then(|head| by_head[head]))
                .cloned()
                .unwrap_or_default();
            // Pronouns are identified by surface form, as in pronoun scoring.
            if let Some((_, pronoun)) = find_pronoun_at_span(document, mention.span) {
                (phrase.kind, phrase.gender, phrase.number) =
                    (PhraseKind::Pronoun(pronoun), pronoun.gender, pronoun.number);
            } else if phrase.pronoun().is_some() {
                phrase.kind = PhraseKind::Common;
            }
            add(mention, entity, true, head, phrase);
        }
    }
    for (index, phrase) in document.phrases.iter().enumerate().filter(|(_, phrase)| !is_head_used[phrase.head]) {
        let mention = document.span_of(phrase.tokens.clone()).into();
        add(mention, chains.len() + index, false, Some(phrase.head), phrase.clone());
    }
    nodes.sort_by_key(|node| (node.mention.span.start, Reverse(node.mention.span.end)));
    let mut last_nodes = vec![None; chains.len()];
    for (index, node) in nodes.iter_mut().enumerate().filter(|(_, node)| node.is_linked) {
        node.antecedent = last_nodes[node.entity].replace(index);
    }
    nodes
}

fn find_phrase_by_tokens<'a>(document: &'a Document, tokens: &Range<usize>) -> Option<&'a NounPhrase> {
    let sort_key = |tokens: &Range<usize>| (tokens.start, Reverse(tokens.end));
    let search_result = document.phrases.binary_search_by_key(&sort_key(tokens), |phrase| sort_key(&phrase.tokens));
    search_result.ok().map(|index| &document.phrases[index])
}

/// Builds chains from `links`, which are pairs of indices into `nodes`.
pub(super) fn build_chains(nodes: &[MentionNode], links: Vec<(usize, usize)>) -> Chains {
    Chains::from_links(&nodes.iter().map(|node| node.mention).collect::<Vec<_>>(), links)
}

impl MentionNode {
    pub(super) fn get_category(&self) -> MentionCategory {
        match self.phrase.kind {
            PhraseKind::Pronoun(_) => MentionCategory::Pronoun,
            PhraseKind::Name => MentionCategory::Name,
            _ => MentionCategory::Other,
        }
    }

    pub(super) fn is_third_person_pronoun(&self) -> bool {
        self.phrase.pronoun().is_some_and(Pronoun::is_third_person)
    }

    /// Returns whether the node is a pronoun, a name, or a definite or demonstrative phrase.
    pub(super) fn is_possible_anaphor(&self) -> bool {
        self.get_category() != MentionCategory::Other
            || matches!(self.phrase.definiteness, Definiteness::Definite | Definiteness::Demonstrative)
    }

    /// Returns whether `other` belongs to a different entity and does not overlap this node.
    pub(super) fn is_distinct_from(&self, other: &Self) -> bool {
        self.entity != other.entity && !self.mention.span.overlaps(other.mention.span)
    }

    /// Returns whether `other` agrees with this node in person, number, gender, animacy and entity type.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        let (left, right) = (&self.phrase, &other.phrase);
        let person = |phrase: &NounPhrase| {
            phrase.pronoun().filter(|pronoun| !pronoun.is_third_person()).map(|pronoun| pronoun.person)
        };
        let are_nouns = left.pronoun().is_none() && right.pronoun().is_none();
        // A speaker may be referred to as *I*, as *you* or by name, but not as *he*.
        let persons_agree = match (person(left), person(right)) {
            (Some(_), None) => right.pronoun().is_none() && right.animacy == Animacy::Human,
            (None, Some(_)) => false,
            _ => true,
        };
        persons_agree
            && are_compatible(left.number, right.number, Number::Unknown)
            && are_compatible(left.gender, right.gender, Gender::Unknown)
            && are_compatible(left.animacy, right.animacy, Animacy::Unknown)
            && (!are_nouns || are_compatible(left.entity, right.entity, EntityType::default()))
    }
}

fn are_compatible<T: PartialEq>(left: T, right: T, unknown: T) -> bool {
    left == right || left == unknown || right == unknown
}
