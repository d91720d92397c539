//! The classes of a dataset and the class indices of each record.

use std::collections::{BTreeMap, BTreeSet};

use crate::corpus::Record;
use crate::task::{Selection, Settings, evaluation};
use crate::{Error, Result};

/// One classifier is trained per class, so run time is proportional to classes times documents.
const MAX_CLASS_COUNT: usize = 5000;

/// The sorted class names, and the class indices of each record.
pub(super) struct ClassLabels<'a> {
    pub(super) names: Vec<&'a str>,
    pub(super) classes: Vec<Vec<usize>>,
    /// Whether every record of the dataset has exactly one class.
    pub(super) is_single_label: bool,
}

impl<'a> ClassLabels<'a> {
    /// Indexes the labels of `records` that are in `scored_labels`, or all labels if `scored_labels` is empty.
    pub(super) fn new(records: &'a [Record], scored_labels: &[String]) -> Self {
        let all = records.iter().flat_map(|record| &record.gold.labels);
        let names: BTreeSet<&str> =
            all.filter(|label| scored_labels.is_empty() || scored_labels.contains(label)).map(String::as_str).collect();
        let names = Vec::from_iter(names);
        let find_class_index = |label: &String| names.binary_search(&label.as_str()).ok();
        let mut classes: Vec<Vec<usize>> =
            records.iter().map(|record| record.gold.labels.iter().filter_map(find_class_index).collect()).collect();
        classes.iter_mut().for_each(|classes| classes.sort_unstable());
        let is_single_label = classes.iter().all(|classes| classes.len() == 1);
        Self { names, classes, is_single_label }
    }

    /// Returns the labels of the records with the indices `records`.
    pub(super) fn select_records(&self, records: &[usize]) -> Self {
        let classes = records.iter().map(|&record| self.classes[record].clone()).collect();
        Self { names: self.names.clone(), classes, is_single_label: self.is_single_label }
    }

    /// Returns the number of records in each class.
    pub(super) fn count_class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.names.len()];
        self.classes.iter().flatten().for_each(|&class| sizes[class] += 1);
        sizes
    }

    /// Returns, for each record, whether it belongs to `class`.
    pub(super) fn build_class_mask(&self, class: usize) -> Vec<bool> {
        self.classes.iter().map(|classes| classes.contains(&class)).collect()
    }
}

/// Normalises the labels in `selection`, and keeps the records that are usable for training or scoring.
pub(super) fn select_labelled_records(selection: &mut Selection) -> Result<()> {
    let Selection { records, notes, .. } = selection;
    let count_unlabelled = |records: &[Record]| records.iter().filter(|record| record.gold.labels.is_empty()).count();
    if count_unlabelled(records) == records.len() && records.iter().any(|record| record.genre.is_some()) {
        records.iter_mut().for_each(|record| record.gold.labels.extend(record.genre.clone()));
        notes.push("The documents have no `label`, so they are categorised by genre.".into());
    }
    unify_spellings(records, notes);
    if records.iter().all(|record| record.gold.labels.len() <= 1) {
        selection.require("a `label`", |record| !record.gold.labels.is_empty())?;
    } else if let count @ 1.. = count_unlabelled(records) {
        notes.push(format!("Some documents have several labels, so the {count} with none belong to no class."));
    }
    match ClassLabels::new(&selection.records, &selection.classes).names[..] {
        [only] if selection.classes.is_empty() => {
            Err(Error::Data(format!("every document has the label `{only}`; there must be at least two classes")))
        }
        ref names if names.len() > MAX_CLASS_COUNT => Err(Error::Data(format!(
            "the dataset has {} classes, which exceeds the limit of {MAX_CLASS_COUNT}",
            names.len()
        ))),
        _ => Ok(()),
    }
}

/// Merges labels that differ only in case or surrounding whitespace. The canonical spelling is the one that sorts last,
/// which is the lowercase one and is independent of the order of `records`.
fn unify_spellings(records: &mut [Record], notes: &mut Vec<String>) {
    let get_key = |label: &str| label.trim().to_lowercase();
    let distinct: BTreeSet<&String> = records.iter().flat_map(|record| &record.gold.labels).collect();
    let mut spellings = BTreeMap::new();
    spellings.extend(distinct.into_iter().map(|label| (get_key(label), label.clone())));
    let mut example = None;
    for labels in records.iter_mut().map(|record| &mut record.gold.labels) {
        for label in labels.iter_mut() {
            let canonical = &spellings[&get_key(label)];
            if canonical != label {
                example.get_or_insert_with(|| format!("`{canonical}` and `{label}`"));
                label.clone_from(canonical);
            }
        }
        labels.sort_unstable();
        labels.dedup();
    }
    notes.extend(
        example.map(|pair| format!("Labels that differ only in case or spacing are one class, such as {pair}.")),
    );
}

/// Adds a note to `selection` that lists the scored classes with no training example.
pub(super) fn warn_about_untrained_classes(selection: &mut Selection, grid: &[Settings]) {
    let labels = ClassLabels::new(&selection.records, &selection.classes);
    let mut unseen = BTreeSet::new();
    for settings in grid {
        let (trained, scored, cross_validated) = evaluation::partition_records(&selection.records, settings);
        let [trained, scored] = [trained, scored].map(|records| labels.select_records(&records).count_class_sizes());
        let is_untrained = |&class: &usize| scored[class] > 0 && trained[class] <= usize::from(cross_validated);
        unseen.extend((0..scored.len()).filter(is_untrained).map(|class| labels.names[class]));
    }
    if !unseen.is_empty() {
        let names: Vec<&str> = unseen.iter().copied().take(5).collect();
        let ellipsis = if unseen.len() > names.len() { ", ..." } else { "" };
        selection.notes.push(format!(
            "Classes with no example to train on, which every arm misses: {} ({}{ellipsis}).",
            unseen.len(),
            names.join(", ")
        ));
    }
}
