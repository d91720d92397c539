//! The parts of a CoNLL file that other tools compare between key and response, and that analysis does not need.

use std::collections::BTreeMap;

/// The identifiers and extra rows of a document in a CoNLL-2012 or CoNLL-U file, which the writer of the same format
/// reproduces. It holds no chains, tags or trees.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markup {
    /// The `#begin document` line.
    pub(crate) conll_header: Option<String>,
    /// The `# newdoc` line.
    pub(crate) newdoc_line: Option<String>,
    /// Each `sent_id`, by the index of the first token of its sentence.
    pub(crate) sentence_ids: BTreeMap<usize, String>,
    /// Multiword tokens, by the index of their first word.
    pub(crate) multiword_tokens: BTreeMap<usize, MultiwordToken>,
    /// The id and form of each empty node, by the index of the first token of its sentence and the number of words
    /// before it in that sentence.
    pub(crate) empty_nodes: BTreeMap<(usize, usize), Vec<(String, String)>>,
    /// Whether the DEPS column is filled.
    pub(crate) has_enhanced_graph: bool,
}

/// A token such as French *du*, whose words (*de*, *le*) need not be substrings of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MultiwordToken {
    pub form: String,
    pub word_forms: Vec<String>,
}
