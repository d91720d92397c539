//! `items.csv`: the per-item outcomes, from which each test can be recomputed.

use std::collections::BTreeMap;

use super::{Label, Report};
use crate::task::{Counts, Outcomes, Values};

const COLUMNS: [&str; 7] = ["setting", "resolver", "metric", "item", "group", "without", "with"];
const COUNT_COLUMNS: [&str; 7] = ["class", "without_tp", "without_fp", "without_fn", "with_tp", "with_fp", "with_fn"];

/// The CSV records of one comparison or control.
struct CsvBlock<'a> {
    setting: &'a Label,
    resolver: &'a str,
    metric: &'a str,
    /// The outcomes without resolution, and those of the arm or control.
    arms: [&'a Outcomes; 2],
    fold_indices: Option<&'a [usize]>,
}

impl Report {
    /// Returns a CSV record for each item of each comparison and control. For count metrics, an item has one record for
    /// each class in which it has counts.
    pub fn to_items_csv(&self) -> String {
        let blocks = self.list_item_blocks();
        let has_counts = blocks.iter().any(|block| matches!(block.arms[1].values, Values::Counts { .. }));
        let count_column_count = if has_counts { COUNT_COLUMNS.len() } else { 0 };
        let fold_column = blocks.iter().any(|block| block.fold_indices.is_some()).then_some("fold");
        let write = || -> csv::Result<Vec<u8>> {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(COLUMNS.iter().chain(&COUNT_COLUMNS[..count_column_count]).chain(&fold_column))?;
            for &CsvBlock { setting, resolver, metric, arms, fold_indices } in &blocks {
                let names = [&setting.to_string(), resolver, metric].map(escape_formula);
                for (index, item) in arms[1].items.iter().enumerate() {
                    let ids = [&item.id, item.group.as_ref().unwrap_or(&item.id)].map(|name| escape_formula(name));
                    let scores = arms.map(|arm| arm.values.get_item_score(index).to_string());
                    for mut counts in build_count_fields(arms, index) {
                        counts.resize(count_column_count, String::new());
                        counts.extend(
                            fold_column.map(|_| fold_indices.map_or(String::new(), |folds| folds[index].to_string())),
                        );
                        writer.write_record(names.iter().chain(&ids).chain(&scores).chain(&counts))?;
                    }
                }
            }
            writer.into_inner().map_err(|error| error.into_error().into())
        };
        String::from_utf8(write().expect("writing to a Vec cannot fail")).expect("all fields are UTF-8")
    }

    fn list_item_blocks(&self) -> Vec<CsvBlock<'_>> {
        let comparisons = self.comparisons.iter().map(|row| CsvBlock {
            setting: &row.setting,
            resolver: &row.resolver,
            metric: &row.metric,
            arms: [&row.without, &row.with],
            fold_indices: row.fold_indices.as_deref(),
        });
        // A control is paired with the arm without resolution of the first setting that the control applies to.
        let controls = self.controls.iter().filter_map(|control| {
            let mut rows = self.comparisons.iter().filter(|row| control.applies_to(&row.setting, &row.metric));
            let row = rows.find(|row| row.without.items == control.outcomes.items)?;
            let (setting, resolver, metric) = (&control.setting, &control.name, &control.metric);
            Some(CsvBlock {
                setting,
                resolver,
                metric,
                arms: [&row.without, &control.outcomes],
                fold_indices: row.fold_indices.as_deref(),
            })
        });
        comparisons.chain(controls).collect()
    }
}

/// Returns the count fields of each record of `item`. An item without counts has one record with no fields.
fn build_count_fields(arms: [&Outcomes; 2], item: usize) -> Vec<Vec<String>> {
    let mut by_class: BTreeMap<&str, [[u32; 3]; 2]> = BTreeMap::new();
    for (arm, outcomes) in arms.into_iter().enumerate() {
        let Values::Counts { classes, counts, .. } = &outcomes.values else { continue };
        for &Counts { class, true_positives, false_positives, false_negatives } in &counts[item] {
            let sums = &mut by_class.entry(&classes[class]).or_default()[arm];
            *sums = [sums[0] + true_positives, sums[1] + false_positives, sums[2] + false_negatives];
        }
    }
    if by_class.is_empty() {
        return vec![Vec::new()];
    }
    let fields = |(class, sums): (&str, [[u32; 3]; 2])| {
        [escape_formula(class)].into_iter().chain(sums.as_flattened().iter().map(u32::to_string)).collect()
    };
    by_class.into_iter().map(fields).collect()
}

/// Escapes `text` so that a spreadsheet does not evaluate it as a formula. A spreadsheet that expects semicolons starts
/// a cell after each semicolon or line break, regardless of quoting. A leading apostrophe is doubled, so that names
/// remain distinct.
fn escape_formula(text: &str) -> String {
    let is_formula = |cell: &str| {
        let start = cell.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
        start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠', '\'']) && cell.parse::<i64>().is_err()
    };
    let cells = text.split_inclusive([';', '\t', '\r', '\n']);
    cells.flat_map(|cell| [if is_formula(cell) { "'" } else { "" }, cell]).collect()
}
