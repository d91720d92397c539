//! Coreference chains.

use std::cmp::Reverse;

use super::Span;

/// One member of a chain. It is a byte span, so it is independent of any tokenisation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mention {
    /// The byte span in the text.
    pub span: Span,
    /// The probability that the link to the chain is correct, if the resolver estimates one.
    pub confidence: Option<f32>,
}

impl From<Span> for Mention {
    fn from(span: Span) -> Self {
        Self { span, confidence: None }
    }
}

/// A bridging link, which is not one of identity: *the door* to *a house*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bridge {
    /// The span of the phrase that is interpreted through `antecedent`.
    pub anaphor: Span,
    /// The span of the antecedent phrase or predicate.
    pub antecedent: Span,
}

/// The chains of one document. Mentions are sorted by start, the longer first, and chains are sorted by their first
/// mentions, so equal partitions compare equal.
///
/// Bridges and exophora are stored separately from the chains, so injections and metrics ignore them.
#[derive(Clone, Debug, Default)]
pub struct Chains {
    chains: Vec<Vec<Mention>>,
    bridges: Vec<Bridge>,
    exophora: Vec<Span>,
    /// Sorted pairs of a mention and the head word that its file declares.
    declared_heads: Vec<(Span, Span)>,
}

/// Declared heads are not compared, since only one format can store them.
impl PartialEq for Chains {
    fn eq(&self, other: &Self) -> bool {
        self.chains == other.chains && self.bridges == other.bridges && self.exophora == other.exophora
    }
}

impl Chains {
    /// Sorts `chains` of spans or mentions, and removes empty chains and duplicate spans within a chain.
    pub fn new(chains: impl IntoIterator<Item: IntoIterator<Item: Into<Mention>>>) -> Self {
        Self::from_unsorted(chains.into_iter().map(|chain| chain.into_iter().map(Into::into).collect()).collect())
    }

    fn from_unsorted(mut chains: Vec<Vec<Mention>>) -> Self {
        let position = |mention: &Mention| (mention.span.start, Reverse(mention.span.end));
        chains.retain(|chain| !chain.is_empty());
        for chain in &mut chains {
            chain.sort_by_key(position);
            chain.dedup_by_key(|mention| mention.span);
        }
        // Chains may share their first mention, and the result must still be independent of the input order.
        let get_key = |chain: &[Mention]| (position(&chain[0]), Reverse(chain.len()));
        chains.sort_by(|lhs, rhs| {
            get_key(lhs).cmp(&get_key(rhs)).then_with(|| lhs.iter().map(position).cmp(rhs.iter().map(position)))
        });
        Self { chains, ..Self::default() }
    }

    /// Returns the chains formed by `links`, which are pairs of indices into `mentions`. Unlinked mentions are omitted.
    pub fn from_links(mentions: &[Mention], links: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut parents: Vec<usize> = (0..mentions.len()).collect();
        for (first, second) in links {
            let (first, second) = (find_root(&mut parents, first), find_root(&mut parents, second));
            parents[first.max(second)] = first.min(second);
        }
        Self::from_forest(mentions, parents)
    }

    fn from_forest(mentions: &[Mention], mut parents: Vec<usize>) -> Self {
        let mut chains = vec![Vec::new(); mentions.len()];
        for (index, &mention) in mentions.iter().enumerate() {
            let root = find_root(&mut parents, index);
            if root != index {
                if chains[root].is_empty() {
                    chains[root].push(mentions[root]);
                }
                chains[root].push(mention);
            }
        }
        Self::from_unsorted(chains)
    }

    /// Sets the `bridges` and the `exophora`, which are the phrases that refer to something outside the text.
    pub fn with_references(self, mut bridges: Vec<Bridge>, mut exophora: Vec<Span>) -> Self {
        bridges.sort();
        bridges.dedup();
        exophora.sort_unstable();
        exophora.dedup();
        Self { bridges, exophora, ..self }
    }

    /// Sets the declared `heads`: pairs of the span of a mention and the span of its head word.
    pub fn with_declared_heads(self, mut heads: Vec<(Span, Span)>) -> Self {
        heads.sort_unstable();
        heads.dedup_by_key(|(mention, _)| *mention);
        Self { declared_heads: heads, ..self }
    }

    /// Returns the span of the head word of `mention`, if one was declared, as CorefUD files do.
    pub fn get_declared_head(&self, mention: Span) -> Option<Span> {
        let index = self.declared_heads.binary_search_by_key(&mention, |(span, _)| *span).ok()?;
        Some(self.declared_heads[index].1)
    }

    /// Returns the chains of two mentions or more, with their declared heads.
    pub(crate) fn drop_singletons(&self) -> Self {
        let chains = self.linked().map(<[_]>::to_vec).collect();
        Self { chains, declared_heads: self.declared_heads.clone(), ..Self::default() }
    }

    /// Returns the bridging links, in text order.
    pub fn bridges(&self) -> &[Bridge] {
        &self.bridges
    }

    /// Returns the spans of the exophoric phrases, in text order.
    pub fn exophora(&self) -> &[Span] {
        &self.exophora
    }

    /// Iterates over all chains, including singletons.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Mention]> + Clone {
        self.chains.iter().map(Vec::as_slice)
    }

    /// Iterates over the chains of two or more mentions.
    pub fn linked(&self) -> impl Iterator<Item = &[Mention]> + Clone {
        self.iter().filter(|chain| chain.len() > 1)
    }

    /// Returns whether any link has a confidence.
    pub fn has_confidences(&self) -> bool {
        self.iter().flatten().any(|mention| mention.confidence.is_some())
    }

    /// Returns the number of chains.
    pub fn len(&self) -> usize {
        self.chains.len()
    }

    /// Returns whether there are no chains.
    pub fn is_empty(&self) -> bool {
        self.chains.is_empty()
    }
}

fn find_root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_links_merges_transitively_and_omits_unlinked_mentions() {
        let spans: Vec<Span> = (0..6).map(|index| Span::new(index, index + 1)).collect();
        let mentions: Vec<Mention> = spans.iter().map(|&span| span.into()).collect();
        let expected = Chains::new([vec![spans[3], spans[1]], vec![spans[0], spans[5], spans[4]]]);
        assert_eq!(Chains::from_links(&mentions, [(5, 4), (3, 1), (5, 0)]), expected);
    }
}
