//! The model file format: a magic number, a format version, a checksum, a kind and the weights.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::files::write_atomically;
use crate::{Error, Result};

const MAGIC: &[u8; 6] = b"ablate";
const FORMAT_VERSION: u16 = 1;

/// The total size of the magic number, the format version and the checksum.
const HEADER_BYTES: usize = MAGIC.len() + size_of::<u16>() + size_of::<u64>();

/// A type that can be serialised to a model file.
pub(crate) trait Model: Serialize + DeserializeOwned {
    /// The tag that identifies this type of model in a file.
    const KIND: &'static str;

    /// Serialises the model, including the file header.
    fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(&(Self::KIND, self)).expect("serialising a model to memory cannot fail");
        [MAGIC, &FORMAT_VERSION.to_le_bytes()[..], &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    /// Deserialises the model in `bytes`. `name` identifies it in error messages.
    fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let make_error = |message: String| Error::Model { name: name.to_owned(), message };
        let make_corruption_error = || make_error("the file is corrupt or truncated".to_owned());
        let rest = bytes.strip_prefix(MAGIC).filter(|_| has_model_header(bytes));
        let rest = rest.ok_or_else(|| make_error("not an ablate model file".to_owned()))?;
        let (format, rest) = rest.split_first_chunk().ok_or_else(make_corruption_error)?;
        let format = u16::from_le_bytes(*format);
        if format != FORMAT_VERSION {
            return Err(make_error(format!("expected format version {FORMAT_VERSION}, found {format}")));
        }
        let (checksum, body) = rest.split_first_chunk().ok_or_else(make_corruption_error)?;
        if u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(make_corruption_error());
        }
        let (kind, weights): (&str, _) = postcard::take_from_bytes(body).map_err(|_| make_corruption_error())?;
        if kind != Self::KIND {
            return Err(make_error(format!("expected model kind `{}`, found `{kind}`", Self::KIND)));
        }
        postcard::from_bytes(weights).map_err(|_| make_corruption_error())
    }

    /// Loads the model from the file at `path`.
    fn load(path: &Path) -> Result<Self> {
        // A file without a model header is rejected before the rest is read, because it may be large.
        let read = |header: Vec<u8>| if has_model_header(&header) { fs::read(path) } else { Ok(header) };
        Self::from_bytes(&path.display().to_string(), &read_header(path).and_then(read).map_err(Error::io(path))?)
    }

    /// Writes the model to `path` atomically.
    fn save(&self, path: &Path) -> Result<()> {
        write_atomically(path, &self.to_bytes())
    }
}

/// Reads the first 64 bytes of the file at `path`, which cover a model's header and kind.
fn read_header(path: &Path) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    fs::File::open(path)?.take(64).read_to_end(&mut header).map(|_| header)
}

/// Returns whether `header` starts a model file. A text file may start with the magic number too, but does not contain
/// the NUL that is the high byte of the format version.
fn has_model_header(header: &[u8]) -> bool {
    matches!(header.strip_prefix(MAGIC), Some([_, 0, ..]))
}

/// Returns the checksum in the header of the model file at `path`.
pub(crate) fn read_file_checksum(path: &Path) -> Result<u64> {
    let header = read_header(path).map_err(Error::io(path))?;
    read_checksum(&header).ok_or_else(|| Error::input(path.display(), None, "the model file's header is truncated"))
}

/// Returns whether the header of the file at `path` declares a model of `kind`.
pub(crate) fn has_model_kind(path: &Path, kind: &str) -> bool {
    let has_kind = |header: Vec<u8>| {
        let body = header.get(HEADER_BYTES..).filter(|_| has_model_header(&header)).unwrap_or_default();
        postcard::take_from_bytes::<&str>(body).is_ok_and(|(actual, _)| actual == kind)
    };
    path.is_file() && read_header(path).is_ok_and(has_kind)
}

/// Returns an error if `path` exists and is not a model file, so that the command fails before training starts.
pub(crate) fn check_replaceable(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok()
        && !(path.is_file() && read_header(path).is_ok_and(|header| has_model_header(&header)))
    {
        return Err(Error::Usage(format!(
            "{} exists and is not an ablate model, so it will not be overwritten",
            path.display()
        )));
    }
    Ok(())
}

/// Returns the checksum that the header of the model file in `bytes` records, without verifying it.
pub(super) fn read_checksum(bytes: &[u8]) -> Option<u64> {
    bytes.get(..HEADER_BYTES)?.last_chunk().copied().map(u64::from_le_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Model for Vec<f32> {
        const KIND: &'static str = "list";
    }

    impl Model for String {
        const KIND: &'static str = "text";
    }

    #[test]
    fn from_bytes_rejects_truncated_or_modified_file() {
        let model = vec![1.5, -2.0, 0.25];
        let bytes = model.to_bytes();
        assert_eq!(Vec::<f32>::from_bytes("m", &bytes).unwrap(), model);
        for offset in 0..bytes.len() {
            assert!(Vec::<f32>::from_bytes("m", &bytes[..offset]).is_err());
            let mut changed = bytes.clone();
            changed[offset] ^= 4;
            assert!(Vec::<f32>::from_bytes("m", &changed).is_err());
        }
    }

    type NestedModel = Vec<(String, Option<Vec<f32>>, std::collections::BTreeMap<u64, i8>)>;

    impl Model for NestedModel {
        const KIND: &'static str = "nested";
    }

    /// Each mutated body gets a valid checksum, so that it reaches the deserialiser.
    #[test]
    fn from_bytes_with_mutated_weights_does_not_panic() {
        let model: NestedModel = vec![("é".into(), Some(vec![0.5; 9]), [(u64::MAX, -1)].into()); 3];
        let bytes = model.to_bytes();
        crate::fuzz::run_fuzzer(&[&bytes[HEADER_BYTES..]], |body| {
            let file = [MAGIC, &FORMAT_VERSION.to_le_bytes()[..], &xxh3_64(body).to_le_bytes(), body].concat();
            NestedModel::from_bytes("m", &file).map(drop)
        });
    }

    #[test]
    fn from_bytes_with_wrong_kind_names_both_kinds() {
        let error = String::from_bytes("m", &vec![1.0].to_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "model m: expected model kind `text`, found `list`");
    }
}
