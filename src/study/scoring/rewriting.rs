//! The precision and coverage of rewriting with a system's chains.

use super::totals::CoreferenceTotals;
use crate::document::{Chains, Depth, Language};
use crate::inject::{GoldIndex, evaluate_rewriting};
use crate::parallel;
use crate::study::corpus::AnnotatedCorpus;
use crate::train::annotates_people_only;

/// Returns whether `corpus` has English trees, which give the names, and gold chains to judge them by.
pub(super) fn can_evaluate(corpus: &AnnotatedCorpus) -> bool {
    corpus.documents.iter().all(|document| document.depth == Depth::Trees && document.language == Language::English)
        && corpus.records.iter().all(|record| record.gold.chains.is_some())
}

/// Sets the counts of rewriting in the `totals` of each document, whose predicted chains are `responses`.
pub(super) fn add_counts(corpus: &AnnotatedCorpus, responses: &[Chains], totals: &mut [CoreferenceTotals]) {
    let is_exhaustive = !annotates_people_only(&corpus.name);
    parallel::map(totals.iter_mut().enumerate(), |(index, totals)| {
        let document = &corpus.documents[index];
        totals.rewriting = evaluate_rewriting(
            document,
            &responses[index],
            &GoldIndex::new(document, &corpus.keys[index], is_exhaustive),
        );
    });
}
