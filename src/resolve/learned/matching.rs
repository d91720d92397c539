//! Lexical matching between two mentions.

use super::markable::{Markable, Markables, MentionClass};
use crate::analyse::english::lexicon::Synset;

/// The types of lexical match, ordered from the weakest evidence of coreference to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LexicalMatch {
    None,
    /// The anaphor's head is among the candidate's words, or their bases share one.
    Overlap,
    /// In WordNet, the candidate is a hypernym, a hyponym or a synonym of the anaphor.
    Broader,
    Narrower,
    Synonym,
    /// The candidate's base is a subset of the anaphor's, or the reverse, with a different head.
    Extends,
    Within,
    /// The heads match, and the anaphor has different, more or fewer modifiers than the candidate.
    HeadOnly,
    MoreModifiers,
    FewerModifiers,
    Acronym,
    Base,
    Exact,
}

impl Markables<'_> {
    /// Returns the strongest match between `anaphor` and `candidate`, including their appositions.
    pub(super) fn find_best_match(&self, anaphor: &Markable, candidate: &Markable) -> LexicalMatch {
        if anaphor.class.is_pronoun() || candidate.class.is_pronoun() {
            return LexicalMatch::None;
        }
        let apposition = |markable: &Markable| markable.apposition.map(|index| &self.all[index as usize]);
        let alias_pairs =
            [apposition(anaphor).map(|alias| (alias, candidate)), apposition(candidate).map(|alias| (anaphor, alias))];
        let alias_pairs = alias_pairs.into_iter().flatten().filter(|(lhs, rhs)| !std::ptr::eq(*lhs, *rhs));
        alias_pairs
            .map(|(lhs, rhs)| self.compute_direct_match(lhs, rhs))
            .fold(self.compute_direct_match(anaphor, candidate), LexicalMatch::max)
    }

    fn compute_direct_match(&self, anaphor: &Markable, candidate: &Markable) -> LexicalMatch {
        let ((base, _), (candidate_base, candidate_words)) =
            (self.get_content_words(anaphor), self.get_content_words(candidate));
        let is_subset = |part: &[u64], whole: &[u64]| !part.is_empty() && part.iter().all(|word| whole.contains(word));
        let is_list = |markable: &Markable| markable.class == MentionClass::Coordination;
        let same_head = (anaphor.head == candidate.head || anaphor.last == candidate.last)
            && is_list(anaphor) == is_list(candidate);
        if anaphor.text == candidate.text {
            LexicalMatch::Exact
        } else if anaphor.base_text == candidate.base_text {
            LexicalMatch::Base
        } else if anaphor.initials != 0
            && anaphor.initials == candidate.initials
            && (base.len() == 1) != (candidate_base.len() == 1)
        {
            LexicalMatch::Acronym
        } else if is_subset(base, candidate_words) && (same_head || is_subset(base, candidate_base)) {
            if same_head { LexicalMatch::FewerModifiers } else { LexicalMatch::Within }
        } else if is_subset(candidate_base, base) {
            if same_head { LexicalMatch::MoreModifiers } else { LexicalMatch::Extends }
        } else if same_head {
            LexicalMatch::HeadOnly
        } else if let Some(related) = anaphor
            .sense
            .zip(candidate.sense)
            .and_then(|(anaphor_sense, candidate_sense)| find_wordnet_relation(anaphor_sense, candidate_sense))
        {
            related
        } else if candidate_words.contains(&anaphor.head) || base.iter().any(|word| candidate_base.contains(word)) {
            LexicalMatch::Overlap
        } else {
            LexicalMatch::None
        }
    }
}

fn find_wordnet_relation(anaphor_sense: Synset, candidate_sense: Synset) -> Option<LexicalMatch> {
    const MAX_HYPERNYM_DEPTH: usize = 4;
    if anaphor_sense == candidate_sense {
        Some(LexicalMatch::Synonym)
    } else if candidate_sense.iter_hypernyms().take(MAX_HYPERNYM_DEPTH).any(|hypernym| hypernym == anaphor_sense) {
        Some(LexicalMatch::Narrower)
    } else {
        anaphor_sense
            .iter_hypernyms()
            .take(MAX_HYPERNYM_DEPTH)
            .any(|hypernym| hypernym == candidate_sense)
            .then_some(LexicalMatch::Broader)
    }
}
