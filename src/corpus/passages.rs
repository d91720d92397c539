//! Segmentation of plain text into passages for retrieval.

use crate::document::Span;

/// A passage ends at the first sentence boundary after this many characters (about 80 English words).
const TARGET_PASSAGE_CHARS: usize = 500;

/// Splits `text` into spans of whole sentences that do not cross paragraph boundaries.
pub(super) fn split_passages(text: &str) -> Vec<Span> {
    let mut passages = Vec::new();
    for paragraph in split_paragraphs(text) {
        let (mut start, mut end, mut length) = (None, paragraph.start as usize, 0);
        for segment in
            text[paragraph.range()].split_inclusive(|character: char| character.is_whitespace() || character == '。')
        {
            let (word, word_start) = (segment.trim_end(), end);
            end += segment.len();
            if word.is_empty() {
                continue;
            }
            let first = *start.get_or_insert(word_start);
            length += segment.chars().count();
            if length >= TARGET_PASSAGE_CHARS && is_sentence_end(word) || end == paragraph.end as usize {
                passages.push(Span::new(first, word_start + word.len()));
                (start, length) = (None, 0);
            }
        }
    }
    passages
}

/// Returns whether `words` ends with sentence-final punctuation. A false positive on an abbreviation only moves a
/// passage boundary.
fn is_sentence_end(words: &str) -> bool {
    words.trim_end_matches(['"', '\'', '”', '’', '»', '」', ')']).ends_with(['.', '!', '?', '。'])
}

/// Splits `text` at blank lines or, if there are none, after each line that ends with sentence-final punctuation.
fn split_paragraphs(text: &str) -> Vec<Span> {
    let has_blank_lines = text.trim().lines().any(|line| line.trim().is_empty());
    let (mut paragraphs, mut start, mut is_open) = (Vec::<Span>::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let words = line.trim();
        if !words.is_empty() {
            let span = Span::new(start + line.len() - line.trim_start().len(), start + line.trim_end().len());
            match paragraphs.last_mut().filter(|_| is_open) {
                Some(last) => last.end = span.end,
                None => paragraphs.push(span),
            }
        }
        is_open = !words.is_empty() && (has_blank_lines || !is_sentence_end(words));
        start += line.len();
    }
    paragraphs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_passage_texts(text: &str) -> Vec<&str> {
        split_passages(text).iter().map(|span| &text[span.range()]).collect()
    }

    #[test]
    fn split_passages_respects_paragraphs_and_target_length() {
        assert_eq!(
            split_passage_texts("Title\r\n\r\n One.\r\nTwo. \r\n \r\n\r\nThree"),
            ["Title", "One.\r\nTwo.", "Three"]
        );
        assert_eq!(split_passage_texts("One goes\non.\n“Two.”\nThree\n\n"), ["One goes\non.", "“Two.”", "Three"]);
        assert!(split_passage_texts(" \n").is_empty());
        let long = "It has twenty-five signs. ".repeat(45);
        assert_eq!(
            split_passage_texts(&long).iter().map(|passage| passage.matches('.').count()).collect::<Vec<_>>(),
            [20, 20, 5]
        );
        assert_eq!(split_passage_texts(&format!("See below.{}End.", " ".repeat(1 << 20))).len(), 1);
    }
}
