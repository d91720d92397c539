//! `neural`: the mentions, features and network of `fast`, with activations from a frozen pretrained encoder.

mod encoder_output;
mod head;
#[cfg(test)]
mod tests;
mod train;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use self::encoder_output::EncodingPlan;
use self::head::QuantisedHead;
pub(crate) use self::train::NeuralTrainingConfig;
use super::markable::Markables;
use super::{AntecedentLink, LinkingStrategy, ResolverWeights, parse_threshold};
use crate::document::{Chains, Document};
use crate::learn::encoder::Precision;
use crate::learn::{Model, load_built_in};
use crate::parallel;
use crate::resolve::Resolver;
use crate::resolve::loader::ResolverLoader;
use crate::resolve::pretrained::{EncoderSpec, LazyEncoder};
use crate::{Context, Result};

/// The number of windows that are encoded in parallel, and so are in memory at the same time.
const WINDOW_BATCH_SIZE: usize = 16;

/// The trained weights of a resolver on a frozen encoder, as stored in its model file.
#[derive(Serialize, Deserialize)]
pub(crate) struct NeuralWeights {
    pretrained: EncoderSpec,
    head: QuantisedHead,
    network: ResolverWeights,
}

impl Model for NeuralWeights {
    const KIND: &'static str = crate::resolve::neural_gate::NEURAL_KIND;
}

/// The cache entry for a document's predicted links.
impl Model for Vec<AntecedentLink> {
    const KIND: &'static str = "links";
}

/// A resolver on a frozen encoder.
pub(crate) struct NeuralResolver {
    weights: NeuralWeights,
    encoder: LazyEncoder,
    /// The directory in which this model's predicted links are cached.
    cache_directory: Option<PathBuf>,
    /// Links of lower confidence are dropped, which trades recall for precision.
    pub threshold: f32,
}

impl NeuralResolver {
    /// Returns a resolver that takes its encoder from the store of `context`.
    pub(crate) fn new(context: &Context, weights: NeuralWeights) -> Self {
        Self { weights, encoder: LazyEncoder::new(context), cache_directory: None, threshold: 0.0 }
    }

    /// Loads the built-in model `name`. Returns `None` unless `name` is `neural` or `neural-quick`.
    pub(crate) fn load_built_in(context: &Context, name: &str) -> Option<Self> {
        let weights: NeuralWeights = match name {
            "neural" => load_built_in("neural"),
            "neural-quick" => load_built_in("neural-quick"),
            _ => return None,
        };
        Some(Self::new(context, weights))
    }

    /// Enables caching of each document's links in the cache directory of `context`.
    pub(crate) fn with_cache(self, context: &Context) -> Self {
        let name = format!("neural/{}-{:016x}", env!("CARGO_PKG_VERSION"), xxh3_64(&self.weights.to_bytes()));
        Self { cache_directory: context.store_options.cache_directory.as_ref().map(|cache| cache.join(name)), ..self }
    }

    /// Returns a resolver with the same weights whose encoder is not quantised.
    pub(crate) fn with_fp32_encoder(self, context: &Context) -> Self {
        let mut weights = self.weights;
        weights.pretrained.precision = Precision::Fp32;
        Self::new(context, weights)
    }

    fn predict_links(&self, markables: &Markables) -> Result<Vec<AntecedentLink>> {
        let NeuralWeights { pretrained, head, network } = &self.weights;
        let encoder = self.encoder.get_or_load(pretrained)?;
        let plan = EncodingPlan::new(&encoder, markables)?;
        let windows: Vec<usize> = (0..plan.window_count()).collect();
        let encode = |windows: &[usize]| parallel::map(windows, |&window| plan.encode_window(window));
        let activations = head.compute_activations(windows.chunks(WINDOW_BATCH_SIZE).flat_map(encode));
        Ok(network.predict_links(markables, LinkingStrategy::default(), &activations))
    }

    /// Returns the cache path for the links of `document`. The key includes the tags and trees as well as the text,
    /// sentences and tokens, because gold trees are not determined by those.
    fn get_cache_path(&self, document: &Document) -> Option<PathBuf> {
        let tokens = document.tokens.iter().map(|token| {
            (token.span.start, token.span.end, token.sentence, token.head, token.tag as u8, token.relation as u8)
        });
        let analysis =
            postcard::to_stdvec(&tokens.collect::<Vec<_>>()).expect("serialising integers to memory cannot fail");
        Some(
            self.cache_directory
                .as_ref()?
                .join(format!("{:032x}.bin", xxh3_128_with_seed(document.text.as_bytes(), xxh3_64(&analysis)))),
        )
    }
}

/// Loads the named model file, or else the built-in model `name`. The option is a threshold.
pub(in crate::resolve) fn load_neural_resolver(loader: &mut ResolverLoader, name: &str) -> Result<Box<dyn Resolver>> {
    let resolver = NeuralResolver::new(loader.context, loader.load_named_or_built_in(name)?);
    let threshold = loader.take_option().map_or(Ok(0.0), parse_threshold)?;
    Ok(Box::new(NeuralResolver { threshold, ..resolver }.with_cache(loader.context)))
}

impl Resolver for NeuralResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let (markables, path) = (Markables::new(document), self.get_cache_path(document));
        let is_in_range = |links: &Vec<AntecedentLink>| {
            links.iter().all(|link| link.anaphor.max(link.antecedent) < markables.all.len())
        };
        let links = match path.as_ref().and_then(|path| Vec::<AntecedentLink>::load(path).ok()).filter(is_in_range) {
            Some(links) => links,
            None if markables.all.len() < 2 => Vec::new(),
            // The cache is optional, so a write error is ignored.
            None => self.predict_links(&markables).inspect(|links| drop(path.map(|path| links.save(&path))))?,
        };
        Ok(self.weights.network.build_chains(&markables, &links, self.threshold))
    }

    fn was_trained_on(&self, document: &Document) -> bool {
        self.weights.network.training_texts.contains(document)
    }
}
