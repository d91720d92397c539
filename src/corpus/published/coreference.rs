//! Corpora with gold chains or trees.

use rustc_hash::FxHashMap;

use super::files::{CorpusFile, CorpusFiles};
use crate::Result;
use crate::corpus::{DataRow, DataTable, PronounChoice, Record, conll, conllu};
use crate::document::Span;

/// The Project Gutenberg numbers of the books that fold 0 of Bamman, Lewke and Mansoor (2020) holds out.
const LITBANK_DEV: [&str; 10] = ["44", "60", "158", "208", "351", "768", "940", "2814", "6053", "15265"];
const LITBANK_TEST: [&str; 10] = ["238", "271", "711", "730", "1023", "1155", "1661", "2807", "6593", "16357"];

/// Returns the split suffix of a file name such as `en_ewt-ud-dev` or `gap-test`.
fn parse_split_suffix(file: &CorpusFile) -> Option<String> {
    file.get_stem().rsplit('-').next().map(str::to_owned)
}

pub(super) fn read_treebank(files: &CorpusFiles) -> Result<Vec<Record>> {
    files.read_records("*.conllu", parse_split_suffix, |file| conllu::read(file.path))
}

/// Reads GUM's trees, entity types and summaries, with OntoGUM's chains if `ontogum` is true and GUM's otherwise.
pub(super) fn read_gum(files: &CorpusFiles, ontogum: bool) -> Result<Vec<Record>> {
    let listing = files.read_text("splits.md")?;
    let (mut splits, mut heading) = (FxHashMap::default(), "");
    for line in listing.lines().map(str::trim) {
        heading = line.strip_prefix("## ").unwrap_or(heading);
        splits.extend(line.strip_prefix("* ").map(|name| (name, heading)));
    }
    files.read_records(
        "dep/*.conllu",
        |file| splits.get(file.get_stem()).map(|&split| split.to_owned()),
        |file| {
            let mut records = conllu::read(file.path)?;
            if ontogum {
                let ontogum_records =
                    conllu::read(&files.directory.join("coref/ontogum/conllu").join(file.get_path_component(1)))?;
                for (record, ontogum_record) in records.iter_mut().zip(ontogum_records) {
                    if ontogum_record.source.text != record.source.text {
                        return Err(file.make_error("the OntoGUM text differs from the GUM text"));
                    }
                    record.gold.chains = ontogum_record.gold.chains;
                }
            }
            Ok(records)
        },
    )
}

pub(super) fn read_litbank(files: &CorpusFiles) -> Result<Vec<Record>> {
    let split = |file: &CorpusFile| {
        let split = match file.get_stem().split('_').next()? {
            book if LITBANK_DEV.contains(&book) => "dev",
            book if LITBANK_TEST.contains(&book) => "test",
            _ => "train",
        };
        Some(split.to_owned())
    };
    files.read_records("coref/conll/*.conll", split, |file| conll::read(file.path))
}

/// Reads WinoBias. The genre of each record is `type1-pro`, `type1-anti`, `type2-pro` or `type2-anti`.
pub(super) fn read_winobias(files: &CorpusFiles) -> Result<Vec<Record>> {
    files.read_records(
        "WinoBias/wino/data/conll_format/*",
        |file| file.get_stem().split('_').next().map(str::to_owned),
        |file| {
            let genre = file.get_stem().split('_').skip(1).take(2).collect::<Vec<_>>().join("-");
            Ok(conll::read(file.path)?.into_iter().map(move |record| Record { genre: Some(genre.clone()), ..record }))
        },
    )
}

pub(super) fn read_gap(files: &CorpusFiles) -> Result<Vec<Record>> {
    files.read_records("*.tsv", parse_split_suffix, |file| {
        let table = DataTable::read(file.path, &[&["ID", "Text", "Pronoun"]])?;
        table.rows().iter().map(|row| parse_gap_row(&table, row)).collect::<Result<Vec<_>>>()
    })
}

fn parse_gap_row(table: &DataTable, row: &DataRow) -> Result<Record> {
    let [id, text, a_corefers, b_corefers] = table.require_columns(["ID", "Text", "A-coref", "B-coref"])?;
    let text = row.get_raw_cell(text);
    let span = |name: &str| -> Result<Span> {
        let [words, offset] = table.require_columns([name, &format!("{name}-offset")])?;
        let words = row.get_raw_cell(words);
        let start = row
            .get_cell(offset)
            .parse()
            .ok()
            .filter(|&start| text.get(start..).is_some_and(|rest: &str| rest.starts_with(words)));
        let start: usize = start
            .ok_or_else(|| table.make_error(row, format!("`{name}` does not match the text at `{name}-offset`")))?;
        Ok(Span::new(start, start + words.len()))
    };
    let mut record = Record::new(row.get_cell(id), text);
    record.gold.choice = Some(PronounChoice {
        pronoun: span("Pronoun")?,
        candidates: [span("A")?, span("B")?],
        corefers: [a_corefers, b_corefers].map(|column| row.get_cell(column) == "TRUE"),
    });
    Ok(record)
}
