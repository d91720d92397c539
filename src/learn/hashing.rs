//! Features as 64-bit hashes. Trained models depend on these exact values.

use xxhash_rust::xxh3::xxh3_64;

/// Returns the XXH3 hash of `string`.
pub(crate) fn hash_string(string: &str) -> u64 {
    xxh3_64(string.as_bytes())
}

/// Returns the hash of a feature `template` instantiated with `values`.
#[inline]
pub(crate) fn hash_feature<const N: usize>(template: u64, values: [u64; N]) -> u64 {
    let mix = |state: u64, value: u64| {
        let product = u128::from(state ^ value ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    values.into_iter().fold(mix(0, template), mix)
}

/// Returns the bucket of `number`: itself for 0 to 4, and logarithmic above, with two buckets per doubling.
#[inline]
pub(crate) fn to_bucket(number: usize) -> u64 {
    if number < 5 { number as u64 } else { u64::from((number.min(1 << 12).pow(2)).ilog2()) + 1 }
}

/// Encodes `None` as 0, and `Some(value)` as `value + 1`.
#[inline]
pub(crate) fn encode_option(value: Option<u64>) -> u64 {
    value.map_or(0, |value| value.wrapping_add(1))
}
