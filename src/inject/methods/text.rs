//! Injections that give the task a new text.

use crate::document::Depth;
use crate::inject::injected::Injected;
use crate::inject::method::{InjectionInput, InjectionMethod, InjectionTarget, PlaceboSource};
use crate::inject::rewrite::{rewrite_with, rewrite_with_wrong_names};
use crate::inject::substitute::substitute_mentions;
use crate::learn::create_keyed_rng;

pub(in crate::inject) const SUBSTITUTE: InjectionMethod = InjectionMethod {
    depth: Depth::Trees,
    target: InjectionTarget::Text,
    apply: |document, input| {
        Injected::from_rewritten(document, substitute_mentions(document, input.chains), input.task_depth)
    },
};

pub(in crate::inject) const REWRITE: InjectionMethod = InjectionMethod {
    depth: Depth::Trees,
    target: InjectionTarget::Text,
    apply: |document, InjectionInput { chains, task_depth, rewrite_options, placebo }| {
        let rewritten = match *placebo {
            Some(PlaceboSource { imitated_chains, seed }) => rewrite_with_wrong_names(
                document,
                imitated_chains,
                rewrite_options,
                &mut create_keyed_rng(&document.text, seed),
            )?,
            None => rewrite_with(document, chains, rewrite_options)?,
        };
        Injected::from_rewritten(document, rewritten, *task_depth)
    },
};
