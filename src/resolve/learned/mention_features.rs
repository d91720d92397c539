//! The features of a single mention, which do not depend on a candidate antecedent.

use rustc_hash::FxHashMap;

use super::markable::{Markables, MentionClass};
use crate::analyse::english::lexicon::{EnglishLexiconEntry, LexiconCache, PronounUsage};
use crate::document::{Gender, Pos, Relation};
use crate::learn::hashing::{encode_option, hash_feature, to_bucket};
use crate::resolve::is_non_nominal;

/// The number of mentions on each side from which the register (conversation or prose) is estimated.
const REGISTER_WINDOW_RADIUS: usize = 60;

/// Extracts mention features, using statistics precomputed over the whole document.
pub(super) struct MentionFeatureExtractor {
    /// For each mention, the distances in mentions to the previous and next occurrence of its head; 0 if there is none.
    repeat_distances: Vec<[u32; 2]>,
    /// The prefix counts of *I*, *we* and *you* mentions outside quotations.
    participant_counts: Vec<u32>,
    entries: LexiconCache,
}

impl MentionFeatureExtractor {
    pub(super) fn new(markables: &Markables) -> Self {
        let mut repeat_distances = vec![[0; 2]; markables.all.len()];
        let mut latest = FxHashMap::default();
        let mut participant_counts = vec![0];
        for (index, markable) in markables.all.iter().enumerate() {
            if let Some(before) = latest.insert(markable.last, index) {
                (repeat_distances[index][0], repeat_distances[before][1]) =
                    ((index - before) as u32, (index - before) as u32);
            }
            participant_counts.push(
                participant_counts[index] + u32::from(markable.class.is_participant() && markable.quote.is_none()),
            );
        }
        Self { repeat_distances, participant_counts, entries: LexiconCache::new(markables.document) }
    }

    /// Returns the register around `mention`, from 0 for impersonal prose to 4 for conversation.
    pub(super) fn estimate_register(&self, mention: usize) -> u64 {
        let (start, end) = (
            mention.saturating_sub(REGISTER_WINDOW_RADIUS),
            (mention + REGISTER_WINDOW_RADIUS).min(self.repeat_distances.len()),
        );
        let percent = 100 * (self.participant_counts[end] - self.participant_counts[start]) as usize / (end - start);
        [1, 8, 18, 30].iter().filter(|&&limit| percent >= limit).count() as u64
    }

    /// Appends the features of `mention` to `features`. If `lexical` is false, they cover only its type and role.
    pub(super) fn extract_features(
        &mut self,
        markables: &Markables,
        mention: usize,
        lexical: bool,
        features: &mut Vec<u64>,
    ) {
        let document = markables.document;
        let markable = &markables.all[mention];
        let (phrase, head) = (markable.phrase, markable.phrase.head);
        let (class, family, token) =
            (markable.class.to_feature_value(), markable.class.to_coarse_class(), &document.tokens[head]);
        let relation = token.relation as u64;
        features.extend([
            hash_feature(0, [class]),
            hash_feature(1, [phrase.role as u64]),
            hash_feature(2, [phrase.entity as u64]),
            hash_feature(3, [relation]),
            hash_feature(4, [u64::from(is_non_nominal(document, head)), class]),
        ]);
        if !lexical {
            return;
        }
        let sentence = &document.sentences[markable.sentence as usize].tokens;
        let within = |token: usize| Some(token).filter(|token| sentence.contains(token));
        let lower = |token: Option<usize>| encode_option(token.map(|token| markables.get_lowercase_hash(token)));
        let tag = |token: Option<usize>| encode_option(token.map(|token| document.tokens[token].tag as u64));
        let (before, after) = (within(phrase.tokens.start.wrapping_sub(1)), within(phrase.tokens.end));
        let governor = document.head(head);
        let mut entry = |token: usize| self.entries.lookup_token(document, token);
        let head_entry = if markable.class.is_pronoun() { EnglishLexiconEntry::default() } else { entry(head) };
        let governor_entry = governor.map(entry).unwrap_or_default();
        let is_nominal = |token: usize| matches!(document.tokens[token].pos, Pos::Noun | Pos::Propn);
        let depth = document.ancestors(head).take(6).count() as u64;
        let [last_seen, next_seen] =
            self.repeat_distances[mention].map(|distance| to_bucket(distance as usize).div_ceil(3));
        features.extend([
            hash_feature(
                5,
                [if class == MentionClass::He.to_feature_value() {
                    token.tag as u64
                } else {
                    markables.get_lowercase_hash(head)
                }],
            ),
            hash_feature(
                6,
                [
                    if markable.class.is_pronoun() { 0 } else { markables.get_lowercase_hash(phrase.tokens.start) },
                    family,
                ],
            ),
            hash_feature(7, [tag(Some(phrase.tokens.end - 1)), tag(Some(phrase.tokens.start))]),
            hash_feature(8, [lower(before)]),
            hash_feature(9, [lower(after)]),
            hash_feature(10, [tag(before), tag(after)]),
            hash_feature(11, [class, tag(after), tag(within(phrase.tokens.end + 1))]),
            hash_feature(12, [family, to_bucket(phrase.tokens.len())]),
            hash_feature(13, [class, relation]),
            hash_feature(14, [class, phrase.role as u64]),
            hash_feature(15, [markable.governor]),
            hash_feature(16, [markable.governor, relation, family]),
            hash_feature(17, [tag(governor), relation]),
            hash_feature(
                18,
                [encode_option(governor.map(|governor| document.tokens[governor].relation as u64)), phrase.role as u64],
            ),
            hash_feature(
                19,
                [
                    encode_option(governor_entry.verb.map(|class| class as u64)),
                    phrase.role as u64,
                    u64::from(governor.is_some_and(is_nominal)),
                ],
            ),
            hash_feature(20, [token.entity as u64, family]),
            hash_feature(
                21,
                [
                    u64::from(matches!(phrase.gender, Gender::Masculine | Gender::Feminine)),
                    phrase.number as u64,
                    phrase.animacy as u64,
                    u64::from(phrase.collective),
                ],
            ),
            hash_feature(
                22,
                [
                    encode_option(head_entry.noun.map(|class| class as u64)),
                    u64::from(markable.class == MentionClass::Name),
                ],
            ),
            hash_feature(
                23,
                [
                    encode_option(head_entry.usage.map(|usage| usage.max(PronounUsage::Person) as u64)),
                    u64::from(head_entry.name_gender.is_some()),
                    family,
                ],
            ),
            hash_feature(24, [depth, family]),
            hash_feature(25, [to_bucket(phrase.tokens.start - sentence.start), phrase.role as u64]),
            hash_feature(26, [to_bucket(markable.sentence as usize).min(6), family]),
            hash_feature(27, [u64::from(markable.quote.is_some()), class]),
            hash_feature(28, [last_seen, class]),
            hash_feature(29, [next_seen, family]),
            hash_feature(30, [self.estimate_register(mention), class]),
            hash_feature(31, [markables.get_lowercase_hash(sentence.end - 1), family]),
            hash_feature(32, [to_bucket(sentence.len()).div_ceil(2), family]),
            hash_feature(33, [class, lower(before)]),
            hash_feature(34, [class, lower(after)]),
            hash_feature(35, [token.tag as u64, class]),
        ]);
        let senses = markable.sense.into_iter().flat_map(|sense| sense.iter_hypernyms()).take(8);
        features.extend(senses.map(|sense| hash_feature(36, [sense.to_id()])));
        for dependent in document.dependents(head).take(8) {
            let relation = document.tokens[dependent].relation;
            features.push(hash_feature(37, [relation as u64, u64::from(phrase.tokens.contains(&dependent))]));
            if matches!(relation, Relation::Case | Relation::Det | Relation::Amod | Relation::NmodPoss) {
                features.push(hash_feature(38, [markables.get_lowercase_hash(dependent)]));
            }
        }
        // The sibling dependents indicate whether a pronoun is generic or pleonastic.
        let siblings = governor
            .filter(|_| markable.class.is_pronoun())
            .into_iter()
            .flat_map(|governor| document.dependents(governor));
        for sibling in siblings.take(8).filter(|&sibling| sibling != head) {
            let relation = document.tokens[sibling].relation;
            let is_closed = matches!(relation, Relation::Aux | Relation::Mark | Relation::Cop);
            features.push(hash_feature(
                39,
                [class, relation as u64, if is_closed { markables.get_lowercase_hash(sibling) } else { 0 }],
            ));
        }
    }
}
