//! Gold labels of hypotheses, for training and scoring.

use rustc_hash::{FxHashMap, FxHashSet};

use super::discourse::{Hypothesis, HypothesisRanking, HypothesisTarget, is_full_name};
use crate::analyse::russian::{self, is_quantity};
use crate::corpus::Record;
use crate::corpus::jsonl::CodePointIndex;
use crate::document::{Agreement, Animacy, Chains, Document, NounPhrase, PhraseKind, Relation, Span};
use crate::{Error, Result};

/// The gold annotation of the pronouns of one text.
#[derive(Clone)]
pub(crate) struct RussianKey {
    /// Every third-person pronoun, whether or not it has an antecedent.
    pub pronouns: Vec<Span>,
    chains: Chains,
    unnamed: Vec<(Span, HypothesisTarget)>,
}

impl RussianKey {
    /// Returns the key of `record`, or `None` if it has no chains. The record's fields `product` and `maker` list the
    /// pronouns that refer to those.
    pub(crate) fn from_record(record: &Record) -> Result<Option<Self>> {
        let Some(chains) = record.gold.chains.clone() else { return Ok(None) };
        let (code_points, mut unnamed) = (CodePointIndex::new(&record.source.text), Vec::new());
        for (name, target) in [("product", HypothesisTarget::Product), ("maker", HypothesisTarget::Maker)] {
            let Some(listed) = record.other_keys.get(name).filter(|listed| listed.is_array()) else { continue };
            let make_error = |message| Error::input(&record.source.id, None, format!("in `{name}`: {message}"));
            let spans: Vec<_> =
                serde_json::from_value(listed.clone()).map_err(|error| make_error(error.to_string()))?;
            for span in spans {
                unnamed.push((code_points.to_span(span).map_err(make_error)?, target));
            }
        }
        Ok(Some(Self { pronouns: russian::find_pronouns(&record.source.text), chains, unnamed }))
    }

    /// Returns a copy of the key in which `map_span` is applied to every span.
    pub(crate) fn map_spans(&self, map_span: impl Fn(Span) -> Span) -> Self {
        let map_span = &map_span;
        Self {
            pronouns: self.pronouns.iter().copied().map(map_span).collect(),
            chains: Chains::new(self.chains.iter().map(|chain| chain.iter().map(|mention| map_span(mention.span)))),
            unnamed: self.unnamed.iter().map(|&(span, target)| (map_span(span), target)).collect(),
        }
    }
}

/// An analysed document with its key.
pub(crate) struct LabelledDocument {
    pub document: Document,
    pub key: RussianKey,
    chain_of_span: FxHashMap<Span, usize>,
    chain_of_phrase: Vec<Option<usize>>,
}

impl LabelledDocument {
    pub(crate) fn new(document: Document, key: RussianKey) -> Self {
        let chains = key.chains.iter().enumerate();
        let mut mentions: Vec<(Span, usize)> =
            chains.flat_map(|(chain, mentions)| mentions.iter().map(move |mention| (mention.span, chain))).collect();
        // A phrase is assigned to the smallest mention that it represents.
        mentions.sort_by_key(|(span, _)| std::cmp::Reverse(span.range().len()));
        let mut phrases_by_token = vec![Vec::new(); document.tokens.len()];
        for (index, phrase) in document.phrases.iter().enumerate() {
            let end = if phrase.kind == PhraseKind::Coordination { phrase.head + 1 } else { phrase.base.end };
            (phrase.head..end).for_each(|token| phrases_by_token[token].push(index));
        }
        let mut chain_of_phrase = vec![None; document.phrases.len()];
        for &(span, chain) in &mentions {
            find_representative_phrases(&document, span, &phrases_by_token)
                .into_iter()
                .for_each(|index| chain_of_phrase[index] = Some(chain));
        }
        Self { document, key, chain_of_span: mentions.into_iter().collect(), chain_of_phrase }
    }

    /// Returns whether `target` is the gold referent of the pronoun at `span`.
    pub(crate) fn is_correct(&self, span: Span, target: HypothesisTarget) -> bool {
        match target {
            HypothesisTarget::Phrase(index) => {
                self.chain_of_span.get(&span).is_some_and(|&chain| self.chain_of_phrase[index] == Some(chain))
            }
            _ => self.key.unnamed.contains(&(span, target)),
        }
    }

    /// Returns the gold chain of the phrase at `index`.
    pub(super) fn get_chain(&self, index: usize) -> Option<usize> {
        self.chain_of_phrase[index]
    }

    /// Returns the chains that contain a person's full name.
    pub(super) fn find_person_chains(&self) -> FxHashSet<usize> {
        let named = self.document.phrases.iter().zip(&self.chain_of_phrase).filter(|(phrase, _)| is_full_name(phrase));
        named.filter_map(|(_, &chain)| chain).collect()
    }

    /// Returns whether each of `hypotheses` is correct. The last, NULL, is correct if no other is.
    pub(super) fn compute_labels(&self, pronoun: &NounPhrase, hypotheses: &[Hypothesis]) -> Vec<bool> {
        let span = self.document.tokens[pronoun.head].span;
        let mut labels: Vec<bool> =
            hypotheses.iter().map(|hypothesis| self.is_correct(span, hypothesis.target)).collect();
        labels[hypotheses.len() - 1] = !labels.contains(&true);
        labels
    }

    /// Selects the nearest hypothesis that is correct according to `labels`.
    pub(super) fn select_gold_hypothesis(hypotheses: &[Hypothesis], labels: &[bool]) -> HypothesisRanking {
        let chosen =
            (0..labels.len()).find(|&index| labels[index] && hypotheses[index].anchor != HypothesisTarget::Null);
        HypothesisRanking { scores: Vec::new(), chosen, confidence: 1.0, chain_confidence: 1.0 }
    }
}

/// Returns the phrases that represent the mention at `span`, since no supported corpus marks heads. These are the first
/// noun, which heads a Russian phrase, the noun that it quantifies, its appositions, and a person's name that ends the
/// mention. If the first noun starts a coordination, it is included only in the singular, which indicates a parse
/// error.
fn find_representative_phrases(document: &Document, span: Span, phrases_by_token: &[Vec<usize>]) -> Vec<usize> {
    let (tokens, phrases) = (document.tokens_in(span), &document.phrases);
    let contained_phrases = tokens.clone().flat_map(|token| &phrases_by_token[token]).copied();
    let (coordinations, nouns): (Vec<_>, Vec<_>) = contained_phrases
        .filter(|&index| phrases[index].pronoun().is_none() || tokens.len() == 1)
        .partition(|&index| phrases[index].kind == PhraseKind::Coordination);
    let Some(&first) = nouns.first() else { return Vec::new() };
    let head = phrases[first].head;
    let is_whole = |&index: &usize| phrases[index].head == head && phrases[index].base.end <= tokens.end;
    let whole = coordinations.into_iter().find(is_whole);
    let quantified_noun = nouns.iter().find(|&&index| !is_quantity(document.lemma(phrases[index].head))).copied();
    let is_representative = |&index: &usize| {
        let phrase = &phrases[index];
        let is_apposed = matches!(document.tokens[phrase.head].relation, Relation::Appos | Relation::Flat)
            && document.head(phrase.head) == Some(head);
        let is_person = phrase.kind == PhraseKind::Name && phrase.animacy == Animacy::Human;
        let is_named = is_person
            && phrase.base.end >= tokens.end
            && (phrases[first].animacy == Animacy::Human || phrase.base.end > phrase.head + 1);
        (index == first || Some(index) == quantified_noun || is_apposed || is_named)
            && (whole.is_none() || phrase.inflection.likely != Agreement::PLURAL)
    };
    nouns.iter().copied().filter(is_representative).chain(whole).collect()
}
