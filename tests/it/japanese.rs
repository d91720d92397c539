//! Japanese text through `resolve`, the tasks, training and the study.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, get_rows};

const TEXT: &str =
    "この記事は入門向けです。太郎は新しい自動車を買った。その車は黄色い。本書は富士山とその歴史を紹介する。";

#[test]
fn missing_or_corrupt_dictionary_error_names_package() {
    let directory = TestDirectory::new();
    directory.write("a.txt", TEXT);
    directory.write("damaged/sys.dic", "not a dictionary");
    for dictionary_path in ["nowhere", "damaged"] {
        let mut command = directory.build_command();
        let failed =
            command.env("ABLATE_JUMANDIC", dictionary_path).args(["resolve", "a.txt", "--lang", "ja"]).assert().code(1);
        assert_contains(
            &String::from_utf8_lossy(&failed.get_output().stderr),
            &[dictionary_path, "apt install mecab-jumandic-utf8"],
        );
    }
}

#[test]
#[ignore = "needs mecab-jumandic-utf8"]
fn bridging_link_is_listed_separately_and_not_substituted() {
    let directory = TestDirectory::new();
    directory.write("a.txt", TEXT);
    let resolve = |options: &str| directory.run(&format!("resolve a.txt --lang ja {options}"), 0).stdout;
    let expected =
        ["[自動車]1", "[その車]1", "\"その歴史\" bridges to \"富士山\"", "\"この記事\" points outside the text"];
    assert_contains(&resolve(""), &expected);
    let line: Value = serde_json::from_str(&resolve("--to jsonl")).unwrap();
    assert_eq!(line["clusters"], json!([[[18, 21], [26, 29]]]));
    assert_eq!((&line["bridges"], &line["exophora"]), (&json!([[[41, 45], [37, 40]]]), &json!([[0, 4]])));
    assert_eq!(resolve("--to rewritten"), TEXT.replace("その車", "自動車"));
    assert_contains(&resolve("--explain"), &["\"その歴史\" -> \"富士山\" (indirect)"]);
}

/// Returns a record whose second passage refers to `noun` only through an anaphor.
fn make_story(noun: &str) -> Value {
    let sentences =
        [format!("父は{noun}を買った。"), "この商品は壊れやすい。".to_owned(), "今日は雨が降った。".to_owned()];
    let end = 2 + noun.chars().count();
    json!({"id": noun, "sentences": sentences, "summary": format!("父が{noun}を買う"), "terms": [noun],
           "clusters": [[[2, end], [end + 6, end + 10]]], "queries": [{"text": format!("壊れる{noun}"), "relevant": [1]}]})
}

const NOUNS: [&str; 12] = ["時計", "電話", "机", "椅子", "財布", "眼鏡", "傘", "鞄", "帽子", "靴", "皿", "鏡"];

#[test]
#[ignore = "needs mecab-jumandic-utf8"]
fn japanese_tasks_compare_dictionary_forms() {
    let directory = TestDirectory::new();
    directory.write_records("own.jsonl", NOUNS.map(make_story));
    let run = |options: &str| directory.run_json(&format!("--lang ja --dataset own.jsonl --resolver gold {options}"));
    for row in get_rows(&run("--task retrieve --set metric=mrr --set inject=rewrite,pronouns,substitute")) {
        assert_eq!((&row["with"], &row["verdict"]), (&json!(1.0), &json!("helps")), "{row}");
    }
    // 父 は X を 買う against 父 が X を 買う
    let report = run("--task summarise --set metric=rouge1");
    assert!((report["controls"][0]["score"].as_f64().unwrap() - 0.8).abs() < 1e-9, "{}", report["controls"]);
    assert!(report["signature"].as_str().unwrap().contains("|lang:ja|"));
    assert_eq!(get_rows(&run("--task terms --set metric=recall"))[0]["without"], 1.0);
}

#[test]
#[ignore = "needs mecab-jumandic-utf8"]
fn japanese_train_and_study_accept_custom_dataset() {
    let directory = TestDirectory::new();
    directory.write_records("own.jsonl", NOUNS.map(make_story));
    directory.run("train japanese --dataset own.jsonl --out own.bin", 0);
    directory.write("a.txt", "父は鍋を買った。この商品は壊れやすい。");
    assert_contains(&directory.run("resolve a.txt --lang ja --resolver own.bin", 0).stdout, &["[鍋]1", "[この商品]1"]);
    directory.assert_fails("score --key own.jsonl --lang ja --resolver own.bin", 1, &["trained on every document"]);
    let study = directory.run_json("study japanese --dataset own.jsonl");
    let selection =
        |system| &study["rows"].as_array().unwrap().iter().find(|row| row["system"] == system).unwrap()["value"];
    assert_eq!((selection("nearest"), selection("separate")), (&json!(0.0), &json!(1.0)));
}

#[test]
#[ignore = "needs mecab-jumandic-utf8"]
fn japanese_terms_match_surface_form_and_rewrite_keeps_modifiers() {
    let directory = TestDirectory::new();
    directory.write("terms.jsonl", r#"{"text": "私は自然言語処理を学ぶ。", "terms": ["自然言語処理"]}"#);
    assert_eq!(
        get_rows(&directory.run_json("--task terms --dataset terms.jsonl --lang ja --set metric=recall"))[0]["without"],
        1.0
    );
    directory.write("car.txt", "太郎は車を買った。その赤い車は速い。");
    assert!(directory.run("resolve car.txt --lang ja --to rewritten", 0).stdout.contains("赤い車"));
}
