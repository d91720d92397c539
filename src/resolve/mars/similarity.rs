//! Distributional similarity of a candidate and a pronoun, from counts within the document.
//!
//! A word's vector counts the slots that its phrases fill. A slot is a role with a governing word,
//! and again that role with the word's WordNet class. The similarity is the cosine of the
//! candidate's vector and the pronoun's slots.

use rustc_hash::FxHashMap;

use super::indicator_context::get_key_lemma;
use crate::analyse::english::lexicon::{self, NounClass, VerbClass};
use crate::document::{Document, NounPhrase, Pos, Role, Word};

/// The name of the similarity factor in explanations.
pub(crate) const SIMILARITY_FACTOR_NAME: &str = "word-similarity";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SlotGovernor {
    Word(Word),
    Verb(VerbClass),
    Noun(NounClass),
}

type DependencySlot = (Role, SlotGovernor);

pub(super) struct SlotCountVectors {
    /// The slots that each phrase fills.
    slots: Vec<[Option<DependencySlot>; 2]>,
    counts: FxHashMap<(Word, DependencySlot), u32>,
    /// Each word's sum of squared counts.
    squared_norms: Vec<f32>,
}

impl SlotCountVectors {
    pub(super) fn new(document: &Document) -> Self {
        let slots: Vec<_> = document.phrases.iter().map(|phrase| compute_slots(document, phrase)).collect();
        let (mut counts, mut squared_norms) = (FxHashMap::default(), vec![0.0; document.words.len()]);
        for (phrase, slots) in document.phrases.iter().zip(&slots) {
            let Some(word) = get_key_lemma(document, phrase) else { continue };
            for &slot in slots.iter().flatten() {
                let count: &mut u32 = counts.entry((word, slot)).or_default();
                squared_norms[word.index()] += (2 * *count + 1) as f32;
                *count += 1;
            }
        }
        Self { slots, counts, squared_norms }
    }

    /// Returns the cosine similarity, from 0 to 1, of the phrases with the indices `pronoun` and `referent`.
    pub(super) fn compute_similarity(&self, document: &Document, pronoun: usize, referent: usize) -> f32 {
        let Some(word) = get_key_lemma(document, &document.phrases[referent]) else { return 0.0 };
        let slots = self.slots[pronoun].iter().flatten();
        let dot_product: u32 = slots.clone().filter_map(|&slot| self.counts.get(&(word, slot))).sum();
        if dot_product == 0 {
            0.0
        } else {
            dot_product as f32 / (self.squared_norms[word.index()] * slots.count() as f32).sqrt()
        }
    }
}

fn compute_slots(document: &Document, phrase: &NounPhrase) -> [Option<DependencySlot>; 2] {
    let Some(governor) = document.head(phrase.head) else { return [None; 2] };
    let entry = lexicon::lookup_word(document.lemma(governor));
    let class = match document.tokens[governor].pos {
        Pos::Verb => entry.verb.map(SlotGovernor::Verb),
        Pos::Noun => entry.noun.map(SlotGovernor::Noun),
        _ => None,
    };
    [Some(SlotGovernor::Word(document.tokens[governor].lemma)), class].map(|governor| Some((phrase.role, governor?)))
}
