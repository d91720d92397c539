//! `ablate score`.

use ablate::corpus::Store;
use ablate::study::Scoring;
use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, assert_near};

/// Returns a CoNLL document of the space-separated `words`. Coreference brackets follow a word after a colon.
fn build_conll(name: &str, words: &str) -> String {
    let line =
        |word: &str| format!("{}\n", if word.contains(':') { word.replace(':', "\t") } else { format!("{word}\t-") });
    format!("#begin document ({name}); part 000\n{}\n#end document\n", words.split(' ').map(line).collect::<String>())
}

const KEY: &str = "The:(1 old king:1) said that he:(1) would go home today";

fn write_key() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("key.conll", build_conll("tale", KEY));
    directory
}

#[test]
fn score_matches_published_example() {
    let directory = TestDirectory::new();
    directory.write("key.conll", build_conll("d", "a:(1) b:(1) c:(1) d:(2) e:(2) f:(2) g:(2) h i"));
    directory.write("response.conll", build_conll("d", "a:(1) b:(1) c:(2) d:(2) e f:(3) g:(3) h:(3) i:(3)"));
    let scores = directory.run_json("score --key key.conll --response response.conll");
    for (metric, f1) in [("muc", 0.4), ("bcub", 0.45), ("ceafm", 0.53), ("ceafe", 0.52), ("blanc", 0.37), ("lea", 0.28)]
    {
        assert_near(&scores[metric]["f1"], f1, 0.005);
    }
    assert_contains(
        &directory.run("score --key key.conll --response response.conll", 0).stdout,
        &["45.82", "at least 10"],
    );
}

#[test]
fn score_aligns_different_whitespace_and_supports_head_matching() {
    let directory = write_key();
    let text = "The  old\nking said that he would go hometoday";
    directory.write_records("r.jsonl", [json!({"id": "tale", "text": text, "clusters": [[[9, 13], [24, 26]]]})]);
    let exact = directory.run_json("score --key key.conll --response r.jsonl");
    assert_eq!((&exact["mentions"]["f1"], &exact["muc"]["f1"]), (&json!(0.5), &json!(0.0)));
    assert_eq!(exact["pronouns"], json!({"n": 1, "success": 1.0, "anchored": 1.0, "precision": 1.0}));
    assert_eq!(directory.run_json("score --key key.conll --response r.jsonl --matching head")["conll"], 1.0);
}

#[test]
fn score_alignment_error_reports_position() {
    let directory = write_key();
    for (response, phrases) in [
        (build_conll("tale", &KEY.replace(" that", "")), &["`tale`", "word 5", "that he would", "`he would go"][..]),
        (build_conll("tale", &KEY.replace("go home today", "home today again")), &["word 8"]),
        (build_conll("tale", &KEY.replace("king", "queen")), &["word 3", "queen"]),
        (build_conll("tale", &KEY.replace(" today", "")), &["word 10", "has ended"]),
        (build_conll("tale", KEY) + &build_conll("extra", KEY), &["`extra` is not in the key"]),
        (build_conll("one", KEY) + &build_conll("two", KEY), &["`tale` is missing from the response"]),
    ] {
        directory.write("r.conll", response);
        directory.assert_fails("score --key key.conll --response r.conll", 1, phrases);
    }
    directory.write("r.conll", build_conll("tale", &KEY.replace("home", "away")));
    assert_contains(&directory.run("score --key key.conll --response r.conll", 0).stderr, &["`away` for `home`"]);
    directory.write("bare.txt", "He left.");
    directory.assert_fails("score --key bare.txt --resolver recent", 1, &["no chains"]);
}

#[test]
fn score_of_resolver_equals_score_of_its_output_file() {
    let directory = TestDirectory::new();
    let direct = directory.run_json("score --key sample --resolver recent");
    for format in ["jsonl", "conllu", "conll"] {
        directory.write(
            &format!("r.{format}"),
            directory.run(&format!("resolve sample --resolver recent --to {format}"), 0).stdout,
        );
        let written = directory.run_json(&format!("score --key sample --response r.{format}"));
        ["pronouns", "conll", "lea"].iter().for_each(|key| assert_eq!(written[key], direct[key], "{format}"));
        for (metric, interval) in written["ci"].as_object().unwrap() {
            assert_eq!(interval, &direct["ci"][metric], "{format}: {metric}");
        }
        // Rewriting needs full trees, which only a run with a resolver has.
        let parsed = directory.run_json(&format!("score --key sample --resolver file:r.{format}"));
        ["rewriting", "ci"].iter().for_each(|key| assert_eq!(parsed[key], direct[key], "{format}"));
    }
}

#[test]
fn score_tests_each_system_against_first() {
    let directory = TestDirectory::new();
    let scores = directory.run_json("score --key sample --resolver recent,recent,gold --threads 3");
    let [same, gold] = [0, 1].map(|other| &scores["others"][other]["differences"]["conll"]);
    assert_eq!(*same, json!({"delta": 0.0, "ci": [0.0, 0.0], "p": 1.0, "p_holm": 1.0}));
    assert_near(&gold["delta"], 1.0 - scores["conll"].as_f64().unwrap(), 1e-12);
    assert!(gold["p_holm"].as_f64().unwrap() < 0.01);
    assert_eq!(directory.run_json("score --key sample --resolver recent,recent,gold --threads 1"), scores);
}

#[test]
#[ignore = "needs ABLATE_MIRROR"]
fn score_matches_reference_scorer_test_cases() {
    let store = Store::from_env().unwrap();
    let directory = store.get_dataset_directory("conll-scorer-tests").unwrap();
    let load = |name: String| store.load(directory.join("test/DataFiles").join(name).to_str().unwrap()).unwrap();
    let expected = std::fs::read_to_string(directory.join("expected.tsv")).unwrap();
    assert_eq!(expected.lines().count(), 181);
    for row in expected.lines().skip(1) {
        let cells: Vec<&str> = row.split('\t').collect();
        let scoring = Scoring { responses: vec![load(format!("{}.response", cells[0]))], ..Scoring::default() };
        let scores: Value =
            serde_json::from_str(&scoring.run(load(format!("{}.key", &cells[0][..4]))).unwrap().to_json()).unwrap();
        for (part, expected) in ["recall", "precision", "f1"].into_iter().zip(&cells[2..]) {
            assert_near(&scores[cells[1]][part], expected.parse().unwrap(), 1e-6);
        }
    }
}

#[test]
#[ignore = "needs ABLATE_MIRROR"]
fn score_excludes_training_documents_for_all_systems() {
    let directory = TestDirectory::new();
    let scores = directory.run_json("score --key ontogum --resolver recent,mars-tuned");
    assert_eq!((&scores["documents"], &scores["left_out"]), (&json!(60), &json!(177)));
    directory.assert_fails("score --key ontogum:train --resolver mars-tuned", 1, &["trained on every document"]);
}

#[test]
fn score_latex_table_matches_json() {
    let directory = TestDirectory::new();
    directory.run("--task summarise --resolver none --out table", 0);
    directory.assert_fails("score --key sample --resolver none,gold --names Ours", 2, &["each of the 2"]);
    directory.run("score --key sample --resolver none,gold --names none,Ours --out table --force", 0);
    assert!(!directory.get_path("table/items.csv").exists(), "all files of the earlier result must be removed");
    // Gold against itself scores 100 in all thirteen columns, and differs significantly from `none` in each tested one.
    let perfect = format!("Ours{} & {{*}}100.0 (100.0 to 100.0){}", " & 100.0".repeat(9), " & {*}100.0".repeat(3));
    crate::support::assert_contains(
        &directory.read("table/report.tex"),
        &[&perfect, "MUC R & P & F1 & B3 R", "none & 0.0"],
    );
    let result: serde_json::Value = directory.read("table/result.json").parse().unwrap();
    assert_eq!(result["others"][0]["conll"], 1.0);
}
