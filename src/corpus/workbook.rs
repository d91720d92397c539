//! Excel and OpenDocument workbooks. Each sheet is a table, and row numbers are reported as line numbers.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{Data, DataType, Reader, SheetType, SheetVisible, Sheets};
use zip::ZipArchive;

use super::gzip::ByteStream;
use super::reader::{EntryStream, FormatSpec, ReadRequest, stream_entries};
use super::sheet;
use super::split::normalize_split_name;
use super::table::{DataRow, DataTable};
use crate::document::Span;
use crate::{Error, Result};

/// The maximum decompressed size of the XML in a workbook.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

pub(super) const FORMAT: FormatSpec = FormatSpec {
    magic_numbers: &[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"],
    is_read_whole: true,
    read_table: Some(|reader, request, layouts| {
        let mut sheets = read_sheets(reader, request, layouts)?;
        if sheets.len() > 1 {
            return Err(make_ambiguity_error(request, &sheets, "keep one of them"));
        }
        Ok(sheets.remove(0).1)
    }),
    ..FormatSpec::new("xlsx", &["xlsx", "xlsm", "xlsb", "xls", "ods"], read_entries)
};

/// Several sheets of documents are read only if each is named after a split.
fn read_entries<'a>(reader: ByteStream<'a>, request: &ReadRequest) -> Result<EntryStream<'a>> {
    let sheets = read_sheets(reader, request, sheet::LAYOUTS)?;
    let mut entries = Vec::new();
    for (name, table) in &sheets {
        let split =
            Some(normalize_split_name(name.trim())).filter(|split| ["train", "dev", "test"].contains(&split.as_str()));
        if sheets.len() > 1 && split.is_none() {
            return Err(make_ambiguity_error(request, &sheets, "keep one of them, or name them train, dev and test"));
        }
        for mut entry in sheet::convert_rows(table, entries.len(), request)? {
            entry.record.split = entry.record.split.or_else(|| split.clone().filter(|_| sheets.len() > 1));
            entries.push(entry);
        }
    }
    Ok(stream_entries(entries))
}

fn make_ambiguity_error(request: &ReadRequest, sheets: &[(String, DataTable)], hint: &str) -> Error {
    let names: Vec<&str> = sheets.iter().map(|(name, _)| name.as_str()).collect();
    request.make_error(None, format!("the sheets `{}` all have the required columns; {hint}", names.join("`, `")))
}

/// Returns the name and table of each visible sheet that has one of `layouts`. There is at least one.
fn read_sheets(reader: ByteStream, request: &ReadRequest, layouts: &[&[&str]]) -> Result<Vec<(String, DataTable)>> {
    let bytes = request.read_bytes(reader, Span::MAX_TEXT_BYTES)?;
    let make_error = |message: String| request.make_error(None, format!("not a readable workbook: {message}"));
    check_unpacked_size(&bytes, MAX_UNPACKED_BYTES).map_err(|error| make_error(error.to_string()))?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(|_| {
        make_error("the file is corrupt, password-protected, or text with a workbook extension".to_owned())
    })?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let (mut tables, mut remaining_bytes) = (Vec::new(), Span::MAX_TEXT_BYTES);
    for sheet in &sheets {
        let rows = read_rows(&mut workbook, &sheet.name, &mut remaining_bytes)
            .map_err(|error| make_error(error.to_string()))?;
        let origin =
            if sheets.len() > 1 { format!("{}[{}]", request.origin, sheet.name) } else { request.origin.clone() };
        tables.extend(
            DataTable::from_rows(&origin, rows, layouts, &request.options)?.map(|table| (sheet.name.clone(), table)),
        );
    }
    if tables.is_empty() {
        return Err(DataTable::make_header_error(&request.origin, layouts, &request.options));
    }
    Ok(tables)
}

/// Fails if the archive `bytes` expands beyond `max_bytes`. Every member is decompressed, because declared sizes may be
/// false.
fn check_unpacked_size(bytes: &[u8], max_bytes: u64) -> io::Result<()> {
    // The binary format of Excel 97 is not an archive.
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut byte_count = 0;
    for index in 0..archive.len() {
        byte_count += io::copy(&mut archive.by_index(index)?.take(max_bytes - byte_count + 1), &mut io::sink())?;
        if byte_count > max_bytes {
            return Err(io::Error::other("the decompressed size exceeds the limit of 1 GiB"));
        }
    }
    Ok(())
}

/// Returns the rows of the sheet `name` that have any content, and subtracts their size from `remaining_bytes`.
fn read_rows(
    workbook: &mut Sheets<Cursor<&[u8]>>,
    name: &str,
    remaining_bytes: &mut usize,
) -> Result<Vec<DataRow>, Box<dyn std::error::Error>> {
    let mut rows = BTreeMap::<usize, Vec<String>>::new();
    let mut add_cell = |row_index: usize, column_index: usize, value: &Data| {
        let text = format_cell(value);
        if !text.is_empty() {
            let cells = rows.entry(row_index).or_default();
            let cell_count = cells.len().max(column_index + 1);
            let byte_count = text.len() + (cell_count - cells.len()) * size_of::<usize>();
            *remaining_bytes =
                remaining_bytes.checked_sub(byte_count).ok_or("its cells exceed the limit of 256 MiB")?;
            cells.resize(cell_count, String::new());
            cells[column_index] = text;
        }
        Ok::<(), &str>(())
    };
    if let Sheets::Xlsx(workbook) = workbook {
        // A range would allocate the whole rectangle up to one distant cell.
        let mut cells = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = cells.next_cell()? {
            let (row_index, column_index) = cell.get_position();
            add_cell(row_index as usize, column_index as usize, &cell.get_value().clone().into())?;
        }
    } else {
        let range = workbook.worksheet_range(name)?;
        let first_row_index = range.start().map_or(0, |(row_index, _)| row_index as usize);
        for (row_index, column_index, value) in range.used_cells() {
            add_cell(first_row_index + row_index, column_index, value)?;
        }
    }
    Ok(rows.into_iter().map(|(row_index, cells)| DataRow::new(row_index + 1, cells)).collect())
}

/// Formats a date as in ISO 8601, instead of as the count of days that stores it.
fn format_cell(value: &Data) -> String {
    match value.as_datetime().filter(|_| value.is_datetime()) {
        Some(datetime) => datetime.to_string().trim_end_matches(" 00:00:00").to_owned(),
        None => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    #[test]
    fn check_unpacked_size_with_members_summing_past_limit_returns_error() {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for name in ["a", "b"] {
            archive.start_file(name, SimpleFileOptions::default()).unwrap();
            archive.write_all(&[0; 500]).unwrap();
        }
        let bytes = archive.finish().unwrap().into_inner();
        assert!(check_unpacked_size(&bytes, 1000).is_ok());
        assert!(check_unpacked_size(&bytes, 999).unwrap_err().to_string().contains("limit"));
    }
}
