//! The records that an experiment runs on.

use crate::corpus::Record;
use crate::{Error, Result};

/// The records of a run, with notes on how they were selected.
#[derive(Debug, Default)]
pub struct Selection {
    /// The records still in the run.
    pub records: Vec<Record>,
    /// The categories that the dataset's benchmark scores; empty for all of them.
    pub classes: Vec<String>,
    /// Messages to report to the user.
    pub notes: Vec<String>,
    /// Why the queries of the dataset could not be read. A task that needs queries must fail with this message.
    pub query_error: Option<String>,
}

impl Selection {
    /// Removes the records that fail `predicate`, and adds a note that they lack `requirement`. Fails if no record
    /// remains.
    pub fn require(&mut self, requirement: &str, predicate: impl Fn(&Record) -> bool) -> Result<()> {
        let total = self.records.len();
        let excluded: Vec<Record> = self.records.extract_if(.., |record| !predicate(record)).collect();
        if self.records.is_empty() {
            return Err(Error::Data(format!("no document has {requirement}")));
        }
        if !excluded.is_empty() {
            let names: Vec<&str> = excluded.iter().take(3).map(|record| record.source.id.as_str()).collect();
            let ellipsis = if excluded.len() > names.len() { ", ..." } else { "" };
            let (count, names) = (excluded.len(), names.join(", "));
            self.notes.push(format!(
                "Left out of every arm: {count} of {total} documents ({names}{ellipsis}), for lack of {requirement}."
            ));
        }
        Ok(())
    }
}
