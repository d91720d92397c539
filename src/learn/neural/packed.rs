//! Weights that are quantised for storage and dequantised to floating point for inference.

use serde::{Deserialize, Serialize};

use super::Parameter;

/// Each weight is stored in six bits.
const MAX_QUANTISED_WEIGHT: f32 = 31.0;

/// A parameter's values, quantised with one scale for each column.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedParameter {
    #[serde(deserialize_with = "crate::learn::bytes::deserialize_bytes")]
    weights: Vec<i8>,
    scales: Vec<f32>,
}

impl PackedParameter {
    pub(crate) fn from_parameter(parameter: &Parameter) -> Self {
        let max_magnitude = parameter
            .value
            .fold_axis(ndarray::Axis(0), 1e-9, |max_magnitude: &f32, weight| max_magnitude.max(weight.abs()));
        let scales = max_magnitude / MAX_QUANTISED_WEIGHT;
        Self {
            weights: (&parameter.value / &scales).iter().map(|scales| scales.round() as i8).collect(),
            scales: scales.to_vec(),
        }
    }

    pub(crate) fn unpack(&self, parameter: &mut Parameter) {
        let values =
            self.weights.iter().zip(self.scales.iter().cycle()).map(|(&weight, scale)| f32::from(weight) * scale);
        parameter.value.iter_mut().zip(values).for_each(|(cell, value)| *cell = value);
    }
}
