//! Does resolving anaphora help your task, and how good must the resolver be?
//!
//! An [`Experiment`](experiment::Experiment) runs one task twice, without and with a resolver's chains, and tests the
//! difference:
//!
//! ```
//! use ablate::corpus::Store;
//! use ablate::experiment::Experiment;
//! use ablate::stats::{Effect, Verdict};
//!
//! // It runs on the built-in sample, unless `dataset` names a corpus or a path.
//! let experiment = Experiment { resolvers: vec!["fast".into(), "none".into()], ..Experiment::new("summarise") };
//! let report = experiment.run(&Store::from_env()?)?;
//! for row in &report.comparisons {
//!     let Effect { delta, ci: [low, high], verdict, .. } = row.effect;
//!     println!("{} {}: {delta:+.3} ({low:+.3} to {high:+.3}), {verdict}", row.resolver, row.setting);
//! }
//!
//! // A resolver that finds nothing changes nothing.
//! let none = report.comparisons.iter().find(|row| row.resolver == "none").unwrap();
//! assert!(none.effect.delta == 0.0 && none.effect.verdict != Verdict::Helps);
//! # Ok::<(), ablate::Error>(())
//! ```
//!
//! # Tour
//!
//! | to | see |
//! |---|---|
//! | run a task with and without resolution, draw a curve, or compare results from elsewhere | [`experiment`] |
//! | load a corpus or your own files, and write chains | [`corpus`] |
//! | get sentences, tokens, tags and trees | [`analyse`], [`document`] |
//! | find chains, or plug in a resolver of your own | [`resolve`] |
//! | replace pronouns by names, or let chains weight terms | [`inject`] |
//! | plug in a task of your own | [`task`] |
//! | resolve a stream of documents | [`stream`] |
//! | set the cache, encoding and threads, receive warnings, or cancel a run | [`context`] |
//! | test a difference | [`stats`] |
//! | write a result as text, JSON, Markdown, LaTeX or HTML | [`report`] |
//! | score chains against a key | [`score`], [`study::Scoring`] |
//! | compare resolvers, or train one | [`study`], [`train`] |
//!
//! Each stage can be used alone:
//!
//! ```
//! use ablate::document::{Depth, Source};
//!
//! let source = Source::new("note", "Anna sold the farm. She had owned it.");
//! let document = ablate::analyse::analyse(&source, Depth::Trees)?;
//! let chains = ablate::resolve::by_name("fast", 0)?.resolve(&document)?;
//! let rewritten = ablate::inject::rewrite(&document, &chains)?;
//! assert_eq!(rewritten.source.text, "Anna sold the farm. Anna had owned the farm.");
//! # Ok::<(), ablate::Error>(())
//! ```
//!
//! Scores are fractions, and spans are in bytes. Work on many documents runs on the thread pool of the [`Context`], and
//! gives the same result at any number of threads. The feature `neural` adds the resolvers `neural`, `neural-quick`
//! and `e2e`.

pub mod analyse;
#[doc(hidden)]
pub mod cli;
pub mod context;
pub mod corpus;
pub mod document;
mod error;
pub mod experiment;
mod files;
#[cfg(test)]
mod fuzz;
pub mod inject;
mod learn;
mod parallel;
mod process;
pub mod report;
pub mod resolve;
pub mod score;
pub mod stats;
pub mod stream;
pub mod study;
mod tables;
pub mod task;
pub mod train;
mod view;

pub use context::Context;
pub use error::{Error, Result};
