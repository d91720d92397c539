//! Content hashes of documents, which are independent of their ids and positions in the dataset.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::normalize::normalize_unicode;
use crate::corpus::Record;

/// Returns a hash of `text` that ignores its whitespace, letter case and Unicode normalization form.
pub(super) fn compute_fingerprint(text: &str) -> u64 {
    let mut characters = normalize_unicode(text).to_lowercase();
    characters.retain(|character| !character.is_whitespace());
    xxh3_64(characters.as_bytes())
}

/// Returns, for each of `records`, the index of the first record with the same fingerprint.
pub(super) fn find_first_copies<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<usize> {
    let mut first_indices = FxHashMap::default();
    let find_first = |(index, record): (usize, &Record)| {
        *first_indices.entry(compute_fingerprint(&record.source.text)).or_insert(index)
    };
    records.into_iter().enumerate().map(find_first).collect()
}

/// Returns the indices of `records` in a pseudorandom order that depends on `seed` and their content alone.
pub(super) fn order_by_content(records: &[Record], seed: u64) -> Vec<usize> {
    let hashes: Vec<u64> =
        records.iter().map(|record| xxh3_64_with_seed(record.source.text.as_bytes(), seed)).collect();
    let mut order: Vec<usize> = (0..records.len()).collect();
    order.sort_by(|&left, &right| {
        let compare_annotation = || get_annotation(&records[left]).cmp(&get_annotation(&records[right]));
        hashes[left].cmp(&hashes[right]).then_with(compare_annotation)
    });
    order
}

/// Returns the position of each of `records` in [`order_by_content`].
pub(super) fn rank_by_content(records: &[Record], seed: u64) -> Vec<usize> {
    let mut ranks = vec![0; records.len()];
    order_by_content(records, seed).into_iter().enumerate().for_each(|(rank, index)| ranks[index] = rank);
    ranks
}

/// Returns the sort key that breaks ties between records with identical text.
fn get_annotation(record: &Record) -> impl Ord {
    let Record { split, title, passages, gold, .. } = record;
    let passages: Vec<_> = passages.iter().map(|span| (span.start, span.end)).collect();
    let pairs: Vec<_> = gold.pairs.iter().map(|pair| (&pair.hypothesis, pair.premise.start, pair.entails)).collect();
    let queries: Vec<_> = gold.queries.iter().map(|query| (&query.text, &query.relevant)).collect();
    (split, title, passages, &gold.labels, &gold.terms, pairs, queries)
}
