use std::sync::Arc;

use super::*;
use crate::stats::{Reason, Verdict};
use crate::task::Item;

const ITEM_COUNT: usize = 40;

/// Returns scores with this `mean`. Those with different `period`s, which divide the item count, vary independently.
fn make_outcomes(mean: f64, period: usize) -> Outcomes {
    let score = |index: usize| mean + if (index / period).is_multiple_of(2) { 0.05 } else { -0.05 };
    let items = (0..ITEM_COUNT).map(|index| Item::independent(index.to_string())).collect();
    Outcomes { items, values: Values::Scores((0..ITEM_COUNT).map(score).collect()) }
}

/// One setting of the resolver `fast`: its score, and the name and score of each baseline. No resolution scores 0.5.
type SettingScores<'a> = (f64, &'a [(&'a str, f64)]);

fn make_report(cases: &[SettingScores], direction: Direction) -> Report {
    let mut report = Report { direction, ..Report::new("retrieve", "data", String::new()) };
    let without = Arc::new(make_outcomes(0.5, 1));
    for (&(score, baselines), index) in cases.iter().zip(1..) {
        let (setting, with) = (Label::from_iter([("rate", index)]), make_outcomes(score, 2));
        for &(name, score) in baselines {
            let baseline_kind = match name {
                "placebo:fast" => BaselineKind::Placebo,
                "title" | "lead" => BaselineKind::Control,
                _ => BaselineKind::Requested,
            };
            report.contrasts.push(Contrast {
                setting: setting.clone(),
                resolver: "fast".into(),
                metric: "mrr".into(),
                baseline: name.into(),
                baseline_kind,
                effect: Effect::from_outcomes(&make_outcomes(score, 4), &with, None).unwrap(),
                repeats: None,
            });
        }
        let effect = Effect::from_outcomes(&without, &with, None).unwrap();
        report.comparisons.push(Comparison::new(setting, "fast", "mrr", effect, Arc::clone(&without), with));
    }
    assign_verdicts(report, Some(0.01))
}

fn assign_verdicts(mut report: Report, margin: Option<f64>) -> Report {
    assign_report_verdicts(std::slice::from_mut(&mut report), margin);
    report
}

#[test]
fn conclusion_with_one_setting_reports_placebo_and_controls() {
    let cases: [(&[(&str, f64)], &str); 7] = [
        (&[], ""),
        (&[("placebo:fast", 0.55), ("title", 0.5)], ", and more than wrong links or the title control do"),
        (&[("placebo:fast", 0.5), ("title", 0.7)], ", but the title control does better"),
        (&[("title", 0.7), ("lead", 0.8)], ", but the lead and title controls do better"),
        (&[("placebo:fast", 0.59), ("title", 0.5)], ", but not clearly more than wrong links do"),
        (&[("placebo:fast", 0.7)], ", but wrong links do better"),
        (
            &[("placebo:fast", 0.6), ("title", 0.7)],
            ", but the title control does better, and wrong links are not clearly worse",
        ),
    ];
    for (baselines, clause) in cases {
        let actual = make_report(&[(0.6, baselines)], Direction::Maximize).conclusion();
        assert_eq!(actual, format!("Yes: resolution helped by 10.00 points{clause}."));
    }
}

#[test]
fn conclusion_with_several_settings_counts_only_settings_that_help() {
    let title: &[_] = &[("title", 0.65)];
    for (scores, expected) in [
        (
            [0.7, 0.6],
            "2 of 2 comparisons, by up to 20.00 points (rate=1), and more than the title control does in 1 of 2.",
        ),
        ([0.65, 0.6], "(rate=1), but the title control does better in 1 of 2."),
        ([0.5, 0.7], "1 of 2 comparisons, by 20.00 points (rate=2), and more than the title control does."),
    ] {
        let actual = make_report(&scores.map(|score| (score, title)), Direction::Maximize).conclusion();
        assert!(actual.starts_with("Yes: ") && actual.ends_with(expected), "{actual}");
    }
}

#[test]
fn conclusion_with_gain_on_second_metric_names_metric_of_contrasts() {
    let mut report = make_report(&[(0.5, &[("title", 0.7)]), (0.6, &[])], Direction::Maximize);
    report.comparisons[1].metric = "map".into();
    assert!(report.conclusion().ends_with(", but on mrr the title control does better."), "{}", report.conclusion());
}

#[test]
fn conclusion_with_gain_on_second_metric_names_inconclusive_contrasts() {
    let mut report = make_report(&[(0.5, &[("title", 0.51)]), (0.6, &[])], Direction::Maximize);
    report.comparisons[1].metric = "map".into();
    report.comparisons[1].setting = report.comparisons[0].setting.clone();
    let actual = report.conclusion();
    assert!(actual.ends_with(", but on mrr not clearly more than the title control does."), "{actual}");
}

#[test]
fn conclusion_wording_matches_score_direction() {
    let conclude = |direction| make_report(&[(0.4, &[("placebo:fast", 0.5)])], direction).conclusion();
    assert_eq!(conclude(Direction::Maximize), "No: resolution hurt by 10.00 points.");
    assert_eq!(conclude(Direction::Minimize), "Yes: resolution helped by 10.00 points, and more than wrong links do.");
    assert_eq!(
        conclude(Direction::Unstated),
        "Yes: with resolution the score is lower by 10.00 points. Against placebo:fast, fast is lower by 10.00 points."
    );
}

#[test]
fn report_with_reference_arm_omits_resolution_wording_in_all_formats() {
    let report = Report { reference_arm: Some("a.csv".into()), ..make_report(&[(0.6, &[])], Direction::Unstated) };
    assert_eq!(report.conclusion(), "Yes: fast is higher than a.csv by 10.00 points.");
    let html = report.to_html();
    for text in
        [&report.to_text(false), &report.to_markdown(), &report.to_latex(), html.split_once("<body>").unwrap().1]
    {
        assert!(["resol", "help", "hurt"].iter().all(|word| !text.contains(word)), "{text}");
    }
}

#[test]
fn requested_baseline_gets_second_sentence_and_no_joint_test() {
    let report = make_report(&[(0.6, &[("mars06", 0.7)])], Direction::Maximize);
    assert_eq!(
        report.conclusion(),
        "Yes: resolution helped by 10.00 points. Against mars06, fast is worse by 10.00 points."
    );
    assert_eq!(report.joint_tests, []);
}

#[test]
fn joint_test_takes_largest_p_and_corrects_across_settings() {
    let report = make_report(
        &[(0.6, &[("title", 0.56), ("lead", 0.5)]), (0.6, &[("title", 0.7), ("lead", 0.5)])],
        Direction::Maximize,
    );
    let [first, second] = &report.joint_tests[..] else { panic!("{:?}", report.joint_tests) };
    assert_eq!((first.p_holm, first.better_than_every_baseline), (2.0 * report.contrasts[0].effect.p, true));
    assert_eq!((second.p_holm, second.better_than_every_baseline), (1.0, false));
    let without_contrasts = make_report(&[(0.6, &[]), (0.6, &[])], Direction::Maximize);
    assert_eq!(report.comparisons[0].effect, without_contrasts.comparisons[0].effect);
}

#[test]
fn verdict_text_names_margin_reason_and_required_documents() {
    let negligible = assign_verdicts(make_report(&[(0.6, &[])], Direction::Maximize), Some(0.2));
    assert!(negligible.conclusion().ends_with("which is real but within the margin of ±20 points."));
    assert!(negligible.to_text(false).contains("helps (within the margin ±20)"));

    let wide = make_report(&[(0.51, &[])], Direction::Maximize);
    let text = wide.to_text(false);
    assert!(text.contains("inconclusive (too wide an interval; needs ~430 documents)"), "{text}");
    assert!(wide.conclusion().ends_with("on 40 documents; about 430 documents would tell."));

    let corrected = make_report(&[(0.525, &[]), (0.5, &[])], Direction::Maximize);
    assert!(corrected.conclusion().contains("(rate=1) is significant alone, but not after Holm's correction"));
}

#[test]
fn zero_baseline_and_controls_withhold_every_verdict() {
    let mut report = make_report(&[(0.6, &[("title", 0.1)])], Direction::Maximize);
    report.comparisons[0].effect.without = 0.0;
    for (score, expected) in [(0.0, Verdict::Inconclusive), (0.1, Verdict::Helps)] {
        let (name, metric, outcomes) = ("title".into(), "mrr".into(), make_outcomes(0.1, 1));
        report.controls = vec![ControlScore { name, setting: Label::default(), metric, score, ci: None, outcomes }];
        report = assign_verdicts(report, Some(0.01));
        assert_eq!([report.comparisons[0].effect.verdict, report.contrasts[0].effect.verdict], [expected; 2]);
        assert_eq!(report.comparisons[0].effect.reason, (score == 0.0).then_some(Reason::ZeroScores));
        assert_eq!(
            report.conclusion().starts_with("Cannot tell: the baseline and every control score 0"),
            score == 0.0
        );
    }
}

#[test]
fn terminal_with_many_contrasts_shows_best_setting_only() {
    let baselines: &[_] = &[("title", 0.5), ("lead", 0.5)];
    let report = make_report(&[0.6, 0.7, 0.8, 0.6, 0.6].map(|score| (score, baselines)), Direction::Maximize);
    let text = report.to_text(false);
    let title_rows: Vec<&str> = text.lines().filter(|line| line.split_whitespace().nth(1) == Some("title")).collect();
    assert!(matches!(title_rows[..], [row] if row.starts_with('3')), "{text}");
    assert_eq!(report.to_markdown().matches("| title |").count(), 5);
}
