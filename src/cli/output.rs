//! Output of results and warnings to standard output, standard error and `--out`.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use crate::report::{
    Curve, OutputDirectory, Overview, OverviewScope, Report, ResultKind, escape_control_characters, escape_for_stdout,
};
use crate::study::Scorecard;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// Print JSON instead of the table
    #[arg(long)]
    json: bool,
    /// Also write result.json, items.csv and the report (HTML, Markdown, LaTeX, text) to this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Allow --out to replace an experiment's result with the output of `score`, or the reverse
    #[arg(long, requires = "out")]
    force: bool,
}

impl OutputArgs {
    /// Calls `compute_result`, then prints and saves the result. The output directory is validated first.
    pub(super) fn run_and_emit<T: CommandResult>(&self, compute_result: impl FnOnce() -> Result<T>) -> Result<()> {
        self.run_and_emit_as(T::KIND, compute_result)
    }

    /// Runs [`Self::run_and_emit`] for a result whose `kind` differs from `T::KIND`.
    pub(super) fn run_and_emit_as<T: CommandResult>(
        &self,
        kind: ResultKind,
        compute_result: impl FnOnce() -> Result<T>,
    ) -> Result<()> {
        let output_directory = self.out.as_ref().map(|path| OutputDirectory::new(path).with_force(self.force));
        output_directory.iter().try_for_each(|output_directory| {
            T::check_overwrite(output_directory).and_then(|()| output_directory.check_result_kind(kind))
        })?;
        let report = compute_result()?;
        report.get_warnings().iter().for_each(|text| log_warning(&format!("{text}\n")));
        print_stdout(&report.render(self.json, console::colors_enabled()))?;
        output_directory.iter().try_for_each(|output_directory| report.write_files(output_directory))
    }

    /// Fails if the report of one of the runs in `scope` would overwrite a file that is not a generated one.
    pub(super) fn check_subdirectories(&self, scope: &OverviewScope) -> Result<()> {
        let Some(output_directory) = self.out.as_ref().map(OutputDirectory::new) else { return Ok(()) };
        scope.list_directories().try_for_each(|(name, ..)| Report::check_overwrite(&output_directory.join(&name)))
    }
}

/// The result of a command, which can be printed and written to an output directory.
pub(super) trait CommandResult {
    const KIND: ResultKind;

    /// Fails if saving would overwrite a file in `output_directory` that is not an unmodified generated file.
    fn check_overwrite(output_directory: &OutputDirectory) -> Result<()>;
    fn get_warnings(&self) -> &[String];
    fn render(&self, json: bool, colour: bool) -> String;
    fn write_files(&self, output_directory: &OutputDirectory) -> Result<()>;
}

/// Implements the methods that are identical for every result type.
macro_rules! impl_common_methods {
    () => {
        fn render(&self, json: bool, colour: bool) -> String {
            if json { self.to_json() } else { self.to_text(colour) }
        }

        fn write_files(&self, output_directory: &OutputDirectory) -> Result<()> {
            self.write(output_directory)
        }
    };
}

impl CommandResult for Report {
    const KIND: ResultKind = ResultKind::Experiment;

    fn check_overwrite(output_directory: &OutputDirectory) -> Result<()> {
        output_directory.check_overwrite(Self::list_file_names())
    }

    fn get_warnings(&self) -> &[String] {
        &self.notes
    }

    impl_common_methods!();
}

impl CommandResult for Curve {
    const KIND: ResultKind = ResultKind::Curve;

    fn check_overwrite(output_directory: &OutputDirectory) -> Result<()> {
        output_directory.check_overwrite(Self::FILE_NAMES)
    }

    fn get_warnings(&self) -> &[String] {
        &self.report.notes
    }

    impl_common_methods!();
}

impl CommandResult for Overview {
    const KIND: ResultKind = ResultKind::Overview;

    fn check_overwrite(output_directory: &OutputDirectory) -> Result<()> {
        output_directory.check_overwrite(Self::FILE_NAMES)
    }

    fn get_warnings(&self) -> &[String] {
        &self.all.notes
    }

    impl_common_methods!();
}

impl CommandResult for Scorecard {
    const KIND: ResultKind = ResultKind::Scorecard;

    fn check_overwrite(output_directory: &OutputDirectory) -> Result<()> {
        output_directory.check_overwrite(Self::FILE_NAMES)
    }

    fn get_warnings(&self) -> &[String] {
        &self.notes
    }

    impl_common_methods!();
}

/// Writes `text` to standard output. A broken pipe, as caused by `head`, is not an error.
pub(super) fn print_stdout(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(escape_for_stdout(text).as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::io("standard output")(error)),
        _ => Ok(()),
    }
}

/// Writes `text` and a newline to standard error. Write errors are ignored, since they cannot be reported.
pub(super) fn log_warning(text: &str) {
    let _ = writeln!(io::stderr(), "{}", escape_control_characters(text));
}
