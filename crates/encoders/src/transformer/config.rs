//! An encoder's architecture and numeric precision.

use serde::{Deserialize, Serialize};

/// The numeric type in which an encoder's dense layers are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Precision {
    /// Eight-bit integers.
    Int8,
    /// 32-bit floating point.
    Fp32,
}

/// The fields of `config.json` that determine the architecture.
#[derive(Deserialize)]
pub(super) struct TransformerConfig {
    pub model_type: String,
    pub hidden_act: String,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f32,
    pub position_embedding_type: Option<String>,
}
