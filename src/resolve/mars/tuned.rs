//! `mars-tuned`: MARS'06 with weights fitted to annotated text.

use serde::{Deserialize, Serialize};

use super::{IndicatorRegression, IndicatorWeights, Mars, Version};
use crate::analyse::analyse_records;
use crate::corpus::Record;
use crate::document::{Chains, Depth, Document};
use crate::learn::{Model, load_built_in};
use crate::resolve::{Explanation, Resolver, TrainingTexts};
use crate::{Context, Error, Result};

/// Fitted weights, and the fingerprints of their training texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TunedMars {
    weights: IndicatorWeights,
    similarity: Option<f32>,
    trained_on: TrainingTexts,
}

impl Model for TunedMars {
    const KIND: &'static str = "mars-tuned";
}

impl TunedMars {
    /// Loads the weights that were fitted on OntoGUM's training split.
    pub(crate) fn load_built_in() -> Self {
        load_built_in("mars-tuned")
    }

    /// Fits the weights to the gold chains of `records`, on predicted trees.
    pub(crate) fn train(context: &Context, records: &[Record]) -> Result<Self> {
        let documents = analyse_records(context, records, Depth::Trees)?;
        let regression = records.iter().zip(&documents).map(|(record, document)| {
            let make_missing_chains_error =
                || Error::Data(format!("document {} has no gold chains to train on", document.id));
            IndicatorRegression::from_document(
                Version::Mars06,
                document,
                record.gold.chains.as_ref().ok_or_else(make_missing_chains_error)?,
            )
        });
        let regression: IndicatorRegression = regression.sum::<Result<_>>()?;
        if regression.pronoun_count == 0 {
            return Err(Error::Data(
                "no pronoun has both a correct and an incorrect candidate in the training data".to_owned(),
            ));
        }
        let Mars { weights, similarity, .. } = regression.fit(Version::Mars06, true, &[]);
        Ok(Self { weights, similarity, trained_on: TrainingTexts::from_documents(&documents) })
    }

    /// Returns MARS'06 with these weights.
    pub(crate) fn to_mars(&self) -> Mars {
        Mars { version: Version::Mars06, weights: self.weights.clone(), similarity: self.similarity, gaze: None }
    }
}

impl Resolver for TunedMars {
    fn was_trained_on(&self, document: &Document) -> bool {
        self.trained_on.contains(document)
    }

    fn resolve(&self, document: &Document) -> Result<Chains> {
        self.to_mars().resolve(document)
    }

    fn explain(&self, document: &Document) -> Result<Vec<Explanation>> {
        self.to_mars().explain(document)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::Store;
    use crate::resolve::mars::Indicator;

    #[test]
    #[ignore = "needs ABLATE_MIRROR"]
    fn train_on_ontogum_reproduces_built_in_weights() {
        let train = Store::from_mirror_env().load("ontogum:train").unwrap();
        let (trained, built_in) =
            (TunedMars::train(&Default::default(), &train.records).unwrap(), TunedMars::load_built_in());
        for &indicator in Indicator::ALL {
            assert!((trained.weights[indicator] - built_in.weights[indicator]).abs() < 0.01, "{indicator}");
        }
    }
}
