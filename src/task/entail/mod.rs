//! Recognising textual entailment from similarity metrics, as in Mitkov's second study.

mod classify;
mod similarity;
mod text;
mod tine;

use std::iter::repeat_n;

use ndarray::{Array2, Axis};
use strum::VariantNames;

use self::classify::SvmKernel;
use self::text::TextSegment;
use super::evaluation::{self, EvaluationPlan};
use super::{
    Allowed, Item, ItemDescription, Outcomes, PreparedControl, PreparedTask, Selection, Setting, Settings, Stemmer,
    Task, Trial, Values,
};
use crate::analyse::analyse;
use crate::corpus::Record;
use crate::document::{Depth, Document, Language, Source};
use crate::inject::{Injected, Injection};
use crate::learn::kernel_svm::KernelSvm;
use crate::parallel::map_in_order;
use crate::{Error, Result};

/// Limits the cost of comparing every word of a hypothesis with every word of its premise.
const MAX_HYPOTHESIS_BYTES: usize = 20_000;

/// The task that predicts entailment from the similarity of a premise and a hypothesis.
pub(super) struct EntailmentTask;

impl Task for EntailmentTask {
    fn name(&self) -> &str {
        "entail"
    }

    fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::from(evaluation::SETTINGS);
        settings.extend([
            Setting {
                key: "kernel",
                allowed: Allowed::Names(SvmKernel::VARIANTS),
                defaults: &["auto"],
                always_in_label: false,
            },
            Setting { key: "cost", allowed: Allowed::Number(0.001..=1000.0), defaults: &["1"], always_in_label: false },
            Stemmer::SETTING,
        ]);
        settings
    }

    fn metrics(&self) -> &[&'static str] {
        &["accuracy"]
    }

    fn default_injection(&self) -> Injection {
        Injection::Substitute
    }

    fn check_injection(&self, injection: Injection) -> Option<&str> {
        (!injection.changes_text())
            .then_some("its metrics compare words in order and take no weights; choose substitute or rewrite")
    }

    fn depth(&self) -> Depth {
        Depth::Trees
    }

    fn select(&self, selection: &mut Selection, grid: &[Settings], _metrics: &[&str]) -> Result<()> {
        selection.require("a `hypothesis` or `pairs`", |record| !record.gold.pairs.is_empty())?;
        for record in &selection.records {
            for pair in &record.gold.pairs {
                let problem = if !pair.hypothesis.contains(char::is_alphanumeric) {
                    "a `hypothesis` with no words; expected at least one".to_owned()
                } else if pair.hypothesis.len() > MAX_HYPOTHESIS_BYTES {
                    format!(
                        "a `hypothesis` of {} bytes, which exceeds the limit of {MAX_HYPOTHESIS_BYTES}",
                        pair.hypothesis.len()
                    )
                } else {
                    continue;
                };
                return Err(Error::Data(format!("document {} has {problem}", record.source.id)));
            }
        }
        if selection.records[0].source.language != Language::English {
            selection
                .notes
                .push("Synonyms and verb classes are English only, so words match by form, lemma and stem.".into());
        }
        evaluation::select_records(selection, grid)?;
        grid.iter().try_for_each(|settings| validate_training_pairs(selection, settings))
    }

    fn can_pool_splits(&self, settings: &Settings) -> bool {
        evaluation::is_automatic(settings)
    }

    fn prepare(&self, trials: &[Trial]) -> Result<Option<Box<dyn PreparedTask + '_>>> {
        Ok(Some(Box::new(PreparedEntail::new(&trials[0])?)))
    }

    fn run(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        PreparedEntail::new(trial)?.run_trial(trial, arm)
    }

    fn assign_folds(&self, trial: &Trial) -> Result<Option<Vec<usize>>> {
        let plan = build_plan(trial)?;
        let repeat_for_pairs =
            |(fold, &(record, _)): (usize, &(usize, usize))| repeat_n(fold, trial.records[record].gold.pairs.len());
        Ok(plan
            .get_fold_indices()
            .map(|folds| folds.into_iter().zip(&plan.scored).flat_map(repeat_for_pairs).collect()))
    }

    fn describe_item(&self, record: &Record, number: Option<usize>) -> Option<ItemDescription> {
        let pair = record.gold.pairs.get(number.unwrap_or(1).saturating_sub(1))?;
        Some(ItemDescription { prompt: pair.hypothesis.clone(), spans: vec![pair.premise] })
    }
}

/// No arm changes a hypothesis, so each is parsed once.
struct PreparedEntail {
    /// The parsed hypothesis of each pair, in record order.
    hypotheses: Vec<Document>,
}

impl PreparedEntail {
    fn new(trial: &Trial) -> Result<Self> {
        let pairs: Vec<_> = trial.records.iter().flat_map(|record| &record.gold.pairs).collect();
        let progress = trial.context.start_progress("analysing hypotheses", pairs.len());
        let hypotheses = map_in_order(pairs, |pair| {
            let source = Source::new("hypothesis", &pair.hypothesis).in_language(trial.language());
            progress.finish_step(analyse(&source, Depth::Trees)?)
        })?;
        Ok(Self { hypotheses })
    }
}

impl PreparedTask for PreparedEntail {
    fn run_trial(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        let kernel = trial
            .settings
            .get::<SvmKernel>("kernel")
            .select_for_pair_count(collect_training_labels(trial.records, trial.settings).len());
        let features = |premise: &TextSegment, hypothesis: &TextSegment| {
            similarity::compute_lexical_features(premise, hypothesis)
                .into_iter()
                .chain(tine::compute_tine_scores(premise, hypothesis))
                .collect()
        };
        compute_outcomes(
            trial,
            &compute_feature_matrix(trial, arm, &self.hypotheses, features)?,
            |train, entails, test| {
                classify::predict_with_svm(train, entails, test, kernel, trial.settings.get("cost"), trial.seed)
            },
        )
    }

    fn list_controls(&self) -> Vec<PreparedControl<'_>> {
        let run = Box::new(|trial: &Trial| run_overlap_control(trial, &self.hypotheses));
        vec![PreparedControl { name: "overlap", settings: &["evaluation", "folds", "stemmer"], run }]
    }
}

/// Returns the label of each pair that is used for training in any fold.
fn collect_training_labels(records: &[Record], settings: &Settings) -> Vec<bool> {
    let (trained, ..) = evaluation::partition_records(records, settings);
    trained.into_iter().flat_map(|record| &records[record].gold.pairs).map(|pair| pair.entails).collect()
}

fn validate_training_pairs(selection: &mut Selection, settings: &Settings) -> Result<()> {
    let entails = collect_training_labels(&selection.records, settings);
    if let Some((_, missing)) = [(true, "YES"), (false, "NO")].iter().find(|(label, _)| !entails.contains(label)) {
        return Err(Error::Data(format!("no training pair has the label {missing}; expected both YES and NO")));
    }
    let limit_message = format!(
        "{} pairs to train on are more than the Gaussian kernel's limit of {}",
        entails.len(),
        KernelSvm::MAX_ROW_COUNT
    );
    match settings.get("kernel") {
        _ if entails.len() <= KernelSvm::MAX_ROW_COUNT => {}
        SvmKernel::Gaussian => {
            return Err(Error::Data(format!("{limit_message}; set kernel=linear, which has no limit")));
        }
        SvmKernel::Linear => {}
        SvmKernel::Auto => {
            let note = format!("The kernel is linear: {limit_message}.");
            if !selection.notes.contains(&note) {
                selection.notes.push(note);
            }
        }
    }
    Ok(())
}

/// Runs a control that thresholds the fraction of the hypothesis's content words that occur in the premise.
fn run_overlap_control(trial: &Trial, hypotheses: &[Document]) -> Result<Vec<Outcomes>> {
    let baseline_arm: Vec<_> = trial.documents.iter().map(Injected::without_chains).collect();
    let coverage = |premise: &TextSegment, hypothesis: &TextSegment| {
        vec![similarity::compute_content_overlap(premise, hypothesis)[0]]
    };
    compute_outcomes(
        trial,
        &compute_feature_matrix(trial, &baseline_arm, hypotheses, coverage)?,
        classify::predict_with_threshold,
    )
}

/// Returns a matrix with one row of `features` for each pair of each record.
fn compute_feature_matrix(
    trial: &Trial,
    arm: &[Injected],
    hypotheses: &[Document],
    features: impl Fn(&TextSegment, &TextSegment) -> Vec<f64> + Sync,
) -> Result<Array2<f64>> {
    let stemmer: Stemmer = trial.settings.get("stemmer");
    let progress = trial.context.start_progress("comparing pairs", hypotheses.len());
    let mut remaining = hypotheses;
    let inputs = trial.records.iter().zip(arm).map(|(record, injected)| {
        (record, injected, remaining.split_off(..record.gold.pairs.len()).expect("each pair has a hypothesis"))
    });
    let measure_record = |(record, injected, hypotheses): (&Record, &Injected, &[Document])| {
        let premises = text::SegmentBuilder::new(injected.document(), stemmer);
        map_in_order(record.gold.pairs.iter().zip(hypotheses), |(pair, hypothesis)| {
            let hypothesis = text::SegmentBuilder::new(hypothesis, stemmer).build_segment(0..hypothesis.tokens.len());
            progress.finish_step(features(&premises.build_segment(injected.tokens_in(pair.premise)), &hypothesis))
        })
    };
    let rows = map_in_order(inputs, measure_record)?.concat();
    let shape = (rows.len(), rows.first().map_or(0, Vec::len));
    Ok(Array2::from_shape_vec(shape, rows.concat()).expect("every pair has the same features"))
}

fn build_plan(trial: &Trial) -> Result<EvaluationPlan> {
    EvaluationPlan::new(trial, |record| trial.records[record].gold.pairs.iter().filter(|pair| pair.entails).count())
}

/// Evaluates `predict`, which takes training rows, their labels and test rows, and returns the test predictions.
fn compute_outcomes(
    trial: &Trial,
    features: &Array2<f64>,
    predict: impl Fn(Array2<f64>, &[bool], Array2<f64>) -> Vec<bool> + Sync,
) -> Result<Vec<Outcomes>> {
    let (mut entails, mut row_ranges) = (Vec::new(), Vec::new());
    for record in trial.records {
        row_ranges.push(entails.len()..entails.len() + record.gold.pairs.len());
        entails.extend(record.gold.pairs.iter().map(|pair| pair.entails));
    }
    let plan = build_plan(trial)?;
    let progress = trial.context.start_progress("training", plan.folds.len());
    let correct = plan.collect_predictions(|fold| {
        let rows = |records: &[usize]| -> Vec<usize> {
            records.iter().flat_map(|&record| row_ranges[record].clone()).collect()
        };
        let (train, test) = (rows(&fold.train), rows(&fold.test));
        let train_labels: Vec<bool> = train.iter().map(|&row| entails[row]).collect();
        let predicted = predict(features.select(Axis(0), &train), &train_labels, features.select(Axis(0), &test));
        let mut correctness = test.iter().zip(predicted).map(|(&row, predicted)| predicted == entails[row]);
        progress.finish_step(
            fold.test
                .iter()
                .map(|&record| correctness.by_ref().take(row_ranges[record].len()).collect::<Vec<_>>())
                .collect(),
        )
    })?;

    let id = |record: usize| &trial.records[record].source.id;
    let mut items = Vec::new();
    for &(record, first) in &plan.scored {
        let count = row_ranges[record].len();
        let name = |number| if count == 1 { id(record).clone() } else { format!("{}#{number}", id(record)) };
        items.extend((1..=count).map(|number| Item { id: name(number), group: Some(id(first).clone()) }));
    }
    Ok(vec![Outcomes { items, values: Values::Correct(correct.concat()) }])
}
