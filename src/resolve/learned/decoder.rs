//! Decoding: selects an antecedent from the scored options, according to the architecture.

use super::architecture::{Architecture, LinkingStrategy};
use super::state::ResolutionState;
use crate::learn::neural::{argmax, softmax, vectorised};
use crate::learn::tournament::run_step_ladder;

/// The slope of the leaky ReLU for negative inputs.
const LEAKY_RELU_SLOPE: f32 = 0.125;
/// The SIMD lane count. Hidden layer sizes must be a multiple of it.
pub(super) const LANES: usize = 16;

/// Scores each option from its hidden pre-activations, and selects one.
pub(super) struct AntecedentDecoder<'a> {
    pub architecture: Architecture,
    pub linking: LinkingStrategy,
    pub weights: &'a [f32],
    /// Added to the score of the null antecedent: one bias for most mentions, and one for third-person pronouns.
    pub null_antecedent_bias: [f32; 2],
}

impl AntecedentDecoder<'_> {
    /// Returns the index of the selected option and its log-odds, and writes the score of every option to `scores`.
    pub(super) fn select_antecedent(
        &self,
        state: &ResolutionState,
        hidden: &[f32],
        scores: &mut Vec<f32>,
    ) -> (usize, f32) {
        let class = state.markables.all[state.entities.cluster_ids.len()].class;
        let null_antecedent_bias = self.null_antecedent_bias[usize::from(class.is_third_person())];
        scores.clear();
        scores.extend(hidden.chunks_exact(self.weights.len()).map(|hidden| score_option(hidden, self.weights)));
        match self.architecture {
            Architecture::Pair => {
                scores[0] = null_antecedent_bias;
                let closest = scores.iter().position(|&score| score > null_antecedent_bias).unwrap_or(0);
                let option = if self.linking == LinkingStrategy::ClosestFirst { closest } else { argmax(scores) };
                (option, scores[option])
            }
            Architecture::Tournament => {
                // The dummy antecedent is the last challenger.
                let mut margin = 0.0;
                let winner = run_step_ladder((1..scores.len()).chain([0]), |incumbent, challenger| {
                    let score = score_twin_candidates(hidden, incumbent, challenger, self.weights);
                    margin = -score;
                    score + if challenger == 0 { null_antecedent_bias } else { 0.0 } > 0.0
                });
                (winner.unwrap_or(0), margin)
            }
            Architecture::Ranker | Architecture::ClusterRanker | Architecture::Fast => {
                let option_count = scores.len();
                scores.extend_from_within(..);
                let probabilities = &mut scores[option_count..];
                softmax(probabilities);
                if self.architecture == Architecture::Fast {
                    pool_by_cluster(state, probabilities);
                }
                probabilities[0] *= null_antecedent_bias.exp();
                let option = argmax(probabilities);
                let probability = probabilities[option].clamp(1e-6, 1.0 - 1e-6);
                scores.truncate(option_count);
                (option, (probability / (1.0 - probability)).ln())
            }
        }
    }
}

/// Moves each cluster's total probability to its most probable mention.
fn pool_by_cluster(state: &ResolutionState, probabilities: &mut [f32]) {
    let cluster = |option: usize| state.entities.cluster_ids[state.candidates[option - 1]];
    for first in 1..probabilities.len() {
        if probabilities[first] < 0.01 {
            continue;
        }
        let members = (1..probabilities.len()).filter(|&option| cluster(option) == cluster(first));
        let best = members
            .clone()
            .fold(first, |best, option| if probabilities[option] > probabilities[best] { option } else { best });
        probabilities[best] = members.map(|option| std::mem::take(&mut probabilities[option])).sum();
    }
}

pub(super) fn apply_leaky_relu(input: f32) -> f32 {
    input.max(LEAKY_RELU_SLOPE * input)
}

pub(super) fn leaky_relu_derivative(input: f32) -> f32 {
    if input > 0.0 { 1.0 } else { LEAKY_RELU_SLOPE }
}

vectorised! {
    /// Returns the score of the option with the pre-activations `hidden`.
    pub fn score_option(hidden: &[f32], weights: &[f32]) -> f32 {
        let mut sums = [0.0; LANES];
        for (hidden, weights) in hidden.as_chunks::<LANES>().0.iter().zip(weights.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                sums[lane] += weights[lane] * apply_leaky_relu(hidden[lane]);
            }
        }
        sums.iter().sum()
    }
}

/// Returns the two indices in `hidden` that are summed for each unit of a match: one from the first half of the row of
/// `incumbent`, and one from the second half of the row of `challenger`.
pub(super) fn list_twin_indices(
    incumbent: usize,
    challenger: usize,
    hidden_size: usize,
) -> impl Iterator<Item = [usize; 2]> {
    (0..hidden_size / 2)
        .map(move |unit| [incumbent * hidden_size + unit, challenger * hidden_size + hidden_size / 2 + unit])
}

/// Returns the log-odds that `challenger` wins against `incumbent`.
pub(super) fn score_twin_candidates(hidden: &[f32], incumbent: usize, challenger: usize, weights: &[f32]) -> f32 {
    let units = list_twin_indices(incumbent, challenger, weights.len()).zip(weights);
    units
        .map(|([incumbent_index, challenger_index], weight)| {
            weight * apply_leaky_relu(hidden[incumbent_index] + hidden[challenger_index])
        })
        .sum()
}
