//! One-versus-rest classification of anaphors as direct, indirect or exophoric.

use serde::{Deserialize, Serialize};

use super::columns::FeatureColumns;
use super::examples::AnaphoraType;
use super::features::{JapaneseInstance, RelationFeatureSet};
use super::selection::SelectedAntecedents;
use crate::learn::hashing::hash_feature;
use crate::learn::kernel_svm::KernelSvm;
use crate::learn::polynomial_svm::PolynomialSvm;

const SVM_GAMMA: f64 = 0.1;
const SVM_COST: f64 = 0.3;
/// The minimum number of anaphors that must have a feature.
const MIN_FEATURE_COUNT: usize = 6;
/// The scale of a selected candidate's lexical, grammatical and positional features, relative to its relation features.
const GENERAL_FEATURE_SCALE: f32 = 0.5;

/// The inputs of a classifier in addition to the anaphor. The first two variants classify and then select; the others
/// select first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub(crate) enum ClassifierContext {
    #[strum(serialize = "aC/S")]
    Nothing,
    /// The maximum of each relation feature over all candidates.
    #[strum(serialize = "cC/S")]
    Candidates,
    #[strum(serialize = "dS/C")]
    DirectChoice,
    #[strum(serialize = "iS/C")]
    IndirectChoice,
    #[strum(serialize = "pS/C")]
    BothChoices,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AnaphoraClassifier {
    context: ClassifierContext,
    columns: FeatureColumns,
    /// One SVM for each of [`AnaphoraType::ALL`].
    svms: [PolynomialSvm; 3],
}

impl ClassifierContext {
    /// The variant that the built-in resolver uses.
    pub(crate) const DEFAULT: Self = Self::DirectChoice;
    pub(crate) const ALL: [Self; 5] =
        [Self::Nothing, Self::Candidates, Self::DirectChoice, Self::IndirectChoice, Self::BothChoices];

    fn extract_features(
        self,
        instance: &JapaneseInstance,
        choices: SelectedAntecedents,
    ) -> impl Iterator<Item = (u64, f32)> {
        let mut all_features: Vec<_> = instance.features.iter().collect();
        let mut add = |source: u64, scale: f32, features: &mut dyn Iterator<Item = (u64, f32)>| {
            all_features.extend(features.map(|(name, value)| (hash_feature(source, [name]), scale * value)));
        };
        if self == Self::Candidates {
            add(
                0,
                1.0,
                &mut instance
                    .candidates
                    .iter()
                    .flat_map(|candidate| candidate.iter_relation_features(RelationFeatureSet::Both)),
            );
        }
        let sides = [
            (1, Self::DirectChoice, AnaphoraType::Direct, RelationFeatureSet::Similarity),
            (2, Self::IndirectChoice, AnaphoraType::Indirect, RelationFeatureSet::Association),
        ];
        for (source, side, anaphora, feature_set) in sides {
            if let Some(index) = choices.get_antecedent(anaphora).filter(|_| self == side || self == Self::BothChoices)
            {
                add(
                    source,
                    GENERAL_FEATURE_SCALE,
                    &mut instance.candidates[index].iter_features(RelationFeatureSet::Neither),
                );
                add(source, 1.0, &mut instance.candidates[index].iter_relation_features(feature_set));
            }
        }
        all_features.into_iter()
    }
}

impl AnaphoraClassifier {
    /// Trains on `examples`: anaphors with their predicted antecedents and gold types.
    pub(crate) fn train(
        examples: &[(&JapaneseInstance, SelectedAntecedents, AnaphoraType)],
        context: ClassifierContext,
    ) -> Self {
        let examples = examples.iter().step_by(examples.len().div_ceil(KernelSvm::MAX_ROW_COUNT).max(1));
        let features = || examples.clone().map(|&(instance, choices, _)| context.extract_features(instance, choices));
        let columns = FeatureColumns::from_examples(features(), MIN_FEATURE_COUNT);
        let rows: Vec<Vec<f32>> = features().map(|features| columns.encode_row(features)).collect();
        let train_svm = |anaphora| {
            PolynomialSvm::fit(
                &rows,
                &examples.clone().map(|example| example.2 == anaphora).collect::<Vec<_>>(),
                SVM_GAMMA,
                SVM_COST,
            )
        };
        Self { context, columns, svms: AnaphoraType::ALL.map(train_svm) }
    }

    pub(crate) fn classify(&self, instance: &JapaneseInstance, choices: SelectedAntecedents) -> AnaphoraType {
        if instance.candidates.is_empty() {
            return AnaphoraType::Exophoric;
        }
        let row = self.columns.encode_row(self.context.extract_features(instance, choices));
        let scores =
            AnaphoraType::ALL.into_iter().zip(&self.svms).map(|(anaphora, svm)| (anaphora, svm.compute_score(&row)));
        scores
            .max_by(|first, second| first.1.total_cmp(&second.1))
            .map_or(AnaphoraType::Exophoric, |(anaphora, _)| anaphora)
    }
}
