//! Tests whether gaze measures differ between pleonastic and anaphoric *it*.

mod agreement;
mod classify;
mod sample;

use strum::VariantArray;

use super::corpus::build_signature;
use super::{DisplayUnit, Findings, Row, Setup, Table};
use crate::corpus::gaze::{GazeMeasures, GecoCorpus, ItUsage, LabelledPronoun};
use crate::report::Label;
use crate::stats::BootstrapTotals;
use crate::{Error, Result};
use sample::{GazeSample, UnitOfAnalysis, compute_mean};

const TOTAL_TIME: &str = "WORD_TOTAL_READING_TIME";

/// Mitkov's uncorrected p-values, for the 25 of 46 measures that he lists as significant.
const PAPER_P_VALUES: [(&str, f64); 25] = [
    ("WORD_FIXATION_COUNT", 0.0),
    ("WORD_FIXATION_%", 0.0),
    ("WORD_FIRST_RUN_START_TIME", 0.001),
    ("WORD_FIRST_RUN_END_TIME", 0.001),
    ("WORD_FIRST_RUN_FIXATION_%", 0.0),
    ("WORD_GAZE_DURATION", 0.030),
    ("WORD_SECOND_RUN_FIXATION_COUNT", 0.007),
    ("WORD_SECOND_RUN_FIXATION_%", 0.001),
    ("WORD_FIRST_FIXATION_INDEX", 0.001),
    ("WORD_FIRST_FIXATION_RUN_INDEX", 0.001),
    ("WORD_FIRST_FIXATION_TIME", 0.001),
    ("WORD_FIRST_FIXATION_VISITED_WORD_COUNT", 0.0),
    ("WORD_FIRST_FIXATION_Y", 0.005),
    ("WORD_SECOND_FIXATION_DURATION", 0.0),
    ("WORD_SECOND_FIXATION_RUN", 0.024),
    ("WORD_SECOND_FIXATION_X", 0.011),
    ("WORD_THIRD_FIXATION_DURATION", 0.033),
    ("WORD_THIRD_FIXATION_RUN", 0.030),
    ("WORD_THIRD_FIXATION_TIME", 0.022),
    ("WORD_LAST_FIXATION_RUN", 0.005),
    ("WORD_LAST_FIXATION_TIME", 0.002),
    ("WORD_SELECTIVE_GO_PAST_TIME", 0.008),
    (TOTAL_TIME, 0.002),
    ("WORD_TOTAL_READING_TIME_%", 0.0),
    ("WORD_SKIP", 0.014),
];

/// Maps the names of the averaged measures to GECO's names. Fixation is the complement of skipping.
const MEASURE_ALIASES: [(&str, &str); 4] = [
    ("n_fix", "WORD_FIXATION_COUNT"),
    ("first_pass_dur", "WORD_GAZE_DURATION"),
    ("total_fix_dur", TOTAL_TIME),
    ("fix_prob", "WORD_SKIP"),
];

const NOTES: [&str; 3] = [
    "Classes are the first annotator's, and anaphoric includes clausal, unless a row says agreed. Times are in milliseconds, and a \
     skipped word counts as 0. Intervals resample the readers, tokens or screens that a table is over.",
    "The test over readers treats these tokens as fixed, and the test over tokens treats these readers as fixed. p is uncorrected; \
     the mark on the effect size is after correction. paper: Mitkov's uncorrected values, from all 46 measures.",
    "The text has no punctuation and lacks some words, so it is parsed worse than the novel would be.",
];

const MISSING_MEASURES_NOTE: &str = "The public copies hold fewer than GECO's 46 measures: total reading time by reader, and eight averages over readers \
                     for part of the novel. For all of them, save GECO's reading data as CSV and pass it as `--gaze FILE`.";

pub(super) fn run_study(setup: &Setup, findings: &mut Findings) -> Result<()> {
    if !setup.resolvers.is_empty() || setup.dataset.is_some() {
        return Err(Error::Usage(
            "the study `gaze` does not accept --resolver or --dataset; pass GECO's table with --gaze".to_owned(),
        ));
    }
    let (store, seed, geco) = (&setup.store, setup.seed, &GecoCorpus::load(&setup.store)?);
    let [times, with_unrecorded] = GazeMeasures::load_total_times(geco, store)?;
    let full = setup.gaze.as_deref().map(|path| GazeMeasures::read_full_table(geco, path)).transpose()?;
    let averaged = full.is_none().then(|| GazeMeasures::load_averages(geco, store)).transpose()?;
    let by_reader = full.as_ref().unwrap_or(&times);
    let all_readings: Vec<&GazeMeasures> = [by_reader].into_iter().chain(&averaged).collect();
    let digests = all_readings.iter().map(|readings| readings.compute_digest()).collect::<Vec<_>>().join(",");
    findings.signature = build_signature(&[], &Label::default(), seed).replace("data:", &format!("data:{digests}"));
    findings.notes.extend(NOTES.into_iter().chain(full.is_none().then_some(MISSING_MEASURES_NOTE)).map(String::from));

    let caption = "Wilcoxon's signed-rank test of each reader's two means.";
    let readers = Table::new("readers", caption, build_measure_rows(geco, &[by_reader], UnitOfAnalysis::Readers, seed));
    let tokens = Table::new(
        "tokens",
        "The rank-sum test of each token's mean over readers.",
        build_measure_rows(geco, &all_readings, UnitOfAnalysis::Tokens, seed),
    );
    findings.tables = vec![
        readers,
        tokens,
        build_mean_table(geco, &times, &with_unrecorded, seed),
        agreement::build_table(geco, seed),
        build_share_table(geco),
    ];
    findings.tables.extend(
        [UnitOfAnalysis::Readers, UnitOfAnalysis::Tokens]
            .map(|analysis_unit| build_confound_table(geco, &times, analysis_unit, seed)),
    );
    findings.tables.extend(classify::build_tables(geco, by_reader, seed)?);
    Ok(())
}

fn build_measure_rows(
    geco: &GecoCorpus,
    all_readings: &[&GazeMeasures],
    analysis_unit: UnitOfAnalysis,
    seed: u64,
) -> Vec<Row> {
    let mut rows = Vec::new();
    for readings in
        all_readings.iter().filter(|readings| analysis_unit == UnitOfAnalysis::Tokens || readings.count_readers() > 1)
    {
        for (measure, name) in readings.measures.iter().enumerate() {
            let canonical_name =
                MEASURE_ALIASES.iter().find(|alias| alias.0 == name).map_or(name.as_str(), |alias| alias.1);
            let paper = PAPER_P_VALUES.iter().find(|paper| paper.0 == canonical_name).map(|paper| paper.1);
            rows.extend(GazeSample::new(readings, measure, &geco.pronouns).build_rows(
                name,
                analysis_unit,
                paper,
                seed,
            ));
        }
    }
    rows
}

/// Returns a row with the mean of `values` and its bootstrap interval.
fn build_mean_row(system: &str, metric: &str, values: &[f64], seed: u64) -> Row {
    let n = values.len();
    Row::from_estimate(system, metric, n, &BootstrapTotals::from_groups(values, seed), |sum| sum / n as f64)
}

fn build_mean_table(geco: &GecoCorpus, recorded: &GazeMeasures, with_unrecorded: &GazeMeasures, seed: u64) -> Table {
    let select_class = |is_pleonastic| {
        geco.pronouns
            .iter()
            .filter(|occurrence| (occurrence.first_label == ItUsage::Pleonastic) == is_pleonastic)
            .collect()
    };
    let mut classes: Vec<(String, Vec<&LabelledPronoun>)> =
        vec![("pleonastic".into(), select_class(true)), ("anaphoric".into(), select_class(false))];
    for &class in ItUsage::VARIANTS {
        classes.push((
            format!("agreed {class}"),
            geco.pronouns
                .iter()
                .filter(|occurrence| occurrence.first_label == class && occurrence.second_label == Some(class))
                .collect(),
        ));
    }
    let mut rows = Vec::new();
    for (class, occurrences) in classes {
        for (metric, readings) in [("recorded screens", recorded), ("all screens", with_unrecorded)] {
            let values: Vec<f64> = occurrences
                .iter()
                .filter_map(|occurrence| compute_mean(readings.iter_values(0, occurrence.word)))
                .collect();
            rows.push(Row { unit: DisplayUnit::Plain, ..build_mean_row(&class, metric, &values, seed) });
        }
    }
    let caption = "Mean total reading time. A screen on which a reader has no time at all was not recorded; only the last column counts it, as 0.";
    Table::new("means", caption, rows)
}

fn classify_position(geco: &GecoCorpus, occurrence: &LabelledPronoun) -> &'static str {
    match geco.find_sentence_range(occurrence.word) {
        sentence if sentence.start == occurrence.word => "first word",
        sentence if sentence.end == occurrence.word + 1 => "last word",
        _ => "inner word",
    }
}

const POSITIONS: [&str; 3] = ["first word", "inner word", "last word"];

fn build_share_table(geco: &GecoCorpus) -> Table {
    let mut rows = Vec::new();
    for (system, is_pleonastic) in [("pleonastic", true), ("anaphoric", false)] {
        let occurrences: Vec<&LabelledPronoun> = geco
            .pronouns
            .iter()
            .filter(|occurrence| (occurrence.first_label == ItUsage::Pleonastic) == is_pleonastic)
            .collect();
        let mut add_share_row = |metric: &str, predicate: &dyn Fn(&LabelledPronoun) -> bool| {
            let value =
                occurrences.iter().filter(|occurrence| predicate(occurrence)).count() as f64 / occurrences.len() as f64;
            rows.push(Row {
                system: system.into(),
                metric: metric.into(),
                value,
                n: occurrences.len(),
                ..Row::default()
            });
        };
        POSITIONS.into_iter().for_each(|position_name| {
            add_share_row(position_name, &|occurrence| classify_position(geco, occurrence) == position_name)
        });
        add_share_row("contracted", &|occurrence| geco.is_contracted(occurrence));
    }
    Table::new("shares", "Where each class stands in its sentence, and how often it is it's.", rows)
}

fn build_confound_table(geco: &GecoCorpus, times: &GazeMeasures, analysis_unit: UnitOfAnalysis, seed: u64) -> Table {
    let select_sample = |is_kept: &dyn Fn(&LabelledPronoun) -> bool| {
        GazeSample::new(times, 0, geco.pronouns.iter().filter(|occurrence| is_kept(occurrence)))
    };
    let mut samples = vec![
        (
            "agreed, without clausal",
            select_sample(&|occurrence| {
                occurrence.second_label == Some(occurrence.first_label) && occurrence.first_label != ItUsage::Clausal
            }),
        ),
        ("not contracted", select_sample(&|occurrence| !geco.is_contracted(occurrence))),
    ];
    samples.extend(POSITIONS.map(|position_name| {
        (position_name, select_sample(&|occurrence| classify_position(geco, occurrence) == position_name))
    }));
    samples.extend([
        (
            "adjusted for contraction",
            select_sample(&|_| true).centre_by_stratum(|occurrence| geco.is_contracted(occurrence)),
        ),
        (
            "adjusted for position",
            select_sample(&|_| true).centre_by_stratum(|occurrence| classify_position(geco, occurrence)),
        ),
        (
            "adjusted for both",
            select_sample(&|_| true)
                .centre_by_stratum(|occurrence| (classify_position(geco, occurrence), geco.is_contracted(occurrence))),
        ),
    ]);
    let caption = format!(
        "Total reading time over {analysis_unit}, in parts of the data. An adjusted time is less its reader's mean over the tokens of the same kind."
    );
    Table::new(
        &format!("confounds-{analysis_unit}"),
        caption,
        samples.iter().flat_map(|(name, sample)| sample.build_rows(name, analysis_unit, None, seed)).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::Store;

    /// The expected values were computed from the upstream files by an independent program.
    #[test]
    #[ignore = "needs ABLATE_MIRROR"]
    fn build_mean_table_on_geco_matches_reference_reading_times() {
        let (store, geco) = (Store::from_mirror_env(), GecoCorpus::load(&Store::from_mirror_env()).unwrap());
        let [recorded, all_readings] = GazeMeasures::load_total_times(&geco, &store).unwrap();
        let rows = build_mean_table(&geco, &recorded, &all_readings, 0)
            .rows
            .into_iter()
            .filter(|row| row.metric == "all screens");
        let expected = [(339, 105.3), (712, 90.6), (273, 104.0), (452, 83.4), (89, 101.6)];
        let matches_expected = |(row, (n, mean)): (Row, (usize, f64))| row.n == n && (row.value - mean).abs() <= 0.05;
        assert_eq!(rows.zip(expected).map(matches_expected).collect::<Vec<_>>(), [true; 5]);
        assert_eq!(
            GazeSample::new(&GazeMeasures::load_averages(&geco, &store).unwrap(), 0, &geco.pronouns)
                .iter_token_means()
                .count(),
            308
        );
    }
}
