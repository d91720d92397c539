//! Hunspell's suffix rules.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{normalise_spelling, to_flag};

/// Replaces the ending `strip` of a lemma by `add`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SuffixRule {
    pub flag: u32,
    strip: String,
    add: String,
    /// For each final letter of the lemma: whether it must be in a set or outside it, and that set.
    condition: Vec<(bool, String)>,
}

impl SuffixRule {
    /// Parses `line` of an affix file. Returns `None` if it is not a suffix rule.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let ["SFX", class, strip, add, pattern] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let &[class @ b'A'..=b'Z'] = class.as_bytes() else { return None };
        let (mut condition, mut characters) = (Vec::new(), pattern.chars());
        while let Some(character) = characters.next() {
            let set: String = match character {
                '[' => characters.by_ref().take_while(|&character| character != ']').collect(),
                '.' => "^".to_owned(),
                _ => character.into(),
            };
            // Normalisation maps ё to е, so excluding ё would exclude both.
            let excluded = set.strip_prefix('^').map(|excluded| (false, excluded.replace('ё', "")));
            condition.push(excluded.unwrap_or_else(|| (true, normalise_spelling(&set))));
        }
        let parse_suffix = |field| if field == "0" { String::new() } else { normalise_spelling(field) };
        Some(Self { flag: to_flag(class), strip: parse_suffix(strip), add: parse_suffix(add), condition })
    }

    pub(super) fn matches_condition(&self, lemma: &str) -> bool {
        let mut characters = lemma.chars().rev();
        self.condition
            .iter()
            .rev()
            .all(|(must_contain, set)| characters.next().is_some_and(|last| set.contains(last) == *must_contain))
    }

    /// Returns the inflected form of `lemma`, or `None` if the rule does not apply.
    pub(super) fn inflect_lemma(&self, lemma: &str) -> Option<String> {
        Some([lemma.strip_suffix(&self.strip).filter(|_| self.matches_condition(lemma))?, &self.add].concat())
    }
}

/// Suffix rules grouped by `add`, and then by `strip`.
pub(super) struct SuffixRuleIndex {
    by_suffix: FxHashMap<String, Vec<Vec<SuffixRule>>>,
    max_suffix_bytes: usize,
}

impl SuffixRuleIndex {
    pub(super) fn new(mut rules: Vec<SuffixRule>) -> Self {
        rules.sort_by(|lhs, rhs| (&lhs.add, &lhs.strip).cmp(&(&rhs.add, &rhs.strip)));
        let mut by_suffix = FxHashMap::<_, Vec<_>>::default();
        for group in rules.chunk_by(|lhs, rhs| (&lhs.add, &lhs.strip) == (&rhs.add, &rhs.strip)) {
            by_suffix.entry(group[0].add.clone()).or_default().push(group.to_vec());
        }
        Self { by_suffix, max_suffix_bytes: rules.iter().map(|rule| rule.add.len()).max().unwrap_or(0) }
    }

    /// Calls `visit` with each candidate lemma of `word` and the rules that would derive `word` from it.
    pub(super) fn for_each_candidate_lemma(&self, word: &str, mut visit: impl FnMut(&str, &[SuffixRule])) {
        let mut lemma = String::with_capacity(word.len() + self.max_suffix_bytes);
        let split_offsets = word.char_indices().rev().map(|(offset, character)| offset + character.len_utf8());
        for split_offset in split_offsets.take_while(|split_offset| word.len() - split_offset <= self.max_suffix_bytes)
        {
            for rules in self.by_suffix.get(&word[split_offset..]).into_iter().flatten() {
                lemma.clear();
                lemma.extend([&word[..split_offset], &rules[0].strip]);
                visit(&lemma, rules);
            }
        }
    }
}
