//! Copies, order and ids of documents must not change a conclusion.

use ablate::corpus::{Dataset, Store};
use ablate::experiment::{Arm, Experiment};
use ablate::task;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::support::get_rows;

fn load_sample(document_count: usize) -> Dataset {
    let mut dataset = Store::from_env().unwrap().load("sample").unwrap();
    dataset.records.sort_by_key(|record| record.source.text.len());
    dataset.records.truncate(document_count);
    dataset.records.iter_mut().for_each(|record| record.split = None);
    dataset
}

fn run_task(task_name: &str, dataset: Dataset, resolvers: &[&str], seed: u64) -> Value {
    let mut experiment = Experiment { seed, ..Experiment::new(task_name) };
    if task_name == "categorise" {
        // With a low `min-terms`, tie-breaking determines which terms are selected.
        let settings =
            [("classifier", &["svm", "knn"][..]), ("min-terms", &["20"]), ("min-documents", &["1"]), ("folds", &["3"])];
        experiment.set =
            settings.map(|(key, values)| (key.into(), values.iter().map(ToString::to_string).collect())).into();
    }
    let arms: Vec<Arm> = resolvers.iter().map(|name| Arm::named(name, seed).unwrap()).collect();
    serde_json::to_value(experiment.run_with(task::by_name(task_name).unwrap(), dataset, &arms).unwrap()).unwrap()
}

/// Returns the scores, intervals and verdicts of `report`. Numbers are rounded, since sums depend on their order.
fn collect_results(report: &Value) -> Vec<String> {
    let keys = ["/without", "/with", "/ci/0", "/ci/1", "/p", "/groups", "/changed", "/verdict", "/score"];
    let rows = get_rows(report).iter().chain(report["controls"].as_array().unwrap());
    let values = rows.flat_map(|row| keys.iter().filter_map(|key| row.pointer(key)));
    values
        .map(|value| value.as_f64().map_or_else(|| value.to_string(), |number| format!("{:.6}", number + 1e-9)))
        .collect()
}

#[test]
fn every_task_shuffled_and_renamed_documents_give_same_results() {
    let mut dataset = load_sample(9);
    dataset.records.push(dataset.records[0].clone());
    dataset.records[9].source.id = "copy".into();
    let resolvers = ["gold:0.5", "placebo:gold", "random"];
    for (task, seed) in task::ALL.iter().zip(0..) {
        let mut shuffled = dataset.clone();
        shuffled.records.shuffle(&mut rand_pcg::Pcg64Mcg::seed_from_u64(seed));
        shuffled
            .records
            .iter_mut()
            .enumerate()
            .for_each(|(index, record)| record.source.id = format!("renamed{index}"));
        let [expected, actual] =
            [dataset.clone(), shuffled].map(|dataset| run_task(task.name(), dataset, &resolvers, seed));
        assert_eq!(collect_results(&actual), collect_results(&expected), "{}", task.name());
        assert!(get_rows(&actual).iter().all(|row| row["groups"] == 9), "{}", task.name());
    }
}

#[test]
fn trained_tasks_use_corrected_t_only_under_cross_validation() {
    for task_name in ["categorise", "entail"] {
        let mut dataset = load_sample(9);
        assert_eq!(get_rows(&run_task(task_name, dataset.clone(), &["none"], 0))[0]["test"], "corrected-resampled-t");
        dataset.records[..3].iter_mut().for_each(|record| record.split = Some("test".into()));
        assert_eq!(get_rows(&run_task(task_name, dataset, &["none"], 0))[0]["test"], "cluster-jackknife");
    }
}

#[test]
fn unsupervised_tasks_twelve_copies_are_one_group_without_verdict() {
    let mut dataset = load_sample(1);
    dataset.records = vec![dataset.records[0].clone(); 12];
    for (index, record) in dataset.records.iter_mut().enumerate() {
        record.source.id = index.to_string();
        record.source.text.push_str(&" ".repeat(index % 2));
    }
    for task_name in ["terms", "summarise", "retrieve"] {
        for row in get_rows(&run_task(task_name, dataset.clone(), &["gold"], 0)) {
            assert_eq!([&row["groups"], &row["verdict"]], [&json!(1), &json!("inconclusive")], "{task_name}");
        }
    }
}
