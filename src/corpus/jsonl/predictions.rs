//! Responses that contain `predicted_clusters` in addition to the gold `clusters`.

use std::borrow::Cow;

use super::object::{CaseInsensitiveObject, PREDICTED_CLUSTERS};
use super::offsets::CodePointIndex;
use crate::corpus::record::{Dataset, Record};
use crate::document::Chains;
use crate::{Error, Result};

impl Dataset {
    /// Returns the dataset as a response. If any document has `predicted_clusters`, all must, and those are the chains.
    pub(crate) fn select_predictions(&self) -> Result<Cow<'_, Self>> {
        let has_predictions =
            |record: &Record| record.other_keys.keys().any(|key| key.eq_ignore_ascii_case(PREDICTED_CLUSTERS));
        if !self.records.iter().any(has_predictions) {
            return Ok(Cow::Borrowed(self));
        }
        let mut response = self.clone();
        for record in &mut response.records {
            let make_error =
                |message| Error::input(&self.name, None, format!("document `{}`: {message}", record.source.id));
            record.gold.chains = Some(read_predicted_chains(record).map_err(make_error)?);
        }
        Ok(Cow::Owned(response))
    }
}

fn read_predicted_chains(record: &Record) -> Result<Chains, String> {
    let mut keys = CaseInsensitiveObject::from_value(record.other_keys.clone().into(), "a document")?;
    let clusters: Option<Vec<_>> =
        keys.take_list(PREDICTED_CLUSTERS, "a list of chains, each a list of [start, end]")?;
    let clusters = clusters.ok_or("`predicted_clusters` is missing, although other documents have it")?;
    CodePointIndex::new(&record.source.text).to_chains(&clusters)
}
