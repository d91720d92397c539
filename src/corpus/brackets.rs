//! The CoNLL bracket notation for mentions: numbered brackets around token ranges.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::entry::ReadDiagnostics;
use crate::document::{Chains, Document, EntityType, Span};
use crate::{Context, Error};

/// The maximum number of mentions that may be open at once.
const MAX_NESTING_DEPTH: usize = 1000;

fn format_nesting_error() -> String {
    format!("mention nesting depth exceeds the limit of {MAX_NESTING_DEPTH}")
}

/// Builds chains from the `spans` of any format. Fails if mentions nest deeper than [`MAX_NESTING_DEPTH`].
pub(super) fn build_checked_chains(spans: Vec<Vec<Span>>) -> Result<Chains, String> {
    let chains = Chains::new(spans);
    let (mut starts, mut ends): (Vec<_>, Vec<_>) =
        chains.iter().flatten().map(|mention| (mention.span.start, mention.span.end)).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    let is_too_deep = starts.iter().skip(MAX_NESTING_DEPTH).zip(&ends).any(|(start, end)| start < end);
    if is_too_deep { Err(format_nesting_error()) } else { Ok(chains) }
}

/// A mention whose closing bracket has been parsed.
pub(super) struct BracketedMention {
    chain: usize,
    pub tokens: Range<usize>,
    pub entity: EntityType,
    /// The row index of its declared head.
    head_row: Option<usize>,
}

/// The fields of one bracket.
#[derive(Clone, Copy, Default)]
pub(super) struct BracketFields<'a> {
    pub label: &'a str,
    pub entity: EntityType,
    /// The zero-based index of the head among the rows of the mention, over all its parts.
    pub head_index: Option<usize>,
}

struct OpenBracket {
    token: usize,
    row: usize,
    line: usize,
    entity: EntityType,
    head_index: Option<usize>,
}

/// The parts of a mention that have been read so far.
struct DiscontinuousMention {
    tokens: Range<usize>,
    rows: Vec<Range<usize>>,
}

#[derive(Default)]
struct ChainState {
    open: Vec<OpenBracket>,
    /// The discontinuous mentions whose last part has not been parsed yet.
    incomplete: Vec<DiscontinuousMention>,
}

/// Matches the opening and closing brackets of one document.
#[derive(Default)]
pub(super) struct BracketParser {
    chain_indices: FxHashMap<String, usize>,
    chains: Vec<ChainState>,
    depth: usize,
    /// The token index of each row, or `None` for an empty node.
    row_tokens: Vec<Option<usize>>,
    pub mentions: Vec<BracketedMention>,
    pub losses: ReadDiagnostics,
}

impl BracketParser {
    /// Parses the bracket `column` of the next row, such as `(1|(2)` or `(e1-person(e2-place)e3)`. It must be called
    /// for every row. `tokens` is the row's token range, which is empty for an empty node. `parse_fields` parses the
    /// text of one bracket.
    pub(super) fn parse_row(
        &mut self,
        column: &str,
        tokens: Range<usize>,
        line: usize,
        parse_fields: impl Fn(&str) -> Result<BracketFields<'_>, String>,
    ) -> Result<(), String> {
        self.row_tokens.push(tokens.clone().next());
        let mut rest = column;
        while !rest.is_empty() {
            let opens = rest.starts_with('(');
            rest = &rest[usize::from(opens)..];
            let (fields, after) = rest.split_at(rest.find(['(', ')', '|']).unwrap_or(rest.len()));
            let closes = after.starts_with(')');
            let fields = parse_fields(fields)?;
            if fields.label.is_empty() || !(opens || closes) {
                return Err(format!("expected coreference brackets such as `(1` or `1)`, found `{column}`"));
            }
            if opens {
                self.open_mention(fields, tokens.start, line)?;
            }
            if closes {
                self.close_mention(fields.label, tokens.end)?;
            }
            rest = after[usize::from(closes)..].trim_start_matches('|');
        }
        Ok(())
    }

    /// Opens a mention that starts at token index `token`.
    fn open_mention(&mut self, fields: BracketFields, token: usize, line: usize) -> Result<(), String> {
        let BracketFields { label, entity, head_index } = fields;
        self.depth += 1;
        if self.depth > MAX_NESTING_DEPTH {
            return Err(format_nesting_error());
        }
        let chain = self.intern_chain_label(label);
        self.chains[chain].open.push(OpenBracket { token, row: self.row_tokens.len() - 1, line, entity, head_index });
        Ok(())
    }

    /// Closes the most recently opened mention of chain `label` at the exclusive token index `end`. The parts of a
    /// discontinuous mention, labelled `e5[1/2]` and `e5[2/2]`, are merged into one covering span.
    fn close_mention(&mut self, label: &str, end: usize) -> Result<(), String> {
        let chain_index = self.intern_chain_label(label);
        let chain = &mut self.chains[chain_index];
        let opening = chain.open.pop().ok_or_else(|| format!("`{label})` closes a mention that was never opened"))?;
        self.depth -= 1;
        let mut tokens = opening.token..end;
        let mut rows = Vec::from_iter(std::iter::once(opening.row..self.row_tokens.len()));
        let part = label.strip_suffix(']').and_then(|label| label.split_once('[')?.1.split_once('/'));
        if let Some((part, part_count)) = part {
            if part != "1" {
                let DiscontinuousMention { tokens: earlier_tokens, rows: mut earlier_rows } = chain
                    .incomplete
                    .pop()
                    .ok_or_else(|| format!("the discontinuous mention `{label}` has no first part"))?;
                earlier_rows.append(&mut rows);
                rows = earlier_rows;
                self.depth -= 1;
                if !earlier_tokens.is_empty() {
                    tokens = earlier_tokens.start..if tokens.is_empty() { earlier_tokens.end } else { end };
                }
            }
            if part != part_count {
                chain.incomplete.push(DiscontinuousMention { tokens, rows });
                self.depth += 1;
                return Ok(());
            }
            self.losses.discontinuous_mention_count += 1;
        }
        // A mention that consists only of empty nodes has no span in the text.
        if tokens.is_empty() {
            self.losses.empty_mention_count += 1;
        } else {
            let find_head_row = |index: usize| {
                let (head, line) = (index + 1, opening.line);
                let row = rows.into_iter().flatten().nth(index);
                row.ok_or_else(|| {
                    format!("the mention opened on line {line} declares head {head}, but has fewer words")
                })
            };
            let head_row = opening.head_index.map(find_head_row).transpose()?;
            self.mentions.push(BracketedMention { chain: chain_index, tokens, entity: opening.entity, head_row });
        }
        Ok(())
    }

    /// Builds the chains from the byte spans `tokens`. Fails if a mention is unclosed or incomplete.
    pub(super) fn build_chains(&self, tokens: &[Span]) -> Result<Chains, String> {
        if let Some(line) = self.chains.iter().flat_map(|chain| &chain.open).map(|opening| opening.line).min() {
            return Err(format!("the mention opened on line {line} is never closed"));
        }
        if self.chains.iter().any(|chain| !chain.incomplete.is_empty()) {
            return Err("a discontinuous mention is missing its last part".to_owned());
        }
        let mut chains = vec![Vec::new(); self.chains.len()];
        let mut heads = Vec::new();
        for BracketedMention { chain, tokens: token_range, head_row, .. } in &self.mentions {
            let span = Span { start: tokens[token_range.start].start, end: tokens[token_range.end - 1].end };
            chains[*chain].push(span);
            heads.extend(head_row.and_then(|row| self.row_tokens[row]).map(|head| (span, tokens[head])));
        }
        Ok(Chains::new(chains).with_declared_heads(heads))
    }

    fn intern_chain_label(&mut self, label: &str) -> usize {
        let name = label.split_once('[').map_or(label, |(name, _)| name);
        self.chain_indices.get(name).copied().unwrap_or_else(|| {
            self.chain_indices.insert(name.to_owned(), self.chains.len());
            self.chains.push(ChainState::default());
            self.chains.len() - 1
        })
    }
}

/// One bracket to write.
pub(super) struct OutputBracket {
    /// The index of the token whose row contains the bracket.
    token: usize,
    /// The index of its chain.
    pub chain: usize,
    /// The token range of the mention.
    pub mention: Range<usize>,
    pub opens: bool,
    pub closes: bool,
}

/// The output brackets of a document, in token order.
pub(super) struct BracketQueue(std::iter::Peekable<std::vec::IntoIter<OutputBracket>>);

impl BracketQueue {
    /// Expands each mention to token boundaries, and truncates a crossing mention that would be parsed as nested.
    pub(super) fn new(context: &Context, document: &Document, chains: &Chains) -> Result<Self, Error> {
        let make_no_token_error = |span: Span| {
            let (id, words) = (&document.id, document.text.get(span.range()).unwrap_or_default());
            Error::Data(format!(
                "{id}: brackets cannot represent the mention `{words}`, which contains no token; use JSON Lines"
            ))
        };
        let mut brackets = Vec::new();
        for (chain, mentions) in chains.iter().enumerate() {
            let mut token_ranges = Vec::with_capacity(mentions.len());
            for mention in mentions {
                let token_range = document.tokens_in(mention.span);
                if token_range.is_empty() {
                    return Err(make_no_token_error(mention.span));
                }
                token_ranges.push(token_range);
            }
            token_ranges.sort_by_key(|token_range| (token_range.start, Reverse(token_range.end)));
            token_ranges.dedup();
            let mut open_ends: Vec<usize> = Vec::new();
            let mut previous_range = 0..0;
            for mut token_range in token_ranges {
                let first = token_range.start;
                // A mention may close on the same token on which the next one opens.
                while open_ends.pop_if(|end| *end <= first).is_some() {}
                if let Some(&end) = open_ends.last().filter(|&&end| end + 1 < token_range.end) {
                    let (id, words) = (&document.id, &document.text[document.span_of(token_range.clone()).range()]);
                    context
                        .warn(&format!("{id}: `{words}` crosses a mention of its chain, and is truncated at its end"));
                    token_range.end = end + 1;
                }
                if std::mem::replace(&mut previous_range, token_range.clone()) == token_range {
                    continue;
                }
                let last = token_range.end - 1;
                open_ends.push(last);
                brackets.push(OutputBracket {
                    token: first,
                    chain,
                    mention: token_range.clone(),
                    opens: true,
                    closes: first == last,
                });
                if first != last {
                    brackets.push(OutputBracket {
                        token: last,
                        chain,
                        mention: token_range,
                        opens: false,
                        closes: true,
                    });
                }
            }
        }
        let mut has_opening = vec![false; document.tokens.len()];
        brackets.iter().filter(|bracket| !bracket.closes).for_each(|bracket| has_opening[bracket.token] = true);
        // CorefUD orders closing, opening, then single-token brackets. The latter go first if no mention opens.
        brackets.sort_by_key(|bracket| {
            let rank = match (bracket.opens, bracket.closes) {
                (true, true) if has_opening[bracket.token] => 3,
                (true, true) => 0,
                (false, _) => 1,
                (true, false) => 2,
            };
            (bracket.token, rank, Reverse(bracket.mention.start), Reverse(bracket.mention.end))
        });
        Ok(Self(brackets.into_iter().peekable()))
    }

    /// Removes and returns the brackets of `token`. Calls must be in ascending order of `token`.
    pub(super) fn take_for_token(&mut self, token: usize) -> impl Iterator<Item = OutputBracket> {
        std::iter::from_fn(move || self.0.next_if(|bracket| bracket.token == token))
    }
}
