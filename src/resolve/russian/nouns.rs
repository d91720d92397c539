//! Corpus statistics of common nouns, which a single sentence cannot provide.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::key::LabelledDocument;
use super::speech::is_speaker;
use super::terms::hash_stem;
use crate::document::{Animacy, Document, NounPhrase, PhraseKind};

/// The minimum number of texts that a noun must occur in.
const MIN_DOCUMENT_FREQUENCY: u32 = 6;

/// Sorted pairs of a truncated stem hash and two bits for each value of [`NounStatistics::get_noun_statistics`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct NounStatistics(Vec<([u8; 3], u8)>);

fn compute_short_key(document: &Document, phrase: &NounPhrase) -> [u8; 3] {
    let [first, second, third, ..] = hash_stem(document.lemma(phrase.head)).to_le_bytes();
    [first, second, third]
}

impl NounStatistics {
    pub(super) fn from_documents(texts: &[&LabelledDocument]) -> Self {
        // For each noun, the number of texts that contain it, and the number in which it has each property.
        let mut counts = BTreeMap::<[u8; 3], [u32; 4]>::new();
        for text in texts {
            let (document, people) = (&text.document, text.find_person_chains());
            let mut seen = FxHashMap::<[u8; 3], [bool; 4]>::default();
            for (index, phrase) in document.phrases.iter().enumerate() {
                if matches!(phrase.kind, PhraseKind::Common | PhraseKind::Name) {
                    let chain = text.get_chain(index);
                    let is_agent = chain.is_some_and(|chain| people.contains(&chain)) || is_speaker(document, phrase);
                    let observed = [true, phrase.animacy == Animacy::Human, is_agent, chain.is_some()];
                    let accumulated = seen.entry(compute_short_key(document, phrase)).or_default();
                    accumulated.iter_mut().zip(observed).for_each(|(accumulated, observed)| *accumulated |= observed);
                }
            }
            for (noun, properties) in seen {
                counts
                    .entry(noun)
                    .or_default()
                    .iter_mut()
                    .zip(properties)
                    .for_each(|(count, has_property)| *count += u32::from(has_property));
            }
        }
        let packed = counts.into_iter().filter(|(_, counts)| counts[0] >= MIN_DOCUMENT_FREQUENCY).map(
            |(noun, [texts, properties @ ..])| {
                let level =
                    |count: u32| [15, 35, 60].iter().filter(|&&percent| 100 * count > percent * (texts + 2)).count();
                (noun, properties.iter().rev().fold(0, |bits, &count| bits << 2 | level(count) as u8))
            },
        );
        Self(packed.collect())
    }

    /// Returns three frequency levels from 0 to 3 for the head of `phrase`: tagged as animate; a speaker or coreferent
    /// with a named person; and mentioned again. All are 4 for a rare noun.
    pub(super) fn get_noun_statistics(&self, document: &Document, phrase: &NounPhrase) -> [u64; 3] {
        let index = self.0.binary_search_by_key(&compute_short_key(document, phrase), |&(noun, _)| noun);
        [0, 2, 4].map(|shift| index.map_or(4, |index| u64::from(self.0[index].1 >> shift & 3)))
    }
}
