//! Whether tables are written or checked, and the outcome for each.

use std::fmt;

/// Whether computed tables are written or only checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TablesMode {
    /// Updates the files in `results/`.
    #[default]
    Write,
    /// Writes nothing, and fails if `results/` is out of date.
    Check,
}

/// The outcome for one table or file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) enum TableStatus {
    /// The file was up to date.
    Unchanged,
    /// The file was created or replaced.
    Written,
    /// An expected file does not exist.
    Missing,
    /// The file is out of date. The value is the number of the first differing line.
    Differs(usize),
    /// The file was written for a table that no longer exists.
    Orphaned,
    /// The table was skipped, because the named dataset is not available locally.
    MissingDataset(String),
    /// The table was skipped, because it is slow and must be requested by name.
    Slow(String),
    /// The table was skipped, because this build lacks the neural resolvers.
    MissingNeuralFeature,
    /// The dataset is about to be downloaded. The value is its licence terms.
    Fetching(String),
}

impl fmt::Display for TableStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unchanged => write!(formatter, "unchanged"),
            Self::Written => write!(formatter, "written"),
            Self::Missing => write!(formatter, "missing"),
            Self::Differs(line) => write!(formatter, "differs at line {line}"),
            Self::Orphaned => write!(formatter, "belongs to no table; delete it"),
            Self::MissingDataset(name) => {
                write!(formatter, "skipped, because its corpus is missing; run `ablate data fetch {name}`")
            }
            Self::Slow(name) => write!(formatter, "skipped as slow; run `ablate tables {name}`"),
            Self::MissingNeuralFeature => {
                write!(formatter, "skipped, because it needs a build with `--features neural`")
            }
            Self::Fetching(terms) => write!(formatter, "downloading\n{terms}"),
        }
    }
}
