//! Span embeddings: the LSTM states at both ends, the attention-weighted word embeddings, and a width embedding.

use std::ops::Range;

use ndarray::{Array2, Axis, s};

use super::AblatableComponents;
use super::characters::{self, CharacterEncoder};
use super::passage::{MAX_SPAN_WORDS, Passage};
use crate::learn::SeededRng;
use crate::learn::neural::{
    BiLstm, BiLstmForwardCache, LinearLayer, Parameter, add_row, get_row, get_row_mut, softmax,
};

/// The dimensions of the projected word embeddings, of each LSTM direction, and of a span width embedding.
const WORD_DIM: usize = 96;
const LSTM_HIDDEN_SIZE: usize = 64;
const WIDTH_EMBEDDING_DIM: usize = 12;
/// The dropout rates of the word embeddings and of the LSTM states.
const DROPOUT: [f32; 2] = [0.4, 0.2];

pub(super) struct SpanEncoder {
    words: LinearLayer,
    characters: Option<CharacterEncoder>,
    lstm: BiLstm,
    attention: Option<LinearLayer>,
    widths: Option<Parameter>,
}

/// The inputs, LSTM states and head scores from which span embeddings are built, with a row for each token.
pub(super) struct TokenEncodings {
    inputs: Array2<f32>,
    states: Array2<f32>,
    head_scores: Array2<f32>,
}

/// The values of a forward pass that the backward pass needs.
pub(super) struct SpanForwardCache {
    characters: Option<characters::CharacterForwardCache>,
    batched: Array2<f32>,
    lstm: BiLstmForwardCache,
    masks: [Array2<f32>; 2],
}

impl SpanEncoder {
    pub(super) fn new(embedding_dim: usize, parts: AblatableComponents, rng: &mut SeededRng) -> Self {
        Self {
            words: LinearLayer::new(embedding_dim, WORD_DIM, rng),
            characters: parts.characters.then(|| CharacterEncoder::new(rng)),
            lstm: BiLstm::new(WORD_DIM + usize::from(parts.characters) * characters::OUTPUT_DIM, LSTM_HIDDEN_SIZE, rng),
            attention: parts.attention.then(|| LinearLayer::new(2 * LSTM_HIDDEN_SIZE, 1, rng)),
            widths: parts.features.then(|| Parameter::sample_uniform((MAX_SPAN_WORDS, WIDTH_EMBEDDING_DIM), 0.3, rng)),
        }
    }

    fn compute_input_dim(&self) -> usize {
        WORD_DIM + self.characters.as_ref().map_or(0, |_| characters::OUTPUT_DIM)
    }

    /// Returns the offsets of the head and width segments of a span embedding, and its total length.
    fn compute_layout(&self) -> [usize; 3] {
        let width = 4 * LSTM_HIDDEN_SIZE + self.attention.as_ref().map_or(0, |_| self.compute_input_dim());
        [4 * LSTM_HIDDEN_SIZE, width, width + self.widths.as_ref().map_or(0, |_| WIDTH_EMBEDDING_DIM)]
    }

    pub(super) fn compute_output_dim(&self) -> usize {
        self.compute_layout()[2]
    }

    /// Encodes the tokens of `passage`. `mask` returns a dropout mask for a shape and a rate.
    pub(super) fn encode_passage(
        &self,
        passage: &Passage,
        mut mask: impl FnMut((usize, usize), f32) -> Array2<f32>,
    ) -> (TokenEncodings, SpanForwardCache) {
        let mut forms = Array2::zeros((passage.forms.len(), self.compute_input_dim()));
        forms.slice_mut(s![.., ..WORD_DIM]).assign(&self.words.forward(&passage.vectors));
        let characters = self.characters.as_ref().map(|characters| {
            let (vectors, cache) = characters.forward(&passage.forms);
            forms.slice_mut(s![.., WORD_DIM..]).assign(&vectors);
            cache
        });
        let length = passage.tokens.len();
        let masks =
            [mask((length, self.compute_input_dim()), DROPOUT[0]), mask((length, 2 * LSTM_HIDDEN_SIZE), DROPOUT[1])];
        let inputs = forms.select(Axis(0), &passage.form_indices) * &masks[0];
        let batched = scatter_add(&inputs, &passage.row_indices, length);
        let (states, lstm) = self.lstm.forward(&batched, &passage.batch);
        let states = states.select(Axis(0), &passage.row_indices) * &masks[1];
        let head_scores = self.attention.as_ref().map(|layer| layer.forward(&states)).unwrap_or_default();
        (TokenEncodings { inputs, states, head_scores }, SpanForwardCache { characters, batched, lstm, masks })
    }

    /// Returns a row with the embedding of each of `spans`.
    pub(super) fn embed_spans(&self, tokens: &TokenEncodings, spans: &[Range<usize>]) -> Array2<f32> {
        let [head, width, end] = self.compute_layout();
        let mut vectors = Array2::zeros((spans.len(), end));
        for (span_index, span) in spans.iter().enumerate() {
            let vector = get_row_mut(&mut vectors, span_index);
            vector[..head / 2].copy_from_slice(get_row(&tokens.states, span.start));
            vector[head / 2..head].copy_from_slice(get_row(&tokens.states, span.end - 1));
            for (token, weight) in tokens.compute_attention(span) {
                add_row(&mut vector[head..width], weight, get_row(&tokens.inputs, token));
            }
            self.widths
                .iter()
                .for_each(|widths| vector[width..].copy_from_slice(get_row(&widths.value, span.len() - 1)));
        }
        vectors
    }

    /// Accumulates all parameter gradients from the `gradient` of the embeddings of `spans`.
    pub(super) fn backward(
        &mut self,
        passage: &Passage,
        (tokens, cache): (TokenEncodings, SpanForwardCache),
        spans: &[Range<usize>],
        gradient: &Array2<f32>,
    ) {
        let [head, width, _] = self.compute_layout();
        let [mut input_gradient, mut state_gradient, mut head_score_gradient] =
            [&tokens.inputs, &tokens.states, &tokens.head_scores].map(|matrix| Array2::zeros(matrix.dim()));
        for (span_index, span) in spans.iter().enumerate() {
            let span_gradient = get_row(gradient, span_index);
            add_row(get_row_mut(&mut state_gradient, span.start), 1.0, &span_gradient[..head / 2]);
            add_row(get_row_mut(&mut state_gradient, span.end - 1), 1.0, &span_gradient[head / 2..head]);
            let weight_gradient =
                |token: usize| tokens.inputs.row(token).dot(&gradient.slice(s![span_index, head..width]));
            let mean: f32 = tokens.compute_attention(span).map(|(token, weight)| weight * weight_gradient(token)).sum();
            for (token, weight) in tokens.compute_attention(span) {
                add_row(get_row_mut(&mut input_gradient, token), weight, &span_gradient[head..width]);
                head_score_gradient[[token, 0]] += weight * (weight_gradient(token) - mean);
            }
            if let Some(widths) = &mut self.widths {
                add_row(get_row_mut(&mut widths.gradient, span.len() - 1), 1.0, &span_gradient[width..]);
            }
        }
        if let Some(layer) = &mut self.attention {
            state_gradient += &layer.backward(&tokens.states, &head_score_gradient);
        }
        let state_gradient =
            scatter_add(&(state_gradient * &cache.masks[1]), &passage.row_indices, passage.tokens.len());
        input_gradient += &self
            .lstm
            .backward(&cache.batched, &passage.batch, cache.lstm, &state_gradient)
            .select(Axis(0), &passage.row_indices);
        let form_gradient =
            scatter_add(&(input_gradient * &cache.masks[0]), &passage.form_indices, passage.forms.len());
        self.words.accumulate_gradients(&passage.vectors, &form_gradient.slice(s![.., ..WORD_DIM]).to_owned());
        if let Some((characters, cache)) = self.characters.as_mut().zip(cache.characters) {
            characters.backward(&cache, &form_gradient.slice(s![.., WORD_DIM..]).to_owned());
        }
    }

    /// Returns the trainable parameters. The attention's bias is excluded, because softmax is invariant to it.
    pub(super) fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        let layers = self.words.parameters_mut().into_iter().chain(self.lstm.parameters_mut());
        let optional = self.attention.iter_mut().map(|layer| &mut layer.weights).chain(&mut self.widths);
        layers.chain(optional).chain(self.characters.iter_mut().flat_map(CharacterEncoder::parameters_mut))
    }
}

impl TokenEncodings {
    /// Returns each token of `span` with its attention weight, or no tokens if attention is disabled.
    fn compute_attention(&self, span: &Range<usize>) -> impl Iterator<Item = (usize, f32)> + use<> {
        let mut weights = [0.0; MAX_SPAN_WORDS];
        let Some(scores) = self.head_scores.as_slice().and_then(|scores| scores.get(span.clone())) else {
            return (0..0).zip(weights);
        };
        weights[..scores.len()].copy_from_slice(scores);
        softmax(&mut weights[..scores.len()]);
        span.clone().zip(weights)
    }
}

/// Returns a matrix of `row_count` rows, in which row `i` of `values` is added to row `indices[i]`.
fn scatter_add(values: &Array2<f32>, indices: &[usize], row_count: usize) -> Array2<f32> {
    let mut sums = Array2::zeros((row_count, values.ncols()));
    indices.iter().enumerate().for_each(|(from, &to)| add_row(get_row_mut(&mut sums, to), 1.0, get_row(values, from)));
    sums
}
