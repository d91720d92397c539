//! The network's input features for an English word.

use super::lemmas::find_known_base;
use super::lexicon::{self, EnglishLexiconEntry};
use crate::analyse::segment::hash_word_shape;
use crate::document::Pos;
use crate::learn::hashing::{encode_option, hash_feature, hash_string};

/// Appends to `features` the identity feature of `form`, followed by its spelling and lexicon features.
pub(crate) fn extract_word_features(form: &str, lower: &str, buffer: &mut String, features: &mut Vec<u64>) {
    let shape = hash_word_shape(form);
    features.extend([hash_feature(0, [hash_string(lower)]), hash_feature(1, [shape])]);
    features.extend(lower.char_indices().nth(3).map(|(end, _)| hash_feature(2, [hash_string(&lower[..end])])));
    let suffixes = lower.char_indices().rev().take(4).filter(|&(start, _)| start > 0);
    features.extend(suffixes.map(|(start, _)| hash_feature(3, [hash_string(&lower[start..])])));
    if !lower.starts_with(char::is_alphabetic) {
        return;
    }
    let entry = lexicon::lookup_word(lower);
    let mut find_base = |class| {
        let irregular = lexicon::find_irregular_lemma(lower, class).map(lexicon::lookup_word);
        irregular.or_else(|| find_known_base(lower, class, buffer))
    };
    let (plural, inflected) = (find_base(Pos::Noun), find_base(Pos::Verb));
    let is_capitalised = u64::from(form.starts_with(char::is_uppercase));
    let noun = plural.filter(|_| entry.noun.is_none()).unwrap_or(entry);
    let encode_most_frequent_pos = |entry: Option<EnglishLexiconEntry>| {
        encode_option(entry.map(|entry| encode_option(entry.most_frequent_pos.map(|pos| pos as u64))))
    };
    let possible_classes = [
        entry.noun.is_some(),
        entry.verb.is_some(),
        entry.adjective,
        entry.adverb,
        plural.is_some(),
        inflected.is_some(),
    ];
    features.extend([
        hash_feature(4, possible_classes.map(u64::from)),
        hash_feature(5, [encode_most_frequent_pos(Some(entry)), encode_most_frequent_pos(inflected.or(plural))]),
        hash_feature(
            6,
            [encode_option(noun.noun.map(|class| class as u64)), u64::from(noun.common_noun), is_capitalised],
        ),
        hash_feature(7, [encode_option(inflected.unwrap_or(entry).verb.map(|class| class as u64))]),
        hash_feature(
            8,
            [
                encode_option(entry.usage.map(|usage| usage as u64)),
                u64::from(entry.name_gender.is_some()),
                u64::from(noun.common_noun),
                is_capitalised,
            ],
        ),
    ]);
}
