//! The PASCAL RTE challenges.

use super::files::{CorpusFile, CorpusFiles};
use crate::Result;
use crate::corpus::xml::XmlElement;
use crate::corpus::{Pair, Record};

/// Reads the pairs of the challenge that the manifest name selects, such as `rte2`, or `rte` for all three.
pub(super) fn read_rte(files: &CorpusFiles) -> Result<Vec<Record>> {
    files.read_records(
        &format!("rte/{}*.xml", files.manifest.name),
        |file| file.get_stem().rsplit('_').next().map(str::to_owned),
        |file| {
            file.read_xml(|root| {
                root.find_children("pair").map(|pair| parse_pair(pair, file)).collect::<Result<Vec<_>>>()
            })
        },
    )
}

fn parse_pair(pair: XmlElement, file: &CorpusFile) -> Result<Record> {
    // Pair ids are unique only within a file.
    let id = format!("{}-{}", file.get_stem(), pair.get_attribute("id").unwrap_or_default());
    let entails = match pair.get_attribute("entailment").or(pair.get_attribute("value")) {
        Some("YES" | "TRUE") => true,
        Some("NO" | "FALSE") => false,
        _ => return Err(file.make_error(format!("{id} has no label"))),
    };
    let mut record = Record::new(id, pair.get_child_text("t"));
    record.genre = pair.get_attribute("task").map(str::to_owned);
    record.gold.labels = vec![if entails { "YES" } else { "NO" }.to_owned()];
    record.gold.pairs = vec![Pair { premise: record.get_full_span(), hypothesis: pair.get_child_text("h"), entails }];
    Ok(record)
}
