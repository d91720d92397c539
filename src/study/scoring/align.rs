//! Projects a response's chains onto the key's text, or reports where the two texts differ.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::jsonl::check_word_boundaries;
use crate::corpus::{Dataset, Record};
use crate::document::{Chains, Source, Span, is_token_separator};
use crate::{Error, Result};

/// The number of consecutive differing words that indicates a misalignment rather than spelling variants.
const MISALIGNMENT_RUN_LENGTH: usize = 3;

/// Returns the chains of `response` for each document of `key`, with spans in the key's offsets.
pub(super) fn align_response(key: &[Record], response: &Dataset, notes: &mut Vec<String>) -> Result<Vec<Chains>> {
    let make_error = |message| Error::input(&response.name, None, message);
    let mut spelling_mismatches = Vec::new();
    let mut aligned = Vec::with_capacity(key.len());
    for (key, response_record) in key.iter().zip(pair_documents(key, &response.records).map_err(make_error)?) {
        let chains = project_chains(key, response_record, &mut spelling_mismatches);
        aligned.push(chains.map_err(|message| make_error(format!("document `{}`: {message}", key.source.id)))?);
    }
    if let Some(first) = spelling_mismatches.first() {
        let (name, count) = (&response.name, spelling_mismatches.len());
        notes.push(format!("{name}: matched {count} word(s) by position that the key spells otherwise, first {first}"));
    }
    Ok(aligned)
}

/// Returns the `response` record for each `key` record: by id, or by position if no id is shared.
fn pair_documents<'a>(key: &[Record], response: &'a [Record]) -> Result<Vec<&'a Record>, String> {
    let by_id: FxHashMap<&str, &Record> = response.iter().map(|record| (&*record.source.id, record)).collect();
    let key_ids: FxHashSet<&str> = key.iter().map(|record| &*record.source.id).collect();
    let unmatched: Vec<&Record> = response.iter().filter(|record| !key_ids.contains(&*record.source.id)).collect();
    if unmatched.len() == response.len() && key.len() == response.len() {
        return Ok(unmatched);
    }
    let find_response = |Record { source: Source { id, .. }, .. }: &Record| {
        by_id.get(&**id).copied().ok_or_else(|| format!("the key's document `{id}` is missing from the response"))
    };
    let matched = key.iter().map(find_response).collect::<Result<_, _>>()?;
    unmatched
        .first()
        .map_or(Ok(matched), |extra| Err(format!("response document `{}` is not in the key", extra.source.id)))
}

fn project_chains(key: &Record, response: &Record, spelling_mismatches: &mut Vec<String>) -> Result<Chains, String> {
    let chains =
        response.gold.chains.as_ref().ok_or("the response has no chains; JSON Lines requires the key `clusters`")?;
    check_word_boundaries(&response.source.text, chains)?;
    if key.source.text == response.source.text {
        return Ok(chains.clone());
    }
    let character_spans = [&key.source, &response.source].map(|source| list_character_spans(&source.text));
    let units = match (
        describe_first_mismatch(&key.source, &response.source, &character_spans),
        &key.source.tokens,
        &response.source.tokens,
    ) {
        (None, ..) => [&character_spans[0], &character_spans[1]],
        (Some(_), Some(words), Some(response_words)) if words.len() == response_words.len() => {
            check_spellings(key, &response.source, [words, response_words], spelling_mismatches)?;
            [words, response_words]
        }
        (Some(message), ..) => return Err(message),
    };
    let map_span = |span: Span| {
        let first = units[1].partition_point(|unit| unit.end <= span.start);
        let covered = &units[0][first..units[1].partition_point(|unit| unit.start < span.end)];
        let (first, last) = covered.first().zip(covered.last()).ok_or("a response mention contains only whitespace")?;
        Ok(Span { start: first.start, end: last.end })
    };
    let move_head = |span: Span| map_span(span).ok().zip(map_span(chains.get_declared_head(span)?).ok());
    let heads = chains.iter().flatten().filter_map(|mention| move_head(mention.span)).collect();
    let moved_chains = chains.iter().map(|chain| chain.iter().map(|mention| map_span(mention.span)).collect());
    Ok(Chains::new(moved_chains.collect::<Result<Vec<Vec<Span>>, String>>()?).with_declared_heads(heads))
}

/// Returns the span of each character except whitespace and invisible separators. The sequence of these characters does
/// not depend on tokenisation.
fn list_character_spans(text: &str) -> Vec<Span> {
    let character_spans = text.char_indices().filter(|&(_, character)| !is_token_separator(character));
    character_spans.map(|(offset, character)| Span::new(offset, offset + character.len_utf8())).collect()
}

fn describe_first_mismatch(
    key: &Source,
    response: &Source,
    [key_spans, response_spans]: &[Vec<Span>; 2],
) -> Option<String> {
    let are_equal =
        |(key_span, response_span): &(&Span, &Span)| key.text[key_span.range()] == response.text[response_span.range()];
    let prefix_length = key_spans.iter().zip(response_spans).take_while(are_equal).count();
    let get_mismatch_offset = |character_spans: &[Span], source: &Source| {
        character_spans.get(prefix_length).map_or(source.text.len(), |span| span.start as usize)
    };
    (prefix_length < key_spans.len().max(response_spans.len())).then(|| {
        describe_mismatch(
            key,
            get_mismatch_offset(key_spans, key),
            response,
            get_mismatch_offset(response_spans, response),
        )
    })
}

/// Fails unless the tokens differ only in punctuation and in isolated words outside the key's mentions. Those are
/// allowed because the reference scorer ignores word forms, and its own test cases change some.
fn check_spellings(
    key: &Record,
    response: &Source,
    [key_spans, response_spans]: [&[Span]; 2],
    spelling_mismatches: &mut Vec<String>,
) -> Result<(), String> {
    let mut mentions =
        key.gold.chains.iter().flat_map(Chains::iter).flatten().map(|mention| mention.span).collect::<Vec<_>>();
    mentions.sort_unstable();
    let (mut mentions, mut max_mention_end, mut run_length) = (mentions.into_iter().peekable(), 0, 0);
    for (index, (key_span, response_span)) in key_spans.iter().zip(response_spans).enumerate() {
        while let Some(mention) = mentions.next_if(|mention| mention.start < key_span.end) {
            max_mention_end = max_mention_end.max(mention.end);
        }
        let words = [&key.source.text[key_span.range()], &response.text[response_span.range()]];
        let is_different_word = words[0] != words[1] && words.iter().all(|word| word.contains(char::is_alphanumeric));
        run_length = if is_different_word { run_length + 1 } else { 0 };
        if is_different_word && (run_length == MISALIGNMENT_RUN_LENGTH || key_span.start < max_mention_end) {
            let first = index + 1 - run_length;
            return Err(describe_mismatch(
                &key.source,
                key_spans[first].start as usize,
                response,
                response_spans[first].start as usize,
            ));
        }
        if words[0] != words[1] {
            spelling_mismatches.push(format!(
                "`{}` for `{}` in `{}`, word {}",
                words[1],
                words[0],
                key.source.id,
                index + 1
            ));
        }
    }
    Ok(())
}

/// Describes the position of the byte `offset` in `key`, and quotes both texts from the first differing word.
fn describe_mismatch(key: &Source, offset: usize, response: &Source, response_offset: usize) -> String {
    let quote = |text: &str, offset: usize| {
        let start = text[..offset].trim_end_matches(|character: char| !character.is_whitespace()).len();
        let words = text[start..].split_whitespace().take(5).collect::<Vec<_>>().join(" ");
        if offset == text.len() { "has ended".to_owned() } else { format!("has `{words:.80}`") }
    };
    let number = |spans: &[Span]| spans.partition_point(|span| span.end as usize <= offset) + 1;
    let position = match (&key.sentences, &key.tokens) {
        (Some(sentences), Some(tokens)) => format!("word {} (sentence {})", number(tokens), number(sentences)),
        (None, Some(tokens)) => format!("word {}", number(tokens)),
        (_, None) => format!("character {}", key.text[..offset].chars().count() + 1),
    };
    format!(
        "at {position} the key {}, but the response {}",
        quote(&key.text, offset),
        quote(&response.text, response_offset)
    )
}
