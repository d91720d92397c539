//! The trained parameters of the Russian resolver, which are stored in one model file.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray, VariantNames};

use super::baselines::{self, BaselineClassifiers, BaselineFeatureConfig};
use super::discourse::PronounDecision;
use super::key::LabelledDocument;
use super::ranker::HypothesisRanker;
use super::terms::DomainDictionary;
use crate::document::Document;
use crate::learn::Model;
use crate::resolve::TrainingTexts;
use crate::{Error, Result};

/// The oversampling factor of reviews in each epoch, since they are a small part of the training data.
const REVIEW_REPEATS: usize = 3;

/// The method that ranks hypotheses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum RankingMethod {
    #[default]
    Ranker,
    Nearest,
    Lexicographic,
    Lda,
    Svm,
}

/// An operating point, which trades the fraction of resolved pronouns for precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray, VariantNames)]
#[strum(ascii_case_insensitive)]
pub(crate) enum OperatingPoint {
    #[default]
    A,
    B,
    C,
}

/// The minimum confidence for a link at each [`OperatingPoint`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ConfidenceThresholds([f32; 3]);

impl ConfidenceThresholds {
    /// The target fractions of resolved pronouns. Skatov and Liverko's are 97.3%, 75.4% and 45.6%.
    const TARGET_COVERAGES: [f64; 3] = [0.975, 0.75, 0.5];

    /// Returns the thresholds at which `decide` resolves [`Self::TARGET_COVERAGES`] of the pronouns of `texts`.
    pub(crate) fn fit(texts: &[LabelledDocument], decide: impl Fn(&Document) -> Vec<PronounDecision>) -> Self {
        let decisions: Vec<PronounDecision> = texts.iter().flat_map(|text| decide(&text.document)).collect();
        Self(
            Self::TARGET_COVERAGES
                .map(|coverage| compute_threshold(&decisions, (coverage * decisions.len() as f64).ceil() as usize)),
        )
    }

    pub(crate) fn get_threshold(self, point: OperatingPoint) -> f32 {
        self.0[point as usize]
    }
}

/// Returns the highest confidence that at least `count` of `decisions` reach, or `f32::MIN` if fewer have a hypothesis.
pub(crate) fn compute_threshold<'a>(decisions: impl IntoIterator<Item = &'a PronounDecision>, count: usize) -> f32 {
    let answered = decisions.into_iter().filter(|decision| decision.chosen.is_some());
    let mut confidences: Vec<f32> = answered.map(|decision| decision.confidence).collect();
    confidences.sort_by(|first, second| second.total_cmp(first));
    confidences.get(count.saturating_sub(1)).copied().unwrap_or(f32::MIN)
}

/// The discriminant and the SVM, each with its thresholds.
#[derive(Serialize, Deserialize)]
pub(crate) struct ThresholdedBaselines {
    classifiers: BaselineClassifiers,
    thresholds: [ConfidenceThresholds; 2],
}

impl ThresholdedBaselines {
    pub(crate) fn fit(
        texts: &[LabelledDocument],
        terms: &DomainDictionary,
        inputs: BaselineFeatureConfig,
        seed: u64,
    ) -> Self {
        let classifiers = BaselineClassifiers::fit(texts, terms, inputs, seed);
        let fit = |use_svm| ConfidenceThresholds::fit(texts, |document| classifiers.predict(document, terms, use_svm));
        Self { thresholds: [false, true].map(fit), classifiers }
    }

    /// Returns the decisions of the SVM if `method` is [`RankingMethod::Svm`], and otherwise of the discriminant.
    pub(crate) fn predict(
        &self,
        method: RankingMethod,
        document: &Document,
        terms: &DomainDictionary,
    ) -> Vec<PronounDecision> {
        self.classifiers.predict(document, terms, method == RankingMethod::Svm)
    }

    pub(crate) fn get_thresholds(&self, method: RankingMethod) -> ConfidenceThresholds {
        self.thresholds[usize::from(method == RankingMethod::Svm)]
    }
}

/// A trained Russian resolver.
#[derive(Serialize, Deserialize)]
pub(crate) struct RussianWeights {
    /// The domain dictionary that was used in training.
    pub terms: Vec<String>,
    ranker: HypothesisRanker,
    /// The thresholds of the ranker.
    pub thresholds: ConfidenceThresholds,
    baselines: ThresholdedBaselines,
    texts: TrainingTexts,
}

impl Model for RussianWeights {
    const KIND: &'static str = "russian";
}

impl RussianWeights {
    /// Trains the ranker on `reviews` and `others`, and tunes its thresholds on `held_out`. The five-feature baselines
    /// are trained on `reviews` alone, unless it is empty.
    pub(crate) fn fit(
        terms: Vec<String>,
        [reviews, others, held_out]: [&[LabelledDocument]; 3],
        epochs: usize,
        seed: u64,
    ) -> Result<Self> {
        let dictionary = &DomainDictionary::new(&terms);
        let baseline_texts = if reviews.is_empty() { others } else { reviews };
        if [baseline_texts, held_out].iter().any(|texts| texts.iter().all(|text| text.key.pronouns.is_empty())) {
            return Err(Error::Data("there are too few documents with `clusters` and Russian pronouns".to_owned()));
        }
        let repeated = std::iter::repeat_n(reviews, REVIEW_REPEATS).flatten();
        let ranker = HypothesisRanker::fit(&repeated.chain(others).collect::<Vec<_>>(), dictionary, epochs, seed);
        let training_texts = reviews.iter().chain(others).filter(|text| !text.key.pronouns.is_empty());
        Ok(Self {
            thresholds: ConfidenceThresholds::fit(held_out, |document| ranker.predict(document, dictionary)),
            baselines: ThresholdedBaselines::fit(
                baseline_texts,
                dictionary,
                BaselineFeatureConfig { is_voc: true, centroid: true },
                seed,
            ),
            texts: TrainingTexts::from_documents(training_texts.map(|text| &text.document)),
            ranker,
            terms,
        })
    }

    /// Returns a decision on every pronoun of `document`, without applying a threshold.
    pub(crate) fn predict(
        &self,
        method: RankingMethod,
        document: &Document,
        terms: &DomainDictionary,
    ) -> Vec<PronounDecision> {
        match method {
            RankingMethod::Ranker => self.ranker.predict(document, terms),
            RankingMethod::Nearest => baselines::resolve_nearest(document, terms),
            RankingMethod::Lexicographic => baselines::resolve_lexicographic(document, terms, true),
            RankingMethod::Lda | RankingMethod::Svm => self.baselines.predict(method, document, terms),
        }
    }

    pub(crate) fn was_trained_on(&self, document: &Document) -> bool {
        self.texts.contains(document)
    }

    /// Returns the thresholds of `method`, or `None` if it has no confidence measure.
    pub(crate) fn get_thresholds(&self, method: RankingMethod) -> Option<ConfidenceThresholds> {
        match method {
            RankingMethod::Ranker => Some(self.thresholds),
            RankingMethod::Nearest | RankingMethod::Lexicographic => None,
            RankingMethod::Lda | RankingMethod::Svm => Some(self.baselines.get_thresholds(method)),
        }
    }
}
