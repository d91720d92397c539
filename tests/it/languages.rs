//! `--lang`, and text that is in another language than the resolver's.

use crate::support::TestDirectory;

const RUSSIAN: &str = "Я купил телефон, но он не работает.";

fn to_jsonl(texts: &[&str]) -> String {
    let line = |(id, text)| format!("{}\n", serde_json::json!({"id": format!("d{id}"), "text": text, "summary": text}));
    texts.iter().enumerate().map(line).collect()
}

#[test]
fn text_in_other_script_fails_and_suggests_lang_option() {
    let directory = TestDirectory::new();
    directory.write("ru.txt", RUSSIAN);
    directory.write("ja.jsonl", to_jsonl(&["新しい車が出た。その車は黄色い。", "", "1234"]));
    directory.assert_fails("resolve ru.txt", 1, &["not English", "--lang ru"]);
    directory.assert_fails("resolve ja.jsonl", 1, &["d0", "--lang ja"]);
    directory.assert_fails("--task summarise --dataset ja.jsonl", 1, &["d0", "--lang ja"]);
}

#[test]
fn resolver_for_other_language_is_rejected() {
    let directory = TestDirectory::new();
    directory.write("ru.txt", RUSSIAN);
    directory.write("task.toml", "task = 'summarise'\nlang = 'ja'\nresolver = 'hobbs'");
    directory.assert_fails(
        "resolve ru.txt --lang ru --resolver fast",
        2,
        &["fast is for English", "--resolver russian"],
    );
    directory.assert_fails("--task task.toml", 2, &["hobbs is for English", "--resolver japanese"]);
    directory.assert_fails("curve --task summarise --lang ja --resolver placebo:rap", 2, &["is for English"]);
    directory.assert_fails("score --key sample --lang ru --resolver recent", 2, &["recent is for English"]);
}

#[test]
fn resolve_skips_only_documents_in_other_script() {
    let directory = TestDirectory::new();
    let quoting = "Anna sold the farm. She said «до свидания» to it.";
    directory.write("mixed.jsonl", to_jsonl(&[RUSSIAN, "", quoting, "42", quoting]));
    let output = directory.run("resolve mixed.jsonl --resolver recent --to jsonl", 0);
    let has_chains: Vec<bool> = output.stdout.lines().map(|line| !line.contains(r#""clusters":[]"#)).collect();
    assert_eq!(has_chains, [false, false, true, false, true]);
    assert!(output.stderr.contains("1 of 3 documents get no chains"), "{}", output.stderr);
}

/// Writes French documents with the annotation of every task, and gold chains.
fn write_french_dataset(directory: &TestDirectory) {
    let text = "Marie cultive des tomates. Paul répare des vélos. Elle vend des légumes. Il roule vite.";
    let find_span = |word: &str| {
        let start = text[..text.find(word).unwrap()].chars().count();
        [start, start + word.len()]
    };
    let build_record = |index: usize| {
        serde_json::json!({
            "id": format!("d{index}"), "text": format!("{text} Fin {index}."), "label": (["a", "b"][index % 2]),
            "summary": "Marie vend des légumes.", "terms": ["tomate", "vélo"],
            "clusters": [[find_span("Marie"), find_span("Elle")], [find_span("Paul"), find_span("Il")]],
        })
    };
    directory.write_records("fr.jsonl", (0..20).map(build_record));
    let build_pair = |index: usize| {
        serde_json::json!({
            "id": format!("d{index}"), "text": format!("{text} Fin {index}."), "label": (["yes", "no"][index % 2]),
            "hypothesis": (["Marie vend des légumes.", "Paul chante."][index % 2]), "clusters": build_record(index)["clusters"],
        })
    };
    directory.write_records("pairs.jsonl", (0..20).map(build_pair));
}

#[test]
fn every_task_runs_in_a_language_without_a_parser() {
    let directory = TestDirectory::new();
    write_french_dataset(&directory);
    for language in ["fr", "swh"] {
        for task in ["summarise", "terms", "categorise", "retrieve", "entail"] {
            let dataset = if task == "entail" { "pairs.jsonl" } else { "fr.jsonl" };
            let resolvers = format!("gold,placebo:gold,none,file:{dataset}");
            let result = directory
                .run_json(&format!("--task {task} --dataset {dataset} --lang {language} --resolver {resolvers}"));
            assert!(result["signature"].as_str().unwrap().contains(language), "{result}");
        }
    }
    assert_eq!(
        directory.run_json("score --key fr.jsonl --lang fr --resolver gold --matching head")["pronouns"]["n"],
        40
    );
    directory.run("curve --task summarise --dataset fr.jsonl --lang fr", 0);
}

#[test]
fn language_without_parser_rejects_parser_dependent_options() {
    let directory = TestDirectory::new();
    write_french_dataset(&directory);
    directory.assert_fails("resolve fr.jsonl --lang fr", 2, &["French has no built-in resolver", "cmd:"]);
    directory.assert_fails(
        "resolve fr.jsonl --lang fr --resolver file:fr.jsonl --to rewritten",
        2,
        &["needs a parser"],
    );
    let run = "--task summarise --dataset fr.jsonl --resolver gold";
    directory.assert_fails(&format!("{run} --lang fr --set inject=rewrite"), 2, &["needs a parser", "substitute"]);
    directory.assert_fails(&format!("{run} --lang sw --set inject=pronouns"), 2, &["list of pronouns", "Swahili"]);
}
