//! Parsing of tables exported by spreadsheets and scripts.

use std::cmp::Reverse;
use std::path::Path;

use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::cell::{DecimalSeparator, strip_zero_fraction};
use super::json::JsonDocument;
use super::text::read_text;
use crate::context::ReadOptions;
use crate::{Error, Result};

const DELIMITERS: [u8; 4] = *b",\t;|";

/// The maximum number of title and comment rows above the header.
pub(super) const MAX_TITLE_ROWS: usize = 100;

/// A delimited text file or a sheet, whose columns are accessed by header name.
///
/// The delimiter may be a comma, tab, semicolon or vertical bar. Rows above the header, empty rows and repeated headers
/// are skipped. Name matching ignores case and punctuation.
#[derive(Debug)]
pub(crate) struct DataTable {
    origin: String,
    delimiter: u8,
    /// The original column names. `header` contains the normalised names.
    raw_header: csv::StringRecord,
    header: Vec<String>,
    rows: Vec<DataRow>,
    options: ReadOptions,
}

/// One row of a [`DataTable`].
#[derive(Debug)]
pub(crate) struct DataRow {
    /// The one-based line on which the row starts.
    pub line: usize,
    cells: csv::StringRecord,
}

impl DataRow {
    pub(super) fn new(line: usize, cells: Vec<String>) -> Self {
        Self { line, cells: cells.into() }
    }

    fn count_filled_cells(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    /// Returns the trimmed cell at index `column`.
    pub(crate) fn get_cell(&self, column: usize) -> &str {
        self.get_raw_cell(column).trim()
    }

    /// Returns the untrimmed cell at index `column`, for use with offsets.
    pub(super) fn get_raw_cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }
}

impl DataTable {
    /// Reads the file at `path`, whose header must contain all the names of at least one of `layouts`.
    pub(crate) fn read(path: &Path, layouts: &[&[&str]]) -> Result<Self> {
        Self::parse(&read_text(path)?, &path.display().to_string(), layouts)
    }

    /// Like [`DataTable::read`], but parses `text`. `origin` identifies the input in error messages.
    pub(crate) fn parse(text: &str, origin: &str, layouts: &[&[&str]]) -> Result<Self> {
        Self::parse_with_options(text, origin, layouts, &ReadOptions::default())
    }

    /// Like [`DataTable::parse`], but applies the column names of `options`.
    pub(crate) fn parse_with_options(
        text: &str,
        origin: &str,
        layouts: &[&[&str]],
        options: &ReadOptions,
    ) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (header_line, body, delimiter) = find_header(&text, |names| matches_layout(names, layouts, options))
            .ok_or_else(|| Self::make_header_error(origin, layouts, options))?;
        let unbalanced_quote = find_unbalanced_quote(body, delimiter);
        if let Some(offset) = unbalanced_quote.filter(|_| !may_be_unquoted(body, delimiter)) {
            let message = "a quoted cell does not end at its closing quote; double the quotes inside it";
            return Err(Error::input(origin, header_line + offset, message));
        }
        let mut body_rows = parse_rows(body, header_line, delimiter, unbalanced_quote.is_none());
        let header = body_rows.next().map(|row| row.cells).unwrap_or_default();
        let table = Self::new(origin, delimiter, header, body_rows, options);
        let quote_note = unbalanced_quote.map(|offset| {
            format!(
                "; quotation marks are read as text, because the one on line {} does not enclose a cell",
                header_line + offset
            )
        });
        table.check_row_lengths(&quote_note.unwrap_or_default())?;
        let line_above = text[..text.len() - body.len()].lines().next_back();
        table.check_row_above(
            line_above.and_then(|line| parse_rows(line, header_line - 1, delimiter, true).next()).as_ref(),
        )?;
        Ok(table)
    }

    /// Builds a table from the `rows` of a sheet. Returns `None` if no header matches one of `layouts`.
    pub(super) fn from_rows(
        origin: &str,
        mut rows: Vec<DataRow>,
        layouts: &[&[&str]],
        options: &ReadOptions,
    ) -> Result<Option<Self>> {
        rows.retain(|row| row.count_filled_cells() > 0);
        let is_header = |row: &DataRow| {
            matches_layout(&row.cells.iter().map(normalize_column_name).collect::<Vec<_>>(), layouts, options)
        };
        // A title such as "Passages" also matches, but is followed by a header with more columns.
        let is_title = |index: usize| {
            rows[index].count_filled_cells() == 1
                && rows.get(index + 1).is_some_and(|next| next.count_filled_cells() > 1 && is_header(next))
        };
        let header_index =
            (0..rows.len().min(MAX_TITLE_ROWS + 1)).find(|&index| is_header(&rows[index]) && !is_title(index));
        let Some(header_index) = header_index else { return Ok(None) };
        let body_rows = rows.split_off(header_index + 1);
        let header = rows.remove(header_index);
        let table = Self::new(origin, b',', header.cells, body_rows.into_iter(), options);
        table.check_row_above(rows.last().filter(|row| row.line + 1 == header.line))?;
        Ok(Some(table))
    }

    /// Builds a table from JSON `objects`. The columns are the keys of the first object.
    pub(super) fn from_objects(
        origin: &str,
        objects: impl Iterator<Item = Result<JsonDocument>>,
        layouts: &[&[&str]],
        options: &ReadOptions,
    ) -> Result<Self> {
        let (mut keys, mut rows) = (Vec::<String>::new(), Vec::new());
        for object in objects {
            let JsonDocument { line, value, .. } = object?;
            let object = value.as_object().ok_or_else(|| Error::input(origin, line, "a row must be a JSON object"))?;
            if rows.is_empty() {
                keys = object.keys().cloned().collect();
            } else if let Some(key) = object.keys().find(|key| !keys.contains(key)) {
                return Err(Error::input(origin, line, format!("the key `{key}` is missing from the first row")));
            }
            let format_cell = |key: &String| match object.get(key) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => text.clone(),
                Some(other) => other.to_string(),
            };
            rows.push(DataRow::new(line, keys.iter().map(format_cell).collect()));
        }
        let table = Self::new(origin, b',', keys.into(), rows.into_iter(), options);
        if !matches_layout(&table.header, layouts, options) {
            return Err(Self::make_header_error(origin, layouts, options));
        }
        Ok(table)
    }

    fn new(
        origin: &str,
        delimiter: u8,
        raw_header: csv::StringRecord,
        rows: impl Iterator<Item = DataRow>,
        options: &ReadOptions,
    ) -> Self {
        // In a single-column table, a row that equals the header may be data.
        let rows = rows
            .filter(|row| raw_header.len() == 1 || row.cells != raw_header)
            .skip_while(|row| is_markdown_separator(row, delimiter))
            .collect();
        let header = raw_header.iter().map(normalize_column_name).collect();
        Self { origin: origin.to_owned(), delimiter, raw_header, header, rows, options: options.clone() }
    }

    /// Returns the error for a file in which no header has one of `layouts`.
    pub(super) fn make_header_error(origin: &str, layouts: &[&[&str]], options: &ReadOptions) -> Error {
        let describe = |layout: &&[&str]| Some(format!("`{}`", rename_layout(layout, options)?.join(",")));
        let expected = layouts.iter().filter_map(describe).collect::<Vec<_>>().join(" or ");
        let key = layouts.first().and_then(|layout| layout.first()).unwrap_or(&"text");
        let hint = if ReadOptions::is_known_key(key) {
            format!("; set another name with --column {key}=NAME")
        } else {
            String::new()
        };
        Error::input(origin, None, format!("found no header row with the columns {expected}{hint}"))
    }

    /// Fails, with `note` at the end of the message, if a row has too many or too few cells.
    fn check_row_lengths(&self, note: &str) -> Result<()> {
        let named_count = self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        for row in &self.rows {
            let is_long = (self.header.len()..row.cells.len()).any(|column| !row.get_cell(column).is_empty());
            if is_long || row.cells.len() < named_count {
                let (cell_count, column_count, delimiter) = (row.cells.len(), self.header.len(), self.delimiter());
                let hint = if is_long { format!("; quote cells that contain {delimiter:?}") } else { String::new() };
                return Err(self.make_error(
                    row,
                    format!("the row has {cell_count} cell(s) and the header {column_count}{hint}{note}"),
                ));
            }
        }
        Ok(())
    }

    /// Fails if `row`, which is directly above the header, has no empty cell and resembles a data row. That happens
    /// when the header was sorted together with the rows.
    fn check_row_above(&self, row: Option<&DataRow>) -> Result<()> {
        let is_full =
            |row: &&DataRow| row.cells.len() == self.header.len() && row.count_filled_cells() == row.cells.len().max(2);
        let Some(row) = row.filter(is_full) else { return Ok(()) };
        let is_typical = |(column, cell)| {
            let decimal_separator = self.infer_decimal_separator(column);
            self.iter_cells(column).any(|other| other == cell)
                || self.iter_cells(column).chain([cell]).all(|cell| decimal_separator.parse_number(cell).is_ok())
        };
        if row.cells.iter().enumerate().any(is_typical) {
            let message = "found a data row above the header; move the header to the first row, or leave an \
                           empty line under a title";
            return Err(self.make_error(row, message));
        }
        Ok(())
    }

    /// Returns the index of the column for `key`, if there is one. Fails if the name is duplicated, or if `--column`
    /// names a missing column.
    pub(crate) fn find_column(&self, key: &str) -> Result<Option<usize>> {
        let find_columns = |name: &str| {
            let simple_name = normalize_column_name(name);
            let mut columns: Vec<usize> =
                (0..self.header.len()).filter(|&column| self.header[column] == simple_name).collect();
            // `id` takes precedence over `_id`.
            let is_exact = |column: &usize| self.raw_header[*column].trim().eq_ignore_ascii_case(name);
            if columns.iter().any(is_exact) {
                columns.retain(is_exact);
            }
            columns
        };
        let Some(name) = self.options.get_column(key) else { return Ok(None) };
        let mut columns = find_columns(name);
        if columns.is_empty() && self.options.is_response && !self.options.requires_column(key) {
            columns = find_columns(key);
        }
        let message = match columns[..] {
            [column] => return Ok(Some(column)),
            [] if !self.options.requires_column(key) => return Ok(None),
            [] => format!(
                "there is no column `{name}`, which --column names; the columns are {}",
                self.iter_header_names().collect::<Vec<_>>().join(", ")
            ),
            _ => format!("duplicate column name `{name}`"),
        };
        Err(Error::input(&self.origin, None, message))
    }

    /// Returns the index of each of `names`. Fails if a column is missing.
    pub(crate) fn require_columns<const N: usize>(&self, names: [&str; N]) -> Result<[usize; N]> {
        let mut columns = [0; N];
        for (column, name) in columns.iter_mut().zip(names) {
            let missing = || Error::input(&self.origin, None, format!("there is no column `{name}`"));
            *column = self.find_column(name)?.ok_or_else(missing)?;
        }
        Ok(columns)
    }

    /// Returns the rows below the header.
    pub(crate) fn rows(&self) -> &[DataRow] {
        &self.rows
    }

    /// Returns the original column names, trimmed.
    pub(super) fn iter_header_names(&self) -> impl Iterator<Item = &str> {
        self.raw_header.iter().map(str::trim)
    }

    /// Returns the cells of `column` as ids. If all are integral floats from a data frame, `12.0` becomes `12`.
    pub(crate) fn collect_ids(&self, column: usize) -> Vec<&str> {
        let are_floats = self.iter_cells(column).all(|cell| cell.is_empty() || strip_zero_fraction(cell) != cell);
        self.iter_cells(column).map(|cell| if are_floats { strip_zero_fraction(cell) } else { cell }).collect()
    }

    /// Infers the decimal separator of `column`.
    pub(crate) fn infer_decimal_separator(&self, column: usize) -> DecimalSeparator {
        DecimalSeparator::infer_from_cells(
            self.iter_cells(column).map(|cell| cell.trim_end_matches(['%', ' ', '\u{a0}'])),
            self.delimiter(),
        )
    }

    /// Parses each cell of `column` as a number.
    pub(crate) fn parse_numbers(&self, column: usize) -> Result<Vec<f64>> {
        let decimal_separator = self.infer_decimal_separator(column);
        self.rows
            .iter()
            .map(|row| {
                decimal_separator.parse_number(row.get_cell(column)).map_err(|message| self.make_error(row, message))
            })
            .collect()
    }

    fn iter_cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.get_cell(column))
    }

    /// Returns a hash of the header, the cells and the renamed columns, for the signature of a result.
    pub(crate) fn compute_digest(&self) -> u64 {
        let mut hasher = Xxh3::new();
        hasher.update(&[self.delimiter]);
        let renamed = self.options.list_columns().flat_map(<[&str; 2]>::from);
        for cell in renamed.chain(&self.raw_header).chain(self.rows.iter().flat_map(|row| &row.cells)) {
            hasher.update(cell.as_bytes());
            hasher.update(&[0]);
        }
        hasher.digest()
    }

    /// Returns the cell delimiter.
    pub(crate) fn delimiter(&self) -> char {
        self.delimiter.into()
    }

    /// Returns an input error with `message` at the line of `row`.
    pub(crate) fn make_error(&self, row: &DataRow, message: impl ToString) -> Error {
        Error::input(&self.origin, row.line, message)
    }
}

/// Returns whether `row` is the separator line under the header of a Markdown table.
fn is_markdown_separator(row: &DataRow, delimiter: u8) -> bool {
    delimiter == b'|' && row.cells.iter().flat_map(str::chars).all(|character| "-: ".contains(character))
}

fn normalize_column_name(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Returns the column names for the keys of `layout`, unless `--column` has given one of them another use.
fn rename_layout<'a>(layout: &[&'a str], options: &'a ReadOptions) -> Option<Vec<&'a str>> {
    layout.iter().map(|key| options.get_column(key)).collect()
}

/// Returns whether the normalised `names` include all the columns of one of `layouts`.
fn matches_layout(names: &[String], layouts: &[&[&str]], options: &ReadOptions) -> bool {
    let has_all = |layout: &[&str]| layout.iter().all(|name| names.contains(&normalize_column_name(name)));
    layouts.iter().any(|layout| {
        rename_layout(layout, options).is_some_and(|layout| has_all(&layout)) || options.is_response && has_all(layout)
    })
}

/// Returns the header's line number, the suffix of `text` that starts at the header, and the delimiter.
fn find_header(text: &str, is_header: impl Fn(&[String]) -> bool) -> Option<(usize, &str, u8)> {
    let find_delimiter = |line: &str| {
        let count_columns = |delimiter: u8| {
            let names: Vec<String> = line.split(char::from(delimiter)).map(normalize_column_name).collect();
            is_header(&names).then_some((delimiter, names.len()))
        };
        Some(DELIMITERS.into_iter().filter_map(count_columns).min_by_key(|&(_, columns)| Reverse(columns))?.0)
    };
    let count_words =
        |line: &str| line.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).count();
    let mut start = 0;
    for (line, number) in text.split_inclusive('\n').zip(1..=MAX_TITLE_ROWS + 1) {
        // A title such as "Passages" also matches, but is followed by a header with more columns.
        let is_title = || {
            let next = text[start + line.len()..].lines().find(|next| count_words(next) > 0).unwrap_or_default();
            count_words(line) == 1
                && line.starts_with(char::is_alphanumeric)
                && count_words(next) > 1
                && !next.starts_with('"')
                && find_delimiter(next).is_some()
        };
        if let Some(delimiter) = find_delimiter(line).filter(|_| !is_title()) {
            return Some((number, &text[start..], delimiter));
        }
        start += line.len();
    }
    None
}

/// Parses the non-empty rows of `text`, which starts on `first_line`.
fn parse_rows(text: &str, first_line: usize, delimiter: u8, quoting: bool) -> impl Iterator<Item = DataRow> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).quoting(quoting).has_headers(false).flexible(true);
    let records = builder.from_reader(text.as_bytes()).into_records();
    let rows = records.map(move |cells| {
        let cells = cells.expect("rows of any length are accepted, and the text is UTF-8");
        let position = cells.position().expect("a reader gives positions");
        // The position is the end of the previous row, before any blank lines.
        let blank_lines = text.as_bytes()[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        DataRow { line: first_line - 1 + position.line() as usize + blank_lines, cells }
    });
    rows.filter(|row| row.count_filled_cells() > 0)
}

/// Tab-separated files often use no quoting, so a quotation mark in them can be plain text, unless the header is quoted.
fn may_be_unquoted(text: &str, delimiter: u8) -> bool {
    delimiter == b'\t' && !text.starts_with('"')
}

/// Returns the zero-based line of the first quotation mark that starts a cell but does not enclose it. The `csv` crate
/// accepts such a mark, and then parses the following rows as part of the cell.
fn find_unbalanced_quote(text: &str, delimiter: u8) -> Option<usize> {
    let ends_cell = |byte: u8| byte == delimiter || byte == b'\n';
    let lines: Vec<&str> = if may_be_unquoted(text, delimiter) { text.split('\n').collect() } else { Vec::new() };
    let tab_counts: Vec<usize> = lines.iter().map(|line| line.matches('\t').count()).collect();
    // Two unbalanced quotes can form a pair. Such a pair is detected by the complete tab-separated rows that it spans.
    let spans_rows = |first: usize, last: usize, has_tab: bool| {
        let is_row = |index: usize| tab_counts[index] == tab_counts[0] || lines[index].trim().is_empty();
        let is_unindented = |index: usize| lines[index].starts_with(|character| character != '\t');
        !lines.is_empty()
            && tab_counts[0] > 0
            && (first..=last).all(is_row)
            && if first == last { has_tab } else { (first + 1..=last).any(is_unindented) }
    };
    let (mut line, mut at_start, mut opened, mut has_tab) = (0, true, None, false);
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match opened {
            None if byte == b'"' && at_start => (opened, has_tab) = (Some(line), false),
            Some(first) if byte == b'"' && bytes.next_if_eq(&b'"').is_none() => {
                while bytes.next_if_eq(&b' ').is_some() {}
                if bytes.peek().is_some_and(|&next| !ends_cell(next)) || spans_rows(first, line, has_tab) {
                    return opened;
                }
                opened = None;
            }
            _ => has_tab |= byte == b'\t',
        }
        at_start = ends_cell(byte);
        line += usize::from(byte == b'\n');
    }
    opened
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_cells(text: &str) -> Result<Vec<(usize, String)>> {
        let table = DataTable::parse(text, "in", &[&["text", "gold label"]])?;
        let [text, label] = table.require_columns(["text", "gold label"])?;
        Ok(table
            .rows()
            .iter()
            .map(|row| (row.line, format!("{}={}", row.get_cell(text), row.get_cell(label))))
            .collect())
    }

    #[test]
    fn parse_returns_same_cells_for_each_delimiter_and_line_ending() {
        for (text, lines) in [
            ("text,gold_label\n\"a, \"\"b\"\";\nc\",x\nd,y\n", [2, 4]),
            ("sep=;\r\n\"My data\r\n\r\nGold Label; TEXT ;\r\nx;\"a, \"\"b\"\";\r\nc\";\r\n;;\r\n\r\ny; d ;", [5, 9]),
            ("text\tgold-label\r\"a, \"\"b\"\";\rc\"\tx\rtext\tgold-label\rd\ty", [2, 5]),
        ] {
            assert_eq!(
                parse_cells(text).unwrap(),
                [(lines[0], "a, \"b\";\nc=x".to_owned()), (lines[1], "d=y".to_owned())]
            );
        }
    }

    #[test]
    fn parse_unquoted_tsv_keeps_quotation_marks() {
        let rows = parse_cells("text\tgold label\n\"Go,\" he said\tx\n\"Open\ty").unwrap();
        assert_eq!(rows, [(2, "\"Go,\" he said=x".to_owned()), (3, "\"Open=y".to_owned())]);
    }

    #[test]
    fn parse_tsv_with_paired_stray_quotes_keeps_every_row() {
        let rows = parse_cells("gold label\ttext\nx\t\"Open\ny\tb\n\nz\t12\"\n").unwrap();
        assert_eq!(rows, [(2, "\"Open=x".to_owned()), (3, "b=y".to_owned()), (5, "12\"=z".to_owned())]);
        assert_eq!(parse_cells("text\tgold label\n\"Open\tx\n12\"\ty").unwrap().len(), 2);
    }

    #[test]
    fn parse_tsv_with_quoted_tabs_and_line_breaks_keeps_one_cell() {
        for text in ["a\tb", "a\nb", "Title\n\tOne.\n\tTwo."] {
            assert_eq!(parse_cells(&format!("gold label\ttext\nx\t\"{text}\"\n")).unwrap(), [(2, format!("{text}=x"))]);
        }
    }

    #[test]
    fn parse_with_invalid_table_reports_line_and_cause() {
        for (text, message) in [
            ("a,b\n1,2", "in: found no header row with the columns `text,gold label`"),
            ("text,gold label\na, b,x", "in:2: the row has 3 cell(s) and the header 2; quote"),
            ("text,gold label\na,x\nEnd of report", "in:3: the row has 1 cell(s)"),
            ("title\ntext,gold label\n\"a,x\nb,y", "in:3: a quoted cell does not end"),
            ("\"text\"\t\"gold label\"\n\"a\" b\"\t\"x\"", "in:2: a quoted cell does not end"),
            ("text,Text,gold label\n", "in: duplicate column name `text`"),
        ] {
            let error = parse_cells(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
