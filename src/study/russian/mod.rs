//! Compares Skatov and Liverko's methods with the built-in ranker on Russian pronouns, with and without typing errors.

mod methods;
mod noise;
mod typos;

use super::corpus::build_signature;
use super::measures::{self, CountMetric, MetricCounts};
use super::{Findings, Row, Setup, Table};
use crate::corpus::{Dataset, Record};
use crate::report::Label;
use crate::resolve::russian::{
    DomainDictionary, LabelledDocument, PronounDecision, RankingMethod, ResolutionCounts, RussianWeights,
    compute_threshold,
};
use crate::train::russian::build_labelled_documents;
use crate::{Context, Error, Result};
use typos::TypoModel;

const REVIEW_DATASET: &str = "ru-phone-reviews";
const DEFAULT_DATASETS: [&str; 3] = ["ru-rucoco", "ru-rucor", REVIEW_DATASET];

const NOTES: [&str; 5] = [
    "recall: the share of all third-person pronouns that is answered, as Skatov and Liverko count it. precision: the \
     share of answers that end, through any earlier pronouns, in a right noun, product or maker. link: the same, but a \
     right earlier pronoun is enough. To answer a pronoun that has no antecedent is an error.",
    "paper: Skatov and Liverko's figures on 6,200 pronouns of phone reviews, which are not public.",
    "All systems start from raw text. The ranker is the built-in one, with its own dictionary and thresholds. The other \
     methods are fitted on each corpus's training documents, with a dictionary that the term extractor makes of those. \
     They are offered the product and maker only in reviews.",
    "The labels of ru-phone-reviews are a language model's, made before the resolver was written. Those of ru-rucoco and \
     ru-rucor are people's.",
    "A, B and C are the operating points, whose thresholds are set on other documents to answer 97.5%, 75% and 50%.",
];

/// A corpus divided into training and test records.
struct RussianCorpus {
    name: String,
    train: Vec<Record>,
    test: Vec<Record>,
    /// The parsed test documents that contain pronouns.
    texts: Vec<LabelledDocument>,
}

/// The weights and domain dictionary of the built-in ranker.
struct BuiltInRanker {
    weights: RussianWeights,
    terms: DomainDictionary,
}

impl BuiltInRanker {
    fn resolve_texts(&self, texts: &[LabelledDocument]) -> Vec<Vec<PronounDecision>> {
        texts.iter().map(|text| self.weights.predict(RankingMethod::Ranker, &text.document, &self.terms)).collect()
    }
}

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    setup.check_no_resolvers("the study `russian` compares its own methods")?;
    let datasets = setup.load_datasets(&setup.get_datasets_or_default(&DEFAULT_DATASETS))?;
    let typos = TypoModel::read(&setup.store.get_dataset_directory("ru-spellrueval")?)?;
    findings.signature = build_signature(&datasets.iter().collect::<Vec<_>>(), &Label::default(), setup.seed);
    findings.notes.extend(NOTES.map(String::from));
    let weights = RussianWeights::load_built_in();
    let ranker = BuiltInRanker { terms: DomainDictionary::new(&weights.terms), weights };
    for dataset in datasets {
        findings.notes.extend(dataset.notes.clone());
        let corpus = RussianCorpus::new(setup.context(), dataset, &ranker, &mut findings.notes)?;
        findings.tables.push(corpus.build_fixed_recall_table(&ranker, setup.seed));
        findings.tables.push(methods::compare_methods(setup.context(), &corpus, &ranker, setup.seed)?);
        findings.tables.extend(noise::compare_conditions(&corpus, &ranker, &typos, setup.seed)?);
    }
    Ok(())
}

impl RussianCorpus {
    /// Divides `dataset`. If it lacks the split `train` or `test`, every third document is a test document.
    fn new(context: &Context, dataset: Dataset, ranker: &BuiltInRanker, notes: &mut Vec<String>) -> Result<Self> {
        let is_in_split = |record: &Record, split| record.split.as_deref() == Some(split);
        let is_split =
            ["train", "test"].iter().all(|split| dataset.records.iter().any(|record| is_in_split(record, split)));
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for (index, record) in dataset.records.into_iter().enumerate() {
            let is_test = if is_split { is_in_split(&record, "test") } else { index % 3 == 2 };
            (if is_test { &mut test } else { &mut train }).push(record);
        }
        let mut texts = build_labelled_documents(context, &test)?;
        let seen: Vec<_> = texts.extract_if(.., |text| ranker.weights.was_trained_on(&text.document)).collect();
        test.retain(|record| seen.iter().all(|text| text.document.id != record.source.id));
        if !seen.is_empty() {
            notes.push(format!(
                "{}: left out {} test documents that the ranker learnt from.",
                dataset.name,
                seen.len()
            ));
        }
        if texts.is_empty() {
            return Err(Error::Data(format!("{} has no test documents with `clusters` and pronouns", dataset.name)));
        }
        Ok(Self { name: dataset.name, train, test, texts })
    }

    /// Creates a table whose name and caption include the corpus name.
    fn build_table(&self, name: &str, description: &str, rows: Vec<Row>) -> Table {
        let labels = if self.name == REVIEW_DATASET { ", model-labelled" } else { "" };
        let caption = format!("{description}; {} test documents of {}{labels}.", self.texts.len(), self.name);
        Table::new(&format!("{name}-{}", self.name), caption, rows)
    }

    /// Returns the ranker's precision at the recall levels of the published operating points.
    fn build_fixed_recall_table(&self, ranker: &BuiltInRanker, seed: u64) -> Table {
        let decisions = ranker.resolve_texts(&self.texts);
        let pronoun_count: usize = self.texts.iter().map(|text| text.key.pronouns.len()).sum();
        let build_rows = |(percent, paper): (usize, f64)| {
            let gold_decisions = self.texts.iter().zip(&decisions).flat_map(|(text, decisions)| {
                decisions.iter().filter(|decision| text.key.pronouns.binary_search(&decision.pronoun).is_ok())
            });
            let counts = count_resolutions(
                &self.texts,
                &decisions,
                compute_threshold(gold_decisions, (percent * pronoun_count).div_ceil(100)),
            );
            build_score_rows(&format!("ranker, {percent}% answered"), &counts, [None, Some(paper)], seed)
        };
        let description = "The ranker's surest answers, beside the paper's nearest operating point";
        self.build_table(
            "surest",
            description,
            [(95, 0.742), (75, 0.807), (45, 0.903)].into_iter().flat_map(build_rows).collect(),
        )
    }
}

fn count_resolutions(
    texts: &[LabelledDocument],
    decisions: &[Vec<PronounDecision>],
    threshold: f32,
) -> Vec<ResolutionCounts> {
    texts
        .iter()
        .zip(decisions)
        .map(|(text, decisions)| ResolutionCounts::from_decisions(text, decisions, threshold))
        .collect()
}

impl MetricCounts for ResolutionCounts {
    const METRICS: [CountMetric<Self>; 3] = [
        ("recall", Self::compute_recall),
        ("precision", Self::compute_precision),
        ("link", Self::compute_link_precision),
    ];

    fn count_items(&self) -> usize {
        self.pronoun_count
    }
}

/// Returns the score rows of `system`, with the published `recall` and `precision`.
fn build_score_rows(
    system: &str,
    counts: &[ResolutionCounts],
    [recall, precision]: [Option<f64>; 2],
    seed: u64,
) -> [Row; 3] {
    let mut rows = measures::estimate_scores(system, counts, seed);
    (rows[0].paper, rows[1].paper) = (recall, precision);
    rows
}
