use serde_json::json;

use super::*;
use crate::corpus::{Extract, Query, collect_mention_texts, published};

fn parse_record(line: &str) -> Result<Record> {
    read_records(line.as_bytes(), "in").next().unwrap()
}

#[test]
fn read_records_interprets_offsets_as_code_points_of_joined_sentences() {
    let record =
        parse_record(r#"{"sentences": ["🙂 Zoë left.", "She ran."], "clusters": [[[2, 5], [12, 15]]]}"#).unwrap();
    assert_eq!(collect_mention_texts(&record), [["Zoë", "She"]]);
    assert_eq!(record.source.id, "1");
}

#[test]
fn read_records_parses_gold_keys_of_every_task() {
    let record = parse_record(
        r#"{"ID": 7, "Split": "Validation", "passages": ["A b.", "C d."], "sentences": null, "summary": "S",
        "terms": ["b"], "label": 3, "other": {}, "queries": [{"text": "c?", "relevant": [1, 0]}],
        "pairs": [{"text": "C d.", "hypothesis": "H", "label": "not_entailment"}]}"#
            .replace('\n', "")
            .as_str(),
    )
    .unwrap();
    assert_eq!((&*record.source.id, record.split.as_deref()), ("7", Some("dev")));
    assert_eq!(record.slice_spans(&record.passages), ["A b.", "C d."]);
    let gold = &record.gold;
    assert_eq!([&gold.summaries, &gold.terms, &gold.labels], [&["S"], &["b"], &["3"]]);
    assert_eq!(gold.queries, [Query { text: "c?".to_owned(), relevant: vec![0, 1] }]);
    assert_eq!((record.slice_spans(&[gold.pairs[0].premise]), gold.pairs[0].entails), (vec!["C d."], false));
}

#[test]
fn read_extracts_accepts_flat_nested_and_per_rate_lists() {
    let read = |value: &str| {
        parse_record(&format!(r#"{{"sentences": ["A.", "B."], "extract": {value}}}"#)).unwrap().gold.extracts
    };
    let extract = |rate, sentences: &[usize]| Extract { rate, sentences: sentences.to_vec() };
    assert_eq!(read("[1, 0]"), [extract(None, &[0, 1])]);
    assert_eq!(read("[[1], [0]]"), [extract(None, &[1]), extract(None, &[0])]);
    assert_eq!(read(r#"{"15": [1], "30%": [0, 1]}"#), [extract(Some(15), &[1]), extract(Some(30), &[0, 1])]);
}

#[test]
fn extract_and_relevant_as_mask_or_string_select_the_same_units() {
    for value in [
        "[0, 0, 1, 1]",
        "[false, false, true, true]",
        "[0.0, 0.0, 1.0, 1.0]",
        "[3, 2]",
        r#""[False False  True  True]""#,
        r#""c(2, 3)""#,
        r#""2:3""#,
        r#""2; 3""#,
        r#""(2, 3)""#,
    ] {
        let line = format!(
            r#"{{"sentences": "['A.', 'B.', 'C.', 'D.']", "extract": {value}, "queries": [{{"text": "q", "relevant": {value}}}]}}"#
        );
        let gold = parse_record(&line).unwrap().gold;
        assert_eq!([&gold.extracts[0].sentences, &gold.queries[0].relevant], [&[2, 3]; 2], "{value}");
    }
    assert_eq!(parse_record(r#"{"sentences": ["A."], "extract": [1]}"#).unwrap().gold.extracts[0].sentences, [0]);
}

#[test]
fn terms_and_labels_in_a_string_are_split_into_items() {
    for list in [
        "['a b', 'c']",
        "('a b', 'c',)",
        r#"c("a b", "c")"#,
        "['a b' 'c']",
        "[a b, c]",
        "a b\r\nc\n",
        "a b,\nc",
        "a b | c",
    ] {
        let gold = parse_record(&json!({"text": "T", "terms": list, "labels": list}).to_string()).unwrap().gold;
        assert_eq!([gold.terms, gold.labels], [["a b", "c"]; 2], "{list}");
    }
    for label in ["Arts, Culture", "1:3", "(none)", "(0, 10]", "None", "-1"] {
        assert_eq!(parse_record(&json!({"text": "T", "label": label}).to_string()).unwrap().gold.labels, [label]);
    }
}

#[test]
fn read_records_splits_summary_only_if_list_literal_and_removes_markers() {
    let read =
        |summary: &str| parse_record(&json!({"text": "T", "summary": summary}).to_string()).unwrap().gold.summaries;
    assert_eq!(read("['One.', \"It's two.\"]"), ["One.", "It's two."]);
    for summary in ["One.\nTwo; three.", "[1]", "(CNN) One (two)", "(\"One\") two"] {
        assert_eq!(read(summary), [summary]);
    }
    for summary in ["<t> One. </t> <t> Two. </t>", "One.<q>Two."] {
        assert_eq!(read(summary), ["One.\nTwo."]);
    }
    assert!(read("NA").is_empty());
}

#[test]
fn read_pairs_parses_entailment_labels_and_skips_unlabelled_pairs() {
    let read = |label| {
        parse_record(&json!({"text": "T", "hypothesis": "H", "label": label}).to_string())
            .unwrap()
            .gold
            .pairs
            .first()
            .map(|pair| pair.entails)
    };
    assert_eq!(["SUPPORTS", "SUPPORT", "entails"].map(|label| read(json!(label))), [Some(true); 3]);
    assert_eq!(
        ["REFUTES", "CONTRADICT", "NOT ENOUGH INFO", "NOT_ENOUGH_INFO"].map(|label| read(json!(label))),
        [Some(false); 4]
    );
    assert_eq!([json!(-1), json!(-1.0), json!("-"), json!("NA"), json!(null)].map(read), [None; 5]);
}

#[test]
fn take_id_without_id_key_falls_back_to_underscore_id() {
    for keys in [r#""_id": "a""#, r#""_id": {"$oid": "a"}"#, r#""_id": "b", "id": "a""#] {
        assert_eq!(parse_record(&format!(r#"{{"text": "T", {keys}}}"#)).unwrap().source.id, "a");
    }
}

#[test]
fn read_records_ignores_bom_encoding_and_blank_lines() {
    let clean = "{\"text\": \"é\"}\n{\"text\": \"b\"}";
    let untidy = format!("\u{feff}\r\n{}\r\n\r\n", clean.replace('\n', "\r\n \r\n"));
    let utf16: Vec<u8> = untidy.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = |bytes: &[u8]| read_records(bytes, "in").collect::<Result<Vec<_>>>().unwrap();
    assert_eq!(read(untidy.as_bytes()), read(clean.as_bytes()));
    assert_eq!(read(&utf16), read(clean.as_bytes()));
    let error = read_records(&b"\n{\"text\": \"\xe9\"}"[..], "in").next().unwrap().unwrap_err();
    assert!(error.to_string().starts_with("in:2: the file is not UTF-8"));
}

#[test]
fn read_sources_reads_infinite_stream_lazily() {
    let endless = b"{\"text\": \"a\", \"tokens\": 1, \"label\": {}}\n".chain(std::io::repeat(b'\n'));
    assert_eq!(read_sources(endless, "in").next().unwrap().unwrap(), Source::new("1", "a"));
}

#[test]
fn read_records_with_invalid_input_reports_line_and_cause() {
    for (line, message) in [
        (r#"{"text": "a""#, "expected one whole JSON object"),
        (&"[".repeat(10_000), "not valid JSON"),
        (r#""a""#, "a document must be a JSON object"),
        (r#"{"body": "a"}"#, "the document has no `text`"),
        (r#"{"text": ["a"]}"#, "`text` must be a string"),
        (r#"{"text": "a b", "sentences": ["b", "a"]}"#, "item 1 of `sentences` is not in the text"),
        (r#"{"text": "é", "clusters": [[[0, 2]]]}"#, "the span [0, 2] exceeds the text length"),
        (r#"{"text": "a", "clusters": [[[0, 0]]]}"#, "the span [0, 0] is empty"),
        (r#"{"text": "a", "extract": [0]}"#, "`extract` requires the key `sentences`"),
        (r#"{"sentences": ["a"], "extract": [2]}"#, "`extract` contains the zero-based index 2, but there are 1"),
        (r#"{"sentences": ["a", "b"], "extract": [0, 0, 1]}"#, "`extract` is a mask of 3 values, but there are 2"),
        (r#"{"text": "a", "hypothesis": "b", "label": "1"}"#, "the entailment label `1` is ambiguous"),
        (r#"{"sentences": ["a"], "extract": {"0.15": [0]}}"#, "the rate `0.15`"),
        (r#"{"text": "a", "hypothesis": "b", "label": "maybe"}"#, "`maybe` is not an entailment label"),
        (r#"{"passages": ["a"], "queries": [{"text": "b", "relevant": [3]}]}"#, "`relevant` contains the"),
    ] {
        let error = parse_record(&format!("\n{line}")).unwrap_err().to_string();
        assert!(error.starts_with(&format!("in:2: {message}")), "{error}");
    }
}

#[test]
fn sample_round_trips_and_digest_depends_on_gold_but_not_name() {
    let mut sample = published::load_sample().unwrap();
    for record in &sample.records {
        assert_eq!(&parse_record(&record_to_string(record)).unwrap(), record);
    }
    let digest = sample.compute_digest();
    sample.name.clear();
    assert_eq!(sample.compute_digest(), digest);
    sample.records[0].gold.pairs[0].entails ^= true;
    assert_ne!(sample.compute_digest(), digest);
}
