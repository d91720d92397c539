//! The queries of one trial, with their relevant passages in the index.

use std::ops::Range;

use super::vocabulary::IndexVocabulary;
use crate::corpus::{CollectionQuery, Judgement, collect_queries};
use crate::document::Word;
use crate::task::groups::DisjointSets;
use crate::task::{Item, Trial};
use crate::{Error, Result};

/// A query with its index terms and relevance judgements.
pub(super) struct PreparedQuery {
    pub item: Item,
    pub terms: Vec<Word>,
    /// The index positions of the passages of each document that it was judged against.
    pub documents: Vec<Range<usize>>,
    /// The index positions of its relevant passages.
    pub relevant: Vec<usize>,
}

/// Returns one search for each query, however many documents are relevant to it. `passage_ranges` has the index positions
/// of each record's passages. Queries that share a relevant document are one group.
pub(super) fn build_searches(
    trial: &Trial,
    passage_ranges: &[Range<usize>],
    vocabulary: &mut IndexVocabulary,
) -> Result<Vec<PreparedQuery>> {
    let split: String = trial.settings.get("queries");
    let is_in_split = |index: usize| split == "all" || trial.records[index].split.as_ref() == Some(&split);
    let mut queries = collect_queries(trial.records);
    queries.retain(|query| list_relevant_records(query).any(is_in_split));
    if queries.is_empty() {
        return Err(Error::Data(format!("queries={split}, but no document whose `split` is {split} has a query")));
    }
    let mut groups = DisjointSets::new(trial.records.len());
    for query in &queries {
        let pairs = list_relevant_records(query).zip(list_relevant_records(query).skip(1));
        pairs.for_each(|(left, right)| groups.merge_sets(left, right));
    }
    let progress = trial.context.start_progress("reading queries", queries.len());
    let build_search = |query: &CollectionQuery| {
        let root = list_relevant_records(query).next().map(|index| groups.find_root(index));
        let get_range = |judgement: &Judgement| passage_ranges[judgement.record_index].clone();
        let relevant = query.judgements.iter().flat_map(|judgement| {
            let start = get_range(judgement).start;
            judgement.passages.iter().map(move |passage| start + passage)
        });
        progress.finish_step(PreparedQuery {
            item: Item { id: query.id.clone(), group: root.map(|index| trial.records[index].source.id.clone()) },
            terms: vocabulary.extract_terms(query.text)?,
            documents: query.judgements.iter().map(get_range).collect(),
            relevant: relevant.collect(),
        })
    };
    queries.iter().map(build_search).collect()
}

fn list_relevant_records(query: &CollectionQuery) -> impl Iterator<Item = usize> {
    query.judgements.iter().filter(|judgement| !judgement.passages.is_empty()).map(|judgement| judgement.record_index)
}
