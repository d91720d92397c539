//! The English lexicon: per-word data from WordNet and the gender and name lists.

mod build;
mod derivations;
mod thesaurus;
mod wordnet;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strum::{EnumString, FromRepr};

use crate::document::{Document, Pos};
use crate::learn::{Model, load_built_in};

pub(crate) use build::{LexiconSources, build_lexicon};
pub(crate) use derivations::{Derivations, build_derivations, find_related_verbs};
pub(crate) use thesaurus::{Synset, WordNetThesaurus, build_thesaurus, get_senses};

/// WordNet's lexicographer files of nouns, in file number order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, FromRepr, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[rustfmt::skip]
pub(crate) enum NounClass {
    Tops, Act, Animal, Artifact, Attribute, Body, Cognition, Communication, Event, Feeling, Food, Group, Location,
    Motive, Object, Person, Phenomenon, Plant, Possession, Process, Quantity, Relation, Shape, State, Substance, Time,
}

/// WordNet's lexicographer files of verbs, in file number order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, FromRepr, Serialize, Deserialize)]
#[rustfmt::skip]
pub(crate) enum VerbClass {
    Body, Change, Cognition, Communication, Competition, Consumption, Contact, Creation, Emotion, Motion, Perception,
    Possession, Social, Stative, Weather,
}

/// The gender of the people that a noun or a first name can denote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum LexicalGender {
    Male,
    Female,
    Either,
}

/// The dominant pronoun of a word in Bergsma and Lin's counts. For common nouns `Masculine` and `Feminine` reflect
/// stereotypes (*nurse* is feminine), so callers should treat them as [`PronounUsage::Person`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum PronounUsage {
    /// *He*.
    Masculine,
    /// *She*.
    Feminine,
    /// Both *he* and *she*.
    Person,
    /// *It*.
    Neuter,
    /// *They*.
    Plural,
}

/// The lexical attributes of one word. An unknown word has the default entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct EnglishLexiconEntry {
    /// The class of the most frequent noun senses.
    pub noun: Option<NounClass>,
    /// The class of the most frequent verb senses.
    pub verb: Option<VerbClass>,
    /// Whether the word can be an adjective.
    pub adjective: bool,
    /// Whether the word can be an adverb.
    pub adverb: bool,
    /// The most frequent part of speech, if WordNet has counts.
    pub most_frequent_pos: Option<Pos>,
    /// Whether the word has a lower-case noun sense.
    pub common_noun: bool,
    /// Whether any noun sense, regardless of frequency, denotes a person.
    pub can_be_person: bool,
    /// The gender of the word as a noun that denotes a person.
    pub noun_gender: Option<LexicalGender>,
    /// The gender of the word as a first name. Many common words are also names.
    pub name_gender: Option<LexicalGender>,
    /// The dominant pronoun that refers to the word in text.
    pub usage: Option<PronounUsage>,
}

/// The entries of all words, and the irregular inflections.
#[derive(Serialize, Deserialize)]
pub(crate) struct EnglishLexicon {
    /// A finite-state map from a word to its index in `entries`.
    #[serde(deserialize_with = "crate::learn::bytes::deserialize_bytes")]
    words: Vec<u8>,
    entries: Vec<EnglishLexiconEntry>,
    /// Part of speech, inflected form and lemma.
    irregular: Vec<(Pos, String, String)>,
}

impl Model for EnglishLexicon {
    const KIND: &'static str = "lexicon";
}

static LEXICON: LazyLock<EnglishLexicon> = LazyLock::new(|| load_built_in("en-lexicon"));
static WORDS: LazyLock<fst::Map<&[u8]>> =
    LazyLock::new(|| fst::Map::new(&LEXICON.words[..]).expect("the built-in lexicon is a valid FST"));

/// Returns the entry of the lower-case word `lower`. The WordNet fields are set for lemmas only.
pub(crate) fn lookup_word(lower: &str) -> EnglishLexiconEntry {
    WORDS.get(lower).map_or_else(EnglishLexiconEntry::default, |entry| LEXICON.entries[entry as usize])
}

/// A cache of the lexicon entries of one document's lemmas.
pub(crate) struct LexiconCache(Vec<Option<EnglishLexiconEntry>>);

impl LexiconCache {
    pub(crate) fn new(document: &Document) -> Self {
        Self(vec![None; document.words.len()])
    }

    pub(crate) fn lookup_token(&mut self, document: &Document, token: usize) -> EnglishLexiconEntry {
        *self.0[document.tokens[token].lemma.index()].get_or_insert_with(|| lookup_word(document.lemma(token)))
    }
}

/// Returns the lemma of `lower` if it is an irregular form of `pos`, such as the noun *geese*.
pub(crate) fn find_irregular_lemma(lower: &str, pos: Pos) -> Option<&'static str> {
    static LEMMAS: LazyLock<FxHashMap<(Pos, &str), &str>> =
        LazyLock::new(|| LEXICON.irregular.iter().map(|(pos, form, lemma)| ((*pos, &**form), &**lemma)).collect());
    LEMMAS.get(&(pos, lower)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lexicon_returns_classes_genders_and_irregular_lemmas() {
        assert_eq!(lookup_word("dog").noun, Some(NounClass::Animal));
        assert_eq!(lookup_word("person").noun, Some(NounClass::Person));
        assert_eq!(lookup_word("committee").noun, Some(NounClass::Group));
        assert_eq!(lookup_word("say").verb, Some(VerbClass::Communication));
        assert_eq!(lookup_word("king").noun_gender, Some(LexicalGender::Male));
        assert_eq!(lookup_word("actress").noun_gender, Some(LexicalGender::Female));
        assert_eq!(lookup_word("doctor").noun_gender, Some(LexicalGender::Either));
        assert_eq!(lookup_word("mary").name_gender, Some(LexicalGender::Female));
        assert_eq!(lookup_word("table").usage, Some(PronounUsage::Neuter));
        assert!(lookup_word("table").common_noun && !lookup_word("london").common_noun);
        assert_eq!(find_irregular_lemma("geese", Pos::Noun), Some("goose"));
        assert_eq!(lookup_word("qqqzz"), EnglishLexiconEntry::default());
    }
}
