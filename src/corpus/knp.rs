//! The KNP format of the Kyoto University corpora. Relations between base phrases become chains and bridges.
//!
//! A relation whose type starts with `=` is identity. On a phrase that *kono*, *sono* or *ano* depends on, ノ, ノ？, 修飾
//! and トイウ to earlier text are bridges, and any of these types to something outside the text is exophora.
//! The loose identities, with `≒`, count only on such a phrase.

use rustc_hash::FxHashMap;

use super::Record;
use crate::document::{Bridge, Chains, Language, Mention, Span};
use crate::{Error, Result};

/// A base phrase: one content word with its affixes and function words.
#[derive(Default)]
struct BasePhrase<'a> {
    /// The index of the first phrase of the bunsetsu. `head` is the index of the dependency head.
    bunsetsu_start: usize,
    head: Option<usize>,
    /// The type of each relation, with the target's sentence id and phrase index unless the target is exophoric.
    relations: Vec<(&'a str, Option<(&'a str, usize)>)>,
    is_demonstrative: bool,
    /// The span of the content word and its affixes.
    content: Option<Span>,
}

/// A character, with the index of the phrase whose content includes it.
type TaggedChar = (char, Option<usize>);

#[derive(Default)]
struct KnpParser<'a> {
    phrases: Vec<BasePhrase<'a>>,
    sentences: Vec<Vec<TaggedChar>>,
    /// The index of the first phrase of each block, by sentence id.
    block_starts: FxHashMap<&'a str, usize>,
    header: &'a str,
    block: Vec<TaggedChar>,
    block_start: usize,
    bunsetsu_start: usize,
}

/// Parses `text` as the document `id`. `origin` identifies the file in error messages.
pub(super) fn parse_record(id: &str, text: &str, origin: impl ToString) -> Result<Record> {
    let mut parser = KnpParser::default();
    for (line, line_number) in text.lines().zip(1..) {
        parser
            .parse_line(line)
            .ok_or_else(|| Error::input(origin.to_string(), line_number, "invalid line in KNP format"))?;
    }
    let mut record = Record::new(id, parser.build_text());
    record.source.language = Language::Japanese;
    record.gold.chains = Some(parser.build_chains());
    Ok(record)
}

fn find_attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

impl<'a> KnpParser<'a> {
    fn parse_line(&mut self, line: &'a str) -> Option<()> {
        let fields: Vec<&str> = line.splitn(6, ' ').collect();
        let head = fields.get(1).and_then(|field| field.strip_suffix(['D', 'P', 'A', 'I'])?.parse::<isize>().ok());
        match (&fields[..], head) {
            (["#", name, ..], _) if let Some(name) = name.strip_prefix("S-ID:") => {
                (self.header, self.block_start) = (line, self.phrases.len());
                self.block_starts.insert(name, self.block_start);
            }
            (["*", ..], Some(_)) => self.bunsetsu_start = self.phrases.len(),
            (["+", ..], Some(head)) => {
                let relation = |tag: &'a str| {
                    let target =
                        find_attribute(tag, "sid").zip(find_attribute(tag, "id").and_then(|id| id.parse().ok()));
                    Some((find_attribute(tag, "type")?, target))
                };
                let relations = line.split("<rel").skip(1).filter_map(relation).collect();
                let head = usize::try_from(head).ok().map(|head| self.block_start + head);
                self.phrases.push(BasePhrase {
                    bunsetsu_start: self.bunsetsu_start,
                    head,
                    relations,
                    ..BasePhrase::default()
                });
            }
            (["EOS"], _) => self.end_block(),
            ([""], _) => {}
            (&[form, _, lemma, class, _, rest], _) => {
                let follows_content = self.block.last().is_some_and(|last| last.1 == self.phrases.len().checked_sub(1));
                let is_content = match class {
                    "接尾辞" => rest.starts_with("名詞性") || rest.starts_with("形容詞性名詞"),
                    "助詞" | "助動詞" | "判定詞" | "特殊" => false,
                    // The light verb after a verbal noun.
                    "動詞" => !(follows_content && matches!(lemma, "する" | "できる" | "出来る" | "いたす" | "致す")),
                    _ => true,
                };
                self.phrases.last_mut()?.is_demonstrative |=
                    class == "指示詞" && matches!(form, "この" | "その" | "あの");
                let phrase = is_content.then_some(self.phrases.len() - 1);
                self.block.extend(form.chars().map(|character| (character, phrase)));
            }
            _ => return None,
        }
        Some(())
    }

    /// Ends the current block. KNP stores parenthesised text as a separate block after its sentence, so such a block is
    /// reinserted at its original position.
    fn end_block(&mut self) {
        let find_header_field = |key: &str| self.header.split(' ').find_map(|field| field.strip_prefix(key));
        let bracket = |key| find_header_field(key).unwrap_or_default().chars().map(|character| (character, None));
        let block = std::mem::take(&mut self.block);
        match (
            find_header_field("括弧位置:").and_then(|position| position.parse::<usize>().ok()),
            self.sentences.last_mut(),
        ) {
            (Some(position), Some(sentence)) => {
                let position = position.min(sentence.len());
                sentence.splice(position..position, bracket("括弧始:").chain(block).chain(bracket("括弧終:")));
            }
            _ => self.sentences.push(block),
        }
    }

    /// Builds the document text, and sets the `content` span of each phrase.
    fn build_text(&mut self) -> String {
        let mut text = String::new();
        for sentence in &self.sentences {
            if !text.is_empty() && !text.ends_with(['。', '！', '？']) {
                text.push('\n');
            }
            for &(character, phrase) in sentence {
                let span = Span::new(text.len(), text.len() + character.len_utf8());
                text.push(character);
                if let Some(phrase) = phrase {
                    self.phrases[phrase].content.get_or_insert(span).end = span.end;
                }
            }
        }
        text
    }

    fn build_chains(&self) -> Chains {
        let content = |phrase_index: usize| self.phrases.get(phrase_index)?.content;
        // A mention starts at the start of its compound, or at its demonstrative.
        let get_mention_span = |first: usize, phrase_index: usize| {
            content(phrase_index).map(|span| Span {
                start: content(first).map_or(span.start, |item| item.start.min(span.start)),
                ..span
            })
        };
        let mut spans: Vec<_> = self
            .phrases
            .iter()
            .enumerate()
            .map(|(phrase_index, item)| get_mention_span(item.bunsetsu_start, phrase_index))
            .collect();
        let mut is_anaphor = vec![false; spans.len()];
        for (phrase_index, phrase) in self.phrases.iter().enumerate().filter(|(_, phrase)| phrase.is_demonstrative) {
            if let Some(head) = phrase.head.filter(|&head| head < spans.len()) {
                (spans[head], is_anaphor[head]) = (get_mention_span(phrase_index, head), true);
            }
        }
        let (mut links, mut bridges, mut exophora) = (Vec::new(), Vec::new(), Vec::new());
        for (phrase_index, phrase) in self.phrases.iter().enumerate() {
            let Some(anaphor) = spans[phrase_index] else { continue };
            for &(kind, target) in &phrase.relations {
                let is_identity = kind.starts_with('=') && (is_anaphor[phrase_index] || !kind.contains('≒'));
                let is_bridge = is_anaphor[phrase_index] && matches!(kind, "ノ" | "ノ？" | "修飾" | "トイウ");
                let Some((sentence, number)) = target else {
                    exophora.extend((is_anaphor[phrase_index] && (is_identity || is_bridge)).then_some(anaphor));
                    continue;
                };
                let target_index = self.block_starts.get(sentence).and_then(|start| start.checked_add(number));
                match target_index.and_then(|target_index| Some((target_index, (*spans.get(target_index)?)?))) {
                    Some((target_index, _)) if is_identity => links.push((phrase_index, target_index)),
                    Some((_, antecedent)) if is_bridge && antecedent.end <= anaphor.start => {
                        bridges.push(Bridge { anaphor, antecedent });
                    }
                    _ => {}
                }
            }
        }
        let mentions: Vec<Mention> = spans.iter().map(|span| span.unwrap_or_default().into()).collect();
        Chains::from_links(&mentions, links).with_references(bridges, exophora)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(crate) const FILE: &str = "# S-ID:a-1 括弧削除\n* 1D\n+ 1D\n新 しん 新 接頭辞 13 名詞接頭辞\n+ 2D\n車 くるま 車 名詞 6 普通名詞\n\
        が が が 助詞 9 格助詞\n* -1D\n+ -1D\n出た でた 出る 動詞 2 *\n。 。 。 特殊 1 句点\nEOS\n\
        # S-ID:a-2 括弧始:（ 括弧終:） 括弧位置:2\n* -1D\n+ -1D\n赤 あか 赤 名詞 6 普通名詞\nEOS\n\
        # S-ID:a-3\n* 1D\n+ 1D\nその その その 指示詞 7 連体詞形態指示詞\n\
        * -1D\n+ -1D <rel type=\"KIND\" target=\"車\" sid=\"a-1\" id=\"1\"/>\n色 いろ 色 名詞 6 普通名詞\nだ だ だ 判定詞 4 *\nEOS\n";

    #[test]
    fn parse_record_restores_parentheses_and_separates_chains_from_bridges() {
        let read = |kind| parse_record("a", &FILE.replace("KIND", kind), "a.knp").unwrap();
        let (direct, indirect) = (read("="), read("ノ"));
        assert_eq!(direct.source.text, "新車（赤）が出た。その色だ");
        assert_eq!(crate::corpus::collect_mention_texts(&direct), [["新車", "その色"]]);
        let chains = indirect.gold.chains.unwrap();
        assert!(chains.is_empty());
        assert_eq!(chains.bridges(), [Bridge { anaphor: Span::new(27, 36), antecedent: Span::new(0, 6) }]);
    }

    #[test]
    fn parse_record_with_invalid_line_reports_line_number() {
        assert!(parse_record("a", "# S-ID:a\n車", "a.knp").unwrap_err().to_string().starts_with("a.knp:2:"));
    }
}
