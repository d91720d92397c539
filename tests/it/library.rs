//! Custom tasks, run through the library API.

use std::sync::atomic::{AtomicUsize, Ordering};

use ablate::corpus::Store;
use ablate::experiment::{Arm, Experiment};
use ablate::inject::{Injected, Injection};
use ablate::report::Report;
use ablate::stats::Verdict;
use ablate::task::{Allowed, Item, Outcomes, PreparedControl, PreparedTask, Setting, Task, Trial, Values};

use crate::support::TestDirectory;

/// Scores a document as correct if its chains add a term to it.
#[derive(Default)]
struct AddedTermsTask {
    run_count: AtomicUsize,
}

impl Task for AddedTermsTask {
    fn name(&self) -> &str {
        "enriched"
    }

    fn metrics(&self) -> &[&'static str] {
        &["accuracy", "again"]
    }

    fn check_injection(&self, injection: Injection) -> Option<&str> {
        (injection == Injection::Best).then_some("it scores no sentences")
    }

    fn run(&self, trial: &Trial, arm: &[Injected]) -> ablate::Result<Vec<Outcomes>> {
        self.run_count.fetch_add(1, Ordering::Relaxed);
        assert!(trial.records.iter().all(|record| record.gold.chains.is_none()));
        let items = trial.documents.iter().map(|document| Item::independent(&document.id)).collect();
        let enriched = arm.iter().map(|injected| {
            let mut term_count = 0;
            injected.count_terms(
                ablate::inject::WHOLE_TEXT,
                |tokens, terms| terms.extend(tokens),
                |_, _| term_count += 1,
            );
            term_count > injected.document().tokens.len()
        });
        Ok(vec![Outcomes { items, values: Values::Correct(enriched.collect()) }; trial.metrics.len()])
    }
}

fn run_experiment(task: &AddedTermsTask, injections: &[&str]) -> ablate::Result<Report> {
    let set = [("inject", injections), ("metric", task.metrics())];
    let set = set.map(|(key, values)| (key.to_owned(), values.iter().map(ToString::to_string).collect())).into();
    let arms = [Arm::named("gold", 0)?, Arm::named("none", 0)?];
    Experiment { set, ..Experiment::new(task.name()) }.run_with(task, Store::from_env()?.load("sample")?, &arms)
}

#[test]
fn task_runs_once_for_baseline_and_once_per_arm_and_injection() {
    let task = AddedTermsTask::default();
    let report = run_experiment(&task, &["pronouns", "longest"]).unwrap();
    assert_eq!(task.run_count.into_inner(), 1 + 2 * 2);
    let helped: Vec<bool> = report.comparisons.iter().map(|row| row.effect.verdict == Verdict::Helps).collect();
    assert_eq!(helped, [true, true, false, false, false, false, false, false]);
}

#[test]
fn unsupported_injection_is_rejected_with_reason() {
    let error = run_experiment(&AddedTermsTask::default(), &["best"]).unwrap_err();
    assert_eq!(error.to_string(), "inject=best is not supported by enriched: it scores no sentences");
}

/// Scores each document by the number in the file `model`, times the number after `scaled@` in the metric's name.
#[derive(Default)]
struct ModelTask {
    load_count: AtomicUsize,
}

struct LoadedModel {
    score: f64,
}

impl Task for ModelTask {
    fn name(&self) -> &str {
        "model"
    }

    fn settings(&self) -> Vec<Setting> {
        let declare = |key, allowed| Setting { key, allowed, defaults: &[], always_in_label: false };
        vec![declare("model", Allowed::Path), declare("prefix", Allowed::Text)]
    }

    fn metrics(&self) -> &[&'static str] {
        &["scaled@1"]
    }

    fn parse_metric(&self, name: &str) -> ablate::Result<String> {
        Ok(name.to_owned())
    }

    fn prepare(&self, trials: &[Trial]) -> ablate::Result<Option<Box<dyn PreparedTask + '_>>> {
        self.load_count.fetch_add(1, Ordering::Relaxed);
        let prefixes: Vec<String> = trials.iter().map(|trial| trial.settings.get("prefix")).collect();
        assert_eq!(prefixes, ["Query, in full: ", ""]);
        let text = std::fs::read_to_string(trials[0].settings.get::<String>("model")).unwrap();
        Ok(Some(Box::new(LoadedModel { score: text.parse().unwrap() })))
    }

    fn run(&self, _: &Trial, _: &[Injected]) -> ablate::Result<Vec<Outcomes>> {
        panic!("Task::run must not be called on a prepared task")
    }
}

impl PreparedTask for LoadedModel {
    fn run_trial(&self, trial: &Trial, _: &[Injected]) -> ablate::Result<Vec<Outcomes>> {
        let factor: f64 = trial.metrics[0].trim_start_matches("scaled@").parse().unwrap();
        let items: Vec<_> = trial.documents.iter().map(|document| Item::independent(&document.id)).collect();
        Ok(vec![Outcomes { values: Values::Scores(vec![self.score * factor; items.len()]), items }])
    }

    fn list_controls(&self) -> Vec<PreparedControl<'_>> {
        vec![PreparedControl { name: "same", settings: &[], run: Box::new(|trial| self.run_trial(trial, &[])) }]
    }
}

#[test]
fn prepared_task_loads_once_and_its_model_file_is_in_the_signature() {
    let (directory, task) = (TestDirectory::new(), ModelTask::default());
    let run_with_model = |content: &str| {
        directory.write("model.txt", content);
        let model = directory.get_path("model.txt").display().to_string();
        let set = [("model", vec![&*model]), ("prefix", vec!["Query, in full: ", ""]), ("metric", vec!["scaled@2"])];
        let set = set.map(|(key, values)| (key.to_owned(), values.into_iter().map(str::to_owned).collect())).into();
        let dataset = Store::from_env().unwrap().load("sample").unwrap();
        Experiment { set, ..Experiment::new("model") }
            .run_with(&task, dataset, &[Arm::named("none", 0).unwrap()])
            .unwrap()
    };
    let report = run_with_model("0.25");
    assert_eq!(task.load_count.load(Ordering::Relaxed), 1);
    assert_eq!((report.comparisons.len(), report.comparisons[0].effect.with, report.controls[0].score), (2, 0.5, 0.5));
    assert_eq!(report.signature, run_with_model("0.25").signature);
    assert_ne!(report.signature, run_with_model("0.35").signature);
}
