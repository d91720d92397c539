//! Reading the query table that accompanies a directory of texts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::passages::split_passages;
use super::{DataTable, Format, Query, Record};
use crate::context::ReadOptions;
use crate::document::Span;
use crate::{Error, Result};

const QUERY_COLUMNS: [&str; 2] = ["query", "question"];
const DOCUMENT_COLUMNS: [&str; 6] = ["document", "file", "document_id", "doc_id", "doc", "corpus_id"];
const RELEVANCE_COLUMNS: [&str; 7] =
    ["relevance", "relevant", "is_relevant", "rel", "relevance_score", "judgement", "judgment"];
/// These columns are used only if a cell parses as a relevance value, because they may contain a topic or a comment.
const POSSIBLE_RELEVANCE_COLUMNS: [&str; 4] = ["score", "label", "grade", "rating"];

/// Returns whether `name`, a path relative to the dataset directory, is the query table.
pub(super) fn is_query_table(name: &str) -> bool {
    ["queries.csv", "queries.tsv"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Adds the queries of the table at `path` to `records`, and passages to each record that has none. Returns a summary
/// message. On error, `records` are unchanged.
pub(super) fn attach_queries(records: &mut [Record], path: &Path, options: &ReadOptions) -> Result<String> {
    let get_passages = |record: &Record| match &record.source.sentences {
        _ if !record.passages.is_empty() => record.passages.clone(),
        Some(sentences) => sentences.clone(),
        None => split_passages(&record.source.text),
    };
    let passages: Vec<Vec<Span>> = records.iter().map(get_passages).collect();
    let layouts: Vec<[&str; 2]> =
        DOCUMENT_COLUMNS.iter().flat_map(|&document| QUERY_COLUMNS.map(|query| [query, document])).collect();
    let table =
        DataTable::read_user_file(path, &layouts.iter().map(|layout| &layout[..]).collect::<Vec<_>>(), options)?;
    if table.rows().is_empty() {
        return Err(Error::input(path.display(), None, "the table has a header but no queries"));
    }
    let RelevanceJudgements { queries, unquoted_count, irrelevant_count } =
        read_judgements(&table, records, &passages)?;

    let passage_count: usize = passages.iter().map(Vec::len).sum();
    let (query_count, document_count) = (queries.len(), records.len());
    for (((text, id), mut relevant_by_record), number) in queries.into_iter().zip(1..) {
        // A query without any relevant passage stays in one record, so that the task can report it.
        let first_index = relevant_by_record.keys().next().copied();
        relevant_by_record.retain(|_, relevant| !relevant.is_empty());
        if relevant_by_record.is_empty() {
            relevant_by_record.extend(first_index.map(|index| (index, BTreeSet::new())));
        }
        let id = id.map(str::to_owned).or_else(|| (relevant_by_record.len() > 1).then(|| format!("q{number}")));
        for (record_index, relevant) in relevant_by_record {
            let gold = &mut records[record_index].gold;
            gold.query_ids.extend(id.clone().map(|id| (gold.queries.len(), id)));
            gold.queries.push(Query { text: text.to_owned(), relevant: relevant.into_iter().collect() });
        }
    }
    records.iter_mut().zip(passages).for_each(|(record, passages)| record.passages = passages);
    let mut message = format!(
        "{}: {query_count} queries, for {passage_count} passages of {document_count} documents.",
        path.display()
    );
    if unquoted_count > 0 {
        message +=
            &format!(" {unquoted_count} row(s) have no `answer`, so every passage of their document is relevant.");
    }
    if irrelevant_count > 0 {
        message += &format!(" {irrelevant_count} row(s) are judged not relevant.");
    }
    Ok(message)
}

/// The indices of the relevant passages, by the index of their record.
type RelevantPassages = BTreeMap<usize, BTreeSet<usize>>;

#[derive(Default)]
struct RelevanceJudgements<'a> {
    /// The key is the text of a query and its id, if the table has ids.
    queries: BTreeMap<(&'a str, Option<&'a str>), RelevantPassages>,
    /// The number of relevant rows that quote no answer.
    unquoted_count: usize,
    irrelevant_count: usize,
}

fn read_judgements<'a>(
    table: &'a DataTable,
    records: &[Record],
    passages: &[Vec<Span>],
) -> Result<RelevanceJudgements<'a>> {
    let find_column = |names: &[&str]| names.iter().find_map(|name| table.find_column(name).transpose()).transpose();
    let query_column = find_column(&QUERY_COLUMNS)?.expect("every layout includes this column");
    let document_column = find_column(&DOCUMENT_COLUMNS)?.expect("every layout includes this column");
    let answer_column = find_column(&["answer", "answers", "quote"])?;
    let id_column = find_column(&["query_id", "question_id", "qid"])?;
    let mut relevance_column = find_column(&RELEVANCE_COLUMNS)?;
    for name in POSSIBLE_RELEVANCE_COLUMNS {
        let has_judgements =
            |&column: &usize| table.rows().iter().any(|row| parse_relevance(row.get_cell(column)).is_some());
        relevance_column = relevance_column.or(table.find_column(name)?.filter(has_judgements));
    }

    let record_indices: FxHashMap<&str, usize> = records.iter().map(|record| &*record.source.id).zip(0..).collect();
    let (mut judgements, mut words_by_record, mut earlier_rows) =
        (RelevanceJudgements::default(), FxHashMap::default(), FxHashMap::default());
    for (row, name) in table.rows().iter().zip(table.collect_ids(document_column)) {
        let index = find_document_index(name, &record_indices).map_err(|message| table.make_error(row, message))?;
        let (text, quote) = (row.get_cell(query_column), answer_column.map_or("", |column| row.get_cell(column)));
        if text.is_empty() {
            return Err(table.make_error(row, "the query is empty"));
        }
        let key = (text, id_column.map(|column| row.get_cell(column)).filter(|id| !id.is_empty()));
        let relevance = relevance_column.map_or("1", |column| row.get_cell(column));
        let is_relevant = parse_relevance(relevance).ok_or_else(|| {
            table.make_error(row, format!("the relevance is `{relevance}`, but must be a number, yes or no"))
        })?;
        if earlier_rows.insert((key, index, quote), is_relevant) == Some(!is_relevant) {
            return Err(
                table.make_error(row, format!("an earlier row gives `{name}` the opposite relevance to this query"))
            );
        }
        let relevant = judgements.queries.entry(key).or_default().entry(index).or_default();
        if !is_relevant {
            judgements.irrelevant_count += 1;
        } else if quote.is_empty() {
            judgements.unquoted_count += 1;
            relevant.extend(0..passages[index].len());
        } else {
            let words = words_by_record
                .entry(index)
                .or_insert_with(|| PassageWordIndex::from_passages(&records[index].slice_spans(&passages[index])));
            let matches = words.find_passages(quote);
            if matches.is_empty() {
                return Err(table.make_error(row, format!("`{name}` does not contain the answer `{quote}`")));
            }
            relevant.extend(matches);
        }
    }
    Ok(judgements)
}

/// Parses `cell` as a relevance judgement. As in TREC, a grade of 0 or less means not relevant.
fn parse_relevance(cell: &str) -> Option<bool> {
    match cell.to_lowercase().replace(['_', '-', ' '], "").as_str() {
        "yes" | "y" | "true" | "relevant" | "positive" => Some(true),
        "no" | "n" | "false" | "irrelevant" | "notrelevant" | "nonrelevant" | "negative" => Some(false),
        _ => cell.replace(',', ".").parse::<f64>().ok().filter(|grade| grade.is_finite()).map(|grade| grade > 0.0),
    }
}

/// Returns the index of the document whose id or path is `name`.
fn find_document_index(name: &str, record_indices: &FxHashMap<&str, usize>) -> Result<usize, String> {
    let path = name.replace('\\', "/");
    let path = path.trim_start_matches("./");
    let stem = path
        .rsplit_once('.')
        .filter(|_| Format::from_extension(path.as_ref()).is_some())
        .map_or(path, |(stem, _)| stem);
    [name, path, stem].iter().find_map(|id| record_indices.get(id).copied()).ok_or_else(|| {
        let get_file_name = |id: &str| id.rsplit('/').next().unwrap_or(id).to_lowercase();
        let similar_id = record_indices.keys().filter(|id| get_file_name(id) == get_file_name(stem)).min();
        format!(
            "there is no document `{name}`{}",
            similar_id.map(|id| format!(", but there is `{id}`")).unwrap_or_default()
        )
    })
}

/// The concatenated [`normalize_words`] output of a document's passages, with the end offset of each passage.
struct PassageWordIndex {
    text: String,
    ends: Vec<usize>,
}

impl PassageWordIndex {
    fn from_passages(passages: &[&str]) -> Self {
        let (mut text, mut ends) = (String::from(" "), Vec::new());
        for passage in passages {
            text += &normalize_words(passage)[1..];
            ends.push(text.len());
        }
        Self { text, ends }
    }

    /// Returns the indices of the passages that overlap an occurrence of `quote`.
    fn find_passages(&self, quote: &str) -> Vec<usize> {
        let (quote, get_passage_index) = (normalize_words(quote), |byte| self.ends.partition_point(|&end| end <= byte));
        // Adjacent occurrences share a space, so a match must not consume the trailing space.
        let matches = self.text.match_indices(quote.trim_end()).filter(|_| quote != " ");
        let whole_word_matches = matches.filter(|(space, words)| self.text[space + words.len()..].starts_with(' '));
        whole_word_matches
            .flat_map(|(space, words)| get_passage_index(space + 1)..=get_passage_index(space + words.len()))
            .collect()
    }
}

/// Returns the words of `text` in lower case and delimited by spaces, so that matching ignores punctuation and line
/// breaks. Japanese has no spaces, so each Japanese character is treated as a word.
fn normalize_words(text: &str) -> String {
    let mut words = String::from(" ");
    for character in text.chars().chain([' ']) {
        let is_cjk = matches!(character, '\u{3040}'..='\u{9fff}');
        if (is_cjk || !character.is_alphanumeric()) && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(character.to_lowercase().filter(|character| character.is_alphanumeric()));
        words.extend(is_cjk.then_some(' '));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_passages_matches_whole_words_ignoring_case_and_punctuation() {
        let words = PassageWordIndex::from_passages(&[
            "She bought\nAnna’s boat.",
            "* * *",
            "A sailboat sank.",
            "太郎は車を買った。",
        ]);
        assert_eq!(words.find_passages("bought anna's BOAT"), [0]);
        assert_eq!(words.find_passages("boat"), [0]);
        assert_eq!(words.find_passages("A"), [2]);
        assert_eq!(words.find_passages("sank. 太"), [2, 3]);
        assert_eq!(words.find_passages("車を買"), [3]);
        assert!(words.find_passages("?").is_empty());
        assert_eq!(
            PassageWordIndex::from_passages(&["Refunds", "Refunds are paid.", "Refundsman"]).find_passages("refunds"),
            [0, 1]
        );
    }
}
