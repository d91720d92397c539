//! Vectorisable element-wise and row-wise operations of a transformer.

use crate::kernels::to_byte;
use crate::vectorised;

const LANES: usize = 16;

/// Folds `values` in independent lanes, because a single accumulator would serialise the loop.
#[inline(always)]
fn reduce_lanes(values: &[f32], start: f32, term: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, remainder) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], term(chunk[lane]));
        }
    }
    remainder.iter().map(|&value| term(value)).chain(lanes).fold(start, join)
}

#[inline(always)]
fn sum_terms(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    reduce_lanes(values, 0.0, term, |lhs, rhs| lhs + rhs)
}

#[inline(always)]
fn select_max(lhs: f32, rhs: f32) -> f32 {
    if lhs > rhs { lhs } else { rhs }
}

/// Returns exp(`x`) to five digits: a Taylor polynomial times a power of two that is added to the exponent bits.
#[inline(always)]
fn approximate_exp(x: f32) -> f32 {
    const ROUNDING_OFFSET: f32 = 12_582_912.0;
    let x = x.clamp(-40.0, 40.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDING_OFFSET;
    let remainder = x - (rounded - ROUNDING_OFFSET) * std::f32::consts::LN_2;
    let series =
        [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0].iter().fold(1.0 / 120.0, |series, term| series * remainder + term);
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

vectorised! {
    /// Replaces `scores` with the softmax of `scores` times `factor`.
    pub fn apply_softmax(scores: &mut [f32], factor: f32) {
        let max_score = reduce_lanes(scores, f32::MIN, |score| score, select_max);
        scores.iter_mut().for_each(|score| *score = approximate_exp((*score - max_score) * factor));
        let inverse_sum = 1.0 / sum_terms(scores, |score| score);
        scores.iter_mut().for_each(|score| *score *= inverse_sum);
    }

    /// Applies Hendrycks and Gimpel's (2016) approximation of GELU to `values`. Its error is below 0.0005.
    pub fn apply_gelu(values: &mut [f32]) {
        values.iter_mut().for_each(|x| *x /= 1.0 + approximate_exp(-1.595_769 * *x * (1.0 + 0.044_715 * *x * *x)));
    }

    /// Standardises `values` to mean 0 and variance 1, then applies `gain` and `bias`.
    pub fn normalise(values: &mut [f32], gain: &[f32], bias: &[f32], epsilon: f32) {
        let count = values.len() as f32;
        let mean = sum_terms(values, |value| value) / count;
        let factor = 1.0 / (sum_terms(values, |value| (value - mean) * (value - mean)) / count + epsilon).sqrt();
        for ((value, gain), bias) in values.iter_mut().zip(gain).zip(bias) {
            *value = (*value - mean) * factor * gain + bias;
        }
    }

    /// Quantises `values` into `bytes` over the full byte range, and returns their midpoint and half range.
    pub fn to_bytes(values: &[f32], bytes: &mut [u8]) -> [f32; 2] {
        let (high, low) = (reduce_lanes(values, f32::MIN, |value| value, select_max), -reduce_lanes(values, f32::MIN, |value| -value, select_max));
        let (midpoint, half_range) = ((high + low) / 2.0, ((high - low) / 2.0).max(1e-6));
        let factor = 1.0 / half_range;
        bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = to_byte((value - midpoint) * factor));
        [midpoint, half_range]
    }

    /// Reverses the scaling of [`to_bytes`] on a layer's `outputs`, given its weight `sums`, and adds `bias`.
    pub fn dequantise_outputs(outputs: &mut [f32], [midpoint, half_range]: [f32; 2], sums: &[f32], bias: &[f32]) {
        for ((output, sum), bias) in outputs.iter_mut().zip(sums).zip(bias) {
            *output = *output * half_range + midpoint * sum + bias;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_gelu_approximations_match_exact_values() {
        for step in -400..=400 {
            let x = step as f32 / 10.0;
            assert!((approximate_exp(x) / x.exp() - 1.0).abs() < 2e-5, "{x}");
            let mut value = [x];
            apply_gelu(&mut value);
            let exact = f64::from(x) / 2.0 * (1.0 + statrs::function::erf::erf(f64::from(x) / 2f64.sqrt()));
            assert!((f64::from(value[0]) - exact).abs() < 5e-4, "{x}");
        }
    }
}
