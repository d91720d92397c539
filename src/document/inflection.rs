//! Grammatical gender and number, for a language whose pronouns agree with the forms of nouns.

use std::ops::{BitOr, BitOrAssign};

use super::{Gender, Number};

/// A bit set of the four agreement classes: the three genders of the singular, and the plural.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Agreement(u8);

#[allow(missing_docs)]
impl Agreement {
    pub const NONE: Self = Self(0);
    pub const MASCULINE: Self = Self(1);
    pub const FEMININE: Self = Self(2);
    pub const NEUTER: Self = Self(4);
    pub const PLURAL: Self = Self(8);
    pub const ANY: Self = Self(15);

    /// Returns whether `self` and `other` share a class.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Returns the gender if the set contains exactly one class and that class is singular, otherwise `Unknown`.
    pub fn gender(self) -> Gender {
        match self {
            Self::MASCULINE => Gender::Masculine,
            Self::FEMININE => Gender::Feminine,
            Self::NEUTER => Gender::Neuter,
            _ => Gender::Unknown,
        }
    }

    /// Returns the number if all classes in the set have the same number, otherwise `Unknown`.
    pub fn number(self) -> Number {
        match self.0 {
            8 => Number::Plural,
            1..8 => Number::Singular,
            _ => Number::Unknown,
        }
    }

    pub(crate) fn to_bits(self) -> u64 {
        self.0.into()
    }
}

impl BitOr for Agreement {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Agreement {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The morphological features of the head of a phrase. Only Russian analysis sets them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inflection {
    /// The agreement class in this sentence. For a misspelt word it includes the classes of all corrections.
    pub likely: Agreement,
    /// All classes that the form can have, including `likely`.
    pub possible: Agreement,
    /// Whether the head is in the nominative case.
    pub nominative: bool,
}
