//! The features of an *it*: its syntactic position, the following predicate, and the clause after that.
//!
//! They use words and tags but no tree: where the parser misses an expletive, it has also misattached the clause.

use super::classes::PredicateClass;
use crate::document::{Document, Pos, Tag};
use crate::learn::hashing::{hash_feature, hash_string};

/// The maximum distance in tokens from the pronoun to the start of its clause.
const MAX_TOKEN_DISTANCE: usize = 24;

/// The position of *it* relative to its verb.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PronounPosition {
    Subject,
    /// *Is it wise*.
    Inverted,
    /// *Makes it hard*.
    Object,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PredicateShape {
    Missing,
    /// *It seems that*: the clause follows immediately.
    Clause,
    NounPhrase,
    Passive,
    Word(Pos),
}

struct PredicateSpan {
    first: usize,
    last: usize,
    shape: PredicateShape,
    follows_copula: bool,
}

/// The construction that opens a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ClauseOpener {
    Infinitive,
    /// *Easy to read*, where *it* is the implicit object of the infinitive.
    InfinitiveWithGap,
    InfinitiveWithPreposition,
    That,
    Relative,
    If,
    When,
    Question,
    AsIf,
    Gerund,
    Subject,
    FiniteVerb,
}

/// The class of the tokens between the predicate and the clause.
#[derive(Clone, Copy, PartialEq, Eq)]
enum GapClass {
    Empty,
    /// *Hard for us to*.
    Experiencer,
    Break,
    Short,
    Long,
}

/// The sentence of an *it*. The accessors return an empty word and a default tag for tokens outside it.
struct ExpletiveContext<'a> {
    document: &'a Document,
    pronoun_index: usize,
    /// The exclusive end of the token range that is searched for a predicate and a clause.
    end: usize,
}

pub(super) fn extract_features(document: &Document, pronoun_index: usize) -> Vec<u64> {
    let context = ExpletiveContext::new(document, pronoun_index);
    let position = context.classify_position();
    let PredicateSpan { first, last, shape, follows_copula } = context.find_predicate(position);
    let lemma = match context.get_lemma(last) {
        "make" if [1, 2].map(|step| context.get_word(last + step)).contains(&"sense") => "sense",
        lemma => lemma,
    };
    let class = match PredicateClass::from_lemma(lemma) {
        PredicateClass::Report | PredicateClass::Appearance | PredicateClass::Effect
            if shape == PredicateShape::NounPhrase =>
        {
            PredicateClass::Other
        }
        class => class,
    };
    let (is_position_known, is_listed) =
        (u64::from(position != PronounPosition::Other), u64::from(class != PredicateClass::Other));
    let (position, class, lemma, previous_index) =
        (position as u64, class as u64, hash_string(lemma), pronoun_index.wrapping_sub(1));
    let frame = hash_feature(0, [follows_copula.into(), shape.to_code()]);
    let mut features = vec![
        hash_feature(1, [position]),
        hash_feature(2, [hash_string(context.get_lemma(previous_index))]),
        hash_feature(3, [hash_string(context.get_lemma(pronoun_index + 1))]),
        hash_feature(4, [context.get_pos(previous_index) as u64, context.get_pos(pronoun_index + 1) as u64]),
        hash_feature(5, [is_position_known, frame]),
        hash_feature(6, [lemma]),
        hash_feature(7, [is_position_known, class]),
    ];
    let clauses = context.find_clauses(last);
    if clauses.is_empty() {
        features.extend([hash_feature(8, []), hash_feature(9, [class])]);
    }
    // In "it is so heavy that it fell", the clause is a result.
    let has_degree = (pronoun_index + 1..first).any(|token| matches!(context.get_word(token), "so" | "too"));
    for (start, opener) in clauses {
        let gap = context.classify_gap(last, start);
        let is_adjacent = matches!(gap, GapClass::Empty | GapClass::Experiencer);
        let (family, opener, gap) = (opener.get_family() as u64, opener as u64, gap as u64);
        features.extend([
            hash_feature(10, [is_position_known, opener]),
            hash_feature(11, [is_position_known, gap]),
            hash_feature(12, [is_position_known, opener, gap]),
            hash_feature(13, [is_position_known, frame, opener]),
            hash_feature(14, [is_position_known, frame, opener, is_adjacent.into()]),
            hash_feature(15, [is_position_known, class, opener]),
            hash_feature(16, [is_position_known, is_listed, gap]),
            hash_feature(17, [lemma, family]),
            hash_feature(18, [position, opener]),
            hash_feature(19, [has_degree.into(), opener]),
            hash_feature(20, [class, frame, family]),
        ]);
        if shape == PredicateShape::NounPhrase {
            let is_closed = matches!(context.get_pos(first), Pos::Det | Pos::Pron);
            let start = if is_closed { hash_string(context.get_word(first)) } else { context.get_pos(first) as u64 };
            features.push(hash_feature(21, [opener, start]));
        }
    }
    features.sort_unstable();
    features.dedup();
    features
}

impl PredicateShape {
    fn to_code(self) -> u64 {
        match self {
            Self::Missing => 0,
            Self::Clause => 1,
            Self::NounPhrase => 2,
            Self::Passive => 3,
            Self::Word(pos) => 4 + pos as u64,
        }
    }
}

impl ClauseOpener {
    fn get_family(self) -> Self {
        match self {
            Self::InfinitiveWithGap | Self::InfinitiveWithPreposition => Self::Infinitive,
            Self::When => Self::Question,
            other => other,
        }
    }
}

fn is_question_word(word: &str) -> bool {
    matches!(word, "how" | "why" | "what" | "when" | "where" | "whether" | "if")
}

impl<'a> ExpletiveContext<'a> {
    fn new(document: &'a Document, pronoun_index: usize) -> Self {
        let limit = document.sentences[document.tokens[pronoun_index].sentence as usize]
            .tokens
            .end
            .min(pronoun_index + 1 + MAX_TOKEN_DISTANCE);
        let end = (pronoun_index + 1..limit).find(|&token| matches!(document.lower(token), "." | ";" | "?" | "!"));
        Self { document, pronoun_index, end: end.unwrap_or(limit) }
    }

    fn contains_token(&self, token: usize) -> bool {
        self.document
            .tokens
            .get(token)
            .is_some_and(|token| token.sentence == self.document.tokens[self.pronoun_index].sentence)
    }

    fn get_word(&self, token: usize) -> &str {
        if self.contains_token(token) { self.document.lower(token) } else { "" }
    }

    fn get_lemma(&self, token: usize) -> &str {
        if self.contains_token(token) { self.document.lemma(token) } else { "" }
    }

    fn get_pos(&self, token: usize) -> Pos {
        if self.contains_token(token) { self.document.tokens[token].pos } else { Pos::Punct }
    }

    fn get_tag(&self, token: usize) -> Tag {
        if self.contains_token(token) { self.document.tokens[token].tag } else { Tag::Other }
    }

    fn is_verb(&self, token: usize) -> bool {
        matches!(self.get_pos(token), Pos::Verb | Pos::Aux)
    }

    fn is_finite(&self, token: usize) -> bool {
        matches!(self.get_tag(token), Tag::Vbz | Tag::Vbd | Tag::Vbp | Tag::Md)
    }

    fn starts_verb_group(&self, token: usize) -> bool {
        self.is_verb(token) || self.get_pos(token) == Pos::Adv
    }

    fn classify_position(&self) -> PronounPosition {
        let (previous_index, next_index) = (self.pronoun_index.wrapping_sub(1), self.pronoun_index + 1);
        if self.is_verb(next_index) {
            PronounPosition::Subject
        } else if matches!(
            self.get_lemma(previous_index),
            "make" | "find" | "think" | "consider" | "feel" | "deem" | "believe"
        ) {
            PronounPosition::Object
        } else if self.get_pos(next_index) == Pos::Adv && self.is_verb(next_index + 1) {
            PronounPosition::Subject
        } else if self.get_pos(previous_index) == Pos::Aux || self.get_word(previous_index) == "n't" {
            PronounPosition::Inverted
        } else {
            PronounPosition::Other
        }
    }

    fn is_copula(&self, token: usize) -> bool {
        matches!(self.get_lemma(token), "be" | "become" | "get" | "seem" | "feel" | "remain" | "prove")
    }

    /// Returns whether `token` is skipped in the search for the predicate, as are all of *does n't really seem to be*.
    fn is_predicate_prefix(&self, token: usize) -> bool {
        let (lemma, next) = (self.get_lemma(token), token + 1);
        match self.get_pos(token) {
            Pos::Aux => true,
            Pos::Adv => PredicateClass::from_lemma(lemma) == PredicateClass::Other,
            _ if lemma == "to" => matches!(self.get_lemma(next), "be" | "take"),
            _ if self.get_word(next) == "to" => {
                matches!(lemma, "seem" | "become" | "get" | "go" | "use" | "have" | "appear")
            }
            _ if self.is_copula(token) => matches!(self.get_pos(next), Pos::Adj | Pos::Adv),
            _ => matches!(self.get_word(token), "n't" | "not" | "," | "\""),
        }
    }

    fn find_predicate(&self, position: PronounPosition) -> PredicateSpan {
        let first =
            (self.pronoun_index + 1..self.end).find(|&token| !self.is_predicate_prefix(token)).unwrap_or(self.end);
        let follows_copula = matches!(position, PronounPosition::Object | PronounPosition::Inverted)
            || (self.pronoun_index + 1..first).any(|token| self.is_copula(token));
        let shape = match self.get_pos(first) {
            _ if first == self.end => PredicateShape::Missing,
            _ if is_question_word(self.get_word(first))
                || matches!(self.get_word(first), "that" | "like" | "as" | "because") =>
            {
                PredicateShape::Clause
            }
            Pos::Det | Pos::Noun | Pos::Propn | Pos::Pron | Pos::Num => PredicateShape::NounPhrase,
            Pos::Adj if self.get_pos(first + 1) == Pos::Noun => PredicateShape::NounPhrase,
            _ if follows_copula && self.get_tag(first) == Tag::Vbn => PredicateShape::Passive,
            pos => PredicateShape::Word(pos),
        };
        let is_nominal = |token| matches!(self.get_pos(token), Pos::Adj | Pos::Noun | Pos::Propn | Pos::Num | Pos::Adv);
        let continues_phrase = |token: usize| {
            self.get_tag(token) == Tag::PrpPossessive
                || ((is_nominal(token) || self.get_pos(token) == Pos::Det) && is_nominal(token + 1))
        };
        let last = match shape {
            PredicateShape::Missing | PredicateShape::Clause => first - 1,
            PredicateShape::NounPhrase => {
                (first..self.end).find(|&token| !continues_phrase(token)).unwrap_or(self.end - 1)
            }
            PredicateShape::Passive | PredicateShape::Word(_) => first,
        };
        PredicateSpan { first, last, shape, follows_copula }
    }

    /// Returns the first clause after `predicate`, and also the second if the first is a gerund, which may be a
    /// modifier.
    fn find_clauses(&self, predicate: usize) -> Vec<(usize, ClauseOpener)> {
        let stays_in_clause = |&token: &usize| {
            !matches!(self.get_word(token), "and" | "but" | "because" | "so") || self.get_pos(token + 1) != Pos::Pron
        };
        let tokens = (predicate + 1..self.end).take_while(stays_in_clause);
        let mut clauses: Vec<_> =
            tokens.filter_map(|token| Some((token, self.classify_opener(token)?))).take(2).collect();
        if clauses.first().is_some_and(|first| first.1 != ClauseOpener::Gerund) {
            clauses.truncate(1);
        }
        clauses
    }

    fn classify_opener(&self, token: usize) -> Option<ClauseOpener> {
        let next = token + 1;
        Some(match self.get_word(token) {
            "to" if self.starts_verb_group(next) => self.classify_infinitive(next),
            "that" if self.get_tag(token) != Tag::Dt && self.is_verb(next) => ClauseOpener::Relative,
            "that" if self.get_tag(token) != Tag::Dt => ClauseOpener::That,
            "who" | "which" => ClauseOpener::Relative,
            "if" => ClauseOpener::If,
            "when" => ClauseOpener::When,
            word if is_question_word(word) => ClauseOpener::Question,
            "like" | "as" if matches!(self.get_word(next), "if" | "though") => ClauseOpener::AsIf,
            "like" if (next..self.end.min(next + 5)).any(|token| self.is_finite(token)) => ClauseOpener::AsIf,
            "i" | "we" | "he" | "she" | "they" | "you" | "there" | "it" if self.starts_verb_group(next) => {
                ClauseOpener::Subject
            }
            _ if self.get_tag(token) == Tag::Vbg && self.get_pos(token - 1) != Pos::Aux => ClauseOpener::Gerund,
            _ if self.is_finite(token) => ClauseOpener::FiniteVerb,
            _ => return None,
        })
    }

    fn classify_infinitive(&self, start: usize) -> ClauseOpener {
        let mut words =
            (start..self.end).filter(|&token| self.get_pos(token) != Pos::Adv && self.get_tag(token) != Tag::Rp);
        let Some(after_verb) = words.nth(1) else { return ClauseOpener::InfinitiveWithGap };
        let is_stop = |token| matches!(self.get_pos(token), Pos::Punct | Pos::Cconj);
        match self.get_pos(after_verb) {
            Pos::Punct | Pos::Cconj => ClauseOpener::InfinitiveWithGap,
            Pos::Adp if is_stop(after_verb + 1) => ClauseOpener::InfinitiveWithGap,
            _ if is_question_word(self.get_word(after_verb)) || self.get_word(after_verb) == "that" => {
                ClauseOpener::Infinitive
            }
            Pos::Adp | Pos::Sconj => ClauseOpener::InfinitiveWithPreposition,
            _ => ClauseOpener::Infinitive,
        }
    }

    fn classify_gap(&self, predicate: usize, clause: usize) -> GapClass {
        let tokens = predicate + 1..clause;
        match tokens.len() {
            0 => GapClass::Empty,
            _ if matches!(self.get_word(tokens.start), "for" | "of" | "to") => GapClass::Experiencer,
            _ if tokens.clone().any(|token| matches!(self.get_pos(token), Pos::Punct | Pos::Cconj)) => GapClass::Break,
            1..4 => GapClass::Short,
            _ => GapClass::Long,
        }
    }
}
