//! The gold annotation of a benchmark item that consists of one pronoun and two candidates.

use super::Span;

/// One item of GAP (Webster et al. 2018).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PronounChoice {
    /// The span of the pronoun.
    pub pronoun: Span,
    /// The spans of the two candidate names.
    pub candidates: [Span; 2],
    /// Whether the pronoun corefers with each candidate. Both values may be false.
    pub corefers: [bool; 2],
}
