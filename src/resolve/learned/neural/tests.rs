//! Tests of the head and its training, on a toy encoder.

use ablate_encoders::create_toy_encoder;
use std::fs;
use std::path::Path;

use rand::SeedableRng;

use super::super::activations::AuxiliaryModule;
use super::super::tests::{create_object_story, to_annotated};
use super::super::train::{TrainableNetwork, TrainingDocument, find_frequent_features};
use super::head::{HeadDimensions, TrainableHead};
use super::*;
use crate::analyse::analyse;
use crate::document::{Depth, Source};
use crate::learn::SeededRng;
use crate::learn::encoder::Encoder;
use crate::learn::neural::{Parameter, check_gradients};
use crate::score::Counts;

fn create_config(encoder: &Path, epochs: usize) -> NeuralTrainingConfig {
    let mut config = NeuralTrainingConfig::from_name("neural").unwrap();
    (config.encoder, config.layer_count, config.network.epochs) = (encoder.display().to_string(), 2, epochs);
    config
}

#[test]
fn head_gradients_match_central_differences() {
    let (directory, story) = (create_toy_encoder(), create_object_story(0));
    let encoder = Encoder::load(directory.path(), 2, Precision::Int8).unwrap();
    let (examples, network) = (
        TrainingDocument::from_documents(&[to_annotated(&story)]).unwrap(),
        create_config(directory.path(), 1).network,
    );
    let encoder_outputs = [train::encode_with_cache(&encoder, &examples[0].markables, None).unwrap()];
    let shape = HeadDimensions::new(&encoder, &network);
    let mut rng = SeededRng::seed_from_u64(4);
    let trainable_network = TrainableNetwork::new(&network, find_frequent_features(&network, &examples), &mut rng);
    fn collect_parameters<'a>(
        (trainable_network, head): &'a mut (TrainableNetwork, TrainableHead),
    ) -> Vec<&'a mut Parameter> {
        trainable_network.parameters_mut().into_iter().chain(head.parameters_mut()).collect()
    }
    check_gradients(
        &mut (trainable_network, TrainableHead::new(shape, &encoder_outputs, &mut rng)),
        collect_parameters,
        |(trainable_network, head)| {
            let mut loss = 0.0;
            head.run_training_step(0, &mut SeededRng::seed_from_u64(1), &mut |activations, rng| {
                loss = trainable_network.accumulate_gradients(&examples[0], activations, network.objective, rng);
            });
            loss
        },
    );
}

#[test]
fn neural_overfits_one_document_and_rejects_modified_encoder() {
    let (directory, story) = (create_toy_encoder(), create_object_story(0));
    let file = create_config(directory.path(), 80)
        .train(&Default::default(), &[to_annotated(&story)], &[])
        .unwrap()
        .to_bytes();
    let resolve = || {
        NeuralResolver::new(&Default::default(), NeuralWeights::from_bytes("model", &file).unwrap()).resolve(&story.0)
    };
    assert_eq!(Counts::of(story.1.chains.as_ref().unwrap(), &resolve().unwrap()).conll(), 1.0);

    let path = directory.path().join("model.safetensors");
    let mut weights = fs::read(&path).unwrap();
    *weights.last_mut().unwrap() ^= 1;
    fs::write(path, weights).unwrap();
    assert!(resolve().unwrap_err().to_string().contains("the encoder files are corrupt"));
}

#[test]
fn fit_after_interruption_resumes_to_identical_weights() {
    /// Simulates a crashed process by panicking after the given number of training steps.
    struct InterruptingModule(usize);
    impl AuxiliaryModule for InterruptingModule {
        fn run_training_step(
            &mut self,
            document_index: usize,
            rng: &mut SeededRng,
            backpropagate: &mut dyn FnMut(&mut super::super::EncoderActivations, &mut SeededRng),
        ) {
            self.0 = self.0.checked_sub(1).expect("interrupted");
            ().run_training_step(document_index, rng, backpropagate);
        }

        fn parameters_mut(&mut self) -> Vec<&mut Parameter> {
            Vec::new()
        }
    }
    let (cache, story) = (tempfile::tempdir().unwrap(), create_object_story(0));
    let (examples, config) =
        (TrainingDocument::from_documents(&[to_annotated(&story)]).unwrap(), create_config(cache.path(), 5).network);
    let fit = |step_limit, cache: Option<&Path>| {
        let mut context = crate::Context::default();
        context.store_options.cache_directory = cache.map(Path::to_owned);
        super::super::train::fit_network(
            &context,
            &config,
            &examples,
            &mut InterruptingModule(step_limit),
            Some(String::new()),
        )
        .unwrap()
        .to_bytes()
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| fit(3, Some(cache.path())))).is_err());
    assert!(fit(2, Some(cache.path())) == fit(5, None));
}

#[test]
fn windows_encode_each_mention_once_and_attend_across_boundaries() {
    let encoder = Encoder::load(create_toy_encoder().path(), 2, Precision::Int8).unwrap();
    let text = format!("{} \u{7} {}", "\"I saw her dog,\" Anna said. It bit her. ".repeat(60), "x".repeat(5000));
    let document = analyse(&Source::new("text", text), Depth::Trees).unwrap();
    let markables = Markables::new(&document);
    assert!(EncodingPlan::new(&encoder, &markables).unwrap().window_count() > 4);
    let encoder_output = train::encode_with_cache(&encoder, &markables, None).unwrap();
    assert_eq!(encoder_output.vectors[1].len(), 64 * markables.all.len());
    let pairs = encoder_output.pairs.iter().zip(encoder_output.attention[1].chunks(4));
    let mut neighbours = pairs.filter(|([anaphor, candidate], _)| anaphor - candidate <= 2).peekable();
    assert!(neighbours.peek().is_some() && neighbours.all(|(_, attention)| attention.iter().any(|&byte| byte > 128)));
}

#[test]
#[ignore = "downloads an encoder"]
fn neural_quick_links_names_and_pronouns() {
    let document = analyse(&Source::new("text", super::super::tests::NEWS), Depth::Trees).unwrap();
    let chains =
        NeuralResolver::load_built_in(&crate::Context::from_env(), "neural-quick").unwrap().resolve(&document).unwrap();
    assert_eq!(
        chains.iter().next().unwrap().iter().map(|mention| document.slice(mention.span)).collect::<Vec<_>>(),
        ["Anna Weber", "She", "Weber"]
    );
}
