//! `ablate train`: rebuilds a built-in model, or trains one on a user's corpus.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use strum::VariantNames;

use super::output::log_warning;
use crate::corpus::Store;
use crate::resolve::learned::Objective;
use crate::train::Training;
use crate::{Context, Error, Result};

#[derive(clap::Args)]
pub(super) struct TrainArgs {
    /// fast, pair, tournament, ranker, cluster-ranker, neural, neural-quick, e2e, mars-tuned, events, en-it, en-derivations, en-parser, en-sentences,
    /// en-lexicon, en-thesaurus, japanese, russian, ru-parser, ru-lexicon, or ru-terms for a domain dictionary
    model: String,
    /// Training datasets; the first also provides the held-out documents [default: those of the built-in model]
    #[arg(long, value_name = "NAME|PATH", value_delimiter = ',')]
    dataset: Vec<String>,
    /// The number of passes over the training data
    #[arg(long, value_name = "N")]
    epochs: Option<NonZeroUsize>,
    /// For the rankers: marginal-likelihood, max-margin, reward-rescaled, reinforce or learning-to-search
    #[arg(long, value_name = "NAME")]
    objective: Option<String>,
    /// For the neural resolvers: a built-in encoder, or a directory with config.json, model.safetensors and
    /// tokenizer.json
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<String>,
    /// For neural: the number of encoder layers to run
    #[arg(long, value_name = "N")]
    layers: Option<NonZeroUsize>,
    /// For e2e: the number of models in the ensemble
    #[arg(long, value_name = "N")]
    members: Option<NonZeroUsize>,
    /// For e2e: components to ablate, from attention, characters and features
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    without: Vec<String>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The model file to write [default: MODEL.bin]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Overwrite the file even if it contains a model of another kind
    #[arg(long)]
    force: bool,
}

impl TrainArgs {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        let objective = self
            .objective
            .map(|name| name.parse().map_err(|_| Error::unknown("objective", &name, Objective::VARIANTS)));
        let extension = if self.model == "ru-terms" { "txt" } else { "bin" };
        let out = self.out.unwrap_or_else(|| format!("{}.{extension}", self.model).into());
        let (epochs, objective) = (self.epochs.map(NonZeroUsize::get), objective.transpose()?);
        let [layers, members] = [self.layers, self.members].map(|number| number.map(NonZeroUsize::get));
        let Self { model, dataset: datasets, encoder, without, seed, force, .. } = self;
        let training = Training { model, datasets, epochs, objective, encoder, layers, members, without, seed, force };
        training.run(&Store::new(context), &out, |line| log_warning(&line))?;
        log_warning(&format!("wrote {}", out.display()));
        Ok(())
    }
}
