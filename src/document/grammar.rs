//! Grammatical gender and number.

/// Gender, as distinguished by English pronouns.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Gender {
    #[default]
    Unknown,
    Masculine,
    Feminine,
    Neuter,
}

/// Grammatical number.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Number {
    #[default]
    Unknown,
    Singular,
    Plural,
}
