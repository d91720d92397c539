//! A user's command, run by the platform's shell. Threads read its standard output and standard error, so neither pipe
//! can fill up while the caller waits on the other.

use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, ErrorKind, Read};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

#[cfg(unix)]
use super::group::ProcessGroup;
use super::secrets::{mask_command_line, mask_echoed_secrets};
use crate::{Context, Error, Result};

/// The limits on the tail of standard error that is retained and shown.
const STDERR_TAIL_BYTES: usize = 8192;
const STDERR_TAIL_LINES: usize = 20;

const CHUNK_BYTES: usize = 1 << 16;
const MAX_QUEUED_CHUNKS: usize = 16;

/// The timeout for a failed command to exit, so that its exit status can be reported.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
const OUTPUT_POLL_INTERVAL: Duration = Duration::from_millis(50);
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// The duration after which a wait is first logged. The threshold is multiplied by four after each message.
const FIRST_WAIT_NOTICE: Duration = Duration::from_secs(2);

/// A running command. Dropping it terminates the command and, on Unix, its descendants.
pub(crate) struct Process {
    context: Context,
    command_line: String,
    child: Child,
    #[cfg(unix)]
    group: Option<ProcessGroup>,
    stdout_chunks: Receiver<Vec<u8>>,
    current_chunk: Cursor<Vec<u8>>,
    stderr_tail: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects at the end of standard error.
    stderr_closed: Receiver<()>,
    next_wait_notice: Duration,
}

impl Process {
    /// Starts `command_line` with the additional environment `variables`.
    ///
    /// The caller must write to the returned standard input on another thread than the one that reads the output.
    pub(crate) fn start(
        context: &Context,
        command_line: &str,
        variables: &[(&str, &str)],
    ) -> Result<(Self, ChildStdin)> {
        let make_error = |error: io::Error| Error::Command {
            command: mask_command_line(command_line),
            message: format!("cannot start: {error}"),
        };
        let mut command = build_shell_command(command_line);
        // Python would buffer its output, and on Windows would not read UTF-8.
        command.env("PYTHONUNBUFFERED", "1").env("PYTHONIOENCODING", "utf-8").envs(variables.iter().copied());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        let group = Some(ProcessGroup::create_for_command(&mut command).map_err(make_error)?);
        let mut child = command.spawn().map_err(make_error)?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three are piped") };

        let (chunk_sender, stdout_chunks) = mpsc::sync_channel(MAX_QUEUED_CHUNKS);
        thread::spawn(move || read_chunks(stdout, |chunk| chunk_sender.send(chunk.to_vec()).is_ok()));

        let (stderr_open, stderr_closed) = mpsc::channel();
        let stderr_tail = Arc::new(Mutex::new(VecDeque::new()));
        let shared_tail = Arc::clone(&stderr_tail);
        thread::spawn(move || {
            read_chunks(stderr, |chunk| {
                let mut tail = shared_tail.lock().unwrap_or_else(PoisonError::into_inner);
                tail.extend(chunk);
                let excess_bytes = tail.len().saturating_sub(STDERR_TAIL_BYTES);
                tail.drain(..excess_bytes);
                true
            });
            drop(stderr_open);
        });
        let process = Self {
            context: context.clone(),
            command_line: command_line.to_owned(),
            child,
            #[cfg(unix)]
            group,
            stdout_chunks,
            current_chunk: Cursor::default(),
            stderr_tail,
            stderr_closed,
            next_wait_notice: FIRST_WAIT_NOTICE,
        };
        Ok((process, stdin))
    }

    /// Appends the next line of standard output, with its line feed, to `buffer`. Returns false at the end of the output.
    pub(crate) fn read_line(&mut self, buffer: &mut Vec<u8>, max_line_bytes: usize) -> Result<bool> {
        let start = buffer.len();
        loop {
            let byte_count = self.current_chunk.read_until(b'\n', buffer).expect("reading from memory cannot fail");
            if buffer.len() - start > max_line_bytes {
                return Err(self.terminate_with_error(&format!(
                    "printed a line longer than the limit of {} MiB",
                    max_line_bytes >> 20
                )));
            }
            if byte_count > 0 && buffer.ends_with(b"\n") {
                return Ok(true);
            }
            let Some(chunk) = self.receive_chunk()? else { return Ok(buffer.len() > start) };
            self.current_chunk = Cursor::new(chunk);
        }
    }

    /// Waits for the command to exit, once its output has ended. Returns an error unless the exit status is 0.
    pub(crate) fn wait_for_success(&mut self) -> Result<()> {
        let start = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(Some(status)) if status.success() => return Ok(()),
                Ok(Some(_)) => return Err(self.terminate_with_error("failed")),
                Ok(None) => self.check_wait(start, "exit")?,
                Err(error) => return Err(self.terminate_with_error(&error.to_string())),
            }
            thread::sleep(EXIT_POLL_INTERVAL);
        }
    }

    /// Terminates the command, and returns an error with `message`, the exit status and the end of standard error.
    pub(crate) fn terminate_with_error(&mut self, message: &str) -> Error {
        let mut message = message.to_owned();
        if let Some(status) = self.wait_for_exit(EXIT_TIMEOUT).filter(|status| !status.success()) {
            message += &format!(" ({status})");
        }
        self.terminate();
        // Not joined: a descendant that left the process group may hold the pipe open.
        let _ = self.stderr_closed.recv_timeout(EXIT_TIMEOUT);
        let bytes = Vec::from(self.stderr_tail.lock().unwrap_or_else(PoisonError::into_inner).clone());
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<&str> = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
        if !lines.is_empty() {
            message += "\nThe end of its standard error:";
            let last_lines = &lines[lines.len().saturating_sub(STDERR_TAIL_LINES)..];
            message.extend(last_lines.iter().flat_map(|line| ["\n  ", line]));
        }
        let message = mask_echoed_secrets(&self.command_line, message);
        Error::Command { command: mask_command_line(&self.command_line), message }
    }

    fn receive_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let start = Instant::now();
        loop {
            self.check_wait(start, "print")?;
            match self.stdout_chunks.recv_timeout(OUTPUT_POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return Ok(received.ok()),
            }
        }
    }

    /// Reports a long wait for the command to perform `action`, and returns an error if the run was cancelled.
    fn check_wait(&mut self, start: Instant, action: &str) -> Result<()> {
        if start.elapsed() >= self.next_wait_notice {
            let (command, seconds) = (mask_command_line(&self.command_line), self.next_wait_notice.as_secs());
            self.context.log_status(&format!("Still waiting for `{command}` to {action}, after {seconds} s."));
            self.next_wait_notice *= 4;
        }
        self.context.cancellation.check()
    }

    fn wait_for_exit(&mut self, timeout: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + timeout;
        loop {
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(EXIT_POLL_INTERVAL),
                status => return status.ok().flatten(),
            }
        }
    }

    fn terminate(&mut self) {
        #[cfg(unix)]
        if self.group.take().is_some() {
            // The command may handle SIGTERM.
            self.wait_for_exit(EXIT_TIMEOUT);
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.terminate();
    }
}

/// Passes each chunk of `pipe` to `consume`, until the pipe ends or `consume` returns false.
fn read_chunks(mut pipe: impl Read, mut consume: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match pipe.read(&mut buffer) {
            Ok(byte_count @ 1..) if consume(&buffer[..byte_count]) => {}
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

#[cfg(not(windows))]
fn build_shell_command(command_line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", command_line]);
    command
}

#[cfg(windows)]
fn build_shell_command(command_line: &str) -> Command {
    use std::os::windows::process::CommandExt;

    // With /S, cmd removes the outer quotation marks and leaves the rest as typed.
    let mut command = Command::new("cmd");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command_line}\""));
    command
}
