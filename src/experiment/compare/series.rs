//! The common representation of all input formats of `compare`.

use crate::experiment::score_file::ScoreFile;
use crate::report::Label;

/// The per-item results of one run under one setting.
pub(super) struct RunSeries {
    /// The arm that the series belongs to within its file.
    pub(super) role: SeriesRole,
    pub(super) setting: Label,
    /// `None` if the file does not name a metric.
    pub(super) metric: Option<String>,
    pub(super) scores: ScoreFile,
    /// For cross-validated results, the fold of each row of `scores`.
    pub(super) fold_indices: Option<Vec<usize>>,
}

/// The arm within a file that a series belongs to.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum SeriesRole {
    /// The file has only this arm.
    WholeFile,
    /// The column `without` of an `items.csv`.
    Without,
    /// The column `with` of an `items.csv`, for this resolver.
    Resolver(String),
    /// The column `with` of an `items.csv`, for this control.
    Control(String),
}

impl RunSeries {
    pub(super) fn new(metric: Option<String>, scores: ScoreFile) -> Self {
        Self { role: SeriesRole::WholeFile, setting: Label::default(), metric, scores, fold_indices: None }
    }
}
