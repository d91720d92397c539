//! Synonym and hyponym relations between words.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::analyse::japanese::normalise_word;
use crate::corpus::read_text;
use crate::document::{Document, NounPhrase, Relation};
use crate::learn::hashing::{hash_feature, hash_string};
use crate::{Error, Result};

/// The minimum frequency of a word that is indexed as an anaphor's noun.
const MIN_NOUN_FREQUENCY: u32 = 5;
/// Head nouns that are skipped in definitions: "X is a kind of Y" defines X by Y.
const EMPTY_HEADS: [&str; 8] = ["一種", "種", "こと", "つ", "ひとつ", "総称", "名称", "事"];

/// The hashes of related word pairs, in ascending order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct JapaneseThesaurus(Vec<u32>);

/// The relation of a word to an anaphor's noun.
#[derive(Clone, Copy)]
pub(super) enum ThesaurusRelation {
    Synonym,
    Hyponym,
}

fn hash_pair(word: &str, relation: ThesaurusRelation, noun: &str) -> u32 {
    (hash_feature(relation as u64, [hash_string(word), hash_string(noun)]) >> 36) as u32
}

impl JapaneseThesaurus {
    pub(super) fn from_documents(
        documents: &[Document],
        synonyms: &[Vec<String>],
        frequency: impl Fn(&str) -> u32,
    ) -> Self {
        let definitions = documents.iter().filter_map(extract_definition);
        let mut keys: Vec<u32> =
            definitions.map(|(term, hypernym)| hash_pair(&term, ThesaurusRelation::Hyponym, hypernym)).collect();
        for group in synonyms {
            let seen: Vec<&String> = group.iter().filter(|word| frequency(word) > 0).collect();
            for noun in seen.iter().filter(|noun| frequency(noun) >= MIN_NOUN_FREQUENCY) {
                keys.extend(
                    seen.iter()
                        .filter(|word| *word != noun)
                        .map(|word| hash_pair(word, ThesaurusRelation::Synonym, noun)),
                );
            }
        }
        let mut thesaurus = Self::default();
        thesaurus.add_keys(keys);
        thesaurus
    }

    /// Adds the entries in `text`, the contents of the file at `path`. Each line is `word = word = ...` for synonyms,
    /// or `word < word` for a hyponym and its hypernym.
    pub(super) fn add_user_entries(&mut self, path: &str, text: &str) -> Result<()> {
        let mut keys = Vec::new();
        for (line, line_number) in text.lines().map(normalise_word).zip(1..) {
            let words: Vec<&str> = line.split(['=', '<']).map(str::trim).collect();
            match (&words[..], line.contains('<')) {
                ([""], _) => {}
                ([first, ..], _) if first.starts_with('#') => {}
                ([word, noun], true) if !words.contains(&"") => {
                    keys.push(hash_pair(word, ThesaurusRelation::Hyponym, noun))
                }
                ([_, _, ..], false) if !words.contains(&"") => {
                    keys.extend(
                        words.iter().flat_map(|word| {
                            words.iter().map(|noun| hash_pair(word, ThesaurusRelation::Synonym, noun))
                        }),
                    );
                }
                _ => {
                    return Err(Error::input(
                        path,
                        line_number,
                        format!(
                            "expected `word = synonym` or `word < hypernym`, found `{}`",
                            line.trim().chars().take(80).collect::<String>()
                        ),
                    ));
                }
            }
        }
        self.add_keys(keys);
        Ok(())
    }

    fn add_keys(&mut self, keys: Vec<u32>) {
        self.0.extend(keys);
        self.0.sort_unstable();
        self.0.dedup();
    }

    pub(super) fn has_relation(&self, word: &str, relation: ThesaurusRelation, noun: &str) -> bool {
        self.0.binary_search(&hash_pair(word, relation, noun)).is_ok()
    }
}

/// Returns the term that `document` starts with, and the hypernym by which the first sentence defines it.
fn extract_definition(document: &Document) -> Option<(String, &str)> {
    let term = document.phrases.first().filter(|phrase| phrase.tokens.start == 0)?;
    // "X to wa ..." or "X (its reading) wa ..."
    document
        .dependents(term.head)
        .find(|&token| document.lower(token) == "と" || document.tokens[token].relation == Relation::Appos)?;
    let root = document.head(term.head).filter(|_| document.tokens[term.head].relation == Relation::Nsubj)?;
    let is_noun = |head: &usize| document.phrases.iter().any(|phrase: &NounPhrase| phrase.head == *head);
    let possessor = || document.dependent(root, Relation::Nmod);
    let hypernym =
        if EMPTY_HEADS.contains(&document.lemma(root)) { possessor() } else { Some(root) }.filter(is_noun)?;
    Some((normalise_word(document.slice(document.span_of(term.base.clone()))), document.lemma(hypernym)))
}

/// Reads the synonym groups of Sudachi's `synonyms.txt` at `path`, without the words that are marked as deleted.
pub(crate) fn read_sudachi_synonyms(path: &Path) -> Result<Vec<Vec<String>>> {
    let text = read_text(path)?;
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let word = |row: &Vec<&str>| row.get(8).filter(|_| row[2] != "2").map(|word| normalise_word(word));
    Ok(rows
        .chunk_by(|first, second| first[0] == second[0])
        .map(|group| group.iter().filter_map(word).collect())
        .collect())
}
