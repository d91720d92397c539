//! Matrix products in floating point and in eight-bit integers.

mod activation;
mod dispatch;
mod integer;
mod product;
mod quantised;

pub use activation::{ZERO_POINT, from_byte, to_byte};
pub use integer::OUTPUT_BLOCK_SIZE;
pub use product::add_product;
pub use quantised::QuantisedLinear;
