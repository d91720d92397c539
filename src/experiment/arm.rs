//! Arms: the sources of chains that an experiment compares.

use std::collections::HashSet;
use std::iter::zip;

use super::arm_chains::ArmChains;
use super::simulate::{Degrader, build_placebo_chains};
use crate::corpus::Record;
use crate::document::{Chains, Depth, Document, Language};
use crate::parallel::map_in_order;
use crate::process::mask_name;
use crate::report::{Label, PLACEBO_PREFIX};
use crate::resolve::{self, Resolver};
use crate::task::Selection;
use crate::{Context, Error, Result};

/// One source of chains, with the name that identifies it in reports.
pub struct Arm {
    name: String,
    /// The original name, which may contain secrets. It must not be recorded or printed.
    unmasked_name: String,
    source: ChainSource,
}

enum ChainSource {
    NoResolution,
    Resolver(Box<dyn Resolver>),
    /// The dataset's gold annotation, which is never passed to a resolver.
    Gold,
    /// The gold annotation with simulated errors.
    Degraded {
        accuracy: f64,
        seed: u64,
    },
    /// The anaphors of `base_arm`, linked to incorrect antecedents.
    Placebo {
        base_arm: Box<Arm>,
        seed: u64,
    },
}

impl Arm {
    /// Loads the arm that `--resolver name` specifies. `seed` seeds its random choices.
    pub fn named(name: &str, seed: u64) -> Result<Self> {
        Self::load(&Context::from_env(), name, seed)
    }

    /// Loads an arm like [`Arm::named`], with an explicit `context` for its resolver.
    pub fn load(context: &Context, name: &str, seed: u64) -> Result<Self> {
        let source = if let Some(base_name) = name.strip_prefix(PLACEBO_PREFIX) {
            if base_name.starts_with(PLACEBO_PREFIX) {
                return Err(Error::Usage(format!(
                    "invalid resolver `{}`: `placebo:` cannot be nested",
                    mask_name(name)
                )));
            }
            ChainSource::Placebo { base_arm: Box::new(Self::load(context, base_name, seed)?), seed }
        } else if let Some(accuracy) = name.strip_prefix("gold:") {
            match accuracy.parse() {
                Ok(1.0) => ChainSource::Gold,
                Ok(accuracy @ 0.0..1.0) => ChainSource::Degraded { accuracy, seed },
                _ => {
                    return Err(Error::Usage(format!(
                        "invalid resolver `{name}`: the accuracy must be a number from 0 to 1, as in gold:0.7"
                    )));
                }
            }
        } else {
            match name {
                "none" => ChainSource::NoResolution,
                "gold" => ChainSource::Gold,
                _ => ChainSource::Resolver(
                    resolve::load_resolver(context, name, seed).map_err(add_arm_name_suggestions)?,
                ),
            }
        };
        Ok(Self { name: mask_name(name), unmasked_name: name.to_owned(), source })
    }

    /// Loads the arm for each of `names`.
    pub(crate) fn load_all(context: &Context, names: &[impl AsRef<str>], seed: u64) -> Result<Vec<Self>> {
        let mut arms = Vec::new();
        for name in names {
            Self::load(context, name.as_ref(), seed)?.append_to(&mut arms);
        }
        Ok(arms)
    }

    /// Appends this arm to `arms`. Commands that differ only in masked values get the suffixes ` #2`, ` #3` and so on,
    /// which their placebos share.
    pub(super) fn append_to(mut self, arms: &mut Vec<Self>) {
        let base_name = self.unmasked_name.trim_start_matches(PLACEBO_PREFIX);
        let earlier_names = arms.iter().map(|arm| arm.unmasked_name.trim_start_matches(PLACEBO_PREFIX));
        let earlier_names = earlier_names.take_while(|&other| other != base_name);
        let collisions: HashSet<&str> =
            earlier_names.filter(|other| mask_name(other) == mask_name(base_name)).collect();
        if !collisions.is_empty() {
            self.name += &format!(" #{}", collisions.len() + 1);
        }
        arms.push(self);
    }

    /// Returns whether the arm was loaded from `name`, which may contain secrets.
    pub(super) fn has_unmasked_name(&self, name: &str) -> bool {
        self.unmasked_name == name
    }

    /// Creates an arm called `name` from a custom `resolver`.
    pub fn of_resolver(name: impl Into<String>, resolver: impl Resolver + 'static) -> Self {
        let name = name.into();
        Self { unmasked_name: name.clone(), name, source: ChainSource::Resolver(Box::new(resolver)) }
    }

    /// Creates a placeholder that represents all degraded arms of a curve during record selection and analysis.
    pub(super) fn new_curve_placeholder(name: String) -> Self {
        Self { unmasked_name: name.clone(), name, source: ChainSource::Degraded { accuracy: 0.0, seed: 0 } }
    }

    /// Returns the resolver that produces the arm's chains, if any.
    pub(crate) fn get_resolver(&self) -> Option<&dyn Resolver> {
        match &self.source {
            ChainSource::Resolver(resolver) => Some(&**resolver),
            ChainSource::Placebo { base_arm, .. } => base_arm.get_resolver(),
            ChainSource::NoResolution | ChainSource::Gold | ChainSource::Degraded { .. } => None,
        }
    }

    /// Returns whether the arm's resolver was trained on `document`.
    pub(crate) fn was_trained_on(&self, document: &Document) -> bool {
        self.get_resolver().is_some_and(|resolver| resolver.was_trained_on(document))
    }

    /// Fails if the arm's resolver does not support `language`.
    pub(crate) fn check_language(&self, language: Language) -> Result<()> {
        self.get_resolver().map_or(Ok(()), |resolver| resolve::check_language_support(&self.name, resolver, language))
    }

    /// Fails if one of `arms` cannot process most of `records`. Otherwise returns a warning about any records in an
    /// unexpected script.
    pub(crate) fn validate_records(arms: &[Self], records: &[Record]) -> Result<Option<String>> {
        if let Some(record) = records.first() {
            arms.iter().try_for_each(|arm| arm.check_language(record.source.language))?;
        }
        let mismatch_stats = resolve::ScriptMismatchStats::from_sources(records.iter().map(|record| &record.source));
        let is_language_specific =
            arms.iter().filter_map(Self::get_resolver).any(|resolver| resolver.language().is_some());
        match mismatch_stats.check_language() {
            Err(error) if is_language_specific => Err(error),
            Err(error) => Ok(Some(format!("{error}."))),
            Ok(()) => Ok(mismatch_stats.format_warning().filter(|_| is_language_specific)),
        }
    }

    /// Returns the name of the arm, with any secrets in a command line masked.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds to `signature` the name of each of `arms` with the digest of its files, and the cache key of `context`.
    pub(crate) fn append_to_signature(context: &Context, arms: &[Self], signature: &mut Label) {
        let format_name = |arm: &Self| match arm.get_resolver().and_then(Resolver::digest) {
            Some(digest) => format!("{}@{digest:016x}", arm.name),
            None => arm.name.clone(),
        };
        if !arms.is_empty() {
            signature.push("resolver", arms.iter().map(format_name).collect::<Vec<_>>().join(","));
        }
        if let Some(cache_key) = &context.cache_key {
            signature.push("cache-key", cache_key);
        }
    }

    /// Returns the analysis depth required to compute the arm's chains and to inject them at `injection_depth`.
    pub(super) fn get_required_depth(&self, injection_depth: Depth) -> Depth {
        match &self.source {
            ChainSource::NoResolution => Depth::Tokens,
            ChainSource::Resolver(resolver) => resolver.depth().max(injection_depth),
            ChainSource::Gold => injection_depth,
            ChainSource::Degraded { .. } | ChainSource::Placebo { .. } => Depth::Trees,
        }
    }

    /// Removes from `selection` the records that lack the annotation that the arm requires.
    pub(super) fn filter_records(&self, selection: &mut Selection) -> Result<()> {
        match &self.source {
            ChainSource::Placebo { base_arm, .. } => base_arm.filter_records(selection),
            ChainSource::Gold | ChainSource::Degraded { .. } => {
                selection.require("gold `clusters`, which the gold arm needs", |record| record.gold.chains.is_some())
            }
            ChainSource::NoResolution | ChainSource::Resolver(_) => Ok(()),
        }
    }

    /// Returns [`Arm::chains`], for a placebo together with the chains that it imitates.
    pub(super) fn resolve_for_injection(
        &self,
        context: &Context,
        documents: &[Document],
        gold: &[Chains],
    ) -> Result<ArmChains> {
        let ChainSource::Placebo { base_arm, seed } = &self.source else {
            return self.compute_chains(context, documents, gold).map(ArmChains::from);
        };
        let imitated = base_arm.compute_chains(context, documents, gold)?;
        let chains = map_in_order(zip(documents, &imitated), |(document, chains)| {
            Ok(build_placebo_chains(document, chains, *seed))
        })?;
        Ok(ArmChains { imitated: Some((imitated, *seed)), ..chains.into() })
    }

    /// Returns the arm's chains for each of `documents`, whose annotated chains are `gold`.
    pub(crate) fn compute_chains(
        &self,
        context: &Context,
        documents: &[Document],
        gold: &[Chains],
    ) -> Result<Vec<Chains>> {
        match &self.source {
            ChainSource::NoResolution => Ok(vec![Chains::default(); documents.len()]),
            ChainSource::Gold => Ok(gold.to_vec()),
            ChainSource::Degraded { accuracy, seed } => {
                Ok(Degrader::new(documents, gold).degrade_chains(*accuracy, *seed))
            }
            ChainSource::Placebo { .. } => Ok(self.resolve_for_injection(context, documents, gold)?.chains),
            ChainSource::Resolver(resolver) => {
                let progress = context.start_progress(&format!("resolving with {}", self.name), documents.len());
                resolve::resolve_supported_documents(&**resolver, documents, &progress)
            }
        }
    }
}

/// Adds the names of the non-resolver arms to the valid names in an unknown-resolver `error`.
fn add_arm_name_suggestions(error: Error) -> Error {
    match error {
        Error::Unknown { kind, name, valid } if kind == "resolver" => {
            Error::unknown(&kind, &name, valid.iter().map(String::as_str).chain(["gold", "gold:0.7", "placebo:R"]))
        }
        other => other,
    }
}
