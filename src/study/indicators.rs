//! Fits the weights of MARS by linear regression, and measures the contribution of each indicator.

use std::iter::zip;
use std::sync::Arc;

use super::corpus::{AnnotatedCorpus, build_signature};
use super::{DisplayUnit, Findings, Row, Setup, Table, measures};
use crate::document::Depth;
use crate::experiment::Arm;
use crate::parallel::map_in_order;
use crate::report::Label;
use crate::resolve::mars::{
    GAZE_FACTOR_NAME, GazeScores, Indicator, IndicatorRegression, IndicatorWeights, Mars, SIMILARITY_FACTOR_NAME,
    Version,
};
use crate::score::PronounCounts;
use crate::stats::BootstrapTotals;
use crate::{Error, Result};

/// Mitkov's weights, fitted on all his annotated data.
const PAPER_WEIGHTS: [(Indicator, f64); 12] = [
    (Indicator::FirstNounPhrase, 0.12),
    (Indicator::IndicatingVerb, 0.25),
    (Indicator::RepeatedOnce, 0.17),
    (Indicator::RepeatedOften, 0.0),
    (Indicator::Collocation, 0.18),
    (Indicator::ImmediateReference, 0.6),
    (Indicator::Term, 0.36),
    (Indicator::Indefinite, 0.0),
    (Indicator::Prepositional, -0.16),
    (Indicator::SameSentence, 0.0),
    (Indicator::OneSentenceBack, 0.0),
    (Indicator::TwoSentencesBack, -0.1),
];

/// Mitkov's success rates with the original weights and with [`PAPER_WEIGHTS`].
const PAPER_SUCCESS: [Option<f64>; 3] = [Some(0.59), Some(0.66), None];

/// The name suffixes of the weight variants: published, fitted, and fitted with word similarity.
const VARIANTS: [&str; 3] = ["", " fitted", " fitted+similarity"];

const DISTANCE_INDICATORS: [Indicator; 4] =
    [Indicator::SameSentence, Indicator::OneSentenceBack, Indicator::TwoSentencesBack, Indicator::ThreeSentencesBack];

const NOTES: [&str; 4] = [
    "paper: Mitkov's preliminary figures on a novel, with the indicators annotated and the weights fitted on the same pronouns.",
    "Several indicators are defined otherwise than in that study, so their weights are not like for like. first-noun-phrase \
     is the first phrase of a sentence here, and there the phrase closest to the pronoun. collocation needs the same \
     governing word and role here, and there the same adjacent word. indicating-verb needs the verb's object here, and \
     there only the verb's presence. repeated-once and repeated-often count heads within 40 phrases here, and there \
     have no stated range. term is computed from repetition here, and there was judged by annotators.",
    "The original weights of mars98 mix two sources. repeated-often is +2, as in Mitkov (1998), where that study has +1. \
     two-sentences-back is -1, as in that study, where Mitkov (1998) has 0.",
    "Word similarity is the cosine between the pronoun's slot (its role with its governing word, and with that word's \
     WordNet class) and the slots that the candidate's word fills in the document. It uses no trained word vectors.",
];

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    setup.check_no_resolvers("the study `indicators` evaluates only MARS")?;
    let (dataset, seed) = (setup.store.load(setup.dataset.as_deref().unwrap_or("ontogum"))?, setup.seed);
    findings.signature = build_signature(&[&dataset], &Label::default(), seed);
    findings.notes.extend(NOTES.map(String::from).into_iter().chain(dataset.notes.clone()));
    let corpus = AnnotatedCorpus::new(setup.context(), dataset, Depth::Trees)?;
    let (train, test) = corpus.select_split("train").zip(corpus.select_split("test")).unwrap_or_else(|| {
        let select_subset = |name, is_test| AnnotatedCorpus {
            name: format!("{name} of {}", corpus.name),
            ..corpus.select_documents(|index| (index % 3 == 2) == is_test)
        };
        (select_subset("two thirds", false), select_subset("the other third", true))
    });
    let [mars98_data, mars06_data] = [
        RegressionData::new("mars98", Version::Mars98, &train)?,
        RegressionData::new("mars06", Version::Mars06, &train)?,
    ];
    if mars06_data.total.pronoun_count == 0 || test.records.is_empty() {
        return Err(Error::Data(format!(
            "{}: too few documents with annotated pronouns to fit weights and test them",
            corpus.name
        )));
    }

    let (mut scores, mut gains) = (Vec::new(), Vec::new());
    for fits in [&mars98_data, &mars06_data] {
        let original = evaluate_mars(&test, Mars::new(fits.version))?;
        for ((name, mars), paper) in fits.build_variants(&fits.total).into_iter().zip(PAPER_SUCCESS) {
            let counts = evaluate_mars(&test, mars)?;
            let mut rows = measures::estimate_scores(&name, &counts, seed);
            rows[0].paper = paper.filter(|_| fits.version == Version::Mars98);
            scores.extend(rows);
            if name != fits.name {
                gains.extend(measures::estimate_gains(&name, &original, &counts, seed));
            }
        }
    }
    let (train_name, test_name) = (&train.name, &test.name);
    let weights = [mars98_data.build_weight_rows(false, seed), mars06_data.build_weight_rows(true, seed)].concat();
    findings.tables = vec![
        Table::new(
            "held-out",
            format!("Fitted on {train_name}, tested on {test_name}. mars-tuned is built as the last row is."),
            scores,
        ),
        Table::new("gain", format!("Gain over the same version's original weights, on {test_name}."), gains),
        Table::new(
            "weights",
            format!(
                "Original weights, and those fitted on {train_name}; for mars06 with similarity. n counts the pronouns of the line's first fit."
            ),
            weights,
        ),
        Table::new(
            "genre",
            format!("Each genre of {}, with weights fitted on the other genres of {train_name}.", corpus.name),
            mars06_data.build_cross_genre_rows(&corpus, &train, seed)?,
        ),
        Table::new(
            "left-out",
            format!("Change on {test_name} when mars06 loses one indicator."),
            mars06_data.build_ablation_rows(&test, false, seed)?,
        ),
        Table::new(
            "left-out-fitted",
            "The same for the weights with similarity, fitted again without it.",
            mars06_data.build_ablation_rows(&test, true, seed)?,
        ),
    ];
    if let Some(path) = &setup.gaze {
        let gaze = Arc::new(GazeScores::read(path, &corpus.documents, &setup.context().read_options)?);
        findings.tables.extend(build_gaze_tables(&gaze, &train, &test, seed)?);
    }
    Ok(())
}

/// Returns the tables of the fitted weight of `gaze` and of its gain, for each MARS version.
fn build_gaze_tables(
    gaze: &Arc<GazeScores>,
    train: &AnnotatedCorpus,
    test: &AnnotatedCorpus,
    seed: u64,
) -> Result<[Table; 2]> {
    let (mut weights, mut gains) = (Vec::new(), Vec::new());
    for (name, version) in [("mars98 fitted", Version::Mars98), ("mars06 fitted", Version::Mars06)] {
        let cases = |(document, key)| IndicatorRegression::from_document_with_gaze(version, document, key, Some(gaze));
        let cases = BootstrapTotals::from_groups(&map_in_order(zip(&train.documents, &train.keys), cases)?, seed);
        let weight =
            |cases: &IndicatorRegression| cases.fit_with_gaze(version, gaze).gaze.map_or(0.0, |fitted| fitted.0.into());
        weights.push(Row {
            unit: DisplayUnit::Thousandths,
            ..Row::from_estimate(name, GAZE_FACTOR_NAME, cases.total.pronoun_count, &cases, weight)
        });
        let (baseline, with) = (cases.total.fit(version, false, &[]), cases.total.fit_with_gaze(version, gaze));
        gains.extend(measures::estimate_gains(
            name,
            &evaluate_mars(test, baseline)?,
            &evaluate_mars(test, with)?,
            seed,
        ));
    }
    Ok([
        Table::new("gaze-weight", "The weight of one standard deviation of gaze on a candidate's head.", weights),
        Table::new("gaze-gain", format!("Gain from gaze as a further indicator, on {}.", test.name), gains),
    ])
}

fn evaluate_mars(corpus: &AnnotatedCorpus, mars: Mars) -> Result<Vec<PronounCounts>> {
    corpus.compute_pronoun_counts(&Arm::of_resolver("MARS", mars))
}

/// The regression statistics of one MARS version for each training document.
struct RegressionData {
    name: &'static str,
    version: Version,
    documents: Vec<IndicatorRegression>,
    total: IndicatorRegression,
}

impl RegressionData {
    fn new(name: &'static str, version: Version, train: &AnnotatedCorpus) -> Result<Self> {
        let documents = map_in_order(zip(&train.documents, &train.keys), |(document, key)| {
            IndicatorRegression::from_document(version, document, key)
        })?;
        Ok(Self { name, version, total: documents.iter().copied().sum(), documents })
    }

    fn build_variants(&self, cases: &IndicatorRegression) -> Vec<(String, Mars)> {
        let resolvers =
            [Mars::new(self.version), cases.fit(self.version, false, &[]), cases.fit(self.version, true, &[])];
        VARIANTS.iter().map(|variant| format!("{}{variant}", self.name)).zip(resolvers).collect()
    }

    fn build_weight_rows(&self, similarity: bool, seed: u64) -> Vec<Row> {
        let fits =
            BootstrapTotals::from_groups(&self.documents, seed).map(|cases| cases.fit(self.version, similarity, &[]));
        let (metric, n, original) = (
            format!("{}{}", self.name, VARIANTS[1]),
            self.total.pronoun_count,
            IndicatorWeights::from_version(self.version),
        );
        let mut rows = Vec::new();
        for &indicator in Indicator::ALL
            .iter()
            .filter(|&&indicator| original[indicator] != 0.0 || fits.total.weights[indicator] != 0.0)
        {
            let fitted = Row::from_estimate(indicator.into(), &metric, n, &fits, |mars| mars.weights[indicator].into());
            let paper = PAPER_WEIGHTS.iter().find(|paper| paper.0 == indicator && self.version == Version::Mars98);
            rows.push(Row {
                metric: self.name.to_owned(),
                value: original[indicator].into(),
                ci: None,
                ..fitted.clone()
            });
            rows.push(Row { paper: paper.map(|paper| paper.1), ..fitted });
        }
        rows.extend(similarity.then(|| {
            Row::from_estimate(SIMILARITY_FACTOR_NAME, &metric, n, &fits, |mars| {
                mars.similarity.unwrap_or_default().into()
            })
        }));
        rows.into_iter().map(|row| Row { unit: DisplayUnit::Plain, ..row }).collect()
    }

    fn build_cross_genre_rows(&self, corpus: &AnnotatedCorpus, train: &AnnotatedCorpus, seed: u64) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for (genre, indices) in corpus.group_by_genre() {
            let other_genres =
                train.records.iter().zip(&self.documents).filter(|(record, _)| record.genre.as_deref() != Some(genre));
            let cases: IndicatorRegression = other_genres.map(|(_, &cases)| cases).sum();
            let unseen = corpus.select_documents(|index| indices.binary_search(&index).is_ok());
            for (name, mars) in self.build_variants(&cases).into_iter().filter(|_| cases.pronoun_count > 0) {
                rows.extend(measures::estimate_slice_scores(
                    &name,
                    genre,
                    evaluate_mars(&unseen, mars)?.into_iter(),
                    seed,
                ));
            }
        }
        Ok(rows)
    }

    fn build_ablation_rows(&self, test: &AnnotatedCorpus, is_fitted: bool, seed: u64) -> Result<Vec<Row>> {
        let build_ablated_resolver = |ablated: &[Indicator]| {
            let mut original = Mars::new(self.version);
            ablated.iter().for_each(|&indicator| original.weights[indicator] = 0.0);
            if is_fitted { self.total.fit(self.version, true, ablated) } else { original }
        };
        let (full, mut rows) = (build_ablated_resolver(&[]), Vec::new());
        // Any three distance indicators determine the fourth, so ablating one has no effect after refitting.
        let single = Indicator::ALL.iter().filter(|indicator| !is_fitted || !DISTANCE_INDICATORS.contains(indicator));
        let ablations = single.map(|&indicator| (indicator.into(), build_ablated_resolver(&[indicator])));
        let ablations = ablations.chain([("all distances", build_ablated_resolver(&DISTANCE_INDICATORS))]);
        let similarity_ablation = is_fitted.then(|| (SIMILARITY_FACTOR_NAME, self.total.fit(self.version, false, &[])));
        let baseline = evaluate_mars(test, full.clone())?;
        for (name, mars) in ablations.chain(similarity_ablation).filter(|(_, mars)| *mars != full) {
            rows.extend(measures::estimate_gains(name, &baseline, &evaluate_mars(test, mars)?, seed));
        }
        Ok(rows)
    }
}
