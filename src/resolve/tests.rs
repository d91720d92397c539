//! Tests of the resolvers on OntoGUM, which must be available in `ABLATE_MIRROR`.

use crate::analyse::{analyse, analyse_with_gold_syntax};
use crate::corpus::{Record, Store};
use crate::document::{Depth, Document, Source};
use crate::score::PronounCounts;

fn load_ontogum(split: &str) -> Vec<Record> {
    Store::from_env().unwrap().load(&format!("ontogum:{split}")).unwrap().records
}

#[test]
#[ignore = "needs the corpus mirror"]
fn phrases_from_gold_trees_match_at_least_94_percent_of_mentions() {
    let (mut match_count, mut mention_count) = (0, 0);
    for record in load_ontogum("dev") {
        let document = analyse_with_gold_syntax(&record.source, &record.gold.syntax).unwrap();
        for mention in record.gold.chains.unwrap().iter().flatten() {
            let tokens = document.tokens_in(mention.span);
            match_count += usize::from(document.phrases.iter().any(|phrase| phrase.tokens == tokens));
            mention_count += 1;
        }
    }
    assert!(100 * match_count >= 94 * mention_count, "{match_count} of {mention_count}");
}

#[test]
#[ignore = "needs the corpus mirror"]
fn classic_resolvers_on_predicted_trees_outperform_recent_baseline() {
    let records = load_ontogum("test");
    let documents: Vec<Document> =
        records.iter().map(|record| analyse(&record.source, Depth::Trees).unwrap()).collect();
    let counts = |name| -> PronounCounts {
        let resolver = super::by_name(name, 0).unwrap();
        let count_document = |(record, document): (&Record, &Document)| {
            PronounCounts::from_chains(
                document,
                record.gold.chains.as_ref().unwrap(),
                &resolver.resolve(document).unwrap(),
            )
        };
        records.iter().zip(&documents).map(count_document).sum()
    };
    let recent = counts("recent");
    for (name, min_success_rate) in [("mars06", 0.57), ("hobbs", 0.60), ("rap", 0.60)] {
        let counts = counts(name);
        assert!(counts.compute_success_rate() >= min_success_rate, "{name}: {counts:?}");
        assert!(
            counts.successes > recent.successes && counts.anchors > recent.anchors,
            "{name}: {counts:?}, {recent:?}"
        );
    }
}

#[test]
#[ignore = "needs the corpus mirror"]
fn was_trained_on_with_appended_word_is_true_only_for_training_split() {
    let names = super::NAMES.iter().skip_while(|&&name| name != "pair").chain(&["mars-tuned", "events"]);
    let names = names.filter(|name| cfg!(feature = "neural") || !super::neural_gate::NAMES.contains(name));
    let resolvers: Vec<_> = names.map(|name| (name, super::by_name(name, 0).unwrap())).collect();
    for split in ["train", "dev", "test"] {
        for record in load_ontogum(split) {
            let source = Source::new(&record.source.id, record.source.text + " Indeed.");
            let document = analyse(&source, Depth::Tokens).unwrap();
            for (name, resolver) in &resolvers {
                assert_eq!(resolver.was_trained_on(&document), split == "train", "{name}: {}", document.id);
            }
        }
    }
}
