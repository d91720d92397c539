//! Minimum-cost segmentation of a sentence into dictionary words (Kudo, Yamamoto and Matsumoto 2004).

use super::dictionary::{JumanDictionary, JumanEntry};
use crate::document::Span;

/// The maximum number of characters in an unknown word.
const MAX_UNKNOWN_WORD_CHARS: usize = 64;
const NO_NODE: usize = usize::MAX;

/// A candidate word, with the cost and predecessor of the best path to it.
struct LatticeNode<'a> {
    span: Span,
    entry: JumanEntry<'a>,
    cost: i64,
    previous: usize,
    /// The index of the next node that ends at the same offset.
    sibling: usize,
}

/// The lattice of candidate words. It is reused across sentences to avoid allocation.
pub(super) struct Lattice<'a> {
    dictionary: &'a JumanDictionary,
    nodes: Vec<LatticeNode<'a>>,
}

impl<'a> Lattice<'a> {
    pub(super) fn new(dictionary: &'a JumanDictionary) -> Self {
        Self { dictionary, nodes: Vec::new() }
    }

    /// Segments the span `sentence` of `text` into words. White space is excluded from all words.
    pub(super) fn segment_words(&mut self, text: &str, sentence: Span) -> Vec<(Span, JumanEntry<'a>)> {
        let (offset, text) = (sentence.start as usize, text[sentence.range()].trim_end());
        self.nodes.clear();
        let mut last_node_by_end = vec![NO_NODE; text.len() + 1];
        let mut words = Vec::new();
        for (position, _) in text.char_indices() {
            if position > 0 && last_node_by_end[position] == NO_NODE {
                continue;
            }
            let rest = text[position..].trim_start();
            let start = text.len() - rest.len();
            self.collect_candidate_words(rest, &mut words);
            for (length, entry) in words.drain(..) {
                let (span, end) = (Span::new(offset + start, offset + start + length), start + length);
                last_node_by_end[end] = self.add_node(span, entry, last_node_by_end[position], last_node_by_end[end]);
            }
        }
        self.backtrack_best_path(last_node_by_end[text.len()])
    }

    /// Selects the entry of each of the predefined `tokens` on the minimum-cost path.
    pub(super) fn disambiguate_tokens(&mut self, text: &str, tokens: &[Span]) -> Vec<(Span, JumanEntry<'a>)> {
        self.nodes.clear();
        let (dictionary, mut last) = (self.dictionary, NO_NODE);
        for &span in tokens {
            let word = &text[span.range()];
            let mut entries: Vec<JumanEntry> = dictionary.find_entries(word).collect();
            if entries.is_empty() {
                entries.extend(
                    dictionary.get_unknown_word_entries(
                        dictionary.get_character_class(word.chars().next().unwrap_or_default()),
                    ),
                );
            }
            let previous = last;
            last = entries.into_iter().fold(NO_NODE, |sibling, entry| self.add_node(span, entry, previous, sibling));
        }
        self.backtrack_best_path(last)
    }

    /// Appends to `words` the byte length and entry of each known or unknown word that is a prefix of `rest`.
    fn collect_candidate_words(&self, rest: &str, words: &mut Vec<(usize, JumanEntry<'a>)>) {
        let dictionary = self.dictionary;
        dictionary.for_each_prefix_entry(rest, |length, entry| {
            words.extend(rest.is_char_boundary(length).then_some((length, entry)))
        });
        let class = dictionary.get_character_class(rest.chars().next().unwrap_or_default());
        if !words.is_empty() && !class.always_adds_unknown_words() {
            return;
        }
        let run = rest.char_indices().take(if class.allows_grouping() {
            MAX_UNKNOWN_WORD_CHARS
        } else {
            class.get_max_word_length().max(1)
        });
        let run = run.take_while(|&(position, character)| {
            position == 0
                || (class.is_compatible_with(dictionary.get_character_class(character)) && !character.is_whitespace())
        });
        let mut ends = run.map(|(position, character)| position + character.len_utf8()).enumerate().peekable();
        while let Some((index, end)) = ends.next() {
            if index < class.get_max_word_length() || ends.peek().is_none() {
                words.extend(dictionary.get_unknown_word_entries(class).map(|entry| (end, entry)));
            }
        }
    }

    fn add_node(&mut self, span: Span, entry: JumanEntry<'a>, previous: usize, sibling: usize) -> usize {
        let (cost, previous) = self.find_best_predecessor(previous, entry.left_id);
        self.nodes.push(LatticeNode { span, entry, cost: cost + i64::from(entry.cost), previous, sibling });
        self.nodes.len() - 1
    }

    /// Returns the cost and index of the best predecessor for `left_id` among `node` and its siblings. Id 0 is the
    /// sentence boundary.
    fn find_best_predecessor(&self, mut node: usize, left_id: u16) -> (i64, usize) {
        if node == NO_NODE {
            return (self.dictionary.get_connection_cost(0, left_id).into(), NO_NODE);
        }
        let mut best = (i64::MAX, NO_NODE);
        while let Some(LatticeNode { entry, cost, sibling, .. }) = self.nodes.get(node) {
            best = best.min((cost + i64::from(self.dictionary.get_connection_cost(entry.right_id, left_id)), node));
            node = *sibling;
        }
        best
    }

    fn backtrack_best_path(&self, last: usize) -> Vec<(Span, JumanEntry<'a>)> {
        let nodes = std::iter::successors(self.nodes.get(self.find_best_predecessor(last, 0).1), |node| {
            self.nodes.get(node.previous)
        });
        let mut path: Vec<_> = nodes.map(|node| (node.span, node.entry)).collect();
        path.reverse();
        path
    }
}
