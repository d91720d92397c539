//! `ablate compare`.

use serde_json::Value;

use crate::support::{TestDirectory, assert_contains, assert_near, get_rows};

const COMPARE: &str = "compare without.csv with.csv";

/// Writes `without.csv` and `with.csv`, each with `header` and `item_count` rows that `line` builds from the arm and
/// item indices.
fn write_arm_files(header: &str, item_count: usize, line: impl Fn(usize, usize) -> String) -> TestDirectory {
    let directory = TestDirectory::new();
    for (arm, name) in ["without.csv", "with.csv"].into_iter().enumerate() {
        directory.write(name, (0..item_count).fold(format!("{header}\n"), |text, item| text + &line(arm, item) + "\n"));
    }
    directory
}

fn write_score_files() -> TestDirectory {
    write_arm_files("item,score", 4, |arm, item| {
        format!("q{item},{}", [[0.5, 0.25, 0.5, 0.0], [0.75, 0.5, 0.5, 0.75]][arm][item])
    })
}

fn compare_default_files(directory: &TestDirectory) -> Value {
    get_rows(&directory.run_json(COMPARE))[0].clone()
}

/// Returns the predicted label. Arm 0 is wrong on items 0 to 24, and arm 1 on items 25 to 34.
fn get_prediction(arm: usize, item: usize) -> &'static str {
    if [0..25, 25..35][arm].contains(&item) { "no" } else { "yes" }
}

#[test]
fn compare_scores_uses_paired_t_test() {
    let row = compare_default_files(&write_score_files());
    assert_eq!([&row["test"], &row["verdict"]], ["paired-t", "inconclusive"]);
    assert_near(&row["delta"], 0.3125, 0.0);
    // scipy.stats.ttest_rel
    assert_near(&row["p"], 0.14112193971403447, 1e-12);
}

#[test]
fn compare_uses_mcnemar_for_labels_and_jackknife_for_groups() {
    let row = compare_default_files(&write_arm_files("item,gold,predicted", 200, |arm, item| {
        format!("{item},yes,{}", get_prediction(arm, item))
    }));
    assert_eq!([&row["metric"], &row["test"], &row["verdict"]], ["accuracy", "mcnemar", "helps"]);
    assert_near(&row["p"], 0.016673847800120715, 1e-12);

    let grouped = write_arm_files("group,item,gold,predicted", 200, |arm, item| {
        format!("{},{item},yes,{}", item / 5, get_prediction(arm, item))
    });
    let row = compare_default_files(&grouped);
    assert_eq!([&row["test"], &row["verdict"]], ["cluster-jackknife", "inconclusive"]);
    assert_eq!(row["reason"], "too few changes");
    // scipy.stats.ttest_1samp on the 40 group means.
    assert_near(&row["p"], 0.26203462802259586, 1e-9);
    assert_contains(&grouped.run(COMPARE, 0).stdout, &["McNemar", "0.017", "over 40 groups"]);
}

#[test]
fn compare_macro_f1_writes_class_counts() {
    let directory =
        write_arm_files("item,gold,predicted", 200, |arm, item| format!("{item},yes,{}", get_prediction(arm, item)));
    let report = directory.run_json(&format!("{COMPARE} --metric macro-f1 --out results"));
    assert_near(&get_rows(&report)[0]["without"], 350.0 / 375.0 / 2.0, 1e-12);
    assert_contains(
        &directory.read("results/items.csv"),
        &["class,without_tp", ",0,0,0,1,no,0,1,0,0,0,0\n", ",0,0,0,1,yes,0,0,1,1,0,0\n"],
    );
}

#[test]
fn compare_unchanged_items_gives_no_effect_within_margin() {
    let directory = write_arm_files("item,score", 500, |_, item| format!("{item},0.{item}"));
    assert_contains(&directory.run(COMPARE, 0).stdout, &["no effect (±1)", "No: there is no difference"]);
    assert_contains(
        &directory.run(&format!("{COMPARE} --margin 0.5"), 0).stdout,
        &["inconclusive (too few changes", "Cannot tell"],
    );
}

#[test]
fn compare_spreadsheet_exports_match_plain_csv() {
    let directory = write_score_files();
    let expected = compare_default_files(&directory);
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for variant in [
        "\u{feff}Score , Item\r\n0.75,q3\r\n,\r\n0.5,q2\r\n\r\n0.5,q1\r\n0.75,q0".into(),
        "My results\n\nitem;score\nq0;0,75\nq1;0,5\nq2;0,500\nq3;75%\n".into(),
        utf16("\u{feff}item\tscore\tnote\rq0\t.75\t\rq1\t5e-1\t\rq2\t0.5\tfine\rq3\t0.75\t\r"),
    ] {
        directory.write("with.csv", variant);
        assert_eq!(compare_default_files(&directory), expected);
    }
}

#[test]
fn compare_rejects_invalid_files_with_line_number() {
    let directory = write_score_files();
    for (content, message) in [
        ("item,score\nq0,1\nq1,1\nq2,1\n", "without.csv:5: item `q3` is missing from with.csv"),
        ("item,score\nq0,1\nq9,1\n", "with.csv:3: item `q9` is missing from without.csv"),
        ("item,score\r\nq0,1\r\n\r\nq0,1\r\n", "with.csv:4: item `q0` is also on line 2"),
        ("item,score\nq0,NaN\n", "with.csv:2: the score `NaN`"),
        ("item,score\nq0,0,5\n", "with.csv:2: the row has 3 cell(s)"),
        ("item,score\nq0\n", "with.csv:2: the row has 1 cell(s)"),
        ("item,score\nq0,\n", "with.csv:2: `score` is empty"),
        ("item\tscore\nq0\t1,250\n", "decimals or thousands"),
        ("item,score\n", "no items"),
        ("id,f1\nq0,1\n", "no header row"),
        ("item,gold,predicted\nq0,a,a\n", "with.csv:2: item `q0` has labels here but a score"),
    ] {
        directory.write("with.csv", content);
        directory.assert_fails(COMPARE, 1, &[message]);
    }
}

/// Returns the score of `item` from 0.3 to 0.5, plus `shift` and a little noise that depends on `seed`.
fn make_score(item: usize, shift: f64, seed: usize) -> f64 {
    0.3 + (item * 7 % 20) as f64 / 100.0 + shift + (item * (seed + 2) % 11) as f64 / 1000.0
}

fn write_scores(directory: &TestDirectory, name: &str, get_score: impl Fn(usize) -> f64) {
    directory.write(
        name,
        (0..40).fold("item,score\n".to_owned(), |text, item| text + &format!("{item},{}\n", get_score(item))),
    );
}

/// Writes `without.csv`, and `with.csv` whose scores are about `shift` higher, both multiplied by `scale`.
fn write_shifted_pair(shift: f64, scale: f64) -> TestDirectory {
    let directory = TestDirectory::new();
    write_scores(&directory, "without.csv", |item| scale * make_score(item, 0.0, 0));
    write_scores(&directory, "with.csv", |item| scale * make_score(item, shift, 1));
    directory
}

fn get_first_row(directory: &TestDirectory, arguments: &str) -> Value {
    get_rows(&directory.run_json(arguments))[0].clone()
}

#[test]
fn compare_direction_decides_verdict_and_keeps_delta_sign() {
    let directory = write_shifted_pair(-0.1, 1.0);
    for (option, expected) in [("", "hurts"), ("--direction maximize", "hurts"), ("--direction minimize", "helps")] {
        let row = get_first_row(&directory, &format!("{COMPARE} {option}"));
        assert_eq!(row["verdict"], expected);
        assert_near(&row["delta"], -0.1, 0.002);
    }
    let stdout = directory.run(COMPARE, 0).stdout;
    assert!(stdout.contains("lower") && !stdout.contains("hurt") && !stdout.contains("resolution"), "{stdout}");
}

#[test]
fn compare_percentages_give_the_result_of_fractions() {
    for (shift, expected_verdict) in [(0.0, "no effect"), (0.05, "helps")] {
        let expected = compare_default_files(&write_shifted_pair(shift, 1.0));
        let actual = get_first_row(&write_shifted_pair(shift, 100.0), &format!("{COMPARE} --percent"));
        assert_eq!([&actual["verdict"], &expected["verdict"]], [expected_verdict; 2]);
        assert_near(&actual["ci"][0], expected["ci"][0].as_f64().unwrap(), 1e-12);
    }
    write_shifted_pair(0.0, 1000.0).assert_fails(
        &format!("{COMPARE} --percent"),
        1,
        &["without.csv:2", "outside 0 to 100"],
    );
}

#[test]
fn compare_items_csv_with_percent_scales_scores_once() {
    for options in ["", "--percent"] {
        let directory = write_shifted_pair(0.05, 100.0);
        let expected = get_first_row(&directory, &format!("{COMPARE} --percent"));
        directory.run(&format!("{COMPARE} {options} --out out"), 0);
        let actual = get_first_row(&directory, "compare out/items.csv --percent");
        assert_near(&actual["delta"], expected["delta"].as_f64().unwrap(), 1e-12);
    }
}

#[test]
fn compare_fractions_with_percent_adds_note() {
    for (scale, expected) in [(1.0, true), (100.0, false)] {
        let report = write_shifted_pair(0.05, scale).run_json(&format!("{COMPARE} --percent"));
        assert_eq!(report["notes"].to_string().contains("remove --percent"), expected, "{scale}");
    }
}

#[test]
fn compare_mcnemar_with_few_changes_names_no_minimum() {
    let directory = write_arm_files("item,score", 20, |arm, item| format!("{item},{}", arm * usize::from(item < 3)));
    assert_contains(&directory.run(COMPARE, 0).stdout, &["too few changes, in 3 of 20 items; about "]);
}

#[test]
fn compare_items_csv_rejects_control_of_another_task() {
    let directory = TestDirectory::new();
    let header = "setting,resolver,metric,item,group,without,with";
    let resolver_rows = ["summarise", "terms"].map(|task| format!("task={task} inject=pronouns,gold,f1,a,a,0.2,0.3"));
    directory
        .write("items.csv", format!("{header}\n{}\ntask=summarise,lead,f1,a,a,0.2,0.4\n", resolver_rows.join("\n")));
    directory.assert_fails("compare items.csv --baseline lead", 1, &["task=terms", "but lead has none"]);
}

#[test]
fn compare_other_units_need_explicit_margin_for_no_effect() {
    let directory = write_shifted_pair(0.0, 1000.0);
    let row = compare_default_files(&directory);
    assert!(row["verdict"] == "inconclusive" && row["margin"].is_null(), "{row}");
    let row = get_first_row(&directory, &format!("{COMPARE} --margin 5"));
    assert!(row["verdict"] == "no effect" && row["margin"] == 5.0, "{row}");
}

#[test]
fn compare_rejects_fractions_against_percentages() {
    let directory = write_shifted_pair(0.0, 1.0);
    write_scores(&directory, "with.csv", |item| 100.0 * make_score(item, 0.0, 1));
    for arguments in [COMPARE, "compare with.csv without.csv", "compare without.csv with.csv --percent"] {
        directory.assert_fails(arguments, 1, &["with.csv: the scores look like percentages", "fractions"]);
    }
    // Integer counts that are all below 2 in one file are not treated as fractions.
    write_scores(&directory, "without.csv", |item| (item % 2) as f64);
    write_scores(&directory, "with.csv", |item| (item % 5) as f64);
    assert_near(&compare_default_files(&directory)["delta"], 1.5, 1e-12);
}

#[test]
fn compare_tests_every_file_against_the_baseline_as_one_family() {
    let directory = write_shifted_pair(0.002, 1.0);
    write_scores(&directory, "third.csv", |item| make_score(item, 0.1, 2));
    let report = directory.run_json(&format!("{COMPARE} third.csv --names a,b,c"));
    let [second, third] = get_rows(&report) else { panic!("expected two rows: {report}") };
    assert_eq!([&second["resolver"], &third["resolver"]], ["b", "c"]);
    assert_eq!(third["p_holm"].as_f64().unwrap(), 2.0 * third["p"].as_f64().unwrap());
    let row = get_first_row(&directory, &format!("{COMPARE} third.csv --baseline third.csv"));
    assert_eq!([&row["resolver"], &row["verdict"]], ["without.csv", "hurts"]);
    directory.assert_fails("compare with.csv", 2, &["two or more files"]);
    directory.assert_fails(&format!("{COMPARE} --names a"), 2, &["2 distinct names"]);
}

#[test]
fn compare_seeds_need_welch_test_for_a_verdict() {
    for (seed_spread, expected) in [(0.001, "helps"), (0.05, "inconclusive")] {
        let directory = TestDirectory::new();
        for (arm, shift) in [("a", 0.0), ("b", 0.03)] {
            let mut combined = "item,seed,score\n".to_owned();
            for seed in 0..3 {
                let get_score = |item| make_score(item, shift + seed_spread * seed as f64, seed);
                write_scores(&directory, &format!("{arm}{seed}.csv"), get_score);
                combined.extend((0..40).map(|item| format!("{item},{seed},{}\n", get_score(item))));
            }
            directory.write(&format!("{arm}.csv"), combined);
        }
        let row = get_first_row(&directory, "compare a0.csv,a1.csv,a2.csv b0.csv,b1.csv,b2.csv --names a,b");
        assert_eq!(row["verdict"], expected);
        assert!(row["p"].as_f64() < Some(0.001) && row["n"] == 40, "{row}");
        assert_eq!(get_first_row(&directory, "compare a.csv b.csv --names a,b"), row);
    }
}

#[test]
fn compare_reads_trec_eval_output() {
    let directory = TestDirectory::new();
    let summary = format!("{:22}\tall\tbm25\n{:22}\tall\t0.3125\n", "runid", "map");
    for (name, values) in [("a.txt", [0.5, 0.25, 0.5, 0.0]), ("b.txt", [0.75, 0.5, 0.5, 0.75])] {
        let format_query = |(value, query): (f64, usize)| {
            format!(
                "{:22}\t{query}\t1000\n{:22}\t{query}\t{value:6.4}\n{:22}\t{query}\t0.2000\n",
                "num_ret", "map", "P_5"
            )
        };
        directory.write(name, values.into_iter().zip(301..).map(format_query).collect::<String>() + &summary);
    }
    let row = get_first_row(&directory, "compare a.txt b.txt");
    assert_eq!((&row["metric"], &row["p"]), (&"map".into(), &compare_default_files(&write_score_files())["p"]));
    assert_eq!(get_first_row(&directory, "compare a.txt b.txt --metric P_5")["identical"], true);
    directory.write("b.txt", summary);
    directory.assert_fails("compare a.txt b.txt", 1, &["b.txt", "run trec_eval with -q"]);
}

#[test]
fn compare_items_csv_reproduces_the_original_rows() {
    let directory = write_arm_files("group,item,gold,predicted", 60, |arm, item| {
        format!("{},={item},{},{}", item / 2, item % 3, item % (3 + 4 * arm) % 3)
    });
    let expected = directory.run_json(&format!("{COMPARE} --metric accuracy,macro-f1 --out first"));
    assert_eq!(get_rows(&directory.run_json("compare first/items.csv")), get_rows(&expected));

    directory.run("compare without.csv without.csv --metric accuracy,macro-f1 --out second", 0);
    let actual = directory.run_json("compare second/items.csv first/items.csv");
    assert_eq!(get_rows(&actual).len(), 2);
    for (actual, expected) in get_rows(&actual).iter().zip(get_rows(&expected)) {
        assert_eq!((&actual["metric"], &actual["ci"]), (&expected["metric"], &expected["ci"]));
    }
}

#[test]
fn compare_items_csv_accepts_a_control_as_baseline_and_reads_folds() {
    let directory = TestDirectory::new();
    let mut text = "setting,resolver,metric,item,group,without,with,fold\n".to_owned();
    for (setting, resolver, shift) in
        [("rate=15 inject=carry", "fast", 0.05), ("rate=15", "lead", 0.2), ("rate=30", "lead", 0.0)]
    {
        text.extend((0..40).map(|item| {
            let (without, with) = (make_score(item, 0.0, 0), make_score(item, shift, resolver.len() + setting.len()));
            format!("{setting},{resolver},f1,{item},{item},{without},{with},{}\n", item % 5)
        }));
    }
    directory.write("items.csv", text);
    let report = directory.run_json("compare items.csv");
    let [row] = get_rows(&report) else { panic!("expected one row: {report}") };
    assert_eq!([&row["test"], &row["verdict"]], ["corrected-resampled-t", "helps"]);
    let report = directory.run_json("compare items.csv --baseline lead");
    assert_near(&get_rows(&report).iter().find(|row| row["resolver"] == "fast").unwrap()["delta"], -0.15, 0.01);
}
