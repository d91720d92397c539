//! Conversion between byte offsets, which Rust uses, and code point offsets, which Python uses.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::corpus::brackets::build_checked_chains;
use crate::document::{Chains, Mention, Span};

/// The confidence of each mention that has one, by its offsets in code points.
pub(crate) type Confidences = BTreeMap<[usize; 2], f32>;

/// Converts the offsets of one text in constant time each, after one pass over it.
pub(crate) struct CodePointIndex<'a> {
    text: &'a str,
    /// The byte offset of every [`STRIDE`]th code point.
    byte_offsets: Vec<u32>,
    /// The number of code points that start before every [`STRIDE`]th byte.
    code_point_counts: Vec<u32>,
    length: usize,
}

const STRIDE: usize = 32;

fn count_code_points(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

impl<'a> CodePointIndex<'a> {
    /// Indexes `text`.
    pub(crate) fn new(text: &'a str) -> Self {
        let (mut points, mut length) = (vec![0], 0);
        for chunk in text.as_bytes().chunks(STRIDE) {
            length += count_code_points(chunk);
            points.push(length as u32);
        }
        let bytes = text.char_indices().step_by(STRIDE).map(|(byte, _)| byte as u32).collect();
        Self { text, byte_offsets: bytes, code_point_counts: points, length }
    }

    /// Returns the start and exclusive end of `span` in code points.
    pub(crate) fn to_offsets(&self, span: Span) -> [usize; 2] {
        [span.start, span.end].map(|byte| {
            let byte = byte as usize;
            self.code_point_counts[byte / STRIDE] as usize
                + count_code_points(&self.text.as_bytes()[byte - byte % STRIDE..byte])
        })
    }

    /// Converts code point offsets to a byte span. Fails if the range is empty or out of bounds.
    pub(crate) fn to_span(&self, [start, end]: [usize; 2]) -> Result<Span, String> {
        if start >= end {
            return Err(format!("the span [{start}, {end}] is empty; its end is exclusive"));
        }
        if end > self.length {
            return Err(format!("the span [{start}, {end}] exceeds the text length of {} code points", self.length));
        }
        Ok(Span::new(self.get_byte_offset(start), self.get_byte_offset(end)))
    }

    /// Converts `chains` to the value of the key `clusters`.
    pub(crate) fn to_clusters(&self, chains: &Chains) -> Vec<Vec<[usize; 2]>> {
        chains.iter().map(|chain| chain.iter().map(|mention| self.to_offsets(mention.span)).collect()).collect()
    }

    /// Returns the keys `bridges` and `exophora` with their values from `chains`, omitting empty lists.
    pub(crate) fn serialize_references(&self, chains: &Chains) -> impl Iterator<Item = (&'static str, Value)> {
        let bridges = chains
            .bridges()
            .iter()
            .map(|bridge| json!([self.to_offsets(bridge.anaphor), self.to_offsets(bridge.antecedent)]));
        let exophora = chains.exophora().iter().map(|&span| json!(self.to_offsets(span)));
        let keys: [(_, Vec<_>); 2] = [("bridges", bridges.collect()), ("exophora", exophora.collect())];
        keys.into_iter().filter(|(_, values)| !values.is_empty()).map(|(key, values)| (key, values.into()))
    }

    /// Returns the offsets and the confidence of each mention of `chains`, as JSON.
    pub(crate) fn write_chains_as_json(&self, chains: &Chains) -> String {
        let confidences =
            chains.iter().flatten().filter_map(|mention| Some((self.to_offsets(mention.span), mention.confidence?)));
        serde_json::json!([self.to_clusters(chains), Vec::from_iter(confidences)]).to_string()
    }

    /// Parses the output of [`Self::write_chains_as_json`], or returns `None` if `bytes` are corrupt.
    pub(crate) fn read_chains_from_json(&self, bytes: &[u8]) -> Option<Chains> {
        let (clusters, confidences): (Vec<_>, Vec<_>) = serde_json::from_slice(bytes).ok()?;
        self.read_chains_with_confidences(&clusters, &Confidences::from_iter(confidences)).ok()
    }

    /// Like [`Self::to_chains`], but also sets the `confidences` of their mentions.
    pub(crate) fn read_chains_with_confidences(
        &self,
        clusters: &[Vec<[usize; 2]>],
        confidences: &Confidences,
    ) -> Result<Chains, String> {
        let add_confidence = |mention: &Mention| Mention {
            confidence: confidences.get(&self.to_offsets(mention.span)).copied(),
            ..*mention
        };
        Ok(Chains::new(self.to_chains(clusters)?.iter().map(|chain| chain.iter().map(add_confidence))))
    }

    /// Converts `clusters`, in code point offsets, to chains.
    pub(crate) fn to_chains(&self, clusters: &[Vec<[usize; 2]>]) -> Result<Chains, String> {
        let spans = |cluster: &Vec<[usize; 2]>| cluster.iter().map(|&offsets| self.to_span(offsets)).collect();
        build_checked_chains(clusters.iter().map(spans).collect::<Result<_, _>>()?)
    }

    fn get_byte_offset(&self, point: usize) -> usize {
        if point == self.length {
            return self.text.len();
        }
        let from = self.byte_offsets[point / STRIDE] as usize;
        from + self.text[from..].chars().take(point % STRIDE).map(char::len_utf8).sum::<usize>()
    }
}

/// Fails if many mentions in `chains` start or end inside a word of `text`, which indicates a different offset unit.
pub(crate) fn check_word_boundaries(text: &str, chains: &Chains) -> Result<(), String> {
    let is_inside_word = |offset: u32| {
        (offset as usize)
            .checked_sub(1)
            .and_then(|before| text.as_bytes().get(before..before + 2))
            .is_some_and(|pair| pair.iter().all(u8::is_ascii_alphabetic))
    };
    let spans = || chains.iter().flatten().map(|mention| mention.span);
    let misaligned: Vec<Span> = spans().filter(|span| is_inside_word(span.start) || is_inside_word(span.end)).collect();
    if misaligned.len() < 2 || 3 * misaligned.len() <= spans().count() {
        return Ok(());
    }
    Err(format!(
        "{} of its {} mentions start or end inside a word, such as {:?}; offsets count code points from 0, end exclusive",
        misaligned.len(),
        spans().count(),
        text[misaligned[0].range()].chars().take(40).collect::<String>()
    ))
}
