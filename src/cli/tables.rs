//! `ablate tables`: regenerates `results/`.

use std::path::Path;

use super::output::{log_warning, print_stdout};
use crate::corpus::Store;
use crate::report::escape_control_characters;
use crate::tables::{TableStatus, TablesMode, TablesRequest};
use crate::{Context, Result};

#[derive(clap::Args)]
pub(super) struct TablesArgs {
    /// Tables and studies by name, or task files by path [default: all but the slow ones]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Write nothing, and fail if results/ differs from what is computed
    #[arg(long)]
    check: bool,
    /// Download the corpora that are not cached, printing the terms of each
    #[arg(long)]
    fetch: bool,
    /// Also generate the slow tables, which takes about an hour
    #[arg(long, conflicts_with = "names")]
    all: bool,
}

impl TablesArgs {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        let mode = if self.check { TablesMode::Check } else { TablesMode::Write };
        let request = TablesRequest { names: self.names, mode, slow: self.all, fetch: self.fetch };
        let (mut unfetched_count, mut slow_count) = (0, 0);
        let result = request.run(Path::new(""), Store::new(context), |name, status| {
            unfetched_count += usize::from(matches!(status, TableStatus::MissingDataset(_)));
            slow_count += usize::from(matches!(status, TableStatus::Slow(_)));
            print_stdout(&escape_control_characters(&format!("{name}: {status}\n")))
        });
        if unfetched_count > 0 {
            log_warning(&format!(
                "{unfetched_count} table(s) require a corpus that is not cached. Add --fetch to download the missing corpora."
            ));
        }
        if slow_count > 0 {
            log_warning(&format!("{slow_count} slow table(s) were skipped. Add --all to generate them."));
        }
        result
    }
}
