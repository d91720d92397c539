//! JUMAN's dictionary in MeCab's binary format. The files (140 MB) are memory-mapped, so opening them reads little
//! data.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memmap2::Mmap;

use crate::{Error, Result};

const DICTIONARY_ENV_VAR: &str = "ABLATE_JUMANDIC";
const DEFAULT_DICTIONARY_PATHS: [&str; 4] = [
    "/var/lib/mecab/dic/juman-utf8",
    "/usr/lib64/mecab/dic/jumandic",
    "/usr/local/lib/mecab/dic/jumandic",
    "/opt/homebrew/lib/mecab/dic/jumandic",
];
const HEADER_BYTES: usize = 72;
const MAGIC: usize = 0xef71_8f77;
/// The size of a class name in `char.bin`, and the number of code points that have a class.
const CLASS_NAME_BYTES: usize = 32;
const CHARACTER_COUNT: usize = 0xffff;

/// The word entries, the connection cost matrix, and the rules for unknown words.
pub(crate) struct JumanDictionary {
    words: DoubleArrayTrie,
    unknown: DoubleArrayTrie,
    matrix: Mmap,
    characters: Mmap,
}

/// One reading of a string.
#[derive(Clone, Copy)]
pub(super) struct JumanEntry<'a> {
    pub left_id: u16,
    pub right_id: u16,
    pub cost: i16,
    /// The file contents from the start of the entry's NUL-terminated fields.
    fields: &'a [u8],
}

/// The character class, which determines how unknown words are formed.
#[derive(Clone, Copy)]
pub(super) struct CharacterClass(usize);

/// A double-array trie over entries.
struct DoubleArrayTrie {
    bytes: Mmap,
    entries_offset: usize,
    fields_offset: usize,
}

/// Reads the `N`-byte little-endian integer at `byte_offset`. Returns 0 if it is out of bounds, so a corrupt file
/// cannot cause a panic.
#[inline]
fn read_le_uint<const N: usize>(bytes: &[u8], byte_offset: usize) -> usize {
    let mut padded = [0; 4];
    if let Some(chunk) = bytes.get(byte_offset..).and_then(<[u8]>::first_chunk::<N>) {
        padded[..N].copy_from_slice(chunk);
    }
    u32::from_le_bytes(padded) as usize
}

fn map_file(path: &Path) -> Result<Mmap, String> {
    // SAFETY: the files are only read, and a package manager replaces them rather than writing into them.
    File::open(path)
        .and_then(|file| unsafe { Mmap::map(&file) })
        .map_err(|error| format!("{}: {error}", path.display()))
}

impl JumanDictionary {
    /// Loads the dictionary once, from the directory in `ABLATE_JUMANDIC` or else from `DEFAULT_DICTIONARY_PATHS`.
    pub(crate) fn load_installed() -> Result<&'static Self> {
        static INSTALLED: OnceLock<Result<JumanDictionary, String>> = OnceLock::new();
        let open = || {
            let configured = std::env::var_os(DICTIONARY_ENV_VAR).filter(|name| !name.is_empty()).map(PathBuf::from);
            let find_default =
                || DEFAULT_DICTIONARY_PATHS.iter().map(PathBuf::from).find(|directory| directory.is_dir());
            Self::open(&configured.or_else(find_default).ok_or("it is not installed")?)
        };
        INSTALLED.get_or_init(open).as_ref().map_err(|reason| Error::Model {
            name: "jumandic".to_owned(),
            message: format!(
                "Japanese requires MeCab's JUMAN dictionary, but {reason}. Run `sudo apt install mecab-jumandic-utf8` \
                 (or `brew install mecab-jumandic`), or set {DICTIONARY_ENV_VAR} to the directory that contains sys.dic"
            ),
        })
    }

    fn open(directory: &Path) -> Result<Self, String> {
        let [words, unknown] = ["sys.dic", "unk.dic"].map(|name| DoubleArrayTrie::open(&directory.join(name)));
        let [matrix, characters] = ["matrix.bin", "char.bin"].map(|name| map_file(&directory.join(name)));
        let dictionary = Self { words: words?, unknown: unknown?, matrix: matrix?, characters: characters? };
        let Self { matrix, characters, .. } = &dictionary;
        let has_expected_sizes = matrix.len() == 4 + 2 * read_le_uint::<2>(matrix, 0) * read_le_uint::<2>(matrix, 2)
            && characters.len() == 4 + CLASS_NAME_BYTES * read_le_uint::<4>(characters, 0) + 4 * CHARACTER_COUNT;
        let is_juman = dictionary.find_entries("あの").any(|entry| entry.decode_fields().starts_with("指示詞,"));
        (has_expected_sizes && is_juman)
            .then_some(dictionary)
            .ok_or_else(|| format!("{} is corrupt or is not the UTF-8 JUMAN dictionary", directory.display()))
    }

    /// Returns a hash of the dictionary's four files.
    pub(crate) fn compute_digest(&self) -> u64 {
        let files = [&self.words.bytes, &self.unknown.bytes, &self.matrix, &self.characters];
        files.into_iter().fold(0, |digest, bytes| xxhash_rust::xxh3::xxh3_64_with_seed(bytes, digest))
    }

    /// Calls `visit` with the byte length and the entry of each word that is a prefix of `text`.
    pub(super) fn for_each_prefix_entry<'a>(&'a self, text: &str, mut visit: impl FnMut(usize, JumanEntry<'a>)) {
        self.words.for_each_prefix(text.as_bytes(), |length, value| {
            self.words.decode_entries(value).for_each(|entry| visit(length, entry));
        });
    }

    /// Returns the entries of `word`.
    pub(super) fn find_entries(&self, word: &str) -> impl Iterator<Item = JumanEntry<'_>> {
        self.words.find_exact(word.as_bytes())
    }

    /// Returns the entries for an unknown word that starts with a character of `class`.
    pub(super) fn get_unknown_word_entries(&self, class: CharacterClass) -> impl Iterator<Item = JumanEntry<'_>> {
        let name = self.characters.get(4 + CLASS_NAME_BYTES * (class.0 >> 18 & 0xff)..).unwrap_or_default();
        self.unknown.find_exact(truncate_at_nul(name))
    }

    /// Returns the cost of a word with `left_id` following a word with `right_id`.
    #[inline]
    pub(super) fn get_connection_cost(&self, right_id: u16, left_id: u16) -> i16 {
        let cell = usize::from(right_id) + read_le_uint::<2>(&self.matrix, 0) * usize::from(left_id);
        read_le_uint::<2>(&self.matrix, 4 + 2 * cell) as i16
    }

    pub(super) fn get_character_class(&self, character: char) -> CharacterClass {
        // The table covers only the Basic Multilingual Plane. Other planes contain rare kanji and symbols.
        let code = match character as usize {
            code @ ..CHARACTER_COUNT => code,
            0x2_0000..0x4_0000 => '字' as usize,
            _ => 0,
        };
        CharacterClass(read_le_uint::<4>(&self.characters, self.characters.len() - 4 * (CHARACTER_COUNT - code)))
    }
}

fn truncate_at_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

impl<'a> JumanEntry<'a> {
    /// Returns the comma-separated part of speech, subclass, conjugation, form, dictionary form, reading and notes.
    pub(super) fn decode_fields(self) -> &'a str {
        str::from_utf8(truncate_at_nul(self.fields)).unwrap_or_default()
    }
}

impl CharacterClass {
    pub(super) fn is_compatible_with(self, other: Self) -> bool {
        self.0 & other.0 & 0x3_ffff != 0
    }

    /// Returns the length in characters up to which every run of this class is a candidate word.
    pub(super) fn get_max_word_length(self) -> usize {
        self.0 >> 26 & 0xf
    }

    /// Returns whether a maximal run of this class is a candidate word.
    pub(super) fn allows_grouping(self) -> bool {
        self.0 >> 30 & 1 == 1
    }

    /// Returns whether unknown words are candidates even if a dictionary word matches.
    pub(super) fn always_adds_unknown_words(self) -> bool {
        self.0 >> 31 == 1
    }
}

impl DoubleArrayTrie {
    fn open(path: &Path) -> Result<Self, String> {
        let bytes = map_file(path)?;
        let [magic, trie, entries, fields] = [0, 6, 7, 8].map(|field| read_le_uint::<4>(&bytes, 4 * field));
        if magic ^ MAGIC != bytes.len() || HEADER_BYTES + trie + entries + fields != bytes.len() {
            return Err(format!("{} is corrupt: the file size does not match the header", path.display()));
        }
        Ok(Self { bytes, entries_offset: HEADER_BYTES + trie, fields_offset: HEADER_BYTES + trie + entries })
    }

    fn for_each_prefix(&self, key: &[u8], mut visit: impl FnMut(usize, usize)) {
        let trie = &self.bytes[HEADER_BYTES..self.entries_offset];
        let child = |base: usize, label: usize| {
            let byte_offset = 8 * (base + label);
            (read_le_uint::<4>(trie, byte_offset + 4) == base).then(|| read_le_uint::<4>(trie, byte_offset))
        };
        let mut base = read_le_uint::<4>(trie, 0);
        for (index, &byte) in key.iter().enumerate() {
            let Some(next) = child(base, usize::from(byte) + 1) else { return };
            base = next;
            if let Some(leaf) = child(base, 0).filter(|&leaf| (leaf as i32) < 0) {
                visit(index + 1, !(leaf as u32) as usize);
            }
        }
    }

    fn find_exact<'a>(&'a self, key: &[u8]) -> impl Iterator<Item = JumanEntry<'a>> + use<'a> {
        let mut exact_value = 0;
        self.for_each_prefix(key, |length, value| exact_value = if length == key.len() { value } else { 0 });
        self.decode_entries(exact_value)
    }

    /// Decodes the entries of a trie `value`: the low eight bits are their count, and the rest is the first index.
    fn decode_entries(&self, value: usize) -> impl Iterator<Item = JumanEntry<'_>> {
        (value >> 8..(value >> 8) + (value & 0xff)).map(|index| {
            let byte_offset = self.entries_offset + 16 * index;
            let read_u16 = |offset| read_le_uint::<2>(&self.bytes, byte_offset + offset) as u16;
            let fields = self
                .bytes
                .get(self.fields_offset + read_le_uint::<4>(&self.bytes, byte_offset + 8)..)
                .unwrap_or_default();
            JumanEntry { left_id: read_u16(0), right_id: read_u16(2), cost: read_u16(6) as i16, fields }
        })
    }
}
