//! Kennedy and Boguraev (1996): RAP's salience from grammatical functions, with possessives and context.

use super::rap::{CATAPHORA_WEIGHT, PARALLELISM_WEIGHT};
use super::salience::{SalienceFactor, SalienceModel, find_enclosing_oblique, is_outermost, make_binary_factor};
use super::{AntecedentConstraints, Discourse};
use crate::document::{Document, Role};

const CONTEXT_WEIGHT: f32 = 50.0;
const HEAD_WEIGHT: f32 = 80.0;

const SALIENCE_FACTORS: &[SalienceFactor] = &[
    ("sentence", 100.0, |_, _| true),
    ("subject", 80.0, |_, phrase| phrase.role == Role::Subject),
    ("existential", 70.0, |_, phrase| phrase.role == Role::Existential),
    ("possessive", 65.0, |_, phrase| phrase.role == Role::Possessor),
    ("accusative", 50.0, |_, phrase| phrase.role == Role::Object),
    ("dative", 40.0, |_, phrase| phrase.role == Role::IndirectObject),
    ("oblique", 30.0, |_, phrase| matches!(phrase.role, Role::Oblique | Role::Complement)),
    ("head", HEAD_WEIGHT, is_outermost),
    ("argument", 50.0, |document, phrase| find_enclosing_oblique(document, phrase).is_none()),
];

pub(in crate::resolve) fn resolve(discourse: &mut Discourse) {
    let mut salience = SalienceModel::new(discourse, SALIENCE_FACTORS);
    let paragraphs = compute_paragraph_indices(discourse.document);
    let mut last_roles = None;
    discourse.link_pronouns(AntecedentConstraints::STANDARD, |discourse, pronoun| {
        let (document, phrases) = (discourse.document, discourse.phrases);
        let roles = |candidate: usize| Some((phrases[pronoun].role, phrases[candidate].role));
        let antecedent = salience.select_antecedent(discourse, pronoun, |candidate| {
            let shares_paragraph = paragraphs[discourse.get_sentence_index(candidate)]
                == paragraphs[discourse.get_sentence_index(pronoun)];
            let shares_embedding = discourse.get_sentence_distance(pronoun, candidate) == 0
                && !is_outermost(document, &phrases[candidate])
                && document.head(phrases[candidate].head).is_some_and(|embedding| {
                    document.head(embedding).is_some()
                        && document.ancestors(phrases[pronoun].head).any(|head| head == embedding)
                });
            [
                make_binary_factor("context", CONTEXT_WEIGHT, shares_paragraph),
                make_binary_factor("locality", HEAD_WEIGHT, shares_embedding),
                make_binary_factor("parallelism", PARALLELISM_WEIGHT, roles(candidate) == last_roles),
                make_binary_factor("cataphora", CATAPHORA_WEIGHT, candidate > pronoun),
            ]
        })?;
        last_roles = roles(antecedent);
        Some(antecedent)
    });
}

/// Returns the paragraph index of each sentence. Blank lines separate paragraphs.
fn compute_paragraph_indices(document: &Document) -> Vec<usize> {
    let (mut paragraph, mut end) = (0, 0);
    let indices = document.sentences.iter().map(|sentence| {
        let gap = document.text.get(end..sentence.span.start as usize).unwrap_or_default();
        paragraph += usize::from(gap.matches('\n').nth(1).is_some());
        end = sentence.span.end as usize;
        paragraph
    });
    indices.collect()
}
