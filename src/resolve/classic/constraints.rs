//! The optional constraints on antecedents.

/// The constraints that a resolver applies in addition to number and gender.
#[derive(Clone, Copy)]
pub(in crate::resolve) struct AntecedentConstraints {
    /// Skips each *it* that does not refer to a noun phrase.
    pub non_nominal: bool,
    /// Rejects inanimate antecedents for *he* and *she*, and human ones for *it*.
    pub animacy: bool,
    /// Applies the binding constraints within a sentence.
    pub syntax: bool,
    /// Allows *they* to refer to a singular group, organisation, quantifier or person of unknown gender.
    pub singular_they: bool,
}

impl AntecedentConstraints {
    /// The constraints of the classic algorithms.
    pub(crate) const STANDARD: Self = Self { non_nominal: true, animacy: true, syntax: true, singular_they: false };
}
