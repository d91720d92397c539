//! Users' commands: running them, caching their output, and masking the secrets in their command lines.

mod cache;
mod child;
#[cfg(unix)]
mod group;
mod secrets;

pub(crate) use self::cache::OutputCache;
pub(crate) use self::child::Process;
pub(crate) use self::secrets::mask_name;
