//! Injection of chains into a task: as additional word occurrences, as sentence bonuses, or as rewritten text.
//!
//! An [`Injection`] turns a document and its chains into an [`Injected`], which is all that a task sees of them; the
//! task reads it with [`Injected::count_terms`]. To replace pronouns in a text of your own, call [`rewrite()`].
//! Singletons never count.

mod agreement;
mod antecedents;
mod chain_bonus;
mod injected;
mod injection;
mod method;
mod methods;
mod names;
mod replacement_text;
mod rewrite;
#[cfg(test)]
mod rewriting_tests;
mod splice;
mod substitute;
#[cfg(test)]
mod tests;

pub(crate) use self::antecedents::{count_pronouns, list_resolved_pronouns};
pub(crate) use self::injected::UsedLink;
pub use self::injected::{Injected, Term, WHOLE_TEXT};
pub use self::injection::Injection;
pub(crate) use self::method::{InjectionInput, PlaceboSource};
pub(crate) use self::names::list_canonical_names;
pub use self::rewrite::{
    DEFAULT_MIN_CONFIDENCE, KnownName, KnownNames, RewriteCounts, RewriteOptions, rewrite, rewrite_with,
};
pub(crate) use self::rewrite::{GoldIndex, RewriteModel, evaluate_rewriting, is_foreign_document};
pub use self::splice::{Alignment, Rewritten, TextEdit};
