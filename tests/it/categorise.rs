//! `ablate --task categorise`.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, assert_near, get_rows};

const CLASSIFIERS: &str = "--set classifier=svm,knn,nb,rocchio,maxent";

/// Returns a record whose label depends on the antecedent of "It".
fn make_dispute_record(id: usize) -> Value {
    let (label, antecedent) = [("money", [0, 8]), ("sport", [14, 22])][id % 2];
    let text = format!("The bank sued the team. It won {id} times.");
    json!({"id": id.to_string(), "text": text, "label": label, "clusters": [[antecedent, [24, 26]]]})
}

fn make_labelled_record(id: usize, labels: &[&str], split: &str) -> Value {
    json!({"id": id.to_string(), "text": format!("{} {id}.", labels.join(" and ")), "labels": labels, "split": split})
}

#[test]
fn categorise_without_chains_has_zero_delta() {
    let report = TestDirectory::new().run_json(&format!("--task categorize --resolver none {CLASSIFIERS}"));
    assert_eq!(get_rows(&report).len(), 10);
    for row in get_rows(&report) {
        assert_eq!([&row["delta"], &row["changed"], &row["n"]], [&json!(0.0), &json!(0), &json!(30)]);
    }
    assert_eq!(report["controls"][0]["name"], "majority");
}

#[test]
fn categorise_with_discriminating_chains_improves_accuracy() {
    let directory = TestDirectory::new();
    directory.write_records("disputes.jsonl", (0..60).map(make_dispute_record));
    let options = "--set inject=chain-length,pronouns,entities,substitute,rewrite --set metric=accuracy";
    let report = directory
        .run_json(&format!("--task categorise --dataset disputes.jsonl --resolver gold {CLASSIFIERS} {options}"));
    assert_eq!(get_rows(&report).len(), 25);
    for row in get_rows(&report) {
        assert_eq!(
            [&row["without"], &row["with"], &row["verdict"]],
            [&json!(0.5), &json!(1.0), &json!("helps")],
            "{row}"
        );
    }
}

#[test]
fn categorise_multilabel_misses_only_untrained_class() {
    let directory = TestDirectory::new();
    let kinds: [&[&str]; 4] = [&["wheat"], &["ships"], &["wheat", "ships"], &[]];
    let records = (0..44).map(|id| make_labelled_record(id, kinds[id % 4], if id < 40 { "train" } else { "test" }));
    directory.write_records("notes.jsonl", records.chain([make_labelled_record(44, &["gold"], "test")]));
    let command = "--task categorise --dataset notes.jsonl --resolver none --set metric=micro-precision,micro-recall";
    assert_contains(&directory.run(command, 0).stderr, &["no example to train on", "(gold)"]);
    let report = directory.run_json(command);
    assert_near(&get_rows(&report)[0]["without"], 1.0, 0.0);
    assert_near(&get_rows(&report)[1]["without"], 0.8, 0.0);
}

#[test]
fn categorise_keeps_duplicate_texts_in_one_fold() {
    let directory = TestDirectory::new();
    let records = (0..20).map(|id| make_labelled_record(id, &[["wheat", "ships", "Wheat", "ships"][id % 4]], "train"));
    let copies =
        (20..25).map(|id| json!({"id": id.to_string(), "text": "Gold rose.", "label": "gold", "split": "train"}));
    directory.write_records("notes.jsonl", records.chain(copies).chain([make_labelled_record(25, &["tin"], "train")]));
    let report = directory.run_json(&format!(
        "--task categorise --dataset notes.jsonl --resolver none {CLASSIFIERS} --set metric=accuracy"
    ));
    get_rows(&report).iter().for_each(|row| assert_near(&row["without"], 20.0 / 26.0, 1e-12));
}

#[test]
fn categorise_svm_with_many_classes_learns_each_class() {
    let directory = TestDirectory::new();
    let get_class = |id: usize| format!("topic{}x", id % 70);
    directory.write_records(
        "notes.jsonl",
        (0..280).map(|id| make_labelled_record(id, &[&get_class(id)], if id < 210 { "train" } else { "test" })),
    );
    let report = directory.run_json("--task categorise --dataset notes.jsonl --resolver none --set metric=accuracy");
    assert_eq!([&get_rows(&report)[0]["n"], &get_rows(&report)[0]["without"]], [&json!(70), &json!(1.0)]);
}

#[test]
fn categorise_rejects_invalid_dataset_or_settings() {
    let directory = TestDirectory::new();
    directory.write_records("one.jsonl", (0..4).map(|id| make_labelled_record(id, &["wheat"], "train")));
    directory.assert_fails("--task categorise --dataset one.jsonl", 1, &["at least two classes"]);
    directory.assert_fails("--task categorise --set evaluation=test", 1, &["evaluation=cv"]);
    directory.assert_fails("--task categorise --set inject=best", 2, &["is not supported by categorise"]);
}

#[test]
#[ignore = "needs reuters"]
fn categorise_reuters_baseline_reaches_scikit_learn_scores() {
    let report = TestDirectory::new()
        .run_json(&format!("--task categorise --dataset reuters --resolver none {CLASSIFIERS} --set metric=micro-f1"));
    for (row, min_score) in get_rows(&report).iter().zip([0.925, 0.8814, 0.7529, 0.8008, 0.9159]) {
        assert!(row["without"].as_f64().unwrap() >= min_score, "{row}");
    }
}
