//! Verdict assignment: the families of tests that are corrected together, and the cases with no verdict.

use std::collections::BTreeMap;

use super::contrast::{BaselineKind, Contrast, JointTest};
use super::row::ReportRow;
use super::{Comparison, Report};
use crate::stats::{self, ALPHA, Direction, Effect, Reason, Verdict};

/// Sets every verdict in `reports`. All comparisons form one family, as do all contrasts with the same baseline.
pub(crate) fn assign_report_verdicts(reports: &mut [Report], margin: Option<f64>) {
    for report in reports.iter_mut() {
        let direction = report.direction;
        report.iter_effects_mut().for_each(|(_, effect)| effect.direction = direction);
    }
    stats::judge(reports.iter_mut().flat_map(|report| &mut report.comparisons).map(|row| &mut row.effect), margin);

    let mut contrast_families = BTreeMap::<_, Vec<_>>::new();
    for Contrast { baseline, baseline_kind, effect, .. } in reports.iter_mut().flat_map(|report| &mut report.contrasts)
    {
        // The placebos of all resolvers count as a single baseline.
        let control_name = (*baseline_kind == BaselineKind::Control).then_some(baseline.as_str());
        contrast_families.entry((*baseline_kind, control_name)).or_default().push(effect);
    }
    contrast_families.into_values().for_each(|effects| stats::judge(effects, margin));

    for report in reports.iter_mut().filter(|report| report.has_only_zero_baselines()) {
        report.iter_effects_mut().for_each(|(_, effect)| withhold_for_zero_scores(effect));
    }
    run_joint_tests(reports);
}

/// Makes `effect` inconclusive because of [`Report::has_only_zero_baselines`].
pub(super) fn withhold_for_zero_scores(effect: &mut Effect) {
    (effect.verdict, effect.reason) = (Verdict::Inconclusive, Some(Reason::ZeroScores));
    (effect.within_margin, effect.required_groups) = (false, None);
}

/// Tests whether each arm is better than all its default baselines, with one correction over all `reports`.
fn run_joint_tests(reports: &mut [Report]) {
    let hypotheses = reports.iter().flat_map(Report::group_default_contrasts);
    let hypotheses: Vec<Vec<&Effect>> =
        hypotheses.map(|contrasts| contrasts.iter().map(|row| &row.effect).collect()).collect();
    let mut p_values = stats::correct_joint_claims(&hypotheses).into_iter();
    let to_joint_test = |(contrasts, p_holm): (&[Contrast], f64)| JointTest {
        setting: contrasts[0].setting.clone(),
        resolver: contrasts[0].resolver.clone(),
        metric: contrasts[0].metric.clone(),
        baselines: contrasts.iter().map(|row| row.baseline.clone()).collect(),
        p_holm,
        better_than_every_baseline: p_holm < ALPHA && contrasts.iter().all(|row| row.effect.verdict == Verdict::Helps),
    };
    for report in reports {
        report.joint_tests = report.group_default_contrasts().zip(&mut p_values).map(to_joint_test).collect();
    }
}

impl Report {
    /// Returns the metric and effect of every comparison and contrast.
    pub(crate) fn iter_effects_mut(&mut self) -> impl Iterator<Item = (&str, &mut Effect)> {
        let comparisons = self.comparisons.iter_mut().map(|row| (row.metric.as_str(), &mut row.effect));
        comparisons.chain(self.contrasts.iter_mut().map(|row| (row.metric.as_str(), &mut row.effect)))
    }

    /// Returns the default contrasts of each setting and arm.
    fn group_default_contrasts(&self) -> impl Iterator<Item = &[Contrast]> {
        let groups =
            self.contrasts.chunk_by(|left, right| ReportRow::from(left).get_key() == ReportRow::from(right).get_key());
        groups.filter(|contrasts| contrasts[0].baseline_kind != BaselineKind::Requested)
    }

    /// Whether the arm without resolution and every control score 0, which suggests misread gold annotation. For a
    /// task without controls, every arm must score 0.
    pub(super) fn has_only_zero_baselines(&self) -> bool {
        let is_zero =
            |row: &Comparison| row.effect.without == 0.0 && (!self.controls.is_empty() || row.effect.with == 0.0);
        self.direction != Direction::Minimize
            && self.reference_arm.is_none()
            && self.comparisons.iter().all(is_zero)
            && self.controls.iter().all(|control| control.score == 0.0)
    }
}
