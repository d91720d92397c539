//! `ablate study`: runs a study of resolvers and prints its tables.

use std::path::PathBuf;

use super::output::print_stdout;
use crate::corpus::Store;
use crate::experiment::split_resolver_names;
use crate::report::OutputDirectory;
use crate::study::{self, Setup, Study};
use crate::{Context, Result};

#[derive(clap::Args)]
pub(super) struct StudyArgs {
    #[arg(value_name = "STUDY", help = format_study_help())]
    study: String,
    /// A dataset with gold chains, instead of the study's default
    #[arg(long, value_name = "NAME|PATH")]
    dataset: Option<String>,
    /// Resolvers instead of the study's defaults; the first is the baseline
    #[arg(long, value_name = "R[,R...]")]
    resolver: Vec<String>,
    /// For gaze, GECO's whole table as CSV; for indicators, a CSV of id,start,end,gaze
    #[arg(long, value_name = "FILE")]
    gaze: Option<PathBuf>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print JSON instead of the tables
    #[arg(long)]
    json: bool,
    /// Also write STUDY.json, STUDY.md and STUDY.tex to this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl StudyArgs {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        let study = Study::named(&self.study)?;
        let output_directory = self.out.map(OutputDirectory::new);
        let [json, markdown, latex] = ["json", "md", "tex"].map(|extension| format!("{}.{extension}", study.name));
        output_directory
            .iter()
            .try_for_each(|output_directory| output_directory.check_overwrite([&*json, &*markdown, &*latex]))?;
        let resolvers = self.resolver.iter().flat_map(|names| split_resolver_names(names)).collect();
        let result = study.run(&Setup {
            store: Store::new(context),
            dataset: self.dataset,
            resolvers,
            gaze: self.gaze,
            seed: self.seed,
        })?;
        print_stdout(&if self.json { result.to_json() } else { result.to_text(console::colors_enabled()) })?;
        output_directory.iter().try_for_each(|output_directory| {
            output_directory.write_files(&[
                (&json, result.to_json()),
                (&markdown, result.to_markdown()),
                (&latex, result.to_latex()),
            ])
        })
    }
}

fn format_study_help() -> String {
    study::ALL.iter().map(|study| format!("{}: {}", study.name, study.question)).collect::<Vec<_>>().join("\n")
}
