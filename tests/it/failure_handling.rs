//! The state of output files after a failure, and the escaping of untrusted names in output.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use crate::support::{TestDirectory, assert_contains, make_story};

const RUN: &str = "--dataset stories.jsonl --resolver none --out out";

fn write_stories() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..12).map(make_story));
    directory
}

/// Returns the path and content of every file under `subdirectory`.
fn read_files(directory: &TestDirectory, subdirectory: &str) -> BTreeSet<(std::path::PathBuf, Vec<u8>)> {
    let files =
        walkdir::WalkDir::new(directory.get_path(subdirectory)).into_iter().flatten().map(|entry| entry.into_path());
    files.filter_map(|path| fs::read(&path).ok().map(|bytes| (path, bytes))).collect()
}

#[test]
#[cfg(unix)]
fn failed_write_keeps_existing_output_files() {
    let directory = write_stories();
    directory.write_records(
        "long.jsonl",
        [json!({"id": "a", "text": "A."}), json!({"id": "b", "text": "B. ".repeat(9999)})],
    );
    directory.write_records("short.jsonl", ["a", "b"].map(|id| json!({"id": id, "text": "C."})));
    for (first_command, second_command) in [
        (&*format!("--task summarise {RUN}"), &*format!("--task summarise {RUN} --seed 1")),
        (&format!("--task all {RUN}"), &format!("--task all {RUN} --seed 1")),
        ("data export short.jsonl --out out", "data export long.jsonl --out out"),
    ] {
        directory.run(first_command, 0);
        let before = read_files(&directory, "out");
        // A write past this size fails as on a full disk. The first files of each command are smaller.
        let script = format!("trap '' XFSZ; ulimit -f 12; exec \"$0\" {second_command}");
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_ablate")]).current_dir(directory.get_path(""));
        shell.assert().code(1).stderr(predicates::str::contains("File too large"));
        let is_checksum_manifest = |(path, _): &(std::path::PathBuf, _)| path.ends_with(".ablate-written");
        assert!(
            before.symmetric_difference(&read_files(&directory, "out")).all(is_checksum_manifest),
            "{second_command}"
        );
    }
}

#[test]
fn new_result_removes_stale_output_files() {
    let directory = write_stories();
    let exists = |name: &str| directory.get_path("out").join(name).exists();
    directory.run(&format!("curve --task summarise {RUN} --points 2 --draws 2"), 0);
    directory.run(&format!("--task summarise {RUN}"), 0);
    assert!(!exists("curve.svg"));
    directory.write("out/report.md", "edited");
    directory.run(&format!("--task all {RUN}"), 0);
    assert!(!exists("report.html") && exists("report.md") && exists("summarise/result.json"));

    directory.write_records("stories.jsonl", [json!({"text": "A peace treaty.", "terms": ["peace treaty"]})]);
    directory.run(&format!("--task all {RUN}"), 0);
    assert!(exists("terms/result.json") && !exists("summarise/result.json"));
}

#[test]
fn train_and_export_do_not_overwrite_user_files() {
    let directory = write_stories();
    let note = "ablate train fast, when there is time";
    directory.write("out/story3.txt", note);
    directory.assert_fails("train fast --dataset stories.jsonl --out out/story3.txt", 2, &["will not be overwritten"]);
    directory.assert_fails("train fast --dataset stories.jsonl --out out", 2, &["will not be overwritten"]);
    directory.assert_fails("data export stories.jsonl --out out", 1, &["story3.txt", "did not write"]);
    assert_eq!(read_files(&directory, "out"), [(directory.get_path("out/story3.txt"), note.into())].into());
}

#[test]
fn export_sanitizes_file_names_for_all_platforms() {
    let directory = TestDirectory::new();
    directory.write_records(
        "a.jsonl",
        ["../up", "C:\\a", "NUL", "com1", "A", "a"].map(|id| json!({"id": id, "text": "A."})),
    );
    directory.run("data export a.jsonl --out out", 0);
    for name in ["___up", "C__a", "NUL_", "com1_", "A", "a.6"] {
        assert_eq!(directory.read(&format!("out/{name}.txt")), "A.");
    }
}

#[test]
fn items_csv_escapes_formula_ids_for_any_separator() {
    let ids = ["=1+1", "'=1+1", " @a", "a;=1+1", "a\n+b", "a;\"-b", "＝1", "-7", "plain; text"];
    let directory = TestDirectory::new();
    let rows: String = ids.iter().map(|id| format!("\"{}\",0.5\n", id.replace('"', "\"\""))).collect();
    directory.write("a.csv", format!("item,score\n{rows}"));
    directory.run("compare a.csv a.csv --out out", 0);
    let mut items = csv::Reader::from_path(directory.get_path("out/items.csv")).unwrap();
    let items: Vec<String> = items.records().map(|row| row.unwrap()[3].to_owned()).collect();
    assert_eq!(items, ["'=1+1", "''=1+1", "'@a", "a;'=1+1", "a\n'+b", "a;'\"-b", "'＝1", "-7", "plain; text"]);
}

#[test]
fn all_outputs_escape_control_characters_and_markup() {
    const NAME: &str = "x<b>\u{1b}]0;t\u{7}\u{9b}2J\u{202e}\u{2066}\u{ffff}\\y";
    let directory = TestDirectory::new();
    let make_record = |id| {
        let mut story = make_story(id);
        (story["id"], story["sentences"][2]) = (json!(format!("{NAME}{id}")), json!(format!("She signed {NAME}.")));
        story
    };
    directory.write_records("stories.jsonl", (0..12).map(make_record));
    directory.write("a.toml", format!("task = 'summarise'\ntitle = {}", json!(NAME)));
    let mut outputs = Vec::new();
    for command in [
        &*format!("curve --task a.toml {RUN} --points 2 --draws 2 --set rate=33 --set weighting=tf"),
        "resolve stories.jsonl --resolver none",
        "resolve stories.jsonl --resolver none --to html",
    ] {
        let output = directory.run(command, 0);
        outputs.push(output.stdout + &output.stderr);
    }
    let pages =
        ["report.html", "curve.svg", "report.md", "report.tex"].map(|name| directory.read(&format!("out/{name}")));
    assert!(pages.iter().chain(&outputs[2..]).all(|page| !page.contains("x<b>")));
    for text in outputs.iter().chain(&pages) {
        assert!(!text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\u{2066}', '\u{ffff}']), "{text}");
        assert_contains(text, &["202e"]);
    }
}

#[test]
fn html_output_declares_language() {
    let directory = TestDirectory::new();
    directory.write("a.txt", "Она ушла.");
    assert_contains(
        &directory.run("resolve a.txt --lang ru --resolver none --to html", 0).stdout,
        &["<html lang=\"ru\">"],
    );
}
