//! The error type of the library.

use std::io;
use std::path::PathBuf;

/// The result type of every fallible operation in this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cause of a failure. Each message is self-contained and needs no further context.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name that is not among the valid names.
    #[error("unknown {kind} `{name}`; choose from {}", valid.join(", "))]
    Unknown {
        /// The category of the name, such as "resolver".
        kind: String,
        /// The name that was received.
        name: String,
        /// The valid names.
        valid: Vec<String>,
    },
    /// An invalid option, argument or combination of them.
    #[error("{0}")]
    Usage(String),
    /// Input that violates its format or exceeds a size limit.
    #[error("{origin}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    Input {
        /// The file, stream or document.
        origin: String,
        /// The 1-based line number, if it is known.
        line: Option<usize>,
        /// The description of the error.
        message: String,
    },
    /// Well-formed data that lacks a required annotation or item.
    #[error("{0}")]
    Data(String),
    /// A dataset that is not available locally and could not be downloaded.
    #[error("dataset {name}: {message}")]
    Fetch {
        /// The name of the dataset.
        name: String,
        /// The cause of the error and the suggested fix.
        message: String,
    },
    /// A model file that is corrupt, or has another model kind or a newer format version.
    #[error("model {name}: {message}")]
    Model {
        /// The model's name or path.
        name: String,
        /// The reason why the file was rejected.
        message: String,
    },
    /// The external command of a resolver or task failed.
    #[error("command `{command}`: {message}")]
    Command {
        /// The command line.
        command: String,
        /// The description of the failure.
        message: String,
    },
    /// The caller cancelled the run.
    #[error("the run was cancelled")]
    Cancelled,
    /// An I/O operation failed.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or stream.
        path: PathBuf,
        /// The underlying I/O error.
        source: io::Error,
    },
}

impl Error {
    /// Creates an [`Error::Unknown`] that lists the `valid` names.
    pub fn unknown(kind: &str, name: &str, valid: impl IntoIterator<Item: ToString>) -> Self {
        Self::Unknown {
            kind: kind.to_owned(),
            name: name.to_owned(),
            valid: valid.into_iter().map(|name| name.to_string()).collect(),
        }
    }

    /// Creates an [`Error::Input`] for `origin`. `line` is a line number or `None`.
    pub fn input(origin: impl ToString, line: impl Into<Option<usize>>, message: impl ToString) -> Self {
        Self::Input { origin: origin.to_string(), line: line.into(), message: message.to_string() }
    }

    /// Returns a function that adds `path` to an I/O error: `fs::read(path).map_err(Error::io(path))`.
    pub fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.into(), source }
    }

    /// Returns whether the error is caused by invalid arguments, rather than by the data or the system.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Unknown { .. } | Self::Usage(_))
    }
}
