//! Part-of-speech tags of text after ligatures, stress marks and line-end hyphens are normalized.

use std::borrow::Cow;
use std::ops::Range;

use crate::Result;
use crate::analyse::analyse;
use crate::document::{Depth, Document, Language, Pos, Source, Span, Tag};
use crate::task::normalize::{NormalizedText, normalize_unicode};

/// Returns the tags of each token. A sentence with a word that the tagger saw divided or unnormalized is tagged again.
pub(super) fn collect_tags(document: &Document, normalized: &NormalizedText) -> Result<Vec<(Tag, Pos)>> {
    let mut tags: Vec<_> = document.tokens.iter().map(|token| (token.tag, token.pos)).collect();
    // Japanese tags come from the segmentation itself.
    if document.depth == Depth::Tokens || document.language == Language::Japanese || !document.language.has_parser() {
        return Ok(tags);
    }
    let get_spelling = |tokens: Range<usize>| {
        let surface_form = document.slice(document.span_of(tokens.clone()));
        if tokens.len() > 1 && surface_form.contains(char::is_whitespace) {
            Cow::Owned(normalized.get_form(tokens.start).text.to_string())
        } else {
            normalize_unicode(surface_form)
        }
    };
    for sentence in &document.sentences {
        let words = || normalized.split_words(sentence.tokens.clone());
        if words().all(|tokens| matches!(get_spelling(tokens), Cow::Borrowed(_))) {
            continue;
        }
        let (mut text, mut spans) = (String::new(), Vec::new());
        let words: Vec<_> = words().filter(|tokens| !get_spelling(tokens.clone()).is_empty()).collect();
        for tokens in &words {
            let spelling = get_spelling(tokens.clone());
            spans.push(Span::new(text.len(), text.len() + spelling.len()));
            text.extend([&*spelling, " "]);
        }
        let sentences = Some(vec![Span::new(0, text.len())]);
        let source = Source { sentences, tokens: Some(spans), ..Source::new(&document.id, text) };
        let tagged = analyse(&source.in_language(document.language), Depth::Tags)?;
        for (tokens, token) in words.into_iter().zip(&tagged.tokens) {
            tags[tokens].fill((token.tag, token.pos));
        }
    }
    Ok(tags)
}
