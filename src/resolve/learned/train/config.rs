//! Training hyperparameters.

use super::Objective;
use crate::resolve::learned::Architecture;
use crate::{Error, Result};

/// The training configuration of a learned resolver.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrainingConfig {
    /// The resolver's architecture.
    pub architecture: Architecture,
    /// The training objective.
    pub objective: Objective,
    /// The number of passes over the documents.
    pub epochs: usize,
    /// The seed for initialisation, shuffling and dropout.
    pub seed: u64,
    /// The dimension of a mention's embedding, and the size of a link's hidden layer.
    pub embedding_dim: usize,
    pub hidden_size: usize,
    /// The minimum number of documents in which a feature must occur to get an embedding.
    pub min_document_frequency: u32,
    pub dropout: f32,
}

impl TrainingConfig {
    /// Returns the configuration of the built-in resolver of `architecture`.
    pub(crate) fn new(architecture: Architecture) -> Self {
        let (objective, embedding_dim, hidden_size, min_document_frequency) = match architecture {
            Architecture::Pair => (Objective::Pairs, 16, 16, 2),
            Architecture::Tournament => (Objective::Matches, 16, 32, 12),
            Architecture::Ranker => (Objective::MarginalLikelihood, 16, 16, 10),
            Architecture::ClusterRanker => (Objective::LearningToSearch, 16, 16, 10),
            Architecture::Fast => (Objective::MarginalLikelihood, 48, 48, 6),
        };
        let dropout = if architecture == Architecture::Pair { 0.0 } else { 0.35 };
        Self {
            architecture,
            objective,
            epochs: if architecture == Architecture::Fast { 8 } else { 12 },
            seed: 0,
            embedding_dim,
            hidden_size,
            min_document_frequency,
            dropout,
        }
    }

    /// Returns an error if the objective is incompatible with the architecture.
    pub(crate) fn validate(&self) -> Result<()> {
        let is_compatible = match (self.architecture, self.objective) {
            (Architecture::Pair, objective) => objective == Objective::Pairs,
            (Architecture::Tournament, objective) => objective == Objective::Matches,
            (_, objective) => !matches!(objective, Objective::Pairs | Objective::Matches),
        };
        is_compatible.then_some(()).ok_or_else(|| {
            Error::Usage(format!(
                "resolver `{}` does not support the training objective `{}`",
                self.architecture, self.objective
            ))
        })
    }
}
