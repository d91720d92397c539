//! Measures the accuracy lost to typing errors, and the share that spelling correction recovers.

use rand::SeedableRng;

use super::typos::TypoModel;
use super::{BuiltInRanker, RussianCorpus, build_score_rows};
use crate::Result;
use crate::analyse::russian::RussianAnalyser;
use crate::corpus::Record;
use crate::document::{Depth, Language, Source};
use crate::learn::SeededRng;
use crate::learn::hashing::{hash_feature, hash_string};
use crate::parallel::map_in_order;
use crate::resolve::russian::{LabelledDocument, OperatingPoint, RankingMethod, ResolutionCounts, RussianKey};
use crate::stats::{BootstrapTotals, PairedResamples};
use crate::study::measures::CountArray;
use crate::study::{Row, Table};

/// The number of noisy copies per document, which reduces the variance of the scores.
const NOISY_COPY_COUNT: u64 = 3;
const CONDITIONS: [&str; 4] = ["as it is, unhandled", "as it is, handled", "errors, unhandled", "errors, handled"];

/// The ranker's counts in each of [`CONDITIONS`], summed over [`NOISY_COPY_COUNT`] copies.
type ConditionCounts = CountArray<ResolutionCounts, 4>;

pub(super) fn compare_conditions(
    corpus: &RussianCorpus,
    ranker: &BuiltInRanker,
    typos: &TypoModel,
    seed: u64,
) -> Result<[Table; 2]> {
    let document_counts = map_in_order(&corpus.test, |record| count_conditions(record, ranker, typos, seed))?;
    let document_counts: Vec<ConditionCounts> = document_counts.into_iter().flatten().collect();
    let select_condition = |condition: usize| {
        document_counts.iter().map(|condition_counts| condition_counts.0[condition]).collect::<Vec<_>>()
    };
    let totals = BootstrapTotals::from_groups(&document_counts, seed);
    let n = totals.total.0[0].pronoun_count / NOISY_COPY_COUNT as usize;

    let mut scores = Vec::new();
    for (condition, name) in CONDITIONS.iter().enumerate() {
        let [recall, precision, _] =
            build_score_rows(name, &select_condition(condition), [None; 2], seed).map(|row| Row { n, ..row });
        scores.extend([
            recall,
            precision,
            Row::from_estimate(name, "correct", n, &totals, |totals| totals.0[condition].compute_accuracy()),
        ]);
    }
    let changes = [("adding errors", 0, 2), ("handling them", 2, 3), ("handling the text as it is", 0, 1)];
    let change = |(name, from, to)| {
        Row::from_difference(
            name,
            "correct",
            n,
            PairedResamples::new(&select_condition(from), &select_condition(to), seed)
                .compute_difference(ResolutionCounts::compute_accuracy),
        )
    };
    let recovered =
        Row::from_estimate("share of the loss won back", "correct", n, &totals, |CountArray(condition_counts)| {
            let [clean, _, unhandled, handled] = condition_counts.map(|counts| counts.compute_accuracy());
            if clean > unhandled { (handled - unhandled) / (clean - unhandled) } else { f64::NAN }
        });
    let description = format!(
        "The ranker at A, on {NOISY_COPY_COUNT} copies of each text with SpellRuEval's errors added at its rate, {:.1}% of words. \
         correct is the share of all pronouns that is answered rightly",
        100.0 * typos.compute_error_rate()
    );
    let changes = changes.map(change).into_iter().chain(recovered.value.is_finite().then_some(recovered)).collect();
    Ok([
        corpus.build_table("typos", &description, scores),
        corpus.build_table("recovery", "Changes between those rows", changes),
    ])
}

fn count_conditions(
    record: &Record,
    ranker: &BuiltInRanker,
    typos: &TypoModel,
    seed: u64,
) -> Result<Option<ConditionCounts>> {
    let Some(key) = RussianKey::from_record(record)?.filter(|key| !key.pronouns.is_empty()) else { return Ok(None) };
    let Source { id, text, .. } = &record.source;
    let evaluate_both_modes = |text: &str, key: &RussianKey| -> Result<[ResolutionCounts; 2]> {
        let source = Source::new(id, text).in_language(Language::Russian);
        let evaluate_text = |ignores_typos| -> Result<ResolutionCounts> {
            let document = RussianAnalyser { network: None, ignores_typos }.analyse(&source, Depth::Trees)?;
            let decisions = ranker.weights.predict(RankingMethod::Ranker, &document, &ranker.terms);
            Ok(ResolutionCounts::from_decisions(
                &LabelledDocument::new(document, key.clone()),
                &decisions,
                ranker.weights.thresholds.get_threshold(OperatingPoint::A),
            ))
        };
        Ok([evaluate_text(true)?, evaluate_text(false)?])
    };
    let clean = evaluate_both_modes(text, &key)?;
    let copy = |copy| {
        let mistyped =
            typos.add_typos(text, &mut SeededRng::seed_from_u64(hash_feature(seed, [hash_string(id), copy])));
        let noisy = evaluate_both_modes(&mistyped.text, &key.map_spans(|span| mistyped.map_span(span)))?;
        Ok(CountArray([clean[0], clean[1], noisy[0], noisy[1]]))
    };
    (0..NOISY_COPY_COUNT).map(copy).sum::<Result<ConditionCounts>>().map(Some)
}
