//! Personal pronouns.

use std::ops::Range;

use super::{Document, Gender, Language, Number};

/// Grammatical person.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Person {
    First,
    Second,
    Third,
}

/// The form of a pronoun: personal, possessive or reflexive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PronounForm {
    /// *she*, *him*.
    Personal,
    /// *its*, *theirs*.
    Possessive,
    /// *herself*.
    Reflexive,
}

/// The grammatical features that the spelling of a personal, possessive or reflexive pronoun determines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pronoun {
    /// The grammatical person.
    pub person: Person,
    /// The gender, which is known only in the third person singular.
    pub gender: Gender,
    /// The grammatical number, which is unknown for *you*.
    pub number: Number,
    /// Whether the pronoun is personal, possessive or reflexive.
    pub form: PronounForm,
}

impl Pronoun {
    /// Parses the lower-case English pronoun `lower`. *Her* is classified as personal, since the possessive reading
    /// depends on the syntax; [`NounPhrase::pronoun`](super::NounPhrase::pronoun) distinguishes the two.
    pub fn from_english(lower: &str) -> Option<Self> {
        use {Gender::*, Number::*, Person::*, PronounForm::*};
        let (person, gender, number) = match lower {
            "i" | "me" | "my" | "mine" | "myself" => (First, Gender::Unknown, Singular),
            "we" | "us" | "our" | "ours" | "ourselves" => (First, Gender::Unknown, Plural),
            "you" | "your" | "yours" => (Second, Gender::Unknown, Number::Unknown),
            "yourself" | "thou" | "thee" | "thy" | "thine" | "thyself" => (Second, Gender::Unknown, Singular),
            "yourselves" => (Second, Gender::Unknown, Plural),
            "he" | "him" | "his" | "himself" => (Third, Masculine, Singular),
            "she" | "her" | "hers" | "herself" => (Third, Feminine, Singular),
            "it" | "its" | "itself" => (Third, Neuter, Singular),
            "they" | "them" | "'em" | "em" | "their" | "theirs" | "themselves" | "themself" => {
                (Third, Gender::Unknown, Plural)
            }
            _ => return None,
        };
        let form = match lower {
            "my" | "mine" | "our" | "ours" | "your" | "yours" | "thy" | "thine" | "his" | "hers" | "its" | "their"
            | "theirs" => Possessive,
            _ if lower.ends_with("self") || lower.ends_with("selves") => Reflexive,
            _ => Personal,
        };
        Some(Self { person, gender, number, form })
    }

    /// Parses `lower` as a pronoun of `language`. Outside English, only third-person pronouns are recognised.
    pub fn from_form(language: Language, lower: &str) -> Option<Self> {
        use {Gender::*, Language::*, Number::*};
        let (gender, number) = match (language, lower) {
            (English, _) => return Self::from_english(lower),
            (Other(_), _) if is_listed_pronoun(language, lower) => (Gender::Unknown, Number::Unknown),
            (Japanese, "彼") | (Russian, "он") => (Masculine, Singular),
            (Japanese, "彼女") | (Russian, "она" | "её" | "ее" | "неё" | "нее" | "ей" | "ней" | "ею" | "нею") => {
                (Feminine, Singular)
            }
            (Japanese, "これ" | "それ" | "あれ") | (Russian, "оно") => (Neuter, Singular),
            (Russian, "его" | "него" | "ему" | "нему" | "нём" | "нем") => {
                (Gender::Unknown, Singular)
            }
            (Japanese, "彼ら" | "これら" | "それら") | (Russian, "они" | "их" | "них" | "ими" | "ними") => {
                (Gender::Unknown, Plural)
            }
            (Japanese, "この" | "その" | "あの") | (Russian, "им" | "ним") => {
                (Gender::Unknown, Number::Unknown)
            }
            _ => return None,
        };
        Some(Self { person: Person::Third, gender, number, form: PronounForm::Personal })
    }

    /// Returns whether the pronoun is in the third person.
    pub fn is_third_person(self) -> bool {
        self.person == Person::Third
    }
}

fn is_listed_pronoun(language: Language, lower: &str) -> bool {
    // Hebrew pronouns are listed without vowel points and cantillation marks.
    let unpointed = lower.chars().filter(|character| !matches!(character, '\u{591}'..='\u{5c7}'));
    language.get_profile().pronouns.split_ascii_whitespace().any(|pronoun| pronoun.chars().eq(unpointed.clone()))
}

impl Document {
    /// Returns the pronoun at index `token`, if any. Only the spelling is used, so the result is the same at every
    /// depth.
    pub fn pronoun(&self, token: usize) -> Option<Pronoun> {
        // The acronyms `US` and `IT` are homographs of pronouns.
        Pronoun::from_form(self.language, self.lower(token)).filter(|_| !matches!(self.form(token), "US" | "IT"))
    }

    /// Returns the pronoun that the mention `tokens` consists of, if any. A Japanese phrase that starts with *kono*,
    /// *sono* or *ano* counts as a pronoun.
    pub fn pronoun_of(&self, tokens: Range<usize>) -> Option<Pronoun> {
        let is_demonstrative = || self.language == Language::Japanese && self.lower(tokens.start).ends_with('の');
        (tokens.len() == 1 || (tokens.len() > 1 && is_demonstrative())).then(|| self.pronoun(tokens.start))?
    }
}
