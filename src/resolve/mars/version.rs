//! The versions of MARS, and the candidates of each.

use crate::resolve::classic::Discourse;

/// The published versions. Each includes the features of its predecessors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    /// Agreement in number and gender, and the original indicators.
    Mars98,
    /// Adds pronouns as candidates, three indicators, non-nominal *it*, animacy and syntactic constraints.
    Mars02,
    /// Adds *they* for singular antecedents, and selectional preference.
    Mars06,
}

impl Version {
    /// Yields the phrases that this version considers for `pronoun`, nearest first.
    pub(super) fn iter_candidates(self, discourse: &Discourse, pronoun: usize) -> impl Iterator<Item = usize> {
        let is_revised = self >= Self::Mars02;
        let phrases = discourse.iter_preceding(pronoun, if is_revised { 3 } else { 2 });
        phrases.filter(move |&phrase| is_revised || discourse.phrases[phrase].pronoun().is_none())
    }
}
