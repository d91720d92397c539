//! Runs `ablate` in a temporary directory.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A temporary directory that is the working directory of commands and contains their cache.
pub(crate) struct TestDirectory(TempDir);

/// The captured output of a command.
pub(crate) struct CommandOutput {
    pub stdout: String,
    pub stderr: String,
}

impl TestDirectory {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.get_path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn write_records(&self, name: &str, records: impl IntoIterator<Item = Value>) {
        self.write(name, records.into_iter().map(|record| format!("{record}\n")).collect::<String>());
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    /// Runs `ablate` with `arguments`, split at spaces, and checks its exit status.
    #[track_caller]
    pub(crate) fn run(&self, arguments: &str, status: i32) -> CommandOutput {
        self.run_with_args(&arguments.split_whitespace().collect::<Vec<_>>(), status)
    }

    /// Returns an `ablate` command that runs in this directory.
    pub(crate) fn build_command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ablate"));
        command.current_dir(self.0.path()).env("ABLATE_CACHE", self.get_path("cache")).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Like [`Self::run`], for `arguments` that contain spaces.
    #[track_caller]
    pub(crate) fn run_with_args(&self, arguments: &[&str], status: i32) -> CommandOutput {
        let output = self.build_command().args(arguments).assert().code(status).get_output().clone();
        CommandOutput {
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn run_json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"), 0).stdout).unwrap()
    }

    /// Asserts that `arguments` exit with `status`, an empty stdout, and a stderr that contains each of `phrases`.
    #[track_caller]
    pub(crate) fn assert_fails(&self, arguments: &str, status: i32, phrases: &[&str]) {
        let output = self.run(arguments, status);
        assert_eq!(output.stdout, "");
        assert_contains(&output.stderr, phrases);
    }
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "expected `{phrase}` in:\n{text}"));
}

#[track_caller]
pub(crate) fn assert_near(actual: &Value, expected: f64, tolerance: f64) {
    assert!((actual.as_f64().unwrap() - expected).abs() <= tolerance, "expected {expected}, found {actual}");
}

pub(crate) fn get_rows(report: &Value) -> &[Value] {
    report["comparisons"].as_array().unwrap()
}

/// Returns a record whose gold sentence ranks first only if its pronoun is resolved to Maria.
pub(crate) fn make_story(id: usize) -> Value {
    // Copies of a text would be one group, so stories differ in their final punctuation.
    let last_sentence = format!("She signed the peace treaty{}", ".".repeat(id + 1));
    let sentences = ["Maria arrived.", "Cold rain flooded the valley.", &last_sentence];
    json!({"id": format!("story{id}"), "sentences": sentences, "extract": [2], "summary": "A peace treaty was signed.",
           "clusters": [[[0, 5], [45, 48]]]})
}
