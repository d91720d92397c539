//! `ablate --task summarise`.

use serde_json::json;

use crate::support::{TestDirectory, assert_contains, assert_near, get_rows, make_story};

const GRID_COMMAND: &str = "--task summarise --set inject=pronouns,longest,best --set metric=f1,precision";

#[test]
fn summarise_default_run_prints_demonstration_and_conclusion() {
    let output = TestDirectory::new().run("--task summarize", 0);
    assert_contains(
        &output.stdout,
        &["a demonstration", "95% interval", "lead", "random", "third-person pronouns", "changed"],
    );
    assert!(output.stdout.lines().last().unwrap().starts_with("Did it help? "));
    assert!(!output.stdout.contains('\x1b'));
    assert_contains(&output.stderr, &["demonstration", "ablate --task summarise --dataset gum"]);
}

#[test]
fn summarise_without_chains_has_zero_delta() {
    let report = TestDirectory::new().run_json(&format!("{GRID_COMMAND} --resolver none"));
    assert_eq!(get_rows(&report).len(), 24);
    for row in get_rows(&report) {
        assert_eq!([&row["delta"], &row["changed"], &row["p"]], [&json!(0.0), &json!(0), &json!(1.0)]);
        assert_eq!(row["verdict"], "inconclusive");
    }
}

#[test]
fn summarise_output_is_independent_of_thread_count() {
    let directory = TestDirectory::new();
    let resolver = ablate::resolve::DEFAULT;
    for threads in [1, 2] {
        directory.run(&format!("{GRID_COMMAND} --resolver {resolver},gold --threads {threads} --out {threads}"), 0);
    }
    for file in ablate::report::Report::list_file_names() {
        assert_eq!(directory.read(&format!("1/{file}")), directory.read(&format!("2/{file}")));
    }
}

#[test]
fn arm_result_is_independent_of_other_arms_and_analysis_depth() {
    let directory = TestDirectory::new();
    let single_arm = directory.run_json("--task summarise --resolver gold --set inject=best");
    let multiple_arms = directory
        .run_json(&format!("--task summarise --resolver {},gold --set inject=pronouns,best", ablate::resolve::DEFAULT));
    for row in get_rows(&single_arm) {
        let same = get_rows(&multiple_arms)
            .iter()
            .find(|other| other["setting"] == row["setting"] && other["resolver"] == "gold");
        ["without", "with", "ci", "p"].iter().for_each(|key| assert_eq!(row[key], same.unwrap()[key]));
    }
    assert_eq!(single_arm["resolvers"][0], multiple_arms["resolvers"][1]);
}

#[test]
fn seed_changes_only_random_control() {
    let directory = TestDirectory::new();
    let [first, second] =
        [1, 2].map(|seed| directory.run_json(&format!("--task summarise --resolver none --set rate=15 --seed {seed}")));
    assert_eq!((&first["comparisons"], &first["controls"][0]), (&second["comparisons"], &second["controls"][0]));
    assert_eq!([&first["controls"][1]["name"], &first["controls"][1]["setting"]], ["random", "rate=15"]);
    assert_ne!(first["controls"][1], second["controls"][1]);
    assert_ne!(first["signature"], second["signature"]);
}

#[test]
fn summarise_with_gold_chains_improves_pronoun_corpus() {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..12).map(make_story));
    let command = "--task summarise --dataset stories.jsonl --resolver gold --set weighting=tf --set rate=30";
    let report = directory.run_json(&format!("{command} --set metric=f1,rouge1"));
    let [f1, rouge] = get_rows(&report) else { panic!("{report}") };
    assert_eq!(
        [&f1["setting"], &f1["verdict"], &f1["test"]],
        ["weighting=tf rate=30 inject=pronouns", "helps", "paired-t"]
    );
    assert_eq!([&f1["without"], &f1["with"]], [0.0, 1.0]);
    assert_near(&rouge["with"], 0.6, 1e-12);
    assert_contains(
        &directory.run(command, 0).stdout,
        &["12 third-person pronouns; resolved: 12 by gold.", "12/12", "Yes: resolution helped by 100.00"],
    );
}

#[test]
fn gold_chains_affect_only_gold_arm() {
    let directory = TestDirectory::new();
    let misleading = (0..12).map(make_story).map(|mut record| {
        record["clusters"] = json!([[[0, 5], [15, 24]]]);
        record
    });
    directory.write_records("right.jsonl", (0..12).map(make_story));
    directory.write_records("wrong.jsonl", misleading);
    let run = |file, options| {
        directory.run_json(&format!("--task summarise --dataset {file}.jsonl {options}"))["comparisons"].take()
    };
    assert_eq!(run("right", ""), run("wrong", ""));
    assert_ne!(run("right", "--resolver gold"), run("wrong", "--resolver gold"));
}

#[test]
fn summarise_skips_and_reports_unscorable_documents() {
    let directory = TestDirectory::new();
    let invalid_records =
        [json!({"id": "blank", "text": " ", "summary": "Nothing."}), json!({"id": "bare", "text": "No reference."})];
    directory.write_records("some.jsonl", (0..3).map(make_story).chain(invalid_records.clone()));
    let output = directory.run("--task summarise --dataset some.jsonl --set metric=rougeL", 0);
    assert_contains(&output.stderr, &["1 of 5 documents (blank)", "1 of 4 documents (bare)"]);
    assert_contains(&output.stdout, &["3 documents"]);

    directory.write_records("blank.jsonl", [invalid_records[0].clone()]);
    directory.assert_fails("--task summarise --dataset blank.jsonl", 1, &["blank.jsonl", "no document has any text"]);
    directory.write_records("bare.jsonl", [invalid_records[1].clone()]);
    directory.assert_fails("--task summarise --dataset bare.jsonl", 1, &["`extract`", "`summary`"]);
    directory.assert_fails("--task summarise --set rate=20", 1, &["`extract` for rate=20"]);
}

#[test]
fn summarise_single_document_has_scores_but_no_verdict() {
    let directory = TestDirectory::new();
    directory.write_records("one.jsonl", [make_story(0)]);
    let command = "--task summarise --dataset one.jsonl --resolver gold";
    for row in get_rows(&directory.run_json(command)) {
        assert_eq!([&row["delta"], &row["p"], &row["ci"]], [&json!(1.0), &json!(1.0), &json!([-1.0, 1.0])]);
    }
    let output = directory.run(command, 0);
    assert_contains(&output.stdout, &["Cannot tell: ", "too few changes, in 1 of 1 document"]);
    assert_contains(&output.stderr, &["tfidf is the same as tf"]);
}

#[test]
fn summarise_without_pronouns_or_extracts_reports_it_and_uses_rouge() {
    let directory = TestDirectory::new();
    let record =
        |id| json!({"id": format!("{id}"), "text": "Prices rose. Wages fell sharply.", "summary": "Wages fell."});
    directory.write_records("plain.jsonl", (0..12).map(record));
    let command = "--task summarise --dataset plain.jsonl";
    assert_contains(
        &directory.run(command, 0).stdout,
        &["rouge2", "\n0 third-person pronouns", "there are no pronouns"],
    );
    directory.assert_fails(&format!("{command} --resolver gold"), 1, &["gold `clusters`"]);
}
