//! ECB+, restricted to within-document coreference.

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{CorpusFile, CorpusFiles};
use crate::Result;
use crate::corpus::text::append_with_span;
use crate::corpus::xml::XmlElement;
use crate::corpus::{DataTable, Record};
use crate::document::{Chains, Span};

/// The standard split, introduced by Cybulska and Vossen.
const DEV_TOPICS: [u32; 8] = [2, 5, 12, 18, 21, 23, 34, 35];
const FIRST_TEST_TOPIC: u32 = 36;

/// Reads the validated sentences, one per line, with their event chains. The genre is the topic.
pub(super) fn read_ecb_plus(files: &CorpusFiles) -> Result<Vec<Record>> {
    let columns = ["Topic", "File", "Sentence Number"];
    let listing =
        DataTable::read(&files.directory.join("ECB+_LREC2014/ECBplus_coreference_sentences.csv"), &[&columns])?;
    let [topic, name, sentence] = listing.require_columns(columns)?;
    let mut checked = FxHashMap::<String, FxHashSet<&str>>::default();
    for row in listing.rows() {
        checked
            .entry(format!("{}_{}", row.get_cell(topic), row.get_cell(name)))
            .or_default()
            .insert(row.get_cell(sentence));
    }
    let split = |file: &CorpusFile| {
        let split = match file.get_path_component(2).parse().ok()? {
            FIRST_TEST_TOPIC.. => "test",
            topic if DEV_TOPICS.contains(&topic) => "dev",
            _ => "train",
        };
        Some(split.to_owned())
    };
    files.read_records("ECB+_LREC2014/ECB+/*/*.xml", split, |file| {
        checked
            .get(file.get_stem())
            .map(|sentences| file.read_xml(|root| parse_document(root, file, sentences)))
            .transpose()
    })
}

fn parse_document(root: XmlElement, file: &CorpusFile, checked: &FxHashSet<&str>) -> Result<Record> {
    let (mut text, mut sentences, mut tokens) = (String::new(), Vec::<Span>::new(), Vec::new());
    let (mut spans, mut last_sentence) = (FxHashMap::default(), None);
    for token in root.find_children("token").filter(|token| !token.get_text().is_empty()) {
        let Some(sentence) = token.get_attribute("sentence").filter(|number| checked.contains(number)) else {
            continue;
        };
        let is_same_sentence = last_sentence.replace(sentence) == Some(sentence);
        text.extend((!tokens.is_empty()).then_some(if is_same_sentence { ' ' } else { '\n' }));
        let span = append_with_span(&mut text, &token.get_text());
        match sentences.last_mut() {
            Some(open) if is_same_sentence => open.end = span.end,
            _ => sentences.push(span),
        }
        tokens.push(span);
        spans.insert(token.get_attribute("t_id"), span);
    }

    let markables = root.find_children("Markables").flat_map(XmlElement::iter_children);
    let mention = |markable: XmlElement| {
        let anchors =
            markable.find_children("token_anchor").filter_map(|anchor| spans.get(&anchor.get_attribute("t_id")));
        anchors
            .copied()
            .reduce(|first, second| Span { start: first.start.min(second.start), end: first.end.max(second.end) })
    };
    let events = markables.filter(|markable| markable.name().contains("ACTION"));
    let mut events: FxHashMap<_, _> =
        events.filter_map(|event| Some((event.get_attribute("m_id"), mention(event)?))).collect();
    let mut chains: Vec<Vec<Span>> = Vec::new();
    for relation in root.find_children("Relations").flat_map(XmlElement::iter_children) {
        chains.push(
            relation
                .find_children("source")
                .filter_map(|source| events.remove(&source.get_attribute("m_id")))
                .collect(),
        );
    }
    chains.retain(|chain| chain.len() > 1);

    let mut record = Record {
        genre: Some(format!("topic-{:0>2}", file.get_path_component(2))),
        ..Record::new(file.get_stem(), text)
    };
    (record.source.sentences, record.source.tokens) = (Some(sentences), Some(tokens));
    record.gold.chains = Some(Chains::new(chains));
    Ok(record)
}
