//! External tasks: `--task cmd:COMMAND`.

use serde_json::Value;

use crate::support::{TestDirectory, assert_contains, get_rows};

fn run_json(directory: &TestDirectory, arguments: &[&str]) -> Value {
    serde_json::from_str(&directory.run_with_args(&[arguments, &["--json"]].concat(), 0).stdout).unwrap()
}

#[test]
fn command_task_with_constant_output_has_zero_delta() {
    let directory = TestDirectory::new();
    directory.write("fixed.csv", "item,score\na,0.5\nb,0.25\n");
    let report = run_json(
        &directory,
        &["--resolver=none", "--task", if cfg!(windows) { "cmd:type fixed.csv" } else { "cmd:cat fixed.csv" }],
    );
    let row = &get_rows(&report)[0];
    assert_eq!([&row["without"], &row["delta"]], [0.375, 0.0]);
    assert_contains(row["setting"].as_str().unwrap(), &["inject=rewrite"]);
    directory.assert_fails("--task cmd:", 2, &["needs a command"]);
}

#[cfg(unix)]
mod scripts {
    use serde_json::json;

    use super::*;
    use crate::support::{assert_near, make_story};

    /// A script that saves the input of run N as `seenN` and prints `N.csv`.
    const REPLAY_SCRIPT: &str =
        "n=$(ls | grep -c '^seen'); cat > seen$n; echo run $n seed $ABLATE_SEED >&2; cat $n.csv";

    fn write_replay_script(tables: &[&str]) -> TestDirectory {
        let directory = TestDirectory::new();
        directory.write_records("in.jsonl", (0..2).map(make_story));
        directory.write("task.sh", REPLAY_SCRIPT);
        tables.iter().enumerate().for_each(|(number, table)| directory.write(&format!("{number}.csv"), table));
        directory
    }

    fn read_task_input(directory: &TestDirectory, run: usize) -> Value {
        serde_json::from_str(directory.read(&format!("seen{run}")).lines().next().unwrap()).unwrap()
    }

    #[test]
    fn command_task_receives_text_and_chains_of_its_arm_only() {
        let directory = write_replay_script(&["item,score\na,1\n"; 5]);
        run_json(
            &directory,
            &["--task=cmd:sh task.sh", "--dataset=in.jsonl", "--resolver=gold,none", "--set=inject=rewrite,entities"],
        );
        let [without, rewritten, original, none] = [0, 1, 2, 3].map(|run| read_task_input(&directory, run));
        assert_eq!((&without["clusters"], &without["extract"]), (&json!([]), &json!([2])));
        assert_eq!(rewritten["sentences"][2], "Maria signed the peace treaty.");
        assert_eq!(rewritten["clusters"], json!([[[0, 5], [45, 50]]]));
        assert_eq!((&original["text"], &original["clusters"]), (&without["text"], &make_story(0)["clusters"]));
        assert_eq!(none, without);
    }

    #[test]
    fn command_task_receives_passages_rewritten_across_boundaries() {
        let directory = write_replay_script(&["item,score\na,1\n"; 2]);
        let record = json!({"passages": ["Maria left.", "She won.", "Rain fell."], "clusters": [[[0, 5], [13, 16]]],
                            "queries": [{"text": "Who won?", "relevant": [1]}],
                            "pronoun": [13, 16], "candidates": [[0, 5], [23, 27]], "corefers": [true, false]});
        directory.write_records("in.jsonl", [record.clone()]);
        run_json(&directory, &["--task=cmd:sh task.sh", "--dataset=in.jsonl", "--resolver=gold"]);
        assert_eq!(read_task_input(&directory, 1)["passages"], json!(["Maria left.", "Maria won.", "Rain fell."]));
        assert_eq!(read_task_input(&directory, 1)["queries"], record["queries"]);
        assert!(!directory.read("seen0").contains("corefers"));
    }

    #[test]
    fn command_task_statistics_match_compare() {
        let table = |header: &str, row: fn(usize) -> String| {
            (0..30).fold(format!("{header}\n"), |table, item| format!("{table}i{item},{}\n", row(item)))
        };
        let (scores, labels) = ("item,score", "item,gold,predicted");
        let binary = table(scores, |item| (item % 2).to_string());
        for (without, with, metric) in [
            (binary.clone(), table(scores, |item| (item % 5).min(1).to_string()), "score"),
            (binary.clone(), table(scores, |item| format!("0.{item}")), "score"),
            (table(scores, |item| format!("0.{item}")), binary, "score"),
            (
                table(labels, |item| format!("{},{}", item % 3, item % 2)),
                table(labels, |item| format!("{},{}", item % 3, item % 4)),
                "macro-f1",
            ),
        ] {
            let directory = write_replay_script(&[&without, &with]);
            let actual = run_json(
                &directory,
                &[
                    "--task=cmd:sh task.sh",
                    "--dataset=in.jsonl",
                    "--resolver=gold",
                    "--repeats=1",
                    &format!("--set=metric={metric}"),
                ],
            );
            let expected = run_json(&directory, &["compare", "0.csv", "1.csv", "--metric", metric]);
            for key in ["n", "without", "with", "ci", "test", "p"] {
                assert_eq!(get_rows(&actual)[0][key], get_rows(&expected)[0][key], "{key} of {with}");
            }
        }
    }

    /// Returns a table of 30 varied scores with the mean `mean` × `factor`. Each `phase` varies them differently.
    fn make_table(mean: f64, phase: usize, factor: f64) -> String {
        let make_line =
            |item: usize| format!("i{item},{}\n", factor * (mean + ((item + phase) % 3) as f64 / 100.0 - 0.01));
        format!("item,score\n{}", (0..30).map(make_line).collect::<String>())
    }

    /// Runs a task whose successive runs have these `means`. Returns its JSON, its text report and its number of runs.
    fn run_with_means(means: &[f64], factor: f64, options: &str) -> (Value, String, usize) {
        let tables: Vec<String> = means.iter().zip(0..).map(|(&mean, phase)| make_table(mean, phase, factor)).collect();
        let directory = write_replay_script(&tables.iter().map(String::as_str).collect::<Vec<_>>());
        let arguments = ["--task=cmd:sh task.sh", "--dataset=in.jsonl", "--resolver=gold", "--out=out"];
        let report = run_json(&directory, &arguments.into_iter().chain(options.split_whitespace()).collect::<Vec<_>>());
        let run_count = (0..).take_while(|index| directory.get_path(&format!("seen{index}")).exists()).count();
        (report, directory.read("out/report.txt"), run_count)
    }

    #[test]
    fn significant_row_reruns_baseline_and_noise_withholds_verdict() {
        for (means, options, verdict) in [
            (&[0.5, 0.6, 0.5005][..], "", "helps"),
            (&[0.5, 0.6, 0.502], "", "inconclusive"),
            (&[0.5, 0.6, 0.502], "--margin=5", "helps"),
            (&[0.5, 0.6], "--repeats=1", "helps"),
            (&[0.5, 0.5], "", "no effect"),
        ] {
            let (report, text, run_count) = run_with_means(means, 1.0, options);
            assert_eq!(
                (&get_rows(&report)[0]["verdict"], run_count),
                (&json!(verdict), means.len()),
                "{means:?} {options}"
            );
            assert_eq!(text.contains("--repeats N"), verdict == "inconclusive", "{text}");
        }
    }

    #[test]
    fn repeats_require_welch_test() {
        let (noisy, ..) = run_with_means(&[0.4, 0.5, 0.6, 0.5, 0.6, 0.7], 1.0, "--repeats=3");
        let row = &get_rows(&noisy)[0];
        assert_eq!([&row["verdict"], &row["reason"]], ["inconclusive", "run-to-run variation"]);
        // scipy.stats.ttest_ind([0.5, 0.6, 0.7], [0.4, 0.5, 0.6], equal_var=False)
        assert_near(&row["p_runs"], 0.287864, 1e-6);
        assert_near(&row["delta"], 0.1, 1e-12);
        let (steady, _, run_count) = run_with_means(&[0.49, 0.5, 0.51, 0.59, 0.6, 0.61], 1.0, "--repeats=3");
        assert_eq!((&get_rows(&steady)[0]["verdict"], run_count), (&json!("helps"), 6));
    }

    #[test]
    fn falling_score_is_lower_unless_direction_is_stated() {
        let (report, text, _) = run_with_means(&[0.5, 0.4, 0.5], 1.0, "");
        assert_eq!(get_rows(&report)[0]["verdict"], "hurts");
        assert!(text.contains("the score is lower by 10.00 points") && !text.contains("hurt"), "{text}");
        let (report, text, _) = run_with_means(&[0.5, 0.4, 0.5], 1.0, "--direction=minimize");
        assert_eq!(get_rows(&report)[0]["verdict"], "helps");
        assert_near(&get_rows(&report)[0]["delta"], -0.1, 1e-12);
        assert_contains(&text, &["Yes: resolution helped by 10.00 points"]);
    }

    #[test]
    fn scores_above_one_need_percent_or_margin_for_no_effect() {
        for (options, verdict, score) in
            [("", "inconclusive", 50.0), ("--percent", "no effect", 0.5), ("--margin=1", "no effect", 50.0)]
        {
            let (report, ..) = run_with_means(&[0.5, 0.5], 100.0, options);
            assert_eq!(get_rows(&report)[0]["verdict"], verdict, "{options}");
            assert_near(&get_rows(&report)[0]["without"], score, 1e-9);
        }
    }

    #[test]
    fn command_task_output_over_limit_is_rejected() {
        for (task, limit) in [("--task=cmd:yes a,1", "500000 lines"), ("--task=cmd:yes | tr -d '\\n'", "1 MiB")] {
            let output = write_replay_script(&[]).run_with_args(&[task, "--dataset=in.jsonl", "--resolver=gold"], 1);
            assert_contains(&output.stderr, &["the limit of", limit]);
        }
    }

    #[test]
    fn output_is_reused_only_for_same_cache_key_and_seed() {
        let directory = write_replay_script(&["item,score\na,1\n"; 8]);
        for (options, start_count) in [
            (&["--cache-key=v1"][..], 2),
            (&["--cache-key=v1"], 2),
            (&["--cache-key=v1", "--seed=1"], 4),
            (&["--cache-key=v2"], 6),
            (&[], 8),
        ] {
            run_json(
                &directory,
                &[&["--task=cmd:sh task.sh", "--dataset=in.jsonl", "--resolver=gold"], options].concat(),
            );
            assert_eq!(
                (0..9).filter(|index| directory.get_path(&format!("seen{index}")).exists()).count(),
                start_count
            );
        }
    }

    #[test]
    fn command_task_error_names_arm_and_includes_stderr() {
        let valid_table = "item,score\na,1\nb,0\n";
        for (tables, phrases) in [
            (&[valid_table][..], &["failed (exit status: 1)", "run 1 seed 7"][..]),
            (&[valid_table, "item,score\na,1\n"], &["item `b` is missing from its output with resolution"]),
            (&["item,score\na,high\n"], &["its output without resolution:2", "`high`", "run 0"]),
        ] {
            let arguments = ["--task=cmd:sh task.sh", "--dataset=in.jsonl", "--resolver=gold", "--seed=7"];
            assert_contains(&write_replay_script(tables).run_with_args(&arguments, 1).stderr, phrases);
        }
    }
}
