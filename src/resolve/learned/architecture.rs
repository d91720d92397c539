//! The five architectures of learned resolvers, and their linking strategies.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// The minimum log-odds of being in a chain that `fast` requires: for the anaphor, and summed over anaphor and
/// candidate.
const MIN_LOG_ODDS: [f32; 2] = [-3.5, -4.5];

/// The architecture of a learned resolver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Architecture {
    /// Classifies each pair of mentions independently (Soon et al. 2001; BART).
    Pair,
    /// Compares two candidates at a time, in a step-ladder tournament.
    Tournament,
    /// Ranks the candidates together with a dummy antecedent.
    Ranker,
    /// Ranks the earlier clusters (Rahman and Ng 2009).
    ClusterRanker,
    /// Ranks mentions with features of their clusters, and pools each cluster's probability.
    Fast,
}

/// The strategy by which `pair` selects among the candidates that its classifier accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum LinkingStrategy {
    /// Selects the nearest candidate (Soon et al. 2001).
    ClosestFirst,
    /// Selects the most probable candidate (Ng and Cardie 2002).
    #[default]
    BestFirst,
}

impl Architecture {
    /// Returns whether to score a link, given the log-odds that `anaphor` and `candidate` are in any chain. Only `fast`
    /// prunes links.
    pub(super) fn should_score_link(self, anaphor: f32, candidate: f32) -> bool {
        self != Self::Fast || anaphor > MIN_LOG_ODDS[0] && anaphor + candidate > MIN_LOG_ODDS[1]
    }

    pub(super) fn uses_cluster_features(self) -> bool {
        matches!(self, Self::ClusterRanker | Self::Fast)
    }
}
