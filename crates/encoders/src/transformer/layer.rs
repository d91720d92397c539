//! One transformer layer (Vaswani et al. 2017), which normalises after each residual sum.

use ndarray::{Array1, Array2, ArrayView2, s};

use super::arithmetic;
use super::config::{Precision, TransformerConfig};
use super::tensors::TensorMap;
use crate::kernels::{QuantisedLinear, add_product, to_byte};

fn rows_mut(matrix: &mut Array2<f32>) -> impl Iterator<Item = &mut [f32]> {
    matrix.rows_mut().into_iter().map(|row| row.into_slice().expect("rows are contiguous"))
}

pub(super) struct LayerNorm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub(super) fn from_tensors(tensors: &TensorMap, prefix: &str, config: &TransformerConfig) -> Result<Self, String> {
        let vector = |part| tensors.read_vector(&format!("{prefix}.LayerNorm.{part}"), config.hidden_size);
        Ok(Self { gain: vector("weight")?.to_vec(), bias: vector("bias")?.to_vec(), epsilon: config.layer_norm_eps })
    }

    pub(super) fn apply(&self, states: &mut Array2<f32>) {
        rows_mut(states).for_each(|row| arithmetic::normalise(row, &self.gain, &self.bias, self.epsilon));
    }
}

enum DenseLayer {
    Fp32 {
        weights: Array2<f32>,
        bias: Array1<f32>,
    },
    /// Each row of inputs is quantised over its own range.
    Int8 {
        layer: QuantisedLinear,
        sums: Vec<f32>,
        bias: Vec<f32>,
    },
}

impl DenseLayer {
    fn from_tensors(
        tensors: &TensorMap,
        name: &str,
        [inputs, outputs]: [usize; 2],
        precision: Precision,
    ) -> Result<Self, String> {
        let weights = tensors.read_matrix(&format!("{name}.weight"), Some(outputs), inputs)?.reversed_axes();
        let bias = tensors.read_vector(&format!("{name}.bias"), outputs)?;
        if precision == Precision::Fp32 {
            return Ok(Self::Fp32 { weights, bias });
        }
        let (layer, mut sums) = (QuantisedLinear::new(weights.view(), Array1::zeros(outputs).view()), Vec::new());
        layer.apply(&vec![to_byte(1.0); inputs], &mut sums);
        Ok(Self::Int8 { layer, sums, bias: bias.to_vec() })
    }

    fn apply(&self, inputs: &Array2<f32>) -> Array2<f32> {
        let (layer, sums, bias) = match self {
            Self::Fp32 { weights, bias } => {
                let mut outputs = Array2::zeros((inputs.nrows(), bias.len()));
                add_product(inputs.view(), weights.view(), outputs.view_mut());
                return outputs + bias;
            }
            Self::Int8 { layer, sums, bias } => (layer, sums, bias),
        };
        let mut bytes = vec![0; inputs.len()];
        let pairs = inputs.rows().into_iter().zip(bytes.chunks_exact_mut(inputs.ncols()));
        let ranges: Vec<[f32; 2]> = pairs
            .map(|(row, bytes)| arithmetic::to_bytes(row.to_slice().expect("rows are contiguous"), bytes))
            .collect();
        let mut outputs = Array2::zeros((inputs.nrows(), bias.len()));
        layer.add_to_outputs(&bytes, outputs.as_slice_mut().expect("a new array is contiguous"));
        rows_mut(&mut outputs)
            .zip(ranges)
            .for_each(|(row, range)| arithmetic::dequantise_outputs(row, range, sums, bias));
        outputs
    }
}

pub(super) struct TransformerLayer {
    query: DenseLayer,
    key: DenseLayer,
    value: DenseLayer,
    attention_output: (DenseLayer, LayerNorm),
    intermediate: DenseLayer,
    output: (DenseLayer, LayerNorm),
}

impl TransformerLayer {
    pub(super) fn from_tensors(
        tensors: &TensorMap,
        layer_index: usize,
        config: &TransformerConfig,
        precision: Precision,
    ) -> Result<Self, String> {
        let (hidden_size, intermediate_size) = (config.hidden_size, config.intermediate_size);
        let dense = |name: &str, shape| {
            DenseLayer::from_tensors(tensors, &format!("encoder.layer.{layer_index}.{name}"), shape, precision)
        };
        let norm =
            |name: &str| LayerNorm::from_tensors(tensors, &format!("encoder.layer.{layer_index}.{name}"), config);
        Ok(Self {
            query: dense("attention.self.query", [hidden_size; 2])?,
            key: dense("attention.self.key", [hidden_size; 2])?,
            value: dense("attention.self.value", [hidden_size; 2])?,
            attention_output: (dense("attention.output.dense", [hidden_size; 2])?, norm("attention.output")?),
            intermediate: dense("intermediate.dense", [hidden_size, intermediate_size])?,
            output: (dense("output.dense", [intermediate_size, hidden_size])?, norm("output")?),
        })
    }

    /// Returns the next hidden states for `query_states`, which attend to `key_states`. Calls `on_attention` with each
    /// head's index and attention matrix.
    pub(super) fn apply(
        &self,
        query_states: &Array2<f32>,
        key_states: &Array2<f32>,
        head_count: usize,
        on_attention: &mut dyn FnMut(usize, ArrayView2<f32>),
    ) -> Array2<f32> {
        let (queries, keys, values) =
            (self.query.apply(query_states), self.key.apply(key_states), self.value.apply(key_states));
        let (mut context, mut attention) =
            (Array2::zeros(query_states.dim()), Array2::zeros((query_states.nrows(), key_states.nrows())));
        let head_size = key_states.ncols() / head_count;
        for head in 0..head_count {
            let head_columns = s![.., head * head_size..(head + 1) * head_size];
            attention.fill(0.0);
            add_product(queries.slice(head_columns), keys.slice(head_columns).t(), attention.view_mut());
            rows_mut(&mut attention).for_each(|row| arithmetic::apply_softmax(row, (head_size as f32).sqrt().recip()));
            on_attention(head, attention.view());
            add_product(attention.view(), values.slice(head_columns), context.slice_mut(head_columns));
        }
        let with_residual = |(dense, norm): &(DenseLayer, LayerNorm), inputs: &Array2<f32>, residual: &Array2<f32>| {
            let mut states = dense.apply(inputs) + residual;
            norm.apply(&mut states);
            states
        };
        let states = with_residual(&self.attention_output, &context, query_states);
        let mut intermediate = self.intermediate.apply(&states);
        rows_mut(&mut intermediate).for_each(arithmetic::apply_gelu);
        with_residual(&self.output, &intermediate, &states)
    }
}
