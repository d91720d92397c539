//! The command line: parses arguments and prints results.

mod compare;
mod completions;
mod curve;
mod data;
mod examples;
mod output;
mod resolve;
mod run;
mod score;
mod study;
mod tables;
mod train;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{Context, Error, Result, task};

/// Does resolving anaphora help your task, and how good must the resolver be?
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
#[command(subcommand_negates_reqs = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    run: run::RunArgs,
    /// The number of threads; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The encoding of any input that is not Unicode, such as windows-1252, windows-1251 or shift_jis
    #[arg(long, global = true, value_name = "NAME")]
    encoding: Option<String>,
    /// Reuse the output of a cmd: resolver or task from earlier runs with this key; change the key when the command changes
    #[arg(long, global = true, value_name = "KEY", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    cache_key: Option<String>,
    /// Map a field to a column or JSON key of the input, such as text=body
    #[arg(long, global = true, value_name = "KEY=NAME[,...]")]
    column: Vec<String>,
    /// Map the labels of the input to new values, such as 0=yes,1=no,2=no for entailment
    #[arg(long, global = true, allow_hyphen_values = true, value_name = "LABEL=NEW[,...]")]
    label_map: Vec<String>,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Plot the effect against the accuracy of resolution, and find the break-even
    Curve(curve::CurveArgs),
    /// Test the difference between two CSV files of per-item results
    Compare(compare::CompareArgs),
    /// Find the coreference chains of texts
    Resolve(resolve::ResolveArgs),
    /// Score chains against a key
    Score(score::ScoreArgs),
    /// Run a study of resolvers and print its tables
    Study(study::StudyArgs),
    /// Regenerate the tables in results/, or check them
    Tables(tables::TablesArgs),
    /// Rebuild a built-in model, or train one on your own corpus
    Train(train::TrainArgs),
    /// List and download datasets
    #[command(subcommand)]
    Data(data::DataCommand),
    /// Print a shell completion script
    Completions(completions::CompletionsArgs),
}

/// Parses the process arguments, runs the command and returns its exit code.
pub fn main() -> ExitCode {
    match parse_arguments().and_then(execute_command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::log_warning(&format!("error: {error}"));
            ExitCode::from(if error.is_usage() { 2 } else { 1 })
        }
    }
}

fn build_command() -> clap::Command {
    examples::add_help_examples(Cli::command(), "")
}

fn parse_arguments() -> Result<Cli> {
    let first_argument = std::env::args_os().nth(1).unwrap_or_default();
    if let Ok(task) = task::by_name(&first_argument.to_string_lossy()) {
        return Err(Error::Usage(format!("a task is not a subcommand; use: ablate --task {}", task.name())));
    }
    let mut command = build_command();
    let matches = command.get_matches_mut();
    // Run options before a subcommand would be ignored. clap's built-in check would also reject --threads there.
    let is_given = |arg: &&clap::Arg| matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);
    let mut run_arguments = command
        .get_arguments()
        .filter(|arg| !arg.is_global_set() && !matches!(arg.get_id().as_str(), "help" | "version"));
    if let Some((name, arg)) = matches.subcommand_name().zip(run_arguments.find(is_given)) {
        return Err(Error::Usage(format!("--{} cannot be used before `{name}`", arg.get_id())));
    }
    Ok(Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}

fn execute_command(cli: Cli) -> Result<()> {
    let mut context = Context::from_env().with_warning_handler(output::log_warning);
    context.show_progress = true;
    context.cache_key = cli.cache_key;
    if let Some(thread_count) = cli.threads {
        context = context.with_threads(thread_count.get())?;
    }
    if let Some(label) = &cli.encoding {
        context.read_options.set_encoding(label)?;
    }
    cli.column.iter().try_for_each(|list| context.read_options.parse_columns(list))?;
    cli.label_map.iter().try_for_each(|list| context.read_options.parse_label_map(list))?;
    let context = &context;
    match cli.command {
        Some(CliCommand::Curve(args)) => args.execute(context),
        Some(CliCommand::Compare(args)) => context.install(|| args.execute(context)),
        Some(CliCommand::Resolve(args)) => args.execute(context),
        Some(CliCommand::Score(args)) => context.install(|| args.execute(context)),
        Some(CliCommand::Study(args)) => args.execute(context),
        Some(CliCommand::Tables(args)) => args.execute(context),
        Some(CliCommand::Data(command)) => command.execute(context),
        Some(CliCommand::Train(args)) => args.execute(context),
        Some(CliCommand::Completions(args)) => args.execute(),
        None => cli.run.execute(context),
    }
}
