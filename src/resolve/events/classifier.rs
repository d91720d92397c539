//! Training of antecedent classifiers: three algorithms, each in a single-candidate and a twin-candidate form.

use super::feature_bag::{EventFeatureBag, EventFeatureGroup};
use super::instances::{EventInstance, VerbCandidate};
use super::key::EventKey;
use crate::learn::crf::Crf;
use crate::learn::hashed::{HashedFeature, HashedLinearModel};
use crate::learn::linear::{self, LossFunction};
#[cfg(feature = "neural")]
use crate::learn::neural::ConvolutionalClassifier;
use crate::learn::tournament::{generate_training_matches, run_step_ladder};
use crate::{Error, Result};

const SVM_COST: f64 = 0.003;
const SVM_TOLERANCE: f64 = 0.1;
const CRF_PENALTY: f64 = 10.0;

/// Bags of features in a fixed order, each with its value.
type EventExample<'a> = Vec<(&'a [u64], f32)>;
/// The examples of one anaphor, each with its label.
type ExampleSequence<'a> = Vec<(EventExample<'a>, bool)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum EventAlgorithm {
    Svm,
    Crf,
    #[cfg(feature = "neural")]
    Cnn,
}

impl EventAlgorithm {
    pub(crate) const ALL: &[Self] = &[
        Self::Svm,
        Self::Crf,
        #[cfg(feature = "neural")]
        Self::Cnn,
    ];
}

/// The hyperparameters of a model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EventTrainingConfig {
    pub learner: EventAlgorithm,
    pub groups: &'static [EventFeatureGroup],
    /// The maximum ratio of negative to positive examples, which is reached by duplicating positive ones.
    pub max_negative_ratio: Option<f64>,
    pub seed: u64,
}

/// The verb selected for an anaphor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VerbChoice {
    /// The index of the verb among the candidates.
    pub candidate: usize,
    /// The single-candidate score, which is positive if that classifier accepts the pair.
    pub score: f32,
}

enum EventClassifier {
    Svm(HashedLinearModel),
    Crf(Crf),
    #[cfg(feature = "neural")]
    Cnn(Box<ConvolutionalClassifier>),
}

/// A trained classifier of pairs of an anaphor and a verb.
pub(crate) struct SingleCandidateModel {
    classifier: EventClassifier,
    groups: &'static [EventFeatureGroup],
}

/// A trained classifier that compares two candidate verbs.
pub(crate) struct TwinCandidateModel(SingleCandidateModel);

fn flatten_example(example: EventExample) -> impl Iterator<Item = HashedFeature> {
    example.into_iter().flat_map(|(features, value)| features.iter().map(move |&feature| (feature, value)))
}

/// Yields the features of each of `bags` with its value times `sign`. A bag of a disabled group yields an empty slice.
fn select_bags<'a>(
    bags: &'a [EventFeatureBag],
    groups: &'a [EventFeatureGroup],
    sign: f32,
) -> impl Iterator<Item = (&'a [u64], f32)> {
    bags.iter().map(move |bag| {
        (if bag.groups.iter().all(|group| groups.contains(group)) { &bag.features[..] } else { &[] }, sign * bag.value)
    })
}

fn build_pair_example<'a>(
    instance: &'a EventInstance,
    candidate: &'a VerbCandidate,
    groups: &'a [EventFeatureGroup],
) -> EventExample<'a> {
    select_bags(&instance.bags, groups, 1.0).chain(select_bags(&candidate.bags, groups, 1.0)).collect()
}

/// Returns the features of `farther` and the negated features of `nearer`, interleaved by bag. The anaphor's features
/// are omitted because they would cancel.
fn build_twin_example<'a>(
    instance: &'a EventInstance,
    nearer: usize,
    farther: usize,
    groups: &'a [EventFeatureGroup],
) -> EventExample<'a> {
    let side = |index: usize, sign| select_bags(&instance.candidates[index].bags, groups, sign);
    side(nearer, -1.0).zip(side(farther, 1.0)).flat_map(<[_; 2]>::from).collect()
}

/// Appends copies of the positive examples in round-robin order, each as a separate sequence, until `ratio` is reached.
pub(super) fn oversample_positives<T: Clone>(sequences: &mut Vec<Vec<(T, bool)>>, ratio: f64) {
    let positives: Vec<_> = sequences.iter().flatten().filter(|example| example.1).cloned().collect();
    let negative_count = sequences.iter().map(Vec::len).sum::<usize>() - positives.len();
    let copy_count = ((negative_count as f64 / ratio).round() as usize).saturating_sub(positives.len());
    sequences.extend(positives.iter().cycle().take(copy_count).map(|example| vec![example.clone()]));
}

impl EventTrainingConfig {
    /// Returns the configuration for gold anaphors, with the published class ratio.
    pub(crate) fn new_for_given_anaphors(seed: u64) -> Self {
        Self { learner: EventAlgorithm::Svm, groups: EventFeatureGroup::ALL, max_negative_ratio: Some(1.1), seed }
    }

    /// Returns the configuration for detected anaphors, which have about 100 negative pairs per positive one.
    pub(crate) fn new_for_detected_anaphors(seed: u64) -> Self {
        Self { max_negative_ratio: Some(30.0), ..Self::new_for_given_anaphors(seed) }
    }

    /// Trains on `instances`, each with the key of its document. The candidates of one anaphor form a sequence.
    pub(crate) fn train_single_candidate(
        &self,
        instances: &[(&EventInstance, &EventKey)],
    ) -> Result<SingleCandidateModel> {
        let mut sequences: Vec<ExampleSequence> = Vec::new();
        for &(instance, key) in instances {
            let example =
                |verb| (build_pair_example(instance, verb, self.groups), key.is_correct(instance.head, verb.head));
            sequences.push(instance.candidates.iter().map(example).collect());
        }
        self.max_negative_ratio.inspect(|&max_negative_ratio| oversample_positives(&mut sequences, max_negative_ratio));
        self.fit(sequences)
    }

    /// Trains on the pairings of each anaphor's nearest correct candidate with its incorrect ones. Each pairing forms a
    /// sequence.
    pub(crate) fn train_twin_candidate(&self, instances: &[(&EventInstance, &EventKey)]) -> Result<TwinCandidateModel> {
        let mut sequences: Vec<ExampleSequence> = Vec::new();
        for &(instance, key) in instances {
            let (correct, incorrect): (Vec<_>, Vec<_>) = (0..instance.candidates.len())
                .partition(|&index| key.is_correct(instance.head, instance.candidates[index].head));
            let matches =
                correct.first().into_iter().flat_map(|&winner| generate_training_matches(winner, incorrect.clone()));
            sequences.extend(matches.map(|(nearer, farther, wins)| {
                vec![(build_twin_example(instance, nearer, farther, self.groups), wins)]
            }));
        }
        self.fit(sequences).map(TwinCandidateModel)
    }

    fn fit(&self, sequences: Vec<ExampleSequence>) -> Result<SingleCandidateModel> {
        let has_class = |class| sequences.iter().flatten().any(|example| example.1 == class);
        if !has_class(true) || !has_class(false) {
            return Err(Error::Data(
                "too few nouns or pronouns have a verb earlier in their gold chain to learn from".into(),
            ));
        }
        let flat = |(example, class)| (flatten_example(example), class);
        let classifier = match self.learner {
            EventAlgorithm::Svm => {
                let learner = linear::LinearTrainer {
                    tolerance: SVM_TOLERANCE,
                    ..linear::LinearTrainer::new(LossFunction::SquaredHinge, SVM_COST, self.seed)
                };
                EventClassifier::Svm(HashedLinearModel::fit(learner, sequences.into_iter().flatten().map(flat)))
            }
            EventAlgorithm::Crf => EventClassifier::Crf(Crf::fit(
                sequences.into_iter().map(|sequence| sequence.into_iter().map(flat).collect()),
                CRF_PENALTY,
            )?),
            #[cfg(feature = "neural")]
            EventAlgorithm::Cnn => {
                EventClassifier::Cnn(Box::new(ConvolutionalClassifier::fit(&sequences.concat(), self.seed)))
            }
        };
        Ok(SingleCandidateModel { classifier, groups: self.groups })
    }
}

impl SingleCandidateModel {
    pub(super) fn from_weights(weights: HashedLinearModel) -> Self {
        Self { classifier: EventClassifier::Svm(weights), groups: EventFeatureGroup::ALL }
    }

    pub(super) fn into_weights(self) -> Option<HashedLinearModel> {
        if let EventClassifier::Svm(weights) = self.classifier { Some(weights) } else { None }
    }

    fn classify(&self, sequence: Vec<EventExample>) -> Vec<f32> {
        match &self.classifier {
            EventClassifier::Svm(weights) => {
                sequence.into_iter().map(|example| weights.compute_score(flatten_example(example))).collect()
            }
            EventClassifier::Crf(crf) => crf.compute_margins(sequence.into_iter().map(flatten_example)),
            #[cfg(feature = "neural")]
            EventClassifier::Cnn(network) => network.compute_scores(&sequence),
        }
    }

    /// Returns the score of each candidate of `instance`.
    pub(crate) fn score_candidates(&self, instance: &EventInstance) -> Vec<f32> {
        self.classify(
            instance.candidates.iter().map(|candidate| build_pair_example(instance, candidate, self.groups)).collect(),
        )
    }
}

impl VerbChoice {
    /// Selects the candidate with the highest of `scores`. Ties go to the nearest.
    pub(crate) fn from_scores(scores: &[f32]) -> Self {
        let candidate = crate::learn::neural::argmax(scores);
        Self { candidate, score: scores[candidate] }
    }
}

impl TwinCandidateModel {
    /// Returns the winner of a step-ladder tournament. There is always a winner, so its entry in the single-candidate
    /// `scores` decides whether to link.
    pub(crate) fn select_candidate(&self, instance: &EventInstance, scores: &[f32]) -> VerbChoice {
        let prefers_farther = |nearer, farther| {
            self.0.classify(vec![build_twin_example(instance, nearer, farther, self.0.groups)])[0] > 0.0
        };
        let candidate = run_step_ladder(0..scores.len(), prefers_farther).unwrap_or_default();
        VerbChoice { candidate, score: scores[candidate] }
    }
}
