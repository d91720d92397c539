//! Converts a text and its mentions to a sequence of open, text and close events.

use std::cmp::Reverse;

use crate::document::{Chains, Mention};

/// A mention with the 1-based number of its chain.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct NumberedMention {
    pub chain: usize,
    pub mention: Mention,
}

pub(super) enum MarkupEvent<'a> {
    Open(NumberedMention),
    Text(&'a str),
    Close(NumberedMention),
}

/// Returns events that cover `text` in order. Events of nested mentions are balanced; those of other mentions may
/// cross.
pub(super) fn generate_markup_events<'a>(text: &'a str, chains: &Chains) -> impl Iterator<Item = MarkupEvent<'a>> {
    let numbered = chains
        .iter()
        .zip(1..)
        .flat_map(|(mentions, chain)| mentions.iter().map(move |&mention| NumberedMention { chain, mention }));
    let mut events = Vec::new();
    for numbered in numbered {
        let (span, chain) = (numbered.mention.span, numbered.chain as isize);
        events.push(((span.start, true, Reverse(span.end), chain), MarkupEvent::Open(numbered)));
        events.push(((span.end, false, Reverse(span.start), -chain), MarkupEvent::Close(numbered)));
    }
    events.sort_unstable_by_key(|(order, _)| *order);
    let events = events.into_iter().map(|((offset, ..), event)| (offset as usize, Some(event)));
    let mut previous_offset = 0;
    events.chain([(text.len(), None)]).flat_map(move |(offset, event)| {
        let segment = &text[std::mem::replace(&mut previous_offset, offset)..offset];
        (!segment.is_empty()).then_some(MarkupEvent::Text(segment)).into_iter().chain(event)
    })
}
