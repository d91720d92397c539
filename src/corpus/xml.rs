//! XML parsing. Names are matched case-insensitively, and entity declarations are rejected.

use roxmltree::{Document, Node, ParsingOptions};

use crate::{Error, Result};

/// The maximum nesting depth of elements.
const MAX_DEPTH: usize = 128;

/// Parses `text` and applies `convert` to the root element. `origin` identifies the file in error messages.
pub(super) fn read_root<T>(
    text: &str,
    origin: impl ToString,
    convert: impl FnOnce(XmlElement) -> Result<T>,
) -> Result<T> {
    // The XML declaration must come first, so leading white space is skipped.
    let body = text.trim_start_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
    let body_offset = text.len() - body.len();
    let get_line = |offset: usize| 1 + text[..body_offset + offset].matches('\n').count();
    let make_error = |line, message: &str| Error::input(origin.to_string(), line, format!("not valid XML: {message}"));
    // An entity can expand to any multiple of the file's size.
    if let Some(offset) = body.find("<!ENTITY").filter(|&offset| body[..offset].contains("<!DOCTYPE")) {
        return Err(make_error(get_line(offset), "a file may not declare entities; write out their text"));
    }
    let depth_message = format!("elements nest deeper than the limit of {MAX_DEPTH}");
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(body, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => make_error(get_line(0), &depth_message),
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            make_error(get_line(body.trim_end().len()), &error.to_string())
        }
        roxmltree::Error::UnknownToken(position) => {
            make_error(get_line(0) + position.row as usize - 1, "unexpected content; a file has one root element")
        }
        _ => {
            let message = error.to_string().replace(&format!(" at {}", error.pos()), "");
            make_error(get_line(0) + error.pos().row as usize - 1, &message)
        }
    })?;
    // The ancestors of an element include itself and the document node.
    if let Some(node) =
        document.descendants().find(|node| node.is_element() && node.ancestors().nth(MAX_DEPTH + 1).is_some())
    {
        return Err(make_error(get_line(node.range().start), &depth_message));
    }
    convert(XmlElement { node: document.root_element(), body_offset })
}

/// An element of a parsed file.
#[derive(Clone, Copy)]
pub(super) struct XmlElement<'a> {
    node: Node<'a, 'a>,
    /// The byte offset in the file at which parsing began.
    body_offset: usize,
}

impl<'a> XmlElement<'a> {
    /// Returns the byte offset of its start tag in the file.
    pub(super) fn get_offset(self) -> usize {
        self.body_offset + self.node.range().start
    }

    pub(super) fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub(super) fn get_attribute(self, name: &str) -> Option<&'a str> {
        self.node
            .attributes()
            .find(|attribute| attribute.name().eq_ignore_ascii_case(name))
            .map(|attribute| attribute.value())
    }

    pub(super) fn iter_children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub(super) fn find_children(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.iter_children().filter(move |child| child.name().eq_ignore_ascii_case(name))
    }

    /// Returns the element's direct text content, trimmed.
    pub(super) fn get_text(self) -> String {
        let text: String = self.node.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
        text.trim().to_owned()
    }

    /// Returns the text of the first child called `name`, which is empty if there is none.
    pub(super) fn get_child_text(self, name: &'static str) -> String {
        self.find_children(name).next().map(Self::get_text).unwrap_or_default()
    }
}
