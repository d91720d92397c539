//! The conventional thresholds that tests and verdicts share.

/// The significance level of every test.
pub const ALPHA: f64 = 0.05;

/// The power at which detectable effects and sample sizes are computed.
pub(super) const POWER: f64 = 0.8;

/// The default margin of equivalence: one percentage point.
pub const DEFAULT_MARGIN: f64 = 0.01;

/// With fewer changed groups, an approximate test gives no `helps` or `hurts`, and `no effect` needs an exact bound.
pub const MIN_CHANGED_GROUPS: usize = 10;

/// The minimum number of independent groups for a bootstrap interval.
pub const MIN_BOOTSTRAP_GROUPS: usize = 10;
