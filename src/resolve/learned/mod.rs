//! The learned resolvers: one mention detector, one feature set and one small network.
//!
//! A layer over each mention's features gives three vectors: for the mention as an anaphor, as an
//! antecedent, and as the start of a new entity. A link's hidden layer is the sum of the first two
//! and of its own features' vectors. Each [`Architecture`] has its own feature groups, training
//! objective and decoding rule.

mod activations;
mod architecture;
mod candidates;
mod decoder;
mod entities;
mod markable;
mod matching;
mod mention_features;
#[cfg(feature = "neural")]
mod neural;
mod pair_features;
mod person_names;
mod quotes;
mod state;
#[cfg(test)]
mod tests;
mod train;

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use self::activations::EncoderActivations;
use self::decoder::AntecedentDecoder;
use self::markable::Markables;
use self::state::ResolutionState;
use super::loader::ResolverLoader;
use super::{Resolver, TrainingTexts};
use crate::document::{Chains, Document, Mention};
use crate::learn::neural::{QuantisedEmbedding, QuantisedLinear, apply_tanh_quantised, sigmoid};
use crate::learn::{Model, load_built_in};
use crate::{Error, Result};

pub(crate) use architecture::{Architecture, LinkingStrategy};
#[cfg(feature = "neural")]
pub(super) use neural::load_neural_resolver;
#[cfg(feature = "neural")]
pub(crate) use neural::{NeuralResolver, NeuralTrainingConfig};
pub use train::Objective;
pub(crate) use train::{AnnotatedDocument, AnnotationCoverage, TrainingConfig, train_resolver};

/// The fixed log-odds of a link that is created by name matching instead of by the network.
const SAME_NAME_LOG_ODDS: f32 = 1.0;

/// The trained weights of a resolver, as stored in its model file.
#[derive(Serialize, Deserialize)]
pub(crate) struct ResolverWeights {
    architecture: Architecture,
    mention_vectors: QuantisedEmbedding,
    mention_layer: QuantisedLinear,
    pair_vectors: QuantisedEmbedding,
    output: Vec<f32>,
    /// The biases added to the null antecedent's score, tuned on held-out documents.
    null_antecedent_bias: [f32; 2],
    /// The slope and intercept that turn log-odds into a calibrated confidence.
    calibration: [f32; 2],
    training_texts: TrainingTexts,
}

impl Model for ResolverWeights {
    const KIND: &'static str = "resolver";
}

/// A link from a mention to its antecedent, as markable indices.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct AntecedentLink {
    anaphor: usize,
    antecedent: usize,
    log_odds: f32,
}

impl AntecedentLink {
    /// Returns whether the anaphor and the antecedent have the same chain id in `gold`.
    fn is_correct(&self, gold: &[Option<u32>]) -> bool {
        gold[self.anaphor].is_some() && gold[self.anaphor] == gold[self.antecedent]
    }
}

impl ResolverWeights {
    fn predict_links(
        &self,
        markables: &Markables,
        linking: LinkingStrategy,
        activations: &EncoderActivations,
    ) -> Vec<AntecedentLink> {
        let decoder = AntecedentDecoder {
            architecture: self.architecture,
            linking,
            weights: &self.output,
            null_antecedent_bias: self.null_antecedent_bias,
        };
        let (hidden_size, embedding_dim) = (self.output.len(), self.mention_vectors.embedding_dim());
        let mut state = ResolutionState::new(markables, self.architecture);
        let (mut sum, mut bytes) = (vec![0.0; embedding_dim], vec![0; embedding_dim]);
        let (mut anaphor_values, mut hidden, mut scores) = (Vec::new(), Vec::new(), Vec::new());
        let mut as_antecedents: Vec<f32> = Vec::with_capacity(markables.all.len() * hidden_size);
        let (mut mention_log_odds, mut links) = (Vec::new(), Vec::new());
        for anaphor in 0..markables.all.len() {
            sum.fill(0.0);
            self.mention_vectors.add_features(state.extract_mention_features(anaphor), &mut sum);
            activations.add_to_mention(anaphor, &mut sum);
            apply_tanh_quantised(&sum, &mut bytes);
            self.mention_layer.apply(&bytes, &mut anaphor_values);
            let [as_anaphor, as_antecedent, as_new] = split_role_vectors(&anaphor_values, hidden_size);
            as_antecedents.extend_from_slice(as_antecedent);
            hidden.clear();
            hidden.extend_from_slice(as_new);
            mention_log_odds.push(anaphor_values[3 * hidden_size]);
            let should_score = |candidate: usize| {
                self.architecture.should_score_link(mention_log_odds[anaphor], mention_log_odds[candidate])
            };
            state.visit_candidates(should_score, |candidate, features| {
                let start = hidden.len();
                hidden.extend(
                    as_anaphor
                        .iter()
                        .zip(&as_antecedents[candidate * hidden_size..])
                        .map(|(anaphor_values, antecedent_value)| anaphor_values + antecedent_value),
                );
                self.pair_vectors.add_features(features, &mut hidden[start..]);
                activations.add_to_link(anaphor, candidate, &mut hidden[start..]);
            });
            let (option, log_odds) = decoder.select_antecedent(&state, &hidden, &mut scores);
            links.extend(state.get_antecedent(option).map(|antecedent| AntecedentLink {
                anaphor,
                antecedent,
                log_odds,
            }));
            state.commit_option(option);
        }
        if self.architecture == Architecture::Fast {
            let same_name_links = person_names::find_same_name_links(markables, &state.entities).into_iter();
            // These links go first, so that the confidence of a mention's predicted link takes precedence.
            links.splice(
                ..0,
                same_name_links.map(|(anaphor, antecedent)| AntecedentLink {
                    anaphor,
                    antecedent,
                    log_odds: SAME_NAME_LOG_ODDS,
                }),
            );
        }
        links
    }

    fn compute_confidence(&self, link: &AntecedentLink) -> f32 {
        sigmoid(self.calibration[0] * link.log_odds + self.calibration[1])
    }

    /// Returns the chains formed by the `links` whose confidence is at least `threshold`.
    fn build_chains(&self, markables: &Markables, links: &[AntecedentLink], threshold: f32) -> Chains {
        let span = |markable: &markable::Markable| markables.document.span_of(markable.phrase.tokens.clone());
        let mut mentions: Vec<Mention> = markables.all.iter().map(|markable| span(markable).into()).collect();
        let kept = || links.iter().filter(|link| self.compute_confidence(link) >= threshold);
        kept().for_each(|link| mentions[link.anaphor].confidence = Some(self.compute_confidence(link)));
        Chains::from_links(&mentions, kept().map(|link| (link.anaphor, link.antecedent)))
    }
}

/// Splits `outputs` into a mention's vectors as an anaphor, as an antecedent, and as the start of a new entity.
fn split_role_vectors(outputs: &[f32], hidden_size: usize) -> [&[f32]; 3] {
    [0, 1, 2].map(|role| &outputs[role * hidden_size..][..hidden_size])
}

/// A feature-based resolver with trained weights.
#[derive(Clone)]
pub(crate) struct LearnedResolver {
    weights: Arc<ResolverWeights>,
    /// Links of lower confidence are dropped, which trades recall for precision.
    pub threshold: f32,
    /// The linking strategy, which only the `pair` architecture uses.
    pub linking: LinkingStrategy,
}

impl From<ResolverWeights> for LearnedResolver {
    fn from(weights: ResolverWeights) -> Self {
        Self { weights: Arc::new(weights), threshold: 0.0, linking: LinkingStrategy::default() }
    }
}

impl LearnedResolver {
    /// Returns the built-in resolver of `architecture`.
    pub(crate) fn load_built_in(architecture: Architecture) -> Self {
        macro_rules! shared {
            ($name:literal) => {{
                static RESOLVER: LazyLock<LearnedResolver> =
                    LazyLock::new(|| <ResolverWeights as Into<LearnedResolver>>::into(load_built_in($name)));
                RESOLVER.clone()
            }};
        }
        match architecture {
            Architecture::Pair => shared!("pair"),
            Architecture::Tournament => shared!("tournament"),
            Architecture::Ranker => shared!("ranker"),
            Architecture::ClusterRanker => shared!("cluster-ranker"),
            Architecture::Fast => shared!("fast"),
        }
    }

    /// Returns the confidence of each link predicted in `document`, and whether the link is correct according to `key`.
    pub(crate) fn evaluate_links(&self, document: &Document, key: &Chains) -> Vec<(f32, bool)> {
        let markables = Markables::new(document);
        let gold = train::assign_chain_ids(&markables, key);
        let links = self.weights.predict_links(&markables, self.linking, &EncoderActivations::default());
        links.iter().map(|link| (self.weights.compute_confidence(link), link.is_correct(&gold))).collect()
    }

    /// Applies `option`, the text after the colon in a name such as `fast:0.8` or `pair:closest-first`.
    fn with_option(self, option: &str) -> Result<Self> {
        match option.parse() {
            Ok(linking) if self.weights.architecture == Architecture::Pair => Ok(Self { linking, ..self }),
            _ => Ok(Self { threshold: parse_threshold(option)?, ..self }),
        }
    }
}

fn parse_threshold(option: &str) -> Result<f32> {
    let expected = "expected a confidence threshold from 0 to 1 (pair also accepts closest-first or best-first)";
    let threshold = option.parse().ok().filter(|threshold| (0.0..=1.0).contains(threshold));
    threshold.ok_or_else(|| Error::Usage(format!("invalid resolver option `{option}`: {expected}")))
}

/// Loads the named model file, or else the built-in model of `architecture`.
pub(super) fn load_resolver(loader: &mut ResolverLoader, architecture: Architecture) -> Result<Box<dyn Resolver>> {
    let resolver = loader
        .load_named_model::<ResolverWeights>()?
        .map_or_else(|| LearnedResolver::load_built_in(architecture), LearnedResolver::from);
    Ok(Box::new(match loader.take_option() {
        Some(option) => resolver.with_option(option)?,
        None => resolver,
    }))
}

impl Resolver for LearnedResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let markables = Markables::new(document);
        let links = self.weights.predict_links(&markables, self.linking, &EncoderActivations::default());
        Ok(self.weights.build_chains(&markables, &links, self.threshold))
    }

    fn was_trained_on(&self, document: &Document) -> bool {
        self.weights.training_texts.contains(document)
    }
}
