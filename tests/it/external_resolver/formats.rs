//! Gold chains in the output format of each external resolver give the same result as `gold`.

use std::ops::Range;

use ablate::analyse::analyse;
use ablate::corpus::{Record, Store, conll, conllu};
use ablate::document::{Chains, Depth, Document};
use serde_json::{Map, Value, json};

use super::resolve_clusters;
use crate::support::{TestDirectory, get_rows};

/// Returns the rows of a summarisation run on `dataset`, with the resolver name removed.
#[track_caller]
pub(super) fn run_summarise(directory: &TestDirectory, dataset: &str, resolver: &str) -> Vec<Value> {
    let arguments =
        ["--task=summarise", "--set=inject=longest,best", "--json", "--dataset", dataset, "--resolver", resolver];
    let mut rows = get_rows(&serde_json::from_str(&directory.run_with_args(&arguments, 0).stdout).unwrap()).to_vec();
    rows.iter_mut().for_each(|row| row["resolver"] = Value::Null);
    rows
}

/// A document and its gold chains.
struct GoldDocument {
    document: Document,
    chains: Chains,
}

impl GoldDocument {
    fn new(record: &Record) -> Self {
        Self { document: analyse(&record.source, Depth::Tokens).unwrap(), chains: record.gold.chains.clone().unwrap() }
    }

    fn map_mentions(&self, convert: impl Fn(Range<usize>) -> Value) -> Vec<Vec<Value>> {
        let tokens = |mention: &ablate::document::Mention| convert(self.document.tokens_in(mention.span));
        self.chains.iter().map(|chain| chain.iter().map(tokens).collect()).collect()
    }

    fn map_tokens<T>(&self, mut convert: impl FnMut(usize, usize) -> T) -> Vec<Vec<T>> {
        let sentences = self.document.sentences.iter();
        sentences
            .map(|sentence| sentence.tokens.clone().zip(1..).map(|(token, id)| convert(token, id)).collect())
            .collect()
    }

    fn get_code_point_offsets(&self, tokens: Range<usize>) -> [usize; 2] {
        let span = self.document.span_of(tokens);
        [span.start, span.end].map(|byte| self.document.text[..byte as usize].chars().count())
    }

    /// Returns the form of `token` with Penn Treebank escapes.
    fn escape_token(&self, token: usize) -> String {
        let escapes =
            [("(", "-LRB-"), (")", "-RRB-"), ("“", "``"), ("”", "''"), ("\"", "''"), ("’", "'"), ("/", "\\/")];
        escapes.iter().fold(self.document.form(token).to_owned(), |form, (mark, escape)| form.replace(mark, escape))
    }

    /// Returns, for each token, the chain index of each mention that contains it, and whether it starts and ends that
    /// mention.
    fn list_token_chains(&self) -> Vec<Vec<(usize, bool, bool)>> {
        let mut token_chains = vec![Vec::new(); self.document.tokens.len()];
        for (index, chain) in self.chains.iter().enumerate() {
            for token_range in chain.iter().map(|mention| self.document.tokens_in(mention.span)) {
                token_range.clone().for_each(|token| {
                    token_chains[token].push((index, token == token_range.start, token + 1 == token_range.end))
                });
            }
        }
        token_chains
    }

    fn serialize(&self, format: &str) -> String {
        let Self { document, chains } = self;
        let forms = self.map_tokens(|token, _| document.form(token)).concat();
        let inclusive = self.map_mentions(|token_range| json!([token_range.start, token_range.end - 1]));
        let value = match format {
            "2012.conll" => return conll::to_string(document, chains).unwrap(),
            "corefud.conllu" => return conllu::to_string(document, chains).unwrap(),
            "stanza.conllu" => return self.to_stanza_conllu(),
            "fastcoref.jsonl" => {
                json!({"text": document.text, "clusters": self.map_mentions(|token_range| json!(self.get_code_point_offsets(token_range)))})
            }
            "fastcoref-words.jsonl" => {
                json!({"text": forms, "clusters": self.map_mentions(|token_range| json!([token_range.start, token_range.end]))})
            }
            "maverick.jsonl" => {
                json!({"tokens": forms, "clusters_token_offsets": inclusive, "clusters_char_offsets": null})
            }
            "e2e.jsonlines" => {
                json!({"doc_key": format!("{}_0", document.id), "clusters": [], "predicted_clusters": inclusive,
                                      "sentences": self.map_tokens(|token, _| self.escape_token(token))})
            }
            "bert.jsonlines" => self.to_subword_json(),
            "spacy.json" => self.to_spacy_json(),
            "corenlp.json" => self.to_corenlp_json(),
            "stanza.json" => self.to_stanza_json(),
            _ => unreachable!(),
        };
        format!("{value}\n")
    }

    fn to_subword_json(&self) -> Value {
        let (mut pieces, mut map) = (vec!["[CLS]".to_owned()], vec![0]);
        for token in 0..self.document.tokens.len() {
            let characters: Vec<char> = self.document.form(token).to_lowercase().chars().collect();
            for (index, piece) in characters.chunks(3).enumerate() {
                pieces.push(format!("{}{}", if index > 0 { "##" } else { "" }, String::from_iter(piece)));
                map.push(token);
            }
        }
        let piece = |token| map.partition_point(|&word| word < token).max(1);
        let clusters = self.map_mentions(|token_range| json!([piece(token_range.start), piece(token_range.end) - 1]));
        json!({"doc_key": "nw", "sentences": [pieces], "subtoken_map": map, "predicted_clusters": clusters})
    }

    fn to_spacy_json(&self) -> Value {
        let groups = self
            .map_mentions(|token_range| json!({"start": self.get_code_point_offsets(token_range.clone())[0], "end": self.get_code_point_offsets(token_range)[1], "label": ""}));
        let mut spans: Map<_, _> =
            groups.iter().zip(1..).map(|(group, n)| (format!("coref_clusters_{n}"), json!(group))).collect();
        spans.insert("coref_head_clusters_1".into(), json!([{"start": 0, "end": 1}, {"start": 2, "end": 3}]));
        json!({"text": self.document.text, "spans": spans})
    }

    fn to_corenlp_json(&self) -> Value {
        let tokens = self.map_tokens(
            |token, id| json!({"index": id, "word": self.escape_token(token), "originalText": self.document.form(token)}),
        );
        let chains = self.map_mentions(|token_range| {
            let sentence = self.document.tokens[token_range.start].sentence as usize;
            let first = self.document.sentences[sentence].tokens.start;
            json!({"sentNum": sentence + 1, "startIndex": token_range.start - first + 1, "endIndex": token_range.end - first + 1})
        });
        let corefs: Map<_, _> = chains.iter().enumerate().map(|(id, chain)| (id.to_string(), json!(chain))).collect();
        json!({"sentences": tokens.iter().map(|tokens| json!({"tokens": tokens})).collect::<Vec<_>>(), "corefs": corefs})
    }

    fn to_stanza_json(&self) -> Value {
        let token_chains = self.list_token_chains();
        json!(self.map_tokens(|token, id| {
            let chains = token_chains[token]
                .iter()
                .map(|(index, start, end)| json!({"index": index, "is_start": start, "is_end": end}));
            json!({"id": id, "text": self.document.form(token), "coref_chains": chains.collect::<Vec<_>>()})
        }))
    }

    fn to_stanza_conllu(&self) -> String {
        let token_chains = self.list_token_chains();
        let sentences = self.map_tokens(|token, id| {
            let mark = |&(index, start, end): &(usize, bool, bool)| {
                format!(
                    "{}-id{index}",
                    [["middle", "end"], ["start-repr", "unit"]][usize::from(start)][usize::from(end)]
                )
            };
            let marks = token_chains[token].iter().map(mark).collect::<Vec<_>>().join(",");
            let misc = if marks.is_empty() { marks } else { format!("|coref_chains={marks}") };
            format!("{id}\t{}\t_\t_\t_\t_\t_\t_\t_\tstart_char=0{misc}\n", self.document.form(token))
        });
        format!("# newdoc\n{}", sentences.iter().map(|lines| lines.concat() + "\n").collect::<String>())
    }
}

const FORMATS: [&str; 11] = [
    "2012.conll",
    "corefud.conllu",
    "stanza.conllu",
    "stanza.json",
    "fastcoref.jsonl",
    "fastcoref-words.jsonl",
    "maverick.jsonl",
    "e2e.jsonlines",
    "bert.jsonlines",
    "spacy.json",
    "corenlp.json",
];

fn assert_formats_match_gold(dataset: &str) {
    let directory = TestDirectory::new();
    let records = Store::from_env().unwrap().load(dataset).unwrap().records;
    let documents: Vec<GoldDocument> = records.iter().map(GoldDocument::new).collect();
    let offsets: Vec<Value> = documents
        .iter()
        .map(|gold| json!(gold.map_mentions(|token_range| json!(gold.get_code_point_offsets(token_range)))))
        .collect();
    let gold = run_summarise(&directory, dataset, "gold");
    assert!(gold.iter().any(|row| row["delta"] != 0.0));
    for format in FORMATS {
        // The documents are reversed, to check that the result is independent of their order.
        directory.write(format, documents.iter().rev().map(|document| document.serialize(format)).collect::<String>());
        assert!(resolve_clusters(&directory, dataset, &format!("file:{format}")) == offsets, "{format}");
        assert_eq!(run_summarise(&directory, dataset, &format!("file:{format}")), gold, "{format}");
    }
    for (document, number) in documents.iter().zip(0..) {
        let format = FORMATS[number % FORMATS.len()];
        directory.write(&format!("folder/{number}-{format}"), document.serialize(format));
    }
    assert_eq!(run_summarise(&directory, dataset, "file:folder"), gold);
}

#[test]
fn every_format_equals_gold_on_the_sample() {
    assert_formats_match_gold("sample");
}

#[test]
#[ignore = "needs the corpora in ABLATE_MIRROR"]
fn every_format_equals_gold_on_gum() {
    assert_formats_match_gold("gum:dev");
}
