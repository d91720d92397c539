//! Dataset specifiers: `NAME`, `builtin:NAME` or `PATH`, each with an optional `:SPLIT`.

use std::path::Path;

use super::manifest::{Manifest, get_manifest};
use crate::{Error, Result};

/// The prefix that selects a built-in dataset even if a file has the same name.
pub(crate) const BUILTIN_PREFIX: &str = "builtin:";

/// Returns `spec` without [`BUILTIN_PREFIX`].
pub(crate) fn strip_builtin_prefix(spec: &str) -> &str {
    spec.strip_prefix(BUILTIN_PREFIX).unwrap_or(spec)
}

/// Returns the manifest that `spec` names, ignoring its split.
pub(crate) fn find_manifest(spec: &str) -> Result<&'static Manifest> {
    get_manifest(strip_split(strip_builtin_prefix(spec)))
}

/// Fails if `spec` is the name of a built-in dataset and also a path in `directory`.
pub(crate) fn check_unambiguous(spec: &str, directory: &Path) -> Result<()> {
    let name = strip_split(spec);
    if get_manifest(name).is_ok() && directory.join(name).exists() {
        return Err(Error::Usage(format!(
            "`{name}` is both a built-in dataset and a path; write `./{spec}` for the path or `{BUILTIN_PREFIX}{spec}` \
             for the built-in dataset"
        )));
    }
    Ok(())
}

fn strip_split(spec: &str) -> &str {
    spec.split_once(':').map_or(spec, |(name, _)| name)
}
