//! Event anaphora: measures the effect of class balancing, features, learners and twin candidates.

mod evaluation;
mod plan;

use super::corpus::{AnnotatedCorpus, build_signature};
use super::measures;
use super::{DisplayUnit, Findings, Row, Setup, Table};
use crate::document::Depth;
use crate::report::Label;
use crate::resolve::events::{
    EventAlgorithm, EventFeatureGroup, EventFilters, EventInstance, EventLinker, EventTrainingConfig,
};
use crate::score::PrecisionRecallCounts;
use crate::{Error, Result};
use evaluation::{AnaphorMode, EventEvaluation};
use plan::{FoldPlan, LinkRule, Partition};

const ANAPHOR_MODES: [AnaphorMode; 2] = [AnaphorMode::Gold, AnaphorMode::Detected];

/// The published ratios of negative to positive pairs: before the three balancing steps, and after each.
const PAPER_RATIOS: [f64; 4] = [11.0, 3.5, 3.0, 1.1];
/// The published gain of the twin candidate in precision, recall and F.
const PAPER_TWIN_GAINS: [f64; 3] = [0.0175, 0.0185, 0.0203];

const CLASS_RATIOS: [f64; 7] = [1.0, 1.1, 1.3, 2.0, 3.0, 10.0, 30.0];

const FEATURE_COMBINATIONS: [&[EventFeatureGroup]; 8] = [
    &[EventFeatureGroup::Flat],
    &[EventFeatureGroup::Tree],
    &[EventFeatureGroup::Roles],
    &[EventFeatureGroup::Tree, EventFeatureGroup::Expanded],
    &[EventFeatureGroup::Flat, EventFeatureGroup::Tree],
    &[EventFeatureGroup::Flat, EventFeatureGroup::Roles],
    &[EventFeatureGroup::Flat, EventFeatureGroup::Tree, EventFeatureGroup::Roles],
    EventFeatureGroup::ALL,
];

type EventBaseline = (&'static str, fn(&EventInstance) -> Option<usize>);

const BASELINES: [EventBaseline; 2] = [
    ("nearest verb", |case| Some(case.candidates.iter().find(|verb| !verb.dominates)?.head)),
    ("same lemma", |case| Some(case.candidates.iter().find(|verb| verb.has_same_stem)?.head)),
];

const NOTES: [&str; 4] = [
    "An event anaphor is a noun or pronoun with a verb or clause earlier in its gold chain; n counts them. A link to any such \
     verb is right. An anaphor that a filter or the parser loses counts against recall.",
    "Gold anaphors: the system is told which words are anaphors, and a model always links. Detected: it considers every noun, \
     it, this and that, and a model links above a threshold that is set on other development documents than those scored.",
    "Intervals and tests resample whole topics or genres where there are ten or more. nearest verb passes over the verbs above the \
     anaphor; same lemma takes the nearest verb with the noun's stem.",
    "paper: figures for OntoNotes 4.0, from the text of the published study, whose tables were not available.",
];

const NEURAL_FEATURE_NOTE: &str = "The rows of the convolutional network need a build with `--features neural`.";

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    setup.check_no_resolvers("the study `events` trains its own models")?;
    let (store, seed) = (&setup.store, setup.seed);
    let primary_dataset = store.load(setup.dataset.as_deref().unwrap_or("ecbplus"))?;
    let secondary_dataset = setup.dataset.is_none().then(|| store.load("gum-full")).transpose()?;
    findings.signature = build_signature(
        &[&primary_dataset].into_iter().chain(&secondary_dataset).collect::<Vec<_>>(),
        &Label::default(),
        seed,
    );
    findings
        .notes
        .extend(NOTES.into_iter().chain((!cfg!(feature = "neural")).then_some(NEURAL_FEATURE_NOTE)).map(String::from));

    let plan =
        FoldPlan::from_cross_validation(AnnotatedCorpus::new(setup.context(), primary_dataset, Depth::Trees)?, seed);
    if !plan.has_partition(Partition::Development) {
        return Err(Error::Data(format!(
            "{}: no training documents: every document is in the test split",
            plan.corpus.name
        )));
    }
    let (mut comparisons, mut development) = (Vec::new(), Vec::new());
    for anaphors in ANAPHOR_MODES {
        let evaluation = EventEvaluation::with_default_filters(&plan, anaphors);
        comparisons.extend(EventComparison::from_evaluation(
            &evaluation,
            &[Partition::Development, Partition::Test],
            seed,
        )?);
        development.extend([
            build_balancing_table(&plan, anaphors, seed)?,
            build_ratio_table(&evaluation, seed)?,
            build_feature_table(&evaluation, seed)?,
        ]);
    }
    if let Some(dataset) = secondary_dataset {
        let plan = FoldPlan::from_splits(AnnotatedCorpus::new(setup.context(), dataset, Depth::Trees)?);
        development.push(build_balancing_table(&plan, AnaphorMode::Gold, seed)?);
        for anaphors in ANAPHOR_MODES {
            comparisons.extend(EventComparison::from_evaluation(
                &EventEvaluation::with_default_filters(&plan, anaphors),
                &[Partition::Test],
                seed,
            )?);
        }
    }
    let caption = "The model with the best F on the development documents, and its gain over the better baseline where it is scored.";
    findings.tables.push(Table::new(
        "best",
        caption,
        comparisons.iter().flat_map(|comparison| comparison.build_best_model_rows(seed)).collect(),
    ));
    findings.tables.extend(comparisons.iter().map(|comparison| comparison.build_learner_table(seed)));
    let twins = comparisons.iter().flat_map(|comparison| comparison.build_twin_rows(seed)).collect();
    findings.tables.push(Table::new("twin", "Gain of the twin-candidate form over the single-candidate one.", twins));
    findings.tables.extend(development);
    Ok(())
}

fn compute_f1(groups: &[PrecisionRecallCounts]) -> f64 {
    groups.iter().copied().sum::<PrecisionRecallCounts>().compute_f1()
}

/// Returns the index of the system with the highest F1. Ties resolve to the first.
fn find_best_f1_index<'a>(systems: impl Iterator<Item = &'a Vec<PrecisionRecallCounts>>) -> usize {
    let scores: Vec<f32> = systems.map(|groups| compute_f1(groups) as f32).collect();
    crate::learn::neural::argmax(&scores)
}

fn build_gain_row(
    system: &str,
    baseline: &[PrecisionRecallCounts],
    groups: &[PrecisionRecallCounts],
    seed: u64,
) -> Row {
    let f1 = measures::estimate_gains(system, baseline, groups, seed).pop().expect("F1 is the last metric");
    Row { metric: "f1 gain".to_owned(), ..f1 }
}

/// The counts of all systems on one partition of one corpus.
struct EventComparison {
    corpus: String,
    part: Partition,
    anaphors: AnaphorMode,
    baselines: [Vec<PrecisionRecallCounts>; 2],
    /// Each learner's single-candidate form, and then its twin-candidate form.
    models: Vec<(String, Vec<PrecisionRecallCounts>)>,
    /// The index of the model with the highest development F1.
    best_model_index: usize,
    built_in: Option<Vec<PrecisionRecallCounts>>,
}

impl EventComparison {
    fn from_evaluation(evaluation: &EventEvaluation, parts: &[Partition], seed: u64) -> Result<Vec<Self>> {
        let (plan, anaphors, mut predictions) = (evaluation.plan, evaluation.anaphors, Vec::new());
        for &learner in EventAlgorithm::ALL {
            let names = [learner.to_string(), format!("{learner} twin")];
            predictions.extend(
                names.into_iter().zip(
                    evaluation
                        .predict_both_forms(EventTrainingConfig { learner, ..evaluation.get_training_config(seed) })?,
                ),
            );
        }
        let best_model_index = find_best_f1_index(
            predictions
                .iter()
                .map(|model| plan.compute_selection_counts(&model.1, evaluation.get_link_rule()))
                .collect::<Vec<_>>()
                .iter(),
        );
        let build_comparison = |&part: &Partition| Self {
            corpus: plan.corpus.name.clone(),
            part,
            anaphors,
            baselines: BASELINES.map(|(_, select_antecedent)| evaluation.evaluate_baseline(select_antecedent, part)),
            models: predictions
                .iter()
                .map(|(name, predictions)| {
                    (name.clone(), plan.compute_counts(predictions, evaluation.get_link_rule(), part))
                })
                .collect(),
            best_model_index,
            built_in: (part == Partition::Test && anaphors == AnaphorMode::Detected)
                .then(|| plan.evaluate_linker(&EventLinker::get_built_in()))
                .flatten(),
        };
        Ok(parts.iter().filter(|&&part| plan.has_partition(part)).map(build_comparison).collect())
    }

    fn format_name(&self) -> String {
        format!("{} {}, {} anaphors", self.corpus, self.part, self.anaphors)
    }

    fn find_best_baseline(&self) -> (&'static str, &[PrecisionRecallCounts]) {
        let index = find_best_f1_index(self.baselines.iter());
        (BASELINES[index].0, &self.baselines[index])
    }

    fn build_best_model_rows(&self, seed: u64) -> [Row; 3] {
        let ((model, groups), baseline) = (&self.models[self.best_model_index], self.find_best_baseline().1);
        let system = format!("{}: {model}", self.format_name());
        let [[.., model_f1], [.., baseline_f1]] =
            [groups, baseline].map(|groups| measures::estimate_scores(&system, groups, seed));
        [
            Row { metric: "baseline f1".to_owned(), ..baseline_f1 },
            model_f1,
            build_gain_row(&system, baseline, groups, seed),
        ]
    }

    fn build_learner_table(&self, seed: u64) -> Table {
        let (baseline_name, baseline) = self.find_best_baseline();
        let baselines = BASELINES.iter().zip(&self.baselines);
        let mut rows: Vec<Row> =
            baselines.flat_map(|((name, _), groups)| measures::estimate_scores(name, groups, seed)).collect();
        let models = self.models.iter().map(|(name, groups)| (name.as_str(), groups));
        for (name, groups) in models.chain(self.built_in.iter().map(|groups| ("built in", groups))) {
            rows.extend(
                measures::estimate_scores(name, groups, seed)
                    .into_iter()
                    .chain([build_gain_row(name, baseline, groups, seed)]),
            );
        }
        let name = format!("{}-{}-{}", self.corpus, self.part, self.anaphors);
        Table::new(&name, format!("{}. Gains are over {baseline_name}.", self.format_name()), rows)
    }

    fn build_twin_rows(&self, seed: u64) -> Vec<Row> {
        let build_rows = |forms: &[(String, Vec<PrecisionRecallCounts>)]| {
            let rows = measures::estimate_gains(
                &format!("{}: {}", self.format_name(), forms[0].0),
                &forms[0].1,
                &forms[1].1,
                seed,
            );
            let is_published = forms[0].0 == EventAlgorithm::Svm.to_string();
            rows.into_iter()
                .zip(PAPER_TWIN_GAINS)
                .map(move |(row, paper)| Row { paper: is_published.then_some(paper), ..row })
        };
        self.models.chunks(2).flat_map(build_rows).collect()
    }
}

/// Returns rows for the classifier's decisions at threshold 0, and for its F1 under the default link rule.
fn build_decision_rows(system: &str, evaluation: &EventEvaluation, config: EventTrainingConfig) -> Result<Vec<Row>> {
    let predictions = evaluation.predict_development(config)?;
    let scores = |rule| {
        measures::estimate_scores(
            system,
            &evaluation.plan.compute_counts(&predictions, rule, Partition::Development),
            config.seed,
        )
    };
    let [.., best] = scores(evaluation.get_link_rule());
    let metric = if evaluation.anaphors == AnaphorMode::Gold { "f1, always linking" } else { "f1, tuned threshold" };
    Ok(scores(LinkRule::Sign).into_iter().chain([Row { metric: metric.to_owned(), ..best }]).collect())
}

fn build_balancing_table(plan: &FoldPlan, anaphors: AnaphorMode, seed: u64) -> Result<Table> {
    let filters = |centring, entities| EventFilters { centring, entities, other_nouns: false };
    let mut steps = vec![
        ("all pairs", filters(false, false), None),
        ("1 centring", filters(true, false), None),
        ("2 people, organisations, places", filters(true, true), None),
        ("3 copies", filters(true, true), Some(PAPER_RATIOS[3])),
    ];
    steps.extend((anaphors == AnaphorMode::Detected).then_some(("2, and only event nouns", EventFilters::ALL, None)));
    let mut rows = Vec::new();
    for (step, (system, filters, ratio)) in steps.into_iter().enumerate() {
        let evaluation = EventEvaluation::new(plan, anaphors, filters);
        let (scores, (observed_ratio, reachable_count)) = (
            build_decision_rows(
                system,
                &evaluation,
                EventTrainingConfig { max_negative_ratio: ratio, ..evaluation.get_training_config(seed) },
            )?,
            evaluation.compute_class_balance(),
        );
        let make_row = |metric: &str, value| Row { metric: metric.to_owned(), value, ci: None, ..scores[0].clone() };
        let balance = make_row("wrong to right", ratio.map_or(observed_ratio, |ratio| ratio.min(observed_ratio)));
        rows.push(Row { unit: DisplayUnit::Plain, paper: PAPER_RATIOS.get(step).copied(), ..balance });
        rows.push(make_row("reachable", reachable_count as f64 / scores[0].n as f64));
        rows.extend(scores);
    }
    let caption = format!(
        "The SVM after each balancing step, with {anaphors} anaphors, on the development documents of {}. It links where \
         its score is above zero, but for the last column. Only training folds get copies.",
        plan.corpus.name
    );
    Ok(Table::new(&format!("balancing-{}-{anaphors}", plan.corpus.name), caption, rows))
}

fn build_ratio_table(evaluation: &EventEvaluation, seed: u64) -> Result<Table> {
    let (observed_ratio, _) = evaluation.compute_class_balance();
    let mut rows = Vec::new();
    for ratio in CLASS_RATIOS.into_iter().filter(|&ratio| ratio < observed_ratio).map(Some).chain([None]) {
        let system = ratio.map_or(format!("1:{observed_ratio:.1}, no copies"), |ratio| format!("1:{ratio}"));
        rows.extend(build_decision_rows(
            &system,
            evaluation,
            EventTrainingConfig { max_negative_ratio: ratio, ..evaluation.get_training_config(seed) },
        )?);
    }
    let caption = "The same, with right pairs copied up to each ratio. The published best is 1:1.1.";
    Ok(Table::new(&format!("ratios-{}", evaluation.anaphors), caption, rows))
}

fn build_feature_table(evaluation: &EventEvaluation, seed: u64) -> Result<Table> {
    let (mut rows, mut first) = (Vec::new(), None);
    for groups in FEATURE_COMBINATIONS {
        let system = groups.iter().map(EventFeatureGroup::to_string).collect::<Vec<_>>().join("+");
        let predictions =
            evaluation.predict_development(EventTrainingConfig { groups, ..evaluation.get_training_config(seed) })?;
        let counts = evaluation.plan.compute_counts(&predictions, evaluation.get_link_rule(), Partition::Development);
        rows.extend(measures::estimate_scores(&system, &counts, seed));
        rows.extend(first.as_deref().map(|first| build_gain_row(&system, first, &counts, seed)));
        first.get_or_insert(counts);
    }
    let caption = format!(
        "The SVM with each combination of features, with {} anaphors. Gains are over flat.",
        evaluation.anaphors
    );
    Ok(Table::new(&format!("features-{}", evaluation.anaphors), caption, rows))
}
