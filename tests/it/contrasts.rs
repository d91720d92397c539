//! Contrasts, `--baseline`, `--names` and several datasets.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, assert_near, get_rows, make_story};

const RUN: &str = "--task summarise --dataset stories.jsonl --set rate=33 --set weighting=tf";

/// Returns a story whose first sentence is the gold extract, with or without resolution.
fn make_lead_story(id: usize) -> Value {
    let sentences = [&format!("Farmers sold fresh milk in town {id}."), "Anna left.", "Rain fell."];
    json!({"id": format!("lead{id}"), "sentences": sentences, "extract": [0], "clusters": []})
}

fn write_datasets() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..12).map(make_story).chain((0..2).map(make_lead_story)));
    directory.write_records("more.jsonl", (20..31).map(make_story));
    directory
}

fn list_values<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

#[test]
fn default_contrasts_use_first_metric_and_match_items_csv() {
    let directory = write_datasets();
    let report = directory.run_json(&format!("{RUN} --resolver gold,placebo:gold --set metric=f1,recall --out out"));
    assert_eq!(list_values(&report["contrasts"], "baseline"), ["placebo:gold", "lead", "random"]);
    assert_eq!(list_values(&report["contrasts"], "metric"), ["f1"; 3]);

    let mut scores: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for line in csv::Reader::from_path(directory.get_path("out/items.csv")).unwrap().records().map(Result::unwrap) {
        if &line[2] == "f1" {
            scores.entry(line[1].to_owned()).or_default().push(line[6].parse().unwrap());
        }
    }
    let compute_mean = |name: &Value| scores[name.as_str().unwrap()].iter().sum::<f64>() / 14.0;
    for contrast in report["contrasts"].as_array().unwrap() {
        assert_near(&contrast["without"], compute_mean(&contrast["baseline"]), 1e-12);
        assert_near(&contrast["with"], compute_mean(&contrast["resolver"]), 1e-12);
    }
    // scipy.stats.t.interval(0.95, 13, 2 / 14, sem([1] * 2 + [0] * 12))
    assert_near(&report["controls"][0]["score"], 2.0 / 14.0, 1e-12);
    assert_near(&report["controls"][0]["ci"][1], 0.352526, 1e-5);

    assert_contains(&directory.read("out/report.html"), &["<h2>Contrasts</h2>", "against lead"]);
    assert_contains(&directory.read("out/report.md"), &["| lead | 14.29 | 100.00 |"]);
    assert_contains(
        &directory.read("out/report.tex"),
        &["lead & 14.29 & 100.00 &", "(Student, 1908)", "\\label{tab:summarise-"],
    );
}

#[test]
fn baseline_names_resolver_control_or_setting() {
    let directory = write_datasets();
    for (options, resolver, baseline, baseline_score) in [
        ("--resolver none,gold --names Plain,Oracle --baseline Oracle", "Plain", "Oracle", 1.0),
        ("--resolver none --baseline gold", "none", "gold", 1.0),
        ("--resolver gold --baseline none", "gold", "none", 2.0 / 14.0),
        ("--resolver gold --baseline lead", "gold", "lead", 2.0 / 14.0),
        ("--resolver gold --set inject=longest --baseline inject=PRONOUNS", "gold", "inject=pronouns", 1.0),
    ] {
        let report = directory.run_json(&format!("{RUN} {options}"));
        assert_eq!(list_values(&report["contrasts"], "resolver"), [resolver], "{options}");
        assert_eq!(list_values(&report["contrasts"], "baseline"), [baseline], "{options}");
        assert_near(&report["contrasts"][0]["without"], baseline_score, 1e-12);
    }
}

#[test]
fn invalid_baseline_names_or_score_options_are_usage_errors() {
    let directory = write_datasets();
    for (options, phrase) in [
        ("--baseline leed", "lead"),
        ("--baseline gold", "needs another resolver"),
        ("--baseline rate=33", "needs another value"),
        ("--baseline rat=33", "unknown setting"),
        ("--names A,B", "one name for each"),
        ("--names lead", "name of a control"),
        ("--direction minimize", "applies to a `cmd:` task"),
        ("--repeats 3", "applies to a `cmd:` task"),
    ] {
        directory.assert_fails(&format!("{RUN} --resolver gold {options}"), 2, &[phrase]);
    }
    directory.assert_fails(
        &format!("curve {RUN} --resolver none --baseline lead"),
        2,
        &["--baseline is not supported"],
    );
    directory.assert_fails(&format!("curve {RUN} --dataset more.jsonl"), 2, &["one dataset"]);
}

#[test]
fn baseline_setting_with_different_items_is_rejected() {
    let directory = TestDirectory::new();
    let make_record = |(id, split)| json!({"id": id, "split": split, "passages": [format!("{id} won."), "Rain fell."], "queries": [{"text": id, "relevant": [0]}]});
    directory.write_records("in.jsonl", [("Anna", "train"), ("Maria", "test")].map(make_record));
    let command = "--task retrieve --dataset in.jsonl --resolver none --set queries=train --baseline queries=test";
    directory.assert_fails(command, 2, &["queries=train", "queries=test", "items differ"]);
}

#[test]
fn multiple_datasets_share_holm_correction_and_latex_table() {
    let directory = write_datasets();
    directory.write("bare/a.txt", "It rained.");
    let options = "--resolver gold --names Oracle --dataset more.jsonl --dataset bare --dataset more.jsonl";
    let report = directory.run_json(&format!("{RUN} {options} --out out"));
    assert_eq!(list_values(&report["comparisons"], "dataset"), ["stories.jsonl", "more.jsonl"]);
    assert_eq!(list_values(&report["skipped"], "dataset"), ["bare"]);
    let single_dataset_report = directory.run_json(&format!("{RUN} --resolver gold"));
    assert_eq!(get_rows(&report)[0]["p"], get_rows(&single_dataset_report)[0]["p"]);
    let smallest = get_rows(&report).iter().map(|row| row["p"].as_f64().unwrap()).fold(1.0, f64::min);
    assert!(get_rows(&report).iter().any(|row| row["p_holm"] == 2.0 * smallest));

    let latex = directory.read("out/report.tex");
    assert_eq!((latex.matches("\\begin{tabular}").count(), latex.matches("\\label{").count()), (1, 1));
    assert_contains(&latex, &["\nstories.jsonl & ", "\nmore.jsonl & ", "Oracle", "(Student, 1908)"]);
    assert_contains(&directory.read("out/report.txt"), &["Resolution helped on stories.jsonl", "Not run: bare ("]);
    assert_contains(&directory.read("out/2-more-jsonl/report.txt"), &["summarise on more.jsonl"]);

    let repeated = directory.run(&format!("{RUN} --resolver gold --dataset stories.jsonl"), 0);
    assert_contains(&repeated.stdout, &["corrected over all 1 row.", "Resolution helped on stories.jsonl ("]);

    let task_file = "task = 'all'\ndataset = ['stories.jsonl', 'more.jsonl']\nresolver = 'gold'\nnames = 'Oracle'\n\
                     baseline = 'lead'\n[set]\nrate = 33\nweighting = 'tf'";
    directory.write("all.toml", task_file);
    let report = directory.run_json("--task all.toml --out all");
    assert_contains(
        &directory.read("all/report.txt"),
        &["helped summarise on stories.jsonl and more.jsonl", "Against lead, "],
    );
    assert_eq!(
        get_rows(&report)[0]["setting"],
        "task=summarise dataset=stories.jsonl weighting=tf rate=33 inject=pronouns"
    );
    assert_eq!([&report["contrasts"][0]["resolver"], &report["contrasts"][0]["baseline"]], ["Oracle", "lead"]);
}

#[test]
fn later_result_removes_generated_files_of_earlier_datasets() {
    let directory = write_datasets();
    directory.write_records("other.jsonl", (40..43).map(make_story));
    let has_result = |name: &str| directory.get_path(&format!("out/{name}/result.json")).exists();
    directory.run(&format!("{RUN} --resolver gold --out out/separate"), 0);
    directory.run(&format!("{RUN} --resolver gold --dataset more.jsonl --out out"), 0);
    directory.write("out/2-more-jsonl/report.tex", "edited");

    directory.run(&format!("{RUN} --resolver gold --dataset other.jsonl --out out"), 0);
    assert_eq!(["1-stories-jsonl", "2-more-jsonl", "2-other-jsonl"].map(has_result), [true, false, true]);
    assert_eq!(directory.read("out/2-more-jsonl/report.tex"), "edited");

    directory.run(&format!("{RUN} --resolver gold --out out"), 0);
    assert_eq!(["1-stories-jsonl", "2-other-jsonl", "separate"].map(has_result), [false, false, true]);
}
