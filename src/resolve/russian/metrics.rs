//! Skatov and Liverko's evaluation metrics.

use std::iter::Sum;
use std::ops::Add;

use super::discourse::PronounDecision;
use super::key::LabelledDocument;
use crate::score::PrecisionRecallCounts;

/// Counts of resolved pronouns. Skatov and Liverko's recall is the fraction of pronouns that get any answer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ResolutionCounts {
    /// The number of pronouns in the key, with or without an antecedent.
    pub pronoun_count: usize,
    /// An answer is correct if its chain ends in the correct noun, product or maker.
    anchors: PrecisionRecallCounts,
    /// An answer is correct if its hypothesis is, even if that is only an earlier pronoun.
    links: PrecisionRecallCounts,
    correct_anchor_count: usize,
}

impl ResolutionCounts {
    /// Counts the `decisions` on `text` that reach `threshold`.
    pub(crate) fn from_decisions(text: &LabelledDocument, decisions: &[PronounDecision], threshold: f32) -> Self {
        let [mut answer_count, mut answered_pronoun_count, mut correct_link_count, mut correct_anchor_count] = [0; 4];
        for decision in decisions {
            let Some(answer) = decision.apply_threshold(threshold) else { continue };
            answer_count += 1;
            if text.key.pronouns.binary_search(&decision.pronoun).is_ok() {
                answered_pronoun_count += 1;
                correct_link_count += usize::from(text.is_correct(decision.pronoun, answer.target));
                correct_anchor_count += usize::from(text.is_correct(decision.pronoun, answer.anchor));
            }
        }
        let pronoun_count = text.key.pronouns.len();
        let [anchors, links] = [correct_anchor_count, correct_link_count].map(|correct_count| {
            let recall = [answered_pronoun_count as f64, pronoun_count as f64];
            PrecisionRecallCounts::from_ratios(recall, [correct_count as f64, answer_count as f64])
        });
        Self { pronoun_count, anchors, links, correct_anchor_count }
    }

    /// Returns the fraction of pronouns that get an answer.
    pub(crate) fn compute_recall(&self) -> f64 {
        self.anchors.compute_recall()
    }

    pub(crate) fn compute_precision(&self) -> f64 {
        self.anchors.compute_precision()
    }

    pub(crate) fn compute_link_precision(&self) -> f64 {
        self.links.compute_precision()
    }

    /// Returns the fraction of all pronouns that are resolved correctly.
    pub(crate) fn compute_accuracy(&self) -> f64 {
        self.correct_anchor_count as f64 / self.pronoun_count as f64
    }
}

impl Add for ResolutionCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            pronoun_count: self.pronoun_count + other.pronoun_count,
            anchors: self.anchors + other.anchors,
            links: self.links + other.links,
            correct_anchor_count: self.correct_anchor_count + other.correct_anchor_count,
        }
    }
}

impl Sum for ResolutionCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}
