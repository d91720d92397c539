//! Masks the secrets in a command line before it is recorded or printed.

use std::ops::Range;

const MASK: &str = "***";

/// An option or parameter is secret if a word of its name has one of these suffixes.
#[rustfmt::skip]
const SECRET_SUFFIXES: [&str; 14] = [
    "key", "keys", "token", "secret", "secrets", "password", "passwords", "passwd", "passphrase", "pwd", "auth",
    "authorization", "credential", "credentials",
];

/// The programs and options whose arguments are environment assignments.
const ASSIGNMENT_COMMANDS: [&str; 6] = ["env", "export", "set", "declare", "sudo", "cross-env"];
const ASSIGNMENT_OPTIONS: [&str; 3] = ["-e", "--env", "--export"];

/// The shell keywords that a command follows.
const KEYWORDS: [&str; 10] = ["if", "then", "else", "elif", "while", "until", "do", "time", "{", "!"];

/// A shorter value, such as the `0` of `CUDA_VISIBLE_DEVICES=0`, occurs in messages by coincidence.
const MIN_ECHOED_SECRET_BYTES: usize = 6;

/// Quoted text below this depth is masked whole, which bounds the recursion.
const MAX_NESTING_DEPTH: usize = 16;

/// Masks the secrets of the command line that follows `cmd:` in `name`, which names a task or a resolver.
pub(crate) fn mask_name(name: &str) -> String {
    const PREFIX: &str = "cmd:";
    let Some(offset) = name.to_ascii_lowercase().find(PREFIX) else { return name.to_owned() };
    let (prefix, command_line) = name.split_at(offset + PREFIX.len());
    prefix.to_owned() + &mask_command_line(command_line)
}

/// Replaces the value of each environment assignment, and of each option that is named like a secret, with `***`.
pub(super) fn mask_command_line(command_line: &str) -> String {
    let (mut masked, mut offset) = (String::new(), 0);
    for secret in find_secrets(command_line) {
        if secret.start >= offset {
            masked.extend([&command_line[offset..secret.start], MASK]);
        }
        offset = offset.max(secret.end);
    }
    masked + &command_line[offset..]
}

/// Masks the secrets of `command_line` where they occur in `message`. Shells and argument parsers echo their arguments.
pub(super) fn mask_echoed_secrets(command_line: &str, message: String) -> String {
    let values = find_secrets(command_line).into_iter().map(|secret| command_line[secret].trim_matches(is_quote));
    let mut values: Vec<&str> = values.filter(|value| value.len() >= MIN_ECHOED_SECRET_BYTES).collect();
    // One value may contain another.
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    values.into_iter().fold(message, |message, value| message.replace(value, MASK))
}

/// Returns the byte ranges of the secrets in `command_line`, ordered by their start.
fn find_secrets(command_line: &str) -> Vec<Range<usize>> {
    let mut scanner = SecretScanner { text: command_line, secrets: Vec::new() };
    scanner.scan_commands(0..command_line.len(), 0);
    scanner.secrets.retain(|secret| !secret.is_empty());
    scanner.secrets.sort_by_key(|secret| secret.start);
    scanner.secrets
}

/// A shell word, with its quotes.
#[derive(Default)]
struct ShellWord {
    range: Range<usize>,
    /// Whether an operator such as `;` or `|` precedes it.
    follows_operator: bool,
    /// The contents of its quotes and command substitutions.
    nested_ranges: Vec<Range<usize>>,
}

struct SecretScanner<'a> {
    text: &'a str,
    secrets: Vec<Range<usize>>,
}

impl SecretScanner<'_> {
    fn scan_commands(&mut self, range: Range<usize>, depth: usize) {
        if depth > MAX_NESTING_DEPTH {
            return self.secrets.push(range);
        }
        let (mut precedes_program, mut takes_assignments, mut previous) = (true, false, "");
        for word in split_words(self.text, range) {
            if word.follows_operator {
                (precedes_program, takes_assignments, previous) = (true, false, "");
            }
            let source = &self.text[word.range.clone()];
            let unquoted = source.trim_matches(is_quote);
            let expects_assignment = takes_assignments || ASSIGNMENT_OPTIONS.contains(&previous);
            // A quoted word may be a whole command, as the argument of `sh -c` is.
            let may_assign = expects_assignment
                || !source.starts_with(is_quote)
                || !source.contains(' ')
                || unquoted.starts_with('-');
            let assignment = source.split_once('=').filter(|_| may_assign);
            let assignment = assignment.map(|(name, value)| (name.trim_matches(is_quote), value));
            match assignment {
                _ if takes_secret_value(previous) && !source.starts_with("--") => self.secrets.push(word.range),
                Some((name, value)) if is_secret_assignment(name, precedes_program || expects_assignment) => {
                    let is_enclosed = source.starts_with(is_quote) && value.ends_with(is_quote);
                    self.secrets.push(word.range.end - value.len()..word.range.end - usize::from(is_enclosed));
                }
                _ => {
                    self.scan_parameters(word.range);
                    // The `&` of a quoted URL separates no commands.
                    if !source.contains("://") || source.contains(char::is_whitespace) {
                        word.nested_ranges.into_iter().for_each(|nested| self.scan_commands(nested, depth + 1));
                    }
                }
            }
            takes_assignments |= unquoted.rsplit('/').next().is_some_and(|name| ASSIGNMENT_COMMANDS.contains(&name));
            precedes_program &= assignment.is_some() || KEYWORDS.contains(&source);
            previous = unquoted;
        }
    }

    /// Finds the secrets within one word: in a URL, in `--env=NAME=VALUE`, and in the `NAME:VALUE` of JSON or a header.
    fn scan_parameters(&mut self, range: Range<usize>) {
        let word = &self.text[range.clone()];
        for (offset, separator) in word.match_indices(['=', ':']) {
            let before = word[..offset].trim_end_matches(is_quote);
            let name = &before[before.trim_end_matches(is_name_character).len()..];
            let prefix = &before[..before.len() - name.len()];
            let value = word[offset + 1..].trim_start_matches(is_quote);
            let length = value.find(|character| is_quote(character) || " &".contains(character)).unwrap_or(value.len());
            let secret_length = if separator == ":" && prefix.ends_with("://") {
                value[..length].rfind('@')
            } else {
                let is_variable = prefix.strip_suffix('=').is_some_and(|option| ASSIGNMENT_OPTIONS.contains(&option));
                (is_variable || is_secret_name(name)).then_some(length)
            };
            let start = range.end - value.len();
            self.secrets.extend(secret_length.map(|length| start..start + length));
        }
    }
}

/// Splits `range` of `text` into words as `sh` does. An unclosed quote extends to the end of `range`.
fn split_words(text: &str, range: Range<usize>) -> Vec<ShellWord> {
    let (bytes, mut words) = (&text.as_bytes()[..range.end], Vec::new());
    let (mut word, mut offset) = (ShellWord { range: range.start..range.start, ..ShellWord::default() }, range.start);
    while offset < range.end {
        match bytes[offset] {
            separator @ (b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')') => {
                let follows_operator = !b" \t\r".contains(&separator) || word.range.is_empty() && word.follows_operator;
                let next = ShellWord { range: offset + 1..offset + 1, follows_operator, ..ShellWord::default() };
                words.push(std::mem::replace(&mut word, next));
            }
            b'\\' => offset += 1,
            byte @ (b'\'' | b'"' | b'`' | b'$') if byte != b'$' || bytes.get(offset + 1) == Some(&b'(') => {
                let opening = offset + usize::from(byte == b'$');
                offset = find_closing_delimiter(bytes, opening);
                word.nested_ranges.push(opening + 1..offset);
            }
            _ => {}
        }
        offset += 1;
        word.range.end = offset.min(range.end);
    }
    words.push(word);
    words.retain(|word| !word.range.is_empty() && &bytes[word.range.clone()] != b"\\\n");
    words
}

/// Returns the offset of the quote or parenthesis that matches the one at `opening`, or the length of `bytes`.
fn find_closing_delimiter(bytes: &[u8], opening: usize) -> usize {
    let closing = if bytes[opening] == b'(' { b')' } else { bytes[opening] };
    let (mut offset, mut depth) = (opening + 1, 0);
    while offset < bytes.len() {
        match bytes[offset] {
            byte if byte == closing && depth == 0 => return offset,
            byte if byte == closing => depth -= 1,
            b'(' if closing == b')' => depth += 1,
            b'\\' if closing != b'\'' => offset += 1,
            _ => {}
        }
        offset += 1;
    }
    bytes.len()
}

/// Whether the word after `word` is a secret, as after `--api-key`, `X-Api-Key:` or `Bearer`.
fn takes_secret_value(word: &str) -> bool {
    let is_option = word.starts_with('-') && word.chars().all(is_name_character);
    ((is_option || word.ends_with(':')) && is_secret_name(word)) || matches!(word, "Bearer" | "Basic")
}

/// Whether the value in `name=VALUE` is masked. Outside the position of an assignment, an upper-case `name` is taken
/// for an environment variable, as in `ssh host NAME=VALUE program`.
fn is_secret_assignment(name: &str, is_assignment_position: bool) -> bool {
    let is_variable = !name.starts_with('-') && (is_assignment_position || !name.contains(char::is_lowercase));
    !name.is_empty() && name.chars().all(is_name_character) && (is_variable || is_secret_name(name))
}

fn is_secret_name(name: &str) -> bool {
    // In camel case a word ends before an upper-case letter.
    let is_word_end = |offset: usize| {
        let (before, after) = name.split_at(offset);
        !after.starts_with(char::is_alphabetic)
            || after.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase)
    };
    let lowercase = name.to_ascii_lowercase();
    let mut matches = SECRET_SUFFIXES.iter().flat_map(|suffix| lowercase.match_indices(suffix));
    matches.any(|(offset, suffix)| is_word_end(offset + suffix.len()))
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '.')
}

fn is_quote(character: char) -> bool {
    matches!(character, '\'' | '"')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn mask_command_line_with_secrets_replaces_only_their_values() {
        for (command_line, expected) in [
            ("API_KEY=abc model=big python r.py size=3", "API_KEY=*** model=*** python r.py size=3"),
            (r#"A='x y' B="x \" y" C=x\ y D=$(cat "a b") run"#, "A=*** B=*** C=*** D=*** run"),
            ("cd x&&a=1 run|b=2 tee; export c=3", "cd x&&a=*** run|b=*** tee; export c=***"),
            ("/usr/bin/env -i a=1 'b=x y' run", "/usr/bin/env -i a=*** 'b=***' run"),
            ("docker run -e a=1 --env=b=2 image", "docker run -e a=*** --env=b=*** image"),
            ("ssh host HF=abc run", "ssh host HF=*** run"),
            (r#"sh -c 'a=1 run --token "x y" -v'"#, "sh -c 'a=*** run --token *** -v'"),
            ("run --api-key abc --hf_token=abc -password 'x y'", "run --api-key *** --hf_token=*** -password ***"),
            ("run --clientSecretId -abc --APIKEY \\\n abc", "run --clientSecretId *** --APIKEY \\\n ***"),
            ("run '--token=x y' llm.api_key=abc", "run '--token=***' llm.api_key=***"),
            ("curl -H 'Authorization: Bearer abc' -s", "curl -H 'Authorization: *** ***' -s"),
            ("run 'https://me:abc@host:80/a?key=abc&n=1'", "run 'https://me:***@host:80/a?key=***&n=1'"),
            (r#"run '{"token":"abc"}'"#, r#"run '{"token":"***"}'"#),
            (r#"set "KEY=x y" && run"#, r#"set "KEY=***" && run"#),
            ("KEY='unclosed é", "KEY=***"),
        ] {
            assert_eq!(mask_command_line(command_line), expected);
        }
    }

    #[test]
    fn mask_command_line_without_secrets_is_unchanged() {
        for command_line in [
            "python -m pkg.r --tokenizer bert --max-tokens=512 --keywords a,b",
            "run --no-token --verbose http://host:80/a?n=1 | sort -r",
            "python keys.py 'Zoë left' EMPTY=",
        ] {
            assert_eq!(mask_command_line(command_line), command_line);
        }
    }

    #[test]
    fn mask_name_masks_only_commands() {
        assert_eq!(mask_name("placebo:cmd:KEY=abc run"), "placebo:cmd:KEY=*** run");
        assert_eq!(mask_name("russian:point=B"), "russian:point=B");
    }

    #[test]
    fn mask_echoed_secrets_keeps_short_values() {
        let message = mask_echoed_secrets("GPU=0 run --token 'abcdef'", "line 10: bad token abcdef".to_owned());
        assert_eq!(message, "line 10: bad token ***");
    }

    proptest! {
        #[test]
        fn mask_command_line_with_any_suffix_hides_leading_assignment(suffix in r#"([ '"`$()\\=:;é@/]|key|--|A){0,24}"#) {
            let masked = mask_command_line(&format!("NAME=hunter2 {suffix}"));
            prop_assert!(masked.starts_with("NAME=*** ") && !masked.contains("hunter2"));
        }
    }
}
