//! The part-of-speech patterns that make a run of words a candidate term.

use std::ops::Range;

use strum::{EnumString, VariantNames};

use super::words::{StemmedWord, TermWordClass};

/// The maximum number of words in a Justeson-Katz candidate.
const MAX_JUSTESON_KATZ_WORDS: usize = 4;

/// A filter on parts of speech. A is an adjective, N a noun and P a preposition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum CandidatePattern {
    /// Each longest match of `(A|N)* N`.
    Chunks,
    /// Every match of `((A|N)+ | (A|N)* N P (A|N)*) N`.
    JustesonKatz,
    /// Every match of Hulth's five most frequent patterns: a singular noun, alone or before a noun, or `A N`.
    Hulth,
}

impl CandidatePattern {
    /// Returns the candidate ranges in `words`, ordered by start index. No range crosses a sentence boundary.
    pub(super) fn find_candidates(self, words: &[StemmedWord]) -> Vec<Range<usize>> {
        let (mut matches, mut start) = (Vec::new(), 0);
        let is_same_run = |left: &StemmedWord, right: &StemmedWord| {
            let is_allowed = |word: &StemmedWord| {
                word.class.is_nominal() || (self, word.class) == (Self::JustesonKatz, TermWordClass::Preposition)
            };
            left.sentence == right.sentence && is_allowed(left) && is_allowed(right)
        };
        for run in words.chunk_by(is_same_run) {
            let spans = |max_length: usize| {
                (0..run.len())
                    .flat_map(move |first| (first + 1..=run.len().min(first + max_length)).map(move |end| first..end))
            };
            let offset_span = |span: Range<usize>| start + span.start..start + span.end;
            match self {
                Self::Chunks => matches
                    .extend(run.iter().rposition(|word| word.class.is_noun()).map(|last| offset_span(0..last + 1))),
                Self::JustesonKatz => matches.extend(
                    spans(MAX_JUSTESON_KATZ_WORDS).filter(|span| is_justeson_katz(&run[span.clone()])).map(offset_span),
                ),
                Self::Hulth => matches.extend(spans(2).filter(|span| is_hulth(&run[span.clone()])).map(offset_span)),
            }
            start += run.len();
        }
        matches
    }
}

fn is_justeson_katz(words: &[StemmedWord]) -> bool {
    let mut parts = words.split(|word| word.class == TermWordClass::Preposition);
    words.len() > 1
        && parts.clone().count() <= 2
        && parts.all(|part| part.last().is_some_and(|word| word.class.is_noun()))
}

fn is_hulth(words: &[StemmedWord]) -> bool {
    match words {
        [only] => only.class == TermWordClass::Noun,
        [first, last] => matches!(first.class, TermWordClass::Noun | TermWordClass::Adjective) && last.class.is_noun(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the candidates in `classes`, in which `S` is a plural noun and `.` is a sentence boundary.
    fn list_candidates(pattern: CandidatePattern, classes: &str) -> Vec<String> {
        let symbols = classes.replace('.', "");
        let words = classes.split('.').zip(0..).flat_map(|(symbols, sentence)| {
            symbols.chars().map(move |symbol| {
                let class = match symbol {
                    'N' => TermWordClass::Noun,
                    'S' => TermWordClass::PluralNoun,
                    'A' => TermWordClass::Adjective,
                    'P' => TermWordClass::Preposition,
                    _ => TermWordClass::Other,
                };
                StemmedWord { tokens: 0..0, sentence, stem: 0, class }
            })
        });
        pattern.find_candidates(&words.collect::<Vec<_>>()).into_iter().map(|span| symbols[span].to_owned()).collect()
    }

    #[test]
    fn chunks_pattern_returns_maximal_spans_ending_in_noun() {
        assert_eq!(list_candidates(CandidatePattern::Chunks, "xANSAxAAxNPN.N"), ["ANS", "N", "N", "N"]);
    }

    #[test]
    fn justeson_katz_pattern_accepts_seven_short_tag_sequences() {
        let symbols = || "ANPx".chars();
        let pairs = symbols().flat_map(|left| symbols().map(move |right| format!("{left}{right}")));
        let triples = pairs.clone().flat_map(|pair| symbols().map(move |last| format!("{pair}{last}")));
        let all = symbols().map(String::from).chain(pairs).chain(triples);
        let accepted: Vec<_> =
            all.filter(|classes| list_candidates(CandidatePattern::JustesonKatz, classes).contains(classes)).collect();
        assert_eq!(accepted, ["AN", "NN", "AAN", "ANN", "NAN", "NNN", "NPN"]);
    }

    #[test]
    fn hulth_pattern_distinguishes_singular_from_plural() {
        assert_eq!(list_candidates(CandidatePattern::Hulth, "ANSxSNxAS"), ["AN", "N", "NS", "N", "AS"]);
    }
}
