//! Compares resolvers on a shared analysis, following Mitkov and Hallett (2007).

mod complexity;

use self::complexity::BREAKDOWNS;
use super::corpus::{AnnotatedCorpus, build_signature};
use super::measures::{self, build_metric_rows};
use super::scoring::totals::{GAP_METRICS, MetricDefinition, WINOBIAS_METRICS};
use super::{Findings, Row, Setup, Table};
use crate::Result;
use crate::document::Depth;
use crate::experiment::Arm;
use crate::score::{PronounCounts, PronounOutcome};

/// The resolvers, with the success rates from Mitkov and Hallett's corpus. The first is the baseline.
const SYSTEMS: [(&str, Option<f64>); 10] = [
    ("recent", Some(0.3007)),
    ("random", Some(0.1456)),
    ("cogniac", Some(0.3766)),
    ("kennedy-boguraev", Some(0.5208)),
    ("hobbs", Some(0.6007)),
    ("rap", Some(0.6065)),
    ("mars98", None),
    ("mars02", None),
    ("mars06", Some(0.5703)),
    ("mars-tuned", None),
];

const PAPER_NOTE: &str = "paper: Mitkov and Hallett (2007), on 2,597 pronouns of a corpus that is not public, so not like for like. \
                     Mitkov's summary names neither the version of MARS nor the baselines behind its 30.07 and 14.56; \
                     they stand beside mars06, recent and random by our choice.";

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    let get_default_names = || SYSTEMS.iter().map(|(name, _)| (*name).to_owned()).collect();
    let names: Vec<String> = if setup.resolvers.is_empty() { get_default_names() } else { setup.resolvers.clone() };
    let systems = Arm::load_all(setup.context(), &names, setup.seed)?;
    let datasets = setup.load_datasets(&setup.get_datasets_or_default(&[
        "ontogum",
        "litbank:test",
        "gap:test",
        "winobias:test",
    ]))?;
    let mut settings = crate::report::Label::default();
    Arm::append_to_signature(setup.context(), &systems, &mut settings);
    findings.signature = build_signature(&Vec::from_iter(&datasets), &settings, setup.seed);
    findings.notes.push(PAPER_NOTE.to_owned());
    findings.notes.extend(datasets.iter().flat_map(|dataset| dataset.notes.clone()));

    let mut corpora = datasets
        .into_iter()
        .map(|dataset| AnnotatedCorpus::new(setup.context(), dataset, Depth::Trees))
        .collect::<Result<Vec<_>>>()?;
    let test = corpora[0].select_split("test").unwrap_or_else(|| corpora[0].clone());
    let full_corpus = std::mem::replace(&mut corpora[0], test);
    for corpus in &mut corpora {
        corpus.exclude_training_documents(&systems, &mut findings.notes)?;
    }
    let (comparison, test, tables) =
        (ResolverComparison { systems, seed: setup.seed }, &corpora[0], &mut findings.tables);

    let predicted = comparison.compute_pronoun_counts(test)?;
    tables.push(Table::new(
        "overall",
        format!("{}, predicted trees.", test.name),
        comparison.build_score_rows(&predicted, true),
    ));
    let baseline = comparison.systems[0].name();
    let gains = comparison
        .zip_with_names(&predicted)
        .skip(1)
        .flat_map(|(name, counts)| measures::estimate_gains(name, &predicted[0], counts, comparison.seed));
    tables.push(Table::new("gain", format!("Gain over {baseline} on {}.", test.name), gains.collect()));
    if let Some(treebank) = test.with_gold_trees()? {
        let caption = format!("{}, with the treebank's tags and trees.", test.name);
        tables.push(Table::new(
            "gold-trees",
            caption,
            comparison.build_score_rows(&comparison.compute_pronoun_counts(&treebank)?, true),
        ));
    }
    if let [_, litbank, gap, winobias] = &corpora[..] {
        tables.push(Table::new(
            "litbank",
            format!("{}.", litbank.name),
            comparison.build_score_rows(&comparison.compute_pronoun_counts(litbank)?, false),
        ));
        tables.push(Table::new(
            "gap",
            format!("{}; bias is feminine over masculine F1.", gap.name),
            comparison.evaluate_metrics(gap, &GAP_METRICS)?,
        ));
        let caption = format!("{}: anchoring with the stereotype and against it.", winobias.name);
        tables.push(Table::new("winobias", caption, comparison.evaluate_metrics(winobias, &WINOBIAS_METRICS)?));
    }
    tables.extend(comparison.build_genre_tables(&full_corpus)?);

    let mut means = Vec::new();
    for corpus in &corpora {
        means.extend(complexity::build_mean_rows(
            &corpus.name,
            complexity::compute_corpus_links(corpus)?.iter(),
            comparison.seed,
        ));
    }
    let caption = "Means for a pronoun: the sentence breaks and noun phrases back to the previous annotated mention, and \
                   the wrong candidates that pass the filters of mars02. GAP and WinoBias annotate only one antecedent.";
    tables.push(Table::new("complexity", caption, means));
    tables.extend(comparison.build_complexity_tables(test)?);
    Ok(())
}

struct ResolverComparison {
    systems: Vec<Arm>,
    seed: u64,
}

impl ResolverComparison {
    /// Pairs each system's name with its entry in `by_system`.
    fn zip_with_names<'a, T>(&'a self, by_system: &'a [T]) -> impl Iterator<Item = (&'a str, &'a T)> {
        self.systems.iter().map(Arm::name).zip(by_system)
    }

    fn compute_pronoun_counts(&self, corpus: &AnnotatedCorpus) -> Result<Vec<Vec<PronounCounts>>> {
        self.systems.iter().map(|system| corpus.compute_pronoun_counts(system)).collect()
    }

    fn build_score_rows(&self, by_system: &[Vec<PronounCounts>], with_paper: bool) -> Vec<Row> {
        let rows = self.zip_with_names(by_system).flat_map(|(name, counts)| {
            let mut rows = measures::estimate_scores(name, counts, self.seed);
            rows[0].paper = SYSTEMS.iter().find(|system| with_paper && system.0 == name).and_then(|system| system.1);
            rows
        });
        rows.collect()
    }

    fn evaluate_metrics(&self, corpus: &AnnotatedCorpus, metrics: &[MetricDefinition]) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for system in &self.systems {
            let shorten_metric_name =
                |row: Row| Row { metric: row.metric.rsplit('.').next().unwrap_or_default().to_owned(), ..row };
            rows.extend(
                build_metric_rows(system.name(), &corpus.compute_default_totals(system)?, metrics, self.seed)
                    .into_iter()
                    .map(shorten_metric_name),
            );
        }
        Ok(rows)
    }

    /// Returns the scores and complexity by genre. A test split has too few documents per genre, so this uses all
    /// splits, and only the systems that were not trained on any of them.
    fn build_genre_tables(&self, corpus: &AnnotatedCorpus) -> Result<[Table; 2]> {
        let (genres, links, mut rows) =
            (corpus.group_by_genre(), complexity::compute_corpus_links(corpus)?, Vec::new());
        for system in self.systems.iter().filter(|system| !genres.is_empty() && !corpus.overlaps_training_data(system))
        {
            let counts = corpus.compute_pronoun_counts(system)?;
            for (genre, indices) in &genres {
                rows.extend(measures::estimate_slice_scores(
                    system.name(),
                    genre,
                    indices.iter().map(|&index| counts[index]),
                    self.seed,
                ));
            }
        }
        let means = genres.iter().flat_map(|(genre, indices)| {
            complexity::build_mean_rows(genre, indices.iter().map(|&index| &links[index]), self.seed)
        });
        let caption = format!(
            "By genre, on all splits of {}. Resolvers trained on any of it are left out; the parser may know its trees.",
            corpus.name
        );
        let complexity = format!("The complexity of each genre of {}, as defined below.", corpus.name);
        Ok([Table::new("genre", caption, rows), Table::new("genre-complexity", complexity, means.collect())])
    }

    fn build_complexity_tables(&self, corpus: &AnnotatedCorpus) -> Result<Vec<Table>> {
        let links = complexity::compute_corpus_links(corpus)?;
        let outcomes =
            self.systems.iter().map(|system| corpus.compute_pronoun_outcomes(system)).collect::<Result<Vec<_>>>()?;
        let tables = BREAKDOWNS.iter().map(|breakdown| {
            let mut rows = Vec::new();
            for (name, documents) in self.zip_with_names(&outcomes) {
                for &slice in breakdown.slices {
                    let counts = documents.iter().zip(&links).map(|(outcomes, links)| {
                        let is_within = |outcome: &PronounOutcome| {
                            links.get(&outcome.pronoun).is_some_and(|link| breakdown.get_slice(link) == slice)
                        };
                        outcomes.iter().copied().filter(is_within).collect()
                    });
                    rows.extend(measures::estimate_slice_scores(name, slice, counts, self.seed));
                }
            }
            Table::new(breakdown.table_name, format!("{}, by {}.", corpus.name, breakdown.description), rows)
        });
        Ok(tables.collect())
    }
}
