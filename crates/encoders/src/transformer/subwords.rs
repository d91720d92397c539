//! Subword tokenisation, aligned to the caller's tokens.

use std::ops::Range;

use tokenizers::{Encoding, Tokenizer};

use super::error::EncoderError;

/// Longer tokens, such as URLs, are truncated to this many bytes.
const MAX_TOKEN_BYTES: usize = 32;

/// One token of a text that the caller has already tokenised.
#[derive(Clone, Copy, Debug)]
pub struct InputWord<'a> {
    /// The token's text.
    pub text: &'a str,
    /// Whether it starts a sentence or follows white space.
    pub has_leading_space: bool,
}

/// A document's subwords, and their alignment to its tokens.
#[derive(Default)]
pub struct SubwordEncoding {
    /// The vocabulary index of each subword.
    pub ids: Vec<u32>,
    /// Each token's range in `ids`. It is empty for a token that the tokeniser drops.
    pub token_ranges: Vec<Range<usize>>,
}

pub(super) struct SubwordTokenizer {
    tokeniser: Tokenizer,
    /// The ids of the tokens that start and end a window.
    pub special_token_ids: [u32; 2],
}

impl SubwordTokenizer {
    /// Parses the tokeniser in the JSON `bytes`, and checks that all its ids are below `vocabulary_size`.
    pub(super) fn parse(bytes: &[u8], vocabulary_size: usize) -> Result<Self, String> {
        let format_error = |error| format!("tokenizer.json: {error}");
        let mut tokeniser = Tokenizer::from_bytes(bytes).map_err(format_error)?;
        tokeniser.with_padding(None).with_truncation(None).map_err(format_error)?;
        // Input that contains the string of a special token is tokenised as ordinary text.
        tokeniser.set_encode_special_tokens(true);
        let special_token_ids = tokeniser.encode("", true).map_err(format_error)?.get_ids().try_into().ok();
        let max_id = tokeniser.get_vocab(true).into_values().chain(special_token_ids.into_iter().flatten()).max();
        let special_token_ids =
            special_token_ids.filter(|_| max_id.is_some_and(|max_id: u32| (max_id as usize) < vocabulary_size));
        Ok(Self {
            special_token_ids: special_token_ids.ok_or_else(|| {
                format!(
                    "tokenizer.json: expected two special tokens per sequence and token ids below {vocabulary_size}"
                )
            })?,
            tokeniser,
        })
    }

    fn encode(&self, text: &str) -> Result<Encoding, EncoderError> {
        self.tokeniser.encode(text, false).map_err(|error| EncoderError::Tokeniser(error.to_string()))
    }

    pub(super) fn encode_word(&self, word: &str) -> Result<Vec<u32>, EncoderError> {
        Ok(self.encode(&format!(" {}", truncate_word(word)))?.get_ids().to_vec())
    }

    pub(super) fn append_sentence<'a>(
        &self,
        words: impl IntoIterator<Item = InputWord<'a>>,
        subwords: &mut SubwordEncoding,
    ) -> Result<(), EncoderError> {
        let (mut text, mut spans) = (String::new(), Vec::new());
        for word in words {
            text.extend(word.has_leading_space.then_some(' '));
            let start = text.len();
            text += truncate_word(word.text);
            spans.push(start..text.len());
        }
        let (encoding, first_subword) = (self.encode(&text)?, subwords.ids.len());
        let offsets = encoding.get_offsets();
        subwords.token_ranges.extend(spans.iter().map(|span| {
            let first = offsets.partition_point(|&(_, end)| end <= span.start);
            first_subword + first
                ..first_subword + first + offsets[first..].partition_point(|&(start, _)| start < span.end)
        }));
        subwords.ids.extend(encoding.get_ids());
        Ok(())
    }
}

fn truncate_word(word: &str) -> &str {
    &word[..word.floor_char_boundary(MAX_TOKEN_BYTES)]
}
