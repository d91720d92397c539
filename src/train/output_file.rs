//! Checks whether a training run may overwrite its output file.

use std::path::Path;

use crate::analyse::english::lexicon::{Derivations, EnglishLexicon, WordNetThesaurus};
use crate::analyse::russian::PackedLexicon;
use crate::analyse::{ParserNetwork, SentenceSplitter};
use crate::inject::RewriteModel;
use crate::learn::{Model, check_replaceable, has_model_kind};
use crate::resolve::japanese::JapaneseResolver;
use crate::resolve::mars::TunedMars;
use crate::resolve::non_nominal::ExpletiveClassifier;
use crate::resolve::{events, learned, neural_gate, russian};
use crate::{Error, Result};

/// Fails if `path` exists and is not a model, or, without `force`, is a model of another kind than `model_name`.
pub(super) fn check_output_file(path: &Path, model_name: &str, force: bool) -> Result<()> {
    check_replaceable(path)?;
    if path.exists() && !force && !get_model_kind(model_name).is_some_and(|kind| has_model_kind(path, kind)) {
        return Err(Error::Usage(format!(
            "{} contains a model of another kind than {model_name}; choose another --out, or add --force to replace it",
            path.display()
        )));
    }
    Ok(())
}

/// Returns the [`Model::KIND`] of the file that training `model_name` writes, if that is a model file.
fn get_model_kind(model_name: &str) -> Option<&'static str> {
    Some(match model_name {
        "en-lexicon" => EnglishLexicon::KIND,
        "en-thesaurus" => WordNetThesaurus::KIND,
        "en-derivations" => Derivations::KIND,
        "en-sentences" => SentenceSplitter::KIND,
        "en-parser" | "ru-parser" => ParserNetwork::KIND,
        "en-it" => ExpletiveClassifier::KIND,
        "events" => events::EventWeights::KIND,
        "mars-tuned" => TunedMars::KIND,
        "rewriter" => RewriteModel::KIND,
        "japanese" => JapaneseResolver::KIND,
        "russian" => russian::RussianWeights::KIND,
        "ru-lexicon" => PackedLexicon::KIND,
        "neural" | "neural-quick" => neural_gate::NEURAL_KIND,
        "e2e" => neural_gate::E2E_KIND,
        name => name.parse::<learned::Architecture>().ok().map(|_| learned::ResolverWeights::KIND)?,
    })
}
