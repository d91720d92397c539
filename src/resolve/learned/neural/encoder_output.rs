//! A frozen encoder's output for consecutive mentions: their vectors, and their attention to their candidates.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::super::candidates::CandidateIndex;
use super::super::markable::{Markable, Markables, MentionClass};
use crate::learn::Model;
use crate::learn::encoder::{Encoder, SubwordEncoding, split_document};
use crate::learn::neural::{apply_tanh_quantised, to_byte};
use crate::{Error, Result};

/// The maximum number of subwords that are encoded at once.
const MAX_WINDOW_SUBWORDS: usize = 382;
/// The minimum number of context subwords before and after a mention, except at the document's boundaries.
const MIN_CONTEXT_SUBWORDS: [usize; 2] = [64, 14];
/// The maximum number of a mention's subwords over which attention is summed.
const MAX_MENTION_SUBWORDS: usize = 12;

/// Each encoder layer's quantised output for consecutive mentions.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct EncoderOutput {
    /// The (anaphor, candidate) index pairs, in ascending order.
    pub pairs: Vec<[u32; 2]>,
    /// For each layer, the vector of each mention's head word.
    pub vectors: Vec<Vec<u8>>,
    /// For each layer, pair and head, the square roots of the attention to and from the candidate.
    pub attention: Vec<Vec<u8>>,
}

impl Model for EncoderOutput {
    const KIND: &'static str = "reading";
}

impl EncoderOutput {
    pub(super) fn append(&mut self, next: Self) {
        self.pairs.extend(next.pairs);
        for (layers, next) in [(&mut self.vectors, next.vectors), (&mut self.attention, next.attention)] {
            layers.resize(next.len(), Vec::new());
            layers.iter_mut().zip(next).for_each(|(layers, next)| layers.extend(next));
        }
    }
}

/// The assignment of a document's mentions to overlapping encoder windows.
pub(super) struct EncodingPlan<'a> {
    encoder: &'a Encoder,
    subwords: SubwordEncoding,
    /// The subword range of each mention's head word, or of the whole name.
    subword_ranges: Vec<Range<usize>>,
    pairs: Vec<[u32; 2]>,
    /// The mention range and the subword range of each window.
    windows: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> EncodingPlan<'a> {
    pub(super) fn new(encoder: &'a Encoder, markables: &Markables) -> Result<Self> {
        if encoder.max_window_length() < MAX_WINDOW_SUBWORDS {
            return Err(Error::Data(format!(
                "the encoder's maximum input length must be at least {MAX_WINDOW_SUBWORDS} subwords, found {}",
                encoder.max_window_length()
            )));
        }
        let subwords = split_document(encoder, markables.document)?;
        let subword_range = |Markable { phrase, class, .. }: &Markable| {
            let last = if *class == MentionClass::Name {
                phrase.base.end.saturating_sub(1).max(phrase.head)
            } else {
                phrase.head
            };
            let start = subwords.token_ranges[phrase.head].start;
            start..subwords.token_ranges[last].end.clamp(start, start + MAX_MENTION_SUBWORDS)
        };
        let subword_ranges: Vec<Range<usize>> = markables.all.iter().map(subword_range).collect();
        let (mut index, mut candidates, mut pairs) = (CandidateIndex::default(), Vec::new(), Vec::new());
        let mut windows: Vec<(Range<usize>, Range<usize>)> = Vec::new();
        for (mention, subword_range) in subword_ranges.iter().enumerate() {
            candidates.clear();
            index.collect_candidates(markables, mention, &mut candidates);
            pairs.extend(candidates.iter().rev().map(|&candidate| [mention as u32, candidate as u32]));
            let needed = subword_range.start.saturating_sub(MIN_CONTEXT_SUBWORDS[0])
                ..(subword_range.end + MIN_CONTEXT_SUBWORDS[1]).min(subwords.ids.len());
            let joined = |window: &Range<usize>| window.start.min(needed.start)..window.end.max(needed.end);
            match windows.last_mut().filter(|(_, window)| joined(window).len() <= MAX_WINDOW_SUBWORDS) {
                Some((mentions, window)) => (mentions.end, *window) = (mention + 1, joined(window)),
                None => windows.push((mention..mention + 1, needed)),
            }
        }
        Ok(Self { encoder, subwords, subword_ranges, pairs, windows })
    }

    pub(super) fn window_count(&self) -> usize {
        self.windows.len()
    }

    /// Returns a hash of all inputs to the encoder output, except the layer count and the precision.
    pub(super) fn compute_digest(&self) -> u64 {
        let mut hasher = Xxh3::with_seed(self.encoder.digest);
        let plan = (env!("CARGO_PKG_VERSION"), &self.subwords.ids, &self.subword_ranges, &self.pairs, &self.windows);
        hasher.update(&postcard::to_stdvec(&plan).expect("serialising integers to memory cannot fail"));
        hasher.digest()
    }

    pub(super) fn encode_window(&self, window_index: usize) -> EncoderOutput {
        let ((mentions, window), encoder) = (&self.windows[window_index], self.encoder);
        let pairs_before = |mention: usize| self.pairs.partition_point(|pair| (pair[0] as usize) < mention);
        let pairs = self.pairs[pairs_before(mentions.start)..pairs_before(mentions.end)].to_vec();
        let to_window_range = |mention: usize| {
            let subword_range = &self.subword_ranges[mention];
            (window.start <= subword_range.start && subword_range.end <= window.end)
                .then(|| subword_range.start - window.start..subword_range.end - window.start)
        };
        // The window's mentions, and their earlier candidates that lie within the window.
        let mut query_mentions: Vec<usize> =
            pairs.iter().map(|pair| pair[1] as usize).chain(mentions.clone()).collect();
        query_mentions.retain(|&mention| to_window_range(mention).is_some());
        query_mentions.sort_unstable();
        query_mentions.dedup();
        let subword_ranges: Vec<Range<usize>> =
            query_mentions.iter().filter_map(|&mention| to_window_range(mention)).collect();
        let row = |mention: u32| query_mentions.binary_search(&(mention as usize)).ok();
        let rows: Vec<Option<(usize, usize)>> = pairs.iter().map(|pair| row(pair[0]).zip(row(pair[1]))).collect();

        let mut attention = vec![vec![to_byte(0.0); 2 * encoder.head_count * pairs.len()]; encoder.layer_count()];
        let starts: Vec<usize> = subword_ranges.iter().map(|subword_range| subword_range.start).collect();
        let states = encoder.encode(&self.subwords.ids[window.clone()], &starts, |layer, head, weights| {
            let attention_sum =
                |from: usize, to: usize| subword_ranges[to].clone().map(|piece| weights[[from, piece]]).sum::<f32>();
            for (bytes, rows) in attention[layer].chunks_exact_mut(2 * encoder.head_count).zip(&rows) {
                let Some((anaphor_row, candidate_row)) = *rows else { continue };
                bytes[2 * head..][..2].copy_from_slice(
                    &[attention_sum(anaphor_row, candidate_row), attention_sum(candidate_row, anaphor_row)]
                        .map(|attention_sum| to_byte(attention_sum.min(1.0).sqrt())),
                );
            }
        });
        let quantise_vectors = |states: &ndarray::Array2<f32>| {
            let mut bytes = vec![0; mentions.len() * encoder.hidden_size()];
            let all = states.as_slice().expect("rows are contiguous");
            apply_tanh_quantised(&all[all.len() - bytes.len()..], &mut bytes);
            bytes
        };
        EncoderOutput { vectors: states.iter().map(quantise_vectors).collect(), attention, pairs }
    }
}
