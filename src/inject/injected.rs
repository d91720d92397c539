//! A document as input to a task, and the counting of its terms.

use std::borrow::Cow;
use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::antecedents::list_resolved_pronouns;
use super::chain_bonus::ChainBonus;
use super::splice::{Alignment, Rewritten};
use crate::Result;
use crate::analyse::analyse;
use crate::document::{Chains, Depth, Document, Mention, Span};

/// The span that covers any text.
pub const WHOLE_TEXT: Span = Span { start: 0, end: u32::MAX };

/// A unit that a task counts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term<T> {
    /// One of the task's own terms, such as a stem or a bigram.
    Text(T),
    /// A chain, under [`Injection::Entities`](super::Injection::Entities).
    Entity {
        /// The index of the chain in its document.
        chain: usize,
        /// The tokens of its short name, by which other documents and queries can match it. Empty if it has none.
        name: Range<usize>,
    },
}

/// Tokens that a chain adds at `token_index`.
#[derive(Clone, Debug)]
pub(super) struct TermAddition {
    pub token_index: usize,
    pub chain: usize,
    pub tokens: Range<usize>,
}

/// The kind of a document's additions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AdditionKind {
    /// Antecedents, at their pronouns.
    Antecedents,
    /// Mentions, each at its own position.
    ChainLengths,
    /// The names of chains, at their mentions.
    Entities,
}

/// A link that reached a task, as spans of the original text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UsedLink {
    pub antecedent: Span,
    pub mention: Span,
}

/// A document with one arm's chains injected.
#[derive(Clone, Debug)]
pub struct Injected<'a> {
    document: Cow<'a, Document>,
    alignment: Alignment,
    kind: AdditionKind,
    /// Sorted by `token_index`.
    additions: Vec<TermAddition>,
    bonuses: Vec<ChainBonus>,
    /// The chains, with spans of the original text.
    chains: Chains,
}

impl<'a> Injected<'a> {
    /// Returns `document` unchanged, which is the result of every injection without chains.
    pub fn without_chains(document: &'a Document) -> Self {
        Self::with_additions(document, AdditionKind::Antecedents, Vec::new())
    }

    pub(super) fn with_additions(document: &'a Document, kind: AdditionKind, mut additions: Vec<TermAddition>) -> Self {
        additions.sort_by_key(|addition| addition.token_index);
        let document = Cow::Borrowed(document);
        Self {
            document,
            alignment: Alignment::default(),
            kind,
            additions,
            bonuses: Vec::new(),
            chains: Chains::default(),
        }
    }

    pub(super) fn with_bonuses(document: &'a Document, bonuses: Vec<ChainBonus>) -> Self {
        Self { bonuses, ..Self::without_chains(document) }
    }

    pub(super) fn from_rewritten(original: &'a Document, rewritten: Rewritten, depth: Depth) -> Result<Self> {
        let Rewritten { source, alignment } = rewritten;
        if source.text == original.text {
            return Ok(Self::without_chains(original));
        }
        Ok(Self { document: Cow::Owned(analyse(&source, depth)?), alignment, ..Self::without_chains(original) })
    }

    pub(super) fn with_chains(self, chains: &Chains) -> Self {
        Self { chains: chains.clone(), ..self }
    }

    /// Maps `span` of the original text to the corresponding span of [`Injected::document`].
    pub fn map_span(&self, span: Span) -> Span {
        self.alignment.to_rewritten(span)
    }

    /// Returns the arm's chains with spans of [`Injected::document`], without singletons.
    pub fn chains(&self) -> Chains {
        let map_mention = |mention: &Mention| Mention { span: self.map_span(mention.span), ..*mention };
        let map_chain =
            |chain: &[Mention]| chain.iter().map(map_mention).filter(|new| new.span.start < new.span.end).collect();
        Chains::new(self.chains.linked().map(map_chain).filter(|chain: &Vec<Mention>| chain.len() > 1))
    }

    /// Lists the links of the arm's chains that changed the task's input, given the `original` document.
    pub(crate) fn list_used_links(&self, original: &Document) -> Vec<UsedLink> {
        let link_to_first = |chain: &[Mention]| -> Vec<_> {
            chain[1..].iter().map(|mention| UsedLink { antecedent: chain[0].span, mention: mention.span }).collect()
        };
        let all_links = self.chains.linked().flat_map(link_to_first);
        if self.kind != AdditionKind::Antecedents || !self.bonuses.is_empty() {
            return all_links.collect();
        }
        if matches!(self.document, Cow::Owned(_)) {
            // An edit of a nested mention does not start at the start of the enclosing mention.
            let is_replaced = |span: Span| self.alignment.has_change_in(Span { end: span.start + 1, ..span });
            let is_name = |mention: &&Mention| original.pronoun_of(original.tokens_in(mention.span)).is_none();
            let list_replaced = |chain: &[Mention]| -> Vec<_> {
                let mut kept_mentions = chain.iter().filter(|mention| !is_replaced(mention.span));
                let antecedent = kept_mentions.find(is_name).unwrap_or(&chain[0]).span;
                let replaced = chain.iter().filter(|mention| is_replaced(mention.span));
                replaced.map(|mention| UsedLink { antecedent, mention: mention.span }).collect()
            };
            return self.chains.linked().flat_map(list_replaced).collect();
        }
        let pronouns = list_resolved_pronouns(original, &self.chains).into_iter();
        let counted = pronouns.filter(|&(token, _)| !self.find_additions_in(&(token..token + 1)).is_empty());
        counted
            .map(|(token, antecedent)| UsedLink { antecedent: antecedent.span, mention: original.tokens[token].span })
            .collect()
    }

    /// Returns the document to process. Its sentences have the same indices as the original's.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Returns the token indices of [`Injected::document`] that correspond to `span` of the original text.
    pub fn tokens_in(&self, span: Span) -> Range<usize> {
        self.document.tokens_in(self.map_span(span))
    }

    /// Calls `add` with each term in `span` of the original text ([`WHOLE_TEXT`] for the whole of it) and a
    /// weight. A term's frequency is the sum of its weights. Those of the text itself come first, in order, and weigh 1.
    ///
    /// `read` appends the task's terms in a run of tokens of [`Injected::document`].
    ///
    /// ```
    /// use ablate::document::{Chains, Depth, Source, Span};
    /// use ablate::inject::{Injection, Term, WHOLE_TEXT};
    ///
    /// let document = ablate::analyse::analyse(&Source::new("", "Otters swim. They dive."), Depth::Trees)?;
    /// let chains = Chains::new([[Span::new(0, 6), Span::new(13, 17)]]);
    /// let injected = Injection::ChainLength.apply(&document, &chains, Depth::Tokens)?;
    /// let mut otters = 0;
    /// injected.count_terms(
    ///     WHOLE_TEXT,
    ///     |tokens, words| words.extend(tokens.map(|token| injected.document().lower(token))),
    ///     |term, weight| otters += if term == Term::Text("otters") { weight } else { 0 },
    /// );
    /// assert_eq!(otters, 1 + 2);
    /// # Ok::<(), ablate::Error>(())
    /// ```
    pub fn count_terms<T: Clone + Eq + Hash>(
        &self,
        span: Span,
        mut read: impl FnMut(Range<usize>, &mut Vec<T>),
        mut add: impl FnMut(Term<T>, u32),
    ) {
        let tokens = self.tokens_in(span);
        self.visit_unweighted_terms(tokens.clone(), &mut read, |term| add(term, 1));
        if self.kind != AdditionKind::ChainLengths {
            return;
        }
        let mut mentions: Vec<&TermAddition> = self.find_additions_in(&tokens).iter().collect();
        mentions.sort_by_key(|mention| mention.chain);
        let mut terms = Vec::new();
        for chain in mentions.chunk_by(|lhs, rhs| lhs.chain == rhs.chain) {
            chain.iter().for_each(|mention| read(mention.tokens.start..mention.tokens.end.min(tokens.end), &mut terms));
            let mut seen = FxHashSet::default();
            let distinct = terms.drain(..).filter(|term| seen.insert(term.clone()));
            distinct.for_each(|term| add(Term::Text(term), chain.len() as u32));
        }
    }

    /// [`Injected::count_terms`] for a task whose terms must be words: an entity counts as the terms of its name.
    pub fn count_named_terms<T: Clone + Eq + Hash>(
        &self,
        span: Span,
        read: impl Fn(Range<usize>, &mut Vec<T>),
        mut add: impl FnMut(T, u32),
    ) {
        let mut terms = Vec::new();
        self.count_terms(span, &read, |term, weight| match term {
            Term::Text(term) => add(term, weight),
            Term::Entity { name, .. } => {
                read(name, &mut terms);
                terms.drain(..).for_each(|term| add(term, weight));
            }
        });
    }

    /// Calls `add` with each term in `tokens`, without the weights of chain lengths.
    pub(crate) fn visit_unweighted_terms<T>(
        &self,
        tokens: Range<usize>,
        mut read: impl FnMut(Range<usize>, &mut Vec<T>),
        mut add: impl FnMut(Term<T>),
    ) {
        let mut terms = Vec::with_capacity(tokens.len());
        let additions = self.find_additions_in(&tokens);
        read(tokens, &mut terms);
        if self.kind == AdditionKind::Antecedents {
            additions.iter().for_each(|antecedent| read(antecedent.tokens.clone(), &mut terms));
        }
        terms.into_iter().for_each(|term| add(Term::Text(term)));
        if self.kind == AdditionKind::Entities {
            additions.iter().for_each(|name| add(Term::Entity { chain: name.chain, name: name.tokens.clone() }));
        }
    }

    fn find_additions_in(&self, tokens: &Range<usize>) -> &[TermAddition] {
        let count_before = |token| self.additions.partition_point(|addition| addition.token_index < token);
        &self.additions[count_before(tokens.start)..count_before(tokens.end)]
    }

    /// Adds each chain's bonus to the `scores` of its sentences. `score` scores a mention's tokens.
    pub fn add_chain_scores(&self, scores: &mut [f64], score: impl Fn(Range<usize>) -> f64) {
        self.bonuses.iter().for_each(|bonus| bonus.add_to_scores(scores, &score));
    }
}
