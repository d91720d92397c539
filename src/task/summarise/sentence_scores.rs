//! The scores and terms of sentences, from which every scoring method orders them.

/// The scores and terms of the sentences of one document.
pub(super) struct SentenceScores {
    /// The sum of the term weights of each sentence.
    pub(super) scores: Vec<f64>,
    /// The term indices of each sentence, including duplicates.
    pub(super) terms: Vec<Vec<usize>>,
    /// The exclusive upper bound of the term indices.
    pub(super) vocabulary_size: usize,
}

impl SentenceScores {
    pub(super) fn compute_means(&self) -> Vec<f64> {
        self.scores.iter().zip(&self.terms).map(|(score, terms)| score / terms.len().max(1) as f64).collect()
    }
}
