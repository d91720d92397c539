//! Weights of ablate's English feature-based resolvers. `LICENSE.md` gives the terms of their training data.

#![no_std]

/// The name and the bytes of each model file.
pub static FILES: &[(&str, &[u8])] = &[
    ("cluster-ranker", include_bytes!("../weights/cluster-ranker.bin")),
    ("events", include_bytes!("../weights/events.bin")),
    ("fast", include_bytes!("../weights/fast.bin")),
    ("mars-tuned", include_bytes!("../weights/mars-tuned.bin")),
    ("pair", include_bytes!("../weights/pair.bin")),
    ("ranker", include_bytes!("../weights/ranker.bin")),
    ("rewriter", include_bytes!("../weights/rewriter.bin")),
    ("tournament", include_bytes!("../weights/tournament.bin")),
];
