//! Lexical relations between a noun and a verb.

use rust_stemmers::{Algorithm, Stemmer};

use crate::analyse::english::lexicon::{self, NounClass, Synset, VerbClass};
use crate::learn::hashing::hash_string;

/// The length in bytes of a common prefix that makes two lemmas count as related.
const PREFIX_LENGTH: usize = 5;

/// The lexical relation of a noun to a verb, ordered from the weakest to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LexicalRelation {
    #[default]
    None,
    /// *Arrival* and *walk* are both about motion.
    Class,
    /// *Purchase* and *buy*.
    Synonym,
    /// *Death* and *die*.
    Derived,
    /// *Attack* and *attack*.
    Same,
}

/// The lexical properties of one lemma.
pub(super) struct Lexeme {
    pub hash: u64,
    pub stem: u64,
    pub noun: Option<NounClass>,
    pub verb: Option<VerbClass>,
    prefix: Option<u64>,
    /// The hashes of the verbs that the lemma is derived from, with their classes.
    base_verbs: Vec<(u64, Option<VerbClass>)>,
    lemma_senses: &'static [Synset],
    /// The senses of the lemma and of the verbs that it is derived from.
    senses: Vec<Synset>,
    is_gerund: bool,
}

impl Lexeme {
    pub(super) fn new(lemma: &str) -> Self {
        let (entry, base_verbs) = (lexicon::lookup_word(lemma), lexicon::find_related_verbs(lemma).collect::<Vec<_>>());
        Self {
            hash: hash_string(lemma),
            stem: hash_string(&Stemmer::create(Algorithm::English).stem(lemma)),
            noun: entry.noun,
            verb: entry.verb,
            prefix: lemma.get(..PREFIX_LENGTH).map(hash_string),
            lemma_senses: lexicon::get_senses(lemma),
            senses: base_verbs.iter().chain([&lemma]).flat_map(|word| lexicon::get_senses(word)).copied().collect(),
            base_verbs: base_verbs.iter().map(|verb| (hash_string(verb), lexicon::lookup_word(verb).verb)).collect(),
            is_gerund: lemma.ends_with("ing"),
        }
    }

    pub(super) fn is_derived(&self) -> bool {
        !self.base_verbs.is_empty()
    }

    /// Returns whether the most frequent noun senses of the lemma are events.
    pub(super) fn is_event_noun(&self) -> bool {
        matches!(self.noun, Some(NounClass::Act | NounClass::Event | NounClass::Process))
    }

    /// Returns whether the lemma, as a noun, can denote an event.
    pub(super) fn can_denote_event(&self) -> bool {
        let is_open = matches!(self.noun, None | Some(NounClass::Phenomenon | NounClass::State));
        self.is_event_noun() || self.is_derived() || self.verb.is_some() || self.is_gerund || is_open
    }

    /// Returns the lexical relation of this noun to `verb`.
    pub(super) fn compute_relation(&self, verb: &Self) -> LexicalRelation {
        if self.hash == verb.hash {
            LexicalRelation::Same
        } else if self.stem == verb.stem || self.base_verbs.iter().any(|base| base.0 == verb.hash) {
            LexicalRelation::Derived
        } else if self.prefix.is_some() && self.prefix == verb.prefix
            || self.senses.iter().any(|sense| verb.lemma_senses.contains(sense))
        {
            LexicalRelation::Synonym
        } else if verb.verb.is_some()
            && (self.verb == verb.verb || self.base_verbs.iter().any(|base| base.1 == verb.verb))
        {
            LexicalRelation::Class
        } else {
            LexicalRelation::None
        }
    }
}
