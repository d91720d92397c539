//! Mutation fuzzing for parser tests. `ABLATE_FUZZ_CASES` sets the number of inputs per test.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::Result;

const DEFAULT_CASE_COUNT: usize = 2000;

/// The syntax tokens of the input formats and the boundary values of numeric types, separated by `¦`.
const FUZZ_DICTIONARY: &str = "\n¦\r\n¦\r¦\t¦ ¦,¦;¦|¦\"¦'¦\\¦(¦)¦[¦]¦{¦}¦<¦>¦&¦#¦=¦:¦-¦_¦.¦%¦*¦0¦1¦2¦9¦-1¦1.5¦1e400¦NaN¦null¦[]¦{}¦\"\"¦\
                      4294967295¦18446744073709551615¦9223372036854775807¦é¦語¦🙂¦Ġ¦\u{301}¦\u{feff}¦\u{a0}¦\u{85}¦\0¦\\u0000¦[1/2]¦[2/2]";

/// Calls `parse` on mutations of `seeds`. It must accept each seed, and may reject a mutation but must not panic.
pub(crate) fn run_fuzzer(seeds: &[impl AsRef<[u8]>], parse: impl Fn(&[u8]) -> Result<()>) {
    seeds.iter().for_each(|seed| parse(seed.as_ref()).expect("a seed is valid"));
    let case_count = std::env::var("ABLATE_FUZZ_CASES")
        .map_or(DEFAULT_CASE_COUNT, |case_count| case_count.parse().expect("ABLATE_FUZZ_CASES must be an integer"));
    let (dictionary, mut rng): (Vec<&str>, _) =
        (FUZZ_DICTIONARY.split('¦').collect(), Pcg64::seed_from_u64(case_count as u64));
    let mut accepted_count = 0;
    for case in 0..case_count {
        let mut input = seeds[case % seeds.len()].as_ref().to_vec();
        for _ in 0..rng.random_range(1..=3) {
            mutate_input(&mut input, &dictionary, &mut rng);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| parse(&input)));
        accepted_count +=
            usize::from(outcome.unwrap_or_else(|_| panic!("on {:?}", String::from_utf8_lossy(&input))).is_ok());
    }
    println!("{accepted_count} of {case_count} inputs were accepted");
    assert!(0 < accepted_count && accepted_count < case_count, "expected both accepted and rejected mutations");
}

/// Replaces a random range of `input` with nothing, a random byte, a `dictionary` entry, or a copy of a range.
fn mutate_input(input: &mut Vec<u8>, dictionary: &[&str], rng: &mut Pcg64) {
    let [target_range, source_range] = [(); 2].map(|()| sample_range(input, rng));
    let replacement = match rng.random_range(0..10) {
        0 | 1 => Vec::new(),
        2 => vec![rng.random()],
        3 => input[target_range.clone()].repeat(2),
        4 | 5 => input[source_range].to_vec(),
        _ => dictionary[rng.random_range(0..dictionary.len())].into(),
    };
    input.splice(target_range, replacement);
}

/// Returns a random range: a few bytes, or a whole number, word or line, whose mutation preserves more structure.
fn sample_range(input: &[u8], rng: &mut Pcg64) -> std::ops::Range<usize> {
    let offset = rng.random_range(0..=input.len());
    let expand_range = |offset: usize, is_inside: fn(&u8) -> bool| {
        let before = input[..offset].iter().rev().take_while(|byte| is_inside(byte)).count();
        offset - before..offset + input[offset..].iter().take_while(|byte| is_inside(byte)).count()
    };
    match rng.random_range(0..4) {
        0 => offset..input.len().min(offset + rng.random_range(0..4)),
        1 => {
            expand_range(offset + input[offset..].iter().position(u8::is_ascii_digit).unwrap_or(0), u8::is_ascii_digit)
        }
        2 => expand_range(offset, |byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()),
        _ => {
            let line = expand_range(offset, |&byte| byte != b'\n');
            line.start..input.len().min(line.end + 1)
        }
    }
}
