//! TINE (Rios, Aziz and Specia 2011), which compares the arguments of aligned verbs. Roles come from the dependency
//! tree, and verbs are aligned through WordNet.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::text::{SegmentTerm, TextSegment};
use crate::document::{Document, Pos, Relation, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ArgumentRole {
    Agent,
    Patient,
    Recipient,
    Circumstance,
}

const ROLES: [ArgumentRole; 4] =
    [ArgumentRole::Agent, ArgumentRole::Patient, ArgumentRole::Recipient, ArgumentRole::Circumstance];

/// The frequency of each lemma, by hash.
type LemmaCounts = FxHashMap<u64, u32>;

/// A verb, or a predicate with a copula, and the words in each of its [`ROLES`].
struct PredicateFrame<'a> {
    predicate: &'a SegmentTerm,
    arguments: [LemmaCounts; ROLES.len()],
}

/// Returns the argument similarity (adequacy), and TINE: the mean of adequacy and the cosine over all lemmas.
pub(super) fn compute_tine_scores(premise: &TextSegment, hypothesis: &TextSegment) -> [f64; 2] {
    let hypothesis_frames: Vec<PredicateFrame> =
        list_predicates(hypothesis).map(|predicate| PredicateFrame::from_predicate(hypothesis, predicate)).collect();
    let best_match = |hypothesis_frames: &PredicateFrame| {
        let aligned = |premise_predicate: &&SegmentTerm| {
            premise_predicate.lemma == hypothesis_frames.predicate.lemma
                || premise_predicate.is_synonym_of(hypothesis_frames.predicate)
        };
        list_predicates(premise)
            .filter(aligned)
            .map(|premise_predicate| {
                hypothesis_frames.compute_role_similarity(&PredicateFrame::from_predicate(premise, premise_predicate))
            })
            .fold(0.0, f64::max)
    };
    let adequacy = hypothesis_frames.iter().map(best_match).sum::<f64>() / hypothesis_frames.len().max(1) as f64;
    let [left, right] = [premise, hypothesis].map(|text| {
        let mut bag = LemmaCounts::default();
        count_lemmas(&mut bag, &text.terms);
        bag
    });
    [adequacy, adequacy.midpoint(compute_cosine(&left, &right))]
}

fn list_predicates<'a>(text: &'a TextSegment) -> impl Iterator<Item = &'a SegmentTerm> {
    let document = text.document;
    let has_copula = |token| document.dependent(token, Relation::Cop).is_some();
    text.terms.iter().filter(move |term| document.tokens[term.token].pos == Pos::Verb || has_copula(term.token))
}

impl<'a> PredicateFrame<'a> {
    fn from_predicate(text: &TextSegment, predicate: &'a SegmentTerm) -> Self {
        let mut arguments: [LemmaCounts; ROLES.len()] = Default::default();
        for (role, tokens) in find_arguments(text.document, predicate.token) {
            count_lemmas(&mut arguments[role as usize], text.get_terms_in(tokens));
        }
        Self { predicate, arguments }
    }

    /// Returns the mean, over the non-empty roles of `self`, of the cosine with the same role of `other`.
    fn compute_role_similarity(&self, other: &Self) -> f64 {
        let roles = self.arguments.iter().zip(&other.arguments).filter(|(lemma_counts, _)| !lemma_counts.is_empty());
        let count = roles.clone().count();
        if count == 0 {
            1.0
        } else {
            roles.map(|(lemma_counts, other)| compute_cosine(lemma_counts, other)).sum::<f64>() / count as f64
        }
    }
}

/// Returns the role and token range of each argument of `predicate`, including an implicit subject.
fn find_arguments(document: &Document, predicate: usize) -> Vec<(ArgumentRole, Range<usize>)> {
    let relation = |token: usize| document.tokens[token].relation;
    // In "The firm, which ..." and "the firm, founded ...", the argument is the noun's tokens before the clause.
    let modified = document
        .head(predicate)
        .filter(|&noun| relation(predicate).to_universal() == Relation::Acl && noun < predicate);
    let modified = modified.map(|noun| document.subtree(noun).start..document.subtree(predicate).start.max(noun + 1));
    let mut arguments = Vec::new();
    for dependent in document.dependents(predicate) {
        let role = match relation(dependent) {
            Relation::Nsubj | Relation::Csubj | Relation::OblAgent => ArgumentRole::Agent,
            Relation::Obj | Relation::NsubjPass | Relation::CsubjPass | Relation::Ccomp | Relation::Xcomp => {
                ArgumentRole::Patient
            }
            Relation::Iobj => ArgumentRole::Recipient,
            Relation::Obl | Relation::OblUnmarked | Relation::Advmod | Relation::Nmod => ArgumentRole::Circumstance,
            _ => continue,
        };
        let is_relative = matches!(document.tokens[dependent].tag, Tag::Wp | Tag::Wdt);
        arguments.push((role, modified.clone().filter(|_| is_relative).unwrap_or_else(|| document.subtree(dependent))));
    }

    let subject = |verb| {
        document
            .dependents(verb)
            .find(|&token| matches!(relation(token).to_universal(), Relation::Nsubj | Relation::Csubj))
    };
    if subject(predicate).is_none() {
        let controlled = matches!(relation(predicate), Relation::Conj | Relation::Xcomp | Relation::Advcl);
        let shared = document.head(predicate).filter(|_| controlled).and_then(subject);
        let has_dependent = |relation| document.dependent(predicate, relation).is_some();
        let passive = has_dependent(Relation::AuxPass)
            || (document.tokens[predicate].tag == Tag::Vbn && !has_dependent(Relation::Obj));
        let implicit_subject = modified.or_else(|| shared.map(|subject| document.subtree(subject)));
        arguments.extend(
            implicit_subject.map(|tokens| (if passive { ArgumentRole::Patient } else { ArgumentRole::Agent }, tokens)),
        );
    }
    arguments
}

fn count_lemmas(bag: &mut LemmaCounts, terms: &[SegmentTerm]) {
    terms.iter().filter(|term| term.is_content).for_each(|term| *bag.entry(term.lemma).or_default() += 1);
}

fn compute_cosine(left: &LemmaCounts, right: &LemmaCounts) -> f64 {
    let product = |left: &LemmaCounts, right: &LemmaCounts| {
        let shared = left.iter().filter_map(|(lemma, &count)| Some(u64::from(count) * u64::from(*right.get(lemma)?)));
        shared.sum::<u64>() as f64
    };
    product(left, right) / (product(left, left) * product(right, right)).sqrt().max(1.0)
}

#[cfg(test)]
mod tests {
    use super::super::text::apply_metric;
    use super::*;

    fn compute_adequacy(premise: &str, hypothesis: &str) -> f64 {
        apply_metric(premise, hypothesis, compute_tine_scores)[0]
    }

    #[test]
    fn tine_with_swapped_arguments_has_zero_adequacy() {
        assert_eq!(apply_metric("The dog chased the cat.", "The dog chased the cat.", compute_tine_scores), [1.0, 1.0]);
        assert_eq!(apply_metric("The dog chased the cat.", "The cat chased the dog.", compute_tine_scores), [0.0, 0.5]);
        assert_eq!(compute_adequacy("The dog chased the cat.", "The dog chased the rabbit."), 0.5);
        assert_eq!(compute_adequacy("The dog chased the cat.", "The dog ate the cat."), 0.0);
    }

    #[test]
    fn adequacy_is_one_for_passives_synonyms_and_implicit_subjects() {
        for premise in [
            "The farm was bought by the teacher.",
            "The teacher purchased the farm.",
            "The teacher left the city and bought the farm.",
            "We met the teacher who bought the farm.",
        ] {
            assert_eq!(compute_adequacy(premise, "The teacher bought the farm."), 1.0, "{premise}");
        }
    }
}
