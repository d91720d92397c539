//! Passage retrieval with BM25. Each document is resolved whole, and only then split into its passages.

mod index;
mod metrics;
mod ranks;
mod searches;
mod select;
mod vocabulary;

use std::ops::Range;
use std::slice;

use rayon::prelude::*;
use strum::{EnumString, VariantNames};

use self::index::WeightedTerms;
use self::ranks::PassageRanker;
use self::searches::{PreparedQuery, build_searches};
use self::vocabulary::IndexVocabulary;
use super::content::order_by_content;
use super::{Allowed, Control, ItemDescription, Outcomes, Selection, Setting, Settings, Stemmer, Task, Trial, Values};
use crate::Result;
use crate::corpus::Record;
use crate::document::{Span, Word};
use crate::inject::{Injected, Injection};

/// The task that ranks passages for each query.
pub(super) struct RetrievalTask;

/// The passages that a query is searched in.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum SearchScope {
    Collection,
    Document,
}

/// The additional text that is indexed with each passage.
#[derive(Clone, Copy)]
enum PassageContext {
    Nothing,
    /// The title, or the first sentence of a document without one.
    Title,
    /// The last sentence of the previous passage.
    Previous,
}

impl Task for RetrievalTask {
    fn name(&self) -> &str {
        "retrieve"
    }

    fn settings(&self) -> Vec<Setting> {
        let declare_setting =
            |key, names, defaults| Setting { key, allowed: Allowed::Names(names), defaults, always_in_label: false };
        vec![
            declare_setting("scope", SearchScope::VARIANTS, &["collection"]),
            declare_setting("queries", &["all", "train", "dev", "test"], &["all"]),
            Stemmer::SETTING,
        ]
    }

    fn metrics(&self) -> &[&'static str] {
        metrics::METRIC_NAMES
    }

    fn parse_metric(&self, name: &str) -> Result<String> {
        metrics::parse_name(name)
    }

    fn default_metrics(&self, records: &[Record]) -> Vec<&'static str> {
        // A summary nearly always ranks one of its passages first, so only a metric over all of them is informative.
        if select::has_only_summaries(records) { vec!["map"] } else { vec!["mrr", "recall@5", "ndcg@10"] }
    }

    fn default_injection(&self) -> Injection {
        Injection::Rewrite
    }

    fn check_injection(&self, injection: Injection) -> Option<&str> {
        injection.scores_sentences().then_some("it adds to the scores of sentences, and here only a query gives scores")
    }

    fn suggest_dataset(&self) -> Option<&str> {
        Some("fairytaleqa:test")
    }

    fn select(&self, selection: &mut Selection, _grid: &[Settings], _metrics: &[&str]) -> Result<()> {
        select::prepare_records(selection)
    }

    fn run(&self, trial: &Trial, arm: &[Injected]) -> Result<Vec<Outcomes>> {
        run_retrieval(trial, arm, PassageContext::Nothing)
    }

    fn controls(&self) -> Vec<Control> {
        let settings = &["scope", "queries", "stemmer"];
        vec![
            Control { name: "title", settings, run: |trial| run_context_control(trial, PassageContext::Title) },
            Control {
                name: "previous-sentence",
                settings,
                run: |trial| run_context_control(trial, PassageContext::Previous),
            },
        ]
    }

    fn describe_item(&self, record: &Record, number: Option<usize>) -> Option<ItemDescription> {
        let query = record.gold.queries.get(number?)?;
        let spans = query.relevant.iter().filter_map(|&index| record.passages.get(index).copied()).collect();
        Some(ItemDescription { prompt: query.text.clone(), spans })
    }
}

fn run_context_control(trial: &Trial, context: PassageContext) -> Result<Vec<Outcomes>> {
    run_retrieval(trial, &trial.documents.iter().map(Injected::without_chains).collect::<Vec<_>>(), context)
}

fn run_retrieval(trial: &Trial, arm: &[Injected], context: PassageContext) -> Result<Vec<Outcomes>> {
    let mut vocabulary = IndexVocabulary::new(trial.settings.get("stemmer"), trial.language());
    let (mut passages, mut passage_ranges) = (Vec::new(), vec![0..0; arm.len()]);
    let progress = trial.context.start_progress("counting terms", arm.len());
    // Ties are broken by index position, so that order must be independent of the dataset order.
    for index in order_by_content(trial.records, trial.seed) {
        let start = passages.len();
        passages.append(&mut collect_passage_terms(&trial.records[index], &arm[index], context, &mut vocabulary)?);
        passage_ranges[index] = progress.finish_step(start..passages.len())?;
    }
    drop(progress);
    let searches = build_searches(trial, &passage_ranges, &mut vocabulary)?;
    let mut terms: Vec<Word> = searches.iter().flat_map(|search| &search.terms).copied().collect();
    terms.sort_unstable();
    terms.dedup();
    let postings = index::build_postings(trial.context, &passages, &terms)?;

    let scope: SearchScope = trial.settings.get("scope");
    let collection = 0..passages.len();
    let progress = trial.context.start_progress("searching", searches.len());
    let rank = |ranker: &mut PassageRanker, search: &PreparedQuery| {
        let scope = if scope == SearchScope::Document { &search.documents } else { slice::from_ref(&collection) };
        progress.finish_step(ranker.compute_ranks(&search.terms, scope, search.relevant.iter().copied()))
    };
    let ranks: Vec<_> =
        searches.par_iter().map_init(|| PassageRanker::new(&postings, passages.len()), rank).collect::<Result<_>>()?;
    let compute_outcomes = |metric: &&str| {
        let scores = searches
            .iter()
            .zip(&ranks)
            .map(|(search, ranks)| metrics::compute_metric(metric, ranks, search.relevant.len()));
        Outcomes {
            items: searches.iter().map(|search| search.item.clone()).collect(),
            values: Values::Scores(scores.collect()),
        }
    };
    Ok(trial.metrics.iter().map(compute_outcomes).collect())
}

/// Returns the weighted terms of each passage of `record`.
fn collect_passage_terms(
    record: &Record,
    injected: &Injected,
    context: PassageContext,
    vocabulary: &mut IndexVocabulary,
) -> Result<Vec<WeightedTerms>> {
    let document = injected.document();
    let terms = vocabulary.find_terms(document);
    let collect_terms = |tokens: Range<usize>, output: &mut Vec<Word>| output.extend(terms.list_terms(tokens));
    let title = match (context, &record.title) {
        (PassageContext::Title, Some(title)) => vocabulary.extract_terms(title)?,
        _ => Vec::new(),
    };
    let bag = |(index, &passage): (usize, &Span)| {
        let context_tokens = match context {
            PassageContext::Title if record.title.is_none() => {
                document.sentences.first().map(|first| first.tokens.clone())
            }
            PassageContext::Previous if index > 0 => {
                let previous_tokens = document.tokens_in(record.passages[index - 1]);
                let last = previous_tokens
                    .clone()
                    .last()
                    .map(|token| &document.sentences[document.tokens[token].sentence as usize]);
                last.map(|sentence| sentence.tokens.start.max(previous_tokens.start)..previous_tokens.end)
            }
            _ => None,
        };
        let mut words = title.clone();
        collect_terms(
            context_tokens.filter(|tokens| tokens.end <= injected.tokens_in(passage).start).unwrap_or_default(),
            &mut words,
        );
        let mut bag: WeightedTerms = words.into_iter().map(|term| (term, 1)).collect();
        injected.count_named_terms(passage, collect_terms, |term, weight| bag.push((term, weight)));
        bag
    };
    Ok(record.passages.iter().enumerate().map(bag).collect())
}
