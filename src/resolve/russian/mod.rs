//! Third-person pronouns in Russian reviews and other text, after Skatov and Liverko.
//!
//! Each pronoun's hypotheses are the preceding phrases that agree with it, the product under review (`*`), its maker
//! (`#`) and NULL. A method ranks them, and an operating point sets the minimum confidence for linking the best one.

mod baselines;
mod discourse;
mod features;
mod key;
mod metrics;
mod model;
mod nouns;
mod ranker;
mod speech;
mod terms;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::str::FromStr;

use strum::VariantNames;

use super::loader::ResolverLoader;
use super::{Candidate, Explanation, Factor, Resolver};
use crate::document::{Chains, Document, Mention};
use crate::learn::load_built_in;
use crate::{Error, Result};
use discourse::{HypothesisTarget, is_product_mention};

pub(crate) use baselines::{BaselineFeatureConfig, resolve_lexicographic};
pub(crate) use discourse::PronounDecision;
pub(crate) use key::{LabelledDocument, RussianKey};
pub(crate) use metrics::ResolutionCounts;
pub(crate) use model::{OperatingPoint, RankingMethod, RussianWeights, ThresholdedBaselines, compute_threshold};
pub(crate) use terms::DomainDictionary;

const OPTIONS: [&str; 4] = ["method", "point", "terms", "model"];

/// The resolver `russian`, with its options.
struct RussianResolver {
    weights: RussianWeights,
    terms: DomainDictionary,
    method: RankingMethod,
    threshold: f32,
}

impl RussianWeights {
    pub(crate) fn load_built_in() -> Self {
        load_built_in("russian")
    }
}

/// Loads `russian[:KEY=VALUE]...`, in which the path of a model file may replace `russian`.
pub(super) fn load_resolver(loader: &mut ResolverLoader) -> Result<Box<dyn Resolver>> {
    let [method, point, terms, model] = parse_options(loader.take_option())?;
    let method: RankingMethod = parse_variant("method", method)?;
    let weights = match model {
        Some(path) => loader.load_model(Path::new(&path))?,
        None => loader.load_named_model()?.unwrap_or_else(RussianWeights::load_built_in),
    };
    let threshold = match (weights.get_thresholds(method), point) {
        (Some(thresholds), point) => thresholds.get_threshold(parse_variant("point", point)?),
        (None, None) => f32::MIN,
        (None, Some(_)) => return Err(Error::Usage(format!("the method {method} has no operating points"))),
    };
    let terms = terms.map_or_else(|| Ok(weights.terms.clone()), |path| read_terms(loader, Path::new(&path)))?;
    Ok(Box::new(RussianResolver { weights, terms: DomainDictionary::new(&terms), method, threshold }))
}

impl RussianResolver {
    fn predict(&self, document: &Document) -> Vec<PronounDecision> {
        self.weights.predict(self.method, document, &self.terms)
    }
}

/// Parses `text` into the value of each of [`OPTIONS`]. A colon that is not followed by an option name is part of a
/// path.
fn parse_options(text: Option<&str>) -> Result<[Option<String>; 4]> {
    let (mut values, mut last): ([Option<String>; 4], _) = (Default::default(), None);
    for part in text.into_iter().flat_map(|text| text.split(':')) {
        let (key, value) = part.split_once('=').unwrap_or((part, ""));
        match (OPTIONS.iter().position(|&option| option == key), last) {
            (Some(option), _) => (values[option], last) = (Some(value.to_owned()), Some(option)),
            (None, Some(path @ 2..)) if !part.contains('=') => values[path].get_or_insert_default().extend([":", part]),
            (None, _) => return Err(Error::unknown("option of `russian`", key, OPTIONS.map(|key| format!("{key}=")))),
        }
    }
    Ok(values)
}

fn parse_variant<T: Default + FromStr + VariantNames>(kind: &str, name: Option<String>) -> Result<T> {
    name.map_or(Ok(T::default()), |name| name.parse().map_err(|_| Error::unknown(kind, &name, T::VARIANTS)))
}

fn read_terms(loader: &mut ResolverLoader, path: &Path) -> Result<Vec<String>> {
    let terms = Some(terms::parse_terms(&loader.read_text(path)?)).filter(|terms| !terms.is_empty());
    terms.ok_or_else(|| {
        Error::input(path.display(), None, "there are no terms; expected one term per line, with the product first")
    })
}

impl Resolver for RussianResolver {
    /// Pronouns that refer to the product are linked to each other and to its latest preceding mention, if any.
    fn resolve(&self, document: &Document) -> Result<Chains> {
        let phrases = &document.phrases;
        let mut mentions: Vec<Mention> =
            phrases.iter().map(|phrase| document.span_of(phrase.tokens.clone()).into()).collect();
        let mut products: Vec<usize> =
            (0..phrases.len()).filter(|&index| is_product_mention(document, &self.terms, &phrases[index])).collect();
        products.sort_by_key(|&index| phrases[index].head);
        let (mut links, mut first_product, mut first_maker) = (Vec::new(), None, None);
        for decision in self.predict(document) {
            let Some(answer) = decision.apply_threshold(self.threshold) else { continue };
            let (pronoun, head) = (decision.phrase, phrases[decision.phrase].head);
            let antecedent = match answer.anchor {
                HypothesisTarget::Phrase(index) => index,
                HypothesisTarget::Maker => *first_maker.get_or_insert(pronoun),
                _ => {
                    let product_mention =
                        products[..products.partition_point(|&index| phrases[index].head < head)].last().copied();
                    links.extend(product_mention.map(|product_mention| (pronoun, product_mention)));
                    *first_product.get_or_insert(pronoun)
                }
            };
            mentions[pronoun].confidence = (self.method == RankingMethod::Ranker).then_some(decision.confidence);
            links.push((pronoun, antecedent));
        }
        Ok(Chains::from_links(&mentions, links))
    }

    fn was_trained_on(&self, document: &Document) -> bool {
        !matches!(self.method, RankingMethod::Nearest | RankingMethod::Lexicographic)
            && self.weights.was_trained_on(document)
    }

    fn explain(&self, document: &Document) -> Result<Vec<Explanation>> {
        let get_span_and_label = |target| match target {
            HypothesisTarget::Phrase(index) => (Some(document.span_of(document.phrases[index].tokens.clone())), None),
            HypothesisTarget::Product => (None, Some("*")),
            HypothesisTarget::Maker => (None, Some("#")),
            HypothesisTarget::Null => (None, Some("NULL")),
        };
        let name = if self.method == RankingMethod::Ranker { "probability" } else { "score" };
        let explain = |mut decision: PronounDecision| {
            let answer = decision.apply_threshold(self.threshold);
            let (antecedent, unnamed) = answer.map(|answer| get_span_and_label(answer.anchor)).unwrap_or_default();
            let rule = match answer {
                Some(answer) => (answer.target != answer.anchor).then_some("through an earlier pronoun"),
                None => Some(if decision.chosen.is_some() { "too unsure" } else { "nothing agrees" }),
            };
            decision.scored.sort_by(|first, second| second.1.total_cmp(&first.1));
            let candidate = |&(target, value): &(HypothesisTarget, f32)| {
                let ((span, unnamed), factors) =
                    (get_span_and_label(target), vec![Factor { name, value, weight: 1.0 }]);
                Candidate { span: span.unwrap_or_default(), unnamed, rejected: None, factors }
            };
            let candidates = decision.scored.iter().map(candidate).collect();
            Explanation { pronoun: decision.pronoun, antecedent, unnamed, rule, candidates }
        };
        Ok(self.predict(document).into_iter().map(explain).collect())
    }
}
