//! The features of an anaphor and one candidate antecedent, in three cumulative groups.

use super::entities::EntityClusters;
use super::markable::{Markable, Markables, MentionClass};
use super::matching::LexicalMatch;
use crate::document::{Document, Gender, Number, PronounForm, Relation, Role};
use crate::learn::hashing::{encode_option, hash_feature, to_bucket};
use crate::resolve::classic::binding;

/// The maximum length of each mention's ancestor path in the search for their lowest common ancestor.
const MAX_ANCESTOR_DEPTH: usize = 7;

/// An anaphor and one of its candidate antecedents.
pub(super) struct MentionPair<'a> {
    markables: &'a Markables<'a>,
    anaphor_markable: &'a Markable<'a>,
    candidate_markable: &'a Markable<'a>,
    anaphor: usize,
    candidate: usize,
    matched: LexicalMatch,
    agrees: bool,
    sentence_distance: u64,
    binding: u64,
}

/// Running statistics of the candidates between the anaphor and the current candidate.
#[derive(Default)]
pub(super) struct InterveningCandidateStats {
    agreeing_count: usize,
    agreeing_subject_count: usize,
    best_match: Option<LexicalMatch>,
    entity_count: usize,
}

/// Returns 0 if `lhs` or `rhs` is unknown (the default), 1 if they are equal, and 2 if they differ.
fn encode_agreement<T: PartialEq + Default>(lhs: T, rhs: T) -> u64 {
    if lhs == T::default() || rhs == T::default() { 0 } else { 1 + u64::from(lhs != rhs) }
}

impl<'a> MentionPair<'a> {
    pub(super) fn new(markables: &'a Markables<'a>, anaphor: usize, candidate: usize) -> Self {
        let (anaphor_markable, candidate_markable) = (&markables.all[anaphor], &markables.all[candidate]);
        let agrees = encode_agreement(anaphor_markable.phrase.gender, candidate_markable.phrase.gender) < 2
            && encode_agreement(anaphor_markable.phrase.number, candidate_markable.phrase.number) < 2
            && encode_agreement(anaphor_markable.phrase.animacy, candidate_markable.phrase.animacy) < 2
            && anaphor_markable.class.is_participant() == candidate_markable.class.is_participant();
        let sentence_distance =
            to_bucket(anaphor_markable.sentence.abs_diff(candidate_markable.sentence) as usize).min(11);
        let (matched, binding) = (
            markables.find_best_match(anaphor_markable, candidate_markable),
            encode_binding(markables.document, anaphor_markable, candidate_markable),
        );
        Self {
            markables,
            anaphor_markable,
            candidate_markable,
            anaphor,
            candidate,
            matched,
            agrees,
            sentence_distance,
            binding,
        }
    }

    /// Appends Soon et al.'s (2001) features, five of which are the two mentions' types, and BART's syntactic and
    /// lexical features.
    pub(super) fn add_classic_features(&self, features: &mut Vec<u64>) {
        let Self { anaphor_markable, candidate_markable, sentence_distance, .. } = *self;
        let (class, family) = (anaphor_markable.class.to_feature_value(), anaphor_markable.class.to_coarse_class());
        let (phrase, candidate_phrase) = (anaphor_markable.phrase, candidate_markable.phrase);
        features.extend([
            hash_feature(0, [class, candidate_markable.class.to_feature_value()]),
            hash_feature(1, [class, sentence_distance]),
            hash_feature(2, [class, self.matched as u64, candidate_markable.class.to_coarse_class()]),
            hash_feature(
                3,
                [class, phrase.number as u64, candidate_phrase.number as u64, u64::from(candidate_phrase.collective)],
            ),
            hash_feature(
                4,
                [
                    family,
                    encode_agreement(phrase.gender, candidate_phrase.gender),
                    u64::from(candidate_phrase.gender == Gender::Neuter),
                    candidate_markable.class.to_coarse_class(),
                ],
            ),
            hash_feature(
                5,
                [
                    if anaphor_markable.class.is_pronoun() { class } else { 16 + phrase.entity as u64 },
                    candidate_phrase.entity as u64,
                ],
            ),
            hash_feature(6, [family, candidate_markable.class.to_coarse_class(), self.binding]),
            hash_feature(7, [family, phrase.role as u64, candidate_phrase.role as u64, sentence_distance.min(2)]),
        ]);
    }

    /// Appends further features of the pair and of the candidate's rank, and updates `intervening`.
    pub(super) fn add_detailed_features(
        &self,
        intervening: &mut InterveningCandidateStats,
        register: u64,
        features: &mut Vec<u64>,
    ) {
        let Self { markables, anaphor_markable, candidate_markable, sentence_distance, matched, .. } = *self;
        let (class, family, candidate_family) = (
            anaphor_markable.class.to_feature_value(),
            anaphor_markable.class.to_coarse_class(),
            candidate_markable.class.to_coarse_class(),
        );
        let (phrase, candidate_phrase) = (anaphor_markable.phrase, candidate_markable.phrase);
        let agrees = u64::from(self.agrees);
        features.extend([
            hash_feature(10, [family, to_bucket(self.anaphor - self.candidate).min(18)]),
            hash_feature(11, [family, agrees, to_bucket(intervening.agreeing_count).min(7), candidate_family]),
            hash_feature(
                12,
                [family, agrees, intervening.agreeing_subject_count.min(3) as u64, candidate_phrase.role as u64],
            ),
            hash_feature(13, [family, candidate_family, sentence_distance.min(7)]),
            hash_feature(
                14,
                [
                    family,
                    u64::from(anaphor_markable.governor == candidate_markable.governor),
                    u64::from(phrase.role == candidate_phrase.role),
                    sentence_distance.min(2),
                ],
            ),
        ]);
        if sentence_distance == 0 {
            let (steps, branches) = encode_dependency_path(markables.document, phrase.head, candidate_phrase.head);
            let is_possessive = u64::from(phrase.role == Role::Possessor);
            features.extend([
                hash_feature(15, [family.min(3), is_possessive, steps]),
                hash_feature(16, [u64::from(family < 3), branches]),
            ]);
        }
        if anaphor_markable.class.is_pronoun() {
            features.extend([
                hash_feature(
                    17,
                    [
                        class,
                        u64::from(phrase.role == Role::Possessor),
                        candidate_markable.class.to_feature_value(),
                        candidate_phrase.role as u64,
                    ],
                ),
                hash_feature(18, [anaphor_markable.class as u64, candidate_markable.head]),
                hash_feature(19, [anaphor_markable.governor, phrase.role as u64, candidate_phrase.entity as u64]),
                hash_feature(
                    20,
                    [
                        class,
                        register,
                        u64::from(anaphor_markable.class == candidate_markable.class),
                        sentence_distance.min(6),
                    ],
                ),
                hash_feature(
                    21,
                    [class, candidate_phrase.animacy as u64, encode_agreement(phrase.gender, candidate_phrase.gender)],
                ),
            ]);
        } else if matched > LexicalMatch::None {
            let ((base, words), (_, candidate_words)) =
                (markables.get_content_words(anaphor_markable), markables.get_content_words(candidate_markable));
            let missing = |words: &[u64], others: &[u64]| {
                words.iter().filter(|word| !others.contains(word)).count().min(3) as u64
            };
            let strength = u64::from(matched >= LexicalMatch::HeadOnly) + u64::from(matched >= LexicalMatch::Base);
            let same_start = u64::from(
                markables.get_lowercase_hash(phrase.tokens.start)
                    == markables.get_lowercase_hash(candidate_phrase.tokens.start),
            );
            features.extend([
                hash_feature(22, [family, strength, missing(words, candidate_words), missing(candidate_words, words)]),
                hash_feature(
                    23,
                    [
                        strength,
                        encode_agreement(anaphor_markable.numerals_hash, candidate_markable.numerals_hash),
                        encode_agreement(anaphor_markable.names_hash, candidate_markable.names_hash),
                        u64::from(anaphor_markable.names_hash != 0),
                    ],
                ),
                hash_feature(24, [family, strength, sentence_distance]),
                hash_feature(
                    25,
                    [
                        family,
                        strength,
                        encode_option(intervening.best_match.map(|best| (best.cmp(&matched) as i8 + 1) as u64)),
                    ],
                ),
                hash_feature(26, [class, candidate_markable.class.to_feature_value(), strength, same_start]),
                hash_feature(27, [family, matched as u64, phrase.entity as u64, base.len().min(3) as u64]),
                hash_feature(28, [anaphor_markable.head, strength]),
                hash_feature(
                    29,
                    [
                        family,
                        matched as u64,
                        encode_agreement(phrase.number, candidate_phrase.number),
                        u64::from(anaphor_markable.last == candidate_markable.last),
                    ],
                ),
            ]);
        } else {
            features.extend([
                hash_feature(30, [anaphor_markable.head, candidate_phrase.entity as u64, candidate_family]),
                hash_feature(31, [class, candidate_family, encode_agreement(phrase.entity, candidate_phrase.entity)]),
            ]);
        }
        intervening.agreeing_count += usize::from(self.agrees);
        intervening.agreeing_subject_count += usize::from(self.agrees && candidate_phrase.role == Role::Subject);
        intervening.best_match =
            intervening.best_match.max(Some(matched).filter(|&matched| matched >= LexicalMatch::HeadOnly));
        if anaphor_markable.quote.is_some() || candidate_markable.quote.is_some() {
            features.push(hash_feature(
                32,
                [
                    class.min(8),
                    candidate_markable.class.to_feature_value().min(8),
                    self.encode_speaker_relation(|lhs, candidate_phrase| lhs == candidate_phrase),
                ],
            ));
        }
    }

    /// Appends the features of the candidate's whole cluster (after Rahman and Ng 2009).
    pub(super) fn add_cluster_features(
        &self,
        entities: &EntityClusters,
        intervening: &mut InterveningCandidateStats,
        features: &mut Vec<u64>,
    ) {
        let Self { markables, anaphor_markable, candidate_markable, .. } = *self;
        let (class, family, phrase) = (
            anaphor_markable.class.to_feature_value(),
            anaphor_markable.class.to_coarse_class(),
            anaphor_markable.phrase,
        );
        let entity = entities.get_cluster(self.candidate);
        let (is_latest, latest) = (entity.latest as usize == self.candidate, &markables.all[entity.latest as usize]);
        let size = to_bucket(entity.size as usize).min(9);
        let is_compatible =
            encode_agreement(phrase.gender, entity.gender) < 2 && encode_agreement(phrase.number, entity.number) < 2;
        features.extend([
            hash_feature(40, [class, size]),
            hash_feature(
                41,
                [
                    family,
                    u64::from(is_latest),
                    size.min(3),
                    u64::from(is_compatible),
                    intervening.entity_count.min(4) as u64,
                ],
            ),
            hash_feature(
                42,
                [
                    class,
                    encode_agreement(phrase.gender, entity.gender),
                    encode_agreement(phrase.number, entity.number),
                    size.min(2),
                ],
            ),
            hash_feature(
                43,
                [
                    class.min(10),
                    entity.compute_pronoun_mask(anaphor_markable.class == MentionClass::She),
                    u64::from(entity.has_class(MentionClass::Name)),
                ],
            ),
            hash_feature(
                44,
                [
                    family,
                    to_bucket((4.0 * entity.compute_salience(anaphor_markable.sentence)) as usize).min(12),
                    u64::from(is_compatible),
                ],
            ),
            hash_feature(
                45,
                [
                    family,
                    if is_latest { self.binding } else { encode_binding(markables.document, anaphor_markable, latest) },
                ],
            ),
            hash_feature(
                46,
                [
                    if anaphor_markable.class.is_pronoun() { class } else { 16 + phrase.entity as u64 },
                    entity.kind as u64,
                ],
            ),
        ]);
        intervening.entity_count += usize::from(is_latest && is_compatible);
        if !anaphor_markable.class.is_pronoun() {
            let matched = |rhs: u32| markables.find_best_match(anaphor_markable, &markables.all[rhs as usize]);
            let matches = entity.descriptions.map(|description| description.map(matched));
            let matches = || matches.iter().flatten().map(|&matched| matched as u64);
            features.extend([
                hash_feature(
                    47,
                    [
                        family,
                        encode_option(matches().max()),
                        encode_option(matches().min()).min(8),
                        u64::from(candidate_markable.class.is_pronoun()),
                    ],
                ),
                hash_feature(
                    48,
                    [
                        family,
                        encode_option(entity.name.map(|name| matched(name) as u64)),
                        u64::from(phrase.gender != Gender::Unknown),
                    ],
                ),
            ]);
        }
        if anaphor_markable.quote.is_some() || candidate_markable.quote.is_some() {
            let cluster = |mention: usize| entities.cluster_ids.get(mention);
            let speech = self.encode_speaker_relation(|lhs, rhs| {
                lhs == rhs || cluster(lhs).is_some() && cluster(lhs) == cluster(rhs)
            });
            features.push(hash_feature(49, [class.min(8), candidate_markable.class.to_feature_value().min(8), speech]));
        }
    }

    /// Encodes how the two mentions relate to quotations and their speakers. `is_same_entity` tests whether two
    /// mentions corefer.
    fn encode_speaker_relation(&self, is_same_entity: impl Fn(usize, usize) -> bool) -> u64 {
        let speaker = |quote: u32| self.markables.speakers[quote as usize].map(|speaker| speaker as usize);
        match (self.anaphor_markable.quote, self.candidate_markable.quote) {
            (Some(anaphor_id), Some(candidate_id)) if anaphor_id == candidate_id => 0,
            (Some(anaphor_id), Some(candidate_id)) => match speaker(anaphor_id).zip(speaker(candidate_id)) {
                Some((anaphor_id, candidate_id)) => 1 + u64::from(is_same_entity(anaphor_id, candidate_id)),
                None => 2 + u64::from(anaphor_id.abs_diff(candidate_id).min(4)),
            },
            (Some(anaphor_id), None) => {
                speaker(anaphor_id).map_or(7, |speaker| 8 + u64::from(is_same_entity(speaker, self.candidate)))
            }
            (None, candidate_id) => 10 + u64::from(candidate_id.and_then(speaker) == Some(self.anaphor)),
        }
    }
}

/// Encodes the syntactic constraints on a link between two mentions, or returns 0 if they are in different sentences.
fn encode_binding(document: &Document, anaphor_markable: &Markable, candidate_markable: &Markable) -> u64 {
    if anaphor_markable.sentence != candidate_markable.sentence {
        return 0;
    }
    let (phrase, candidate_phrase) = (anaphor_markable.phrase, candidate_markable.phrase);
    let token = &document.tokens[phrase.head];
    match phrase.pronoun().map(|pronoun| pronoun.form) {
        Some(PronounForm::Reflexive) => 1 + u64::from(binding::can_bind(document, candidate_phrase, phrase)),
        Some(_) => {
            3 + u64::from(binding::are_disjoint(document, phrase, candidate_phrase))
                + 2 * u64::from(candidate_phrase.contains(phrase))
        }
        None if token.relation == Relation::Appos && token.head as usize == candidate_phrase.head => 7,
        None if candidate_phrase.contains(phrase) || phrase.contains(candidate_phrase) => 8,
        None if document.head(candidate_phrase.head) == Some(phrase.head) => 9,
        None if document.head(candidate_phrase.head) == document.head(phrase.head) => 10,
        None => 11 + u64::from(candidate_phrase.number == Number::Plural && phrase.number != Number::Plural),
    }
}

/// Encodes the path lengths from tokens `lhs` and `rhs` to their lowest common ancestor, and the two relations to it.
fn encode_dependency_path(document: &Document, lhs: usize, rhs: usize) -> (u64, u64) {
    let upwards = |token: usize| {
        let mut heads = std::iter::once(token).chain(document.ancestors(token));
        [(); MAX_ANCESTOR_DEPTH].map(|()| heads.next())
    };
    let (anaphor_ancestors, candidate_ancestors) = (upwards(lhs), upwards(rhs));
    let common_ancestor = anaphor_ancestors
        .iter()
        .enumerate()
        .find_map(|(up, head)| Some((up, candidate_ancestors.iter().position(|rhs| head.is_some() && rhs == head)?)));
    let Some((up, down)) = common_ancestor else { return (0, 0) };
    let branch = |heads: [Option<usize>; MAX_ANCESTOR_DEPTH], steps: usize| {
        steps
            .checked_sub(1)
            .and_then(|below| heads[below])
            .map_or(0, |token| 1 + document.tokens[token].relation.to_universal() as u64)
    };
    (
        1 + (5 * up.min(4) + down.min(4)) as u64,
        1 + 64 * branch(anaphor_ancestors, up) + branch(candidate_ancestors, down),
    )
}
