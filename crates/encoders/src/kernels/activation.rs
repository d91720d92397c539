//! Quantisation of activations to bytes.

/// The byte that represents zero in a quantised activation.
pub const ZERO_POINT: u8 = 128;
/// The number of quantisation steps between activations 0 and 1.
pub(super) const ACTIVATION_SCALE: f32 = 127.0;

/// Quantises `activation`, which must be between -1 and 1, to a byte.
#[inline(always)]
pub fn to_byte(activation: f32) -> u8 {
    // Adding 2^23 rounds into the low bits, where a saturating cast would not vectorise.
    (activation * ACTIVATION_SCALE + (8_388_608.0 + f32::from(ZERO_POINT))).to_bits() as u8
}

/// Dequantises `byte` to an activation.
#[inline(always)]
pub fn from_byte(byte: u8) -> f32 {
    (f32::from(byte) - f32::from(ZERO_POINT)) * (1.0 / ACTIVATION_SCALE)
}
