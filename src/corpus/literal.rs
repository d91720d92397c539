//! Lists written into a cell or a string, in the syntax of JSON, Python, NumPy or R.

use serde_json::{Map, Value};

use super::json;

const MAX_DEPTH: usize = 127;

/// The maximum number of integers that the ranges of one literal, such as R's `1:3`, may expand to.
const MAX_RANGE_ITEMS: usize = 1000;

/// Parses `text` as one literal, such as `['a', 'b']`, `('a',)`, `[0 5]`, `c("a", "b")` or `1:3`.
pub(super) fn parse_literal(text: &str) -> Option<Value> {
    json::parse_value(text).ok().or_else(|| {
        let mut parser = LiteralParser { rest: text, range_item_count: 0 };
        parser.parse_value(0, true).filter(|_| parser.rest.trim().is_empty())
    })
}

/// Returns whether `text` starts like a list of quoted strings, and is therefore malformed if [`parse_literal`] fails.
pub(super) fn opens_quoted_list(text: &str) -> bool {
    let is_quoted = |rest: &str| rest.trim_start().starts_with(['\'', '"']);
    ["[", "(", "c("].iter().any(|opening| text.strip_prefix(opening).is_some_and(is_quoted))
}

struct LiteralParser<'a> {
    rest: &'a str,
    range_item_count: usize,
}

impl<'a> LiteralParser<'a> {
    /// Consumes leading white space and `token`, and returns `true`, if `token` is next.
    fn consume_char(&mut self, token: char) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Consumes and returns an identifier or a number.
    fn take_word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let is_part = |character: char| character.is_ascii_alphanumeric() || "_.+-".contains(character);
        let word;
        (word, self.rest) = rest.split_at(rest.find(|character| !is_part(character)).unwrap_or(rest.len()));
        word
    }

    /// `allows_range` is false between braces, where a colon follows a key.
    fn parse_value(&mut self, depth: usize, allows_range: bool) -> Option<Value> {
        if depth > MAX_DEPTH {
            return None;
        }
        for (opening, closing) in [('[', ']'), ('(', ')'), ('{', '}')] {
            if self.consume_char(opening) {
                return self.parse_items(closing, depth, false);
            }
        }
        let word = self.take_word();
        if matches!(word, "" | "u") && self.rest.starts_with(['\'', '"']) {
            return self.parse_string().map(Value::String);
        }
        if !word.is_empty() && self.rest.starts_with('(') && self.consume_char('(') {
            return self.parse_call(word, depth);
        }
        match word {
            "True" | "TRUE" | "true" => Some(true.into()),
            "False" | "FALSE" | "false" => Some(false.into()),
            "None" | "NULL" | "null" | "NA" | "nan" | "NaN" => Some(Value::Null),
            _ if allows_range && self.consume_char(':') => {
                let (first, last): (u32, u32) = (word.parse().ok()?, self.take_word().parse().ok()?);
                self.range_item_count += last.checked_sub(first)? as usize + 1;
                (self.range_item_count <= MAX_RANGE_ITEMS).then(|| (first..=last).collect())
            }
            // R marks an integer with `L`, and NumPy ends a float with its point.
            _ => serde_json::from_str(word.trim_end_matches(['L', '.'])).ok().map(Value::Number),
        }
    }

    fn parse_call(&mut self, function: &str, depth: usize) -> Option<Value> {
        match function {
            "c" | "list" => self.parse_items(')', depth, function == "c"),
            "character" | "integer" | "numeric" | "logical" => {
                (self.take_word() == "0" && self.consume_char(')')).then(|| Value::Array(Vec::new()))
            }
            "set" => self.consume_char(')').then(|| Value::Array(Vec::new())),
            _ if function == "array" || function.starts_with("np.") => {
                let value = self.parse_value(depth + 1, false)?;
                // Any further argument is the `dtype`.
                self.rest = self.rest.split_once(')')?.1;
                Some(value)
            }
            _ => None,
        }
    }

    /// Parses up to `closing`. Named items make an object. NumPy separates items by white space alone.
    fn parse_items(&mut self, closing: char, depth: usize, flattens: bool) -> Option<Value> {
        let (mut items, mut object) = (Vec::new(), Map::new());
        while !self.consume_char(closing) {
            let key = self.parse_key(closing);
            match (key, self.parse_value(depth + 1, closing != '}')?) {
                (Some(key), value) => object.insert(key, value).is_none().then_some(())?,
                (None, Value::Array(nested)) if flattens => items.extend(nested),
                (None, value) => items.push(value),
            }
            let has_space = self.rest.starts_with(char::is_whitespace);
            (self.consume_char(',') || has_space || self.rest.starts_with(closing)).then_some(())?;
        }
        if object.is_empty() { Some(items.into()) } else { items.is_empty().then(|| object.into()) }
    }

    /// Consumes Python's `'key':` or R's `key =`, if present, and returns the key.
    fn parse_key(&mut self, closing: char) -> Option<String> {
        let start = self.rest;
        let word = self.take_word();
        let key = if word.is_empty() { self.parse_string() } else { Some(word.to_owned()) };
        let key = key.filter(|_| self.consume_char(if closing == '}' { ':' } else { '=' }));
        if key.is_none() {
            self.rest = start;
        }
        key
    }

    fn parse_string(&mut self) -> Option<String> {
        let mut characters = self.rest.chars();
        let quote = characters.next().filter(|quote| matches!(quote, '\'' | '"'))?;
        let mut string = String::new();
        loop {
            match characters.next()? {
                '\\' => string.push(match characters.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'f' => '\u{c}',
                    escape @ ('x' | 'u' | 'U') => {
                        let digit_count = if escape == 'x' {
                            2
                        } else if escape == 'u' {
                            4
                        } else {
                            8
                        };
                        let digits: String = characters.by_ref().take(digit_count).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    escaped @ ('\\' | '\'' | '"') => escaped,
                    _ => return None,
                }),
                character if character == quote => break,
                character => string.push(character),
            }
        }
        self.rest = characters.as_str();
        Some(string)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn parse_literal_with_python_numpy_and_r_syntax_returns_json_equivalent() {
        for (text, expected) in [
            (r#"['a, b', "it's", 'caf\xe9\n', u'\u8a9e']"#, json!(["a, b", "it's", "café\n", "語"])),
            ("('a',)", json!(["a"])),
            ("{'a', 'b'}", json!(["a", "b"])),
            ("['a' 'b'\n 'c']", json!(["a", "b", "c"])),
            ("[ True False]", json!([true, false])),
            ("[0. 1.]", json!([0, 1])),
            ("[np.int64(3), np.str_('a'), None]", json!([3, "a", null])),
            ("[array(['a'], dtype='<U1')\n array([], dtype=object)]", json!([["a"], []])),
            ("[[(0, 3), (5, 8)]]", json!([[[0, 3], [5, 8]]])),
            ("{15: [0], '30': 1}", json!({"15": [0], "30": 1})),
            (r#"c("a", "b")"#, json!(["a", "b"])),
            ("c(0L, 2:4)", json!([0, 2, 3, 4])),
            ("character(0)", json!([])),
            (r#"list(list(text = "q", relevant = 0:1))"#, json!([{"text": "q", "relevant": [0, 1]}])),
        ] {
            assert_eq!(parse_literal(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn parse_literal_with_prose_or_damaged_list_returns_none() {
        let deep = "(".repeat(100_000);
        for text in [
            "(CNN) Anna left.",
            "(0, 10]",
            "['a', 'b",
            "[0 1 ... 8 9]",
            "['it's']",
            "{'a': 1, 'a': 2}",
            "0:99999",
            &deep,
        ] {
            assert_eq!(parse_literal(text), None, "{text:.40}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn parse_literal_with_single_quoted_strings_round_trips(items: Vec<String>) {
            let quote = |item: &String| format!("'{}',", item.replace('\\', "\\\\").replace('\'', "\\'"));
            let text = format!("({})", items.iter().map(quote).collect::<String>());
            prop_assert_eq!(parse_literal(&text), Some(json!(items)));
        }
    }
}
