//! Scoring options: the treatment of singletons and the mention matching criterion.

use strum::{Display, EnumString, VariantNames};

use super::counts::Counts;
use super::matching::{Matching, match_mentions};
use super::overlap::OverlapTable;
use crate::document::{Chains, Document};

/// The treatment of chains of one mention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Singletons {
    /// Singletons are scored.
    #[default]
    Keep,
    /// Singletons are removed from key and response.
    Drop,
}

/// The scoring options. The default matches the CoNLL reference scorer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Protocol {
    /// The mention matching criterion.
    pub matching: Matching,
    /// Whether singletons are scored.
    pub singletons: Singletons,
}

impl Protocol {
    /// Returns the counts of `response` against `key`. Unless matching is exact, a mention without a [declared
    /// head](Chains::get_declared_head) takes its head from the trees of `document`.
    pub fn compute_counts(self, document: &Document, key: &Chains, response: &Chains) -> Counts {
        if self.singletons == Singletons::Drop {
            let [key, response] = [key, response].map(Chains::drop_singletons);
            return Self { singletons: Singletons::Keep, ..self }.compute_counts(document, &key, &response);
        }
        Counts::from_overlap(&OverlapTable::from_matches(
            key,
            response,
            match_mentions(self.matching, document, key, response),
        ))
    }
}
