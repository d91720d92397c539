//! Joint training of a head and the network of `fast`, on encoder output that is computed once and cached.

use std::path::Path;

use rand::SeedableRng;

use super::super::Architecture;
use super::super::markable::Markables;
use super::super::train::{AnnotatedDocument, TrainingConfig, TrainingDocument, calibrate, fit_network};
use super::NeuralWeights;
use super::encoder_output::{EncoderOutput, EncodingPlan};
use super::head::{HeadDimensions, TrainableHead};
use crate::learn::encoder::{Encoder, Precision};
use crate::learn::{Model, SeededRng};
use crate::parallel::map_in_order;
use crate::resolve::pretrained::EncoderSpec;
use crate::{Context, Error, Result};

/// The training configuration of a resolver on a frozen encoder.
#[derive(Clone, Debug)]
pub(crate) struct NeuralTrainingConfig {
    /// The name of a built-in encoder, or a directory with `config.json`, `model.safetensors` and `tokenizer.json`.
    pub encoder: String,
    /// The number of encoder layers to run.
    pub layer_count: usize,
    /// The configuration of the network that receives the head's activations.
    pub network: TrainingConfig,
}

impl NeuralTrainingConfig {
    /// Returns the configuration of the built-in resolver `name`, if there is one.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let (encoder, layer_count) = match name {
            "neural" => ("roberta-base", 8),
            "neural-quick" => ("distilroberta-base", 4),
            _ => return None,
        };
        let network = TrainingConfig {
            embedding_dim: 32,
            min_document_frequency: 40,
            dropout: 0.55,
            ..TrainingConfig::new(Architecture::Fast)
        };
        Some(Self { encoder: encoder.to_owned(), layer_count, network })
    }

    /// Trains on `documents`, and fits the null antecedent bias and the calibration on `held_out`. Encoder output and
    /// checkpoints are saved in the cache directory of `context`.
    pub(crate) fn train(
        &self,
        context: &Context,
        documents: &[AnnotatedDocument],
        held_out: &[AnnotatedDocument],
    ) -> Result<NeuralWeights> {
        self.network.validate()?;
        if self.layer_count == 0 {
            return Err(Error::Usage("the encoder's layer count must be at least 1, found 0".to_owned()));
        }
        let (examples, mut held_out) =
            (TrainingDocument::from_documents(documents)?, TrainingDocument::from_documents(held_out)?);
        let (pretrained, encoder) =
            EncoderSpec::load_for_training(context, &self.encoder, self.layer_count, Precision::Int8)?;
        let cache = context.store_options.cache_directory.as_deref();
        let progress =
            context.start_progress(&format!("encoding with {}", self.encoder), examples.len() + held_out.len());
        let encode = |example: &TrainingDocument| {
            progress.advance(1).and_then(|()| encode_with_cache(&encoder, &example.markables, cache))
        };
        let (encoder_outputs, held_out_outputs) = (map_in_order(&examples, encode)?, map_in_order(&held_out, encode)?);
        drop(progress);

        let shape = HeadDimensions::new(&encoder, &self.network);
        let mut trainable_head =
            TrainableHead::new(shape, &encoder_outputs, &mut SeededRng::seed_from_u64(!self.network.seed));
        let checkpoint_key = Some(format!("{pretrained:?} {shape:?}"));
        let mut network = fit_network(context, &self.network, &examples, &mut trainable_head, checkpoint_key)?;
        let head = trainable_head.quantise_weights();
        for (example, encoder_output) in held_out.iter_mut().zip(held_out_outputs) {
            example.activations = head.compute_activations([encoder_output].into_iter());
        }
        calibrate(&mut network, &held_out);
        Ok(NeuralWeights { pretrained, head, network })
    }
}

/// Returns the encoder output for all `markables`, from `cache` if it has an entry with at least as many layers.
pub(super) fn encode_with_cache(
    encoder: &Encoder,
    markables: &Markables,
    cache: Option<&Path>,
) -> Result<EncoderOutput> {
    let plan = EncodingPlan::new(encoder, markables)?;
    let path = cache.map(|cache| cache.join(format!("readings/{:016x}.bin", plan.compute_digest())));
    let cached = path.as_ref().and_then(|path| EncoderOutput::load(path).ok());
    if let Some(encoder_output) = cached.filter(|encoder_output| encoder_output.vectors.len() >= encoder.layer_count())
    {
        return Ok(encoder_output);
    }
    let mut encoder_output = EncoderOutput::default();
    (0..plan.window_count()).for_each(|window| encoder_output.append(plan.encode_window(window)));
    path.map_or(Ok(()), |path| encoder_output.save(&path))?;
    Ok(encoder_output)
}
