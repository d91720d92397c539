//! The life cycle of a `cmd:` process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use ablate::document::{Depth, Source};
use ablate::{Context, Error};

use crate::support::{TestDirectory, assert_contains};

/// The timeout, which only a failing test reaches.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Starts `ablate resolve` with `command_line` as its resolver, and sends it one document.
fn start_resolve(directory: &TestDirectory, command_line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ablate"));
    command
        .args(["resolve", "-", "--to=jsonl", &format!("--resolver=cmd:{command_line}")])
        .current_dir(directory.get_path(""));
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.as_ref().unwrap(), r#"{{"id": "a", "text": "Anna left."}}"#).unwrap();
    child
}

#[track_caller]
fn run_with_timeout<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(TIMEOUT).unwrap()
}

fn read_first_line(pipe: impl Read + Send + 'static) -> String {
    run_with_timeout(|| BufReader::new(pipe).lines().next().unwrap().unwrap())
}

/// Returns a command line whose grandchild ignores SIGTERM and holds the FIFO `alive` open while it runs.
fn create_lingering_command(directory: &TestDirectory) -> String {
    assert!(Command::new("mkfifo").arg(directory.get_path("alive")).status().unwrap().success());
    format!("(trap '' TERM; sleep 200 > '{}') & wait", directory.get_path("alive").display())
}

/// Calls `stop` once the grandchild runs, and waits until the grandchild has exited.
fn assert_grandchild_exits(directory: &TestDirectory, stop: impl FnOnce()) {
    let path = directory.get_path("alive");
    let mut fifo = run_with_timeout(|| fs::File::open(path).unwrap());
    stop();
    assert_eq!(run_with_timeout(move || fifo.read(&mut [0]).unwrap()), 0);
}

#[test]
fn terminated_run_ends_descendants_of_command() {
    for signal in ["TERM", "HUP", "KILL"] {
        let directory = TestDirectory::new();
        let mut run = start_resolve(&directory, &create_lingering_command(&directory));
        assert_grandchild_exits(&directory, || {
            let kill = format!("kill -s {signal} {}", run.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        });
        assert!(!run.wait().unwrap().success());
    }
}

#[test]
fn cancelled_wait_returns_error_and_ends_descendants_of_command() {
    let (directory, context) = (TestDirectory::new(), Context::default());
    let name = format!("cmd:{}", create_lingering_command(&directory));
    let resolver = ablate::resolve::load_resolver(&context, &name, 0).unwrap();
    let document = ablate::analyse::analyse(&Source::new("a", "Anna left."), Depth::Tokens).unwrap();
    let run = thread::spawn(move || resolver.resolve(&document));
    assert_grandchild_exits(&directory, || context.cancellation.cancel());
    assert!(matches!(run.join().unwrap(), Err(Error::Cancelled)));
}

#[test]
fn long_wait_is_reported_with_masked_command() {
    let directory = TestDirectory::new();
    let mut run = start_resolve(&directory, "KEY=hunter2 sleep 200");
    assert_contains(&read_first_line(run.stderr.take().unwrap()), &["waiting for `KEY=*** sleep 200`"]);
    run.kill().and_then(|()| run.wait()).unwrap();
}

#[test]
fn resolve_prints_result_before_input_closes() {
    let directory = TestDirectory::new();
    let mut run = start_resolve(&directory, r#"read line; echo '{"id": "a", "clusters": []}'; cat"#);
    assert_contains(&read_first_line(run.stdout.take().unwrap()), &[r#""id":"a""#]);
    assert!(run.wait().unwrap().success());
}
