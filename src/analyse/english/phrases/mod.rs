//! Noun phrases from dependency trees, delimited as OntoNotes and OntoGUM delimit mentions.

mod extent;
mod grammar;
mod referent;
#[cfg(test)]
pub(crate) mod test_fixtures;
#[cfg(test)]
mod tests;

use crate::document::{Document, NounPhrase, PhraseKind};

/// Returns the noun phrases of the parsed `document`, sorted by start, the longer first.
pub(crate) fn find_noun_phrases(document: &Document) -> Vec<NounPhrase> {
    let mut phrases = Vec::with_capacity(document.tokens.len() / 3);
    let mut annotator = referent::ReferentAnnotator::new(document);
    for head in 0..document.tokens.len() {
        let Some(kind) = grammar::classify_phrase(document, head) else { continue };
        let (tokens, base) = match kind {
            PhraseKind::Pronoun(_) => (head..head + 1, head..head + 1),
            _ => extent::find_phrase_extent(document, head),
        };
        let mut phrase = NounPhrase {
            tokens,
            head,
            base,
            kind,
            definiteness: grammar::classify_definiteness(document, head, kind),
            role: grammar::classify_role(document, head),
            ..NounPhrase::default()
        };
        annotator.annotate_phrase(&mut phrase);
        if let Some((tokens, base)) = extent::find_coordination_extent(document, &phrase) {
            let mut coordination = NounPhrase { tokens, base, kind: PhraseKind::Coordination, ..phrase.clone() };
            referent::annotate_coordination(document, &mut coordination);
            phrases.push(coordination);
        }
        phrases.push(phrase);
    }
    phrases.sort_by_key(NounPhrase::get_sort_key);
    // Crossing arcs can give two heads the same token range.
    phrases.dedup_by(|lhs, rhs| lhs.tokens == rhs.tokens);
    phrases
}
