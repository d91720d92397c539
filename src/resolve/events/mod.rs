//! Event anaphora: nouns and pronouns that refer to a verb or a clause. docs/events.md describes the method.

mod candidates;
mod classifier;
mod feature_bag;
mod features;
mod instances;
mod key;
mod lexeme;
mod model;
mod roles;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use candidates::build_instances;
pub(crate) use classifier::{EventAlgorithm, EventTrainingConfig, SingleCandidateModel, VerbChoice};
pub(crate) use feature_bag::EventFeatureGroup;
pub(crate) use instances::{EventFilters, EventInstance, iter_possible_anaphors};
pub(crate) use key::EventKey;
pub(crate) use model::{EventLinker, EventWeights};

use super::loader::ResolverLoader;
use super::{Explanation, Resolver};
use crate::context::Progress;
use crate::document::{Chains, Document, Language, Mention, Relation, Span};
use crate::parallel::map_in_order;
use crate::{Error, Result};

/// A resolver that adds event links to the chains of `base`.
struct EventResolver {
    base: Box<dyn Resolver>,
    linker: Arc<EventLinker>,
}

/// Adds links to events to the resolver `base_name`, which `load_base` loads. The option is the path of a model file.
pub(super) fn load_resolver(
    loader: &mut ResolverLoader,
    base_name: &str,
    load_base: impl FnOnce() -> Result<Box<dyn Resolver>>,
) -> Result<Box<dyn Resolver>> {
    if base_name.split(':').next() == Some("gold") {
        return Err(Error::Usage(format!("`+events` must follow the name of a resolver, and {base_name} is not one")));
    }
    let base = load_base()?;
    if let Some(language) = base.language().filter(|&language| language != Language::English) {
        return Err(Error::Usage(format!("events is for English, and the resolver {base_name} is for {language}")));
    }
    let linker = match loader.take_option() {
        Some(path) => Arc::new(loader.load_model::<EventWeights>(path.as_ref())?.into()),
        None => EventLinker::get_built_in(),
    };
    Ok(Box::new(EventResolver { base, linker }))
}

impl Resolver for EventResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        Ok(add_links(document, &self.base.resolve(document)?, &self.linker.find_links(document)))
    }

    fn digest(&self) -> Option<u64> {
        self.base.digest()
    }

    fn resolve_batch(&self, documents: &[&Document], progress: &Progress) -> Result<Vec<Chains>> {
        let base_chains = self.base.resolve_batch(documents, progress)?;
        map_in_order(documents.iter().zip(base_chains), |(document, chains)| {
            // The base resolver has counted the step, so this only checks for cancellation.
            progress.advance(0).map(|()| add_links(document, &chains, &self.linker.find_links(document)))
        })
    }

    fn was_trained_on(&self, document: &Document) -> bool {
        self.base.was_trained_on(document) || self.linker.was_trained_on(document)
    }

    fn explain(&self, document: &Document) -> Result<Vec<Explanation>> {
        let links = self.linker.find_links(document).into_iter();
        let verbs: FxHashMap<Span, usize> =
            links.map(|(anaphor, verb)| (document.tokens[anaphor].span, verb)).collect();
        let mut explanations = self.base.explain(document)?;
        for explanation in &mut explanations {
            if let Some(&verb) = verbs.get(&explanation.pronoun) {
                (explanation.antecedent, explanation.rule) =
                    (Some(get_verb_span(document, verb)), Some("event anaphor"));
            }
        }
        Ok(explanations)
    }
}

/// Returns the span of `verb` alone, as OntoNotes marks it, or of a predicate together with its copula.
fn get_verb_span(document: &Document, verb: usize) -> Span {
    let copula = document.dependent(verb, Relation::Cop).unwrap_or(verb);
    document.span_of(copula.min(verb)..copula.max(verb) + 1)
}

/// Adds the (anaphor, verb) links `events` to `chains`. A noun's whole chain is merged with the verb, whereas a pronoun
/// is removed from its chain, whose other mentions stay linked.
fn add_links(document: &Document, chains: &Chains, events: &[(usize, usize)]) -> Chains {
    if events.is_empty() {
        return chains.clone();
    }
    let pronouns = events.iter().map(|link| link.0).filter(|&head| instances::is_pronoun(document, head));
    let moved_pronouns: FxHashSet<Span> = pronouns.map(|head| document.tokens[head].span).collect();
    let (mut mentions, mut links) = (Vec::<Mention>::new(), Vec::new());
    for chain in chains.iter() {
        let first = mentions.len();
        mentions.extend(chain.iter().filter(|mention| !moved_pronouns.contains(&mention.span)));
        links.extend((first + 1..mentions.len()).map(|later| (later, first)));
    }
    // A noun uses the base resolver's mention, unless that is a coordination whose first conjunct is the noun.
    let phrases = document.phrases.iter().map(|phrase| (phrase.head, document.span_of(phrase.tokens.clone())));
    let mut spans: FxHashMap<usize, Span> = phrases.collect();
    let mut mention_indices: FxHashMap<Span, usize> = mentions.iter().map(|mention| mention.span).zip(0..).collect();
    for mention in &mentions {
        let Some(head) = document.head_of(mention.span) else { continue };
        let keeps_phrase_span = |span: &Span| {
            mention_indices.contains_key(span) || mention.span.contains(*span) && is_coordination(document, head)
        };
        if !spans.get(&head).is_some_and(keeps_phrase_span) {
            spans.insert(head, mention.span);
        }
    }
    for &(anaphor, verb) in events {
        let anaphor_span = spans.get(&anaphor).copied().unwrap_or(document.tokens[anaphor].span);
        let mut intern_mention = |span: Span| {
            *mention_indices.entry(span).or_insert_with(|| {
                mentions.push(span.into());
                mentions.len() - 1
            })
        };
        links.push((intern_mention(anaphor_span), intern_mention(get_verb_span(document, verb))));
    }
    Chains::from_links(&mentions, links)
}

fn is_coordination(document: &Document, head: usize) -> bool {
    document.dependent(head, Relation::Conj).is_some()
}
