//! A resolver's training texts are excluded from evaluation.

use ablate::corpus::Store;
use ablate::document::{Chains, Depth, Document};
use ablate::experiment::{Arm, Experiment};
use ablate::report::Report;
use ablate::resolve::Resolver;
use ablate::task;
use serde_json::json;

use crate::support::{TestDirectory, assert_contains};

/// A resolver that reports every text containing this string as training text.
struct MockTrainedResolver(&'static str);

impl Resolver for MockTrainedResolver {
    fn resolve(&self, document: &Document) -> ablate::Result<Chains> {
        assert!(!self.was_trained_on(document));
        Ok(Chains::default())
    }

    fn depth(&self) -> Depth {
        Depth::Tokens
    }

    fn was_trained_on(&self, document: &Document) -> bool {
        document.text.contains(self.0)
    }
}

/// Categorises 20 training, 12 dev and 12 test documents, each of which contains the name of its split.
fn run_categorise(training_marker: &'static str) -> ablate::Result<Report> {
    let directory = TestDirectory::new();
    let splits = [("train", 20), ("dev", 12), ("test", 12)];
    let records = splits.into_iter().flat_map(|(split, count)| (0..count).map(move |number| (split, number)));
    directory.write_records("a.jsonl", records.map(|(split, number)| {
        let label = ["otters", "herons"][number % 2];
        json!({"id": format!("{split}{number}"), "text": format!("Report {split} {number} on {label}."), "label": label, "split": split})
    }));
    let dataset = Store::from_env()?.load(directory.get_path("a.jsonl").to_str().unwrap())?;
    let arms = [Arm::named("none", 0)?, Arm::of_resolver("learner", MockTrainedResolver(training_marker))];
    Experiment::new("categorise").run_with(task::by_name("categorise")?, dataset, &arms)
}

#[test]
fn experiment_excludes_training_text_and_cross_validates_remainder() {
    let report = run_categorise("train").unwrap();
    assert!(report.comparisons.iter().all(|row| row.effect.n == 24));
    assert_contains(&report.notes.join("\n"), &["20 of 44 documents, because learner was trained", "cross-validated"]);
}

#[test]
fn experiment_keeps_partly_excluded_training_split() {
    let report = run_categorise("train 1 ").unwrap();
    assert_eq!((report.documents, report.comparisons[0].effect.n), (Some(43), 12));
}

#[test]
fn experiment_fails_if_all_documents_are_training_text() {
    assert_contains(&run_categorise("Report").unwrap_err().to_string(), &["learner was trained on every document"]);
}
