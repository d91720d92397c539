//! Conversion of an external resolver's mentions to spans of the document's text.

use super::align::AlignmentText;
use crate::corpus::external::PredictionContent;
use crate::corpus::jsonl::{CodePointIndex, check_word_boundaries};
use crate::document::Chains;

/// Returns the chains of `content` as spans of `text`.
pub(super) fn align_chains(content: &PredictionContent, text: &str) -> Result<Chains, String> {
    let chains = match content {
        PredictionContent::Offsets(clusters, confidences) => {
            CodePointIndex::new(text).read_chains_with_confidences(clusters, confidences)
        }
        PredictionContent::Text(source_text, chains) if source_text == text => Ok(chains.clone().unwrap_or_default()),
        PredictionContent::Text(source_text, chains) => AlignmentText::new(source_text)
            .map_chains(chains.as_ref().unwrap_or(&Chains::default()), &AlignmentText::new(text)),
    }?;
    check_word_boundaries(text, &chains)?;
    Ok(chains)
}
