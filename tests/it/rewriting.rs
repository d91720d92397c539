//! `resolve --to rewritten`, and the setting `min-confidence`.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains};

fn parse_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn rewritten_record_keeps_its_keys_and_passages_and_gains_edits() {
    let directory = TestDirectory::new();
    directory.write_records(
        "a.jsonl",
        [json!({"_id": "x", "Title": "T", "passages": ["😀 Anna Holt is a vet.", "She lives in Leeds."]})],
    );
    let mut record = parse_json(&directory.run("resolve a.jsonl --to rewritten", 0).stdout);
    assert!(record["edits"][0]["confidence"].take().as_f64().unwrap() > 0.5);
    let expected = json!({
        "_id": "x", "Title": "T", "passages": ["😀 Anna Holt is a vet.", "Anna Holt lives in Leeds."],
        "text": "😀 Anna Holt is a vet.\n\nAnna Holt lives in Leeds.",
        "edits": [{"start": 23, "end": 26, "replacement": "Anna Holt", "confidence": null}],
    });
    assert_eq!(record, expected);
}

#[test]
fn rewritten_markdown_and_html_change_only_prose() {
    let directory = TestDirectory::new();
    let markdown = "# Staff\n\n[Anna Holt](she.html) is a vet. She wrote `she.py`.\n\n    she = 1\n";
    let html = "<p class='she'><b>Anna Holt</b> is a vet. She wrote <code>she</code>.</p><script>she()</script>";
    for (name, text) in [("a.md", markdown), ("a.html", html)] {
        directory.write(name, text);
        let output = directory.run(&format!("resolve {name} --to rewritten --min-confidence 0"), 0);
        assert_eq!(output.stdout, text.replace("She wrote", "Anna Holt wrote"));
    }
}

#[test]
fn external_confidences_decide_which_pronouns_are_replaced() {
    let directory = TestDirectory::new();
    directory.write("a.txt", "Anna Holt is a vet. She lives in Leeds.");
    let rewrite_with = |confidences: Value| {
        directory.write_records(
            "c.jsonl",
            [json!({"id": "a", "clusters": [[[0, 9], [20, 23]]], "confidences": confidences})],
        );
        directory
            .build_command()
            .args(["resolve", "a.txt", "--to", "rewritten", "--resolver", "file:c.jsonl"])
            .output()
            .unwrap()
    };
    for (confidences, is_replaced) in
        [(json!([[null, 0.99]]), true), (json!([[null, 0.05]]), false), (Value::Null, true)]
    {
        assert_eq!(rewrite_with(confidences).stdout.ends_with(b"Holt lives in Leeds."), is_replaced);
    }
    assert_contains(&String::from_utf8_lossy(&rewrite_with(json!([[0.5]])).stderr), &["one value for each mention"]);
}

#[test]
fn known_names_give_the_resolver_a_gender_and_the_rewriter_a_form() {
    let directory = TestDirectory::new();
    directory.write("a.txt", "Paul thanked Zorv. She smiled.");
    directory.write("names.csv", "Name;Gender;Preferred\nZorv;she/her;Dr Zorv\n");
    let output = directory.run("resolve a.txt --to rewritten --known-names names.csv --min-confidence 0", 0);
    assert_eq!(output.stdout, "Paul thanked Zorv. Dr Zorv smiled.");
    directory.write("names.csv", "name,gender\nZorv,tall\n");
    assert_contains(&directory.run("resolve a.txt --known-names names.csv", 1).stderr, &["names.csv:2", "`tall`"]);
}

#[test]
fn confidence_filter_is_off_for_all_arms_unless_all_have_confidences() {
    let directory = TestDirectory::new();
    let run_retrieval = |arguments: &str| {
        parse_json(&directory.run(&format!("--task retrieve --set metric=mrr --json {arguments}"), 0).stdout)
    };
    let by_threshold = run_retrieval("--resolver fast --set min-confidence=0,1");
    let [unfiltered, unchanged] = [0, 1].map(|row| &by_threshold["comparisons"][row]);
    assert!(unfiltered["changed"] != 0 && unchanged["changed"] == 0);
    let mixed = run_retrieval("--resolver fast,gold");
    assert_eq!(mixed["comparisons"][0]["with"], unfiltered["with"]);
    assert_contains(&mixed["notes"].to_string(), &["min-confidence=0"]);
    assert_ne!(run_retrieval("--resolver fast")["comparisons"][0]["with"], unfiltered["with"]);
}
