//! Detects quotations and their speakers, which determine the referents of *I* and *you*.

use std::ops::Range;

use crate::analyse::english::lexicon::{self, VerbClass};
use crate::document::{Document, Pos, Relation, Tag};

/// An opening quotation mark that is unmatched after this many tokens is ignored.
const MAX_QUOTE_TOKENS: usize = 400;
/// The maximum distance between a quotation and its speech verb.
const MAX_TOKEN_DISTANCE: usize = 25;

struct QuotationSpan {
    tokens: Range<usize>,
    /// The token index of the head of the speech verb's subject.
    speaker: Option<usize>,
}

/// A document's outermost quotations, in order.
pub(super) struct QuotationIndex(Vec<QuotationSpan>);

impl QuotationIndex {
    pub(super) fn from_document(document: &Document) -> Self {
        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut open: Option<usize> = None;
        for (token_index, token) in document.tokens.iter().enumerate() {
            if !matches!(token.tag, Tag::OpenQuote | Tag::CloseQuote) {
                continue;
            }
            open = open.filter(|start| token_index - start < MAX_QUOTE_TOKENS);
            if open.is_some_and(|start| document.tokens[start].lower != token.lower) {
                continue;
            }
            // A quotation of several paragraphs has an opening mark in each paragraph, and a closing mark only in the
            // last.
            let opens = match document.form(token_index) {
                "“" | "‘" | "``" => true,
                "”" | "’" | "''" => false,
                _ => token.tag == Tag::OpenQuote,
            };
            spans.extend(open.take().map(|start| start..token_index + usize::from(!opens)));
            open = opens.then_some(token_index);
        }
        let mut quotes: Vec<QuotationSpan> = Vec::new();
        for (index, tokens) in spans.iter().enumerate() {
            let narration = index.checked_sub(1).map_or(0, |before| spans[before].end)
                ..spans.get(index + 1).map_or(document.tokens.len(), |after| after.start);
            // In `"Yes," she said. "Why not?"`, the second quotation inherits the speaker of the first.
            let continued =
                quotes.last().and_then(|before| before.speaker.filter(|&speaker| speaker >= before.tokens.end));
            let continued = continued
                .filter(|&speaker| document.tokens[tokens.start].sentence <= document.tokens[speaker].sentence + 1);
            quotes.push(QuotationSpan {
                tokens: tokens.clone(),
                speaker: find_speaker(document, tokens, narration).or(continued),
            });
        }
        Self(quotes)
    }

    /// Returns the index of the quotation that contains `token`.
    pub(super) fn find_enclosing_quote(&self, token: usize) -> Option<u32> {
        let index = self.0.partition_point(|quote| quote.tokens.end <= token);
        self.0.get(index).filter(|quote| quote.tokens.start <= token).map(|_| index as u32)
    }

    /// Returns the start of the quotation that precedes `token`, if `token` is its speaker.
    pub(super) fn find_preceding_quote_start(&self, token: usize) -> Option<usize> {
        let before = self.0[..self.0.partition_point(|quote| quote.tokens.end <= token)].last()?;
        (before.speaker == Some(token)).then_some(before.tokens.start)
    }

    pub(super) fn iter_speakers(&self) -> impl Iterator<Item = Option<usize>> {
        self.0.iter().map(|quote| quote.speaker)
    }
}

/// Returns the subject of a speech verb in the `narration` after `quote`, or else before it, within the same sentence.
fn find_speaker(document: &Document, quote: &Range<usize>, narration: Range<usize>) -> Option<usize> {
    let sentence = |token: usize| &document.sentences[document.tokens[token].sentence as usize].tokens;
    let after = quote.end..narration.end.min(sentence(quote.end - 1).end);
    let before = narration.start.max(sentence(quote.start).start)..quote.start;
    let is_speech_verb = |&verb: &usize| {
        document.tokens[verb].pos == Pos::Verb
            && (matches!(document.lemma(verb), "add" | "continue" | "cry" | "think" | "return" | "observe" | "go")
                || lexicon::lookup_word(document.lemma(verb)).verb == Some(VerbClass::Communication))
    };
    // Scare quotes and titles are excluded: they are short and have no punctuation before the closing mark.
    let is_speech = quote.len() > 6 || document.tokens[quote.end.saturating_sub(2)].pos == Pos::Punct;
    let mut verbs = after
        .take(MAX_TOKEN_DISTANCE)
        .chain(before.rev().take(MAX_TOKEN_DISTANCE))
        .filter(|_| is_speech)
        .filter(is_speech_verb);
    verbs.find_map(|verb| document.dependent(verb, Relation::Nsubj).filter(|subject| !quote.contains(subject)))
}
