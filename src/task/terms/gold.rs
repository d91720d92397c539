//! The gold terms that each ranking is scored against.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use strum::{EnumString, VariantNames};

use super::patterns::CandidatePattern;
use super::words::{self, PhraseKey, StemmedWord};
use crate::Result;
use crate::analyse::analyse;
use crate::corpus::Record;
use crate::document::{Depth, Source};
use crate::parallel::map_in_order;
use crate::task::content::{order_by_content, rank_by_content};
use crate::task::{StemTable, Stemmer, Trial};

/// The maximum number of words in a term that is searched for in a text.
const MAX_TERM_WORDS: usize = 12;

/// The maximum number of documents that are searched to detect stemmed gold terms.
const MAX_SAMPLE_DOCUMENTS: usize = 100;

/// The unit for which one ranking of terms is produced.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(super) enum RankingUnit {
    Document,
    Domain,
}

/// The documents that are ranked together, and their gold terms.
#[derive(Default)]
pub(super) struct RankingTarget {
    pub id: String,
    /// The document indices, in an order that depends only on their content.
    pub documents: Vec<usize>,
    /// For the key of each form of a gold term, the index of that term.
    term_indices: FxHashMap<PhraseKey, usize>,
    pub term_count: usize,
}

impl RankingTarget {
    /// Adds a gold term with these `keys`. Terms that have a key in common are one term.
    fn add_term(&mut self, keys: &[PhraseKey]) {
        let known_index = keys.iter().find_map(|key| self.term_indices.get(key).copied());
        for &key in keys {
            self.term_indices.entry(key).or_insert(known_index.unwrap_or(self.term_count));
        }
        self.term_count += usize::from(known_index.is_none());
    }

    /// Counts the gold terms that have a form among `candidates`.
    pub(super) fn count_hits(&self, candidates: &[PhraseKey]) -> usize {
        candidates.iter().filter_map(|key| self.term_indices.get(key)).collect::<FxHashSet<_>>().len()
    }
}

/// For each form of a gold term, its keys from [`words::compute_term_keys`].
type TermKeys<'a> = FxHashMap<&'a str, [PhraseKey; 2]>;

pub(super) fn build_targets(trial: &Trial, stems: &mut StemTable) -> Result<Vec<RankingTarget>> {
    let unit: RankingUnit = trial.settings.get("unit");
    let progress = trial.context.start_progress("reading gold terms", 2 * trial.records.len());
    let mut term_keys = TermKeys::default();
    for record in trial.records {
        for form in record.gold.list_term_forms().flatten() {
            if let Entry::Vacant(entry) = term_keys.entry(form) {
                entry.insert(words::compute_term_keys(form, trial.language(), stems)?);
            }
        }
        progress.advance(1)?;
    }
    let ranks = rank_by_content(trial.records, trial.seed);
    // Stemming a stem again may shorten it, so stemmed terms also match as they are.
    let key_count = if is_stemmed(trial, &term_keys, stems)? { 2 } else { 1 };

    let (mut targets, mut domain_indices) = (Vec::<RankingTarget>::new(), FxHashMap::default());
    for (index, record) in trial.records.iter().enumerate() {
        let domain = record.domain.as_ref().filter(|_| unit == RankingUnit::Domain);
        let target_index =
            domain.map_or(targets.len(), |domain| *domain_indices.entry(domain).or_insert(targets.len()));
        if target_index == targets.len() {
            targets.push(RankingTarget { id: domain.unwrap_or(&record.source.id).clone(), ..RankingTarget::default() });
        }
        targets[target_index].documents.push(index);
    }
    for target in &mut targets {
        target.documents.sort_by_key(|&index| ranks[index]);
        for index in target.documents.clone() {
            let record = &trial.records[index];
            let terms = record.gold.list_term_forms();
            let mut terms: Vec<Vec<PhraseKey>> =
                terms.map(|forms| forms.flat_map(|form| &term_keys[form][..key_count]).copied().collect()).collect();
            if record.domain.is_some() && unit == RankingUnit::Document {
                let text = words::split_and_stem(&trial.documents[index], stems)?;
                let present = find_occurring_terms(&terms.iter().flatten().copied().collect(), &text);
                terms.retain(|keys| keys.iter().any(|key| present.contains(key)));
            }
            terms.iter().for_each(|keys| target.add_term(keys));
            progress.advance(1)?;
        }
    }
    Ok(targets)
}

/// Whether the gold terms are already stemmed: at least one matches its document only verbatim, and at least as many do
/// so as match only after stemming.
fn is_stemmed(trial: &Trial, term_keys: &TermKeys, stems: &mut StemTable) -> Result<bool> {
    let (mut stemmed_count, mut verbatim_count) = (0, 0);
    for index in order_by_content(trial.records, trial.seed).into_iter().take(MAX_SAMPLE_DOCUMENTS) {
        let keys: Vec<[PhraseKey; 2]> =
            trial.records[index].gold.list_term_forms().flatten().map(|form| term_keys[form]).collect();
        let text = words::split_and_stem(&trial.documents[index], stems)?;
        let present = find_occurring_terms(&keys.iter().flatten().copied().collect(), &text);
        for [is_stemmed_present, is_verbatim_present] in keys.iter().map(|keys| keys.map(|key| present.contains(&key)))
        {
            stemmed_count += usize::from(is_stemmed_present && !is_verbatim_present);
            verbatim_count += usize::from(is_verbatim_present && !is_stemmed_present);
        }
    }
    Ok(verbatim_count >= stemmed_count.max(1))
}

/// Returns the subset of `terms` that occurs in `text`.
fn find_occurring_terms(terms: &FxHashSet<PhraseKey>, text: &[StemmedWord]) -> FxHashSet<PhraseKey> {
    let list_keys_from = |start: usize| {
        text[start..].iter().take(MAX_TERM_WORDS).scan(0, |key, word| {
            *key = words::extend_key(*key, word);
            Some(*key)
        })
    };
    (0..text.len()).flat_map(list_keys_from).filter(|key| terms.contains(key)).collect()
}

/// Sets the gold terms of each of `records` to the noun chunks of its summaries that also occur in its text.
pub(super) fn derive_from_summaries(records: &mut [Record]) -> Result<()> {
    let derive = |record: &mut Record| {
        let language = record.source.language;
        let mut stems = StemTable::new(Stemmer::from_language(language));
        let summaries = analyse(
            &Source::new(&record.source.id, record.gold.summaries.join("\n\n")).in_language(language),
            Depth::Tags,
        )?;
        let words = words::split_and_stem(&summaries, &mut stems)?;
        let chunks: Vec<&[StemmedWord]> =
            CandidatePattern::Chunks.find_candidates(&words).into_iter().map(|span| &words[span]).collect();
        let text = words::split_and_stem(&analyse(&record.source, Depth::Tokens)?, &mut stems)?;
        let mut present = find_occurring_terms(&chunks.iter().map(|chunk| words::compute_key(chunk)).collect(), &text);
        let get_surface_form = |chunk: &&[StemmedWord]| {
            summaries.slice(summaries.span_of(chunk[0].tokens.start..chunk[chunk.len() - 1].tokens.end)).to_owned()
        };
        record.gold.terms =
            chunks.iter().filter(|chunk| present.remove(&words::compute_key(chunk))).map(get_surface_form).collect();
        Ok(())
    };
    map_in_order(records, derive).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derive_from_summaries_keeps_chunks_that_occur_in_text() {
        let mut records = [Record::new("", "The ferry pilot knew the estuary. A storm came.")];
        records[0].gold.summaries = vec!["Ferry pilots crossed a river.".into(), "The ferry pilot saw a storm.".into()];
        derive_from_summaries(&mut records).unwrap();
        assert_eq!(records[0].gold.terms, ["Ferry pilots", "storm"]);
    }
}
