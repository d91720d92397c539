//! The layers that map encoder output to hidden-layer activations, in trainable and quantised forms.
//!
//! The mention layer maps a mention's vector to its activations and to three projections: one for similarity, one as an
//! anaphor and one as an antecedent. The link layer maps the element-wise products of a pair's projections, and its
//! attention weights, to the link's activations.

use std::borrow::Borrow;
use std::ops::Range;

use ndarray::{Array2, ArrayView1, Axis, s};
use serde::{Deserialize, Serialize};

use super::super::TrainingConfig;
use super::super::activations::{AuxiliaryModule, EncoderActivations};
use super::encoder_output::EncoderOutput;
use crate::learn::SeededRng;
use crate::learn::encoder::Encoder;
use crate::learn::neural::{
    LinearLayer, Parameter, QuantisedLinear, apply_tanh, backpropagate_tanh, from_byte, sample_dropout_mask, to_byte,
};

/// The dimension of each projection.
const PROJECTION_DIM: usize = 48;
/// The dropout rate on the encoder's vectors. With a much lower rate, the head overfits the training documents.
const DROPOUT: f32 = 0.5;

/// The dimensions of a head and of its encoder.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct HeadDimensions {
    /// The encoder's dimensions.
    layer_count: usize,
    head_count: usize,
    hidden_size: usize,
    /// The dimensions of a mention's activations, of a link's activations, and of each projection.
    mention_dim: usize,
    link_dim: usize,
    projection_dim: usize,
}

impl HeadDimensions {
    pub(super) fn new(encoder: &Encoder, network: &TrainingConfig) -> Self {
        let (mention_dim, link_dim) = (network.embedding_dim, network.hidden_size);
        Self {
            layer_count: encoder.layer_count(),
            head_count: encoder.head_count,
            hidden_size: encoder.hidden_size(),
            mention_dim,
            link_dim,
            projection_dim: PROJECTION_DIM,
        }
    }

    fn count_link_inputs(self) -> usize {
        (2 * self.projection_dim + 2 * self.layer_count * self.head_count).next_multiple_of(4)
    }

    /// Returns the last layer's vector of each mention in `encoder_output`.
    fn get_last_layer_vectors(self, encoder_output: &EncoderOutput) -> &[u8] {
        encoder_output.vectors.get(self.layer_count - 1).map_or(&[], Vec::as_slice)
    }

    /// Returns, for each element-wise product, its output columns and the columns of the two mentions' projections.
    fn list_product_columns(self) -> [(Range<usize>, [Range<usize>; 2]); 2] {
        let part = |index: usize| index * self.projection_dim..(index + 1) * self.projection_dim;
        [(part(0), [part(0), part(0)]), (part(1), [part(1), part(2)])]
    }

    /// Returns the link layer's input row for each pair in `encoder_output`, given every mention's `projections`.
    fn build_link_inputs(self, encoder_output: &EncoderOutput, projections: &[f32]) -> Array2<f32> {
        let mut inputs = Array2::zeros((encoder_output.pairs.len(), self.count_link_inputs()));
        for (index, (pair, row)) in encoder_output.pairs.iter().zip(inputs.rows_mut()).enumerate() {
            let (products, attention) =
                row.into_slice().expect("rows are contiguous").split_at_mut(2 * self.projection_dim);
            let [anaphor_values, candidate_values] =
                pair.map(|mention| &projections[mention as usize * 3 * self.projection_dim..]);
            for (cells, [anaphor_columns, candidate_columns]) in self.list_product_columns() {
                let factors = anaphor_values[anaphor_columns].iter().zip(&candidate_values[candidate_columns]);
                products[cells].iter_mut().zip(factors).for_each(|(product, (anaphor_values, candidate_values))| {
                    *product = anaphor_values * candidate_values
                });
            }
            for (cells, layer) in
                attention.chunks_exact_mut(2 * self.head_count).zip(&encoder_output.attention[..self.layer_count])
            {
                cells
                    .iter_mut()
                    .zip(&layer[index * 2 * self.head_count..])
                    .for_each(|(cell, &byte)| *cell = from_byte(byte));
            }
        }
        inputs
    }
}

/// A trained head, quantised for inference.
#[derive(Serialize, Deserialize)]
pub(super) struct QuantisedHead {
    shape: HeadDimensions,
    mention_layer: QuantisedLinear,
    link_layer: QuantisedLinear,
}

impl QuantisedHead {
    /// Returns a document's activations from its `encoder_outputs`, which must be in order. Each is dropped after use.
    pub(super) fn compute_activations<R: Borrow<EncoderOutput>>(
        &self,
        encoder_outputs: impl Iterator<Item = R>,
    ) -> EncoderActivations {
        let shape = self.shape;
        let (mentions, links) = (Array2::zeros((0, shape.mention_dim)), Array2::zeros((0, shape.link_dim)));
        let (mut activations, mut projections) =
            (EncoderActivations { mentions, links, pairs: Vec::new() }, Vec::new());
        let apply = |layer: &QuantisedLinear, inputs: &[u8]| {
            let mut outputs = Vec::new();
            layer.apply(inputs, &mut outputs);
            Array2::from_shape_vec((outputs.len() / layer.output_count(), layer.output_count()), outputs)
                .expect("the output length is a multiple of the row length")
        };
        for encoder_output in encoder_outputs {
            let encoder_output = encoder_output.borrow();
            let outputs = apply(&self.mention_layer, shape.get_last_layer_vectors(encoder_output));
            projections.extend(apply_tanh(
                &outputs.slice(s![.., shape.mention_dim..shape.mention_dim + 3 * shape.projection_dim]).to_owned(),
            ));
            let links = shape.build_link_inputs(encoder_output, &projections).mapv(to_byte);
            let links = apply(&self.link_layer, links.as_slice().expect("rows are contiguous"));
            activations
                .mentions
                .append(Axis(0), outputs.slice(s![.., ..shape.mention_dim]))
                .expect("the column counts match");
            activations.links.append(Axis(0), links.slice(s![.., ..shape.link_dim])).expect("the column counts match");
            activations.pairs.extend(&encoder_output.pairs);
        }
        activations
    }
}

/// A trainable head, with the encoder output of each training document.
pub(super) struct TrainableHead<'a> {
    shape: HeadDimensions,
    encoder_outputs: &'a [EncoderOutput],
    mention_layer: LinearLayer,
    link_layer: LinearLayer,
}

impl<'a> TrainableHead<'a> {
    pub(super) fn new(shape: HeadDimensions, encoder_outputs: &'a [EncoderOutput], rng: &mut SeededRng) -> Self {
        let mention_layer = LinearLayer::new(shape.hidden_size, shape.mention_dim + 3 * shape.projection_dim, rng);
        Self {
            shape,
            encoder_outputs,
            mention_layer,
            link_layer: LinearLayer::new(shape.count_link_inputs(), shape.link_dim, rng),
        }
    }

    pub(super) fn quantise_weights(&self) -> QuantisedHead {
        QuantisedHead {
            shape: self.shape,
            mention_layer: self.mention_layer.quantise_weights(),
            link_layer: self.link_layer.quantise_weights(),
        }
    }
}

impl AuxiliaryModule for TrainableHead<'_> {
    fn run_training_step(
        &mut self,
        document_index: usize,
        rng: &mut SeededRng,
        backpropagate: &mut dyn FnMut(&mut EncoderActivations, &mut SeededRng),
    ) {
        let (shape, encoder_output) = (self.shape, &self.encoder_outputs[document_index]);
        let bytes = shape.get_last_layer_vectors(encoder_output);
        let mut vectors = sample_dropout_mask((bytes.len() / shape.hidden_size, shape.hidden_size), DROPOUT, rng);
        let cells = vectors.as_slice_mut().expect("a new array is contiguous");
        cells.iter_mut().zip(bytes).for_each(|(cell, &byte)| *cell *= from_byte(byte));
        let mut outputs = self.mention_layer.forward(&vectors);
        let pre_activations = outputs.slice(s![.., shape.mention_dim..]).to_owned();
        let projections = apply_tanh(&pre_activations);
        let links = shape.build_link_inputs(encoder_output, projections.as_slice().expect("rows are contiguous"));
        let mentions = outputs.slice(s![.., ..shape.mention_dim]).to_owned();
        let mut activations = EncoderActivations {
            mentions,
            links: self.link_layer.forward(&links),
            pairs: encoder_output.pairs.clone(),
        };
        backpropagate(&mut activations, rng);

        // Most links have a zero gradient, and are skipped.
        let has_gradient = |row: &usize| activations.links.row(*row).iter().any(|&gradient| gradient != 0.0);
        let active_rows: Vec<usize> = (0..links.nrows()).filter(has_gradient).collect();
        let link_gradients = self
            .link_layer
            .backward(&links.select(Axis(0), &active_rows), &activations.links.select(Axis(0), &active_rows));
        let mut projection_gradient = Array2::zeros(projections.dim());
        for (&row, link_gradient) in active_rows.iter().zip(link_gradients.rows()) {
            let pair = encoder_output.pairs[row].map(|mention| mention as usize);
            for (cells, parts) in shape.list_product_columns() {
                for (side, other_side) in [(0, 1), (1, 0)] {
                    let factor: ArrayView1<f32> = projections.slice(s![pair[other_side], parts[other_side].clone()]);
                    let gradient = &link_gradient.slice(s![cells.clone()]) * &factor;
                    projection_gradient.slice_mut(s![pair[side], parts[side].clone()]).scaled_add(1.0, &gradient);
                }
            }
        }
        outputs.slice_mut(s![.., ..shape.mention_dim]).assign(&activations.mentions);
        outputs
            .slice_mut(s![.., shape.mention_dim..])
            .assign(&backpropagate_tanh(&pre_activations, projection_gradient));
        self.mention_layer.accumulate_gradients(&vectors, &outputs);
    }

    fn parameters_mut(&mut self) -> Vec<&mut Parameter> {
        self.mention_layer.parameters_mut().into_iter().chain(self.link_layer.parameters_mut()).collect()
    }
}
