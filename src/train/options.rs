//! The options of a training run.

use super::training_data::TrainingSplits;
use crate::corpus::Store;
use crate::resolve::learned::{Objective, TrainingConfig};
use crate::{Error, Result};

/// The configuration of a training run. An unset option has the value used for the built-in model.
#[derive(Clone, Debug, Default)]
pub struct Training {
    /// The name of the model.
    pub model: String,
    /// The names or paths of the datasets. Their test splits are never used.
    pub datasets: Vec<String>,
    /// The number of epochs.
    pub epochs: Option<usize>,
    /// The training objective of a resolver.
    pub objective: Option<Objective>,
    /// For the neural resolvers, the name or directory of the pretrained encoder.
    pub encoder: Option<String>,
    /// The number of encoder layers that `neural` runs.
    pub layers: Option<usize>,
    /// The ensemble size of `e2e`.
    pub members: Option<usize>,
    /// The components of `e2e` to ablate.
    pub without: Vec<String>,
    /// The random seed.
    pub seed: u64,
    /// Whether the output may replace a model of another kind.
    pub force: bool,
}

impl Training {
    pub(super) fn apply_overrides(&self, mut config: TrainingConfig) -> Result<TrainingConfig> {
        (config.epochs, config.seed) = (self.epochs.unwrap_or(config.epochs), self.seed);
        config.objective = self.objective.unwrap_or(config.objective);
        config.validate().map(|()| config)
    }

    pub(super) fn load_splits(&self, store: &Store, defaults: &[&str]) -> Result<TrainingSplits> {
        TrainingSplits::load(store, &self.get_datasets_or_default(defaults))
    }

    pub(super) fn get_datasets_or_default<'a>(&'a self, defaults: &[&'a str]) -> Vec<&'a str> {
        if self.datasets.is_empty() { defaults.to_vec() } else { self.datasets.iter().map(String::as_str).collect() }
    }

    /// Fails if an option is set that is not in `supported_options`.
    pub(super) fn check_options(&self, supported_options: &[&str]) -> Result<()> {
        let option_flags = [
            ("dataset", !self.datasets.is_empty()),
            ("epochs", self.epochs.is_some()),
            ("objective", self.objective.is_some()),
            ("encoder", self.encoder.is_some()),
            ("layers", self.layers.is_some()),
            ("without", !self.without.is_empty()),
            ("members", self.members.is_some()),
        ];
        match option_flags.iter().find(|(option, is_set)| *is_set && !supported_options.contains(option)) {
            Some((option, _)) => Err(Error::Usage(format!("model {} does not accept --{option}", self.model))),
            None => Ok(()),
        }
    }
}
