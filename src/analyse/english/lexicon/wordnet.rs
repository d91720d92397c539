//! Parsers for WordNet's database files.

use std::fs;
use std::path::Path;

use crate::document::Pos;
use crate::{Error, Result};

/// The numbers of the first lexicographer files of nouns and of verbs.
pub(super) const FIRST_NOUN_FILE: usize = 3;
pub(super) const FIRST_VERB_FILE: usize = 29;

pub(super) fn read_database_file(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(Error::io(path))
}

/// A line of `index.sense`.
pub(super) struct WordNetSense<'a> {
    pub lemma: &'a str,
    pub pos: Pos,
    pub file: usize,
    pub synset: &'a str,
    pub rank: u32,
    pub count: u32,
}

impl<'a> WordNetSense<'a> {
    /// Parses the senses in `text`. `path` is used in error messages.
    pub(super) fn parse_senses(text: &'a str, path: &Path) -> Result<Vec<Self>> {
        let parse = |(line, number)| {
            Self::parse(line).ok_or_else(|| {
                Error::input(
                    path.display(),
                    number,
                    "invalid line: expected a sense key, synset offset, sense number and tag count",
                )
            })
        };
        text.lines().zip(1..).map(parse).collect()
    }

    fn parse(line: &'a str) -> Option<Self> {
        let (lemma, rest) = line.split_once('%')?;
        let fields: Vec<&str> = rest.split([':', ' ']).collect();
        let [kind, file, _, _, _, synset, rank, count] = fields[..] else { return None };
        let pos =
            *[Pos::Noun, Pos::Verb, Pos::Adj, Pos::Adv, Pos::Adj].get(kind.parse::<usize>().ok()?.checked_sub(1)?)?;
        Some(Self {
            lemma,
            pos,
            file: file.parse().ok()?,
            synset,
            rank: rank.parse().ok()?,
            count: count.parse().ok()?,
        })
    }
}

/// A line of one of WordNet's data files.
pub(super) struct SynsetRecord<'a> {
    pub offset: &'a str,
    pub file: usize,
    pub words: Vec<&'a str>,
    /// Four fields per pointer: the relation, the target's offset, its part of speech, and the two word numbers.
    pub pointers: Vec<&'a str>,
}

impl<'a> SynsetRecord<'a> {
    /// Parses `line`. Returns `None` for the lines of the licence header.
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split(' ');
        let (offset, file) = (fields.next().filter(|offset| !offset.is_empty())?, fields.next()?.parse().ok()?);
        let count = usize::from_str_radix(fields.nth(1)?, 16).ok()?;
        let words = fields.by_ref().take(2 * count).step_by(2).collect();
        let count: usize = fields.next()?.parse().ok()?;
        Some(Self { offset, file, words, pointers: fields.take(4 * count).collect() })
    }

    pub(super) fn get_word(&self, number: &str) -> Option<&'a str> {
        let word = self.words.get(usize::from_str_radix(number, 16).ok()?.checked_sub(1)?)?;
        word.bytes().all(|byte| byte.is_ascii_lowercase()).then_some(word)
    }
}
