//! `file:PATH`: precomputed chains, matched to documents by id or by text.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::align::AlignmentText;
use super::content::align_chains;
use crate::corpus::external::{self, ExternalPrediction, PredictionContent};
use crate::corpus::jsonl::CodePointIndex;
use crate::document::{Chains, Depth, Document};
use crate::resolve::loader::ResolverLoader;
use crate::resolve::resolver::Resolver;
use crate::{Context, Error, Result};

/// The length of a text's prefix in alphanumeric characters, and the maximum number of texts tried per prefix.
const PREFIX_LENGTH: usize = 24;
const MAX_PREFIX_MATCHES: usize = 64;

/// A key by which predictions are indexed.
#[derive(Clone, PartialEq, Eq, Hash)]
enum PredictionKey {
    Id(String),
    Text(u64),
    Alphanumerics(u64),
    Prefix(u64),
}

/// Returns the lookup keys of `text`, the most specific first.
fn compute_lookup_keys(text: &str) -> [PredictionKey; 3] {
    let normalized_text = AlignmentText::new(text);
    [
        PredictionKey::Text(xxh3_64(text.as_bytes())),
        PredictionKey::Alphanumerics(normalized_text.compute_digest(usize::MAX)),
        PredictionKey::Prefix(normalized_text.compute_digest(PREFIX_LENGTH)),
    ]
}

struct FileResolver {
    path: String,
    predictions: Vec<ExternalPrediction>,
    index: FxHashMap<PredictionKey, Vec<usize>>,
}

/// Loads `file:PATH`.
pub(in crate::resolve) fn load_resolver(loader: &mut ResolverLoader) -> Result<Box<dyn Resolver>> {
    match loader.take_option().unwrap_or_default().trim() {
        "" => Err(Error::Usage("`file:` requires a path, as in file:chains.jsonl".into())),
        path => Ok(Box::new(FileResolver::read(loader.context, Path::new(path))?)),
    }
}

impl FileResolver {
    fn read(context: &Context, path: &Path) -> Result<Self> {
        let predictions = external::read_predictions(context, path)?;
        let keys = |prediction: &ExternalPrediction| {
            let mut keys = Vec::from_iter(prediction.id.clone().map(PredictionKey::Id));
            match &prediction.content {
                PredictionContent::Text(text, chains) => {
                    keys.extend(compute_lookup_keys(text));
                    Ok((keys, Some(xxh3_64(format!("{text}{chains:?}").as_bytes()))))
                }
                PredictionContent::Offsets(..) if prediction.id.is_some() => Ok((keys, None)),
                PredictionContent::Offsets(..) => {
                    Err(Error::input(&prediction.origin, None, "a document must have an `id` or a `text`"))
                }
            }
        };
        let (mut index, mut seen) = (FxHashMap::<PredictionKey, Vec<usize>>::default(), FxHashSet::default());
        for (prediction_index, result) in predictions.par_iter().map(keys).collect::<Vec<_>>().into_iter().enumerate() {
            let (keys, content) = result?;
            // Exact duplicates are indexed once, so that a corpus with many of them is not compared pairwise.
            for key in keys.into_iter().filter(|key| content.is_none() || seen.insert((key.clone(), content))) {
                index.entry(key).or_default().push(prediction_index);
            }
        }
        Ok(Self { path: path.display().to_string(), predictions, index })
    }

    /// Returns the chains of the predictions under `key` that align with `document`. Stores the first alignment failure
    /// in `alignment_error`.
    fn find_chains(
        &self,
        key: &PredictionKey,
        document: &Document,
        alignment_error: &mut Option<Error>,
    ) -> Result<Option<Chains>> {
        let limit = if matches!(key, PredictionKey::Prefix(_)) { MAX_PREFIX_MATCHES } else { usize::MAX };
        let mut matched: Option<(&ExternalPrediction, Chains)> = None;
        for prediction in self
            .index
            .get(key)
            .into_iter()
            .flatten()
            .take(limit)
            .map(|&prediction_index| &self.predictions[prediction_index])
        {
            let make_error = |message: String| Error::input(&prediction.origin, None, message);
            match (align_chains(&prediction.content, &document.text), &matched) {
                (Ok(chains), None) => matched = Some((prediction, chains)),
                (Ok(chains), Some((_, earlier))) if chains == *earlier => {}
                (Ok(_), Some((first, _))) => {
                    return Err(make_error(format!(
                        "document `{}` has conflicting chains in {}; remove one of the two, or give each a unique `id`",
                        document.id, first.origin
                    )));
                }
                (Err(message), _) => {
                    alignment_error.get_or_insert_with(|| match key {
                        PredictionKey::Id(id) => make_error(format!("document `{id}`: {message}")),
                        _ => make_error(format!(
                            "document `{}` is missing; this entry has the same prefix, but {message}",
                            document.id
                        )),
                    });
                }
            }
        }
        Ok(matched.map(|(_, chains)| chains))
    }
}

impl Resolver for FileResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let mut alignment_error = None;
        let text_keys = std::iter::once_with(|| compute_lookup_keys(&document.text)).flatten();
        for key in std::iter::once(PredictionKey::Id(document.id.clone())).chain(text_keys) {
            if let Some(chains) = self.find_chains(&key, document, &mut alignment_error)? {
                return Ok(chains);
            }
        }
        let count = self.predictions.len();
        let message =
            format!("document `{}` is missing: none of the {count} entries has its id or its text", document.id);
        Err(alignment_error.unwrap_or_else(|| Error::input(&self.path, None, message)))
    }

    fn digest(&self) -> Option<u64> {
        let hash_prediction = |prediction: &ExternalPrediction| {
            let content = match &prediction.content {
                PredictionContent::Text(text, chains) => {
                    json!([text, chains.as_ref().map(|chains| CodePointIndex::new(text).write_chains_as_json(chains))])
                }
                PredictionContent::Offsets(clusters, confidences) => json!([clusters, Vec::from_iter(confidences)]),
            };
            xxh3_64(json!([prediction.id, content]).to_string().as_bytes())
        };
        // The hashes are summed because the order of the predictions is irrelevant.
        Some(self.predictions.par_iter().map(hash_prediction).reduce(|| 0, u64::wrapping_add))
    }

    fn depth(&self) -> Depth {
        Depth::Tokens
    }
}
