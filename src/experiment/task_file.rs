//! Task files: experiments written in TOML.

use std::path::Path;

use serde::Deserialize;
use toml::{Table, Value};

use super::{Experiment, PublishedScores, contains_command, convert_points_to_margin};
use crate::context::ReadOptions;
use crate::corpus::spec::{BUILTIN_PREFIX, check_unambiguous, find_manifest};
use crate::corpus::{read_user_text, split};
use crate::document::Language;
use crate::task::{self, Allowed};
use crate::{Error, Result};

/// The maximum size of a task file.
const MAX_TASK_FILE_BYTES: u64 = 1 << 20;

const QUOTING_HINT: &str = "; put a path with backslashes in single quotes";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskFile {
    title: Option<String>,
    task: String,
    dataset: Option<Value>,
    column: Option<Value>,
    #[serde(rename = "label-map", alias = "label_map")]
    label_map: Option<Value>,
    lang: Option<Language>,
    resolver: Option<Value>,
    names: Option<Value>,
    baseline: Option<String>,
    seed: Option<u64>,
    margin: Option<f64>,
    #[serde(default)]
    set: Table,
    #[serde(default)]
    paper: Vec<PublishedScores>,
    /// Only `ablate tables` reads this table.
    #[serde(default, rename = "table")]
    _table: Table,
}

impl Experiment {
    /// Reads the experiment from the task file at `path`. Dataset and chain paths are relative to that file.
    pub fn from_file(path: &Path) -> Result<Self> {
        Self::from_user_file(path, &ReadOptions::default())
    }

    /// Reads a task file like [`Experiment::from_file`], with the fallback encoding of `options`.
    pub(crate) fn from_user_file(path: &Path, options: &ReadOptions) -> Result<Self> {
        Self::from_toml(&Self::read_file(path, options)?, path)
    }

    /// Returns the decoded text of the task file at `path`.
    pub(crate) fn read_file(path: &Path, options: &ReadOptions) -> Result<String> {
        if path.metadata().map_err(Error::io(path))?.len() > MAX_TASK_FILE_BYTES {
            return Err(Error::input(path.display(), None, "the task file exceeds the limit of 1 MiB"));
        }
        read_user_text(path, options)
    }

    /// Parses `text`, the content of the task file at `path`.
    pub(crate) fn from_toml(text: &str, path: &Path) -> Result<Self> {
        let make_error = |message: String| Error::input(path.display(), None, message);
        let file: TaskFile = toml::from_str(text).map_err(|error| {
            let line = error.span().map(|span| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1);
            let hint = if error.message().contains("escape") || error.message().contains("unicode") {
                QUOTING_HINT
            } else {
                ""
            };
            Error::input(path.display(), line, format!("{}{hint}", error.message()))
        })?;

        let mut experiment = Self { title: file.title, paper: file.paper, ..Self::new(file.task) }
            .in_language(file.lang.unwrap_or_default());
        experiment.seed = file.seed.unwrap_or(experiment.seed);
        if let Some(points) = file.margin {
            experiment.margin = convert_points_to_margin(points).map_err(|error| make_error(error.to_string()))?;
        }
        if let Some(dataset) = &file.dataset {
            let names = list_strings("dataset", dataset).map_err(make_error)?.into_iter();
            experiment.additional_datasets = names.map(|name| locate_dataset(path, name)).collect::<Result<_>>()?;
            experiment.dataset = experiment.additional_datasets.remove(0);
        }
        if let Some(names) = &file.names {
            experiment.names = list_strings("names", names).map_err(make_error)?;
        }
        experiment.baseline = file.baseline.map(|name| resolve_chain_file_path(path, name));
        let options = &mut experiment.read_options;
        read_assignments(options, "column", file.column, ReadOptions::parse_columns, ReadOptions::set_column)
            .and_then(|()| {
                read_assignments(
                    options,
                    "label-map",
                    file.label_map,
                    ReadOptions::parse_label_map,
                    ReadOptions::map_label,
                )
            })
            .map_err(|error| make_error(error.to_string()))?;
        if let Some(resolver) = &file.resolver {
            let names = parse_values("resolver", resolver).map_err(make_error)?;
            experiment.resolvers = names.into_iter().map(|name| resolve_chain_file_path(path, name)).collect();
        }
        for (key, value) in &file.set {
            let mut values = parse_values(key, value).map_err(make_error)?;
            if matches!(task::find_allowed_values(key), Some(Allowed::Path)) {
                values = values.into_iter().map(|value| resolve_relative_path(path, value)).collect();
            }
            experiment.set.push((key.clone(), values));
        }
        // In double quotes, TOML reads the start of `\texts` or `\news` as a tab or a line break.
        let arms = || experiment.resolvers.iter().chain(&experiment.baseline);
        let datasets = [&experiment.dataset].into_iter().chain(&experiment.additional_datasets);
        if let Some(name) = arms().chain(datasets).find(|name| name.contains(char::is_control)) {
            return Err(make_error(format!("{name:?} contains a control character{QUOTING_HINT}")));
        }
        if arms().chain([&experiment.task]).any(|name| contains_command(name)) {
            return Err(make_error(
                "a task file cannot run a command; pass `cmd:` with --task or --resolver on the command line".into(),
            ));
        }
        Ok(experiment)
    }
}

/// Resolves the `dataset` of the task file `file` to a spec that is valid in the working directory.
fn locate_dataset(file: &Path, dataset: String) -> Result<String> {
    if find_manifest(&dataset).is_err() {
        return Ok(resolve_relative_path(file, dataset));
    }
    check_unambiguous(&dataset, file.parent().unwrap_or(Path::new("")))
        .map_err(|error| Error::Usage(format!("{}: {error}", file.display())))?;
    let is_shadowed = check_unambiguous(&dataset, Path::new("")).is_err();
    Ok(if is_shadowed { format!("{BUILTIN_PREFIX}{dataset}") } else { dataset })
}

/// Joins `dataset` to the directory of `file` if that path exists. Otherwise returns `dataset` unchanged.
fn resolve_relative_path(file: &Path, dataset: String) -> String {
    let directory = file.parent().unwrap_or(Path::new(""));
    let without_split = split::parse_split_suffix(&dataset).map_or(&dataset[..], |(path, _)| path);
    if [&dataset[..], without_split].iter().any(|path| directory.join(path).exists()) {
        return directory.join(dataset).display().to_string();
    }
    dataset
}

/// Returns the resolver `name` with any `file:` path resolved relative to the directory of `file`.
fn resolve_chain_file_path(file: &Path, name: String) -> String {
    match name.split_once("file:") {
        Some((wrapper, path)) => format!("{wrapper}file:{}", resolve_relative_path(file, path.to_owned())),
        None => name,
    }
}

/// Returns one string, or the strings of a list that is not empty. Commas within a string are kept.
fn list_strings(key: &str, value: &Value) -> Result<Vec<String>, String> {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let strings: Option<Vec<String>> = values.iter().map(|value| value.as_str().map(str::to_owned)).collect();
    strings.filter(|strings| !strings.is_empty()).ok_or_else(|| format!("{key} must be a string or a list of strings"))
}

/// Applies the value of `key`, which is a string as on the command line or a table, to `options`.
fn read_assignments(
    options: &mut ReadOptions,
    key: &str,
    value: Option<Value>,
    parse_list: fn(&mut ReadOptions, &str) -> Result<()>,
    assign: fn(&mut ReadOptions, &str, &str) -> Result<()>,
) -> Result<()> {
    match value {
        None => Ok(()),
        Some(Value::Table(table)) => table.iter().try_for_each(|(name, value)| match value {
            Value::String(text) => assign(options, name, text),
            Value::Integer(_) | Value::Boolean(_) => assign(options, name, &value.to_string()),
            other => Err(Error::Usage(format!("{key}.{name} must be a string, not a {}", other.type_str()))),
        }),
        Some(list) => {
            parse_values(key, &list).map_err(Error::Usage)?.iter().try_for_each(|item| parse_list(options, item))
        }
    }
}

/// Converts `value`, a scalar or a list, to strings in command-line syntax.
fn parse_values(key: &str, value: &Value) -> Result<Vec<String>, String> {
    match value {
        Value::String(text) => Ok(task::split_setting_values(key, text)),
        Value::Integer(number) => Ok(vec![number.to_string()]),
        Value::Float(number) => Ok(vec![number.to_string()]),
        Value::Boolean(boolean) => Ok(vec![boolean.to_string()]),
        Value::Array(list) if list.is_empty() => Err(format!("{key} is an empty list; add a value or remove the key")),
        Value::Array(list) => {
            Ok(list.iter().map(|value| parse_values(key, value)).collect::<Result<Vec<_>, _>>()?.concat())
        }
        other => Err(format!("{key} must be a name, a number or a list of them, not a {}", other.type_str())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_toml_on_mutated_input_returns_error_or_experiment_without_commands() {
        let seed = "title = 'é'\ntask = \"terms\"\ndataset = 'a:b'\nlang = 'ru'\nresolver = ['none', 'file:x,cmd']\nseed = 1\n\
                margin = 0.5\n[set]\ntop = [5, [1.5, true]]\n[[paper]]\nmetric = 'f1'\nwithout = 0.1\nwith = 0.2\n[table]\nslow = true\n";
        crate::fuzz::run_fuzzer(&[seed], |bytes| {
            let experiment = Experiment::from_toml(&String::from_utf8_lossy(bytes), Path::new("a.toml"))?;
            assert!(experiment.margin > 0.0 && !experiment.resolvers.iter().any(|name| name.starts_with("cmd:")));
            Ok(())
        });
    }
}
