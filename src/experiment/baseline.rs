//! The value of `--baseline`: the resolver, control or setting that the other arms are tested against.

use std::fmt;

use crate::task::Task;
use crate::{Error, Result};

/// The name of the arm without resolution.
const NO_RESOLUTION: &str = "none";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum BaselineSpec {
    /// The arm without resolution, which every run has.
    NoResolution,
    /// A resolver, by its name in `--resolver`.
    Resolver(String),
    /// A control of the task.
    Control(String),
    /// One value of a setting. The rows with its other values are tested against it.
    Setting { key: String, value: String },
}

impl BaselineSpec {
    /// Parses `argument` for a run of `tasks` with the arms `resolvers`, whose `display_names` are those of `--names`.
    /// A name that is neither an arm nor a control is parsed as an additional resolver.
    pub(super) fn parse(
        argument: &str,
        resolvers: &[impl AsRef<str>],
        display_names: &[String],
        tasks: &[&dyn Task],
    ) -> Result<Self> {
        let find_arm = |name: &str| {
            let index = display_names.iter().position(|display_name| display_name == name);
            let index = index.or_else(|| resolvers.iter().position(|resolver| resolver.as_ref() == name))?;
            Some(resolvers.get(index)?.as_ref().to_owned())
        };
        let parse_resolver = |name: &str| match find_arm(name).unwrap_or_else(|| name.to_owned()) {
            name if name == NO_RESOLUTION => Self::NoResolution,
            name => Self::Resolver(name),
        };
        let controls = list_control_names(tasks);
        let is_control = |name: &str| controls.iter().any(|control| control == name);

        let argument = argument.trim();
        match (find_arm(argument).is_some(), is_control(argument)) {
            (true, true) => {
                return Err(Error::Usage(format!(
                    "--baseline {argument} names both a resolver and a control; write resolver={argument} or control={argument}"
                )));
            }
            (true, false) => return Ok(parse_resolver(argument)),
            (false, true) => return Ok(Self::Control(argument.to_owned())),
            (false, false) => {}
        }
        // The `=` in `cmd:program --size=2` or `file:a=b.jsonl` follows a colon.
        let Some((key, value)) = argument.split_once('=').filter(|(key, _)| !key.contains([':', '/', '\\'])) else {
            return Ok(parse_resolver(argument));
        };
        match (key.trim().to_ascii_lowercase().as_str(), value.trim()) {
            ("resolver", name) => Ok(parse_resolver(name)),
            ("control", name) if is_control(name) => Ok(Self::Control(name.to_owned())),
            ("control", name) => Err(Error::unknown("control", name, &controls)),
            (key @ ("metric" | "task" | "dataset"), _) => Err(Error::Usage(format!(
                "--baseline {argument}: a contrast pairs the same items on the same metric, so `{key}` cannot differ"
            ))),
            (key, value) => Ok(Self::Setting { key: key.to_owned(), value: value.to_owned() }),
        }
    }
}

impl fmt::Display for BaselineSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoResolution => formatter.write_str(NO_RESOLUTION),
            Self::Resolver(name) | Self::Control(name) => formatter.write_str(name),
            Self::Setting { key, value } => write!(formatter, "{key}={value}"),
        }
    }
}

/// Returns the distinct names of the controls of `tasks`.
pub(super) fn list_control_names(tasks: &[&dyn Task]) -> Vec<String> {
    let mut names: Vec<String> =
        tasks.iter().flat_map(|task| task.controls()).map(|control| control.name.to_owned()).collect();
    names.sort();
    names.dedup();
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task;

    fn parse(argument: &str) -> Result<BaselineSpec> {
        let display_names = ["Ours", "Chance"].map(String::from);
        BaselineSpec::parse(argument, &["fast", "random"], &display_names, &[task::by_name("summarise")?])
    }

    #[test]
    fn parse_distinguishes_resolvers_controls_and_settings() {
        let resolver = |name: &str| BaselineSpec::Resolver(name.to_owned());
        for (argument, expected) in [
            ("fast", resolver("fast")),
            ("Chance", resolver("random")),
            ("resolver=random", resolver("random")),
            ("mars06", resolver("mars06")),
            ("cmd:run --size=2", resolver("cmd:run --size=2")),
            ("none", BaselineSpec::NoResolution),
            ("lead", BaselineSpec::Control("lead".into())),
            ("control=random", BaselineSpec::Control("random".into())),
            ("Rate = 15", BaselineSpec::Setting { key: "rate".into(), value: "15".into() }),
        ] {
            assert_eq!(parse(argument).unwrap(), expected, "{argument}");
        }
    }

    #[test]
    fn parse_rejects_ambiguous_names_and_unpaired_keys() {
        for (argument, expected_fragment) in
            [("random", "control=random"), ("metric=f1", "`metric`"), ("control=title", "lead")]
        {
            assert!(parse(argument).unwrap_err().to_string().contains(expected_fragment), "{argument}");
        }
    }
}
