//! Salience of discourse referents, which halves with each sentence, for RAP and Kennedy and Boguraev's variant.

use super::Discourse;
use crate::document::{Document, NounPhrase, Relation, Role};
use crate::resolve::Factor;

/// The maximum sentence distance of a candidate. Beyond it, any salience has decayed to nearly zero.
const MAX_SENTENCE_DISTANCE: usize = 8;

/// A salience factor: its name, its weight and a predicate for the phrases that it applies to.
pub(super) type SalienceFactor = (&'static str, f32, fn(&Document, &NounPhrase) -> bool);

/// The salience of each chain, which is the sum over its mentions of the factors that apply to them. A factor counts
/// once per sentence.
pub(super) struct SalienceModel {
    factor_definitions: &'static [SalienceFactor],
    /// The state of each chain, indexed by its first phrase. `None` until a pronoun joins the chain.
    chains: Vec<Option<SalienceState>>,
}

#[derive(Clone, Copy)]
struct SalienceState {
    /// The index of the last sentence that mentions the chain.
    sentence: usize,
    /// A bit mask of the factors that apply in `sentence`.
    factor_mask: u16,
    /// The salience from earlier sentences, decayed to `sentence`.
    residual_salience: f32,
}

impl SalienceModel {
    pub(super) fn new(discourse: &Discourse, factor_definitions: &'static [SalienceFactor]) -> Self {
        Self { factor_definitions, chains: vec![None; discourse.phrases.len()] }
    }

    /// Returns the admissible candidate for `pronoun` with the highest salience plus `local_factors`. Ties go to the
    /// nearest. Adds the pronoun's factors to that candidate's chain.
    pub(super) fn select_antecedent<const N: usize>(
        &mut self,
        discourse: &Discourse,
        pronoun: usize,
        local_factors: impl Fn(usize) -> [Factor; N],
    ) -> Option<usize> {
        let current_sentence = discourse.get_sentence_index(pronoun);
        let mut best = None;
        for candidate in
            discourse.iter_preceding(pronoun, MAX_SENTENCE_DISTANCE).chain(discourse.iter_following(pronoun))
        {
            if discourse.check_candidate(pronoun, candidate) {
                let state = self.get_state(discourse, discourse.get_referent(candidate));
                let score =
                    discourse.compute_score(self.iter_factors(state, current_sentence).chain(local_factors(candidate)));
                if best.is_none_or(|(best_score, _)| score > best_score) {
                    best = Some((score, candidate));
                }
            }
        }
        let (_, antecedent) = best?;
        let referent = discourse.get_referent(antecedent);
        let (chain_state, pronoun_state) = (self.get_state(discourse, referent), self.get_state(discourse, pronoun));
        self.chains[referent] = Some(if chain_state.sentence == current_sentence {
            SalienceState { factor_mask: chain_state.factor_mask | pronoun_state.factor_mask, ..chain_state }
        } else {
            SalienceState {
                residual_salience: self.iter_factors(chain_state, current_sentence).map(Factor::compute_points).sum(),
                ..pronoun_state
            }
        });
        Some(antecedent)
    }

    fn get_state(&self, discourse: &Discourse, referent: usize) -> SalienceState {
        self.chains[referent].unwrap_or_else(|| {
            let applies = self
                .factor_definitions
                .iter()
                .map(|(_, _, applies)| applies(discourse.document, &discourse.phrases[referent]));
            let factors = applies.enumerate().map(|(bit, applies)| u16::from(applies) << bit).sum();
            SalienceState {
                sentence: discourse.get_sentence_index(referent),
                factor_mask: factors,
                residual_salience: 0.0,
            }
        })
    }

    fn iter_factors(&self, state: SalienceState, current_sentence: usize) -> impl Iterator<Item = Factor> + Clone {
        let value = 0.5_f32.powi(current_sentence.saturating_sub(state.sentence) as i32);
        let active_factors =
            self.factor_definitions.iter().enumerate().filter(move |(bit, _)| state.factor_mask >> bit & 1 == 1);
        let residual_factor = (state.residual_salience > 0.0).then_some(Factor {
            name: "earlier-mentions",
            value,
            weight: state.residual_salience,
        });
        active_factors.map(move |(_, &(name, weight, _))| Factor { name, value, weight }).chain(residual_factor)
    }
}

/// Returns a factor whose value is 1 if `applies`, and otherwise 0.
pub(super) fn make_binary_factor(name: &'static str, weight: f32, applies: bool) -> Factor {
    Factor { name, value: f32::from(applies), weight }
}

/// Returns whether `phrase` is not nested in another noun phrase.
pub(super) fn is_outermost(document: &Document, phrase: &NounPhrase) -> bool {
    !matches!(phrase.role, Role::Possessor | Role::Complement)
        && document.tokens[phrase.head].relation != Relation::Conj
        && !document.ancestors(phrase.head).any(|head| document.tokens[head].relation.to_universal() == Relation::Acl)
}

/// Returns the head of the verb's prepositional phrase that equals or contains `phrase` within its clause.
pub(super) fn find_enclosing_oblique(document: &Document, phrase: &NounPhrase) -> Option<usize> {
    let relation = |token: usize| document.tokens[token].relation.to_universal();
    let mut heads = std::iter::once(phrase.head).chain(document.ancestors(phrase.head));
    let outermost = heads.find(|&head| !matches!(relation(head), Relation::Nmod | Relation::Conj))?;
    (relation(outermost) == Relation::Obl).then_some(outermost)
}
