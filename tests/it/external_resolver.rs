//! External resolvers: `file:PATH`, `cmd:COMMAND` and `data export`.

mod formats;
#[cfg(unix)]
mod processes;

use serde_json::{Value, json};

use crate::support::TestDirectory;

const TEXT: &str = "Zoë 🙂 left. She ran.";

fn write_document() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_records("in.jsonl", [json!({"id": "a", "text": TEXT})]);
    directory
}

fn parse_jsonl(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Returns the clusters that `resolver` predicts for each document of `input`.
#[track_caller]
fn resolve_clusters(directory: &TestDirectory, input: &str, resolver: &str) -> Vec<Value> {
    let output = directory.run_with_args(&["resolve", input, "--to", "jsonl", "--resolver", resolver], 0);
    parse_jsonl(&output.stdout).iter().map(|line| line["clusters"].clone()).collect()
}

#[test]
fn file_resolver_gives_same_offsets_for_every_format() {
    let tokens = json!(["Zoë", "🙂", "left", ".", "She", "ran", "."]);
    let sentences = json!([["Zoë", "🙂", "left", "."], ["She", "ran", "."]]);
    let unit = json!([{"index": 0, "is_start": true, "is_end": true}]);
    for document in [
        json!({"id": "a", "clusters": [[[0, 3], [12, 15]]]}),
        json!({"text": TEXT, "clusters": [[[0, 3], null, [12, 15]]], "clusters_strings": [["Zoë", "She"]]}),
        json!({"text": tokens, "clusters": [[[0, 1], [4, 5]]]}),
        json!({"tokens": tokens, "clusters_token_offsets": [[[0, 0], [4, 4]]], "clusters_char_offsets": [[[1, 2]]]}),
        json!({"doc_key": "nw", "sentences": sentences, "clusters": [[[1, 1], [2, 2]]], "predicted_clusters": [[[0, 0], [4, 4]]]}),
        json!({"doc_key": "nw", "sentences": [["[CLS]", "zo", "##e", "[UNK]", "left", ".", "she", "ran", ".", "[SEP]"]],
               "subtoken_map": [0, 0, 0, 1, 2, 3, 4, 5, 6, 6], "predicted_clusters": [[[1, 1], [6, 6]]]}),
        json!({"doc_key": "nw", "sentences": [["<s>", "Zo", "Ã«", "ĠðŁĻĤ", "Ġleft", ".", "ĠShe", "Ġran", ".", "</s>"]],
               "subtoken_map": [0, 0, 0, 1, 2, 3, 4, 5, 6, 6], "predicted_clusters": [[[1, 2], [6, 6]]]}),
        json!([[{"id": 1, "text": "Zoë", "coref_chains": unit}, {"id": 2, "text": "🙂"}, {"id": [3, 4], "text": "left."},
                {"id": 3, "text": "left"}, {"id": 4, "text": "."}, {"id": [4, 1], "text": "_", "coref_chains": unit}],
               [{"id": 1, "text": "She", "coref_chains": unit}, {"id": 2, "text": "ran."}]]),
    ] {
        let directory = write_document();
        directory.write("out.json", serde_json::to_string_pretty(&document).unwrap());
        assert_eq!(
            resolve_clusters(&directory, "in.jsonl", "file:out.json"),
            [json!([[[0, 3], [12, 15]]])],
            "{document}"
        );
    }
}

#[test]
fn file_resolver_reads_utf16_with_crlf() {
    let directory = write_document();
    let text = format!("\u{feff}\r\n{}\r\n\r\n", json!({"Text": TEXT, "Clusters": [[[0, 3], [12, 15]]]}));
    directory.write("out.txt", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(resolve_clusters(&directory, "in.jsonl", "file:out.txt"), [json!([[[0, 3], [12, 15]]])]);
}

#[test]
fn file_resolver_errors_name_document_and_line() {
    let other = json!({"id": "b", "text": "Other.", "clusters": []});
    let duplicates = [json!({"text": TEXT, "clusters": []}), json!({"text": TEXT, "clusters": [[[0, 3], [12, 15]]]})];
    for (documents, phrases) in [
        (vec![other.clone()], &["document `a` is missing"][..]),
        (
            vec![other.clone(), json!({"id": "a", "text": "Zoë left. He ran.", "clusters": []})],
            &["out.jsonl:2", "`a`", "code point 12", "He ran"],
        ),
        (vec![json!({"id": "a", "clusters": [[[0, 99]]]})], &["out.jsonl:1", "`a`", "exceeds the text length"]),
        (vec![other.clone(), json!({"clusters": []})], &["out.jsonl:2", "must have an `id` or a `text`"]),
        (vec![json!({"id": "a", "text": TEXT})], &["out.jsonl:1", "found no chains"]),
        (vec![json!({"tokens": ["Zoë"], "clusters": []})], &["tokens or code points"]),
        (vec![json!({"tokens": ["Zoë"], "clusters_token_offsets": [[[0, 1]]]})], &["[0, 1] is invalid for 1 tokens"]),
        (vec![json!([[{"id": 1, "text": "Zoë"}]])], &["no document has any coreference"]),
        (duplicates.to_vec(), &["out.jsonl:2", "conflicting chains in out.jsonl:1"]),
        (vec![], &["no documents"]),
    ] {
        let directory = write_document();
        directory.write_records("out.jsonl", documents);
        directory.assert_fails("resolve in.jsonl --to jsonl --resolver file:out.jsonl", 1, phrases);
    }
    write_document().assert_fails("resolve in.jsonl --resolver file:", 2, &["requires a path"]);
}

#[test]
fn export_omits_gold_by_default() {
    let directory = TestDirectory::new();
    let texts = parse_jsonl(&directory.run("data export sample", 0).stdout);
    assert!(texts.iter().all(|line| line.as_object().unwrap().keys().eq(["id", "text"])));
    assert!(
        parse_jsonl(&directory.run("data export sample --to e2e", 0).stdout)
            .iter()
            .all(|line| line["clusters"] == json!([]))
    );
    directory.write("copy.jsonl", directory.run("data export sample --to gold", 0).stdout);
    let rows = |dataset| {
        directory.run_json(&format!("--task summarise --resolver gold --dataset {dataset}"))["comparisons"].clone()
    };
    assert_eq!(rows("copy.jsonl"), rows("sample"));
}

#[test]
fn export_sanitizes_paths_and_keeps_edited_files() {
    let directory = TestDirectory::new();
    directory.write_records("in.jsonl", [json!({"id": "../a", "text": "One."}), json!({"id": "__/A", "text": "Two."})]);
    directory.run("data export in.jsonl --out texts", 0);
    assert_eq!([directory.read("texts/___a.txt"), directory.read("texts/___A.2.txt")], ["One.", "Two."]);
    directory.write("texts/___a.txt", "Mine.");
    directory.assert_fails("data export in.jsonl --out texts", 1, &["___a.txt"]);
}

#[test]
fn command_resolver_matches_built_in_resolver() {
    let directory = TestDirectory::new();
    let command = format!("cmd:\"{}\" resolve - --resolver recent --to jsonl", env!("CARGO_BIN_EXE_ablate"));
    assert_eq!(resolve_clusters(&directory, "sample", &command), resolve_clusters(&directory, "sample", "recent"));
    assert_eq!(
        formats::run_summarise(&directory, "sample", &command),
        formats::run_summarise(&directory, "sample", "recent")
    );
}

#[cfg(unix)]
mod scripts {
    use super::*;
    use crate::support::{assert_contains, make_story};

    /// A script that logs each start, and responds to each line with the clusters in `clusters.json`.
    const RESOLVER_SCRIPT: &str = r#"echo start >> starts.log
while IFS= read -r line; do printf '%s,"clusters":%s}\n' "${line%%,\"text\"*}" "$(cat clusters.json)"; done
"#;

    fn write_script(script: &str) -> TestDirectory {
        let directory = TestDirectory::new();
        directory.write_records("in.jsonl", (0..12).map(make_story));
        directory.write("clusters.json", "[[[0,5],[45,48]]]");
        directory.write("r.sh", script);
        directory
    }

    /// Returns the clusters of the last document of `in.jsonl`, and how often the script has been started.
    fn resolve_with_script(directory: &TestDirectory, options: &[&str]) -> (Value, usize) {
        let arguments = [&["resolve", "in.jsonl", "--to=jsonl", "--resolver=cmd:sh r.sh"], options].concat();
        let output = parse_jsonl(&directory.run_with_args(&arguments, 0).stdout);
        (output[11]["clusters"].clone(), directory.read("starts.log").lines().count())
    }

    #[test]
    fn command_without_cache_key_is_started_once_in_every_run() {
        let directory = write_script(RESOLVER_SCRIPT);
        assert_eq!(resolve_with_script(&directory, &["--explain"]), (json!([[[0, 5], [45, 48]]]), 1));
        directory.write("clusters.json", "[]");
        assert_eq!(resolve_with_script(&directory, &[]), (json!([]), 2));
        assert!(!directory.get_path("cache/commands").exists());
    }

    #[test]
    fn command_with_cache_key_is_started_only_for_new_key_or_document() {
        let (directory, linked) = (write_script(RESOLVER_SCRIPT), json!([[[0, 5], [45, 48]]]));
        assert_eq!(resolve_with_script(&directory, &["--cache-key=v1"]), (linked.clone(), 1));
        directory.write("clusters.json", "[]");
        assert_eq!(resolve_with_script(&directory, &["--cache-key=v1"]), (linked.clone(), 1));
        assert_eq!(resolve_with_script(&directory, &["--cache-key=v2"]), (json!([]), 2));
        directory.write_records("in.jsonl", [0, 1, 99].into_iter().chain(3..12).map(make_story));
        assert_eq!(resolve_with_script(&directory, &["--cache-key=v1"]), (linked, 3));
        for command in [&["--task=summarise", "--dataset=in.jsonl"], &["score", "--key=in.jsonl"]] {
            let output = directory
                .run_with_args(&[&command[..], &["--resolver=cmd:sh r.sh", "--cache-key=v1", "--json"]].concat(), 0);
            assert_contains(&output.stdout, &["|cache-key:v1|"]);
        }
    }

    #[test]
    fn resolve_with_command_that_reads_all_input_first_keeps_order_in_one_process() {
        let directory = write_script(RESOLVER_SCRIPT);
        directory.write_records("many.jsonl", (0..100).map(make_story));
        let arguments = ["resolve", "many.jsonl", "in.jsonl", "--to=jsonl", "--resolver=cmd:sort -r | sh r.sh"];
        let output = parse_jsonl(&directory.run_with_args(&arguments, 0).stdout);
        assert!(
            output
                .iter()
                .map(|line| line["id"].clone())
                .eq((0..100).chain(0..12).map(|index| make_story(index)["id"].clone()))
        );
        assert_eq!(directory.read("starts.log"), "start\n");
    }

    #[test]
    fn secrets_in_command_lines_are_masked_in_all_output() {
        let directory = write_script(RESOLVER_SCRIPT);
        directory.write("task.sh", "printf 'item,score\\na,1\\nb,0\\n'");
        let resolvers = [
            "--resolver=cmd:API_KEY=hunter2a sh r.sh --token hunter2",
            "--resolver=cmd:API_KEY=hunter2b sh r.sh --token hunter2",
        ];
        for (command, status) in [
            (
                &[
                    "--task=summarise",
                    "--dataset=in.jsonl",
                    "--resolver=placebo:cmd:API_KEY=hunter2b sh r.sh --token hunter2",
                ][..],
                0,
            ),
            (&["--task=summarise", "--dataset=in.jsonl", "--baseline=cmd:API_KEY=hunter2b sh r.sh --token hunter2"], 0),
            (&["--task=summarise", "--dataset=in.jsonl", "--baseline=cmd:API_KEY=hunter2c sh r.sh --token hunter2"], 0),
            (&["--task=all", "--dataset=in.jsonl", "--cache-key=v1"], 0),
            (&["--task=cmd:A=hunter2 sh task.sh", "--dataset=in.jsonl", "--cache-key=v1"], 0),
            (&["curve", "--task=summarise", "--dataset=in.jsonl", "--points=2", "--draws=2"], 0),
            (&["score", "--key=in.jsonl"], 0),
            (&["--task=cmd:A=hunter2; echo $A >&2; exit 1", "--dataset=in.jsonl"], 1),
            (&["--task=CMD:A=hunter2 run"], 2),
        ] {
            let output = directory.run_with_args(&[command, &resolvers, &["--out=out"]].concat(), status);
            let mut texts = vec![output.stdout + &output.stderr];
            if status == 0 {
                assert_contains(&directory.read("out/result.json"), &["cmd:API_KEY=*** sh r.sh --token *** #2"]);
                let files = walkdir::WalkDir::new(directory.get_path("out")).into_iter().flatten();
                texts.extend(files.filter_map(|file| std::fs::read_to_string(file.path()).ok()));
                std::fs::remove_dir_all(directory.get_path("out")).unwrap();
            }
            assert!(texts.iter().all(|text| !text.contains("hunter2")), "{command:?}: {}", texts[0]);
        }
    }

    #[test]
    fn command_resolver_accepts_responses_in_any_order() {
        let directory = write_script(RESOLVER_SCRIPT);
        let batch = formats::run_summarise(&directory, "in.jsonl", "cmd:sort -r | sh r.sh");
        assert_eq!(batch, formats::run_summarise(&directory, "in.jsonl", "gold"));
    }

    #[test]
    fn command_resolver_with_large_input_and_stderr_does_not_deadlock() {
        let directory = TestDirectory::new();
        directory.write_records("in.jsonl", (0..3).map(|id| json!({"id": id, "text": "A word. ".repeat(40_000)})));
        let command = r#"cmd:head -c 1000000 /dev/zero >&2; while IFS= read -r line; do printf '%s\n' "$line" >&2; printf '{"clusters":[],%s\n' "${line#?}"; done"#;
        assert_eq!(resolve_clusters(&directory, "in.jsonl", command), [json!([]), json!([]), json!([])]);
    }

    #[test]
    fn command_failure_reports_stderr_tail() {
        for (script, phrases) in [
            (
                "seq 100 >&2; echo no model >&2; exit 3".to_owned(),
                &["`story", "exit status: 3", "  100\n  no model"][..],
            ),
            ("echo Loading...".to_owned(), &["`Loading...`", "standard error"]),
            (r#"echo '{"id": "x", "clusters": []}'"#.to_owned(), &["`x`, which has no pending request"]),
            (RESOLVER_SCRIPT.replace("$(cat clusters.json)", "[[[0,999]]]"), &["`story", "exceeds the text length"]),
        ] {
            for start in [["resolve", "in.jsonl", "--to=jsonl"], ["--task=summarise", "--dataset", "in.jsonl"]] {
                let output =
                    write_script(&script).run_with_args(&[&start[..], &["--resolver", "cmd:sh r.sh"]].concat(), 1);
                assert_contains(&output.stderr, &[&["command `sh r.sh`"], phrases].concat());
            }
        }
    }

    #[test]
    fn command_failure_after_last_response_is_not_cached() {
        let directory = write_script(&format!("{RESOLVER_SCRIPT}exit 4"));
        for _ in 0..2 {
            let output = directory.run_with_args(
                &["--task=summarise", "--dataset=in.jsonl", "--resolver=cmd:sh r.sh", "--cache-key=v1"],
                1,
            );
            assert_contains(&output.stderr, &["exit status: 4"]);
        }
    }
}
