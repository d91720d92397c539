//! `gold:ACCURACY`, `placebo:R` and `ablate curve`.

use ablate::corpus::{Dataset, Store};
use ablate::experiment::{CurveSweep, Experiment};
use ablate::inject::Injected;
use ablate::task::{Item, Outcomes, Task, Trial, Values};
use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, assert_near, get_rows, make_story};

const QUICK_CURVE_COMMAND: &str = "curve --task summarise --points 3 --draws 2";

fn get_points(curve: &Value) -> &[Value] {
    curve["points"].as_array().unwrap()
}

#[test]
fn gold_at_full_accuracy_equals_gold_and_placebo_of_none_equals_none() {
    let options = "--set inject=pronouns,longest,rewrite --set rate=30 --set weighting=tf";
    let report =
        TestDirectory::new().run_json(&format!("--task summarise {options} --resolver gold,gold:1,placebo:none"));
    assert_eq!(get_rows(&report).len(), 9);
    for arms in get_rows(&report).chunks(3) {
        ["with", "ci", "p"].iter().for_each(|key| assert_eq!(arms[0][key], arms[1][key]));
        assert_eq!(arms[2]["changed"], 0);
    }
}

#[test]
fn curve_points_reach_requested_accuracy_and_match_single_run() {
    let directory = TestDirectory::new();
    let curve = directory.run_json("curve --task summarise --resolver mars06 --seed 4");
    assert_eq!(get_points(&curve).len(), 11);
    for (step, point) in get_points(&curve).iter().enumerate() {
        assert_near(&point["accuracy"], step as f64 / 10.0, 1e-12);
        assert_near(&point["success"], step as f64 / 10.0, 0.03);
    }
    assert!(get_points(&curve).is_sorted_by_key(|point| point["conll"].as_f64()));
    assert_near(&get_points(&curve)[10]["conll"], 1.0, 1e-12);

    let run = directory
        .run_json("--task summarise --resolver gold:0.7,gold,mars06 --set weighting=tf --set rate=15 --seed 4");
    assert_near(&get_points(&curve)[7]["draws"][0], get_rows(&run)[0]["delta"].as_f64().unwrap(), 1e-12);
    assert_eq!(get_points(&curve)[10]["ci"], get_rows(&run)[1]["ci"]);
    assert_eq!(curve["placed"][0]["ci"], get_rows(&run)[2]["ci"]);
    let score = directory.run_json("score --key sample --resolver mars06");
    assert_eq!(curve["placed"][0]["anchored"], score["pronouns"]["anchored"]);
}

#[test]
fn curve_output_per_setting_is_independent_of_thread_count() {
    let directory = TestDirectory::new();
    for threads in [1, 2] {
        let output = directory
            .run(&format!("{QUICK_CURVE_COMMAND} --set weighting=tf,tfidf --threads {threads} --out {threads}"), 0);
        assert_eq!(output.stdout.matches("How good must the resolver be? ").count(), 2);
        assert_contains(&output.stdout, &["●", "░", "anchored (%)", "CoNLL F1", "A recent", "lead"]);
    }
    for file in ablate::report::Curve::FILE_NAMES {
        assert_eq!(directory.read(&format!("1/{file}")), directory.read(&format!("2/{file}")));
    }
}

#[test]
fn curve_items_csv_under_cross_validation_has_folds() {
    let directory = TestDirectory::new();
    directory.run("curve --task entail --set folds=3 --points 2 --draws 2 --resolver none --out out", 0);
    assert!(directory.read("out/items.csv").lines().next().unwrap().ends_with(",fold"));
    let output = directory.run("compare out/items.csv", 0);
    assert_contains(&output.stdout, &["(Nadeau and Bengio, 2003), with Holm's correction"]);
}

#[test]
fn curve_svg_escapes_title() {
    let directory = TestDirectory::new();
    directory.write("a.toml", "task = 'summarise'\ntitle = \"<script>x</script> & \\u001b[2J\"");
    directory.run("curve --task a.toml --points 2 --draws 2 --resolver none --out out", 0);
    let svg = directory.read("out/curve.svg");
    assert_contains(&svg, &["&lt;script&gt;x&lt;/script&gt; &amp;"]);
    assert!(!svg.contains(['\x1b']) && !svg.contains("NaN"));
}

#[test]
fn curve_without_gold_gain_reports_no_break_even() {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..400).map(make_story));
    let curve =
        directory.run_json(&format!("{QUICK_CURVE_COMMAND} --dataset stories.jsonl --set rate=100 --resolver none"));
    assert_eq!([&curve["break_even"], &curve["break_even_ci"]], [&Value::Null; 2]);
    assert_contains(curve["curves"][0]["conclusion"].as_str().unwrap(), &["Even gold does not help"]);
}

/// Scores 0.4 above the baseline if the pronoun is resolved to Maria and 0.6 below it otherwise, so it breaks even at
/// 60% accuracy.
struct BreakEvenTask;

impl Task for BreakEvenTask {
    fn name(&self) -> &str {
        "wager"
    }

    fn metrics(&self) -> &[&'static str] {
        &["score"]
    }

    fn run(&self, trial: &Trial, arm: &[Injected]) -> ablate::Result<Vec<Outcomes>> {
        let list_counted_tokens = |injected: &Injected| {
            let mut counted_tokens = Vec::new();
            injected.count_named_terms(
                ablate::inject::WHOLE_TEXT,
                |tokens, terms| terms.extend(tokens),
                |token, _| counted_tokens.push(token),
            );
            counted_tokens
        };
        let is_correct = |injected: &Injected| {
            list_counted_tokens(injected).iter().filter(|&&token| injected.document().lower(token) == "maria").count()
                > 1
        };
        let is_baseline =
            arm.iter().all(|injected| list_counted_tokens(injected).len() == injected.document().tokens.len());
        let scores =
            arm.iter().map(|injected| if is_baseline { 0.6 } else { f64::from(is_correct(injected)) }).collect();
        let items = trial.documents.iter().map(|document| Item::independent(&document.id)).collect();
        Ok(vec![Outcomes { items, values: Values::Scores(scores) }])
    }
}

#[test]
fn curve_recovers_known_break_even_within_interval() {
    let directory = TestDirectory::new();
    let record = |id: usize| {
        let text = format!("Maria thanked the queen. She left. {id}");
        json!({"id": id, "text": text, "clusters": [[[0, 5], [25, 28]]]})
    };
    directory.write_records("wagers.jsonl", (0..200).map(record));
    let dataset: Dataset =
        Store::from_env().unwrap().load(directory.get_path("wagers.jsonl").to_str().unwrap()).unwrap();
    let curve = Experiment::new("wager")
        .curve_with(&BreakEvenTask, dataset, Vec::new(), CurveSweep { points: 5, draws: 3 })
        .unwrap();
    let break_even = curve.series[0].break_even.unwrap();
    assert!((break_even.accuracy - 0.6).abs() < 0.01 && (break_even.anchored - 0.6).abs() < 0.01, "{break_even:?}");
    assert!((0.5..0.59).contains(&break_even.ci[0]) && (0.61..0.7).contains(&break_even.ci[1]), "{break_even:?}");
    assert_contains(&curve.to_text(false), &["breaks even at 60% accuracy"]);
}

#[test]
fn curve_rejects_invalid_options_with_reason() {
    let directory = TestDirectory::new();
    for arm in ["gold:70", "gold:-0.1", "gold:nan", "gold:"] {
        directory.assert_fails(&format!("--task summarise --resolver {arm}"), 2, &["from 0 to 1", "gold:0.7"]);
    }
    directory.assert_fails("--task summarise --resolver placebo:mars", 2, &["unknown resolver `mars`", "placebo:R"]);
    directory.assert_fails("curve --task all", 2, &["one task"]);
    directory.assert_fails("curve --task summarise --draws 1", 2, &["--draws from 2 to 100"]);
    directory.write_records("bare.jsonl", [json!({"id": "a", "text": "It rained.", "summary": "Rain."})]);
    directory.assert_fails("curve --task summarise --dataset bare.jsonl", 1, &["no document has gold `clusters`"]);
}

#[test]
#[ignore = "needs gum"]
fn curve_on_gum_reaches_requested_accuracy() {
    let curve = TestDirectory::new().run_json("curve --task summarise --dataset gum --resolver none --draws 2");
    get_points(&curve)
        .iter()
        .for_each(|point| assert_near(&point["success"], point["accuracy"].as_f64().unwrap(), 0.01));
}

#[test]
fn conclusion_excludes_placebo_arms() {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..12).map(make_story));
    let command = "--task summarise --dataset stories.jsonl --set rate=30 --set weighting=tf --set inject=pronouns";
    let report = directory.run(&format!("{command} --resolver gold,placebo:gold"), 0).stdout;
    assert_contains(&report, &["Yes: resolution helped by 100.00"]);
}
