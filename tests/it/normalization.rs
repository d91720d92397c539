//! Terms that are written in more than one way.

use serde_json::{Value, json};

use crate::support::{TestDirectory, get_rows};

fn compute_baseline(options: &str, records: impl IntoIterator<Item = Value>) -> f64 {
    let directory = TestDirectory::new();
    directory.write_records("data.jsonl", records);
    get_rows(&directory.run_json(&format!("--dataset data.jsonl --resolver none {options}")))[0]["without"]
        .as_f64()
        .unwrap()
}

fn compute_recall(text: &str, terms: Value) -> f64 {
    compute_baseline("--task terms --set metric=recall --set top=100", [json!({"text": text, "terms": terms})])
}

#[test]
fn retrieve_variant_spellings_rank_first() {
    let english = [
        ("The nai\u{308}ve guess failed.", "naïve"),
        ("The oﬃce closed.", "office"),
        ("The con-\ntainer leaked.", "containers"),
        ("Tools exist for F.", "F"),
        ("Tools exist for F#.", "F#"),
        ("The UN gave advice.", "UN advice"),
        ("The WHO gave some new advice.", "WHO advice"),
        ("IL-2 rose in 6 days.", "IL-2"),
        ("IL-6 rose sharply in the blood.", "IL-6"),
        ("Apollo-11 landed.", "Apollo"),
    ];
    let russian = [("Шёл снег.", "снег"), ("В лесу живёт медве\u{301}дь.", "медведь")];
    for (language, cases) in [("en", &english[..]), ("ru", &russian)] {
        let passages: Vec<_> = cases.iter().map(|(passage, _)| passage).collect();
        let queries: Vec<_> =
            cases.iter().zip(0..).map(|((_, text), index)| json!({"text": text, "relevant": [index]})).collect();
        let record = json!({"passages": passages, "queries": queries});
        assert_eq!(
            compute_baseline(&format!("--task retrieve --lang {language} --set metric=mrr"), [record]),
            1.0,
            "{language}"
        );
    }
}

#[test]
fn terms_names_and_divided_words_are_candidates() {
    for (text, terms) in [
        ("Doctors studied COVID-19 and SARS-CoV-2.", json!(["covid-19", "SARS-CoV-2"])),
        ("We moved from C# to C++.", json!(["C#", "C++"])),
        ("She works in IT in the US.", json!(["IT", "us"])),
        ("The com-\nmittee bought a high-\nspeed ﬁlter.", json!(["committee", "high-speed filter"])),
    ] {
        assert_eq!(compute_recall(text, terms), 1.0, "{text}");
    }
}

#[test]
fn terms_stemmed_gold_matches_without_second_stemming() {
    assert_eq!(
        compute_recall("The agency cut its expenses after a collision.", json!(["agenc", "expens", "collis"])),
        1.0
    );
    // "experiment" is the stem of "experimental", but the other terms show that this list is not stemmed.
    let terms = json!(["experiment design", "agency", "expenses"]);
    assert_eq!(compute_recall("The agency cut its expenses for the experimental design.", terms), 2.0 / 3.0);
}

#[test]
fn terms_alternative_forms_count_once_and_survive_export() {
    let terms = json!([["car", "automobile"], ["lorry", "truck"], "bicycle"]);
    assert_eq!(compute_recall("A car hit an automobile and a truck.", terms.clone()), 2.0 / 3.0);
    let directory = TestDirectory::new();
    directory.write_records("data.jsonl", [json!({"text": "A car.", "terms": terms})]);
    let exported: Value = directory.run("data export data.jsonl --to gold", 0).stdout.parse().unwrap();
    assert_eq!(exported["terms"], terms);
}

#[test]
fn rouge_unnormalized_text_matches_clean_summary() {
    let record =
        json!({"text": "The ﬁrst cafe\u{301} ended pro-\nduction.", "summary": "The first café ended production."});
    assert_eq!(compute_baseline("--task summarise --set metric=rouge2", [record]), 1.0);
}

#[test]
fn categorise_names_and_acronyms_separate_classes() {
    let to_record = |id: usize| {
        let name = ["C++", "C#", "B-52", "B-17", "IT", "US"][id % 6];
        json!({"text": format!("Read about {name} on page {id}."), "label": name})
    };
    assert_eq!(compute_baseline("--task categorise --set metric=accuracy", (0..36).map(to_record)), 1.0);
}
