//! Pretrained encoders of the BERT and RoBERTa family on the CPU, and the numeric [`kernels`] that they run on.
//!
//! Vector instructions are chosen at run time, and the output has the same bits on every processor.

pub mod bytes;
pub mod kernels;
#[cfg(feature = "transformer")]
mod transformer;

#[cfg(all(feature = "transformer", any(test, feature = "test-support")))]
pub use transformer::toy::create_toy_encoder;
#[cfg(feature = "transformer")]
pub use transformer::{Encoder, EncoderError, InputWord, Precision, SubwordEncoding};
