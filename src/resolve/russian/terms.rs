//! The domain dictionary.

use rustc_hash::FxHashSet;

use crate::analyse::russian::{find_head_noun, strip_case_ending};
use crate::document::Agreement;
use crate::learn::hashing::hash_string;

/// The nouns of a subject domain, by their stems.
#[derive(Clone, Default)]
pub(crate) struct DomainDictionary {
    stems: FxHashSet<u64>,
    /// The stem hash and agreement class of the word for the product under review, or `None` if there is no product.
    pub product: Option<(u64, Agreement)>,
}

impl DomainDictionary {
    /// Builds the dictionary from the first noun of each of `terms`. The first term names the product.
    pub(crate) fn new(terms: &[String]) -> Self {
        let nouns: Vec<_> = terms.iter().filter_map(|term| find_head_noun(term)).collect();
        let keyed = nouns.iter().map(|(lemma, class)| (hash_stem(lemma), *class));
        Self { product: keyed.clone().next(), stems: keyed.map(|(stem, _)| stem).collect() }
    }

    pub(crate) fn contains(&self, stem: u64) -> bool {
        self.stems.contains(&stem)
    }
}

/// Returns the hash of the stem of `lemma`, which all forms of the noun share even if the lemma was guessed.
pub(super) fn hash_stem(lemma: &str) -> u64 {
    hash_string(strip_case_ending(lemma))
}

/// Parses a terms file, which has one term per line. `#` starts a comment.
pub(crate) fn parse_terms(text: &str) -> Vec<String> {
    let terms = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or_default().trim());
    terms.filter(|term| !term.is_empty()).map(str::to_owned).collect()
}
