//! Extracts a domain term dictionary from texts.

use rustc_hash::FxHashMap;

use super::patterns::CandidatePattern;
use super::rank::{CandidateCounts, IdfTable, TermRanking};
use super::words;
use crate::Result;
use crate::document::Document;
use crate::inject::Injected;
use crate::task::{StemTable, Stemmer};

/// Returns the lemmas of the `max_term_count` most frequent one-word terms in the tagged `documents`, counted together.
pub(crate) fn extract_domain_terms(documents: &[Document], max_term_count: usize) -> Result<Vec<String>> {
    let mut stems =
        StemTable::new(Stemmer::from_language(documents.first().map(|first| first.language).unwrap_or_default()));
    let mut lemmas = FxHashMap::default();
    let mut candidate_counts = Vec::new();
    for document in documents {
        let words = words::split_and_stem(document, &mut stems)?;
        for span in CandidatePattern::Hulth.find_candidates(&words).into_iter().filter(|span| span.len() == 1) {
            let lemma = document.lemma(words[span.start].tokens.end - 1);
            lemmas.entry(words::compute_key(&words[span])).or_insert(lemma);
        }
        candidate_counts.push(CandidateCounts::new(
            &Injected::without_chains(document),
            words,
            CandidatePattern::Hulth,
            TermRanking::Frequency,
        ));
    }
    let mut terms: Vec<String> = Vec::new();
    let ranked = IdfTable::from_documents(&candidate_counts)
        .rank_candidates(&candidate_counts.iter().collect::<Vec<_>>(), TermRanking::Frequency);
    for &lemma in ranked.iter().filter_map(|key| lemmas.get(key)) {
        if terms.len() < max_term_count && lemma.chars().count() > 2 && terms.iter().all(|term| term != lemma) {
            terms.push(lemma.to_owned());
        }
    }
    Ok(terms)
}
