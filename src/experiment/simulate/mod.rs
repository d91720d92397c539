//! Chains with simulated errors: degraded gold, and placebos.

mod degrade;
mod mentions;
mod placebo;
#[cfg(test)]
mod tests;

pub(super) use self::degrade::Degrader;
pub(super) use self::placebo::build_placebo_chains;
