//! The features of an anaphor and of its pairs with verbs, in groups that can be ablated.

use super::feature_bag::{EventFeatureBag, EventFeatureGroup};
use super::instances::{EventContext, EventInstance, EventNode, VerbCandidate, is_pronoun};
use super::lexeme::LexicalRelation;
use super::roles::{EventArgument, MAX_DEPENDENT_COUNT, SemanticRole, find_marker};
use crate::document::{Pos, Relation};
use crate::learn::hashing::{hash_feature, hash_string};

/// The values of word features and of the most informative features. A larger value is regularised less.
const WORD_FEATURE_VALUE: f32 = 2.0;
const CORE_FEATURE_VALUE: f32 = 3.0;

fn make_bag(
    groups: &'static [EventFeatureGroup],
    value: f32,
    features: impl IntoIterator<Item = u64>,
) -> EventFeatureBag {
    let mut features: Vec<u64> = features.into_iter().collect();
    features.sort_unstable();
    features.dedup();
    EventFeatureBag { groups, value, features }
}

fn encode_option(value: Option<impl Into<u64>>) -> u64 {
    value.map_or(u64::MAX, Into::into)
}

/// The data that all pairs of one anaphor share.
struct AnaphorContext<'a> {
    context: &'a EventContext<'a>,
    node: &'a EventNode<'a>,
    /// 1 for a pronoun, 0 for a noun.
    anaphor_kind: u64,
    /// The hash of the pronoun, or of the noun's determiner.
    form: u64,
    /// The distance in sentences to the previous occurrence of the noun.
    repeat_distance: Option<usize>,
    /// The closest lexical relation to any candidate.
    closest_relation: LexicalRelation,
}

/// Builds the instance of the anaphor `node`. `verbs` are its candidates, nearest first.
pub(super) fn build_instance(
    context: &EventContext,
    node: &EventNode,
    repeat_distance: Option<usize>,
    verbs: &[(&EventNode, LexicalRelation)],
) -> EventInstance {
    let (document, is_pronoun) = (context.document, is_pronoun(context.document, node.head));
    let form =
        match context.find_determiner(node.head).map(|word| (document.lower(word), document.tokens[word].relation)) {
            _ if is_pronoun => hash_feature(0, [node.lexeme.hash]),
            Some((word @ ("the" | "this" | "that"), _)) => hash_string(word),
            other => encode_option(other.map(|(_, relation)| relation as u8)),
        };
    let closest_relation = verbs.iter().map(|verb| verb.1).max().unwrap_or_default();
    let (anaphor, mut rank) =
        (AnaphorContext { context, node, anaphor_kind: is_pronoun.into(), form, repeat_distance, closest_relation }, 0);
    let candidate = |&(verb, lexical_relation): &(&EventNode, LexicalRelation)| {
        let dominates = node.ancestors.contains(&verb.head);
        let pair = AnaphorVerbPair { anaphor: &anaphor, verb, lexical_relation, dominates, rank };
        rank += u64::from(!dominates);
        let bags = pair
            .extract_flat_features()
            .into_iter()
            .chain(pair.extract_tree_features())
            .chain(pair.extract_role_features())
            .chain([pair.extract_expanded_features()])
            .collect();
        VerbCandidate { head: verb.head, dominates, has_same_stem: node.lexeme.stem == verb.lexeme.stem, bags }
    };
    EventInstance {
        head: node.head,
        candidates: verbs.iter().map(candidate).collect(),
        bags: anaphor.extract_features(),
    }
}

impl AnaphorContext<'_> {
    fn get_governor(&self) -> usize {
        self.node.ancestors.first().copied().unwrap_or(self.node.head)
    }

    fn extract_features(&self) -> Vec<EventFeatureBag> {
        let Self { context, node, anaphor_kind, form, .. } = *self;
        let (document, token, governor) = (context.document, &context.document.tokens[node.head], self.get_governor());
        let pronoun = if anaphor_kind == 1 { form } else { 0 };
        let word = |token_index: usize| {
            encode_option((token_index < document.tokens.len()).then(|| hash_string(document.lower(token_index))))
        };
        let has_dependent = |relations: [Relation; 2]| {
            u64::from(
                document
                    .dependents(node.head)
                    .any(|word| relations.contains(&document.tokens[word].relation.to_universal())),
            )
        };
        let class = match document.tokens[governor].pos {
            Pos::Verb => encode_option(context.get_lexeme(governor).verb.map(|class| class as u8)),
            Pos::Noun => encode_option(context.get_lexeme(governor).noun.map(|class| 100 + class as u8)),
            _ => 200,
        };
        let (relation, noun) = (token.relation as u64, encode_option(node.lexeme.noun.map(|class| class as u8)));
        let words = [
            hash_feature(1, [node.lexeme.hash]),
            hash_feature(2, [pronoun, word(node.head.wrapping_sub(1))]),
            hash_feature(3, [pronoun, word(node.head + 1)]),
        ];
        let flat = [
            hash_feature(4, [form]),
            hash_feature(5, [form, noun]),
            hash_feature(6, [anaphor_kind, encode_option(self.repeat_distance.map(|distance| distance.min(3) as u64))]),
            hash_feature(7, [form, self.closest_relation as u64]),
            hash_feature(8, [token.tag as u64]),
            hash_feature(9, [node.lexeme.is_derived().into()]),
        ];
        let tree = [
            hash_feature(10, [form, relation]),
            hash_feature(11, [pronoun, context.get_lexeme(governor).hash, token.relation.to_universal() as u64]),
            hash_feature(12, [pronoun, document.tokens[governor].pos as u64, relation]),
            hash_feature(
                13,
                [
                    form,
                    has_dependent([Relation::Nmod, Relation::Acl]),
                    has_dependent([Relation::Amod, Relation::Compound]),
                ],
            ),
            hash_feature(14, [anaphor_kind, class]),
        ];
        vec![
            make_bag(&[EventFeatureGroup::Tree], 1.0, tree),
            make_bag(&[EventFeatureGroup::Flat], WORD_FEATURE_VALUE, words),
            make_bag(&[EventFeatureGroup::Flat], 1.0, flat),
        ]
    }
}

struct AnaphorVerbPair<'a> {
    anaphor: &'a AnaphorContext<'a>,
    verb: &'a EventNode<'a>,
    lexical_relation: LexicalRelation,
    dominates: bool,
    /// The number of nearer candidates that do not dominate the anaphor.
    rank: u64,
}

impl AnaphorVerbPair<'_> {
    fn get_sentence_distance(&self) -> u64 {
        (self.anaphor.node.sentence - self.verb.sentence).min(4) as u64
    }

    fn encode_relatedness(&self) -> u64 {
        (self.lexical_relation >= LexicalRelation::Synonym).into()
    }

    fn extract_flat_features(&self) -> [EventFeatureBag; 2] {
        let AnaphorContext { context, node, anaphor_kind, form, repeat_distance, closest_relation } = *self.anaphor;
        let (tokens, verb) = (&context.document.tokens, self.verb);
        let (lexical_relation, is_related, sentence_distance) =
            (self.lexical_relation as u64, self.encode_relatedness(), self.get_sentence_distance());
        let class =
            encode_option(verb.lexeme.verb.filter(|_| tokens[verb.head].pos == Pos::Verb).map(|class| class as u8));
        let core = [
            hash_feature(20, [lexical_relation]),
            hash_feature(21, [lexical_relation, anaphor_kind]),
            hash_feature(
                22,
                [lexical_relation.min(LexicalRelation::Derived as u64), node.lexeme.is_event_noun().into()],
            ),
            hash_feature(23, [is_related, (sentence_distance == 0).into()]),
        ];
        let regular = [
            hash_feature(24, [anaphor_kind, sentence_distance]),
            hash_feature(25, [anaphor_kind, self.rank.min(6), self.dominates.into()]),
            hash_feature(26, [anaphor_kind, is_related, sentence_distance]),
            hash_feature(27, [form, is_related]),
            hash_feature(
                28,
                [
                    anaphor_kind,
                    (self.lexical_relation == closest_relation).into(),
                    closest_relation.min(LexicalRelation::Synonym) as u64,
                ],
            ),
            hash_feature(29, [anaphor_kind, tokens[verb.head].tag as u64]),
            hash_feature(30, [anaphor_kind, class]),
            hash_feature(31, [encode_option(node.lexeme.noun.map(|class| class as u8)), class]),
            hash_feature(32, [anaphor_kind, (verb.sentence == 0).into()]),
            hash_feature(33, [is_related, repeat_distance.is_some().into()]),
            hash_feature(34, [is_related, tokens[node.head].tag as u64]),
            hash_feature(35, [verb.lexeme.hash]),
            hash_feature(36, [node.lexeme.hash, verb.lexeme.hash]),
        ];
        [
            make_bag(&[EventFeatureGroup::Flat], 1.0, regular),
            make_bag(&[EventFeatureGroup::Flat], CORE_FEATURE_VALUE, core),
        ]
    }

    fn extract_tree_features(&self) -> [EventFeatureBag; 3] {
        let AnaphorContext { context, node, anaphor_kind, .. } = *self.anaphor;
        let (document, verb, governor) = (context.document, self.verb, self.anaphor.get_governor());
        let relation_of = |token: usize| document.tokens[token].relation as u64;
        let (relation, dominates, sentence_distance) =
            (relation_of(verb.head), self.dominates.into(), self.get_sentence_distance().min(2));
        let is_object_of_do = document.lemma(governor) == "do" && document.tokens[node.head].relation == Relation::Obj;
        // The relation of the last edge on the path from a node to the lowest common ancestor, or to its root.
        let branch = |from: &EventNode, other: &EventNode| {
            let is_above_other = |token: &usize| *token == other.head || other.ancestors.contains(token);
            let path = [&from.head].into_iter().chain(&from.ancestors).take_while(|token| !is_above_other(token));
            encode_option(path.last().map(|&token| relation_of(token)))
        };
        let with_words = [
            hash_feature(41, [self.encode_relatedness(), dominates]),
            hash_feature(49, [self.encode_relatedness(), relation_of(node.head)]),
            hash_feature(50, [self.encode_relatedness(), relation]),
            hash_feature(
                51,
                [node.lexeme.is_event_noun().into(), verb.ancestors.is_empty().into(), sentence_distance.min(1)],
            ),
        ];
        let regular = [
            hash_feature(42, [anaphor_kind, relation]),
            hash_feature(43, [anaphor_kind, relation, sentence_distance]),
            hash_feature(44, [anaphor_kind, verb.ancestors.len().min(3) as u64, sentence_distance]),
            hash_feature(45, [anaphor_kind, hash_string(find_marker(document, verb.head))]),
            hash_feature(
                46,
                [
                    anaphor_kind,
                    relation,
                    encode_option(verb.ancestors.first().map(|&parent| context.get_lexeme(parent).hash)),
                ],
            ),
            hash_feature(
                47,
                [anaphor_kind, (context.get_lexeme(governor).hash == verb.lexeme.hash && !self.dominates).into()],
            ),
            hash_feature(48, [is_object_of_do.into(), document.tokens[verb.head].pos as u64, relation]),
            hash_feature(52, [anaphor_kind, branch(verb, node), branch(node, verb)]),
        ];
        let dependent_features = document
            .dependents(verb.head)
            .take(MAX_DEPENDENT_COUNT)
            .map(|word| hash_feature(53, [anaphor_kind, relation_of(word)]));
        [
            make_bag(&[EventFeatureGroup::Flat, EventFeatureGroup::Tree], 1.0, with_words),
            make_bag(&[EventFeatureGroup::Tree], CORE_FEATURE_VALUE, [hash_feature(40, [anaphor_kind, dominates])]),
            make_bag(&[EventFeatureGroup::Tree], 1.0, regular.into_iter().chain(dependent_features)),
        ]
    }

    /// Yields the pairs of an argument of the anaphor and an argument of the verb that share a word.
    fn iter_overlapping_arguments(&self) -> impl Iterator<Item = (&EventArgument, &EventArgument)> {
        let pairs = self.anaphor.node.arguments.iter().flat_map(|anaphor_argument| {
            self.verb.arguments.iter().map(move |verb_argument| (anaphor_argument, verb_argument))
        });
        pairs.filter(|(anaphor_argument, verb_argument)| anaphor_argument.overlaps(verb_argument))
    }

    fn extract_role_features(&self) -> [EventFeatureBag; 2] {
        let AnaphorContext { context, node, anaphor_kind, .. } = *self.anaphor;
        let core = hash_feature(
            60,
            [anaphor_kind, self.iter_overlapping_arguments().take(2).count() as u64, node.arguments.is_empty().into()],
        );
        let words = self.verb.arguments.iter().flat_map(|argument| &argument.words);
        let recurring = words.filter(|word| context.centres[node.sentence].contains(word)).take(3).count() as u64;
        let mut regular = vec![hash_feature(61, [anaphor_kind, self.get_sentence_distance().min(1), recurring])];
        regular.extend(self.iter_overlapping_arguments().map(|(anaphor_argument, verb_argument)| {
            hash_feature(62, [anaphor_argument.role as u64, verb_argument.role as u64])
        }));
        for anaphor_argument in &node.arguments {
            let mut same_role = self
                .verb
                .arguments
                .iter()
                .filter(|verb_argument| verb_argument.role == anaphor_argument.role)
                .peekable();
            if same_role.peek().is_some() && !same_role.any(|verb_argument| anaphor_argument.overlaps(verb_argument)) {
                regular.push(hash_feature(63, [anaphor_argument.role as u64]));
            }
        }
        [
            make_bag(&[EventFeatureGroup::Roles], CORE_FEATURE_VALUE, [core]),
            make_bag(&[EventFeatureGroup::Roles], 1.0, regular),
        ]
    }

    fn extract_expanded_features(&self) -> EventFeatureBag {
        let AnaphorContext { context, node, anaphor_kind, .. } = *self.anaphor;
        let tokens = &context.document.tokens;
        let production = |node: &EventNode| {
            let typed_arguments = node.arguments.iter().filter(|argument| argument.role != SemanticRole::Other);
            typed_arguments.fold(0, |roles, argument| roles | 1 << argument.role as u64)
        };
        let mut features = vec![
            hash_feature(70, [anaphor_kind, production(self.verb)]),
            hash_feature(71, [anaphor_kind, production(node)]),
        ];
        for argument in &self.verb.arguments {
            let (role, filler) = (argument.role as u64, &tokens[argument.head]);
            features.extend([
                hash_feature(72, [anaphor_kind, role]),
                hash_feature(73, [anaphor_kind, role, filler.pos as u64]),
            ]);
            let is_shared = |anaphor_argument: &EventArgument| {
                anaphor_argument.role == argument.role && tokens[anaphor_argument.head].entity == filler.entity
            };
            features.extend(node.arguments.iter().any(is_shared).then(|| hash_feature(74, [role])));
        }
        make_bag(&[EventFeatureGroup::Expanded], 1.0, features)
    }
}
