//! Resolution of Japanese noun phrases with *kono*, *sono* or *ano*, after Inoue, Iida, Inui and Matsumoto: tournaments
//! select an antecedent, and a classifier then labels the anaphor direct, indirect or exophoric.

mod classification;
mod columns;
mod discourse;
mod examples;
mod features;
mod knowledge;
mod selection;
#[cfg(test)]
mod tests;
mod thesaurus;

use serde::{Deserialize, Serialize};

pub(crate) use self::classification::{AnaphoraClassifier, ClassifierContext};
use self::discourse::JapaneseDiscourse;
pub(crate) use self::examples::{AnaphoraType, JapaneseExample, UnannotatedPolicy, find_demonstratives};
use self::features::JapaneseInstance;
pub(crate) use self::features::RelationFeatureSet;
pub(crate) use self::knowledge::LexicalKnowledge;
pub(crate) use self::selection::{AntecedentSelector, AntecedentSelectors};
pub(crate) use self::thesaurus::read_sudachi_synonyms;
use super::loader::ResolverLoader;
use super::{Candidate, Explanation, Factor, Resolver, TrainingTexts};
use crate::document::{Bridge, Chains, Document, Mention};
use crate::learn::{Model, load_built_in};
use crate::{Error, Result};

/// The trained resolver.
#[derive(Serialize, Deserialize)]
pub(crate) struct JapaneseResolver {
    pub knowledge: LexicalKnowledge,
    selectors: AntecedentSelectors,
    classifier: AnaphoraClassifier,
    texts: TrainingTexts,
}

impl Model for JapaneseResolver {
    const KIND: &'static str = "japanese";
}

/// Loads the named model file, or else the built-in model. The option is `thesaurus=PATH`.
pub(super) fn load_resolver(loader: &mut ResolverLoader) -> Result<Box<dyn Resolver>> {
    const THESAURUS_OPTION: &str = "thesaurus=";
    let mut resolver = loader.load_named_model()?.unwrap_or_else(JapaneseResolver::load_built_in);
    if let Some(option) = loader.take_option() {
        let path = option
            .strip_prefix(THESAURUS_OPTION)
            .ok_or_else(|| Error::unknown("option of `japanese`", option, [THESAURUS_OPTION]))?;
        resolver.knowledge.thesaurus.add_user_entries(path, &loader.read_text(path.as_ref())?)?;
    }
    Ok(Box::new(resolver))
}

impl JapaneseResolver {
    pub(crate) fn load_built_in() -> Self {
        load_built_in("japanese")
    }

    /// Trains on `examples`, which must come from `documents`.
    pub(crate) fn train(
        examples: &[&JapaneseExample],
        documents: &[Document],
        knowledge: LexicalKnowledge,
        seed: u64,
    ) -> Self {
        let selectors = AntecedentSelectors::train(examples, seed);
        let classifier = AnaphoraClassifier::train(
            &selectors.select_for_examples(examples, UnannotatedPolicy::Exophoric),
            ClassifierContext::DEFAULT,
        );
        Self { knowledge, selectors, classifier, texts: TrainingTexts::from_documents(documents) }
    }

    /// Yields each anaphor with its predicted type and the candidate index of its antecedent.
    fn predict(
        &self,
        discourse: &JapaneseDiscourse,
    ) -> impl Iterator<Item = (JapaneseInstance, AnaphoraType, Option<usize>)> {
        let predict_instance = |instance: JapaneseInstance| {
            let choices = self.selectors.select(&instance);
            let anaphora = self.classifier.classify(&instance, choices);
            (instance, anaphora, choices.get_antecedent(anaphora))
        };
        JapaneseInstance::iter_from_discourse(discourse, &self.knowledge).map(predict_instance)
    }
}

impl Resolver for JapaneseResolver {
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let (mut coreference_links, mut bridges, mut exophora) = (Vec::new(), Vec::new(), Vec::new());
        for (JapaneseInstance { anaphor, candidates, .. }, anaphora, candidate_index) in
            self.predict(&JapaneseDiscourse::new(document)?)
        {
            match (anaphora, candidate_index.map(|candidate_index| candidates[candidate_index].span)) {
                (AnaphoraType::Direct, Some(antecedent)) => coreference_links.push([anaphor, antecedent]),
                (_, Some(antecedent)) => bridges.push(Bridge { anaphor, antecedent }),
                (_, None) => exophora.push(anaphor),
            }
        }
        let mut spans = coreference_links.concat();
        spans.sort_unstable();
        spans.dedup();
        let links =
            coreference_links.iter().map(|link| link.map(|span| spans.partition_point(|&other| other < span)).into());
        let mentions: Vec<Mention> = spans.iter().map(|&span| span.into()).collect();
        Ok(Chains::from_links(&mentions, links).with_references(bridges, exophora))
    }

    fn was_trained_on(&self, document: &Document) -> bool {
        self.texts.contains(document)
    }

    fn explain(&self, document: &Document) -> Result<Vec<Explanation>> {
        let explain = |(instance, anaphora, candidate_index): (JapaneseInstance, AnaphoraType, Option<usize>)| {
            let margins = candidate_index
                .map(|winner| self.selectors.get_selector(anaphora).compute_margins(&instance, winner))
                .unwrap_or_default();
            let candidates = instance.candidates.iter().zip(margins).rev().map(|(candidate, margin)| Candidate {
                span: candidate.span,
                unnamed: None,
                rejected: None,
                factors: vec![Factor { name: "against the winner", value: margin as f32, weight: 1.0 }],
            });
            Explanation {
                unnamed: None,
                pronoun: instance.anaphor,
                antecedent: candidate_index.map(|candidate_index| instance.candidates[candidate_index].span),
                rule: Some(anaphora.into()),
                candidates: candidates.collect(),
            }
        };
        Ok(self.predict(&JapaneseDiscourse::new(document)?).map(explain).collect())
    }
}
