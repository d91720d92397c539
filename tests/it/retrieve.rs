//! `ablate --task retrieve`.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, assert_near, get_rows};

const EVERY_INJECTION: &str = "--set inject=pronouns,chain-length,substitute,entities,rewrite";

/// Returns a record with two passages about buying a boat. Only the chain identifies the one about Maria.
fn make_pronoun_record(id: usize) -> Value {
    let last_passage = format!("She bought a boat{}", ".".repeat(id + 1));
    let passages = ["Maria waved and talked all day long.", "He bought a boat.", &last_passage];
    json!({"id": id, "passages": passages, "clusters": [[[0, 5], [57, 60]]],
           "queries": [{"text": "Which boat was bought by Maria?", "relevant": [2]}]})
}

#[test]
fn retrieve_with_gold_chains_improves_pronoun_corpus() {
    let directory = TestDirectory::new();
    directory.write_records("boats.jsonl", (0..12).map(make_pronoun_record));
    let report = directory.run_json(
        "--task retrieve --dataset boats.jsonl --resolver gold --set scope=document --set metric=hit@1 \
         --set inject=rewrite,pronouns,substitute,entities",
    );
    assert_eq!(get_rows(&report).len(), 4);
    for row in get_rows(&report) {
        assert_eq!([&row["without"], &row["with"], &row["verdict"]], [&json!(0.0), &json!(1.0), &json!("helps")]);
    }
}

#[test]
fn retrieve_has_zero_delta_without_chains_at_any_thread_count() {
    let directory = TestDirectory::new();
    let command = format!("--task retrieve --resolver none,gold {EVERY_INJECTION} --set metric=ndcg@10");
    let report = directory.run_json(&format!("{command} --threads 1"));
    assert_eq!(report, directory.run_json(&format!("{command} --threads 3")));
    for row in get_rows(&report) {
        assert_eq!(row["changed"] == 0 && row["delta"] == 0.0, row["resolver"] == "none", "{row}");
        assert_eq!(json!([row["n"], row["groups"], row["test"]]), json!([90, 30, "cluster-jackknife"]));
    }
}

/// Returns the reciprocal rank of the second passage for `query`: without resolution, and then in each control.
fn compute_reciprocal_ranks(query: &str) -> Value {
    let directory = TestDirectory::new();
    let passages = ["Otters swim. Herons wade.", "Beavers build long dams."];
    let record = json!({"title": "Rivers", "passages": passages, "queries": [{"text": query, "relevant": [1]}]});
    directory.write_records("a.jsonl", [record]);
    let report = directory.run_json("--task retrieve --dataset a.jsonl --resolver none --set metric=mrr");
    json!([get_rows(&report)[0]["without"], report["controls"][0]["score"], report["controls"][1]["score"]])
}

#[test]
fn retrieve_controls_add_context_and_break_ties_by_position() {
    assert_eq!(compute_reciprocal_ranks("river"), json!([0.0, 0.5, 0.0]));
    assert_eq!(compute_reciprocal_ranks("heron"), json!([0.0, 0.0, 0.5]));
    assert_eq!(compute_reciprocal_ranks("otter"), json!([0.0, 0.0, 0.0]));
}

#[test]
fn retrieve_ignores_search_syntax_and_scores_empty_query_zero() {
    assert_eq!(compute_reciprocal_ranks("NOT -beavers AND terms:[a TO *} \"dam~2 (+^\\"), json!([1.0, 1.0, 1.0]));
    for query in ["", "*", "Who is it?"] {
        assert_eq!(compute_reciprocal_ranks(query), json!([0.0, 0.0, 0.0]));
    }
}

#[test]
fn retrieve_skips_and_reports_query_without_relevant_passage() {
    let directory = TestDirectory::new();
    let unanswerable =
        json!({"id": "open", "passages": ["Rain fell.", ""], "queries": [{"text": "Why?", "relevant": []}]});
    directory.write_records("some.jsonl", [make_pronoun_record(0), unanswerable.clone()]);
    assert_contains(&directory.run("--task retrieve --dataset some.jsonl", 0).stderr, &["1 of 2 queries (open#0)"]);
    assert_eq!(get_rows(&directory.run_json("--task retrieve --dataset some.jsonl"))[0]["n"], 1);
    directory.write_records("none.jsonl", [unanswerable]);
    directory.assert_fails("--task retrieve --dataset none.jsonl", 1, &["`queries` with a `relevant` passage"]);
    directory.assert_fails("--task retrieve --set queries=dev", 1, &["queries=dev", "`split`"]);
    directory.assert_fails("--task retrieve --set inject=best", 2, &["is not supported by retrieve"]);
}

#[test]
fn retrieve_query_with_several_relevant_documents_is_one_item() {
    let directory = TestDirectory::new();
    let query = |text: &str| json!({"id": text, "text": text, "relevant": [0]});
    directory.write_records(
        "a.jsonl",
        [
            json!({"passages": ["Otters swim."], "queries": [query("otters")]}),
            json!({"passages": ["Otters eat fish."], "queries": [query("fish"), query("otters")]}),
            json!({"passages": ["Weasels hunt."], "queries": [query("otters")]}),
            json!({"passages": ["Herons wade."], "queries": [query("herons")]}),
        ],
    );
    let report = directory.run_json(
        "--task retrieve --dataset a.jsonl --resolver none --set metric=mrr,recall@5 --set scope=collection,document",
    );
    for (row, expected) in get_rows(&report).iter().zip([1.0, 8.0 / 9.0, 1.0, 8.0 / 9.0]) {
        assert_near(&row["without"], expected, 1e-12);
        assert_eq!([&row["n"], &row["groups"]], [3, 2]);
    }
}

#[test]
fn retrieve_indexes_documents_without_queries() {
    let directory = TestDirectory::new();
    let queried_record = json!({"passages": ["Otters eat fish."], "queries": [{"text": "otters", "relevant": [0]}]});
    directory.write_records("a.jsonl", [queried_record, json!({"text": "Otters, otters!"})]);
    let report = directory
        .run_json("--task retrieve --dataset a.jsonl --resolver none --set metric=mrr --set scope=collection,document");
    assert_eq!([&get_rows(&report)[0]["without"], &get_rows(&report)[1]["without"]], [0.5, 1.0]);
}

#[test]
fn retrieve_derives_queries_from_summaries() {
    let directory = TestDirectory::new();
    let sentences = ["Maria arrived.", "Rain fell.", "Night came.", "She slept."];
    directory.write_records(
        "a.jsonl",
        [json!({"sentences": sentences, "summary": "Maria travels.", "clusters": [[[0, 5], [38, 41]]]})],
    );
    let report = directory.run_json("--task retrieve --dataset a.jsonl --resolver gold");
    let row = &get_rows(&report)[0];
    assert_eq!(json!([row["metric"], row["without"], row["with"]]), json!(["map", 0.5, 1.0]));
}

#[test]
fn retrieve_task_file_runs_on_sample() {
    let directory = TestDirectory::new();
    directory.write("study.toml", include_str!("../../tasks/retrieve.toml"));
    assert_eq!(get_rows(&directory.run_json("--task study.toml --dataset sample")).len(), 6);
}

#[test]
#[ignore = "needs fairytaleqa"]
fn retrieve_baseline_matches_bm25s() {
    let report = TestDirectory::new().run_json("--task retrieve --dataset fairytaleqa:test --resolver none");
    assert!(get_rows(&report)[0]["without"].as_f64() >= Some(0.685));
    for (row, expected) in get_rows(&report).iter().zip([0.6890, 0.8206, 0.7265]) {
        assert_near(&row["without"], expected, 0.01);
        assert_near(&row["n"], 1007.0, 0.0);
    }
}

#[test]
fn retrieve_directory_reads_queries_from_csv() {
    let directory = TestDirectory::new();
    directory.write("docs/boats.txt", "Maria waved.\n\nShe bought a\nred boat.\n\nThe boat sank.");
    directory.write("docs/sub/trains.txt", "Trains run late.");
    directory.assert_fails("--task retrieve --dataset docs", 1, &["queries.csv", "query,document,answer"]);
    let rows = "Buy?;boats.txt;A red boat\r\nBuy?;boats;sank\r\nLate?;sub\\trains.txt;\r\n";
    directory.write("docs/Queries.csv", format!("\u{feff}Query;Document;Answer\r\n{rows}"));
    let output = directory.run("data export docs --to gold", 0);
    let records: Vec<serde_json::Value> = output.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(records[0]["passages"], json!(["Maria waved.", "She bought a\nred boat.", "The boat sank."]));
    assert_eq!(records[0]["queries"], json!([{"text": "Buy?", "relevant": [1, 2]}]));
    assert_eq!(records[1]["queries"], json!([{"text": "Late?", "relevant": [0]}]));
    assert!(output.stderr.contains("2 queries, for 4 passages of 2 documents. 1 row(s) have no `answer`"));
    let mut runs = [0, 1].map(|_| directory.run_json("--task retrieve --dataset docs --out docs/run"));
    runs.iter_mut().for_each(|run| run["notes"] = json!(null));
    assert_eq!(runs[0], runs[1], "the output directory must not be read as input");

    for (row, cause) in [
        ("Who?,Trains.txt,", "no document `Trains.txt`, but there is `sub/trains`"),
        ("Who?,boats,she waved", "`boats` does not contain the answer"),
    ] {
        directory.write("docs/Queries.csv", format!("query,document,answer\n{row}"));
        directory.assert_fails("--task retrieve --dataset docs", 1, &["Queries.csv:2", cause]);
    }
    directory.write("docs/Queries.csv", "sql,author\nselect 1,me");
    assert!(directory.run("data export docs", 0).stderr.contains("found no header row"));
}
