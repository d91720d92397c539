//! Options that select the pronouns and names of `rewrite`.

use std::sync::Arc;

use super::known_names::KnownNames;

/// The default of [`RewriteOptions::min_confidence`], chosen on the development splits of OntoGUM and LitBank.
pub const DEFAULT_MIN_CONFIDENCE: f32 = 0.8;

/// The options of [`rewrite_with`](super::rewrite_with).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RewriteOptions {
    /// A pronoun is replaced if the probability that its name is correct is at least this. It applies only to chains
    /// with confidences; 0 replaces all that grammar allows.
    pub min_confidence: f32,
    /// Whether *I*, *we* and *you* are replaced too.
    pub all_persons: bool,
    /// Whether only proper names are inserted, and never descriptions such as *the company*.
    pub named_entities_only: bool,
    /// The user-supplied names.
    pub known_names: Arc<KnownNames>,
}

impl Default for RewriteOptions {
    fn default() -> Self {
        Self {
            min_confidence: DEFAULT_MIN_CONFIDENCE,
            all_persons: false,
            named_entities_only: false,
            known_names: Arc::default(),
        }
    }
}
