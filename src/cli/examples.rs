//! The examples under each `--help`. A test runs them with those of the manual.

use clap::Command;

/// The examples, keyed by subcommand path (the words after `ablate`).
const EXAMPLES: [(&str, &[&str]); 14] = [
    (
        "",
        &[
            "--task retrieve",
            "--task retrieve --dataset mine.jsonl --resolver fast,placebo:fast --out run1",
            "--task summarise --dataset gum:test --resolver mars06,gold --set metric=rouge1,rouge2",
            "--task all",
            "resolve story.txt --to rewritten",
        ],
    ),
    ("curve", &["curve --task retrieve", "curve --task summarise --dataset gum:test --set inject=longest --out curve"]),
    ("compare", &["compare without.csv with.csv", "compare without.csv with.csv --margin 0.5 --out compared"]),
    (
        "resolve",
        &[
            "resolve story.txt",
            "resolve story.txt --resolver mars06 --explain",
            "resolve mine.jsonl --to rewritten > rewritten.jsonl",
            "resolve otzyv.txt --lang ru",
        ],
    ),
    (
        "score",
        &[
            "score --key gold.conll --response system.conll",
            "score --key ontogum:test --resolver mars06,fast --out scores",
        ],
    ),
    ("study", &["study it", "study workbench --dataset mine.jsonl --resolver recent,rap --out workbench"]),
    ("tables", &["tables summarise-sample", "tables --check summarise-sample", "tables --fetch  # takes minutes"]),
    (
        "train",
        &[
            "train pair --dataset mine.jsonl --epochs 1 --out mine.bin",
            "resolve story.txt --resolver mine.bin",
            "train fast --dataset mine.jsonl,ontogum --out better.bin  # takes minutes",
        ],
    ),
    ("data", &["data list", "data fetch duc-ctr", "data export gum:test > texts.jsonl"]),
    ("data list", &["data list", "data list gum fairytaleqa"]),
    ("data check", &["data check sample", "data check mine.jsonl"]),
    ("data fetch", &["data fetch duc-ctr rte"]),
    ("data export", &["data export gum:test > texts.jsonl", "data export sample --out texts"]),
    ("completions", &["completions bash > ablate.bash", "completions powershell > ablate.ps1"]),
];

/// Appends examples to the help of `command`, whose subcommand path is `path`, and of its subcommands.
pub(super) fn add_help_examples(command: Command, path: &str) -> Command {
    let examples = EXAMPLES.iter().filter(|(name, _)| *name == path).flat_map(|(_, examples)| *examples);
    let lines: String = examples.map(|example| format!("\n  ablate {example}")).collect();
    command.after_help(format!("Examples:{lines}")).mut_subcommands(|subcommand| {
        let path = format!("{path} {}", subcommand.get_name());
        add_help_examples(subcommand, path.trim_start())
    })
}
