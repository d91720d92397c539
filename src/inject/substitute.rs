//! Replacing every mention by its chain's longest (Castillo 2010).

use std::ops::Range;

use super::agreement::list_verb_edits;
use super::antecedents::MAX_MENTION_TOKENS;
use super::antecedents::iter_mention_tokens;
use super::replacement_text::{ReplacementText, detect_apostrophe, is_possessive, strip_possessive};
use super::splice::{Rewritten, TokenEdit, apply_edits};
use crate::document::{Chains, Document, Language, Number, Tag};

pub(super) fn substitute_mentions(document: &Document, chains: &Chains) -> Rewritten {
    let is_pronoun = |tokens: &Range<usize>| document.pronoun_of(tokens.clone()).is_some();
    let sentence = |token: usize| document.tokens[token].sentence;
    let apostrophe = detect_apostrophe(document);
    let mut edits = Vec::new();
    for chain in chains.linked() {
        let mentions = iter_mention_tokens(document, chain).map(|tokens| strip_possessive(document, tokens));
        let mentions: Vec<_> = mentions.filter(|tokens| sentence(tokens.start) == sentence(tokens.end - 1)).collect();
        let candidates = mentions.iter().filter(|tokens| !is_pronoun(tokens) && tokens.len() <= MAX_MENTION_TOKENS);
        let Some(longest) = candidates.rev().max_by_key(|tokens| tokens.len()) else { continue };
        let replacement = ReplacementText::from_tokens(document, longest.clone(), |token| {
            ReplacementText::from_token(document, token)
        });
        let ends_in_plural = document.tokens[longest.end - 1].tag == Tag::Nns;

        for tokens in mentions.iter().filter(|tokens| tokens.end <= longest.start || longest.end <= tokens.start) {
            let mut replacement = replacement.clone();
            if is_pronoun(tokens) && document.language == Language::English {
                if is_possessive(document, tokens.start) {
                    replacement = replacement.into_possessive(ends_in_plural, apostrophe);
                }
                edits.extend(list_verb_edits(document, tokens.start, Number::Unknown));
            }
            edits.push(TokenEdit {
                tokens: tokens.clone(),
                replacement: replacement.match_capitalisation(document, tokens.start),
                confidence: None,
            });
        }
    }
    apply_edits(document, edits)
}
