//! Compares antecedent selection and type classification models for Japanese direct and indirect anaphora.

mod folds;

use self::folds::{AnaphorPrediction, ModelPredictions};
use super::corpus::build_signature;
use super::measures::CountArray;
use super::{Findings, Row, Setup, Table};
use crate::Result;
use crate::report::Label;
use crate::resolve::japanese::{AnaphoraType, ClassifierContext, JapaneseExample, UnannotatedPolicy};
use crate::stats::{BootstrapTotals, PairedResamples};
use crate::train::japanese::JapaneseTrainingData;

const SELECTORS: [&str; 4] = ["nearest", "common", "separate", "separate, no association"];
const BASELINE: &str = "majority, nearest";
/// The index of dS/C among the systems.
const DEFAULT_SYSTEM_INDEX: usize = 3;

/// The published accuracy for direct, indirect and all anaphors, for each of [`SELECTORS`].
const PAPER_SELECTION: [[Option<f64>; 3]; 4] = [
    [None; 3],
    [Some(0.633), Some(0.505), Some(0.552)],
    [Some(0.654), Some(0.532), Some(0.580)],
    [None, Some(0.514), None],
];
/// The published type accuracy, overall accuracy and F1 of each type, for each of [`Context::ALL`].
const PAPER_SYSTEMS: [[f64; 5]; 5] = [
    [0.754, 0.473, 0.709, 0.837, 0.489],
    [0.736, 0.463, 0.714, 0.807, 0.394],
    [0.787, 0.506, 0.771, 0.844, 0.557],
    [0.746, 0.463, 0.711, 0.829, 0.429],
    [0.784, 0.504, 0.761, 0.843, 0.572],
];

const NOTES: [&str; 5] = [
    "Ten-fold cross-validation by document, from raw text. An anaphor that analysis misses, or whose antecedent is no \
     candidate, counts as wrong. Any earlier mention of the antecedent's chain is right.",
    "In the Kyoto corpora an anaphor is direct if a link whose type starts with = joins it to earlier text; else indirect \
     if ノ, ノ？, 修飾 or トイウ does; else exophoric if one of these points outside the text; else unmarked.",
    "aC/S sees the anaphor alone and cC/S all candidates. dS/C, iS/C and pS/C see the antecedents that the direct model, \
     the indirect model or both predict, in training too.",
    "Counts of words come from documents that have no demonstrative and are in no test split.",
    "paper: Inoue, Iida, Inui and Matsumoto, on 1,698 anaphors of the NAIST Text Corpus (572 direct, 878 indirect, 248 exophoric).",
];

/// A score's numerator and denominator.
type Fraction = CountArray<u32, 2>;

impl Fraction {
    fn from_outcome(is_correct: bool) -> Self {
        Self([is_correct.into(), 1])
    }

    fn compute_value(&self) -> f64 {
        f64::from(self.0[0]) / f64::from(self.0[1].max(1))
    }
}

/// Returns one anaphor's contribution to a score, or `None` if the score excludes it.
trait AnaphorMetric: Fn(&JapaneseExample, &ModelPredictions) -> Option<Fraction> {}
impl<T: Fn(&JapaneseExample, &ModelPredictions) -> Option<Fraction>> AnaphorMetric for T {}

fn make_selection_metric(selector: usize, types: &[AnaphoraType]) -> impl AnaphorMetric {
    move |example: &JapaneseExample, predictions: &ModelPredictions| {
        let is_correct = predictions.selections[selector].is_some_and(|index| example.correct_indices.contains(&index));
        types.contains(&example.anaphora?).then(|| Fraction::from_outcome(is_correct))
    }
}

/// Returns a metric that requires the correct type and, if `overall`, also the correct antecedent.
fn make_accuracy_metric(
    get_prediction: impl Fn(&ModelPredictions) -> AnaphorPrediction,
    unmarked: UnannotatedPolicy,
    overall: bool,
) -> impl AnaphorMetric {
    move |example: &JapaneseExample, predictions: &ModelPredictions| {
        let gold_type = example.get_anaphora_type(unmarked)?;
        let is_linked = |index: Option<usize>| index.is_some_and(|index| example.correct_indices.contains(&index));
        let is_correct = |(anaphora, index)| {
            anaphora == gold_type && (!overall || gold_type == AnaphoraType::Exophoric || is_linked(index))
        };
        Some(Fraction::from_outcome(get_prediction(predictions).is_some_and(is_correct)))
    }
}

fn make_f1_metric(system: usize, anaphora: AnaphoraType) -> impl AnaphorMetric {
    move |example: &JapaneseExample, predictions: &ModelPredictions| {
        let (is_gold, is_predicted) =
            (example.anaphora? == anaphora, predictions.systems[system].is_some_and(|entry| entry.0 == anaphora));
        Some(CountArray([2 * u32::from(is_gold && is_predicted), u32::from(is_gold) + u32::from(is_predicted)]))
    }
}

/// The anaphors of a set of documents, with their predictions.
struct CrossValidationResults<'a> {
    documents: Vec<(&'a Vec<JapaneseExample>, &'a Vec<ModelPredictions>)>,
    seed: u64,
}

impl CrossValidationResults<'_> {
    /// Returns the total of `measure` for each document with a scored anaphor, and the number of scored anaphors.
    fn compute_fractions(&self, measure: &dyn AnaphorMetric) -> (Vec<Fraction>, usize) {
        let by_document = self.documents.iter().map(|(examples, predictions)| {
            examples
                .iter()
                .zip(*predictions)
                .filter_map(|(example, predictions)| measure(example, predictions))
                .collect()
        });
        let by_document: Vec<Vec<Fraction>> =
            by_document.filter(|fractions: &Vec<Fraction>| !fractions.is_empty()).collect();
        (
            by_document.iter().map(|fractions| fractions.iter().copied().sum()).collect(),
            by_document.iter().map(Vec::len).sum(),
        )
    }

    fn build_score_row(
        &self,
        system: &str,
        metric: &str,
        paper: Option<f64>,
        measure: impl AnaphorMetric,
    ) -> Option<Row> {
        let (fractions, n) = self.compute_fractions(&measure);
        (n > 0).then(|| Row {
            paper,
            ..Row::from_estimate(
                system,
                metric,
                n,
                &BootstrapTotals::from_groups(&fractions, self.seed),
                Fraction::compute_value,
            )
        })
    }

    fn build_gain_row(&self, system: &str, metric: &str, before: impl AnaphorMetric, after: impl AnaphorMetric) -> Row {
        let ((before, n), (after, _)) = (self.compute_fractions(&before), self.compute_fractions(&after));
        Row::from_difference(
            system,
            metric,
            n,
            PairedResamples::new(&before, &after, self.seed).compute_difference(Fraction::compute_value),
        )
    }
}

const LINKED_TYPES: &[AnaphoraType] = &[AnaphoraType::Direct, AnaphoraType::Indirect];
const ACCURACIES: [(&str, bool); 2] = [("type", false), ("overall", true)];

fn make_system_metric(system: usize, overall: bool) -> impl AnaphorMetric {
    make_accuracy_metric(move |predictions| predictions.systems[system], UnannotatedPolicy::Excluded, overall)
}

fn format_system_name(system: usize) -> String {
    system.checked_sub(1).map_or(BASELINE.to_owned(), |context| ClassifierContext::ALL[context].to_string())
}

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    setup.check_no_resolvers("the study `japanese` trains its own models")?;
    let training_data = JapaneseTrainingData::load(&setup.store, setup.dataset.as_slice(), true)?;
    findings.signature =
        build_signature(&training_data.datasets.iter().collect::<Vec<_>>(), &Label::default(), setup.seed);
    let predictions = folds::cross_validate(setup.context(), &training_data.examples, setup.seed)?;
    let select_results = |is_kept: &dyn Fn((usize, bool)) -> bool| {
        let documents = training_data.examples.iter().zip(&predictions).zip(&training_data.origins);
        CrossValidationResults {
            documents: documents.filter(|(_, origin)| is_kept(**origin)).map(|entry| entry.0).collect(),
            seed: setup.seed,
        }
    };
    let all_results = select_results(&|_| true);
    let datasets = training_data.datasets.iter().enumerate();
    let mut parts: Vec<_> =
        datasets.map(|(index, entry)| (&*entry.name, select_results(&|origin| origin.0 == index))).collect();
    parts.push(("test splits", select_results(&|origin| origin.1)));
    findings.tables = [build_selection_table, build_type_table, build_f1_table, build_gain_table, build_unmarked_table]
        .map(|table| table(&all_results))
        .into();
    findings.tables.push(build_subset_table(&parts));
    findings.notes =
        [format_anaphor_counts(&training_data.examples)].into_iter().chain(NOTES.map(String::from)).collect();
    Ok(())
}

fn build_selection_table(results: &CrossValidationResults) -> Table {
    let columns = [("all", LINKED_TYPES, 2), ("direct", &LINKED_TYPES[..1], 0), ("indirect", &LINKED_TYPES[1..], 1)];
    let mut rows = Vec::new();
    for (selector, name) in SELECTORS.into_iter().enumerate() {
        for &(metric, types, column) in &columns[if selector == 3 { 2 } else { 0 }..] {
            rows.extend(results.build_score_row(
                name,
                metric,
                PAPER_SELECTION[selector][column],
                make_selection_metric(selector, types),
            ));
        }
    }
    Table::new("selection", "Accuracy of the antecedent, given the type.", rows)
}

/// Calls `row` for each system and each of `columns` of [`PAPER_SYSTEMS`], and collects the rows.
fn build_system_rows(
    columns: std::ops::Range<usize>,
    row: impl Fn(usize, usize, Option<f64>) -> Option<Row>,
) -> Vec<Row> {
    let cells =
        (0..=ClassifierContext::ALL.len()).flat_map(|system| columns.clone().map(move |column| (system, column)));
    cells
        .filter_map(|(system, column)| {
            row(system, column, system.checked_sub(1).map(|context_index| PAPER_SYSTEMS[context_index][column]))
        })
        .collect()
}

fn build_type_table(results: &CrossValidationResults) -> Table {
    let rows = build_system_rows(0..2, |system, column, paper| {
        let (metric, overall) = ACCURACIES[column];
        results.build_score_row(&format_system_name(system), metric, paper, make_system_metric(system, overall))
    });
    Table::new("resolution", "Accuracy of the type, and overall: of type and antecedent together.", rows)
}

fn build_f1_table(results: &CrossValidationResults) -> Table {
    let rows = build_system_rows(2..5, |system, column, paper| {
        let anaphora = AnaphoraType::ALL[column - 2];
        results.build_score_row(
            &format_system_name(system),
            &format!("{anaphora} F"),
            paper,
            make_f1_metric(system, anaphora),
        )
    });
    Table::new("types", "The F-measure of each type.", rows)
}

fn build_gain_table(results: &CrossValidationResults) -> Table {
    let pairs = [
        ("separate - nearest", 0, 2, LINKED_TYPES),
        ("separate - common", 1, 2, LINKED_TYPES),
        ("association, indirect only", 3, 2, &LINKED_TYPES[1..]),
    ];
    let mut rows: Vec<Row> = pairs
        .map(|(name, before, after, types)| {
            results.build_gain_row(
                name,
                "selection",
                make_selection_metric(before, types),
                make_selection_metric(after, types),
            )
        })
        .into();
    for other_system in (0..=ClassifierContext::ALL.len()).filter(|&other_system| other_system != DEFAULT_SYSTEM_INDEX)
    {
        let name = format!("{} - {}", format_system_name(DEFAULT_SYSTEM_INDEX), format_system_name(other_system));
        rows.extend(ACCURACIES.map(|(metric, all)| {
            results.build_gain_row(
                &name,
                metric,
                make_system_metric(other_system, all),
                make_system_metric(DEFAULT_SYSTEM_INDEX, all),
            )
        }));
    }
    Table::new("differences", "Paired differences.", rows)
}

fn build_unmarked_table(results: &CrossValidationResults) -> Table {
    let mut rows = Vec::new();
    for (index, name) in [0, DEFAULT_SYSTEM_INDEX].map(format_system_name).iter().enumerate() {
        let measure = |overall| {
            make_accuracy_metric(move |predictions| predictions.on_all[index], UnannotatedPolicy::Exophoric, overall)
        };
        rows.extend(
            ACCURACIES
                .iter()
                .filter_map(|&(metric, overall)| results.build_score_row(name, metric, None, measure(overall))),
        );
    }
    let caption =
        "Every anaphor that analysis finds, with the unmarked ones as exophoric. The built-in resolver is trained so.";
    Table::new("all-anaphors", caption, rows)
}

fn build_subset_table(parts: &[(&str, CrossValidationResults)]) -> Table {
    let mut rows = Vec::new();
    for (name, results) in parts {
        let accuracies = ACCURACIES.map(|(metric, overall)| {
            results.build_score_row(name, metric, None, make_system_metric(DEFAULT_SYSTEM_INDEX, overall))
        });
        rows.extend(
            accuracies
                .into_iter()
                .chain([results.build_score_row(name, "selection", None, make_selection_metric(2, LINKED_TYPES))])
                .flatten(),
        );
    }
    Table::new(
        "parts",
        "Separate models with dS/C, by part. Features and settings were chosen without the test splits.",
        rows,
    )
}

fn format_anaphor_counts(examples: &[Vec<JapaneseExample>]) -> String {
    let count = |predicate: &dyn Fn(&JapaneseExample) -> bool| {
        examples.iter().flatten().filter(|example| predicate(example)).count()
    };
    let [direct, indirect, exophoric] =
        AnaphoraType::ALL.map(|anaphora| count(&|example| example.anaphora == Some(anaphora)));
    format!(
        "{direct} direct, {indirect} indirect, {exophoric} exophoric and {} unmarked anaphors. Analysis misses {}; \
         {} have a right antecedent among their candidates.",
        count(&|example| example.anaphora.is_none()),
        count(&|example| example.instance.is_none()),
        count(&|example| !example.correct_indices.is_empty()),
    )
}
