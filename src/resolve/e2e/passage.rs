//! Consecutive sentences that are encoded together, with span enumeration and pruning.

use std::ops::Range;

use ndarray::Array2;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::document::{Document, Span};
use crate::learn::encoder::{Encoder, convert_encoder_error};
use crate::learn::neural::SequenceBatch;

/// The maximum number of words in a span.
pub(crate) const MAX_SPAN_WORDS: usize = 10;
/// The maximum number of words in a passage, which bounds memory use.
const MAX_PASSAGE_WORDS: usize = 1500;
/// A longer sentence is split into segments of this length.
const MAX_SENTENCE_WORDS: usize = 250;

pub(super) struct Passage<'a> {
    /// The passage's token range in the document. All other token indices are relative to its start.
    pub tokens: Range<usize>,
    /// The distinct word forms, their frozen embeddings, and each token's index among them.
    pub forms: Vec<&'a str>,
    pub vectors: Array2<f32>,
    pub form_indices: Vec<usize>,
    /// The batch layout of the sentences, and each token's row in it.
    pub batch: SequenceBatch,
    pub row_indices: Vec<usize>,
    /// Every span within a sentence, by start and then by end.
    pub spans: Vec<Range<usize>>,
}

impl<'a> Passage<'a> {
    /// Returns a lazy iterator over the passages of `document`.
    pub(super) fn split_document(document: &'a Document, encoder: &Encoder) -> impl Iterator<Item = Result<Self>> {
        let mut runs: Vec<Vec<Range<usize>>> = Vec::new();
        for sentence in &document.sentences {
            for start in sentence.tokens.clone().step_by(MAX_SENTENCE_WORDS) {
                let part = start..sentence.tokens.end.min(start + MAX_SENTENCE_WORDS);
                match runs.last_mut().filter(|run| part.end - run[0].start <= MAX_PASSAGE_WORDS) {
                    Some(run) => run.push(part),
                    None => runs.push(vec![part]),
                }
            }
        }
        runs.into_iter().map(move |run| Self::new(document, run, encoder))
    }

    fn new(document: &'a Document, mut sentences: Vec<Range<usize>>, encoder: &Encoder) -> Result<Self> {
        let tokens = sentences[0].start..sentences[sentences.len() - 1].end;
        sentences
            .iter_mut()
            .for_each(|sentence| *sentence = sentence.start - tokens.start..sentence.end - tokens.start);
        let enumerate_spans = |sentence: &Range<usize>| {
            let last = sentence.end;
            sentence
                .clone()
                .flat_map(move |start| (start + 1..=last.min(start + MAX_SPAN_WORDS)).map(move |end| start..end))
        };
        let spans = sentences.iter().flat_map(enumerate_spans).collect();
        let (mut forms, mut index_by_form) = (Vec::new(), FxHashMap::default());
        let index = |token| {
            *index_by_form.entry(document.form(token)).or_insert_with_key(|&form| (forms.push(form), forms.len() - 1).1)
        };
        let form_indices = tokens.clone().map(index).collect();
        let mut vectors = Array2::zeros((forms.len(), encoder.hidden_size()));
        for (form, mut row) in forms.iter().zip(vectors.rows_mut()) {
            // The scaling gives each dimension about the same variance as a character filter's output.
            row.assign(
                &(encoder.embed_word(form).map_err(convert_encoder_error)?
                    * (encoder.hidden_size() as f32 / 2.0).sqrt()),
            );
        }
        sentences.sort_by_key(|sentence| std::cmp::Reverse(sentence.len()));
        let batch = SequenceBatch::new(&sentences.iter().map(Range::len).collect::<Vec<_>>());
        let mut row_indices = vec![0; tokens.len()];
        for (index, sentence) in sentences.into_iter().enumerate() {
            sentence
                .enumerate()
                .for_each(|(position, token)| row_indices[token] = batch.get_row_index(index, position));
        }
        Ok(Self { tokens, forms, vectors, form_indices, batch, row_indices, spans })
    }

    /// Returns the index of `span` in `self.spans`, if it is present.
    pub(super) fn find_span_index(&self, span: &Range<usize>) -> Option<usize> {
        self.spans.binary_search_by_key(&(span.start, span.end), |span| (span.start, span.end)).ok()
    }

    pub(super) fn to_text_span(&self, document: &Document, span: &Range<usize>) -> Span {
        document.span_of(self.tokens.start + span.start..self.tokens.start + span.end)
    }

    /// Returns the `spans_per_word` spans per word with the highest `scores`, in text order. A span that crosses a kept
    /// span with a higher score is skipped.
    pub(super) fn prune_spans(&self, scores: &[f32], spans_per_word: f32) -> Vec<Range<usize>> {
        let mut best: Vec<usize> = (0..scores.len()).collect();
        best.sort_by(|&lhs, &rhs| scores[rhs].total_cmp(&scores[lhs]));
        // For each boundary between words, the farthest end of a kept span that starts there, and the reverse.
        let mut extents: Vec<[usize; 2]> = (0..=self.tokens.len()).map(|boundary| [boundary; 2]).collect();
        best.retain(|&index| {
            let Range { start, end } = self.spans[index];
            let crosses = extents[start + 1..end].iter().any(|&[first, last]| first < start || last > end);
            if !crosses {
                (extents[start][1], extents[end][0]) = (extents[start][1].max(end), extents[end][0].min(start));
            }
            !crosses
        });
        // The minimum of 4 spans allows a chain in a very short text.
        best.truncate(((self.tokens.len() as f32 * spans_per_word) as usize).max(4));
        best.sort_unstable();
        best.into_iter().map(|index| self.spans[index].clone()).collect()
    }
}
