//! The definitions of the tables in `results/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::corpus::directory::is_ignored_file;
use crate::corpus::spec::{BUILTIN_PREFIX, strip_builtin_prefix};
use crate::experiment::{CurveSweep, Experiment};
use crate::resolve::neural_gate;
use crate::study::{self, Study};
use crate::{Error, Result};

static BUILT_IN_TASKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tasks");

/// The studies that train models or run long simulations.
const SLOW_STUDIES: [&str; 5] = ["calibration", "events", "japanese", "models", "russian"];

/// One page of `results/`.
pub(super) struct TableDefinition {
    pub(super) name: String,
    pub(super) title: String,
    /// Whether the table is skipped unless it is requested.
    pub(super) slow: bool,
    /// The user-supplied path of the task file, if it is outside `tasks/`.
    pub(super) external_path: Option<String>,
    pub(super) kind: TableKind,
}

pub(super) enum TableKind {
    Task {
        experiment: Box<Experiment>,
        /// The leading comment of the task file.
        description: String,
        /// The sweep settings, if the table is a curve.
        sweep: Option<CurveSweep>,
    },
    Study(&'static Study),
}

/// The section `[table]` of a task file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TableOptions {
    slow: bool,
    curve: bool,
}

impl TableDefinition {
    fn from_task_file(name: &str, text: &str, path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct TaskFileHeader {
            #[serde(default)]
            table: TableOptions,
        }
        let mut experiment = Box::new(Experiment::from_toml(text, path)?);
        let TaskFileHeader { table: TableOptions { slow, curve } } = toml::from_str(text)
            .map_err(|error| Error::input(path.display(), None, format!("in [table]: {}", error.message())))?;
        if curve && experiment.has_default_resolver() {
            // As in `ablate curve`, an empty list selects the default curve resolvers.
            experiment.resolvers.clear();
        }
        let description: Vec<&str> = text.lines().map_while(|line| Some(line.strip_prefix('#')?.trim())).collect();
        let title = experiment.title.clone().unwrap_or(format!(
            "{} on {}",
            experiment.task,
            strip_builtin_prefix(&experiment.dataset)
        ));
        Ok(Self {
            name: name.to_owned(),
            title,
            slow,
            external_path: None,
            kind: TableKind::Task {
                experiment,
                description: description.join(" "),
                sweep: curve.then(CurveSweep::default),
            },
        })
    }

    fn from_study(study: &'static Study) -> Self {
        let (name, title) = (study.name.to_owned(), study.question.to_owned());
        Self {
            name,
            title,
            slow: SLOW_STUDIES.contains(&study.name),
            external_path: None,
            kind: TableKind::Study(study),
        }
    }

    /// Returns whether the table needs the neural resolvers.
    pub(super) fn is_neural(&self) -> bool {
        match &self.kind {
            TableKind::Task { experiment, .. } => {
                experiment.resolvers.iter().any(|name| neural_gate::NAMES.contains(&&**name))
            }
            TableKind::Study(study) => matches!(study.name, "models" | "events"),
        }
    }

    /// Returns the file name of the Markdown page.
    pub(super) fn get_page_name(&self) -> String {
        format!("{}.md", self.name)
    }

    /// Returns the file name of the plot, which exists only for a curve.
    pub(super) fn get_plot_name(&self) -> String {
        format!("{}.svg", self.name)
    }

    /// Returns the names of all output files of the table, starting with the page.
    pub(super) fn list_file_names(&self) -> impl Iterator<Item = String> {
        let is_curve = matches!(self.kind, TableKind::Task { sweep: Some(_), .. });
        [self.get_page_name()].into_iter().chain(is_curve.then(|| self.get_plot_name()))
    }
}

/// The text of a task file, and the path against which its relative paths are resolved.
struct TaskSource {
    text: String,
    path: PathBuf,
    external_path: Option<String>,
}

/// Returns the built-in task files, overridden by those in `tasks/` under `root` and by those whose paths are among
/// `names`, and then the studies.
pub(super) fn load_tables(root: &Path, names: &[String]) -> Result<Vec<TableDefinition>> {
    let (mut sources, tasks_directory) = (BTreeMap::new(), root.join("tasks"));
    for file in BUILT_IN_TASKS.files().filter(|file| has_extension(file.path(), &["toml"])) {
        // No directory has this path, so a dataset in the file is always the built-in one.
        let path = Path::new(BUILTIN_PREFIX).join(file.path());
        let text = file.contents_utf8().expect("TOML is UTF-8").to_owned();
        sources.insert(file.path().display().to_string(), TaskSource { text, path, external_path: None });
    }
    for file in list_files(&tasks_directory, &["toml"])? {
        let path = tasks_directory.join(&file);
        let text = Experiment::read_file(&path, &Default::default())?;
        if !sources.get(&file).is_some_and(|built_in| built_in.text.lines().eq(text.lines())) {
            sources.insert(file, TaskSource { text, path, external_path: None });
        }
    }
    let mut paths_by_file = BTreeMap::new();
    for name in names.iter().filter(|name| has_extension(name.as_ref(), &["toml"])) {
        let (path, file) = (root.join(name), Path::new(name).file_name().unwrap_or_default().to_string_lossy());
        // `x.toml` and `tasks/x.toml` name a built-in table if there is no such file.
        let canonical_path = match path.canonicalize() {
            Err(_) if is_in_directory_or_bare(name, "tasks") => continue,
            result => result.map_err(Error::io(&path))?,
        };
        if paths_by_file
            .insert(file.clone(), canonical_path.clone())
            .is_some_and(|previous_path| previous_path != canonical_path)
        {
            return Err(Error::Usage(format!("two task files are named {file}, and would share a page; rename one")));
        }
        if tasks_directory.join(&*file).canonicalize().ok() != Some(canonical_path) {
            let source = TaskSource {
                text: Experiment::read_file(&path, &Default::default())?,
                path,
                external_path: Some(name.clone()),
            };
            sources.insert(file.into_owned(), source);
        }
    }
    let mut tables: Vec<TableDefinition> = study::ALL.iter().map(TableDefinition::from_study).collect();
    for (file, TaskSource { text, path, external_path }) in sources {
        let name = &file[..file.len() - ".toml".len()];
        let make_error = |message| Err(Error::input(path.display(), None, message));
        if name.starts_with('-')
            || !name.chars().all(|character| character.is_alphanumeric() || "-_.".contains(character))
        {
            return make_error(
                "the file name must consist of letters, digits, `_`, `.` and `-`, and not start with `-`",
            );
        }
        if name.eq_ignore_ascii_case("readme") || find_table(&tables, name).is_ok() {
            return make_error("the file name conflicts with another page of results/; rename the file");
        }
        tables.push(TableDefinition { external_path, ..TableDefinition::from_task_file(name, &text, &path)? });
    }
    tables.rotate_left(study::ALL.len());
    Ok(tables)
}

/// Returns the table named `name`, which may also be the path of its task file or page.
pub(super) fn find_table<'a>(tables: &'a [TableDefinition], name: &str) -> Result<&'a TableDefinition> {
    let path = Path::new(name);
    let is_page = has_extension(path, &["md"]) && is_in_directory_or_bare(name, "results");
    let table_name = path.file_stem().filter(|_| is_page || has_extension(path, &["toml"])).unwrap_or(path.as_os_str());
    let matching_table = tables.iter().find(|table| table_name.eq_ignore_ascii_case(&table.name));
    matching_table.ok_or_else(|| Error::unknown("table", name, tables.iter().map(|table| &table.name)))
}

/// Returns the sorted names of the non-hidden files in `directory` that have one of `extensions`. The list is empty if
/// `directory` does not exist.
pub(super) fn list_files(directory: &Path, extensions: &[&str]) -> Result<Vec<String>> {
    if !directory.is_dir() {
        return Ok(Vec::new());
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(directory).map_err(Error::io(directory))? {
        let entry = entry.map_err(Error::io(directory))?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !is_ignored_file(&entry.path()) && has_extension(Path::new(&name), extensions) && entry.path().is_file() {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

/// Whether `path` is a file name alone, or its parent is named `directory`.
fn is_in_directory_or_bare(path: &str, directory: &str) -> bool {
    Path::new(path).parent().is_some_and(|parent| parent == "" || parent.ends_with(directory))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension)))
}
