//! Word normalization for all tasks. It does not change tokens or their offsets.

mod acronyms;
mod hyphens;
#[cfg(test)]
mod tests;
mod text;
mod unicode;

pub(super) use self::hyphens::is_joining_hyphen;
pub(super) use self::text::{FormKind, NormalizedForm, NormalizedText, repair_text, split_numbered_name};
pub(super) use self::unicode::normalize_unicode;
