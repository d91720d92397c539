//! Fitting the indicators' weights by least squares.
//!
//! Each candidate that passes the filters is a sample, whose target is 1 if it is in the pronoun's gold chain. Every
//! pronoun has a separate intercept, since only the ranking of its candidates matters.

use std::array;
use std::iter::Sum;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use strum::EnumCount;

use super::{GAZE_FACTOR_NAME, GazeScores, Indicator, IndicatorWeights, Mars, Version};
use crate::Result;
use crate::document::{Chains, Document};
use crate::resolve::{Candidate, Resolver};
use crate::score::GoldHeads;

/// The columns: the indicators, word similarity, gaze, and then the target.
const SIMILARITY_COLUMN: usize = Indicator::COUNT;
const GAZE_COLUMN: usize = SIMILARITY_COLUMN + 1;
const TARGET_COLUMN: usize = GAZE_COLUMN + 1;

/// The L2 penalty. It determines the weights of indicators that never apply, and of the distance indicators, which are
/// collinear because exactly one applies.
const RIDGE_PENALTY: f64 = 1.0;

/// The sufficient statistics (sums of products) of a fit. They are additive across documents.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct IndicatorRegression {
    products: [[f64; TARGET_COLUMN + 1]; TARGET_COLUMN],
    /// The number of pronouns that had both a correct and an incorrect candidate.
    pub pronoun_count: usize,
}

impl IndicatorRegression {
    /// Accumulates the samples that `version`, with its original weights, produces on `document`. `key` holds the gold
    /// chains.
    pub(crate) fn from_document(version: Version, document: &Document, key: &Chains) -> Result<Self> {
        Self::from_document_with_gaze(version, document, key, None)
    }

    /// Like [`Self::from_document`], with `gaze` as an optional additional indicator.
    pub(crate) fn from_document_with_gaze(
        version: Version,
        document: &Document,
        key: &Chains,
        gaze: Option<&Arc<GazeScores>>,
    ) -> Result<Self> {
        let gaze = gaze.map(|gaze| (0.0, gaze.clone()));
        let (gold, mut sums) = (GoldHeads::new(document, key), Self::default());
        for explanation in (Mars { similarity: Some(0.0), gaze, ..Mars::new(version) }).explain(document)? {
            let admissible = explanation.candidates.iter().filter(|candidate| candidate.rejected.is_none());
            let samples: Vec<_> = admissible
                .map(|candidate| build_sample(candidate, gold.is_coreferent(explanation.pronoun, candidate.span)))
                .collect();
            if samples.iter().any(|sample| sample[TARGET_COLUMN] != samples[0][TARGET_COLUMN]) {
                sums.add_pronoun(&samples);
            }
        }
        Ok(sums)
    }

    fn add_pronoun(&mut self, samples: &[[f64; TARGET_COLUMN + 1]]) {
        let means: [f64; TARGET_COLUMN + 1] =
            array::from_fn(|column| samples.iter().map(|sample| sample[column]).sum::<f64>() / samples.len() as f64);
        for sample in samples {
            let centred: [f64; TARGET_COLUMN + 1] = array::from_fn(|column| sample[column] - means[column]);
            for (row, row_value) in self.products.iter_mut().zip(centred) {
                row.iter_mut().zip(centred).for_each(|(sum, column_value)| *sum += row_value * column_value);
            }
        }
        self.pronoun_count += 1;
    }

    /// Returns `version` with least-squares weights, without `excluded_indicators`, and with word similarity if
    /// `similarity`.
    pub(crate) fn fit(&self, version: Version, similarity: bool, excluded_indicators: &[Indicator]) -> Mars {
        self.solve(version, similarity, None, excluded_indicators)
    }

    /// Returns `version` with least-squares weights. `gaze` must be the one that the samples were computed with.
    pub(crate) fn fit_with_gaze(&self, version: Version, gaze: &Arc<GazeScores>) -> Mars {
        self.solve(version, false, Some(gaze), &[])
    }

    fn solve(
        &self,
        version: Version,
        similarity: bool,
        gaze: Option<&Arc<GazeScores>>,
        excluded_indicators: &[Indicator],
    ) -> Mars {
        let mut gram_matrix = DMatrix::from_fn(TARGET_COLUMN, TARGET_COLUMN, |row, column| self.products[row][column]);
        let mut target_products = DVector::from_fn(TARGET_COLUMN, |row, _| self.products[row][TARGET_COLUMN]);
        let extras =
            [(!similarity).then_some(SIMILARITY_COLUMN), gaze.is_none().then_some(GAZE_COLUMN)].into_iter().flatten();
        for unused in excluded_indicators.iter().map(|&indicator| indicator as usize).chain(extras) {
            gram_matrix.fill_row(unused, 0.0);
            gram_matrix.fill_column(unused, 0.0);
            target_products[unused] = 0.0;
        }
        (0..TARGET_COLUMN).for_each(|index| gram_matrix[(index, index)] += RIDGE_PENALTY);
        let solution = gram_matrix.lu().solve(&target_products).expect("the ridge makes the matrix invertible");
        let mut weights = IndicatorWeights::default();
        Indicator::ALL.iter().for_each(|&indicator| weights[indicator] = solution[indicator as usize] as f32);
        let gaze = gaze.map(|gaze| (solution[GAZE_COLUMN] as f32, gaze.clone()));
        Mars { version, weights, similarity: similarity.then_some(solution[SIMILARITY_COLUMN] as f32), gaze }
    }
}

fn build_sample(candidate: &Candidate, is_correct: bool) -> [f64; TARGET_COLUMN + 1] {
    let mut sample = [0.0; TARGET_COLUMN + 1];
    for factor in &candidate.factors {
        let extra = if factor.name == GAZE_FACTOR_NAME { GAZE_COLUMN } else { SIMILARITY_COLUMN };
        sample[factor.name.parse().map_or(extra, |indicator: Indicator| indicator as usize)] = factor.value.into();
    }
    sample[TARGET_COLUMN] = is_correct.into();
    sample
}

impl Sum for IndicatorRegression {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            let sums = total.products.as_flattened_mut().iter_mut();
            sums.zip(part.products.as_flattened()).for_each(|(sum, addend)| *sum += addend);
            total.pronoun_count += part.pronoun_count;
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::learn::SeededRng;

    #[test]
    fn fit_with_per_pronoun_intercepts_recovers_linear_weights() {
        let (mut rng, mut sums) = (SeededRng::seed_from_u64(0), IndicatorRegression::default());
        for pronoun in 0..2000 {
            let samples: [_; 5] = array::from_fn(|_| {
                let mut sample: [f64; TARGET_COLUMN + 1] = array::from_fn(|_| rng.random_bool(0.5).into());
                let (term, collocation) = (sample[Indicator::Term as usize], sample[Indicator::Collocation as usize]);
                sample[SIMILARITY_COLUMN] = (sample[SIMILARITY_COLUMN] + term) / 2.0;
                sample[TARGET_COLUMN] =
                    f64::from(pronoun) + 0.5 * term - 0.25 * collocation + sample[SIMILARITY_COLUMN];
                sample
            });
            sums.add_pronoun(&samples);
        }
        let is_close = |actual: f32, expected: f32| (actual - expected).abs() < 0.02;
        let full = sums.fit(Version::Mars06, true, &[]);
        assert!(is_close(full.weights[Indicator::Term], 0.5) && is_close(full.weights[Indicator::Collocation], -0.25));
        assert!(is_close(full.similarity.unwrap(), 1.0) && is_close(full.weights[Indicator::Indefinite], 0.0));
        // Half of the similarity is the term indicator, whose weight absorbs that share when similarity is excluded.
        let reduced = sums.fit(Version::Mars06, false, &[Indicator::Collocation]);
        assert!(is_close(reduced.weights[Indicator::Term], 1.0) && reduced.weights[Indicator::Collocation] == 0.0);
    }
}
