//! Builds the lexicon from a Hunspell dictionary and a text corpus.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::affixes::{SuffixRule, SuffixRuleIndex};
use super::packed::{PackedLexicon, TrigramFilter};
use super::{LOWERCASE, RussianLexicon, RussianLexiconEntry, UNINFLECTED, is_russian, normalise_spelling, to_flag};
use crate::corpus::read_text;
use crate::learn::hashing::hash_string;
use crate::{Error, Result};

/// A word that is missing from the dictionary is added if it occurs in at least this many texts.
const MIN_DOCUMENT_FREQUENCY: u32 = 4;

/// The occurrence counts of one word.
#[derive(Default)]
struct WordOccurrences {
    count: u32,
    text_count: u32,
    last_text: Option<usize>,
    lowercase_count: u32,
}

/// Builds the lexicon from `dictionary`, a `.dic` file with an `.aff` file of the same name. `texts` provide the
/// frequencies and additional words.
pub(crate) fn build_packed_lexicon(dictionary: &Path, texts: &[&str]) -> Result<PackedLexicon> {
    let rules: Vec<SuffixRule> =
        read_text(&dictionary.with_extension("aff"))?.lines().filter_map(SuffixRule::parse).collect();
    let mut entries = BTreeMap::<String, RussianLexiconEntry>::new();
    for line in read_text(dictionary)?.lines() {
        let (word, classes) = line.trim().split_once('/').unwrap_or((line.trim(), ""));
        let classes = classes.bytes().filter(u8::is_ascii_uppercase).fold(0, |mask, class| mask | to_flag(class));
        let common = if word.starts_with(char::is_lowercase) { LOWERCASE } else { 0 };
        if normalise_spelling(word).split('-').all(is_russian) {
            entries.entry(normalise_spelling(word)).or_default().flags |=
                common | if classes == 0 { UNINFLECTED } else { classes };
        }
    }
    if rules.is_empty() || entries.is_empty() {
        return Err(Error::input(
            dictionary.display(),
            None,
            "expected a Russian Hunspell dictionary, found no suffix rules or no Russian words",
        ));
    }
    add_frequencies(&mut entries, &rules, texts);
    let mut trigrams = TrigramFilter::new_empty();
    for (lemma, entry) in &entries {
        trigrams.add_word(lemma);
        let forms =
            rules.iter().filter(|rule| entry.flags & rule.flag != 0).filter_map(|rule| rule.inflect_lemma(lemma));
        forms.for_each(|form| trigrams.add_word(&form));
    }
    Ok(PackedLexicon::new(&entries, rules, trigrams))
}

fn add_frequencies(entries: &mut BTreeMap<String, RussianLexiconEntry>, rules: &[SuffixRule], texts: &[&str]) {
    let mut occurrences_by_word = FxHashMap::<String, WordOccurrences>::default();
    for (index, text) in texts.iter().enumerate() {
        for word in text.split(|character: char| !character.is_alphanumeric()) {
            let occurrences = occurrences_by_word.entry(normalise_spelling(word)).or_default();
            occurrences.count += 1;
            occurrences.text_count += u32::from(occurrences.last_text.replace(index) != Some(index));
            occurrences.lowercase_count += u32::from(word.starts_with(char::is_lowercase));
        }
    }
    let listed = entries.iter().map(|(word, &entry)| (hash_string(word), entry)).collect();
    let lexicon = RussianLexicon {
        entries: listed,
        rules: SuffixRuleIndex::new(rules.to_vec()),
        trigrams: TrigramFilter::new_empty(),
    };
    let mut counts = FxHashMap::<String, u32>::default();
    for (word, occurrences) in occurrences_by_word.into_iter().filter(|(word, _)| is_russian(word)) {
        let mut lemmas: Vec<String> = lexicon.find_readings(&word).into_iter().map(|reading| reading.lemma).collect();
        lemmas.sort();
        lemmas.dedup();
        if lemmas.is_empty() && occurrences.text_count >= MIN_DOCUMENT_FREQUENCY {
            let common = if 4 * occurrences.lowercase_count > occurrences.count { LOWERCASE } else { 0 };
            entries.insert(word.clone(), RussianLexiconEntry { flags: UNINFLECTED | common, frequency: 0 });
            lemmas.push(word);
        }
        lemmas.into_iter().for_each(|lemma| *counts.entry(lemma).or_default() += occurrences.count);
    }
    for (lemma, entry) in entries {
        entry.frequency = counts.get(lemma).map_or(0, |count| (count + 1).ilog2() as u8);
    }
}
