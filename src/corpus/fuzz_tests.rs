//! Fuzz tests: on mutated input, every reader returns an error or spans within the document text.

use std::path::Path;

use super::external::{self, PredictionContent};
use super::{Format, Record, jsonl, knp};
use crate::document::{Chains, Span};
use crate::fuzz;

const CONLL: &str = "#begin document (a); part 001\nd 0 0 Her X (1|(0)\nd 0 1 café X 1)\n\nd 0 0 it X (1)\n#end document\n\
                     #begin document\n0\tHi\t(2[1/2])\n1\t\t_\n#\t(3)\nx\t(2[2/2])\n#end document\n";

const CONLLU: &str = "# newdoc id = a\n# global.Entity = eid-etype\n0.1\t_\t_\t_\t_\t_\t_\t_\t_\tEntity=(e3)\n\
                      1-2\tdù\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n1\tde\tde\tADP\tIN\t_\t3\tcase\t_\tEntity=(e1[1/2]-place\n\
                      2\tle\tle\tDET\tDT\t_\t3\tdet\t_\tEntity=(e2-person)e1[1/2])\n\
                      3\t語\t語\tNOUN\tNN\t_\t0\troot\t_\tEntity=(e1[2/2]-place)\n\n# newpar\n\
                      1\tIt\tit\tPRON\tPRP\t_\t0\troot\t_\tEntity=(e2-person)\n\n# newdoc\n1\tB\t_\t_\t_\t_\t_\t_\t_\t_\n";

fn check_spans(text: &str, spans: impl IntoIterator<Item = Span>) {
    spans.into_iter().for_each(|span| assert!(text.get(span.range()).is_some(), "{span:?} in {text:?}"));
}

fn check_chains(text: &str, chains: &Option<Chains>) {
    check_spans(text, chains.iter().flat_map(Chains::iter).flatten().map(|mention| mention.span));
}

fn check_record(record: &Record) {
    let Record { source, gold, .. } = record;
    check_chains(&source.text, &gold.chains);
    for spans in source.sentences.iter().chain(&source.tokens).chain([&record.passages]) {
        check_spans(&source.text, spans.iter().copied());
        assert!(spans.array_windows().all(|[previous, next]| previous.end <= next.start), "{spans:?}");
    }
    assert!(gold.syntax.iter().all(|word| (word.head as usize) < gold.syntax.len()));
    // Serialisation slices the text with all remaining spans, and panics if one is invalid.
    jsonl::record_to_string(record);
}

fn fuzz_format(format: Format, seeds: &[&str]) {
    fuzz::run_fuzzer(seeds, |bytes| {
        format
            .stream_entries(bytes, "in", &Default::default())?
            .try_for_each(|entry| entry.map(|entry| check_record(&entry.record)))
    });
}

#[test]
fn jsonl_reader_on_mutated_input_returns_error_or_valid_spans() {
    let seeds = [
        r#"{"id": 1, "sentences": ["Zoë ran.", "She won."], "clusters": [[[0, 3], [9, 12]]], "extract": {"15": [[0], [1]]}, "bridges": [[[9, 12], [0, 3]]], "exophora": [[4, 7]]}"#,
        r#"{"text": "A 語. B c.", "tokens": ["A", "語"], "passages": ["A 語.", "B c."], "queries": [{"text": "q", "relevant": [1]}], "terms": "a; b"}"#,
        "[\n{\"text\": \"é b\", \"pairs\": [{\"text\": \"b\", \"hypothesis\": \"h\", \"label\": true}]},\n{\"text\": \"c\"}\n]",
        "{\"text\": \"é b c\", \"pronoun\": [0, 1], \"candidates\": [[2, 3], [4, 5]], \"corefers\": [true, false]}\n\n{\"premise\": \"d\"}",
    ];
    fuzz_format(Format::Jsonl, &seeds);
}

#[test]
fn table_reader_on_mutated_input_returns_error_or_valid_spans() {
    let seeds = [
        "Title\r\nid,text,labels\r\n1.0,\"é, \"\"b\"\"\nc\",x;y\r\n\r\n2.0,d,\r\n",
        "sentences\textract\n[\"a\", \"b\"]\t[1]\n",
        "sentences;extract;labels\n['a' 'b'];c(FALSE, TRUE);list(a = 1:2)\n('\\xe9',);{15: array([0])};NA\n",
        "| premise | hypothesis | label |\n|---|:-:|---|\n| a | b | yes |\n",
    ];
    fuzz_format(Format::Table, &seeds);
}

#[test]
fn conll_reader_on_mutated_input_returns_error_or_valid_spans() {
    fuzz_format(Format::Conll, &[CONLL]);
}

#[test]
fn conllu_reader_on_mutated_input_returns_error_or_valid_spans() {
    fuzz_format(Format::Conllu, &[CONLLU]);
}

#[test]
fn xml_reader_on_mutated_input_returns_error_or_valid_spans() {
    let seed = "<?xml version='1.0'?>\n<!DOCTYPE c>\n<c>\n<pair id='1' value=\"TRUE\"><t>é &amp; &#233;</t>\n\
                <h><![CDATA[b]]></h><x/></pair><!-- c -->\n</c>\n";
    fuzz_format(Format::Xml, &[seed]);
}

#[test]
fn knp_reader_on_mutated_input_returns_error_or_valid_spans() {
    let seeds = ["=", "ノ"].map(|kind| knp::tests::FILE.replace("KIND", kind));
    fuzz::run_fuzzer(&seeds, |bytes| {
        knp::parse_record("a", &String::from_utf8_lossy(bytes), "in").map(|record| check_record(&record))
    });
}

#[test]
fn prediction_parser_on_mutated_input_returns_error_or_valid_spans() {
    let seeds = [
        CONLL,
        "1\tA\t_\t_\t_\t_\t0\t_\t_\tcoref_chains=start-repr-id0,unit-id1|x\n2\tb\t_\t_\t_\t_\t1\t_\t_\tcoref_chains=end-id0\n",
        "{\"id\": 1, \"text\": \"é b\", \"clusters\": [[[0, 1], null, [2, 3]]]}\n[{\"text\": [\"a\", \"b\"], \"clusters\": [[[0, 1], [1, 2]]]}]",
        r#"{"tokens": ["é", "b"], "clusters_token_offsets": [[[0, 0], [1, 1]]]}"#,
        r###"{"sentences": [["[CLS]", "Ġa", "##b", "c"]], "subtoken_map": [0, 1, 1, 2], "predicted_clusters": [[[1, 2], [3, 3]]]}"###,
        r#"{"text": "é b", "spans": {"coref_clusters_1": [{"start": 0, "end": 1}, {"start": 2, "end": 3}]}}"#,
        r#"{"sentences": [{"tokens": [{"word": "a"}, {"originalText": "é"}]}], "corefs": {"1": [{"sentNum": 1, "startIndex": 1, "endIndex": 3}]}}"#,
        r#"[[{"id": [1, 2], "text": "dù"}, {"id": 1, "text": "de", "coref_chains": [{"index": 0, "is_start": true}]}, {"id": 2, "text": "le", "coref_chains": [{"index": 0, "is_end": true}]}]]"#,
    ];
    fuzz::run_fuzzer(&seeds, |bytes| {
        for prediction in external::parse_predictions(&String::from_utf8_lossy(bytes), Path::new("in"))? {
            if let PredictionContent::Text(text, chains) = &prediction.content {
                check_chains(text, chains);
            }
        }
        Ok(())
    });
}
