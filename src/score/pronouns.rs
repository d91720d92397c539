//! Metrics of third-person pronoun resolution.

use std::iter::Sum;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Chains, Document, Pronoun, Span};

/// The outcome for one third-person pronoun that has an earlier mention in its gold chain, its predicted chain or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PronounOutcome {
    /// The span of the pronoun.
    pub pronoun: Span,
    /// The preceding mention in the gold chain. Only pronouns that have one count towards `n`.
    pub gold: Option<Span>,
    /// The preceding mention in the predicted chain.
    pub predicted: Option<Span>,
    /// Whether `predicted` matches a mention of the gold chain by head.
    pub success: bool,
    /// Whether the nearest earlier non-pronominal mention of the predicted chain matches the gold chain by head.
    pub anchored: bool,
}

/// Returns the outcome of each third-person pronoun that has an antecedent in `key` or `response`, in text order.
/// `document` must have trees, which provide the heads.
pub fn compute_pronoun_outcomes(document: &Document, key: &Chains, response: &Chains) -> Vec<PronounOutcome> {
    let mut gold_heads = FxHashSet::default();
    let mut gold_chains = FxHashMap::default();
    let mut outcomes = FxHashMap::default();
    let unresolved = |pronoun, gold| PronounOutcome { pronoun, gold, predicted: None, success: false, anchored: false };
    for (chain_index, chain) in key.linked().enumerate() {
        let mut previous = None;
        for span in chain.iter().map(|mention| mention.span) {
            gold_heads.extend(document.head_of(span).map(|head| (chain_index, head)));
            if let Some((token, _)) =
                find_pronoun_at_span(document, span).filter(|(_, pronoun)| pronoun.is_third_person())
            {
                gold_chains.insert(token, chain_index);
                if previous.is_some() {
                    outcomes.insert(token, unresolved(span, previous));
                }
            }
            previous = Some(span);
        }
    }
    for chain in response.linked() {
        let (mut previous, mut anchor) = (None, None);
        for span in chain.iter().map(|mention| mention.span) {
            let (pronoun, head) = (find_pronoun_at_span(document, span), document.head_of(span));
            if let (Some((token, pronoun)), Some((previous_span, previous_head))) = (pronoun, previous)
                && pronoun.is_third_person()
            {
                let is_correct = |head| {
                    gold_chains.get(&token).copied().zip(head).is_some_and(|member| gold_heads.contains(&member))
                };
                let outcome = outcomes.entry(token).or_insert(unresolved(span, None));
                outcome.predicted = Some(previous_span);
                outcome.success = outcome.gold.is_some() && is_correct(previous_head);
                outcome.anchored = outcome.gold.is_some() && is_correct(anchor);
            }
            if pronoun.is_none() {
                anchor = head;
            }
            previous = Some((span, head));
        }
    }
    let mut outcomes: Vec<_> = outcomes.into_values().collect();
    outcomes.sort_by_key(|outcome| outcome.pronoun);
    outcomes
}

/// Returns the token index and the pronoun if `span` is a pronoun.
pub(crate) fn find_pronoun_at_span(document: &Document, span: Span) -> Option<(usize, Pronoun)> {
    let tokens = document.tokens_in(span);
    Some((tokens.start, document.pronoun_of(tokens)?))
}

/// Totals of [`PronounOutcome`]s. Implements `FromIterator` for outcomes and `Sum` for documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PronounCounts {
    /// The number of pronouns with an earlier mention in their gold chain.
    pub n: usize,
    /// The number of those whose preceding predicted mention is correct.
    pub successes: usize,
    /// The number of those whose nearest earlier non-pronominal predicted mention is correct.
    pub anchors: usize,
    /// The number of pronouns with an earlier mention in their predicted chain.
    pub links: usize,
}

impl PronounCounts {
    /// Returns the totals of `response` against `key` in `document`.
    pub fn from_chains(document: &Document, key: &Chains, response: &Chains) -> Self {
        compute_pronoun_outcomes(document, key, response).into_iter().collect()
    }

    /// Returns `successes / n`, or 0 if `n` is 0.
    pub fn compute_success_rate(self) -> f64 {
        self.successes as f64 / self.n.max(1) as f64
    }

    /// Returns `anchors / n`, or 0 if `n` is 0.
    pub fn compute_anchored_rate(self) -> f64 {
        self.anchors as f64 / self.n.max(1) as f64
    }

    /// Returns `successes / links`, or 0 if `links` is 0.
    pub fn compute_precision(self) -> f64 {
        self.successes as f64 / self.links.max(1) as f64
    }
}

impl Sum for PronounCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |total, addend| Self {
            n: total.n + addend.n,
            successes: total.successes + addend.successes,
            anchors: total.anchors + addend.anchors,
            links: total.links + addend.links,
        })
    }
}

impl FromIterator<PronounOutcome> for PronounCounts {
    fn from_iter<I: IntoIterator<Item = PronounOutcome>>(outcomes: I) -> Self {
        let counts = outcomes.into_iter().map(|outcome| Self {
            n: outcome.gold.is_some().into(),
            successes: outcome.success.into(),
            anchors: outcome.anchored.into(),
            links: outcome.predicted.is_some().into(),
        });
        counts.sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyse::english::phrases::test_fixtures::parse_bracketed_trees;

    /// Tokens: the 0, king 1, met 2, Tom 3, he 4, said 5, he 6, knew 7, it 8, it 9, rained 10.
    const TEXT: &str =
        "nsubj(det(the) king) met obj(Tom) | nsubj(he) said ccomp(nsubj(he) knew obj(it)) | expl(it) rained";

    fn count_pronouns(key: &[&[(usize, usize)]], response: &[&[(usize, usize)]]) -> PronounCounts {
        let document = &parse_bracketed_trees(TEXT);
        let chains = |chains: &[&[(usize, usize)]]| {
            Chains::new(chains.iter().map(|chain| chain.iter().map(|&(start, end)| document.span_of(start..end))))
        };
        PronounCounts::from_chains(document, &chains(key), &chains(response))
    }

    const KING: &[(usize, usize)] = &[(0, 2), (4, 5), (6, 7)];

    #[test]
    fn pronoun_counts_match_antecedents_by_head() {
        let counts = count_pronouns(&[KING], &[&[(1, 2), (4, 5), (6, 7)]]);
        assert_eq!(counts, PronounCounts { n: 2, successes: 2, anchors: 2, links: 2 });
    }

    #[test]
    fn link_to_misresolved_pronoun_counts_as_success_but_not_as_anchored() {
        let counts = count_pronouns(&[KING], &[&[(3, 4), (4, 5), (6, 7)]]);
        assert_eq!(
            (counts.compute_success_rate(), counts.compute_anchored_rate(), counts.compute_precision()),
            (0.5, 0.0, 0.5)
        );
    }

    #[test]
    fn unresolved_pronoun_lowers_success_and_spurious_link_lowers_only_precision() {
        let counts = count_pronouns(&[KING], &[&[(0, 2), (4, 5)], &[(8, 9), (9, 10)]]);
        assert_eq!(counts, PronounCounts { n: 2, successes: 1, anchors: 1, links: 2 });
    }

    #[test]
    fn pronoun_counts_exclude_first_mention_of_gold_chain() {
        let counts = count_pronouns(&[&KING[1..]], &[]);
        assert_eq!((counts.n, counts.compute_success_rate(), counts.compute_precision()), (1, 0.0, 0.0));
    }
}
