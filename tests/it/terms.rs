//! `ablate --task terms`.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, assert_near, get_rows};

const EVERY_INJECTION: &str = "--set inject=pronouns,chain-length,substitute,entities,rewrite";

/// Returns a record that names the otter once and the river twice, so that "otter" ranks first only if its pronouns are
/// resolved.
fn make_pronoun_record(id: usize) -> Value {
    let text = format!("The otter swam in the river. It dived. It ate. It slept by the river{}", ".".repeat(id + 1));
    json!({"id": id, "text": text, "terms": ["Otters"], "clusters": [[[0, 9], [29, 31], [39, 41], [47, 49]]]})
}

#[test]
fn terms_with_gold_chains_improves_under_every_injection() {
    let directory = TestDirectory::new();
    directory.write_records("otters.jsonl", (0..12).map(make_pronoun_record));
    let report = directory
        .run_json(&format!("--task terms --dataset otters.jsonl --resolver gold --set top=1 {EVERY_INJECTION}"));
    assert_eq!(get_rows(&report).len(), 5);
    for row in get_rows(&report) {
        assert_eq!([&row["without"], &row["with"], &row["verdict"]], [&json!(0.0), &json!(1.0), &json!("helps")]);
    }
}

#[test]
fn terms_has_zero_delta_without_chains_at_any_thread_count() {
    let directory = TestDirectory::new();
    let command = format!("--task terms --resolver none,gold {EVERY_INJECTION} --set ranking=keyphrase,frequency");
    let report = directory.run_json(&format!("{command} --threads 1"));
    assert_eq!(report, directory.run_json(&format!("{command} --threads 3")));
    for row in get_rows(&report) {
        assert_eq!(row["changed"] == 0 && row["delta"] == 0.0, row["resolver"] == "none", "{row}");
        assert!(row["without"].as_f64() > report["controls"][1]["score"].as_f64());
    }
}

#[test]
fn terms_match_by_stem_and_absent_gold_lowers_recall() {
    let directory = TestDirectory::new();
    let terms = ["Real-Time System", "real-time systems", "sensor", "control theory", "robotics"];
    directory.write_records(
        "a.jsonl",
        [json!({"text": "The real-time systems read a sensor in a factory.", "terms": terms})],
    );
    let report = directory.run_json("--task terms --dataset a.jsonl --resolver none --set metric=precision,recall,f1");
    for (row, expected) in get_rows(&report).iter().zip([2.0 / 3.0, 2.0 / 4.0, 4.0 / 7.0]) {
        assert_near(&row["without"], expected, 1e-12);
    }
}

#[test]
fn terms_domain_gold_is_scored_per_document_or_domain() {
    let directory = TestDirectory::new();
    let record = |text| json!({"text": text, "domain": "wind", "terms": ["rotor", "blade", "gearbox"]});
    directory.write_records("wind.jsonl", ["The rotor turned.", "A blade broke."].map(record));
    let report = directory
        .run_json("--task terms --dataset wind.jsonl --resolver none --set metric=recall --set unit=document,domain");
    let actual: Vec<_> = get_rows(&report).iter().map(|row| json!([row["n"], row["without"]])).collect();
    assert_eq!(actual, [json!([2, 1.0]), json!([1, 2.0 / 3.0])]);
}

#[test]
fn terms_reports_unscorable_documents_and_invalid_settings() {
    let directory = TestDirectory::new();
    let invalid_records =
        [json!({"id": "blank", "text": " ", "terms": ["x"]}), json!({"id": "bare", "text": "Rain fell."})];
    directory.write_records(
        "odd.jsonl",
        invalid_records.iter().cloned().chain([make_pronoun_record(0), json!({"text": "Go!", "terms": ["?"]})]),
    );
    assert_contains(&directory.run("--task terms --dataset odd.jsonl", 0).stderr, &["(blank)", "(bare)"]);
    directory.write_records("bare.jsonl", invalid_records);
    directory.assert_fails("--task terms --dataset bare.jsonl", 1, &["no document has `terms`"]);
    directory.assert_fails("--task terms --set unit=domain", 1, &["`domain`"]);
    directory.assert_fails("--task terms --set inject=longest", 2, &["is not supported by terms", "sentences"]);
}

#[test]
fn terms_task_file_runs_on_sample() {
    let directory = TestDirectory::new();
    directory.write("study.toml", include_str!("../../tasks/study1-terms.toml"));
    assert_eq!(get_rows(&directory.run_json("--task study.toml --dataset sample")).len(), 6);
}

#[test]
#[ignore = "needs inspec and duc2001-keyphrases"]
fn terms_baseline_reaches_python_scores() {
    for (dataset, min_score) in [("inspec:test", 0.36), ("duc2001-keyphrases", 0.26)] {
        let report = TestDirectory::new().run_json(&format!("--task terms --dataset {dataset} --resolver none"));
        assert!(get_rows(&report)[0]["without"].as_f64() >= Some(min_score), "{report}");
    }
}
