//! A one-line summary of a loaded dataset, which exposes a misparsed file before any score is computed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::collection_query::collect_queries;
use super::record::{Dataset, Gold, Record};

const MAX_LISTED_NAMES: usize = 10;
const MAX_NAME_CHARACTERS: usize = 40;

impl Dataset {
    /// Returns one line with the counts of its documents, splits, classes and each kind of gold annotation.
    pub fn summarize(&self) -> String {
        let document_count = self.records.len();
        let sum = |count: &dyn Fn(&Gold) -> usize| self.records.iter().map(|record| count(&record.gold)).sum::<usize>();
        let mut parts = vec![format_count(document_count, "document", "documents")];

        if self.records.iter().any(|record| record.split.is_some()) {
            let splits = count_names(self.records.iter().map(|record| record.split.as_deref().unwrap_or("none")));
            parts.push(format!("splits {}", format_name_counts(&splits)));
        }
        // The only label of a record that is one entailment pair is the pair's, and is counted with the pairs.
        let golds = self.records.iter().filter(|record| !is_single_pair(record)).map(|record| &record.gold);
        let classes = count_names(golds.clone().flat_map(|gold| &gold.labels).map(String::as_str));
        if !classes.is_empty() {
            let count = format_count(classes.len(), "class", "classes");
            let kind = if golds.clone().any(|gold| gold.labels.len() > 1) { ", multi-label" } else { "" };
            let unlabeled_count = golds.filter(|gold| gold.labels.is_empty()).count();
            let unlabeled = (unlabeled_count > 0).then(|| format!(", {unlabeled_count} without a label"));
            parts.push(format!("{count} ({}){kind}{}", format_name_counts(&classes), unlabeled.unwrap_or_default()));
        }
        let pair_count = sum(&|gold| gold.pairs.len());
        if pair_count > 0 {
            let entailed_count = sum(&|gold| gold.pairs.iter().filter(|pair| pair.entails).count());
            let count = format_count(pair_count, "pair", "pairs");
            parts.push(format!("{count} (entailed {entailed_count}, not entailed {})", pair_count - entailed_count));
        }
        let queries = collect_queries(&self.records);
        if !queries.is_empty() {
            let relevant_count = sum(&|gold| gold.queries.iter().map(|query| query.relevant.len()).sum());
            let passage_count = self.records.iter().map(|record| record.passages.len()).sum();
            parts.push(format!(
                "{} over {} ({:.1} relevant a query)",
                format_count(queries.len(), "query", "queries"),
                format_count(passage_count, "passage", "passages"),
                relevant_count as f64 / queries.len() as f64,
            ));
        }
        let totals = [
            ("terms", sum(&|gold| gold.terms.len())),
            ("summaries", sum(&|gold| gold.summaries.len())),
            ("gold chains", sum(&|gold| gold.chains.as_ref().map_or(0, |chains| chains.iter().count()))),
            ("pronoun choices", sum(&|gold| usize::from(gold.choice.is_some()))),
        ];
        for (noun, total) in totals.into_iter().filter(|&(_, total)| total > 0) {
            parts.push(format!("{:.1} {noun} a document", total as f64 / document_count as f64));
        }
        let extract_count = sum(&|gold| gold.extracts.len());
        if extract_count > 0 {
            let sentence_count = sum(&|gold| gold.extracts.iter().map(|extract| extract.sentences.len()).sum());
            let count = format_count(extract_count, "extract", "extracts");
            parts.push(format!("{count} ({:.1} sentences each)", sentence_count as f64 / extract_count as f64));
        }
        format!("Read {}: {}.", self.name, parts.join("; ")).replace(char::is_control, " ")
    }
}

fn is_single_pair(record: &Record) -> bool {
    matches!((&record.gold.pairs[..], &record.gold.labels[..]), ([pair], [_]) if pair.premise == record.get_full_span())
}

fn format_count(count: usize, singular: &str, plural: &str) -> String {
    format!("{count} {}", if count == 1 { singular } else { plural })
}

/// Returns each distinct name with its count, the most frequent first.
fn count_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(&'a str, usize)> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_insert(0) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

fn format_name_counts(counts: &[(&str, usize)]) -> String {
    let listed =
        counts.iter().take(MAX_LISTED_NAMES).map(|(name, count)| match name.char_indices().nth(MAX_NAME_CHARACTERS) {
            Some((end, _)) => format!("{}... {count}", &name[..end]),
            None => format!("{name} {count}"),
        });
    let rest = (counts.len() > MAX_LISTED_NAMES).then(|| format!("and {} more", counts.len() - MAX_LISTED_NAMES));
    listed.chain(rest).collect::<Vec<_>>().join(", ")
}
