//! Agreement between a pronoun and a candidate in number, gender and animacy.

use super::AntecedentConstraints;
use crate::document::{Animacy, Definiteness, Gender, NounPhrase, Number, PhraseKind};
use crate::resolve::Filter;

/// Returns the filter by which `candidate` disagrees with `pronoun`, if any. `previous_agreement` is the gender and
/// number of the last pronoun in the candidate's chain: a doctor once called *she* cannot be *he*.
pub(super) fn find_conflict(
    pronoun: &NounPhrase,
    candidate: &NounPhrase,
    previous_agreement: Option<(Gender, Number)>,
    constraints: AntecedentConstraints,
) -> Option<Filter> {
    let (gender, number) = previous_agreement.unwrap_or((candidate.gender, candidate.number));
    if pronoun.number == Number::Plural {
        let agrees =
            number != Number::Singular || (constraints.singular_they && allows_singular_they(candidate, gender));
        return (!agrees).then_some(Filter::Number);
    }
    if number == Number::Plural {
        return Some(Filter::Number);
    }
    // A noun's neuter gender is derived from its animacy, so a resolver without animacy must not use it.
    let is_gender_explicit = gender != Gender::Neuter || previous_agreement.is_some() || candidate.pronoun().is_some();
    let is_animal_it = candidate.animacy == Animacy::Animal && pronoun.gender == Gender::Neuter;
    if is_gender_explicit && !is_animal_it && gender != Gender::Unknown && gender != pronoun.gender {
        return Some(Filter::Gender);
    }
    let has_animacy_conflict = match pronoun.gender {
        Gender::Neuter => candidate.animacy == Animacy::Human,
        _ => candidate.animacy == Animacy::Inanimate,
    };
    (constraints.animacy && has_animacy_conflict).then_some(Filter::Animacy)
}

/// Returns whether `candidate` is one of the four kinds of singular antecedent that MARS'06 allows for *they*.
fn allows_singular_they(candidate: &NounPhrase, gender: Gender) -> bool {
    let is_person = candidate.animacy == Animacy::Human && candidate.kind == PhraseKind::Common;
    let is_quantified = is_person && candidate.definiteness == Definiteness::Quantified;
    let is_underspecified = is_person && gender == Gender::Unknown;
    // `collective` covers collective nouns and the names of organisations.
    candidate.collective || is_quantified || is_underspecified
}
