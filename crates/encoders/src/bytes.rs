//! Deserialises a model's byte arrays in one copy. Serde's per-element visitor took half of the start-up time.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer};

/// Deserialises a sequence of one-byte numbers, for use with `deserialize_with`. Postcard encodes such a sequence
/// exactly as it encodes a byte string.
pub fn deserialize_bytes<'de, D: Deserializer<'de>, Byte: Pod, T: From<Vec<Byte>>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(bytemuck::cast_slice(<&[u8]>::deserialize(deserializer)?).to_vec().into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn deserialize_bytes_round_trips_postcard_output() {
        #[derive(serde::Deserialize)]
        struct ByteWeights(#[serde(deserialize_with = "super::deserialize_bytes")] Vec<i8>, u8);
        let weights: Vec<i8> = (i8::MIN..=i8::MAX).collect();
        let decoded: ByteWeights = postcard::from_bytes(&postcard::to_stdvec(&(&weights, 7_u8)).unwrap()).unwrap();
        assert_eq!((decoded.0, decoded.1), (weights, 7));
    }
}
