//! Detection of documents whose script does not match their declared language.

use crate::Result;
use crate::document::{Language, OtherScript, Source};

/// Counts of the documents of a collection that are not in the script of their language.
#[derive(Default)]
pub(crate) struct ScriptMismatchStats {
    /// The number of documents that contain an alphabetic character.
    document_count: usize,
    mismatch_count: usize,
    first_mismatch: Option<(String, OtherScript, Language)>,
}

impl ScriptMismatchStats {
    pub(crate) fn from_sources<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Self {
        let mut stats = Self::default();
        sources.into_iter().for_each(|source| stats.add_source(source));
        stats
    }

    pub(crate) fn add_source(&mut self, source: &Source) {
        self.document_count += usize::from(source.text.contains(char::is_alphabetic));
        if let Some(script) = source.language.detect_other_script(&source.text) {
            self.mismatch_count += 1;
            self.first_mismatch.get_or_insert_with(|| (source.id.clone(), script, source.language));
        }
    }

    /// Fails if more than half of the documents mismatch, which indicates a wrong language setting.
    pub(crate) fn check_language(&self) -> Result<()> {
        match &self.first_mismatch {
            Some((id, script, language)) if 2 * self.mismatch_count > self.document_count => {
                Err(script.to_error(id, *language))
            }
            _ => Ok(()),
        }
    }

    /// Returns a warning about the mismatched documents, or `None` if there are none.
    pub(crate) fn format_warning(&self) -> Option<String> {
        let ((id, script, language), Self { mismatch_count, document_count, .. }) =
            (self.first_mismatch.as_ref()?, self);
        Some(format!(
            "{mismatch_count} of {document_count} documents get no chains from a built-in resolver. The first, {id}, is {}.",
            script.format_message(*language)
        ))
    }
}
