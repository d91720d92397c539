//! Term-based extractive summarisation, as in both of Mitkov's studies.

mod combined;
mod evaluate;
mod rank;
mod rouge;
mod sentence_scores;

use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use strum::VariantNames;

use self::evaluate::{ReferenceKind, SummaryMetric};
use self::rank::{BudgetUnit, DocumentFrequencies, SentenceScoring, TermWeighting};
use self::rouge::RougeTokenizer;
use super::{
    Allowed, Control, Item, Outcomes, PreparedTask, Selection, Setting, Settings, Stemmer, Task, Trial, Values,
};
use crate::Result;
use crate::corpus::Record;
use crate::document::Language;
use crate::inject::Injected;
use crate::learn::create_keyed_rng;
use crate::parallel::{self, map_in_order};

/// The number of random summaries per document that the random control averages over.
const RANDOM_SAMPLE_COUNT: usize = 20;

/// The task that selects the sentences with the highest term weights.
pub(super) struct SummarisationTask;

impl Task for SummarisationTask {
    fn name(&self) -> &str {
        "summarise"
    }

    fn settings(&self) -> Vec<Setting> {
        let names = Allowed::Names;
        vec![
            Setting {
                key: "weighting",
                allowed: names(TermWeighting::VARIANTS),
                defaults: &["tf", "tfidf"],
                always_in_label: true,
            },
            Setting { key: "rate", allowed: Allowed::Integer(1..=100), defaults: &["15", "30"], always_in_label: true },
            Setting {
                key: "budget",
                allowed: names(BudgetUnit::VARIANTS),
                defaults: &["sentences"],
                always_in_label: false,
            },
            Setting {
                key: "scoring",
                allowed: names(SentenceScoring::VARIANTS),
                defaults: &["sum"],
                always_in_label: false,
            },
            Setting {
                key: "rouge-stemmer",
                allowed: names(&["porter", "none"]),
                defaults: &["porter"],
                always_in_label: false,
            },
        ]
    }

    fn metrics(&self) -> &[&'static str] {
        SummaryMetric::VARIANTS
    }

    fn default_metrics(&self, records: &[Record]) -> Vec<&'static str> {
        let extracts = records.iter().filter(|record| !record.gold.extracts.is_empty()).count();
        let abstracts = records.iter().filter(|record| !record.gold.summaries.is_empty()).count();
        if extracts >= abstracts { vec!["f1"] } else { vec!["rouge1", "rouge2"] }
    }

    fn suggest_dataset(&self) -> Option<&str> {
        Some("gum")
    }

    fn select(&self, selection: &mut Selection, grid: &[Settings], metrics: &[&str]) -> Result<()> {
        selection.require("any text", |record| !record.source.text.trim().is_empty())?;
        let language = selection.records[0].source.language;
        let tokenizer = RougeTokenizer { language, stemmer: Stemmer::None };
        let summary = format!("{} {language} `summary`", if language == Language::English { "an" } else { "a" });
        let has_abstract = |record: &Record| evaluate::tokenise_abstracts(&record.gold, tokenizer).next().is_some();
        if !selection.records.iter().any(|record| !record.gold.extracts.is_empty() || has_abstract(record)) {
            return selection.require(&format!("an `extract` or {summary} to score against"), |_| false);
        }
        for metric in metrics {
            match parse_reference_kind(metric) {
                ReferenceKind::Abstracts(_) => {
                    selection.require(&format!("{summary}, which {metric} needs"), has_abstract)?
                }
                ReferenceKind::Extracts(_) => {
                    for rate in grid.iter().map(|settings| settings.get("rate")) {
                        let requirement = format!("an `extract` for rate={rate}, which {metric} needs");
                        selection.require(&requirement, |record| {
                            !evaluate::select_extracts(&record.gold, rate).is_empty()
                        })?;
                    }
                }
            }
        }
        if selection.records.len() == 1 && grid.iter().any(|settings| TermWeighting::TfIdf == settings.get("weighting"))
        {
            selection.notes.push("One document gives no document frequencies, so tfidf is the same as tf.".into());
        }
        Ok(())
    }

    fn prepare(&self, _trials: &[Trial]) -> Result<Option<Box<dyn PreparedTask + '_>>> {
        Ok(Some(Box::new(Self)))
    }

    fn run(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        self.run_trial(trial, arm)
    }

    fn controls(&self) -> Vec<Control> {
        let settings = &["rate", "budget", "rouge-stemmer"];
        vec![
            Control { name: "lead", settings, run: run_lead_control },
            Control { name: "random", settings, run: run_random_control },
        ]
    }
}

impl PreparedTask for SummarisationTask {
    fn run_trial(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        let rankings = rank_sentences(trial, arm);
        compute_outcomes(trial, |index| vec![rankings[index].clone()])
    }

    /// The order of sentences does not depend on the rate, so it is computed once for all rates.
    fn run_arm(
        &self,
        trials: &[Trial],
        arm: &[Injected],
        emit: &mut dyn FnMut(Vec<Outcomes>) -> Result<()>,
    ) -> Result<()> {
        let mut rankings_by_settings = FxHashMap::default();
        trials.iter().try_for_each(|trial| {
            let key = ["weighting", "scoring"].map(|key| trial.settings.get::<String>(key));
            let rankings = &*rankings_by_settings.entry(key).or_insert_with(|| rank_sentences(trial, arm));
            emit(compute_outcomes(trial, |index| vec![rankings[index].clone()])?)
        })
    }
}

/// Returns the indices of each document's sentences, best first.
fn rank_sentences(trial: &Trial, arm: &[Injected]) -> Vec<Vec<usize>> {
    let uses_idf = TermWeighting::TfIdf == trial.settings.get("weighting") && arm.len() > 1;
    let collection = uses_idf.then(|| DocumentFrequencies::from_documents(arm));
    let scoring: SentenceScoring = trial.settings.get("scoring");
    parallel::map(arm, |injected| scoring.rank_sentences(&rank::score_sentences(injected, collection.as_ref())))
}

fn parse_reference_kind(metric: &str) -> ReferenceKind {
    metric.parse::<SummaryMetric>().expect("metrics are checked against the declaration").get_reference_kind()
}

fn run_lead_control(trial: &Trial) -> Result<Vec<Outcomes>> {
    compute_outcomes(trial, |index| vec![(0..trial.documents[index].sentences.len()).collect()])
}

fn run_random_control(trial: &Trial) -> Result<Vec<Outcomes>> {
    compute_outcomes(trial, |index| {
        let document = &trial.documents[index];
        let mut rng = create_keyed_rng(&document.text, trial.seed);
        let mut orders = vec![(0..document.sentences.len()).collect::<Vec<_>>(); RANDOM_SAMPLE_COUNT];
        orders.iter_mut().for_each(|order| order.shuffle(&mut rng));
        orders
    })
}

/// Scores the summaries selected from the `orders` of each document's sentences. Summaries use the original text.
fn compute_outcomes(trial: &Trial, orders: impl Fn(usize) -> Vec<Vec<usize>> + Sync) -> Result<Vec<Outcomes>> {
    let (rate, budget): (u32, BudgetUnit) = (trial.settings.get("rate"), trial.settings.get("budget"));
    let tokenizer = RougeTokenizer { language: trial.language(), stemmer: trial.settings.get("rouge-stemmer") };
    let progress = trial.context.start_progress("summarising", trial.documents.len() * (1 + trial.metrics.len()));
    let summarise = |(index, document)| -> Result<Vec<Vec<usize>>> {
        let costs = budget.compute_costs(document);
        progress.finish_step(
            orders(index).into_iter().map(|order| rank::select_within_budget(order, &costs, rate)).collect(),
        )
    };
    let summaries = map_in_order(trial.documents.iter().enumerate(), summarise)?;
    let evaluate_metric = |metric: &&str| {
        let reference_kind = parse_reference_kind(metric);
        let scores = map_in_order(
            summaries.iter().zip(trial.documents).zip(trial.records),
            |((summaries, document), record)| {
                progress.finish_step(evaluate::score_summaries(
                    reference_kind,
                    summaries,
                    document,
                    &record.gold,
                    rate,
                    tokenizer,
                )?)
            },
        )?;
        let items = trial.documents.iter().map(|document| Item::independent(&document.id)).collect();
        Ok(Outcomes { items, values: Values::Scores(scores) })
    };
    trial.metrics.iter().map(evaluate_metric).collect()
}
