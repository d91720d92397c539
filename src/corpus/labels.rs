//! Interpretation of labels as classes, entailment labels or missing values.

use rustc_hash::FxHashMap;

use super::cell::{is_missing_value, strip_zero_fraction};
use super::entry::RecordEntry;
use crate::context::ReadOptions;

/// Entailment labels in lower case and without separators. They include those of SNLI, ANLI, FEVER and SciFact.
const POSITIVE_LABELS: &str = "yes true entailment entails entailed entail e supports support supported";
const NEGATIVE_LABELS: &str = "no false notentailment nonentailment noentailment notentailed notentails neutral n unknown \
                               contradiction contradict contradicts c refutes refute refuted notenoughinfo \
                               notenoughinformation noinfo nei";

/// Applies `--label-map` to `label`. Returns `None` if the result is a missing-value marker.
pub(super) fn map_label<'a>(label: &'a str, options: &'a ReadOptions) -> Option<&'a str> {
    match options.get_mapped_label(label).or_else(|| options.get_mapped_label(strip_zero_fraction(label))) {
        Some(mapped) => Some(mapped).filter(|mapped| !mapped.is_empty()),
        None => Some(label).filter(|label| !is_missing_value(label)),
    }
}

/// Returns whether a mapped `label` means entailment, or `None` if it marks a pair without a gold label.
pub(super) fn parse_entailment(label: &str) -> Result<Option<bool>, String> {
    let normalized = label.to_lowercase().replace(['_', '-', ' '], "");
    let is_among = |labels: &str| labels.split(' ').any(|known| known == normalized);
    if matches!(strip_zero_fraction(label), "-1" | "-") {
        Ok(None)
    } else if is_among(POSITIVE_LABELS) || is_among(NEGATIVE_LABELS) {
        Ok(Some(is_among(POSITIVE_LABELS)))
    } else if strip_zero_fraction(label).parse::<i64>().is_ok() {
        Err(format!(
            "the entailment label `{label}` is ambiguous, because corpora number their labels differently; map every \
             number with --label-map or the key `label-map` of a task file: --label-map 0=yes,1=no,2=no as in GLUE and \
             SNLI, or --label-map 1=yes,0=no"
        ))
    } else {
        Err(format!("`{label}` is not an entailment label; write YES or NO, or map it: --label-map '{label}=no'"))
    }
}

/// Rewrites labels such as `7.0` in cells as `7`, because a data frame with a missing value writes integers as floats.
/// Labels are unchanged if they are decimal codes, as indicated by one such as `345.1`, or by both `345.0` and
/// `345.00`.
pub(super) fn normalize_decimal_labels<'a>(entries: impl IntoIterator<Item = &'a mut RecordEntry>) {
    let mut entries: Vec<&mut RecordEntry> = entries.into_iter().filter(|entry| entry.has_untyped_labels).collect();
    let labels = entries.iter().flat_map(|entry| &entry.record.gold.labels);
    let mut spellings = FxHashMap::default();
    let has_decimal_codes = labels.filter(|label| label.contains('.') && label.parse::<f64>().is_ok()).any(|label| {
        let integer = strip_zero_fraction(label);
        integer == label || *spellings.entry(integer).or_insert(label) != label
    });
    if has_decimal_codes || spellings.is_empty() {
        return;
    }
    for gold in entries.iter_mut().map(|entry| &mut entry.record.gold) {
        let labels = std::mem::take(&mut gold.labels);
        gold.set_labels(labels.iter().map(|label| strip_zero_fraction(label).to_owned()));
    }
}
