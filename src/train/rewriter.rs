//! Training of the model that estimates the probability that a name is correct for a pronoun.

use std::iter::zip;
use std::path::Path;

use super::{LogCallback, ParsedCorpus, Training, get_default_datasets};
use crate::Result;
use crate::corpus::Store;
use crate::inject::{GoldIndex, RewriteCounts, RewriteModel, RewriteOptions};
use crate::learn::Model;
use crate::parallel::map_in_order;
use crate::resolve::Resolver;
use crate::resolve::learned::{
    self, AnnotatedDocument, AnnotationCoverage, Architecture, LearnedResolver, TrainingConfig,
};

/// A resolver is too confident on its own training text, so each fold is resolved by a `fast` trained on the others.
const FOLD_COUNT: usize = 4;
const REPORTED_THRESHOLDS: [f32; 9] = [0.0, 0.5, 0.7, 0.72, 0.75, 0.78, 0.8, 0.85, 0.9];

impl Training {
    pub(super) fn train_rewriter(&self, store: &Store, out: &Path, report: LogCallback) -> Result<()> {
        self.check_options(&["dataset"])?;
        let [train, held_out] =
            self.load_splits(store, get_default_datasets(Architecture::Fast))?.parse_documents(store.context())?;
        let (documents, config) =
            (train.to_annotated(), TrainingConfig { seed: self.seed, ..TrainingConfig::new(Architecture::Fast) });
        let examples = map_in_order(0..FOLD_COUNT, |fold| {
            let select = |is_in_fold: bool| -> Vec<AnnotatedDocument> {
                let selected =
                    documents.iter().enumerate().filter(|(index, _)| (index % FOLD_COUNT == fold) == is_in_fold);
                selected.map(|(_, annotated)| *annotated).collect()
            };
            let resolver = LearnedResolver::from(learned::train_resolver(
                store.context(),
                &config,
                &select(false),
                &held_out.to_annotated(),
            )?);
            let mut examples = Vec::new();
            for AnnotatedDocument { document, gold, coverage } in select(true) {
                let Some(key) = &gold.chains else { continue };
                let gold = GoldIndex::new(document, key, coverage == AnnotationCoverage::Full);
                examples.extend(RewriteModel::list_examples(document, &resolver.resolve(document)?, &gold));
            }
            Ok(examples)
        })?;
        let model = RewriteModel::train(examples.concat(), self.seed)?;
        model.save(out)?;
        report_held_out(&model, &held_out, report)
    }
}

fn report_held_out(model: &RewriteModel, held_out: &ParsedCorpus, report: LogCallback) -> Result<()> {
    let resolver = LearnedResolver::load_built_in(Architecture::Fast);
    let responses = map_in_order(&held_out.documents, |document| resolver.resolve(document))?;
    for min_confidence in REPORTED_THRESHOLDS {
        let options = RewriteOptions { min_confidence, ..RewriteOptions::default() };
        let count_outcomes = |(AnnotatedDocument { document, gold, coverage }, chains)| {
            let gold = GoldIndex::new(document, gold.chains.as_ref()?, coverage == AnnotationCoverage::Full);
            Some(gold.count_outcomes(&model.plan_replacements(document, chains, &options)))
        };
        let counts: RewriteCounts = zip(held_out.to_annotated(), &responses).filter_map(count_outcomes).sum();
        let (precision, coverage) = (100.0 * counts.compute_precision(), 100.0 * counts.compute_coverage());
        report(format!(
            "held out, with fast, min-confidence {min_confidence}: precision {precision:.1}, coverage {coverage:.1}"
        ));
    }
    Ok(())
}
