//! An encoder's tensors by name, without the prefix that a task-specific model adds.

use ndarray::{Array1, Array2};
use rustc_hash::FxHashMap;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

pub(super) struct TensorMap<'a>(FxHashMap<String, TensorView<'a>>);

impl<'a> TensorMap<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let file = SafeTensors::deserialize(bytes).map_err(|error| format!("model.safetensors is corrupt: {error}"))?;
        let normalise_name = |name: &str| {
            let name = name.strip_prefix("bert.").or(name.strip_prefix("roberta.")).unwrap_or(name);
            // The first BERT models kept TensorFlow's names.
            name.replace(".gamma", ".weight").replace(".beta", ".bias")
        };
        Ok(Self(file.tensors().into_iter().map(|(name, tensor)| (normalise_name(&name), tensor)).collect()))
    }

    /// Returns the matrix `name`, which must have `columns` columns and, if given, `rows` rows.
    pub(super) fn read_matrix(&self, name: &str, rows: Option<usize>, columns: usize) -> Result<Array2<f32>, String> {
        let tensor = self.0.get(name).ok_or_else(|| format!("model.safetensors has no tensor `{name}`"))?;
        if tensor.dtype() != Dtype::F32 {
            return Err(format!("tensor `{name}`: expected dtype F32, found {:?}", tensor.dtype()));
        }
        let values: Vec<f32> = tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        let is_valid_shape = tensor.shape().last() == Some(&columns) && !values.is_empty();
        let matrix = Array2::from_shape_vec((rows.unwrap_or(values.len() / columns.max(1)), columns), values).ok();
        matrix
            .filter(|_| is_valid_shape)
            .ok_or_else(|| format!("tensor `{name}` has shape {:?}, which does not match config.json", tensor.shape()))
    }

    pub(super) fn read_vector(&self, name: &str, length: usize) -> Result<Array1<f32>, String> {
        Ok(self.read_matrix(name, Some(1), length)?.row(0).to_owned())
    }
}
