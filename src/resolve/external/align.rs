//! Mapping of spans from an external program's copy of a text (the source) to the document's text (the target), in
//! linear time.
//!
//! Tokenisers change whitespace, case, accents and punctuation, but preserve alphanumeric characters. Those must
//! therefore match one to one, and the punctuation between two of them is aligned from both ends.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use xxhash_rust::xxh3::xxh3_64;

use crate::corpus::jsonl::CodePointIndex;
use crate::document::{Chains, Mention, Span};

/// The placeholder for text that the external program could not represent.
const UNKNOWN_CHARACTER: char = char::REPLACEMENT_CHARACTER;

/// Lower-case escape sequences, and the character that each encodes.
const ESCAPES: [(&str, char); 13] = [
    ("-lrb-", '('),
    ("-rrb-", ')'),
    ("-lsb-", '['),
    ("-rsb-", ']'),
    ("-lcb-", '{'),
    ("-rcb-", '}'),
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&quot;", '\''),
    ("&apos;", '\''),
    ("[unk]", UNKNOWN_CHARACTER),
    ("<unk>", UNKNOWN_CHARACTER),
];

/// The maximum number of alphanumeric characters that one unknown token replaces, and the number that must match after
/// it.
const MAX_UNKNOWN_CHARACTERS: usize = 256;
const ANCHOR_LENGTH: usize = 8;

/// The number of characters of each text that an error quotes on either side of the mismatch.
const EXCERPT_CHARACTERS: usize = 24;

/// One normalised character, with its span in the original text.
#[derive(Clone, Copy)]
struct NormalizedChar {
    normalized: char,
    span: Span,
}

/// A text reduced to the characters that every tokeniser preserves.
pub(super) struct AlignmentText<'a> {
    text: &'a str,
    units: Vec<NormalizedChar>,
    /// The indices of the alphanumeric units.
    alphanumeric_indices: Vec<usize>,
}

impl<'a> AlignmentText<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut units: Vec<NormalizedChar> = Vec::with_capacity(text.len());
        for (start, character) in text.char_indices() {
            let span = Span::new(start, start + character.len_utf8());
            decompose_compatible(character, |part| {
                if !is_combining_mark(part) {
                    normalize_character(part, |normalized| push_unit(&mut units, NormalizedChar { normalized, span }));
                } else if let Some(base) = units.last_mut().filter(|base| base.span.end >= span.start) {
                    base.span.end = span.end;
                }
            });
        }
        let alphanumeric_indices = (0..units.len()).filter(|&unit| units[unit].normalized.is_alphanumeric()).collect();
        Self { text, units, alphanumeric_indices }
    }

    /// Returns a hash of the first `count` alphanumeric characters.
    pub(super) fn compute_digest(&self, count: usize) -> u64 {
        xxh3_64(
            self.alphanumeric_indices
                .iter()
                .take(count)
                .map(|&unit| self.units[unit].normalized)
                .collect::<String>()
                .as_bytes(),
        )
    }

    /// Maps `chains` from this text to `target_text`. The error describes the first mismatch.
    pub(super) fn map_chains(&self, chains: &Chains, target_text: &AlignmentText) -> Result<Chains, String> {
        let spans = self.align_units(target_text)?;
        let map_span = |span: Span| {
            let first = self.units.partition_point(|unit| unit.span.end <= span.start);
            let end = self.units.partition_point(|unit| unit.span.start < span.end);
            // A mention that consists only of whitespace is dropped.
            let spans = spans.get(first..end)?;
            let mapped = Span { start: spans.first()?.start, end: spans.last()?.end };
            let make_error = || format!("the mention `{}` is not in the document text", &self.text[span.range()]);
            Some(if mapped.start < mapped.end { Ok(mapped) } else { Err(make_error()) })
        };
        let chains = chains.iter().map(|chain| {
            chain
                .iter()
                .filter_map(|mention| Some(map_span(mention.span)?.map(|span| Mention { span, ..*mention })))
                .collect()
        });
        chains.collect::<Result<Vec<Vec<Mention>>, _>>().map(Chains::new)
    }

    /// Returns, for each unit, the start and end offsets in `target_text` of a mention that starts or ends with that
    /// unit.
    fn align_units(&self, target_text: &AlignmentText) -> Result<Vec<Span>, String> {
        let mut spans = Vec::with_capacity(self.units.len());
        let (mut target_index, mut target_gap_start) = (0, 0);
        for index in 0..=self.alphanumeric_indices.len() {
            let gap = &self.units[spans.len()..self.get_unit_index(index)];
            let unknown_count = gap.iter().filter(|unit| unit.normalized == UNKNOWN_CHARACTER).count();
            if unknown_count > 0 {
                target_index =
                    self.find_resume_index(index, target_text, target_index, unknown_count).unwrap_or(target_index);
            }
            if self.get_alphanumeric(index) != target_text.get_alphanumeric(target_index) {
                let offset = target_text.get_byte_offset(target_index);
                let code_point = CodePointIndex::new(target_text.text).to_offsets(Span::new(offset, offset))[0];
                let (expected, actual) = (target_text.make_excerpt(target_index), self.make_excerpt(index));
                return Err(format!(
                    "the texts differ at code point {code_point}: expected `{expected}`, found `{actual}`"
                ));
            }
            let target_unit = target_text.get_unit_index(target_index);
            target_text.align_punctuation(gap, target_gap_start..target_unit, &mut spans);
            spans.extend(target_text.units.get(target_unit).map(|unit| unit.span));
            (target_index, target_gap_start) = (target_index + 1, target_unit + 1);
        }
        Ok(spans)
    }

    /// Returns the first alphanumeric index of `target_text`, from `min_index` on, at which this text continues after
    /// `unknown_count` unknown tokens.
    fn find_resume_index(
        &self,
        index: usize,
        target_text: &AlignmentText,
        min_index: usize,
        unknown_count: usize,
    ) -> Option<usize> {
        let known =
            self.units[self.get_unit_index(index)..].iter().take_while(|unit| unit.normalized != UNKNOWN_CHARACTER);
        let length = known.filter(|unit| unit.normalized.is_alphanumeric()).take(ANCHOR_LENGTH).count().max(1);
        let is_match = |start: &usize| {
            (0..length).all(|step| self.get_alphanumeric(index + step) == target_text.get_alphanumeric(start + step))
        };
        (min_index..=(min_index + unknown_count * MAX_UNKNOWN_CHARACTERS).min(target_text.alphanumeric_indices.len()))
            .find(is_match)
    }

    /// Appends to `spans` the span of each of `source_units`, which correspond to the units `gap` of this text.
    fn align_punctuation(&self, source_units: &[NormalizedChar], gap: Range<usize>, spans: &mut Vec<Span>) {
        let target_units = &self.units[gap.clone()];
        let is_equal = |(source_unit, target_unit): &(&NormalizedChar, &NormalizedChar)| {
            source_unit.normalized == target_unit.normalized
        };
        let prefix_length = source_units.iter().zip(target_units).take_while(is_equal).count();
        let suffix_length = source_units[prefix_length..]
            .iter()
            .rev()
            .zip(target_units[prefix_length..].iter().rev())
            .take_while(is_equal)
            .count();
        // Each unmatched source unit maps to the whole unmatched range of this text. If that is empty, the span is
        // inverted, and a mention that starts or ends with it shrinks to the adjacent unit.
        let unmatched_span = Span {
            start: self.units.get(gap.start + prefix_length).map_or(self.text.len() as u32, |unit| unit.span.start),
            end: self.units[..gap.end - suffix_length].last().map_or(0, |unit| unit.span.end),
        };
        spans.extend(target_units[..prefix_length].iter().map(|unit| unit.span));
        spans.extend(std::iter::repeat_n(unmatched_span, source_units.len() - prefix_length - suffix_length));
        spans.extend(target_units[target_units.len() - suffix_length..].iter().map(|unit| unit.span));
    }

    fn get_alphanumeric(&self, index: usize) -> Option<char> {
        Some(self.units[*self.alphanumeric_indices.get(index)?].normalized)
    }

    fn get_unit_index(&self, index: usize) -> usize {
        self.alphanumeric_indices.get(index).copied().unwrap_or(self.units.len())
    }

    fn get_byte_offset(&self, index: usize) -> usize {
        self.units.get(self.get_unit_index(index)).map_or(self.text.len(), |unit| unit.span.start as usize)
    }

    fn make_excerpt(&self, character: usize) -> String {
        let (before, after) = self.text.split_at(self.get_byte_offset(character));
        let start = before.char_indices().rev().nth(EXCERPT_CHARACTERS - 1).map_or(0, |(start, _)| start);
        let quoted = before[start..].chars().chain(after.chars().take(EXCERPT_CHARACTERS));
        quoted.map(|character| if character.is_whitespace() { ' ' } else { character }).collect()
    }
}

/// Calls `emit` with each character of the normal form of `character`.
fn normalize_character(character: char, mut emit: impl FnMut(char)) {
    match character {
        // The Penn Treebank writes a double quotation mark as two single ones.
        '"' | '“'..='‟' | '«' | '»' => "''".chars().for_each(emit),
        '`' | '‘'..='‛' | '‹' | '›' | 'ʼ' => emit('\''),
        '‐'..='―' | '−' => emit('-'),
        'ς' => emit('σ'),
        '\\' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
        _ if character.is_whitespace() || character.is_control() => {}
        _ => character.to_lowercase().for_each(emit),
    }
}

/// Appends `unit`, and decodes any escape sequence that it completes. Whitespace is already removed, so a split
/// sequence also matches.
fn push_unit(units: &mut Vec<NormalizedChar>, unit: NormalizedChar) {
    units.push(unit);
    if !matches!(unit.normalized, '-' | ';' | ']' | '>') {
        return;
    }
    for (escape, normalized) in ESCAPES {
        let Some(first) = units.len().checked_sub(escape.len()) else { continue };
        if units[first..].iter().map(|unit| unit.normalized).eq(escape.chars()) {
            units[first] =
                NormalizedChar { normalized, span: Span { start: units[first].span.start, end: unit.span.end } };
            return units.truncate(first + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Returns the substring of `target_text` that the `|`-delimited span of `source_text` maps to.
    fn map_marked_span<'a>(source_text: &str, target_text: &'a str) -> Result<&'a str, String> {
        let span = Span::new(source_text.find('|').unwrap(), source_text.rfind('|').unwrap() - 1);
        let chains = AlignmentText::new(&source_text.replace('|', ""))
            .map_chains(&Chains::new([[span]]), &AlignmentText::new(target_text))?;
        Ok(&target_text[chains.iter().next().unwrap()[0].span.range()])
    }

    #[test]
    fn map_chains_after_tokeniser_normalisation_preserves_mentions() {
        for (source_text, target_text, mention) in [
            ("She read |`` Emma '' -LRB- 1815 -RRB-| .", "She read “Emma” (1815).", "“Emma” (1815)"),
            ("`` |Jo 's| ''", "\"Jo’s\"", "Jo’s"),
            ("no -- |AC\\/DC| ... yes", "no—AC/DC… yes", "AC/DC"),
            ("the |cafe| shut", "The Cafe\u{301} shut", "Cafe\u{301}"),
            ("in |the U.S.| . It", "in the U.S. It", "the U.S."),
            ("paid |# 5| /.", "paid £5.", "£5"),
            ("|AT & amp ; T| fell", "AT&T fell", "AT&T"),
            ("|1/2 of it|", "½ of\u{a0}it", "½ of\u{a0}it"),
            ("to |[UNK] [UNK]| by train", "to 東京 by train", "東京"),
            ("[UNK] and |she| [UNK]", "🙂 and she 笑", "she"),
            ("|New_York| is", "New\r\nYork is", "New\r\nYork"),
        ] {
            assert_eq!(map_marked_span(source_text, target_text), Ok(mention), "{source_text}");
        }
    }

    #[test]
    fn map_chains_on_text_mismatch_reports_offset_and_excerpts() {
        let error = map_marked_span("|é| saw a cat", "é saw a car").unwrap_err();
        assert_eq!(error, "the texts differ at code point 10: expected `é saw a car`, found `é saw a cat`");
        assert!(map_marked_span("|He| left", "He left. Then").unwrap_err().contains("code point 9"));
        assert!(map_marked_span("|He| left. Then", "He left").unwrap_err().contains("code point 7"));
        assert!(map_marked_span("|He| [UNK] went", "He 笑 left").is_err());
        assert_eq!(map_marked_span("a |%| b", "a b").unwrap_err(), "the mention `%` is not in the document text");
    }

    const SPELLINGS: [[&str; 2]; 10] = [
        ["She", "she"],
        ["(", "-LRB-"],
        ["“", "``"],
        ["\"", "''"],
        ["é", "e\u{301}"],
        ["🙂", "🙂"],
        ["…", "..."],
        ["’s", "'s"],
        ["語", "語"],
        ["/", "\\/"],
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn map_chains_for_any_token_range_returns_exact_span(
            words in prop::collection::vec((0..SPELLINGS.len(), prop::sample::select(vec!["", " ", "\r\n\t"])), 1..20),
        ) {
            let (mut texts, mut spans) = ([String::new(), String::new()], [Vec::new(), Vec::new()]);
            for &(word, gap) in &words {
                for (side, gap) in [gap, " "].into_iter().enumerate() {
                    spans[side].push(Span::new(texts[side].len(), texts[side].len() + SPELLINGS[word][side].len()));
                    texts[side].extend([SPELLINGS[word][side], gap]);
                }
            }
            let [target_text, source_text] = spans.map(|spans| {
                let from = |first: usize| spans[first..].iter().map(|last| Span { start: spans[first].start, end: last.end }).collect::<Vec<_>>();
                Chains::new((0..spans.len()).map(from))
            });
            prop_assert_eq!(AlignmentText::new(&texts[1]).map_chains(&source_text, &AlignmentText::new(&texts[0])), Ok(target_text));
        }

        #[test]
        fn map_chains_for_arbitrary_texts_returns_valid_spans_or_error(source_text in "[aé.\"\u{fffd} \u{301}]{1,12}", target_text in "[aé.'\u{fffd} \u{301}]{0,12}") {
            let character_spans = source_text.char_indices().map(|(offset, character)| Span::new(offset, offset + character.len_utf8()));
            if let Ok(chains) = AlignmentText::new(&source_text).map_chains(&Chains::new([character_spans]), &AlignmentText::new(&target_text)) {
                prop_assert!(chains.iter().flatten().all(|mention| target_text.get(mention.span.range()).is_some()));
            }
        }
    }
}
