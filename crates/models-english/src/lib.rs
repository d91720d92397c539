//! Weights of ablate's English sentence splitter, tagger, parser and lexicon.
//! `LICENSE.md` gives the terms of their training data.

#![no_std]

/// The name and the bytes of each model file.
pub static FILES: &[(&str, &[u8])] = &[
    ("en-derivations", include_bytes!("../weights/en-derivations.bin")),
    ("en-it", include_bytes!("../weights/en-it.bin")),
    ("en-lexicon", include_bytes!("../weights/en-lexicon.bin")),
    ("en-parser", include_bytes!("../weights/en-parser.bin")),
    ("en-sentences", include_bytes!("../weights/en-sentences.bin")),
    ("en-thesaurus", include_bytes!("../weights/en-thesaurus.bin")),
];
