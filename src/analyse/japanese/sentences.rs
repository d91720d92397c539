//! Rule-based sentence splitting, which suffices because Japanese marks boundaries explicitly.

use super::line_wraps::find_line_wraps;
use crate::document::Span;

/// A bracket that is not closed within this many bytes on its line is treated as unmatched.
const MAX_PARENTHETICAL_BYTES: usize = 600;
/// Text without a terminator is split after this many bytes, which bounds the size of the lattice.
const MAX_SENTENCE_BYTES: usize = 20_000;

/// Returns the sentence spans of `text`, including surrounding white space. A full stop within brackets is not a
/// boundary.
pub(super) fn split_sentences(text: &str) -> Vec<Span> {
    let (mut sentences, mut start, mut closer_offset) = (Vec::new(), 0, 0);
    let line_wraps = find_line_wraps(text);
    let is_wrap = |offset: usize| line_wraps.binary_search(&offset).is_ok();
    for (position, current) in text.char_indices() {
        let (before, end) = (&text[start..position], position + current.len_utf8());
        let after = &text[end..];
        let is_boundary = match current {
            _ if before.len() > MAX_SENTENCE_BYTES => true,
            _ if position < closer_offset => false,
            '\n' => !is_wrap(position),
            // "Yahoo!", "3.14"
            '!' | '?' | '.' | '．' if before.ends_with(is_latin) || after.starts_with(is_latin) => false,
            _ if is_sentence_terminator(current) => !after.starts_with(is_sentence_terminator),
            _ => {
                let find_closer = |closer: char| {
                    let window = after[..after.floor_char_boundary(MAX_PARENTHETICAL_BYTES)].char_indices();
                    let mut line = window.take_while(|&(offset, character)| character != '\n' || is_wrap(end + offset));
                    line.find(|&(_, character)| character == closer).map(|(offset, _)| end + offset)
                };
                closer_offset = get_closing_bracket(current).and_then(find_closer).unwrap_or(0);
                false
            }
        };
        if is_boundary {
            sentences.push(Span::new(std::mem::replace(&mut start, end), end));
        }
    }
    sentences.push(Span::new(start, text.len()));
    sentences
}

fn is_sentence_terminator(character: char) -> bool {
    "。｡．.！？!?".contains(character)
}

fn is_latin(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '０'..='９' | 'Ａ'..='ｚ')
}

fn get_closing_bracket(character: char) -> Option<char> {
    let pairs = [('「', '」'), ('『', '』'), ('（', '）'), ('(', ')')];
    pairs.into_iter().find_map(|(opener, closer)| (character == opener).then_some(closer))
}

#[cfg(test)]
mod tests {
    #[test]
    fn split_sentences_ignores_terminators_in_brackets_and_numbers() {
        let expected = [
            "見出し\n",
            "彼は「雨だ。寒い。」と言った。",
            "本当！？",
            "値は3.14で、\n約３．１だ．",
            "「開いたまま。",
            "終",
        ];
        let text = expected.concat();
        assert_eq!(super::split_sentences(&text).iter().map(|span| &text[span.range()]).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn split_joins_hard_wrapped_lines_but_not_headings_or_list_items() {
        let expected = [
            "町の図書館が来月から開館時間を延長\n\n",
            "駅前にある町の図書館は来月から平日の開\r\n館時間を延長し、仕事を終えた住民も利用\r\nできるようにする。",
            "館長は「要望が多かっ\r\nた。続けたい。」と話した。",
            "\n・貸出冊数の上限を十冊から二十冊へ変更\n",
            "・返却用の箱を駅の改札の横にも新規設置\n",
            "以上。",
        ];
        let text = expected.concat();
        let sentences = super::split_sentences(&text).into_iter().map(|span| text[span.range()].trim());
        assert_eq!(sentences.filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>(), expected.map(str::trim));
    }
}
