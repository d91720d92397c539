//! CogNIAC (Baldwin 1997): six ordered rules. A pronoun stays unresolved if none applies.

use super::{AntecedentConstraints, Discourse};
use crate::document::{PronounForm, Role};

pub(in crate::resolve) fn resolve(discourse: &mut Discourse) {
    let mut admissible = Vec::new();
    discourse.link_pronouns(AntecedentConstraints::STANDARD, |discourse, pronoun| {
        admissible.clear();
        admissible.extend(
            discourse
                .iter_preceding(pronoun, usize::MAX)
                .filter(|&candidate| discourse.check_candidate(pronoun, candidate)),
        );
        let (rule, antecedent) = apply_first_matching_rule(discourse, pronoun, &admissible)?;
        discourse.record_rule(rule);
        Some(antecedent)
    });
}

/// Returns the name of the first rule that selects one of `admissible` (ordered nearest first), and that antecedent.
fn apply_first_matching_rule(
    discourse: &Discourse,
    pronoun: usize,
    admissible: &[usize],
) -> Option<(&'static str, usize)> {
    // Phrases of the same chain count as one candidate.
    let select_unique = |rule, applies: &dyn Fn(usize) -> bool| {
        let mut candidates = admissible.iter().copied().filter(|&candidate| applies(candidate));
        let nearest = candidates.next()?;
        candidates
            .all(|other| discourse.get_referent(other) == discourse.get_referent(nearest))
            .then_some((rule, nearest))
    };
    let distance = |candidate| discourse.get_sentence_distance(pronoun, candidate);
    let is_subject = |phrase: usize| discourse.phrases[phrase].role == Role::Subject;
    let reflexive = || {
        let nearest = admissible.first().filter(|_| discourse.has_form(pronoun, PronounForm::Reflexive))?;
        Some(("reflexive", *nearest))
    };
    select_unique("unique in discourse", &|_| true)
        .or_else(reflexive)
        .or_else(|| select_unique("unique in current and prior", &|candidate| distance(candidate) <= 1))
        .or_else(|| {
            select_unique("possessive", &|candidate| {
                distance(candidate) == 1 && is_same_possessive(discourse, pronoun, candidate)
            })
        })
        .or_else(|| select_unique("unique in current", &|candidate| distance(candidate) == 0))
        .or_else(|| {
            select_unique("unique subject", &|candidate| {
                distance(candidate) == 1 && is_subject(candidate) && is_subject(pronoun)
            })
        })
}

/// Returns whether `pronoun` and `candidate` are the same possessive pronoun on the same noun: *his car* and *his car*.
fn is_same_possessive(discourse: &Discourse, pronoun: usize, candidate: usize) -> bool {
    let words = |phrase: usize| {
        let tokens = &discourse.document.tokens;
        let possessor = &tokens[discourse.phrases[phrase].head];
        discourse
            .has_form(phrase, PronounForm::Possessive)
            .then(|| (possessor.lower, tokens[possessor.head as usize].lower))
    };
    words(pronoun).is_some() && words(pronoun) == words(candidate)
}
