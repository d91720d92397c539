//! Fits a resolver's null antecedent bias and confidence calibration on held-out documents.

use super::super::{LinkingStrategy, ResolverWeights};
use super::TrainingDocument;
use crate::learn::neural::sigmoid;
use crate::score::{Counts, PronounCounts};

const NULL_ANTECEDENT_BIAS_GRID: [f32; 9] = [0.0, -0.4, 0.4, -0.8, 0.8, -1.2, -1.6, 1.5, 2.5];
/// The weight of the pronoun success rate relative to CoNLL F1 in the tuning objective.
const PRONOUN_WEIGHT: f64 = 0.25;

pub(in super::super) fn calibrate(weights: &mut ResolverWeights, examples: &[TrainingDocument]) {
    let annotated = || {
        examples.iter().filter_map(|example| {
            Some((example, example.annotated.gold.chains.as_ref()?, example.labels.get_complete_chains()?))
        })
    };
    for kind in 0..weights.null_antecedent_bias.len() {
        let mut best = (f64::MIN, 0.0);
        for null_antecedent_bias in NULL_ANTECEDENT_BIAS_GRID {
            weights.null_antecedent_bias[kind] = null_antecedent_bias;
            let scored = annotated().map(|(TrainingDocument { markables, activations, .. }, key, _)| {
                let predicted = weights.build_chains(
                    markables,
                    &weights.predict_links(markables, LinkingStrategy::default(), activations),
                    0.0,
                );
                (Counts::of(key, &predicted), PronounCounts::from_chains(markables.document, key, &predicted))
            });
            let (chains, pronouns): (Vec<_>, Vec<_>) = scored.unzip();
            let objective = chains.into_iter().sum::<Counts>().conll()
                + PRONOUN_WEIGHT * pronouns.into_iter().sum::<PronounCounts>().compute_success_rate();
            best = if objective > best.0 { (objective, null_antecedent_bias) } else { best };
        }
        weights.null_antecedent_bias[kind] = best.1;
    }
    let outcomes = annotated().flat_map(|(example, _, gold)| {
        let links = weights.predict_links(&example.markables, LinkingStrategy::default(), &example.activations);
        links.into_iter().map(|link| (link.log_odds, link.is_correct(gold)))
    });
    let outcomes: Vec<(f32, bool)> = outcomes.collect();
    weights.calibration = fit_platt_scaling(&outcomes);
}

/// Returns the slope and intercept of a logistic regression of correctness on log-odds (Platt 1999), fitted by Newton's
/// method. Weak regularisation towards the identity prevents overfitting to a few `outcomes`.
fn fit_platt_scaling(outcomes: &[(f32, bool)]) -> [f32; 2] {
    const REGULARISATION: f32 = 2.0;
    let [mut slope, mut intercept] = [0.0_f32; 2];
    for _ in 0..25 {
        let (mut gradient, mut hessian) =
            ([REGULARISATION * (slope - 1.0), REGULARISATION * intercept], [REGULARISATION, 0.0, REGULARISATION]);
        for &(log_odds, is_correct) in outcomes {
            let probability = sigmoid(slope * log_odds + intercept);
            let (error, variance) = (probability - f32::from(is_correct), probability * (1.0 - probability));
            gradient = [gradient[0] + error * log_odds, gradient[1] + error];
            hessian =
                [hessian[0] + variance * log_odds * log_odds, hessian[1] + variance * log_odds, hessian[2] + variance];
        }
        let determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
        slope -= (hessian[2] * gradient[0] - hessian[1] * gradient[1]) / determinant;
        intercept -= (hessian[0] * gradient[1] - hessian[1] * gradient[0]) / determinant;
    }
    [slope, intercept]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fit_platt_scaling_recovers_true_slope_and_intercept() {
        let outcomes_at = |log_odds: f32| {
            (0..2000)
                .map(move |sample_index| (log_odds, (sample_index as f32) < 2000.0 * sigmoid(0.5 * log_odds - 1.0)))
        };
        let [slope, intercept] =
            fit_platt_scaling(&[-2.0, 0.0, 3.0, 6.0].into_iter().flat_map(outcomes_at).collect::<Vec<_>>());
        assert!((slope - 0.5).abs() < 0.01 && (intercept + 1.0).abs() < 0.01, "{slope} {intercept}");
    }
}
