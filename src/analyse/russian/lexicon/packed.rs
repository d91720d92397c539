//! The serialised lexicon. Words are front-coded: each omits the prefix that it shares with the previous word.

use std::collections::BTreeMap;
use std::io::Read;

use encoding_rs::WINDOWS_1251;
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use serde::{Deserialize, Serialize};

use super::affixes::{SuffixRule, SuffixRuleIndex};
use super::{RussianLexicon, RussianLexiconEntry};
use crate::learn::Model;
use crate::learn::frequency::count_by_frequency;
use crate::learn::hashing::hash_string;

/// The letters of the alphabet without ё, plus one code for a word boundary.
const ALPHABET_SIZE: usize = 33;

/// A compressed Russian lexicon.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedLexicon(Vec<u8>);

impl Model for PackedLexicon {
    const KIND: &'static str = "russian-lexicon";
}

/// The lexicon in columnar layout, which compresses better than rows.
#[derive(Default, Serialize, Deserialize)]
struct LexiconColumns {
    rules: Vec<SuffixRule>,
    trigrams: Vec<u64>,
    /// The distinct sets of flags, in descending frequency.
    flags: Vec<u32>,
    /// The number of letters to remove from the end of the previous word.
    dropped: Vec<u8>,
    /// The letters to append, in Windows-1251, and the word's index in `flags`.
    tails: Vec<(Vec<u8>, u16)>,
    frequencies: Vec<u8>,
}

impl PackedLexicon {
    pub(super) fn new(
        entries: &BTreeMap<String, RussianLexiconEntry>,
        rules: Vec<SuffixRule>,
        trigrams: TrigramFilter,
    ) -> Self {
        let counts = count_by_frequency(entries.values().map(|entry| entry.flags));
        let flags = counts.into_iter().map(|(flags, _)| flags).collect();
        let mut columns = LexiconColumns { rules, trigrams: trigrams.0, flags, ..LexiconColumns::default() };
        let mut previous = Vec::new();
        for (word, entry) in entries {
            let word = WINDOWS_1251.encode(word).0.into_owned();
            let prefix_length = word.iter().zip(&previous).take_while(|(lhs, rhs)| lhs == rhs).count();
            let flags_index = columns
                .flags
                .iter()
                .position(|&flags| flags == entry.flags)
                .expect("`columns.flags` contains the flags of every entry");
            columns.dropped.push((previous.len() - prefix_length) as u8);
            columns.tails.push((word[prefix_length..].to_vec(), flags_index as u16));
            columns.frequencies.push(entry.frequency);
            previous = word;
        }
        let (serialized, mut packed) =
            (postcard::to_stdvec(&columns).expect("the columns are serialisable"), Vec::new());
        DeflateEncoder::new(&serialized[..], Compression::best())
            .read_to_end(&mut packed)
            .expect("in-memory compression cannot fail");
        Self(packed)
    }

    pub(super) fn unpack(self) -> RussianLexicon {
        const VALID_PAYLOAD_MESSAGE: &str = "the model's checksum was verified";
        let mut serialized = Vec::new();
        DeflateDecoder::new(&self.0[..]).read_to_end(&mut serialized).expect(VALID_PAYLOAD_MESSAGE);
        let LexiconColumns { rules, trigrams, flags, dropped, tails, frequencies } =
            postcard::from_bytes(&serialized).expect(VALID_PAYLOAD_MESSAGE);
        let mut word = String::new();
        let entries =
            dropped.into_iter().zip(tails).zip(frequencies).map(|((dropped, (tail, flags_index)), frequency)| {
                (0..dropped).for_each(|_| _ = word.pop());
                word += &WINDOWS_1251.decode_without_bom_handling(&tail).0;
                (hash_string(&word), RussianLexiconEntry { flags: flags[usize::from(flags_index)], frequency })
            });
        RussianLexicon {
            entries: entries.collect(),
            rules: SuffixRuleIndex::new(rules),
            trigrams: TrigramFilter(trigrams),
        }
    }
}

/// The set of letter trigrams of all forms: for each pair of letters, a bit mask of the letters that can follow.
#[derive(Clone)]
pub(super) struct TrigramFilter(Vec<u64>);

impl TrigramFilter {
    pub(super) fn new_empty() -> Self {
        Self(vec![0; ALPHABET_SIZE * ALPHABET_SIZE])
    }

    pub(super) fn add_word(&mut self, word: &str) {
        Self::iter_trigrams(word.chars()).for_each(|(pair, next)| self.0[pair] |= next);
    }

    pub(super) fn contains_all(&self, letters: &[char]) -> bool {
        Self::iter_trigrams(letters.iter().copied()).all(|(pair, next)| self.0[pair] & next != 0)
    }

    fn iter_trigrams(letters: impl Iterator<Item = char>) -> impl Iterator<Item = (usize, u64)> {
        let code =
            |character| if matches!(character, 'а'..='я') { character as usize - 'а' as usize + 1 } else { 0 };
        letters.map(code).chain([0]).scan(0, |pair, code| {
            Some((std::mem::replace(pair, *pair % ALPHABET_SIZE * ALPHABET_SIZE + code), 1 << code))
        })
    }
}
