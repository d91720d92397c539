//! A linear-chain conditional random field with two labels, fitted by liblbfgs with a squared penalty.
//!
//! The model is CRFsuite's. The `crfs` crate's trainer iterates over all weights for each chain, which takes quadratic
//! time.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::hashed::HashedFeature;
use super::sparse::SparseMatrix;
use crate::{Error, Result};

const MAX_ITERATIONS: usize = 40;

/// One value for the negative label and one for the positive label.
type LabelValues = [f64; 2];

/// The weights of a trained conditional random field.
#[derive(Default)]
pub(crate) struct Crf {
    /// For each feature and sign of its value, the weight of the positive label minus that of the negative label.
    states: FxHashMap<(u64, bool), f32>,
    transitions: [[f32; 2]; 2],
}

/// The training items. Columns 0 and 1 represent the previous label, and the other columns represent features.
struct CrfTrainingSet {
    rows: SparseMatrix,
    chains: Vec<Range<usize>>,
    /// The empirical count of each column with each label. A pair with count zero has no weight.
    observed_counts: Vec<LabelValues>,
}

impl Crf {
    /// Trains on `chains` of labelled items, with `penalty` as the L2 regularisation coefficient.
    pub(crate) fn fit<R: IntoIterator<Item = HashedFeature>>(
        chains: impl IntoIterator<Item = Vec<(R, bool)>>,
        penalty: f64,
    ) -> Result<Self> {
        let mut columns = FxHashMap::default();
        let (mut rows, mut labels, mut ranges) = (SparseMatrix::new(2), Vec::new(), Vec::new());
        for chain in chains.into_iter().filter(|chain| !chain.is_empty()) {
            ranges.push(labels.len()..labels.len() + chain.len());
            for (features, is_positive) in chain {
                labels.push(usize::from(is_positive));
                rows.push(features.into_iter().map(|(feature, value)| {
                    let next = 2 + columns.len() as u32;
                    (*columns.entry((feature, value < 0.0)).or_insert(next), value.abs())
                }));
            }
        }
        rows.grow_columns(2 + columns.len());
        let weights = CrfTrainingSet::new(rows, &labels, ranges).optimise_weights(penalty)?;
        let weight_difference = |column: u32| (weights[column as usize][1] - weights[column as usize][0]) as f32;
        Ok(Self {
            states: columns.into_iter().map(|(feature, column)| (feature, weight_difference(column))).collect(),
            transitions: [0, 1].map(|previous| weights[previous].map(|weight| weight as f32)),
        })
    }

    /// Returns each item's max-marginal difference: the best path score with a positive label minus the best with a
    /// negative label. It is positive exactly for the items that the Viterbi path labels positive.
    pub(crate) fn compute_margins<R: IntoIterator<Item = HashedFeature>>(
        &self,
        chain: impl IntoIterator<Item = R>,
    ) -> Vec<f32> {
        let term = |(feature, value): HashedFeature| Some(self.states.get(&(feature, value < 0.0))? * value.abs());
        let states: Vec<f32> = chain.into_iter().map(|item| item.into_iter().filter_map(term).sum()).collect();
        let [[no_no, no_yes], [yes_no, yes_yes]] = self.transitions;
        let (mut margins, mut after) = (states.clone(), 0.0);
        for index in 1..states.len() {
            let previous = margins[index - 1];
            margins[index] += no_yes.max(previous + yes_yes) - no_no.max(previous + yes_no);
        }
        for index in (1..states.len()).rev() {
            let next = states[index] + after;
            after = yes_no.max(next + yes_yes) - no_no.max(next + no_yes);
            margins[index - 1] += after;
        }
        margins
    }
}

impl CrfTrainingSet {
    fn new(rows: SparseMatrix, labels: &[usize], chains: Vec<Range<usize>>) -> Self {
        let mut observed_counts = vec![[0.0; 2]; rows.column_count()];
        for (row, &label) in rows.rows().zip(labels) {
            row.iter().for_each(|&(column, value)| observed_counts[column as usize][label] += f64::from(value));
        }
        chains
            .iter()
            .flat_map(|chain| labels[chain.clone()].windows(2))
            .for_each(|pair| observed_counts[pair[0]][pair[1]] += 1.0);
        Self { rows, chains, observed_counts }
    }

    fn optimise_weights(&self, penalty: f64) -> Result<Vec<LabelValues>> {
        let mut weights = vec![[0.0; 2]; self.observed_counts.len()];
        let objective = |weights: &[f64], gradient: &mut [f64]| {
            gradient.fill(0.0);
            let (pairs, expected) = (weights.as_chunks().0, gradient.as_chunks_mut().0);
            let mut loss: f64 =
                self.chains.iter().map(|chain| self.accumulate_expected_counts(chain.clone(), pairs, expected)).sum();
            for ((derivative, weight), &observed_counts) in
                gradient.iter_mut().zip(weights).zip(self.observed_counts.as_flattened())
            {
                loss += weight * (penalty * weight - observed_counts);
                *derivative =
                    if observed_counts > 0.0 { *derivative - observed_counts + 2.0 * penalty * weight } else { 0.0 };
            }
            Ok(loss)
        };
        let optimiser =
            liblbfgs::lbfgs().with_max_iterations(MAX_ITERATIONS).with_epsilon(1e-5).with_fx_delta(1e-5, 10);
        let result = optimiser.with_max_linesearch(20).minimize(weights.as_flattened_mut(), objective, |_| false);
        result.map_err(|error| Error::Data(format!("L-BFGS failed to fit the conditional random field: {error}")))?;
        Ok(weights)
    }

    /// Adds the expected counts of `chain` under `weights` to `expected`, and returns its log partition function.
    fn accumulate_expected_counts(
        &self,
        chain: Range<usize>,
        weights: &[LabelValues],
        expected: &mut [LabelValues],
    ) -> f64 {
        let log_sum = |[lhs, rhs]: LabelValues| lhs.max(rhs) + (-(lhs - rhs).abs()).exp().ln_1p();
        let state = |item: usize| {
            self.rows.row(item).iter().fold([0.0; 2], |sum, &(column, value)| {
                [0, 1].map(|label| sum[label] + f64::from(value) * weights[column as usize][label])
            })
        };
        let states: Vec<LabelValues> = chain.clone().map(state).collect();
        let mut forward = states.clone();
        for index in 1..forward.len() {
            let incoming = |to: usize| log_sum([0, 1].map(|from| forward[index - 1][from] + weights[from][to]));
            forward[index] = [0, 1].map(|to| states[index][to] + incoming(to));
        }
        let (total, mut backward) = (log_sum(forward[forward.len() - 1]), [0.0; 2]);
        for (index, item) in chain.enumerate().rev() {
            let probabilities = [0, 1].map(|label| (forward[index][label] + backward[label] - total).exp());
            for &(column, value) in self.rows.row(item) {
                (0..2).for_each(|label| expected[column as usize][label] += f64::from(value) * probabilities[label]);
            }
            let outgoing = [0, 1].map(|from| [0, 1].map(|to| weights[from][to] + states[index][to] + backward[to]));
            for (from, previous) in forward[..index].last().into_iter().flat_map(|previous| previous.iter().enumerate())
            {
                (0..2).for_each(|to| expected[from][to] += (previous + outgoing[from][to] - total).exp());
            }
            backward = outgoing.map(log_sum);
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use crfs::{Attribute, Trainer};
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::learn::SeededRng;

    const LABELS: [&str; 2] = ["0", "1"];

    fn to_attributes(item: &[HashedFeature]) -> Vec<Attribute> {
        let attribute =
            |&(feature, value): &HashedFeature| Attribute::new(format!("{feature}{}", value < 0.0), value.abs().into());
        item.iter().map(attribute).collect()
    }

    /// Returns the bytes of the model file that the `crfs` crate trains on `chains`.
    fn train_reference_model(chains: &[Vec<(Vec<HashedFeature>, bool)>], penalty: f64) -> Vec<u8> {
        let mut trainer = Trainer::lbfgs().with_c2(penalty).unwrap().with_max_iterations(MAX_ITERATIONS).unwrap();
        for chain in chains {
            let (items, labels): (Vec<_>, Vec<_>) = chain
                .iter()
                .map(|(item, is_positive)| (to_attributes(item), LABELS[usize::from(*is_positive)]))
                .unzip();
            trainer.append(&items, &labels).unwrap();
        }
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        trainer.train(&file).unwrap();
        std::fs::read(file).unwrap()
    }

    /// Labels come in runs and their features are noisy, so that the transitions decide many items.
    #[test]
    fn positive_margins_match_viterbi_path_of_crfs_crate() {
        let mut rng = SeededRng::seed_from_u64(0);
        let mut chain = || {
            let mut label = rng.random_bool(0.5);
            let item = |_| {
                label ^= rng.random_bool(0.15);
                let signal = if label ^ rng.random_bool(0.25) { 1.0 } else { -1.0 };
                (vec![(1, signal * rng.random_range(0.5..1.5f32)), (rng.random_range(2..9), 1.0)], label)
            };
            (0..7).map(item).collect::<Vec<(Vec<HashedFeature>, bool)>>()
        };
        let chains: Vec<_> = (0..200).map(|_| chain()).collect();
        let file = train_reference_model(&chains, 0.5);
        let (crf, model) = (Crf::fit(chains, 0.5).unwrap(), crfs::Model::new(&file).unwrap());
        let (tagger, mut overridden_count) = (model.tagger().unwrap(), 0);
        for _ in 0..500 {
            let items: Vec<Vec<HashedFeature>> = chain().into_iter().map(|item| item.0).collect();
            let attributes: Vec<Vec<_>> = items.iter().map(|item| to_attributes(item)).collect();
            let path: Vec<bool> = crf.compute_margins(items.clone()).iter().map(|&margin| margin > 0.0).collect();
            let labels: Vec<&str> = path.iter().map(|&is_positive| LABELS[usize::from(is_positive)]).collect();
            assert_eq!(labels, tagger.tag(&attributes).unwrap());
            overridden_count +=
                items.iter().zip(path).filter(|(item, is_positive)| (item[0].1 > 0.0) != *is_positive).count();
        }
        assert!(overridden_count > 200, "{overridden_count}");
    }
}
