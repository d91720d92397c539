//! The data types that all stages share: text, tokens, trees, noun phrases and chains.
//!
//! A [`Source`] is the input text, and analysis converts it to a [`Document`]. Neither has a field for gold annotation,
//! so a resolver cannot access any.

mod chains;
pub(crate) mod choice;
mod grammar;
mod inflection;
mod labels;
mod language;
mod language_profiles;
mod markup;
mod phrase;
mod pronoun;
mod span;
mod tree;
mod words;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use chains::{Bridge, Chains, Mention};
pub use grammar::{Gender, Number};
pub use inflection::{Agreement, Inflection};
pub use labels::{EntityType, Pos, Relation, Tag};
pub use language::{Language, LanguageCode, OtherScript};
pub use markup::Markup;
pub(crate) use markup::MultiwordToken;
pub use phrase::{Animacy, Definiteness, NounPhrase, PhraseKind, Role};
pub use pronoun::{Person, Pronoun, PronounForm};
pub use span::Span;
pub(crate) use words::is_token_separator;
pub use words::{Word, Words};

/// A text before analysis, with any segmentation that the input provides.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// The name of the document, unique in its dataset.
    pub id: String,
    /// The text.
    pub text: String,
    /// The language whose analyser is applied.
    pub language: Language,
    /// The markup that the text is written in. Only its prose is analysed.
    pub text_format: TextFormat,
    /// Predefined sentence spans, in order. Analysis preserves all of them, including those without tokens.
    pub sentences: Option<Vec<Span>>,
    /// Predefined token spans, in order. Analysis preserves them.
    pub tokens: Option<Vec<Span>>,
    /// The identifiers from a CoNLL input file. They refer to `sentences` and `tokens` by index.
    pub markup: Option<Arc<Markup>>,
}

/// The markup language of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextFormat {
    /// Plain text, in which fenced code, links, tables and the tags of HTML are still recognised.
    #[default]
    Plain,
    /// CommonMark with GitHub's extensions.
    Markdown,
    /// HTML.
    Html,
}

impl Source {
    /// Creates an English source without predefined sentences or tokens.
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { id: id.into(), text: text.into(), ..Self::default() }
    }

    /// Sets the language of the source to `language`.
    pub fn in_language(self, language: Language) -> Self {
        Self { language, ..self }
    }
}

/// The level of analysis of a document. Each depth includes the preceding ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Sentences and tokens.
    #[default]
    Tokens,
    /// Tags, lemmas and entity types.
    Tags,
    /// Dependency trees and noun phrases.
    Trees,
}

/// One word or punctuation mark. Fields beyond the document's [`Depth`] keep their defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// The byte span in the text.
    pub span: Span,
    /// The index of the containing sentence.
    pub sentence: u32,
    /// The lower-case form, with curly quotes replaced by straight ones. In Japanese, the dictionary form.
    pub lower: Word,
    /// The dictionary form, in lower case.
    pub lemma: Word,
    /// The universal part of speech.
    pub pos: Pos,
    /// The Penn Treebank tag, in English.
    pub tag: Tag,
    /// The entity type of the phrase that the token heads.
    pub entity: EntityType,
    /// The document-level index of the head token. For a root, the index of the token itself.
    pub head: u32,
    /// The dependency relation to the head.
    pub relation: Relation,
}

impl Token {
    /// Creates the token at `index` of its document, with default tags and no head.
    pub(crate) fn new_untagged(index: usize, span: Span, lower: Word) -> Self {
        let (pos, tag, entity, relation) = Default::default();
        Self { span, sentence: 0, lower, lemma: lower, pos, tag, entity, head: index as u32, relation }
    }
}

/// One sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    /// The byte span in the text.
    pub span: Span,
    /// The range of token indices.
    pub tokens: Range<usize>,
}

/// An analysed text.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The name of the document, unique in its dataset.
    pub id: String,
    /// The original text of the source.
    pub text: String,
    /// The language whose analyser was applied.
    pub language: Language,
    /// The markup that the text is written in.
    pub text_format: TextFormat,
    /// The depth of the analysis.
    pub depth: Depth,
    /// The string table of the tokens' [`Word`]s.
    pub words: Words,
    /// The tokens, in text order.
    pub tokens: Vec<Token>,
    /// The sentences, in text order. They partition the tokens.
    pub sentences: Vec<Sentence>,
    /// The noun phrases, sorted by start, the longer first.
    pub phrases: Vec<NounPhrase>,
    /// A copy of [`Source::markup`].
    pub(crate) markup: Option<Arc<Markup>>,
    dependents: tree::DependentIndex,
    other_script: OnceLock<Option<OtherScript>>,
}

impl Document {
    /// Creates a document with the text of `source` and no tokens, to be analysed to `depth`.
    pub(crate) fn from_source(source: &Source, depth: Depth) -> Self {
        Self {
            id: source.id.clone(),
            text: source.text.clone(),
            language: source.language,
            text_format: source.text_format,
            depth,
            markup: source.markup.clone(),
            ..Self::default()
        }
    }

    /// Returns [`Language::detect_other_script`] of the text. The result is cached for all resolvers.
    pub(crate) fn detect_other_script(&self) -> Option<OtherScript> {
        *self.other_script.get_or_init(|| self.language.detect_other_script(&self.text))
    }

    /// Returns the text of `span`.
    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// Returns the surface form of the token at index `token`.
    pub fn form(&self, token: usize) -> &str {
        self.slice(self.tokens[token].span)
    }

    /// Returns the lower-case form of the token at index `token`.
    pub fn lower(&self, token: usize) -> &str {
        &self.words[self.tokens[token].lower]
    }

    /// Returns the lemma of the token at index `token`.
    pub fn lemma(&self, token: usize) -> &str {
        &self.words[self.tokens[token].lemma]
    }

    /// Returns the indices of the tokens that overlap `span`.
    pub fn tokens_in(&self, span: Span) -> Range<usize> {
        let first = self.tokens.partition_point(|token| token.span.end <= span.start);
        first..first + self.tokens[first..].partition_point(|token| token.span.start < span.end)
    }

    /// Returns the span from the first to the last of `tokens`, which must not be empty.
    pub fn span_of(&self, tokens: Range<usize>) -> Span {
        Span { start: self.tokens[tokens.start].span.start, end: self.tokens[tokens.end - 1].span.end }
    }
}
