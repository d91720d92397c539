//! The training objectives, which compute the loss and gradient of one mention's scored options.

use strum::{Display, EnumString, VariantNames};

use crate::learn::neural::{argmax, compute_logistic_loss, compute_marginal_likelihood_loss, softmax};

/// The costs of a false anaphor, a false new entity and a wrong link (Clark and Manning 2016).
const ERROR_COSTS: [f32; 3] = [0.5, 0.8, 1.0];

/// The training objective of a resolver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Objective {
    /// Classify the pairs that Soon et al. (2001) create: an anaphor with its closest antecedent,
    /// and with each candidate between them.
    Pairs,
    /// Classify each match between the closest antecedent and an incorrect option.
    Matches,
    /// Maximise the total probability of the correct options.
    MarginalLikelihood,
    /// Score the best correct option above each incorrect one, by a margin that is rescaled by the error's cost.
    MaxMargin,
    /// Max-margin, with the error's decrease in B-cubed as its cost (Clark and Manning 2016b).
    RewardRescaled,
    /// Maximise the expected B-cubed of sampled links, by policy gradient (Clark and Manning 2016b).
    Reinforce,
    /// Minimise the expected decrease in B-cubed in the states that the resolver itself reaches, with gold links for
    /// all later mentions (Clark and Manning 2016a).
    LearningToSearch,
}

impl Objective {
    /// Returns whether the objective needs each option's B-cubed reward. If so, training starts with
    /// [`Self::MarginalLikelihood`].
    pub(super) fn needs_rewards(self) -> bool {
        matches!(self, Self::RewardRescaled | Self::Reinforce | Self::LearningToSearch)
    }

    /// Replaces the options' `scores` by the gradient of their loss, and returns that loss. `correctness` gives each
    /// option's label where it is known; option 0 is the null antecedent.
    pub(super) fn compute_loss(self, scores: &mut [f32], correctness: &[Option<bool>], rewards: &[f32]) -> f32 {
        let best_reward = rewards.iter().copied().fold(f32::MIN, f32::max);
        match self {
            Self::Pairs => {
                let closest = correctness.iter().position(|&correctness| correctness == Some(true)).unwrap_or(0);
                let mut loss = 0.0;
                for (option, score) in scores.iter_mut().enumerate() {
                    match correctness[option].filter(|_| (1..=closest).contains(&option)) {
                        Some(correctness) => loss += compute_logistic_loss(score, correctness),
                        None => *score = 0.0,
                    }
                }
                loss
            }
            Self::Matches => unreachable!("matches are scored from the hidden layer"),
            Self::MarginalLikelihood => compute_marginal_likelihood_loss(scores, correctness),
            Self::MaxMargin => compute_max_margin_loss(scores, correctness, |option| match (option, correctness[0]) {
                (0, _) => ERROR_COSTS[1],
                (_, Some(true)) => ERROR_COSTS[0],
                _ => ERROR_COSTS[2],
            }),
            Self::RewardRescaled => {
                compute_max_margin_loss(scores, correctness, |option| (best_reward - rewards[option]).min(5.0))
            }
            Self::Reinforce | Self::LearningToSearch => {
                softmax(scores);
                let cost = |option: usize| (best_reward - rewards[option]).min(5.0);
                let risk: f32 = (0..scores.len()).map(|option| scores[option] * cost(option)).sum();
                (0..scores.len()).for_each(|option| scores[option] *= cost(option) - risk);
                risk
            }
        }
    }
}

fn compute_max_margin_loss(scores: &mut [f32], correctness: &[Option<bool>], cost: impl Fn(usize) -> f32) -> f32 {
    let mask_by_label = |label: bool, value: &dyn Fn(usize) -> f32| -> Vec<f32> {
        (0..scores.len())
            .map(|option| if correctness[option] == Some(label) { value(option) } else { f32::MIN })
            .collect()
    };
    let best = argmax(&mask_by_label(true, &|option| scores[option]));
    let violations = mask_by_label(false, &|option| cost(option) * (1.0 + scores[option] - scores[best]));
    let worst = argmax(&violations);
    scores.fill(0.0);
    if violations[worst] > 0.0 {
        (scores[worst], scores[best]) = (cost(worst), -cost(worst));
    }
    violations[worst].max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// At a score of 0, a correct pair has the gradient -0.5 and an incorrect pair 0.5.
    #[test]
    fn pairs_objective_ignores_candidates_beyond_closest_antecedent() {
        let gradient = |correctness: [bool; 5]| {
            let mut scores = [0.0; 5];
            Objective::Pairs.compute_loss(&mut scores, &correctness.map(Some), &[]);
            scores
        };
        assert_eq!(gradient([false, false, true, false, true]), [0.0, 0.5, -0.5, 0.0, 0.0]);
        assert_eq!(gradient([true, false, false, false, false]), [0.0; 5]);
    }
}
