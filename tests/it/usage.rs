//! Usage errors.

use crate::support::TestDirectory;

#[test]
fn unknown_name_error_lists_valid_names() {
    let directory = TestDirectory::new();
    directory.assert_fails("--task translate", 2, &["`translate`", "summarise"]);
    for (option, valid) in [
        ("--resolver bart", "gold"),
        ("--resolver bart", ablate::resolve::DEFAULT),
        ("--dataset cast", "duc-ctr"),
        ("--set ratio=15", "weighting, rate"),
        ("--set weighting=bm25", "tf, tfidf"),
        ("--set inject=all", "pronouns, "),
        ("--set metric=bleu", "rouge1, rouge2, rougeL"),
    ] {
        directory.assert_fails(&format!("--task summarise {option}"), 2, &["unknown", valid]);
    }
}

#[test]
fn malformed_option_error_states_expected_value() {
    let directory = TestDirectory::new();
    for (option, hint) in [
        ("--set rate=0.15", "integer from 1 to 100"),
        ("--set rate", "KEY=VALUE"),
        ("--margin 0", "above 0"),
        ("--threads 0", "--threads"),
    ] {
        directory.assert_fails(&format!("--task summarise {option}"), 2, &[hint]);
    }
    directory.assert_fails("--dataset sample", 2, &["--task"]);
}

#[test]
fn repeated_setting_value_gives_one_row() {
    let report = TestDirectory::new()
        .run_json("--task summarise --resolver none,none --set rate=15,015 --set weighting=tf --set Weighting=TF");
    assert_eq!(crate::support::get_rows(&report).len(), 1);
}

#[test]
fn only_global_options_may_precede_subcommand() {
    let directory = TestDirectory::new();
    directory.run("--threads 1 data list", 0);
    directory.assert_fails("--seed 3 data list", 2, &["--seed", "before `data`"]);
    directory.assert_fails("summarize", 2, &["ablate --task summarise"]);
}

#[test]
fn completions_include_options_and_value_names() {
    for shell in ["bash", "zsh", "fish"] {
        let script = TestDirectory::new().run(&format!("completions {shell}"), 0).stdout;
        crate::support::assert_contains(&script, &["explain", "kennedy-boguraev", "categorise"]);
    }
}
