//! The inputs of one run of a task.

use super::settings::Settings;
use crate::Context;
use crate::corpus::Record;
use crate::document::{Document, Language};

/// The inputs that all arms of one comparison share.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// The selected records, without their gold chains.
    pub records: &'a [Record],
    /// The categories to score; empty for all of them.
    pub classes: &'a [String],
    /// Each record's text, analysed and never rewritten.
    pub documents: &'a [Document],
    /// The value of each task setting.
    pub settings: &'a Settings,
    /// The metrics to return, in this order.
    pub metrics: &'a [&'a str],
    /// The seed for all random choices.
    pub seed: u64,
    /// The number of earlier runs of this arm, which is above 0 only when a nondeterministic task is repeated.
    pub repeat_index: usize,
    /// The store, progress, warnings and cancellation of the run.
    pub context: &'a Context,
}

impl Trial<'_> {
    /// Returns the language of the documents, which is also that of their queries, hypotheses and references.
    pub fn language(&self) -> Language {
        self.documents.first().map(|document| document.language).unwrap_or_default()
    }
}
