//! Skatov and Liverko's methods, which use five features of a hypothesis.

use ndarray::{Array2, aview1};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::discourse::{Hypothesis, HypothesisRanking, HypothesisTarget, PronounDecision, RussianDiscourse};
use super::key::LabelledDocument;
use super::terms::DomainDictionary;
use crate::document::{Document, NounPhrase, Pos};
use crate::learn::polynomial_svm::PolynomialSvm;
use crate::learn::{SeededRng, discriminant};

/// The SVM's kernel is (SVM_GAMMA x·y + 1)².
const SVM_GAMMA: f64 = 0.1;
const SVM_COST: f64 = 0.3;
/// SVM training is quadratic in the number of examples, so it uses a class-balanced sample.
const MAX_SAMPLES_PER_CLASS: usize = 1000;

/// The optional features that a method uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BaselineFeatureConfig {
    pub is_voc: bool,
    /// Whether the mean of all hypotheses in the text is appended to each.
    pub centroid: bool,
}

/// Returns IsVoc, Freq, Dist, IsVerb and NumNodes. Counts are logarithms and Dist is negated, so higher is better.
///
/// An earlier pronoun has the IsVoc and Freq of its antecedent. The position of the product or maker is that of its
/// latest mention, or else the start of the text, which is also the position of NULL.
fn compute_features(
    discourse: &RussianDiscourse,
    pronoun: &NounPhrase,
    hypothesis: &Hypothesis,
    is_voc: bool,
) -> [f64; 5] {
    let (document, history) = (discourse.document, discourse.get_history(hypothesis));
    let head = discourse.get_phrase(hypothesis.target).map(|phrase| phrase.head);
    let parent = head.and_then(|head| document.head(head));
    let log = |count: usize| (count as f64).ln_1p();
    [
        f64::from(is_voc && discourse.is_term(hypothesis)),
        log(history.mention_count as usize),
        -log(pronoun.head - head.unwrap_or(history.last_mention)),
        f64::from(parent.is_some_and(|parent| document.tokens[parent].pos == Pos::Verb)),
        log(head.map_or(0, |head| document.subtree(head).len())),
    ]
}

/// Returns the index of the highest score among the hypotheses that have an anchor. Ties go to the first.
fn find_best_hypothesis(hypotheses: &[Hypothesis], scores: &[f32]) -> Option<usize> {
    let anchored = (0..scores.len()).filter(|&index| hypotheses[index].anchor != HypothesisTarget::Null);
    anchored.rev().max_by(|&first, &second| scores[first].total_cmp(&scores[second]))
}

/// Resolves each pronoun by the lexicographic order of its hypotheses' features.
pub(crate) fn resolve_lexicographic(
    document: &Document,
    terms: &DomainDictionary,
    is_voc: bool,
) -> Vec<PronounDecision> {
    RussianDiscourse::resolve_pronouns(document, terms, false, &mut |discourse, pronoun, hypotheses| {
        let rows: Vec<_> =
            hypotheses.iter().map(|hypothesis| compute_features(discourse, pronoun, hypothesis, is_voc)).collect();
        let rank = |row| rows.iter().filter(|&other| other > row).count() + 1;
        let scores: Vec<f32> = rows.iter().map(|row| (rank(row) as f32).recip()).collect();
        HypothesisRanking {
            chosen: find_best_hypothesis(hypotheses, &scores),
            scores,
            confidence: 1.0,
            chain_confidence: 1.0,
        }
    })
}

/// Resolves each pronoun to the nearest agreeing phrase, as a baseline.
pub(super) fn resolve_nearest(document: &Document, terms: &DomainDictionary) -> Vec<PronounDecision> {
    RussianDiscourse::resolve_pronouns(document, terms, false, &mut |_, _, hypotheses| {
        let scores: Vec<f32> = (1..=hypotheses.len()).map(|rank| (rank as f32).recip()).collect();
        HypothesisRanking {
            chosen: find_best_hypothesis(hypotheses, &scores),
            scores,
            confidence: 1.0,
            chain_confidence: 1.0,
        }
    })
}

impl BaselineFeatureConfig {
    /// Calls `decide` on each pronoun of `document`, with a feature row for each hypothesis.
    fn resolve_pronouns(
        self,
        document: &Document,
        terms: &DomainDictionary,
        mut decide: impl FnMut(&NounPhrase, &[Hypothesis], Vec<Vec<f64>>) -> HypothesisRanking,
    ) -> Vec<PronounDecision> {
        let centroid = if self.centroid { self.compute_centroid(document, terms).to_vec() } else { Vec::new() };
        RussianDiscourse::resolve_pronouns(document, terms, false, &mut |discourse, pronoun, hypotheses| {
            let row =
                |hypothesis| [&compute_features(discourse, pronoun, hypothesis, self.is_voc)[..], &centroid].concat();
            decide(pronoun, hypotheses, hypotheses.iter().map(row).collect())
        })
    }

    /// Returns the mean feature vector of all hypotheses in `document`, computed with no pronoun resolved.
    fn compute_centroid(self, document: &Document, terms: &DomainDictionary) -> [f64; 5] {
        let (mut sums, mut count) = ([0.0; 5], 0.0);
        RussianDiscourse::resolve_pronouns(document, terms, false, &mut |discourse, pronoun, hypotheses| {
            for row in hypotheses.iter().map(|hypothesis| compute_features(discourse, pronoun, hypothesis, self.is_voc))
            {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
                count += 1.0;
            }
            HypothesisRanking { scores: Vec::new(), chosen: None, confidence: 0.0, chain_confidence: 0.0 }
        });
        sums.map(|sum| sum / count)
    }
}

/// A linear discriminant, and a support vector machine with a polynomial kernel, on the same inputs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BaselineClassifiers {
    inputs: BaselineFeatureConfig,
    /// The mean and standard deviation of each feature.
    scales: Vec<(f64, f64)>,
    discriminant: Vec<f64>,
    svm: PolynomialSvm,
}

impl BaselineClassifiers {
    /// Trains to separate correct from incorrect hypotheses. Earlier pronouns are resolved by the key.
    pub(super) fn fit(
        texts: &[LabelledDocument],
        terms: &DomainDictionary,
        inputs: BaselineFeatureConfig,
        seed: u64,
    ) -> Self {
        let (mut values, mut all_labels) = (Vec::new(), Vec::new());
        for text in texts {
            inputs.resolve_pronouns(&text.document, terms, |pronoun, hypotheses, rows| {
                let labels = text.compute_labels(pronoun, hypotheses);
                values.extend(rows.concat());
                all_labels.extend(&labels);
                LabelledDocument::select_gold_hypothesis(hypotheses, &labels)
            });
        }
        let feature_count = if inputs.centroid { 10 } else { 5 };
        let mut rows =
            Array2::from_shape_vec((all_labels.len(), feature_count), values).expect("each hypothesis has a row");
        let scale = |column: ndarray::ArrayView1<f64>| (column.mean().unwrap_or(0.0), column.std(0.0).max(1e-6));
        let scales: Vec<_> = rows.columns().into_iter().map(scale).collect();
        rows.rows_mut().into_iter().for_each(|mut row| standardise_row(row.iter_mut(), &scales));
        let mut order: Vec<usize> = (0..all_labels.len()).collect();
        order.shuffle(&mut SeededRng::seed_from_u64(seed));
        let samples_per_class = all_labels.iter().filter(|&&is_correct| is_correct).count().min(MAX_SAMPLES_PER_CLASS);
        let sample_class = |class| {
            order
                .iter()
                .filter(|&&index| all_labels[index] == class)
                .take(samples_per_class)
                .copied()
                .collect::<Vec<_>>()
        };
        let sample = [true, false]
            .map(sample_class)
            .concat()
            .into_iter()
            .map(|index| (convert_to_f32(rows.row(index)), all_labels[index]));
        let (sample, classes): (Vec<_>, Vec<_>) = sample.unzip();
        let svm = PolynomialSvm::fit(&sample, &classes, SVM_GAMMA, SVM_COST);
        Self { inputs, scales, discriminant: discriminant::fit_fisher_discriminant(rows.view(), &all_labels), svm }
    }

    /// Ranks by the SVM if `use_svm`, and otherwise by the discriminant. In both cases the confidence is the
    /// discriminant's margin between the selected entity and the best other entity.
    pub(super) fn predict(&self, document: &Document, terms: &DomainDictionary, use_svm: bool) -> Vec<PronounDecision> {
        let project = |row: &Vec<f64>| aview1(row).dot(&aview1(&self.discriminant)) as f32;
        self.inputs.resolve_pronouns(document, terms, |_, hypotheses, mut rows| {
            rows.iter_mut().for_each(|row| standardise_row(row.iter_mut(), &self.scales));
            let projections: Vec<f32> = rows.iter().map(project).collect();
            let scores: Vec<f32> = match use_svm {
                true => rows.iter().map(|row| self.svm.compute_score(&convert_to_f32(row)) as f32).collect(),
                false => projections.clone(),
            };
            let chosen = find_best_hypothesis(hypotheses, &scores);
            let confidence = chosen.map_or(f32::MIN, |chosen| {
                let max_projection = |is_same: bool| {
                    let mask =
                        hypotheses.iter().map(|hypothesis| (hypothesis.entity == hypotheses[chosen].entity) == is_same);
                    mask.zip(&projections)
                        .filter(|(is_selected, _)| *is_selected)
                        .map(|(_, &score)| score)
                        .fold(f32::MIN, f32::max)
                };
                max_projection(true) - max_projection(false)
            });
            HypothesisRanking { scores, chosen, confidence, chain_confidence: 1.0 }
        })
    }
}

fn standardise_row<'a>(row: impl Iterator<Item = &'a mut f64>, scales: &[(f64, f64)]) {
    row.zip(scales).for_each(|(value, (mean, deviation))| *value = (*value - mean) / deviation);
}

fn convert_to_f32<'a>(row: impl IntoIterator<Item = &'a f64>) -> Vec<f32> {
    row.into_iter().map(|&value| value as f32).collect()
}
