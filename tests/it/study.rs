//! `ablate study`.

use serde_json::{Value, json};

use crate::support::{TestDirectory, assert_contains, assert_near};

fn find_row<'a>(study: &'a Value, table: &str, system: &str, metric: &str) -> &'a Value {
    let is_match = |row: &&Value| row["table"] == table && row["system"] == system && row["metric"] == metric;
    study["rows"].as_array().unwrap().iter().find(is_match).unwrap_or_else(|| panic!("no {table} {system} {metric}"))
}

#[test]
fn workbench_complexity_counts_sentences_phrases_and_competitors() {
    let directory = TestDirectory::new();
    let text = "Maria met Anna. The rain stopped. She left.";
    directory.write_records("one.jsonl", [json!({"text": text, "clusters": [[[0, 5], [34, 37]]]})]);
    let study = directory.run_json("study workbench --dataset one.jsonl --resolver recent,hobbs");
    for (metric, mean) in [("sentences", 2.0), ("phrases", 2.0), ("competitors", 1.0)] {
        assert_eq!(find_row(&study, "complexity", "one.jsonl", metric)["value"], mean);
    }
    assert_eq!(find_row(&study, "sentences/2", "recent", "success")["value"], 0.0);
    assert_eq!(find_row(&study, "pronoun/she", "hobbs", "anchored")["value"], 1.0);
    assert_eq!(find_row(&study, "overall", "hobbs", "success")["paper"], 0.6007);
    directory.assert_fails("study indicators --dataset one.jsonl", 1, &["too few documents"]);
    directory.assert_fails("study workbensh", 2, &["workbench, indicators"]);
}

#[test]
fn workbench_matches_score_and_writes_output_files() {
    let directory = TestDirectory::new();
    let study = directory.run_json("study workbench --dataset sample --resolver recent,rap --out tables");
    let scores = directory.run_json("score --key sample --resolver rap");
    let success = find_row(&study, "overall", "rap", "success");
    assert_eq!(
        (&success["value"], &success["ci"]),
        (&scores["pronouns"]["success"], &scores["ci"]["pronouns.success"])
    );
    let slices = ["0", "1", "2", "3+"].map(|slice| format!("sentences/{slice}"));
    let rows = study["rows"].as_array().unwrap().iter();
    let parts = rows.filter(|row| {
        slices.iter().any(|slice| row["table"] == **slice) && row["system"] == "rap" && row["metric"] == "success"
    });
    assert_eq!(parts.map(|row| row["n"].as_u64().unwrap()).sum::<u64>(), success["n"]);
    assert_eq!(serde_json::from_str::<Value>(&directory.read("tables/workbench.json")).unwrap(), study);
    assert_contains(&directory.read("tables/workbench.md"), &["## overall", "| rap |"]);
}

#[test]
fn indicators_study_evaluates_on_held_out_documents() {
    let study = TestDirectory::new().run_json("study indicators --dataset sample");
    let value = |table, system, metric| find_row(&study, table, system, metric)["value"].as_f64().unwrap();
    let gain = value("held-out", "mars98 fitted", "success") - value("held-out", "mars98", "success");
    assert_near(&find_row(&study, "gain", "mars98 fitted", "success")["value"], gain, 1e-12);
    assert!(
        value("weights", "first-noun-phrase", "mars98 fitted") > 0.0
            && value("weights", "prepositional", "mars98 fitted") < 0.0
    );
    assert_contains(study["tables"]["held-out"].as_str().unwrap(), &["two thirds of sample", "the other third"]);
}

/// Each pronoun has two candidates, and the correct one is first in half of the stories. Only gaze distinguishes them.
#[test]
fn indicators_study_learns_weight_for_predictive_gaze() {
    let (directory, text) = (TestDirectory::new(), "Mary met Anna. She left.");
    let name = |id: usize| [[0, 4], [9, 13]][id % 2];
    let story = |id| json!({"id": format!("s{id}"), "text": text, "clusters": [[name(id), [15, 18]]]});
    directory.write_records("stories.jsonl", (0..36).map(story));
    let make_gaze_rows =
        |id| [(name(id), 400), (name(id + 1), 100)].map(|([start, end], time)| format!("s{id},{start},{end},{time}\n"));
    directory.write("gaze.csv", format!("id,start,end,gaze\n{}", (0..36).flat_map(make_gaze_rows).collect::<String>()));
    let study = directory.run_json("study indicators --dataset stories.jsonl --gaze gaze.csv");
    assert_near(&find_row(&study, "gaze-weight", "mars06 fitted", "gaze")["value"], 0.5f64.sqrt(), 0.05);
    assert_eq!(find_row(&study, "gaze-gain", "mars06 fitted", "success")["value"], 0.5);

    directory.write("long.csv", "id,start,end,gaze\ns0,0,99,1\n");
    directory.assert_fails(
        "study indicators --dataset stories.jsonl --gaze long.csv",
        1,
        &["long.csv:2", "not a span"],
    );
    directory.assert_fails("study workbench --gaze gaze.csv", 2, &["does not accept --gaze"]);
}

#[test]
fn events_study_accepts_custom_dataset() {
    let directory = TestDirectory::new();
    let story = |word: &str| {
        let text = format!("We woke. They {word}ed the town. We slept. The {word} ended.");
        let noun = text.find("The ").unwrap();
        json!({"text": text, "clusters": [[[14, 16 + word.len()], [noun, noun + 4 + word.len()]]]})
    };
    directory.write_records("events.jsonl", ["attack", "raid", "search", "visit", "repair", "assault"].map(story));
    let study = directory.run_json("study events --dataset events.jsonl");
    let f1 = |system| find_row(&study, "events.jsonl-development-gold", system, "f1")["value"].clone();
    assert_eq!([f1("nearest verb"), f1("same lemma"), f1("svm")], [0.0, 1.0, 1.0]);

    directory.write_records("plain.jsonl", [json!({"text": "Ann left. She ran.", "clusters": [[[0, 3], [10, 13]]]})]);
    directory.assert_fails("study events --dataset plain.jsonl", 1, &["too few nouns or pronouns"]);
    directory.assert_fails("--task summarise --resolver gold+events", 2, &["must follow the name of a resolver"]);
}
