//! Learning algorithms and model files, shared by the stages.

mod built_in;
pub(crate) mod crf;
pub(crate) mod discriminant;
#[cfg(feature = "neural")]
pub(crate) mod encoder;
pub(crate) mod filter;
pub(crate) mod folds;
pub(crate) mod frequency;
pub(crate) mod hashed;
pub(crate) mod hashing;
pub(crate) mod kernel_svm;
pub(crate) mod linear;
mod model_file;
pub(crate) mod multiclass_svm;
pub(crate) mod neighbours;
pub(crate) mod neural;
pub(crate) mod polynomial_svm;
pub(crate) mod prototypes;
pub(crate) mod sparse;
pub(crate) mod threshold;
pub(crate) mod tournament;

pub(crate) use ablate_encoders::bytes;
#[cfg(feature = "neural")]
pub(crate) use built_in::get_built_in_digest;
pub(crate) use built_in::{combine_built_in_digests, load_built_in};
pub(crate) use model_file::Model;
pub(crate) use model_file::{check_replaceable, has_model_kind, read_file_checksum};

/// The random number generator used throughout. A seed gives the same sequence on every platform.
pub(crate) type SeededRng = rand_pcg::Pcg64Mcg;

/// Returns a generator that depends only on `key` and `seed`, and so is independent of the rest of the run.
pub(crate) fn create_keyed_rng(key: &str, seed: u64) -> SeededRng {
    rand::SeedableRng::seed_from_u64(xxhash_rust::xxh3::xxh3_64_with_seed(key.as_bytes(), seed))
}
