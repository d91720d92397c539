//! Rebuilds the Russian models, and builds domain dictionaries.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::options::Training;
use super::training_data::{LogCallback, TrainingSplits};
use crate::analyse::{ParserTrainingConfig, analyse_all, russian};
use crate::corpus::{Record, Store};
use crate::document::{Depth, Document, Language};
use crate::files::write_atomically;
use crate::learn::Model;
use crate::resolve::ScriptMismatchStats;
use crate::resolve::russian::{
    DomainDictionary, LabelledDocument, OperatingPoint, RankingMethod, ResolutionCounts, RussianKey, RussianWeights,
};
use crate::task::extract_domain_terms;
use crate::{Context, Error, Result};

pub(super) const MODELS: [&str; 4] = ["ru-lexicon", "ru-parser", "ru-terms", "russian"];

const DEFAULT_DICTIONARY_PATH: &str = "/usr/share/hunspell/ru_RU.dic";
const REVIEW_DATASET: &str = "ru-phone-reviews";
const COREFERENCE_DATASETS: &[&str] = &["ru-rucoco", "ru-rucor", REVIEW_DATASET];
const TREEBANKS: [&str; 3] = ["ru-ud-taiga-train", "ru-ud-taiga:dev", "ru-ud-gsd"];
const HELD_OUT_TREEBANK: &str = "ru-ud-taiga:test";
/// The number of terms in a domain dictionary.
const DICTIONARY_TERM_COUNT: usize = 100;
const DEFAULT_EPOCH_COUNT: usize = 8;

impl Training {
    pub(super) fn train_russian_model(&self, store: &Store, output_path: &Path, log: LogCallback) -> Result<()> {
        match self.model.as_str() {
            "ru-lexicon" => self.build_russian_lexicon(store, output_path),
            "ru-parser" => self.train_russian_parser(store, output_path, log),
            "ru-terms" => self.write_russian_terms(store, output_path),
            _ => self.train_russian_resolver(store, output_path, log),
        }
    }

    fn build_russian_lexicon(&self, store: &Store, output_path: &Path) -> Result<()> {
        self.check_options(&["dataset"])?;
        let dictionary_path = Path::new(self.datasets.first().map_or(DEFAULT_DICTIONARY_PATH, String::as_str));
        if !dictionary_path.is_file() {
            let message = "dictionary not found; run `apt install hunspell-ru`, or pass ru_RU.dic with --dataset";
            return Err(Error::input(dictionary_path.display(), None, message));
        }
        let records = TrainingSplits::load(store, COREFERENCE_DATASETS)?.train;
        russian::build_lexicon(dictionary_path, &records.iter().map(|record| &*record.source.text).collect::<Vec<_>>())?
            .save(output_path)
    }

    fn train_russian_parser(&self, store: &Store, output_path: &Path, log: LogCallback) -> Result<()> {
        self.check_options(&["dataset", "epochs"])?;
        let TrainingSplits { train, held_out } = if self.datasets.is_empty() {
            let parts = TREEBANKS.iter().map(|name| Ok(store.load(name)?.records)).collect::<Result<Vec<_>>>()?;
            TrainingSplits { train: parts.concat(), held_out: store.load(HELD_OUT_TREEBANK)?.records }
        } else {
            self.load_splits(store, &[])?
        };
        let defaults = russian::DEFAULT_TRAINING_CONFIG;
        let network = russian::train_parser(
            store.context(),
            train,
            ParserTrainingConfig {
                epoch_count: self.epochs.unwrap_or(defaults.epoch_count),
                seed: self.seed,
                ..defaults
            },
        )?;
        network.save(output_path)?;
        let analyser = russian::RussianAnalyser { network: Some(network), ignores_typos: false };
        log(format!("held out: {}", analyser.evaluate_accuracy(&held_out)?));
        Ok(())
    }

    fn write_russian_terms(&self, store: &Store, output_path: &Path) -> Result<()> {
        self.check_options(&["dataset"])?;
        let TrainingSplits { train, held_out } = self.load_splits(store, &[REVIEW_DATASET])?;
        let terms = build_domain_dictionary(store.context(), &[train, held_out].concat())?;
        if terms.is_empty() {
            return Err(Error::Data("cannot build a dictionary: --dataset contains no nouns".to_owned()));
        }
        let heading = "# A term on each line. The first is the word for the product under review.";
        write_atomically(output_path, format!("{heading}\n{}\n", terms.join("\n")).as_bytes())
    }

    /// Trains the resolver. A dataset with the key `product` is a review dataset, from which the dictionary is built.
    fn train_russian_resolver(&self, store: &Store, output_path: &Path, log: LogCallback) -> Result<()> {
        self.check_options(&["dataset", "epochs"])?;
        let (mut reviews, mut other_records, mut held_out) = (Vec::new(), Vec::new(), Vec::new());
        for (index, name) in self.get_datasets_or_default(COREFERENCE_DATASETS).iter().enumerate() {
            let mut splits = TrainingSplits::load(store, &[name])?;
            let are_reviews = splits.train.iter().any(|record| record.other_keys.contains_key("product"));
            if are_reviews && index > 0 {
                splits.train.append(&mut splits.held_out);
            }
            (if are_reviews { &mut reviews } else { &mut other_records }).extend(splits.train);
            held_out.push(build_labelled_documents(store.context(), &splits.held_out)?);
        }
        let terms = match reviews.is_empty() {
            true => RussianWeights::load_built_in().terms,
            false => build_domain_dictionary(store.context(), &reviews)?,
        };
        let (sizes, held_out): (Vec<_>, Vec<_>) =
            (held_out.iter().map(Vec::len).collect(), held_out.into_iter().flatten().collect());
        let texts = [
            &build_labelled_documents(store.context(), &reviews)?[..],
            &build_labelled_documents(store.context(), &other_records)?,
            &held_out,
        ];
        let weights = RussianWeights::fit(terms, texts, self.epochs.unwrap_or(DEFAULT_EPOCH_COUNT), self.seed)?;
        weights.save(output_path)?;
        let mut remaining = &held_out[..];
        for texts in sizes.into_iter().filter(|&size| size > 0).filter_map(|size| remaining.split_off(..size)) {
            log(format!("held out, {} documents: {}", texts.len(), format_scores(&weights, texts)));
        }
        Ok(())
    }
}

fn format_scores(weights: &RussianWeights, texts: &[LabelledDocument]) -> String {
    let terms = DomainDictionary::new(&weights.terms);
    let decisions_by_text: Vec<_> =
        texts.iter().map(|text| (text, weights.predict(RankingMethod::Ranker, &text.document, &terms))).collect();
    let format_point = |point| {
        let threshold = weights.thresholds.get_threshold(point);
        let counts: ResolutionCounts = decisions_by_text
            .iter()
            .map(|(text, decisions)| ResolutionCounts::from_decisions(text, decisions, threshold))
            .sum();
        format!(
            "{point} {:.1} precision with {:.1} answered",
            100.0 * counts.compute_precision(),
            100.0 * counts.compute_recall()
        )
    };
    [OperatingPoint::A, OperatingPoint::B, OperatingPoint::C].map(format_point).join(", ")
}

/// Returns the domain dictionary of `records`. The first term is the product: it maximises frequency times the count
/// after a demonstrative, as in *данный телефон*. Either count alone would select *камера* or *модель*.
pub(crate) fn build_domain_dictionary(context: &Context, records: &[Record]) -> Result<Vec<String>> {
    let documents = analyse_russian_records(context, records, Depth::Tags)?;
    let (mut terms, mut counts) =
        (extract_domain_terms(&documents, DICTIONARY_TERM_COUNT)?, FxHashMap::<&str, [u64; 2]>::default());
    for document in &documents {
        for index in 1..document.tokens.len() {
            let [total_count, demonstrative_count] = counts.entry(document.lemma(index)).or_default();
            *total_count += 1;
            *demonstrative_count += u64::from(russian::is_demonstrative_determiner(document.lower(index - 1)));
        }
    }
    let compute_product_score = |&index: &usize| {
        counts.get(&*terms[index]).map_or(0, |[total_count, demonstrative_count]| total_count * demonstrative_count)
    };
    if let Some(product) = (0..terms.len()).rev().max_by_key(compute_product_score) {
        terms[..=product].rotate_right(1);
    }
    Ok(terms)
}

/// Analyses `records` as Russian to `depth`. Fails if most of them are in another script.
fn analyse_russian_records(context: &Context, records: &[Record], depth: Depth) -> Result<Vec<Document>> {
    let sources: Vec<_> = records.iter().map(|record| record.source.clone().in_language(Language::Russian)).collect();
    ScriptMismatchStats::from_sources(&sources).check_language()?;
    analyse_all(context, &sources.iter().collect::<Vec<_>>(), depth)
}

/// Parses and returns the `records` that have gold chains and pronouns.
pub(crate) fn build_labelled_documents(context: &Context, records: &[Record]) -> Result<Vec<LabelledDocument>> {
    let (mut labelled_records, mut keys) = (Vec::new(), Vec::new());
    for record in records {
        if let Some(key) = RussianKey::from_record(record)?.filter(|key| !key.pronouns.is_empty()) {
            labelled_records.push(record.clone());
            keys.push(key);
        }
    }
    Ok(analyse_russian_records(context, &labelled_records, Depth::Trees)?
        .into_iter()
        .zip(keys)
        .map(|(text, key)| LabelledDocument::new(text, key))
        .collect())
}
