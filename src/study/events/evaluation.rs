//! The held-out predictions of event resolvers on one corpus, with gold or detected anaphors.

use super::plan::{EventPredictions, FoldPlan, LinkRule, Partition};
use crate::Result;
use crate::learn::folds::Fold;
use crate::parallel::{self, map_in_order};
use crate::resolve::events::{
    EventFilters, EventInstance, EventKey, EventTrainingConfig, VerbChoice, build_instances, iter_possible_anaphors,
};
use crate::score::PrecisionRecallCounts;

/// Whether a system receives gold anaphors or detects them.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum AnaphorMode {
    Gold,
    Detected,
}

/// The cases of every document of a plan.
pub(super) struct EventEvaluation<'a> {
    pub plan: &'a FoldPlan,
    pub anaphors: AnaphorMode,
    cases: Vec<Vec<EventInstance>>,
}

impl<'a> EventEvaluation<'a> {
    pub(super) fn new(plan: &'a FoldPlan, anaphors: AnaphorMode, filters: EventFilters) -> Self {
        let cases = parallel::map(plan.corpus.documents.iter().zip(&plan.keys), |(document, key)| match anaphors {
            AnaphorMode::Gold => build_instances(document, key.iter_anaphors(), filters),
            AnaphorMode::Detected => build_instances(document, iter_possible_anaphors(document), filters),
        });
        Self { plan, anaphors, cases }
    }

    /// Creates an evaluation with the default filters. Gold anaphors need no entity or noun filter.
    pub(super) fn with_default_filters(plan: &'a FoldPlan, anaphors: AnaphorMode) -> Self {
        let is_detected = anaphors == AnaphorMode::Detected;
        Self::new(plan, anaphors, EventFilters { centring: true, entities: is_detected, other_nouns: is_detected })
    }

    pub(super) fn get_training_config(&self, seed: u64) -> EventTrainingConfig {
        match self.anaphors {
            AnaphorMode::Gold => EventTrainingConfig::new_for_given_anaphors(seed),
            AnaphorMode::Detected => EventTrainingConfig::new_for_detected_anaphors(seed),
        }
    }

    /// Returns the default link rule: always link gold anaphors, and use a tuned threshold for detected ones.
    pub(super) fn get_link_rule(&self) -> LinkRule {
        if self.anaphors == AnaphorMode::Gold { LinkRule::Always } else { LinkRule::Tuned }
    }

    fn pair_cases_with_keys(&self, documents: &[usize]) -> Vec<(&EventInstance, &EventKey)> {
        documents
            .iter()
            .flat_map(|&document_index| {
                self.cases[document_index].iter().map(move |case| (case, &self.plan.keys[document_index]))
            })
            .collect()
    }

    /// Returns the development set's ratio of negative to positive pairs, and its count of anaphors with a correct
    /// candidate.
    pub(super) fn compute_class_balance(&self) -> (f64, usize) {
        let (mut positive_count, mut pair_count, mut reachable_count) = (0, 0, 0);
        for (case, key) in self.pair_cases_with_keys(&self.plan.list_groups(Partition::Development).concat()) {
            let correct_count = case.candidates.iter().filter(|verb| key.is_correct(case.head, verb.head)).count();
            (positive_count, pair_count, reachable_count) = (
                positive_count + correct_count,
                pair_count + case.candidates.len(),
                reachable_count + correct_count.min(1),
            );
        }
        ((pair_count - positive_count) as f64 / positive_count as f64, reachable_count)
    }

    /// Returns the counts of the baseline `select_antecedent`, which selects at most one candidate per case.
    pub(super) fn evaluate_baseline(
        &self,
        select_antecedent: fn(&EventInstance) -> Option<usize>,
        partition: Partition,
    ) -> Vec<PrecisionRecallCounts> {
        self.plan.count_links(partition, |document_index| {
            self.cases[document_index]
                .iter()
                .filter_map(|case| Some(self.plan.keys[document_index].is_correct(case.head, select_antecedent(case)?)))
                .collect()
        })
    }

    /// Returns the predictions of the single-candidate model on the development documents.
    pub(super) fn predict_development(&self, config: EventTrainingConfig) -> Result<EventPredictions> {
        let [single, _] = self.predict_folds(config, &self.plan.folds[..self.plan.development_fold_count], false)?;
        Ok(single)
    }

    /// Returns the predictions of the single-candidate and twin-candidate models on all folds.
    pub(super) fn predict_both_forms(&self, config: EventTrainingConfig) -> Result<[EventPredictions; 2]> {
        self.predict_folds(config, &self.plan.folds, true)
    }

    fn predict_folds(
        &self,
        config: EventTrainingConfig,
        folds: &[Fold],
        has_twin: bool,
    ) -> Result<[EventPredictions; 2]> {
        let by_fold = map_in_order(folds, |fold| {
            let train = self.pair_cases_with_keys(&fold.train);
            let (single, twin) = (
                config.train_single_candidate(&train)?,
                has_twin.then(|| config.train_twin_candidate(&train)).transpose()?,
            );
            let predict_case = |(case, key): (&EventInstance, &EventKey)| {
                let (scores, evaluate_choice) = (single.score_candidates(case), |choice: VerbChoice| {
                    (f64::from(choice.score), key.is_correct(case.head, case.candidates[choice.candidate].head))
                });
                [Some(VerbChoice::from_scores(&scores)), twin.as_ref().map(|twin| twin.select_candidate(case, &scores))]
                    .map(|choice| choice.map(evaluate_choice))
            };
            Ok(fold
                .test
                .iter()
                .map(|&document_index| {
                    (
                        document_index,
                        self.pair_cases_with_keys(&[document_index]).into_iter().map(predict_case).collect::<Vec<_>>(),
                    )
                })
                .collect::<Vec<_>>())
        })?;
        Ok([0, 1].map(|form| {
            let mut predictions = vec![Vec::new(); self.cases.len()];
            for (document_index, case_predictions) in by_fold.iter().flatten() {
                predictions[*document_index].extend(case_predictions.iter().filter_map(|forms| forms[form]));
            }
            predictions
        }))
    }
}
