//! Extraction of the links in the items with the largest changes, while texts and chains are still in memory.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::arm_chains::ArmChains;
use super::prepared::{ComparisonSpec, PreparedExperiment};
use crate::Result;
use crate::document::{Depth, Document, Span};
use crate::inject::UsedLink;
use crate::report::{AntecedentLinks, Comparison, ItemLinks};
use crate::task::{Item, ItemDescription};

/// The maximum number of antecedents listed for one item.
const MAX_ANTECEDENTS_PER_ITEM: usize = 4;

/// The maximum length of a quoted mention, and of the context on each side of it.
const MAX_EXCERPT_CHARS: usize = 70;

/// Attaches to `rows` the links that their injections used from `chains`. An item maps to a document by its id, by an
/// id of the form `DOCUMENT#NUMBER`, or by its group.
pub(super) fn attach_item_links(
    mut rows: Vec<Comparison>,
    experiment: &PreparedExperiment,
    chains: &ArmChains,
) -> Result<Vec<Comparison>> {
    let indices: FxHashMap<&str, usize> = experiment.documents.iter().map(|document| &*document.id).zip(0..).collect();
    let find_index = |id: &str| indices.get(id).copied();
    let mut links_by_injection = FxHashMap::default();
    for (row, ComparisonSpec { injection, .. }) in rows.iter_mut().zip(experiment.list_comparison_specs()) {
        for item_index in row.find_largest_deltas().into_iter().flatten().map(|item_delta| item_delta.item_index) {
            let Item { id, group } = &row.with.items[item_index];
            let location = (find_index(id).map(|index| (index, None)))
                .or_else(|| id.rsplit_once('#').and_then(|(id, number)| Some((find_index(id)?, number.parse().ok()))))
                .or_else(|| Some((find_index(group.as_deref()?)?, None)));
            let Some((index, number)) = location else { continue };
            let document = &experiment.documents[index];
            let mut links = match links_by_injection.entry((
                injection.injection,
                injection.min_confidence.map(f32::to_bits),
                index,
            )) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(chains.inject(injection, index, document, Depth::Tokens)?.list_used_links(document))
                }
            }
            .clone();
            let description = experiment.task.describe_item(&experiment.records[index], number);
            if let Some(ItemDescription { spans, .. }) = &description {
                links.retain(|link| {
                    spans.iter().any(|span| span.start <= link.mention.start && link.mention.end <= span.end)
                });
            }
            let prompt = description.map(|description| description.prompt);
            row.item_links.push(ItemLinks {
                item_index,
                prompt,
                link_count: links.len(),
                links: list_most_linked_antecedents(document, &links),
            });
        }
    }
    Ok(rows)
}

fn list_most_linked_antecedents(document: &Document, links: &[UsedLink]) -> Vec<AntecedentLinks> {
    let mut antecedent_counts: FxHashMap<&str, (usize, Span)> = FxHashMap::default();
    for &UsedLink { antecedent, mention } in links {
        antecedent_counts.entry(document.slice(antecedent)).or_insert((0, mention)).0 += 1;
    }
    let mut antecedent_counts: Vec<_> = antecedent_counts.into_iter().collect();
    antecedent_counts
        .sort_by_key(|&(antecedent, (mention_count, first))| (Reverse(mention_count), first.start, antecedent));
    let link = |(antecedent, (mention_count, first)): (&str, (usize, Span))| AntecedentLinks {
        antecedent: truncate_end(antecedent),
        mention_count,
        example: extract_mention_context(document, first),
    };
    antecedent_counts.into_iter().take(MAX_ANTECEDENTS_PER_ITEM).map(link).collect()
}

fn extract_mention_context(document: &Document, mention: Span) -> [String; 3] {
    let token = document.tokens.get(document.tokens_in(mention).start);
    let sentence = token.map_or(mention, |token| document.sentences[token.sentence as usize].span).range();
    let (text, mention_range) = (&document.text, mention.range());
    let (before, after) = (
        &text[sentence.start.min(mention_range.start)..mention_range.start],
        &text[mention_range.end..sentence.end.max(mention_range.end)],
    );
    [truncate_start(before), truncate_end(&text[mention_range]), truncate_end(after)]
}

fn truncate_end(text: &str) -> String {
    text.char_indices().nth(MAX_EXCERPT_CHARS).map_or(text.to_owned(), |(offset, _)| {
        format!("{}…", text[..offset].rsplit_once(' ').map_or(&text[..offset], |(words, _)| words))
    })
}

fn truncate_start(text: &str) -> String {
    text.char_indices().nth_back(MAX_EXCERPT_CHARS).map_or(text.to_owned(), |(offset, _)| {
        format!("…{}", text[offset..].split_once(' ').map_or(&text[offset..], |(_, words)| words))
    })
}
