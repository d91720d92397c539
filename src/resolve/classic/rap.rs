//! RAP (Lappin and Leass 1994): syntactic filters, then salience from grammatical role.

use super::salience::{SalienceFactor, SalienceModel, find_enclosing_oblique, is_outermost, make_binary_factor};
use super::{AntecedentConstraints, Discourse};
use crate::document::{Document, NounPhrase, Role, Tag};

pub(super) const CATAPHORA_WEIGHT: f32 = -175.0;
pub(super) const PARALLELISM_WEIGHT: f32 = 35.0;

const SALIENCE_FACTORS: &[SalienceFactor] = &[
    ("sentence-recency", 100.0, |_, _| true),
    ("subject", 80.0, |_, phrase| phrase.role == Role::Subject),
    ("existential", 70.0, |_, phrase| phrase.role == Role::Existential),
    ("accusative", 50.0, |_, phrase| phrase.role == Role::Object),
    ("indirect-or-oblique", 40.0, |document, phrase| {
        phrase.role == Role::IndirectObject || (phrase.role == Role::Oblique && !is_in_adverbial(document, phrase))
    }),
    ("head-noun", 80.0, is_outermost),
    ("non-adverbial", 50.0, |document, phrase| !is_in_adverbial(document, phrase)),
];

pub(in crate::resolve) fn resolve(discourse: &mut Discourse) {
    let mut salience = SalienceModel::new(discourse, SALIENCE_FACTORS);
    discourse.link_pronouns(AntecedentConstraints::STANDARD, |discourse, pronoun| {
        salience.select_antecedent(discourse, pronoun, |candidate| {
            let is_parallel = discourse.phrases[candidate].role == discourse.phrases[pronoun].role;
            [
                make_binary_factor("parallelism", PARALLELISM_WEIGHT, is_parallel),
                make_binary_factor("cataphora", CATAPHORA_WEIGHT, candidate > pronoun),
            ]
        })
    });
}

/// Returns whether `phrase` is in a prepositional phrase that is fronted or delimited by a comma.
fn is_in_adverbial(document: &Document, phrase: &NounPhrase) -> bool {
    find_enclosing_oblique(document, phrase).is_some_and(|oblique| {
        let start = document.subtree(oblique).start;
        let is_comma = |token: usize| document.tokens[token].tag == Tag::Comma;
        oblique < document.tokens[oblique].head as usize || is_comma(start) || is_comma(start.saturating_sub(1))
    })
}
