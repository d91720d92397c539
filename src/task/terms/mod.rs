//! Term extraction by part-of-speech patterns and statistical ranking, as in Mitkov's first study.

mod domain;
mod gold;
mod patterns;
mod rank;
mod tags;
mod words;

use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;
use strum::VariantNames;

use self::gold::{RankingTarget, RankingUnit};
use self::patterns::CandidatePattern;
use self::rank::{CandidateCounts, IdfTable, TermRanking};
use self::words::PhraseKey;
use super::{
    Allowed, Control, Item, Measure, Outcomes, Selection, Setting, Settings, StemTable, Stemmer, Task, Trial, Values,
};
use crate::Result;
use crate::corpus::Record;
use crate::document::Depth;
use crate::inject::{Injected, Injection};
use crate::learn::create_keyed_rng;
use crate::parallel::map_in_order;

pub(crate) use domain::extract_domain_terms;

/// The number of random samples that the random control averages over.
const RANDOM_SAMPLE_COUNT: usize = 20;

/// The task that extracts the key terms of each document.
pub(super) struct TermExtraction;

impl Task for TermExtraction {
    fn name(&self) -> &str {
        "terms"
    }

    fn settings(&self) -> Vec<Setting> {
        let declare_setting =
            |key, names, defaults| Setting { key, allowed: Allowed::Names(names), defaults, always_in_label: false };
        vec![
            Setting { key: "top", allowed: Allowed::Integer(1..=1_000_000), defaults: &["10"], always_in_label: true },
            declare_setting("pattern", CandidatePattern::VARIANTS, &["chunks"]),
            declare_setting("ranking", TermRanking::VARIANTS, &["keyphrase"]),
            declare_setting("unit", RankingUnit::VARIANTS, &["document"]),
            Stemmer::SETTING,
        ]
    }

    fn metrics(&self) -> &[&'static str] {
        &["f1", "precision", "recall"]
    }

    fn check_injection(&self, injection: Injection) -> Option<&str> {
        injection.scores_sentences().then_some("it adds to the scores of sentences, and this task ranks phrases")
    }

    fn depth(&self) -> Depth {
        Depth::Tags
    }

    fn suggest_dataset(&self) -> Option<&str> {
        Some("acter-en")
    }

    fn select(&self, selection: &mut Selection, grid: &[Settings], _metrics: &[&str]) -> Result<()> {
        selection.require("any text", |record| !record.source.text.trim().is_empty())?;
        let has_terms = |record: &Record| !record.gold.terms.is_empty();
        let records = &mut selection.records;
        if !records.iter().any(has_terms) && records.iter().any(|record| !record.gold.summaries.is_empty()) {
            gold::derive_from_summaries(records)?;
            selection.notes.push(
                "The dataset has no `terms`, so gold is each noun chunk of a document's summaries that its text has too.".into(),
            );
        }
        selection.require("`terms` to score against", has_terms)?;
        let language = selection.records[0].source.language;
        if !language.has_parser() {
            selection
                .notes
                .push(format!("{language} has no tagger, so every word of four letters or more counts as a noun."));
        }
        if grid.iter().any(|settings| RankingUnit::Domain == settings.get("unit")) {
            selection.require("a `domain`, which unit=domain needs", |record| record.domain.is_some())?;
        }
        if grid.iter().any(|settings| RankingUnit::Document == settings.get("unit"))
            && selection.records.iter().any(|record| record.domain.is_some())
        {
            selection.notes.push(
                "A document's gold is the terms of its domain that occur in it. To rank whole domains, set unit=domain.".into(),
            );
        }
        Ok(())
    }

    fn run(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        let ranking = trial.settings.get("ranking");
        let (targets, documents) = build_targets_and_counts(trial, arm)?;
        let collection = IdfTable::from_documents(&documents);
        compute_outcomes(trial, &targets, |target| {
            vec![
                collection.rank_candidates(
                    &target.documents.iter().map(|&index| &documents[index]).collect::<Vec<_>>(),
                    ranking,
                ),
            ]
        })
    }

    fn controls(&self) -> Vec<Control> {
        let settings = &["top", "pattern", "unit", "stemmer"];
        vec![
            Control { name: "first", settings, run: |trial| evaluate_unranked(trial, |_, keys| vec![keys]) },
            Control { name: "random", settings, run: run_random_control },
        ]
    }
}

fn build_targets_and_counts(trial: &Trial, arm: &[Injected]) -> Result<(Vec<RankingTarget>, Vec<CandidateCounts>)> {
    let mut stems = StemTable::new(trial.settings.get("stemmer"));
    let targets = gold::build_targets(trial, &mut stems)?;
    let progress = trial.context.start_progress("counting candidates", 2 * arm.len());
    let split_words =
        |injected: &Injected| progress.finish_step(words::split_and_stem(injected.document(), &mut stems)?);
    let words: Vec<_> = arm.iter().map(split_words).collect::<Result<_>>()?;
    let (pattern, ranking) = (trial.settings.get("pattern"), trial.settings.get("ranking"));
    let count_candidates =
        |(injected, words)| progress.finish_step(CandidateCounts::new(injected, words, pattern, ranking));
    Ok((targets, map_in_order(arm.iter().zip(words), count_candidates)?))
}

/// Scores the rankings that `orders` builds from each target's distinct candidates, which it receives in text order.
fn evaluate_unranked(
    trial: &Trial,
    orders: impl Fn(&RankingTarget, Vec<PhraseKey>) -> Vec<Vec<PhraseKey>> + Sync,
) -> Result<Vec<Outcomes>> {
    let (targets, documents) =
        build_targets_and_counts(trial, &trial.documents.iter().map(Injected::without_chains).collect::<Vec<_>>())?;
    compute_outcomes(trial, &targets, |target| {
        let mut seen = FxHashSet::default();
        let keys = target.documents.iter().flat_map(|&index| documents[index].iter_keys());
        orders(target, keys.filter(|&key| seen.insert(key)).collect())
    })
}

fn run_random_control(trial: &Trial) -> Result<Vec<Outcomes>> {
    let top: usize = trial.settings.get("top");
    evaluate_unranked(trial, |target, mut keys| {
        let mut rng = create_keyed_rng(&trial.documents[target.documents[0]].text, trial.seed);
        (0..RANDOM_SAMPLE_COUNT).map(|_| keys.partial_shuffle(&mut rng, top).0.to_vec()).collect()
    })
}

/// Scores the first `top` candidates of each ranking that `orders` returns for a target, and averages the counts.
fn compute_outcomes(
    trial: &Trial,
    targets: &[RankingTarget],
    orders: impl Fn(&RankingTarget) -> Vec<Vec<PhraseKey>> + Sync,
) -> Result<Vec<Outcomes>> {
    let top: usize = trial.settings.get("top");
    let progress = trial.context.start_progress("ranking candidates", targets.len());
    let count_hits_and_selected = |target: &RankingTarget| {
        let orders = orders(target);
        let lists = orders.iter().map(|order| &order[..top.min(order.len())]);
        let counts: [usize; 2] =
            [lists.clone().map(|list| target.count_hits(list)).sum(), lists.map(<[PhraseKey]>::len).sum()];
        progress.finish_step(counts.map(|count| count as f64 / orders.len() as f64))
    };
    let counts = map_in_order(targets, count_hits_and_selected)?;
    let evaluate_metric = |metric: &&str| {
        let measure = match *metric {
            "precision" => Measure::Precision,
            "recall" => Measure::Recall,
            _ => Measure::F1,
        };
        let scores = targets.iter().zip(&counts).map(|(target, &[hits, selected_count])| {
            measure.compute_score(hits, selected_count, target.term_count as f64)
        });
        let items = targets.iter().map(|target| Item::independent(&target.id)).collect();
        Outcomes { items, values: Values::Scores(scores.collect()) }
    };
    Ok(trial.metrics.iter().map(evaluate_metric).collect())
}
