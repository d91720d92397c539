//! Writing CoNLL-U.

use std::fmt::{self, Write};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::corpus::brackets::{BracketQueue, OutputBracket};
use crate::corpus::text::sanitize_line;
use crate::document::{Chains, Depth, Document, EntityType, Markup, Mention, Sentence};
use crate::{Context, Result};

/// Serialises `document` and `chains` as CorefUD. Columns beyond the analysis depth contain `_`.
///
/// A document that was read from CoNLL-U keeps its `newdoc` line, `sent_id`s, multiword tokens and empty nodes.
pub fn to_string(document: &Document, chains: &Chains) -> Result<String> {
    to_string_in(&Context::default(), document, chains)
}

/// Like [`to_string`], but sends warnings about mentions that brackets cannot represent to `context`.
pub fn to_string_in(context: &Context, document: &Document, chains: &Chains) -> Result<String> {
    let empty_markup = Markup::default();
    let mut writer = ConlluWriter {
        document,
        markup: document.markup.as_deref().unwrap_or(&empty_markup),
        brackets: BracketQueue::new(context, document, chains)?,
        suffix: xxh3_64_with_seed(document.id.as_bytes(), xxh3_64(document.text.as_bytes())) >> 24,
        types: chains.iter().map(|chain| find_chain_type(document, chain)).collect(),
        out: String::new(),
    };
    writer.write_document().expect("writing to a String cannot fail");
    Ok(writer.out)
}

struct ConlluWriter<'a> {
    document: &'a Document,
    markup: &'a Markup,
    brackets: BracketQueue,
    /// A hash of the document's id and text. It makes entity ids and generated `sent_id`s unique within a file.
    suffix: u64,
    types: Vec<EntityType>,
    out: String,
}

impl ConlluWriter<'_> {
    fn write_document(&mut self) -> fmt::Result {
        let (document, markup) = (self.document, self.markup);
        let id = sanitize_line(&document.id);
        match &markup.newdoc_line {
            Some(line) => writeln!(self.out, "{line}")?,
            None => writeln!(self.out, "# newdoc id = {id}")?,
        }
        // Without trees the heads are unknown. They are omitted because a scorer would treat a guessed head as correct.
        let fields = if document.depth >= Depth::Trees { "eid-etype-head-other" } else { "eid" };
        writeln!(self.out, "# global.Entity = {fields}")?;
        // Udapi reads the text after a slash in a `sent_id` as the name of a zone.
        let id_prefix = id.replace([' ', '/'], "_");
        for (index, sentence) in document.sentences.iter().filter(|sentence| !sentence.tokens.is_empty()).enumerate() {
            let first = sentence.tokens.start;
            if first == 0 || self.get_separator_after(first - 1).matches('\n').count() > 1 {
                self.out.push_str("# newpar\n");
            }
            match markup.sentence_ids.get(&first) {
                Some(sentence_id) => writeln!(self.out, "# sent_id = {sentence_id}")?,
                None => writeln!(self.out, "# sent_id = {id_prefix}-{:010x}-{}", self.suffix, index + 1)?,
            }
            self.write_sentence(sentence)?;
        }
        Ok(())
    }

    fn write_sentence(&mut self, sentence: &Sentence) -> fmt::Result {
        let (document, markup) = (self.document, self.markup);
        // The `text` comment must equal the forms joined by `SpaceAfter`, so it cannot be copied from the document.
        let (text_offset, mut text) = (self.out.len(), String::new());
        let root = sentence.tokens.clone().position(|token| document.head(token).is_none()).unwrap_or(0) + 1;
        self.write_empty_nodes(sentence, 0, root)?;
        let mut first = sentence.tokens.start;
        while first < sentence.tokens.end {
            let multiword = markup.multiword_tokens.get(&first);
            let end = sentence.tokens.end.min(first + multiword.map_or(1, |token| token.word_forms.len()));
            let is_joined = end < document.tokens.len() && self.get_separator_after(end - 1).is_empty();
            let form = multiword.map_or(document.form(first), |token| &token.form);
            text.extend([if form.is_empty() { "_" } else { form }, if is_joined { "" } else { " " }]);
            if multiword.is_some() {
                write!(self.out, "{}-{}\t", first + 1 - sentence.tokens.start, end - sentence.tokens.start)?;
                self.write_cell(form);
                writeln!(self.out, "_\t_\t_\t_\t_\t_\t_\t{}", if is_joined { "SpaceAfter=No" } else { "_" })?;
            }
            for token in first..end {
                self.write_word(
                    token,
                    multiword.map_or(form, |multiword| &multiword.word_forms[token - first]),
                    sentence,
                )?;
                self.write_misc(token, is_joined && multiword.is_none())?;
                self.write_empty_nodes(sentence, token + 1 - sentence.tokens.start, root)?;
            }
            first = end;
        }
        self.out.insert_str(text_offset, &format!("# text = {}\n", text.replace(char::is_control, " ").trim_end()));
        self.out.write_char('\n')
    }

    /// Writes the empty nodes that follow the first `word_count` words of `sentence`, as dependents of word `root`.
    fn write_empty_nodes(&mut self, sentence: &Sentence, word_count: usize, root: usize) -> fmt::Result {
        let markup = self.markup;
        for (id, form) in markup.empty_nodes.get(&(sentence.tokens.start, word_count)).into_iter().flatten() {
            self.write_cell(id);
            self.write_cell(form);
            writeln!(self.out, "_\t_\t_\t_\t_\t_\t{root}:dep\t_")?;
        }
        Ok(())
    }

    fn write_word(&mut self, index: usize, form: &str, sentence: &Sentence) -> fmt::Result {
        let (document, token) = (self.document, &self.document.tokens[index]);
        let number = |token: usize| token + 1 - sentence.tokens.start;
        write!(self.out, "{}\t", number(index))?;
        self.write_cell(form);
        if document.depth >= Depth::Tags {
            self.write_cell(document.lemma(index));
            write!(self.out, "{}\t{}\t_\t", token.pos, token.tag)?;
        } else {
            self.out.push_str("_\t_\t_\t_\t");
        }
        let (head, relation) = (document.head(index).map_or(0, number), token.relation);
        match document.depth {
            // Empty nodes are valid only in an enhanced graph, which must include every word.
            Depth::Trees if self.markup.has_enhanced_graph => {
                write!(self.out, "{head}\t{relation}\t{head}:{relation}\t")
            }
            Depth::Trees => write!(self.out, "{head}\t{relation}\t_\t"),
            _ => self.out.write_str("_\t_\t_\t"),
        }
    }

    fn write_cell(&mut self, text: &str) {
        let text = if text.is_empty() { "_" } else { text };
        self.out.extend(text.chars().map(|character| if character.is_control() { ' ' } else { character }));
        self.out.push('\t');
    }

    fn write_misc(&mut self, token: usize, is_joined: bool) -> fmt::Result {
        let start = self.out.len();
        for bracket in self.brackets.take_for_token(token) {
            if self.out.len() == start {
                self.out.push_str("Entity=");
            }
            write_bracket(&mut self.out, &bracket, self.suffix, self.types[bracket.chain], self.document)?;
        }
        self.out.write_str(match (self.out.len() == start, is_joined) {
            (true, true) => "SpaceAfter=No\n",
            (true, false) => "_\n",
            (false, true) => "|SpaceAfter=No\n",
            (false, false) => "\n",
        })
    }

    fn get_separator_after(&self, token: usize) -> &str {
        let tokens = &self.document.tokens;
        self.document.text.get(tokens[token].span.end as usize..tokens[token + 1].span.start as usize).unwrap_or("")
    }
}

/// Returns the first entity type among the mentions of `chain`. CorefUD allows one type per chain.
fn find_chain_type(document: &Document, chain: &[Mention]) -> EntityType {
    let mut types = chain.iter().filter_map(|mention| Some(document.tokens[document.head_of(mention.span)?].entity));
    types.find(|&entity| entity != EntityType::None).unwrap_or_default()
}

fn write_bracket(
    out: &mut String,
    bracket: &OutputBracket,
    suffix: u64,
    entity: EntityType,
    document: &Document,
) -> fmt::Result {
    write!(out, "{}e{}_{suffix:010x}", if bracket.opens { "(" } else { "" }, bracket.chain + 1)?;
    if bracket.opens && document.depth >= Depth::Trees {
        out.push('-');
        if entity != EntityType::None {
            write!(out, "{entity}")?;
        }
        let head = document.head_of(document.span_of(bracket.mention.clone())).unwrap_or(bracket.mention.start);
        write!(out, "-{}", head + 1 - bracket.mention.start)?;
    }
    out.write_str(if bracket.closes { ")" } else { "" })
}
