//! MARS, Mitkov's knowledge-poor pronoun resolver, in its versions of 1998, 2002 and 2006.
//!
//! The antecedent of a pronoun is the preceding, agreeing phrase with the highest sum of [`Indicator`] weights. The
//! weights are public data:
//!
//! ```
//! use ablate::resolve::mars::{Indicator, Mars, Version};
//!
//! let mut without_collocation = Mars::new(Version::Mars06);
//! without_collocation.weights[Indicator::Collocation] = 0.0;
//! ```

mod gaze;
mod indicator;
mod indicator_context;
mod regression;
mod similarity;
mod terms;
#[cfg(test)]
mod tests;
mod tuned;
mod version;

pub(crate) use gaze::GAZE_FACTOR_NAME;
pub use gaze::GazeScores;
pub use indicator::{Indicator, IndicatorWeights};
pub(crate) use regression::IndicatorRegression;
pub(crate) use similarity::SIMILARITY_FACTOR_NAME;
pub(crate) use tuned::TunedMars;
pub use version::Version;

use std::sync::Arc;

use super::classic::{AntecedentConstraints, Discourse, RuleBasedResolver};
use super::{Explanation, Factor, Resolver};
use crate::Result;
use crate::document::{Chains, Document};
use indicator_context::IndicatorContext;
use similarity::SlotCountVectors;

/// One version of MARS with one set of weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Mars {
    /// The version, which determines the candidates, the filters and how indicators are computed.
    pub version: Version,
    /// The weight of each indicator.
    pub weights: IndicatorWeights,
    /// The weight of word similarity, which no published version uses.
    pub similarity: Option<f32>,
    /// The weight of gaze on a candidate's head, and the gaze measurements.
    pub gaze: Option<(f32, Arc<GazeScores>)>,
}

impl Mars {
    /// Returns `version` with its original weights.
    pub fn new(version: Version) -> Self {
        Self { version, weights: IndicatorWeights::from_version(version), similarity: None, gaze: None }
    }

    fn link_pronouns(&self, discourse: &mut Discourse) {
        let is_revised = self.version >= Version::Mars02;
        let constraints = AntecedentConstraints {
            non_nominal: is_revised,
            animacy: is_revised,
            syntax: is_revised,
            singular_they: self.version >= Version::Mars06,
        };
        let indicator_context = IndicatorContext::new(discourse, self.version, constraints);
        let vectors = self.similarity.map(|weight| (weight, SlotCountVectors::new(discourse.document)));
        discourse.link_pronouns(constraints, |discourse, pronoun| {
            let mut best = None;
            for candidate in self.version.iter_candidates(discourse, pronoun) {
                if discourse.check_candidate(pronoun, candidate) {
                    let active_indicators = indicator_context.compute_indicators(discourse, pronoun, candidate);
                    let similarity = vectors.as_ref().map(|(weight, vectors)| {
                        let value =
                            vectors.compute_similarity(discourse.document, pronoun, discourse.get_referent(candidate));
                        Factor { name: SIMILARITY_FACTOR_NAME, value, weight: *weight }
                    });
                    let gaze = self.gaze.as_ref().map(|(weight, gaze)| {
                        let value = gaze.get_z_score(discourse.document, discourse.phrases[candidate].head);
                        Factor { name: GAZE_FACTOR_NAME, value, weight: *weight }
                    });
                    let rank = (
                        discourse
                            .compute_score(self.weights.iter_factors(active_indicators).chain(similarity).chain(gaze)),
                        self.compute_tie_break_key(active_indicators),
                    );
                    if best.is_none_or(|(best_rank, _)| rank > best_rank) {
                        best = Some((rank, candidate));
                    }
                }
            }
            best.map(|(_, antecedent)| antecedent)
        });
    }

    /// Returns the key that breaks ties in score before distance does. Disabled indicators are ignored.
    fn compute_tie_break_key(&self, active_indicators: indicator::IndicatorSet) -> [bool; 3] {
        [Indicator::ImmediateReference, Indicator::Collocation, Indicator::IndicatingVerb].map(|indicator| {
            self.version == Version::Mars98 && active_indicators.contains(indicator) && self.weights[indicator] > 0.0
        })
    }
}

impl Resolver for Mars {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        RuleBasedResolver::new(|discourse| self.link_pronouns(discourse)).resolve(document)
    }

    fn explain(&self, document: &Document) -> Result<Vec<Explanation>> {
        RuleBasedResolver::new(|discourse| self.link_pronouns(discourse)).explain(document)
    }
}
