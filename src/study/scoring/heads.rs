//! Parses only the sentences whose trees can change a pronoun's outcome. Parsing a whole key takes many times longer
//! than reading and scoring it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::analyse::analyse;
use crate::corpus::Record;
use crate::document::{Chains, Depth, Document, Mention, Source, Span};
use crate::score::find_pronoun_at_span;

/// Adds to the tokenised `document` the syntactic heads that are needed to score the pronouns of `responses`.
pub(super) fn add_required_heads<'a>(
    document: &mut Document,
    key: &Chains,
    responses: impl Iterator<Item = &'a Chains>,
) -> Result<()> {
    let spans = responses.flat_map(|response| find_head_dependent_spans(document, key, response));
    let tokens = spans.flat_map(|span| document.tokens_in(span));
    let sentence_indices: BTreeSet<u32> = tokens.map(|token| document.tokens[token].sentence).collect();
    if sentence_indices.is_empty() {
        return Ok(());
    }
    let sentences = sentence_indices.iter().map(|&index| &document.sentences[index as usize]);
    let token_indices: Vec<usize> = sentences.clone().flat_map(|sentence| sentence.tokens.clone()).collect();
    let excerpt = Source {
        sentences: Some(sentences.map(|sentence| sentence.span).collect()),
        tokens: Some(token_indices.iter().map(|&token| document.tokens[token].span).collect()),
        ..Source::new(&document.id, &document.text).in_language(document.language)
    };
    for (parsed, &token_index) in analyse(&excerpt, Depth::Trees)?.tokens.iter().zip(&token_indices) {
        let token = &mut document.tokens[token_index];
        (token.head, token.pos) = (token_indices[parsed.head as usize] as u32, parsed.pos);
    }
    Ok(())
}

/// Copies the gold heads of `records` to the `documents` whose language has no parser. Call it after resolution.
pub(super) fn copy_gold_heads(documents: &mut [Document], records: &[Record]) {
    for (document, record) in documents.iter_mut().zip(records).filter(|(document, _)| !document.language.has_parser())
    {
        for (token, word) in document.tokens.iter_mut().zip(&record.gold.syntax) {
            (token.head, token.pos) = (word.head, word.pos);
        }
    }
}

/// Returns each antecedent of a pronoun in `response`, with each different but overlapping mention in a gold chain of
/// its chain's pronouns. Equal spans share a head under any parse, and disjoint spans never do.
fn find_head_dependent_spans(document: &Document, key: &Chains, response: &Chains) -> Vec<Span> {
    let pronoun = |mention: &Mention| find_pronoun_at_span(document, mention.span);
    let get_scored_token =
        |mention: &Mention| pronoun(mention).filter(|(_, pronoun)| pronoun.is_third_person()).map(|(token, _)| token);
    let (mut gold, mut chain_indices) = (Vec::new(), FxHashMap::default());
    for (index, chain) in key.linked().enumerate() {
        gold.extend(chain.iter().map(|mention| (mention.span, index)));
        chain_indices.extend(chain.iter().filter_map(get_scored_token).map(|token| (token, index)));
    }
    gold.sort_unstable();
    let max_span_length = gold.iter().map(|(span, _)| span.end - span.start).max().unwrap_or_default();
    let mut spans = Vec::new();
    for chain in response.linked() {
        let linked_chains: FxHashSet<&usize> =
            chain.iter().filter_map(|mention| chain_indices.get(&get_scored_token(mention)?)).collect();
        for antecedent in chain.windows(2).filter(|link| pronoun(&link[1]).is_some()).map(|link| link[0].span) {
            let preceding = gold[..gold.partition_point(|(span, _)| span.start < antecedent.end)].iter().rev();
            let nearby = preceding.take_while(|(span, _)| span.start + max_span_length > antecedent.start);
            let overlapping = nearby.filter(|(span, index)| {
                span.overlaps(antecedent) && *span != antecedent && linked_chains.contains(index)
            });
            spans.extend(overlapping.flat_map(|&(span, _)| [span, antecedent]));
        }
    }
    spans
}
