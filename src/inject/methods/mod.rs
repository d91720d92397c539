//! The definitions of the injections. Injections that share their logic share a file.

pub(super) mod mentions;
pub(super) mod pronouns;
pub(super) mod sentence_scores;
pub(super) mod text;
