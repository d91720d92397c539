//! The probability that a name is correct for a pronoun: a logistic regression.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::evaluation::GoldIndex;
use super::options::RewriteOptions;
use super::plan::{Proposal, visit_proposals};
use super::replacement::Replacement;
use crate::document::{Chains, Document};
use crate::learn::hashed::{HashedFeature, HashedLinearModel};
use crate::learn::linear::{LinearTrainer, LossFunction};
use crate::learn::neural::sigmoid;
use crate::learn::{Model, load_built_in};
use crate::{Error, Result};

/// The inverse strength of the regularisation, chosen on the development splits.
const INVERSE_REGULARISATION: f64 = 0.02;
/// Later pronouns usually reach a name through the earlier ones. So once one pronoun is less likely than not to have a
/// name, the probability of the later ones is limited to this.
const MAX_INHERITED_PROBABILITY: f32 = 0.5;

/// The features of a name for a pronoun, and whether the name is correct.
pub(crate) type RewriteExample = (Vec<HashedFeature>, bool);

#[derive(Serialize, Deserialize)]
pub(crate) struct RewriteModel(HashedLinearModel);

impl Model for RewriteModel {
    const KIND: &'static str = "rewriter";
}

impl RewriteModel {
    pub(crate) fn get_built_in() -> &'static Self {
        static MODEL: LazyLock<RewriteModel> = LazyLock::new(|| load_built_in("rewriter"));
        &MODEL
    }

    /// Returns an example for each candidate name in `chains` that `gold` can label.
    pub(crate) fn list_examples(document: &Document, chains: &Chains, gold: &GoldIndex) -> Vec<RewriteExample> {
        let mut examples = Vec::new();
        let options = RewriteOptions { all_persons: true, ..RewriteOptions::default() };
        visit_proposals(document, chains, &options, |proposals| {
            let label = |Proposal { replacement, features, .. }| Some((features, gold.is_correct(&replacement)?));
            examples.extend(proposals.into_iter().filter_map(label));
        });
        examples
    }

    pub(crate) fn train(examples: Vec<RewriteExample>, seed: u64) -> Result<Self> {
        if examples.iter().all(|example| example.1 == examples[0].1) {
            return Err(Error::Data("training the rewriter needs both correct and incorrect names".to_owned()));
        }
        Ok(Self(HashedLinearModel::fit(
            LinearTrainer::new(LossFunction::Logistic, INVERSE_REGULARISATION, seed),
            examples,
        )))
    }

    /// Returns the replacements of `rewrite`, in text order.
    pub(crate) fn plan_replacements(
        &self,
        document: &Document,
        chains: &Chains,
        options: &RewriteOptions,
    ) -> Vec<Replacement> {
        let (mut replacements, mut upper_bounds) = (Vec::new(), FxHashMap::<usize, f32>::default());
        visit_proposals(document, chains, options, |proposals| {
            let score = |Proposal { mut replacement, features, anchor_token }| {
                // The model is trained on English. Other languages use the confidence of the link instead.
                if !features.is_empty() {
                    let upper_bound = upper_bounds.entry(anchor_token).or_insert(1.0);
                    let probability = sigmoid(self.0.compute_score(features)).min(*upper_bound);
                    if probability < MAX_INHERITED_PROBABILITY {
                        *upper_bound = MAX_INHERITED_PROBABILITY;
                    }
                    replacement.confidence = Some(probability);
                }
                replacement
            };
            let is_probable = |replacement: &Replacement| {
                replacement.confidence.is_none_or(|confidence| confidence >= options.min_confidence)
            };
            // A proper name is more informative than a description, so it is preferred even if it is less probable.
            let is_better = |later: &Replacement, earlier: &Replacement| {
                later.name.is_proper == earlier.name.is_proper && later.confidence > earlier.confidence
            };
            let accepted = proposals.into_iter().map(score).filter(is_probable);
            replacements.extend(accepted.reduce(|best, next| if is_better(&next, &best) { next } else { best }));
        });
        replacements.sort_by_key(|replacement| replacement.pronoun.start);
        replacements.dedup_by_key(|replacement| replacement.pronoun.start);
        replacements
    }
}
