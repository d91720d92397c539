//! BM25 over passages, using tantivy. Terms are indexed by id, so no text is parsed as query syntax.

use std::fmt::Write;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tantivy::columnar::Column;
use tantivy::indexer::NoMergePolicy;
use tantivy::query::{EnableScoring, Query, TermQuery};
use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexWriter, ReloadPolicy, Searcher, TantivyDocument, TantivyError, Term};

use crate::context::Progress;
use crate::document::Word;
use crate::{Context, Error, Result};

/// The number of bytes that the index writer buffers before it starts a new segment.
const MEMORY_BUDGET_BYTES: usize = 50_000_000;

/// The name of the fast field that holds each passage's index.
const PASSAGE_FIELD: &str = "passage";

/// The maximum that one weight adds to a term frequency. At this value BM25 is within 2% of saturation.
const MAX_TERM_WEIGHT: u32 = 100;

/// The terms of one passage, with their weights.
pub(super) type WeightedTerms = Vec<(Word, u32)>;

/// For each term, the indices of the passages that contain it, ascending, with its BM25 score in each.
pub(super) type Postings = FxHashMap<Word, Vec<(u32, f32)>>;

/// Indexes `passages` and looks up each of `terms`.
pub(super) fn build_postings(context: &Context, passages: &[WeightedTerms], terms: &[Word]) -> Result<Postings> {
    let progress = context.start_progress("indexing", passages.len() + terms.len());
    let index = PassageIndex::build(passages, MEMORY_BUDGET_BYTES, &progress)?;
    let look_up = |&term: &Word| progress.finish_step((term, index.find_postings(term).map_err(convert_error)?));
    terms.par_iter().map(look_up).collect()
}

fn convert_error(error: TantivyError) -> Error {
    Error::Data(format!("failed to build or search the passage index: {error}"))
}

struct PassageIndex {
    searcher: Searcher,
    term_field: Field,
    /// For each segment, the passage index of each of its documents.
    passage_indices: Vec<Column<u64>>,
}

impl PassageIndex {
    fn build(passages: &[WeightedTerms], memory_budget: usize, progress: &Progress) -> Result<Self> {
        let mut schema = Schema::builder();
        let indexing =
            TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::WithFreqs);
        let term_field = schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
        let passage_field = schema.add_u64_field(PASSAGE_FIELD, FAST);
        let index = Index::create_in_ram(schema.build());
        let mut writer: IndexWriter = index.writer_with_num_threads(1, memory_budget).map_err(convert_error)?;
        // The index is searched once, so merging segments would cost more than it saves.
        writer.set_merge_policy(Box::new(NoMergePolicy));
        let mut text = String::new();
        for (passage_index, passage) in (0..).zip(passages) {
            text.clear();
            for &(term, weight) in passage {
                (0..weight.min(MAX_TERM_WEIGHT))
                    .for_each(|_| write!(text, "{} ", term.index()).expect("writing to a String cannot fail"));
            }
            let mut document = TantivyDocument::with_capacity(text.len() + 16);
            document.add_text(term_field, &text);
            document.add_u64(passage_field, passage_index);
            writer.add_document(document).map_err(convert_error)?;
            progress.advance(1)?;
        }
        writer.commit().and_then(|_| Self::open(&index, term_field)).map_err(convert_error)
    }

    fn open(index: &Index, term_field: Field) -> tantivy::Result<Self> {
        let searcher = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
        let columns = searcher.segment_readers().iter().map(|segment| segment.fast_fields().u64(PASSAGE_FIELD));
        Ok(Self { passage_indices: columns.collect::<tantivy::Result<_>>()?, searcher, term_field })
    }

    /// Returns the indices of the passages that contain `term`, ascending, with its BM25 score in each.
    fn find_postings(&self, term: Word) -> tantivy::Result<Vec<(u32, f32)>> {
        let term = Term::from_field_text(self.term_field, &term.index().to_string());
        let query = TermQuery::new(term, IndexRecordOption::WithFreqs);
        let weight = query.weight(EnableScoring::enabled_from_searcher(&self.searcher))?;
        let mut postings = Vec::new();
        for (segment, passage_indices) in self.searcher.segment_readers().iter().zip(&self.passage_indices) {
            weight.for_each(segment, &mut |document, score| {
                postings.extend(passage_indices.first(document).map(|passage| (passage as u32, score)));
            })?;
        }
        postings.sort_by_key(|&(passage, _)| passage);
        Ok(postings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Words;

    #[test]
    fn find_postings_is_independent_of_segment_count() {
        let mut words = Words::default();
        let shared_term = words.intern("otter");
        let mut create_passage = |passage: u32| -> WeightedTerms {
            let unique_terms = (0..1000).map(|term| (words.intern(&format!("{passage}-{term}")), 1));
            unique_terms.chain([(shared_term, passage % 5)]).collect()
        };
        let passages: Vec<WeightedTerms> = (0..400).map(&mut create_passage).collect();
        let progress = Context::default().start_progress("indexing", 0);
        // The first budget is tantivy's minimum.
        let [segmented, whole] =
            [15_000_000, 200_000_000].map(|budget| PassageIndex::build(&passages, budget, &progress).unwrap());
        assert!(segmented.passage_indices.len() > 1 && whole.passage_indices.len() == 1);
        let postings = segmented.find_postings(shared_term).unwrap();
        assert!(postings.iter().map(|posting| posting.0).eq((0..400).filter(|passage| passage % 5 != 0)));
        assert_eq!(postings, whole.find_postings(shared_term).unwrap());
    }

    #[test]
    fn build_postings_scores_match_bm25_formula() {
        let mut words = Words::default();
        let [otter, fish, heron] = ["otter", "fish", "heron"].map(|word| words.intern(word));
        let actual = build_postings(
            &Context::default(),
            &[vec![(otter, 2), (fish, 1)], vec![], vec![(fish, 3)]],
            &[otter, fish, heron],
        )
        .unwrap();
        // There are three passages of mean length 2; both non-empty ones have length 3.
        let bm25 =
            |tf: f32, df: f32| (1.0 + (3.0 - df + 0.5) / (df + 0.5)).ln() * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * 1.5));
        let expected = [(0, bm25(2.0, 1.0)), (0, bm25(1.0, 2.0)), (2, bm25(3.0, 2.0))];
        let actual = [&actual[&otter][..], &actual[&fish], &actual[&heron]].concat();
        assert_eq!(actual.len(), expected.len());
        assert!(
            actual
                .iter()
                .zip(expected)
                .all(|(actual, expected)| actual.0 == expected.0 && (actual.1 - expected.1).abs() < 1e-5)
        );
    }
}
