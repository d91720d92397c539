//! Resolution of Russian reviews through the command line.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, get_rows};

const REVIEW: &str = "Купил вчера, он отличный. Батаерея слабая, её хватает на день.";

fn resolve_to_json(directory: &TestDirectory, arguments: &str) -> Value {
    serde_json::from_str(&directory.run(&format!("resolve --lang ru --to jsonl {arguments}"), 0).stdout).unwrap()
}

#[test]
fn russian_explain_sorts_candidates_by_score() {
    let directory = TestDirectory::new();
    directory.write("review.txt", REVIEW);
    let line = resolve_to_json(&directory, "review.txt --explain");
    assert_eq!(line["clusters"], json!([[[26, 34], [43, 45]]]));
    assert_eq!(line["explanations"][0]["unnamed"], "*");
    let candidates = line["explanations"][1]["candidates"].as_array().unwrap();
    let scores: Vec<f64> = candidates.iter().map(|candidate| candidate["score"].as_f64().unwrap()).collect();
    assert!(scores.is_sorted_by(|previous, next| previous >= next) && (scores.iter().sum::<f64>() - 1.0).abs() < 0.01);
    assert_contains(&directory.run("resolve review.txt --lang ru --explain", 0).stdout, &["the product (*)", "NULL"]);
}

#[test]
fn readers_decode_windows_1251() {
    let directory = TestDirectory::new();
    let files = [
        ("old.txt", REVIEW.to_owned()),
        ("old.csv", format!("id,text\nа,\"{REVIEW}\"\n")),
        ("old.jsonl", format!("{}\n", json!({"text": REVIEW}))),
    ];
    for (name, content) in files {
        directory.write(name, encoding_rs::WINDOWS_1251.encode(&content).0);
        directory.assert_fails(&format!("resolve {name} --lang ru"), 1, &[name, "--encoding windows-1251"]);
        assert_eq!(resolve_to_json(&directory, &format!("{name} --encoding cp1251"))["text"], REVIEW);
    }
    directory.write("new.txt", REVIEW);
    assert_eq!(resolve_to_json(&directory, "new.txt --encoding windows-1251")["text"], REVIEW);
    directory.assert_fails("resolve old.txt --encoding klingon", 2, &["unknown encoding", "koi8-r"]);
    directory.assert_fails("resolve old.txt --encoding utf-8", 1, &["old.txt:1", "not UTF-8"]);
}

#[test]
fn trained_term_dictionary_enables_product_antecedent() {
    let directory = TestDirectory::new();
    let texts = ["Эта гостиница у моря. Номер чистый.", "Данная гостиница дорогая, но номер большой, и номер тихий."];
    directory.write_records("hotels.jsonl", texts.map(|text| json!({"text": text})));
    directory.run("train ru-terms --dataset hotels.jsonl", 0);
    assert!(directory.read("ru-terms.txt").contains("\nгостиница\nномер\n"));
    directory.write("review.txt", "Мне она очень понравилась.");
    let get_unnamed_antecedent = |options| {
        resolve_to_json(&directory, &format!("review.txt --explain --resolver russian:method=svm{options}"))["explanations"][0]["unnamed"].clone()
    };
    assert_eq!([get_unnamed_antecedent(""), get_unnamed_antecedent(":terms=ru-terms.txt")], [Value::Null, json!("*")]);
}

#[test]
fn russian_model_trains_on_custom_chains_and_excludes_training_text() {
    let directory = TestDirectory::new();
    let record =
        |id| json!({"text": format!("Камера лучше батареи. Она стоит {id} рублей."), "clusters": [[[0, 6], [22, 25]]]});
    directory.write_records("mine.jsonl", (0..30).map(record));
    directory.run("train russian --dataset mine.jsonl --epochs 40 --out mine.bin", 0);
    directory.write_records("new.jsonl", [record(99)]);
    let line = resolve_to_json(&directory, "new.jsonl --explain --resolver russian:model=mine.bin");
    assert_eq!(line["explanations"][0]["candidates"][0]["span"][0], 0);
    let scored = directory.run("score --key mine.jsonl --lang ru --resolver russian:model=mine.bin", 0);
    assert_contains(&(scored.stdout + &scored.stderr), &["27 document(s)"]);
}

#[test]
fn russian_resolver_improves_retrieval() {
    let directory = TestDirectory::new();
    let passages = ["Мария Орлова приехала в город.", "Дождь затопил долину.", "Она подписала договор."];
    let queries = json!([{"text": "Где договор Марии Орловой?", "relevant": [2]}]);
    directory.write_records("stories.jsonl", [json!({"passages": passages, "queries": queries})]);
    let report =
        directory.run_json("--task retrieve --lang ru --dataset stories.jsonl --set inject=rewrite --set metric=mrr");
    assert_eq!(["without", "with"].map(|arm| get_rows(&report)[0][arm].as_f64()), [Some(0.5), Some(1.0)]);
}

#[test]
fn russian_invalid_input_or_options_report_cause() {
    let directory = TestDirectory::new();
    directory.write("review.txt", REVIEW);
    directory.write("english.txt", "I bought it yesterday, and it works.");
    directory.write("empty.txt", "# nothing\n");
    directory.assert_fails("resolve english.txt --lang ru", 1, &["not Russian", "--lang en"]);
    let build_command = |options| format!("resolve review.txt --lang ru --resolver russian:{options}");
    directory.assert_fails(&build_command("svm"), 2, &["unknown option", "method="]);
    directory.assert_fails(&build_command("point=z"), 2, &["A, B, C"]);
    directory.assert_fails(&build_command("method=lexicographic:point=c"), 2, &["no operating points"]);
    directory.assert_fails(&build_command("terms=empty.txt"), 1, &["empty.txt", "no terms"]);
    directory.assert_fails("train ru-lexicon --dataset none.dic", 1, &["apt install hunspell-ru"]);
}
