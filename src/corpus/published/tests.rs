//! Tests each reader against counts that other programs computed from the upstream files.

use crate::corpus::{Record, Store, jsonl, list_manifests};
use crate::document::Chains;

fn load_records(spec: &str) -> Vec<Record> {
    Store::from_mirror_env().load(spec).unwrap().records
}

type RecordCounter = fn(&Record) -> usize;

fn get_chains(record: &Record) -> &Chains {
    record.gold.chains.as_ref().unwrap()
}

const DOCUMENTS: RecordCounter = |_| 1;
const SENTENCES: RecordCounter = |record| record.source.sentences.as_ref().unwrap().len();
const TOKENS: RecordCounter = |record| record.source.tokens.as_ref().unwrap().len();
const PARSED: RecordCounter = |record| record.gold.syntax.len();
const CHAINS: RecordCounter = |record| get_chains(record).len();
const MENTIONS: RecordCounter = |record| get_chains(record).iter().map(<[_]>::len).sum();
const SUMMARIES: RecordCounter = |record| record.gold.summaries.len();
const EXTRACTS: RecordCounter = |record| record.gold.extracts.len();
const TERMS: RecordCounter = |record| record.gold.terms.len();
const PASSAGES: RecordCounter = |record| record.passages.len();
const QUERIES: RecordCounter = |record| record.gold.queries.len();
const PAIRS: RecordCounter = |record| record.gold.pairs.len();
const FIRST_NAME: RecordCounter = |record| record.gold.choice.unwrap().corefers[0].into();
const SECOND_NAME: RecordCounter = |record| record.gold.choice.unwrap().corefers[1].into();
/// Counts maximal alphanumeric sequences.
const WORDS: RecordCounter = |record| {
    record.source.text.split(|character: char| !character.is_alphanumeric()).filter(|run| !run.is_empty()).count()
};

#[test]
#[ignore = "needs ABLATE_MIRROR"]
fn load_returns_upstream_counts_for_each_corpus() {
    let expected: &[(&str, &[(RecordCounter, usize)])] = &[
        ("duc-ctr:dev", &[(DOCUMENTS, 56), (EXTRACTS, 129), (SUMMARIES, 129)]),
        ("duc-ctr:test", &[(DOCUMENTS, 172), (EXTRACTS, 359)]),
        ("duc-ctr", &[(WORDS, 163_568)]),
        ("usatoday-cnn", &[(DOCUMENTS, 121), (SENTENCES, 6485), (WORDS, 119_695)]),
        ("usatoday-cnn", &[(|record| record.gold.extracts[0].sentences.len(), 1532)]),
        ("usatoday-cnn", &[(|record| record.gold.summaries[0].lines().count(), 455)]),
        ("news-writer-summaries", &[(DOCUMENTS, 109), (SUMMARIES, 302), (WORDS, 76_075)]),
        ("inspec", &[(DOCUMENTS, 2000), (WORDS, 256_399)]),
        ("inspec:dev", &[(DOCUMENTS, 500)]),
        ("inspec:test", &[(DOCUMENTS, 500), (TERMS, 4913)]),
        ("duc2001-keyphrases:test", &[(DOCUMENTS, 308), (TERMS, 2488), (WORDS, 231_762)]),
        ("acter-en", &[(DOCUMENTS, 241), (WORDS, 197_944)]),
        ("acter-en:corp", &[(DOCUMENTS, 12), (TERMS, 12 * 927)]),
        ("acter-en:equi", &[(DOCUMENTS, 34), (TERMS, 34 * 1155)]),
        ("acter-en:htfl", &[(DOCUMENTS, 190), (TERMS, 190 * 2361)]),
        ("acter-en:wind", &[(DOCUMENTS, 5), (TERMS, 5 * 1091)]),
        ("reuters:train", &[(DOCUMENTS, 7769)]),
        ("reuters:test", &[(DOCUMENTS, 3019), (|record| record.source.text.matches("&lt;").count(), 0)]),
        ("bbc", &[(DOCUMENTS, 2225), (WORDS, 876_343), (|record| (record.gold.labels == ["sport"]).into(), 511)]),
        ("rte1:dev", &[(PAIRS, 567)]),
        ("rte2:dev", &[(PAIRS, 400)]),
        ("rte3:dev", &[(PAIRS, 800)]),
        ("rte:test", &[(PAIRS, 2400)]),
        ("rte", &[(WORDS, 120_192)]),
        ("fairytaleqa", &[(WORDS, 610_248)]),
        ("fairytaleqa:train", &[(DOCUMENTS, 232), (PASSAGES, 3350), (QUERIES, 8548)]),
        ("fairytaleqa:val", &[(DOCUMENTS, 23), (PASSAGES, 380), (QUERIES, 1025)]),
        ("fairytaleqa:test", &[(DOCUMENTS, 23), (PASSAGES, 365), (QUERIES, 1007)]),
        (
            "fairytaleqa:test",
            &[(|record| record.gold.queries.iter().filter(|query| query.relevant.len() > 1).count(), 87)],
        ),
        ("gum:train", &[(DOCUMENTS, 177), (SENTENCES, 10_224), (PARSED, 177_410), (MENTIONS, 23_320), (CHAINS, 5311)]),
        ("gum:dev", &[(DOCUMENTS, 30), (SENTENCES, 1575), (PARSED, 28_119), (MENTIONS, 3818), (CHAINS, 857)]),
        ("ontogum:test", &[(DOCUMENTS, 30), (SENTENCES, 1464), (TOKENS, 28_397), (MENTIONS, 3581), (CHAINS, 858)]),
        ("gum:test", &[(|record| (record.gold.summaries.len() == 5).into(), 22)]),
        ("gum-full", &[(MENTIONS, 49_649 + 7897 + 7927), (CHAINS, 25_758 + 3940 + 4319)]),
        ("ud-ewt:train", &[(DOCUMENTS, 540), (SENTENCES, 12_544), (PARSED, 204_577)]),
        ("ud-ewt:dev", &[(DOCUMENTS, 318), (SENTENCES, 2001), (PARSED, 25_147)]),
        ("ud-ewt:test", &[(DOCUMENTS, 316), (SENTENCES, 2077), (PARSED, 25_094)]),
        ("litbank", &[(DOCUMENTS, 100), (SENTENCES, 8562), (TOKENS, 210_532), (MENTIONS, 29_103), (CHAINS, 7927)]),
        ("litbank:dev", &[(DOCUMENTS, 10)]),
        ("litbank:test", &[(DOCUMENTS, 10)]),
        ("ecbplus", &[(DOCUMENTS, 976), (SENTENCES, 1840), (|record| MENTIONS(record) - CHAINS(record), 1337)]),
        ("gap:development", &[(DOCUMENTS, 2000), (FIRST_NAME, 874), (SECOND_NAME, 925)]),
        ("gap:validation", &[(DOCUMENTS, 454), (FIRST_NAME, 187), (SECOND_NAME, 205)]),
        ("gap:test", &[(DOCUMENTS, 2000), (FIRST_NAME, 918), (SECOND_NAME, 855)]),
        ("ja-wac:dev", &[(DOCUMENTS, 100)]),
        ("ja-wac:test", &[(DOCUMENTS, 200)]),
        ("ja-kwdlc:dev", &[(DOCUMENTS, 512)]),
        ("ja-kwdlc:test", &[(DOCUMENTS, 700)]),
        ("ru-rucoco", &[(DOCUMENTS, 3075), (CHAINS, 38_877), (MENTIONS, 150_405)]),
        ("ru-rucor", &[(DOCUMENTS, 181)]),
        ("ru-phone-reviews", &[(DOCUMENTS, 6010)]),
        ("ru-ud-taiga:test", &[(SENTENCES, 1217), (PARSED, 15_440)]),
        ("winobias:dev", &[(DOCUMENTS, 1584)]),
        ("winobias:test", &[(DOCUMENTS, 1584), (|record| (record.genre.as_deref() == Some("type2-anti")).into(), 396)]),
    ];
    let mut mismatches = Vec::new();
    for (spec, counts) in expected {
        let records = load_records(spec);
        let actual =
            counts.iter().map(|(count, expected)| (*spec, records.iter().map(count).sum::<usize>(), *expected));
        mismatches.extend(actual.filter(|(_, actual, expected)| actual != expected));
    }
    assert_eq!(mismatches, []);
}

#[test]
#[ignore = "needs ABLATE_MIRROR"]
fn reuters_top_ten_classes_match_published_document_counts() {
    let reuters = Store::from_mirror_env().load("reuters").unwrap();
    let classes = |record: &Record| record.gold.labels.iter().filter(|label| reuters.classes.contains(label)).count();
    let with_at_least = |min_count| reuters.records.iter().filter(|record| classes(record) >= min_count).count();
    assert_eq!((with_at_least(1), with_at_least(2)), (6489 + 2545, 833));
}

#[test]
#[ignore = "needs ABLATE_MIRROR"]
fn every_corpus_has_unique_ids_and_round_trips_through_jsonl() {
    for manifest in list_manifests().iter().filter(|manifest| manifest.reader.is_some()) {
        let mut ids = std::collections::BTreeSet::new();
        for mut record in load_records(&manifest.name) {
            assert!(ids.insert(record.source.id.clone()), "{} repeats {}", manifest.name, record.source.id);
            assert!(record.split.as_ref().map_or(manifest.splits.is_empty(), |split| manifest.splits.contains(split)));
            let line = jsonl::record_to_string(&record);
            record.gold.syntax.clear();
            record.source.markup = None;
            record.source.language = Default::default();
            record.split = record.split.as_deref().map(crate::corpus::split::normalize_split_name);
            assert!(jsonl::read_records(line.as_bytes(), "export").next().unwrap().unwrap() == record, "{line}");
        }
    }
}
