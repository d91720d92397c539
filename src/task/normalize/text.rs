//! A document as a sequence of normalized words.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::acronyms::is_acronym;
use super::hyphens::{Dehyphenator, is_joining_hyphen};
use super::unicode::normalize_unicode;
use crate::Result;
use crate::analyse::analyse;
use crate::document::{Depth, Document, Language, Source, Span};
use crate::task::stop_words::is_stop_word;

/// The symbols that end names such as C++ and C#.
const NAME_SUFFIXES: [&str; 2] = ["++", "#"];

/// The category of a form, which determines whether it can be a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FormKind {
    /// It has no letter or digit.
    Punctuation,
    StopWord,
    /// A name with a number or a symbol: COVID-19, C++.
    SymbolicName,
    /// An acronym that is a stop word in lower case: US, IT.
    Acronym,
    ContentWord,
}

/// One distinct word of a document.
#[derive(Clone, Debug)]
pub(crate) struct NormalizedForm<'a> {
    /// The normalized spelling, in lower case unless it is a [`FormKind::Acronym`].
    pub text: Cow<'a, str>,
    pub kind: FormKind,
}

impl<'a> NormalizedForm<'a> {
    fn new(text: Cow<'a, str>, language: Language) -> Self {
        let kind = if !text.contains(char::is_alphanumeric) {
            FormKind::Punctuation
        } else if is_stop_word(language, &text) {
            FormKind::StopWord
        } else if NAME_SUFFIXES.iter().any(|suffix| text.ends_with(suffix)) || split_numbered_name(&text).is_some() {
            FormKind::SymbolicName
        } else {
            FormKind::ContentWord
        };
        Self { text, kind }
    }

    /// Whether it has a letter or a digit.
    pub(crate) fn is_word(&self) -> bool {
        self.kind != FormKind::Punctuation
    }

    /// Whether it is a word and not a stop word.
    pub(crate) fn is_content(&self) -> bool {
        self.is_word() && self.kind != FormKind::StopWord
    }
}

/// The form of each token of a document. A word of several tokens is the form of its first token, and the other tokens
/// have the empty form.
pub(crate) struct NormalizedText<'a> {
    /// The forms. Those that tokens refer to have distinct spellings.
    pub forms: Vec<NormalizedForm<'a>>,
    form_indices: Vec<u32>,
    empty_form_index: u32,
}

impl<'a> NormalizedText<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        let mut table = FormTable::new(document);
        let empty_form_index = table.append(NormalizedForm::new("".into(), document.language));
        let word_forms: Vec<u32> = document
            .words
            .iter()
            .map(|(word, lower)| match normalize_word(lower) {
                Cow::Borrowed(_) => word.index() as u32,
                Cow::Owned(text) => table.intern(text),
            })
            .collect();

        let dehyphenator = Dehyphenator::new(document);
        let mut form_indices = Vec::with_capacity(document.tokens.len());
        while let Some(token) = document.tokens.get(form_indices.len()) {
            let (first, form_index) = (form_indices.len(), word_forms[token.lower.index()]);
            let may_continue = document.form(first).ends_with('\u{ad}')
                || document.text[token.span.end as usize..].starts_with(['-', '‐', '‑', '+', '#']);
            let join = || join_symbolic_name(document, first).or_else(|| dehyphenator.join_word(first));
            if may_continue && let Some((lower, end)) = join() {
                form_indices.push(table.intern(normalize_word(&lower).into_owned()));
                form_indices.resize(end, empty_form_index);
            } else if table.forms[form_index as usize].kind == FormKind::StopWord && is_acronym(document, first) {
                let acronym_index = table.intern(document.form(first).to_owned());
                table.forms[acronym_index as usize].kind = FormKind::Acronym;
                form_indices.push(acronym_index);
            } else {
                form_indices.push(form_index);
            }
        }
        Self { forms: table.forms, form_indices, empty_form_index }
    }

    /// Returns the index in [`NormalizedText::forms`] of the form of `token`.
    pub(crate) fn get_form_index(&self, token: usize) -> usize {
        self.form_indices[token] as usize
    }

    pub(crate) fn get_form(&self, token: usize) -> &NormalizedForm<'a> {
        &self.forms[self.get_form_index(token)]
    }

    /// Returns the end of the tokens of the word that starts at `first`.
    pub(crate) fn find_word_end(&self, first: usize) -> usize {
        first + 1 + self.form_indices[first + 1..].iter().take_while(|&&index| index == self.empty_form_index).count()
    }

    /// Returns the token range of each word or punctuation mark in `tokens`.
    pub(crate) fn split_words(&self, tokens: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first_tokens = tokens.filter(|&token| self.form_indices[token] != self.empty_form_index);
        first_tokens.map(|first| first..self.find_word_end(first))
    }
}

/// Starts with a form for each word of the document, at the index of that word.
struct FormTable<'a> {
    document: &'a Document,
    forms: Vec<NormalizedForm<'a>>,
    appended_indices: FxHashMap<String, u32>,
}

impl<'a> FormTable<'a> {
    fn new(document: &'a Document) -> Self {
        let mut forms = Vec::with_capacity(document.words.len() + 1);
        forms.extend(document.words.iter().map(|(_, lower)| NormalizedForm::new(lower.into(), document.language)));
        Self { document, forms, appended_indices: FxHashMap::default() }
    }

    fn append(&mut self, form: NormalizedForm<'a>) -> u32 {
        self.forms.push(form);
        self.forms.len() as u32 - 1
    }

    fn intern(&mut self, text: String) -> u32 {
        let word_index = self.document.words.get(&text).map(|word| word.index() as u32);
        word_index.or_else(|| self.appended_indices.get(&text).copied()).unwrap_or_else(|| {
            let index = self.append(NormalizedForm::new(text.clone().into(), self.document.language));
            self.appended_indices.insert(text, index);
            index
        })
    }
}

fn normalize_word(lower: &str) -> Cow<'_, str> {
    match (lower.as_bytes(), normalize_unicode(lower)) {
        // The tokenizer treats the end of "written in C." as an initial.
        ([_, b'.'], _) if lower.starts_with(char::is_alphabetic) => lower[..1].to_owned().into(),
        // A compatibility decomposition may give capitals.
        (_, Cow::Owned(text)) => text.to_lowercase().into(),
        (_, unchanged) => unchanged,
    }
}

/// If a [`FormKind::SymbolicName`] of several tokens starts at `first`, returns its lower case and the end of its tokens.
fn join_symbolic_name(document: &Document, first: usize) -> Option<(String, usize)> {
    let (prefix, span) = (document.lower(first), document.tokens[first].span);
    if is_joining_hyphen(document, first + 1) {
        let name = format!("{prefix}-{}", document.lower(first + 2));
        return split_numbered_name(&name).is_some().then_some((name, first + 3));
    }
    let rest = &document.text[span.end as usize..];
    let suffix = NAME_SUFFIXES.iter().find(|suffix| rest.starts_with(**suffix))?;
    let name_end = span.end as usize + suffix.len();
    let end = document.tokens_in(Span::new(span.start as usize, name_end)).end;
    // "C++11" and "C#7" are versioned names, but "issue#12" and "page#top" are references.
    let is_reference = prefix.len() > 1 && *suffix == "#" && rest[1..].starts_with(char::is_alphanumeric);
    let is_name = prefix.ends_with(char::is_alphabetic) && document.tokens[end - 1].span.end as usize == name_end;
    (is_name && !is_reference).then(|| (format!("{prefix}{suffix}"), end))
}

/// Splits a name such as "covid-19" into its word and its number.
pub(crate) fn split_numbered_name(text: &str) -> Option<[&str; 2]> {
    let (word, number) = text.split_once('-')?;
    let is_name = word.contains(char::is_alphabetic)
        && !word.contains(|character: char| character.is_ascii_punctuation())
        && number.starts_with(char::is_numeric);
    is_name.then_some([word, number])
}

/// Returns `text` in normalized Unicode with its divided words joined, for a measure that has its own tokenizer.
pub(crate) fn repair_text(text: &str, language: Language) -> Result<Cow<'_, str>> {
    let mut lines = text.split(['\n', '\r', '\u{c}', '\u{2028}']);
    if !lines.any(|line| line.trim_end().ends_with(['-', '‐', '‑', '\u{ad}'])) {
        return Ok(normalize_unicode(text));
    }
    let source = Source { sentences: Some(vec![Span::new(0, text.len())]), language, ..Source::new("", text) };
    let document = analyse(&source, Depth::Tokens)?;
    let normalized = NormalizedText::new(&document);
    let (mut repaired, mut offset) = (String::new(), 0);
    for tokens in normalized.split_words(0..document.tokens.len()).filter(|tokens| tokens.len() > 1) {
        let span = document.span_of(tokens.clone()).range();
        repaired.extend([&text[offset..span.start], &normalized.get_form(tokens.start).text]);
        offset = span.end;
    }
    repaired.push_str(&text[offset..]);
    Ok(normalize_unicode(&repaired).into_owned().into())
}
