//! Evaluates the detection of non-referential *it*.

use super::corpus::build_signature;
use super::measures;
use super::{Findings, Setup, Table};
use crate::Result;
use crate::document::{Document, Relation};
use crate::parallel::map_in_order;
use crate::report::Label;
use crate::resolve::is_non_nominal;
use crate::resolve::non_nominal::{ExpletiveClassifier, ExpletiveExamples};
use crate::score::PrecisionRecallCounts;

const HELD_OUT_DATASETS: [&str; 4] = ["gum:dev", "gum:test", "ud-ewt:dev", "ud-ewt:test"];

/// A detector's name, and a predicate that returns whether the *it* at a token index is non-referential.
pub(super) type ExpletiveDetector = (&'static str, fn(&Document, usize) -> bool);

/// The compared detectors. The first is the baseline.
pub(super) const DETECTORS: [ExpletiveDetector; 3] = [
    ("parser", |document, token_index| document.tokens[token_index].relation == Relation::Expl),
    ("classifier", |document, token_index| ExpletiveClassifier::get_built_in().is_expletive(document, token_index)),
    ("classifier+idioms", is_non_nominal),
];

const NOTE: &str = "parser is the parser's own label. classifier+idioms is what the resolvers use: it adds weather, time and \
                    set phrases, which refer to nothing but which the treebanks seldom label expl. n counts the expletives.";

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    setup.check_no_resolvers("the study `it` runs no resolver")?;
    let (names, seed) = (setup.get_datasets_or_default(&HELD_OUT_DATASETS), setup.seed);
    let datasets = setup.load_datasets(&names)?;
    findings.signature = build_signature(&datasets.iter().collect::<Vec<_>>(), &Label::default(), seed);
    let (mut pooled, mut split_rows, mut its) = (DETECTORS.map(|_| Vec::new()), Vec::new(), 0);
    for dataset in &datasets {
        let mut texts = map_in_order(&dataset.records, ExpletiveExamples::from_record)?;
        texts.retain(|text| !text.labels.is_empty());
        its += texts.iter().map(|text| text.labels.len()).sum::<usize>();
        for ((name, detect), pooled) in DETECTORS.iter().zip(&mut pooled) {
            let count_predictions = |ExpletiveExamples { document, labels: its }: &ExpletiveExamples| {
                its.iter()
                    .map(|&(token_index, is_expletive)| {
                        PrecisionRecallCounts::from_prediction(detect(document, token_index), is_expletive)
                    })
                    .sum()
            };
            let groups: Vec<PrecisionRecallCounts> = texts.iter().map(count_predictions).collect();
            let [.., f1] = measures::estimate_scores(name, &groups, seed);
            split_rows.extend((datasets.len() > 1).then(|| f1.with_slice(&dataset.name)));
            pooled.extend(groups);
        }
    }
    let iter_systems = || DETECTORS.iter().map(|detector| detector.0).zip(&pooled);
    let scores = iter_systems().flat_map(|(name, groups)| measures::estimate_scores(name, groups, seed));
    let gains =
        iter_systems().skip(1).flat_map(|(name, groups)| measures::estimate_gains(name, &pooled[0], groups, seed));
    let caption =
        format!("The relation expl among the {its} cases of it in {}, from predicted trees.", names.join(", "));
    findings.tables = vec![
        Table::new("expletive", caption, scores.collect()),
        Table::new("gain", "Gain over the parser's label.", gains.collect()),
        Table::new("split", "Each part alone.", split_rows),
    ];
    findings.notes.push(NOTE.to_owned());
    Ok(())
}
