//! Saves the training state after each epoch, so that an interrupted run can resume.

use std::fmt::Debug;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Parameter;
use crate::learn::Model;
use crate::learn::hashing::hash_string;
use crate::{Context, Result};

/// The path of one training run's checkpoint file, or `None` if checkpoints are disabled.
#[derive(Default)]
pub(crate) struct Checkpoint(Option<PathBuf>);

#[derive(Serialize, Deserialize)]
struct CheckpointState {
    epoch_count: usize,
    values: Vec<f32>,
}

impl Model for CheckpointState {
    const KIND: &'static str = "checkpoint";
}

impl Checkpoint {
    /// Returns the checkpoint, in the cache directory of `context`, of the run whose configuration and data are
    /// `identity`.
    pub(crate) fn new(context: &Context, identity: &dyn Debug) -> Self {
        let name = hash_string(&format!("{} {identity:?}", env!("CARGO_PKG_VERSION")));
        Self(
            context
                .store_options
                .cache_directory
                .as_ref()
                .map(|cache| cache.join(format!("checkpoints/{name:016x}.bin"))),
        )
    }

    /// Restores `parameters`, and returns the number of completed epochs: 0 if the checkpoint is missing or corrupt.
    pub(crate) fn restore_state(&self, context: &Context, parameters: Vec<&mut Parameter>) -> usize {
        let cells: Vec<&mut [f32]> = parameters.into_iter().flat_map(Parameter::state_mut).collect();
        let has_expected_length =
            |state: &CheckpointState| state.values.len() == cells.iter().map(|cells| cells.len()).sum::<usize>();
        let Some(state) = self.0.as_ref().and_then(|path| CheckpointState::load(path).ok()).filter(has_expected_length)
        else {
            return 0;
        };
        cells.into_iter().flatten().zip(state.values).for_each(|(cell, value)| *cell = value);
        context.log_status(&format!("Resuming from the checkpoint after epoch {}.", state.epoch_count));
        state.epoch_count
    }

    /// Saves the state of `parameters` after `epoch_count` epochs.
    pub(crate) fn save_state(&self, epoch_count: usize, parameters: Vec<&mut Parameter>) -> Result<()> {
        let Some(path) = &self.0 else { return Ok(()) };
        let values = parameters.into_iter().flat_map(Parameter::state_mut).flatten().map(|cell| *cell).collect();
        CheckpointState { epoch_count, values }.save(path)
    }
}
