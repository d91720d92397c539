//! Activations from an auxiliary module, such as an encoder, that are added to the network's two hidden layers.

use ndarray::{Array2, ArrayView1, ArrayViewMut1};

use crate::learn::SeededRng;
use crate::learn::neural::Parameter;

/// A row of activations for each mention and each candidate link. The default is empty, and adds nothing.
#[derive(Clone, Default)]
pub(super) struct EncoderActivations {
    pub mentions: Array2<f32>,
    pub links: Array2<f32>,
    /// The anaphor and the candidate of each row of `links`, in order.
    pub pairs: Vec<[u32; 2]>,
}

impl EncoderActivations {
    pub(super) fn add_to_mention(&self, mention: usize, sum: &mut [f32]) {
        if !self.mentions.is_empty() {
            ArrayViewMut1::from(sum).scaled_add(1.0, &self.mentions.row(mention));
        }
    }

    fn find_link_row(&self, anaphor: usize, candidate: usize) -> Option<usize> {
        self.pairs.binary_search(&[anaphor as u32, candidate as u32]).ok()
    }

    pub(super) fn add_to_link(&self, anaphor: usize, candidate: usize, hidden: &mut [f32]) {
        if let Some(row) = self.find_link_row(anaphor, candidate) {
            ArrayViewMut1::from(hidden).scaled_add(1.0, &self.links.row(row));
        }
    }

    pub(super) fn set_link(&mut self, anaphor: usize, candidate: usize, values: ArrayView1<f32>) {
        if let Some(row) = self.find_link_row(anaphor, candidate) {
            self.links.row_mut(row).assign(&values);
        }
    }
}

/// A source of [`EncoderActivations`] that is trained jointly with the network.
pub(super) trait AuxiliaryModule {
    /// Computes the activations of the training document at `document_index` and passes them to `backpropagate`, which
    /// replaces them by their gradient.
    fn run_training_step(
        &mut self,
        document_index: usize,
        rng: &mut SeededRng,
        backpropagate: &mut dyn FnMut(&mut EncoderActivations, &mut SeededRng),
    );

    fn parameters_mut(&mut self) -> Vec<&mut Parameter>;
}

/// The no-op auxiliary module.
impl AuxiliaryModule for () {
    fn run_training_step(
        &mut self,
        _: usize,
        rng: &mut SeededRng,
        backpropagate: &mut dyn FnMut(&mut EncoderActivations, &mut SeededRng),
    ) {
        backpropagate(&mut EncoderActivations::default(), rng);
    }

    fn parameters_mut(&mut self) -> Vec<&mut Parameter> {
        Vec::new()
    }
}
