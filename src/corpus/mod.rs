//! File formats, dataset manifests, download and cache.
//!
//! ```
//! let sample = ablate::corpus::Store::from_env()?.load("sample")?;
//! assert!(sample.records.iter().all(|record| record.gold.chains.is_some()));
//! # Ok::<(), ablate::Error>(())
//! ```

mod brackets;
pub(crate) mod cell;
mod collection_query;
pub mod conll;
pub mod conllu;
mod data_frame;
mod digest;
pub(crate) mod directory;
mod entry;
pub(crate) mod external;
mod fasttext;
mod format;
pub(crate) mod gaze;
mod gzip;
mod ids;
pub(crate) mod json;
pub mod jsonl;
mod knp;
mod labels;
mod layout;
mod literal;
mod local;
mod manifest;
mod parquet;
mod passages;
mod plain_text;
mod published;
mod queries;
mod reader;
mod record;
mod rte;
mod sheet;
pub(crate) mod spec;
pub(crate) mod split;
mod store;
mod summary;
mod table;
mod text;
mod workbook;
mod xml;

#[cfg(test)]
mod fuzz_tests;
#[cfg(test)]
mod round_trip;

/// Returns the text of each mention of each gold chain of `record`.
#[cfg(test)]
fn collect_mention_texts(record: &Record) -> Vec<Vec<&str>> {
    let chains = record.gold.chains.iter().flat_map(|chains| chains.iter());
    chains.map(|chain| chain.iter().map(|mention| &record.source.text[mention.span.range()]).collect()).collect()
}

pub use collection_query::{CollectionQuery, Judgement, collect_queries};
pub use entry::InputRecord;
pub use format::Format;
pub use local::read_path;
pub use manifest::{Manifest, get_manifest, list_manifests};
pub use record::{Dataset, Extract, Gold, GoldWord, Pair, PronounChoice, Query, Record};
pub use store::Store;
pub(crate) use table::{DataRow, DataTable};
pub(crate) use text::{read_text, read_text_from, read_user_text};
