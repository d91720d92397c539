//! Extracts the parser's training sentences from a treebank.

use crate::corpus::{GoldWord, Record};
use crate::{Error, Result};

/// One annotated sentence.
pub(super) struct GoldSentence<'a> {
    pub forms: Vec<&'a str>,
    pub words: &'a [GoldWord],
    first_token: usize,
}

impl GoldSentence<'_> {
    /// Returns the index within the sentence of the head of `word`.
    pub(super) fn get_relative_head(&self, word: usize) -> usize {
        self.words[word].head as usize - self.first_token
    }
}

/// Returns the sentences of `records`, or an error if a record has no trees.
pub(super) fn collect_gold_sentences(records: &[Record]) -> Result<Vec<GoldSentence<'_>>> {
    let mut gold_sentences = Vec::new();
    for Record { source, gold, .. } in records {
        let make_error = || {
            Error::Data(format!(
                "document {} has no valid dependency trees, which training the parser requires",
                source.id
            ))
        };
        let (sentences, tokens) = source.sentences.as_ref().zip(source.tokens.as_ref()).ok_or_else(make_error)?;
        let mut first = 0;
        for sentence in sentences {
            let range = first..tokens.partition_point(|token| token.start < sentence.end);
            let words = gold.syntax.get(range.clone()).ok_or_else(make_error)?;
            if words.iter().any(|word| !range.contains(&(word.head as usize))) {
                return Err(make_error());
            }
            let forms = tokens[range.clone()].iter().map(|token| &source.text[token.range()]).collect();
            gold_sentences.push(GoldSentence { forms, words, first_token: first });
            first = range.end;
        }
    }
    Ok(gold_sentences)
}
