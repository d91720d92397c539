//! Trains the splitter on treebank documents, each rendered in several text layouts.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::{FEATURE_COUNT, SentenceSplitter, WEIGHT_COUNT, scan_boundaries};
use crate::analyse::segment::TokenizedText;
use crate::document::{Source, Span};
use crate::learn::SeededRng;
use crate::learn::neural::sigmoid;

const EPOCH_COUNT: usize = 4;
const LEARNING_RATE: f32 = 0.12;
/// The number of quantisation steps of a stored weight per unit of log-odds.
const QUANTISATION_SCALE: f32 = 24.0;

/// The sentence separator, the paragraph separator, and whether lines are wrapped.
const LAYOUTS: [(&str, &str, bool); 7] = [
    (" ", "\n\n", false),
    (" ", "\n", false),
    (" ", " ", false),
    ("\n", "\n", false),
    (" ", "\n\n", true),
    (" ", "\n", true),
    (" ", "\n    ", true),
];

/// Fits a logistic regression with AdaGrad on `sources`, which must have gold sentences.
pub(crate) fn fit_splitter(
    sources: &[&Source],
    tokenise: fn(&str, Span, &mut Vec<Span>),
    seed: u64,
) -> SentenceSplitter {
    let mut rng = SeededRng::seed_from_u64(seed);
    let mut examples: Vec<([u32; FEATURE_COUNT], bool)> = Vec::new();
    for (source, layout) in sources.iter().flat_map(|source| LAYOUTS.map(|layout| (source, layout))) {
        let (text, starts) = apply_layout(source, layout, &mut rng);
        let mut spans = Vec::new();
        tokenise(&text, Span::new(0, text.len()), &mut spans);
        scan_boundaries(&TokenizedText::new(&text, &spans), |sentence, features| {
            let starts_sentence = starts.binary_search(&spans[sentence.end].range().start).is_ok();
            examples.push((features, starts_sentence));
            starts_sentence
        });
    }
    let (mut weights, mut squared_gradients) = (vec![0.0_f32; WEIGHT_COUNT], vec![1.0_f32; WEIGHT_COUNT]);
    for _ in 0..EPOCH_COUNT {
        examples.shuffle(&mut rng);
        for (features, starts_sentence) in &examples {
            // Each boundary recurs in every layout, so feature dropout prevents rare features from memorising it.
            let keep_mask: u64 = rng.random::<u64>() | rng.random::<u64>();
            let features =
                || (0..FEATURE_COUNT).filter(|index| keep_mask >> index & 1 == 1).map(|index| features[index] as usize);
            let score: f32 = features().map(|index| weights[index]).sum::<f32>() / 0.75;
            let error = f32::from(*starts_sentence) - sigmoid(score);
            for index in features() {
                squared_gradients[index] += error * error;
                weights[index] += LEARNING_RATE * error / squared_gradients[index].sqrt();
            }
        }
    }
    SentenceSplitter { weights: weights.iter().map(|weight| (weight * QUANTISATION_SCALE).round() as i8).collect() }
}

/// Returns the text of `source` in the given layout, and the start offset of each sentence.
fn apply_layout(
    source: &Source,
    (between_sentences, between_paragraphs, wrapped): (&str, &str, bool),
    rng: &mut SeededRng,
) -> (String, Vec<usize>) {
    let width = if wrapped { rng.random_range(55..100) } else { usize::MAX };
    let (mut text, mut starts, mut end, mut column) = (String::new(), Vec::new(), 0, 0);
    for sentence in source.sentences.iter().flatten() {
        let new_paragraph = source.text[end..sentence.range().start].contains("\n\n");
        let mut gap = if new_paragraph { between_paragraphs } else { between_sentences };
        for (index, word) in source.text[sentence.range()].split_whitespace().enumerate() {
            if gap == " " && column + 1 + word.len() > width {
                gap = "\n";
            }
            column = gap.rfind('\n').map_or(column + gap.len(), |newline| gap.len() - newline - 1) + word.len();
            text.push_str(gap);
            starts.extend((index == 0).then_some(text.len()));
            text.push_str(word);
            gap = " ";
        }
        end = sentence.range().end;
    }
    (text, starts)
}
