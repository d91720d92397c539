//! The environment of a run: storage directories, read options, threads, warnings, progress and cancellation.
//!
//! The library keeps no process-wide settings, so runs with different contexts can share a process:
//!
//! ```
//! use ablate::context::Context;
//! use ablate::experiment::Experiment;
//!
//! let mut context = Context::from_env().with_threads(2)?;
//! context.read_options.set_encoding("windows-1252")?;
//!
//! // Another thread could do this at any time, through a clone of the token.
//! context.cancellation.cancel();
//! assert!(matches!(Experiment::new("summarise").run(&context), Err(ablate::Error::Cancelled)));
//! # Ok::<(), ablate::Error>(())
//! ```

mod cancellation;
mod network_options;
mod progress;
mod read_options;
mod store_options;

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use indicatif::MultiProgress;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub use self::cancellation::CancellationToken;
pub(crate) use self::network_options::{ProxySetting, Secret};
pub use self::progress::Progress;
pub(crate) use self::read_options::DOCUMENT_KEYS;
pub use self::read_options::ReadOptions;
pub use self::store_options::StoreOptions;
use crate::{Error, Result};

const MAX_THREADS: usize = 1024;

type WarningHandler = dyn Fn(&str) + Send + Sync;

/// The settings and services of a run. Clones share the thread pool, the warning handler and the cancellation token.
///
/// The default has no cache directory, uses the current rayon pool, shows no progress and writes warnings to standard
/// error.
#[derive(Clone, Default)]
pub struct Context {
    /// The locations from which datasets and encoders are loaded, and where they are cached.
    pub store_options: StoreOptions,
    /// The options for reading input files.
    pub read_options: ReadOptions,
    /// Lets later runs with the same key reuse the output of a `cmd:` resolver or task. With `None`, nothing is cached.
    pub cache_key: Option<String>,
    /// Whether progress bars and status lines go to standard error.
    pub show_progress: bool,
    /// The token that cancels the run with [`Error::Cancelled`].
    pub cancellation: CancellationToken,
    /// Draws the progress bar of each nested stage on a separate line.
    progress_bars: MultiProgress,
    thread_pool: Option<Arc<ThreadPool>>,
    warning_handler: Option<Arc<WarningHandler>>,
}

impl Context {
    /// Returns the default context with [`StoreOptions::from_env`].
    pub fn from_env() -> Self {
        Self { store_options: StoreOptions::from_env(), ..Self::default() }
    }

    /// Returns the context with a pool of `thread_count` threads. Results do not depend on `thread_count`.
    pub fn with_threads(self, thread_count: usize) -> Result<Self> {
        if !(1..=MAX_THREADS).contains(&thread_count) {
            return Err(Error::Usage(format!("--threads must be from 1 to {MAX_THREADS}, but is {thread_count}")));
        }
        let pool = ThreadPoolBuilder::new().num_threads(thread_count).build();
        let pool = pool.map_err(|error| Error::Usage(format!("cannot start {thread_count} threads: {error}")))?;
        Ok(Self { thread_pool: Some(Arc::new(pool)), ..self })
    }

    /// Sends warnings to `handler` instead of standard error. An experiment puts its warnings in its report instead.
    pub fn with_warning_handler(self, handler: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { warning_handler: Some(Arc::new(handler)), ..self }
    }

    /// Emits `message` as a warning that data was dropped or may have been misread.
    pub fn warn(&self, message: &str) {
        match &self.warning_handler {
            Some(handler) => handler(message),
            None => write_line_to_stderr(message),
        }
    }

    /// Logs `message` as a status line if [`Context::show_progress`] is set. Status lines are not part of a result.
    pub fn log_status(&self, message: &str) {
        if self.show_progress {
            write_line_to_stderr(message);
        }
    }

    /// Starts a stage of `step_count` steps. Its bar is cleared when the returned value is dropped.
    pub fn start_progress(&self, label: &str, step_count: usize) -> Progress {
        let label = self.show_progress.then(|| replace_control_characters(label));
        Progress::new(&self.progress_bars, label, step_count, self.cancellation.clone())
    }

    /// Runs `work` on this context's thread pool, and returns its result.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.thread_pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Queues `job` on this context's thread pool. Jobs start in the order in which they are queued.
    pub(crate) fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        match &self.thread_pool {
            Some(pool) => pool.spawn_fifo(job),
            None => rayon::spawn_fifo(job),
        }
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.thread_pool.as_ref().map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads())
    }

    /// Runs `work` on the thread pool, and returns its result with its distinct warnings. They are sorted, so that their
    /// order does not depend on the threads.
    pub(crate) fn collect_warnings<T: Send>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send,
    ) -> Result<(T, Vec<String>)> {
        let warnings = Arc::new(Mutex::new(BTreeSet::new()));
        let sink = Arc::clone(&warnings);
        let scoped = self.clone().with_warning_handler(move |message| {
            sink.lock().unwrap_or_else(PoisonError::into_inner).insert(message.to_owned());
        });
        let result = self.install(|| work(&scoped));
        let warnings = Vec::from_iter(std::mem::take(&mut *warnings.lock().unwrap_or_else(PoisonError::into_inner)));
        // A warning may explain the failure.
        let result = result.inspect_err(|_| warnings.iter().for_each(|message| self.warn(message)));
        Ok((result?, warnings))
    }
}

impl AsRef<Self> for Context {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Context");
        fields.field("store_options", &self.store_options).field("read_options", &self.read_options);
        fields.field("thread_count", &self.thread_count()).finish_non_exhaustive()
    }
}

fn write_line_to_stderr(message: &str) {
    // A write error on standard error cannot be reported, so it is ignored.
    let _ = writeln!(io::stderr(), "{}", replace_control_characters(message));
}

fn replace_control_characters(text: &str) -> String {
    text.replace(char::is_control, " ")
}
