//! Accuracy of an analyser against a treebank.

use std::fmt;

use crate::corpus::GoldWord;
use crate::document::Token;

/// The name, correct count and total count of each measure.
pub(crate) struct AccuracyCounts(Vec<(&'static str, usize, usize)>);

impl AccuracyCounts {
    pub(super) fn new(measures: &[&'static str]) -> Self {
        Self(measures.iter().map(|&name| (name, 0, 0)).collect())
    }

    pub(super) fn add_counts(&mut self, measure: &str, correct: usize, total: usize) {
        let counts = self.0.iter_mut().find(|counts| counts.0 == measure).expect("`measure` was passed to `new`");
        (counts.1, counts.2) = (counts.1 + correct, counts.2 + total);
    }

    pub(super) fn record_prediction(&mut self, measure: &str, is_correct: bool) {
        self.add_counts(measure, is_correct.into(), 1);
    }

    /// Updates `UPOS`, `UAS` and `LAS` for `token`. Punctuation is included, and relation subtypes are ignored.
    pub(super) fn record_syntax(&mut self, token: &Token, gold: &GoldWord) {
        self.record_prediction("UPOS", token.pos == gold.pos);
        self.record_prediction("UAS", token.head == gold.head);
        self.record_prediction(
            "LAS",
            token.head == gold.head && token.relation.to_universal() == gold.relation.to_universal(),
        );
    }

    /// Returns the accuracy of each measure whose total is not 0, as a fraction.
    fn compute_fractions(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().filter(|counts| counts.2 > 0).map(|&(name, correct, total)| (name, correct as f64 / total as f64))
    }

    #[cfg(test)]
    pub(super) fn get_accuracy(&self, measure: &str) -> f64 {
        self.compute_fractions().find(|fraction| fraction.0 == measure).unwrap().1
    }
}

impl fmt::Display for AccuracyCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let formatted: Vec<String> =
            self.compute_fractions().map(|(name, fraction)| format!("{name} {:.2}", 100.0 * fraction)).collect();
        formatter.write_str(&formatted.join(", "))
    }
}
