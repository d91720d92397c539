//! Corpora for categorisation.

use rustc_hash::FxHashMap;

use super::files::CorpusFiles;
use crate::Result;
use crate::corpus::Record;

pub(super) fn read_reuters(files: &CorpusFiles) -> Result<Vec<Record>> {
    let index = files.read_text("reuters/cats.txt")?;
    let categories: FxHashMap<&str, &str> = index.lines().filter_map(|line| line.split_once(' ')).collect();
    files.read_records(
        "reuters/*/*",
        |file| file.get_split(1),
        |file| {
            let id = file.name.trim_start_matches("reuters/");
            let labels = categories.get(id).ok_or_else(|| file.make_error("the document is not listed in cats.txt"))?;
            // A blank line separates the headline from the first sentence.
            let text = file.read_text()?.replacen('\n', "\n\n", 1).replace("&lt;", "<").replace("&amp;", "&");
            let mut record = Record::new(id, text);
            record.gold.set_labels(labels.split_whitespace().map(str::to_owned));
            Ok([record])
        },
    )
}

pub(super) fn read_bbc(files: &CorpusFiles) -> Result<Vec<Record>> {
    files.read_records(
        "*/News Articles/*/*.txt",
        |_| None,
        |file| {
            let class = file.get_path_component(2);
            let mut record = Record::new(format!("{class}/{}", file.get_stem()), file.read_text()?);
            record.gold.labels = vec![class.to_owned()];
            Ok([record])
        },
    )
}
