//! Extraction of prose from HTML.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use super::mask::MaskBuilder;

/// The length of the longest character reference, `&CounterClockwiseContourIntegral;`.
const MAX_REFERENCE_BYTES: usize = 33;

/// How an element and its content are masked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ElementKind {
    /// Its tags are masked.
    Inline,
    /// Its tags also end sentences.
    Block,
    /// Its content is one token that is not prose.
    Code,
    /// Its content is masked, and it ends a sentence.
    Hidden,
}

#[rustfmt::skip]
fn classify_element(name: &[u8]) -> Option<ElementKind> {
    Some(match name {
        b"a" | b"abbr" | b"b" | b"cite" | b"del" | b"dfn" | b"em" | b"font" | b"i" | b"img" | b"ins" | b"label" | b"mark"
        | b"picture" | b"q" | b"s" | b"small" | b"source" | b"span" | b"strong" | b"sub" | b"sup" | b"time" | b"u"
        | b"wbr" => ElementKind::Inline,
        b"address" | b"article" | b"aside" | b"blockquote" | b"body" | b"br" | b"button" | b"caption" | b"center"
        | b"dd" | b"details" | b"div" | b"dl" | b"dt" | b"figcaption" | b"figure" | b"footer" | b"form" | b"h1" | b"h2"
        | b"h3" | b"h4" | b"h5" | b"h6" | b"head" | b"header" | b"hr" | b"html" | b"input" | b"li" | b"link" | b"main"
        | b"meta" | b"nav" | b"ol" | b"option" | b"p" | b"section" | b"select" | b"summary" | b"table" | b"tbody" | b"td"
        | b"tfoot" | b"th" | b"thead" | b"title" | b"tr" | b"ul" => ElementKind::Block,
        b"code" | b"kbd" | b"samp" | b"tt" | b"var" => ElementKind::Code,
        b"iframe" | b"math" | b"noscript" | b"pre" | b"script" | b"style" | b"svg" | b"template" | b"textarea" => {
            ElementKind::Hidden
        }
        _ => return None,
    })
}

/// Whether a plain `text` contains an HTML comment or tag. A ticker symbol such as `<IBM>` is not a tag.
pub(super) fn has_html(text: &str) -> bool {
    text.split('<').skip(1).any(|rest| {
        let tag = rest.strip_prefix('/').unwrap_or(rest);
        let (name, after) =
            tag.split_at(tag.find(|character: char| !character.is_ascii_alphanumeric()).unwrap_or(tag.len()));
        let is_closed = after.starts_with('>')
            || after.trim_start().starts_with("/>")
            || (after.starts_with(' ') && after.contains("=\""));
        // `<B>` may be a ticker symbol, but `</B>` and `<BR>` are not.
        let is_distinct = tag.len() < rest.len()
            || name.eq_ignore_ascii_case("br")
            || name.bytes().all(|byte| !byte.is_ascii_uppercase());
        rest.starts_with("!--")
            || (is_closed && is_distinct && classify_element(name.to_ascii_lowercase().as_bytes()).is_some())
    })
}

struct HtmlTag {
    name: Vec<u8>,
    range: Range<usize>,
    is_end: bool,
    is_self_closing: bool,
}

/// Returns the tags of `bytes` in order. A comment or a declaration is a tag without a name.
fn list_tags(bytes: &[u8]) -> Vec<HtmlTag> {
    let (mut open_name, mut open_start) = (Vec::new(), 0);
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span| {
        let make_tag = |name: &[u8], start| HtmlTag {
            name: name.to_vec(),
            range: start..span.end,
            is_end: false,
            is_self_closing: false,
        };
        match event {
            CallbackEvent::OpenStartTag { name } => {
                (open_name, open_start) = (name.to_vec(), span.start);
                None
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                Some(HtmlTag { is_self_closing: self_closing, ..make_tag(&open_name, open_start) })
            }
            CallbackEvent::EndTag { name } => Some(HtmlTag { is_end: true, ..make_tag(name, span.start) }),
            CallbackEvent::Comment { .. }
            | CallbackEvent::Doctype { .. }
            | CallbackEvent::ProcessingInstruction { .. } => Some(make_tag(b"", span.start)),
            _ => None,
        }
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(bytes, emitter).flatten().collect()
}

/// Masks the remaining HTML of `text` in `mask`. If `is_plain`, tags of unknown elements are kept as text.
pub(super) fn mask_html(text: &str, mask: &mut MaskBuilder, is_plain: bool) {
    // The element whose content is being skipped: its start tag, its kind and its nesting depth.
    let mut skipped: Option<(HtmlTag, ElementKind, usize)> = None;
    for tag in list_tags(mask.bytes()) {
        let range = text.floor_char_boundary(tag.range.start)..text.ceil_char_boundary(tag.range.end);
        if let Some((start_tag, kind, depth)) = &mut skipped {
            if tag.name == start_tag.name {
                *depth = if tag.is_end { *depth - 1 } else { *depth + 1 };
            }
            if *depth == 0 {
                let content = start_tag.range.end..range.start;
                mask.mask_range(content.start..range.end);
                if *kind == ElementKind::Code {
                    mask.make_opaque(content);
                }
                skipped = None;
            }
            continue;
        }
        let kind = match classify_element(&tag.name) {
            None if is_plain && !tag.name.is_empty() => continue,
            kind => kind.unwrap_or(ElementKind::Inline),
        };
        mask.mask_range(range.clone());
        if matches!(kind, ElementKind::Block | ElementKind::Hidden) {
            mask.end_sentence(range.start);
        }
        if matches!(kind, ElementKind::Code | ElementKind::Hidden) && !tag.is_end && !tag.is_self_closing {
            skipped = Some((HtmlTag { range, ..tag }, kind, 1));
        }
    }
    if let Some((start_tag, ElementKind::Hidden, _)) = skipped {
        mask.mask_range(start_tag.range.end..text.len());
    }
    mask_character_references(text, mask);
}

/// Masks the character references of `text` that encode a space, a dash or a quotation mark. Any other reference
/// becomes an opaque part of its word, which is then never copied.
fn mask_character_references(text: &str, mask: &mut MaskBuilder) {
    for (start, _) in text.match_indices('&') {
        let rest = &mask.bytes()[start..];
        let name_length = rest
            .iter()
            .skip(1)
            .take(MAX_REFERENCE_BYTES)
            .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'#')
            .count();
        if rest[0] != b'&' || name_length < 2 || rest.get(name_length + 1) != Some(&b';') {
            continue;
        }
        let range = start..start + name_length + 2;
        match &text[start + 1..range.end - 1] {
            "nbsp" | "#160" | "ensp" | "emsp" | "thinsp" | "quot" | "#34" | "ldquo" | "rdquo" | "#8220" | "#8221"
            | "mdash" | "ndash" => mask.mask_range(range),
            _ => mask.make_opaque(range),
        }
    }
}
