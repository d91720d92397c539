//! One-to-one matching of key and response mentions, as the CorefUD scorer defines it (Žabokrtský et al. 2022, 2023).

use std::ops::Range;

use strum::{Display, EnumString, VariantNames};

use super::assignment::find_best_assignment;
use crate::document::{Chains, Document, Span};

/// The criterion by which a response mention matches a key mention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Matching {
    /// The spans are equal.
    #[default]
    Exact,
    /// The heads are equal.
    Head,
    /// The response mention is within the key mention and contains its head.
    Partial,
}

/// A mention that has no match with an equal span.
struct UnmatchedMention {
    span: Span,
    tokens: Range<usize>,
    head: usize,
}

/// Returns the matched pairs of a key span and a response span.
///
/// Equal mentions are matched first. The others are assigned so that the sum of the covered fractions of key tokens is
/// maximal. Ties prefer the mention that starts, and then ends, first.
pub(super) fn match_mentions(
    matching: Matching,
    document: &Document,
    key: &Chains,
    response: &Chains,
) -> Vec<[Span; 2]> {
    let (key_spans, response_spans) = (collect_spans(key), collect_spans(response));
    let is_equal = |span: &Span| {
        let heads = key.get_declared_head(*span).zip(response.get_declared_head(*span));
        let heads_differ = heads.is_some_and(|(key_head, response_head)| !key_head.overlaps(response_head));
        key_spans.binary_search(span).is_ok()
            && response_spans.binary_search(span).is_ok()
            && !(matching == Matching::Head && heads_differ)
    };
    let mut pairs: Vec<[Span; 2]> = key_spans.iter().copied().filter(is_equal).map(|span| [span; 2]).collect();
    if matching == Matching::Exact {
        return pairs;
    }
    let collect_unmatched = |spans: &[Span], chains: &Chains| -> Vec<UnmatchedMention> {
        let describe = |&span: &Span| {
            let head = document.head_of(chains.get_declared_head(span).unwrap_or(span))?;
            Some(UnmatchedMention { span, tokens: document.tokens_in(span), head })
        };
        spans.iter().filter(|span| !is_equal(span)).filter_map(describe).collect()
    };
    let (keys, responses) = (collect_unmatched(&key_spans, key), collect_unmatched(&response_spans, response));

    let mut keys_by_head: Vec<(usize, usize)> = keys.iter().map(|mention| mention.head).zip(0..).collect();
    keys_by_head.sort_unstable();
    let mut candidates = vec![Vec::new(); keys.len()];
    for (response_index, UnmatchedMention { tokens, head, .. }) in responses.iter().enumerate() {
        let heads = if matching == Matching::Head { *head..head + 1 } else { tokens.clone() };
        let [first, end] =
            [heads.start, heads.end].map(|bound| keys_by_head.partition_point(|&(head, _)| head < bound));
        for &(_, key_index) in &keys_by_head[first..end] {
            let key_tokens = &keys[key_index].tokens;
            let shared_count = (key_tokens.start.max(tokens.start)..key_tokens.end.min(tokens.end)).len();
            if matching == Matching::Head || shared_count == tokens.len() {
                candidates[key_index].push((response_index, shared_count as f64 / key_tokens.len() as f64));
            }
        }
    }
    let assignment = find_best_assignment(candidates, responses.len());
    pairs.extend(assignment.iter().map(|edge| [keys[edge.row].span, responses[edge.column].span]));
    pairs
}

/// Returns the distinct spans of `chains`, sorted.
fn collect_spans(chains: &Chains) -> Vec<Span> {
    let mut spans: Vec<Span> = chains.iter().flatten().map(|mention| mention.span).collect();
    spans.sort_unstable();
    spans.dedup();
    spans
}
