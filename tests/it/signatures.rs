//! A signature changes with every file that the result depends on.

use std::path::Path;

use ablate::resolve::by_name;
use serde_json::json;

use crate::support::{TestDirectory, assert_contains, make_story};

#[test]
fn digest_of_wrapped_name_changes_with_model_file() {
    let directory = TestDirectory::new();
    let (path, weights) =
        (directory.get_path("m.bin"), Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/models-resolvers/weights"));
    for suffix in ["", ":0.5", "+events", ":0.5+events"] {
        let [first, second, first_again] = ["pair.bin", "ranker.bin", "pair.bin"].map(|model| {
            std::fs::copy(weights.join(model), &path).unwrap();
            by_name(&format!("{}{suffix}", path.display()), 0).unwrap().digest().unwrap()
        });
        assert!(first != second && first == first_again, "{suffix}");
    }
    let name = format!("hobbs+events:{}", weights.join("events.bin").display());
    assert!(by_name(&name, 0).unwrap().digest().is_some());
}

#[test]
fn digest_changes_with_file_named_in_option() {
    let directory = TestDirectory::new();
    for prefix in ["russian:terms=", "japanese:thesaurus="] {
        let [first, second] = ["a = b", "a = c"].map(|content| {
            directory.write("words.txt", content);
            by_name(&format!("{prefix}{}", directory.get_path("words.txt").display()), 0).unwrap().digest()
        });
        assert_ne!(first, second, "{prefix}");
    }
}

#[test]
fn score_signature_changes_with_response_file() {
    let directory = TestDirectory::new();
    directory.write_records("key.jsonl", [make_story(0)]);
    let [first, second] = [make_story(0)["clusters"].clone(), json!([])].map(|clusters| {
        let mut response = make_story(0);
        response["clusters"] = clusters;
        directory.write_records("response.jsonl", [response]);
        directory.run_json("score --key key.jsonl --response response.jsonl")["signature"].to_string()
    });
    assert_ne!(first, second);
    assert_contains(&first, &["|weights:"]);
}
