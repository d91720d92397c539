use super::classifier::oversample_positives;
use super::lexeme::{Lexeme, LexicalRelation};
use super::roles::{SemanticRole, extract_arguments};
use super::*;
use crate::analyse::analyse;
use crate::analyse::english::phrases::test_fixtures::parse_bracketed_trees;
use crate::document::{Depth, Source};

fn find_token(document: &Document, word: &str) -> usize {
    (0..document.tokens.len()).find(|&token| document.form(token) == word).unwrap()
}

fn find_span(document: &Document, words: &str) -> Span {
    let start = document.text.find(words).unwrap();
    Span::new(start, start + words.len())
}

fn build_chains(document: &Document, chains: &[&[&str]]) -> Chains {
    Chains::new(chains.iter().map(|chain| chain.iter().map(|words| find_span(document, words))))
}

#[test]
fn compute_relation_for_noun_verb_pairs_returns_closest_relation() {
    for (noun, verb, expected) in [
        ("attack", "attack", LexicalRelation::Same),
        ("death", "die", LexicalRelation::Derived),
        ("purchase", "buy", LexicalRelation::Synonym),
        ("arrival", "walk", LexicalRelation::Class),
        ("arrival", "think", LexicalRelation::None),
    ] {
        assert_eq!(Lexeme::new(noun).compute_relation(&Lexeme::new(verb)), expected, "{noun} {verb}");
    }
}

#[test]
fn extract_arguments_for_passive_and_nominalisation_returns_same_roles() {
    let circumstances = "(case(on) Monday:time) @(case(in) Iraq:place)";
    for (trees, event) in [
        (
            format!("nsubj:pass(Mosul) aux:pass(was) attacked obl:agent(case(by) rebels) obl{circumstances}")
                .replace('@', "obl"),
            "attacked",
        ),
        (
            format!("attack/NN nmod(case(of) Mosul) nmod(case(by) rebels) nmod{circumstances}").replace('@', "nmod"),
            "attack",
        ),
    ] {
        let document = parse_bracketed_trees(&trees);
        let actual = extract_arguments(&document, find_token(&document, event));
        let actual: Vec<_> = actual.iter().map(|argument| (argument.role, document.form(argument.head))).collect();
        assert_eq!(
            actual,
            [
                (SemanticRole::Patient, "Mosul"),
                (SemanticRole::Agent, "rebels"),
                (SemanticRole::Time, "Monday"),
                (SemanticRole::Location, "Iraq")
            ]
        );
    }
}

#[test]
fn build_instances_with_each_filter_removes_matching_candidates() {
    let document = parse_bracketed_trees(
        "nsubj(war) began | nsubj(rebels) raided=raid | nsubj(dogs) barked | nsubj(Ann:person) wept | nsubj(rain) fell \
         | nsubj(Ann:person) filmed obj(det(the) raid) obl(case(with) det(a) camera)",
    );
    let candidates = |word, filters| -> Vec<&str> {
        let instances = build_instances(&document, [document.tokens.len() - word], filters);
        instances.iter().flat_map(|instance| &instance.candidates).map(|verb| document.form(verb.head)).collect()
    };
    let (ann, raid, camera) = (7, 4, 1);
    let no_filters = EventFilters { centring: false, entities: false, other_nouns: false };
    assert_eq!(candidates(raid, no_filters), ["filmed", "fell", "wept", "barked", "raided", "began"]);
    assert_eq!(candidates(raid, EventFilters::ALL), ["filmed", "fell", "wept", "raided", "began"]);
    assert!(
        !candidates(ann, no_filters).is_empty()
            && candidates(ann, EventFilters { entities: true, ..no_filters }).is_empty()
    );
    assert!(
        !candidates(camera, EventFilters { entities: true, ..no_filters }).is_empty()
            && candidates(camera, EventFilters::ALL).is_empty()
    );
}

#[test]
fn event_key_includes_only_mentions_after_verb_in_chain() {
    let document = parse_bracketed_trees(
        "nsubj(plans) grew | nsubj(rebels) struck | nsubj(det(the) raid) failed | nsubj(they) fled",
    );
    let key = EventKey::new(
        &document,
        &build_chains(&document, &[&["plans", "struck", "the raid"], &["rebels", "they"]]),
        &[],
    );
    let raid = find_token(&document, "raid");
    assert_eq!(key.iter_anaphors().collect::<Vec<_>>(), [raid]);
    assert!(
        key.is_correct(raid, find_token(&document, "struck")) && !key.is_correct(raid, find_token(&document, "grew"))
    );
}

#[test]
fn oversample_positives_reaches_ratio_and_keeps_original_examples() {
    let chain: Vec<(usize, bool)> = (0..24).map(|item| (item, item < 2)).collect();
    for (ratio, copies) in [(1.1, 18), (5.5, 2), (20.0, 0)] {
        let mut chains = vec![chain.clone()];
        oversample_positives(&mut chains, ratio);
        assert_eq!(chains[0], chain);
        assert_eq!(chains[1..].concat(), (0..copies).map(|copy| (copy % 2, true)).collect::<Vec<_>>());
    }
}

#[test]
fn add_links_merges_noun_chain_and_detaches_pronoun() {
    let document = parse_bracketed_trees(
        "nsubj(det(a) bomb) exploded | nsubj(it) shocked obj(us) | nsubj(det(the) device) cop(was) small/JJ \
         | nsubj(det(the) blast) echoed | nsubj(det(that) noise) faded",
    );
    let base = build_chains(&document, &[&["a bomb", "it", "the device"], &["the blast", "that noise"]]);
    let links = ["it", "blast"].map(|word| (find_token(&document, word), find_token(&document, "exploded")));
    let expected =
        build_chains(&document, &[&["a bomb", "the device"], &["exploded", "it", "the blast", "that noise"]]);
    assert_eq!(add_links(&document, &base, &links), expected);
    assert_eq!(add_links(&document, &base, &[]), base);
}

#[test]
fn train_with_each_algorithm_selects_related_verb_over_nearer_one() {
    let make_example = |word: &str| {
        let trees =
            format!("nsubj(we) left | nsubj(they) {word}ed={word} | nsubj(she) slept | nsubj(det(the) {word}) ended");
        let document = parse_bracketed_trees(&trees);
        let key =
            EventKey::new(&document, &build_chains(&document, &[&[&format!("{word}ed"), &format!("the {word}")]]), &[]);
        (
            build_instances(&document, key.iter_anaphors(), EventFilters { centring: false, ..EventFilters::ALL })
                .remove(0),
            key,
        )
    };
    let examples = ["attack", "arrest", "crash", "march", "protest", "repair", "search", "visit"].map(make_example);
    let (train, (unseen, _)) =
        (examples.iter().map(|(instance, key)| (instance, key)).collect::<Vec<_>>(), make_example("raid"));
    for &learner in EventAlgorithm::ALL {
        let config = EventTrainingConfig { learner, ..EventTrainingConfig::new_for_given_anaphors(0) };
        let scores = config.train_single_candidate(&train).unwrap().score_candidates(&unseen);
        let choices = [
            VerbChoice::from_scores(&scores),
            config.train_twin_candidate(&train).unwrap().select_candidate(&unseen, &scores),
        ];
        assert_eq!(choices.map(|choice| choice.candidate), [1, 1], "{learner}");
    }
}

#[test]
fn built_in_model_adds_event_link_to_base_resolver_chains() {
    let text = "Police arrested the mayor on Monday. The arrest shocked his family.";
    let document = analyse(&Source::new("news", text), Depth::Trees).unwrap();
    let resolve = |name| crate::resolve::by_name(name, 0).unwrap().resolve(&document).unwrap();
    assert_eq!(resolve("events"), build_chains(&document, &[&["arrested", "The arrest"]]));
    assert_eq!(resolve("rap+events"), build_chains(&document, &[&["arrested", "The arrest"], &["the mayor", "his"]]));
}
