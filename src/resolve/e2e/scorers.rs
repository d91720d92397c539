//! The scores of a span as a mention, and of a pair of spans as anaphor and antecedent.

use ndarray::Array2;

use crate::learn::SeededRng;
use crate::learn::neural::{LinearLayer, Parameter, add_row, get_row, get_row_mut};

/// The size of each of a scorer's two hidden layers.
const HIDDEN_SIZE: usize = 64;
const DISTANCE_BUCKET_COUNT: usize = 10;

/// A feed-forward network with two hidden layers of rectified units, and one output.
pub(super) struct FeedForwardScorer([LinearLayer; 3]);

/// The input of each layer, which the backward pass needs, and the output scores.
pub(super) struct ScorerForwardCache {
    inputs: [Array2<f32>; 3],
    pub scores: Vec<f32>,
}

impl FeedForwardScorer {
    pub(super) fn new(inputs: usize, rng: &mut SeededRng) -> Self {
        Self(
            [(inputs, HIDDEN_SIZE), (HIDDEN_SIZE, HIDDEN_SIZE), (HIDDEN_SIZE, 1)]
                .map(|(inputs, outputs)| LinearLayer::new(inputs, outputs, rng)),
        )
    }

    /// Scores each row of `inputs`, after `adjust` has added any further terms to the first hidden layer.
    pub(super) fn forward(&self, inputs: Array2<f32>, adjust: impl FnOnce(&mut Array2<f32>)) -> ScorerForwardCache {
        let apply_relu = |layer: Array2<f32>| layer.mapv_into(|unit| if unit > 0.0 { unit } else { 0.0 });
        let mut first = self.0[0].forward(&inputs);
        adjust(&mut first);
        let first = apply_relu(first);
        let second = apply_relu(self.0[1].forward(&first));
        let scores = second.dot(&self.0[2].weights.value.column(0)) + self.0[2].bias.value[[0, 0]];
        ScorerForwardCache { scores: scores.to_vec(), inputs: [inputs, first, second] }
    }

    /// Accumulates the parameter gradients from `score_gradient`, and returns the gradients of the inputs and of the
    /// first hidden layer.
    pub(super) fn backward(&mut self, cache: &ScorerForwardCache, score_gradient: Vec<f32>) -> [Array2<f32>; 2] {
        let mut gradient = Array2::from_shape_vec((score_gradient.len(), 1), score_gradient).expect("one column");
        for layer in [2, 1] {
            gradient = self.0[layer].backward(&cache.inputs[layer], &gradient).as_standard_layout().into_owned();
            gradient.zip_mut_with(&cache.inputs[layer], |gradient, &unit| *gradient *= f32::from(unit > 0.0));
        }
        [self.0[0].backward(&cache.inputs[0], &gradient).as_standard_layout().into_owned(), gradient]
    }

    pub(super) fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        self.0.iter_mut().flat_map(LinearLayer::parameters_mut)
    }
}

/// Scores a pair from its two vectors, their element-wise product and their distance. The first layer's terms that
/// depend on a single span are computed once per span.
pub(super) struct PairScorer {
    product_scorer: FeedForwardScorer,
    /// Computes a span's terms as anaphor and as antecedent, concatenated.
    span_projection: LinearLayer,
    distances: Option<Parameter>,
}

/// The vectors of the pruned spans, with their precomputed first-layer terms.
pub(super) struct ProjectedSpans {
    pub vectors: Array2<f32>,
    terms: Array2<f32>,
}

/// Returns the distance bucket of a pair: one each for 1 to 4 spans, then 5 to 7, 8 to 15, and so on.
fn to_distance_bucket([anaphor, antecedent]: [usize; 2]) -> usize {
    let distance = anaphor - antecedent;
    if distance < 5 { distance - 1 } else { (distance.ilog2() as usize + 2).min(DISTANCE_BUCKET_COUNT - 1) }
}

impl PairScorer {
    pub(super) fn new(span_dim: usize, has_distance: bool, rng: &mut SeededRng) -> Self {
        let distances = has_distance.then(|| Parameter::sample_uniform((DISTANCE_BUCKET_COUNT, HIDDEN_SIZE), 0.3, rng));
        Self {
            product_scorer: FeedForwardScorer::new(span_dim, rng),
            span_projection: LinearLayer::new(span_dim, 2 * HIDDEN_SIZE, rng),
            distances,
        }
    }

    pub(super) fn project_spans(&self, vectors: Array2<f32>) -> ProjectedSpans {
        ProjectedSpans { terms: self.span_projection.forward(&vectors), vectors }
    }

    /// Scores `pairs` of an anaphor and an earlier span.
    pub(super) fn forward(&self, spans: &ProjectedSpans, pairs: &[[usize; 2]]) -> ScorerForwardCache {
        let mut products = Vec::with_capacity(pairs.len() * spans.vectors.ncols());
        for pair in pairs {
            let [anaphor_values, antecedent_values] = pair.map(|span| get_row(&spans.vectors, span));
            products.extend(
                anaphor_values
                    .iter()
                    .zip(antecedent_values)
                    .map(|(anaphor_values, antecedent_values)| anaphor_values * antecedent_values),
            );
        }
        let products = Array2::from_shape_vec((pairs.len(), spans.vectors.ncols()), products)
            .expect("there is one product row per pair");
        self.product_scorer.forward(products, |hidden| {
            for (index, &pair) in pairs.iter().enumerate() {
                let hidden = get_row_mut(hidden, index);
                (0..2).for_each(|side| add_row(hidden, 1.0, &get_row(&spans.terms, pair[side])[side * HIDDEN_SIZE..]));
                self.distances
                    .iter()
                    .for_each(|distances| add_row(hidden, 1.0, get_row(&distances.value, to_distance_bucket(pair))));
            }
        })
    }

    /// Accumulates the parameter gradients from the `score_gradient` of `pairs`, and returns the span vectors'
    /// gradient.
    pub(super) fn backward(
        &mut self,
        spans: &ProjectedSpans,
        pairs: &[[usize; 2]],
        score_gradient: Vec<f32>,
    ) -> Array2<f32> {
        let cache = self.forward(spans, pairs);
        let [product_gradient, hidden_gradient] = self.product_scorer.backward(&cache, score_gradient);
        let (mut vector_gradient, mut term_gradient) =
            (Array2::zeros(spans.vectors.dim()), Array2::zeros(spans.terms.dim()));
        for (index, &pair) in pairs.iter().enumerate() {
            for side in 0..2 {
                let factors = get_row(&product_gradient, index).iter().zip(get_row(&spans.vectors, pair[1 - side]));
                get_row_mut(&mut vector_gradient, pair[side])
                    .iter_mut()
                    .zip(factors)
                    .for_each(|(sum, (lhs, rhs))| *sum += lhs * rhs);
                add_row(
                    &mut get_row_mut(&mut term_gradient, pair[side])[side * HIDDEN_SIZE..],
                    1.0,
                    get_row(&hidden_gradient, index),
                );
            }
            if let Some(distances) = &mut self.distances {
                add_row(
                    get_row_mut(&mut distances.gradient, to_distance_bucket(pair)),
                    1.0,
                    get_row(&hidden_gradient, index),
                );
            }
        }
        vector_gradient + self.span_projection.backward(&spans.vectors, &term_gradient)
    }

    pub(super) fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        self.product_scorer.parameters_mut().chain(self.span_projection.parameters_mut()).chain(&mut self.distances)
    }
}
