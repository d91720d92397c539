//! The reports of several tasks or datasets, and their summary table.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::number_format::{ScoreFormat, format_count, join_words, to_slug};
use super::output_directory::commit_staged_writes;
use super::row::{ReportRow, to_rows};
use super::{Label, OutputDirectory, Report, escape_control_characters, render_plain_table};
use crate::Result;
use crate::files::RESULT_FILE_NAMES;
use crate::stats::{Direction, Verdict};

const VERDICTS: [Verdict; 4] = [Verdict::Helps, Verdict::Hurts, Verdict::NoEffect, Verdict::Inconclusive];

/// The maximum length of the dataset slug in a directory name.
const MAX_DATASET_SLUG_BYTES: usize = 60;

/// The results of each task on each dataset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overview {
    /// The rows, controls and notes of all runs. Each setting starts with `task=NAME` in a run of all tasks, and with
    /// `dataset=NAME` in a run on several datasets.
    pub all: Report,
    /// The report of each task that ran, on each dataset.
    pub tasks: Vec<Report>,
    /// The runs that were skipped.
    pub skipped: Vec<SkippedRun>,
    scope: OverviewScope,
}

/// A task that was skipped because the dataset or the settings are incompatible with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SkippedRun {
    /// The name of the task.
    pub task: String,
    /// The name of the dataset.
    pub dataset: String,
    /// The reason why the task was skipped.
    pub reason: String,
}

/// The requested tasks and datasets of an overview.
#[derive(Clone, Debug)]
pub(crate) struct OverviewScope {
    pub(crate) tasks: Vec<String>,
    pub(crate) datasets: Vec<String>,
}

impl OverviewScope {
    /// Returns the names of `task` and `dataset` that distinguish their run from the others.
    fn build_run_label(&self, task: &str, dataset: &str) -> Label {
        let task = (self.tasks.len() > 1).then_some(("task", task));
        let dataset = (self.datasets.len() > 1 || task.is_none()).then_some(("dataset", dataset));
        task.into_iter().chain(dataset).collect()
    }

    /// Returns `TASK`, `DATASET` or `TASK on DATASET`, as far as they distinguish a run.
    pub(crate) fn describe_run(&self, task: &str, dataset: &str) -> String {
        self.build_run_label(task, dataset).iter().map(|(_, name)| name).collect::<Vec<_>>().join(" on ")
    }

    /// Returns the subdirectory for the files of `task` on the dataset at `dataset_index`.
    fn get_directory_name(&self, task: &str, dataset_index: usize) -> String {
        // The index disambiguates datasets whose names have the same slug.
        let file_name = self.datasets[dataset_index].trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next();
        let mut dataset = to_slug(&format!("{} {}", dataset_index + 1, file_name.unwrap_or_default()));
        dataset.truncate(MAX_DATASET_SLUG_BYTES);
        match (self.tasks.len() > 1, self.datasets.len() > 1) {
            (true, true) => format!("{task}-{dataset}"),
            (true, false) => task.to_owned(),
            (false, _) => dataset,
        }
    }

    /// Returns the subdirectory, task and dataset of every run.
    pub(crate) fn list_directories(&self) -> impl Iterator<Item = (String, &str, &str)> {
        self.datasets.iter().enumerate().flat_map(move |(index, dataset)| {
            self.tasks.iter().map(move |task| (self.get_directory_name(task, index), task.as_str(), dataset.as_str()))
        })
    }
}

impl Overview {
    /// The names of the files that [`Overview::write`] creates, in addition to a subdirectory for each run.
    pub const FILE_NAMES: [&str; 4] = ["result.json", "items.csv", "report.txt", "report.tex"];

    /// Combines `tasks`, which must not be empty and must have been corrected as one family.
    pub(crate) fn new(mut tasks: Vec<Report>, skipped: Vec<SkippedRun>, scope: OverviewScope) -> Self {
        let names: Vec<String> = tasks.iter().map(|report| scope.describe_run(&report.task, &report.dataset)).collect();
        // The correction over more rows makes these results differ from those of a task run alone.
        tasks.iter_mut().for_each(|report| report.signature += &format!("|family:{}", names.join(",")));

        let signatures: Vec<&str> = tasks.iter().map(|report| report.signature.as_str()).collect();
        let task = if scope.tasks.len() > 1 { "all" } else { &tasks[0].task };
        let mut all = Report::new(task, &scope.datasets.join(", "), signatures.join(" "));
        all.demonstration = tasks.iter().all(|report| report.demonstration);
        (all.direction, all.unit, all.names) = (tasks[0].direction, tasks[0].unit, tasks[0].names.clone());
        for (report, name) in tasks.iter().zip(&names) {
            all.append_rows(report, &scope.build_run_label(&report.task, &report.dataset));
            for note in &report.notes {
                let is_shared = tasks.iter().all(|other| other.notes.contains(note));
                let note = if is_shared { note.clone() } else { format!("{name}: {note}") };
                if !all.notes.contains(&note) {
                    all.notes.push(note);
                }
            }
        }
        Self { all, tasks, skipped, scope }
    }

    /// Returns a sentence that lists where resolution helped and, with `--baseline`, a second on the contrasts.
    pub fn conclusion(&self) -> String {
        let has_several_tasks = self.scope.tasks.len() > 1;
        let build_clause = |verb: &str, applies: fn([usize; 4]) -> bool, include_caveats: bool| {
            let reports = self.tasks.iter().filter(|report| applies(count_verdicts(&report.list_primary_rows())));
            let runs = self.describe_runs(&reports.collect::<Vec<_>>(), include_caveats);
            (!runs.is_empty()).then(|| format!("{verb} {runs}"))
        };
        let (gain, loss, no_gain) = match self.all.direction {
            Direction::Unstated => ("gave a higher score on", "gave a lower score on", None),
            _ if has_several_tasks => ("helped", "hurt", Some("was shown to help no task")),
            _ => ("helped on", "hurt on", Some("was shown to help on no dataset")),
        };
        let no_difference = if has_several_tasks { "made no difference to" } else { "made no difference on" };
        let clauses = [
            build_clause(gain, |[helps, ..]| helps > 0, no_gain.is_some()).or(no_gain.map(str::to_owned)),
            build_clause(loss, |[_, hurts, ..]| hurts > 0, false),
            build_clause(no_difference, |[helps, hurts, _, inconclusive]| helps + hurts + inconclusive == 0, false),
            build_clause(
                "had no clear effect on",
                |[helps, hurts, _, inconclusive]| helps + hurts == 0 && inconclusive > 0,
                false,
            ),
        ];
        let clauses: Vec<String> = clauses.into_iter().flatten().collect();
        let sentence = format!("Resolution {}.", clauses.join("; it "));
        [sentence].into_iter().chain(self.all.summarize_contrasts()).collect::<Vec<_>>().join(" ")
    }

    /// Lists the runs of `reports`, naming each task once. With `include_caveats`, each is followed by its caveats.
    fn describe_runs(&self, reports: &[&Report], include_caveats: bool) -> String {
        let describe_caveats = |report: &Report| {
            let mut rows = report.list_primary_rows();
            rows.retain(|row| row.effect.verdict == Verdict::Helps);
            let margin = rows.iter().all(|row| row.effect.within_margin).then(|| "within the margin".to_owned());
            let caveats: Vec<String> = margin.into_iter().chain(report.describe_baseline_caveat(&rows)).collect();
            if include_caveats && !caveats.is_empty() { format!(" ({})", caveats.join(", ")) } else { String::new() }
        };
        let describe_task = |task: &String| {
            let mut reports = reports.iter().filter(|report| report.task == *task);
            let first = reports.next()?;
            let first = self.scope.describe_run(&first.task, &first.dataset) + &describe_caveats(first);
            let remaining_runs = reports.map(|report| report.dataset.clone() + &describe_caveats(report));
            Some(join_words([first].into_iter().chain(remaining_runs), "and"))
        };
        self.scope.tasks.iter().filter_map(describe_task).collect::<Vec<_>>().join(", ")
    }

    /// Renders each run's report and then the summary table, with ANSI styles if `colour` is set.
    pub fn to_text(&self, colour: bool) -> String {
        let bold = |text: &str| crate::report::format_bold(text, colour);
        let mut lines: Vec<String> = self.tasks.iter().map(|report| report.to_text(colour)).collect();
        let kind = if self.all.demonstration { " (a demonstration)" } else { "" };
        let task_count = self.tasks.iter().map(|report| &report.task).collect::<BTreeSet<_>>().len();
        lines.extend([
            bold(&format!("Overview: {} on {}{kind}", format_count(task_count, "task"), self.all.dataset)),
            String::new(),
        ]);
        let mut table = self.render_summary_table().into_iter();
        lines.extend(table.next().as_deref().map(bold).into_iter().chain(table).chain([String::new()]));
        let rows = format_count(self.all.comparisons.len(), "row");
        lines.push(format!("Scores are those of each run's first row. Verdicts are corrected over all {rows}."));
        lines.extend(self.describe_skipped_runs().map(|line| escape_control_characters(&line)));
        lines.extend([String::new(), bold(&format!("{} {}", self.all.get_question(), self.conclusion()))]);
        lines.join("\n") + "\n"
    }

    /// Returns one LaTeX table for all tasks and datasets, with the conclusion and the tests as its caption.
    pub fn to_latex(&self) -> String {
        let answer = format!("{} {}", self.all.get_question(), self.conclusion());
        self.all.render_latex(&[answer].into_iter().chain(self.all.format_legend()).collect::<Vec<_>>())
    }

    fn describe_skipped_runs(&self) -> impl Iterator<Item = String> {
        self.skipped.iter().map(|SkippedRun { task, dataset, reason }| {
            format!("Not run: {} ({reason}).", self.scope.describe_run(task, dataset))
        })
    }

    fn render_summary_table(&self) -> Vec<String> {
        let run_keys = self.scope.build_run_label("", "");
        let names = run_keys.iter().map(|(key, _)| key).chain(["resolver", "inject", "metric"]);
        let header = names.chain(["items", "without", "with", "delta", "95% interval", "verdicts"]);
        let (scale, mut table) =
            (ScoreFormat::from_report(&self.all), vec![header.map(str::to_owned).collect::<Vec<_>>()]);
        for (report, arm) in self.tasks.iter().flat_map(|report| report.resolvers.iter().map(move |arm| (report, arm)))
        {
            let rows = to_rows(report.comparisons.iter().filter(|row| row.resolver == arm.resolver));
            let Some(&ReportRow { setting, resolver, metric, effect, .. }) = rows.first() else { continue };
            let verdicts = count_verdicts(&rows).into_iter().zip(VERDICTS).filter(|(count, _)| *count > 0);
            let verdicts: Vec<String> =
                verdicts.map(|(count, verdict)| format!("{} ({count})", report.format_verdict(verdict))).collect();
            let run = self.scope.build_run_label(&report.task, &report.dataset);
            let names =
                run.iter().map(|(_, name)| name).chain([resolver, setting.get("inject").unwrap_or_default(), metric]);
            let scores =
                [scale.format_score(effect.without), scale.format_score(effect.with), scale.format_delta(effect.delta)];
            let cells = names.map(str::to_owned).chain([effect.n.to_string()]).chain(scores);
            table.push(cells.chain([scale.format_delta_interval(effect.ci), verdicts.join(", ")]).collect());
        }
        let column_count = table[0].len();
        render_plain_table(&table, |column| (column_count - 6..column_count - 1).contains(&column))
    }

    /// Returns JSON in the layout of a single run, with the rows of all runs and the keys `tasks` and `skipped`.
    pub fn to_json(&self) -> String {
        type RowCounter = fn(&Report) -> usize;
        let lists: [(&str, RowCounter); 4] = [
            ("comparisons", |report| report.comparisons.len()),
            ("contrasts", |report| report.contrasts.len()),
            ("joint_tests", |report| report.joint_tests.len()),
            ("controls", |report| report.controls.len()),
        ];
        let mut json = self.all.to_json_without(&["protocol", "resolvers"]);
        for (key, count_rows) in lists {
            let sources = self.tasks.iter().flat_map(|report| std::iter::repeat_n(report, count_rows(report)));
            for (index, report) in sources.enumerate() {
                json[key][index]["task"] = json!(report.task);
                json[key][index]["dataset"] = json!(report.dataset);
            }
        }
        let shared = [&lists.map(|(key, _)| key)[..], &["format", "title", "direction", "unit", "names"]].concat();
        json["tasks"] = self.tasks.iter().map(|report| report.to_json_without(&shared)).collect();
        for (index, report) in self.tasks.iter().enumerate() {
            let is_same_run =
                |(_, task, dataset): &(String, &str, &str)| report.task == *task && report.dataset == *dataset;
            json["tasks"][index]["directory"] =
                json!(self.scope.list_directories().find(is_same_run).map(|(name, ..)| name));
        }
        json["skipped"] = json!(self.skipped);
        format!("{json:#}\n")
    }

    /// Writes the overview, and each run's report in a subdirectory.
    pub fn write(&self, output_directory: &OutputDirectory) -> Result<()> {
        let contents =
            [self.to_json(), self.all.to_items_csv(), self.all.append_footer(&self.to_text(false)), self.to_latex()];
        let overview_write = output_directory
            .stage_files(&Self::FILE_NAMES.into_iter().zip(contents).collect::<Vec<_>>(), &RESULT_FILE_NAMES);
        let runs = self.scope.list_directories().map(|(name, task, dataset)| {
            let report = self.tasks.iter().find(|report| report.task == task && report.dataset == dataset);
            // Stale files of a task that is now skipped are removed, since they would look like part of this result.
            output_directory
                .join(&name)
                .stage_files(&report.into_iter().flat_map(Report::render_files).collect::<Vec<_>>(), &RESULT_FILE_NAMES)
        });
        let mut staged_writes = [overview_write].into_iter().chain(runs).collect::<Result<Vec<_>>>()?;
        let names: Vec<String> = self.scope.list_directories().map(|(name, ..)| name).collect();
        staged_writes.extend(output_directory.stage_subdirectory_removals(&names)?);
        commit_staged_writes(staged_writes)
    }
}

impl Report {
    /// Returns the report as a JSON object without `keys`, for embedding in a larger result.
    pub(super) fn to_json_without(&self, keys: &[&str]) -> Value {
        let mut json = json!(self);
        json.as_object_mut().expect("a report is an object").retain(|key, _| !keys.contains(&key.as_str()));
        json
    }

    /// Appends the rows and controls of `other`, with `prefix` before each setting.
    fn append_rows(&mut self, other: &Self, prefix: &Label) {
        let Self { mut comparisons, mut contrasts, mut joint_tests, mut controls, .. } = other.clone();
        let settings = (comparisons.iter_mut().map(|row| &mut row.setting))
            .chain(contrasts.iter_mut().map(|row| &mut row.setting))
            .chain(joint_tests.iter_mut().map(|row| &mut row.setting))
            .chain(controls.iter_mut().map(|row| &mut row.setting));
        settings.for_each(|setting| *setting = prefix.iter().chain(setting.iter()).collect());
        self.comparisons.append(&mut comparisons);
        self.contrasts.append(&mut contrasts);
        self.joint_tests.append(&mut joint_tests);
        self.controls.append(&mut controls);
    }
}

/// Counts the `rows` with each of the [`VERDICTS`].
fn count_verdicts(rows: &[ReportRow]) -> [usize; 4] {
    VERDICTS.map(|verdict| rows.iter().filter(|row| row.effect.verdict == verdict).count())
}
