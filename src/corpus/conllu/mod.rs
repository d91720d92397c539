//! CoNLL-U, with coreference in the `Entity` attribute of CorefUD (Nedoluzhko et al. 2022).

mod reader;
mod writer;

#[cfg(test)]
mod tests;

pub(super) use reader::read_entries;
pub use reader::{read, read_records};
pub use writer::{to_string, to_string_in};

use super::reader::{FormatSpec, starts_with_any};

pub(super) const FORMAT: FormatSpec = FormatSpec {
    shared_extensions: &["conll", "key", "response"],
    matches_line: |line| {
        starts_with_any(line, '#', &["newdoc", "newpar", "sent_id", "text =", "global."])
            || (line.starts_with('1') && line.matches('\t').count() == 9)
    },
    ..FormatSpec::new("conllu", &["conllu"], |reader, request| {
        Ok(Box::new(read_entries(reader, &request.origin, &request.options)))
    })
};
