//! Coarse selection of candidate antecedents. Each anaphor has a bounded number of candidates, so time is linear, and
//! an inverted index of words retrieves candidates at any distance.

use rustc_hash::FxHashMap;

use super::markable::{Markable, Markables, MentionClass};
use crate::document::{Animacy, Number};
use crate::learn::hashing::hash_feature;

/// The number of preceding mentions that are searched for candidates that agree with the anaphor.
const WINDOW_MENTION_COUNT: usize = 80;
/// The maximum number of candidates retrieved for each index key, most recent first.
const MAX_MENTIONS_PER_KEY: usize = 6;

/// An inverted index from words to the mentions processed so far.
#[derive(Default)]
pub(super) struct CandidateIndex {
    /// For each key, its latest entry.
    latest: FxHashMap<u64, u32>,
    /// Linked list nodes: a markable index, and the previous entry with the same key.
    entries: Vec<(u32, Option<u32>)>,
    keys: Vec<u64>,
}

impl CandidateIndex {
    /// Appends the candidates of `anaphor` to `candidates`, nearest first, and adds `anaphor` to the index.
    pub(super) fn collect_candidates(&mut self, markables: &Markables, anaphor: usize, candidates: &mut Vec<usize>) {
        let anaphor_markable = &markables.all[anaphor];
        let max_count = match anaphor_markable.class {
            MentionClass::He | MentionClass::She | MentionClass::It | MentionClass::They => 28,
            MentionClass::I | MentionClass::We | MentionClass::You => 12,
            MentionClass::Definite | MentionClass::DemonstrativeNoun | MentionClass::Demonstrative => 14,
            MentionClass::Name | MentionClass::Possessed => 6,
            _ => 2,
        };
        let window = (anaphor.saturating_sub(WINDOW_MENTION_COUNT)..anaphor).rev();
        candidates
            .extend(window.filter(|&candidate| may_agree(anaphor_markable, &markables.all[candidate])).take(max_count));
        candidates.extend(
            anaphor_markable
                .quote
                .and_then(|quote| markables.speakers[quote as usize])
                .map(|speaker| speaker as usize)
                .filter(|&speaker| speaker < anaphor),
        );

        self.keys.clear();
        for markable in [anaphor_markable]
            .into_iter()
            .chain(anaphor_markable.apposition.map(|index| &markables.all[index as usize]))
        {
            add_keys(markables, markable, &mut self.keys);
        }
        self.keys.sort_unstable();
        self.keys.dedup();
        for &key in &self.keys {
            let previous_entry = self.latest.insert(key, self.entries.len() as u32);
            let entries = std::iter::successors(previous_entry, |&entry| self.entries[entry as usize].1);
            candidates.extend(entries.take(MAX_MENTIONS_PER_KEY).map(|entry| self.entries[entry as usize].0 as usize));
            self.entries.push((anaphor as u32, previous_entry));
        }
        candidates.sort_unstable_by_key(|&candidate| std::cmp::Reverse(candidate));
        candidates.dedup();
    }
}

fn add_keys(markables: &Markables, markable: &Markable, keys: &mut Vec<u64>) {
    if markable.class.is_pronoun() {
        keys.extend(
            (markable.class <= MentionClass::She)
                .then(|| hash_feature(0, [markable.class as u64, u64::from(markable.quote.is_some())])),
        );
        return;
    }
    keys.extend([markable.head, markable.last, hash_feature(1, [markable.base_text])]);
    keys.extend((markable.initials != 0).then_some(markable.initials));
    if markable.class == MentionClass::Name {
        keys.extend(markables.get_content_words(markable).0.iter().take(4));
    }
}

/// Returns false only for combinations of `anaphor` and `candidate` that almost never corefer in the training data.
fn may_agree(anaphor: &Markable, candidate: &Markable) -> bool {
    let (anaphor_phrase, candidate_phrase) = (anaphor.phrase, candidate.phrase);
    let is_inanimate = candidate_phrase.animacy == Animacy::Inanimate
        && candidate.class != MentionClass::Name
        && !candidate_phrase.collective;
    let numbers_differ = anaphor_phrase.number != candidate_phrase.number
        && anaphor_phrase.number != Number::Unknown
        && candidate_phrase.number != Number::Unknown;
    match (anaphor.class, candidate.class) {
        (MentionClass::He, MentionClass::She) | (MentionClass::She, MentionClass::He) => false,
        (MentionClass::I | MentionClass::He | MentionClass::She, _) => !is_inanimate && !numbers_differ,
        (MentionClass::We | MentionClass::You, _) => !is_inanimate,
        (MentionClass::It, candidate_class) => {
            !candidate_class.is_participant()
                && !matches!(candidate_class, MentionClass::He | MentionClass::She)
                && (!numbers_differ || candidate_class == MentionClass::Name)
        }
        (MentionClass::They, MentionClass::I | MentionClass::You) => false,
        (MentionClass::They, _) => !(is_inanimate && numbers_differ),
        (_, candidate_class) if candidate_class.is_participant() => anaphor_phrase.animacy == Animacy::Human,
        _ => {
            (!numbers_differ || candidate_phrase.collective || anaphor_phrase.collective)
                && (anaphor_phrase.animacy == Animacy::Human) == (candidate_phrase.animacy == Animacy::Human)
                || candidate_phrase.animacy == Animacy::Unknown
        }
    }
}
