//! Training the end-to-end model.

use rand::SeedableRng;

use super::network::{GoldSpans, SpanRankingNetwork};
use super::passage::Passage;
use super::{AblatableComponents, E2eWeights, SPANS_PER_WORD};
use crate::learn::SeededRng;
use crate::learn::encoder::Precision;
use crate::learn::neural::{
    Adam, Checkpoint, PackedParameter, Parameter, Resumable, ResumableRun, Trainable, TrainingLoop,
};
use crate::parallel::map_in_order;
use crate::resolve::TrainingTexts;
use crate::resolve::learned::AnnotatedDocument;
use crate::resolve::pretrained::EncoderSpec;
use crate::{Context, Error, Result};

const PEAK_RATE: f32 = 0.004;
const WEIGHT_DECAY: f32 = 0.05;

/// The training configuration of an end-to-end resolver. The default is that of the built-in model.
#[derive(Clone, Debug)]
pub(crate) struct E2eTrainingConfig {
    /// The name or directory of the encoder that provides the word embeddings.
    pub encoder: String,
    /// The enabled components.
    pub parts: AblatableComponents,
    /// The number of models in the ensemble.
    pub ensemble_size: usize,
    /// The number of passes over the documents.
    pub epochs: usize,
    /// The seed of the first model. Model `i` uses `seed + i`.
    pub seed: u64,
}

impl Default for E2eTrainingConfig {
    fn default() -> Self {
        let parts = AblatableComponents { attention: true, characters: true, features: true };
        Self { encoder: "all-minilm-l6-v2".to_owned(), parts, ensemble_size: 3, epochs: 12, seed: 0 }
    }
}

impl E2eTrainingConfig {
    /// Trains on `documents`, keeping checkpoints in the cache directory of `context`.
    pub(crate) fn train(&self, context: &Context, documents: &[AnnotatedDocument]) -> Result<E2eWeights> {
        let (pretrained, encoder) = EncoderSpec::load_for_training(context, &self.encoder, 0, Precision::Fp32)?;
        let mut examples = Vec::new();
        for annotated in documents {
            for passage in Passage::split_document(annotated.document, &encoder) {
                let passage = passage?;
                examples.push((collect_gold_spans(annotated, &passage)?, passage));
            }
        }
        if self.ensemble_size == 0 {
            return Err(Error::Usage("--members must be at least 1, but is 0".to_owned()));
        }
        if examples.iter().all(|(gold, _)| gold.is_empty()) {
            return Err(Error::Data("there are no mentions to train on".to_owned()));
        }
        let data: Vec<u64> = documents.iter().map(AnnotatedDocument::compute_digest).collect();
        let progress = context.start_progress("training e2e", self.ensemble_size * self.epochs);
        let training = TrainingLoop { peak_rate: PEAK_RATE, weight_decay: WEIGHT_DECAY, epoch_count: self.epochs };
        let members = map_in_order(0..self.ensemble_size, |member| {
            let seed = self.seed.wrapping_add(member as u64);
            let mut network =
                SpanRankingNetwork::new(encoder.hidden_size(), self.parts, &mut SeededRng::seed_from_u64(seed));
            let identity = (&pretrained, self.parts, self.epochs, seed, &data);
            let run =
                ResumableRun { context, checkpoint: Checkpoint::new(context, &identity), progress: &progress, seed };
            training.run_with_checkpoints(run, &mut network, &examples, |network, (gold, passage), _, rng| {
                network.accumulate_gradients(passage, gold, SPANS_PER_WORD, rng);
            })?;
            Ok(network
                .parameters_mut()
                .into_iter()
                .map(|parameter| PackedParameter::from_parameter(parameter))
                .collect())
        })?;
        let training_texts = TrainingTexts::from_documents(documents.iter().map(|annotated| annotated.document));
        Ok(E2eWeights { pretrained, embedding_dim: encoder.hidden_size(), parts: self.parts, members, training_texts })
    }
}

impl Trainable for SpanRankingNetwork {
    fn step(&mut self, adam: Adam) {
        self.parameters_mut().into_iter().for_each(|parameter| parameter.step(adam));
    }
}

impl Resumable for SpanRankingNetwork {
    fn get_parameters(&mut self) -> Vec<&mut Parameter> {
        self.parameters_mut()
    }
}

pub(super) fn collect_gold_spans(
    &AnnotatedDocument { document, gold, .. }: &AnnotatedDocument,
    passage: &Passage,
) -> Result<GoldSpans> {
    let make_error = || Error::Data(format!("document {} has no `clusters` to train on", document.id));
    let mut spans = GoldSpans::new();
    for (chain_id, chain) in gold.chains.as_ref().ok_or_else(make_error)?.linked().enumerate() {
        let tokens = chain.iter().map(|mention| document.tokens_in(mention.span));
        let first = passage.tokens.start;
        let relative_spans =
            tokens.filter(|tokens| tokens.start >= first).map(|tokens| tokens.start - first..tokens.end - first);
        spans
            .extend(relative_spans.filter(|span| passage.find_span_index(span).is_some()).map(|span| (span, chain_id)));
    }
    spans.sort_by_key(|(span, _)| (span.start, span.end));
    Ok(spans)
}
