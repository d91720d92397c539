//! Validation of document ids.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::entry::RecordEntry;
use crate::{Error, Result};

/// The maximum length of an id. Some output formats repeat the id for every token.
const MAX_ID_BYTES: usize = 4096;

/// The maximum number of ids tracked per stream. Each uses 24 bytes.
const MAX_TRACKED_IDS: usize = 900_000;

/// Fails if an id in `entries` is duplicated or too long. Each entry is paired with its file name.
pub(super) fn check_unique_ids<'a>(entries: impl Iterator<Item = (&'a str, &'a RecordEntry)>) -> Result<()> {
    let mut seen = FxHashMap::default();
    for (origin, entry) in entries {
        check_id_length(entry, origin)?;
        if let Some((first, line)) = seen.insert(&entry.record.source.id, (origin, entry.line)) {
            let location = if first == origin { format!("on line {line}") } else { format!("in {first}") };
            return Err(make_duplicate_id_error(entry, origin, &location));
        }
    }
    Ok(())
}

/// The ids seen so far in a stream, each with its text hash and line number.
pub(super) struct SeenIds {
    origin: String,
    seen: FxHashMap<[u8; 16], (u32, u32)>,
}

impl SeenIds {
    pub(super) fn new(origin: &str) -> Self {
        Self { origin: origin.to_owned(), seen: FxHashMap::default() }
    }

    /// Fails if the id of `entry` was seen with a different text. An exact duplicate gives the same output and is
    /// allowed.
    pub(super) fn insert_entry(&mut self, entry: &RecordEntry) -> Result<()> {
        check_id_length(entry, &self.origin)?;
        let source = &entry.record.source;
        let (id_hash, text_hash) =
            (xxh3_128(source.id.as_bytes()).to_le_bytes(), xxh3_64(source.text.as_bytes()) as u32);
        match self.seen.get(&id_hash) {
            Some(&(previous_hash, line)) if previous_hash != text_hash => {
                return Err(make_duplicate_id_error(entry, &self.origin, &format!("on line {line}")));
            }
            None if self.seen.len() < MAX_TRACKED_IDS => {
                self.seen.insert(id_hash, (text_hash, entry.line as u32));
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_id_length(entry: &RecordEntry, origin: &str) -> Result<()> {
    if entry.record.source.id.len() > MAX_ID_BYTES {
        return Err(Error::input(origin, entry.line, format!("the id exceeds the limit of {MAX_ID_BYTES} bytes")));
    }
    Ok(())
}

fn make_duplicate_id_error(entry: &RecordEntry, origin: &str, location: &str) -> Error {
    let id = &entry.record.source.id;
    Error::input(origin, entry.line, format!("two documents have the id `{id}`; the first is {location}"))
}
