//! Every built-in task, or several datasets, in one run.

use super::analysis_cache::AnalysisCache;
use super::arm_roles::ArmRoles;
use super::baseline::{BaselineSpec, list_control_names};
use super::names::with_task;
use super::{Experiment, ExperimentProtocol, SAMPLE_NOTE};
use crate::corpus::Dataset;
use crate::report::{Overview, OverviewScope, SkippedRun};
use crate::task::{self, Task};
use crate::{Context, Error, Result};

type SettingOverrides = Vec<(String, Vec<String>)>;

/// A callback that can reject a run after its tasks and datasets are known.
type ScopeCheck<'a> = dyn Fn(&OverviewScope) -> Result<()> + Sync + 'a;

impl Experiment {
    /// Returns whether `task` is `all`, which is run by [`Experiment::compute_overview`].
    pub(crate) fn selects_all_tasks(&self) -> bool {
        self.task.eq_ignore_ascii_case("all")
    }

    /// Runs every built-in task that is compatible with the dataset and settings, instead of `task`, and lists the
    /// skipped tasks.
    ///
    /// With `additional_datasets` it runs on each dataset, and runs only `task` unless that is `all`.
    pub fn compute_overview(&self, context: &impl AsRef<Context>) -> Result<Overview> {
        self.run_overview(context.as_ref(), &|_| Ok(()))
    }

    /// Runs [`Experiment::compute_overview`], calling `check_scope` after loading the datasets and before running any task.
    pub(crate) fn run_overview(&self, context: &Context, check_scope: &ScopeCheck) -> Result<Overview> {
        let (mut overview, warnings) = context.collect_warnings(|context| self.run_tasks(context, check_scope))?;
        overview.all.notes.splice(..0, warnings);
        overview.all.title.clone_from(&self.title);
        Ok(overview)
    }

    fn runs_all_tasks(&self) -> bool {
        self.selects_all_tasks() || self.additional_datasets.is_empty()
    }

    fn run_tasks(&self, context: &Context, check_scope: &ScopeCheck) -> Result<Overview> {
        let prepare_arms = |tasks: &[&dyn Task]| {
            let (arms, roles) = self.load_arms(context, tasks)?;
            self.check_protocols(tasks, &roles)?;
            Ok((arms, roles, tasks.iter().map(|task| task.name().to_owned()).collect::<Vec<_>>()))
        };
        let (arms, roles, tasks) = match self.runs_all_tasks() {
            true => self.score_options.check_unused("all").and_then(|()| prepare_arms(task::ALL))?,
            false => with_task(&self.task, &self.score_options, |task| prepare_arms(&[task]))?,
        };
        let datasets = self.load_datasets(context)?;
        let scope = OverviewScope { tasks, datasets: datasets.iter().map(|dataset| dataset.name.clone()).collect() };
        check_scope(&scope)?;

        let (mut reports, mut skipped) = (Vec::new(), Vec::new());
        for dataset in datasets {
            let mut analysis_cache = AnalysisCache::default();
            for task_name in &scope.tasks {
                // A `cmd:` task keeps the items of its first run, so each dataset gets a new one.
                let outcome = with_task(task_name, &self.score_options, |task| {
                    let protocol = match self.build_protocol(task, &roles) {
                        Ok(protocol) => protocol,
                        Err(error) => return Ok(Err(error.to_string())),
                    };
                    let (report, prepared) =
                        match self.prepare_run(context, task, protocol, dataset.clone(), &arms, &mut analysis_cache) {
                            Err(Error::Data(reason)) => return Ok(Err(reason)),
                            other => other?,
                        };
                    let report = self.run_comparisons(report, &prepared, &arms, &roles)?;
                    analysis_cache.insert_documents(&prepared.records, prepared.documents);
                    Ok(Ok(report))
                })?;
                match outcome {
                    Ok(report) => reports.push(report),
                    Err(reason) => {
                        let reason =
                            reason.trim_start_matches(&format!("{task_name} on {}: ", dataset.name)).to_owned();
                        skipped.push(SkippedRun { task: task_name.clone(), dataset: dataset.name.clone(), reason });
                    }
                }
            }
        }
        if reports.is_empty() {
            let describe =
                |run: &SkippedRun| format!("\n{}: {}", scope.describe_run(&run.task, &run.dataset), run.reason);
            let reasons: String = skipped.iter().map(describe).collect();
            return Err(Error::Data(format!("no task can run on {}{reasons}", scope.datasets.join(", "))));
        }
        self.assign_verdicts(&mut reports);
        let mut overview = Overview::new(reports, skipped, scope);
        if overview.all.task == "all" && overview.tasks.iter().any(|report| report.demonstration) {
            overview.all.notes.retain(|note| !note.contains(SAMPLE_NOTE));
            overview.all.notes.push(format!("{SAMPLE_NOTE}ablate --task all --dataset gum"));
        }
        Ok(overview)
    }

    /// Loads all datasets before any task runs, so that an invalid name fails early. Duplicates are dropped.
    fn load_datasets(&self, context: &Context) -> Result<Vec<Dataset>> {
        let (store, mut datasets) = (self.open_store(context), Vec::<Dataset>::new());
        for name in [&self.dataset].into_iter().chain(&self.additional_datasets) {
            let dataset = store.load_and_log(name)?;
            if datasets.iter().all(|other| other.name != dataset.name) {
                datasets.push(dataset);
            }
        }
        Ok(datasets)
    }

    /// Fails if a setting or the baseline is accepted by none of `tasks`.
    fn check_protocols(&self, tasks: &[&dyn Task], roles: &ArmRoles) -> Result<()> {
        if !self.runs_all_tasks() {
            return self.build_protocol(tasks[0], roles).map(drop);
        }
        self.check_settings_accepted()?;
        let Some(baseline @ BaselineSpec::Setting { key, .. }) = &roles.baseline else { return Ok(()) };
        let build = |&task: &&dyn Task| {
            ExperimentProtocol::with_baseline(task, &self.filter_settings_for_task(task), self.language, Some(baseline))
        };
        if tasks.iter().any(|task| build(task).is_ok()) {
            return Ok(());
        }
        let owner = tasks.iter().find(|task| task.settings().iter().any(|setting| setting.key == key));
        build(owner.unwrap_or(&tasks[0])).map(drop)
    }

    /// Builds the protocol of `task`. In a run of all tasks, a task without the baseline uses the default contrasts.
    fn build_protocol(&self, task: &dyn Task, roles: &ArmRoles) -> Result<ExperimentProtocol> {
        if !self.runs_all_tasks() {
            return ExperimentProtocol::with_baseline(task, &self.set, self.language, roles.baseline.as_ref());
        }
        let set = self.filter_settings_for_task(task);
        let baseline = roles.baseline.as_ref().filter(|baseline| match baseline {
            BaselineSpec::Control(name) => list_control_names(&[task]).contains(name),
            _ => true,
        });
        ExperimentProtocol::with_baseline(task, &set, self.language, baseline)
            .or_else(|_| ExperimentProtocol::new(task, &set, self.language))
    }

    /// Returns the values in `set` that `task` accepts. If it accepts no requested injection, all are kept, so that
    /// building the protocol fails.
    fn filter_settings_for_task(&self, task: &dyn Task) -> SettingOverrides {
        let filter_values = |(key, values): &(String, Vec<String>)| {
            let accepted_values: Vec<_> =
                values.iter().filter(|value| self.check_setting_value(task, key, value).is_ok()).cloned().collect();
            match accepted_values.is_empty() {
                true => key.eq_ignore_ascii_case("inject").then(|| (key.clone(), values.clone())),
                false => Some((key.clone(), accepted_values)),
            }
        };
        self.set.iter().filter_map(filter_values).collect()
    }

    fn check_settings_accepted(&self) -> Result<()> {
        let mut keys: Vec<&str> =
            task::ALL.iter().flat_map(|task| task.settings()).map(|setting| setting.key).collect();
        keys.extend(["inject", "min-confidence", "metric"]);
        keys.sort_unstable();
        keys.dedup();
        for (key, values) in &self.set {
            let key = task::match_name("setting", key, &keys)?;
            let owner = task::ALL.iter().find(|task| task.settings().iter().any(|setting| setting.key == key));
            for value in values
                .iter()
                .filter(|value| task::ALL.iter().all(|&task| self.check_setting_value(task, key, value).is_err()))
            {
                if key == "metric" {
                    return Err(Error::unknown(key, value, task::ALL.iter().flat_map(|task| task.metrics())));
                }
                self.check_setting_value(*owner.unwrap_or(&task::ALL[0]), key, value)?;
            }
        }
        Ok(())
    }

    fn check_setting_value(&self, task: &dyn Task, key: &str, value: &str) -> Result<()> {
        ExperimentProtocol::new(task, &[(key.to_owned(), vec![value.to_owned()])], self.language).map(drop)
    }
}
