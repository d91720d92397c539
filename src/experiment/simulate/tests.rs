use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;
use crate::analyse::analyse;
use crate::corpus::Store;
use crate::document::{Chains, Depth, Document, Span};
use crate::inject::list_resolved_pronouns;
use crate::score::PronounCounts;

static SAMPLE: LazyLock<(Vec<Document>, Vec<Chains>)> = LazyLock::new(|| {
    let records = Store::from_env().unwrap().load("sample").unwrap().records.into_iter();
    records.filter_map(|record| Some((analyse(&record.source, Depth::Trees).unwrap(), record.gold.chains?))).unzip()
});

fn count_pronoun_results(response: &[Chains]) -> PronounCounts {
    let (documents, gold) = &*SAMPLE;
    (0..documents.len())
        .map(|document_index| {
            PronounCounts::from_chains(&documents[document_index], &gold[document_index], &response[document_index])
        })
        .sum()
}

/// Returns the document index, anaphor span and antecedent span of each link in `chains`.
fn list_links(chains: &[Chains]) -> Vec<(usize, Span, Span)> {
    let chains = chains
        .iter()
        .enumerate()
        .flat_map(|(document_index, chains)| chains.linked().map(move |chain| (document_index, chain)));
    chains
        .flat_map(|(document_index, chain)| {
            chain.windows(2).map(move |pair| (document_index, pair[1].span, pair[0].span))
        })
        .collect()
}

fn is_gold_link((document_index, anaphor, antecedent): (usize, Span, Span)) -> bool {
    SAMPLE.1[document_index]
        .iter()
        .any(|chain| [anaphor, antecedent].iter().all(|span| chain.iter().any(|mention| mention.span == *span)))
}

#[test]
fn degrade_chains_at_full_accuracy_returns_gold_links() {
    assert_eq!(list_links(&Degrader::new(&SAMPLE.0, &SAMPLE.1).degrade_chains(1.0, 3)), list_links(&SAMPLE.1));
}

#[test]
fn degrade_chains_produces_incorrect_missed_and_spurious_noun_phrase_links() {
    let (gold, degraded) =
        (list_links(&SAMPLE.1), list_links(&Degrader::new(&SAMPLE.0, &SAMPLE.1).degrade_chains(0.5, 0)));
    let resolves = |links: &[(usize, Span, Span)], link: &(usize, Span, Span)| {
        links.iter().any(|other| (other.0, other.1) == (link.0, link.1))
    };
    let is_phrase = |link: &&(usize, Span, Span)| SAMPLE.0[link.0].tokens_in(link.1).len() > 1;
    assert!(degraded.iter().filter(is_phrase).any(|link| resolves(&gold, link) && !is_gold_link(*link)));
    assert!(gold.iter().filter(is_phrase).any(|link| !resolves(&degraded, link)));
    assert!(degraded.iter().filter(is_phrase).any(|link| !resolves(&gold, link)));
    assert!(degraded.len().abs_diff(gold.len()) < gold.len() / 5);
}

#[test]
fn placebo_chains_preserve_link_counts_and_contain_no_gold_link() {
    let (documents, gold) = &*SAMPLE;
    let build_placebos = |seed| -> Vec<_> {
        documents.iter().zip(gold).map(|(document, gold)| build_placebo_chains(document, gold, seed)).collect()
    };
    let count_resolved = |chains: &[Chains]| -> usize {
        documents.iter().zip(chains).map(|(document, chains)| list_resolved_pronouns(document, chains).len()).sum()
    };
    let placebo_chains = build_placebos(0);
    assert!(list_links(&placebo_chains).len().abs_diff(list_links(gold).len()) <= list_links(gold).len() / 50);
    assert!(count_resolved(&placebo_chains).abs_diff(count_resolved(gold)) <= count_resolved(gold) / 50);
    assert!(!list_links(&placebo_chains).into_iter().any(is_gold_link));
    assert!(count_pronoun_results(&placebo_chains).compute_anchored_rate() < 0.02);
    assert_ne!(placebo_chains, build_placebos(1));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn degrade_chains_success_rate_is_within_three_points_of_requested_accuracy(percent in 0..=100u32, seed: u64) {
        let accuracy = f64::from(percent) / 100.0;
        let success = count_pronoun_results(&Degrader::new(&SAMPLE.0, &SAMPLE.1).degrade_chains(accuracy, seed)).compute_success_rate();
        prop_assert!((success - accuracy).abs() <= 0.03, "{success} for {accuracy}");
    }
}
