//! Scores sentences by their term weights, and selects the highest-scoring ones.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use strum::{EnumString, VariantNames};

use super::combined::SentenceWeights;
use super::sentence_scores::SentenceScores;
use crate::document::{Document, Language, Sentence};
use crate::inject::{Injected, Term, WHOLE_TEXT};
use crate::learn::filter::extend_filtered;
use crate::learn::hashing::hash_string;
use crate::parallel;
use crate::task::Stemmer;
use crate::task::normalize::{NormalizedForm, NormalizedText};

/// The term weighting scheme.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(super) enum TermWeighting {
    Tf,
    TfIdf,
}

/// The method that aggregates term weights into a sentence score.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(super) enum SentenceScoring {
    Sum,
    Mean,
    /// The sum, with position, length and redundancy.
    Combined,
}

/// The unit in which the compression rate is measured.
#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(super) enum BudgetUnit {
    Sentences,
    Words,
}

/// The document frequency of each term in a collection.
pub(super) struct DocumentFrequencies {
    document_count: usize,
    frequencies: FxHashMap<u64, u32>,
}

impl DocumentFrequencies {
    pub(super) fn from_documents(arm: &[Injected]) -> Self {
        let collect_terms = |document: &Document| -> FxHashSet<u64> {
            let normalized = NormalizedText::new(document);
            // The forms include lemmas that no token has, which must not count.
            let mut is_used = vec![false; normalized.forms.len()];
            (0..document.tokens.len()).for_each(|token| is_used[normalized.get_form_index(token)] = true);
            let forms = normalized.forms.iter().zip(is_used).filter(|(form, is_used)| *is_used && form.is_word());
            forms.map(|(form, _)| hash_term(document.language, form)).collect()
        };
        let mut frequencies = FxHashMap::default();
        for term in parallel::map(arm.iter().map(Injected::document), collect_terms).into_iter().flatten() {
            *frequencies.entry(term).or_default() += 1;
        }
        Self { document_count: arm.len(), frequencies }
    }

    fn compute_idf(&self, term: u64) -> f64 {
        self.frequencies.get(&term).map_or(0.0, |&frequency| (self.document_count as f64 / f64::from(frequency)).ln())
    }
}

/// Returns the hash of the term for `form`. Languages other than English are stemmed, because they are more inflected.
fn hash_term(language: Language, form: &NormalizedForm) -> u64 {
    if language == Language::English {
        hash_string(&form.text)
    } else {
        hash_string(&Stemmer::from_language(language).stem(&form.text))
    }
}

/// Returns, for each of `forms`, the index of the first form with the same term.
fn assign_term_indices(language: Language, forms: &[NormalizedForm]) -> Vec<usize> {
    if language == Language::English || Stemmer::from_language(language) == Stemmer::None {
        return (0..forms.len()).collect();
    }
    let mut first = FxHashMap::default();
    // The key includes `is_content`, so that a content form is not merged with a stop word of the same stem ("том",
    // "то").
    let key = |form: &NormalizedForm| (hash_term(language, form), form.is_content());
    forms.iter().enumerate().map(|(index, form)| *first.entry(key(form)).or_insert(index)).collect()
}

impl SentenceScoring {
    /// Returns the sentence indices in selection order.
    pub(super) fn rank_sentences(self, scored: &SentenceScores) -> Vec<usize> {
        match self {
            Self::Sum => rank_by_score(&scored.scores),
            Self::Mean => rank_by_score(&scored.compute_means()),
            Self::Combined => SentenceWeights::TUNED.rank_sentences(scored),
        }
    }
}

/// Scores each sentence of `injected`. A term's weight is its frequency, times its idf if `collection` is given.
pub(super) fn score_sentences(injected: &Injected, collection: Option<&DocumentFrequencies>) -> SentenceScores {
    let document = injected.document();
    let normalized = NormalizedText::new(document);
    let term_indices = assign_term_indices(document.language, &normalized.forms);
    let word = |token: usize| term_indices[normalized.get_form_index(token)];
    let is_term: Vec<bool> = normalized.forms.iter().map(NormalizedForm::is_content).collect();
    let collect_terms = |tokens: Range<usize>, terms: &mut Vec<usize>| {
        extend_filtered(tokens.map(word).map(|word| (word, is_term[word])), terms);
    };
    // Entity indices follow the word indices.
    let get_term_index = |term| match term {
        Term::Text(word) => word,
        Term::Entity { chain, .. } => is_term.len() + chain,
    };

    let mut weights = vec![0.0; is_term.len()];
    injected.count_terms(WHOLE_TEXT, collect_terms, |term, weight| {
        let term = get_term_index(term);
        weights.resize(weights.len().max(term + 1), 0.0);
        weights[term] += f64::from(weight);
    });
    if let Some(collection) = collection {
        for (form, weight) in normalized.forms.iter().zip(&mut weights).filter(|(_, weight)| **weight > 0.0) {
            *weight *= collection.compute_idf(hash_term(document.language, form));
        }
        // An entity has a document frequency of 1.
        weights[is_term.len()..].iter_mut().for_each(|weight| *weight *= (collection.document_count as f64).ln());
    }

    let list_terms = |sentence: &Sentence| {
        let mut terms = Vec::with_capacity(sentence.tokens.len());
        injected
            .visit_unweighted_terms(sentence.tokens.clone(), collect_terms, |term| terms.push(get_term_index(term)));
        terms
    };
    let terms: Vec<Vec<usize>> = document.sentences.iter().map(list_terms).collect();
    let sum = |terms: &Vec<usize>| terms.iter().fold(0.0, |sum, &term| sum + weights[term]);
    let mut scores: Vec<f64> = terms.iter().map(sum).collect();
    injected.add_chain_scores(&mut scores, |mention| mention.map(|token| weights[word(token)]).sum());
    SentenceScores { scores, terms, vocabulary_size: weights.len() }
}

/// Returns the indices of `scores` in descending order of score. Ties are broken by position.
fn rank_by_score(scores: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&left, &right| scores[right].total_cmp(&scores[left]));
    order
}

impl BudgetUnit {
    /// Returns the length of each sentence of `document` in this unit.
    pub(super) fn compute_costs(self, document: &Document) -> Vec<usize> {
        match self {
            Self::Sentences => vec![1; document.sentences.len()],
            Self::Words => {
                let normalized = NormalizedText::new(document);
                let count_words = |sentence: &Sentence| {
                    sentence.tokens.clone().filter(|&token| normalized.get_form(token).is_word()).count()
                };
                document.sentences.iter().map(count_words).collect()
            }
        }
    }
}

/// Takes sentences from the front of `order` until their `costs` reach `rate` percent of the total, and returns their
/// indices, ascending. It takes at least one.
pub(super) fn select_within_budget(mut order: Vec<usize>, costs: &[usize], rate: u32) -> Vec<usize> {
    let budget = ((costs.iter().sum::<usize>() * rate as usize + 50) / 100).max(1);
    let mut total_cost = 0;
    order.retain(|&sentence| {
        let is_within_budget = total_cost < budget;
        total_cost += costs[sentence];
        is_within_budget
    });
    order.sort_unstable();
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyse::analyse;
    use crate::document::{Chains, Depth, Source, Span};
    use crate::inject::Injection;

    fn analyse_text(text: &str) -> Document {
        analyse(&Source::new("", text), Depth::Trees).unwrap()
    }

    #[test]
    fn score_sentences_sums_content_word_weights() {
        let documents =
            [analyse_text("Otters eat fish. The otters sleep. They swim."), analyse_text("Herons eat fish.")];
        let arm = documents.each_ref().map(Injected::without_chains);
        assert_eq!(score_sentences(&arm[0], None).scores, [4.0, 3.0, 1.0]);
        assert_eq!(score_sentences(&arm[0], None).compute_means(), [4.0 / 3.0, 1.5, 1.0]);
        let in_bits = score_sentences(&arm[0], Some(&DocumentFrequencies::from_documents(&arm))).scores;
        assert_eq!(in_bits.iter().map(|score| (score / 2f64.ln()) as f32).collect::<Vec<_>>(), [2.0, 3.0, 1.0]);
    }

    #[test]
    fn idf_russian_stem_shared_with_stop_word_counts_document_once() {
        // The stop word "надо" and the name "Надя" have the stem "над".
        assert_eq!(Stemmer::Russian.stem("надо"), Stemmer::Russian.stem("надя"));
        let documents = ["Надя, надо спать.", "Идёт снег."]
            .map(|text| analyse(&Source::new("", text).in_language(Language::Russian), Depth::Tokens).unwrap());
        let collection = DocumentFrequencies::from_documents(&documents.each_ref().map(Injected::without_chains));
        assert_eq!(collection.compute_idf(hash_string(&Stemmer::Russian.stem("надя"))), 2f64.ln());
    }

    #[test]
    fn score_sentences_with_resolved_pronoun_counts_antecedent() {
        let document = analyse_text("Otters eat fish. The otters sleep. They swim.");
        let chains = Chains::new([[Span::new(17, 27), Span::new(35, 39)]]);
        let injected = Injection::Pronouns.apply(&document, &chains, Depth::Tokens).unwrap();
        assert_eq!(score_sentences(&injected, None).scores, [5.0, 4.0, 4.0]);
    }

    #[test]
    fn score_sentences_applies_chain_length_and_entity_injections() {
        let document = analyse_text("Otters eat fish. The otters sleep. They swim.");
        let chains = Chains::new([[Span::new(17, 27), Span::new(35, 39)]]);
        let scores = |injection: Injection| {
            score_sentences(&injection.apply(&document, &chains, Depth::Tokens).unwrap(), None).scores
        };
        assert_eq!(scores(Injection::ChainLength), [6.0, 5.0, 1.0]);
        assert_eq!(scores(Injection::Entities), [4.0, 5.0, 3.0]);
    }

    #[test]
    fn select_within_budget_rounds_half_up_and_breaks_ties_by_position() {
        let order = || rank_by_score(&[1.0, 2.0, 2.0, 2.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!(select_within_budget(order(), &[1; 10], 15), [1, 4]);
        assert_eq!(select_within_budget(order(), &[1; 10], 1), [4]);
        assert_eq!(select_within_budget(order(), &[10, 10, 10, 10, 5, 15, 10, 10, 10, 10], 20), [1, 2, 4]);
    }
}
