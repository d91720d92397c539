//! Expected values are from SciPy, statsmodels and scikit-learn.

use proptest::prelude::*;
use serde_json::json;

use super::binomial::{compute_clopper_pearson_interval, compute_fay_lumbard_interval, compute_mcnemar_p_value};
use super::student::Variance;
use super::*;
use crate::task::{Aggregate, Counts, Item, Measure, Outcomes, Values};

const WITHOUT: [f64; 12] = [0.31, 0.42, 0.18, 0.55, 0.47, 0.29, 0.36, 0.61, 0.25, 0.4, 0.33, 0.52];
const WITH: [f64; 12] = [0.35, 0.41, 0.26, 0.58, 0.45, 0.37, 0.39, 0.6, 0.31, 0.47, 0.33, 0.57];
const PREDICTIONS: [[usize; 12]; 2] = [[0, 0, 1, 0, 1, 2, 1, 2, 0, 3, 1, 2], [0, 0, 0, 0, 1, 1, 1, 2, 2, 0, 0, 1]];

fn make_outcomes(values: Values, get_group: impl Fn(usize) -> usize) -> Outcomes {
    let make_item = |index: usize| Item { id: String::new(), group: Some(get_group(index).to_string()) };
    Outcomes { items: (0..values.len()).map(make_item).collect(), values }
}

fn make_scores(scores: &[f64]) -> Outcomes {
    make_outcomes(Values::Scores(scores.to_vec()), |index| index)
}

fn compare_values(arms: [Values; 2], get_group: impl Fn(usize) -> usize) -> Effect {
    let [without, with] = arms.map(|values| make_outcomes(values, &get_group));
    Effect::between(&without, &with, 0).unwrap()
}

fn compare_scores(without: &[f64], with: &[f64]) -> Effect {
    Effect::between(&make_scores(without), &make_scores(with), 0).unwrap()
}

/// Compares binary outcomes of which the first `gain_count` become correct and the next `loss_count` incorrect.
fn compare_binary(item_count: usize, gain_count: usize, loss_count: usize, group_size: usize) -> Effect {
    let without = (0..item_count).map(|index| index >= gain_count).collect();
    let with = (0..item_count).map(|index| !(gain_count..gain_count + loss_count).contains(&index)).collect();
    compare_values([without, with].map(Values::Correct), |index| index / group_size)
}

/// Compares scores of 0.5 with the same scores plus `get_change`.
fn compare_changes(item_count: usize, get_change: impl Fn(usize) -> f64) -> Effect {
    compare_scores(&vec![0.5; item_count], &(0..item_count).map(|index| 0.5 + get_change(index)).collect::<Vec<_>>())
}

fn make_counts(aggregate: Aggregate, predictions: [usize; 12]) -> Values {
    let gold = [0, 0, 0, 0, 1, 1, 1, 2, 2, 0, 1, 2];
    let counts = gold.iter().zip(predictions).map(|(&gold, predicted)| Counts::from_labels(&[gold], &[predicted]));
    let classes = ["a", "b", "c", "d", "unused"].map(String::from).to_vec();
    Values::Counts { aggregate, classes, counts: counts.collect() }
}

#[track_caller]
fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N], tolerance: f64) {
    let is_near = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() <= tolerance);
    assert!(is_near, "expected {expected:?}, got {actual:?}");
}

#[track_caller]
fn assert_test_result(effect: &Effect, test: Test, expected_p_and_ci: [f64; 3]) {
    assert_eq!(effect.test, test);
    assert_near([effect.p, effect.ci[0], effect.ci[1]], expected_p_and_ci, 1e-9);
}

#[test]
fn paired_t_matches_scipy_ttest_rel() {
    let effect = compare_scores(&WITHOUT, &WITH);
    assert_test_result(&effect, Test::PairedT, [0.008698021629, 0.010291640320, 0.056375026346]);
    assert_eq!((effect.verdict, effect.changed), (Verdict::Helps, 11));
    // From the non-central t distribution.
    assert_near([effect.detectable], [0.0322], 0.0005);
}

#[test]
fn distributions_match_scipy_for_a_million_items() {
    let variance = Variance { value: 1.0, degrees_of_freedom: 999_999.0 };
    assert_near([variance.compute_quantile(0.975), variance.compute_p_value(2.0)], [1.959966357, 0.045500534], 1e-6);
    assert_near(compute_clopper_pearson_interval(3, 1_000_000), [6.186726e-7, 8.767248e-6], 1e-10);
}

/// The intervals are the paper's quantiles, integrated with SciPy at 40,000 nodes. The first table is from Bentur et al.
#[test]
fn mcnemar_matches_scipy_binomtest_and_melded_quantiles() {
    for ((gain_count, loss_count, pair_count), expected_p, expected_ci) in [
        ((1, 7, 21), 0.0703125, [-0.5454986, 0.0204495]),
        ((25, 10, 200), 0.0166738478, [0.0124297, 0.1381561]),
        ((9, 2, 44), 0.0654296875, [-0.0089528, 0.3230803]),
        ((6, 0, 6), 0.03125, [0.0673389, 1.0]),
        ((5, 0, 30), 0.0625, [-0.0074105, 0.3472117]),
        ((0, 0, 50), 1.0, [-0.0711217, 0.0711217]),
        ((3, 3, 6), 1.0, [-0.7637655, 0.7637655]),
        ((1, 1, 5000), 1.0, [-0.0009682, 0.0009682]),
        ((400, 3, 1000), 0.0, [0.3640260, 0.4284380]),
        ((100_700, 100_000, 1_000_000), 0.1186927037, [-0.0001791, 0.0015791]),
    ] {
        assert_near([compute_mcnemar_p_value(gain_count, loss_count)], [expected_p], 1e-8);
        let tolerance = 2e-4 * (expected_ci[1] - expected_ci[0]);
        assert_near(compute_fay_lumbard_interval(gain_count, loss_count, pair_count), expected_ci, tolerance);
    }
    let effect = compare_binary(200, 25, 10, 1);
    assert_eq!((effect.test, effect.p_mcnemar, effect.verdict), (Test::Mcnemar, None, Verdict::Helps));
    assert_near(effect.ci, [0.01243, 0.13816], 1e-4);
}

#[test]
fn jackknife_of_equal_groups_matches_statsmodels_cluster_covariance() {
    let effect = compare_values([WITHOUT, WITH].map(|scores| Values::Scores(scores.to_vec())), |index| index / 2);
    assert_test_result(&effect, Test::ClusterJackknife, [0.013982468950, 0.010182234461, 0.056484432205]);
}

#[test]
fn jackknife_matches_recomputation_without_each_group() {
    let groups = [0, 0, 0, 0, 0, 1, 1, 2, 3, 3, 3, 4];
    let effect = compare_values([WITHOUT, WITH].map(|scores| Values::Scores(scores.to_vec())), |index| groups[index]);
    assert_test_result(&effect, Test::ClusterJackknife, [0.017677229295, 0.009547490846, 0.057119175821]);
    for (aggregate, expected) in [
        (Aggregate::Macro(Measure::F1), [0.478051015971, -0.703577804184, 1.301305076911]),
        (Aggregate::Micro(Measure::F1), [0.576131725718, -0.550234355604, 0.883567688937]),
    ] {
        let effect = compare_values(PREDICTIONS.map(|labels| make_counts(aggregate, labels)), |index| index / 2);
        assert_test_result(&effect, Test::ClusterJackknife, expected);
    }
}

#[test]
fn score_matches_scikit_learn() {
    let aggregates = [Measure::F1, Measure::Precision, Measure::Recall].map(Aggregate::Macro);
    let scores = aggregates.map(|aggregate| compute_score(&make_counts(aggregate, PREDICTIONS[0])));
    assert_near(scores, [0.520833333333, 0.541666666667, 0.504166666667], 1e-9);
    assert_near([compute_score(&make_counts(Aggregate::Micro(Measure::F1), PREDICTIONS[0]))], [2.0 / 3.0], 1e-12);
}

#[test]
fn corrected_resampled_t_with_tied_folds_uses_variance_of_items() {
    // Each of three folds has three gains and one loss among its 20 items.
    let without = make_outcomes(Values::Correct((0..60).map(|index| index % 20 >= 3).collect()), |index| index);
    let with = make_outcomes(Values::Correct((0..60).map(|index| index % 20 != 3).collect()), |index| index);
    let fold_indices: Vec<usize> = (0..60).map(|index| index / 20).collect();
    let effect = Effect::from_outcomes(&without, &with, Some(&fold_indices)).unwrap();
    assert_test_result(&effect, Test::CorrectedResampledT, [0.381035636634, -0.286062033822, 0.486062033822]);
}

#[test]
fn corrected_resampled_t_matches_formula_on_fold_means() {
    let fold_indices: Vec<usize> = (0..12).map(|index| index % 4).collect();
    let compare_folds = |indices| Effect::from_outcomes(&make_scores(&WITHOUT), &make_scores(&WITH), Some(indices));
    let expected = [0.025580673830, 0.007712206453, 0.058954460214];
    assert_test_result(&compare_folds(&fold_indices).unwrap(), Test::CorrectedResampledT, expected);
    assert!(compare_folds(&fold_indices[1..]).is_err());
}

#[test]
fn run_variation_matches_scipy_ttest_ind() {
    for (run_count, expected) in
        [(3, [0.285020942, -0.129481143, 0.342814477]), (1, [0.48562596, -0.261791146, 0.461791146])]
    {
        let RunVariation::Measured { p, ci } = RunVariation::from_scores(&WITHOUT[..run_count], &WITH[..5]) else {
            panic!("expected a test for {run_count} and 5 runs");
        };
        assert_near([p, ci[0], ci[1]], expected, 1e-8);
    }
}

#[test]
fn score_interval_matches_scipy() {
    assert_near(compute_score_interval(&make_scores(&WITHOUT), None).unwrap(), [0.308906323, 0.472760344], 1e-8);
    let binary = make_outcomes(Values::Correct((0..20).map(|index| index < 7).collect()), |index| index);
    assert_near(compute_score_interval(&binary, None).unwrap(), [0.153909205, 0.592188535], 1e-8);
    assert_eq!(compute_score_interval(&make_scores(&[0.5]), None), None);
}

#[test]
fn judge_requires_ten_changed_groups_only_for_approximate_tests() {
    let [nine, ten] = [9, 10].map(|count| compare_changes(30, |index| if index < count { 0.1 } else { 0.0 }));
    assert!(nine.p < 0.01);
    assert_eq!((nine.reason, ten.verdict), (Some(Reason::TooFewChanges), Verdict::Helps));
    assert_eq!(nine.required_groups, Some(34));
    assert_eq!(compare_binary(30, 6, 0, 1).verdict, Verdict::Helps);

    let grouped = compare_binary(400, 20, 0, 20);
    assert_eq!((grouped.changed, grouped.changed_groups, grouped.reason), (20, 1, Some(Reason::TooFewChanges)));
    assert_near([grouped.p_mcnemar.unwrap()], [0.5f64.powi(19)], 1e-12);
    let single = compare_scores(&[0.2], &[0.7]);
    assert_eq!((single.p, single.ci, single.reason), (1.0, [-1.0, 1.0], Some(Reason::TooFewChanges)));
}

#[test]
fn judge_gives_identical_arms_no_effect_from_clopper_pearson_bound() {
    // 1 - 0.025^(1/n) falls below 0.01 at n = 368.
    let [too_few, sufficient] = [367, 368].map(|item_count| compare_changes(item_count, |_| 0.0));
    assert_eq!((too_few.identical, too_few.p, too_few.ci), (true, 1.0, [0.0, 0.0]));
    assert_eq!((too_few.reason, too_few.required_groups), (Some(Reason::TooFewChanges), Some(368)));
    assert_eq!(sufficient.verdict, Verdict::NoEffect);
    assert!(compare_scores(&[0.3; 20], &[0.1 + 0.2; 20]).identical);
}

#[test]
fn judge_without_margin_never_gives_no_effect() {
    let mut effect = compare_changes(40, |index| [0.001, -0.001][index % 2]);
    assert_eq!(effect.verdict, Verdict::NoEffect);
    judge([&mut effect], None);
    assert_eq!((effect.reason, effect.required_groups), (Some(Reason::WideInterval), None));
}

#[test]
fn judge_follows_direction_and_flags_effects_within_margin() {
    let mut effect = compare_changes(40, |index| [0.001, 0.002][index % 2]);
    for (direction, expected) in [(Direction::Unstated, Verdict::Helps), (Direction::Minimize, Verdict::Hurts)] {
        effect.direction = direction;
        judge([&mut effect], DEFAULT_MARGIN);
        assert_eq!((effect.verdict, effect.within_margin, effect.delta > 0.0), (expected, true, true));
    }
    assert!(!compare_scores(&WITHOUT, &WITH).within_margin);
}

#[test]
fn judge_reports_holm_reason_when_correction_removes_significance() {
    assert_near(
        compute_holm_p_values(&[0.01, 0.04, 0.03, 0.005, 0.9]).try_into().unwrap(),
        [0.04, 0.09, 0.09, 0.025, 0.9],
        1e-12,
    );
    let mut family = vec![compare_scores(&WITHOUT, &WITH); 6];
    judge(&mut family, DEFAULT_MARGIN);
    assert_eq!(json!(family[0])["reason"], "Holm's correction");
    judge(&mut family, 0.1);
    assert_eq!((family[0].verdict, family[0].reason), (Verdict::NoEffect, None));
}

#[test]
fn judge_requires_runs_to_support_the_verdict() {
    let mut effect = compare_scores(&WITHOUT, &WITH);
    for (run_variation, expected) in [
        (RunVariation::Unmeasured, Some(Reason::RunVariation)),
        (RunVariation::from_scores(&[0.30, 0.39, 0.48], &[0.33, 0.42, 0.51]), Some(Reason::RunVariation)),
        (RunVariation::from_scores(&[0.389, 0.390, 0.391], &[0.422, 0.423, 0.424]), None),
        (RunVariation::from_scores(&[0.39; 2], &[0.42; 2]), None),
    ] {
        effect.run_variation = run_variation;
        judge([&mut effect], DEFAULT_MARGIN);
        assert_eq!(effect.reason, expected, "{run_variation:?}");
        assert_eq!(json!(effect)["p_runs"].as_f64(), run_variation.get_p_value());
    }
}

#[test]
fn required_groups_below_ten_groups_is_only_set_for_identical_arms() {
    let [nine, ten] = [9, 10].map(|count| compare_changes(count, |index| [0.1, -0.05][index % 2]));
    assert_eq!((nine.required_groups.is_some(), ten.required_groups.is_some()), (false, true));
    assert_eq!(compare_changes(3, |_| 0.0).required_groups, Some(368));
}

#[test]
fn required_groups_approximates_statsmodels_power_analysis() {
    // The standardised effect is 0.2, for which `TTestPower` gives 198 items.
    let effect = compare_changes(50, |index| 0.02 + 0.1 * 0.98f64.sqrt() * [1.0, -1.0][index % 2]);
    assert_eq!(effect.reason, Some(Reason::WideInterval));
    assert!((198..=208).contains(&effect.required_groups.unwrap()), "{effect:?}");
}

#[test]
fn correct_joint_claims_corrects_largest_p_and_rejects_losses() {
    let (weak, strong, loss) =
        (compare_scores(&WITHOUT, &WITH), compare_binary(100, 30, 0, 1), compare_binary(100, 0, 30, 1));
    assert_eq!(correct_joint_claims(&[vec![&weak, &strong], vec![&strong, &loss]]), [2.0 * weak.p, 1.0]);
}

#[test]
fn average_runs_of_unequal_counts_keeps_identical_arms_identical() {
    let counts = make_outcomes(make_counts(Aggregate::Macro(Measure::F1), PREDICTIONS[0]), |index| index);
    let [without, with] = average_runs(&[&counts; 2], &[&counts; 3]).unwrap();
    assert!(Effect::between(&without, &with, 0).unwrap().identical);
    let [low, high] = [[0.0, 0.5], [1.0, 0.5]].map(|scores| make_scores(&scores));
    assert_eq!(average_runs(&[&low], &[&low, &high]).unwrap()[1], make_scores(&[0.5, 0.5]));
}

#[test]
fn between_rejects_unpaired_or_invalid_arms() {
    let make_arm =
        |id: &str, score| Outcomes { items: vec![Item::independent(id)], values: Values::Scores(vec![score]) };
    assert!(Effect::between(&make_arm("a", 0.5), &make_arm("b", 0.5), 0).is_err());
    assert!(Effect::between(&make_arm("a", 0.5), &make_arm("a", f64::NAN), 0).is_err());
}

/// Returns outcomes of one of four kinds for `levels` from 0 to 4.
fn make_arm_of_kind(kind: usize, levels: &[usize], group_size: usize) -> Outcomes {
    let make_counts = |aggregate| Values::Counts {
        aggregate,
        classes: vec![String::new(); 5],
        counts: levels.iter().zip(0..).map(|(&level, index)| Counts::from_labels(&[4 - index % 2], &[level])).collect(),
    };
    let values = match kind {
        0 => Values::Scores(levels.iter().map(|&level| level as f64 / 4.0).collect()),
        1 => Values::Correct(levels.iter().map(|&level| level > 2).collect()),
        2 => make_counts(Aggregate::Micro(Measure::F1)),
        _ => make_counts(Aggregate::Macro(Measure::F1)),
    };
    make_outcomes(values, |index| index / group_size)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn judge_on_random_outcomes_gives_consistent_p_interval_and_reason(
        pairs in prop::collection::vec((0..5usize, 0..5usize), 1..60),
        (kind, group_size, minimum_level) in (0..4usize, 1..3usize, 0..4usize),
        (fold_count, family_size, margin) in (0..6usize, 1..5usize, prop::option::of(0.01..0.5)),
    ) {
        let (without, with): (Vec<_>, Vec<_>) = pairs.iter().map(|&(a, b)| (a, b.max(minimum_level))).unzip();
        let [without, with] = [without, with].map(|levels| make_arm_of_kind(kind, &levels, group_size));
        let folds: Option<Vec<_>> =
            (fold_count > 3).then(|| (0..pairs.len()).map(|index| index / group_size % fold_count).collect());
        let mut family = vec![Effect::from_outcomes(&without, &with, folds.as_deref()).unwrap(); family_size];
        judge(&mut family, margin);
        let effect @ Effect { p, delta, ci: [low, high], .. } = &family[0];

        prop_assert_eq!(*p < ALPHA, *low > 0.0 || *high < 0.0, "{:?}", effect);
        prop_assert!([low, delta, high].is_sorted(), "{effect:?}");
        prop_assert_eq!(effect.reason.is_some(), effect.verdict == Verdict::Inconclusive);
        let is_within_margin = margin.is_some_and(|margin| -margin < *low && *high < margin);
        let is_justified = match (effect.verdict, effect.reason) {
            (Verdict::Helps, _) => *low > 0.0 && effect.p_holm < ALPHA,
            (Verdict::Hurts, _) => *high < 0.0 && effect.p_holm < ALPHA,
            (Verdict::NoEffect, _) => is_within_margin,
            (_, Some(Reason::TooFewChanges)) => effect.changed_groups < MIN_CHANGED_GROUPS,
            (_, Some(Reason::HolmCorrection)) => *p < ALPHA && effect.p_holm >= ALPHA,
            (_, Some(Reason::WideInterval)) => *p >= ALPHA && !is_within_margin,
            (_, Some(Reason::RunVariation | Reason::ZeroScores) | None) => false,
        };
        prop_assert!(is_justified, "{effect:?}");

        let reversed = Effect::from_outcomes(&with, &without, folds.as_deref()).unwrap();
        assert_near([reversed.p, -reversed.ci[1], -reversed.ci[0]], [*p, *low, *high], 1e-9);
    }
}
