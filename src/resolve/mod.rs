//! Resolvers, which compute the coreference chains of an analysed document.
//!
//! [`by_name`] loads any resolver that `--resolver` accepts:
//!
//! ```
//! use ablate::analyse::analyse;
//! use ablate::document::Source;
//!
//! let resolver = ablate::resolve::by_name("hobbs", 0)?;
//! let document = analyse(&Source::new("note", "The dog barked. It was hungry."), resolver.depth())?;
//! let chains = resolver.resolve(&document)?;
//! let mentions: Vec<&str> = chains.linked().flatten().map(|mention| document.slice(mention.span)).collect();
//! assert_eq!(mentions, ["The dog", "It"]);
//! # Ok::<(), ablate::Error>(())
//! ```
//!
//! For a custom resolver, implement [`Resolver::resolve`], and pass it to an experiment with
//! [`Arm::of_resolver`](crate::experiment::Arm::of_resolver).

mod classic;
#[cfg(feature = "neural")]
pub(crate) mod e2e;
pub(crate) mod events;
mod explanation;
mod external;
pub(crate) mod japanese;
mod language;
pub(crate) mod learned;
mod loader;
pub mod mars;
mod name;
pub(crate) mod neural_gate;
pub(crate) mod non_nominal;
#[cfg(feature = "neural")]
mod pretrained;
mod registry;
mod resolver;
pub(crate) mod russian;
mod script_mismatch;
#[cfg(test)]
mod tests;
mod training_texts;

pub(crate) use classic::binding::are_disjoint;
pub use explanation::{Candidate, Explanation, Factor, Filter};
pub use language::{DEFAULT, get_default_name};
pub(crate) use language::{check_language_support, explain_chains, is_script_supported, resolve_supported_documents};
pub(crate) use non_nominal::{is_non_nominal, score_expletive};
pub use registry::{NAMES, by_name, load_resolver};
pub use resolver::{Resolver, Stream, StreamingResolver};
pub(crate) use script_mismatch::ScriptMismatchStats;
pub(crate) use training_texts::TrainingTexts;
