//! Pathological input, as crawlers and faulty converters produce it. A quadratic algorithm would time out on it.

use serde_json::{Value, json};

use crate::support::TestDirectory;

/// Returns the record that `resolve` prints for `text`.
fn resolve_text(text: &str, options: &str) -> Value {
    let directory = TestDirectory::new();
    directory.write("a.txt", text);
    directory.run(&format!("resolve a.txt --to jsonl {options}"), 0).stdout.parse().unwrap()
}

fn count_mentions(record: &Value) -> usize {
    record["clusters"].as_array().unwrap().iter().map(|chain| chain.as_array().unwrap().len()).sum()
}

#[test]
fn resolve_links_100000_consecutive_pronouns() {
    let text = format!("John left. {}", "he ".repeat(100_000));
    for resolver in ["fast", "recent"] {
        assert!(count_mentions(&resolve_text(&text, &format!("--resolver {resolver}"))) > 50_000, "{resolver}");
    }
}

#[test]
fn resolve_handles_text_after_megabyte_token() {
    let token = "x".repeat(1 << 20);
    let start = token.len() + 2;
    let record = resolve_text(&format!("{token}\n\nMaria left. She ran."), "");
    assert_eq!(record["clusters"], json!([[[start, start + 5], [start + 12, start + 15]]]));
    let record = resolve_text(&format!("{}\n\nМария ушла. Она спешила.", "я".repeat(1 << 19)), "--lang ru");
    assert_eq!(count_mentions(&record), 2);
}

#[test]
fn resolve_splits_unpunctuated_text_into_sentences() {
    let directory = TestDirectory::new();
    directory.write("a.txt", "the dog saw a cat and it ran ".repeat(5000));
    let output = directory.run("resolve a.txt --to conllu", 0).stdout;
    let numbers: Vec<usize> = output.lines().filter_map(|line| line.split('\t').next()?.parse().ok()).collect();
    assert_eq!((numbers.len(), numbers.iter().max()), (40_000, Some(&400)));
}
