//! The progress of one stage of a run.

use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use super::cancellation::CancellationToken;
use crate::Result;

/// The interval at which a bar is redrawn, so that its elapsed time updates during a long step.
const REDRAW_INTERVAL: Duration = Duration::from_millis(250);

/// Counts the steps of a stage, and checks for cancellation at each step.
pub struct Progress {
    bar: ProgressBar,
    cancellation: CancellationToken,
}

impl Progress {
    /// The bar is hidden if `label` is `None`. With a `step_count` of 0 the total is unknown, and the count is shown.
    pub(super) fn new(
        bars: &MultiProgress,
        label: Option<String>,
        step_count: usize,
        cancellation: CancellationToken,
    ) -> Self {
        let template = if step_count == 0 {
            "{msg} {human_pos} {elapsed}"
        } else {
            "{msg} {wide_bar} {percent}% {elapsed}, {eta} left"
        };
        let bar = label.map_or_else(ProgressBar::hidden, |label| {
            let bar = ProgressBar::new(step_count as u64)
                .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
                .with_message(label)
                .with_finish(ProgressFinish::AndClear);
            let bar = bars.add(bar);
            if !bar.is_hidden() {
                bar.enable_steady_tick(REDRAW_INTERVAL);
            }
            bar
        });
        Self { bar, cancellation }
    }

    /// Records `step_count` finished steps. Returns [`Error::Cancelled`](crate::Error::Cancelled) if the run was cancelled.
    pub fn advance(&self, step_count: usize) -> Result<()> {
        self.bar.inc(step_count as u64);
        self.cancellation.check()
    }

    /// Records one finished step, and returns its `output` unless the run was cancelled.
    pub fn finish_step<T>(&self, output: T) -> Result<T> {
        self.advance(1).map(|()| output)
    }
}
