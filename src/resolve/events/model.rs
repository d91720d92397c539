//! The built-in model: a single-candidate SVM that also detects the anaphors.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::{
    EventFilters, EventInstance, EventKey, EventTrainingConfig, SingleCandidateModel, VerbChoice, build_instances,
    iter_possible_anaphors,
};
use crate::corpus::Record;
use crate::document::Document;
use crate::learn::hashed::HashedLinearModel;
use crate::learn::threshold::find_best_threshold;
use crate::learn::{Model, load_built_in};
use crate::parallel::map_in_order;
use crate::resolve::TrainingTexts;
use crate::{Error, Result};

/// The number of weights kept by pruning. The others are mostly word pairs that occurred once.
const MAX_WEIGHT_COUNT: usize = 12_000;
/// The square of the F measure's beta. A false link costs a task more than a missed one.
const RECALL_WEIGHT: f64 = 0.25;

/// The contents of a model file.
#[derive(Serialize, Deserialize)]
pub(crate) struct EventWeights {
    pairs: HashedLinearModel,
    threshold: f32,
    trained_on: TrainingTexts,
}

impl Model for EventWeights {
    const KIND: &'static str = "events";
}

/// Links event anaphors to verbs.
pub(crate) struct EventLinker {
    classifier: SingleCandidateModel,
    threshold: f32,
    trained_on: TrainingTexts,
}

fn build_all_instances(document: &Document) -> Vec<EventInstance> {
    build_instances(document, iter_possible_anaphors(document), EventFilters::ALL)
}

fn build_labelled_instances(records: &[Record], documents: &[Document]) -> Result<Vec<(Vec<EventInstance>, EventKey)>> {
    let label_document = |(record, document): (&Record, &Document)| {
        let make_missing_chains_error =
            || Error::Data(format!("document {} has no gold chains to train on", document.id));
        let key = EventKey::new(
            document,
            record.gold.chains.as_ref().ok_or_else(make_missing_chains_error)?,
            &record.gold.syntax,
        );
        Ok((build_all_instances(document), key))
    };
    map_in_order(records.iter().zip(documents), label_document)
}

fn pair_with_keys(texts: &[(Vec<EventInstance>, EventKey)]) -> Vec<(&EventInstance, &EventKey)> {
    texts.iter().flat_map(|(instances, key)| instances.iter().map(move |instance| (instance, key))).collect()
}

impl EventWeights {
    /// Trains on the records and documents of `train`, and tunes the threshold on those of `held_out`.
    pub(crate) fn train(
        train: (&[Record], &[Document]),
        held_out: (&[Record], &[Document]),
        seed: u64,
    ) -> Result<Self> {
        let classifier = EventTrainingConfig::new_for_detected_anaphors(seed)
            .train_single_candidate(&pair_with_keys(&build_labelled_instances(train.0, train.1)?))?;
        let pairs =
            classifier.into_weights().expect("the configured algorithm is an SVM").prune_weights(MAX_WEIGHT_COUNT);
        let (classifier, held_out) =
            (SingleCandidateModel::from_weights(pairs.clone()), build_labelled_instances(held_out.0, held_out.1)?);
        let evaluate = |(instance, key): (&EventInstance, &EventKey)| {
            let VerbChoice { candidate, score } = VerbChoice::from_scores(&classifier.score_candidates(instance));
            (f64::from(score), key.is_correct(instance.head, instance.candidates[candidate].head))
        };
        let (scores, is_correct): (Vec<f64>, Vec<bool>) = pair_with_keys(&held_out).into_iter().map(evaluate).unzip();
        if !is_correct.contains(&true) {
            return Err(Error::Data(
                "no event anaphor of the held-out documents was resolved, so no threshold can be set".into(),
            ));
        }
        let gold_count = held_out.iter().map(|text| text.1.iter_anaphors().len()).sum::<usize>() as f64;
        let threshold = find_best_threshold(&scores, &is_correct, |true_positives, predicted_count| {
            true_positives / (RECALL_WEIGHT * gold_count + predicted_count)
        }) as f32;
        Ok(Self { pairs, threshold, trained_on: TrainingTexts::from_documents(train.1) })
    }
}

impl From<EventWeights> for EventLinker {
    fn from(EventWeights { pairs, threshold, trained_on }: EventWeights) -> Self {
        Self { classifier: SingleCandidateModel::from_weights(pairs), threshold, trained_on }
    }
}

impl EventLinker {
    pub(crate) fn get_built_in() -> Arc<Self> {
        static LINKER: LazyLock<Arc<EventLinker>> =
            LazyLock::new(|| Arc::new(EventWeights::into(load_built_in("events"))));
        LINKER.clone()
    }

    /// Returns the head token of each event anaphor, in text order, with the head token of its verb or clause.
    pub(crate) fn find_links(&self, document: &Document) -> Vec<(usize, usize)> {
        let link = |instance: EventInstance| {
            let VerbChoice { candidate, score } = VerbChoice::from_scores(&self.classifier.score_candidates(&instance));
            (score > self.threshold).then(|| (instance.head, instance.candidates[candidate].head))
        };
        super::candidates::filter_map_instances(document, iter_possible_anaphors(document), EventFilters::ALL, link)
    }

    pub(crate) fn was_trained_on(&self, document: &Document) -> bool {
        self.trained_on.contains(document)
    }
}
