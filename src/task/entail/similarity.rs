//! Lexical overlap, BLEU and METEOR. The hypothesis is the candidate, and the premise its reference.

use super::text::{SegmentTerm, TextSegment};
use crate::task::Measure;

/// The match count that BLEU uses when no n-gram matches: method 1 of Chen and Cherry (2014).
const BLEU_SMOOTHING: f64 = 0.1;

/// METEOR's recall weight, penalty exponent and maximum penalty (Banerjee and Lavie 2005).
const METEOR_PARAMETERS: (f64, i32, f64) = (0.9, 3, 0.5);

/// Returns precision, recall and F1 of words and of content stems; BLEU-1 to BLEU-4; and METEOR in both directions.
pub(super) fn compute_lexical_features(premise: &TextSegment, hypothesis: &TextSegment) -> Vec<f64> {
    let (reference, candidate) = (&premise.terms[..], &hypothesis.terms[..]);
    let words = compute_overlap(candidate, reference, |left, right| left.form == right.form);
    let meteors = [compute_meteor(candidate, reference), compute_meteor(reference, candidate)];
    [&words[..], &compute_content_overlap(premise, hypothesis), &compute_bleu(candidate, reference), &meteors].concat()
}

/// Returns precision, recall and F1 over the stems of content words.
pub(super) fn compute_content_overlap(premise: &TextSegment, hypothesis: &TextSegment) -> [f64; 3] {
    let content = |text: &TextSegment| -> Vec<_> {
        text.terms.iter().filter(|term| term.is_content).map(|term| term.stem).collect()
    };
    compute_overlap(&content(hypothesis), &content(premise), PartialEq::eq)
}

/// A one-to-one matching of a candidate's units to a reference's.
struct UnigramAlignment {
    reference_indices: Vec<Option<usize>>,
    is_reference_matched: Vec<bool>,
}

impl UnigramAlignment {
    fn new(candidate: usize, reference: usize) -> Self {
        Self { reference_indices: vec![None; candidate], is_reference_matched: vec![false; reference] }
    }

    /// Aligns the unmatched units that satisfy `matches`, scanning both sides from the end as NLTK does.
    fn add_matches(mut self, matches: impl Fn(usize, usize) -> bool) -> Self {
        for (unit, partner) in
            self.reference_indices.iter_mut().enumerate().rev().filter(|(_, partner)| partner.is_none())
        {
            *partner = (0..self.is_reference_matched.len()).rfind(|&reference_index| {
                !self.is_reference_matched[reference_index] && matches(unit, reference_index)
            });
            partner.iter().for_each(|&reference_index| self.is_reference_matched[reference_index] = true);
        }
        self
    }

    fn count_matches(&self) -> f64 {
        self.reference_indices.iter().flatten().count() as f64
    }

    /// Returns the number of matched runs that are contiguous in both the candidate and the reference.
    fn count_chunks(&self) -> f64 {
        let continued = self
            .reference_indices
            .windows(2)
            .filter(|pair| matches!(pair, [Some(left), Some(next)] if left + 1 == *next));
        self.count_matches() - continued.count() as f64
    }
}

fn compute_overlap<T>(candidate: &[T], reference: &[T], is_match: impl Fn(&T, &T) -> bool) -> [f64; 3] {
    let alignment = UnigramAlignment::new(candidate.len(), reference.len());
    let match_count =
        alignment.add_matches(|left, right| is_match(&candidate[left], &reference[right])).count_matches();
    [Measure::Precision, Measure::Recall, Measure::F1]
        .map(|measure| measure.compute_score(match_count, candidate.len() as f64, reference.len() as f64))
}

/// Returns sentence-level BLEU (Papineni et al. 2002) for maximum n-gram orders 1 to 4.
fn compute_bleu(candidate: &[SegmentTerm], reference: &[SegmentTerm]) -> [f64; 4] {
    let brevity = (1.0 - reference.len() as f64 / candidate.len() as f64).min(0.0);
    let (mut scores, mut log_precision_sum) = ([0.0; 4], 0.0);
    for order in 1..=scores.len() {
        let [candidate_count, reference_count] = [candidate, reference].map(|words| words.windows(order).len());
        let is_match = |left: usize, right: usize| {
            (0..order).all(|offset| candidate[left + offset].form == reference[right + offset].form)
        };
        let match_count = UnigramAlignment::new(candidate_count, reference_count).add_matches(is_match).count_matches();
        if order == 1 && match_count == 0.0 {
            break;
        }
        log_precision_sum += (match_count.max(BLEU_SMOOTHING) / candidate_count.max(1) as f64).ln();
        scores[order - 1] = (brevity + log_precision_sum / order as f64).exp();
    }
    scores
}

/// Returns the METEOR score of `candidate`, aligning by form, then by stem, then by synonym.
fn compute_meteor(candidate: &[SegmentTerm], reference: &[SegmentTerm]) -> f64 {
    let alignment = UnigramAlignment::new(candidate.len(), reference.len())
        .add_matches(|left, right| candidate[left].form == reference[right].form)
        .add_matches(|left, right| candidate[left].stem == reference[right].stem)
        .add_matches(|left, right| candidate[left].is_synonym_of(&reference[right]));
    let (match_count, (recall_weight, exponent, max_penalty)) = (alignment.count_matches(), METEOR_PARAMETERS);
    if match_count == 0.0 {
        return 0.0;
    }
    let mean = match_count / (recall_weight * reference.len() as f64 + (1.0 - recall_weight) * candidate.len() as f64);
    mean * (1.0 - max_penalty * (alignment.count_chunks() / match_count).powi(exponent))
}

#[cfg(test)]
mod tests {
    use super::super::text::apply_metric;
    use super::*;

    /// From NLTK's `sentence_bleu` with `method1`, and its `single_meteor_score` in both directions.
    #[test]
    fn bleu_and_meteor_match_nltk() {
        let cases: [(&str, &str, [f64; 6]); 5] = [
            (
                "The ferry left the harbour at dawn, and the gulls followed the ferry.",
                "The gulls followed the ferry out of the harbour.",
                [0.498696, 0.447042, 0.380102, 0.329147, 0.380628, 0.510204],
            ),
            (
                "Farmers planted wheat.",
                "The farmer is planting wheat near the river and the farmer is glad.",
                [0.076923, 0.025318, 0.017995, 0.015537, 0.638889, 0.212963],
            ),
            (
                "A big dog slept under the car.",
                "The old dog slept under that auto.",
                [0.571429, 0.436436, 0.336478, 0.175672, 0.637143, 0.637143],
            ),
            ("No, no, no, said the clerk.", "No clerk.", [0.135335, 0.042797, 0.029157, 0.024066, 0.178571, 0.416667]),
            ("Snow fell.", "Prices doubled.", [0.000000, 0.000000, 0.000000, 0.000000, 0.000000, 0.000000]),
        ];
        for (premise, hypothesis, expected) in cases {
            let actual = apply_metric(premise, hypothesis, compute_lexical_features);
            assert!(
                actual[6..].iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 1e-6),
                "{hypothesis}: {actual:?}"
            );
        }
    }

    /// NLTK differs here: it looks up the stem "automobil", which is not in WordNet.
    #[test]
    fn meteor_matches_synonyms_by_lemma() {
        let score = |hypothesis| apply_metric("They bought two cars.", hypothesis, compute_lexical_features)[10];
        assert_eq!(score("They purchased two automobiles."), score("They bought two cars."));
    }

    #[test]
    fn overlap_clips_repeated_words_to_premise_count() {
        let actual = apply_metric("The dogs chased a cat, twice.", "The dog chased the dog.", compute_lexical_features);
        assert_eq!(actual[..6], [2.0 / 5.0, 2.0 / 6.0, 4.0 / 11.0, 2.0 / 3.0, 2.0 / 4.0, 4.0 / 7.0]);
        assert_eq!(apply_metric("", "It is.", compute_lexical_features), [0.0; 12]);
    }
}
