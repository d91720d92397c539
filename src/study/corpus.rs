//! An annotated dataset, analysed once and shared by all systems.

use super::scoring::totals::CoreferenceTotals;
use crate::analyse::{analyse_records, analyse_with_gold_syntax};
use crate::corpus::{Dataset, Record};
use crate::document::{Chains, Depth, Document};
use crate::experiment::Arm;
use crate::parallel::{self, map_in_order};
use crate::report::Label;
use crate::score::{PronounCounts, PronounOutcome, Protocol, compute_pronoun_outcomes};
use crate::{Context, Error, Result};

/// An analysed dataset. `records`, `documents` and `keys` are parallel vectors with one entry per document.
#[derive(Clone)]
pub(super) struct AnnotatedCorpus {
    pub context: Context,
    pub name: String,
    pub records: Vec<Record>,
    pub documents: Vec<Document>,
    /// The gold chains. The chain of a GAP item links its pronoun to the correct name.
    pub keys: Vec<Chains>,
}

impl AnnotatedCorpus {
    pub(super) fn new(context: &Context, Dataset { name, records, .. }: Dataset, depth: Depth) -> Result<Self> {
        let documents = analyse_records(context, &records, depth)?;
        let get_gold_chains = |record: &Record| {
            let choice_chains = record.gold.choice.map(|choice| {
                let names = choice.candidates.into_iter().zip(choice.corefers).filter(|(_, corefers)| *corefers);
                Chains::new([names.map(|(name, _)| name).chain([choice.pronoun])])
            });
            let make_error =
                || Error::input(&name, None, format!("document `{}` has no gold chains", record.source.id));
            record.gold.chains.clone().or(choice_chains).ok_or_else(make_error)
        };
        let keys = records.iter().map(get_gold_chains).collect::<Result<_>>()?;
        Ok(Self { context: context.clone(), name, records, documents, keys })
    }

    /// Returns a copy of the corpus with gold trees, or `None` if any record has none.
    pub(super) fn with_gold_trees(&self) -> Result<Option<Self>> {
        if self.records.iter().any(|record| record.gold.syntax.is_empty()) {
            return Ok(None);
        }
        let documents =
            map_in_order(&self.records, |record| analyse_with_gold_syntax(&record.source, &record.gold.syntax))?;
        Ok(Some(Self { documents, ..self.clone() }))
    }

    /// Returns the documents whose index satisfies `is_kept`.
    pub(super) fn select_documents(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        fn clone_at_indices<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
            indices.iter().map(|&index| items[index].clone()).collect()
        }
        let indices = &(0..self.records.len()).filter(|&index| is_kept(index)).collect::<Vec<_>>();
        let (records, documents, keys) = (
            clone_at_indices(&self.records, indices),
            clone_at_indices(&self.documents, indices),
            clone_at_indices(&self.keys, indices),
        );
        Self { context: self.context.clone(), name: self.name.clone(), records, documents, keys }
    }

    /// Returns the documents of `split`, or `None` if there are none.
    pub(super) fn select_split(&self, split: &str) -> Option<Self> {
        let subset = self.select_documents(|index| self.records[index].split.as_deref() == Some(split));
        let name = if subset.records.len() < self.records.len() {
            format!("{}:{split}", self.name)
        } else {
            self.name.clone()
        };
        (!subset.records.is_empty()).then_some(Self { name, ..subset })
    }

    /// Returns the genres in sorted order, each with the indices of its documents.
    pub(super) fn group_by_genre(&self) -> Vec<(&str, Vec<usize>)> {
        let mut genres = std::collections::BTreeMap::<&str, Vec<usize>>::new();
        for (index, record) in self.records.iter().enumerate() {
            record.genre.iter().for_each(|genre| genres.entry(genre).or_default().push(index));
        }
        genres.into_iter().collect()
    }

    /// Removes the documents that any of `systems` was trained on. Returns a mask of the retained documents and the
    /// number of removed documents.
    pub(super) fn exclude_training_documents(
        &mut self,
        systems: &[Arm],
        notes: &mut Vec<String>,
    ) -> Result<(Vec<bool>, usize)> {
        let is_unseen = |document| !systems.iter().any(|system| system.was_trained_on(document));
        let kept = parallel::map(&self.documents, is_unseen);
        let excluded_count = kept.iter().filter(|&&kept| !kept).count();
        if excluded_count > 0 {
            let system_names = systems
                .iter()
                .filter(|system| self.overlaps_training_data(system))
                .map(Arm::name)
                .collect::<Vec<_>>()
                .join(" or ");
            if excluded_count == kept.len() {
                return Err(Error::Data(format!(
                    "{}: {system_names} was trained on every document, so none can be scored",
                    self.name
                )));
            }
            notes.push(format!(
                "{}: left out, for every system, {excluded_count} document(s) that {system_names} was trained on.",
                self.name
            ));
            *self = self.select_documents(|index| kept[index]);
        }
        Ok((kept, excluded_count))
    }

    /// Returns whether `system` was trained on any document of the corpus.
    pub(super) fn overlaps_training_data(&self, system: &Arm) -> bool {
        self.documents.iter().any(|document| system.was_trained_on(document))
    }

    pub(super) fn resolve_chains(&self, system: &Arm) -> Result<Vec<Chains>> {
        system.compute_chains(&self.context, &self.documents, &self.keys)
    }

    pub(super) fn compute_totals(&self, chains: &[Chains], protocol: Protocol) -> Vec<CoreferenceTotals> {
        let documents = self.records.iter().zip(&self.documents).zip(chains);
        parallel::map(documents, |((record, document), chains)| {
            CoreferenceTotals::from_response(record, document, chains, protocol)
        })
    }

    /// Returns the totals of `system` for each document, under the default protocol of the reference scorer.
    pub(super) fn compute_default_totals(&self, system: &Arm) -> Result<Vec<CoreferenceTotals>> {
        Ok(self.compute_totals(&self.resolve_chains(system)?, Protocol::default()))
    }

    /// Returns the outcome of `system` for each pronoun of each document.
    pub(super) fn compute_pronoun_outcomes(&self, system: &Arm) -> Result<Vec<Vec<PronounOutcome>>> {
        let documents = self.documents.iter().zip(&self.keys).zip(self.resolve_chains(system)?);
        Ok(parallel::map(documents, |((document, key), chains)| compute_pronoun_outcomes(document, key, &chains)))
    }

    /// Returns the pronoun counts of `system` for each document.
    pub(super) fn compute_pronoun_counts(&self, system: &Arm) -> Result<Vec<PronounCounts>> {
        Ok(self.compute_pronoun_outcomes(system)?.into_iter().map(PronounCounts::from_iter).collect())
    }
}

/// Returns the signature of a result: the version, the digests of `datasets` and weights, `settings` and `seed`.
pub(super) fn build_signature(datasets: &[&Dataset], settings: &Label, seed: u64) -> String {
    let digests: Vec<String> = datasets.iter().map(|dataset| dataset.compute_digest()).collect();
    let settings: String = settings.iter().map(|(key, value)| format!("|{key}:{value}")).collect();
    let first_records = datasets.iter().filter_map(|dataset| dataset.records.first());
    let weights = crate::analyse::compute_weights_digest(first_records.map(|record| record.source.language));
    format!("ablate:{}|data:{}|weights:{weights}{settings}|seed:{seed}", env!("CARGO_PKG_VERSION"), digests.join(","))
}
