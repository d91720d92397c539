//! `ablate curve`: the effect of resolution against its accuracy.

use super::run;
use crate::experiment::CurveSweep;
use crate::{Context, Error, Result};

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_arg("resolver", |arg| arg.help("The resolvers to plot on the curve [default: a few built-in ones]")))]
#[command(mut_arg("set", |arg| arg.help("A setting, as for a run; each value produces a curve")))]
#[command(mut_arg("task", |arg| arg.help("The task, as for a run; its dataset must have gold chains")))]
#[command(mut_arg("baseline", |arg| arg.hide(true)))]
#[command(mut_arg("dataset", |arg| arg.help("One dataset, as for a run [default: sample]")))]
#[command(mut_arg("out", |arg| arg.help("Also write result.json, items.csv, curve.svg and the report (HTML, Markdown, LaTeX, text) to this directory")))]
pub(super) struct CurveArgs {
    #[command(flatten)]
    run: run::RunArgs,
    /// The number of accuracies, evenly spaced from 0 to 100%
    #[arg(long, value_name = "N", default_value_t = CurveSweep::default().points)]
    points: usize,
    /// The number of replicates of degraded gold at each accuracy
    #[arg(long, value_name = "N", default_value_t = CurveSweep::default().draws)]
    draws: usize,
}

impl CurveArgs {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        let mut experiment = self.run.build_experiment(context)?;
        if experiment.selects_all_tasks() {
            return Err(Error::Usage("--task: a curve requires one task, found `all`".into()));
        }
        if !self.run.has_explicit_resolvers(&experiment) {
            experiment.resolvers.clear();
        }
        let sweep = CurveSweep { points: self.points, draws: self.draws };
        self.run.output.run_and_emit(|| experiment.curve(context, sweep))
    }
}
