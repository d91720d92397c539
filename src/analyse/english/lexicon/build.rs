//! Derives the lexicon from WordNet and the gender and name lists.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::Hash;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::wordnet::{FIRST_NOUN_FILE, FIRST_VERB_FILE, SynsetRecord, WordNetSense, read_database_file};
use super::{EnglishLexicon, EnglishLexiconEntry, LexicalGender, NounClass, PronounUsage, VerbClass};
use crate::document::Pos;
use crate::learn::frequency::count_by_frequency;
use crate::{Error, Result};

const MIN_BIRTH_COUNT: u64 = 200;
const MIN_PRONOUN_COUNT: u64 = 40;

/// The directories of the unpacked source datasets of the lexicon.
pub(crate) struct LexiconSources {
    pub wordnet: PathBuf,
    pub gendered_words: PathBuf,
    pub ssa_names: PathBuf,
    pub bergsma_lin_gender: PathBuf,
}

type EntriesByWord = BTreeMap<String, EnglishLexiconEntry>;

/// Builds the English lexicon from `sources`.
pub(crate) fn build_lexicon(sources: &LexiconSources) -> Result<EnglishLexicon> {
    let wordnet = sources.wordnet.join("wordnet");
    let mut words = EntriesByWord::new();
    add_senses(&mut words, &wordnet)?;
    add_common_nouns(&mut words, &wordnet)?;
    add_noun_genders(&mut words, &sources.gendered_words.join("gendered_words.json"))?;
    add_first_names(&mut words, &sources.ssa_names.join("assets/usprocessed.csv"))?;
    add_usage(&mut words, &sources.bergsma_lin_gender)?;
    words.retain(|word, _| word.chars().all(|character| character.is_ascii_lowercase() || "-'".contains(character)));

    // Frequent entries get small indices, which the map stores in fewer bytes.
    let entries: Vec<EnglishLexiconEntry> =
        count_by_frequency(words.values()).into_iter().map(|(&entry, _)| entry).collect();
    let entry_indices: FxHashMap<EnglishLexiconEntry, u64> = entries.iter().copied().zip(0..).collect();
    let map = fst::Map::from_iter(words.iter().map(|(word, entry)| (word, entry_indices[entry])));
    let words = map.expect("a BTreeMap is sorted").into_fst().into_inner();
    Ok(EnglishLexicon { words, entries, irregular: read_irregular_forms(&wordnet)? })
}

/// Returns the `key` with the highest occurrence count in `senses`. Ties prefer the key of the first-ranked sense.
fn find_most_frequent<'a, K: Copy + Ord + Hash>(
    senses: impl Iterator<Item = &'a WordNetSense<'a>>,
    key: impl Fn(&WordNetSense) -> K,
) -> Option<K> {
    let mut weights = FxHashMap::<K, u32>::default();
    senses.for_each(|sense| *weights.entry(key(sense)).or_default() += 2 * sense.count + u32::from(sense.rank == 1));
    weights.into_iter().max_by_key(|&(key, weight)| (weight, key)).map(|(key, _)| key)
}

fn add_senses(words: &mut EntriesByWord, wordnet: &Path) -> Result<()> {
    let path = wordnet.join("index.sense");
    let text = read_database_file(&path)?;
    let senses = WordNetSense::parse_senses(&text, &path)?;
    // The root synset of each class, such as "person", is in the lexicographer file Tops.
    let tops = senses.iter().filter(|sense| sense.file == FIRST_NOUN_FILE);
    let tops: FxHashMap<&str, NounClass> =
        tops.filter_map(|sense| Some((sense.synset, sense.lemma.parse().ok()?))).collect();
    let noun_class =
        |sense: &WordNetSense| tops.get(sense.synset).copied().or(NounClass::from_repr(sense.file - FIRST_NOUN_FILE));
    for senses in senses.chunk_by(|lhs, rhs| lhs.lemma == rhs.lemma) {
        let filter_by_pos = |pos| senses.iter().filter(move |sense| sense.pos == pos);
        let entry = EnglishLexiconEntry {
            noun: find_most_frequent(filter_by_pos(Pos::Noun), noun_class).flatten(),
            verb: find_most_frequent(filter_by_pos(Pos::Verb), |sense| {
                VerbClass::from_repr(sense.file - FIRST_VERB_FILE)
            })
            .flatten(),
            adjective: filter_by_pos(Pos::Adj).next().is_some(),
            adverb: filter_by_pos(Pos::Adv).next().is_some(),
            most_frequent_pos: find_most_frequent(senses.iter().filter(|sense| sense.count > 0), |sense| sense.pos),
            can_be_person: filter_by_pos(Pos::Noun).any(|sense| noun_class(sense) == Some(NounClass::Person)),
            ..EnglishLexiconEntry::default()
        };
        words.insert(senses[0].lemma.to_owned(), entry);
    }
    Ok(())
}

/// Sets `common_noun`. Only `data.noun` preserves case, so only common nouns match the lower-case keys of `words`.
fn add_common_nouns(words: &mut EntriesByWord, wordnet: &Path) -> Result<()> {
    for synset in read_database_file(&wordnet.join("data.noun"))?.lines().filter_map(SynsetRecord::parse) {
        for word in synset.words {
            if let Some(entry) = words.get_mut(word) {
                entry.common_noun = true;
            }
        }
    }
    Ok(())
}

fn add_noun_genders(words: &mut EntriesByWord, path: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct GenderedSense {
        word: String,
        gender: char,
        #[serde(default)]
        wordnet_senseno: String,
    }
    let mut senses: Vec<GenderedSense> = serde_json::from_str(&read_database_file(path)?)
        .map_err(|error| Error::input(path.display(), error.line(), &error))?;
    // If senses disagree, the first sense named after the word takes precedence: "king" is male, although its sense
    // "baron of industry" is not.
    senses.sort_by_key(|sense| {
        (!sense.wordnet_senseno.starts_with(&format!("{}.", sense.word)), sense.wordnet_senseno.clone())
    });
    for sense in senses {
        let gender = match sense.gender {
            'm' => LexicalGender::Male,
            'f' => LexicalGender::Female,
            _ => LexicalGender::Either,
        };
        words.entry(sense.word).or_default().noun_gender.get_or_insert(gender);
    }
    Ok(())
}

fn add_first_names(words: &mut EntriesByWord, path: &Path) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct BirthCounts {
        name: String,
        counts_female: u64,
        counts_male: u64,
    }
    for row in csv::Reader::from_reader(read_database_file(path)?.as_bytes()).deserialize() {
        let BirthCounts { name, counts_female: female, counts_male: male } =
            row.map_err(|error| Error::input(path.display(), None, error))?;
        let gender = match (male >= 9 * female, female >= 9 * male) {
            (true, _) => LexicalGender::Male,
            (_, true) => LexicalGender::Female,
            _ => LexicalGender::Either,
        };
        if female + male >= MIN_BIRTH_COUNT {
            words.entry(name.to_lowercase()).or_default().name_gender = Some(gender);
        }
    }
    Ok(())
}

fn add_usage(words: &mut EntriesByWord, directory: &Path) -> Result<()> {
    let directory = directory.join("baleen-resources/src/main/resources/uk/gov/dstl/baleen/resources/gender");
    for part in 'a'..='f' {
        let path = directory.join(format!("gender.a{part}.gz"));
        let mut bytes = Vec::new();
        File::open(&path).and_then(|file| GzDecoder::new(file).read_to_end(&mut bytes)).map_err(Error::io(&path))?;
        let text = String::from_utf8_lossy(&bytes);
        for (word, counts) in
            text.lines().filter_map(|line| line.split_once('\t')).filter(|(word, _)| !word.contains(' '))
        {
            let counts: Vec<u64> = counts.split(' ').filter_map(|count| count.parse().ok()).collect();
            if let Some(usage) = counts.try_into().ok().and_then(classify_pronoun_counts) {
                words.entry(word.to_owned()).or_default().usage = Some(usage);
            }
        }
    }
    Ok(())
}

/// Classifies a word by its pronoun counts. The counts are biased towards *he*, so `Masculine` requires a higher ratio.
fn classify_pronoun_counts([he_count, she_count, it_count, they_count]: [u64; 4]) -> Option<PronounUsage> {
    let person_count = he_count + she_count;
    (person_count + it_count + they_count >= MIN_PRONOUN_COUNT).then_some(if they_count > person_count.max(it_count) {
        PronounUsage::Plural
    } else if it_count > person_count {
        PronounUsage::Neuter
    } else if he_count >= 8 * she_count {
        PronounUsage::Masculine
    } else if she_count >= 3 * he_count {
        PronounUsage::Feminine
    } else {
        PronounUsage::Person
    })
}

fn read_irregular_forms(wordnet: &Path) -> Result<Vec<(Pos, String, String)>> {
    let mut forms = Vec::new();
    for (pos, file) in [(Pos::Noun, "noun.exc"), (Pos::Verb, "verb.exc"), (Pos::Adj, "adj.exc"), (Pos::Adv, "adv.exc")]
    {
        for line in read_database_file(&wordnet.join(file))?.lines().filter(|line| !line.contains('_')) {
            if let [form, lemma, ..] = line.split(' ').collect::<Vec<_>>()[..] {
                forms.push((pos, form.to_owned(), lemma.to_owned()));
            }
        }
    }
    forms.sort();
    forms.dedup_by(|later, first| (later.0, &later.1) == (first.0, &first.1));
    Ok(forms)
}
