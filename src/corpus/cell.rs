//! Numbers and missing values in cells, as spreadsheets and data frames write them.

/// Thousands separators other than the point and the comma.
const GROUP_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// Returns whether `cell` is a missing-value marker of R, pandas, SQL or a spreadsheet. `None` is excluded because it
/// is a common class name.
pub(crate) fn is_missing_value(cell: &str) -> bool {
    matches!(cell, "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NaN" | "nan" | "NULL" | "null" | "\\N")
}

/// Strips an all-zero fraction, which data frames add in float columns: `12.0` becomes `12`.
pub(crate) fn strip_zero_fraction(cell: &str) -> &str {
    let is_integer = |(integer_part, zeros): &(&str, &str)| {
        integer_part.parse::<i64>().is_ok() && !zeros.is_empty() && zeros.bytes().all(|digit| digit == b'0')
    };
    cell.split_once('.').filter(is_integer).map_or(cell, |(integer_part, _)| integer_part)
}

/// The decimal separator of a column. It is needed only for an ambiguous number such as `1,250`.
#[derive(Clone, Copy)]
pub(crate) struct DecimalSeparator(char);

impl DecimalSeparator {
    /// Infers the separator from the unambiguous `cells`. The default is a point, or a comma if `delimiter` is a
    /// semicolon and a cell contains a comma.
    pub(crate) fn infer_from_cells<'a>(cells: impl Iterator<Item = &'a str> + Clone, delimiter: char) -> Self {
        let has_separator = |separator| {
            cells.clone().any(|cell| !is_ambiguous(cell) && find_decimal_separator(cell) == Some(separator))
        };
        let is_comma_default = || delimiter == ';' && cells.clone().any(|cell| cell.contains(','));
        Self(if !has_separator('.') && (has_separator(',') || is_comma_default()) { ',' } else { '.' })
    }

    /// Parses `cell` as a finite number. Fails if it is invalid or ambiguous.
    pub(crate) fn parse_number(self, cell: &str) -> Result<f64, String> {
        let separator = find_decimal_separator(cell);
        if is_ambiguous(cell) && separator != Some(self.0) {
            let name = if self.0 == '.' { "comma" } else { "point" };
            return Err(format!(
                "`{cell}` is ambiguous: its {name} could separate decimals or thousands; write every number with a \
                 decimal point and no thousands separator"
            ));
        }
        let (integer_part, decimals) =
            separator.and_then(|separator| cell.rsplit_once(separator)).unwrap_or((cell, ""));
        let mut groups =
            integer_part.split(|character| matches!(character, '.' | ',') || GROUP_SEPARATORS.contains(&character));
        let mut normalized = groups.next().unwrap_or_default().to_owned();
        let may_have_thousands = is_first_group(&normalized);
        let is_grouped = groups.all(|group| {
            normalized += group;
            may_have_thousands && group.len() == 3
        });
        normalized.extend(separator.map(|_| ['.'].into_iter().chain(decimals.chars())).into_iter().flatten());
        let number = normalized.replace('−', "-").parse().ok().filter(|number: &f64| is_grouped && number.is_finite());
        number.ok_or_else(|| format!("`{cell}` is not a number such as 0.25"))
    }
}

/// Returns the last point or comma in `cell`, unless it is repeated and is therefore a thousands separator.
fn find_decimal_separator(cell: &str) -> Option<char> {
    cell.chars()
        .rfind(|character| matches!(character, '.' | ','))
        .filter(|&separator| cell.matches(separator).count() == 1)
}

fn is_ambiguous(cell: &str) -> bool {
    let has_thousands =
        |(before, after): (&str, &str)| is_first_group(before) && after.len() == 3 && is_ascii_digits(after);
    cell.split_once(['.', ',']).is_some_and(has_thousands)
}

fn is_first_group(digits: &str) -> bool {
    let digits = digits.trim_start_matches(['+', '-', '−']);
    (1..=3).contains(&digits.len()) && !digits.starts_with('0') && is_ascii_digits(digits)
}

fn is_ascii_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_last_cell(cells: &[&str], delimiter: char) -> Result<f64, String> {
        DecimalSeparator::infer_from_cells(cells.iter().copied(), delimiter).parse_number(cells[cells.len() - 1])
    }

    #[test]
    fn parse_number_accepts_locale_specific_formats() {
        for cell in ["-1250.5", "-1250,5", "−1,250.5", "-1.250,5", "-1\u{a0}250,5", "-1'250.50", "-1,2505E+03"] {
            assert_eq!(parse_last_cell(&[cell], '\t'), Ok(-1250.5), "{cell}");
        }
        assert_eq!(parse_last_cell(&["1,250,000"], '\t'), Ok(1_250_000.0));
    }

    #[test]
    fn parse_number_with_ambiguous_separator_uses_column_or_returns_error() {
        for (cells, delimiter) in [(&["1.250"][..], ';'), (&["1,250"], ';'), (&["0,5", "1,250"], '\t')] {
            assert_eq!(parse_last_cell(cells, delimiter), Ok(1.25));
        }
        for (cells, delimiter) in [(&["1,250"][..], '\t'), (&["0,5", "1.250"], ';'), (&["0.5", "1,250"], ';')] {
            assert!(parse_last_cell(cells, delimiter).unwrap_err().contains("decimals or thousands"));
        }
    }

    #[test]
    fn parse_number_rejects_non_numeric_cells() {
        for cell in ["", "NaN", "inf", "1e999", "1.2.3", "1 2", "0 500", "(0.5)", "0.5-", "#DIV/0!", ".", "1,2.5"] {
            assert!(parse_last_cell(&[cell], ';').unwrap_err().contains("is not a number"), "{cell}");
        }
    }
}
