//! `ablate --task all`.

use ablate::task;
use serde_json::Value;

use crate::support::{TestDirectory, assert_contains, get_rows, make_story};

fn list_task_names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|entry| entry["task"].as_str().unwrap()).collect()
}

#[test]
fn task_all_matches_individual_runs() {
    let directory = TestDirectory::new();
    let output = directory.run("--task all --out out", 0);
    let (_, overview) = output.stdout.split_once("Overview: ").unwrap();
    assert!(overview.lines().last().unwrap().starts_with("Did it help? Resolution "));
    assert_eq!(output.stderr.matches("This is a demonstration").count(), 1);

    let all: Value = serde_json::from_str(&directory.read("out/result.json")).unwrap();
    assert_eq!(list_task_names(&all["tasks"]), task::ALL.iter().map(|task| task.name()).collect::<Vec<_>>());
    for name in list_task_names(&all["tasks"]) {
        assert_contains(overview, &[name]);
        assert_contains(&directory.read(&format!("out/{name}/report.txt")), &["Did it help?"]);
        let single = directory.run_json(&format!("--task {name}"));
        let combined: Vec<_> = get_rows(&all).iter().filter(|row| row["task"] == name).collect();
        assert_eq!(combined.len(), get_rows(&single).len());
        for (combined, single) in combined.into_iter().zip(get_rows(&single)) {
            ["without", "with", "ci", "p"].iter().for_each(|key| assert_eq!(combined[key], single[key]));
            assert!(combined["p_holm"].as_f64() >= single["p_holm"].as_f64());
        }
    }
}

#[test]
fn task_all_lists_skipped_tasks() {
    let directory = TestDirectory::new();
    directory.write_records("stories.jsonl", (0..12).map(make_story));
    let command = "--task all --dataset stories.jsonl --resolver gold --set rate=33";
    let all = directory.run_json(command);
    assert_eq!(get_rows(&all)[0]["setting"], "task=summarise weighting=tf rate=33 inject=pronouns");
    assert!(list_task_names(&all["skipped"]).contains(&"entail"));
    assert_contains(
        &directory.run(command, 0).stdout,
        &["Not run: entail", "`hypothesis`", "Resolution helped summarise"],
    );

    directory.write("bare/a.txt", "It rained.");
    directory.assert_fails("--task all --dataset bare", 1, &["no task can run", "summarise: ", "entail: "]);
}

#[test]
fn task_all_rejects_unknown_setting() {
    let directory = TestDirectory::new();
    directory.assert_fails("--task all --set rat=15", 2, &["unknown setting `rat`", "classifier"]);
    directory.assert_fails("--task all --set classifier=svn", 2, &["svn", "rocchio"]);
    directory.assert_fails("--task all --set metric=bleu", 2, &["unknown metric `bleu`", "rouge1"]);
}
