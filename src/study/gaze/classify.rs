//! Classifiers of pleonastic *it*, from gaze, from text and from both.

use statrs::statistics::Statistics;

use super::super::it::DETECTORS;
use super::super::measures;
use super::super::{Row, Table};
use super::sample::compute_mean;
use crate::Result;
use crate::analyse::analyse;
use crate::corpus::gaze::{GazeMeasures, GecoCorpus, ItUsage, LabelledPronoun, get_screen_id};
use crate::document::{Depth, Document, Source, Span};
use crate::learn::folds::{Fold, create_stratified_folds};
use crate::learn::hashed::{HashedFeature, HashedLinearModel};
use crate::learn::hashing::hash_feature;
use crate::learn::linear::{LinearTrainer, LossFunction};
use crate::learn::threshold::find_best_threshold;
use crate::parallel::map_in_order;
use crate::resolve::non_nominal;
use crate::score::PrecisionRecallCounts;
use crate::stats::compute_rank_sum_test;

const FOLD_COUNT: usize = 10;
const SVM_COST: f64 = 0.03;

/// One occurrence of *it*, with its parsed sentence and gaze features.
struct GazeExample {
    document: Document,
    token: usize,
    is_pleonastic: bool,
    /// For the word and its two neighbours: each measure's mean, and the share of readers for whom it is zero.
    gaze: Vec<Option<f64>>,
}

/// Restores the apostrophe that the corpus removed from `form`, if the spelling is unambiguous.
fn restore_apostrophe(form: &str) -> String {
    let suffix_length = match form.to_lowercase().as_str() {
        "im" | "hes" | "shes" | "thats" | "theres" | "whats" | "youd" | "hed" | "theyd" | "dont" | "doesnt"
        | "didnt" | "isnt" | "wasnt" | "werent" | "arent" | "cant" | "couldnt" | "wont" | "wouldnt" | "shouldnt"
        | "hasnt" | "havent" | "hadnt" | "mustnt" => 1,
        "ive" | "youve" | "weve" | "theyve" | "youre" | "theyre" | "youll" | "theyll" => 2,
        _ => return form.to_owned(),
    };
    let (start, end) = form.split_at(form.len() - suffix_length);
    format!("{start}'{end}")
}

impl GazeExample {
    fn new(geco: &GecoCorpus, readings: &GazeMeasures, occurrence: &LabelledPronoun) -> Result<Self> {
        let (mut text, mut start) = (String::new(), 0);
        for word_index in geco.find_sentence_range(occurrence.word) {
            let form = &geco.words[word_index].form;
            if word_index == occurrence.word {
                start = text.len();
                text.extend(form.chars().take(2).chain(if geco.is_contracted(occurrence) { "'s" } else { "" }.chars()));
            } else {
                text += &restore_apostrophe(form);
            }
            text.push(' ');
        }
        text.push('.');
        let sentences = Some(vec![Span::new(0, text.len())]);
        let document =
            analyse(&Source { sentences, ..Source::new(&geco.words[occurrence.word].id, text) }, Depth::Trees)?;
        let mut gaze = Vec::new();
        for word in [occurrence.word.wrapping_sub(1), occurrence.word, occurrence.word + 1] {
            for measure in 0..readings.measures.len() {
                let zeros = readings.iter_values(measure, word).map(|value| Some(f64::from(value? == 0.0)));
                gaze.extend([compute_mean(readings.iter_values(measure, word)), compute_mean(zeros)]);
            }
        }
        let token = document.tokens_in(Span::new(start, start + 1)).start;
        Ok(Self { document, token, is_pleonastic: occurrence.first_label == ItUsage::Pleonastic, gaze })
    }

    fn extract_text_features(&self) -> impl Iterator<Item = HashedFeature> {
        let relation = hash_feature(100, [self.document.tokens[self.token].relation as u64]);
        non_nominal::extract_hashed_features(&self.document, self.token).chain([(relation, 1.0)])
    }
}

/// Returns the index and score of each held-out example of `fold`, minus the threshold tuned on its training examples.
fn score_held_out(
    examples: &[GazeExample],
    fold: &Fold,
    [has_gaze, has_text]: [bool; 2],
    seed: u64,
) -> Vec<(usize, f64)> {
    let scale = |column: usize| {
        let values: Vec<f64> = fold.train.iter().filter_map(|&index| examples[index].gaze[column]).collect();
        ((&values).mean(), values.std_dev())
    };
    let scales: Vec<(f64, f64)> = (0..if has_gaze { examples[0].gaze.len() } else { 0 }).map(scale).collect();
    let features = |index: usize| {
        let standardise = |((&(mean, deviation), value), column): ((&(f64, f64), &Option<f64>), u64)| {
            Some((hash_feature(101, [column]), (((*value)? - mean) / deviation) as f32)).filter(|_| deviation > 0.0)
        };
        let gaze = scales.iter().zip(&examples[index].gaze).zip(0..).filter_map(standardise);
        gaze.chain(examples[index].extract_text_features().filter(|_| has_text)).collect::<Vec<HashedFeature>>()
    };
    let labels: Vec<bool> = fold.train.iter().map(|&index| examples[index].is_pleonastic).collect();
    let training_examples = fold.train.iter().map(|&index| features(index)).zip(labels.iter().copied());
    let model =
        HashedLinearModel::fit(LinearTrainer::new(LossFunction::SquaredHinge, SVM_COST, seed), training_examples);
    let score = |&index: &usize| f64::from(model.compute_score(features(index)));
    let gold_count = labels.iter().filter(|&&label| label).count() as f64;
    let scores: Vec<f64> = fold.train.iter().map(score).collect();
    let threshold = find_best_threshold(&scores, &labels, |true_positives, predicted_count| {
        true_positives / (gold_count + predicted_count)
    })
    .clamp(-1e3, 1e3);
    fold.test.iter().map(|index| (*index, score(index) - threshold)).collect()
}

pub(super) fn build_tables(geco: &GecoCorpus, readings: &GazeMeasures, seed: u64) -> Result<[Table; 2]> {
    let examples = map_in_order(&geco.pronouns, |occurrence| GazeExample::new(geco, readings, occurrence))?;
    let (all_indices, get_screen) =
        (Vec::from_iter(0..examples.len()), |index: usize| get_screen_id(&geco.words[geco.pronouns[index].word].id));
    let screens: Vec<Vec<usize>> =
        all_indices.chunk_by(|&left, &right| get_screen(left) == get_screen(right)).map(Vec::from).collect();
    let count = |is_predicted: &dyn Fn(usize) -> bool| -> Vec<PrecisionRecallCounts> {
        screens
            .iter()
            .map(|indices| {
                indices
                    .iter()
                    .map(|&index| {
                        PrecisionRecallCounts::from_prediction(is_predicted(index), examples[index].is_pleonastic)
                    })
                    .sum()
            })
            .collect()
    };
    let always = count(&|_| true);
    let mut rows = measures::estimate_scores("always pleonastic", &always, seed).to_vec();
    for (name, detect) in DETECTORS {
        rows.extend(measures::estimate_scores(
            &format!("built-in {name}"),
            &count(&|index| detect(&examples[index].document, examples[index].token)),
            seed,
        ));
    }
    let folds = create_stratified_folds(&screens, |_| (), FOLD_COUNT, seed);
    let [gaze, text, both] =
        [("gaze", [true, false]), ("text", [false, true]), ("both", [true, true])].map(|(name, sources)| {
            let mut scores = vec![0.0; examples.len()];
            folds
                .iter()
                .flat_map(|fold| score_held_out(&examples, fold, sources, seed))
                .for_each(|(index, score)| scores[index] = score);
            let side = |side| {
                Vec::from_iter(
                    all_indices
                        .iter()
                        .filter(|&&index| examples[index].is_pleonastic == side)
                        .map(|&index| scores[index]),
                )
            };
            let (auc, counts) = (
                compute_rank_sum_test(&side(true), &side(false)).effect.midpoint(1.0),
                count(&|index| scores[index] > 0.0),
            );
            let score_rows = measures::estimate_scores(name, &counts, seed);
            let auc = Row { metric: "auc".to_owned(), value: auc, ci: None, ..score_rows[0].clone() };
            rows.extend(score_rows.into_iter().chain([auc]));
            counts
        });
    let pairs =
        [("gaze over always", &always, &gaze), ("text over gaze", &gaze, &text), ("both over text", &text, &both)];
    let gains =
        pairs.into_iter().flat_map(|(name, baseline, counts)| measures::estimate_gains(name, baseline, counts, seed));
    let caption = "Finding the first annotator's pleonastic it. The built-in systems learned from treebanks. The last three are linear \
                   SVMs under ten-fold cross-validation by screen; gaze is that on the word and its two neighbours.";
    Ok([Table::new("classifiers", caption, rows), Table::new("classifier-gain", "Paired by screen.", gains.collect())])
}
