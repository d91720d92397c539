//! Explanations of a resolver's decision on each pronoun.

use rustc_hash::FxHashMap;
use strum::Display;

use crate::document::{Chains, Document, Pronoun, Span};

/// The decision on one third-person pronoun.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The span of the pronoun.
    pub pronoun: Span,
    /// The span of the selected antecedent.
    pub antecedent: Option<Span>,
    /// The selected referent if it has no span: `*` for the product under review, or `#` for its manufacturer.
    pub unnamed: Option<&'static str>,
    /// The rule that a rule-based resolver applied, or the reason why the pronoun was skipped.
    pub rule: Option<&'static str>,
    /// The candidates, in text order or by descending score. Empty if the resolver does not report them.
    pub candidates: Vec<Candidate>,
}

/// One candidate antecedent.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The span of the phrase.
    pub span: Span,
    /// The label of a candidate that has no span: `*`, `#`, or `NULL` for no antecedent.
    pub unnamed: Option<&'static str>,
    /// The filter that rejected the candidate, if any.
    pub rejected: Option<Filter>,
    /// The factors that contribute to the score. Factors that do not apply are omitted.
    pub factors: Vec<Factor>,
}

impl Candidate {
    /// Returns the sum of the points of `factors`.
    pub fn score(&self) -> f32 {
        self.factors.iter().fold(0.0, |sum, factor| sum + factor.compute_points())
    }
}

/// One indicator or salience factor of a candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factor {
    /// The name of the factor.
    pub name: &'static str,
    /// The feature value, which is 1 for most factors.
    pub value: f32,
    /// The multiplier of `value`.
    pub weight: f32,
}

impl Factor {
    /// Returns `value * weight`, the contribution to the candidate's score.
    pub fn compute_points(self) -> f32 {
        self.value * self.weight
    }
}

/// The constraints that reject a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Filter {
    /// The candidate differs from the pronoun in number.
    Number,
    /// The candidate differs from the pronoun in gender.
    Gender,
    /// The candidate is human and the pronoun is *it*, or it is inanimate and the pronoun is *he* or *she*.
    Animacy,
    /// The candidate's syntactic position in the pronoun's sentence forbids the link.
    Syntax,
}

/// Returns an explanation for each third-person pronoun, with the previous mention in its chain as the antecedent.
pub(super) fn derive_from_chains(document: &Document, chains: &Chains) -> Vec<Explanation> {
    let links = chains.linked().flat_map(|chain| chain.windows(2));
    let previous_mentions: FxHashMap<Span, Span> = links.map(|link| (link[1].span, link[0].span)).collect();
    let pronouns = document
        .tokens
        .iter()
        .map(|token| (token.span, Pronoun::from_form(document.language, &document.words[token.lower])));
    pronouns
        .filter(|(_, pronoun)| pronoun.is_some_and(Pronoun::is_third_person))
        .map(|(pronoun, _)| Explanation {
            pronoun,
            antecedent: previous_mentions.get(&pronoun).copied(),
            unnamed: None,
            rule: None,
            candidates: Vec::new(),
        })
        .collect()
}
