//! Weights of ablate's Japanese resolver. `LICENSE.md` gives the terms of their training data.

#![no_std]

/// The name and the bytes of each model file.
pub static FILES: &[(&str, &[u8])] = &[("japanese", include_bytes!("../weights/japanese.bin"))];
