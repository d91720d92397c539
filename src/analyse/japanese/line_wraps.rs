//! Detection of hard-wrapped lines, which in Japanese may break anywhere, even inside a word.

/// The narrowest wrap width in columns. A full-width character takes two.
const MIN_WRAP_WIDTH: usize = 28;
/// The widest wrap width in columns.
const MAX_WRAP_WIDTH: usize = 160;
/// The number of columns by which wrapped lines may differ, since punctuation may not start a line.
const WIDTH_TOLERANCE: usize = 4;
/// The number of following lines that are searched for the end of the sentence.
const MAX_LOOKAHEAD_LINES: usize = 12;
/// A line that ends in one of these is incomplete at any width.
const CONTINUING_CHARACTERS: &str = "、，はがをにでとのも";
/// A line that starts with one of these begins a paragraph or a list item.
const BLOCK_START_CHARACTERS: &str = "　 \t・●○■□◆◇※【*-①②③④⑤⑥⑦⑧⑨";

/// Returns the ascending byte offsets of the line feeds in `text` that do not end a sentence.
pub(super) fn find_line_wraps(text: &str) -> Vec<usize> {
    let lines: Vec<&str> = text.split('\n').collect();
    let get_line = |index: usize| lines.get(index).map_or("", |line| line.trim_end_matches('\r'));
    let widths: Vec<usize> = (0..=lines.len()).map(|index| count_columns(get_line(index))).collect();
    let (mut offsets, mut line_start) = (Vec::new(), 0);
    for index in 0..lines.len() - 1 {
        line_start += lines[index].len() + 1;
        let (width, next_line) = (widths[index], get_line(index + 1));
        let neighbour_widths = [index.checked_sub(1).map_or(0, |previous| widths[previous]), widths[index + 1]];
        let is_full = (MIN_WRAP_WIDTH..=MAX_WRAP_WIDTH).contains(&width)
            && neighbour_widths.iter().all(|&other| other <= width + WIDTH_TOLERANCE);
        // A heading is often the longest of its neighbours too, but it is seldom followed by a line of equal width.
        let has_wrapped_neighbour = || {
            // The line before a list item or the first line of a paragraph belongs to another block.
            neighbour_widths[usize::from(starts_block(get_line(index)))..]
                .iter()
                .any(|other| other.abs_diff(width) <= WIDTH_TOLERANCE)
                || next_line.starts_with(|first| matches!(first, 'ぁ'..='ん' | 'ー' | '、' | '。'))
                || get_line(index).contains(['、', '。'])
        };
        let reaches_stop = || {
            let following = (index + 1..).take(MAX_LOOKAHEAD_LINES).map(get_line);
            following.take_while(|line| !line.is_empty()).any(|line| line.contains(['。', '．', '！', '？']))
        };
        if get_line(index).ends_with(|last| CONTINUING_CHARACTERS.contains(last))
            || is_full && !starts_block(next_line) && has_wrapped_neighbour() && reaches_stop()
        {
            offsets.push(line_start - 1);
        }
    }
    offsets
}

fn starts_block(line: &str) -> bool {
    line.starts_with(|first| BLOCK_START_CHARACTERS.contains(first))
}

fn count_columns(line: &str) -> usize {
    line.chars().map(|character| if character.is_ascii() { 1 } else { 2 }).sum()
}
