//! Small neural networks: trained in floating point, run in eight-bit integers.

mod checkpoint;
#[cfg(feature = "neural")]
mod convolution;
#[cfg(feature = "neural")]
mod convolution_layer;
mod embedding;
mod functions;
#[cfg(test)]
mod gradient_check;
mod linear;
mod lstm;
#[cfg(feature = "neural")]
mod packed;
mod parameter;
#[cfg(feature = "neural")]
mod pooling;
mod training;

pub(crate) use ablate_encoders::kernels::QuantisedLinear;
#[cfg(feature = "neural")]
pub(crate) use ablate_encoders::kernels::{from_byte, to_byte};
pub(crate) use ablate_encoders::vectorised;
pub(crate) use checkpoint::Checkpoint;
#[cfg(feature = "neural")]
pub(crate) use convolution::ConvolutionalClassifier;
#[cfg(feature = "neural")]
pub(crate) use convolution_layer::{ConvolutionForwardCache, ConvolutionLayer};
pub(crate) use embedding::{Embedding, QuantisedEmbedding};
#[cfg(feature = "neural")]
pub(crate) use functions::add_row;
pub(crate) use functions::{
    apply_tanh, apply_tanh_quantised, argmax, backpropagate_tanh, compute_logistic_loss,
    compute_marginal_likelihood_loss, compute_softmax_loss, get_row, get_row_mut, sample_dropout_mask, sigmoid,
    softmax,
};
pub(crate) use linear::LinearLayer;
#[cfg(feature = "neural")]
pub(crate) use lstm::BiLstmForwardCache;
pub(crate) use lstm::{BiLstm, QuantisedBiLstm, SequenceBatch};
#[cfg(feature = "neural")]
pub(crate) use packed::PackedParameter;
pub(crate) use parameter::{Adam, Parameter};
pub(crate) use training::{Resumable, ResumableRun, Trainable, TrainingLoop};

#[cfg(test)]
pub(crate) use gradient_check::check_gradients;
