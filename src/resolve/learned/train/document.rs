//! Annotated documents, preprocessed for training.

use super::super::activations::EncoderActivations;
use super::super::markable::Markables;
use super::labels::{AnnotationCoverage, LinkLabels};
use crate::corpus::Gold;
use crate::document::Document;
use crate::learn::hashing::hash_string;
use crate::{Error, Result};

/// A parsed document with its annotation.
#[derive(Clone, Copy)]
pub(crate) struct AnnotatedDocument<'a> {
    /// The document, with predicted trees to match the conditions at inference.
    pub document: &'a Document,
    /// The gold chains, or the gold pronoun and its two candidate names.
    pub gold: &'a Gold,
    /// The coverage of the gold chains.
    pub coverage: AnnotationCoverage,
}

impl AnnotatedDocument<'_> {
    /// Returns a hash of the text and the annotation.
    pub(crate) fn compute_digest(&self) -> u64 {
        hash_string(&format!("{:?}", (&self.document.text, &self.gold.chains, &self.gold.choice, self.coverage)))
    }
}

/// A document's markables and labels.
pub(crate) struct TrainingDocument<'a> {
    pub markables: Markables<'a>,
    /// The activations from a trained auxiliary module, which are set only for held-out documents.
    pub activations: EncoderActivations,
    pub annotated: AnnotatedDocument<'a>,
    pub(super) labels: LinkLabels,
}

impl<'a> TrainingDocument<'a> {
    pub(crate) fn from_documents(documents: &[AnnotatedDocument<'a>]) -> Result<Vec<Self>> {
        documents.iter().map(Self::new).collect()
    }

    fn new(annotated: &AnnotatedDocument<'a>) -> Result<Self> {
        let AnnotatedDocument { document, gold, coverage } = *annotated;
        let markables = Markables::new(document);
        let labels = LinkLabels::new(&markables, gold, coverage);
        let labels =
            labels.ok_or_else(|| Error::Data(format!("document {} has no `clusters` to train on", document.id)))?;
        Ok(Self { markables, activations: EncoderActivations::default(), annotated: *annotated, labels })
    }

    /// Returns the approximate number of mentions that provide a training signal.
    pub(crate) fn estimate_labelled_mention_count(&self) -> usize {
        if matches!(self.labels, LinkLabels::Choice { .. }) { 5 } else { self.markables.all.len() }
    }
}
