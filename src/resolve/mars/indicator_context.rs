//! Computation of the indicators that apply to a candidate.

use super::indicator::{Indicator, IndicatorSet};
use super::{Version, terms};
use crate::analyse::english::lexicon::{self, NounClass, VerbClass};
use crate::document::{
    Animacy, Definiteness, Document, EntityType, NounPhrase, PhraseKind, Pos, Relation, Role, Tag, Word,
};
use crate::resolve::classic::{AntecedentConstraints, Discourse};

/// The number of phrases on either side of a candidate that approximate its paragraph, which many texts do not mark.
const PARAGRAPH_WINDOW_PHRASES: usize = 40;
/// The number of a document's candidates that count as frequent.
const FREQUENT_CANDIDATE_COUNT: usize = 3;

/// The document-level data from which the indicators are computed.
pub(super) struct IndicatorContext {
    version: Version,
    /// For each phrase, the indicators that apply independently of the pronoun.
    static_indicators: Vec<IndicatorSet>,
}

impl IndicatorContext {
    pub(super) fn new(discourse: &Discourse, version: Version, constraints: AntecedentConstraints) -> Self {
        let (document, phrases) = (discourse.document, discourse.phrases);
        let is_revised = version >= Version::Mars02;
        let is_term =
            if is_revised { terms::mark_keyword_phrases(document) } else { terms::mark_repeated_compounds(document) };
        let frequent = if is_revised { find_frequent_candidates(discourse, version, constraints) } else { Vec::new() };
        let keys: Vec<_> = phrases.iter().map(|phrase| get_key_lemma(document, phrase)).collect();
        let mut last_sentence = None;
        let static_indicators = phrases.iter().enumerate().map(|(index, phrase)| {
            let nearby = &keys
                [index.saturating_sub(PARAGRAPH_WINDOW_PHRASES)..keys.len().min(index + PARAGRAPH_WINDOW_PHRASES + 1)];
            let repeat_count =
                keys[index].map_or(0, |_| nearby.iter().filter(|&&other| other == keys[index]).count() - 1);
            let is_first = last_sentence.replace(discourse.get_sentence_index(index)) != last_sentence;
            let is_definite = matches!(phrase.definiteness, Definiteness::Definite | Definiteness::Demonstrative);
            IndicatorSet::default()
                .with_indicator(Indicator::FirstNounPhrase, is_first)
                .with_indicator(Indicator::IndicatingVerb, follows_indicating_verb(document, phrase))
                .with_indicator(Indicator::RepeatedOnce, repeat_count == 1)
                .with_indicator(Indicator::RepeatedOften, repeat_count > 1)
                .with_indicator(Indicator::Term, is_term[index])
                .with_indicator(Indicator::Indefinite, !is_definite)
                .with_indicator(Indicator::Prepositional, find_preposition(document, phrase).is_some())
                .with_indicator(Indicator::BoostPronoun, phrase.pronoun().is_some())
                .with_indicator(Indicator::FrequentCandidate, keys[index].is_some_and(|key| frequent.contains(&key)))
        });
        Self { version, static_indicators: static_indicators.collect() }
    }

    pub(super) fn compute_indicators(&self, discourse: &Discourse, pronoun: usize, candidate: usize) -> IndicatorSet {
        let document = discourse.document;
        let (anaphor, phrase) = (&discourse.phrases[pronoun], &discourse.phrases[candidate]);
        let distance = discourse.get_sentence_distance(pronoun, candidate);
        let referent = discourse.get_referent(candidate);
        // A resolved pronoun counts as a further mention of its antecedent, and inherits its lexical indicators.
        let is_inherited = |indicator| self.static_indicators[referent].contains(indicator);
        let is_repeated = is_inherited(Indicator::RepeatedOnce) || is_inherited(Indicator::RepeatedOften);
        self.static_indicators[candidate]
            .with_indicator(Indicator::RepeatedOnce, referent != candidate && !is_repeated)
            .with_indicator(Indicator::RepeatedOften, referent != candidate && is_repeated)
            .with_indicator(Indicator::Term, is_inherited(Indicator::Term))
            .with_indicator(Indicator::FrequentCandidate, is_inherited(Indicator::FrequentCandidate))
            .with_indicator(
                Indicator::Collocation,
                get_collocation(document, anaphor)
                    .is_some_and(|pattern| Some(pattern) == get_collocation(document, phrase)),
            )
            .with_indicator(Indicator::ImmediateReference, is_immediate_reference(document, anaphor, phrase))
            .with_indicator(Indicator::SameSentence, distance == 0)
            .with_indicator(Indicator::OneSentenceBack, distance == 1)
            .with_indicator(Indicator::TwoSentencesBack, distance == 2)
            .with_indicator(Indicator::ThreeSentencesBack, distance == 3)
            .with_indicator(Indicator::Parallelism, self.version >= Version::Mars02 && anaphor.role == phrase.role)
            .with_indicator(
                Indicator::SelectionalPreference,
                self.version >= Version::Mars06
                    && satisfies_selectional_preference(document, anaphor, &discourse.phrases[referent]),
            )
    }
}

/// Returns the lemma that identifies mentions of the same entity: the head, or the last word of a name.
pub(super) fn get_key_lemma(document: &Document, phrase: &NounPhrase) -> Option<Word> {
    match phrase.kind {
        PhraseKind::Name => Some(document.tokens[phrase.base.end - 1].lemma),
        PhraseKind::Common => Some(document.tokens[phrase.head].lemma),
        _ => None,
    }
}

/// Returns the keys of the phrases that are most often admissible candidates for the document's pronouns.
fn find_frequent_candidates(discourse: &Discourse, version: Version, constraints: AntecedentConstraints) -> Vec<Word> {
    let document = discourse.document;
    let mut counts = vec![0_u32; document.words.len()];
    Discourse::new(document, false).link_pronouns(constraints, |discourse, pronoun| {
        for candidate in version.iter_candidates(discourse, pronoun) {
            if let Some(key) = get_key_lemma(document, &discourse.phrases[candidate]) {
                counts[key.index()] += u32::from(discourse.check_candidate(pronoun, candidate));
            }
        }
        None
    });
    terms::select_top_words(document, FREQUENT_CANDIDATE_COUNT, |word| {
        Some(counts[word.index()] as f32).filter(|&count| count > 1.0)
    })
}

#[rustfmt::skip]
fn follows_indicating_verb(document: &Document, phrase: &NounPhrase) -> bool {
    phrase.role == Role::Object && matches!(
        document.lemma(document.tokens[phrase.head].head as usize),
        "analyse" | "analyze" | "assess" | "check" | "consider" | "cover" | "define" | "describe" | "develop"
            | "discuss" | "examine" | "explore" | "highlight" | "identify" | "illustrate" | "investigate" | "outline"
            | "present" | "report" | "review" | "show" | "study" | "summarise" | "summarize" | "survey"
            | "synthesise" | "synthesize"
    )
}

fn find_preposition(document: &Document, phrase: &NounPhrase) -> Option<Word> {
    let token = &document.tokens[phrase.head];
    let first_conjunct = if token.relation == Relation::Conj { token.head as usize } else { phrase.head };
    let case = &document.tokens[document.dependent(first_conjunct, Relation::Case)?];
    (case.tag != Tag::Pos).then_some(case.lemma)
}

/// Returns the lemma of the verb or predicate that governs `phrase`, with the phrase's role and preposition.
fn get_collocation(document: &Document, phrase: &NounPhrase) -> Option<(Word, Role, Option<Word>)> {
    let is_argument = matches!(phrase.role, Role::Subject | Role::Object | Role::IndirectObject | Role::Oblique);
    let verb = document.head(phrase.head).filter(|_| is_argument)?;
    Some((document.tokens[verb].lemma, phrase.role, find_preposition(document, phrase)))
}

/// Returns whether `phrase` and `pronoun` are the objects in *V1 NP and V2 it*, or in a longer sequence of such verbs.
fn is_immediate_reference(document: &Document, pronoun: &NounPhrase, phrase: &NounPhrase) -> bool {
    if pronoun.role != Role::Object || phrase.role != Role::Object {
        return false;
    }
    let verb = |phrase: &NounPhrase| document.tokens[phrase.head].head as usize;
    let (first, second) = (verb(phrase), verb(pronoun));
    let is_connective = |word: usize| {
        word < second
            && matches!(document.lower(word), "and" | "or" | "before" | "after" | "until" | "so" | "then" | ",")
    };
    document.head(second) == Some(first)
        && matches!(document.tokens[second].relation, Relation::Conj | Relation::Advcl)
        && document.dependents(second).any(is_connective)
}

/// Returns whether `referent` satisfies the selectional preference of the governor of `pronoun`, such as a sentient
/// subject for *think* or an edible object for *eat*.
fn satisfies_selectional_preference(document: &Document, pronoun: &NounPhrase, referent: &NounPhrase) -> bool {
    let Some(governor) = document.head(pronoun.head) else { return false };
    let is_sentient = matches!(referent.animacy, Animacy::Human | Animacy::Animal) || referent.collective;
    let entry = || lexicon::lookup_word(document.lemma(governor));
    match document.tokens[pronoun.head].relation {
        Relation::Nsubj if is_sentient && document.tokens[governor].pos == Pos::Verb => matches!(
            entry().verb,
            Some(
                VerbClass::Cognition
                    | VerbClass::Communication
                    | VerbClass::Consumption
                    | VerbClass::Emotion
                    | VerbClass::Perception
            )
        ),
        Relation::NmodPoss if is_sentient => {
            matches!(
                entry().noun,
                Some(NounClass::Person | NounClass::Body | NounClass::Feeling | NounClass::Cognition)
            )
        }
        Relation::Obj if matches!(referent.entity, EntityType::Substance | EntityType::Plant) => {
            entry().verb == Some(VerbClass::Consumption)
        }
        _ => false,
    }
}
