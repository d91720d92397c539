//! Candidate names for each pronoun of a chain.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::options::RewriteOptions;
use crate::document::{Document, EntityType, Mention, Pronoun, Word};
use crate::inject::antecedents::{MAX_MENTION_TOKENS, find_mention_tokens};
use crate::inject::names::{ChainName, find_name};

/// A mention of a chain, with its pronoun or name and the confidence of its link.
pub(super) struct ChainMember {
    pub tokens: Range<usize>,
    pub confidence: Option<f32>,
    pub pronoun: Option<Pronoun>,
    pub name: Option<ChainName>,
}

/// The rule that selected a candidate name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameOrigin {
    /// The nearest earlier proper name, or else the next one.
    NearestName,
    /// The nearest earlier use, or else the next, of the chain's most frequent proper name.
    MostFrequentName,
    /// The chain's first description, which is usually the most informative.
    FirstDescription,
    NearestDescription,
}

/// A candidate name for one pronoun. `anchor` and `source` are indices into the members of the chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct NameCandidate {
    pub origin: NameOrigin,
    /// The member whose link to the pronoun is scored.
    pub anchor: usize,
    /// The member whose words are inserted: `anchor`, or the earlier full name that it shortens.
    pub source: usize,
    /// The fraction of the chain's names, proper or not, that end in the same word as that of `anchor`.
    pub word_share: f32,
}

pub(super) fn list_members(document: &Document, chain: &[Mention], options: &RewriteOptions) -> Vec<ChainMember> {
    let describe = |mention: &Mention| {
        let tokens = find_mention_tokens(document, mention)?;
        let pronoun = document.pronoun_of(tokens.clone());
        let mut name = (pronoun.is_none() && tokens.len() <= MAX_MENTION_TOKENS)
            .then(|| find_name(document, tokens.clone()))
            .flatten();
        if let Some(name) = &mut name
            && let Some(known) = options.known_names.find(document, name.tokens.clone())
        {
            (name.is_proper, name.keeps_capital) = (true, true);
            name.preferred_form.clone_from(&known.preferred_form);
        }
        let name = name.filter(|name| name.is_proper || !options.named_entities_only);
        Some(ChainMember { tokens, confidence: mention.confidence, pronoun, name })
    };
    chain.iter().filter_map(describe).collect()
}

/// Splits `members` wherever a full personal name conflicts with the previous one, as *Anna Lind* does with *Anna Weber*.
/// A resolver that merges two people then cannot give one the other's name.
pub(super) fn split_at_other_people(document: &Document, members: Vec<ChainMember>) -> Vec<Vec<ChainMember>> {
    let (mut segments, mut current_name) = (vec![Vec::new()], None);
    for mut member in members {
        if let Some(name) = member.name.as_ref().filter(|name| name.is_full_personal_name) {
            let previous_name = current_name.replace(name.tokens.clone());
            if previous_name.is_some_and(|previous| {
                !contains_words(document, &previous, name.tokens.clone())
                    && !contains_words(document, &name.tokens, previous)
            }) {
                member.confidence = None;
                segments.push(Vec::new());
            }
        }
        segments.last_mut().expect("there is a first segment").push(member);
    }
    segments
}

/// Returns the index of each pronoun among `members` with its candidates, proper names first.
pub(super) fn list_candidates(document: &Document, members: &[ChainMember]) -> Vec<(usize, Vec<NameCandidate>)> {
    let get_last_word = |name: &ChainName| document.tokens[name.tokens.end - 1].lower;
    let names = || members.iter().enumerate().filter_map(|(index, member)| Some((index, member.name.as_ref()?)));
    let mut word_counts = FxHashMap::<Word, usize>::default();
    names().for_each(|(_, name)| *word_counts.entry(get_last_word(name)).or_default() += 1);
    let name_count = names().count() as f32;
    let make_candidate = |origin, (index, name): (usize, &ChainName)| NameCandidate {
        origin,
        anchor: index,
        source: index,
        word_share: word_counts[&get_last_word(name)] as f32 / name_count,
    };
    let proper_names = || names().filter(|(_, name)| name.is_proper);
    let most_frequent = proper_names().min_by_key(|(_, name)| Reverse(word_counts[&get_last_word(name)]));
    let mut most_frequent_name = most_frequent.map(|named| make_candidate(NameOrigin::MostFrequentName, named));
    let mut nearest_name = proper_names().next().map(|named| make_candidate(NameOrigin::NearestName, named));
    let first_description =
        names().find(|(_, name)| !name.is_proper).map(|named| make_candidate(NameOrigin::FirstDescription, named));
    let (mut nearest_description, mut full_names, mut candidates) = (None, FxHashMap::default(), Vec::new());
    for (index, member) in members.iter().enumerate() {
        match &member.name {
            Some(name) if name.is_proper => {
                let source = find_full_name(document, members, name, &full_names).unwrap_or(index);
                full_names.extend(name.without_article(document).map(|token| (document.tokens[token].lower, source)));
                let candidate = NameCandidate { source, ..make_candidate(NameOrigin::NearestName, (index, name)) };
                nearest_name = Some(candidate);
                if most_frequent.is_some_and(|(_, most_frequent)| get_last_word(most_frequent) == get_last_word(name)) {
                    most_frequent_name = Some(NameCandidate { origin: NameOrigin::MostFrequentName, ..candidate });
                }
            }
            Some(name) => nearest_description = Some(make_candidate(NameOrigin::NearestDescription, (index, name))),
            None if member.pronoun.is_some() => {
                let offered = [nearest_name, most_frequent_name, first_description, nearest_description];
                let mut offered: Vec<NameCandidate> = offered.into_iter().flatten().collect();
                offered.dedup_by_key(|candidate| candidate.anchor);
                candidates.push((index, offered));
            }
            None => {}
        }
    }
    candidates
}

/// Returns the latest earlier member whose name has all the words of `name`: *Emma Harper* for *Harper*.
fn find_full_name(
    document: &Document,
    members: &[ChainMember],
    name: &ChainName,
    full_names: &FxHashMap<Word, usize>,
) -> Option<usize> {
    let index = *full_names.get(&document.tokens[name.tokens.end - 1].lower)?;
    let full_name = members[index].name.as_ref()?;
    let is_shortening = contains_words(document, &full_name.tokens, name.without_article(document))
        && name.is_coordination == full_name.is_coordination;
    // Locations are excluded: *Old Athens* is not the full name of *Athens*.
    (is_shortening
        && document.tokens[full_name.head].entity != EntityType::Place
        && full_name.tokens.len() > name.tokens.len())
    .then_some(index)
}

/// Whether each token of `part` occurs among the tokens of `name`, in any letter case.
fn contains_words(document: &Document, name: &Range<usize>, mut part: Range<usize>) -> bool {
    part.all(|token| name.clone().any(|other| document.tokens[other].lower == document.tokens[token].lower))
}
