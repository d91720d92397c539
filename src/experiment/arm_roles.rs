//! The display names (`--names`) and the baseline (`--baseline`) of the arms of a run.

use std::collections::BTreeMap;

use super::arm::Arm;
use super::baseline::{BaselineSpec, list_control_names};
use crate::task::Task;
use crate::{Error, Result};

pub(super) struct ArmRoles {
    /// Maps each display name from `--names` to its resolver.
    pub(super) names: BTreeMap<String, String>,
    pub(super) baseline: Option<BaselineSpec>,
}

impl ArmRoles {
    /// Checks `names` and `baseline` against the `arms` and `tasks` of a run.
    pub(super) fn new(arms: &[Arm], names: &[String], baseline: Option<&str>, tasks: &[&dyn Task]) -> Result<Self> {
        let resolvers: Vec<&str> = arms.iter().map(Arm::name).collect();
        if ![0, arms.len()].contains(&names.len()) {
            let (actual, expected) = (names.len(), arms.len());
            return Err(Error::Usage(format!(
                "--names: expected one name for each of the {expected} resolver(s), found {actual}"
            )));
        }
        let controls = list_control_names(tasks);
        let mut display_names = BTreeMap::new();
        for (name, &resolver) in names.iter().zip(&resolvers) {
            let is_control = name != resolver && controls.contains(name);
            if name.is_empty() || is_control || display_names.insert(name.clone(), resolver.to_owned()).is_some() {
                return Err(Error::Usage(format!("--names: `{name}` is empty, repeated or the name of a control")));
            }
        }
        let baseline = baseline.map(|argument| BaselineSpec::parse(argument, &resolvers, names, tasks)).transpose()?;
        Ok(Self { names: display_names, baseline })
    }

    /// Appends the baseline to `arms` if it is a resolver that is not among them. `load_arm` loads a resolver by name.
    pub(super) fn add_baseline_arm(
        &mut self,
        arms: &mut Vec<Arm>,
        tasks: &[&dyn Task],
        load_arm: impl FnOnce(&str) -> Result<Arm>,
    ) -> Result<()> {
        let Some(BaselineSpec::Resolver(name)) = &mut self.baseline else { return Ok(()) };
        let find_arm = |arms: &[Arm]| arms.iter().position(|arm| arm.name() == name || arm.has_unmasked_name(name));
        let index = find_arm(arms).unwrap_or(arms.len());
        if index == arms.len() {
            let arm = load_arm(name).map_err(|error| match error {
                Error::Unknown { kind, name, valid } if kind == "resolver" => {
                    let others = list_control_names(tasks).into_iter().chain(["KEY=VALUE".to_owned()]);
                    Error::unknown("baseline", &name, valid.into_iter().chain(others))
                }
                other => other,
            })?;
            arm.append_to(arms);
        }
        // The name of a command is recorded with its secrets masked.
        arms[index].name().clone_into(name);
        if arms.len() == 1 {
            return Err(Error::Usage(format!("--baseline {name} needs another resolver to test against it")));
        }
        Ok(())
    }
}
