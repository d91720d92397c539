//! Japanese analysis: segmentation and tagging with JUMAN's dictionary, and rule-based parsing.

mod bunsetsu;
mod dictionary;
mod lattice;
mod lexicon;
mod line_wraps;
mod sentences;
mod tags;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use self::bunsetsu::BunsetsuParser;
pub(crate) use self::dictionary::JumanDictionary;
use self::lattice::Lattice;
pub(crate) use self::lexicon::JapaneseReading;
use crate::document::{Depth, Document, NounPhrase, Sentence, Source, Span, Token};
use crate::{Error, Result};

pub(super) fn analyse_japanese(source: &Source, depth: Depth) -> Result<Document> {
    let mut document = Document::from_source(source, depth);
    let readings = segment_text(source, &mut document)?;
    if depth > Depth::Tokens {
        tags::assign_tags(&mut document, &readings);
    }
    if depth == Depth::Trees {
        for index in 0..document.sentences.len() {
            let tokens = document.sentences[index].tokens.clone();
            BunsetsuParser { document: &mut document, readings: &readings }.parse_sentence(tokens);
        }
        document.build_dependent_index();
        document.phrases.sort_by_key(NounPhrase::get_sort_key);
    }
    Ok(document)
}

/// Returns `word` in NFKC and lower case, which is the form in which tokens are compared.
pub(crate) fn normalise_word(word: &str) -> String {
    word.nfkc().flat_map(char::to_lowercase).collect()
}

/// Sets the sentences and tokens of `document`, and returns the reading of each token.
fn segment_text(source: &Source, document: &mut Document) -> Result<Vec<JapaneseReading<'static>>> {
    let (text, mut lattice) = (&source.text, Lattice::new(JumanDictionary::load_installed()?));
    let (mut readings, mut word_cache, mut given) = (Vec::new(), FxHashMap::default(), source.tokens.as_deref());
    for sentence_span in source.sentences.clone().unwrap_or_else(|| sentences::split_sentences(text)) {
        let words = match &mut given {
            Some(rest) => {
                let sentence_tokens = rest.split_off(..rest.partition_point(|token| token.start < sentence_span.end));
                lattice.disambiguate_tokens(text, sentence_tokens.unwrap_or_default())
            }
            None => lattice.segment_words(text, sentence_span),
        };
        let (first, sentence) = (document.tokens.len(), document.sentences.len() as u32);
        for (span, entry) in words {
            let reading = JapaneseReading::from_entry(entry);
            let word = if matches!(reading.lemma, "*" | "") { &text[span.range()] } else { reading.lemma };
            let lower = *word_cache.entry(word).or_insert_with(|| document.words.intern(&normalise_word(word)));
            document.tokens.push(Token { sentence, ..Token::new_untagged(document.tokens.len(), span, lower) });
            readings.push(reading);
        }
        let tokens = first..document.tokens.len();
        let span: Option<Span> = match source.sentences {
            Some(_) => Some(sentence_span),
            None => (!tokens.is_empty()).then(|| document.span_of(tokens.clone())),
        };
        document.sentences.extend(span.map(|span| Sentence { span, tokens }));
    }
    if given.is_some_and(|rest| !rest.is_empty()) {
        return Err(Error::input(&source.id, None, "`tokens` has a span after the end of the last sentence"));
    }
    Ok(readings)
}
