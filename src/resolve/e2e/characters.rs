//! Character-level word embeddings: convolutions over a word's bytes, followed by max pooling.

use ndarray::{Array2, s};

use crate::learn::SeededRng;
use crate::learn::neural::{ConvolutionForwardCache, ConvolutionLayer, Parameter};

const WINDOW_LENGTHS: [usize; 3] = [3, 4, 5];
const FILTER_COUNT: usize = 12;
const CHARACTER_EMBEDDING_DIM: usize = 8;
/// Longer words are truncated to this many bytes.
const MAX_WORD_BYTES: usize = 16;
/// The dimension of a word's character-level embedding.
pub(super) const OUTPUT_DIM: usize = WINDOW_LENGTHS.len() * FILTER_COUNT;

pub(super) struct CharacterEncoder {
    vectors: Parameter,
    filters: [ConvolutionLayer; WINDOW_LENGTHS.len()],
}

/// For each window length, the byte at each input position and the convolution's forward cache.
pub(super) struct CharacterForwardCache(Vec<(Vec<usize>, ConvolutionForwardCache)>);

impl CharacterEncoder {
    pub(super) fn new(rng: &mut SeededRng) -> Self {
        let vectors = Parameter::sample_uniform((256, CHARACTER_EMBEDDING_DIM), 0.5, rng);
        Self {
            vectors,
            filters: WINDOW_LENGTHS
                .map(|window| ConvolutionLayer::new(window, CHARACTER_EMBEDDING_DIM, FILTER_COUNT, rng)),
        }
    }

    pub(super) fn forward(&self, forms: &[&str]) -> (Array2<f32>, CharacterForwardCache) {
        let (mut outputs, mut cache) = (Array2::zeros((forms.len(), OUTPUT_DIM)), Vec::new());
        for (layer_index, (window, filters)) in WINDOW_LENGTHS.into_iter().zip(&self.filters).enumerate() {
            let (mut bytes, mut sequences) = (Vec::new(), Vec::new());
            for form in forms {
                // Both ends of the word are padded with zero.
                let mut word: Vec<usize> =
                    [0].into_iter().chain(form.bytes().take(MAX_WORD_BYTES)).map(usize::from).collect();
                word.resize((word.len() + 1).max(window), 0);
                sequences.push(bytes.len()..bytes.len() + word.len());
                bytes.extend(word);
            }
            let inputs: Vec<f32> = bytes.iter().flat_map(|&byte| self.vectors.value.row(byte)).copied().collect();
            let (pooled, layer_cache) = filters.forward(&inputs, sequences);
            outputs.slice_mut(s![.., layer_index * FILTER_COUNT..(layer_index + 1) * FILTER_COUNT]).assign(&pooled);
            cache.push((bytes, layer_cache));
        }
        (outputs, CharacterForwardCache(cache))
    }

    pub(super) fn backward(&mut self, cache: &CharacterForwardCache, gradient: &Array2<f32>) {
        for (layer_index, (filters, (bytes, layer_cache))) in self.filters.iter_mut().zip(&cache.0).enumerate() {
            let output_gradient = gradient.slice(s![.., layer_index * FILTER_COUNT..(layer_index + 1) * FILTER_COUNT]);
            filters.backward(layer_cache, output_gradient, |position, term| {
                self.vectors.gradient.row_mut(bytes[position]).scaled_add(1.0, &term);
            });
        }
    }

    pub(super) fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        self.filters.iter_mut().flat_map(ConvolutionLayer::parameters_mut).chain([&mut self.vectors])
    }
}
