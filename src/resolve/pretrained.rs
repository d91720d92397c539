//! Identification and loading of the pretrained encoder that a model depends on.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::corpus::{Store, get_manifest};
use crate::learn::encoder::{Encoder, Precision, convert_encoder_error};
use crate::{Context, Error, Result};

/// The description of an encoder that is stored in a model file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EncoderSpec {
    /// The name of a built-in encoder, or the path of a directory.
    pub name: String,
    pub layers: usize,
    pub precision: Precision,
    digest: u64,
}

impl EncoderSpec {
    /// Loads the encoder `name` for training, and returns it with its description.
    pub(super) fn load_for_training(
        context: &Context,
        name: &str,
        layers: usize,
        precision: Precision,
    ) -> Result<(Self, Encoder)> {
        let encoder =
            Encoder::load(&find_encoder_directory(context, name)?, layers, precision).map_err(convert_encoder_error)?;
        Ok((Self { name: name.to_owned(), layers, precision, digest: encoder.digest }, encoder))
    }

    /// Loads the encoder, and fails if its digest differs from the one recorded in training.
    fn load_verified(&self, context: &Context) -> Result<Encoder> {
        let directory = find_encoder_directory(context, &self.name)?;
        let encoder = Encoder::load(&directory, self.layers, self.precision).map_err(convert_encoder_error)?;
        let message = format!(
            "the encoder files are corrupt, or are not those of the encoder that the resolver was trained on{}",
            if get_manifest(&self.name).is_ok() && context.store_options.encoder_directory.is_none() {
                "; delete the directory to download them again"
            } else {
                ""
            }
        );
        (encoder.digest == self.digest)
            .then_some(encoder)
            .ok_or(Error::Model { name: directory.display().to_string(), message })
    }
}

/// Returns the directory of the encoder `name`. One in `ABLATE_ENCODERS` takes precedence over the cache and the
/// network.
fn find_encoder_directory(context: &Context, name: &str) -> Result<PathBuf> {
    let path = PathBuf::from(name);
    let override_directory =
        context.store_options.encoder_directory.as_ref().zip(path.file_name()).map(|(root, name)| root.join(name));
    match override_directory.filter(|directory| directory.is_dir()) {
        Some(directory) => Ok(directory),
        None if get_manifest(name).is_ok() => Store::new(context).get_dataset_directory(name),
        None => Ok(path),
    }
}

/// An encoder that is loaded on first use, so it is never loaded if all results are cached.
pub(crate) struct LazyEncoder {
    context: Context,
    encoder: Mutex<Option<Arc<Encoder>>>,
}

impl LazyEncoder {
    pub(super) fn new(context: &Context) -> Self {
        Self { context: context.clone(), encoder: Mutex::default() }
    }

    pub(super) fn get_or_load(&self, spec: &EncoderSpec) -> Result<Arc<Encoder>> {
        let mut slot = self.encoder.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if slot.is_none() {
            *slot = Some(Arc::new(spec.load_verified(&self.context)?));
        }
        Ok(slot.clone().expect("the slot is initialised above"))
    }
}
