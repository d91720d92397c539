//! The definition of one injection.

use super::injected::Injected;
use super::rewrite::RewriteOptions;
use crate::Result;
use crate::document::{Chains, Depth, Document};

/// The part of a task's input that an injection changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InjectionTarget {
    Terms,
    SentenceScores,
    Text,
}

pub(super) struct InjectionMethod {
    /// The depth of analysis that `apply` reads.
    pub depth: Depth,
    pub target: InjectionTarget,
    pub apply: for<'a> fn(&'a Document, &InjectionInput) -> Result<Injected<'a>>,
}

/// The input of an injection for one document.
pub(crate) struct InjectionInput<'a> {
    pub chains: &'a Chains,
    /// The depth to which a new text is analysed.
    pub task_depth: Depth,
    pub rewrite_options: RewriteOptions,
    pub placebo: Option<PlaceboSource<'a>>,
}

/// Marks the chains of a placebo. `rewrite` then edits the pronouns that it would edit for `imitated_chains`.
#[derive(Clone, Copy)]
pub(crate) struct PlaceboSource<'a> {
    pub imitated_chains: &'a Chains,
    pub seed: u64,
}
