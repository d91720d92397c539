//! A bidirectional LSTM layer, in trainable and quantised forms.

use std::ops::Range;

use ablate_encoders::kernels::{ZERO_POINT, add_product, to_byte};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::functions::{get_row, get_row_mut, tanh, tanh_derivative};
use super::{LinearLayer, Parameter, QuantisedLinear, vectorised};
use crate::learn::SeededRng;

/// The time-major layout of a batch of sequences: all first items, then all second items, and so on.
pub(crate) struct SequenceBatch {
    steps: Vec<Range<usize>>,
}

impl SequenceBatch {
    /// Creates the layout for sequences of `lengths`, which must be in non-increasing order.
    pub(crate) fn new(lengths: &[usize]) -> Self {
        let mut end = 0;
        let step = |position| {
            let start = end;
            end += lengths.partition_point(|&length| length > position);
            start..end
        };
        Self { steps: (0..lengths[0]).map(step).collect() }
    }

    /// Returns the total number of items in all sequences.
    pub(crate) fn row_count(&self) -> usize {
        self.steps.last().map_or(0, |step| step.end)
    }

    /// Returns the row index of the item at `position` of `sequence`.
    pub(crate) fn get_row_index(&self, sequence: usize, position: usize) -> usize {
        self.steps[position].start + sequence
    }

    /// Returns the rows of each time step in processing order, each with the rows of the previous step that it
    /// continues.
    fn list_steps(&self, backwards: bool) -> Vec<(Range<usize>, Range<usize>)> {
        let mut steps = self.steps.clone();
        if backwards {
            steps.reverse();
        }
        let mut previous = 0..0;
        let pair = |step: Range<usize>| {
            let previous = std::mem::replace(&mut previous, step.clone());
            (step.clone(), previous.start..previous.start + previous.len().min(step.len()))
        };
        steps.into_iter().map(pair).collect()
    }
}

/// A unidirectional LSTM. Its gates are concatenated in the order input, forget, output, candidate.
struct Lstm {
    input: LinearLayer,
    recurrent: Parameter,
}

/// The values of one direction's forward pass that its backward pass needs, with a row for each item.
struct LstmForwardCache {
    gates: Array2<f32>,
    cells: Array2<f32>,
    previous_cells: Array2<f32>,
    previous_outputs: Array2<f32>,
}

/// A trainable bidirectional LSTM layer.
pub(crate) struct BiLstm([Lstm; 2]);

/// The values of a forward pass that the backward pass needs.
pub(crate) struct BiLstmForwardCache([LstmForwardCache; 2]);

impl BiLstm {
    /// Creates a layer with `hidden_size` units in each direction.
    pub(crate) fn new(input_count: usize, hidden_size: usize, rng: &mut SeededRng) -> Self {
        Self([(); 2].map(|()| {
            let mut input = LinearLayer::new(input_count, 4 * hidden_size, rng);
            input.bias.value.slice_mut(s![.., hidden_size..2 * hidden_size]).fill(0.5);
            Lstm { input, recurrent: LinearLayer::new(hidden_size, 4 * hidden_size, rng).weights }
        }))
    }

    /// Returns the concatenated outputs of both directions for `inputs`, and the cache for the backward pass.
    pub(crate) fn forward(&self, inputs: &Array2<f32>, batch: &SequenceBatch) -> (Array2<f32>, BiLstmForwardCache) {
        let [(forwards, first), (backwards, second)] =
            [0, 1].map(|direction| self.0[direction].forward(inputs, &batch.list_steps(direction == 1)));
        let mut outputs = Array2::zeros((inputs.nrows(), 2 * forwards.ncols()));
        outputs.slice_mut(s![.., ..forwards.ncols()]).assign(&forwards);
        outputs.slice_mut(s![.., forwards.ncols()..]).assign(&backwards);
        (outputs, BiLstmForwardCache([first, second]))
    }

    /// Accumulates the parameter gradients from the output `gradient`, and returns the gradient of `inputs`.
    pub(crate) fn backward(
        &mut self,
        inputs: &Array2<f32>,
        batch: &SequenceBatch,
        cache: BiLstmForwardCache,
        gradient: &Array2<f32>,
    ) -> Array2<f32> {
        let (forwards, backwards) = gradient.view().split_at(Axis(1), gradient.ncols() / 2);
        let [first, second] = cache.0;
        self.0[0].backward(inputs, &batch.list_steps(false), first, forwards)
            + self.0[1].backward(inputs, &batch.list_steps(true), second, backwards)
    }

    pub(crate) fn parameters_mut(&mut self) -> impl Iterator<Item = &mut Parameter> {
        self.0.iter_mut().flat_map(|lstm| lstm.input.parameters_mut().into_iter().chain([&mut lstm.recurrent]))
    }

    pub(crate) fn quantise_weights(&self) -> QuantisedBiLstm {
        QuantisedBiLstm(self.0.each_ref().map(|lstm| {
            let no_bias = Array1::zeros(lstm.recurrent.value.ncols());
            (lstm.input.quantise_weights(), QuantisedLinear::new(lstm.recurrent.value.view(), no_bias.view()))
        }))
    }
}

impl Lstm {
    fn forward(&self, inputs: &Array2<f32>, order: &[(Range<usize>, Range<usize>)]) -> (Array2<f32>, LstmForwardCache) {
        let zeros = || Array2::zeros((inputs.nrows(), self.recurrent.value.nrows()));
        let mut outputs = zeros();
        let mut cache = LstmForwardCache {
            gates: self.input.forward(inputs),
            cells: zeros(),
            previous_cells: zeros(),
            previous_outputs: zeros(),
        };
        for (step, previous) in order {
            let (continued, previous) = (s![step.start..step.start + previous.len(), ..], s![previous.clone(), ..]);
            cache.previous_cells.slice_mut(continued).assign(&cache.cells.slice(previous));
            cache.previous_outputs.slice_mut(continued).assign(&outputs.slice(previous));
            add_product(outputs.slice(previous), self.recurrent.value.view(), cache.gates.slice_mut(continued));
            for index in step.clone() {
                let cells = get_row_mut(&mut cache.cells, index);
                cells.copy_from_slice(get_row(&cache.previous_cells, index));
                forward_step(get_row(&cache.gates, index), cells, get_row_mut(&mut outputs, index));
            }
        }
        (outputs, cache)
    }

    fn backward(
        &mut self,
        inputs: &Array2<f32>,
        order: &[(Range<usize>, Range<usize>)],
        cache: LstmForwardCache,
        gradient: ArrayView2<f32>,
    ) -> Array2<f32> {
        let mut output_gradient = gradient.as_standard_layout().into_owned();
        let mut cell_gradients = Array2::zeros(output_gradient.dim());
        let mut gate_gradient = cache.gates;
        let transposed = self.recurrent.value.t().as_standard_layout().into_owned();
        for (step, previous) in order.iter().rev() {
            for index in step.clone() {
                let (cells, previous_cells) = (get_row(&cache.cells, index), get_row(&cache.previous_cells, index));
                backward_step(
                    get_row_mut(&mut gate_gradient, index),
                    cells,
                    previous_cells,
                    get_row(&output_gradient, index),
                    get_row_mut(&mut cell_gradients, index),
                );
            }
            let (continued, previous) = (s![step.start..step.start + previous.len(), ..], s![previous.clone(), ..]);
            let carried = cell_gradients.slice(continued).to_owned();
            cell_gradients.slice_mut(previous).assign(&carried);
            add_product(gate_gradient.slice(continued), transposed.view(), output_gradient.slice_mut(previous));
        }
        add_product(cache.previous_outputs.t(), gate_gradient.view(), self.recurrent.gradient.view_mut());
        self.input.backward(inputs, &gate_gradient)
    }
}

#[inline(always)]
fn apply_gate(x: f32) -> f32 {
    0.5 + 0.5 * tanh(0.5 * x)
}

#[inline(always)]
fn gate_derivative(x: f32) -> f32 {
    0.25 * tanh_derivative(0.5 * x)
}

vectorised! {
    /// Updates `cells` and writes `outputs` for one time step, given the pre-activations in `gates`.
    fn forward_step(gates: &[f32], cells: &mut [f32], outputs: &mut [f32]) {
        let hidden_size = cells.len();
        let (input, forget) = (&gates[..hidden_size], &gates[hidden_size..][..hidden_size]);
        let (output, candidate) = (&gates[2 * hidden_size..][..hidden_size], &gates[3 * hidden_size..][..hidden_size]);
        let outputs = &mut outputs[..hidden_size];
        for index in 0..hidden_size {
            cells[index] = apply_gate(forget[index]) * cells[index] + apply_gate(input[index]) * tanh(candidate[index]);
            outputs[index] = apply_gate(output[index]) * tanh(cells[index]);
        }
    }

    /// Replaces `gates` by their gradient, and `cell_gradients` by the gradient of the previous cell states.
    fn backward_step(gates: &mut [f32], cells: &[f32], previous_cells: &[f32], output_gradient: &[f32], cell_gradients: &mut [f32]) {
        let hidden_size = cells.len();
        let (input, gates) = gates.split_at_mut(hidden_size);
        let (forget, gates) = gates.split_at_mut(hidden_size);
        let (output, candidate) = gates.split_at_mut(hidden_size);
        let (candidate, previous_cells) = (&mut candidate[..hidden_size], &previous_cells[..hidden_size]);
        let (output_gradient, cell_gradients) = (&output_gradient[..hidden_size], &mut cell_gradients[..hidden_size]);
        for index in 0..hidden_size {
            let cell_gradient = cell_gradients[index] + output_gradient[index] * apply_gate(output[index]) * tanh_derivative(cells[index]);
            cell_gradients[index] = cell_gradient * apply_gate(forget[index]);
            output[index] = output_gradient[index] * tanh(cells[index]) * gate_derivative(output[index]);
            forget[index] = cell_gradient * previous_cells[index] * gate_derivative(forget[index]);
            (input[index], candidate[index]) = (
                cell_gradient * tanh(candidate[index]) * gate_derivative(input[index]),
                cell_gradient * apply_gate(input[index]) * tanh_derivative(candidate[index]),
            );
        }
    }

    fn to_bytes(activations: &[f32], bytes: &mut [u8]) {
        for (byte, &activation) in bytes.iter_mut().zip(activations) {
            *byte = to_byte(activation);
        }
    }
}

/// A trained layer: the input and recurrent weights of each direction.
#[derive(Serialize, Deserialize)]
pub(crate) struct QuantisedBiLstm([(QuantisedLinear, QuantisedLinear); 2]);

impl QuantisedBiLstm {
    /// Overwrites `outputs` with a row for each row of one sequence's `inputs`, using `scratch` as a scratch buffer.
    pub(crate) fn apply(&self, inputs: &[u8], outputs: &mut Vec<u8>, scratch: &mut Vec<f32>) {
        for (direction, (input, recurrent)) in self.0.iter().enumerate() {
            let hidden_size = input.output_count() / 4;
            input.apply(inputs, scratch);
            let length = scratch.len() / (4 * hidden_size);
            outputs.resize(length * 2 * hidden_size, ZERO_POINT);
            scratch.resize(scratch.len() + 2 * hidden_size, 0.0);
            let (gates, state) = scratch.split_at_mut(length * 4 * hidden_size);
            let (cells, activations) = state.split_at_mut(hidden_size);
            let mut previous: Option<Range<usize>> = None;
            for step in 0..length {
                let position = if direction == 0 { step } else { length - 1 - step };
                let gates = &mut gates[position * 4 * hidden_size..][..4 * hidden_size];
                let output_range =
                    (2 * position + direction) * hidden_size..(2 * position + direction + 1) * hidden_size;
                if let Some(previous) = previous.replace(output_range.clone()) {
                    recurrent.add_to_outputs(&outputs[previous], gates);
                }
                forward_step(gates, cells, activations);
                to_bytes(activations, &mut outputs[output_range]);
            }
        }
    }
}
