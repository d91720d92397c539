//! The number of mentions that each key chain shares with each response chain. All metrics derive from these counts.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Chains, Span};

/// The array indices of the key and the response.
pub(super) const KEY: usize = 0;
pub(super) const RESPONSE: usize = 1;

/// A key chain and a response chain that share mentions.
pub(super) struct OverlapCell {
    pub chains: [usize; 2],
    pub shared_count: f64,
}

/// A sparse contingency table.
pub(super) struct OverlapTable {
    /// The size of each chain of each side.
    pub sizes: [Vec<f64>; 2],
    /// The non-zero cells, sorted by key chain.
    pub cells: Vec<OverlapCell>,
}

impl OverlapTable {
    /// Builds the table for `key` and `response`, matching mentions by span.
    pub(super) fn new(key: &Chains, response: &Chains) -> Self {
        let spans: FxHashSet<Span> = key.iter().flatten().map(|mention| mention.span).collect();
        Self::from_matches(key, response, spans.into_iter().map(|span| [span; 2]))
    }

    /// Builds the table from one-to-one `matches` of a key span and a response span. Spans that are not mentions are
    /// ignored.
    pub(super) fn from_matches(key: &Chains, response: &Chains, matches: impl IntoIterator<Item = [Span; 2]>) -> Self {
        let ((in_key, key_sizes), (in_response, response_sizes)) = (index_chains(key), index_chains(response));
        let get_chains = |spans: [Span; 2]| Some([*in_key.get(&spans[KEY])?, *in_response.get(&spans[RESPONSE])?]);
        let mut pairs: Vec<[usize; 2]> = matches.into_iter().filter_map(get_chains).collect();
        pairs.sort_unstable();
        let cells =
            pairs.chunk_by(PartialEq::eq).map(|run| OverlapCell { chains: run[0], shared_count: run.len() as f64 });
        Self { sizes: [key_sizes, response_sizes], cells: cells.collect() }
    }

    /// Returns the size of the chain of `cell` on `side`.
    pub(super) fn get_chain_size(&self, cell: &OverlapCell, side: usize) -> f64 {
        self.sizes[side][cell.chains[side]]
    }

    pub(super) fn count_mentions(&self, side: usize) -> f64 {
        self.sum_over_chains(side, |size| size)
    }

    pub(super) fn sum_over_chains(&self, side: usize, term: impl Fn(f64) -> f64) -> f64 {
        self.sizes[side].iter().fold(0.0, |sum, &size| sum + term(size))
    }

    pub(super) fn sum_over_cells(&self, term: impl Fn(&OverlapCell) -> f64) -> f64 {
        self.cells.iter().fold(0.0, |sum, cell| sum + term(cell))
    }
}

/// Returns the chain index of each mention and the size of each chain. A mention that occurs in several chains is
/// assigned to the first.
fn index_chains(chains: &Chains) -> (FxHashMap<Span, usize>, Vec<f64>) {
    let (mut chain_by_span, mut sizes) = (FxHashMap::default(), Vec::with_capacity(chains.len()));
    for chain in chains.iter() {
        let previous_len = chain_by_span.len();
        for mention in chain {
            chain_by_span.entry(mention.span).or_insert(sizes.len());
        }
        if chain_by_span.len() > previous_len {
            sizes.push((chain_by_span.len() - previous_len) as f64);
        }
    }
    (chain_by_span, sizes)
}
