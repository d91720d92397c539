//! The downstream tasks on which resolution is evaluated.
//!
//! [`by_name`] returns a built-in task. For a custom task, implement [`Task::name`], [`Task::metrics`] and
//! [`Task::run`], and pass it to [`Experiment::run_with`](crate::experiment::Experiment::run_with), as
//! `examples/own_task_and_resolver.rs` does. A task that loads a model, or can reuse work across arms, also implements
//! [`Task::prepare`].

mod categorise;
pub(crate) mod command;
mod content;
mod definition;
mod entail;
mod evaluation;
mod groups;
mod normalize;
mod outcomes;
mod porter;
mod prepared;
mod retrieve;
mod selection;
mod settings;
mod stemmer;
mod stop_words;
mod summarise;
mod terms;
mod trial;

pub use definition::{ItemDescription, Task};
pub(crate) use groups::DuplicateGroups;
pub use outcomes::{Aggregate, Counts, Item, Measure, Outcomes, Values};
pub use prepared::{Control, PreparedControl, PreparedTask};
pub use selection::Selection;
pub(crate) use settings::match_name;
pub use settings::{Allowed, Setting, Settings};
pub(crate) use stemmer::{StemTable, Stemmer};
pub use stop_words::is_stop_word;
pub(crate) use terms::extract_domain_terms;
pub use trial::Trial;

use crate::{Error, Result};

/// The built-in tasks.
pub const ALL: &[&dyn Task] = &[
    &summarise::SummarisationTask,
    &terms::TermExtraction,
    &categorise::CategorisationTask,
    &entail::EntailmentTask,
    &retrieve::RetrievalTask,
];

/// Returns the built-in task called `name`, in British or American spelling.
pub fn by_name(name: &str) -> Result<&'static dyn Task> {
    let british = name.to_ascii_lowercase().replace("ize", "ise");
    let task_match = ALL.iter().find(|task| task.name() == british);
    task_match.copied().ok_or_else(|| Error::unknown("task", name, ALL.iter().map(|task| task.name())))
}

/// Returns the kind of value that the setting `key` of a built-in task takes, if one declares it.
pub(crate) fn find_allowed_values(key: &str) -> Option<Allowed> {
    let mut settings = ALL.iter().flat_map(|task| task.settings());
    settings.find(|setting| setting.key.eq_ignore_ascii_case(key)).map(|setting| setting.allowed)
}

/// Splits the value of `--set key=list` at its commas, unless the setting takes free text.
pub(crate) fn split_setting_values(key: &str, list: &str) -> Vec<String> {
    match find_allowed_values(key) {
        Some(Allowed::Text) => vec![list.to_owned()],
        _ => list.split(',').map(|value| value.trim().to_owned()).collect(),
    }
}
