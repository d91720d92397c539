//! The training loop that all networks share.

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::checkpoint::Checkpoint;
use super::parameter::{Adam, Parameter};
use crate::context::Progress;
use crate::learn::SeededRng;
use crate::learn::hashing::hash_feature;
use crate::{Context, Result};

/// A model that accumulates gradients between optimiser steps.
pub(crate) trait Trainable {
    /// Updates the weights with the accumulated gradient, and clears it.
    fn step(&mut self, adam: Adam);

    /// Whether the accumulated gradient covers a whole batch. An epoch's last item ends a batch in any case.
    fn is_batch_complete(&self) -> bool {
        true
    }
}

/// A model whose training state can be saved in a [`Checkpoint`].
pub(crate) trait Resumable: Trainable {
    /// Returns every parameter, always in the same order.
    fn get_parameters(&mut self) -> Vec<&mut Parameter>;
}

/// Trains with Adam, on a learning rate schedule that spans `epoch_count` epochs.
pub(crate) struct TrainingLoop {
    pub peak_rate: f32,
    pub weight_decay: f32,
    pub epoch_count: usize,
}

impl TrainingLoop {
    /// Calls `accumulate_gradient` on each of `items`, and steps the optimiser after each batch.
    pub(crate) fn run_epoch<M: Trainable, T>(
        &self,
        epoch: usize,
        model: &mut M,
        items: impl ExactSizeIterator<Item = T>,
        mut accumulate_gradient: impl FnMut(&mut M, T),
    ) {
        let item_count = items.len();
        for (index, item) in items.enumerate() {
            accumulate_gradient(model, item);
            if model.is_batch_complete() || index + 1 == item_count {
                let progress = (epoch as f32 + index as f32 / item_count as f32) / self.epoch_count as f32;
                model.step(Adam::from_schedule(self.peak_rate, self.weight_decay, progress));
            }
        }
    }

    /// Runs the epochs that the checkpoint of `run` does not cover yet, each on a new shuffle of `items`.
    /// `accumulate_gradient` receives the model, an item, the epoch and the epoch's random generator.
    pub(crate) fn run_with_checkpoints<M: Resumable, T>(
        &self,
        run: ResumableRun,
        model: &mut M,
        items: &[T],
        mut accumulate_gradient: impl FnMut(&mut M, &T, usize, &mut SeededRng),
    ) -> Result<()> {
        let first_epoch = run.checkpoint.restore_state(run.context, model.get_parameters());
        run.progress.advance(first_epoch)?;
        for epoch in first_epoch..self.epoch_count {
            // A generator for each epoch lets a resumed run make the same random choices.
            let mut rng = SeededRng::seed_from_u64(hash_feature(run.seed, [epoch as u64]));
            let mut order = Vec::from_iter(items);
            order.shuffle(&mut rng);
            self.run_epoch(epoch, model, order.into_iter(), |model, item| {
                accumulate_gradient(model, item, epoch, &mut rng)
            });
            run.checkpoint.save_state(epoch + 1, model.get_parameters())?;
            run.progress.advance(1)?;
        }
        Ok(())
    }
}

/// The inputs of [`TrainingLoop::run_with_checkpoints`] that identify one run and report on it.
pub(crate) struct ResumableRun<'a> {
    pub context: &'a Context,
    pub checkpoint: Checkpoint,
    /// Advanced by one for each epoch.
    pub progress: &'a Progress,
    pub seed: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Records the items of each batch, which is complete at two items.
    #[derive(Default)]
    struct BatchRecorder {
        pending: Vec<u8>,
        batches: Vec<Vec<u8>>,
    }

    impl Trainable for BatchRecorder {
        fn step(&mut self, _: Adam) {
            self.batches.push(std::mem::take(&mut self.pending));
        }

        fn is_batch_complete(&self) -> bool {
            self.pending.len() == 2
        }
    }

    #[test]
    fn run_epoch_with_incomplete_last_batch_steps_for_it() {
        let mut recorder = BatchRecorder::default();
        let training = TrainingLoop { peak_rate: 0.1, weight_decay: 0.0, epoch_count: 1 };
        training.run_epoch(0, &mut recorder, 0..5, |recorder, item| recorder.pending.push(item));
        assert_eq!(recorder.batches, [vec![0, 1], vec![2, 3], vec![4]]);
    }
}
