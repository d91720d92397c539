//! A cache of analysed documents, shared between steps and tasks so that each is tokenised and parsed once.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::analyse::{analyse, deepen_analysis};
use crate::corpus::Record;
use crate::document::{Depth, Document, Source};
use crate::parallel::{self, map_in_order};
use crate::{Context, Result};

/// Documents keyed by a digest of their source, because a task may modify a record without changing its id.
#[derive(Default)]
pub(super) struct AnalysisCache(FxHashMap<u64, Document>);

impl AnalysisCache {
    /// Returns the document of each of `records`, analysed to `depth` or deeper.
    pub(super) fn take_or_analyse(
        &mut self,
        context: &Context,
        records: &[Record],
        depth: Depth,
    ) -> Result<Vec<Document>> {
        let label = if depth == Depth::Tokens { "tokenising" } else { "analysing" };
        let progress = context.start_progress(label, records.len());
        let cached = records
            .iter()
            .map(|record| (!self.0.is_empty()).then(|| self.0.remove(&compute_digest(&record.source)))?);
        map_in_order(records.iter().zip(cached), |(Record { source, .. }, cached)| {
            progress.advance(1)?;
            cached.map_or_else(|| analyse(source, depth), |document| deepen_analysis(source, document, depth))
        })
    }

    /// Caches `documents`, which correspond by index to `records`.
    pub(super) fn insert_documents(&mut self, records: &[Record], documents: Vec<Document>) {
        self.0.extend(parallel::map(records, |record| compute_digest(&record.source)).into_iter().zip(documents));
    }
}

fn compute_digest(Source { id, text, language, text_format, sentences, tokens, markup: _ }: &Source) -> u64 {
    let mut hasher = Xxh3::new();
    (id, text, language.code(), text_format, sentences, tokens).hash(&mut hasher);
    hasher.finish()
}
