//! The boundaries of noun phrases.

use std::ops::Range;

use super::grammar;
use crate::document::{Document, NounPhrase, Pos, Relation, Tag};

/// Returns the token range and the base of the phrase of `head`. Later conjuncts are excluded, as is the rest of the
/// clause if `head` is a predicate.
pub(super) fn find_phrase_extent(document: &Document, head: usize) -> (Range<usize>, Range<usize>) {
    let start = find_phrase_start(document, head);
    let (mut base_end, mut end) = (head + 1, head + 1);
    for dependent in document.dependents(head).filter(|&dependent| dependent > head) {
        let token = &document.tokens[dependent];
        if token.relation == Relation::Conj {
            break;
        }
        let in_name =
            matches!(token.relation, Relation::Flat | Relation::Fixed | Relation::Goeswith | Relation::Compound);
        if in_name || is_postmodifier(document, dependent) {
            end = document.subtree(dependent).end;
        }
        if in_name && dependent <= base_end + 1 {
            base_end = end;
        }
    }
    let tokens = trim_punctuation(document, start..end, head);
    let base = start.max(tokens.start)..base_end.min(tokens.end);
    (tokens, base)
}

/// Returns the token range and the base of the coordination whose first conjunct is `first`, if there is one.
pub(super) fn find_coordination_extent(
    document: &Document,
    first: &NounPhrase,
) -> Option<(Range<usize>, Range<usize>)> {
    let is_conjunct = |&token: &usize| {
        document.tokens[token].relation == Relation::Conj
            && grammar::classify_phrase(document, token).is_some()
            && !document.dependents(token).any(|dependent| is_clause_relation(document.tokens[dependent].relation))
    };
    let last = document.dependents(first.head).rev().find(is_conjunct).filter(|&last| last >= first.tokens.end)?;
    let (last_tokens, last_base) = find_phrase_extent(document, last);
    let shared = document.dependents(first.head).rev().find(|&token| token > last && is_postmodifier(document, token));
    let end = shared.map_or(0, |shared| document.subtree(shared).end).max(last_tokens.end);
    let tokens = trim_punctuation(document, first.tokens.start..end, first.head);
    let base = first.base.start..last_base.end.min(tokens.end);
    Some((tokens, base))
}

fn is_clause_relation(relation: Relation) -> bool {
    matches!(
        relation.to_universal(),
        Relation::Cop | Relation::Nsubj | Relation::Csubj | Relation::Aux | Relation::Expl
    )
}

fn find_phrase_start(document: &Document, head: usize) -> usize {
    let mut start = head;
    for dependent in document.dependents(head).rev().filter(|&dependent| dependent < head) {
        match document.tokens[dependent].relation {
            Relation::Det
            | Relation::DetPredet
            | Relation::Amod
            | Relation::Compound
            | Relation::Nummod
            | Relation::NmodPoss
            | Relation::NmodDesc
            | Relation::NmodUnmarked => start = document.subtree(dependent).start,
            // "you guys"
            Relation::Dep if document.tokens[dependent].pos == Pos::Pron => start = dependent,
            Relation::Case | Relation::Cc | Relation::Mark => break,
            relation if is_clause_relation(relation) => break,
            _ => {}
        }
    }
    start
}

/// Returns whether `dependent`, which follows its head, belongs to the phrase of that head.
fn is_postmodifier(document: &Document, dependent: usize) -> bool {
    let token = &document.tokens[dependent];
    match token.relation {
        Relation::Nmod | Relation::NmodDesc | Relation::Acl | Relation::AclRelcl | Relation::Appos => true,
        Relation::Amod | Relation::Nummod | Relation::Det => true,
        // A year in brackets is a citation, and not part of the author's name.
        Relation::NmodUnmarked => token.pos != Pos::Num || document.tokens[dependent - 1].tag != Tag::OpenBracket,
        Relation::Case => token.tag == Tag::Pos,
        // "Figure 1"
        Relation::Dep => token.pos == Pos::Num && token.head as usize + 1 == dependent,
        Relation::Advmod => matches!(document.lower(dependent), "here" | "there" | "ago" | "else"),
        _ => false,
    }
}

/// Trims punctuation from both ends of `tokens`, except brackets and quotes whose counterpart is inside the range.
fn trim_punctuation(document: &Document, tokens: Range<usize>, head: usize) -> Range<usize> {
    let is_word = |&token: &usize| document.tokens[token].pos != Pos::Punct;
    let mut start = (tokens.start..head).find(is_word).unwrap_or(head);
    let mut end = (head..tokens.end).rfind(is_word).unwrap_or(head) + 1;
    let (mut unclosed, mut unopened) = (0_usize, 0_usize);
    for token in &document.tokens[start..end] {
        match token.tag {
            Tag::OpenBracket | Tag::OpenQuote => unclosed += 1,
            Tag::CloseBracket | Tag::CloseQuote if unclosed > 0 => unclosed -= 1,
            Tag::CloseBracket | Tag::CloseQuote => unopened += 1,
            _ => {}
        }
    }
    let sentence = &document.sentences[document.tokens[head].sentence as usize].tokens;
    let closes = |token: &usize| matches!(document.tokens[*token].tag, Tag::CloseBracket | Tag::CloseQuote);
    let opens = |token: &usize| matches!(document.tokens[*token].tag, Tag::OpenBracket | Tag::OpenQuote);
    let trailing_punctuation = (end..sentence.end).take(unclosed + 1).take_while(|token| !is_word(token));
    end = trailing_punctuation.filter(closes).take(unclosed).last().map_or(end, |mark| mark + 1);
    start -= (sentence.start..start).rev().take(unopened).take_while(opens).count();
    start..end
}
