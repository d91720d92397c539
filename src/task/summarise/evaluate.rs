//! Scores selected sentences against a document's reference summaries.

use strum::{EnumString, VariantNames};

use super::rouge::{self, RougeTokenizer, RougeVariant};
use crate::Result;
use crate::corpus::Gold;
use crate::document::Document;
use crate::task::Measure;

/// A measure of a summary's quality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "camelCase")]
pub(super) enum SummaryMetric {
    F1,
    Precision,
    Recall,
    Rouge1,
    Rouge2,
    RougeL,
}

/// The kind of reference that a metric compares a summary with.
#[derive(Clone, Copy)]
pub(super) enum ReferenceKind {
    Extracts(Measure),
    Abstracts(RougeVariant),
}

impl SummaryMetric {
    pub(super) fn get_reference_kind(self) -> ReferenceKind {
        match self {
            Self::F1 => ReferenceKind::Extracts(Measure::F1),
            Self::Precision => ReferenceKind::Extracts(Measure::Precision),
            Self::Recall => ReferenceKind::Extracts(Measure::Recall),
            Self::Rouge1 => ReferenceKind::Abstracts(RougeVariant::Unigrams),
            Self::Rouge2 => ReferenceKind::Abstracts(RougeVariant::Bigrams),
            Self::RougeL => ReferenceKind::Abstracts(RougeVariant::Subsequence),
        }
    }
}

/// Returns the extracts of `gold` for `rate` or, if there are none, those without a rate.
pub(super) fn select_extracts(gold: &Gold, rate: u32) -> Vec<&[usize]> {
    let filter_by_rate = |rate| -> Vec<&[usize]> {
        let usable = gold.extracts.iter().filter(|extract| extract.rate == rate && !extract.sentences.is_empty());
        usable.map(|extract| &extract.sentences[..]).collect()
    };
    Some(filter_by_rate(Some(rate))).filter(|exact| !exact.is_empty()).unwrap_or_else(|| filter_by_rate(None))
}

/// Yields the hashed words of each non-empty abstract in `gold`.
pub(super) fn tokenise_abstracts(gold: &Gold, tokenizer: RougeTokenizer) -> impl Iterator<Item = Result<Vec<u64>>> {
    gold.summaries
        .iter()
        .map(move |summary| tokenizer.hash_words(summary))
        .filter(|words| !words.as_ref().is_ok_and(Vec::is_empty))
}

/// Returns the mean score of `summaries`, each a list of ascending sentence indices, over the references in `gold`.
pub(super) fn score_summaries(
    reference_kind: ReferenceKind,
    summaries: &[Vec<usize>],
    document: &Document,
    gold: &Gold,
    rate: u32,
    tokenizer: RougeTokenizer,
) -> Result<f64> {
    Ok(match reference_kind {
        ReferenceKind::Extracts(measure) => {
            compute_pairwise_mean(summaries, &select_extracts(gold, rate), |summary, extract| {
                measure.compute_score(
                    rouge::count_intersection(summary, extract) as f64,
                    summary.len() as f64,
                    extract.len() as f64,
                )
            })
        }
        ReferenceKind::Abstracts(variant) => {
            let mut sentences = vec![None::<Vec<u64>>; document.sentences.len()];
            let units = |summary: &Vec<usize>| {
                let mut words = Vec::new();
                for &index in summary {
                    words.extend_from_slice(match &mut sentences[index] {
                        Some(cached) => cached,
                        slot => slot.insert(tokenizer.hash_words(document.slice(document.sentences[index].span))?),
                    });
                }
                Ok(variant.extract_units(&words))
            };
            let candidates: Vec<_> = summaries.iter().map(units).collect::<Result<_>>()?;
            let references: Vec<_> = tokenise_abstracts(gold, tokenizer)
                .map(|words| Ok(variant.extract_units(&words?)))
                .collect::<Result<_>>()?;
            compute_pairwise_mean(&candidates, &references, |candidate, reference| {
                variant.compute_f1(candidate, reference)
            })
        }
    })
}

fn compute_pairwise_mean<A, B>(summaries: &[A], references: &[B], score: impl Fn(&A, &B) -> f64) -> f64 {
    let scores = summaries.iter().flat_map(|summary| references.iter().map(|reference| score(summary, reference)));
    scores.sum::<f64>() / (summaries.len() * references.len()) as f64
}
