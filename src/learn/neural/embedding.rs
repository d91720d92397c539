//! Embeddings of hashed features. An input is represented by the sum of its features' embeddings.

use std::sync::OnceLock;

use ndarray::{ArrayView1, ArrayViewMut1};
use rand::RngExt;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Adam, Parameter, vectorised};
use crate::learn::SeededRng;
use crate::learn::filter::extend_filtered;

/// Six-bit weights lose no accuracy here, and compress to 25% less than eight-bit weights.
const MAX_QUANTISED_WEIGHT: f32 = 31.0;

const CONTIGUOUS: &str = "rows are contiguous";

/// A trainable embedding table.
pub(crate) struct Embedding {
    pub vectors: Parameter,
    /// The sorted feature hashes; a feature's index is its row. 32 bits suffice to distinguish this many features.
    features: Vec<u32>,
    rows: FxHashMap<u32, u32>,
    touched: Vec<bool>,
}

impl Embedding {
    /// Creates random embeddings for `features`. All other features are ignored.
    pub(crate) fn new(features: impl Iterator<Item = u64>, embedding_dim: usize, rng: &mut SeededRng) -> Self {
        let mut features: Vec<u32> = features.map(|feature| feature as u32).collect();
        features.sort_unstable();
        features.dedup();
        let vectors = Parameter::sample_uniform((features.len(), embedding_dim), 0.05, rng);
        Self { vectors, rows: build_row_index(&features), touched: vec![false; features.len()], features }
    }

    /// Returns the row index of `feature`, if it has an embedding.
    pub(crate) fn find_row(&self, feature: u64) -> Option<u32> {
        self.rows.get(&(feature as u32)).copied()
    }

    /// Appends the row indices of `features` to `rows`, dropping each with probability `dropout`.
    pub(crate) fn sample_rows(&self, features: &[u64], dropout: f32, rng: &mut SeededRng, rows: &mut Vec<u32>) {
        let sampled = |&feature: &u64| {
            let row = self.find_row(feature);
            (row.unwrap_or(0), row.is_some() & (rng.random::<f32>() >= dropout))
        };
        extend_filtered(features.iter().map(sampled), rows);
    }

    /// Adds the vectors in `rows`, times `factor`, to `sum`.
    pub(crate) fn add_rows(&self, rows: &[u32], factor: f32, sum: ArrayViewMut1<f32>) {
        gather_add(self.vectors.value.as_slice().expect(CONTIGUOUS), rows, factor, sum.into_slice().expect(CONTIGUOUS));
    }

    /// Accumulates `gradient`, the gradient of the sum of `rows`, into each of those rows.
    pub(crate) fn backward(&mut self, rows: &[u32], gradient: ArrayView1<f32>) {
        scatter_add(
            self.vectors.gradient.as_slice_mut().expect(CONTIGUOUS),
            rows,
            gradient.as_slice().expect(CONTIGUOUS),
        );
        rows.iter().for_each(|&row| self.touched[row as usize] = true);
    }

    /// Updates the rows that were used since the last step.
    pub(crate) fn step(&mut self, adam: Adam) {
        for (row, touched) in self.touched.iter_mut().enumerate() {
            if std::mem::take(touched) {
                self.vectors.step_rows(row..row + 1, adam);
            }
        }
    }

    pub(crate) fn quantise_weights(&self) -> QuantisedEmbedding {
        let (mut weights, mut scales) = (Vec::new(), Vec::new());
        for vector in self.vectors.value.rows() {
            let scale =
                vector.fold(1e-9, |max_magnitude: f32, weight| max_magnitude.max(weight.abs())) / MAX_QUANTISED_WEIGHT;
            weights.extend(vector.iter().map(|weight| (weight / scale).round() as i8));
            scales.push(scale);
        }
        let embedding_dim = self.vectors.value.ncols();
        QuantisedEmbedding { embedding_dim, features: self.features.clone(), weights, scales, rows: OnceLock::new() }
    }
}

/// A quantised embedding table for inference.
#[derive(Serialize, Deserialize)]
pub(crate) struct QuantisedEmbedding {
    embedding_dim: usize,
    features: Vec<u32>,
    #[serde(deserialize_with = "crate::learn::bytes::deserialize_bytes")]
    weights: Vec<i8>,
    scales: Vec<f32>,
    #[serde(skip)]
    rows: OnceLock<FxHashMap<u32, u32>>,
}

impl QuantisedEmbedding {
    pub(crate) fn embedding_dim(&self) -> usize {
        self.embedding_dim
    }

    /// Adds the vectors of the known `features` to `sum`.
    pub(crate) fn add_features(&self, features: &[u64], sum: &mut [f32]) {
        add_vectors(self, features, sum);
    }
}

fn build_row_index(features: &[u32]) -> FxHashMap<u32, u32> {
    features.iter().copied().zip(0..).collect()
}

vectorised! {
    fn gather_add(table: &[f32], rows: &[u32], factor: f32, sum: &mut [f32]) {
        for &row in rows {
            let vector = &table[row as usize * sum.len()..][..sum.len()];
            sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
        }
    }

    fn scatter_add(table: &mut [f32], rows: &[u32], addition: &[f32]) {
        for &row in rows {
            let vector = &mut table[row as usize * addition.len()..][..addition.len()];
            vector.iter_mut().zip(addition).for_each(|(value, addition)| *value += addition);
        }
    }

    fn add_vectors(table: &QuantisedEmbedding, features: &[u64], sum: &mut [f32]) {
        let rows = table.rows.get_or_init(|| build_row_index(&table.features));
        for &feature in features {
            let Some(&row) = rows.get(&(feature as u32)) else { continue };
            let scale = table.scales[row as usize];
            for (sum, &weight) in sum.iter_mut().zip(&table.weights[row as usize * table.embedding_dim..][..table.embedding_dim]) {
                *sum += f32::from(weight) * scale;
            }
        }
    }
}
