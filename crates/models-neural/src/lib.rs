//! Weights of ablate's English neural resolvers. `LICENSE.md` gives the terms of their training data.

#![no_std]

/// The name and the bytes of each model file.
pub static FILES: &[(&str, &[u8])] = &[
    ("e2e", include_bytes!("../weights/e2e.bin")),
    ("neural", include_bytes!("../weights/neural.bin")),
    ("neural-quick", include_bytes!("../weights/neural-quick.bin")),
];
