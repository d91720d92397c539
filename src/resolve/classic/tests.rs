use proptest::prelude::*;

use crate::analyse::english::phrases::test_fixtures::parse_bracketed_trees;
use crate::resolve::{Explanation, Filter, NAMES, Resolver, by_name};

/// Returns the text of the antecedent that `resolver` selects for the last pronoun of `trees`, or an empty string.
pub(in crate::resolve) fn get_antecedent_text(resolver: &dyn Resolver, trees: &str) -> String {
    let document = parse_bracketed_trees(trees);
    let last = resolver.explain(&document).unwrap().pop().unwrap();
    last.antecedent.map_or("", |span| document.slice(span)).to_owned()
}

fn resolve_last_pronoun(name: &str, trees: &str) -> String {
    get_antecedent_text(&*by_name(name, 0).unwrap(), trees)
}

fn explain_trees(name: &str, trees: &str) -> Vec<Explanation> {
    by_name(name, 0).unwrap().explain(&parse_bracketed_trees(trees)).unwrap()
}

#[test]
fn recent_selects_nearest_agreeing_phrase() {
    let trees = "nsubj(Tom) gave iobj(Bill) obj(books/NNS) obl(case(for) Mary) | nsubj(he) left";
    assert_eq!(resolve_last_pronoun("recent", trees), "Bill");
    let rejections: Vec<_> =
        explain_trees("recent", trees)[0].candidates.iter().map(|candidate| candidate.rejected).collect();
    assert_eq!(rejections, [None, Some(Filter::Number), Some(Filter::Gender)]);
}

#[test]
fn random_with_fixed_seed_selects_agreeing_phrase_deterministically() {
    let trees = "nsubj(Tom) gave iobj(Bill) obj(books/NNS) | nsubj(he) left";
    let sample = |seed| get_antecedent_text(&*by_name("random", seed).unwrap(), trees);
    assert_eq!(sample(7), sample(7));
    let samples: std::collections::BTreeSet<_> = (0..20).map(sample).collect();
    assert_eq!(Vec::from_iter(samples), ["Bill", "Tom"]);
}

#[test]
fn agreement_after_linked_pronoun_uses_its_gender() {
    let trees = "nsubj(Tom) saw obj(det(the) doctor) | nsubj(she) smiled | nsubj(he) left";
    assert_eq!(resolve_last_pronoun("recent", trees), "Tom");
}

#[test]
fn binding_rejects_coarguments_of_non_reflexive_pronoun() {
    for (sentence, expected) in [
        ("nsubj(Mary) likes obj(her)", "Susan"),
        ("nsubj(Mary) sat obl(case(near) her)", "Susan"),
        ("nsubj(Mary) wants xcomp(mark(to) see obj(her))", "Susan"),
        ("nsubj(nmod:poss(Mary case('s)) portrait nmod(case(of) her)) fell", "Susan"),
        ("nsubj(Mary) likes obj(herself)", "Mary"),
        ("nsubj(Mary) likes obj(nmod:poss(her) dog)", "Mary"),
        ("nsubj(Mary) says ccomp(nsubj(Tom) likes obj(her))", "Mary"),
        ("nsubj(Mary) asked iobj(Alice) xcomp(mark(to) help obj(herself))", "Alice"),
    ] {
        for name in ["rap", "hobbs"] {
            assert_eq!(
                resolve_last_pronoun(name, &format!("nsubj(Susan) came | {sentence}")),
                expected,
                "{name}: {sentence}"
            );
        }
    }
}

#[test]
fn binding_rejects_chain_members_of_coargument() {
    assert_eq!(resolve_last_pronoun("rap", "nsubj(Tom) met obj(Bill) | nsubj(he) thanked obj(him)"), "Bill");
}

/// Hobbs's example, in which the search reaches the date, the castle and then the residence.
#[test]
fn hobbs_on_paper_example_follows_published_search_order() {
    let trees = "nsubj(det(the) castle nmod(case(in) Camelot:place)) remained \
        obj(det(the) residence nmod(case(of) det(the) king)) \
        obl(case(until) 536:time/CD acl:relcl(advmod(when) nsubj(he) moved obj(it) obl(case(to) London:place)))";
    let document = parse_bracketed_trees(trees);
    let explanation = explain_trees("hobbs", trees).pop().unwrap();
    // The paper rejects the castle only by the world knowledge that castles do not move.
    assert_eq!(document.slice(explanation.antecedent.unwrap()), "the castle in Camelot");
    let without_castle = trees.replace("det(the) castle", "det(the) castles/NNS");
    assert_eq!(resolve_last_pronoun("hobbs", &without_castle), "the residence of the king");
}

#[test]
fn hobbs_across_sentences_searches_nearest_sentence_breadth_first() {
    assert_eq!(
        resolve_last_pronoun("hobbs", "nsubj(dogs/NNS nmod(case(of) Tom)) bit obj(Bill) | nsubj(he) left"),
        "Bill"
    );
    assert_eq!(resolve_last_pronoun("hobbs", "nsubj(Tom) met obj(Bill) | nsubj(he) left"), "Tom");
    assert_eq!(resolve_last_pronoun("hobbs", "nsubj(Tom) came | nsubj(we) met obj(Bill) | nsubj(he) left"), "Bill");
}

#[test]
fn hobbs_without_left_candidate_searches_right_of_path() {
    let trees = "advcl(mark(when) nsubj(he) came) nsubj(Tom) smiled";
    assert_eq!(resolve_last_pronoun("hobbs", trees), "Tom");
    assert_eq!(explain_trees("hobbs", trees)[0].rule, Some("step 8: right of the path"));
}

/// Jurafsky and Martin's worked example: John has 310, the car 280 and the dealership 230, all then halved.
#[test]
fn rap_on_textbook_example_returns_published_salience_scores() {
    let trees = "nsubj(John) saw obj(det(a) Integra:object) obl(punct(,/,) case(at) det(the) dealership) | \
        nsubj(he) showed obj(it) obl(case(to) Bob) | nsubj(he) bought obj(it)";
    let scores = |pronoun: usize| -> Vec<f32> {
        let candidates = explain_trees("rap", trees).swap_remove(pronoun).candidates;
        candidates.iter().filter(|candidate| candidate.rejected.is_none()).map(|candidate| candidate.score()).collect()
    };
    assert_eq!(scores(0), [155.0 + 35.0]);
    assert_eq!(scores(1), [140.0 + 35.0, 90.0]);
    assert_eq!(scores(2), [232.5 + 35.0, 232.5 + 35.0, 135.0]);
}

#[test]
fn kennedy_boguraev_with_possessor_ranks_it_higher_than_rap() {
    let trees = "nsubj(we) saw obj(nmod:poss(Tom case('s)) portrait nmod(case(of) Bill)) | nsubj(he) left";
    assert_eq!(resolve_last_pronoun("kennedy-boguraev", trees), "Tom 's");
    assert_eq!(resolve_last_pronoun("rap", trees), "Bill");
}

#[test]
fn cogniac_applies_first_matching_rule() {
    for (rule, expected, trees) in [
        ("unique in discourse", "Tom", "nsubj(Tom) came | nsubj(we) ate | nsubj(we) sang | nsubj(he) left"),
        ("reflexive", "Bill", "nsubj(Tom) told iobj(Bill) obl(case(about) himself)"),
        ("unique in current and prior", "Bill", "nsubj(Tom) came | nsubj(Bill) ate | nsubj(he) left"),
        (
            "possessive",
            "his",
            "nsubj(Tom) lost obj(nmod:poss(his) hat) obl(case(to) Bill) | nsubj(nmod:poss(his) hat) tore",
        ),
        ("unique in current", "Bill", "nsubj(Tom) came | nsubj(Bill) said ccomp(nsubj(he) ate)"),
        ("unique subject", "Tom", "nsubj(Tom) met obj(Bill) | nsubj(he) left"),
    ] {
        assert_eq!(explain_trees("cogniac", trees).pop().unwrap().rule, Some(rule));
        assert_eq!(resolve_last_pronoun("cogniac", trees), expected);
    }
}

#[test]
fn cogniac_without_matching_rule_returns_no_antecedent() {
    assert_eq!(resolve_last_pronoun("cogniac", "nsubj(Tom) met obj(Bill) | nsubj(we) saw obj(him)"), "");
}

#[test]
fn explain_with_many_consecutive_pronouns_bounds_candidate_count() {
    let document = parse_bracketed_trees(&format!("nsubj(Tom) ran{}", " | nsubj(he) ran".repeat(1000)));
    for name in NAMES[1..].iter().take_while(|&&name| name != "e2e") {
        let explanations = by_name(name, 0).unwrap().explain(&document).unwrap();
        assert_eq!(explanations.len(), 1000);
        assert!(explanations.iter().all(|explanation| explanation.candidates.len() <= 100), "{name}");
    }
}

fn generate_tree() -> impl Strategy<Value = String> {
    let word = || {
        prop::sample::select(&[
            "he", "her", "it", "they", "its", "himself", "Tom", "Mary", "dog/NN", "cats/NNS", "saw/VB",
        ])
    };
    let relation = || {
        prop::sample::select(&[
            "nsubj",
            "obj",
            "obl",
            "nmod",
            "nmod:poss",
            "conj",
            "acl",
            "xcomp",
            "cop",
            "appos",
            "punct",
            "flat",
        ])
    };
    word().prop_map(str::to_owned).prop_recursive(4, 24, 3, move |tree| {
        let dependents = || {
            prop::collection::vec(
                (relation(), tree.clone()).prop_map(|(relation, tree)| format!("{relation}({tree})")),
                0..3,
            )
        };
        (dependents(), word(), dependents())
            .prop_map(|(left, word, right)| format!("{} {word} {}", left.join(" "), right.join(" ")))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn resolve_on_arbitrary_trees_matches_explained_links(trees in prop::collection::vec(generate_tree(), 1..4)) {
        let document = parse_bracketed_trees(&trees.join(" | "));
        // The learned resolvers link more than pronouns.
        for name in NAMES.iter().take_while(|&&name| name != "pair") {
            let resolver = by_name(name, 0).unwrap();
            let chains = resolver.resolve(&document).unwrap();
            let find_chain = |span| chains.iter().position(|chain| chain.iter().any(|mention| mention.span == span));
            let explanations = resolver.explain(&document).unwrap();
            let links: Vec<_> = explanations.iter().filter_map(|link| Some((link.pronoun, link.antecedent?))).collect();
            prop_assert_eq!(links.len(), chains.iter().map(|chain| chain.len() - 1).sum::<usize>());
            for (pronoun, antecedent) in links {
                prop_assert!(find_chain(pronoun).is_some() && find_chain(pronoun) == find_chain(antecedent));
            }
        }
    }
}
