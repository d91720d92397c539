//! One planned edit.

use std::ops::Range;

use crate::inject::names::ChainName;

/// A pronoun and the name that replaces it.
#[derive(Clone, Debug)]
pub(crate) struct Replacement {
    /// The tokens of the pronoun. Only a Japanese demonstrative phrase has several.
    pub pronoun: Range<usize>,
    pub name: ChainName,
    /// The index of the chain among the linked chains.
    pub chain_index: usize,
    /// The probability that the name is correct, if the chains have confidences.
    pub confidence: Option<f32>,
}
