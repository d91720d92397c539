//! Training the learned resolvers.

mod calibrate;
mod config;
mod document;
mod labels;
mod network;
mod objective;
mod reward;

use rand::SeedableRng;
use rustc_hash::FxHashMap;

pub(super) use self::network::TrainableNetwork;
use super::ResolverWeights;
use super::activations::AuxiliaryModule;
use super::state::ResolutionState;
use crate::learn::SeededRng;
use crate::learn::neural::{Adam, Checkpoint, Parameter, Resumable, ResumableRun, Trainable, TrainingLoop};
use crate::resolve::TrainingTexts;
use crate::{Context, Error, Result};

pub(super) use calibrate::calibrate;
pub(crate) use config::TrainingConfig;
pub(crate) use document::AnnotatedDocument;
pub(super) use document::TrainingDocument;
pub(crate) use labels::AnnotationCoverage;
pub(super) use labels::assign_chain_ids;
pub use objective::Objective;

/// The number of labelled mentions for each optimiser step.
const BATCH_MENTION_COUNT: usize = 100;
const PEAK_RATE: f32 = 0.008;
const WEIGHT_DECAY: f32 = 0.1;
/// The auxiliary module's dense layers are updated by every mention, so at the same rate they would converge before the
/// embeddings of rare features.
const AUXILIARY_PEAK_RATE: f32 = 0.001;
const AUXILIARY_WEIGHT_DECAY: f32 = 1.0;

/// Trains a resolver on `documents`, and fits its null antecedent bias and confidence calibration on `held_out`.
pub(crate) fn train_resolver(
    context: &Context,
    config: &TrainingConfig,
    documents: &[AnnotatedDocument],
    held_out: &[AnnotatedDocument],
) -> Result<ResolverWeights> {
    config.validate()?;
    let (examples, held_out) =
        (TrainingDocument::from_documents(documents)?, TrainingDocument::from_documents(held_out)?);
    let mut weights = fit_network(context, config, &examples, &mut (), None)?;
    calibrate(&mut weights, &held_out);
    Ok(weights)
}

/// Trains the network jointly with `auxiliary`. Saves checkpoints if `checkpoint_key`, which identifies the auxiliary
/// module, is given.
pub(super) fn fit_network(
    context: &Context,
    config: &TrainingConfig,
    examples: &[TrainingDocument],
    auxiliary: &mut dyn AuxiliaryModule,
    checkpoint_key: Option<String>,
) -> Result<ResolverWeights> {
    let non_empty_indices: Vec<usize> =
        (0..examples.len()).filter(|&document_index| !examples[document_index].markables.all.is_empty()).collect();
    if non_empty_indices.is_empty() {
        return Err(Error::Data("there are no mentions to train on".to_owned()));
    }
    let network = TrainableNetwork::new(
        config,
        find_frequent_features(config, examples),
        &mut SeededRng::seed_from_u64(config.seed),
    );
    let checkpoint = checkpoint_key.map_or(Checkpoint::default(), |auxiliary| {
        let data = examples.iter().map(|example| example.annotated.compute_digest()).collect::<Vec<_>>();
        Checkpoint::new(context, &(config, auxiliary, data))
    });
    let mut model = JointModel { network, auxiliary, accumulated_mention_count: 0 };
    let progress = context.start_progress("training", config.epochs);
    let run = ResumableRun { context, checkpoint, progress: &progress, seed: config.seed };
    let training = TrainingLoop { peak_rate: PEAK_RATE, weight_decay: WEIGHT_DECAY, epoch_count: config.epochs };
    training.run_with_checkpoints(run, &mut model, &non_empty_indices, |model, &document_index, epoch, rng| {
        let is_warming_up = config.objective.needs_rewards() && 2 * epoch < config.epochs;
        let objective = if is_warming_up { Objective::MarginalLikelihood } else { config.objective };
        model.auxiliary.run_training_step(document_index, rng, &mut |activations, rng| {
            model.network.accumulate_gradients(&examples[document_index], activations, objective, rng);
        });
        model.accumulated_mention_count += examples[document_index].estimate_labelled_mention_count();
    })?;
    Ok(model
        .network
        .quantise_weights(TrainingTexts::from_documents(examples.iter().map(|example| example.markables.document))))
}

/// The network and its auxiliary module, which are trained together.
struct JointModel<'a> {
    network: TrainableNetwork,
    auxiliary: &'a mut dyn AuxiliaryModule,
    /// The number of mentions whose gradient has been accumulated since the last step.
    accumulated_mention_count: usize,
}

impl Trainable for JointModel<'_> {
    fn step(&mut self, adam: Adam) {
        self.network.step(adam);
        let auxiliary_adam = adam.with_hyperparameters(AUXILIARY_PEAK_RATE, AUXILIARY_WEIGHT_DECAY);
        self.auxiliary.parameters_mut().into_iter().for_each(|parameter| parameter.step(auxiliary_adam));
        self.accumulated_mention_count = 0;
    }

    fn is_batch_complete(&self) -> bool {
        self.accumulated_mention_count >= BATCH_MENTION_COUNT
    }
}

impl Resumable for JointModel<'_> {
    fn get_parameters(&mut self) -> Vec<&mut Parameter> {
        self.network.parameters_mut().into_iter().chain(self.auxiliary.parameters_mut()).collect()
    }
}

/// Returns the mention features and the link features that reach the minimum document frequency in `examples`.
pub(super) fn find_frequent_features(config: &TrainingConfig, examples: &[TrainingDocument]) -> [Vec<u64>; 2] {
    // For each feature, its document frequency and the last document that contained it.
    let mut frequencies: [FxHashMap<u64, (u32, usize)>; 2] = Default::default();
    for (document_index, example) in (1..).zip(examples) {
        let mut count = |kind: usize, features: &[u64]| {
            for &feature in features {
                let (document_count, latest) = frequencies[kind].entry(feature).or_default();
                *document_count += u32::from(std::mem::replace(latest, document_index) != document_index);
            }
        };
        let mut state = ResolutionState::new(&example.markables, config.architecture);
        let mut pair_features = Vec::new();
        for mention in 0..example.markables.all.len() {
            pair_features.clear();
            state.visit_candidates(|_| true, |_, features| pair_features.extend_from_slice(features));
            let correctness = example.labels.label_options(&state);
            if !correctness.is_empty() {
                count(0, state.extract_mention_features(mention));
                count(1, &pair_features);
            }
            state.commit_option(correctness.iter().position(|&correctness| correctness == Some(true)).unwrap_or(0));
        }
    }
    let min_count = config.min_document_frequency.min(examples.len().div_ceil(10) as u32);
    frequencies.map(|frequencies| {
        frequencies
            .into_iter()
            .filter(|(_, (document_count, _))| *document_count >= min_count)
            .map(|(feature, _)| feature)
            .collect()
    })
}

#[cfg(test)]
mod tests {
    use super::super::activations::EncoderActivations;
    use super::super::tests::{create_object_story, list_training_configs, to_annotated};
    use super::*;
    use crate::learn::neural::check_gradients;

    #[test]
    fn gradients_match_central_differences_for_every_objective() {
        let story = create_object_story(0);
        let examples = TrainingDocument::from_documents(&[to_annotated(&story)]).unwrap();
        for config in list_training_configs() {
            let config = TrainingConfig { dropout: 0.2, ..config };
            let mut network = TrainableNetwork::new(
                &config,
                find_frequent_features(&config, &examples),
                &mut SeededRng::seed_from_u64(4),
            );
            // Wide margins prevent a perturbation from changing the selected options, which are not differentiable.
            network.parameters_mut()[..2].iter_mut().for_each(|vectors| vectors.value *= 8.0);
            println!("{config:?}");
            check_gradients(&mut network, TrainableNetwork::parameters_mut, |network| {
                network.accumulate_gradients(
                    &examples[0],
                    &mut EncoderActivations::default(),
                    config.objective,
                    &mut SeededRng::seed_from_u64(1),
                )
            });
        }
    }
}
