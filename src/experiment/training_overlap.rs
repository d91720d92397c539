//! Exclusion of the documents that a resolver was trained on from evaluation.

use super::analysis_cache::AnalysisCache;
use super::arm::Arm;
use crate::corpus::Record;
use crate::document::Depth;
use crate::parallel;
use crate::task::Selection;
use crate::{Context, Error, Result};

/// Returns, for each of `records`, the name of the first of `arms` that was trained on it.
pub(super) fn find_trained_arms<'a>(
    context: &Context,
    records: &[Record],
    arms: &'a [Arm],
    analysis_cache: &mut AnalysisCache,
) -> Result<Vec<Option<&'a str>>> {
    let resolvers: Vec<_> = arms.iter().filter_map(|arm| Some((arm.name(), arm.get_resolver()?))).collect();
    if resolvers.is_empty() {
        return Ok(vec![None; records.len()]);
    }
    let documents = analysis_cache.take_or_analyse(context, records, Depth::Tokens)?;
    let trained_arms = parallel::map(&documents, |document| {
        resolvers.iter().find(|(_, resolver)| resolver.was_trained_on(document)).map(|(name, _)| *name)
    });
    analysis_cache.insert_documents(records, documents);
    Ok(trained_arms)
}

/// Removes from `selection` the records that any of `arms` was trained on, and adds a warning with their count. If that
/// removes most of the training split and `can_pool_splits` is set, the remaining splits are pooled.
pub(super) fn exclude_training_records(
    context: &Context,
    selection: &mut Selection,
    arms: &[Arm],
    can_pool_splits: bool,
    analysis_cache: &mut AnalysisCache,
) -> Result<()> {
    let Selection { records, notes: warnings, .. } = selection;
    let trained_arms = find_trained_arms(context, records, arms, analysis_cache)?;
    let names: Vec<&str> = arms.iter().map(Arm::name).filter(|name| trained_arms.contains(&Some(name))).collect();
    if names.is_empty() {
        return Ok(());
    }
    let count_training_records =
        |records: &[Record]| records.iter().filter(|record| record.split.as_deref() == Some("train")).count();
    let (names, total, training_count) = (names.join(" or "), records.len(), count_training_records(records));
    let mut trained_arms = trained_arms.iter();
    records.retain(|_| trained_arms.next() == Some(&None));
    if records.is_empty() {
        let hint = "choose another split or another resolver";
        return Err(Error::Data(format!("{names} was trained on every document, so no test documents remain; {hint}")));
    }
    let count = total - records.len();
    warnings.push(format!("Left out of every arm: {count} of {total} documents, because {names} was trained on them."));

    // The remaining training split is too small to train the task on.
    if can_pool_splits && 2 * count_training_records(records) < training_count {
        records.iter_mut().for_each(|record| record.split = None);
        warnings.push("That takes away the training split, so the remaining splits are pooled.".into());
    }
    Ok(())
}
