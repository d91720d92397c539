//! `e2e`: the span-ranking model of Lee, He, Lewis and Zettlemoyer (2017), which needs no parser.

mod characters;
mod network;
mod parts;
mod passage;
mod scorers;
mod spans;
#[cfg(test)]
mod tests;
mod train;

use ndarray::{Array2, Axis, s};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use self::network::{MAX_ANTECEDENT_COUNT, SpanRankingNetwork};
pub(crate) use self::parts::AblatableComponents;
pub(crate) use self::passage::MAX_SPAN_WORDS;
use self::passage::Passage;
use self::spans::TokenEncodings;
pub(crate) use self::train::E2eTrainingConfig;
use super::loader::ResolverLoader;
use super::pretrained::{EncoderSpec, LazyEncoder};
use super::{Resolver, TrainingTexts};
use crate::document::{Chains, Depth, Document, Mention, Span};
use crate::learn::neural::{PackedParameter, argmax};
use crate::learn::{Model, SeededRng, load_built_in};
use crate::{Context, Error, Result};

/// The number of spans per word that pruning keeps.
const SPANS_PER_WORD: f32 = 0.4;

/// The trained weights of an ensemble, as stored in its model file.
#[derive(Serialize, Deserialize)]
pub(crate) struct E2eWeights {
    pretrained: EncoderSpec,
    embedding_dim: usize,
    parts: AblatableComponents,
    members: Vec<Vec<PackedParameter>>,
    training_texts: TrainingTexts,
}

impl Model for E2eWeights {
    const KIND: &'static str = super::neural_gate::E2E_KIND;
}

/// An end-to-end resolver. Its models' mention scores are averaged before pruning, and their antecedent scores after.
pub(crate) struct E2eResolver {
    pretrained: EncoderSpec,
    encoder: LazyEncoder,
    members: Vec<SpanRankingNetwork>,
    training_texts: TrainingTexts,
}

impl E2eResolver {
    /// Returns a resolver that takes its encoder from the store of `context`.
    pub(crate) fn new(
        context: &Context,
        E2eWeights { pretrained, embedding_dim, parts, members, training_texts }: E2eWeights,
    ) -> Self {
        let unpack = |weights: Vec<PackedParameter>| {
            let mut network = SpanRankingNetwork::new(embedding_dim, parts, &mut SeededRng::seed_from_u64(0));
            network
                .parameters_mut()
                .into_iter()
                .zip(weights)
                .for_each(|(parameter, weights)| weights.unpack(parameter));
            network
        };
        Self {
            pretrained,
            encoder: LazyEncoder::new(context),
            members: members.into_iter().map(unpack).collect(),
            training_texts,
        }
    }

    /// Loads the built-in ensemble.
    pub(crate) fn load_built_in(context: &Context) -> Self {
        Self::new(context, load_built_in("e2e"))
    }

    /// Returns each member's token encodings of `passage`, and each span's mention score summed over the members.
    fn encode_passage(&self, passage: &Passage) -> (Vec<TokenEncodings>, Vec<f32>) {
        let mut sums = vec![0.0; passage.spans.len()];
        let encode = |network: &SpanRankingNetwork| {
            let (tokens, _) = network.spans.encode_passage(passage, |shape, _| Array2::ones(shape));
            sums.iter_mut().zip(network.score_mentions(&tokens, &passage.spans)).for_each(|(sum, score)| *sum += score);
            tokens
        };
        (self.members.iter().map(encode).collect(), sums)
    }

    /// Returns the spans of `document` that pruning keeps, for each ratio in `spans_per_word`.
    pub(crate) fn select_spans(&self, document: &Document, spans_per_word: &[f32]) -> Result<Vec<Vec<Span>>> {
        let mut kept = vec![Vec::new(); spans_per_word.len()];
        for passage in Passage::split_document(document, &*self.encoder.get_or_load(&self.pretrained)?) {
            let passage = passage?;
            let (_, scores) = self.encode_passage(&passage);
            for (kept, &spans_per_word) in kept.iter_mut().zip(spans_per_word) {
                kept.extend(
                    passage
                        .prune_spans(&scores, spans_per_word)
                        .iter()
                        .map(|span| passage.to_text_span(document, span)),
                );
            }
        }
        Ok(kept)
    }
}

/// Loads the named model file, or else the built-in ensemble. The option is the number of its models to use.
pub(super) fn load_resolver(loader: &mut ResolverLoader) -> Result<Box<dyn Resolver>> {
    let mut resolver = E2eResolver::new(loader.context, loader.load_named_or_built_in("e2e")?);
    if let Some(option) = loader.take_option() {
        let member_count = resolver.members.len();
        let count = option.parse().ok().filter(|count| (1..=member_count).contains(count)).ok_or_else(|| {
            Error::Usage(format!("invalid e2e option `{option}`: expected a number of models from 1 to {member_count}"))
        })?;
        resolver.members.truncate(count);
    }
    Ok(Box::new(resolver))
}

impl Resolver for E2eResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let (mut mentions, mut mention_scores, mut links) = (Vec::<Mention>::new(), Vec::new(), Vec::new());
        // Each member's vectors of the previous spans that are still within the antecedent window.
        let mut previous_vectors: Vec<Array2<f32>> =
            self.members.iter().map(|network| Array2::zeros((0, network.spans.compute_output_dim()))).collect();
        for passage in Passage::split_document(document, &*self.encoder.get_or_load(&self.pretrained)?) {
            let passage = passage?;
            let (tokens, scores) = self.encode_passage(&passage);
            let spans = passage.prune_spans(&scores, SPANS_PER_WORD);
            let (previous_count, first) = (mentions.len(), mentions.len() - previous_vectors[0].nrows());
            mentions.extend(spans.iter().map(|span| Mention::from(passage.to_text_span(document, span))));
            mention_scores.extend(spans.iter().filter_map(|span| Some(scores[passage.find_span_index(span)?])));
            let project =
                |((network, tokens), previous_vectors): ((&SpanRankingNetwork, &TokenEncodings), &mut Array2<f32>)| {
                    let mut vectors = std::mem::take(previous_vectors);
                    vectors
                        .append(Axis(0), network.spans.embed_spans(tokens, &spans).view())
                        .expect("the column counts match");
                    *previous_vectors =
                        vectors.slice(s![vectors.nrows().saturating_sub(MAX_ANTECEDENT_COUNT).., ..]).to_owned();
                    network.pairs.project_spans(vectors)
                };
            let kept: Vec<_> = self.members.iter().zip(&tokens).zip(&mut previous_vectors).map(project).collect();
            for anaphor in previous_count.max(1)..mentions.len() {
                let candidates = anaphor.saturating_sub(MAX_ANTECEDENT_COUNT)..anaphor;
                let pairs: Vec<[usize; 2]> =
                    candidates.clone().map(|candidate| [anaphor - first, candidate - first]).collect();
                let mut sums: Vec<f32> =
                    mention_scores[candidates.clone()].iter().map(|score| score + mention_scores[anaphor]).collect();
                for (network, kept) in self.members.iter().zip(&kept) {
                    sums.iter_mut()
                        .zip(network.pairs.forward(kept, &pairs).scores)
                        .for_each(|(sum, score)| *sum += score);
                }
                let best = argmax(&sums);
                links.extend((sums[best] > 0.0).then_some((anaphor, candidates.start + best)));
            }
        }
        Ok(Chains::from_links(&mentions, links))
    }

    fn depth(&self) -> Depth {
        Depth::Tokens
    }

    fn was_trained_on(&self, document: &Document) -> bool {
        self.training_texts.contains(document)
    }
}
