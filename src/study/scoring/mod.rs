//! Scoring responses and resolvers against a key.

mod align;
mod heads;
mod paper;
mod rewriting;
mod scorecard;
pub(super) mod totals;

pub use self::scorecard::Scorecard;
use self::totals::CoreferenceTotals;
use super::corpus::{AnnotatedCorpus, build_signature};
use crate::corpus::{Dataset, Record};
use crate::document::{Chains, Depth, Language};
use crate::experiment::Arm;
use crate::parallel::map_in_order;
use crate::report::Label;
use crate::score::{Matching, Protocol, Singletons};
use crate::{Context, Error, Result};

/// The systems to score and the scoring protocol. Each system after the first is tested against the first.
#[derive(Default)]
pub struct Scoring {
    /// Precomputed chains for the key's documents. They precede the resolvers in the output.
    pub responses: Vec<Dataset>,
    /// Resolvers, which are given the key's words and sentence breaks.
    pub resolvers: Vec<Arm>,
    /// How mentions match and whether singletons count.
    pub protocol: Protocol,
    /// The random seed for resampling.
    pub seed: u64,
}

impl Scoring {
    /// Scores every system against `key`, excluding the documents that any resolver was trained on.
    pub fn run(&self, key: Dataset) -> Result<Scorecard> {
        self.run_in(&Context::from_env(), key)
    }

    /// Like [`Scoring::run`], with an explicit `context`.
    pub fn run_in(&self, context: &Context, key: Dataset) -> Result<Scorecard> {
        context.install(|| self.score_systems(context, key))
    }

    fn score_systems(&self, context: &Context, key: Dataset) -> Result<Scorecard> {
        let has_gold = |record: &&Record| record.gold.chains.is_some() || record.gold.choice.is_some();
        if let Some(unannotated) = key.records.iter().find(|record| !has_gold(record)) {
            return Err(Error::input(
                &key.name,
                None,
                format!("document `{}` has no chains to score against", unannotated.source.id),
            ));
        }
        if self.responses.is_empty() && self.resolvers.is_empty() {
            return Err(Error::Usage("expected a response file or --resolver to score".to_owned()));
        }
        let mut notes: Vec<String> =
            self.responses.iter().chain([&key]).flat_map(|dataset| dataset.notes.clone()).collect();
        notes.extend(Arm::validate_records(&self.resolvers, &key.records)?);
        let responses = self
            .responses
            .iter()
            .map(|response| align::align_response(&key.records, &*response.select_predictions()?, &mut notes));
        let mut systems: Vec<Vec<Chains>> = responses.collect::<Result<_>>()?;

        let needs_trees = !self.resolvers.is_empty()
            || self.protocol.matching != Matching::Exact
            || key.records.iter().any(|record| record.gold.choice.is_some());
        let protocol_settings =
            [("matching", self.protocol.matching.to_string()), ("singletons", self.protocol.singletons.to_string())];
        let protocol: Label = protocol_settings.into_iter().collect();
        let mut settings = protocol.clone();
        let language = key.records.first().map(|record| record.source.language);
        language
            .filter(|&language| language != Language::English)
            .inspect(|language| settings.push("lang", language.code()));
        self.responses.iter().for_each(|response| settings.push("response", response.compute_digest()));
        Arm::append_to_signature(context, &self.resolvers, &mut settings);
        let signature = build_signature(&[&key], &settings, self.seed);
        let mut corpus = AnnotatedCorpus::new(context, key, if needs_trees { Depth::Trees } else { Depth::Tokens })?;
        if !needs_trees {
            map_in_order(corpus.documents.iter_mut().enumerate(), |(index, document)| {
                heads::add_required_heads(document, &corpus.keys[index], systems.iter().map(|chains| &chains[index]))
            })?;
        }
        let (kept, excluded_count) = corpus.exclude_training_documents(&self.resolvers, &mut notes)?;
        for chains in &mut systems {
            let mut kept = kept.iter();
            chains.retain(|_| kept.next() == Some(&true));
        }
        for resolver in &self.resolvers {
            systems.push(corpus.resolve_chains(resolver)?);
        }
        heads::copy_gold_heads(&mut corpus.documents, &corpus.records);
        notes.extend(self.check_heads(&corpus, &systems));
        notes.extend(self.check_singletons(&corpus, &systems));

        let names = self.responses.iter().map(|response| &*response.name).chain(self.resolvers.iter().map(Arm::name));
        let mut totals: Vec<Vec<CoreferenceTotals>> =
            systems.iter().map(|chains| corpus.compute_totals(chains, self.protocol)).collect();
        let mut figures = totals::select_metrics(&corpus.records);
        if rewriting::can_evaluate(&corpus) {
            figures.extend(totals::REWRITING);
            systems.iter().zip(&mut totals).for_each(|(chains, totals)| rewriting::add_counts(&corpus, chains, totals));
        }
        let systems = scorecard::compute_system_scores(names, &totals, &figures, self.seed);
        Ok(Scorecard {
            key: corpus.name,
            document_count: corpus.records.len(),
            excluded_count,
            protocol,
            signature,
            systems,
            notes,
        })
    }

    /// Returns a warning if matching needs heads that neither a file nor a parser supplies.
    fn check_heads(&self, corpus: &AnnotatedCorpus, systems: &[Vec<Chains>]) -> Option<String> {
        let lacks_heads = |documents: &Vec<Chains>| {
            corpus.records.iter().zip(documents).any(|(record, chains)| {
                !record.source.language.has_parser()
                    && record.gold.syntax.is_empty()
                    && chains.iter().flatten().any(|mention| chains.get_declared_head(mention.span).is_none())
            })
        };
        let needs_warning = match self.protocol.matching {
            Matching::Exact => false,
            Matching::Partial => lacks_heads(&corpus.keys),
            Matching::Head => lacks_heads(&corpus.keys) || systems.iter().any(lacks_heads),
        };
        needs_warning.then(|| {
            "The language has no parser and the key has no trees, so an undeclared head is the mention's first word.".to_owned()
        })
    }

    /// Returns a warning if a system and the key differ in annotating singletons, which lowers scores misleadingly.
    fn check_singletons(&self, corpus: &AnnotatedCorpus, systems: &[Vec<Chains>]) -> Option<String> {
        let has_many_singletons = |documents: &[Chains]| {
            let chain_count: usize = documents.iter().map(Chains::len).sum();
            10 * (chain_count - documents.iter().flat_map(Chains::linked).count()) > chain_count
        };
        let conventions_differ = corpus.records.iter().all(|record| record.gold.chains.is_some())
            && systems.iter().any(|chains| has_many_singletons(chains) != has_many_singletons(&corpus.keys));
        (conventions_differ && self.protocol.singletons == Singletons::Keep).then(|| {
            "Key and response differ in whether they mark singletons; `--singletons drop` leaves those out.".to_owned()
        })
    }
}
