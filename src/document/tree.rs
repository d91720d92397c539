//! Traversal of the dependency trees of a document.

use std::ops::Range;

use super::{Document, Pos, Relation, Span};

/// The dependents of all tokens, in compressed sparse row format.
#[derive(Clone, Debug, Default)]
pub(super) struct DependentIndex {
    offsets: Vec<u32>,
    tokens: Vec<u32>,
}

impl Document {
    /// Builds the index that [`Document::dependents`] reads. The heads of the tokens must form trees.
    pub(crate) fn build_dependent_index(&mut self) {
        let arcs = || (0..self.tokens.len()).filter_map(|token| Some((self.head(token)?, token)));
        let mut starts = vec![0; self.tokens.len() + 2];
        arcs().for_each(|(head, _)| starts[head + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut tokens = vec![0; self.tokens.len()];
        for (head, token) in arcs() {
            tokens[starts[head + 1] as usize] = token as u32;
            starts[head + 1] += 1;
        }
        self.dependents = DependentIndex { offsets: starts, tokens };
    }

    /// Returns the index of the head of `token`, or `None` for a root.
    pub fn head(&self, token: usize) -> Option<usize> {
        Some(self.tokens[token].head as usize).filter(|&head| head != token)
    }

    /// Iterates over the ancestors of `token`, from its head to the root.
    pub fn ancestors(&self, token: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(self.head(token), |&token| self.head(token))
    }

    /// Iterates over the dependents of `token`, in text order.
    pub fn dependents(&self, token: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let DependentIndex { offsets: starts, tokens } = &self.dependents;
        let range = starts.get(token..token + 2).map_or(0..0, |bounds| bounds[0] as usize..bounds[1] as usize);
        tokens[range].iter().map(|&token| token as usize)
    }

    /// Returns the first dependent of `token` that has `relation`.
    pub fn dependent(&self, token: usize, relation: Relation) -> Option<usize> {
        self.dependents(token).find(|&dependent| self.tokens[dependent].relation == relation)
    }

    /// Returns the token range from the leftmost to the rightmost descendant of `token`.
    pub fn subtree(&self, token: usize) -> Range<usize> {
        let (mut first, mut last) = (token, token);
        while let Some(leftmost) = self.dependents(first).next().filter(|&leftmost| leftmost < first) {
            first = leftmost;
        }
        while let Some(rightmost) = self.dependents(last).next_back().filter(|&rightmost| rightmost > last) {
            last = rightmost;
        }
        first..last + 1
    }

    /// Returns the head of `span`: the token nearest to the root among those whose head is outside `span`. Without
    /// trees, returns the first token.
    pub fn head_of(&self, span: Span) -> Option<usize> {
        let tokens = self.tokens_in(span);
        let candidates = tokens.clone().filter(|&token| self.head(token).is_none_or(|head| !tokens.contains(&head)));
        candidates.min_by_key(|&token| (self.tokens[token].pos == Pos::Punct, self.ancestors(token).count()))
    }
}
