//! The language-independent neural tagger and parser.
//!
//! A word's embedding is the sum of its feature vectors. Bidirectional LSTMs encode the sentence, and a linear layer
//! outputs each word's tags, its entity type, and its dependent and head vectors (after Dozat and Manning 2017). The
//! decoder selects the highest-scoring projective tree.

mod decode;
mod gradient;
mod train;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::EnumCount;

use super::segment::TokenizedText;
use crate::document::{Depth, EntityType, Pos, Relation, Sentence, Tag, Token};
use crate::learn::Model;
use crate::learn::neural::{
    QuantisedBiLstm, QuantisedEmbedding, QuantisedLinear, apply_tanh_quantised, argmax, vectorised,
};

pub(crate) use train::ParserTrainingConfig;
pub(super) use train::fit_network;

/// The column ranges in a word's output row.
const TAGS: Range<usize> = 0..64;
const ENTITIES: Range<usize> = 64..64 + EntityType::COUNT;
const DISTANCES: Range<usize> = 80..96;
const AS_DEPENDENT: Range<usize> = 96..176;
const AS_HEAD: Range<usize> = 176..256;
const LABEL_AS_DEPENDENT: Range<usize> = 256..320;
const LABEL_AS_HEAD: Range<usize> = 320..384;
const OUTPUT_COUNT: usize = 384;
const LABEL_HIDDEN_SIZE: usize = 64;
/// Scales the dot product of a dependent and a head vector to the range of the other scores.
const ARC_SCALE: f32 = 0.25;

/// Decoding takes cubic time, so a longer sentence is parsed in chunks of at most this many tokens.
const MAX_CHUNK_TOKENS: usize = 200;

/// Appends the hashed features of a word, given its surface and lower-case forms. The identity feature comes first.
pub(super) type WordFeatureExtractor = fn(form: &str, lower: &str, buffer: &mut String, features: &mut Vec<u64>);

/// A trained tagger and parser.
#[derive(Serialize, Deserialize)]
pub(crate) struct ParserNetwork {
    embedding: QuantisedEmbedding,
    layers: Vec<QuantisedBiLstm>,
    output: QuantisedLinear,
    /// One vector per distance class, which is added to the labeller's input.
    label_distances: Vec<f32>,
    labeller: QuantisedLinear,
    tags: Vec<(Pos, Tag)>,
}

impl Model for ParserNetwork {
    const KIND: &'static str = "parser";
}

/// Scratch buffers that are reused across sentences.
#[derive(Default)]
struct ParserScratch {
    inputs: Vec<u8>,
    hidden: Vec<u8>,
    outputs: Vec<f32>,
    floats: Vec<f32>,
    arcs: Vec<i32>,
    chart: decode::EisnerChart,
}

/// Returns the class of the signed distance from `dependent` to `head`; 0 for a root, which is its own head.
#[inline(always)]
fn get_distance_class(dependent: usize, head: usize) -> usize {
    const CLASSES: [usize; 12] = [0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 6, 7];
    CLASSES[dependent.abs_diff(head).min(11)] + if head > dependent { 8 } else { 0 }
}

impl ParserNetwork {
    /// Tags `segments`, and parses them if `depth` is `Trees`. `extract_features` is called once per distinct form, in
    /// order, with the surface and lower-case forms, and appends their features.
    pub(super) fn annotate_tokens(
        &self,
        segments: &mut TokenizedText,
        sentences: &[Sentence],
        depth: Depth,
        mut extract_features: impl FnMut(&str, &str, &mut Vec<u64>),
    ) {
        let (mut scratch, mut vectors, mut features) = (ParserScratch::default(), Vec::new(), Vec::new());
        for form in &segments.forms {
            features.clear();
            extract_features(form.surface, &segments.words[form.lower], &mut features);
            self.embed_word(&features, &mut vectors, &mut scratch);
        }
        for Sentence { tokens, .. } in sentences {
            let inputs = (&segments.form_indices[tokens.clone()], &vectors[..]);
            self.annotate_sentence(&mut segments.tokens[tokens.clone()], tokens.start, inputs, depth, &mut scratch);
        }
    }

    /// Appends to `vectors` the input vector of a word with `features`.
    fn embed_word(&self, features: &[u64], vectors: &mut Vec<u8>, scratch: &mut ParserScratch) {
        let (start, embedding_dim) = (vectors.len(), self.embedding.embedding_dim());
        scratch.floats.clear();
        scratch.floats.resize(embedding_dim, 0.0);
        self.embedding.add_features(features, &mut scratch.floats);
        vectors.resize(start + embedding_dim, 0);
        apply_tanh_quantised(&scratch.floats, &mut vectors[start..]);
    }

    /// Annotates the sentence `tokens`, which starts at document index `first`. `forms` gives each token's row in
    /// `vectors`.
    fn annotate_sentence(
        &self,
        tokens: &mut [Token],
        first: usize,
        (forms, vectors): (&[u32], &[u8]),
        depth: Depth,
        scratch: &mut ParserScratch,
    ) {
        let embedding_dim = self.embedding.embedding_dim();
        let chunk_size = tokens.len().div_ceil(tokens.len().div_ceil(MAX_CHUNK_TOKENS).max(1)).max(1);
        let mut root = None;
        for (chunk_index, (tokens, forms)) in tokens.chunks_mut(chunk_size).zip(forms.chunks(chunk_size)).enumerate() {
            scratch.inputs.clear();
            forms.iter().for_each(|&form| {
                scratch.inputs.extend_from_slice(&vectors[form as usize * embedding_dim..][..embedding_dim])
            });
            self.predict_tags(tokens, scratch);
            if depth == Depth::Trees {
                let chunk_root = self.predict_tree(tokens, first + chunk_index * chunk_size, scratch);
                match root {
                    None => root = Some(tokens[chunk_root].head),
                    Some(root) => (tokens[chunk_root].head, tokens[chunk_root].relation) = (root, Relation::Parataxis),
                }
            }
        }
    }

    fn predict_tags(&self, tokens: &mut [Token], scratch: &mut ParserScratch) {
        for layer in &self.layers {
            layer.apply(&scratch.inputs, &mut scratch.hidden, &mut scratch.floats);
            std::mem::swap(&mut scratch.inputs, &mut scratch.hidden);
        }
        self.output.apply(&scratch.inputs, &mut scratch.outputs);
        for (token, outputs) in tokens.iter_mut().zip(scratch.outputs.as_chunks::<OUTPUT_COUNT>().0) {
            (token.pos, token.tag) = self.tags[argmax(&outputs[TAGS][..self.tags.len()])];
            token.entity = EntityType::from_repr(argmax(&outputs[ENTITIES]) as u8).unwrap_or_default();
        }
    }

    /// Sets the heads and relations of `tokens`, and returns the index of the root in `tokens`.
    fn predict_tree(&self, tokens: &mut [Token], first: usize, scratch: &mut ParserScratch) -> usize {
        let outputs = scratch.outputs.as_chunks::<OUTPUT_COUNT>().0;
        score_arcs(outputs, &mut scratch.floats, &mut scratch.arcs);
        let heads = scratch.chart.decode_best_tree(&scratch.arcs, tokens.len());
        scratch.hidden.resize(tokens.len() * LABEL_HIDDEN_SIZE, 0);
        for ((dependent, &head), hidden) in
            heads.iter().enumerate().zip(scratch.hidden.chunks_exact_mut(LABEL_HIDDEN_SIZE))
        {
            let distance =
                &self.label_distances[get_distance_class(dependent, head) * LABEL_HIDDEN_SIZE..][..LABEL_HIDDEN_SIZE];
            apply_tanh_quantised(&compute_label_input(&outputs[dependent], &outputs[head], distance), hidden);
        }
        self.labeller.apply(&scratch.hidden, &mut scratch.floats);
        let mut root = 0;
        for (index, (token, scores)) in
            tokens.iter_mut().zip(scratch.floats.chunks_exact(LABEL_HIDDEN_SIZE)).enumerate()
        {
            token.head = (first + heads[index]) as u32;
            // `Root` is the first relation, and only the root may have it.
            let relation = if heads[index] == index { 0 } else { 1 + argmax(&scores[1..Relation::COUNT]) };
            token.relation = Relation::from_repr(relation as u8).unwrap_or_default();
            root = if heads[index] == index { index } else { root };
        }
        root
    }
}

fn compute_label_input(dependent: &[f32], head: &[f32], distance: &[f32]) -> [f32; LABEL_HIDDEN_SIZE] {
    let (dependent, head) = (&dependent[LABEL_AS_DEPENDENT], &head[LABEL_AS_HEAD]);
    let distance = &distance[..LABEL_HIDDEN_SIZE];
    std::array::from_fn(|index| dependent[index] + head[index] + distance[index])
}

vectorised! {
    /// Writes one row of head scores per dependent to `arcs`. The scores are integers so that the decoder vectorises.
    fn score_arcs(outputs: &[[f32; OUTPUT_COUNT]], by_dimension: &mut Vec<f32>, arcs: &mut Vec<i32>) {
        const LANES: usize = 32;
        let length = outputs.len();
        arcs.resize(length * length, 0);
        by_dimension.resize(AS_HEAD.len() * LANES, 0.0);
        let by_dimension = by_dimension.as_chunks_mut::<LANES>().0;
        for (group, heads) in outputs.chunks(LANES).enumerate() {
            for (lane, head) in heads.iter().enumerate() {
                for (values, &value) in by_dimension.iter_mut().zip(&head[AS_HEAD]) {
                    values[lane] = value;
                }
            }
            for (dependent, outputs) in outputs.iter().enumerate() {
                let mut products = [0.0; LANES];
                for (&weight, values) in outputs[AS_DEPENDENT].iter().zip(&*by_dimension) {
                    for lane in 0..LANES {
                        products[lane] += weight * values[lane];
                    }
                }
                for (head, product) in (group * LANES..).zip(&products[..heads.len()]) {
                    let score = ARC_SCALE * product + outputs[DISTANCES][get_distance_class(dependent, head)];
                    arcs[dependent * length + head] = (score * 256.0) as i32;
                }
            }
        }
    }
}
