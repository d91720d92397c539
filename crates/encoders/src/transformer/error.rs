//! The errors of loading and running an encoder.

use std::io;
use std::path::PathBuf;

/// The reason why an encoder could not be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum EncoderError {
    /// One of the encoder's files could not be read.
    #[error("{}: {source}", path.display())]
    Io {
        /// The path of the file.
        path: PathBuf,
        /// The operating system's error.
        source: io::Error,
    },
    /// The files are corrupt, or describe an unsupported architecture.
    #[error("model {}: {message}", directory.display())]
    InvalidModel {
        /// The directory that holds the files.
        directory: PathBuf,
        /// The file or property that is invalid, and why.
        message: String,
    },
    /// The tokeniser rejected a text.
    #[error("the encoder's tokeniser failed: {0}")]
    Tokeniser(String),
}
