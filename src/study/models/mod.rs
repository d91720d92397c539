//! Compares the learned resolvers and their training objectives.

#[cfg(feature = "neural")]
mod neural;
mod retrained;

use std::time::Instant;

use self::retrained::RetrainingData;
use super::corpus::{AnnotatedCorpus, build_signature};
use super::measures::{self, build_metric_rows};
use super::scoring::totals::{CoreferenceTotals, GAP_METRICS, MetricDefinition, WINOBIAS_METRICS};
use super::{DisplayUnit, Findings, Row, Setup, Table};
use crate::document::{Chains, Depth};
use crate::experiment::Arm;
use crate::parallel::map_in_order;
use crate::report::Label;
use crate::resolve::learned::{Architecture, LearnedResolver, Objective, TrainingConfig};
use crate::resolve::neural_gate;
use crate::stats::{BootstrapTotals, PairedResamples};
use crate::{Error, Result};

/// The name of the table of timings, whose values are nondeterministic.
pub(crate) const TIMING_TABLE_NAME: &str = "speed";

/// The elapsed time after which a resolver is timed on no further documents.
const MAX_TIMING_SECONDS: f64 = 4.0;

const BUILT_IN_RESOLVERS: [&str; 8] =
    ["fast", "cluster-ranker", "ranker", "tournament", "pair", "pair:closest-first", "rap", "mars06"];
const OTHER_OBJECTIVES: [Objective; 3] = [Objective::MaxMargin, Objective::RewardRescaled, Objective::Reinforce];
const THRESHOLDS: [f32; 5] = [0.0, 0.5, 0.7, 0.8, 0.9];

/// Clark and Manning's CoNLL F1 on OntoNotes (2016a, 2016b).
const PAPER_CONLL_SCORES: [(&str, f64); 2] = [("cluster-ranker", 0.6529), ("ranker, reward-rescaled", 0.6573)];

const NOTES: [&str; 2] = [
    "paper: Clark and Manning's far larger networks on OntoNotes, a larger corpus.",
    "rap and mars06 link only pronouns, so their CoNLL F1 is low by design. The built-in ranker is trained by marginal likelihood.",
];

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    let Setup { store, seed, .. } = setup;
    let dataset = store.load(setup.dataset.as_deref().unwrap_or("ontogum:test"))?;
    findings.notes.extend(NOTES.map(String::from).into_iter().chain(dataset.notes.clone()));
    let is_whole_study = setup.dataset.is_none() && setup.resolvers.is_empty();
    let mut names = setup.resolvers.clone();
    if names.is_empty() {
        names.extend(BUILT_IN_RESOLVERS.map(String::from));
        if cfg!(feature = "neural") {
            names.extend(neural_gate::NAMES.iter().map(ToString::to_string));
        } else {
            findings.notes.push("A build with `--features neural` adds the neural resolvers.".to_owned());
        }
    }
    let mut systems = Arm::load_all(setup.context(), &names, *seed)?;
    let mut settings = Label::default();
    Arm::append_to_signature(setup.context(), &systems, &mut settings);
    findings.signature = build_signature(&[&dataset], &settings, *seed);
    let training_data = is_whole_study.then(|| RetrainingData::load(setup)).transpose()?;
    if let Some(training_data) = &training_data {
        let retrained = map_in_order(OTHER_OBJECTIVES, |objective| {
            let mut config = TrainingConfig::new(Architecture::Ranker);
            (config.objective, config.seed) = (objective, *seed);
            Ok(Arm::of_resolver(format!("ranker, {objective}"), training_data.train(&config, |genre| genre.is_some())?))
        })?;
        systems.splice(3..3, retrained);
    }
    let mut corpus = AnnotatedCorpus::new(setup.context(), dataset, Depth::Trees)?;
    corpus.exclude_training_documents(&systems, &mut findings.notes)?;

    let (mut rows, mut differences, mut speeds, mut baseline_totals) = (Vec::new(), Vec::new(), Vec::new(), None);
    for system in &systems {
        let totals = corpus.compute_default_totals(system)?;
        let mut scores = build_score_rows(system.name(), &totals, *seed);
        scores[0].paper = PAPER_CONLL_SCORES.iter().find(|(name, _)| *name == system.name()).map(|&(_, paper)| paper);
        rows.extend(scores);
        if let Some(baseline_totals) = baseline_totals.as_deref() {
            let difference = PairedResamples::new(baseline_totals, &totals, *seed).compute_difference(compute_conll);
            differences.push(Row::from_difference(system.name(), "conll", totals.len(), difference));
        }
        baseline_totals.get_or_insert(totals);
        speeds.extend(measure_speed(&corpus, system)?);
    }
    let name = &corpus.name;
    findings.tables = vec![
        Table::new("scores", format!("On {name}, from words and sentence breaks alone."), rows),
        Table::new("difference", format!("CoNLL F1 less that of {}, on {name}.", systems[0].name()), differences),
        Table::new(TIMING_TABLE_NAME, "Thousands of parsed words resolved in a second, on one thread.", speeds),
    ];
    if let Some(training_data) = &training_data {
        findings.tables.extend(build_confidence_tables(&corpus, *seed)?);
        findings.tables.extend(build_other_corpus_tables(setup, &systems)?);
        findings.tables.push(training_data.build_unseen_genre_table(&corpus, *seed)?);
        #[cfg(feature = "neural")]
        findings.tables.extend(neural::build_tables(setup, &corpus)?);
    }
    Ok(())
}

fn compute_conll(totals: &CoreferenceTotals) -> f64 {
    totals.chains.conll()
}

/// Returns a row for CoNLL F1, followed by the rows of the pronoun scores.
fn build_score_rows(system: &str, totals: &[CoreferenceTotals], seed: u64) -> Vec<Row> {
    let pronoun_rows =
        measures::estimate_scores(system, &totals.iter().map(|totals| totals.pronouns).collect::<Vec<_>>(), seed);
    let conll_row =
        Row::from_estimate(system, "conll", totals.len(), &BootstrapTotals::from_groups(totals, seed), compute_conll);
    [conll_row].into_iter().chain(pronoun_rows).collect()
}

fn measure_speed(corpus: &AnnotatedCorpus, system: &Arm) -> Result<Option<Row>> {
    let Some(resolver) = system.get_resolver() else { return Ok(None) };
    #[cfg(feature = "neural")]
    let uncached = neural::load_uncached_resolver(&corpus.context, system.name());
    #[cfg(feature = "neural")]
    let resolver = uncached.as_deref().unwrap_or(resolver);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|error| Error::Data(error.to_string()))?;
    let (mut n, mut seconds) = (0, 0.0);
    // The first document is resolved twice, because the warm-up run includes loading the model.
    for (round, document) in corpus.documents.iter().take(1).chain(&corpus.documents).enumerate() {
        let start = Instant::now();
        pool.install(|| resolver.resolve(document))?;
        if round > 0 {
            (n, seconds) = (n + document.tokens.len(), seconds + start.elapsed().as_secs_f64());
        }
        if seconds > MAX_TIMING_SECONDS {
            break;
        }
    }
    let value = n as f64 / seconds / 1000.0;
    Ok(Some(Row {
        system: system.name().to_owned(),
        metric: "thousand words/s".to_owned(),
        value,
        n,
        unit: DisplayUnit::Plain,
        ..Row::default()
    }))
}

/// Returns the tables of `fast`'s scores by confidence threshold, and of the calibration of its confidence.
fn build_confidence_tables(corpus: &AnnotatedCorpus, seed: u64) -> Result<[Table; 2]> {
    let mut threshold_rows = Vec::new();
    for threshold in THRESHOLDS {
        let system = Arm::load(&corpus.context, &format!("fast:{threshold}"), seed)?;
        threshold_rows.extend(build_score_rows(system.name(), &corpus.compute_default_totals(&system)?, seed));
    }
    let fast = LearnedResolver::load_built_in(Architecture::Fast);
    let evaluate_links = |(document, key): (_, &Chains)| fast.evaluate_links(document, key);
    let links: Vec<(f32, bool)> = corpus.documents.iter().zip(&corpus.keys).flat_map(evaluate_links).collect();
    let mut calibration = Vec::new();
    for (&low, &high) in THRESHOLDS.iter().zip(THRESHOLDS[1..].iter().chain([&1.0])) {
        let bin: Vec<_> = links.iter().filter(|&&(confidence, _)| low < confidence && confidence <= high).collect();
        let sums = [
            ("confidence", bin.iter().map(|link| link.0).sum()),
            ("right", bin.iter().filter(|link| link.1).count() as f32),
        ];
        calibration.extend(sums.map(|(metric, sum)| {
            let (system, value) = (format!("{low} to {high}"), f64::from(sum) / bin.len() as f64);
            Row { system, metric: metric.to_owned(), value, n: bin.len(), ..Row::default() }
        }));
    }
    Ok([
        Table::new("threshold", "fast, keeping only links of at least this confidence.", threshold_rows),
        Table::new(
            "calibration",
            "fast's links by confidence: its mean, and the share that is right, by head.",
            calibration,
        ),
    ])
}

fn build_other_corpus_tables(setup: &Setup, systems: &[Arm]) -> Result<Vec<Table>> {
    let corpora = [
        (
            "gap",
            "GAP's test set. Only fast, neural and neural-quick were trained on its development set.",
            &GAP_METRICS[..],
        ),
        (
            "winobias",
            "WinoBias's test set: pronouns anchored when they fit the stereotype, and when not.",
            &WINOBIAS_METRICS[..],
        ),
        (
            "litbank",
            "Pronouns in the test documents of LitBank's first fold. Only fast was trained on its others.",
            &[],
        ),
    ];
    let table = |(name, caption, metrics): (&str, &str, &[MetricDefinition])| {
        let corpus = AnnotatedCorpus::new(setup.context(), setup.store.load(&format!("{name}:test"))?, Depth::Trees)?;
        let mut rows = Vec::new();
        for system in systems {
            let totals = corpus.compute_default_totals(system)?;
            rows.extend(build_metric_rows(system.name(), &totals, metrics, setup.seed));
            if metrics.is_empty() {
                // LitBank annotates only some entity types, so precision and chain scores would be misleading.
                rows.extend(build_score_rows(system.name(), &totals, setup.seed).drain(1..3));
            }
        }
        Ok(Table::new(name, caption, rows))
    };
    corpora.into_iter().map(table).collect()
}
