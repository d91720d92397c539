//! Tokenises English text by the Universal Dependencies conventions: clitics and hyphens are separate tokens.

use unicode_segmentation::UnicodeSegmentation;

use crate::document::{Span, is_token_separator};

/// Appends to `tokens` the tokens of `text` within `span`.
pub(crate) fn tokenise(text: &str, span: Span, tokens: &mut Vec<Span>) {
    let text = &text[..span.end as usize];
    let mut offset = span.start as usize;
    while let Some(first) = text[offset..].chars().next() {
        if is_token_separator(first) {
            offset += first.len_utf8();
            continue;
        }
        let rest = &text[offset..];
        let (length, split_offset) =
            if first.is_alphanumeric() { scan_word(rest) } else { (scan_punctuation(rest, first), None) };
        if let Some(split_offset) = split_offset {
            tokens.push(Span::new(offset, offset + split_offset));
        }
        tokens.push(Span::new(offset + split_offset.unwrap_or(0), offset + length));
        offset += length;
    }
}

fn is_apostrophe(character: char) -> bool {
    matches!(character, '\'' | '’' | 'ʼ' | '´' | '`')
}

/// Returns the byte length of the alphanumeric prefix of `text`, including combining accents and soft hyphens.
fn scan_alphanumeric_run(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let in_word = |character: char| {
        character.is_alphanumeric() && character != 'ʼ' || matches!(character, '\u{300}'..='\u{36f}' | '\u{ad}')
    };
    text[ascii..].find(|character| !in_word(character)).map_or(text.len(), |length| ascii + length)
}

/// Returns the byte length of the first word of `text`, and the split offset if the word is two tokens.
fn scan_word(text: &str) -> (usize, Option<usize>) {
    let (mut part_start, mut end) = (0, scan_alphanumeric_run(text).max(text.ceil_char_boundary(1)));
    let mut apostrophe = None;
    while let Some(separator) = text[end..].chars().next().filter(|&separator| separator != ' ') {
        if matches!(separator, ':' | '@' | '.')
            && let Some(length) = scan_address(text, end)
        {
            return (length, None);
        }
        let next_start = end + separator.len_utf8();
        let next = &text[next_start..][..scan_alphanumeric_run(&text[next_start..])];
        if next.is_empty() || !is_word_internal_separator(&text[part_start..end], separator, next) {
            break;
        }
        apostrophe = is_apostrophe(separator).then_some(end);
        (part_start, end) = (next_start, next_start + next.len());
    }
    let word = &text[..end];
    if text[end..].starts_with('.') && !text[end..].starts_with("..") && is_abbreviation(word, &text[end + 1..]) {
        return (end + 1, None);
    }
    let split_offset = match apostrophe {
        Some(offset) if is_clitic(&text[part_start..end]) => Some(offset),
        Some(offset) if text[part_start..end].eq_ignore_ascii_case("t") && text[..offset].ends_with(['n', 'N']) => {
            Some(offset - 1)
        }
        _ => find_fused_split(word),
    };
    (end, split_offset.filter(|&split_offset| split_offset > 0))
}

/// Returns whether `separator` joins the alphanumeric runs `before` and `after` into one word.
fn is_word_internal_separator(before: &str, separator: char, after: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    let numeric = before.ends_with(is_digit) && after.starts_with(is_digit);
    match separator {
        ',' => numeric && after.bytes().take_while(u8::is_ascii_digit).count() == 3,
        ':' | '/' => numeric,
        // A citation number follows the last word of a sentence, as in `it.12`.
        '.' if after.starts_with(is_digit) && SHORT_FINAL_WORDS.contains(&before) => false,
        // A capitalised word after the dot starts a new sentence, with the space missing.
        '.' => {
            numeric
                || before.len() <= 2 && after.len() <= 2
                || after.starts_with(char::is_lowercase) && after.len() <= 3
        }
        '-' | '‐' | '‑' => contains_ignoring_case(before, PREFIXES),
        '&' => before.len() <= 2 && after.len() <= 2,
        '_' => true,
        _ => is_apostrophe(separator) && !numeric,
    }
}

/// Returns the byte length of the URL or email address at the start of `text`, if the punctuation at `offset` indicates
/// one.
fn scan_address(text: &str, offset: usize) -> Option<usize> {
    let is_address = text[offset..].starts_with("://")
        || text[offset..].starts_with('@') && scan_alphanumeric_run(&text[offset + 1..]) > 0
        || text[..offset].eq_ignore_ascii_case("www") && scan_alphanumeric_run(&text[offset + 1..]) > 0;
    is_address.then(|| {
        let address = text
            .split(|character: char| is_token_separator(character) || "<>\"”’—".contains(character))
            .next()
            .unwrap_or(text);
        address.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '\'']).len()
    })
}

fn contains_ignoring_case(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn is_clitic(word: &str) -> bool {
    contains_ignoring_case(word, &["s", "m", "d", "re", "ve", "ll"])
}

/// Returns the split offset if `word` is two tokens without a separator, such as `5km` or `cannot`.
fn find_fused_split(word: &str) -> Option<usize> {
    let digits = word.bytes().take_while(|byte| byte.is_ascii_digit() || b".,:".contains(byte)).count();
    if digits > 0 {
        return contains_ignoring_case(&word[digits..], UNITS).then_some(digits);
    }
    contains_ignoring_case(word, &["cannot", "gonna", "wanna", "gotta"]).then_some(3)
}

/// Returns whether the full stop between `word` and `rest` is part of an abbreviation.
fn is_abbreviation(word: &str, rest: &str) -> bool {
    let capitalised = word.starts_with(char::is_uppercase);
    let initials =
        word.split('.').all(|part_start| part_start.len() <= 2 && part_start.chars().all(char::is_alphabetic));
    let next = rest.trim_start_matches(' ');
    if word.contains('.') {
        initials
    } else if word.len() == 1 && capitalised {
        word != "I"
    } else {
        contains_ignoring_case(word, ABBREVIATIONS)
            || capitalised && contains_ignoring_case(word, CAPITALISED_ABBREVIATIONS)
            || next.starts_with(|character: char| character.is_ascii_digit())
                && contains_ignoring_case(word, ABBREVIATIONS_BEFORE_NUMBERS)
            || capitalised
                && next.starts_with(|character: char| character.is_lowercase() || ",;)".contains(character))
                && contains_ignoring_case(word, AMBIGUOUS_ABBREVIATIONS)
    }
}

/// Returns the byte length of the punctuation, symbol or detached clitic at the start of `text`.
fn scan_punctuation(text: &str, first: char) -> usize {
    let after = &text[first.len_utf8()..];
    let scan_repeats = |characters: &[char]| text.len() - text.trim_start_matches(characters).len();
    match first {
        '!' | '?' => scan_repeats(&['!', '?']),
        '.' | '-' | '*' | '=' | '_' | '~' | '+' => scan_repeats(&[first]),
        '`' | '\'' if after.starts_with(first) => 2,
        ':' | ';'
            if let Some(emoticon) = [")", "(", "-)", "-("].iter().find(|emoticon| after.starts_with(**emoticon)) =>
        {
            1 + emoticon.len()
        }
        _ if is_apostrophe(first) && is_clitic(&after[..scan_alphanumeric_run(after)]) => {
            first.len_utf8() + scan_alphanumeric_run(after)
        }
        _ if first.is_ascii() => 1,
        // Limiting the lookahead keeps the time linear on a long sequence of flag emoji.
        _ => text[..text.ceil_char_boundary(64)]
            .graphemes(true)
            .next()
            .unwrap_or(text)
            .trim_end_matches(is_token_separator)
            .len(),
    }
}

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "anti", "bi", "co", "counter", "cross", "de", "e", "ex", "inter", "intra", "macro", "micro", "mid", "mini", "mis",
    "multi", "neo", "non", "pan", "post", "pre", "pro", "proto", "pseudo", "re", "semi", "socio", "sub", "super",
    "trans", "tri", "ultra", "un",
];
const SHORT_FINAL_WORDS: &[&str] =
    &["al", "be", "do", "go", "in", "is", "it", "me", "of", "on", "so", "to", "up", "us"];
const UNITS: &[&str] = &["am", "pm", "km", "cm", "mm", "kg", "mg", "ml", "lb", "lbs", "oz", "ft", "mph", "bn", "m"];
#[rustfmt::skip]
const ABBREVIATIONS: &[&str] = &[
    "al", "approx", "cf", "corp", "dept", "dr", "eds", "eg", "esp", "etc", "ie", "inc", "jr", "ltd", "messrs", "mr", "mrs",
    "pp", "prof", "sr", "v", "viz", "vs",
];
#[rustfmt::skip]
const CAPITALISED_ABBREVIATIONS: &[&str] = &[
    "adm", "ala", "apr", "ariz", "assn", "aug", "ave", "blvd", "brig", "bros", "calif", "capt", "cmdr", "co", "col",
    "colo", "conn", "cos", "cpl", "dec", "det", "feb", "fla", "fr", "fri", "ft", "ga", "gen", "gov", "hon", "ind", "insp",
    "kan", "ky", "lt", "maj", "md", "mich", "minn", "mlle", "mme", "mont", "ms", "mt", "neb", "nev", "nov", "oct", "okla",
    "pres", "pvt", "rd", "rep", "reps", "rev", "sen", "sens", "sep", "sept", "sgt", "st", "supt", "tenn", "thurs",
    "tues", "univ", "va", "vt", "wis", "wyo",
];
#[rustfmt::skip]
const ABBREVIATIONS_BEFORE_NUMBERS: &[&str] =
    &["b", "c", "ca", "ch", "d", "eq", "ext", "fig", "figs", "jan", "jul", "jun", "mar", "no", "nos", "op", "p", "sec", "vol"];
const AMBIGUOUS_ABBREVIATIONS: &[&str] =
    &["ark", "del", "ill", "jan", "la", "mass", "miss", "mo", "mon", "ore", "pa", "sat", "wash", "wed"];

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn collect_tokens(text: &str) -> Vec<&str> {
        let mut spans = Vec::new();
        tokenise(text, Span::new(0, text.len()), &mut spans);
        spans.iter().map(|span| &text[span.range()]).collect()
    }

    #[test]
    fn tokenise_follows_treebank_conventions() {
        for (text, expected) in [
            ("He can't, won’t and cannot.", "He ca n't , wo n’t and can not ."),
            ("“It's O'Brien’s,” she'd said—twice…", "“ It 's O'Brien ’s , ” she 'd said — twice …"),
            ("Dr. J. Lee left the U.S. at 5:30pm.", "Dr. J. Lee left the U.S. at 5:30 pm ."),
            ("a well-known co-star's $1,200.50 (3.5%)", "a well - known co-star 's $ 1,200.50 ( 3.5 % )"),
            ("See https://a.org/x?y=1, or me@a.org.", "See https://a.org/x?y=1 , or me@a.org ."),
            ("``No,'' said I. No. 5 won... Really?!", "`` No , '' said I . No. 5 won ... Really ?!"),
            ("the dogs' bowls at AT&T ended.Then", "the dogs ' bowls at AT&T ended . Then"),
            ("\u{feff}cafe\u{301} 👩‍👩‍👧\r\nok", "cafe\u{301} 👩‍👩‍👧 ok"),
        ] {
            assert_eq!(collect_tokens(text).join(" "), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn tokenise_covers_each_visible_character_once(text in "([a-zN1 .,:/@'’ʼ`é\u{301}\u{600}😀\n-]|www|n't|://|\\PC){0,14}") {
            let tokens = collect_tokens(&text);
            prop_assert!(tokens.iter().all(|token| !token.is_empty()));
            prop_assert_eq!(tokens.concat(), text.replace(is_token_separator, ""));
        }
    }
}
