//! Trains the resolvers that require the Cargo feature `neural`.

use std::path::Path;

use super::options::Training;
use super::training_data::LogCallback;
use crate::Result;
use crate::corpus::Store;
use crate::corpus::spec::strip_builtin_prefix;
use crate::learn::Model;
use crate::resolve::e2e::{AblatableComponents, E2eResolver, E2eTrainingConfig};
use crate::resolve::learned::{NeuralResolver, NeuralTrainingConfig};

/// The training datasets of `neural`. `e2e` uses only the first.
pub(crate) const NEURAL_DATASETS: &[&str] = &["ontogum", "gap"];

impl Training {
    pub(super) fn train_neural_resolver(&self, store: &Store, output_path: &Path, log: LogCallback) -> Result<()> {
        let context = store.context();
        let encoder = self.encoder.as_deref().map(|name| strip_builtin_prefix(name).to_owned());
        let Some(defaults) = NeuralTrainingConfig::from_name(&self.model) else {
            self.check_options(&["dataset", "epochs", "encoder", "members", "without"])?;
            let defaults = E2eTrainingConfig::default();
            let config = E2eTrainingConfig {
                encoder: encoder.unwrap_or(defaults.encoder),
                epochs: self.epochs.unwrap_or(defaults.epochs),
                ensemble_size: self.members.unwrap_or(defaults.ensemble_size),
                parts: AblatableComponents::from_excluded_names(
                    &self.without.iter().map(String::as_str).collect::<Vec<_>>(),
                )?,
                seed: self.seed,
            };
            let [train, held_out] = self.load_splits(store, &NEURAL_DATASETS[..1])?.parse_documents(context)?;
            let weights = config.train(context, &train.to_annotated())?;
            weights.save(output_path)?;
            return held_out.log_conll_score(&E2eResolver::new(context, weights), log);
        };
        self.check_options(&["dataset", "epochs", "objective", "encoder", "layers"])?;
        let config = NeuralTrainingConfig {
            encoder: encoder.unwrap_or(defaults.encoder),
            layer_count: self.layers.unwrap_or(defaults.layer_count),
            network: self.apply_overrides(defaults.network)?,
        };
        let [train, held_out] = self.load_splits(store, NEURAL_DATASETS)?.parse_documents(context)?;
        let weights = config.train(context, &train.to_annotated(), &held_out.to_annotated())?;
        weights.save(output_path)?;
        held_out.log_conll_score(&NeuralResolver::new(context, weights).with_cache(context), log)
    }
}
