//! Weights of ablate's Russian lexicon, parser and resolver. `LICENSE.md` gives the terms of their training data.

#![no_std]

/// The name and the bytes of each model file.
pub static FILES: &[(&str, &[u8])] = &[
    ("ru-lexicon", include_bytes!("../weights/ru-lexicon.bin")),
    ("ru-parser", include_bytes!("../weights/ru-parser.bin")),
    ("russian", include_bytes!("../weights/russian.bin")),
];
