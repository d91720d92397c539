//! `ablate compare`: significance tests on per-item results from files.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::OutputArgs;
use crate::experiment::{COMPARE_METRICS, FileComparison, ScoreOptions, convert_points_to_margin};
use crate::report::ResultKind;
use crate::stats::{DEFAULT_MARGIN, Direction};
use crate::{Context, Result};

#[derive(clap::Args)]
pub(super) struct CompareArgs {
    /// Each arm's results, the baseline first: a table of `item,score` or `item,gold,predicted` with an optional
    /// `group`, an items.csv, or the output of `trec_eval -q`. Join the files of one arm's seeds with commas
    #[arg(required = true, value_name = "FILE[,FILE...]")]
    files: Vec<PathBuf>,
    /// A display name for each argument [default: its path]
    #[arg(long, value_name = "NAME,NAME...", value_delimiter = ',')]
    names: Vec<String>,
    /// The arm to test the others against [default: the first]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    #[arg(long, value_name = "M[,M...]", value_delimiter = ',')]
    #[arg(help = format!(
        "For labels: {} [default: {}]; or a metric of an items.csv or of trec_eval",
        COMPARE_METRICS.join(", "),
        COMPARE_METRICS[0]
    ))]
    metric: Vec<String>,
    /// Whether a higher or a lower score is better
    #[arg(long, value_parser = PossibleValuesParser::new(["maximize", "minimize"]).try_map(|name| name.parse::<Direction>()))]
    direction: Option<Direction>,
    /// The scores are percentages, from 0 to 100
    #[arg(long)]
    percent: bool,
    /// The largest difference that counts as no effect: in points [default: 1], or in the unit of scores outside 0 to 1
    #[arg(long, value_name = "POINTS")]
    margin: Option<f64>,
    /// The seed to record in the signature; all tests are deterministic
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: OutputArgs,
}

impl CompareArgs {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        let comparison = FileComparison {
            inputs: self.files.iter().map(|argument| split_paths(argument)).collect(),
            names: self.names,
            baseline: self.baseline,
            metrics: self.metric,
            score_options: ScoreOptions {
                direction: self.direction,
                percent: self.percent,
                native_margin: self.margin,
                repeats: None,
            },
            margin: self.margin.map_or(Ok(DEFAULT_MARGIN), convert_points_to_margin)?,
            seed: self.seed,
        };
        self.output.run_and_emit_as(ResultKind::Comparison, || comparison.run(context))
    }
}

/// Splits `argument` at commas, unless it is the path of an existing file.
fn split_paths(argument: &Path) -> Vec<PathBuf> {
    match argument.to_str() {
        Some(list) if !argument.exists() => list.split(',').map(PathBuf::from).collect(),
        _ => vec![argument.to_owned()],
    }
}
