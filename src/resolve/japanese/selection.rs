//! Antecedent selection by tournament.

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::columns::FeatureColumns;
use super::examples::{AnaphoraType, JapaneseExample, UnannotatedPolicy};
use super::features::{JapaneseInstance, RelationFeatureSet};
use crate::learn::SeededRng;
use crate::learn::polynomial_svm::PolynomialSvm;
use crate::learn::tournament::{generate_training_matches, run_step_ladder};

/// The maximum number of training matches. linfa-svm stores a kernel value for every pair of them.
const MAX_MATCH_COUNT: usize = 2000;
const SVM_GAMMA: f64 = 0.1;
const SVM_COST: f64 = 0.15;
/// The minimum number of anaphors that must have an anaphor feature, and a candidate feature.
const MIN_ANAPHOR_FEATURE_COUNT: usize = 8;
const MIN_CANDIDATE_FEATURE_COUNT: usize = 30;

/// A classifier of matches between two candidates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AntecedentSelector {
    encoder: InstanceEncoder,
    svm: PolynomialSvm,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct InstanceEncoder {
    feature_set: RelationFeatureSet,
    anaphor: FeatureColumns,
    candidate: FeatureColumns,
}

/// The dense feature rows of one instance.
struct EncodedInstance {
    anaphor: Vec<f32>,
    candidates: Vec<Vec<f32>>,
}

/// A selector for each anaphora type that has an antecedent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AntecedentSelectors {
    direct: AntecedentSelector,
    indirect: AntecedentSelector,
}

/// The index of the candidate that each of [`AntecedentSelectors`] selected, or `None` if there are no candidates.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SelectedAntecedents {
    direct: Option<usize>,
    indirect: Option<usize>,
}

impl AntecedentSelector {
    /// Trains on those of `examples` that have one of `types` and a correct candidate.
    pub(crate) fn train(
        examples: &[&JapaneseExample],
        types: &[AnaphoraType],
        feature_set: RelationFeatureSet,
        seed: u64,
    ) -> Self {
        let matching_examples =
            examples.iter().filter(|item| item.anaphora.is_some_and(|anaphora| types.contains(&anaphora)));
        let usable: Vec<(&JapaneseInstance, &[usize])> = matching_examples
            .filter(|item| !item.correct_indices.is_empty())
            .filter_map(|item| Some((item.instance.as_ref()?, &item.correct_indices[..])))
            .collect();
        let candidate_features = usable
            .iter()
            .map(|(instance, _)| instance.candidates.iter().flat_map(|item| item.iter_features(feature_set)));
        let encoder = InstanceEncoder {
            feature_set,
            anaphor: FeatureColumns::from_examples(
                usable.iter().map(|(instance, _)| instance.features.iter()),
                MIN_ANAPHOR_FEATURE_COUNT,
            ),
            candidate: FeatureColumns::from_examples(
                candidate_features,
                MIN_CANDIDATE_FEATURE_COUNT.min(usable.len() / 4),
            ),
        };
        let (mut rng, mut matches) = (SeededRng::seed_from_u64(seed), Vec::new());
        for (index, (instance, correct_indices)) in usable.iter().enumerate() {
            for loser in
                (0..instance.candidates.len()).filter(|candidate_index| !correct_indices.contains(candidate_index))
            {
                // If the matches exceed the limit, those with nearer, harder competitors are more likely to be kept.
                let priority = rng.random::<f64>() * (1.0 + loser as f64).sqrt();
                matches.extend(
                    generate_training_matches(correct_indices[0], [loser]).map(|pairing| (priority, index, pairing)),
                );
            }
        }
        matches.sort_by(|first, second| first.0.total_cmp(&second.0));
        matches.truncate(MAX_MATCH_COUNT);
        let instances: Vec<EncodedInstance> = usable.iter().map(|(instance, _)| encoder.encode(instance)).collect();
        let (rows, wins): (Vec<_>, Vec<_>) = matches
            .into_iter()
            .map(|(_, index, (near, far, wins))| (instances[index].build_match_row(near, far), wins))
            .unzip();
        Self { encoder, svm: PolynomialSvm::fit(&rows, &wins, SVM_GAMMA, SVM_COST) }
    }

    /// Returns the index of the winning candidate of `instance`.
    pub(crate) fn select(&self, instance: &JapaneseInstance) -> Option<usize> {
        let rows = self.encoder.encode(instance);
        run_step_ladder(0..instance.candidates.len(), |near, far| {
            self.svm.compute_score(&rows.build_match_row(near, far)) > 0.0
        })
    }

    /// Returns the decision margin of each candidate against `winner`.
    pub(super) fn compute_margins(&self, instance: &JapaneseInstance, winner: usize) -> Vec<f64> {
        let rows = self.encoder.encode(instance);
        let margin = |other: usize| {
            let farther_score = self.svm.compute_score(&rows.build_match_row(other.min(winner), other.max(winner)));
            farther_score * f64::from(other.cmp(&winner) as i8)
        };
        (0..instance.candidates.len()).map(margin).collect()
    }
}

impl InstanceEncoder {
    fn encode(&self, instance: &JapaneseInstance) -> EncodedInstance {
        let candidates = instance
            .candidates
            .iter()
            .map(|candidate| self.candidate.encode_row(candidate.iter_features(self.feature_set)));
        EncodedInstance { anaphor: self.anaphor.encode_row(instance.features.iter()), candidates: candidates.collect() }
    }
}

impl EncodedInstance {
    /// Returns the anaphor's row, followed by the differences and means of the rows of candidates `near` and `far`.
    fn build_match_row(&self, near: usize, far: usize) -> Vec<f32> {
        let pairs = self.candidates[near].iter().zip(&self.candidates[far]);
        self.anaphor.iter().copied().chain(pairs.flat_map(|(near, far)| [far - near, (far + near) / 2.0])).collect()
    }
}

impl AntecedentSelectors {
    /// Returns a classifier's training data: each of `examples` with its predicted antecedents and its type.
    pub(crate) fn select_for_examples<'a>(
        &self,
        examples: &[&'a JapaneseExample],
        unmarked: UnannotatedPolicy,
    ) -> Vec<(&'a JapaneseInstance, SelectedAntecedents, AnaphoraType)> {
        let typed =
            examples.iter().filter_map(|example| example.instance.as_ref().zip(example.get_anaphora_type(unmarked)));
        typed.map(|(instance, anaphora)| (instance, self.select(instance), anaphora)).collect()
    }

    pub(crate) fn train(examples: &[&JapaneseExample], seed: u64) -> Self {
        let train = |anaphora, feature_set| AntecedentSelector::train(examples, &[anaphora], feature_set, seed);
        let (direct, indirect) = rayon::join(
            || train(AnaphoraType::Direct, RelationFeatureSet::Similarity),
            || train(AnaphoraType::Indirect, RelationFeatureSet::Association),
        );
        Self { direct, indirect }
    }

    pub(crate) fn select(&self, instance: &JapaneseInstance) -> SelectedAntecedents {
        SelectedAntecedents { direct: self.direct.select(instance), indirect: self.indirect.select(instance) }
    }

    pub(super) fn get_selector(&self, anaphora: AnaphoraType) -> &AntecedentSelector {
        if anaphora == AnaphoraType::Direct { &self.direct } else { &self.indirect }
    }
}

impl SelectedAntecedents {
    /// Returns the index of the antecedent, given that the anaphor has the type `anaphora`.
    pub(crate) fn get_antecedent(self, anaphora: AnaphoraType) -> Option<usize> {
        match anaphora {
            AnaphoraType::Direct => self.direct,
            AnaphoraType::Indirect => self.indirect,
            AnaphoraType::Exophoric => None,
        }
    }
}
