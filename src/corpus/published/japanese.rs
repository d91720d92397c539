//! Kyoto University's corpora of Wikipedia and of web pages.

use rustc_hash::FxHashSet;

use super::files::{CorpusFile, CorpusFiles};
use crate::Result;
use crate::corpus::{Record, knp};

/// Reads the KNP documents, and assigns splits from the id lists in `split_directory`.
pub(super) fn read_kyoto_corpus(files: &CorpusFiles, split_directory: &str) -> Result<Vec<Record>> {
    let (dev, test) = (
        files.read_text(&format!("{split_directory}/dev.id"))?,
        files.read_text(&format!("{split_directory}/test.id"))?,
    );
    let [dev, test] = [&dev, &test].map(|names| names.split_whitespace().collect::<FxHashSet<_>>());
    let split = |file: &CorpusFile| {
        let listed = [("dev", &dev), ("test", &test)].into_iter().find(|(_, names)| names.contains(file.get_stem()));
        Some(listed.map_or("train", |(split, _)| split).to_owned())
    };
    files.read_records("knp/*/*.knp", split, |file| {
        Ok([knp::parse_record(file.get_stem(), &file.read_text()?, file.path.display())?])
    })
}
