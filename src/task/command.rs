//! Runs an external task command, which reads one arm's dataset as JSON Lines and prints per-item results.

use std::io::Write;
use std::iter::zip;
use std::thread;

use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::Trial;
use crate::Result;
use crate::corpus::{Record, jsonl, read_text_from};
use crate::document::Span;
use crate::inject::Injected;
use crate::learn::hashing::hash_feature;
use crate::process::{OutputCache, Process};

/// The output may have this many lines, or one for each byte of the input if that is more.
const MIN_LINE_LIMIT: usize = 500_000;
const MAX_LINE_BYTES: usize = 1 << 20;

/// Runs `command_line` on `arm`, and returns `parse` of its output.
pub(crate) fn run_task_command<T>(
    command_line: &str,
    trial: &Trial,
    arm: &[Injected],
    parse: impl Fn(&str) -> Result<T>,
) -> Result<T> {
    let input: String = zip(trial.records, arm)
        .map(|(record, injected)| serialize_record(&build_arm_record(record, injected)))
        .collect();
    let parse_output = |output: &[u8]| parse(&read_text_from(output, "its output", &trial.context.read_options)?);
    let cache = OutputCache::open(trial.context, command_line);
    let input_digest = xxh3_128_with_seed(input.as_bytes(), hash_feature(trial.seed, [trial.repeat_index as u64]));
    if let Some(cache) = &cache
        && let Some(results) = cache.load_output(input_digest, |output| parse_output(output).ok())
    {
        return Ok(results);
    }
    let max_line_count = input.len().max(MIN_LINE_LIMIT);
    let (seed, repeat_index) = (trial.seed.to_string(), trial.repeat_index.to_string());
    let variables = [("ABLATE_SEED", &*seed), ("ABLATE_REPEAT", &*repeat_index)];
    let (mut process, mut stdin) = Process::start(trial.context, command_line, &variables)?;
    // Write errors are ignored: a command that closes stdin early is detected by its output or exit status.
    thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = read_output(&mut process, max_line_count)?;
    process.wait_for_success()?;
    let results = parse_output(&output).map_err(|error| process.terminate_with_error(&error.to_string()))?;
    if let Some(cache) = cache {
        cache.store_output(input_digest, &output);
    }
    Ok(results)
}

/// Reads the output of `process` until EOF. Fails if it exceeds `max_line_count` or the size limit.
fn read_output(process: &mut Process, max_line_count: usize) -> Result<Vec<u8>> {
    let mut output = Vec::new();
    for _ in 0..=max_line_count {
        if !process.read_line(&mut output, MAX_LINE_BYTES)? {
            return Ok(output);
        }
        if output.len() > Span::MAX_TEXT_BYTES {
            return Err(process.terminate_with_error(&format!(
                "printed output that exceeds the limit of {} MiB",
                Span::MAX_TEXT_BYTES >> 20
            )));
        }
    }
    Err(process.terminate_with_error(&format!("printed output that exceeds the limit of {max_line_count} lines")))
}

/// Serializes `record` as one JSON line, adding the singular keys `label` and `hypothesis` where they apply.
fn serialize_record(record: &Record) -> String {
    let mut keys: Map<String, Value> =
        serde_json::from_str(&jsonl::record_to_string(record)).expect("a record is an object");
    if let [label] = &record.gold.labels[..] {
        keys.insert("label".to_owned(), label.as_str().into());
    }
    if let [pair] = &record.gold.pairs[..] {
        keys.insert("hypothesis".to_owned(), pair.hypothesis.as_str().into());
    }
    format!("{}\n", Value::Object(keys))
}

/// Returns `record` with the text and chains of `injected`. The result has the same keys in every arm.
fn build_arm_record(record: &Record, injected: &Injected) -> Record {
    let (mut arm_record, document) = (record.clone(), injected.document());
    arm_record.source.text.clone_from(&document.text);
    let premises = arm_record.gold.pairs.iter_mut().map(|pair| &mut pair.premise);
    for span in arm_record.source.sentences.iter_mut().flatten().chain(&mut arm_record.passages).chain(premises) {
        *span = injected.map_span(*span);
    }
    if let Some(tokens) = &mut arm_record.source.tokens {
        *tokens = document.tokens.iter().map(|token| token.span).collect();
    }
    arm_record.gold.chains = Some(injected.chains());
    // GAP's answers, and the pronouns of a review's product and maker, are gold coreference under other names.
    arm_record.gold.choice = None;
    arm_record.other_keys.retain(|key, value| !(matches!(key.as_str(), "product" | "maker") && value.is_array()));
    arm_record
}
