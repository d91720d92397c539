//! Bag-of-words text categorisation, as in both of Mitkov's studies.

mod classifier;
mod features;
mod labels;
mod terms;

use strum::VariantNames;

use self::classifier::ClassifierKind;
use self::features::TermVectorizer;
use self::labels::ClassLabels;
use super::evaluation::{self, EvaluationPlan};
use super::{
    Aggregate, Allowed, Control, Counts, Item, Measure, Outcomes, Selection, Setting, Settings, Stemmer, Task, Trial,
    Values,
};
use crate::Result;
use crate::context::Progress;
use crate::corpus::Record;
use crate::inject::{Injected, Injection};
use crate::learn::folds::Fold;

const METRICS: &[&str] =
    &["micro-f1", "macro-f1", "micro-precision", "micro-recall", "macro-precision", "macro-recall", "accuracy"];

/// The task that trains a classifier on the terms of each document.
pub(super) struct CategorisationTask;

impl Task for CategorisationTask {
    fn name(&self) -> &str {
        "categorise"
    }

    fn settings(&self) -> Vec<Setting> {
        let setting = |key, allowed, defaults| Setting { key, allowed, defaults, always_in_label: key == "classifier" };
        let mut settings = vec![setting("classifier", Allowed::Names(ClassifierKind::VARIANTS), &["svm"][..])];
        settings.extend(evaluation::SETTINGS);
        settings.extend([
            Stemmer::SETTING,
            setting("ngrams", Allowed::Integer(1..=2), &["2"]),
            setting("min-documents", Allowed::Integer(1..=1000), &["3"]),
            setting("keep", Allowed::Integer(1..=100), &["10"]),
            setting("min-terms", Allowed::Integer(1..=1_000_000), &["1000"]),
            setting("cost", Allowed::Number(0.001..=1000.0), &["1"]),
            setting("variance", Allowed::Number(0.001..=1000.0), &["10"]),
            setting("neighbours", Allowed::Integer(1..=1000), &["30"]),
        ]);
        settings
    }

    fn metrics(&self) -> &[&'static str] {
        METRICS
    }

    fn default_metrics(&self, _records: &[Record]) -> Vec<&'static str> {
        METRICS[..2].to_vec()
    }

    fn default_injection(&self) -> Injection {
        Injection::ChainLength
    }

    fn check_injection(&self, injection: Injection) -> Option<&str> {
        injection
            .scores_sentences()
            .then_some("it adds to the scores of sentences, and a classifier sees only the terms of a whole document")
    }

    fn suggest_dataset(&self) -> Option<&str> {
        Some("gum")
    }

    fn select(&self, selection: &mut Selection, grid: &[Settings], _metrics: &[&str]) -> Result<()> {
        labels::select_labelled_records(selection)?;
        evaluation::select_records(selection, grid)?;
        labels::warn_about_untrained_classes(selection, grid);
        Ok(())
    }

    fn can_pool_splits(&self, settings: &Settings) -> bool {
        evaluation::is_automatic(settings)
    }

    fn run(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        let counts = terms::count_terms(trial, arm)?;
        let classifier: ClassifierKind = trial.settings.get("classifier");
        compute_outcomes(trial, |labels, fold, progress| {
            let features = TermVectorizer::fit(&counts, &fold.train, labels, trial.settings);
            let [train, test] = [&fold.train, &fold.test].map(|records| match classifier {
                ClassifierKind::Nb => features.select_counts(&counts, records),
                _ => features.compute_tf_idf(&counts, records),
            });
            classifier.predict(&train, &labels.select_records(&fold.train), &test, trial, progress)
        })
    }

    fn assign_folds(&self, trial: &Trial) -> Result<Option<Vec<usize>>> {
        Ok(build_plan(trial, &ClassLabels::new(trial.records, trial.classes))?.get_fold_indices())
    }

    fn controls(&self) -> Vec<Control> {
        vec![Control { name: "majority", settings: &["evaluation", "folds"], run: run_majority_control }]
    }
}

/// Predicts the most frequent class of all training records for every document. It is not computed per fold, because
/// with balanced classes that would select the class that is rarest in the fold's test set.
fn run_majority_control(trial: &Trial) -> Result<Vec<Outcomes>> {
    let (trained, ..) = evaluation::partition_records(trial.records, trial.settings);
    compute_outcomes(trial, |labels, fold, _| {
        let sizes = labels.select_records(&trained).count_class_sizes();
        let majority_class = (0..sizes.len()).rev().max_by_key(|&class| sizes[class]);
        Ok(vec![Vec::from_iter(majority_class); fold.test.len()])
    })
}

fn build_plan(trial: &Trial, labels: &ClassLabels) -> Result<EvaluationPlan> {
    EvaluationPlan::new(trial, |record| &labels.classes[record])
}

/// Evaluates `predict`, which returns the classes of each test record of a fold. Progress has one step per class and
/// fold.
fn compute_outcomes(
    trial: &Trial,
    predict: impl Fn(&ClassLabels, &Fold, &Progress) -> Result<Vec<Vec<usize>>> + Sync,
) -> Result<Vec<Outcomes>> {
    let labels = ClassLabels::new(trial.records, trial.classes);
    let plan = build_plan(trial, &labels)?;
    let progress = trial.context.start_progress("training", plan.folds.len() * labels.names.len());
    let predicted = plan.collect_predictions(|fold| predict(&labels, fold, &progress))?;
    let id = |record: usize| trial.records[record].source.id.clone();
    let items: Vec<Item> =
        plan.scored.iter().map(|&(record, first)| Item { id: id(record), group: Some(id(first)) }).collect();
    let predictions = plan.scored.iter().zip(&predicted);
    let counts: Vec<_> = predictions
        .map(|(scored, predicted_classes)| Counts::from_labels(&labels.classes[scored.0], predicted_classes))
        .collect();
    let values = |metric| match parse_aggregate(metric) {
        Some(aggregate) => {
            let classes = labels.names.iter().map(|&name| name.to_owned()).collect();
            Values::Counts { aggregate, classes, counts: counts.clone() }
        }
        None => Values::Correct(counts.iter().map(|counts| counts.iter().all(Counts::is_correct)).collect()),
    };
    Ok(trial.metrics.iter().map(|metric| Outcomes { items: items.clone(), values: values(metric) }).collect())
}

/// Returns the aggregation of counts that `metric` names, or `None` for accuracy.
fn parse_aggregate(metric: &str) -> Option<Aggregate> {
    let (average, measure) = metric.split_once('-')?;
    let measure = match measure {
        "precision" => Measure::Precision,
        "recall" => Measure::Recall,
        _ => Measure::F1,
    };
    Some(if average == "micro" { Aggregate::Micro(measure) } else { Aggregate::Macro(measure) })
}
