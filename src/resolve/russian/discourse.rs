//! The left-to-right pass over a document that collects the hypotheses of each pronoun.

use rustc_hash::FxHashMap;

use super::speech::is_speaker;
use super::terms::{DomainDictionary, hash_stem};
use crate::document::{Agreement, Animacy, Document, NounPhrase, PhraseKind, Pos, Relation, Role, Span};
use crate::learn::hashing::hash_feature;

/// The maximum distance in sentences of a strict hypothesis.
const MAX_STRICT_SENTENCE_DISTANCE: u32 = 2;
/// The maximum distance in sentences of the subjects, people and pronouns that only the ranker considers.
const MAX_SENTENCE_DISTANCE: u32 = 6;
/// The maximum number of phrase hypotheses per pronoun, which keeps the running time linear.
const MAX_PHRASE_COUNT: usize = 20;
const PRODUCT_ENTITY: u64 = 1;
const MAKER_ENTITY: u64 = 2;

/// A possible referent of a pronoun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HypothesisTarget {
    /// The phrase with this index.
    Phrase(usize),
    /// The product under review, which need not be named: `*`.
    Product,
    /// The manufacturer of the product: `#`.
    Maker,
    /// No identifiable referent.
    Null,
}

/// One candidate for a pronoun.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hypothesis {
    pub target: HypothesisTarget,
    /// Equal to `target`, unless that is an earlier pronoun, in which case it is the end of that pronoun's chain.
    pub anchor: HypothesisTarget,
    /// The identifier that all hypotheses about one entity share.
    pub entity: u64,
    /// The confidence in the chain of links to `anchor`.
    pub chain_confidence: f32,
    /// Whether the hypothesis is near and agrees in its likely class, which all methods but the ranker require.
    pub is_strict: bool,
}

/// A method's output for the hypotheses of one pronoun.
pub(super) struct HypothesisRanking {
    pub scores: Vec<f32>,
    /// The index of the best hypothesis that has an anchor.
    pub chosen: Option<usize>,
    /// The value that is compared with an operating point's threshold.
    pub confidence: f32,
    /// The confidence in this link that is propagated to later pronouns.
    pub chain_confidence: f32,
}

/// The decision on one pronoun.
pub(crate) struct PronounDecision {
    pub pronoun: Span,
    /// The index of the pronoun among the document's phrases.
    pub phrase: usize,
    /// The target and the score of each hypothesis.
    pub scored: Vec<(HypothesisTarget, f32)>,
    pub chosen: Option<Hypothesis>,
    pub confidence: f32,
}

impl PronounDecision {
    /// Returns the selected hypothesis if `confidence` is at least `threshold`.
    pub(crate) fn apply_threshold(&self, threshold: f32) -> Option<Hypothesis> {
        self.chosen.filter(|_| self.confidence >= threshold)
    }
}

/// The statistics of one entity's mentions so far.
#[derive(Clone, Copy, Default)]
pub(super) struct EntityHistory {
    /// The number of mentions, including resolved pronouns.
    pub mention_count: u32,
    pub subject_count: u32,
    pub pronoun_count: u32,
    /// The agreement classes of those pronouns.
    pub pronoun_agreement: Agreement,
    /// The head token of the latest mention.
    pub last_mention: usize,
    /// The head tokens of the latest mentions as a speaker and as a subject.
    pub last_as_speaker: Option<usize>,
    pub last_as_subject: Option<usize>,
    pub has_full_name: bool,
    /// The agreement classes of the entity's nouns in the nominative, where the tagger is most accurate.
    pub nominative_agreement: Agreement,
}

/// The state of a document up to the current pronoun.
pub(super) struct RussianDiscourse<'a> {
    pub document: &'a Document,
    pub terms: &'a DomainDictionary,
    /// For each phrase, the hypothesis that it provides to later pronouns.
    phrases: Vec<Hypothesis>,
    /// The indices of the phrases processed so far, sorted by head token.
    processed: Vec<usize>,
    histories: FxHashMap<u64, EntityHistory>,
}

impl<'a> RussianDiscourse<'a> {
    /// Calls `decide` on each pronoun in text order, with its hypotheses: the preceding phrases, nearest first, then
    /// the product and maker if they agree, and last NULL. Non-strict hypotheses are passed only if
    /// `include_non_strict`.
    pub(super) fn resolve_pronouns(
        document: &'a Document,
        terms: &'a DomainDictionary,
        include_non_strict: bool,
        decide: &mut dyn FnMut(&Self, &NounPhrase, &[Hypothesis]) -> HypothesisRanking,
    ) -> Vec<PronounDecision> {
        let mut order: Vec<usize> = (0..document.phrases.len()).collect();
        order.sort_by_key(|&index| document.phrases[index].head);
        let phrases = build_initial_hypotheses(document, terms);
        let mut discourse = Self { document, terms, phrases, processed: Vec::new(), histories: FxHashMap::default() };
        let mut decisions = Vec::new();
        for index in order {
            let phrase = &document.phrases[index];
            if phrase.pronoun().is_some() {
                let hypotheses = discourse.collect_hypotheses(phrase, include_non_strict);
                let HypothesisRanking { scores, chosen, confidence, chain_confidence } =
                    decide(&discourse, phrase, &hypotheses);
                let chosen = chosen.map(|hypothesis_index| hypotheses[hypothesis_index]);
                if let Some(chosen) = chosen {
                    discourse.phrases[index] =
                        Hypothesis { target: HypothesisTarget::Phrase(index), chain_confidence, ..chosen };
                }
                let scored = hypotheses.iter().map(|hypothesis| hypothesis.target).zip(scores).collect();
                decisions.push(PronounDecision {
                    pronoun: document.tokens[phrase.head].span,
                    phrase: index,
                    scored,
                    chosen,
                    confidence,
                });
            }
            discourse.record_mention(index);
        }
        decisions
    }

    fn record_mention(&mut self, index: usize) {
        let phrase = &self.document.phrases[index];
        let history = self.histories.entry(self.phrases[index].entity).or_default();
        (history.mention_count, history.last_mention) = (history.mention_count + 1, phrase.head);
        history.subject_count += u32::from(phrase.role == Role::Subject);
        history.last_as_speaker = is_speaker(self.document, phrase).then_some(phrase.head).or(history.last_as_speaker);
        history.last_as_subject = (phrase.role == Role::Subject).then_some(phrase.head).or(history.last_as_subject);
        history.has_full_name |= is_full_name(phrase);
        if phrase.pronoun().is_some() {
            history.pronoun_count += 1;
            history.pronoun_agreement |= phrase.inflection.likely;
        } else if phrase.inflection.nominative {
            history.nominative_agreement |= phrase.inflection.likely;
        }
        self.processed.push(index);
    }

    fn collect_hypotheses(&self, pronoun: &NounPhrase, include_non_strict: bool) -> Vec<Hypothesis> {
        let (document, pronoun_agreement) = (self.document, pronoun.inflection.likely);
        let sentence_distance = |index: usize| {
            document.tokens[pronoun.head].sentence - document.tokens[document.phrases[index].head].sentence
        };
        let filter_hypothesis = |&index: &usize| {
            let (phrase, hypothesis) = (&document.phrases[index], self.phrases[index]);
            let likely = |phrase: &NounPhrase| phrase.inflection.likely.intersects(pronoun_agreement);
            let is_near = sentence_distance(index) <= MAX_STRICT_SENTENCE_DISTANCE;
            let is_strict = is_near && likely(phrase) && self.get_phrase(hypothesis.anchor).is_none_or(likely);
            let is_salient = phrase.role == Role::Subject || phrase.animacy != Animacy::Inanimate;
            let is_loose_match =
                phrase.inflection.possible.intersects(pronoun_agreement) && (is_near || is_salient && likely(phrase));
            // *Им* can be singular or plural, but not once its own antecedent is known.
            let anchor_agrees = match hypothesis.anchor {
                HypothesisTarget::Phrase(anchor) => {
                    document.phrases[anchor].inflection.possible.intersects(pronoun_agreement)
                }
                HypothesisTarget::Product => {
                    self.terms.product.is_some_and(|(_, class)| class.intersects(pronoun_agreement))
                }
                HypothesisTarget::Maker => Agreement::PLURAL.intersects(pronoun_agreement),
                HypothesisTarget::Null => true,
            };
            (phrase.base.end <= pronoun.head && anchor_agrees && (is_strict || include_non_strict && is_loose_match))
                .then_some(Hypothesis { is_strict, ..hypothesis })
        };
        let recent = self
            .processed
            .iter()
            .rev()
            .take(8 * MAX_PHRASE_COUNT)
            .take_while(|&&index| sentence_distance(index) <= MAX_SENTENCE_DISTANCE);
        let mut hypotheses: Vec<Hypothesis> = recent.filter_map(filter_hypothesis).take(MAX_PHRASE_COUNT).collect();
        let unnamed =
            |target, entity| Hypothesis { target, anchor: target, entity, chain_confidence: 1.0, is_strict: true };
        if let Some((_, class)) = self.terms.product {
            hypotheses.extend(
                class.intersects(pronoun_agreement).then(|| unnamed(HypothesisTarget::Product, PRODUCT_ENTITY)),
            );
            hypotheses.extend(
                Agreement::PLURAL.intersects(pronoun_agreement).then(|| unnamed(HypothesisTarget::Maker, MAKER_ENTITY)),
            );
        }
        hypotheses.push(unnamed(HypothesisTarget::Null, 0));
        hypotheses
    }

    pub(super) fn get_phrase(&self, target: HypothesisTarget) -> Option<&'a NounPhrase> {
        if let HypothesisTarget::Phrase(index) = target { Some(&self.document.phrases[index]) } else { None }
    }

    pub(super) fn get_history(&self, hypothesis: &Hypothesis) -> EntityHistory {
        self.histories.get(&hypothesis.entity).copied().unwrap_or_default()
    }

    /// Yields the entity identifier of every phrase. That of a pronoun is final only after the pronoun is resolved.
    pub(super) fn iter_entities(&self) -> impl Iterator<Item = u64> {
        self.phrases.iter().map(|hypothesis| hypothesis.entity)
    }

    /// Returns whether the anchor of `hypothesis` is in the domain dictionary. The product and maker count as terms.
    pub(super) fn is_term(&self, hypothesis: &Hypothesis) -> bool {
        match self.get_phrase(hypothesis.anchor) {
            Some(noun) => self.terms.contains(hash_stem(self.document.lemma(noun.head))),
            None => hypothesis.anchor != HypothesisTarget::Null,
        }
    }
}

pub(super) fn is_full_name(phrase: &NounPhrase) -> bool {
    phrase.kind == PhraseKind::Name && phrase.animacy == Animacy::Human && phrase.base.end > phrase.head + 1
}

/// Returns whether `phrase` matches the dictionary's word for the product in stem and number.
pub(super) fn is_product_mention(document: &Document, terms: &DomainDictionary, phrase: &NounPhrase) -> bool {
    let is_match = |(stem, class): (u64, Agreement)| {
        class.intersects(phrase.inflection.likely) && stem == hash_stem(document.lemma(phrase.head))
    };
    phrase.kind != PhraseKind::Coordination && terms.product.is_some_and(is_match)
}

/// Returns the initial hypothesis of each phrase. Nouns share an entity if they share a stem and number, and names if
/// their last words do. A name and its title also share one.
fn build_initial_hypotheses(document: &Document, terms: &DomainDictionary) -> Vec<Hypothesis> {
    let build_hypothesis = |(index, phrase): (usize, &NounPhrase)| {
        let entity = match phrase.kind {
            PhraseKind::Pronoun(_) | PhraseKind::Coordination => hash_feature(0, [index as u64]),
            _ if is_product_mention(document, terms, phrase) => PRODUCT_ENTITY,
            _ => {
                let is_plural = phrase.inflection.likely == Agreement::PLURAL;
                hash_feature(1, [hash_stem(document.lemma(phrase.base.end - 1)), u64::from(is_plural)])
            }
        };
        let target = HypothesisTarget::Phrase(index);
        let (anchor, chain_confidence) =
            if phrase.pronoun().is_some() { (HypothesisTarget::Null, 0.0) } else { (target, 1.0) };
        Hypothesis { target, anchor, entity, chain_confidence, is_strict: false }
    };
    let mut hypotheses: Vec<Hypothesis> = document.phrases.iter().enumerate().map(build_hypothesis).collect();
    let filter_by_kind = |kind| document.phrases.iter().enumerate().filter(move |(_, phrase)| phrase.kind == kind);
    let nouns: FxHashMap<usize, usize> =
        filter_by_kind(PhraseKind::Common).map(|(index, noun)| (noun.head, index)).collect();
    for (index, name) in filter_by_kind(PhraseKind::Name) {
        if let Some(title) =
            find_title(document, name, &nouns).filter(|&title| hypotheses[title].entity != PRODUCT_ENTITY)
        {
            hypotheses[title].entity = hypotheses[index].entity;
        }
    }
    hypotheses
}

/// Returns the phrase that `name` is in apposition to. `nouns` maps head tokens to phrase indices. The parser often
/// misses the *министр* of *министр транспорта РФ Игорь Левитин*, so a full name also matches a human noun in the same
/// sequence of nouns.
fn find_title(document: &Document, name: &NounPhrase, nouns: &FxHashMap<usize, usize>) -> Option<usize> {
    let is_apposed = matches!(document.tokens[name.head].relation, Relation::Appos | Relation::Flat);
    let ancestors = document.ancestors(name.head).take(if is_apposed { 3 } else { 0 });
    let is_in_run = |&token_index: &usize| {
        let token = &document.tokens[token_index];
        token.sentence == document.tokens[name.head].sentence
            && token.pos != Pos::Verb
            && document.lower(token_index) != ","
    };
    let preceding_tokens = (0..name.head).rev().take(if is_full_name(name) { 10 } else { 0 }).take_while(is_in_run);
    let noun = |head: usize| nouns.get(&head).map(|&index| (index, &document.phrases[index]));
    let in_same_case =
        preceding_tokens.filter_map(noun).filter(|(_, noun)| noun.inflection.nominative == name.inflection.nominative);
    let is_compatible =
        |noun: &NounPhrase| noun.animacy == name.animacy && noun.inflection.possible.intersects(name.inflection.likely);
    ancestors.filter_map(noun).chain(in_same_case).find(|(_, noun)| is_compatible(noun)).map(|(index, _)| index)
}
