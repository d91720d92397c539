//! The Russian lexicon: Lebedev's spelling dictionary, whose affix classes also indicate declension and gender.

mod affixes;
mod build;
mod declension;
mod packed;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use unicode_normalization::UnicodeNormalization;

use crate::document::Agreement;
use crate::learn::hashing::hash_string;
use crate::learn::load_built_in;
use affixes::{SuffixRule, SuffixRuleIndex};
use packed::TrigramFilter;

pub(crate) use build::build_packed_lexicon;
pub(crate) use packed::PackedLexicon;

/// The built-in lexicon, decompressed on first use.
pub(super) static LEXICON: LazyLock<RussianLexicon> =
    LazyLock::new(|| PackedLexicon::unpack(load_built_in("ru-lexicon")));

/// Returns the bit of the affix class that is named by the capital letter `character`.
const fn to_flag(character: u8) -> u32 {
    1 << (character - b'A')
}

const fn to_flags(letters: &[u8]) -> u32 {
    match letters {
        [] => 0,
        [first, rest @ ..] => to_flag(*first) | to_flags(rest),
    }
}

const NOUNS: u32 = to_flags(b"EFGHIJKNO");
const ADJECTIVES: u32 = to_flags(b"ASXZ");
const VERBS: u32 = to_flags(b"BDLMPQRTUVWY");
/// The flag of an entry without an affix class: an uninflected word or an irregular form.
const UNINFLECTED: u32 = 1 << 26;
/// The flag of an entry that is listed in lower case, and so is not a name.
const LOWERCASE: u32 = 1 << 27;

/// The flags and frequency of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct RussianLexiconEntry {
    flags: u32,
    /// `log2(count + 1)`, where `count` is the number of occurrences of all forms in the corpus.
    frequency: u8,
}

/// The word classes that the lexicon distinguishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RussianWordClass {
    Noun,
    Adjective,
    Verb,
    /// A function word, an adverb, or an irregular form of any class.
    Other,
}

/// One morphological reading of a form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct RussianReading {
    pub lemma: String,
    pub class: RussianWordClass,
    /// The agreement classes of the form, if it is a noun.
    pub agreement: Agreement,
    /// The bit set of affix classes.
    pub paradigm: u32,
    pub is_name: bool,
    /// The binary logarithm of the lemma's count.
    pub frequency: u8,
}

/// Words in lower case with е for ё, and the rules that inflect them.
pub(super) struct RussianLexicon {
    entries: FxHashMap<u64, RussianLexiconEntry>,
    rules: SuffixRuleIndex,
    trigrams: TrigramFilter,
}

impl RussianLexicon {
    /// Returns all readings of `word`, in descending order of lemma frequency.
    pub(super) fn find_readings(&self, word: &str) -> Vec<RussianReading> {
        let mut readings = Vec::new();
        let mut add = |lemma: &str, entry: RussianLexiconEntry, paradigm: u32| {
            let agreement = declension::infer_agreement(word, lemma, paradigm & NOUNS);
            let class = match paradigm {
                _ if paradigm & VERBS != 0 => RussianWordClass::Verb,
                _ if paradigm & UNINFLECTED != 0 => RussianWordClass::Other,
                _ if agreement == Agreement::NONE => RussianWordClass::Adjective,
                _ => RussianWordClass::Noun,
            };
            let (lemma, is_name, frequency) = (lemma.to_owned(), entry.flags & LOWERCASE == 0, entry.frequency);
            let reading = RussianReading { lemma, class, agreement, paradigm, is_name, frequency };
            if !readings.contains(&reading) {
                readings.push(reading);
            }
        };
        if let Some(&entry) = self.entries.get(&hash_string(word)) {
            let paradigms = [UNINFLECTED, NOUNS, ADJECTIVES, VERBS].map(|class| entry.flags & class);
            paradigms.into_iter().filter(|&paradigm| paradigm != 0).for_each(|paradigm| add(word, entry, paradigm));
        }
        self.rules.for_each_candidate_lemma(word, |lemma, rules| {
            let Some(&entry) = self.entries.get(&hash_string(lemma)) else { return };
            let applies = |rule: &&SuffixRule| entry.flags & rule.flag != 0 && rule.matches_condition(lemma);
            rules.iter().filter(applies).for_each(|rule| add(lemma, entry, rule.flag));
        });
        readings.sort_by_key(|reading| std::cmp::Reverse(reading.frequency));
        readings
    }

    /// Returns whether all trigrams of `letters` occur in the lexicon. This prefilter has no false negatives.
    pub(super) fn has_known_trigrams(&self, letters: &[char]) -> bool {
        self.trigrams.contains_all(letters)
    }
}

/// Returns `word` in the lexicon's spelling: in lower case, with е for ё and without stress marks.
pub(crate) fn normalise_spelling(word: &str) -> String {
    let characters =
        word.chars().filter(|character| !matches!(character, '\u{301}' | '\u{ad}')).flat_map(char::to_lowercase);
    let lower: String = characters.collect();
    // Callers may pass the text of a document, in which `й` and `ё` can be decomposed.
    let composed = if lower.contains(['\u{306}', '\u{308}']) { lower.nfc().collect() } else { lower };
    if composed.contains('ё') { composed.replace('ё', "е") } else { composed }
}

/// Returns whether the normalised `word` is non-empty and consists of Russian letters.
pub(super) fn is_russian(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|character| matches!(character, 'а'..='я'))
}

/// Returns the normalised noun or name `word` without its case ending. `word` need not be in the lexicon.
pub(crate) fn strip_case_ending(word: &str) -> &str {
    const ENDINGS: [&str; 19] = [
        "ами", "ями", "ого", "ому", "ом", "ем", "ым", "им", "ой", "ей", "ий", "ый", "ая", "ую", "ам", "ям", "ах", "ях",
        "ых",
    ];
    const MIN_STEM_BYTES: usize = "ива".len();
    let stem = ENDINGS.iter().find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= MIN_STEM_BYTES));
    let bare = stem.unwrap_or(word).trim_end_matches(['а', 'я', 'у', 'ю', 'е', 'ы', 'и', 'о', 'ь', 'й']);
    if bare.len() >= MIN_STEM_BYTES { bare } else { word }
}
