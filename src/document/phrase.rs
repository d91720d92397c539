//! Noun phrases, which are the candidate mentions of resolvers.

use std::cmp::Reverse;
use std::ops::Range;

use super::{EntityType, Gender, Inflection, Number, Pronoun};

/// A noun phrase or pronoun.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NounPhrase {
    /// The range of token indices, including modifiers and a possessive *'s*.
    pub tokens: Range<usize>,
    /// The index of the head token. A coordination shares it with its first conjunct, and the head of a personal name
    /// is its first word.
    pub head: usize,
    /// The tokens up to the end of the head noun or name: *the old king* in *the old king of France's*. The base of a
    /// coordination ends with the base of its last conjunct.
    pub base: Range<usize>,
    /// The kind of expression.
    pub kind: PhraseKind,
    /// The entity type of the referent, such as person, organisation or place.
    pub entity: EntityType,
    /// The gender of the singular pronoun that agrees with the phrase.
    pub gender: Gender,
    /// The grammatical number.
    pub number: Number,
    /// Whether the referent is human, an animal or inanimate.
    pub animacy: Animacy,
    /// Whether the phrase is a singular collective, such as *the committee*.
    pub collective: bool,
    /// The definiteness, derived from the determiner.
    pub definiteness: Definiteness,
    /// The grammatical role in the clause. A conjunct or an apposition inherits the role of its head phrase.
    pub role: Role,
    /// The morphological features of the head.
    pub inflection: Inflection,
}

impl NounPhrase {
    /// Returns the pronoun if the phrase is a personal, possessive or reflexive pronoun.
    pub fn pronoun(&self) -> Option<Pronoun> {
        match self.kind {
            PhraseKind::Pronoun(pronoun) => Some(pronoun),
            _ => None,
        }
    }

    /// Returns the key that sorts phrases by start, the longer first.
    pub(crate) fn get_sort_key(&self) -> impl Ord + use<> {
        (self.tokens.start, Reverse(self.tokens.end))
    }

    /// Returns whether this phrase contains all tokens of `other`.
    pub fn contains(&self, other: &Self) -> bool {
        self.tokens.start <= other.tokens.start && other.tokens.end <= self.tokens.end
    }
}

/// The kind of a noun phrase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PhraseKind {
    /// Headed by a common noun or a substitute for one: *the rich*, *someone*, *both*.
    #[default]
    Common,
    /// Headed by a proper name.
    Name,
    /// A personal, possessive or reflexive pronoun.
    Pronoun(Pronoun),
    /// *This*, *that*, *these* or *those* alone.
    Demonstrative,
    /// Headed by a numeral: *1984*, *two of them*.
    Numeral,
    /// A coordination of phrases. Each conjunct is also a separate phrase.
    Coordination,
}

/// The animacy of the referent of a phrase.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Animacy {
    #[default]
    Unknown,
    Human,
    Animal,
    Inanimate,
}

/// The definiteness of a phrase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Definiteness {
    /// A common noun without a determiner.
    #[default]
    Bare,
    /// With *a*, *some*, *another* or a numeral.
    Indefinite,
    /// With *every*, *each*, *any* or *no*, or an indefinite pronoun such as *someone*.
    Quantified,
    /// With *the* or a possessor, or a name or pronoun.
    Definite,
    /// With *this*, *that*, *these* or *those*.
    Demonstrative,
}

/// The grammatical role of a phrase in its clause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// A subject, active or passive.
    Subject,
    /// The subject of existential *there is*.
    Existential,
    /// A direct object.
    Object,
    /// An indirect object.
    IndirectObject,
    /// A verb's prepositional or adverbial phrase.
    Oblique,
    /// The predicative complement of a copula or of a verb such as *become*.
    Predicate,
    /// The possessor in *Ann's book* or *her book*.
    Possessor,
    /// A noun's prepositional phrase.
    Complement,
    /// A name that modifies a noun: *Paris* in *the Paris office*.
    Modifier,
    /// Any other role, such as a heading or a vocative.
    #[default]
    Other,
}
