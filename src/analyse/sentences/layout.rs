//! Classifies the white space before each token: a hard wrap, the end of a heading, or a paragraph break.

use crate::analyse::segment::TokenizedText;

pub(super) const NONE: u64 = 0;
pub(super) const SPACE: u64 = 1;
pub(super) const PARAGRAPH: u64 = 2;
/// A line break after a line too long to have been wrapped.
const AFTER_LONG_LINE: u64 = 3;
/// A line break before a line that is indented further.
const BEFORE_INDENT: u64 = 4;
/// The first class of the remaining line breaks, which are bucketed by the unused width of the line.
const FIRST_SLACK_CLASS: u64 = 5;

const MAX_WRAP_WIDTH: usize = 125;
/// The number of lines on each side from which the wrap width is estimated.
const CONTEXT_LINE_COUNT: usize = 3;

/// The class of the gap before each token.
pub(super) struct GapLayout(Vec<u8>);

struct TextLine {
    first_token: usize,
    indent: usize,
    width: usize,
    follows_blank: bool,
}

impl GapLayout {
    pub(super) fn new(segments: &TokenizedText) -> Self {
        let (text, tokens) = (segments.text, &segments.tokens);
        let mut gaps = Vec::with_capacity(tokens.len());
        let mut lines: Vec<TextLine> = Vec::new();
        let (mut end, mut line_start) = (0, 0);
        for (index, token) in tokens.iter().enumerate() {
            let gap = &text[end..token.span.start as usize];
            let break_count = if gap.len() <= 1 && gap != "\n" && gap != "\r" { 0 } else { count_line_breaks(gap) };
            if break_count > 0 || index == 0 {
                let indent = gap.bytes().rev().take_while(|&byte| byte == b' ' || byte == b'\t').count();
                line_start = token.span.start as usize - indent;
                lines.push(TextLine { first_token: index, indent, width: 0, follows_blank: break_count > 1 });
            }
            gaps.push(if gap.is_empty() { NONE } else { SPACE } as u8);
            end = token.span.end as usize;
            lines.last_mut().expect("the first token starts a line").width = end - line_start;
        }
        for (index, line) in lines.iter().enumerate().skip(1) {
            let nearby_lines =
                &lines[index.saturating_sub(CONTEXT_LINE_COUNT + 1)..lines.len().min(index + CONTEXT_LINE_COUNT)];
            let wrap_width = nearby_lines.iter().map(|line| line.width).max().unwrap_or(0);
            let (previous, word_length) = (&lines[index - 1], tokens[line.first_token].span.range().len());
            gaps[line.first_token] = if line.follows_blank {
                PARAGRAPH
            } else if wrap_width > MAX_WRAP_WIDTH {
                AFTER_LONG_LINE
            } else if line.indent > previous.indent {
                BEFORE_INDENT
            } else {
                let slack = wrap_width.saturating_sub(previous.width + word_length);
                FIRST_SLACK_CLASS + [3, 8, 16, 32].iter().filter(|&&limit| slack > limit).count() as u64
            } as u8;
        }
        Self(gaps)
    }

    pub(super) fn get_gap_class(&self, token: usize) -> u64 {
        u64::from(self.0[token])
    }
}

/// Counts the line breaks in `gap`. CRLF counts as one, and Unicode's paragraph separator as two.
pub(crate) fn count_line_breaks(gap: &str) -> usize {
    gap.matches(['\n', '\r', '\u{2028}']).count() - gap.matches("\r\n").count() + 2 * gap.matches('\u{2029}').count()
}
