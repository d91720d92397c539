//! The network's input features for a Russian word.

use super::lexicon::{LEXICON, RussianReading, RussianWordClass, normalise_spelling};
use super::tokens::ESCAPED_QUOTE;
use crate::analyse::segment::hash_word_shape;
use crate::document::Agreement;
use crate::learn::hashing::{hash_feature, hash_string};

/// The minimum log frequency at which a lemma has an identity feature. The threshold limits the model size.
const MIN_EMBEDDED_LEMMA_FREQUENCY: u8 = 7;

/// Returns the readings of the normalised `word`. For an unlisted hyphenated compound, uses its last part.
pub(super) fn find_compound_readings(word: &str) -> Vec<RussianReading> {
    let direct_readings = LEXICON.find_readings(word);
    match word.rsplit_once('-') {
        Some((first, last)) if direct_readings.is_empty() => {
            let joined =
                |reading: RussianReading| RussianReading { lemma: format!("{first}-{}", reading.lemma), ..reading };
            LEXICON.find_readings(last).into_iter().map(joined).collect()
        }
        _ => direct_readings,
    }
}

/// Appends the features of the treebank word `form` to `features`, without spelling correction.
pub(super) fn extract_word_features(form: &str, lower: &str, _: &mut String, features: &mut Vec<u64>) {
    let word = normalise_spelling(lower);
    extract_reading_features(form, &word, &find_compound_readings(&word), features);
}

/// Appends the features of `form`, corrected to `word`: the identity feature, then its suffixes and `readings`.
pub(super) fn extract_reading_features(form: &str, word: &str, readings: &[RussianReading], features: &mut Vec<u64>) {
    let (form, word) = if word == ESCAPED_QUOTE { ("\"", "\"") } else { (form, word) };
    let identity = match readings.first() {
        Some(first) if first.frequency >= MIN_EMBEDDED_LEMMA_FREQUENCY => &first.lemma,
        _ if word.starts_with(char::is_alphanumeric) => "",
        _ => word,
    };
    features.extend([
        hash_feature(0, [hash_string(identity)]),
        hash_feature(1, [hash_word_shape(form), u64::from(word.is_ascii())]),
    ]);
    if word.is_ascii() {
        return;
    }
    let hash_suffix = |word: &str, length: usize| {
        word.char_indices().nth_back(length - 1).map(|(offset, _)| hash_string(&word[offset..]))
    };
    let is_regular = readings.first().is_some_and(|first| first.class != RussianWordClass::Other);
    features.extend(
        (1..=if is_regular { 2 } else { 3 }).filter_map(|length| Some(hash_feature(2, [hash_suffix(word, length)?]))),
    );
    let (mut classes, mut agreement) = (0, Agreement::NONE);
    for (rank, reading) in readings.iter().take(3).enumerate() {
        classes |= 1 << reading.class as u64;
        agreement |= reading.agreement;
        let is_rare = rank > 0 && reading.frequency + 2 < readings[0].frequency;
        let kind = [reading.class as u64, reading.agreement.to_bits(), u64::from(reading.lemma == word)];
        features.push(hash_feature(3 + u64::from(is_rare), kind));
        if rank == 0 && is_regular {
            features.push(hash_feature(5, [kind[0], kind[1], hash_suffix(word, 1).unwrap_or(0)]));
            // The suffix of a noun indicates animacy, and the suffix of an adjective identifies participles.
            features.extend(hash_suffix(&reading.lemma, 3).map(|suffix| hash_feature(6, [kind[0], suffix])));
        }
    }
    let is_name = readings.first().map_or(2, |first| u64::from(first.is_name));
    let is_capitalised = u64::from(form.starts_with(char::is_uppercase));
    features
        .extend([hash_feature(7, [classes, agreement.to_bits()]), hash_feature(8, [classes, is_name, is_capitalised])]);
}
