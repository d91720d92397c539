//! Reading CoNLL-U.

use std::cmp::Reverse;
use std::io::Read;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use crate::Result;
use crate::context::ReadOptions;
use crate::corpus::brackets::{BracketFields, BracketParser};
use crate::corpus::entry::RecordEntry;
use crate::corpus::text::{
    DocumentIdGenerator, LineReader, append_with_span, check_text_length, iterate_until_error, open_file,
};
use crate::corpus::{GoldWord, Record};
use crate::document::{EntityType, Markup, MultiwordToken, Pos, Relation, Span};

/// Reads the documents of the file at `path`.
///
/// The text is rebuilt from the forms and `SpaceAfter`, with a space between sentences and a blank
/// line at `# newpar`.
pub fn read(path: &Path) -> Result<Vec<Record>> {
    read_records(open_file(path)?, &path.display().to_string()).collect()
}

/// Returns an iterator over the documents in `reader`. `origin` identifies the input in error messages.
pub fn read_records<R: Read>(reader: R, origin: &str) -> impl Iterator<Item = Result<Record>> + use<R> {
    read_entries(reader, origin, &ReadOptions::default()).map(|entry| Ok(entry?.record))
}

pub(in crate::corpus) fn read_entries<R: Read>(
    reader: R,
    origin: &str,
    options: &ReadOptions,
) -> impl Iterator<Item = Result<RecordEntry>> + use<R> {
    let mut lines = LineReader::new(reader, origin, options);
    let mut parser = ConlluParser { id_generator: DocumentIdGenerator::from_origin(origin), ..ConlluParser::default() };
    iterate_until_error(move || {
        while lines.advance()? {
            if let Some(entry) = parser
                .parse_line(lines.get_trimmed_line(), lines.line_number())
                .map_err(|message| lines.make_error(message))?
            {
                return Ok(Some(entry));
            }
        }
        parser.end_document().map_err(|message| lines.make_error(message))
    })
}

#[derive(Default)]
struct ConlluParser {
    id_generator: DocumentIdGenerator,
    /// Whether the file has declared coreference.
    has_chains: bool,
    /// The index of the entity type among the fields of an opening bracket.
    type_field: Option<usize>,
    /// The index of the `head` field among the fields of an opening bracket.
    head_field: Option<usize>,
    /// The `sent_id` of the next sentence, which may precede its `# newdoc`.
    sentence_id: Option<String>,
    builder: ConlluDocumentBuilder,
}

/// The document being read.
#[derive(Default)]
struct ConlluDocumentBuilder {
    record: Record,
    /// The line number of the `# newdoc` comment, if present.
    newdoc_line: Option<usize>,
    tokens: Vec<Span>,
    sentences: Vec<Span>,
    brackets: BracketParser,
    /// The index of the first token of the current sentence.
    sentence_start: usize,
    /// The separator to insert before the next token.
    separator: &'static str,
    multiword: Option<PendingMultiword>,
    is_unparsed: bool,
    markup: Markup,
}

/// A token such as "don't" whose words are still being read.
struct PendingMultiword {
    form: String,
    first_token: usize,
    last_id: usize,
    separator: &'static str,
}

impl ConlluParser {
    fn parse_line(&mut self, line: &str, line_number: usize) -> Result<Option<RecordEntry>, String> {
        if line.is_empty() {
            self.builder.end_sentence()?;
        } else if let Some(comment) = line.strip_prefix('#') {
            return self.parse_comment(comment, line_number);
        } else {
            self.parse_node(line, line_number)?;
        }
        Ok(None)
    }

    fn parse_comment(&mut self, comment: &str, line_number: usize) -> Result<Option<RecordEntry>, String> {
        let (key, value) = comment.split_once('=').unwrap_or((comment, ""));
        let value = value.trim();
        match key.trim() {
            "newdoc" | "newdoc id" | "newdoc_id" => {
                let completed = self.end_document()?;
                self.builder.newdoc_line = Some(line_number);
                self.builder.record.source.id = value.to_owned();
                self.builder.markup.newdoc_line = Some(format!("#{comment}"));
                return Ok(completed);
            }
            "sent_id" if !value.is_empty() => self.sentence_id = Some(value.to_owned()),
            "newpar" | "newpar id" | "newpar_id" if !self.builder.tokens.is_empty() => self.builder.separator = "\n\n",
            "global.Entity" => {
                self.has_chains = true;
                self.type_field = value.split('-').position(|field| field == "etype");
                self.head_field = value.split('-').position(|field| field == "head");
            }
            "meta::genre" => self.builder.record.genre = Some(value.to_owned()),
            // GUM names the writer of each summary, and some writers are language models.
            key if key.starts_with("meta::summary") => {
                if let Some((_, summary)) = value.strip_prefix("(human").and_then(|rest| rest.split_once(')')) {
                    self.builder.record.gold.summaries.push(summary.trim().to_owned());
                }
            }
            _ => {}
        }
        Ok(None)
    }

    fn parse_node(&mut self, line: &str, line_number: usize) -> Result<(), String> {
        let mut cells = split_fields(line, b'\t');
        let columns: [Option<&str>; 10] = std::array::from_fn(|_| cells.next());
        if columns[9].is_none() || cells.next().is_some() {
            let count = line.split('\t').count();
            return Err(format!("expected 10 tab-separated CoNLL-U columns, found {count}"));
        }
        let columns = columns.map(Option::unwrap_or_default);
        let [id, form, .., enhanced_heads, misc] = columns;
        let attribute = |name| split_fields(misc, b'|').find_map(|pair| pair.strip_prefix(name));
        let separator = if attribute("SpaceAfter=") == Some("No") { "" } else { " " };
        let start = self.builder.tokens.len();
        let markup = &mut self.builder.markup;
        markup.sentence_ids.extend(self.sentence_id.take().map(|id| (self.builder.sentence_start, id)));
        markup.has_enhanced_graph |= enhanced_heads != "_";
        if let Some((_, last)) = id.split_once('-') {
            let last_id = last.parse().map_err(|_| format!("the ID `{id}` is not a valid multiword token range"))?;
            self.builder.multiword =
                Some(PendingMultiword { form: form.to_owned(), first_token: start, last_id, separator });
            return Ok(());
        }
        if id.contains('.') {
            let position = (self.builder.sentence_start, start - self.builder.sentence_start);
            markup.empty_nodes.entry(position).or_default().push((id.to_owned(), form.to_owned()));
        } else {
            self.builder.add_word(columns, separator)?;
        }
        let entity_value = attribute("Entity=");
        self.has_chains |= entity_value.is_some();
        let (type_field, head_field) = (self.type_field, self.head_field);
        self.builder.brackets.parse_row(
            entity_value.unwrap_or_default(),
            start..self.builder.tokens.len(),
            line_number,
            |fields| {
                let get_field = |index: usize| fields.split('-').nth(index).unwrap_or_default();
                let entity = type_field.and_then(|index| get_field(index).parse().ok()).unwrap_or_default();
                let head_index = head_field.map(|index| parse_head_index(get_field(index))).transpose()?;
                Ok(BracketFields { label: get_field(0), entity, head_index })
            },
        )
    }

    fn end_document(&mut self) -> Result<Option<RecordEntry>, String> {
        self.builder.end_sentence()?;
        if self.builder.newdoc_line.is_none() && self.builder.tokens.is_empty() {
            return Ok(None);
        }
        let ConlluDocumentBuilder {
            mut record, newdoc_line, tokens, sentences, mut brackets, is_unparsed, markup, ..
        } = mem::take(&mut self.builder);
        self.id_generator.assign_id(&mut record.source.id);
        record.gold.chains = self.has_chains.then(|| brackets.build_chains(&tokens)).transpose()?;
        if is_unparsed {
            record.gold.syntax.clear();
        } else {
            mark_entity_types(&mut record.gold.syntax, &mut brackets);
        }
        record.source.tokens = Some(tokens);
        record.source.sentences = Some(sentences);
        record.source.markup = Some(Arc::new(markup));
        Ok(Some(RecordEntry {
            line: newdoc_line.unwrap_or(1),
            record,
            diagnostics: brackets.losses,
            has_untyped_labels: false,
            original_keys: Default::default(),
        }))
    }
}

impl ConlluDocumentBuilder {
    fn add_word(&mut self, columns: [&str; 10], separator: &'static str) -> Result<(), String> {
        let [id, form, lemma, pos, tag, features, head, relation, ..] = columns;
        let index = self.tokens.len();
        let expected = index - self.sentence_start + 1;
        if id.parse() != Ok(expected) {
            return Err(format!("expected word {expected} of the sentence, found `{id}`"));
        }
        if form.is_empty() {
            return Err("the FORM column is empty".to_owned());
        }
        self.is_unparsed |= head == "_";
        let head = match head {
            "_" | "0" => index as u32,
            _ => (head.parse::<u32>().ok())
                .and_then(|head| head.checked_sub(1)?.checked_add(self.sentence_start as u32))
                .ok_or_else(|| format!("the head `{head}` is not a valid word ID"))?,
        };
        let universal = |_| relation.split(':').next().unwrap_or_default().parse::<Relation>();
        self.record.gold.syntax.push(GoldWord {
            lemma: lemma.to_owned(),
            pos: pos.parse().unwrap_or_default(),
            tag: tag.parse().unwrap_or_default(),
            features: if features == "_" { "" } else { features }.to_owned(),
            head,
            relation: relation.parse().or_else(universal).unwrap_or_default(),
            entity: None,
        });
        let text = &mut self.record.source.text;
        text.push_str(self.separator);
        self.tokens.push(append_with_span(text, form));
        self.separator = if self.multiword.is_some() { "" } else { separator };
        if let Some(multiword) = self.multiword.take_if(|multiword| multiword.last_id == expected) {
            let word_forms =
                self.tokens[multiword.first_token..].iter().map(|word| text[word.range()].to_owned()).collect();
            apply_surface_form(text, &mut self.tokens[multiword.first_token..], &multiword.form);
            self.separator = multiword.separator;
            self.markup
                .multiword_tokens
                .insert(multiword.first_token, MultiwordToken { form: multiword.form, word_forms });
        }
        check_text_length(text.len())
    }

    fn end_sentence(&mut self) -> Result<(), String> {
        if self.multiword.is_some() {
            return Err("the sentence ends inside a multiword token".to_owned());
        }
        let (Some(first), Some(last)) = (self.tokens.get(self.sentence_start), self.tokens.last()) else {
            return Ok(());
        };
        check_tree(&self.record.gold.syntax[self.sentence_start..], self.sentence_start)?;
        self.sentences.push(Span { start: first.start, end: last.end });
        self.sentence_start = self.tokens.len();
        self.separator = " ";
        Ok(())
    }
}

/// Returns the zero-based index that a `head` field states. An empty field means the first word, as it does in Udapi.
fn parse_head_index(field: &str) -> Result<usize, String> {
    let number = if field.is_empty() { Some(1) } else { field.parse::<usize>().ok() };
    let index = number.and_then(|number| number.checked_sub(1));
    index.ok_or_else(|| format!("the `head` field of a mention must be a positive integer, not `{field}`"))
}

/// Splits `text` at the ASCII `delimiter`. It is several times faster than `str::split` on short fields.
fn split_fields(text: &str, delimiter: u8) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(delimiter, text.as_bytes())
        .chain([text.len()])
        .map(move |end| &text[mem::replace(&mut start, end + 1)..end])
}

/// Replaces `words`, which end `text`, with the multiword token's surface `form`, and distributes its characters over
/// their spans. Does nothing if `form` has fewer characters than there are words.
fn apply_surface_form(text: &mut String, words: &mut [Span], form: &str) {
    let start = words[0].start as usize;
    let mut remaining_chars = form.chars().count();
    if text[start..] == *form || remaining_chars < words.len() {
        return;
    }
    let lengths: Vec<usize> = words.iter().map(|word| text[word.range()].chars().count()).collect();
    text.truncate(start);
    let mut characters = form.chars();
    for (index, (word, length)) in words.iter_mut().zip(&lengths).enumerate() {
        let remaining_words = lengths.len() - index - 1;
        let char_count =
            if remaining_words == 0 { remaining_chars } else { (remaining_chars - remaining_words).min(*length) };
        remaining_chars -= char_count;
        let start = text.len();
        text.extend(characters.by_ref().take(char_count));
        *word = Span::new(start, text.len());
    }
}

/// Checks that every one of `words`, a sentence that starts at token index `first`, has a path to a root.
fn check_tree(words: &[GoldWord], first: usize) -> Result<(), String> {
    let mut reached_from = vec![usize::MAX; words.len()];
    for start in 0..words.len() {
        let mut word = start;
        while reached_from[word] == usize::MAX {
            reached_from[word] = start;
            let head = words[word].head as usize - first;
            if head >= words.len() {
                return Err(format!("word {} of the preceding sentence has an out-of-range head", word + 1));
            }
            if head != word && reached_from[head] == start {
                return Err(format!("word {} of the preceding sentence is in a dependency cycle", word + 1));
            }
            word = head;
        }
    }
    Ok(())
}

/// Sets the entity type of each of `words` from the shortest mention that it heads, if the document has entity types.
fn mark_entity_types(words: &mut [GoldWord], brackets: &mut BracketParser) {
    if brackets.mentions.iter().all(|mention| mention.entity == EntityType::None) {
        return;
    }
    words.iter_mut().for_each(|word| word.entity = Some(EntityType::None));
    brackets.mentions.sort_by_key(|mention| Reverse(mention.tokens.len()));
    for mention in &brackets.mentions {
        let is_subtree_root = |&word: &usize| {
            let head = words[word].head as usize;
            head == word || !mention.tokens.contains(&head)
        };
        // A non-constituent mention has several subtree roots. A function word is the least likely head.
        let rank = |&word: &usize| match words[word].pos {
            Pos::Noun | Pos::Propn | Pos::Pron => 0,
            Pos::Punct | Pos::Det | Pos::Adp | Pos::Cconj | Pos::Part => 2,
            _ => 1,
        };
        if let Some(head) = mention.tokens.clone().filter(is_subtree_root).min_by_key(rank) {
            words[head].entity = Some(mention.entity);
        }
    }
}
