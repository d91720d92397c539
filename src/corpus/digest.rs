//! The content hash of a dataset, for the signature of a result.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{Dataset, Record, jsonl};
use crate::document::TextFormat;

impl Dataset {
    /// Returns a 16-digit hexadecimal hash of the texts and annotations. It does not depend on the dataset's name, path
    /// or input format.
    pub fn compute_digest(&self) -> String {
        let mut parts: Vec<u8> =
            self.records.par_iter().flat_map_iter(|record| compute_record_digest(record).to_le_bytes()).collect();
        parts.extend(self.classes.join("\n").bytes());
        format!("{:016x}", xxh3_64(&parts))
    }
}

fn compute_record_digest(record: &Record) -> u64 {
    let mut bytes = Vec::with_capacity(2 * record.source.text.len());
    // Unrecognised keys are excluded from the digest.
    jsonl::write_record(&mut bytes, record, &serde_json::Map::new()).expect("writing to a Vec cannot fail");
    if record.source.text_format != TextFormat::Plain {
        bytes.push(record.source.text_format as u8);
    }
    for word in &record.gold.syntax {
        bytes.extend(word.lemma.bytes().chain(word.head.to_le_bytes()));
        bytes.extend([
            word.pos as u8,
            word.tag as u8,
            word.relation as u8,
            word.entity.map_or(u8::MAX, |kind| kind as u8),
        ]);
    }
    xxh3_64(&bytes)
}
