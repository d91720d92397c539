//! `ablate completions`: generates a shell completion script for the commands, options and values.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command};
use clap_complete::Shell;

use super::output::print_stdout;
use crate::corpus::list_manifests;
use crate::document::Language;
use crate::{Result, resolve, study, task};

#[derive(clap::Args)]
pub(super) struct CompletionsArgs {
    /// The shell to generate the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl CompletionsArgs {
    pub(super) fn execute(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut add_completion_values(super::build_command()), "ablate", &mut script);
        print_stdout(&String::from_utf8_lossy(&script))
    }
}

/// Adds completion values to the arguments of `command` that also accept free-form values, which the parser therefore
/// cannot enumerate. `--dataset` keeps path completion.
fn add_completion_values(command: Command) -> Command {
    let lists_datasets = matches!(command.get_name(), "list" | "fetch");
    let add_values = |arg: Arg| {
        let names: Vec<&'static str> = match arg.get_id().as_str() {
            "task" => task::ALL.iter().map(|task| task.name()).chain(["all"]).collect(),
            "resolver" => resolve::NAMES.iter().copied().chain(["japanese", "russian", "events", "gold"]).collect(),
            "study" => study::ALL.iter().map(|study| study.name).collect(),
            "lang" => Language::ALL.map(Language::code).into(),
            "names" if lists_datasets => list_manifests().iter().map(|manifest| manifest.name.as_str()).collect(),
            _ => return arg,
        };
        arg.value_parser(PossibleValuesParser::new(names))
    };
    command.mut_args(add_values).mut_subcommands(add_completion_values)
}
