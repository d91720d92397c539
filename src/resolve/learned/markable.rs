//! Mention detection: every noun phrase, with the attributes that feature extraction needs precomputed.

use std::ops::Range;

use super::quotes::QuotationIndex;
use crate::analyse::english::lexicon::{self, Synset};
use crate::document::{
    Definiteness, Document, Gender, NounPhrase, Number, Person, PhraseKind, Pos, Relation, Role, Tag,
};
use crate::learn::hashing::{hash_feature, hash_string};

/// The maximum number of a phrase's content words that are used in matching.
const MAX_WORD_COUNT: usize = 12;

/// The mention types that the features distinguish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[rustfmt::skip]
pub(super) enum MentionClass {
    I, We, You, He, She, It, They, Demonstrative, Name, Definite, DemonstrativeNoun, Possessed, Bare, Indefinite, Numeral, Coordination,
}

impl MentionClass {
    fn from_phrase(document: &Document, phrase: &NounPhrase) -> Self {
        match phrase.kind {
            PhraseKind::Pronoun(pronoun) => match (pronoun.person, pronoun.number, pronoun.gender) {
                (Person::First, Number::Plural, _) => Self::We,
                (Person::First, ..) => Self::I,
                (Person::Second, ..) => Self::You,
                (.., Gender::Masculine) => Self::He,
                (.., Gender::Feminine) => Self::She,
                (.., Gender::Neuter) => Self::It,
                _ => Self::They,
            },
            PhraseKind::Demonstrative => Self::Demonstrative,
            PhraseKind::Name => Self::Name,
            PhraseKind::Numeral => Self::Numeral,
            PhraseKind::Coordination => Self::Coordination,
            PhraseKind::Common => match phrase.definiteness {
                Definiteness::Definite if document.dependent(phrase.head, Relation::NmodPoss).is_some() => {
                    Self::Possessed
                }
                Definiteness::Definite => Self::Definite,
                Definiteness::Demonstrative => Self::DemonstrativeNoun,
                Definiteness::Bare => Self::Bare,
                Definiteness::Indefinite | Definiteness::Quantified => Self::Indefinite,
            },
        }
    }

    /// Returns whether the class is *I*, *we* or *you*.
    pub(super) fn is_participant(self) -> bool {
        self <= Self::You
    }

    /// Returns whether the class is *he*, *she*, *it* or *they*.
    pub(super) fn is_third_person(self) -> bool {
        (Self::He..=Self::They).contains(&self)
    }

    /// Returns whether the class is pronominal, and so has no content words to match.
    pub(super) fn is_pronoun(self) -> bool {
        self <= Self::Demonstrative
    }

    /// Returns the class as a feature value. *He* and *she* share one value, so that both are resolved identically.
    pub(super) fn to_feature_value(self) -> u64 {
        (if self == Self::She { Self::He } else { self }) as u64
    }

    /// Returns a coarser class, for features that would otherwise be sparse.
    pub(super) fn to_coarse_class(self) -> u64 {
        match self {
            Self::I | Self::We | Self::You => 0,
            Self::He | Self::She => 1,
            Self::It | Self::They => 2,
            Self::Demonstrative => 3,
            Self::Name => 4,
            Self::Definite | Self::DemonstrativeNoun => 5,
            _ => 6,
        }
    }
}

fn find_title(document: &Document, token: usize) -> Option<u8> {
    ["mr", "mrs", "miss"]
        .into_iter()
        .zip(0..)
        .find(|(title, _)| *title == document.lower(token).trim_end_matches('.'))
        .map(|(_, title_index)| title_index)
}

/// One candidate mention.
pub(super) struct Markable<'a> {
    pub phrase: &'a NounPhrase,
    pub class: MentionClass,
    pub sentence: u32,
    /// The hashed lemmas of the head and of the last word of the base: for a person, the first and last names.
    pub head: u64,
    pub last: u64,
    /// The hashes of the whole phrase and of its base, without determiners or a possessive suffix.
    pub text: u64,
    pub base_text: u64,
    /// The hash of the initials of a multi-word name, or of the characters of an acronym, so that the two match.
    pub initials: u64,
    /// The range of its content words in `Markables::words`. The words of the base come first.
    words: Range<u32>,
    base_word_count: u32,
    /// The XOR of the hashes of the numerals, and of the names, among its content words.
    pub numerals_hash: u64,
    pub names_hash: u64,
    /// The index of its title among *Mr*, *Mrs* and *Miss*, which distinguish people with the same surname.
    pub title: Option<u8>,
    /// The most frequent WordNet sense of a common noun.
    pub sense: Option<Synset>,
    /// The hashed lemma of its syntactic governor.
    pub governor: u64,
    /// The index of the markable in apposition to it.
    pub apposition: Option<u32>,
    pub quote: Option<u32>,
}

/// A document's candidate mentions in resolution order: text order, except that a speaker precedes their quotation.
pub(super) struct Markables<'a> {
    pub document: &'a Document,
    pub all: Vec<Markable<'a>>,
    /// The markable index of each quotation's speaker.
    pub speakers: Vec<Option<u32>>,
    hashes: Vec<u64>,
    words: Vec<u64>,
}

impl<'a> Markables<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        let hashes = document.words.iter().map(|(_, word)| hash_string(word)).collect();
        let mut markables = Self { document, all: Vec::new(), speakers: Vec::new(), hashes, words: Vec::new() };
        let quotes = QuotationIndex::from_document(document);
        let is_bare_title =
            |phrase: &NounPhrase| phrase.role == Role::Modifier && find_title(document, phrase.head).is_some();
        let mut phrases: Vec<&NounPhrase> = document.phrases.iter().filter(|phrase| !is_bare_title(phrase)).collect();
        phrases.sort_by_cached_key(|phrase| {
            quotes.find_preceding_quote_start(phrase.head).map_or(2 * phrase.tokens.start + 1, |start| 2 * start)
        });
        let mut senses = vec![None; document.words.len()];
        let mut by_head = vec![None; document.tokens.len()];
        for (index, phrase) in phrases.into_iter().enumerate() {
            let mut markable = markables.build_markable(phrase);
            markable.quote = quotes.find_enclosing_quote(phrase.head);
            if phrase.kind == PhraseKind::Common {
                let look_up = || {
                    lexicon::get_senses(document.lemma(phrase.head)).first().copied().filter(|sense| sense.is_noun())
                };
                markable.sense = *senses[document.tokens[phrase.head].lemma.index()].get_or_insert_with(look_up);
            }
            by_head[phrase.head].get_or_insert(index as u32);
            markables.all.push(markable);
        }
        for markable in markables.all.iter_mut().filter(|markable| markable.class != MentionClass::Coordination) {
            let apposition = document.dependent(markable.phrase.head, Relation::Appos);
            markable.apposition =
                apposition.filter(|word| markable.phrase.tokens.contains(word)).and_then(|word| by_head[word]);
        }
        markables.speakers = quotes.iter_speakers().map(|speaker| by_head[speaker?]).collect();
        markables
    }

    pub(super) fn get_lowercase_hash(&self, token: usize) -> u64 {
        self.hashes[self.document.tokens[token].lower.index()]
    }

    pub(super) fn get_lemma_hash(&self, token: usize) -> u64 {
        self.hashes[self.document.tokens[token].lemma.index()]
    }

    /// Returns the hashed content lemmas of the base of `markable`, and of the whole phrase.
    pub(super) fn get_content_words(&self, markable: &Markable) -> (&[u64], &[u64]) {
        let words = &self.words[markable.words.start as usize..markable.words.end as usize];
        (&words[..markable.base_word_count as usize], words)
    }

    fn build_markable(&mut self, phrase: &'a NounPhrase) -> Markable<'a> {
        let document = self.document;
        let first_word = self.words.len() as u32;
        let mut markable = Markable {
            phrase,
            class: MentionClass::from_phrase(document, phrase),
            sentence: document.tokens[phrase.head].sentence,
            head: self.get_lemma_hash(phrase.head),
            last: self.get_lemma_hash(phrase.base.end.saturating_sub(1).max(phrase.head)),
            text: 0,
            base_text: 0,
            initials: 0,
            words: first_word..first_word,
            base_word_count: 0,
            numerals_hash: 0,
            names_hash: 0,
            title: None,
            sense: None,
            governor: document.head(phrase.head).map_or(0, |governor| self.get_lemma_hash(governor)),
            apposition: None,
            quote: None,
        };
        let mut capital_count = 0;
        for token_index in phrase.tokens.clone().take(3 * MAX_WORD_COUNT) {
            let token = &document.tokens[token_index];
            if token_index != phrase.head && (matches!(token.pos, Pos::Det | Pos::Punct) || token.tag == Tag::Pos) {
                continue;
            }
            let in_base = token_index < phrase.base.end;
            markable.text = hash_feature(markable.text, [self.get_lowercase_hash(token_index)]);
            markable.base_text = if in_base { markable.text } else { markable.base_text };
            if let Some(title) = find_title(document, token_index)
                .filter(|_| token_index + 1 < phrase.base.end && markable.class == MentionClass::Name)
            {
                markable.title = Some(title);
                markable.head = if token_index == phrase.head { markable.last } else { markable.head };
                continue;
            }
            if let Some(initial) = document.form(token_index).chars().next().filter(|initial| initial.is_uppercase()) {
                markable.initials = hash_feature(markable.initials, [u64::from(initial)]);
                capital_count += 1;
            }
            let is_content = matches!(token.pos, Pos::Noun | Pos::Propn | Pos::Adj | Pos::Num | Pos::Verb | Pos::X);
            if (is_content || token_index == phrase.head) && markable.words.len() < MAX_WORD_COUNT {
                let lemma = self.get_lemma_hash(token_index);
                self.words.push(lemma);
                markable.words.end += 1;
                markable.base_word_count += u32::from(in_base);
                markable.numerals_hash ^= if token.pos == Pos::Num { lemma } else { 0 };
                markable.names_hash ^= if token.pos == Pos::Propn && token_index != phrase.head { lemma } else { 0 };
            }
        }
        if capital_count < 2 {
            let characters =
                document.form(phrase.head).chars().take(MAX_WORD_COUNT).filter(|&character| character != '.');
            let is_acronym = characters.clone().all(char::is_uppercase) && characters.clone().nth(1).is_some();
            markable.initials = if is_acronym {
                characters.fold(0, |initials, character| hash_feature(initials, [u64::from(character)]))
            } else {
                0
            };
        }
        markable
    }
}
