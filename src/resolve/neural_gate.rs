//! The resolvers that require the Cargo feature `neural`, and the error for a build without it.

pub(crate) const NAMES: &[&str] = &["neural", "neural-quick", "e2e"];

/// The `Model::KIND` values of their model files.
pub(crate) const NEURAL_KIND: &str = "neural resolver";
pub(crate) const E2E_KIND: &str = "e2e resolver";

#[cfg(not(feature = "neural"))]
pub(crate) fn make_missing_feature_error(name: &str) -> crate::Error {
    let remedy = "in the source directory, run `cargo install --path . --features neural`";
    crate::Error::Usage(format!("`{name}` needs a build with the feature `neural`: {remedy}"))
}
