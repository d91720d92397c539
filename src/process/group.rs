//! A process group that does not outlive this process.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread;

/// Waits for the end of its standard input, and then terminates its own process group.
const WATCHDOG_SCRIPT: &str = "trap '' HUP INT TERM TTIN TTOU; read -r line; kill -s TERM 0; sleep 1; kill -s KILL 0";

/// A process group whose members get SIGTERM, and SIGKILL one second later, when it is dropped or this process ends.
///
/// The group's leader is a watchdog that reads a pipe from this process. The kernel closes that pipe however this
/// process ends, so no signal handler is needed, and SIGKILL is covered too.
pub(super) struct ProcessGroup {
    watchdog: Option<Child>,
}

impl ProcessGroup {
    /// Creates a group, and configures `command` to start in it.
    pub(super) fn create_for_command(command: &mut Command) -> io::Result<Self> {
        let mut watchdog = Command::new("sh");
        watchdog.args(["-c", WATCHDOG_SCRIPT]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let watchdog = watchdog.process_group(0).spawn()?;
        command.process_group(watchdog.id().cast_signed());
        Ok(Self { watchdog: Some(watchdog) })
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(mut watchdog) = self.watchdog.take() {
            drop(watchdog.stdin.take());
            thread::spawn(move || watchdog.wait());
        }
    }
}
