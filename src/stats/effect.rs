//! The estimated difference between two arms, and the rules that turn it into a verdict.

use std::ops::Not;

use serde::Serialize;

use super::binomial::{compute_clopper_pearson_interval, compute_fay_lumbard_interval, compute_mcnemar_p_value};
use super::holm::compute_holm_p_values;
use super::jackknife::ItemPartition;
use super::method::Test;
use super::paired::PairedValues;
use super::runs::RunVariation;
use super::student::Variance;
use super::thresholds::{ALPHA, DEFAULT_MARGIN, MIN_CHANGED_GROUPS, POWER};
use super::totals::{ScoreTotals, compute_score};
use super::verdict::{Direction, Reason, Verdict};
use crate::task::{Outcomes, Values};
use crate::{Error, Result};

/// The difference between two arms on one metric.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// The number of items.
    pub n: usize,
    /// The number of independent groups that they form.
    pub groups: usize,
    /// The number of items whose outcome differs between the arms.
    pub changed: usize,
    /// The number of groups whose contribution to the score differs between the arms.
    pub changed_groups: usize,
    /// Whether the arms gave the same result on every item.
    #[serde(skip_serializing_if = "Not::not")]
    pub identical: bool,
    /// The score of the baseline arm.
    pub without: f64,
    /// The score of the tested arm.
    pub with: f64,
    /// `with` minus `without`, whatever the `direction`.
    pub delta: f64,
    /// The 95% interval of `delta`. It excludes 0 exactly when `p` is below [`ALPHA`].
    pub ci: [f64; 2],
    /// The smallest true effect that one uncorrected test on these items would detect with 80% power.
    pub detectable: f64,
    /// The method that gives `p` and `ci`.
    pub test: Test,
    /// The two-sided p-value.
    pub p: f64,
    /// The p-value of McNemar's test on whole items, ignoring groups, where that is not the test used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_mcnemar: Option<f64>,
    /// `p` after Holm's correction over the effects judged together.
    pub p_holm: f64,
    /// The variation between runs of one arm. Set it before calling [`judge`].
    #[serde(rename = "p_runs", serialize_with = "RunVariation::serialize_p_value")]
    #[serde(skip_serializing_if = "RunVariation::is_untested")]
    pub run_variation: RunVariation,
    /// The direction in which the score improves. Set it before calling [`judge`].
    #[serde(skip)]
    pub direction: Direction,
    /// The margin of equivalence. Without one, the verdict is never [`Verdict::NoEffect`].
    pub margin: Option<f64>,
    /// The verdict of the comparison.
    pub verdict: Verdict,
    /// Whether the verdict is `Helps` or `Hurts` although all of `ci` lies within the margin.
    #[serde(skip_serializing_if = "Not::not")]
    pub within_margin: bool,
    /// Why the verdict is `Inconclusive`; `None` for any other verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// For an inconclusive effect, the approximate number of groups that would give a verdict with 80% power.
    /// `None` below ten groups, unless the arms are identical.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required_groups: Option<usize>,
    /// The sampling variance of `delta`; `None` with a single group.
    #[serde(skip)]
    variance: Option<Variance>,
    /// The largest difference that one item could show.
    #[serde(skip)]
    score_range: f64,
}

impl Effect {
    /// Compares two arms' outcomes on the same items, judged alone and with the default margin until [`judge`] is
    /// called. No test is random, so the seed has no effect.
    pub fn between(without: &Outcomes, with: &Outcomes, _seed: u64) -> Result<Self> {
        Self::from_outcomes(without, with, None)
    }

    /// Like [`Effect::between`]. For cross-validated outcomes, `fold_indices` has the fold in which each item was tested.
    pub fn from_outcomes(without: &Outcomes, with: &Outcomes, fold_indices: Option<&[usize]>) -> Result<Self> {
        let paired = PairedValues::new(without, with)?;
        let n = with.items.len();
        if let Some(index_count) = fold_indices.map(<[usize]>::len).filter(|&index_count| index_count != n) {
            return Err(Error::Data(format!("expected {n} fold indices, one per item, found {index_count}")));
        }
        let (groups, folds) = (ItemPartition::from_groups(&with.items), fold_indices.map(ItemPartition::from_folds));
        let (delta, variance) = match &folds {
            Some(folds) => paired.estimate_cross_validated_delta(folds, &groups),
            None => paired.estimate_delta(&groups),
        };
        let discordant_counts = paired.count_discordant_pairs();
        let test = if folds.is_some() {
            Test::CorrectedResampledT
        } else if groups.len() < n || matches!(with.values, Values::Counts { .. }) {
            Test::ClusterJackknife
        } else if discordant_counts.is_some() {
            Test::Mcnemar
        } else {
            Test::PairedT
        };
        let (changed, score_range) = (paired.count_changed_items(), paired.compute_score_range());
        let mut effect = Self {
            n,
            groups: groups.len(),
            changed,
            changed_groups: paired.count_changed_groups(&groups),
            identical: changed == 0,
            without: compute_score(&without.values),
            with: compute_score(&with.values),
            delta,
            // These three remain only if there is a single group, from which no variance can be estimated.
            ci: [-score_range, score_range],
            detectable: score_range,
            p: 1.0,
            test,
            p_mcnemar: discordant_counts.map(|(gains, losses)| compute_mcnemar_p_value(gains, losses)),
            p_holm: 1.0,
            run_variation: RunVariation::Absent,
            direction: Direction::Maximize,
            margin: None,
            verdict: Verdict::Inconclusive,
            within_margin: false,
            reason: None,
            required_groups: None,
            variance,
            score_range,
        };
        if let (Test::Mcnemar, Some((gain_count, loss_count))) = (test, discordant_counts) {
            effect.p_mcnemar = None;
            let p = compute_mcnemar_p_value(gain_count, loss_count);
            effect.set_test_result(p, compute_fay_lumbard_interval(gain_count, loss_count, n));
        } else {
            effect.apply_t_test();
        }
        Ok(effect)
    }

    /// Adds the variance of the mean of `deltas`, the effects of the two or more random replicates that `with` averages.
    /// Variance over items does not capture a replicate's effect on all items at once, such as through a trained model.
    pub(crate) fn add_replicate_variance(&mut self, deltas: &[f64]) {
        let replicate_variance = Variance::from_samples(deltas);
        self.p_mcnemar = None;
        if replicate_variance.value > 0.0 {
            self.variance = self.variance.map(|variance| variance.add_independent(replicate_variance));
            self.apply_t_test();
        }
    }

    fn apply_t_test(&mut self) {
        let (p, ci) = self.variance.map_or((self.p, self.ci), |variance| {
            (variance.compute_p_value(self.delta), variance.compute_interval(self.delta))
        });
        self.set_test_result(p, ci);
    }

    fn set_test_result(&mut self, p: f64, ci: [f64; 2]) {
        (self.p, self.ci) = (p, ci);
        self.detectable = self.compute_detectable_effect(ALPHA).unwrap_or(self.score_range);
        if self.changed_groups == 0 {
            self.detectable = self.detectable.max(self.compute_change_bound());
        }
        judge([self], DEFAULT_MARGIN);
    }

    /// Returns the smallest effect that a test at level `alpha` detects with probability [`POWER`].
    fn compute_detectable_effect(&self, alpha: f64) -> Option<f64> {
        let variance = self.variance?;
        // Taking the standard error from `ci` also covers McNemar's test.
        let standard_error = (self.ci[1] - self.ci[0]) / 2.0 / variance.compute_quantile(1.0 - ALPHA / 2.0);
        Some(standard_error * (variance.compute_quantile(1.0 - alpha / 2.0) + variance.compute_quantile(POWER)))
    }

    /// Returns the effect if the share of changed groups were at its upper confidence limit and each change maximal.
    fn compute_change_bound(&self) -> f64 {
        compute_clopper_pearson_interval(self.changed_groups, self.groups)[1] * self.score_range
    }

    fn has_few_changes(&self) -> bool {
        self.changed_groups < MIN_CHANGED_GROUPS
    }

    /// Returns whether the test is exact, or has enough changed groups for its approximation.
    fn is_test_reliable(&self) -> bool {
        self.test == Test::Mcnemar || !self.has_few_changes()
    }

    /// Returns the larger of the p-values over items and over runs.
    fn compute_joint_p_value(&self) -> f64 {
        match self.run_variation {
            RunVariation::Absent => self.p,
            RunVariation::Measured { p, ci: [low, _] } if (low > 0.0) == (self.delta > 0.0) => self.p.max(p),
            RunVariation::Measured { .. } | RunVariation::Unmeasured => 1.0,
        }
    }

    fn is_within_margin(&self, [low, high]: [f64; 2]) -> bool {
        self.margin.is_some_and(|margin| -margin < low && high < margin)
    }

    /// Returns a conclusive verdict, or the reason why there is none. `joint_p_holm` is the corrected joint p-value.
    fn decide_verdict(&self, joint_p_holm: f64) -> Result<Verdict, Reason> {
        let is_significant = self.p_holm < ALPHA && self.is_test_reliable();
        let is_equivalent = self.is_within_margin(self.ci)
            && (!self.has_few_changes() || self.is_within_margin([0.0, self.compute_change_bound()]));
        let are_runs_equivalent = match self.run_variation {
            RunVariation::Absent => true,
            RunVariation::Unmeasured => false,
            RunVariation::Measured { ci, .. } => self.is_within_margin(ci),
        };
        if is_significant && joint_p_holm < ALPHA {
            Ok(if self.direction.is_improvement(self.delta) { Verdict::Helps } else { Verdict::Hurts })
        } else if is_equivalent && are_runs_equivalent {
            Ok(Verdict::NoEffect)
        } else if is_significant || is_equivalent {
            Err(Reason::RunVariation)
        } else if self.p < ALPHA && self.is_test_reliable() {
            Err(Reason::HolmCorrection)
        } else if self.has_few_changes() {
            Err(Reason::TooFewChanges)
        } else {
            Err(Reason::WideInterval)
        }
    }

    /// Returns the number of groups that would either detect `delta` among `family_size` tests or show that it lies
    /// within the margin, if `delta`, the variance per group and the share of changed groups stayed as observed.
    fn estimate_required_groups(&self, family_size: usize) -> Option<usize> {
        // A variance from so few groups is too uncertain to extrapolate from.
        if self.groups < MIN_CHANGED_GROUPS && !self.identical {
            return None;
        }
        let group_count = self.groups as f64;
        let required_count = if self.changed_groups == 0 {
            // The count at which the Clopper-Pearson limit for no changes falls below the margin.
            (ALPHA / 2.0).ln() / (-self.margin? / self.score_range).ln_1p()
        } else {
            let detection_ratio = self.compute_detectable_effect(ALPHA / family_size as f64)? / self.delta.abs();
            let distance_to_margin = self.margin.map_or(0.0, |margin| (margin - self.delta.abs()).max(0.0));
            let variance_ratio = detection_ratio.min(self.detectable / distance_to_margin).powi(2);
            group_count * variance_ratio.max(MIN_CHANGED_GROUPS as f64 / self.changed_groups as f64)
        };
        required_count.is_finite().then(|| (required_count.ceil() as usize).max(self.groups + 1))
    }
}

/// Applies Holm's correction to `effects` as one family, and sets each verdict. `margin` is the margin of equivalence,
/// or `None`.
pub fn judge<'a>(effects: impl IntoIterator<Item = &'a mut Effect>, margin: impl Into<Option<f64>>) {
    let (effects, margin): (Vec<&mut Effect>, _) = (effects.into_iter().collect(), margin.into());
    let family_size = effects.len();
    let p_values = compute_holm_p_values(&effects.iter().map(|effect| effect.p).collect::<Vec<_>>());
    let joint_p_values =
        compute_holm_p_values(&effects.iter().map(|effect| effect.compute_joint_p_value()).collect::<Vec<_>>());
    for ((effect, p_holm), joint_p_holm) in effects.into_iter().zip(p_values).zip(joint_p_values) {
        (effect.p_holm, effect.margin) = (p_holm, margin);
        // Another row's run variation must not affect a deterministic row.
        let is_deterministic = effect.run_variation == RunVariation::Absent;
        let decision = effect.decide_verdict(if is_deterministic { p_holm } else { joint_p_holm });
        (effect.verdict, effect.reason) = (decision.unwrap_or(Verdict::Inconclusive), decision.err());
        effect.within_margin =
            matches!(effect.verdict, Verdict::Helps | Verdict::Hurts) && effect.is_within_margin(effect.ci);
        effect.required_groups = (effect.reason.filter(|&reason| reason != Reason::RunVariation))
            .and_then(|_| effect.estimate_required_groups(family_size));
    }
}

/// Returns a corrected p-value for each claim that an arm is better than all of its baselines.
///
/// A claim is a list of contrasts. Its p-value is their largest (Berger's 1982 intersection-union test), with Holm's
/// correction across `claims`. A contrast counts as 1 if it is no improvement or has too few changes for its test.
pub fn correct_joint_claims(claims: &[Vec<&Effect>]) -> Vec<f64> {
    let get_contrast_p_value = |effect: &&Effect| {
        let is_eligible = effect.direction.is_improvement(effect.delta) && effect.is_test_reliable();
        if is_eligible { effect.compute_joint_p_value() } else { 1.0 }
    };
    let find_largest = |claim: &Vec<&Effect>| claim.iter().map(get_contrast_p_value).reduce(f64::max).unwrap_or(1.0);
    compute_holm_p_values(&claims.iter().map(find_largest).collect::<Vec<_>>())
}

/// Returns the 95% interval of one arm's score; `None` with a single group or fold.
///
/// It is Clopper and Pearson's for independent binary outcomes, and otherwise the t interval that
/// [`Effect::from_outcomes`] would use, limited to the range 0 to 1 if every item's score lies in it.
pub fn compute_score_interval(outcomes: &Outcomes, fold_indices: Option<&[usize]>) -> Option<[f64; 2]> {
    let Outcomes { items, values } = outcomes;
    let clusters = fold_indices.map_or_else(|| ItemPartition::from_groups(items), ItemPartition::from_folds);
    if let (Values::Correct(correct), None) = (values, fold_indices)
        && clusters.len() == items.len()
    {
        let correct_count = correct.iter().filter(|&&is_correct| is_correct).count();
        return Some(compute_clopper_pearson_interval(correct_count, items.len()));
    }
    let totals = ScoreTotals::from_values(values);
    let interval = clusters.estimate_variance(|indices| totals.compute_score_without(indices))?;
    let interval = interval.compute_interval(compute_score(values));
    let is_fraction = (0..values.len()).all(|index| (0.0..=1.0).contains(&values.get_item_score(index)));
    Some(if is_fraction { interval.map(|limit| limit.clamp(0.0, 1.0)) } else { interval })
}
