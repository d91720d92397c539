//! Term extraction from the document itself, since no term bank is available.

use rustc_hash::FxHashMap;

use crate::document::{Document, NounPhrase, Pos, Word};

/// The number of words that MARS'02 treats as terms.
const KEYWORD_COUNT: usize = 10;

/// Returns, for each phrase, whether it ends in a repeated adjective-noun or noun-noun bigram, which indicates a
/// technical term (Justeson and Katz 1995).
pub(super) fn mark_repeated_compounds(document: &Document) -> Vec<bool> {
    let compound = |phrase: &NounPhrase| match document.tokens[phrase.base.clone()] {
        [.., modifier, noun] if noun.pos == Pos::Noun && matches!(modifier.pos, Pos::Noun | Pos::Adj) => {
            Some((modifier.lemma, noun.lemma))
        }
        _ => None,
    };
    // A coordination ends in its last conjunct, which must not count as a repetition.
    let mut first_ends = FxHashMap::default();
    for phrase in &document.phrases {
        if let Some(words) = compound(phrase) {
            let (first_end, is_repeated) = first_ends.entry(words).or_insert((phrase.base.end, false));
            *is_repeated |= *first_end != phrase.base.end;
        }
    }
    document.phrases.iter().map(|phrase| compound(phrase).is_some_and(|words| first_ends[&words].1)).collect()
}

/// Returns, for each phrase, whether its base contains one of the repeated nouns of highest TF-IDF. Sentences serve as
/// the documents of the IDF.
pub(super) fn mark_keyword_phrases(document: &Document) -> Vec<bool> {
    #[derive(Clone, Copy, Default)]
    struct LemmaFrequency {
        token_count: u32,
        sentence_count: u32,
        last_sentence: Option<u32>,
    }
    let mut counts = vec![LemmaFrequency::default(); document.words.len()];
    for token in document.tokens.iter().filter(|token| matches!(token.pos, Pos::Noun | Pos::Propn)) {
        let count = &mut counts[token.lemma.index()];
        count.token_count += 1;
        count.sentence_count += u32::from(count.last_sentence.replace(token.sentence) != Some(token.sentence));
    }
    let sentence_count = document.sentences.len() as f32;
    let keywords = select_top_words(document, KEYWORD_COUNT, |word| {
        let count = counts[word.index()];
        (count.token_count > 1)
            .then(|| count.token_count as f32 * (1.0 + sentence_count / count.sentence_count as f32).ln())
    });
    let has_keyword =
        |phrase: &NounPhrase| document.tokens[phrase.base.clone()].iter().any(|token| keywords.contains(&token.lemma));
    document.phrases.iter().map(has_keyword).collect()
}

/// Returns the `limit` words with the highest `score`. Ties go to the word that occurs first.
pub(super) fn select_top_words(document: &Document, limit: usize, score: impl Fn(Word) -> Option<f32>) -> Vec<Word> {
    let mut scored: Vec<_> = document.words.iter().filter_map(|(word, _)| Some((score(word)?, word))).collect();
    scored.sort_by(|left_entry, right_entry| right_entry.0.total_cmp(&left_entry.0));
    scored.into_iter().take(limit).map(|(_, word)| word).collect()
}
