use strum::VariantNames;

use super::*;
use crate::analyse::analyse;
use crate::document::{Chains, Depth, Document, Source, Span};

const TEXT: &str = "The old baker, who lived in Leeds, sold bread. He was proud. The baker fed his cat. It rained.";

fn find_span(phrase: &str) -> Span {
    let start = TEXT.find(phrase).unwrap();
    Span::new(start, start + phrase.len())
}

fn analyse_text() -> Document {
    analyse(&Source::new("baker", TEXT), Depth::Trees).unwrap()
}

fn build_chains() -> Chains {
    let baker = ["The old baker, who lived in Leeds", "He", "The baker", "his"];
    Chains::new([baker.map(find_span).to_vec(), vec![find_span("bread")]])
}

/// Returns the bonus that `injection` adds to each sentence when mentions are scored by `score`.
fn compute_bonuses(injection: Injection, score: impl Fn(&str) -> f64) -> [f64; 4] {
    let (document, mut scores) = (analyse_text(), [0.0; 4]);
    let injected = injection.apply(&document, &build_chains(), Depth::Tokens).unwrap();
    injected.add_chain_scores(&mut scores, |tokens| score(document.slice(document.span_of(tokens))));
    scores
}

/// Returns the terms that `injection` adds in `span`: words, and chains as `#name`.
fn list_added_terms(injection: Injection, span: Span) -> Vec<String> {
    let document = analyse_text();
    let injected = injection.apply(&document, &build_chains(), Depth::Tokens).unwrap();
    let mut terms = Vec::new();
    let read =
        |tokens: std::ops::Range<usize>, words: &mut Vec<_>| words.extend(tokens.map(|token| document.lower(token)));
    injected.count_terms(span, read, |term, weight| match term {
        Term::Text(word) => terms.push(format!("{word}*{weight}")),
        Term::Entity { name, .. } => terms.push(format!("#{}*{weight}", document.slice(document.span_of(name)))),
    });
    terms.split_off(document.tokens_in(span).len())
}

#[test]
fn pronouns_adds_base_of_nearest_antecedent() {
    assert_eq!(list_added_terms(Injection::Pronouns, find_span("He was proud.")), ["the*1", "old*1", "baker*1"]);
    assert_eq!(list_added_terms(Injection::Pronouns, find_span("fed his cat. It rained.")), ["the*1", "baker*1"]);
}

#[test]
fn chain_length_adds_weight_once_per_term() {
    let words = ["the", "old", "baker", ",", "who", "lived", "in", "leeds", "he", "his"];
    assert_eq!(list_added_terms(Injection::ChainLength, WHOLE_TEXT), words.map(|word| format!("{word}*4")));
    assert_eq!(
        list_added_terms(Injection::ChainLength, find_span("The baker fed his cat.")),
        ["the*2", "baker*2", "his*2"]
    );
}

#[test]
fn entities_adds_term_at_each_mention() {
    assert_eq!(list_added_terms(Injection::Entities, WHOLE_TEXT), ["#old baker*1"; 4]);
    assert_eq!(list_added_terms(Injection::Entities, find_span("He was proud.")), ["#old baker*1"]);
}

#[test]
fn apply_with_singletons_leaves_document_unchanged() {
    let (document, singletons) = (analyse_text(), Chains::new([[find_span("He")], [find_span("The baker")]]));
    for name in Injection::VARIANTS {
        let injected = name.parse::<Injection>().unwrap().apply(&document, &singletons, Depth::Tokens).unwrap();
        assert_eq!(format!("{injected:?}"), format!("{:?}", Injected::without_chains(&document)));
    }
}

#[test]
fn list_resolved_pronouns_skips_pronouns_without_earlier_name() {
    let document = analyse_text();
    assert_eq!(count_pronouns(&document), 3);
    for chain in [["He", "his"], ["He", "The baker"]] {
        assert_eq!(list_resolved_pronouns(&document, &Chains::new([chain.map(find_span)])), []);
    }
}

#[test]
fn count_pronouns_ignores_abbreviations() {
    let document = analyse(&Source::new("", "The IT team said it was late."), Depth::Tokens).unwrap();
    assert_eq!(count_pronouns(&document), 1);
}

#[test]
fn best_and_longest_add_one_mention_score_per_sentence() {
    let score = |mention: &str| if mention == "The baker" { 5.0 } else { mention.len() as f64 / 11.0 };
    assert_eq!(compute_bonuses(Injection::Longest, score), [3.0, 3.0, 3.0, 0.0]);
    assert_eq!(compute_bonuses(Injection::Best, score), [5.0, 5.0, 5.0, 0.0]);
}

#[test]
fn count_terms_of_original_span_uses_rewritten_text() {
    let document = analyse_text();
    let injected = Injection::Rewrite.apply(&document, &build_chains(), Depth::Tokens).unwrap();
    let words: Vec<_> =
        injected.tokens_in(find_span("fed his cat")).map(|token| injected.document().lower(token)).collect();
    assert_eq!(words, ["fed", "the", "old", "baker", "'s", "cat"]);
}

#[test]
fn carry_adds_name_only_to_sentence_without_it() {
    assert_eq!(list_added_terms(Injection::Carry, WHOLE_TEXT), ["the*1", "old*1", "baker*1"]);
}

#[test]
fn first_adds_bonus_to_introducing_sentence() {
    assert_eq!(
        compute_bonuses(Injection::First, |mention| if mention == "He" { 5.0 } else { 1.0 }),
        [10.0, 0.0, 0.0, 0.0]
    );
}

#[test]
fn list_used_links_returns_only_links_that_the_injection_used() {
    let document = analyse_text();
    let list_mentions = |injection: Injection| -> Vec<&str> {
        let links = injection.apply(&document, &build_chains(), Depth::Tokens).unwrap().list_used_links(&document);
        links.iter().map(|link| document.slice(link.mention)).collect()
    };
    // The antecedent of "his" is in its own sentence, so `carry` leaves it out.
    assert_eq!(list_mentions(Injection::Carry), ["He"]);
    assert_eq!(list_mentions(Injection::Pronouns), ["He", "his"]);
    assert_eq!(list_mentions(Injection::Rewrite), ["He", "his"]);
    for injection in [Injection::Substitute, Injection::ChainLength, Injection::Best] {
        assert_eq!(list_mentions(injection), ["He", "The baker", "his"], "{injection}");
    }
}
