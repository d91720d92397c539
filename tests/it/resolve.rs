//! `ablate resolve`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains};

const TEXT: &str = "Maria bought two apples. She ate them.";

fn parse_jsonl(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn spawn_with_pipes(arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ablate"));
    command
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn resolve_prints_bracketed_text_and_explanations() {
    let directory = TestDirectory::new();
    directory.write("a.txt", TEXT);
    assert_eq!(
        directory.run("resolve a.txt --resolver mars06", 0).stdout,
        "[Maria]1 bought [two apples]2. [She]1 ate [them]2.\n"
    );
    for format in ["text", "html"] {
        let explained = directory.run(&format!("resolve a.txt --resolver mars06 --explain --to {format}"), 0).stdout;
        assert_contains(&explained, &["sentence 2: ", "first-noun-phrase +1", "ruled out by number"]);
    }
    let explained = &parse_jsonl(&directory.run("resolve a.txt --resolver mars06 --explain --to jsonl", 0).stdout)[0]["explanations"]
        [0];
    assert_eq!((&explained["antecedent"], &explained["candidates"][1]["rejected"]), (&json!([0, 5]), &json!("number")));
}

#[test]
fn resolve_rewritten_prints_text_for_one_input_and_jsonl_for_several() {
    let directory = TestDirectory::new();
    directory.write("a.txt", "Maria left.\r\nHer dog stayed.");
    let rewritten = "Maria left.\r\nMaria's dog stayed.";
    assert_eq!(directory.run("resolve a.txt --resolver mars06 --to rewritten", 0).stdout, rewritten);
    let edits = json!([{"start": 13, "end": 16, "replacement": "Maria's", "confidence": null}]);
    let records = parse_jsonl(&directory.run("resolve a.txt a.txt --resolver mars06 --to rewritten", 0).stdout);
    assert_eq!(records, vec![json!({"id": "a.txt", "text": rewritten, "edits": edits}); 2]);
}

#[test]
fn offsets_count_code_points_in_any_encoding() {
    let text = "Wow 👩‍👩‍👧 cafe\u{301}!\r\n\r\nMaria bought two apples.\r\nShe ate them.";
    let directory = TestDirectory::new();
    directory.write("a.txt", text);
    directory.write("b.txt", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for line in parse_jsonl(&directory.run("resolve a.txt b.txt --resolver mars06 --to jsonl", 0).stdout) {
        let clusters: Vec<Vec<[usize; 2]>> = serde_json::from_value(line["clusters"].clone()).unwrap();
        let slice = |&[start, end]: &[usize; 2]| text.chars().take(end).skip(start).collect::<String>();
        assert_eq!(clusters.iter().flatten().map(slice).collect::<Vec<_>>(), ["Maria", "She", "two apples", "them"]);
        assert_eq!(line["text"], text);
    }
}

#[test]
fn resolve_detects_format_without_extension() {
    let directory = TestDirectory::new();
    directory.write("a.txt", TEXT);
    for format in ["jsonl", "conllu", "conll"] {
        directory.write("written", directory.run(&format!("resolve a.txt --to {format}"), 0).stdout);
        let line = &parse_jsonl(&directory.run("resolve written --to jsonl", 0).stdout)[0];
        assert_eq!((&line["id"], line["text"].as_str().unwrap().replace(" .", ".")), (&json!("a"), TEXT.to_owned()));
    }
}

#[test]
fn resolve_directory_uses_relative_ids_and_reports_skipped_files() {
    let directory = TestDirectory::new();
    ["texts/b/one.txt", "texts/a.txt", "texts/notes.pdf", "texts/.hidden.txt"]
        .iter()
        .for_each(|name| directory.write(name, TEXT));
    let output = directory.run("resolve texts --to jsonl", 0);
    assert_eq!(parse_jsonl(&output.stdout).iter().map(|line| &line["id"]).collect::<Vec<_>>(), ["a", "b/one"]);
    assert_contains(&output.stderr, &["skipped 1 file", "notes.pdf"]);
}

#[test]
fn resolve_stream_keeps_order_until_invalid_line() {
    let directory = TestDirectory::new();
    let document = |id: usize| format!("{}\n", json!({"id": id, "text": format!("{TEXT} ").repeat(1 + id * 7 % 20)}));
    directory.write("many.jsonl", (0..60).map(document).collect::<String>() + "{broken\n" + &document(60));
    let output = directory.run("resolve many.jsonl --to jsonl --threads 4", 1);
    assert!(
        parse_jsonl(&output.stdout).iter().map(|line| line["id"].clone()).eq((0..60).map(|id| json!(id.to_string())))
    );
    assert_contains(&output.stderr, &["many.jsonl:61"]);
    assert_eq!(directory.run("resolve many.jsonl --to jsonl --threads 1", 1).stdout, output.stdout);
}

#[test]
fn resolve_streams_each_line_and_exits_cleanly_on_closed_pipe() {
    let mut child = spawn_with_pipes("resolve - --to jsonl");
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for id in ["one", "two"] {
        writeln!(input, "{}", json!({"id": id, "text": TEXT})).unwrap();
        assert_eq!(parse_jsonl(&output.next().unwrap().unwrap())[0]["id"], id);
    }
    drop(output);
    while writeln!(input, "{}", json!({"text": TEXT})).is_ok() {}
    let final_output = child.wait_with_output().unwrap();
    assert!(final_output.status.success() && final_output.stderr.is_empty(), "{final_output:?}");
}

#[test]
fn resolve_rejects_invalid_arguments_before_output() {
    let directory = TestDirectory::new();
    directory.write("a.txt", TEXT);
    directory.assert_fails("resolve a.txt --lang xx", 2, &["ISO 639"]);
    directory.assert_fails("resolve a.txt --explain --to conll", 2, &["--explain"]);
    directory.assert_fails("resolve a.txt --resolver marz", 2, &["mars06"]);
    directory.assert_fails("resolve a.txt absent.txt", 1, &["absent.txt"]);
}

#[test]
fn resolve_files_with_same_name_use_paths_as_ids() {
    let directory = TestDirectory::new();
    ["a/note.txt", "b/note.txt"].iter().for_each(|name| directory.write(name, "It rained."));
    assert_contains(
        &directory.run("resolve a/note.txt b/note.txt --to jsonl", 0).stdout,
        &["\"a/note.txt\"", "\"b/note.txt\""],
    );
}

#[test]
#[cfg(not(feature = "neural"))]
fn neural_resolver_without_feature_suggests_cargo_flag() {
    for command in ["resolve sample --resolver neural", "--task terms --resolver e2e:2", "train neural-quick"] {
        TestDirectory::new().assert_fails(command, 2, &["--features neural"]);
    }
}

#[test]
fn resolve_to_jsonl_keeps_underscore_id_and_title() {
    let directory = TestDirectory::new();
    directory
        .write_records("in.jsonl", [json!({"_id": "d0", "Title": "\"Fruit\"", "text": TEXT}), json!({"text": TEXT})]);
    let lines = parse_jsonl(&directory.run("resolve in.jsonl --resolver none --to jsonl", 0).stdout);
    assert_eq!([&lines[0]["id"], &lines[0]["_id"], &lines[0]["title"]], ["d0", "d0", "\"Fruit\""]);
    assert!(lines[1].get("title").is_none());
}
