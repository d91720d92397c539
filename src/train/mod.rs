//! Rebuilds each built-in model from public data, or trains one on a user's corpus.
//!
//! ```no_run
//! use ablate::corpus::Store;
//! use ablate::train::Training;
//!
//! let training = Training { model: "fast".into(), datasets: vec!["mine.jsonl".into()], ..Training::default() };
//! training.run(&Store::from_env()?, "mine.bin".as_ref(), |line| eprintln!("{line}"))?;
//! let resolver = ablate::resolve::by_name("mine.bin", 0)?;
//! # Ok::<(), ablate::Error>(())
//! ```

mod english;
pub(crate) mod japanese;
#[cfg(feature = "neural")]
mod neural;
mod options;
mod output_file;
mod rewriter;
pub(crate) mod russian;
mod training_data;

use std::path::Path;

use strum::VariantNames;

use crate::analyse::english::lexicon;
use crate::corpus::Store;
use crate::learn::Model;
use crate::resolve::learned::Architecture;
pub use crate::resolve::learned::Objective;
use crate::resolve::mars::TunedMars;
use crate::resolve::neural_gate;
use crate::resolve::non_nominal::ExpletiveClassifier;
use crate::{Error, Result};

use english::TREEBANKS;
pub(crate) use english::get_default_datasets;
#[cfg(feature = "neural")]
pub(crate) use neural::NEURAL_DATASETS;
pub use options::Training;
use output_file::check_output_file;
use training_data::LogCallback;
pub(crate) use training_data::{ParsedCorpus, TrainingSplits, annotates_people_only};

const OTHER_MODELS: &[&str] = &[
    "en-lexicon",
    "en-thesaurus",
    "en-sentences",
    "en-parser",
    "en-it",
    "en-derivations",
    "events",
    "rewriter",
    "mars-tuned",
    "japanese",
];

impl Training {
    /// Trains the model and writes it to `output_path`. `log` receives lines with the held-out scores.
    pub fn run(&self, store: &Store, output_path: &Path, log: impl Fn(String) + Sync) -> Result<()> {
        check_output_file(output_path, &self.model, self.force)?;
        let store = &store.with_builtin_precedence(self.datasets.iter().chain(&self.encoder))?;
        store.context().install(|| self.train_model(store, output_path, &log))
    }

    fn train_model(&self, store: &Store, output_path: &Path, log: LogCallback) -> Result<()> {
        if let Ok(architecture) = self.model.parse() {
            return self.train_learned_resolver(architecture, store, output_path, log);
        }
        match self.model.as_str() {
            "en-lexicon" => self.build_english_lexicon(store, output_path),
            "en-thesaurus" => {
                self.check_options(&[])?;
                lexicon::build_thesaurus(&store.get_dataset_directory("wordnet")?)?.save(output_path)
            }
            "en-derivations" => {
                self.check_options(&[])?;
                lexicon::build_derivations(&store.get_dataset_directory("wordnet")?)?.save(output_path)
            }
            "events" => self.train_event_resolver(store, output_path),
            "rewriter" => self.train_rewriter(store, output_path, log),
            "en-sentences" => self.train_splitter(store, output_path, log),
            "en-it" => {
                self.check_options(&["dataset"])?;
                ExpletiveClassifier::train(&self.load_splits(store, TREEBANKS)?.train, self.seed)?.save(output_path)
            }
            "mars-tuned" => {
                self.check_options(&["dataset"])?;
                TunedMars::train(store.context(), &self.load_splits(store, &["ontogum"])?.train)?.save(output_path)
            }
            #[cfg(feature = "neural")]
            name if neural_gate::NAMES.contains(&name) => self.train_neural_resolver(store, output_path, log),
            #[cfg(not(feature = "neural"))]
            name if neural_gate::NAMES.contains(&name) => Err(neural_gate::make_missing_feature_error(name)),
            "japanese" => {
                self.check_options(&["dataset"])?;
                japanese::train_resolver(store, &self.datasets, self.seed, output_path)
            }
            "en-parser" => self.train_english_parser(store, output_path, log),
            name if russian::MODELS.contains(&name) => self.train_russian_model(store, output_path, log),
            unknown_name => Err(Error::unknown(
                "model",
                unknown_name,
                OTHER_MODELS.iter().chain(&russian::MODELS).chain(Architecture::VARIANTS).chain(neural_gate::NAMES),
            )),
        }
    }
}
