//! The CoNLL-2012 shared task format (Pradhan et al. 2012): one token per line, with brackets in the last column.

use std::fmt::Write;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::Record;
use super::brackets::{BracketFields, BracketParser, BracketQueue};
use super::entry::RecordEntry;
use super::reader::{FormatSpec, starts_with_any};
use super::text::{
    DocumentIdGenerator, LineReader, append_with_span, check_text_length, iterate_until_error, open_file, sanitize_line,
};
use crate::context::ReadOptions;
use crate::document::{Chains, Depth, Document, Markup, Span};
use crate::{Context, Result};

pub(super) const FORMAT: FormatSpec = FormatSpec {
    matches_line: |line| starts_with_any(line, '#', &["begin document"]),
    ..FormatSpec::new("conll", &["conll", "*conll", "key", "response"], |reader, request| {
        Ok(Box::new(read_entries(reader, &request.origin, &request.options)))
    })
};

/// Reads the documents of the file at `path`. The text of each is its tokens joined by spaces.
///
/// The id of part 0 is the document name, and the id of part 3 is `name#3`.
pub fn read(path: &Path) -> Result<Vec<Record>> {
    read_records(open_file(path)?, &path.display().to_string()).collect()
}

/// Returns an iterator over the documents in `reader`. `origin` identifies the input in error messages.
pub fn read_records<R: Read>(reader: R, origin: &str) -> impl Iterator<Item = Result<Record>> + use<R> {
    read_entries(reader, origin, &ReadOptions::default()).map(|entry| Ok(entry?.record))
}

pub(super) fn read_entries<R: Read>(
    reader: R,
    origin: &str,
    options: &ReadOptions,
) -> impl Iterator<Item = Result<RecordEntry>> + use<R> {
    let mut lines = LineReader::new(reader, origin, options);
    let mut id_generator = DocumentIdGenerator::from_origin(origin);
    iterate_until_error(move || {
        let mut builder = None;
        while lines.advance()? {
            let completed = parse_line(&mut builder, lines.get_trimmed_line(), lines.line_number())
                .map_err(|message| lines.make_error(message))?;
            if let Some(mut entry) = completed {
                id_generator.assign_id(&mut entry.record.source.id);
                return Ok(Some(entry));
            }
        }
        builder.map_or(Ok(None), |_| Err(lines.make_error("the file ends without `#end document`")))
    })
}

fn parse_line(
    builder: &mut Option<ConllDocumentBuilder>,
    line: &str,
    line_number: usize,
) -> Result<Option<RecordEntry>, String> {
    const MISSING_BEGIN_MESSAGE: &str = "expected `#begin document` before this line";
    if let Some(comment) =
        line.strip_prefix('#').filter(|_| builder.is_none() || !is_short_row(line)).map(str::trim_start)
    {
        if let Some(header) = comment.strip_prefix("begin document") {
            if builder
                .replace(ConllDocumentBuilder {
                    id: parse_document_id(header),
                    header: line.to_owned(),
                    line: line_number,
                    ..ConllDocumentBuilder::default()
                })
                .is_some()
            {
                return Err("expected `#end document` before this line".to_owned());
            }
        } else if comment.starts_with("end document") {
            return builder.take().ok_or(MISSING_BEGIN_MESSAGE)?.finish().map(Some);
        }
    } else if !line.is_empty() {
        builder.as_mut().ok_or(MISSING_BEGIN_MESSAGE)?.add_token(line, line_number)?;
    } else if let Some(builder) = builder {
        builder.end_sentence();
    }
    Ok(None)
}

/// Returns whether `line` is a two-column token row, which is not a comment even if the token starts with `#`.
fn is_short_row(line: &str) -> bool {
    let mut columns = line.split_ascii_whitespace().skip(1);
    let are_brackets =
        |brackets: &str| brackets.chars().all(|character| character.is_ascii_digit() || "()|".contains(character));
    let is_bracket_column =
        |brackets: &str| is_placeholder(brackets) || (brackets.contains(['(', ')']) && are_brackets(brackets));
    columns.next().is_some_and(is_bracket_column) && columns.next().is_none()
}

fn is_placeholder(brackets: &str) -> bool {
    matches!(brackets, "-" | "_" | "*")
}

/// Returns the document id for a `header` such as `(name); part 003`.
fn parse_document_id(header: &str) -> String {
    let header = header.trim().trim_end_matches(';');
    let numbered = header.rsplit_once("; part").and_then(|(name, part)| Some((name, part.trim().parse().ok()?)));
    let (name, part): (&str, u32) = numbered.unwrap_or((header, 0));
    let name = name.strip_prefix('(').and_then(|name| name.strip_suffix(')')).unwrap_or(name);
    if part == 0 { name.to_owned() } else { format!("{name}#{part}") }
}

#[derive(Default)]
struct ConllDocumentBuilder {
    id: String,
    header: String,
    line: usize,
    text: String,
    tokens: Vec<Span>,
    sentences: Vec<Span>,
    /// The index of the first token of the current sentence.
    sentence_start: usize,
    brackets: BracketParser,
}

impl ConllDocumentBuilder {
    fn add_token(&mut self, line: &str, line_number: usize) -> Result<(), String> {
        let separator = if line.contains('\t') { '\t' } else { ' ' };
        let mut columns = line.split(separator).map(str::trim_ascii).filter(|column| !column.is_empty());
        let brackets = columns.next_back().unwrap_or_default();
        // The word is in the fourth column or, in shorter layouts, in the column before the brackets.
        let word = columns.take(4).last().ok_or("expected a word and then a column of coreference brackets")?;
        // OntoGUM leaves the word column empty on a few rows. The row number must not be used as the word.
        let word = if line.split('\t').map(str::is_empty).eq([false, true, false]) { "_" } else { word };
        let token = self.tokens.len();
        if token > 0 {
            self.text.push(' ');
        }
        self.tokens.push(append_with_span(&mut self.text, word));
        let brackets = if is_placeholder(brackets) { "" } else { brackets };
        self.brackets.parse_row(brackets, token..token + 1, line_number, |label| {
            Ok(BracketFields { label, ..Default::default() })
        })?;
        check_text_length(self.text.len())
    }

    fn end_sentence(&mut self) {
        if let Some(first) = self.tokens.get(self.sentence_start) {
            self.sentences.push(Span::new(first.start as usize, self.text.len()));
            self.sentence_start = self.tokens.len();
        }
    }

    fn finish(mut self) -> Result<RecordEntry, String> {
        // A document without blank lines, as in OntoGUM, has no sentence boundaries.
        let has_sentence_boundaries = !self.sentences.is_empty();
        self.end_sentence();
        let mut record = Record::new(self.id, self.text);
        record.gold.chains = Some(self.brackets.build_chains(&self.tokens)?);
        record.source.sentences = has_sentence_boundaries.then_some(self.sentences);
        record.source.tokens = Some(self.tokens);
        record.source.markup = Some(Arc::new(Markup { conll_header: Some(self.header), ..Markup::default() }));
        Ok(RecordEntry {
            line: self.line,
            record,
            diagnostics: self.brackets.losses,
            has_untyped_labels: false,
            original_keys: Default::default(),
        })
    }
}

/// Serialises `document` and `chains` in the twelve CoNLL-2012 columns, including tags if present.
pub fn to_string(document: &Document, chains: &Chains) -> Result<String> {
    to_string_in(&Context::default(), document, chains)
}

/// Like [`to_string`], but sends warnings about mentions that brackets cannot represent to `context`.
pub fn to_string_in(context: &Context, document: &Document, chains: &Chains) -> Result<String> {
    let mut brackets = BracketQueue::new(context, document, chains)?;
    let mut out = String::new();
    write_document(&mut out, document, &mut brackets).expect("writing to a String cannot fail");
    Ok(out)
}

fn write_document(out: &mut String, document: &Document, brackets: &mut BracketQueue) -> std::fmt::Result {
    let id = sanitize_line(&document.id);
    let numbered = id.rsplit_once('#').filter(|(_, part)| !part.starts_with(['0', '+']));
    let (name, part) = numbered.and_then(|(name, part)| Some((name, part.parse::<u32>().ok()?))).unwrap_or((&id, 0));
    // The reference scorer pairs documents by the text of this line.
    match document.markup.as_ref().and_then(|markup| markup.conll_header.as_ref()) {
        Some(header) => writeln!(out, "{header}")?,
        None => writeln!(out, "#begin document ({name}); part {part:03}")?,
    }
    let name = if name.is_empty() { "-".to_owned() } else { name.replace([' ', '#'], "_") };
    for sentence in document.sentences.iter().filter(|sentence| !sentence.tokens.is_empty()) {
        for (word_index, token) in sentence.tokens.clone().enumerate() {
            write!(out, "{name}\t{part}\t{word_index}\t")?;
            let sanitize =
                |character: char| if character.is_whitespace() || character.is_control() { '_' } else { character };
            out.extend(document.form(token).chars().map(sanitize));
            if document.depth >= Depth::Tags {
                write!(out, "\t{}", document.tokens[token].tag)?;
            } else {
                out.push_str("\t-");
            }
            out.push_str("\t*\t-\t-\t-\t-\t*");
            let mut separator = '\t';
            for bracket in brackets.take_for_token(token) {
                let (open, close) = (if bracket.opens { "(" } else { "" }, if bracket.closes { ")" } else { "" });
                write!(out, "{separator}{open}{}{close}", bracket.chain)?;
                separator = '|';
            }
            out.push_str(if separator == '\t' { "\t-\n" } else { "\n" });
        }
        out.push('\n');
    }
    out.write_str("#end document\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::collect_mention_texts;

    fn parse_records(text: &str) -> Result<Vec<Record>> {
        read_records(text.as_bytes(), "in.conll").collect()
    }

    #[test]
    fn read_records_returns_same_chains_for_every_column_layout() {
        let words = [("Her", "(1|(0)"), ("dog", "1)"), ("bit", ""), ("her", "(0)")];
        let layouts: [fn(&str, &str) -> String; 4] = [
            |word, brackets| {
                format!("d  0  1  {word:>5}  NN * - - - - *  {}\r\n", if brackets.is_empty() { "-" } else { brackets })
            },
            |word, brackets| format!("d\t0\t1\t{word}\t_\t_\t{brackets}\n"),
            |word, brackets| {
                format!("1\t{word}\t{}\n", if brackets.is_empty() { "_".into() } else { brackets.replace('|', "") })
            },
            |word, brackets| format!("{word} {}\t\n", if brackets.is_empty() { "-" } else { brackets }),
        ];
        for layout in layouts {
            let body: String = words.iter().map(|(word, brackets)| layout(word, brackets)).collect();
            let record = &parse_records(&format!("#begin document (d); part 000\n{body}\n#end document")).unwrap()[0];
            assert_eq!(record.source.text, "Her dog bit her");
            assert_eq!(collect_mention_texts(record), [vec!["Her dog"], vec!["Her", "her"]]);
        }
    }

    #[test]
    fn read_records_with_empty_word_column_uses_underscore() {
        let records = parse_records("#begin document\n0\tHi\t_\n1\t\t_\n#end document\n").unwrap();
        assert_eq!(records[0].source.text, "Hi _");
    }

    #[test]
    fn read_records_distinguishes_hashtag_tokens_from_comments() {
        let records = parse_records("#begin document\n# remark\n#metoo (0)\n# -\nit (0)\n#end document\n").unwrap();
        assert_eq!(
            (&*records[0].source.text, collect_mention_texts(&records[0])),
            ("#metoo # it", vec![vec!["#metoo", "it"]])
        );
    }

    #[test]
    fn read_records_appends_part_number_to_document_id() {
        let headers = [" (a/b); part 000", " (a/b); part 012", " (c); ", " d", " "];
        let text = headers.map(|header| format!("# begin document{header}\n0\tHi\t_\n# end document\n")).concat();
        let records = parse_records(&text).unwrap();
        assert!(records.iter().map(|record| &record.source.id).eq(["a/b", "a/b#12", "c", "d", "in-5"]));
        assert_eq!(records[0].source.sentences, None);
    }

    #[test]
    fn read_records_with_invalid_input_reports_line_and_cause() {
        for (text, message) in [
            ("0 Hi -", "in.conll:1: expected `#begin document`"),
            ("#begin document\n0 Hi -", "in.conll:2: the file ends without"),
            ("#begin document\n#begin document", "in.conll:2: expected `#end document`"),
            ("#begin document\n0 Hi NN", "in.conll:2: expected coreference brackets"),
            ("#begin document\n0 Hi (1\n#end document", "in.conll:3: the mention opened on line 2"),
        ] {
            let error = parse_records(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
