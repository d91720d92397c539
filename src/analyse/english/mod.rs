//! English analysis and lexical resources.

mod analyser;
mod evaluate;
pub(super) mod features;
mod lemmas;
pub(crate) mod lexicon;
mod names;
pub(crate) mod phrases;
pub(super) mod tokens;

pub(crate) use analyser::{EnglishAnalyser, analyse_with_gold_syntax};
pub(crate) use lemmas::find_known_base;
