//! The antecedents of resolved pronouns.

use std::ops::Range;

use crate::document::{Chains, Document, Mention, NounPhrase, Pronoun, Relation};

/// The maximum number of tokens of one mention that are copied or counted again. It keeps every injection linear.
pub(super) const MAX_MENTION_TOKENS: usize = 60;

/// Returns the number of third-person pronouns in `document`, including non-referential ones.
pub(crate) fn count_pronouns(document: &Document) -> usize {
    let is_third = |(_, lower)| Pronoun::from_form(document.language, lower).is_some_and(Pronoun::is_third_person);
    let is_pronoun_by_word: Vec<bool> = document.words.iter().map(is_third).collect();
    let candidates =
        (0..document.tokens.len()).filter(|&token| is_pronoun_by_word[document.tokens[token].lower.index()]);
    candidates.filter(|&token| document.pronoun(token).is_some()).count()
}

/// Returns each third-person pronoun that has an antecedent, in text order, with that antecedent: the nearest
/// earlier mention in its chain that is not a pronoun.
pub(crate) fn list_resolved_pronouns<'a>(document: &Document, chains: &'a Chains) -> Vec<(usize, &'a Mention)> {
    let mut resolved: Vec<_> = chains.linked().flat_map(|chain| list_resolved_in_chain(document, chain)).collect();
    resolved.sort_by_key(|&(pronoun, _)| pronoun);
    resolved.dedup_by_key(|&mut (pronoun, _)| pronoun);
    resolved
}

/// Applies [`list_resolved_pronouns`] to one `chain`.
pub(super) fn list_resolved_in_chain<'a>(
    document: &Document,
    chain: &'a [Mention],
) -> impl Iterator<Item = (usize, &'a Mention)> {
    let mut antecedent = None;
    chain.iter().filter_map(move |mention| {
        let tokens = find_mention_tokens(document, mention)?;
        match document.pronoun_of(tokens.clone()) {
            Some(pronoun) => antecedent
                .filter(|_| pronoun.is_third_person())
                .map(|antecedent_mention| (tokens.start, antecedent_mention)),
            None => {
                antecedent = Some(mention);
                None
            }
        }
    })
}

pub(super) fn find_mention_tokens(document: &Document, mention: &Mention) -> Option<Range<usize>> {
    Some(document.tokens_in(mention.span)).filter(|tokens| mention.span.start < mention.span.end && !tokens.is_empty())
}

/// Returns the token range of each mention of `chain` that has tokens.
pub(super) fn iter_mention_tokens(document: &Document, chain: &[Mention]) -> impl Iterator<Item = Range<usize>> {
    chain.iter().filter_map(|mention| find_mention_tokens(document, mention))
}

/// Returns the phrases headed by `head`: its own, and a coordination whose first conjunct it is.
pub(super) fn iter_headed_phrases(document: &Document, head: usize) -> impl Iterator<Item = &NounPhrase> {
    let started = &document.phrases[..document.phrases.partition_point(|phrase| phrase.tokens.start <= head)];
    let nearby = started.iter().rev().take_while(move |phrase| head - phrase.tokens.start <= MAX_MENTION_TOKENS);
    nearby.filter(move |phrase| phrase.head == head)
}

/// Returns the tokens of `mention` up to the end of its name or head noun, without postmodifiers.
/// Without a parser, returns all its tokens.
pub(super) fn find_base_tokens(document: &Document, mention: &Mention) -> Range<usize> {
    let tokens = document.tokens_in(mention.span);
    let Some(head) = document.head_of(mention.span).filter(|_| document.language.has_parser()) else { return tokens };
    // A coordination shares its head with its first conjunct: select the longest phrase within the mention.
    let contained = iter_headed_phrases(document, head).filter(|phrase| phrase.tokens.start >= tokens.start);
    let name = document.dependents(head).filter(|&token| document.tokens[token].relation == Relation::Flat);
    let ends = contained.map(|phrase| phrase.base.end).chain(name.map(|token| token + 1));
    tokens.start..ends.filter(|&end| end <= tokens.end).fold(head + 1, usize::max)
}
