//! Transformer encoders, read from the files that Hugging Face publishes.

mod arithmetic;
mod config;
mod encoder;
mod error;
mod layer;
mod subwords;
mod tensors;
#[cfg(any(test, feature = "test-support"))]
pub(crate) mod toy;

pub use config::Precision;
pub use encoder::Encoder;
pub use error::EncoderError;
pub use subwords::{InputWord, SubwordEncoding};
