//! Fingerprints of a model's training texts, so that it is never tested on the same text or on a near duplicate.
//!
//! Model files depend on these exact hashes.

use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::learn::hashing::{hash_feature, hash_string};

/// The length of a shingle in alphanumeric characters, which is about five English words.
const SHINGLE_LENGTH: usize = 24;
const ROLLING_HASH_BASE: u64 = 0x9e37_79b9_7f4a_7c15;
/// A hash of this many bits takes at most five bytes in a model file.
const SHINGLE_HASH_BITS: u32 = 35;
/// A sketch holds the hashes below this bound, which are those of one shingle in 256.
const SAMPLING_BOUND: u64 = 1 << (SHINGLE_HASH_BITS - 8);
/// The sketch of a short text is filled to this size with its smallest hashes.
const MIN_SKETCH_SIZE: usize = 8;

/// The sorted digests and sketches of the training texts, which spacing, case and punctuation do not change.
///
/// Both share one list, so a model file that has only digests has the same format, and matches exact duplicates.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TrainingTexts(Vec<u64>);

impl TrainingTexts {
    pub(crate) fn from_documents<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        Self::from_texts(documents.into_iter().map(|document| document.text.as_str()))
    }

    fn from_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut hashes = Vec::new();
        for text in texts.map(normalise_text) {
            hashes.push(hash_string(&text));
            hashes.extend(compute_sketch(&text));
        }
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    /// Returns whether `document` is a training text, or more than half of its sketch occurs in the training texts.
    pub(crate) fn contains(&self, document: &Document) -> bool {
        self.contains_text(&document.text)
    }

    fn contains_text(&self, text: &str) -> bool {
        let is_known = |hash: &u64| self.0.binary_search(hash).is_ok();
        let text = normalise_text(text);
        let sketch = compute_sketch(&text);
        is_known(&hash_string(&text))
            || 2 * sketch.iter().filter(|hash| is_known(hash)).count() > sketch.len().max(MIN_SKETCH_SIZE)
    }
}

fn normalise_text(text: &str) -> String {
    let mut normalised = text.to_lowercase();
    normalised.retain(char::is_alphanumeric);
    normalised
}

/// Returns a sample of the distinct shingle hashes of `text`. The sample depends on the hashes and not on their
/// positions, so similar texts have similar sketches (Broder 1997).
fn compute_sketch(text: &str) -> Vec<u64> {
    const OUTGOING_FACTOR: u64 = ROLLING_HASH_BASE.wrapping_pow(SHINGLE_LENGTH as u32);
    let (mut sketch, mut smallest) = (Vec::new(), [u64::MAX; MIN_SKETCH_SIZE]);
    let (mut window, mut state) = ([0_u64; SHINGLE_LENGTH], 0_u64);
    for (index, incoming) in text.chars().map(u64::from).enumerate() {
        let outgoing = std::mem::replace(&mut window[index % SHINGLE_LENGTH], incoming);
        state = state
            .wrapping_mul(ROLLING_HASH_BASE)
            .wrapping_add(incoming)
            .wrapping_sub(outgoing.wrapping_mul(OUTGOING_FACTOR));
        if index + 1 < SHINGLE_LENGTH {
            continue;
        }
        let shingle_hash = hash_feature(0, [state]) >> (u64::BITS - SHINGLE_HASH_BITS);
        if shingle_hash < SAMPLING_BOUND {
            sketch.push(shingle_hash);
        }
        if shingle_hash < smallest[MIN_SKETCH_SIZE - 1] && !smallest.contains(&shingle_hash) {
            smallest[MIN_SKETCH_SIZE - 1] = shingle_hash;
            smallest.sort_unstable();
        }
    }
    sketch.extend(smallest.into_iter().filter(|&hash| hash != u64::MAX));
    sketch.sort_unstable();
    sketch.dedup();
    sketch
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::learn::SeededRng;

    /// Returns `word_count` words from a vocabulary of 500.
    fn generate_words(seed: u64, word_count: usize) -> Vec<String> {
        let mut rng = SeededRng::seed_from_u64(seed);
        (0..word_count).map(|_| format!("{:05x}", hash_string(&rng.random_range(0..500).to_string()) >> 44)).collect()
    }

    #[test]
    fn contains_text_for_edited_training_text_is_true() {
        let documents: Vec<Vec<String>> = (0..20).map(|seed| generate_words(seed, 2000)).collect();
        let texts: Vec<String> = documents.iter().map(|words| words.join(" ")).collect();
        let training_texts = TrainingTexts::from_texts(texts.iter().map(String::as_str));
        for (words, text) in documents.iter().zip(&texts) {
            let with_deletions: Vec<String> = words.chunks(50).map(|chunk| chunk[1..].join(" ")).collect();
            for edited in [
                format!("{text} Indeed."),
                format!("A new title\n\n{}", text.to_uppercase()),
                format!("{text} {}", texts[0]),
                with_deletions.join(" "),
                words[500..1500].join(" "),
            ] {
                assert!(training_texts.contains_text(&edited));
            }
        }
    }

    #[test]
    fn contains_text_for_short_text_with_appended_word_is_true() {
        let texts: Vec<String> = (0..50).map(|seed| generate_words(seed, 40).join(" ")).collect();
        let training_texts = TrainingTexts::from_texts(texts.iter().map(String::as_str));
        assert!(texts.iter().all(|text| training_texts.contains_text(&format!("{text} Indeed."))));
    }

    #[test]
    fn contains_text_for_new_text_with_shared_vocabulary_and_footer_is_false() {
        let footer = generate_words(99, 30).join(" ");
        let texts: Vec<String> = (0..60).map(|seed| generate_words(seed, 600).join(" ") + &footer).collect();
        let training_texts = TrainingTexts::from_texts(texts[..30].iter().map(String::as_str));
        assert!(!texts[30..].iter().any(|text| training_texts.contains_text(text)));
    }

    #[test]
    fn contains_text_without_sketches_matches_exact_duplicates() {
        let training_texts = TrainingTexts(vec![hash_string("annasoldthefarmshehadowneditforyears")]);
        assert!(training_texts.contains_text("Anna sold the farm. She had owned it for years."));
        assert!(!training_texts.contains_text("Anna sold the farm."));
    }
}
