//! Parsing of the `items.csv` that `--out` writes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::series::{RunSeries, SeriesRole};
use crate::corpus::cell::DecimalSeparator;
use crate::corpus::{self, DataTable};
use crate::experiment::aligned_runs::parse_aggregate;
use crate::experiment::score_file::{ItemResult, ScoreFile, ScoreRow, parse_score};
use crate::report::Label;
use crate::{Error, Result};

/// The header that identifies the file.
pub(super) const ITEMS_LAYOUT: [&str; 7] = ["setting", "resolver", "metric", "item", "group", "without", "with"];

/// Returns a series for the column `with` of each setting, resolver and metric, and one for the column `without` of
/// each setting and metric. `is_percent` only applies if a score exceeds 1, since a run with `--percent` writes fractions.
pub(super) fn read_items_file(table: &DataTable, origin: &str, is_percent: bool) -> Result<Vec<RunSeries>> {
    let series = read_scaled_series(table, origin, false)?;
    let exceeds_one = |row: &ScoreRow| matches!(row.result, ItemResult::Score(score) if score > 1.0);
    if is_percent && series.iter().flat_map(|series| &series.scores.rows).any(exceeds_one) {
        return read_scaled_series(table, origin, true);
    }
    Ok(series)
}

/// Implements [`read_items_file`]. With `is_percent`, scores from 0 to 100 become fractions.
fn read_scaled_series(table: &DataTable, origin: &str, is_percent: bool) -> Result<Vec<RunSeries>> {
    let [setting, resolver, metric] = table.require_columns(["setting", "resolver", "metric"])?;
    let (mut blocks, mut block_indices) = (Vec::new(), FxHashMap::default());
    for line in table.rows() {
        let key = [setting, resolver, metric].map(|column| read_name(line, column));
        let index = *block_indices.entry(key).or_insert_with(|| {
            blocks.push((key, Vec::new()));
            blocks.len() - 1
        });
        blocks[index].1.push(line);
    }
    if blocks.is_empty() {
        return Err(Error::input(origin, None, "expected at least one item row after the header, found no items"));
    }
    // Controls use no chains, so only their settings have no `inject` key.
    let has_injection = |setting: &str| parse_setting(setting).get("inject").is_some();
    let is_from_run = blocks.iter().any(|([setting, ..], _)| has_injection(setting));
    let (mut series, mut seen_baselines) = (Vec::new(), FxHashSet::default());
    for ([setting, resolver, metric], lines) in blocks {
        let is_control = is_from_run && !has_injection(setting);
        let role = if is_control {
            SeriesRole::Control(resolver.to_owned())
        } else {
            SeriesRole::Resolver(resolver.to_owned())
        };
        let is_new_baseline = !is_control && seen_baselines.insert([setting, metric]);
        for (role, column) in
            is_new_baseline.then_some((SeriesRole::Without, "without")).into_iter().chain([(role, "with")])
        {
            let (rows, fold_indices) =
                read_block(table, &lines, column, parse_aggregate(metric).is_some(), is_percent)?;
            let scores = ScoreFile::from_rows(origin, rows)?;
            let metric = Some(metric.to_owned());
            series.push(RunSeries { role, setting: parse_setting(setting), metric, scores, fold_indices });
        }
    }
    Ok(series)
}

/// Returns a row for each item in `lines` from the columns of `arm`, and the items' folds if they have any.
fn read_block(
    table: &DataTable,
    lines: &[&corpus::DataRow],
    arm: &str,
    is_corpus_level: bool,
    is_percent: bool,
) -> Result<(Vec<ScoreRow>, Option<Vec<usize>>)> {
    let [item_column, group_column, score_column] = table.require_columns(["item", "group", arm])?;
    let count_names = ["tp", "fp", "fn"].map(|suffix| format!("{arm}_{suffix}"));
    let count_columns = match table.find_column("class")? {
        Some(class_column) if is_corpus_level => {
            Some((class_column, table.require_columns(count_names.each_ref().map(String::as_str))?))
        }
        _ => None,
    };
    let fold_column = table.find_column("fold")?.filter(|&column| !lines[0].get_cell(column).is_empty());
    let decimals =
        DecimalSeparator::infer_from_cells(lines.iter().map(|line| line.get_cell(score_column)), table.delimiter());
    let parse_count = |line: &corpus::DataRow, column: usize| {
        let cell = line.get_cell(column);
        cell.parse::<u32>().map_err(|_| table.make_error(line, format!("`{cell}` is not a non-negative integer")))
    };

    let (mut rows, mut fold_indices, mut row_indices) = (Vec::<ScoreRow>::new(), Vec::new(), FxHashMap::default());
    for &line in lines {
        let item = read_name(line, item_column);
        // With counts, an item has one line for each class.
        let index = if count_columns.is_some() { *row_indices.entry(item).or_insert(rows.len()) } else { rows.len() };
        if index == rows.len() {
            let answer = match count_columns {
                Some(_) => ItemResult::Counts(Vec::new()),
                None => ItemResult::Score(
                    parse_score(line.get_cell(score_column), decimals, is_percent)
                        .map_err(|error| table.make_error(line, error))?,
                ),
            };
            let group = Some(read_name(line, group_column)).filter(|group| !group.is_empty()).map(str::to_owned);
            rows.push(ScoreRow { line: line.line, item: item.to_owned(), group, result: answer });
            fold_indices.extend(
                fold_column.map(|column| parse_count(line, column)).transpose()?.map(|fold_index| fold_index as usize),
            );
        }
        if let (Some((class_column, columns)), ItemResult::Counts(counts)) = (count_columns, &mut rows[index].result)
            && !line.get_cell(columns[0]).is_empty()
        {
            let [true_positives, false_positives, false_negatives] = columns.map(|column| parse_count(line, column));
            counts.push((
                read_name(line, class_column).to_owned(),
                [true_positives?, false_positives?, false_negatives?],
            ));
        }
    }
    Ok((rows, fold_column.map(|_| fold_indices)))
}

/// Returns a cell without the apostrophe that keeps a spreadsheet from evaluating it.
fn read_name(line: &corpus::DataRow, column: usize) -> &str {
    let cell = line.get_cell(column);
    cell.strip_prefix('\'').unwrap_or(cell)
}

/// Parses `key=value` pairs that are separated by spaces. A word without `=` continues the preceding value.
fn parse_setting(text: &str) -> Label {
    let mut pairs: Vec<(&str, String)> = Vec::new();
    for word in text.split(' ') {
        match (word.split_once('='), pairs.last_mut()) {
            (Some((key, value)), _) => pairs.push((key, value.to_owned())),
            (None, Some((_, value))) => value.extend([" ", word]),
            (None, None) => {}
        }
    }
    pairs.into_iter().collect()
}
