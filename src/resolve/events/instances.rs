//! Instances: the anaphors of a document, each with its candidate verbs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::feature_bag::EventFeatureBag;
use super::lexeme::Lexeme;
use super::roles::{EventArgument, MAX_DEPENDENT_COUNT, extract_arguments};
use crate::document::{Document, EntityType, Pos, Relation, Tag, Word};
use crate::resolve::is_non_nominal;

/// The maximum distance in sentences at which a shared centre keeps a verb in focus.
pub(super) const MAX_FOCUS_DISTANCE: usize = 3;
/// The maximum number of ancestors that are stored for a token.
const MAX_ANCESTOR_DEPTH: usize = 24;

/// The filters that are applied before classification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EventFilters {
    /// Removes verbs that are out of focus.
    pub centring: bool,
    /// Removes anaphors that are people, organisations or locations.
    pub entities: bool,
    /// Removes nouns that cannot denote an event.
    pub other_nouns: bool,
}

impl EventFilters {
    pub(crate) const ALL: Self = Self { centring: true, entities: true, other_nouns: true };
}

/// A possible anaphor with its features and candidates.
pub(crate) struct EventInstance {
    pub head: usize,
    pub bags: Vec<EventFeatureBag>,
    /// The candidates, nearest first.
    pub candidates: Vec<VerbCandidate>,
}

/// A verb, or the predicate of a copula.
pub(crate) struct VerbCandidate {
    pub head: usize,
    /// Whether the anaphor is in the clause of this verb.
    pub dominates: bool,
    pub has_same_stem: bool,
    pub bags: Vec<EventFeatureBag>,
}

/// An anaphor or a verb.
pub(super) struct EventNode<'a> {
    pub head: usize,
    pub sentence: usize,
    pub lexeme: &'a Lexeme,
    pub arguments: Vec<EventArgument>,
    /// The token indices of the ancestors of `head`, nearest first.
    pub ancestors: Vec<usize>,
}

/// A document with its precomputed lexemes and sentence centres.
pub(super) struct EventContext<'a> {
    pub document: &'a Document,
    lexemes: FxHashMap<Word, Lexeme>,
    /// The forward-looking centres of each sentence, which are its nouns.
    pub centres: Vec<FxHashSet<Word>>,
}

/// Returns whether `token` is a pronominal *it*, *this* or *that*.
pub(super) fn is_pronoun(document: &Document, token: usize) -> bool {
    let word = &document.tokens[token];
    matches!(document.lower(token), "it" | "this" | "that")
        && matches!(word.pos, Pos::Pron | Pos::Det)
        && word.relation != Relation::Det
        && word.tag != Tag::Wdt
}

pub(super) fn is_noun(document: &Document, token: usize) -> bool {
    matches!(document.tokens[token].pos, Pos::Noun | Pos::Propn)
}

pub(super) fn is_predicate(document: &Document, token: usize) -> bool {
    match document.tokens[token].pos {
        Pos::Verb => true,
        Pos::Aux => !matches!(document.tokens[token].relation.to_universal(), Relation::Aux | Relation::Cop),
        _ => document.dependent(token, Relation::Cop).is_some(),
    }
}

/// Yields the token index of every noun and every referential pronoun.
pub(crate) fn iter_possible_anaphors(document: &Document) -> impl Iterator<Item = usize> {
    (0..document.tokens.len()).filter(|&token| {
        is_noun(document, token) && document.tokens[token].relation != Relation::Flat
            || is_pronoun(document, token) && !is_non_nominal(document, token)
    })
}

impl<'a> EventContext<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        let (mut lexemes, mut centres) = (FxHashMap::default(), vec![FxHashSet::default(); document.sentences.len()]);
        for (token_index, token) in document.tokens.iter().enumerate() {
            lexemes.entry(token.lemma).or_insert_with(|| Lexeme::new(document.lemma(token_index)));
            centres[token.sentence as usize].extend(is_noun(document, token_index).then_some(token.lemma));
        }
        Self { document, lexemes, centres }
    }

    pub(super) fn get_lexeme(&self, token: usize) -> &Lexeme {
        &self.lexemes[&self.document.tokens[token].lemma]
    }

    pub(super) fn find_determiner(&self, token: usize) -> Option<usize> {
        let is_determiner =
            |&word: &usize| matches!(self.document.tokens[word].relation, Relation::Det | Relation::NmodPoss);
        self.document.dependents(token).take(MAX_DEPENDENT_COUNT).find(is_determiner)
    }

    pub(super) fn build_node(&self, head: usize) -> EventNode<'_> {
        EventNode {
            head,
            sentence: self.document.tokens[head].sentence as usize,
            lexeme: self.get_lexeme(head),
            arguments: extract_arguments(self.document, head),
            ancestors: self.document.ancestors(head).take(MAX_ANCESTOR_DEPTH).collect(),
        }
    }

    /// Returns, for each distance, whether `sentence` shares a centre with the sentence at that distance before it.
    pub(super) fn find_shared_centres(&self, sentence: usize) -> [bool; MAX_FOCUS_DISTANCE + 1] {
        let shares = |earlier: usize| !self.centres[earlier].is_disjoint(&self.centres[sentence]);
        std::array::from_fn(|distance| sentence.checked_sub(distance).is_some_and(shares))
    }

    pub(super) fn passes_filters(&self, head: usize, filters: EventFilters) -> bool {
        let token = &self.document.tokens[head];
        // The tagger mislabels some event nouns, such as *shooting*, as locations.
        let is_entity = matches!(token.entity, EntityType::Person | EntityType::Organization | EntityType::Place)
            && (token.pos == Pos::Propn
                || !(self.get_lexeme(head).is_event_noun() || self.get_lexeme(head).is_derived()));
        let has_demonstrative =
            self.find_determiner(head).is_some_and(|word| matches!(self.document.lower(word), "this" | "that"));
        let is_common_event = token.pos == Pos::Noun && (has_demonstrative || self.get_lexeme(head).can_denote_event());
        let is_event = is_common_event || token.entity == EntityType::Event;
        is_pronoun(self.document, head) || !(filters.entities && is_entity || filters.other_nouns && !is_event)
    }
}
