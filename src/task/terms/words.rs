//! Splits a text into stemmed words, each with the word class that the patterns match.

use std::ops::Range;

use super::tags::collect_tags;
use crate::Result;
use crate::analyse::analyse;
use crate::document::{Depth, Document, Language, Pos, Source, Span, Tag};
use crate::learn::hashing::hash_feature;
use crate::task::StemTable;
use crate::task::normalize::{FormKind, NormalizedForm, NormalizedText, is_joining_hyphen};

/// The coarse part of speech that term patterns match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TermWordClass {
    Noun,
    PluralNoun,
    Adjective,
    Preposition,
    Other,
}

impl TermWordClass {
    pub(super) fn is_noun(self) -> bool {
        matches!(self, Self::Noun | Self::PluralNoun)
    }

    pub(super) fn is_nominal(self) -> bool {
        self.is_noun() || self == Self::Adjective
    }
}

/// A token, or several tokens joined by hyphens.
#[derive(Clone, Debug)]
pub(super) struct StemmedWord {
    pub tokens: Range<usize>,
    pub sentence: u32,
    /// The stem id.
    pub stem: u32,
    pub class: TermWordClass,
}

/// A hash of the stem sequence of a phrase.
pub(super) type PhraseKey = u64;

pub(super) fn compute_key(words: &[StemmedWord]) -> PhraseKey {
    words.iter().fold(0, extend_key)
}

/// Returns the key of the phrase `key` with `word` appended.
pub(super) fn extend_key(key: PhraseKey, word: &StemmedWord) -> PhraseKey {
    hash_feature(key, [u64::from(word.stem)])
}

/// Returns two keys of the gold `term`, which is tokenised like a text: one after stemming, and one that treats its
/// words as stems.
pub(super) fn compute_term_keys(term: &str, language: Language, stems: &mut StemTable) -> Result<[PhraseKey; 2]> {
    let source = Source { sentences: Some(vec![Span::new(0, term.len())]), language, ..Source::new("", term) };
    let document = analyse(&source, Depth::Tokens)?;
    let verbatim = split_words(&document, |word| stems.intern_stem(word).index() as u32)?;
    Ok([compute_key(&split_and_stem(&document, stems)?), compute_key(&verbatim)])
}

pub(super) fn split_and_stem(document: &Document, stems: &mut StemTable) -> Result<Vec<StemmedWord>> {
    split_words(document, |word| stems.get_stem(word).index() as u32)
}

/// Splits `document` into words. `get_stem` returns the stem id of a lowercase word.
fn split_words(document: &Document, mut get_stem: impl FnMut(&str) -> u32) -> Result<Vec<StemmedWord>> {
    let normalized = NormalizedText::new(document);
    let tags = collect_tags(document, &normalized)?;
    let mut form_stems = vec![None; normalized.forms.len()];
    let (mut words, mut start) = (Vec::with_capacity(tags.len()), 0);
    while start < tags.len() {
        // The first token of the last part of a hyphenated word.
        let mut head = start;
        while is_joining_hyphen(document, normalized.find_word_end(head)) {
            head = normalized.find_word_end(head) + 1;
        }
        let (form, end) = (normalized.get_form(head), normalized.find_word_end(head));
        let mut class = classify_word(document, head, form, &tags);
        // Acronyms are in lower case too, as lists of gold terms often are.
        let stem = if head == start {
            *form_stems[normalized.get_form_index(head)]
                .get_or_insert_with(|| get_stem(strip_copula(&form.text.to_lowercase())))
        } else {
            // "rule-based", "built-in"
            class = if class.is_noun() { class } else { TermWordClass::Adjective };
            let joined: String = (start..end).map(|token| &*normalized.get_form(token).text).collect();
            get_stem(&joined.to_lowercase())
        };
        words.push(StemmedWord { tokens: start..end, sentence: document.tokens[start].sentence, stem, class });
        start = end;
    }
    Ok(words)
}

/// Strips a final だ from `word`. A Japanese noun such as 自然 is tagged as the adjective 自然だ in some contexts.
fn strip_copula(word: &str) -> &str {
    word.strip_suffix('だ').filter(|stem| !stem.is_empty()).unwrap_or(word)
}

/// Guesses whether a word is a content word, for a language without a tagger. Function words are mostly short.
fn is_likely_content_word(document: &Document, token: usize, form: &NormalizedForm) -> bool {
    const MIN_LETTER_COUNT: usize = 4;
    let letters = form.text.chars().filter(|character| character.is_alphabetic());
    // An acronym has no lower-case letter, and neither has a script without case, whose words are shorter.
    let is_long = letters.clone().count() >= MIN_LETTER_COUNT || !document.form(token).contains(char::is_lowercase);
    is_long && letters.count() > 0 && document.pronoun(token).is_none()
}

/// Returns the class of `form`, the word that starts at `token`. `tags` has an entry for each token.
fn classify_word(document: &Document, token: usize, form: &NormalizedForm, tags: &[(Tag, Pos)]) -> TermWordClass {
    let (language, previous_pos) = (document.language, token.checked_sub(1).map(|previous| tags[previous].1));
    match tags[token] {
        _ if !form.is_word() => TermWordClass::Other,
        _ if form.kind == FormKind::SymbolicName => TermWordClass::Noun,
        _ if !language.has_parser() && is_likely_content_word(document, token, form) => TermWordClass::Noun,
        _ if !language.has_parser() => TermWordClass::Other,
        (_, Pos::Pron) if form.kind == FormKind::Acronym => TermWordClass::Noun,
        (Tag::Nn | Tag::Nnp, Pos::Pron) => TermWordClass::Other,
        (Tag::Nn | Tag::Nnp, _) => TermWordClass::Noun,
        (Tag::Nns | Tag::Nnps, _) => TermWordClass::PluralNoun,
        (Tag::Jj | Tag::Jjr | Tag::Jjs, _) if form.is_content() => TermWordClass::Adjective,
        // "a distributed system", but not "has distributed systems"
        (Tag::Vbn, _) if !matches!(previous_pos, Some(Pos::Aux | Pos::Adv | Pos::Noun)) => TermWordClass::Adjective,
        (_, Pos::Adj) if language != Language::English && form.is_content() => TermWordClass::Adjective,
        (_, Pos::Noun | Pos::Propn) if language != Language::English && form.is_content() => TermWordClass::Noun,
        (_, Pos::Adp) => TermWordClass::Preposition,
        _ => TermWordClass::Other,
    }
}
