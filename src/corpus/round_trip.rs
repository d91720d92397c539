//! Property tests: writing and then reading each format preserves tokens, sentences and chains.

use std::collections::BTreeSet;
use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::text::append_with_span;
use super::{Record, conll, conllu, jsonl};
use crate::document::{Chains, Depth, Document, Sentence, Span, Token};

const FORMS: [&str; 10] = ["she", "_", "-", "#", "(", "1)", "é", "e\u{301}", "🙂", "\"|\\"];
const SEPARATORS: [&str; 5] = [" ", " ", "", "\r\n", "\n\n"];

/// Builds a document from `words`, each (form index, separator index, sentence-final flag). The head of each token is
/// the first token of its sentence.
fn build_document(words: &[(usize, usize, bool)], depth: Depth) -> Document {
    let mut document = Document::default();
    (document.id, document.depth) = ("a b#2".to_owned(), depth);
    let mut first = 0;
    for (index, &(form, gap, ends)) in words.iter().enumerate() {
        let word = document.words.intern(FORMS[form]);
        document.tokens.push(Token {
            span: append_with_span(&mut document.text, FORMS[form]),
            sentence: document.sentences.len() as u32,
            lower: word,
            lemma: word,
            pos: Default::default(),
            tag: Default::default(),
            entity: Default::default(),
            head: first as u32,
            relation: Default::default(),
        });
        document.text.push_str(SEPARATORS[gap]);
        if ends || index + 1 == words.len() {
            document.sentences.push(Sentence { span: document.span_of(first..index + 1), tokens: first..index + 1 });
            first = index + 1;
        }
    }
    document
}

fn are_crossing(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.start && second.start + 1 < first.end && first.end < second.end
}

/// Converts `chains` to sorted inclusive token ranges, which do not depend on white space.
fn to_token_ranges(chains: &Chains, tokens: &[Span]) -> Vec<Vec<[usize; 2]>> {
    let to_token_range = |span: Span| {
        let first = tokens.iter().position(|token| token.start == span.start).unwrap();
        [first, tokens.iter().position(|token| token.end == span.end).unwrap()]
    };
    let mut token_ranges: Vec<Vec<_>> =
        chains.iter().map(|chain| chain.iter().map(|mention| to_token_range(mention.span)).collect()).collect();
    token_ranges.sort();
    token_ranges
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn write_then_read_preserves_chains_in_every_format(
        words in prop::collection::vec((0..FORMS.len(), 0..SEPARATORS.len(), prop::bool::weighted(0.2)), 1..30),
        mentions in prop::collection::vec(prop::collection::vec((0..30_usize, 1..6_usize), 1..5), 0..5),
        depth in prop::sample::select(vec![Depth::Tokens, Depth::Tags, Depth::Trees]),
    ) {
        let document = build_document(&words, depth);
        let run = |&(start, length): &(usize, usize)| start % words.len()..(start % words.len() + length).min(words.len());
        let mentions: Vec<Vec<_>> = mentions.iter().map(|chain| chain.iter().map(run).collect()).collect();
        let chains = Chains::new(mentions.iter().map(|chain| chain.iter().map(|run| document.span_of(run.clone()))));

        let line = jsonl::to_string(&document, &chains);
        let record = jsonl::read_records(line.as_bytes(), "in").next().unwrap().unwrap();
        prop_assert_eq!((&record.source.text, record.gold.chains.as_ref()), (&document.text, Some(&chains)));

        let crosses = mentions.iter().any(|chain| chain.iter().any(|one| chain.iter().any(|other| are_crossing(one, other))));
        let written = [conll::to_string(&document, &chains), conllu::to_string(&document, &chains)];
        let [conll, conllu] = written.map(|text| text.unwrap().repeat(2));
        let records: Vec<Record> =
            conll::read_records(conll.as_bytes(), "in").chain(conllu::read_records(conllu.as_bytes(), "in")).map(Result::unwrap).collect();
        prop_assert_eq!(records.len(), 4);
        let spans: Vec<Span> = document.tokens.iter().map(|token| token.span).collect();
        for record in &records {
            let tokens = record.source.tokens.as_ref().unwrap();
            prop_assert_eq!(&record.source.id, &document.id);
            prop_assert!(record.slice_spans(tokens).into_iter().eq(words.iter().map(|word| FORMS[word.0])));
            prop_assert_eq!(record.source.sentences.as_ref().unwrap().len(), document.sentences.len());
            let (read, given) = (to_token_ranges(record.gold.chains.as_ref().unwrap(), tokens), to_token_ranges(&chains, &spans));
            // A crossing mention is truncated, so only its start is preserved.
            let starts = |chains: &[Vec<[usize; 2]>]| BTreeSet::from_iter(chains.iter().flatten().map(|run| run[0]));
            prop_assert_eq!((read.len(), starts(&read)), (given.len(), starts(&given)));
            prop_assert!(crosses || read == given);
        }
        let heads = document.tokens.iter().map(|token| token.head).filter(|_| depth == Depth::Trees);
        prop_assert!(records[2].gold.syntax.iter().map(|word| word.head).eq(heads));
    }

    #[test]
    fn code_point_index_matches_char_offsets(text in "[aé\u{301}語🙂\r\n]{1,150}", start in 0..150_usize, length in 1..150_usize) {
        let letters: Vec<char> = text.chars().collect();
        let start = start % letters.len();
        let end = (start + length).min(letters.len());
        let points = jsonl::CodePointIndex::new(&text);
        let span = points.to_span([start, end]).unwrap();
        prop_assert_eq!(&text[span.range()], String::from_iter(&letters[start..end]));
        prop_assert_eq!(points.to_offsets(span), [start, end]);
    }
}
