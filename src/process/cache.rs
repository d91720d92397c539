//! A command's outputs on disk. A change to the command cannot be detected, so nothing is stored or read
//! without [`Context::cache_key`].

use std::fs;
use std::path::PathBuf;
use std::sync::Once;

use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::secrets::mask_command_line;
use crate::Context;
use crate::files::write_atomically;

/// A directory for one cache key and command line, with a file for each input.
pub(crate) struct OutputCache {
    context: Context,
    directory: PathBuf,
    hit_message: String,
    hit_logged: Once,
    write_error_logged: Once,
}

impl OutputCache {
    /// Returns `None` if `context` has no cache key or no cache directory.
    pub(crate) fn open(context: &Context, command_line: &str) -> Option<Self> {
        let cache_key = context.cache_key.as_ref()?;
        let digest = xxh3_128_with_seed(command_line.as_bytes(), xxh3_64(cache_key.as_bytes()));
        let command = mask_command_line(command_line);
        Some(Self {
            context: context.clone(),
            directory: context.store_options.cache_directory.as_ref()?.join(format!("commands/{digest:032x}")),
            hit_message: format!("Using the output of `{command}` that is cached under --cache-key {cache_key}."),
            hit_logged: Once::new(),
            write_error_logged: Once::new(),
        })
    }

    /// Returns `parse` of the output that is stored for `input_digest`. An entry that `parse` rejects counts as missing.
    pub(crate) fn load_output<T>(&self, input_digest: u128, parse: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let output = parse(&fs::read(self.get_path(input_digest)).ok()?)?;
        self.hit_logged.call_once(|| self.context.log_status(&self.hit_message));
        Some(output)
    }

    /// Stores `output` for `input_digest`. The run does not depend on that, so a failure is only logged.
    pub(crate) fn store_output(&self, input_digest: u128, output: &[u8]) {
        if let Err(error) = write_atomically(&self.get_path(input_digest), output) {
            self.write_error_logged
                .call_once(|| self.context.log_status(&format!("Output is not being cached: {error}")));
        }
    }

    fn get_path(&self, input_digest: u128) -> PathBuf {
        self.directory.join(format!("{input_digest:032x}"))
    }
}
