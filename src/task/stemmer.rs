//! Stemming algorithms and a cache of stems.

use std::borrow::Cow;
use std::ops::Index;
use std::str::FromStr;

use super::{Allowed, Setting};
use crate::document::{Language, Word, Words};

/// An algorithm that strips suffixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stemmer {
    /// Porter (1980), as published.
    Porter,
    /// The Snowball revision of Porter's algorithm.
    Porter2,
    /// The Snowball stemmer for Russian.
    Russian,
    /// The Snowball stemmer for another language.
    Snowball(frostem::Algorithm),
    /// No stemming.
    None,
}

impl Stemmer {
    /// The setting `stemmer`, with `porter` as its default for English.
    pub(crate) const SETTING: Setting = Setting {
        key: "stemmer",
        allowed: Allowed::Names(&["porter", "porter2"]),
        defaults: &["porter"],
        always_in_label: false,
    };

    /// Returns the default stemmer for `language`.
    pub(crate) fn from_language(language: Language) -> Self {
        language.get_profile().stemmers[0].parse().expect("a language profile names existing stemmers")
    }

    /// Returns the stem of the lowercase word `lower`, or `lower` if the stem is empty, as Porter's is for "s".
    pub(crate) fn stem(self, lower: &str) -> Cow<'_, str> {
        let stem = match self {
            Self::Porter => frostem::Stemmer::new(frostem::Algorithm::Porter).stem(lower),
            Self::Porter2 => rust_stemmers::Stemmer::create(rust_stemmers::Algorithm::English).stem(lower),
            Self::Russian => {
                let stemmer = rust_stemmers::Stemmer::create(rust_stemmers::Algorithm::Russian);
                stemmer.stem(&lower.replace('ё', "е")).into_owned().into()
            }
            Self::Snowball(algorithm) => frostem::Stemmer::new(algorithm).stem(lower),
            Self::None => lower.into(),
        };
        if stem.is_empty() { lower.into() } else { stem }
    }
}

impl FromStr for Stemmer {
    type Err = frostem::UnknownAlgorithm;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(match name {
            "porter" => Self::Porter,
            "porter2" => Self::Porter2,
            "russian" => Self::Russian,
            "none" => Self::None,
            _ => Self::Snowball(frostem::Algorithm::from_name(name)?),
        })
    }
}

/// An interning table of stems that is shared across documents. Indexing it with a stem id returns the stem's text.
#[derive(Clone, Debug)]
pub(crate) struct StemTable {
    stemmer: Stemmer,
    words: Words,
    word_stems: Vec<Word>,
    stems: Words,
}

impl StemTable {
    /// Creates an empty table.
    pub(crate) fn new(stemmer: Stemmer) -> Self {
        Self { stemmer, words: Words::default(), word_stems: Vec::new(), stems: Words::default() }
    }

    /// Returns the stem id of the lowercase word `lower`. Ids are assigned in order of first occurrence.
    pub(crate) fn get_stem(&mut self, lower: &str) -> Word {
        let index = self.words.intern(lower).index();
        if index == self.word_stems.len() {
            self.word_stems.push(self.stems.intern(&self.stemmer.stem(lower)));
        }
        self.word_stems[index]
    }

    /// Returns the id of `stem` without stemming it again.
    pub(crate) fn intern_stem(&mut self, stem: &str) -> Word {
        self.stems.intern(stem)
    }
}

impl Index<Word> for StemTable {
    type Output = str;

    fn index(&self, stem: Word) -> &str {
        &self.stems[stem]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::{Store, read_text};

    #[test]
    fn stem_matches_published_output_of_each_algorithm() {
        assert_eq!(["generalizations", "dying", "s"].map(|word| Stemmer::Porter.stem(word)), ["gener", "dy", "s"]);
        assert_eq!(["generalizations", "dying", "s"].map(|word| Stemmer::Porter2.stem(word)), ["general", "die", "s"]);
    }

    #[test]
    fn from_language_selects_snowball_stemmer_or_none() {
        let stem = |code: &str, word: &str| Stemmer::from_language(code.parse().unwrap()).stem(word).into_owned();
        assert_eq!([stem("fr", "chevaux"), stem("de", "häusern"), stem("sw", "cats")], ["cheval", "haus", "cats"]);
    }

    #[test]
    fn get_stem_returns_same_id_for_inflected_forms() {
        let mut stems = StemTable::new(Stemmer::Porter);
        let [connected, ponies, connections] = ["connected", "ponies", "connections"].map(|word| stems.get_stem(word));
        assert_eq!(connected, connections);
        assert_eq!(stems.get_stem("ponies"), ponies);
        assert_eq!([&stems[connected], &stems[ponies]], ["connect", "poni"]);
    }

    #[test]
    #[ignore = "needs ABLATE_MIRROR"]
    fn porter_stemmer_matches_reference_vocabulary() {
        let directory = Store::from_mirror_env().get_dataset_directory("porter_test").unwrap();
        let [words, stems] = ["porter_vocabulary.txt", "porter_original_output.txt"]
            .map(|file| read_text(&directory.join("porter_test").join(file)).unwrap());
        let pairs: Vec<(&str, &str)> = words.lines().zip(stems.lines()).collect();
        assert_eq!(pairs.len(), 23_531);
        let differing: Vec<_> = pairs.into_iter().filter(|(word, stem)| Stemmer::Porter.stem(word) != *stem).collect();
        assert_eq!(differing, [("s", "")]);
    }
}
