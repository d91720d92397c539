//! The model files that the `ablate-models-*` crates embed in the binary.

use super::hashing::hash_feature;
use super::model_file::{Model, read_checksum};

/// The files of every build, whatever its features.
const CORE_FILES: [&[(&str, &[u8])]; 4] = [
    ablate_models_english::FILES,
    ablate_models_japanese::FILES,
    ablate_models_resolvers::FILES,
    ablate_models_russian::FILES,
];

fn list_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let crates = CORE_FILES.into_iter();
    #[cfg(feature = "neural")]
    let crates = crates.chain([ablate_models_neural::FILES]);
    crates.flatten().copied()
}

fn get_bytes(name: &str) -> &'static [u8] {
    list_files().find(|file| file.0 == name).unwrap_or_else(|| panic!("no built-in model file is named `{name}`")).1
}

/// Deserialises the built-in model file `name`. Panics if there is none of that name and of the kind `M`.
pub(crate) fn load_built_in<M: Model>(name: &str) -> M {
    M::from_bytes(name, get_bytes(name)).expect("built-in model files are valid")
}

/// Returns a digest of the built-in model file `name`, reading only its header. Panics if there is none of that name.
pub(crate) fn get_built_in_digest(name: &str) -> u64 {
    read_checksum(get_bytes(name)).expect("built-in model files are valid")
}

/// Returns one digest of the built-in model files of every build, reading only their headers.
pub(crate) fn combine_built_in_digests() -> u64 {
    CORE_FILES.into_iter().flatten().fold(0, |digest, (name, _)| hash_feature(digest, [get_built_in_digest(name)]))
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn digest_of_each_file_equals_hash_of_its_body() {
        for (name, bytes) in list_files() {
            assert_eq!(get_built_in_digest(name), xxh3_64(&bytes[16..]), "{name}");
        }
    }
}
