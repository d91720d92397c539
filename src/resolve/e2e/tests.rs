//! Tests of the end-to-end model, on a toy encoder.

use ablate_encoders::create_toy_encoder;
use proptest::prelude::*;

use super::*;
use crate::analyse::analyse;
use crate::corpus::Gold;
use crate::document::Source;
use crate::learn::encoder::{Encoder, Precision};
use crate::learn::neural::check_gradients;
use crate::resolve::learned::{AnnotatedDocument, AnnotationCoverage};

fn create_story(text: &str, chains: &[&[&str]]) -> (Document, Gold) {
    let span = |words: &&str| text.find(words).map(|start| Span::new(start, start + words.len())).unwrap();
    let chains = Chains::new(chains.iter().map(|chain| chain.iter().map(span)));
    (analyse(&Source::new("story", text), Depth::Tokens).unwrap(), Gold { chains: Some(chains), ..Gold::default() })
}

fn load_toy_encoder() -> Encoder {
    Encoder::load(create_toy_encoder().path(), 0, Precision::Fp32).unwrap()
}

#[test]
fn network_gradients_match_central_differences() {
    let ((document, gold), encoder) =
        (create_story("Old Ann ran. She fell", &[&["Old Ann", "She"]]), load_toy_encoder());
    let mut passage = Passage::split_document(&document, &encoder).next().unwrap().unwrap();
    // With few spans, none of which cross, a perturbation cannot change the result of pruning.
    passage.spans = vec![0..2, 0..3, 1..2, 4..5, 4..6];
    let gold = train::collect_gold_spans(
        &AnnotatedDocument { document: &document, gold: &gold, coverage: AnnotationCoverage::Full },
        &passage,
    )
    .unwrap();
    for excluded in [&[][..], &AblatableComponents::NAMES] {
        let mut network = SpanRankingNetwork::new(
            64,
            AblatableComponents::from_excluded_names(excluded).unwrap(),
            &mut SeededRng::seed_from_u64(2),
        );
        check_gradients(&mut network, SpanRankingNetwork::parameters_mut, |network| {
            network.accumulate_gradients(&passage, &gold, 1.0, &mut SeededRng::seed_from_u64(1))
        });
    }
}

#[test]
fn e2e_overfits_one_document_and_survives_serialisation() {
    let text = "Old Ann sold the red farm in May. She had owned it for years. Tom thanked her for his job.";
    let (document, gold) = create_story(text, &[&["Old Ann", "She", "her"], &["the red farm", "it"], &["Tom", "his"]]);
    let directory = create_toy_encoder();
    let config = E2eTrainingConfig {
        encoder: directory.path().display().to_string(),
        ensemble_size: 2,
        epochs: 150,
        ..E2eTrainingConfig::default()
    };
    let weights = config
        .train(
            &Default::default(),
            &[AnnotatedDocument { document: &document, gold: &gold, coverage: AnnotationCoverage::Full }],
        )
        .unwrap();
    let resolver = E2eResolver::new(&Default::default(), E2eWeights::from_bytes("model", &weights.to_bytes()).unwrap());
    assert_eq!(resolver.resolve(&document).unwrap(), gold.chains.unwrap());
    assert!(resolver.was_trained_on(&document));
    assert!(resolver.resolve(&create_story("", &[]).0).unwrap().is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn prune_spans_keeps_best_non_crossing_spans(scores in prop::collection::vec(-1.0f32..1.0, 300)) {
        let (document, _) = create_story(&"a ".repeat(25), &[]);
        let passage = Passage::split_document(&document, &load_toy_encoder()).next().unwrap().unwrap();
        let scores = &scores[..passage.spans.len()];
        let mut best: Vec<_> = passage.spans.iter().cloned().zip(scores).collect();
        best.sort_by(|lhs, rhs| rhs.1.total_cmp(lhs.1));
        let cross = |lhs: &std::ops::Range<usize>, rhs: &std::ops::Range<usize>| {
            lhs.start < rhs.start && rhs.start < lhs.end && lhs.end < rhs.end
        };
        let mut expected = Vec::new();
        for (span, _) in best {
            if expected.len() < 10 && !expected.iter().any(|kept| cross(kept, &span) || cross(&span, kept)) {
                expected.push(span);
            }
        }
        expected.sort_by_key(|span| (span.start, span.end));
        prop_assert_eq!(passage.prune_spans(scores, 0.4), expected);
    }
}
