//! WordNet's synonyms and hypernyms of single words, loaded on first use.

use std::path::Path;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::wordnet::{SynsetRecord, WordNetSense, read_database_file};
use crate::Result;
use crate::document::Pos;
use crate::learn::{Model, load_built_in};

/// A set of synonyms in WordNet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Synset(u32);

/// The senses of each lemma, and the hypernym of each noun sense.
#[derive(Serialize, Deserialize)]
pub(crate) struct WordNetThesaurus {
    /// A finite-state map from a lemma to its index.
    #[serde(deserialize_with = "crate::learn::bytes::deserialize_bytes")]
    lemmas: Vec<u8>,
    /// The number of senses of each lemma.
    #[serde(deserialize_with = "crate::learn::bytes::deserialize_bytes")]
    sense_counts: Vec<u8>,
    /// The concatenated senses of all lemmas. Within a lemma, nouns come first, in descending frequency.
    senses: Vec<Synset>,
    /// The first hypernym of each noun synset. Noun synsets have the lowest ids, and a root is its own hypernym.
    hypernyms: Vec<Synset>,
}

impl Model for WordNetThesaurus {
    const KIND: &'static str = "thesaurus";
}

static THESAURUS: LazyLock<WordNetThesaurus> = LazyLock::new(|| load_built_in("en-thesaurus"));

/// Returns the senses of the lower-case `lemma` in all parts of speech. Synonyms share a sense.
pub(crate) fn get_senses(lemma: &str) -> &'static [Synset] {
    static INDEX: LazyLock<(fst::Map<&[u8]>, Vec<u32>)> = LazyLock::new(|| {
        let ends = THESAURUS.sense_counts.iter().scan(0, |end, &size| {
            *end += u32::from(size);
            Some(*end)
        });
        (
            fst::Map::new(&THESAURUS.lemmas[..]).expect("the built-in thesaurus is a valid FST"),
            [0].into_iter().chain(ends).collect(),
        )
    });
    let (lemmas, starts) = &*INDEX;
    lemmas
        .get(lemma)
        .map_or(&[], |index| &THESAURUS.senses[starts[index as usize] as usize..starts[index as usize + 1] as usize])
}

impl Synset {
    /// Returns the unique id of the synset.
    pub(crate) fn to_id(self) -> u64 {
        u64::from(self.0)
    }

    /// Returns whether this is a noun synset.
    pub(crate) fn is_noun(self) -> bool {
        (self.0 as usize) < THESAURUS.hypernyms.len()
    }

    /// Iterates over the hypernyms of a noun synset, including instance hypernyms, from the nearest to the root.
    pub(crate) fn iter_hypernyms(self) -> impl Iterator<Item = Self> {
        let get_hypernym =
            |synset: &Self| THESAURUS.hypernyms.get(synset.0 as usize).copied().filter(|hypernym| hypernym != synset);
        std::iter::successors(get_hypernym(&self), get_hypernym)
    }
}

/// Builds the thesaurus from the unpacked `wordnet` dataset.
pub(crate) fn build_thesaurus(dataset: &Path) -> Result<WordNetThesaurus> {
    let directory = dataset.join("wordnet");
    let (nouns, index_path) = (read_database_file(&directory.join("data.noun"))?, directory.join("index.sense"));
    let nouns: Vec<SynsetRecord> = nouns.lines().filter_map(SynsetRecord::parse).collect();
    let mut synset_ids: FxHashMap<(Pos, &str), Synset> =
        nouns.iter().map(|noun| (Pos::Noun, noun.offset)).zip((0..).map(Synset)).collect();
    let hypernym = |(noun, synset_id): (&SynsetRecord, u32)| {
        let pointer = noun.pointers.chunks_exact(4).find(|pointer| matches!(pointer[0], "@" | "@i"));
        pointer.and_then(|pointer| synset_ids.get(&(Pos::Noun, pointer[1])).copied()).unwrap_or(Synset(synset_id))
    };
    let hypernyms = nouns.iter().zip(0..).map(hypernym).collect();

    let index = read_database_file(&index_path)?;
    let mut all_senses = WordNetSense::parse_senses(&index, &index_path)?;
    all_senses.retain(|sense| !sense.lemma.contains('_'));
    all_senses.sort_by_key(|sense| (sense.lemma, sense.pos != Pos::Noun, sense.pos, sense.rank));
    let words = || all_senses.chunk_by(|lhs, rhs| lhs.lemma == rhs.lemma);
    let mut intern_synset = |sense| {
        let next = Synset(synset_ids.len() as u32);
        *synset_ids.entry(sense).or_insert(next)
    };
    let lemmas = fst::Map::from_iter(words().map(|senses| senses[0].lemma).zip(0..)).expect("the lemmas are sorted");
    Ok(WordNetThesaurus {
        lemmas: lemmas.into_fst().into_inner(),
        sense_counts: words().map(|senses| senses.len() as u8).collect(),
        senses: all_senses.iter().map(|sense| intern_synset((sense.pos, sense.synset))).collect(),
        hypernyms,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thesaurus_returns_synonyms_and_hypernyms() {
        let are_synonyms = |lhs, rhs| get_senses(lhs).iter().any(|sense| get_senses(rhs).contains(sense));
        assert!(are_synonyms("car", "automobile") && are_synonyms("buy", "purchase") && !are_synonyms("car", "dog"));
        assert_eq!(get_senses("dog").len(), 8);
        assert!(get_senses("dog")[0].iter_hypernyms().any(|hypernym| hypernym == get_senses("animal")[0]));
        assert!(!get_senses("quickly")[0].is_noun() && get_senses("qqqzz").is_empty());
    }
}
