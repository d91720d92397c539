//! Generates the directory `results/`: a page for each task file and each study, and an index.

mod catalogue;
mod page;
mod results_directory;
mod status;

use std::path::Path;

use self::catalogue::TableDefinition;
use self::results_directory::ResultsDirectory;
pub(crate) use self::status::{TableStatus, TablesMode};
use crate::corpus::{Store, get_manifest};
use crate::{Error, Result};

/// The tables to compute, and whether to write or check them.
#[derive(Clone, Debug, Default)]
pub(crate) struct TablesRequest {
    /// Table names or task file paths. An empty list selects all tables that are not slow.
    pub names: Vec<String>,
    /// Whether to write or check the tables.
    pub mode: TablesMode,
    /// Whether to compute slow tables that are not named.
    pub slow: bool,
    /// Whether to download missing corpora, regardless of their licence.
    pub fetch: bool,
}

impl TablesRequest {
    /// Computes the tables for `results/` under `root`, and calls `report_status` for each table or file.
    /// Files in `tasks/` under `root` add to the built-in ones or replace them.
    pub(crate) fn run(
        &self,
        root: &Path,
        store: Store,
        mut report_status: impl FnMut(&str, &TableStatus) -> Result<()>,
    ) -> Result<()> {
        let Self { names, mode, .. } = self;
        let tables = catalogue::load_tables(root, names)?;
        let named_tables = names.iter().map(|name| catalogue::find_table(&tables, name)).collect::<Result<Vec<_>>>()?;
        let is_named = |table: &TableDefinition| named_tables.iter().any(|named_table| named_table.name == table.name);
        let selected_tables: Vec<&TableDefinition> =
            tables.iter().filter(|table| names.is_empty() || is_named(table)).collect();
        let get_skip_status = |table: &TableDefinition| match table {
            _ if is_named(table) => None,
            _ if table.slow && !self.slow => Some(TableStatus::Slow(table.name.clone())),
            _ => (table.is_neural() && !cfg!(feature = "neural")).then_some(TableStatus::MissingNeuralFeature),
        };

        let results_directory = ResultsDirectory::new(root.join("results"), *mode);
        let files = selected_tables
            .iter()
            .filter(|table| get_skip_status(table).is_none())
            .flat_map(|table| table.list_file_names());
        files
            .chain([page::INDEX_FILE_NAME.to_owned()])
            .try_for_each(|file| results_directory.check_overwrite(&file))?;

        let (mut computed_count, mut stale_count) = (0, 0);
        let mut report_status = |name: &str, status: TableStatus| {
            stale_count +=
                usize::from(matches!(status, TableStatus::Missing | TableStatus::Differs(_) | TableStatus::Orphaned));
            report_status(name, &status)
        };
        for table in selected_tables {
            if let Some(status) = get_skip_status(table) {
                report_status(&table.name, status)?;
            } else if let Some(contents) = self.compute_contents(table, &store, &mut report_status)? {
                computed_count += 1;
                for (file, content) in table.list_file_names().zip(contents) {
                    report_status(&format!("results/{file}"), results_directory.sync_file(&file, &content)?)?;
                }
            }
        }
        let index = page::render_index(&tables, |file| results_directory.has_file(file));
        report_status(
            &format!("results/{}", page::INDEX_FILE_NAME),
            results_directory.sync_file(page::INDEX_FILE_NAME, &index)?,
        )?;
        if names.is_empty() {
            let known_files: Vec<String> = tables
                .iter()
                .flat_map(TableDefinition::list_file_names)
                .chain([page::INDEX_FILE_NAME.to_owned()])
                .collect();
            for file in results_directory.list_generated_files()?.iter().filter(|file| !known_files.contains(file)) {
                report_status(&format!("results/{file}"), TableStatus::Orphaned)?;
            }
        }

        match mode {
            TablesMode::Check if stale_count > 0 => {
                Err(Error::Data("results/ is out of date; run this without --check".into()))
            }
            TablesMode::Check if computed_count == 0 => {
                Err(Error::Data("every table was skipped, so nothing was checked".into()))
            }
            TablesMode::Check | TablesMode::Write => Ok(()),
        }
    }

    /// Returns the contents of the files of `table`, or `None` if a corpus is missing. The required corpora are only
    /// known by running the table.
    fn compute_contents(
        &self,
        table: &TableDefinition,
        store: &Store,
        report_status: &mut impl FnMut(&str, TableStatus) -> Result<()>,
    ) -> Result<Option<Vec<String>>> {
        loop {
            let missing_dataset = match page::render_files(table, &store.clone().into_offline()) {
                Ok(contents) => return Ok(Some(contents)),
                Err(Error::Fetch { name, .. }) if !store.is_fetched(&name) => name,
                Err(error) => return Err(Error::input(format!("table {}", table.name), None, error)),
            };
            if !self.fetch {
                return report_status(&table.name, TableStatus::MissingDataset(missing_dataset)).map(|()| None);
            }
            report_status(
                &missing_dataset,
                TableStatus::Fetching(get_manifest(&missing_dataset)?.format_licence_terms()),
            )?;
            store.fetch(&missing_dataset)?;
        }
    }
}
