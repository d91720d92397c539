//! Rebuilds the English analysis models, and trains the English resolvers that need no encoder.

use std::fs;
use std::path::Path;

use super::options::Training;
use super::training_data::{LogCallback, TrainingSplits};
use crate::analyse::english::lexicon;
use crate::analyse::{self, EnglishAnalyser, ParserTrainingConfig};
use crate::corpus::Store;
use crate::learn::{Model, check_replaceable};
use crate::resolve::events;
use crate::resolve::learned::{self, Architecture, LearnedResolver, TrainingConfig};
use crate::{Error, Result};

pub(super) const TREEBANKS: &[&str] = &["gum", "ud-ewt"];

impl Training {
    pub(super) fn build_english_lexicon(&self, store: &Store, output_path: &Path) -> Result<()> {
        self.check_options(&[])?;
        let sources = lexicon::LexiconSources {
            wordnet: store.get_dataset_directory("wordnet")?,
            gendered_words: store.get_dataset_directory("gendered-words")?,
            ssa_names: store.get_dataset_directory("ssa-names")?,
            bergsma_lin_gender: store.get_dataset_directory("bergsma-lin-gender")?,
        };
        lexicon::build_lexicon(&sources)?.save(output_path)
    }

    pub(super) fn train_splitter(&self, store: &Store, output_path: &Path, log: LogCallback) -> Result<()> {
        self.check_options(&["dataset"])?;
        let splits = self.load_splits(store, TREEBANKS)?;
        let splitter = analyse::train_splitter(&splits.train, self.seed)?;
        splitter.save(output_path)?;
        let analyser = EnglishAnalyser { splitter: Some(splitter), network: None };
        log(format!("held out: {}", analyser.evaluate_accuracy(&splits.held_out)?));
        Ok(())
    }

    pub(super) fn train_english_parser(&self, store: &Store, output_path: &Path, log: LogCallback) -> Result<()> {
        self.check_options(&["dataset", "epochs"])?;
        let splits = self.load_splits(store, TREEBANKS)?;
        let defaults = ParserTrainingConfig::default();
        let schedule = ParserTrainingConfig {
            epoch_count: self.epochs.unwrap_or(defaults.epoch_count),
            seed: self.seed,
            ..defaults
        };
        let checkpoint = output_path.with_added_extension("checkpoint");
        check_replaceable(&checkpoint)?;
        analyse::train_parser(store.context(), &splits.train, schedule, &mut |epoch, network| {
            network.save(&checkpoint)?;
            let accuracy =
                EnglishAnalyser { splitter: None, network: Some(network) }.evaluate_accuracy(&splits.held_out)?;
            log(format!("epoch {epoch}, held out: {accuracy}"));
            Ok(())
        })?
        .save(output_path)?;
        fs::remove_file(&checkpoint).map_err(Error::io(&checkpoint))
    }

    /// Trains the event resolver. Every dataset contributes held-out documents, since one threshold applies to all.
    pub(super) fn train_event_resolver(&self, store: &Store, output_path: &Path) -> Result<()> {
        self.check_options(&["dataset"])?;
        let mut combined = TrainingSplits::default();
        for name in self.get_datasets_or_default(&["gum-full", "ecbplus"]) {
            let TrainingSplits { train, held_out } = TrainingSplits::load(store, &[name])?;
            combined.train.extend(train);
            combined.held_out.extend(held_out);
        }
        let [train, held_out] = combined.parse_documents(store.context())?;
        events::EventWeights::train(
            (&train.records, &train.documents),
            (&held_out.records, &held_out.documents),
            self.seed,
        )?
        .save(output_path)
    }

    pub(super) fn train_learned_resolver(
        &self,
        architecture: Architecture,
        store: &Store,
        output_path: &Path,
        log: LogCallback,
    ) -> Result<()> {
        self.check_options(&["dataset", "epochs", "objective"])?;
        let config = self.apply_overrides(TrainingConfig::new(architecture))?;
        let [train, held_out] =
            self.load_splits(store, get_default_datasets(architecture))?.parse_documents(store.context())?;
        let weights =
            learned::train_resolver(store.context(), &config, &train.to_annotated(), &held_out.to_annotated())?;
        weights.save(output_path)?;
        held_out.log_conll_score(&LearnedResolver::from(weights), log)
    }
}

/// Returns the training datasets of the built-in resolver with `architecture`.
pub(crate) fn get_default_datasets(architecture: Architecture) -> &'static [&'static str] {
    if architecture == Architecture::Fast { &["ontogum", "litbank", "gap"] } else { &["ontogum"] }
}
