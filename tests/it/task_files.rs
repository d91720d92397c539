//! `--task FILE.toml`.

use crate::support::{TestDirectory, assert_contains, get_rows, make_story};

#[test]
fn study2_task_file_reports_published_scores() {
    let directory = TestDirectory::new();
    directory.write("study.toml", include_str!("../../tasks/study2-summarise.toml"));
    let report = directory.run_json("--task study.toml --dataset sample");
    let published: Vec<_> = get_rows(&report).iter().map(|row| &row["paper"]["with"]).collect();
    assert_eq!(published, [0.2862, 0.2714, 0.4588, 0.4519].map(|score| [score; 2]).concat());
}

#[test]
fn study1_task_file_expands_to_eight_rows() {
    let directory = TestDirectory::new();
    directory.write("study.toml", include_str!("../../tasks/study1-summarise.toml"));
    assert_eq!(get_rows(&directory.run_json("--task study.toml --dataset sample --set metric=f1")).len(), 8);
}

#[test]
fn task_file_resolves_relative_dataset_and_flags_override_it() {
    let directory = TestDirectory::new();
    directory.write_records("work/stories.jsonl", (0..12).map(make_story));
    directory.write("work/a.toml", "\u{feff}task = 'summarise'\r\ndataset = 'stories.jsonl'\r\nresolver = 'gold'\r\n[set]\r\nrate = [15, 30]\r\nweighting = 'tf'");
    assert_contains(
        &directory.run("--task work/a.toml --set rate=33 --set scoring=sum", 0).stdout,
        &["rate=33", "Yes"],
    );
}

#[test]
fn task_file_rejects_unknown_key_and_commands() {
    let directory = TestDirectory::new();
    directory.write("slip.toml", "task = 'summarise'\nresolvr = 'gold'\n");
    directory.assert_fails("--task slip.toml", 1, &["slip.toml:2", "resolvr", "resolver"]);
    for (task, resolver) in [("summarise", "none,cmd:true"), ("summarise", "placebo:cmd:true"), ("cmd:true", "none")] {
        directory.write("command.toml", format!("task = '{task}'\nresolver = ['{resolver}']\n"));
        directory.assert_fails("--task command.toml", 1, &["cannot run a command"]);
    }
}
