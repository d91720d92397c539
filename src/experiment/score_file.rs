//! One arm's results as a table of `item,score` or `item,gold,predicted`, with an optional `group`.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::cell::{DecimalSeparator, strip_zero_fraction};
use crate::corpus::{self, DataTable};
use crate::{Error, Result};

/// The item names that spreadsheets and scripts use for summary rows.
const SUMMARY_ROW_NAMES: [&str; 16] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "mean",
    "average",
    "avg",
    "median",
    "overall",
    "all",
    "macro avg",
    "micro avg",
    "weighted avg",
    "std",
    "stdev",
];

/// The headers that identify a score file.
pub(super) const SCORE_LAYOUTS: [&[&str]; 2] = [&["item", "score"], &["item", "gold", "predicted"]];

pub(super) enum ItemResult {
    Score(f64),
    Labels {
        gold: String,
        predicted: String,
    },
    /// The true positives, false positives and false negatives of each named class.
    Counts(Vec<(String, [u32; 3])>),
}

pub(super) struct ScoreRow {
    pub(super) line: usize,
    pub(super) item: String,
    pub(super) group: Option<String>,
    pub(super) result: ItemResult,
}

/// The results of one run of one arm.
pub(super) struct ScoreFile {
    pub(super) origin: String,
    /// The rows, which are non-empty and have distinct items.
    pub(super) rows: Vec<ScoreRow>,
    row_indices: FxHashMap<String, usize>,
}

impl ScoreFile {
    /// Parses the results of one run. With `is_percent`, scores from 0 to 100 become fractions.
    pub(super) fn parse(text: &str, origin: &str, is_percent: bool) -> Result<Self> {
        Self::from_rows(origin, read_rows(&DataTable::parse(text, origin, &SCORE_LAYOUTS)?, is_percent)?)
    }

    /// Returns one run, or one for each value of the column `seed` if items are repeated.
    pub(super) fn read_runs(table: &DataTable, origin: &str, is_percent: bool) -> Result<Vec<Self>> {
        let rows = read_rows(table, is_percent)?;
        let has_repeated_items = || rows.iter().map(|row| &row.item).collect::<FxHashSet<_>>().len() < rows.len();
        let Some(seed_column) = table.find_column("seed")?.filter(|_| has_repeated_items()) else {
            return Ok(vec![Self::from_rows(origin, rows)?]);
        };
        let mut rows_by_seed: BTreeMap<&str, Vec<ScoreRow>> = BTreeMap::new();
        for (seed, row) in table.collect_ids(seed_column).into_iter().zip(rows) {
            rows_by_seed.entry(seed).or_default().push(row);
        }
        rows_by_seed.into_iter().map(|(seed, rows)| Self::from_rows(&format!("{origin} (seed {seed})"), rows)).collect()
    }

    pub(super) fn from_rows(origin: &str, rows: Vec<ScoreRow>) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::input(origin, None, "expected at least one item row after the header, found no items"));
        }
        let mut row_indices = FxHashMap::default();
        for (index, row) in rows.iter().enumerate() {
            if let Some(earlier_index) = row_indices.insert(row.item.clone(), index) {
                let message = format!("item `{}` is also on line {}", row.item, rows[earlier_index].line);
                return Err(Error::input(origin, row.line, message));
            }
        }
        // Spreadsheets export merged cells as blanks. Treating those items as independent would overstate significance.
        let find_first_row = |has_group| rows.iter().find(|row| row.group.is_some() == has_group);
        if let Some((grouped_row, ungrouped_row)) = find_first_row(true).zip(find_first_row(false)) {
            let message =
                format!("`group` is empty here but not on line {}; fill it in on every row", grouped_row.line);
            return Err(Error::input(origin, ungrouped_row.line, message));
        }
        Ok(Self { origin: origin.to_owned(), rows, row_indices })
    }

    /// Returns this file's row for the item of `row`, which belongs to `source_file`. Fails if the item is missing.
    pub(super) fn find_matching_row(&self, row: &ScoreRow, source_file: &Self) -> Result<&ScoreRow> {
        let make_missing_error = || {
            Error::input(&source_file.origin, row.line, format!("item `{}` is missing from {}", row.item, self.origin))
        };
        self.row_indices.get(&row.item).map(|&index| &self.rows[index]).ok_or_else(make_missing_error)
    }
}

fn read_rows(table: &DataTable, is_percent: bool) -> Result<Vec<ScoreRow>> {
    let columns = ScoreColumns::from_table(table)?;
    let rows = table.rows().iter().enumerate();
    rows.map(|(index, cells)| {
        columns.read_row(index, cells, is_percent).map_err(|error| table.make_error(cells, error))
    })
    .collect()
}

struct ScoreColumns<'a> {
    items: Vec<&'a str>,
    /// Empty if there is no such column.
    groups: Vec<&'a str>,
    result: ResultColumns<'a>,
}

enum ResultColumns<'a> {
    Score(usize, DecimalSeparator),
    /// The indices of `gold` and `predicted`, and the result of [`find_decimal_codes`] for `gold`.
    Labels([usize; 2], FxHashSet<&'a str>),
}

impl<'a> ScoreColumns<'a> {
    fn from_table(table: &'a DataTable) -> Result<Self> {
        // If there are label columns, `score` is a classifier's confidence and not the item's result.
        let result = match (table.find_column("gold")?, table.find_column("predicted")?) {
            (Some(gold), Some(predicted)) => {
                let gold_labels = table.rows().iter().map(|row| row.get_cell(gold));
                ResultColumns::Labels([gold, predicted], find_decimal_codes(gold_labels))
            }
            _ => table
                .require_columns(["score"])
                .map(|[score]| ResultColumns::Score(score, table.infer_decimal_separator(score)))?,
        };
        let [item] = table.require_columns(["item"])?;
        let groups = table.find_column("group")?.map(|group| table.collect_ids(group)).unwrap_or_default();
        Ok(Self { items: table.collect_ids(item), groups, result })
    }

    fn read_row(&self, index: usize, cells: &corpus::DataRow, is_percent: bool) -> Result<ScoreRow, String> {
        let get_required_cell = |column, name: &str| require_non_empty(cells.get_cell(column), name);
        let item = require_non_empty(self.items[index], "item")?;
        let name = item.trim_matches(|character: char| !character.is_alphanumeric());
        if SUMMARY_ROW_NAMES.iter().any(|summary| summary.eq_ignore_ascii_case(name)) {
            return Err(format!(
                "`{item}` is the name of a summary row; delete the row, or rename it if it is an item"
            ));
        }
        let result = match self.result {
            ResultColumns::Score(score, decimals) => {
                ItemResult::Score(parse_score(get_required_cell(score, "score")?, decimals, is_percent)?)
            }
            ResultColumns::Labels([gold, predicted], ref decimal_codes) => ItemResult::Labels {
                gold: normalize_label(get_required_cell(gold, "gold")?, decimal_codes),
                predicted: normalize_label(get_required_cell(predicted, "predicted")?, decimal_codes),
            },
        };
        let group = self.groups.get(index).filter(|group| !group.is_empty()).map(|&group| group.to_owned());
        Ok(ScoreRow { line: cells.line, item: item.to_owned(), group, result })
    }
}

fn require_non_empty<'a>(cell: &'a str, column: &str) -> Result<&'a str, String> {
    if cell.is_empty() { Err(format!("`{column}` is empty")) } else { Ok(cell) }
}

/// Parses `cell` as a number, percentage or boolean. With `is_percent`, a number without `%` is a percentage.
pub(super) fn parse_score(cell: &str, decimals: DecimalSeparator, is_percent: bool) -> Result<f64, String> {
    if let Some(is_true) = parse_boolean(cell) {
        return Ok(is_true.into());
    }
    let digits = cell.strip_suffix('%').map(str::trim_end);
    let number = decimals.parse_number(digits.unwrap_or(cell)).map_err(|error| format!("the score {error}"))?;
    if is_percent && !(0.0..=100.0).contains(&number) {
        return Err(format!("the score `{cell}` is outside 0 to 100, but --percent was given"));
    }
    // This bound keeps sums of squares finite.
    if number.abs() >= 1e100 {
        return Err(format!("the score `{cell}` exceeds the limit of 1e100"));
    }
    Ok(if is_percent || digits.is_some() { number / 100.0 } else { number })
}

/// Parses `cell` case-insensitively, because spreadsheets write `TRUE` and Python writes `True`.
fn parse_boolean(cell: &str) -> Option<bool> {
    cell.to_ascii_lowercase().parse().ok()
}

/// Returns the integers that occur in `labels` with two different zero fractions, such as `345.0` and `345.00`.
fn find_decimal_codes<'a>(labels: impl Iterator<Item = &'a str>) -> FxHashSet<&'a str> {
    let mut spellings = FxHashMap::default();
    labels
        .filter_map(|label| {
            let integer = strip_zero_fraction(label);
            (integer != label && *spellings.entry(integer).or_insert(label) != label).then_some(integer)
        })
        .collect()
}

/// Converts a boolean to lower case, and strips a zero fraction unless the integer is in `decimal_codes`.
fn normalize_label(cell: &str, decimal_codes: &FxHashSet<&str>) -> String {
    let integer = strip_zero_fraction(cell);
    let label = if decimal_codes.contains(integer) { cell } else { integer };
    parse_boolean(cell).map_or_else(|| label.to_owned(), |boolean| boolean.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_keeps_decimal_codes_distinct_and_strips_other_zero_fractions() {
        let text = "item,gold,predicted\na,345.0,345.00\nb,345.00,345.00\nc,7,7.0\nd,7.0,7.00";
        let file = ScoreFile::parse(text, "in", false).unwrap();
        let is_correct =
            |row: &ScoreRow| matches!(&row.result, ItemResult::Labels { gold, predicted } if gold == predicted);
        assert_eq!(file.rows.iter().map(is_correct).collect::<Vec<_>>(), [false, true, true, true]);
    }

    #[test]
    fn parse_on_mutated_input_returns_error_or_finite_scores() {
        let seeds = [
            "Title\nitem;score;group\na;0,5;x\n\"b;\";75%;x\n3.0;1.250,5;y\n",
            "item,gold,predicted\n1,a,TRUE\n2,1.0,b",
        ];
        crate::fuzz::run_fuzzer(&seeds, |bytes| {
            let file = ScoreFile::parse(&String::from_utf8_lossy(bytes), "in", false)?;
            assert!(file.rows.iter().all(|row| !matches!(row.result, ItemResult::Score(score) if !score.is_finite())));
            Ok(())
        });
    }
}
