//! Queries over a whole collection, whose relevant passages may lie in several documents.

use rustc_hash::FxHashMap;

use super::record::Record;

/// One query, with its relevant passages in every record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CollectionQuery<'a> {
    /// `RECORD_ID#QUERY_INDEX` of its first judgement.
    pub id: String,
    /// The text of the query.
    pub text: &'a str,
    /// At least one judgement, in ascending order of `record_index`.
    pub judgements: Vec<Judgement<'a>>,
}

/// The passages of one record that are relevant to a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Judgement<'a> {
    /// The index of the record.
    pub record_index: usize,
    /// The index of the query in the record's `gold.queries`.
    pub query_index: usize,
    /// Indices into the record's passages, ascending. It may be empty.
    pub passages: &'a [usize],
}

impl CollectionQuery<'_> {
    /// Returns whether any passage is relevant.
    pub fn is_answerable(&self) -> bool {
        self.judgements.iter().any(|judgement| !judgement.passages.is_empty())
    }
}

/// Returns the queries of `records` in order of first appearance. Queries of different records are merged if they have
/// the same id and the same text. The text must agree because some corpora number the queries of each document from 1.
pub fn collect_queries(records: &[Record]) -> Vec<CollectionQuery<'_>> {
    let (mut queries, mut index_by_key) = (Vec::<CollectionQuery>::new(), FxHashMap::<_, usize>::default());
    for (record_index, record) in records.iter().enumerate() {
        for (query_index, query) in record.gold.queries.iter().enumerate() {
            let judgement = Judgement { record_index, query_index, passages: &query.relevant };
            let key = record.gold.query_ids.get(&query_index).map(|id| (id, &query.text));
            let index = key.map_or(queries.len(), |key| *index_by_key.entry(key).or_insert(queries.len()));
            match queries.get_mut(index) {
                Some(merged) if merged.judgements.last().is_some_and(|last| last.record_index < record_index) => {
                    merged.judgements.push(judgement);
                }
                _ => {
                    let id = format!("{}#{query_index}", record.source.id);
                    queries.push(CollectionQuery { id, text: &query.text, judgements: vec![judgement] });
                }
            }
        }
    }
    queries
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::jsonl;

    #[test]
    fn collect_queries_merges_only_equal_ids_with_equal_text_after_jsonl_round_trip() {
        let line = |id: &str, query_text: &str| {
            let queries = serde_json::json!([
                {"id": "q1", "text": query_text, "relevant": [0]},
                {"id": 2, "text": "Otters?", "relevant": [1]},
                {"text": "Who?", "relevant": [0]},
            ]);
            format!("{}\n", serde_json::json!({"id": id, "passages": ["A.", "B."], "queries": queries}))
        };
        let parse = |text: String| jsonl::read_records(text.as_bytes(), "test").map(Result::unwrap).collect::<Vec<_>>();
        let records =
            parse(parse(line("a", "One?") + &line("b", "Two?")).iter().map(jsonl::record_to_string).collect());
        let queries = collect_queries(&records);
        let actual: Vec<_> = queries.iter().map(|query| (&*query.id, query.judgements.len())).collect();
        assert_eq!(actual, [("a#0", 1), ("a#1", 2), ("a#2", 1), ("b#0", 1), ("b#2", 1)]);
        assert_eq!(queries[1].judgements[1], Judgement { record_index: 1, query_index: 1, passages: &[1] });
    }
}
