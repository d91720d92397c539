//! `ablate tables`.

use assert_cmd::Command;

use crate::support::{CommandOutput, TestDirectory, assert_contains, make_story};

const CUSTOM_TASK_FILE: &str = "# Stories <b>of ours</b>,\n# not theirs.\ntask = 'summarise'\ndataset = 'my stories.jsonl'\nresolver = 'gold'\n\
                    [set]\nrate = 33\nweighting = 'tf'\n[[paper]]\nmetric = 'f1'\nwithout = 0.25\nwith = 0.5\n";

fn create_project() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_records("tasks/my stories.jsonl", (0..12).map(make_story));
    directory.write("tasks/mine.toml", CUSTOM_TASK_FILE);
    directory
}

/// Runs `ablate` with an empty cache and environment, so that no installed corpus is visible.
#[track_caller]
fn run_without_corpora(directory: &TestDirectory, arguments: &str, status: i32) -> CommandOutput {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ablate"));
    command.current_dir(directory.get_path("")).env_clear().env("ABLATE_CACHE", directory.get_path("cache"));
    let output = command.args(arguments.split(' ')).assert().code(status).get_output().clone();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    CommandOutput { stdout, stderr }
}

#[test]
fn tables_in_empty_directory_writes_built_in_tables_and_lists_skipped() {
    let directory = TestDirectory::new();
    let output = run_without_corpora(&directory, "tables", 0);
    let skipped = "study2-summarise: skipped, because its corpus is missing; run `ablate data fetch duc-ctr`";
    assert_contains(&output.stdout, &["results/summarise-sample.md: written", skipped, "ablate data fetch gum"]);
    let index = directory.read("results/README.md");
    assert_contains(&index, &["[summarise-sample](summarise-sample.md)", "summarise-gum (not made yet)"]);
    run_without_corpora(&directory, "tables --check --threads 1", 0);
    assert_contains(
        &run_without_corpora(&directory, "tables --check summarise-gum", 1).stderr,
        &["nothing was checked"],
    );
}

#[test]
fn tables_custom_task_file_writes_table_with_provenance() {
    let directory = create_project();
    directory.run("tables mine", 0);
    let command = "ablate --task summarise --dataset 'tasks/my stories.jsonl' --resolver gold --set rate=33";
    let report = directory.run_json("--task tasks/mine.toml");
    let phrases =
        [command, report["signature"].as_str().unwrap(), "25.00 to 50.00", r"\<b\>of ours\</b\>, not theirs."];
    assert_contains(&directory.read("results/mine.md"), &phrases);
    assert!(!directory.run("tables tasks/mine.toml", 0).stdout.contains("written"));
}

#[test]
fn tables_check_fails_on_difference_without_writing() {
    let directory = create_project();
    assert_contains(&directory.run("tables --check mine", 1).stdout, &["results/mine.md: missing"]);
    assert!(!directory.get_path("results").exists());
    directory.run("tables mine", 0);
    let page = directory.read("results/mine.md");
    directory.write("results/mine.md", page.replace('\n', "\r\n"));
    directory.run("tables --check mine", 0);
    directory.write("results/mine.md", page.replace("| helps", "| hurts"));
    assert_contains(&directory.run("tables --check mine", 1).stdout, &["results/mine.md: differs at line 9"]);
    directory.run("tables mine", 0);
    assert_eq!(directory.read("results/mine.md"), page);
}

#[test]
fn tables_skips_slow_tables_and_check_fails_on_orphans() {
    let directory = create_project();
    directory.write("tasks/mine.toml", format!("{CUSTOM_TASK_FILE}[table]\nslow = true"));
    assert_contains(&run_without_corpora(&directory, "tables", 0).stdout, &["mine: skipped as slow"]);
    assert_contains(&run_without_corpora(&directory, "tables", 0).stderr, &["Add --fetch", "Add --all"]);
    directory.run("tables mine", 0);
    std::fs::rename(directory.get_path("results/mine.md"), directory.get_path("results/old.md")).unwrap();
    assert_contains(
        &run_without_corpora(&directory, "tables --check", 1).stdout,
        &["results/old.md: belongs to no table"],
    );
}

#[test]
fn tables_rejects_invalid_input_and_keeps_user_files() {
    let directory = create_project();
    directory.assert_fails("tables mien", 2, &["unknown table", "mine", "study1-summarise"]);
    directory.write("results/README.md", "My notes");
    directory.assert_fails("tables mine", 1, &["README.md", "did not write"]);
    assert_eq!(directory.read("results/README.md"), "My notes");
    directory.write("tasks/mine.toml", format!("{CUSTOM_TASK_FILE}[table]\nslwo = true"));
    directory.assert_fails("tables mine", 1, &["mine.toml", "slwo"]);
}

#[test]
fn tables_fetch_prints_licence_before_download() {
    let directory = TestDirectory::new();
    let mut command = directory.build_command();
    command.env("ABLATE_MIRROR", directory.get_path("")).args(["tables", "--fetch", "study2-summarise"]);
    let output = command.assert().code(1).get_output().clone();
    assert_contains(&String::from_utf8_lossy(&output.stdout), &["duc-ctr: downloading", "licence: No licence given"]);
    assert_contains(&String::from_utf8_lossy(&output.stderr), &["no duc-ctr.tar.xz"]);
}

#[test]
fn task_file_path_is_run_instead_of_built_in_table_of_same_name() {
    let directory = TestDirectory::new();
    directory.write_records("mine/my stories.jsonl", (0..12).map(make_story));
    directory.write("mine/summarise-sample.toml", CUSTOM_TASK_FILE);
    directory.run("tables mine/summarise-sample.toml", 0);
    assert_contains(
        &directory.read("results/summarise-sample.md"),
        &["my stories.jsonl", "tables mine/summarise-sample.toml"],
    );
    directory.assert_fails("tables missing/summarise-sample.toml", 1, &["missing/summarise-sample.toml"]);
}

#[test]
fn built_in_task_file_ignores_directories_named_like_its_dataset() {
    let directory = TestDirectory::new();
    ["duc-ctr/a.txt", "tasks/duc-ctr/a.txt"].iter().for_each(|name| directory.write(name, "Text."));
    assert_contains(
        &run_without_corpora(&directory, "tables study2-summarise --check", 1).stdout,
        &["skipped, because its corpus is missing"],
    );
}
