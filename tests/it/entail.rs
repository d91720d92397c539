//! `ablate --task entail`.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_near, get_rows};

/// Returns a record with two hypotheses about its last sentence. The antecedent of "She" determines which is entailed.
fn make_pronoun_record(id: usize) -> Value {
    let premise = format!("She bought {id} farms.");
    let pair =
        |name, index| json!({"text": premise, "hypothesis": format!("{name} bought farms."), "label": id % 2 == index});
    let antecedent = [[0, 5], [10, 15]][id % 2];
    json!({"id": id.to_string(), "text": format!("Maria met Susan. She smiled. {premise}"),
           "clusters": [[antecedent, [17, 20], [29, 32]]], "pairs": [pair("Maria", 0), pair("Susan", 1)]})
}

#[test]
fn entail_without_chains_has_zero_delta() {
    let report = TestDirectory::new().run_json("--task entail --resolver none --set kernel=gaussian,linear");
    assert_eq!(get_rows(&report).len(), 2);
    for row in get_rows(&report) {
        assert_eq!([&row["delta"], &row["n"], &row["groups"]], [&json!(0.0), &json!(120), &json!(30)]);
    }
    assert_eq!(report["controls"][0]["name"], "overlap");
}

#[test]
fn entail_with_discriminating_chains_improves_accuracy() {
    let directory = TestDirectory::new();
    directory.write_records("meetings.jsonl", (2..32).map(make_pronoun_record));
    let options = "--set inject=substitute,rewrite --set kernel=gaussian,linear";
    let report = directory.run_json(&format!("--task entail --dataset meetings.jsonl --resolver gold {options}"));
    assert_eq!(get_rows(&report).len(), 4);
    for row in get_rows(&report) {
        assert_eq!([&row["without"], &row["with"], &row["verdict"]], [&json!(0.5), &json!(1.0), &json!("helps")]);
    }
    assert_near(&report["controls"][0]["score"], 0.5, 0.0);
}

#[test]
fn entail_rejects_invalid_pairs_or_injection() {
    let directory = TestDirectory::new();
    let pair = |id, hypothesis| json!({"id": id, "text": format!("It rained in {id}."), "hypothesis": hypothesis, "label": "YES"});
    directory.write_records("empty.jsonl", [pair("May", "It rained."), pair("June", "")]);
    directory.assert_fails("--task entail --dataset empty.jsonl", 1, &["hypothesis"]);
    directory.write_records("yes.jsonl", [pair("May", "It rained."), pair("June", "It was wet.")]);
    directory.assert_fails("--task entail --dataset yes.jsonl", 1, &["label NO"]);
    directory.assert_fails("--task entail --set inject=chain-length", 2, &["substitute or rewrite"]);
}

#[test]
#[ignore = "needs rte"]
fn entail_rte3_baseline_reaches_lexical_accuracy() {
    let report = TestDirectory::new().run_json("--task entail --dataset rte3 --resolver none --set evaluation=test");
    assert!(get_rows(&report)[0]["without"].as_f64().unwrap() >= 0.65, "{report}");
}
