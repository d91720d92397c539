//! Tests of training on a corpus with one simple rule, and of the built-in models on simple inputs.

use rand::seq::IndexedRandom;
use strum::VariantNames;

use super::*;
use crate::analyse::english::phrases::test_fixtures::parse_bracketed_trees;
use crate::analyse::{analyse, analyse_records};
use crate::corpus::{Gold, Store};
use crate::document::{Depth, Source};
use crate::score::{Counts, GapCounts, PronounCounts};

/// Returns a document in which *it* always refers to the preceding object, unlike in typical real text.
pub(super) fn create_object_story(number: usize) -> (Document, Gold) {
    let nouns = ["box", "cup", "lamp", "door", "rock", "book", "cart", "bell", "rope", "drum", "coin", "fork", "vase"];
    let noun = |index: usize| nouns[(number + index) % nouns.len()];
    let episodes = (0..3).map(|index| {
        let [subject, object, tool] = [0, 1, 2].map(|role| format!("det(the) {}", noun(3 * index + role)));
        format!(
            "nsubj({subject}) hit obj({object}) obl(case(with/IN) {tool}) | nsubj(it) fell | nsubj({subject}) broke"
        )
    });
    let document = parse_bracketed_trees(&episodes.collect::<Vec<_>>().join(" | "));
    let span = |index: usize, tokens: std::ops::Range<usize>| {
        document.span_of(13 * index + tokens.start..13 * index + tokens.end)
    };
    let chains = Chains::new(
        (0..3).flat_map(|index| [[0..2, 10..12], [3..5, 8..9]].map(|chain| chain.map(|tokens| span(index, tokens)))),
    );
    (document, Gold { chains: Some(chains), ..Gold::default() })
}

pub(super) fn to_annotated((document, gold): &(Document, Gold)) -> AnnotatedDocument<'_> {
    AnnotatedDocument { document, gold, coverage: AnnotationCoverage::Full }
}

/// Returns a configuration for each valid combination of architecture and objective.
pub(super) fn list_training_configs() -> impl Iterator<Item = TrainingConfig> {
    let objectives = |architecture: &&str| {
        let config = TrainingConfig::new(architecture.parse().unwrap());
        Objective::VARIANTS.iter().map(move |objective| {
            let mut config = config;
            config.objective = objective.parse().unwrap();
            config
        })
    };
    Architecture::VARIANTS.iter().flat_map(objectives).filter(|config| config.validate().is_ok())
}

#[test]
fn ranking_models_learn_rule_and_survive_serialisation() {
    let stories: Vec<_> = (0..13).map(create_object_story).collect();
    let annotated: Vec<_> = stories.iter().map(to_annotated).collect();
    let (unseen, key) = (&stories[12].0, stories[12].1.chains.as_ref().unwrap());
    for mut config in list_training_configs().filter(|config| config.architecture != Architecture::Pair) {
        config.epochs = 40;
        let weights = train_resolver(&Default::default(), &config, &annotated[..10], &annotated[10..12]).unwrap();
        let stored = LearnedResolver::from(ResolverWeights::from_bytes("model", &weights.to_bytes()).unwrap());
        let predicted = stored.resolve(unseen).unwrap();
        assert_eq!(predicted, LearnedResolver::from(weights).resolve(unseen).unwrap(), "{config:?}");
        assert_eq!(Counts::of(key, &predicted).conll(), 1.0, "{config:?}");
        // The stories share most of their sentences, so `unseen` is a near duplicate of the training texts.
        let unrelated = parse_bracketed_trees("nsubj(det(the) committee) postponed obj(det(the) referendum)");
        assert!(stored.was_trained_on(&stories[0].0) && !stored.was_trained_on(&unrelated));
    }
}

/// Trains `pair` on `stories`, and returns it after a round trip through a file.
fn train_and_reload_pair(stories: &[(Document, Gold)], epochs: usize, linking: LinkingStrategy) -> LearnedResolver {
    let annotated: Vec<_> = stories.iter().map(to_annotated).collect();
    let weights = train_resolver(
        &Default::default(),
        &TrainingConfig { epochs, ..TrainingConfig::new(Architecture::Pair) },
        &annotated,
        &[],
    )
    .unwrap();
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("pair.bin");
    weights.save(&path).unwrap();
    let [original, reloaded] =
        [LearnedResolver::from(weights), LearnedResolver::from(ResolverWeights::load(&path).unwrap())]
            .map(|resolver| LearnedResolver { linking, ..resolver });
    assert_eq!(reloaded.resolve(&stories[0].0).unwrap(), original.resolve(&stories[0].0).unwrap());
    assert!(reloaded.was_trained_on(&stories[0].0));
    reloaded
}

/// Soon et al.'s training pairs end at an anaphor's antecedent. Here no noun subject is ever a negative example, so
/// `pair` also links other mentions to subjects, and only its recall is checked. The next test checks its precision.
#[test]
fn pair_learns_the_closest_antecedent_of_every_anaphor() {
    let stories: Vec<_> = (0..13).map(create_object_story).collect();
    let count_correct_links = |epochs| {
        let resolver = train_and_reload_pair(&stories[..10], epochs, LinkingStrategy::ClosestFirst);
        let links = resolver.evaluate_links(&stories[12].0, stories[12].1.chains.as_ref().unwrap());
        links.iter().filter(|(_, is_correct)| *is_correct).count()
    };
    assert!(count_correct_links(0) < 6);
    assert_eq!(count_correct_links(40), 6);
}

/// Returns a document of random subjects and objects, in which exactly the mentions with the same noun corefer.
fn create_repeated_noun_story(seed: u64) -> (Document, Gold) {
    let nouns = ["box", "cup", "lamp", "door", "rock", "book", "cart", "bell", "rope", "drum"];
    let mut rng = crate::learn::create_keyed_rng("repeated nouns", seed);
    let sentences: Vec<[&str; 2]> = (0..8).map(|_| nouns.sample_array(&mut rng).unwrap()).collect();
    let format_sentence =
        |[subject, object]: &[&str; 2]| format!("nsubj(det(the) {subject}) hit obj(det(the) {object})");
    let document = parse_bracketed_trees(&sentences.iter().map(format_sentence).collect::<Vec<_>>().join(" | "));
    let starts = (0..sentences.len()).flat_map(|sentence| [5 * sentence, 5 * sentence + 3]);
    let chains = nouns.map(|noun| {
        let matching = starts.clone().filter(|start| document.form(start + 1) == noun);
        matching.map(|start| document.span_of(start..start + 2)).collect::<Vec<_>>()
    });
    let chains = Chains::new(chains.into_iter().filter(|chain| chain.len() > 1));
    (document, Gold { chains: Some(chains), ..Gold::default() })
}

#[test]
fn pair_with_negative_examples_of_every_role_has_full_precision_and_recall() {
    let stories: Vec<_> = (0..13).map(create_repeated_noun_story).collect();
    for linking in [LinkingStrategy::ClosestFirst, LinkingStrategy::BestFirst] {
        let [untrained, trained] = [0, 40].map(|epochs| train_and_reload_pair(&stories[..10], epochs, linking));
        for (unseen, gold) in &stories[10..] {
            let key = gold.chains.as_ref().unwrap();
            let has_wrong_link = |resolver: &LearnedResolver| {
                resolver.evaluate_links(unseen, key).iter().any(|(_, is_correct)| !is_correct)
            };
            assert!(has_wrong_link(&untrained) && !has_wrong_link(&trained), "{linking}");
            assert_eq!(Counts::of(key, &trained.resolve(unseen).unwrap()).conll(), 1.0, "{linking}");
            assert!(!trained.was_trained_on(unseen));
        }
    }
}

fn resolve_to_strings(resolver: &str, text: &str) -> Vec<String> {
    let document = analyse(&Source::new("text", text), Depth::Trees).unwrap();
    let chains = crate::resolve::by_name(resolver, 0).unwrap().resolve(&document).unwrap();
    chains
        .iter()
        .map(|chain| chain.iter().map(|mention| document.slice(mention.span)).collect::<Vec<_>>().join(" = "))
        .collect()
}

pub(super) const NEWS: &str =
    "Anna Weber sold the farm in May. She had owned it for years. Peter Holt thanked Weber for his new job.";

#[test]
fn built_in_models_link_names_and_pronouns() {
    assert_eq!(resolve_to_strings("fast", NEWS), ["Anna Weber = She = Weber", "the farm = it", "Peter Holt = his"]);
    for architecture in Architecture::VARIANTS {
        assert!(resolve_to_strings(architecture, NEWS)[0].starts_with("Anna Weber = She"), "{architecture}");
        assert!(resolve_to_strings(architecture, "").is_empty());
    }
}

#[test]
fn fast_links_first_person_in_quotation_to_speaker() {
    let text = "Peter Holt met Sara Lind at noon. \"I have lost my keys,\" Lind said. \"I found them,\" Holt replied.";
    assert_eq!(resolve_to_strings("fast", text)[..2], ["Peter Holt = I = Holt", "Sara Lind = I = my = Lind"]);
    // A surname that is also a common noun needs a pronoun to show that it is a person's.
    let text =
        "Tom Price met Sara Lind at his gate. \"I have lost my keys,\" Lind said. \"I found them,\" Price replied.";
    assert_eq!(resolve_to_strings("fast", text)[..2], ["Tom Price = his = I = Price", "Sara Lind = I = my = Lind"]);
}

#[test]
fn threshold_option_drops_low_confidence_links() {
    let sample = Store::from_env().unwrap().load("sample").unwrap();
    let document = analyse(&sample.records[0].source, Depth::Trees).unwrap();
    let confidences = |name| -> Vec<f32> {
        let chains = crate::resolve::by_name(name, 0).unwrap().resolve(&document).unwrap();
        chains.iter().flatten().filter_map(|mention| mention.confidence).collect()
    };
    let (all, confident) = (confidences("fast"), confidences("fast:0.8"));
    assert!(!confident.is_empty() && confident.len() < all.len());
    assert_eq!(confident.len(), all.iter().filter(|&&confidence| confidence >= 0.8).count());
    for invalid_name in ["fast:2", "fast:closest-first", "pair:soon"] {
        assert!(crate::resolve::by_name(invalid_name, 0).err().unwrap().is_usage());
    }
}

#[test]
fn fast_links_repeated_name_at_long_distance() {
    let between = "The river rose in spring. Rain fell on the hills. ".repeat(400);
    let chains = resolve_to_strings("fast", &format!("Anna Weber bought a farm. {between} Anna Weber sold a horse."));
    assert_eq!(chains[0], "Anna Weber = Anna Weber");
}

#[test]
#[ignore = "needs the corpus mirror"]
fn fast_meets_accuracy_targets_on_ontogum_and_gap() {
    let resolved = |dataset| {
        let records = Store::from_mirror_env().load(dataset).unwrap().records;
        let documents = analyse_records(&Default::default(), &records, Depth::Trees).unwrap();
        let resolve = |(record, document)| {
            (LearnedResolver::load_built_in(Architecture::Fast).resolve(&document).unwrap(), record, document)
        };
        records.into_iter().zip(documents).map(resolve).collect::<Vec<_>>()
    };
    let ontogum = resolved("ontogum:test");
    let keyed = || {
        ontogum.iter().map(|(predicted, record, document)| (document, record.gold.chains.as_ref().unwrap(), predicted))
    };
    assert!(keyed().map(|(_, key, predicted)| Counts::of(key, predicted)).sum::<Counts>().conll() >= 0.58);
    let pronouns: PronounCounts =
        keyed().map(|(document, key, predicted)| PronounCounts::from_chains(document, key, predicted)).sum();
    assert!(pronouns.compute_success_rate() >= 0.72 && pronouns.compute_anchored_rate() >= 0.55, "{pronouns:?}");
    let gap = resolved("gap:test");
    let gap: GapCounts = gap
        .iter()
        .map(|(predicted, record, document)| GapCounts::from_choice(document, &record.gold.choice.unwrap(), predicted))
        .sum();
    assert!(
        gap.compute_f1() >= 0.68 && (0.93..=1.07).contains(&gap.compute_bias()),
        "{} {}",
        gap.compute_f1(),
        gap.compute_bias()
    );
}
