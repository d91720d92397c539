//! The resolver registry. To add a resolver, implement [`Resolver`] in a module and register it here.

use super::classic::{RuleBasedResolver, baselines, cogniac, hobbs, kennedy_boguraev, rap};
use super::language::MonolingualResolver;
use super::learned::{self, Architecture};
use super::loader::ResolverLoader;
use super::mars::{Mars, TunedMars, Version};
use super::name::{ResolverName, ResolverOrigin};
use super::resolver::Resolver;
#[cfg(feature = "neural")]
use super::{e2e::load_resolver as load_e2e, learned::load_neural_resolver as load_neural};
use super::{events, external, japanese, neural_gate, russian};
use crate::document::{Chains, Depth, Document, Language};
use crate::learn::{Model, has_model_kind};
use crate::process::mask_name;
use crate::{Context, Error, Result};

type LoadFn = fn(&mut ResolverLoader) -> Result<Box<dyn Resolver>>;

struct ResolverRegistration {
    name: &'static str,
    /// The supported language, or `None` for a language-independent resolver.
    language: Option<Language>,
    /// The kind of the model files whose path is accepted instead of `name`.
    model_kind: Option<&'static str>,
    load: LoadFn,
}

impl ResolverRegistration {
    const fn with_language(self, language: Option<Language>) -> Self {
        Self { language, ..self }
    }

    const fn with_model_kind(self, model_kind: &'static str) -> Self {
        Self { model_kind: Some(model_kind), ..self }
    }
}

/// Registers an English resolver that has no model file.
const fn register(name: &'static str, load: LoadFn) -> ResolverRegistration {
    ResolverRegistration { name, language: Some(Language::English), model_kind: None, load }
}

/// Also the fallback for a model file of no registered kind, so that loading reports the error in that file.
const FAST: ResolverRegistration = register("fast", |loader| learned::load_resolver(loader, Architecture::Fast));

/// The resolvers that [`NAMES`] lists.
const LISTED_RESOLVERS: &[ResolverRegistration] = &[
    register("none", |_| Ok(Box::new(NullResolver))).with_language(None),
    register("recent", |_| Ok(Box::new(RuleBasedResolver::new(baselines::resolve_most_recent)))),
    register("random", load_random),
    register("mars98", |_| Ok(Box::new(Mars::new(Version::Mars98)))),
    register("mars02", |_| Ok(Box::new(Mars::new(Version::Mars02)))),
    register("mars06", |_| Ok(Box::new(Mars::new(Version::Mars06)))),
    register("mars-tuned", |loader| Ok(Box::new(loader.load_named_model()?.unwrap_or_else(TunedMars::load_built_in))))
        .with_model_kind(TunedMars::KIND),
    register("hobbs", |_| Ok(Box::new(RuleBasedResolver::new(hobbs::resolve)))),
    register("rap", |_| Ok(Box::new(RuleBasedResolver::new(rap::resolve)))),
    register("kennedy-boguraev", |_| Ok(Box::new(RuleBasedResolver::new(kennedy_boguraev::resolve)))),
    register("cogniac", |_| Ok(Box::new(RuleBasedResolver::new(cogniac::resolve)))),
    register("pair", |loader| learned::load_resolver(loader, Architecture::Pair)),
    register("tournament", |loader| learned::load_resolver(loader, Architecture::Tournament)),
    register("ranker", |loader| learned::load_resolver(loader, Architecture::Ranker)),
    register("cluster-ranker", |loader| learned::load_resolver(loader, Architecture::ClusterRanker)),
    FAST,
    register("e2e", load_e2e).with_model_kind(neural_gate::E2E_KIND),
    register("neural", |loader| load_neural(loader, "neural")).with_model_kind(neural_gate::NEURAL_KIND),
    register("neural-quick", |loader| load_neural(loader, "neural-quick")),
];

/// The resolvers for other languages, and those that require an option.
const OTHER_RESOLVERS: &[ResolverRegistration] = &[
    register("japanese", japanese::load_resolver)
        .with_language(Some(Language::Japanese))
        .with_model_kind(japanese::JapaneseResolver::KIND),
    register("russian", russian::load_resolver)
        .with_language(Some(Language::Russian))
        .with_model_kind(russian::RussianWeights::KIND),
    register("file", external::file::load_resolver).with_language(None),
    register("cmd", external::command::load_resolver).with_language(None),
];

/// The names that [`by_name`] accepts for English. [`get_default_name`](super::get_default_name) returns those for
/// other languages.
pub const NAMES: &[&str] = &{
    let (mut names, mut index) = ([""; LISTED_RESOLVERS.len()], 0);
    while index < names.len() {
        names[index] = LISTED_RESOLVERS[index].name;
        index += 1;
    }
    names
};

/// Loads the resolver `name`, which has the syntax of `--resolver`: one of [`NAMES`] with any option, such as
/// `fast:0.8`; the path of a model file; `R+events`; `file:PATH`; or `cmd:COMMAND`, which runs that command.
///
/// `seed` determines any random choices of the resolver.
pub fn by_name(name: &str, seed: u64) -> Result<Box<dyn Resolver>> {
    load_resolver(&Context::from_env(), name, seed)
}

/// Like [`by_name`], but reads files, locates the encoder and reports warnings through `context`.
pub fn load_resolver(context: &Context, name: &str, seed: u64) -> Result<Box<dyn Resolver>> {
    let registrations = || LISTED_RESOLVERS.iter().chain(OTHER_RESOLVERS);
    let find_registration = |name: &str| registrations().find(|registration| registration.name == name);
    let parsed = ResolverName::parse(name, |name| find_registration(name).is_some()).ok_or_else(|| {
        let for_other_languages = OTHER_RESOLVERS.iter().filter(|registration| registration.language.is_some());
        let valid = LISTED_RESOLVERS.iter().chain(for_other_languages).map(|registration| registration.name);
        Error::unknown("resolver", &mask_name(name), valid)
    })?;
    let origin = parsed.origin;
    let mut loader = ResolverLoader::new(context, parsed, seed);
    let mut load = |registration: Option<&ResolverRegistration>| {
        let registration = registration.unwrap_or(&FAST);
        (registration.load)(&mut loader).map(|resolver| (registration.language, resolver))
    };
    let (language, resolver) = match origin {
        ResolverOrigin::Registered(name) => load(find_registration(name))?,
        ResolverOrigin::ModelFile(path) => load(
            registrations().find(|registration| registration.model_kind.is_some_and(|kind| has_model_kind(path, kind))),
        )?,
        ResolverOrigin::WithEvents { base } => {
            (Some(Language::English), events::load_resolver(&mut loader, base, || load_resolver(context, base, seed))?)
        }
    };
    if let Some(option) = loader.take_option() {
        let resolver_name = name[..name.len() - option.len()].trim_end_matches(':');
        return Err(Error::Usage(format!("the resolver {resolver_name} takes no option, but `{option}` was given")));
    }
    let Some(language) = language else { return Ok(resolver) };
    resolver.digest().inspect(|&digest| loader.add_to_digest(digest));
    Ok(Box::new(MonolingualResolver { name: name.to_owned(), language, resolver, digest: loader.get_digest() }))
}

fn load_random(loader: &mut ResolverLoader) -> Result<Box<dyn Resolver>> {
    let seed = loader.seed;
    Ok(Box::new(RuleBasedResolver::new(move |discourse| baselines::resolve_random(discourse, seed))))
}

#[cfg(not(feature = "neural"))]
fn load_e2e(loader: &mut ResolverLoader) -> Result<Box<dyn Resolver>> {
    load_neural(loader, "e2e")
}

#[cfg(not(feature = "neural"))]
fn load_neural(_: &mut ResolverLoader, name: &str) -> Result<Box<dyn Resolver>> {
    Err(neural_gate::make_missing_feature_error(name))
}

/// The resolver of the arm without resolution, which returns no chains.
struct NullResolver;

impl Resolver for NullResolver {
    fn resolve(&self, _: &Document) -> Result<Chains> {
        Ok(Chains::default())
    }

    fn depth(&self) -> Depth {
        Depth::Tokens
    }
}
