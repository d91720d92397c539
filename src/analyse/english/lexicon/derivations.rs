//! WordNet's derivational links between verbs and event nouns: *die* and *death*, *acquire* and *acquisition*.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::NounClass;
use super::wordnet::{FIRST_NOUN_FILE, SynsetRecord, read_database_file};
use crate::Result;
use crate::learn::{Model, load_built_in};

/// Sorted pairs of a noun and a related verb with a different spelling.
#[derive(Serialize, Deserialize)]
pub(crate) struct Derivations(Vec<(String, String)>);

impl Model for Derivations {
    const KIND: &'static str = "derivations";
}

/// Returns the verbs that are derivationally related to the lemma `noun` and differ from it in spelling.
pub(crate) fn find_related_verbs(noun: &str) -> impl Iterator<Item = &'static str> {
    static PAIRS: LazyLock<Derivations> = LazyLock::new(|| load_built_in("en-derivations"));
    let remaining = &PAIRS.0[PAIRS.0.partition_point(|pair| pair.0.as_str() < noun)..];
    remaining.iter().take_while(move |pair| pair.0 == noun).map(|pair| pair.1.as_str())
}

/// Builds the pairs from the unpacked `wordnet` dataset.
pub(crate) fn build_derivations(dataset: &Path) -> Result<Derivations> {
    use NounClass::*;
    let (nouns, verbs) = (
        read_database_file(&dataset.join("wordnet/data.noun"))?,
        read_database_file(&dataset.join("wordnet/data.verb"))?,
    );
    let verbs: FxHashMap<&str, SynsetRecord> =
        verbs.lines().filter_map(SynsetRecord::parse).map(|verb| (verb.offset, verb)).collect();
    let mut pairs = BTreeSet::new();
    for noun in nouns.lines().filter_map(SynsetRecord::parse) {
        let class = noun.file.checked_sub(FIRST_NOUN_FILE).and_then(NounClass::from_repr);
        if matches!(class, Some(Act | Cognition | Communication | Event | Phenomenon | Process | State)) {
            pairs.extend(noun.pointers.chunks(4).filter_map(|pointer| {
                let ["+", offset, "v", numbers] = pointer else { return None };
                let (source_number, target_number) = numbers.split_at_checked(2)?;
                Some((noun.get_word(source_number)?, verbs.get(offset)?.get_word(target_number)?))
                    .filter(|(noun, verb)| noun != verb)
            }));
        }
    }
    Ok(Derivations(pairs.into_iter().map(|(noun, verb)| (noun.to_owned(), verb.to_owned())).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_related_verbs_returns_verbs_of_event_nouns() {
        assert_eq!(find_related_verbs("death").collect::<Vec<_>>(), ["die"]);
        assert_eq!(find_related_verbs("acquisition").collect::<Vec<_>>(), ["acquire"]);
        assert_eq!(find_related_verbs("dog").count(), 0);
    }
}
