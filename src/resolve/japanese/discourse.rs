//! A document's anaphors, and the phrases and predicates that are their candidates.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Result;
use crate::analyse::japanese::{JapaneseReading, JumanDictionary};
use crate::document::{Definiteness, Document, Pos, Relation, Span, Word};

/// The number of nearest markables that are all candidates. Beyond them, only topics and repetitions of the anaphor's
/// noun are.
const NEAR_CANDIDATE_COUNT: usize = 24;
const MAX_MARKABLE_DISTANCE: usize = 200;

/// A noun phrase, a noun within a compound, or a predicate.
pub(super) struct JapaneseMarkable {
    pub span: Span,
    pub head: usize,
    /// The token range of the compound, without any demonstrative.
    pub base: Range<usize>,
    pub kind: JapaneseMarkableKind,
    /// The token index of the initial demonstrative.
    pub demonstrative: Option<usize>,
    /// Whether the markable is in parentheses.
    pub is_parenthesised: bool,
    /// The number of earlier markables with the same head lemma.
    pub repeat_count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum JapaneseMarkableKind {
    Phrase,
    Inner,
    Predicate,
}

pub(super) struct JapaneseDiscourse<'a> {
    pub document: &'a Document,
    /// The markables, sorted by head token.
    pub markables: Vec<JapaneseMarkable>,
    dictionary: &'static JumanDictionary,
}

impl<'a> JapaneseDiscourse<'a> {
    pub(super) fn new(document: &'a Document) -> Result<Self> {
        let mut markables = Vec::new();
        let mut add = |tokens: Range<usize>, base: Range<usize>, kind, demonstrative| {
            let (span, head) = (document.span_of(tokens), base.end - 1);
            markables.push(JapaneseMarkable {
                span,
                head,
                base,
                kind,
                demonstrative,
                is_parenthesised: false,
                repeat_count: 0,
            });
        };
        for phrase in &document.phrases {
            let demonstrative = (phrase.definiteness == Definiteness::Demonstrative).then_some(phrase.tokens.start);
            add(phrase.tokens.clone(), phrase.base.clone(), JapaneseMarkableKind::Phrase, demonstrative);
            let nouns =
                phrase.base.clone().filter(|&token| matches!(document.tokens[token].pos, Pos::Noun | Pos::Propn));
            for token in nouns.filter(|&token| token != phrase.head) {
                add(phrase.base.start..token + 1, phrase.base.start..token + 1, JapaneseMarkableKind::Inner, None);
            }
        }
        for (index, token) in document.tokens.iter().enumerate() {
            if matches!(token.pos, Pos::Verb | Pos::Adj) && token.relation != Relation::Compound {
                add(index..index + 1, index..index + 1, JapaneseMarkableKind::Predicate, None);
            }
        }
        markables.sort_by_key(|markable| markable.head);

        let (mut seen, mut in_parentheses) = (FxHashMap::<Word, usize>::default(), vec![false; document.tokens.len()]);
        for index in (1..in_parentheses.len())
            .filter(|&token_index| document.tokens[token_index - 1].sentence == document.tokens[token_index].sentence)
        {
            in_parentheses[index] =
                document.lower(index) == "(" || (in_parentheses[index - 1] && document.lower(index - 1) != ")");
        }
        for markable in &mut markables {
            let count = seen.entry(document.tokens[markable.head].lemma).or_default();
            (markable.repeat_count, markable.is_parenthesised) = (*count, in_parentheses[markable.head]);
            *count += 1;
        }
        Ok(Self { document, markables, dictionary: JumanDictionary::load_installed()? })
    }

    /// Yields the indices of the markables that start with *kono*, *sono* or *ano*.
    pub(super) fn iter_anaphors(&self) -> impl Iterator<Item = usize> {
        (0..self.markables.len()).filter(|&markable_index| self.markables[markable_index].demonstrative.is_some())
    }

    /// Returns the candidates for the anaphor at `markable_index`, nearest first.
    pub(super) fn find_candidates(&self, markable_index: usize) -> Vec<&JapaneseMarkable> {
        let anaphor = &self.markables[markable_index];
        let has_same_head =
            |candidate: &JapaneseMarkable| self.get_head_lemma(candidate) == self.get_head_lemma(anaphor);
        let preceding = self.markables[..markable_index]
            .iter()
            .rev()
            .take(MAX_MARKABLE_DISTANCE)
            .filter(|candidate| candidate.span.end <= anaphor.span.start);
        let likely = preceding.filter(|candidate| {
            let is_name = self.document.tokens[candidate.head].pos == Pos::Propn;
            has_same_head(candidate)
                || ((candidate.kind != JapaneseMarkableKind::Inner || is_name)
                    && (!candidate.is_parenthesised || anaphor.is_parenthesised))
        });
        let kept = likely.enumerate().filter(|&(rank, candidate)| {
            rank < NEAR_CANDIDATE_COUNT || has_same_head(candidate) || self.is_topic(candidate)
        });
        kept.map(|(_, candidate)| candidate).take(2 * NEAR_CANDIDATE_COUNT).collect()
    }

    /// Returns the lemma of the head of `markable`.
    pub(super) fn get_head_lemma(&self, markable: &JapaneseMarkable) -> &'a str {
        self.document.lemma(markable.head)
    }

    /// Returns the surface text of the compound of `markable`.
    pub(super) fn get_compound_text(&self, markable: &JapaneseMarkable) -> &'a str {
        self.document.slice(self.document.span_of(markable.base.clone()))
    }

    /// Returns the dictionary's noun reading of the head of `markable`.
    pub(super) fn get_reading(&self, markable: &JapaneseMarkable) -> JapaneseReading<'static> {
        self.dictionary.find_noun_reading(self.document.form(markable.head))
    }

    /// Yields the particles that follow `markable`.
    pub(super) fn iter_particles(&self, markable: &JapaneseMarkable) -> impl Iterator<Item = &'a str> + use<'a> {
        let document = self.document;
        let particles = document
            .dependents(markable.head)
            .filter(|&token_index| document.tokens[token_index].relation == Relation::Case);
        particles.map(|particle| document.lower(particle))
    }

    pub(super) fn is_topic(&self, markable: &JapaneseMarkable) -> bool {
        markable.kind == JapaneseMarkableKind::Phrase && self.iter_particles(markable).last() == Some("は")
    }
}
