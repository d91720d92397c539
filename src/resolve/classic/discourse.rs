//! The state of one pass over a document's pronouns: candidates, links and explanations.
//!
//! Pronouns and candidates are indices into the document's phrases.

use std::cell::RefCell;
use std::ops::Range;

use super::{AntecedentConstraints, agreement, binding};
use crate::document::{
    Chains, Definiteness, Document, EntityType, Gender, Mention, NounPhrase, Number, PhraseKind, Pos, PronounForm,
    Relation, Role, Span,
};
use crate::resolve::is_non_nominal;
use crate::resolve::{Candidate, Explanation, Factor, Filter};

/// The maximum number of phrases searched on either side of a pronoun, which keeps the running time linear.
const MAX_PHRASE_DISTANCE: usize = 100;

pub(in crate::resolve) struct Discourse<'a> {
    pub document: &'a Document,
    pub phrases: &'a [NounPhrase],
    constraints: AntecedentConstraints,
    /// For each phrase, whether it can be an antecedent.
    eligible: Vec<bool>,
    /// For each phrase, the index of the first phrase of its chain.
    referents: Vec<usize>,
    /// The gender and number of the last pronoun of each chain, indexed by the chain's first phrase.
    last_pronoun_agreement: Vec<Option<(Gender, Number)>>,
    explanations: Option<RefCell<Vec<Explanation>>>,
}

impl<'a> Discourse<'a> {
    pub(crate) fn new(document: &'a Document, explain: bool) -> Self {
        let phrases = &document.phrases[..];
        Self {
            document,
            phrases,
            constraints: AntecedentConstraints::STANDARD,
            eligible: phrases.iter().map(|phrase| introduces_referent(document, phrase)).collect(),
            referents: (0..phrases.len()).collect(),
            last_pronoun_agreement: vec![None; phrases.len()],
            explanations: explain.then(RefCell::default),
        }
    }

    /// Links each third-person pronoun, in text order, to the phrase that `choose` returns for it.
    pub(crate) fn link_pronouns(
        &mut self,
        constraints: AntecedentConstraints,
        mut choose: impl FnMut(&Self, usize) -> Option<usize>,
    ) {
        self.constraints = constraints;
        for (pronoun, phrase) in self.phrases.iter().enumerate().filter(|(_, phrase)| is_third_person(phrase)) {
            if let Some(explanations) = &self.explanations {
                let pronoun = self.get_span(pronoun);
                explanations.borrow_mut().push(Explanation {
                    pronoun,
                    antecedent: None,
                    unnamed: None,
                    rule: None,
                    candidates: Vec::new(),
                });
            }
            if constraints.non_nominal && is_non_nominal(self.document, phrase.head) {
                self.eligible[pronoun] = false;
                self.record_rule("non-nominal it");
            } else if let Some(antecedent) = choose(self, pronoun) {
                let referent = self.referents[antecedent];
                self.referents[pronoun] = referent;
                self.last_pronoun_agreement[referent] = Some((phrase.gender, phrase.number));
                self.update_explanation(|explanation| explanation.antecedent = Some(self.get_span(antecedent)));
            }
        }
    }

    pub(crate) fn into_chains(self) -> Chains {
        let mentions: Vec<Mention> = (0..self.phrases.len()).map(|phrase| self.get_span(phrase).into()).collect();
        Chains::from_links(&mentions, self.referents.iter().copied().enumerate())
    }

    pub(crate) fn into_explanations(self) -> Vec<Explanation> {
        let mut explanations = self.explanations.unwrap_or_default().into_inner();
        for explanation in &mut explanations {
            explanation
                .candidates
                .sort_by_key(|candidate| (candidate.span.start, std::cmp::Reverse(candidate.span.end)));
        }
        explanations
    }

    fn get_span(&self, phrase: usize) -> Span {
        self.document.span_of(self.phrases[phrase].tokens.clone())
    }

    pub(crate) fn get_sentence_index(&self, phrase: usize) -> usize {
        self.document.tokens[self.phrases[phrase].head].sentence as usize
    }

    /// Returns the number of sentence boundaries between `candidate` and a later `pronoun`.
    pub(crate) fn get_sentence_distance(&self, pronoun: usize, candidate: usize) -> usize {
        self.get_sentence_index(pronoun).saturating_sub(self.get_sentence_index(candidate))
    }

    /// Returns the index of the first phrase of the chain of `phrase`.
    pub(crate) fn get_referent(&self, phrase: usize) -> usize {
        self.referents[phrase]
    }

    pub(crate) fn has_form(&self, phrase: usize, form: PronounForm) -> bool {
        self.phrases[phrase].pronoun().is_some_and(|pronoun| pronoun.form == form)
    }

    /// Yields the candidates before `pronoun`, nearest first, up to `max_sentence_distance` sentences back.
    pub(crate) fn iter_preceding(&self, pronoun: usize, max_sentence_distance: usize) -> impl Iterator<Item = usize> {
        self.filter_eligible(pronoun.saturating_sub(MAX_PHRASE_DISTANCE)..pronoun)
            .rev()
            .take_while(move |&candidate| self.get_sentence_distance(pronoun, candidate) <= max_sentence_distance)
    }

    /// Yields the non-pronominal candidates after `pronoun` in its sentence, nearest first.
    pub(crate) fn iter_following(&self, pronoun: usize) -> impl Iterator<Item = usize> {
        self.filter_eligible(pronoun + 1..self.phrases.len().min(pronoun + 1 + MAX_PHRASE_DISTANCE))
            .take_while(move |&candidate| self.get_sentence_index(candidate) == self.get_sentence_index(pronoun))
            .filter(|&candidate| self.phrases[candidate].pronoun().is_none())
    }

    fn filter_eligible(&self, phrases: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        phrases.filter(|&phrase| self.eligible[phrase])
    }

    /// Returns whether `candidate` satisfies the constraints, and records the result in the explanation.
    pub(crate) fn check_candidate(&self, pronoun: usize, candidate: usize) -> bool {
        let rejected = self.find_violation(pronoun, candidate);
        self.update_explanation(|explanation| {
            explanation.candidates.push(Candidate {
                span: self.get_span(candidate),
                unnamed: None,
                rejected,
                factors: Vec::new(),
            });
        });
        rejected.is_none()
    }

    fn find_violation(&self, pronoun: usize, candidate: usize) -> Option<Filter> {
        let (anaphor, phrase) = (&self.phrases[pronoun], &self.phrases[candidate]);
        let previous_agreement = self.last_pronoun_agreement[self.referents[candidate]];
        agreement::find_conflict(anaphor, phrase, previous_agreement, self.constraints).or_else(|| {
            let allowed = if self.constraints.syntax {
                self.is_syntactically_allowed(pronoun, candidate)
            } else {
                !phrase.contains(anaphor)
            };
            (!allowed).then_some(Filter::Syntax)
        })
    }

    fn is_syntactically_allowed(&self, pronoun: usize, candidate: usize) -> bool {
        let anaphor = &self.phrases[pronoun];
        let is_same_sentence = self.get_sentence_index(candidate) == self.get_sentence_index(pronoun);
        if self.has_form(pronoun, PronounForm::Reflexive) {
            return is_same_sentence && binding::can_bind(self.document, &self.phrases[candidate], anaphor);
        }
        let is_disjoint = |other: usize| binding::are_disjoint(self.document, anaphor, &self.phrases[other]);
        // In "John left. He saw him", the constraint that excludes "He" also excludes "John".
        let chain_members = (pronoun.saturating_sub(MAX_COARGUMENT_DISTANCE)..pronoun)
            .filter(|&other| other != candidate && self.referents[other] == self.referents[candidate]);
        let is_excluded = (is_same_sentence && is_disjoint(candidate))
            || chain_members
                .filter(|&other| self.get_sentence_index(other) == self.get_sentence_index(pronoun))
                .any(is_disjoint);
        !is_excluded
    }

    /// Returns the total points of `factors`, and records them for the last candidate in the explanation.
    pub(crate) fn compute_score(&self, factors: impl Iterator<Item = Factor> + Clone) -> f32 {
        self.update_explanation(|explanation| {
            if let Some(candidate) = explanation.candidates.last_mut() {
                candidate.factors.extend(factors.clone().filter(|factor| factor.value != 0.0));
            }
        });
        factors.map(Factor::compute_points).sum()
    }

    /// Records `rule` as the rule that decided the current pronoun.
    pub(crate) fn record_rule(&self, rule: &'static str) {
        self.update_explanation(|explanation| explanation.rule = Some(rule));
    }

    fn update_explanation(&self, update: impl FnOnce(&mut Explanation)) {
        if let Some(explanations) = &self.explanations {
            explanations.borrow_mut().last_mut().map(update);
        }
    }
}

/// The maximum number of phrases before a pronoun that are searched for a co-argument in the candidate's chain.
const MAX_COARGUMENT_DISTANCE: usize = 6;

fn is_third_person(phrase: &NounPhrase) -> bool {
    phrase.pronoun().is_some_and(|pronoun| pronoun.is_third_person())
}

/// Returns whether a third-person pronoun could refer to `phrase`. Predicates and appositions only describe another
/// phrase's referent, and modifiers, dates and vocatives introduce none.
fn introduces_referent(document: &Document, phrase: &NounPhrase) -> bool {
    let relation = document.tokens[phrase.head].relation;
    if phrase.pronoun().is_some() {
        return is_third_person(phrase);
    }
    let is_adverbial = matches!(relation, Relation::OblUnmarked | Relation::NmodUnmarked)
        || (!matches!(phrase.role, Role::Subject | Role::Object)
            && (phrase.entity == EntityType::Time || phrase.kind == PhraseKind::Numeral));
    // "at first", "each other"
    let is_fixed_expression = document.tokens[phrase.head].pos == Pos::Adj
        && matches!(phrase.definiteness, Definiteness::Bare | Definiteness::Quantified)
        && phrase.role != Role::Subject;
    let includes_speaker = || {
        let conjuncts =
            document.dependents(phrase.head).filter(|&token| document.tokens[token].relation == Relation::Conj);
        conjuncts.chain([phrase.head]).any(|token| matches!(document.lower(token), "i" | "me" | "you" | "we"))
    };
    !(is_adverbial
        || is_fixed_expression
        || phrase.role == Role::Modifier
        || (phrase.role == Role::Predicate && phrase.kind != PhraseKind::Name)
        || matches!(relation, Relation::Appos | Relation::Vocative | Relation::Reparandum)
        || (phrase.kind == PhraseKind::Coordination && includes_speaker()))
}
