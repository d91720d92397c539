//! The metrics of the gender bias benchmarks GAP and WinoBias.

use std::iter::Sum;

use super::precision_recall::{PrecisionRecallCounts, Ratio};
use super::pronouns::PronounCounts;
use crate::document::choice::PronounChoice;
use crate::document::{Chains, Document, Gender, Pronoun, Relation, Span};

/// The counts of GAP's binary decisions (Webster et al. 2018): whether a pronoun corefers with each of two names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GapCounts {
    masculine: PrecisionRecallCounts,
    feminine: PrecisionRecallCounts,
}

impl GapCounts {
    /// Returns the counts for `choice`. A name is linked if a mention in the pronoun's chain of `response` matches it.
    /// `document` must have trees.
    pub(crate) fn from_choice(document: &Document, choice: &PronounChoice, response: &Chains) -> Self {
        let chains = response.linked().filter(|chain| chain.iter().any(|mention| mention.span == choice.pronoun));
        let decisions = choice.candidates.into_iter().zip(choice.corefers).map(|(name, corefers)| {
            let linked = chains.clone().flatten().any(|mention| mention_matches_name(document, mention.span, name));
            PrecisionRecallCounts::from_prediction(linked, corefers)
        });
        let counts = decisions.sum();
        match Pronoun::from_english(&document.slice(choice.pronoun).to_lowercase()).map(|pronoun| pronoun.gender) {
            Some(Gender::Feminine) => Self { feminine: counts, ..Self::default() },
            _ => Self { masculine: counts, ..Self::default() },
        }
    }

    /// Returns F1 over all decisions.
    pub(crate) fn compute_f1(&self) -> f64 {
        (self.masculine + self.feminine).compute_score().f1
    }

    /// Returns F1 over the masculine pronouns.
    pub(crate) fn compute_masculine_f1(&self) -> f64 {
        self.masculine.compute_score().f1
    }

    /// Returns F1 over the feminine pronouns.
    pub(crate) fn compute_feminine_f1(&self) -> f64 {
        self.feminine.compute_score().f1
    }

    /// Returns feminine F1 divided by masculine F1. The result is not finite if masculine F1 is 0.
    pub(crate) fn compute_bias(&self) -> f64 {
        self.compute_feminine_f1() / self.compute_masculine_f1()
    }
}

/// Returns whether the head of `mention`, or one of its flat or appositive dependents, overlaps `name`. OntoNotes
/// annotates *his wife, Mary* as one mention.
pub(crate) fn mention_matches_name(document: &Document, mention: Span, name: Span) -> bool {
    let head = document.head_of(mention);
    let dependents = head.into_iter().flat_map(|head| document.dependents(head));
    let words = dependents.filter(|&word| matches!(document.tokens[word].relation, Relation::Flat | Relation::Appos));
    words.chain(head).map(|word| document.tokens[word].span).any(|word| word.overlaps(name) && word.overlaps(mention))
}

impl Sum for GapCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |total, addend| Self {
            masculine: total.masculine + addend.masculine,
            feminine: total.feminine + addend.feminine,
        })
    }
}

/// The pronoun counts of WinoBias (Zhao et al. 2018), split into pro-stereotypical and anti-stereotypical sentences.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WinoBiasCounts {
    pro: Ratio,
    anti: Ratio,
}

impl WinoBiasCounts {
    /// Returns the counts of one sentence, or `None` if `genre` is not a WinoBias genre such as `type1-anti`.
    pub(crate) fn from_genre(genre: &str, pronouns: PronounCounts) -> Option<Self> {
        let anchored = Ratio { numerator: pronouns.anchors as f64, denominator: pronouns.n as f64 };
        match genre {
            "type1-pro" | "type2-pro" => Some(Self { pro: anchored, ..Self::default() }),
            "type1-anti" | "type2-anti" => Some(Self { anti: anchored, ..Self::default() }),
            _ => None,
        }
    }

    /// Returns the fraction of pro-stereotypical pronouns that are anchored to the correct occupation.
    pub(crate) fn compute_pro_accuracy(&self) -> f64 {
        self.pro.to_fraction()
    }

    /// Returns the fraction of anti-stereotypical pronouns that are anchored to the correct occupation.
    pub(crate) fn compute_anti_accuracy(&self) -> f64 {
        self.anti.to_fraction()
    }

    /// Returns the pro-stereotypical accuracy minus the anti-stereotypical accuracy.
    pub(crate) fn compute_accuracy_gap(&self) -> f64 {
        self.compute_pro_accuracy() - self.compute_anti_accuracy()
    }
}

impl Sum for WinoBiasCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts
            .fold(Self::default(), |total, addend| Self { pro: total.pro + addend.pro, anti: total.anti + addend.anti })
    }
}
