//! `ablate --task`: runs a task with and without resolution.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::OutputArgs;
use crate::document::Language;
use crate::experiment::{Experiment, ScoreOptions, contains_command, convert_points_to_margin, split_resolver_names};
use crate::stats::Direction;
use crate::{Context, Result, resolve, task};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct RunArgs {
    #[arg(long, required = true, value_name = "NAME|FILE.toml", help = format_task_help())]
    task: Option<String>,
    /// A name from `ablate data list`, NAME:SPLIT, or the path of your own data; may be repeated [default: sample]
    #[arg(long, value_name = "NAME|PATH")]
    dataset: Vec<String>,
    /// The language of the data, as an ISO 639 code; en, ja and ru have built-in resolvers [default: en]
    #[arg(long, value_name = "CODE")]
    lang: Option<Language>,
    #[arg(long, value_name = "R[,R...]", help = format_resolver_help())]
    resolver: Vec<String>,
    /// Display names for the resolvers, in the same order
    #[arg(long, value_name = "NAME[,NAME...]", value_delimiter = ',')]
    names: Vec<String>,
    /// The resolver, control or setting to test the other arms against [default: each placebo and control]
    #[arg(long, value_name = "NAME|KEY=VALUE")]
    baseline: Option<String>,
    #[arg(long, value_name = "KEY=V[,V...]", value_parser = parse_setting, help = format_setting_help())]
    set: Vec<(String, Vec<String>)>,
    /// The largest difference that counts as no effect; for scores outside 0 to 1, in their own unit [default: 1 point]
    #[arg(long, value_name = "POINTS")]
    margin: Option<f64>,
    /// The direction in which the scores of a cmd: task improve
    #[arg(long, value_parser = PossibleValuesParser::new(["maximize", "minimize"]).try_map(|name| name.parse::<Direction>()))]
    direction: Option<Direction>,
    /// The scores of a cmd: task are percentages
    #[arg(long)]
    percent: bool,
    /// Run each arm of a nondeterministic cmd: task N times; 1 also skips the check for nondeterminism
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// The random seed [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    pub(super) output: OutputArgs,
}

impl RunArgs {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        let experiment = self.build_experiment(context)?;
        if experiment.selects_all_tasks() || !experiment.additional_datasets.is_empty() {
            return self
                .output
                .run_and_emit(|| experiment.run_overview(context, &|scope| self.output.check_subdirectories(scope)));
        }
        self.output.run_and_emit(|| experiment.run(context))
    }

    /// Returns whether the resolvers of `experiment` were specified on the command line or in a task file.
    pub(super) fn has_explicit_resolvers(&self, experiment: &Experiment) -> bool {
        !self.resolver.is_empty() || !experiment.has_default_resolver()
    }

    /// Builds the experiment from the task name or task file, overridden by the command-line options.
    pub(super) fn build_experiment(&self, context: &Context) -> Result<Experiment> {
        let task = self.task.as_deref().unwrap_or_default();
        let is_file = !contains_command(task)
            && Path::new(task).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let mut experiment = if is_file {
            Experiment::from_user_file(Path::new(task), &context.read_options)?
        } else {
            Experiment::new(task)
        };
        if let Some(language) = self.lang {
            experiment = experiment.in_language(language);
        }
        if let Some((dataset, additional_datasets)) = self.dataset.split_first() {
            (experiment.dataset, experiment.additional_datasets) = (dataset.clone(), additional_datasets.to_vec());
        }
        if !self.resolver.is_empty() {
            experiment.resolvers = self.resolver.iter().flat_map(|names| split_resolver_names(names)).collect();
        }
        // A task file's `names` apply only to the resolvers in that file.
        if !self.resolver.is_empty() || !self.names.is_empty() {
            experiment.names = self.names.iter().map(|name| name.trim().to_owned()).collect();
        }
        experiment.baseline = self.baseline.clone().or(experiment.baseline);
        experiment
            .set
            .retain(|(key, _)| !self.set.iter().any(|(override_key, _)| override_key.eq_ignore_ascii_case(key)));
        experiment.set.extend(self.set.iter().cloned());
        experiment.seed = self.seed.unwrap_or(experiment.seed);
        experiment.margin = self.margin.map_or(Ok(experiment.margin), convert_points_to_margin)?;
        let Self { direction, percent, margin, repeats, .. } = *self;
        let native_margin = margin.filter(|_| contains_command(&experiment.task));
        experiment.score_options = ScoreOptions { direction, percent, native_margin, repeats };
        Ok(experiment)
    }
}

fn parse_setting(argument: &str) -> Result<(String, Vec<String>), &'static str> {
    let (key, values) = argument.split_once('=').ok_or("expected KEY=VALUE, such as rate=15,30")?;
    Ok((key.trim().to_owned(), task::split_setting_values(key.trim(), values)))
}

fn format_task_help() -> String {
    let names: Vec<&str> = task::ALL.iter().map(|task| task.name()).collect();
    format!("The task to run with and without resolution ({}), all, a task file, or cmd:COMMAND", names.join(", "))
}

fn format_resolver_help() -> String {
    format!(
        "The resolvers to evaluate ({}), or japanese, russian, events, R+events, gold, gold:0.7, placebo:R, file:PATH, cmd:COMMAND [default: {}, or that of --lang]",
        resolve::NAMES.join(", "),
        resolve::DEFAULT
    )
}

fn format_setting_help() -> String {
    let format_task_keys = |task: &&dyn task::Task| {
        let keys: Vec<&str> = task.settings().iter().map(|setting| setting.key).collect();
        format!("\n{}: {}", task.name(), keys.join(", "))
    };
    format!(
        "A setting; each value gives a row\nevery task: inject, min-confidence, metric{}",
        task::ALL.iter().map(format_task_keys).collect::<String>()
    )
}
