//! Parsing of the values of `--task` and `--resolver`.

use super::command::{COMMAND_PREFIX, CommandTask};
use super::score_options::ScoreOptions;
use crate::report::PLACEBO_PREFIX;
use crate::task::{self, Task};
use crate::{Error, Result};

/// Splits `list` at commas. A command may contain commas, so it extends to the end of `list`.
pub(crate) fn split_resolver_names(list: &str) -> Vec<String> {
    let (mut names, mut rest) = (Vec::new(), list);
    while !rest.trim_start().trim_start_matches(PLACEBO_PREFIX).starts_with(COMMAND_PREFIX)
        && let Some((name, remainder)) = rest.split_once(',')
    {
        names.push(name.trim().to_owned());
        rest = remainder;
    }
    names.push(rest.trim().to_owned());
    names
}

/// Returns whether `name` contains `cmd:` at any position, and could therefore run a command.
pub(crate) fn contains_command(name: &str) -> bool {
    name.to_ascii_lowercase().contains(COMMAND_PREFIX)
}

/// Looks up or creates the task `name`, and calls `run` with it.
pub(super) fn with_task<T>(name: &str, options: &ScoreOptions, run: impl FnOnce(&dyn Task) -> Result<T>) -> Result<T> {
    if name.starts_with(COMMAND_PREFIX) {
        return run(&CommandTask::new(name, options.percent)?);
    }
    options.check_unused(name)?;
    run(task::by_name(name).map_err(|error| match error {
        Error::Unknown { kind, name, valid } => {
            Error::unknown(&kind, &crate::process::mask_name(&name), valid.iter().map(String::as_str).chain(["all"]))
        }
        other => other,
    })?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_resolver_names_keeps_commas_inside_command() {
        assert_eq!(split_resolver_names("none, gold:0.7"), ["none", "gold:0.7"]);
        assert_eq!(split_resolver_names("gold, cmd:run --gpus 0,1"), ["gold", "cmd:run --gpus 0,1"]);
        assert_eq!(split_resolver_names("placebo:cmd:cut -d, -f1"), ["placebo:cmd:cut -d, -f1"]);
    }
}
