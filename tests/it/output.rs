//! `--out`.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::support::{TestDirectory, assert_contains, assert_near, get_rows, make_story};

const BASE_COMMAND: &str = "--task summarise --resolver none --out results";

#[test]
fn items_csv_reproduces_reported_statistics() {
    let directory = TestDirectory::new();
    let report = directory.run_json("--task summarise --resolver gold --set inject=longest --out results");
    assert_eq!(report, directory.read("results/result.json").parse::<serde_json::Value>().unwrap());
    let mut reader = csv::Reader::from_path(directory.get_path("results/items.csv")).unwrap();
    assert_eq!(reader.headers().unwrap(), vec!["setting", "resolver", "metric", "item", "group", "without", "with"]);
    let items: Vec<(String, String, String, String, String, f64, f64)> =
        reader.deserialize().map(Result::unwrap).collect();
    for row in get_rows(&report) {
        let differences: Vec<f64> =
            items.iter().filter(|item| row["setting"] == item.0).map(|item| item.6 - item.5).collect();
        let n = differences.len() as f64;
        let mean = differences.iter().sum::<f64>() / n;
        let variance = differences.iter().map(|difference| (difference - mean).powi(2)).sum::<f64>() / (n - 1.0);
        let tail = StudentsT::new(0.0, 1.0, n - 1.0).unwrap().sf(mean.abs() / (variance / n).sqrt());
        assert_near(&row["n"], n, 0.0);
        assert_near(&row["delta"], mean, 1e-12);
        assert_near(&row["p"], 2.0 * tail, 1e-12);
    }
}

#[test]
fn out_replaces_generated_files_and_keeps_user_files() {
    let directory = TestDirectory::new();
    directory.write("results/notes.txt", "mine");
    directory.run(BASE_COMMAND, 0);
    directory.run(&format!("{BASE_COMMAND} --seed 7"), 0);
    assert_contains(&directory.read("results/result.json"), &["seed:7"]);
    assert_eq!(directory.read("results/notes.txt"), "mine");
}

#[test]
fn out_refuses_to_overwrite_user_or_edited_files() {
    let directory = TestDirectory::new();
    directory.write("results/items.csv", "my labels");
    directory.assert_fails(BASE_COMMAND, 1, &["items.csv", "did not write"]);
    assert_eq!(directory.read("results/items.csv"), "my labels");
    assert!(!directory.get_path("results/result.json").exists());

    let directory = TestDirectory::new();
    directory.run(BASE_COMMAND, 0);
    directory.write("results/report.txt", "my comments");
    directory.assert_fails(BASE_COMMAND, 1, &["report.txt"]);
    assert_eq!(directory.read("results/report.txt"), "my comments");
}

#[test]
fn ids_are_escaped_in_csv_and_terminal_output() {
    let directory = TestDirectory::new();
    let mut formula = make_story(0);
    formula["id"] = "=SUM(1,2)".into();
    directory.write_records("odd.jsonl", [formula, serde_json::json!({"id": "\x1b[2J", "text": "No reference."})]);
    let output = directory.run(&format!("{BASE_COMMAND} --dataset odd.jsonl"), 0);
    assert_contains(&directory.read("results/items.csv"), &[",\"'=SUM(1,2)\","]);
    assert_contains(&output.stderr, &["\\u{1b}[2J"]);
}
