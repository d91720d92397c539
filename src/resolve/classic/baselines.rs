//! The baselines of Mitkov's workbench, which use only agreement.

use rand::seq::IteratorRandom;

use super::{AntecedentConstraints, Discourse};
use crate::learn::create_keyed_rng;

const AGREEMENT_CONSTRAINTS: AntecedentConstraints =
    AntecedentConstraints { syntax: false, ..AntecedentConstraints::STANDARD };

/// Links each pronoun to the nearest agreeing phrase.
pub(in crate::resolve) fn resolve_most_recent(discourse: &mut Discourse) {
    discourse.link_pronouns(AGREEMENT_CONSTRAINTS, |discourse, pronoun| {
        discourse.iter_preceding(pronoun, usize::MAX).find(|&candidate| discourse.check_candidate(pronoun, candidate))
    });
}

/// Links each pronoun to a random agreeing phrase from its sentence or the previous two.
pub(in crate::resolve) fn resolve_random(discourse: &mut Discourse, seed: u64) {
    let mut rng = create_keyed_rng(&discourse.document.text, seed);
    discourse.link_pronouns(AGREEMENT_CONSTRAINTS, |discourse, pronoun| {
        discourse
            .iter_preceding(pronoun, 2)
            .filter(|&candidate| discourse.check_candidate(pronoun, candidate))
            .choose(&mut rng)
    });
}
