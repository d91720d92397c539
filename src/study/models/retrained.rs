//! Resolvers retrained with another objective or with one genre held out.

use super::compute_conll;
use crate::experiment::Arm;
use crate::parallel::map_in_order;
use crate::resolve::learned::{self, AnnotatedDocument, Architecture, LearnedResolver, TrainingConfig};
use crate::stats::BootstrapTotals;
use crate::study::corpus::AnnotatedCorpus;
use crate::study::scoring::totals::CoreferenceTotals;
use crate::study::{Row, Setup, Table};
use crate::train::{ParsedCorpus, TrainingSplits, get_default_datasets};
use crate::{Context, Result};

/// The training data of `fast`. Only OntoGUM's documents have a genre.
pub(super) struct RetrainingData {
    context: Context,
    train: ParsedCorpus,
    held_out: ParsedCorpus,
}

impl RetrainingData {
    pub(super) fn load(setup: &Setup) -> Result<Self> {
        let [train, held_out] = TrainingSplits::load(&setup.store, get_default_datasets(Architecture::Fast))?
            .parse_documents(setup.context())?;
        Ok(Self { context: setup.context().clone(), train, held_out })
    }

    /// Trains and calibrates a resolver on the documents whose genre satisfies `is_kept`.
    pub(super) fn train(
        &self,
        config: &TrainingConfig,
        is_kept: impl Fn(Option<&str>) -> bool,
    ) -> Result<LearnedResolver> {
        let [train, held_out] = [&self.train, &self.held_out].map(|part| -> Vec<AnnotatedDocument> {
            let documents = part.to_annotated().into_iter().zip(&part.records);
            documents.filter(|(_, record)| is_kept(record.genre.as_deref())).map(|(annotated, _)| annotated).collect()
        });
        learned::train_resolver(&self.context, config, &train, &held_out).map(LearnedResolver::from)
    }

    /// Returns the scores on each genre of `corpus`, with `fast` trained with and without that genre.
    pub(super) fn build_unseen_genre_table(&self, corpus: &AnnotatedCorpus, seed: u64) -> Result<Table> {
        let built_in = corpus.compute_default_totals(&Arm::load(&self.context, "fast", seed)?)?;
        let mut config = TrainingConfig::new(Architecture::Fast);
        config.seed = seed;
        let genres = map_in_order(corpus.group_by_genre(), |(genre, indices)| {
            let unseen = Arm::of_resolver(genre, self.train(&config, |other_genre| other_genre != Some(genre))?);
            let seen: Vec<CoreferenceTotals> = indices.iter().map(|&index| built_in[index]).collect();
            Ok((
                genre,
                [seen, corpus.select_documents(|index| indices.contains(&index)).compute_default_totals(&unseen)?],
            ))
        })?;
        let all = ("all genres", [0, 1].map(|arm| genres.iter().flat_map(|(_, arms)| arms[arm].clone()).collect()));
        let rows = [all].into_iter().chain(genres).flat_map(|(genre, arms): (_, [Vec<CoreferenceTotals>; 2])| {
            let row = move |(metric, totals): (_, Vec<CoreferenceTotals>)| {
                Row::from_estimate(
                    genre,
                    metric,
                    totals.len(),
                    &BootstrapTotals::from_groups(&totals, seed),
                    compute_conll,
                )
            };
            ["seen", "left out"].into_iter().zip(arms).map(row)
        });
        let caption = "CoNLL F1 of fast, and of fast trained without the genre. The parser has seen every genre.";
        Ok(Table::new("genres", caption, rows.collect()))
    }
}
