//! Interned words.

use std::ops::Index;

use string_interner::backend::StringBackend;
use string_interner::symbol::SymbolU32;
use string_interner::{StringInterner, Symbol};

/// Whether `character` is white space or an invisible character that tokenisers leave between tokens.
pub(crate) fn is_token_separator(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || matches!(character, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
}

/// A string in one [`Words`] table. Words of different tables cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(SymbolU32);

impl Word {
    /// Returns the index in the table. It is less than [`Words::len`], so it can index an array of per-word values.
    pub fn index(self) -> usize {
        self.0.to_usize()
    }
}

/// Distinct strings, numbered in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Words(StringInterner<StringBackend>);

impl Words {
    /// Creates an empty table with space for `capacity` words.
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(StringInterner::with_capacity(capacity))
    }

    /// Returns the word for `string`, and inserts it if it is absent.
    pub fn intern(&mut self, string: &str) -> Word {
        Word(self.0.get_or_intern(string))
    }

    /// Returns the word for `string`, or `None` if it is absent.
    pub fn get(&self, string: &str) -> Option<Word> {
        self.0.get(string).map(Word)
    }

    /// Returns the number of words.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns whether the table is empty.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Iterates over the words and their strings, in index order.
    pub fn iter(&self) -> impl Iterator<Item = (Word, &str)> {
        self.0.iter().map(|(symbol, string)| (Word(symbol), string))
    }
}

impl Index<Word> for Words {
    type Output = str;

    fn index(&self, word: Word) -> &str {
        self.0.resolve(word.0).expect("the word belongs to this table")
    }
}
