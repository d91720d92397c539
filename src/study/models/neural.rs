//! Measures the contribution of each component of the neural resolvers.

use std::iter::zip;

use super::super::corpus::AnnotatedCorpus;
use super::super::measures::build_metric_rows;
use super::super::scoring::totals::GAP_METRICS;
use super::super::{Row, Setup, Table};
use super::{build_score_rows, compute_conll};
use crate::document::{Chains, Depth};
use crate::experiment::Arm;
use crate::parallel::map_in_order;
use crate::resolve::Resolver;
use crate::resolve::e2e::{AblatableComponents, E2eResolver, E2eTrainingConfig, MAX_SPAN_WORDS};
use crate::resolve::learned::{AnnotatedDocument, NeuralResolver, NeuralTrainingConfig};
use crate::score::{Counts, Metric};
use crate::stats::{BootstrapTotals, PairedResamples};
use crate::train::{NEURAL_DATASETS, ParsedCorpus, TrainingSplits};
use crate::{Context, Result};

/// The encoders and layer counts that are compared with the built-in ones.
const ENCODERS: [(&str, usize); 2] = [("roberta-base", 4), ("all-minilm-l6-v2", 6)];
const SPANS_PER_WORD: [f32; 5] = [0.1, 0.2, 0.3, 0.4, 0.5];

/// Lee et al.'s CoNLL F1 on OntoNotes, of one model and of five, and their recall at 0.4 spans per word.
const ENSEMBLES: [(usize, Option<f64>); 4] = [(1, Some(0.672)), (2, None), (3, None), (5, Some(0.688))];
const PAPER_RECALL: f64 = 0.92;

/// Returns the built-in resolver `name` without its cache, which would distort timings.
pub(super) fn load_uncached_resolver(context: &Context, name: &str) -> Option<Box<dyn Resolver>> {
    Some(Box::new(NeuralResolver::load_built_in(context, name)?))
}

pub(super) fn build_tables(setup: &Setup, corpus: &AnnotatedCorpus) -> Result<Vec<Table>> {
    let [train, held_out] = TrainingSplits::load(&setup.store, NEURAL_DATASETS)?.parse_documents(setup.context())?;
    let mut e2e_documents = train.to_annotated();
    e2e_documents.retain(|annotated| annotated.gold.chains.is_some());
    Ok(vec![
        build_ensemble_table(setup, &e2e_documents, corpus)?,
        build_ablation_table(setup, &e2e_documents, corpus)?,
        build_recall_table(corpus, setup.seed)?,
        build_encoder_table(setup, &train, &held_out)?,
    ])
}

fn train_e2e_arm(
    name: String,
    config: E2eTrainingConfig,
    setup: &Setup,
    documents: &[AnnotatedDocument],
) -> Result<Arm> {
    let weights = E2eTrainingConfig { seed: setup.seed, ..config }.train(setup.context(), documents)?;
    Ok(Arm::of_resolver(name, E2eResolver::new(setup.context(), weights)))
}

fn build_ensemble_table(setup: &Setup, documents: &[AnnotatedDocument], corpus: &AnnotatedCorpus) -> Result<Table> {
    let mut rows = Vec::new();
    for (ensemble_size, paper) in ENSEMBLES {
        let system = train_e2e_arm(
            format!("{ensemble_size} model(s)"),
            E2eTrainingConfig { ensemble_size, ..E2eTrainingConfig::default() },
            setup,
            documents,
        )?;
        let mut scores = build_score_rows(system.name(), &corpus.compute_default_totals(&system)?, setup.seed);
        scores[0].paper = paper;
        rows.extend(scores);
    }
    Ok(Table::new("ensemble", "e2e with one model and with more. The paper's figures are on OntoNotes.", rows))
}

fn build_ablation_table(setup: &Setup, documents: &[AnnotatedDocument], corpus: &AnnotatedCorpus) -> Result<Table> {
    let single = E2eTrainingConfig { ensemble_size: 1, ..E2eTrainingConfig::default() };
    let baseline_totals =
        corpus.compute_default_totals(&train_e2e_arm(String::new(), single.clone(), setup, documents)?)?;
    let rows = map_in_order(AblatableComponents::NAMES, |component| {
        let config =
            E2eTrainingConfig { parts: AblatableComponents::from_excluded_names(&[component])?, ..single.clone() };
        let system = train_e2e_arm(format!("no {component}"), config, setup, documents)?;
        let difference = PairedResamples::new(&baseline_totals, &corpus.compute_default_totals(&system)?, setup.seed)
            .compute_difference(compute_conll);
        Ok(Row::from_difference(system.name(), "conll", baseline_totals.len(), difference))
    })?;
    let caption = "The change in one e2e model's CoNLL F1 when it is trained without a part. Each was trained once, so the \
        intervals leave out the variation between trainings.";
    Ok(Table::new("ablations", caption, rows))
}

fn build_recall_table(corpus: &AnnotatedCorpus, seed: u64) -> Result<Table> {
    let e2e = E2eResolver::load_built_in(&corpus.context);
    let counts = map_in_order(zip(&corpus.documents, &corpus.keys), |(document, key)| {
        let spans = key.linked().flatten().map(|mention| mention.span);
        let eligible_mentions = Chains::new([spans.filter(|&span| document.tokens_in(span).len() <= MAX_SPAN_WORDS)]);
        let kept = e2e.select_spans(document, &SPANS_PER_WORD)?;
        Ok(kept.into_iter().map(|kept| Counts::of(&eligible_mentions, &Chains::new([kept]))).collect::<Vec<_>>())
    })?;
    let row = |(index, per_word): (usize, f32)| {
        let documents =
            BootstrapTotals::from_groups(&counts.iter().map(|counts| counts[index]).collect::<Vec<_>>(), seed);
        let recall = |counts: &Counts| counts.score(Metric::Mentions).recall;
        let paper = (per_word == 0.4).then_some(PAPER_RECALL);
        Row {
            paper,
            ..Row::from_estimate(&format!("{per_word} spans per word"), "recall", counts.len(), &documents, recall)
        }
    };
    let caption = format!("The gold mentions of up to {MAX_SPAN_WORDS} words that survive e2e's pruning.");
    Ok(Table::new("recall", caption, SPANS_PER_WORD.into_iter().enumerate().map(row).collect()))
}

fn build_encoder_table(setup: &Setup, train: &ParsedCorpus, held_out: &ParsedCorpus) -> Result<Table> {
    let [accurate, quick] =
        ["neural", "neural-quick"].map(|name| NeuralTrainingConfig::from_name(name).expect("it is built in"));
    let name = |config: &NeuralTrainingConfig, kind: &str| {
        format!("{}, {} layers, {kind}", config.encoder, config.layer_count)
    };
    let context = setup.context();
    let built_in = |name| NeuralResolver::load_built_in(context, name).expect("it is built in");
    let mut systems = vec![
        Arm::load(setup.context(), "fast", setup.seed)?,
        Arm::of_resolver(name(&accurate, "int8 (neural)"), built_in("neural").with_cache(context)),
        Arm::of_resolver(name(&quick, "int8 (neural-quick)"), built_in("neural-quick").with_cache(context)),
        Arm::of_resolver(
            name(&quick, "fp32, the same head"),
            built_in("neural-quick").with_fp32_encoder(context).with_cache(context),
        ),
    ];
    for (encoder, layers) in ENCODERS {
        let mut config = NeuralTrainingConfig { encoder: encoder.to_owned(), layer_count: layers, ..accurate.clone() };
        config.network.seed = setup.seed;
        let weights = config.train(context, &train.to_annotated(), &held_out.to_annotated())?;
        systems
            .push(Arm::of_resolver(name(&config, "int8"), NeuralResolver::new(context, weights).with_cache(context)));
    }
    let [dev, gap] = ["ontogum:dev", "gap:validation"]
        .map(|name| AnnotatedCorpus::new(setup.context(), setup.store.load(name)?, Depth::Trees));
    let (dev, gap, mut rows) = (dev?, gap?, Vec::new());
    for system in &systems {
        rows.extend(build_score_rows(system.name(), &dev.compute_default_totals(system)?, setup.seed).drain(..3));
        rows.extend(build_metric_rows(
            system.name(),
            &gap.compute_default_totals(system)?,
            &GAP_METRICS[..1],
            setup.seed,
        ));
    }
    let caption = "Encoders, depths and precisions, on OntoGUM's dev split and GAP's validation set, on which designs were chosen.";
    Ok(Table::new("encoders", caption, rows))
}
