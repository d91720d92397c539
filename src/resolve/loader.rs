//! Access to a resolver's input files. All are read through a [`ResolverLoader`], so the signature covers them.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::name::{ResolverName, ResolverOrigin};
use crate::corpus::read_user_text;
use crate::learn::hashing::hash_feature;
use crate::learn::{Model, read_file_checksum};
use crate::{Context, Result};

/// The parsed name of one resolver, and the digest of the files that were read for it.
pub(super) struct ResolverLoader<'a> {
    pub context: &'a Context,
    /// The seed of the resolver's random number generator.
    pub seed: u64,
    name: ResolverName<'a>,
    digest: Option<u64>,
}

impl<'a> ResolverLoader<'a> {
    pub(super) fn new(context: &'a Context, name: ResolverName<'a>, seed: u64) -> Self {
        Self { context, seed, name, digest: None }
    }

    /// Consumes the option of the name. An option that the resolver does not consume is an error.
    pub(super) fn take_option(&mut self) -> Option<&'a str> {
        self.name.option.take()
    }

    /// Loads the model file that the name starts with. Returns `None` if the name does not start with a path.
    pub(super) fn load_named_model<M: Model>(&mut self) -> Result<Option<M>> {
        let ResolverOrigin::ModelFile(path) = self.name.origin else { return Ok(None) };
        self.load_model(path).map(Some)
    }

    /// Loads the named model file, or else the built-in file `name`, and adds either to the digest. The built-in files
    /// of the feature `neural` are the ones that the `weights` of a signature do not cover.
    #[cfg(feature = "neural")]
    pub(super) fn load_named_or_built_in<M: Model>(&mut self, name: &str) -> Result<M> {
        Ok(self.load_named_model()?.unwrap_or_else(|| {
            self.add_to_digest(crate::learn::get_built_in_digest(name));
            crate::learn::load_built_in(name)
        }))
    }

    pub(super) fn load_model<M: Model>(&mut self, path: &Path) -> Result<M> {
        let model = M::load(path)?;
        self.add_to_digest(read_file_checksum(path)?);
        Ok(model)
    }

    /// Reads a user's text file.
    pub(super) fn read_text(&mut self, path: &Path) -> Result<String> {
        let text = read_user_text(path, &self.context.read_options)?;
        self.add_to_digest(xxh3_64(text.as_bytes()));
        Ok(text)
    }

    pub(super) fn add_to_digest(&mut self, checksum: u64) {
        self.digest = Some(hash_feature(self.digest.unwrap_or_default(), [checksum]));
    }

    /// Returns the digest of the files that were read, or `None` if there are none.
    pub(super) fn get_digest(&self) -> Option<u64> {
        self.digest
    }
}
