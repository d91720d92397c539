//! FairytaleQA as passage retrieval.

use super::files::{CorpusFile, CorpusFiles};
use crate::Result;
use crate::corpus::text::join_with_spans;
use crate::corpus::{DataTable, Query, Record};

pub(super) fn read_fairytale_qa(files: &CorpusFiles) -> Result<Vec<Record>> {
    files.read_records(
        "*/section-stories/*/*-story.csv",
        |file| file.get_split(2),
        |file| Ok([read_story(file, files)?]),
    )
}

fn read_story(file: &CorpusFile, files: &CorpusFiles) -> Result<Record> {
    let name = file.get_stem().strip_suffix("-story").unwrap_or_default();
    let sections = DataTable::read(file.path, &[&["section", "text"]])?;
    let [number, text] = sections.require_columns(["section", "text"])?;
    let (text, passages) = join_with_spans(sections.rows().iter().map(|row| row.get_cell(text)), "\n\n");
    let mut record = Record { passages, title: Some(name.replace('-', " ")), ..Record::new(name, text) };

    let path = files.directory.join(format!(
        "{}/questions/{}/{name}-questions.csv",
        file.get_path_component(0),
        file.get_path_component(2)
    ));
    let questions = DataTable::read(&path, &[&["question", "cor_section"]])?;
    let [question, answered_in] = questions.require_columns(["question", "cor_section"])?;
    for row in questions.rows() {
        let passage = |section: &str| {
            let index = sections.rows().iter().position(|row| row.get_cell(number) == section.trim());
            index.ok_or_else(|| questions.make_error(row, format!("the story has no section `{section}`")))
        };
        let mut relevant = row.get_cell(answered_in).split(',').map(passage).collect::<Result<Vec<_>>>()?;
        relevant.sort_unstable();
        relevant.dedup();
        record.gold.queries.push(Query { text: row.get_cell(question).to_owned(), relevant });
    }
    Ok(record)
}
