//! The features of an anaphor and of each of its candidates.

use serde::{Deserialize, Serialize};

use super::discourse::{JapaneseDiscourse, JapaneseMarkable, JapaneseMarkableKind};
use super::knowledge::{CooccurrenceSlot, LexicalKnowledge};
use super::thesaurus::ThesaurusRelation;
use crate::analyse::japanese::normalise_word;
use crate::document::{EntityType, Pos, Relation, Span};
use crate::learn::hashing::{hash_feature, hash_string};

/// A sparse vector of hashed features, with values from 0 to about 1. Zeros are omitted.
#[derive(Clone, Debug, Default)]
pub(super) struct JapaneseFeatures(Vec<(u64, f32)>);

impl JapaneseFeatures {
    pub(super) fn iter(&self) -> impl Iterator<Item = (u64, f32)> {
        self.0.iter().copied()
    }

    fn add_value(&mut self, name: &str, value: f32) {
        if value != 0.0 {
            self.0.push((hash_string(name), value));
        }
    }

    fn add_flag(&mut self, name: &str, is_set: bool) {
        self.add_value(name, is_set.into());
    }

    fn add_word(&mut self, name: &str, word: &str) {
        self.0.push((hash_feature(hash_string(name), [hash_string(word)]), 1.0));
    }

    fn add_class(&mut self, name: &str, class: usize) {
        self.0.push((hash_feature(hash_string(name), [class as u64]), 1.0));
    }
}

/// One anaphor to resolve.
#[derive(Clone, Debug)]
pub(crate) struct JapaneseInstance {
    pub anaphor: Span,
    pub(super) features: JapaneseFeatures,
    /// The candidates, nearest first.
    pub candidates: Vec<JapaneseCandidate>,
}

/// One candidate antecedent.
#[derive(Clone, Debug)]
pub(crate) struct JapaneseCandidate {
    pub span: Span,
    pub head: Span,
    /// The lexical, grammatical and positional features.
    pub(super) general: JapaneseFeatures,
    /// The features that indicate coreference with the anaphor.
    pub(super) similarity: JapaneseFeatures,
    /// The features that indicate association with the anaphor.
    pub(super) association: JapaneseFeatures,
}

/// The features of the relation between a candidate and its anaphor that a model uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RelationFeatureSet {
    Neither,
    Similarity,
    Association,
    Both,
}

impl JapaneseCandidate {
    pub(super) fn iter_relation_features(&self, feature_set: RelationFeatureSet) -> impl Iterator<Item = (u64, f32)> {
        let groups =
            [(RelationFeatureSet::Similarity, &self.similarity), (RelationFeatureSet::Association, &self.association)];
        groups
            .into_iter()
            .filter(move |group| [group.0, RelationFeatureSet::Both].contains(&feature_set))
            .flat_map(|group| group.1.iter())
    }

    pub(super) fn iter_features(&self, feature_set: RelationFeatureSet) -> impl Iterator<Item = (u64, f32)> {
        self.general.iter().chain(self.iter_relation_features(feature_set))
    }
}

impl JapaneseInstance {
    /// Yields the instances of `discourse` in text order. They are built lazily, because each takes tens of kilobytes.
    pub(super) fn iter_from_discourse(
        discourse: &JapaneseDiscourse,
        knowledge: &LexicalKnowledge,
    ) -> impl Iterator<Item = Self> {
        let build_instance = move |markable_index: usize| {
            let anaphor = &discourse.markables[markable_index];
            let (extractor, candidates) =
                (JapaneseFeatureExtractor { discourse, knowledge, anaphor }, discourse.find_candidates(markable_index));
            let build_candidate = |(rank, markable): (usize, &&JapaneseMarkable)| JapaneseCandidate {
                span: markable.span,
                head: discourse.document.tokens[markable.head].span,
                general: extractor.extract_general_features(markable, &candidates[..rank]),
                similarity: extractor.extract_similarity_features(markable),
                association: extractor.extract_association_features(markable),
            };
            Self {
                anaphor: anaphor.span,
                features: extractor.extract_anaphor_features(),
                candidates: candidates.iter().enumerate().map(build_candidate).collect(),
            }
        };
        discourse.iter_anaphors().map(build_instance)
    }
}

struct JapaneseFeatureExtractor<'a> {
    discourse: &'a JapaneseDiscourse<'a>,
    knowledge: &'a LexicalKnowledge,
    anaphor: &'a JapaneseMarkable,
}

impl JapaneseFeatureExtractor<'_> {
    fn extract_anaphor_features(&self) -> JapaneseFeatures {
        let Self { discourse, knowledge, anaphor } = *self;
        let (document, mut features) = (discourse.document, JapaneseFeatures::default());
        let (head, reading) = (document.tokens[anaphor.head], discourse.get_reading(anaphor));
        let first = anaphor.demonstrative.unwrap_or(anaphor.head);
        features.add_word("demonstrative", document.lower(first));
        features.add_word("head", discourse.get_head_lemma(anaphor));
        let noun = discourse.get_head_lemma(anaphor);
        features.add_word("last letter", &noun[noun.floor_char_boundary(noun.len().saturating_sub(1))..]);
        features.add_class("entity", head.entity as usize);
        features.add_word("subclass", reading.subclass);
        features.add_word("category", reading.get_note("カテゴリ").unwrap_or_default());
        features.add_word("particle", discourse.iter_particles(anaphor).last().unwrap_or_default());
        features.add_flag("name", head.pos == Pos::Propn);
        features.add_flag("compound", anaphor.base.len() > 1);
        features.add_flag("modified", anaphor.base.start > first + 1);
        features.add_flag("counted", anaphor.base.clone().any(|token| document.tokens[token].pos == Pos::Num));
        features.add_flag(
            "katakana",
            discourse.get_head_lemma(anaphor).starts_with(|character| matches!(character, 'ァ'..='ヶ')),
        );
        features.add_flag(
            "predicate",
            head.relation == Relation::Root || document.dependent(anaphor.head, Relation::Cop).is_some(),
        );
        features.add_flag("first sentence", head.sentence == 0);
        let previous_token = (document.sentences[head.sentence as usize].tokens.start..first).rev();
        let previous_token = previous_token.take(3).find(|&token| document.tokens[token].pos != Pos::Punct);
        let is_joined = |token| {
            matches!(
                document.lower(token),
                "と" | "や" | "および" | "及び" | "または" | "あるいは" | "もしくは" | "又は" | "ないし" | "並びに"
            )
        };
        features.add_flag("joined", previous_token.is_some_and(is_joined));
        features.add_class("after", previous_token.map_or(usize::MAX, |token| document.tokens[token].pos as usize));
        match knowledge.compute_modifier_rates(discourse.get_head_lemma(anaphor)) {
            Some([possessor_rate, clause_rate]) => {
                features.add_value("takes owners", 2.0 * possessor_rate);
                features.add_value("takes clauses", 2.0 * clause_rate);
            }
            None => features.add_flag("rare", true),
        }
        features
    }

    /// Returns the general features of `candidate`. `nearer` holds the candidates between it and the anaphor.
    fn extract_general_features(&self, candidate: &JapaneseMarkable, nearer: &[&JapaneseMarkable]) -> JapaneseFeatures {
        let Self { discourse, anaphor, .. } = *self;
        let (document, mut features) = (discourse.document, JapaneseFeatures::default());
        let (head, anaphor_head) = (document.tokens[candidate.head], document.tokens[anaphor.head]);
        features.add_word("its head", discourse.get_head_lemma(candidate));
        features.add_class("pos", head.pos as usize);
        features.add_class("its entity", head.entity as usize);
        features.add_class("relation", head.relation as usize);
        features.add_word("particle", discourse.iter_particles(candidate).last().unwrap_or_default());
        features.add_flag(
            "formal",
            candidate.kind == JapaneseMarkableKind::Phrase && discourse.get_reading(candidate).is_formal(),
        );
        features.add_flag("compound", candidate.base.len() > 1);
        features.add_flag("demonstrative", candidate.demonstrative.is_some());
        features.add_flag("quoted", matches!(document.lower(candidate.head + 1), "」" | "』"));
        features.add_flag("glossed", document.lower(candidate.head + 1) == "(");
        features.add_flag("comma", document.dependents(candidate.head).any(|token| document.lower(token) == "、"));
        features.add_value("repeats", (candidate.repeat_count as f32).ln_1p());

        features.add_class("sentences", (anaphor_head.sentence - head.sentence).min(2) as usize);
        features.add_value("distance", (nearer.len() as f32).ln_1p() / 2.0);
        features.add_flag("nearest", nearer.is_empty());
        features.add_flag("nearest of its sort", nearer.iter().all(|near| near.kind != candidate.kind));
        features.add_flag(
            "nearest topic",
            discourse.is_topic(candidate) && !nearer.iter().any(|near| discourse.is_topic(near)),
        );
        features.add_flag(
            "nearest of its word",
            nearer.iter().all(|near| discourse.get_head_lemma(near) != discourse.get_head_lemma(candidate)),
        );
        features.add_flag("opens the text", candidate.base.start <= 1);
        features.add_flag(
            "opens its sentence",
            candidate.base.start <= document.sentences[head.sentence as usize].tokens.start + 1,
        );
        features.add_flag("reaches past", head.head as usize >= anaphor.head);
        features.add_flag("same governor", head.head == anaphor_head.head);
        features.add_flag("inner", candidate.kind == JapaneseMarkableKind::Inner);
        let nearest =
            |kind| nearer.iter().find(|near| near.kind == kind).is_some_and(|near| near.head == head.head as usize);
        features.add_flag("under the nearest phrase", nearest(JapaneseMarkableKind::Phrase));
        features.add_flag("under the nearest predicate", nearest(JapaneseMarkableKind::Predicate));
        features.add_flag(
            "nearest in its role",
            nearer.iter().all(|near| document.tokens[near.head].relation != head.relation),
        );
        features.add_flag("modified by a clause", document.dependent(candidate.head, Relation::Acl).is_some());
        features.add_flag("owned", document.dependent(candidate.head, Relation::Nmod).is_some());
        let is_clause = candidate.kind == JapaneseMarkableKind::Predicate || head.relation == Relation::Root;
        features.add_flag("event for an adverbial", is_clause && discourse.get_reading(anaphor).is_formal());
        features.add_flag("both times", head.entity == EntityType::Time && anaphor_head.entity == EntityType::Time);
        features.add_flag("under the root", document.tokens[head.head as usize].relation == Relation::Root);
        let title = discourse.markables.iter().find(|first| first.kind == JapaneseMarkableKind::Phrase);
        features.add_flag(
            "title word",
            title.is_some_and(|title| discourse.get_head_lemma(title) == discourse.get_head_lemma(candidate)),
        );
        features
    }

    fn extract_similarity_features(&self, candidate: &JapaneseMarkable) -> JapaneseFeatures {
        let Self { discourse, knowledge, anaphor } = *self;
        let (document, mut features) = (discourse.document, JapaneseFeatures::default());
        let ([word, noun], [compound, anaphor_compound]) = (
            [candidate, anaphor].map(|markable| discourse.get_head_lemma(markable)),
            [candidate, anaphor].map(|markable| discourse.get_compound_text(markable)),
        );
        let is_kanji = |character: &char| matches!(character, '\u{3400}'..='\u{9fff}');
        features.add_flag("same head", word == noun);
        features.add_flag(
            "same ending",
            compound.ends_with(anaphor_compound) || (word.len() > 3 && anaphor_compound.ends_with(compound)),
        );
        features.add_flag("same compound", compound == anaphor_compound);
        features.add_flag("holds the head", compound.contains(noun));
        features
            .add_flag("same last kanji", noun.chars().last().filter(is_kanji).is_some_and(|last| word.ends_with(last)));
        features.add_flag(
            "shared kanji",
            anaphor_compound.chars().filter(is_kanji).any(|character| compound.contains(character)),
        );
        let [reading, anaphor_reading] = [candidate, anaphor].map(|markable| discourse.get_reading(markable));
        let normalised_compound = normalise_word(compound);
        let is_related = |relation| {
            [word, &normalised_compound].iter().any(|word| knowledge.thesaurus.has_relation(word, relation, noun))
        };
        features.add_flag("synonym", is_related(ThesaurusRelation::Synonym));
        features.add_flag(
            "hyponym",
            is_related(ThesaurusRelation::Hyponym)
                || reading.get_note("Wikipedia上位語").is_some_and(|kind| kind.ends_with(noun)),
        );
        features.add_value("similarity", knowledge.compute_similarity(word, noun).sqrt());
        let shares_attribute =
            |note| reading.get_note(note).is_some() && reading.get_note(note) == anaphor_reading.get_note(note);
        features.add_flag("same category", shares_attribute("カテゴリ"));
        features.add_flag("same domain", shares_attribute("ドメイン"));
        features
            .add_flag("same entity", document.tokens[candidate.head].entity == document.tokens[anaphor.head].entity);
        features
    }

    fn extract_association_features(&self, candidate: &JapaneseMarkable) -> JapaneseFeatures {
        let Self { discourse, knowledge, anaphor } = *self;
        let ([word, noun], mut features) =
            ([candidate, anaphor].map(|markable| discourse.get_head_lemma(markable)), JapaneseFeatures::default());
        features.add_value("A no B", knowledge.compute_association(word, CooccurrenceSlot::Possessor, noun) / 3.0);
        let as_argument = knowledge.compute_association(word, CooccurrenceSlot::Argument, noun);
        features.add_value(
            "argument",
            as_argument.max(knowledge.compute_association(noun, CooccurrenceSlot::Argument, word)) / 3.0,
        );
        if let Some([possessor_rate, _]) = knowledge.compute_modifier_rates(word) {
            features.add_value("takes owners", 2.0 * possessor_rate);
        }
        features
    }
}
