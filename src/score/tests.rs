use proptest::prelude::*;
use strum::IntoEnumIterator;

use super::overlap::{KEY, OverlapTable, RESPONSE};
use super::*;
use crate::analyse::english::phrases::test_fixtures::parse_bracketed_trees;
use crate::corpus::{PronounChoice, Store, conll, read_text};
use crate::document::{Chains, Document, Span};

/// Parses `chains` such as `abc de`, in which each letter is a mention and spaces separate chains.
fn parse_letter_chains(chains: &str) -> Chains {
    Chains::new(chains.split(' ').map(|chain| chain.bytes().map(|byte| Span::new(byte.into(), byte as usize + 1))))
}

fn build_chains_from_token_ranges(document: &Document, chains: &[&[(usize, usize)]]) -> Chains {
    Chains::new(chains.iter().map(|chain| chain.iter().map(|&(start, end)| document.span_of(start..end))))
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "expected {expected}, found {actual}");
}

/// The expected values are from Pradhan et al. (2014) for five metrics, and from Moosavi and Strube (2016) for LEA.
#[test]
fn metrics_match_published_worked_example() {
    let counts = Counts::of(&parse_letter_chains("abc defg"), &parse_letter_chains("ab cd fghi"));
    for (metric, recall, precision) in [
        (Metric::Muc, 0.4, 0.4),
        (Metric::Bcub, 35.0 / 84.0, 0.5),
        (Metric::Ceafm, 4.0 / 7.0, 0.5),
        (Metric::Ceafe, 0.65, 1.3 / 3.0),
        (Metric::Blanc, (2.0 / 9.0 + 8.0 / 12.0) / 2.0, (2.0 / 8.0 + 8.0 / 20.0) / 2.0),
        (Metric::Lea, (3.0 / 3.0 + 4.0 / 6.0) / 7.0, (2.0 + 4.0 / 6.0) / 8.0),
        (Metric::Mentions, 6.0 / 7.0, 6.0 / 8.0),
    ] {
        assert_close(counts.score(metric).recall, recall);
        assert_close(counts.score(metric).precision, precision);
    }
    assert_close(counts.conll(), (0.4 + 5.0 / 11.0 + 0.52) / 3.0);
}

#[test]
fn lea_credits_singleton_only_if_matched_by_singleton() {
    let lea = Counts::of(&parse_letter_chains("a b c"), &parse_letter_chains("a bc")).score(Metric::Lea);
    assert_close(lea.recall, 1.0 / 3.0);
    assert_close(lea.precision, 1.0 / 3.0);
}

#[test]
fn counts_ignore_mention_repeated_in_later_chain() {
    let key = parse_letter_chains("abc de");
    assert_eq!(Counts::of(&key, &parse_letter_chains("abc bde b")), Counts::of(&key, &key));
}

#[test]
fn protocol_matches_heads_one_to_one_and_drops_singletons() {
    let document = &parse_bracketed_trees("nsubj(det(the) amod(old) king) met obj(Tom) | nsubj(he) left");
    let key = build_chains_from_token_ranges(document, &[&[(0, 3), (5, 6)], &[(4, 5)]]);
    let mentions = |matching, singletons, response: &[&[(usize, usize)]]| {
        let counts = Protocol { matching, singletons }.compute_counts(
            document,
            &key,
            &build_chains_from_token_ranges(document, response),
        );
        (counts.score(Metric::Mentions).recall, counts.score(Metric::Mentions).precision)
    };
    assert_eq!(mentions(Matching::Exact, Singletons::Keep, &[&[(2, 3), (5, 6)]]), (1.0 / 3.0, 0.5));
    assert_eq!(mentions(Matching::Head, Singletons::Keep, &[&[(2, 3), (5, 6)]]), (2.0 / 3.0, 1.0));
    assert_eq!(mentions(Matching::Head, Singletons::Drop, &[&[(2, 3), (5, 6)]]), (1.0, 1.0));
    assert_eq!(mentions(Matching::Head, Singletons::Drop, &[&[(1, 3), (2, 3), (5, 6)]]), (1.0, 2.0 / 3.0));
}

#[test]
fn gap_counts_match_name_by_head_and_not_by_possessor() {
    // Tokens: Ann 0, sister 1, met 2, Mary 3, Lee 4, she 5, left 6, he 7, stayed 8.
    let document =
        &parse_bracketed_trees("nsubj(nmod(Ann) sister) met obj(Mary flat(Lee)) | nsubj(she) left | nsubj(he) stayed");
    let item = |pronoun: usize, mention| {
        let [pronoun_span, ann, lee] = [pronoun, 0, 4].map(|token| document.tokens[token].span);
        let choice = PronounChoice { pronoun: pronoun_span, candidates: [ann, lee], corefers: [false, true] };
        GapCounts::from_choice(
            document,
            &choice,
            &build_chains_from_token_ranges(document, &[&[mention, (pronoun, pronoun + 1)]]),
        )
    };
    let counts: GapCounts = [item(5, (3, 5)), item(5, (0, 2)), item(7, (3, 5))].into_iter().sum();
    assert_close(counts.compute_feminine_f1(), 2.0 / 3.0);
    assert_close(counts.compute_bias(), 2.0 / 3.0);
    assert_close(counts.compute_f1(), 0.8);
}

#[test]
fn winobias_subtracts_anti_from_pro() {
    let sentence =
        |genre, anchors| WinoBiasCounts::from_genre(genre, PronounCounts { n: 2, anchors, ..Default::default() });
    let counts: WinoBiasCounts = [sentence("type1-pro", 2), sentence("type2-anti", 1)].into_iter().flatten().sum();
    assert_eq!((counts.compute_accuracy_gap(), sentence("news", 1)), (0.5, None));
}

/// Returns the maximum total `similarity` of the key chains from index `key` onwards, by exhaustive search.
fn compute_max_similarity_exhaustively(
    overlap: &OverlapTable,
    key: usize,
    used_mask: u32,
    similarity: &dyn Fn(&overlap::OverlapCell) -> f64,
) -> f64 {
    if key == overlap.sizes[KEY].len() {
        return 0.0;
    }
    let available =
        overlap.cells.iter().filter(|cell| cell.chains[KEY] == key && used_mask >> cell.chains[RESPONSE] & 1 == 0);
    available
        .map(|cell| {
            similarity(cell)
                + compute_max_similarity_exhaustively(
                    overlap,
                    key + 1,
                    used_mask | 1 << cell.chains[RESPONSE],
                    similarity,
                )
        })
        .fold(compute_max_similarity_exhaustively(overlap, key + 1, used_mask, similarity), f64::max)
}

/// Generates up to six chains over a subset of 30 mentions.
fn generate_chains() -> impl Strategy<Value = Chains> {
    prop::collection::vec(0..8, 30).prop_map(|labels| {
        let members = |chain| {
            (0..30).filter(|&index| labels[index] == chain).map(|index| Span::new(index, index + 1)).collect::<Vec<_>>()
        };
        Chains::new((0..6).map(members))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn assignment_equals_exhaustive_search_optimum(key in generate_chains(), response in generate_chains()) {
        let overlap = &OverlapTable::new(&key, &response);
        let dice = |cell: &overlap::OverlapCell| cell.shared_count / (overlap.get_chain_size(cell, KEY) + overlap.get_chain_size(cell, RESPONSE));
        assert_close(assignment::compute_max_total_similarity(overlap, dice), compute_max_similarity_exhaustively(overlap, 0, 0, &dice));
        assert_close(assignment::compute_max_total_similarity(overlap, |cell| cell.shared_count), compute_max_similarity_exhaustively(overlap, 0, 0, &|cell| cell.shared_count));
    }

    #[test]
    fn swapping_key_and_response_swaps_recall_and_precision(key in generate_chains(), response in generate_chains()) {
        for metric in Metric::iter() {
            assert_close(Counts::of(&key, &response).score(metric).recall, Counts::of(&response, &key).score(metric).precision);
            assert_close(Counts::of(&key, &key).score(metric).f1, 1.0);
        }
    }
}

#[test]
#[ignore = "needs ABLATE_MIRROR, whose archive holds the Perl scorer's figures"]
fn metrics_match_reference_scorer_on_all_test_cases() {
    let directory = Store::from_env().unwrap().get_dataset_directory("conll-scorer-tests").unwrap();
    let chains = |name: String| {
        let mut records = conll::read(&directory.join("test/DataFiles").join(name)).unwrap();
        let record = records.remove(0);
        // Key and response spell some words differently, so mentions are identified by token index.
        let tokens = record.source.tokens.unwrap();
        let find_token_index = |offset| tokens.partition_point(|token| token.start < offset);
        let chains = record.gold.chains.unwrap();
        Chains::new(chains.iter().map(|chain| {
            chain
                .iter()
                .map(|mention| Span::new(find_token_index(mention.span.start), find_token_index(mention.span.end)))
        }))
    };
    let expected = read_text(&directory.join("expected.tsv")).unwrap();
    assert_eq!(expected.lines().count(), 181);
    for row in expected.lines().skip(1) {
        let cells: Vec<&str> = row.split('\t').collect();
        let counts = Counts::of(&chains(format!("{}.key", &cells[0][..4])), &chains(format!("{}.response", cells[0])));
        let score = counts.score(Metric::iter().find(|metric| metric.to_string() == cells[1]).unwrap());
        for (actual, expected) in [score.recall, score.precision, score.f1].into_iter().zip(&cells[2..]) {
            assert!((actual - expected.parse::<f64>().unwrap()).abs() < 1e-6, "{row}: {score:?}");
        }
    }
}
