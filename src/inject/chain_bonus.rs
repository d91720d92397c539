//! The score that a chain adds to the sentences that mention it.

use std::ops::Range;

use super::antecedents::iter_mention_tokens;
use crate::document::{Document, Mention};

/// One chain's sentences, and the mentions whose best score they gain.
#[derive(Clone, Debug)]
pub(super) struct ChainBonus {
    sentences: Vec<usize>,
    mentions: Vec<Range<usize>>,
}

impl ChainBonus {
    pub(super) fn from_chain(document: &Document, chain: &[Mention]) -> Self {
        let mentions: Vec<_> = iter_mention_tokens(document, chain).collect();
        let mut sentences: Vec<_> =
            mentions.iter().map(|tokens| document.tokens[tokens.start].sentence as usize).collect();
        sentences.dedup();
        Self { sentences, mentions }
    }

    /// Keeps only the mention with the most tokens; the first wins a tie.
    pub(super) fn keep_longest_mention(self) -> Self {
        let longest = self.mentions.into_iter().rev().max_by_key(ExactSizeIterator::len);
        Self { mentions: longest.into_iter().collect(), ..self }
    }

    /// Adds the bonus to the first sentence once for each later sentence, and to no other.
    pub(super) fn move_to_first_sentence(self) -> Self {
        let sentences = self.sentences.iter().skip(1).map(|_| self.sentences[0]).collect();
        Self { sentences, ..self }
    }

    pub(super) fn add_to_scores(&self, scores: &mut [f64], score: impl Fn(Range<usize>) -> f64) {
        let bonus = self.mentions.iter().cloned().map(score).fold(0.0, f64::max);
        self.sentences.iter().for_each(|&sentence| scores[sentence] += bonus);
    }
}
