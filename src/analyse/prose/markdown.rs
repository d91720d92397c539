//! Extraction of prose from CommonMark, with GitHub's tables, footnotes, task lists and front matter.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::mask::MaskBuilder;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    .union(Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS);

/// Whether a plain `text` contains syntax that is specific to Markdown: a fence, a link, a table, inline code, a
/// heading or front matter.
pub(super) fn has_markdown(text: &str) -> bool {
    let has_inline_code =
        || text.split('`').skip(1).step_by(2).take(text.matches('`').count() / 2).any(is_code_in_plain_text);
    let is_marked_line = |line: &str| {
        let is_table_rule =
            line.contains('|') && line.contains("--") && line.bytes().all(|byte| b"|-: \t".contains(&byte));
        ["```", "~~~", "# ", "## ", "### "].iter().any(|prefix| line.starts_with(prefix)) || is_table_rule
    };
    text.contains("](")
        || ["---\n", "---\r\n"].iter().any(|prefix| text.starts_with(prefix))
        || (text.contains('`') && has_inline_code())
        || text.lines().map(str::trim_start).any(is_marked_line)
}

/// Whether `content`, which is between two backticks, is code. Newswire opens quotations with backticks and closes
/// them with apostrophes, so two backticks may enclose prose.
fn is_code_in_plain_text(content: &str) -> bool {
    !content.is_empty()
        && content.trim() == content
        && !content.contains('\n')
        && !content.contains("' ")
        && !content.contains("''")
}

/// Masks the Markdown of `text` in `mask`, and keeps any HTML. If `is_plain`, indented blocks are not code.
pub(super) fn mask_markdown(text: &str, mask: &mut MaskBuilder, is_plain: bool) {
    mask.mask_range(0..text.len());
    // The end of the code block, image, autolink or front matter that is being skipped.
    let mut hidden_end = 0;
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        if range.end <= hidden_end {
            continue;
        }
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if is_plain => {}
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_) | Tag::Image { .. }) => hidden_end = range.end,
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {
                hidden_end = range.end;
                mask.make_opaque(range.start + 1..range.end - 1);
            }
            Event::Start(Tag::Link { link_type: LinkType::Shortcut | LinkType::Collapsed, .. }) => {
                mask.freeze_range(range)
            }
            Event::Code(_) => mask_inline_code(text, mask, range, is_plain),
            Event::Text(_) | Event::Html(_) | Event::InlineHtml(_) => mask.unmask_range(range),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {}
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. }) => {}
            Event::Start(_) => mask.end_sentence(range.start),
            Event::End(_) | Event::HardBreak | Event::Rule => mask.end_sentence(range.end),
            _ => {}
        }
    }
}

fn mask_inline_code(text: &str, mask: &mut MaskBuilder, range: Range<usize>, is_plain: bool) {
    let content = text[range.clone()].trim_matches('`');
    let delimiter_length = (range.len() - content.len()) / 2;
    if is_plain && !is_code_in_plain_text(content) {
        mask.unmask_range(range);
    } else {
        mask.make_opaque(range.start + delimiter_length..range.end - delimiter_length);
    }
}
