//! The rule-based pronoun resolvers, and the agreement, binding and discourse state that they share with MARS.

mod agreement;
pub(super) mod baselines;
pub(super) mod binding;
pub(super) mod cogniac;
mod constraints;
mod discourse;
pub(super) mod hobbs;
pub(super) mod kennedy_boguraev;
pub(super) mod rap;
mod salience;
#[cfg(test)]
pub(super) mod tests;

pub(super) use constraints::AntecedentConstraints;
pub(super) use discourse::Discourse;

use super::{Explanation, Resolver};
use crate::Result;
use crate::document::{Chains, Document};

/// Adapts an algorithm over a [`Discourse`] to the [`Resolver`] trait.
pub(super) struct RuleBasedResolver<A>(A);

impl<A: Fn(&mut Discourse)> RuleBasedResolver<A> {
    pub(super) fn new(algorithm: A) -> Self {
        Self(algorithm)
    }
}

impl<A: Fn(&mut Discourse) + Send + Sync> Resolver for RuleBasedResolver<A> {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let mut discourse = Discourse::new(document, false);
        self.0(&mut discourse);
        Ok(discourse.into_chains())
    }

    fn explain(&self, document: &Document) -> Result<Vec<Explanation>> {
        let mut discourse = Discourse::new(document, true);
        self.0(&mut discourse);
        Ok(discourse.into_explanations())
    }
}
