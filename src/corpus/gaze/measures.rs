//! Gaze measures from the three tables in which GECO is distributed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{GECO_DIRECTORY, GecoCorpus, get_screen_id};
use crate::corpus::cell::{DecimalSeparator, is_missing_value};
use crate::corpus::table::MAX_TITLE_ROWS;
use crate::corpus::text::{create_decoder, open_file};
use crate::corpus::{DataTable, Store};
use crate::{Error, Result};

const AVERAGED_MEASURES: [&str; 8] =
    ["n_fix", "first_fix_dur", "first_pass_dur", "total_fix_dur", "mean_fix_dur", "fix_prob", "n_refix", "reread_prob"];

const MAX_ROW_BYTES: usize = 1 << 20;

/// Measures of the labelled words and their neighbours.
#[derive(Default)]
pub(crate) struct GazeMeasures {
    pub measures: Vec<String>,
    /// The measures by reader and word index. Averages over readers are stored as one reader.
    readers: BTreeMap<String, BTreeMap<usize, Vec<Option<f64>>>>,
}

fn list_directory(directory: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(directory).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(Error::io(directory))?;
    paths.sort();
    Ok(paths)
}

/// Reads the header region of `path` and each line with a cell in `ids`. Other lines are blanked to keep line numbers.
fn read_matching_lines(path: &Path, ids: &FxHashMap<&str, usize>) -> Result<String> {
    let (mut file, mut line, mut kept) = (BufReader::new(create_decoder(open_file(path)?)), Vec::new(), String::new());
    for number in 1.. {
        line.clear();
        match file.by_ref().take(MAX_ROW_BYTES as u64).read_until(b'\n', &mut line).map_err(Error::io(path))? {
            0 => break,
            MAX_ROW_BYTES => {
                return Err(Error::input(path.display(), number, "the row exceeds the limit of 1 MiB"));
            }
            _ => {}
        }
        // Only ids and numbers are read, and those are the same in every encoding that spreadsheets use.
        let line = String::from_utf8_lossy(&line);
        let has_id = || line.split([',', ';', '\t', '|', '"']).any(|cell| ids.contains_key(cell.trim()));
        kept += if number <= MAX_TITLE_ROWS + 1 || has_id() { &line } else { "\n" };
    }
    Ok(kept)
}

/// Returns the value of `measure` for a missing fixation, which the full table writes as a dot: 0 for a duration or
/// count, and `None` for a position or timestamp.
fn get_unfixated_value(measure: &str) -> Option<f64> {
    let is_amount = ["DURATION", "FIXATION_COUNT", "RUN_COUNT", "READING_TIME", "GO_PAST", "%"]
        .iter()
        .any(|part| measure.contains(part));
    is_amount.then_some(0.0)
}

impl GazeMeasures {
    /// Loads each reader's total reading times, with 0 for a skipped word. A screen on which all of a reader's times
    /// are 0 was not recorded: the first result omits such screens, and the second treats their words as skipped.
    pub(crate) fn load_total_times(geco: &GecoCorpus, store: &Store) -> Result<[Self; 2]> {
        let (target_words, columns) = (geco.index_target_words(), ["word_id_orig", "TRT"]);
        let [mut recorded, mut all] =
            [(); 2].map(|()| Self { measures: vec!["WORD_TOTAL_READING_TIME".into()], ..Self::default() });
        for path in list_directory(&store.get_dataset_directory("gaze-geco-trt")?.join(GECO_DIRECTORY))? {
            let Some(reader) = path.file_name().and_then(|name| name.to_str()?.strip_suffix("-relfix-feats.csv"))
            else {
                continue;
            };
            let table = DataTable::read(&path, &[&columns])?;
            let [id, time] = table.require_columns(columns)?;
            let (mut times, mut screens) = (BTreeMap::new(), FxHashSet::default());
            for (row, time) in table.rows().iter().zip(table.parse_numbers(time)?) {
                screens.extend((time > 0.0).then(|| get_screen_id(row.get_cell(id))));
                times.extend(target_words.get(row.get_cell(id)).map(|&word| (word, vec![Some(time)])));
            }
            all.readers.insert(reader.to_owned(), times.clone());
            times.retain(|&word, _| screens.contains(get_screen_id(&geco.words[word].id)));
            recorded.readers.insert(reader.to_owned(), times);
        }
        Ok([recorded, all])
    }

    /// Loads eight measures averaged over readers. Their table has shuffled sentences and no ids, so a sentence is used
    /// only if its word sequence occurs exactly once in the novel.
    pub(crate) fn load_averages(geco: &GecoCorpus, store: &Store) -> Result<Self> {
        let normalize = |word: &str| word.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
        let novel: Vec<String> = geco.words.iter().map(|word| normalize(&word.form)).collect();
        let mut starts = FxHashMap::<&str, Vec<usize>>::default();
        novel.iter().zip(0..).for_each(|(word, index)| starts.entry(word).or_default().push(index));
        let (mut values, mut seen) = (BTreeMap::new(), BTreeSet::new());
        for directory in list_directory(&store.get_dataset_directory("gaze-geco-measures")?.join("data/gaze/geco"))? {
            for path in list_directory(&directory)? {
                let table = DataTable::read(&path, &[&["sentence_num", "word"]])?;
                let ([sentence, word], measures) =
                    (table.require_columns(["sentence_num", "word"])?, table.require_columns(AVERAGED_MEASURES)?);
                let measures = measures.map(|column| (column, table.infer_decimal_separator(column)));
                for rows in
                    table.rows().chunk_by(|previous, next| previous.get_cell(sentence) == next.get_cell(sentence))
                {
                    let words: Vec<String> = rows.iter().map(|row| normalize(row.get_cell(word))).collect();
                    let candidates =
                        starts.get(words[0].as_str()).filter(|_| seen.insert(words.clone())).into_iter().flatten();
                    let matches: Vec<_> =
                        candidates.filter(|&&start| novel[start..].starts_with(&words)).take(2).collect();
                    let [&start] = matches[..] else { continue };
                    for (row, index) in rows.iter().zip(start..) {
                        let cells = measures
                            .iter()
                            .map(|&(column, separator)| separator.parse_number(row.get_cell(column)).map(Some));
                        values.insert(
                            index,
                            cells.collect::<Result<_, _>>().map_err(|message| table.make_error(row, message))?,
                        );
                    }
                }
            }
        }
        Ok(Self { measures: AVERAGED_MEASURES.map(String::from).into(), readers: [(String::new(), values)].into() })
    }

    /// Reads GECO's full table, with one row per reader and word, from delimited text at `path`. The file is large, so
    /// it is streamed.
    pub(crate) fn read_full_table(geco: &GecoCorpus, path: &Path) -> Result<Self> {
        let make_error = |message: &str| Error::input(path.display(), None, message);
        let make_layout_error = || {
            make_error(
                "expected GECO's reading data saved as CSV, with the columns PP_NR, WORD_ID and measures such as WORD_SKIP",
            )
        };
        let (target_words, keys) = (geco.index_target_words(), ["PP_NR", "WORD_ID"]);
        let parsed =
            DataTable::parse(&read_matching_lines(path, &target_words)?, &path.display().to_string(), &[&keys]);
        let table = parsed.map_err(|error| {
            if matches!(error, Error::Input { line: None, .. }) { make_layout_error() } else { error }
        })?;
        let [reader, id] = table.require_columns(keys)?;
        let names = table.iter_header_names().map(str::to_uppercase).zip(0..);
        let (measures, columns): (Vec<String>, Vec<usize>) =
            names.filter(|(name, _)| name.starts_with("WORD_") && !name.starts_with("WORD_ID")).unzip();
        if measures.is_empty() {
            return Err(make_layout_error());
        }
        let decimals: Vec<DecimalSeparator> =
            columns.iter().map(|&column| table.infer_decimal_separator(column)).collect();
        let mut gaze_measures = Self { measures, ..Self::default() };
        for row in table.rows() {
            let Some(&word) = target_words.get(row.get_cell(id)) else { continue };
            let value = |(index, name): (usize, &String)| match row.get_cell(columns[index]) {
                cell if matches!(cell, "" | ".") || is_missing_value(cell) => Ok(get_unfixated_value(name)),
                cell => decimals[index]
                    .parse_number(cell)
                    .map(Some)
                    .map_err(|message| table.make_error(row, format!("in {name}, {message}"))),
            };
            let values = gaze_measures.measures.iter().enumerate().map(value).collect::<Result<_>>()?;
            if gaze_measures.readers.entry(row.get_cell(reader).to_owned()).or_default().insert(word, values).is_some()
            {
                return Err(table
                    .make_error(row, format!("reader {} has word {} twice", row.get_cell(reader), row.get_cell(id))));
            }
        }
        if gaze_measures.readers.is_empty() {
            return Err(make_error(
                "no WORD_ID matches a labelled `it`; expected ids such as 1-5-32, which a spreadsheet may convert to dates",
            ));
        }
        Ok(gaze_measures)
    }

    pub(crate) fn count_readers(&self) -> usize {
        self.readers.len()
    }

    /// Returns each reader's value for the indices `measure` and `word`.
    pub(crate) fn iter_values(&self, measure: usize, word: usize) -> impl Iterator<Item = Option<f64>> {
        self.readers.values().map(move |words| words.get(&word)?[measure])
    }

    /// Returns a 16-digit hexadecimal hash of the measure names and values.
    pub(crate) fn compute_digest(&self) -> String {
        format!("{:016x}", xxh3_64(format!("{:?}{:?}", self.measures, self.readers).as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{GecoWord, ItUsage, LabelledPronoun};
    use super::*;

    fn read_measures(text: impl AsRef<[u8]>) -> Result<GazeMeasures> {
        let words = vec![GecoWord { id: "1-5-32".into(), sentence: 0, form: "it".into() }];
        let geco = GecoCorpus {
            words,
            pronouns: vec![LabelledPronoun { word: 0, first_label: ItUsage::Nominal, second_label: None }],
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        GazeMeasures::read_full_table(&geco, file.path())
    }

    #[test]
    fn read_full_table_parses_dot_as_zero_duration_or_missing_position() {
        let text = "\u{feff}My export\r\nPP_NR;WORD_ID_WITHIN_TRIAL;WORD_ID;WORD;WORD_GAZE_DURATION;WORD_FIRST_FIXATION_X\r\n\
                    a;32;1-5-32;it;210;93,5\r\na;33;1-5-33;so;x;x\r\n;;;;;\r\nb;32;1-5-32;it;.;.\r\n";
        let gaze_measures = read_measures(text).unwrap();
        assert_eq!(gaze_measures.measures, ["WORD_GAZE_DURATION", "WORD_FIRST_FIXATION_X"]);
        assert_eq!(
            [0, 1].map(|measure| gaze_measures.iter_values(measure, 0).collect::<Vec<_>>()),
            [[Some(210.0), Some(0.0)], [Some(93.5), None]]
        );
    }

    #[test]
    fn read_full_table_finds_late_rows_in_any_encoding_and_keeps_line_numbers() {
        let text =
            format!("PP_NR\tWORD\tWORD_ID\tWORD_SKIP\n{}a\tit\t\"1-5-32\"\t1", "a\tcafé\t1-1-1\t0\n".repeat(300));
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [utf16, text.chars().map(|character| character as u8).collect()] {
            assert!(read_measures(bytes).unwrap().iter_values(0, 0).eq([Some(1.0)]));
        }
        assert!(read_measures(text + "x").err().unwrap().to_string().contains(":302: in WORD_SKIP"));
        assert!(read_measures("a".repeat(MAX_ROW_BYTES)).err().unwrap().to_string().contains(":1: the row exceeds"));
    }

    #[test]
    fn read_full_table_with_invalid_input_reports_line() {
        for (text, message) in [
            ("PK\u{3}\u{4}", "expected GECO's"),
            ("PP_NR,WORD_ID,WORD_SKIP\na,1-5-32,often", ":2: in WORD_SKIP, `often`"),
            ("PP_NR,WORD_ID,WORD_SKIP\na,1-5-32,1\na,1-5-32,0", ":3: reader a has word 1-5-32 twice"),
            ("PP_NR,WORD_ID,WORD_SKIP\na,1-5-32", ":2: the row has 2"),
            ("PP_NR,WORD_ID,WORD_SKIP\na,01/05/1932,1", "no WORD_ID"),
        ] {
            let error = read_measures(text).err().unwrap().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
