//! Evaluation of replacements against gold chains.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::replacement::Replacement;
use crate::document::{Chains, Document, Pronoun, Relation, Word};
use crate::inject::antecedents::{MAX_MENTION_TOKENS, iter_mention_tokens};
use crate::inject::names::{ChainName, find_chain_names, find_name};

/// The counts from which the precision and coverage of rewriting are computed. They can be summed over documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RewriteCounts {
    /// The number of replacements that can be evaluated against the gold chains.
    pub replaced_count: usize,
    /// The number of replacements whose name comes from the pronoun's gold chain.
    pub correct_count: usize,
    /// The number of third-person pronouns in gold chains that have a name.
    pub nameable_count: usize,
}

impl RewriteCounts {
    /// Returns the fraction of replacements that are correct, or 0 if there are none.
    pub fn compute_precision(self) -> f64 {
        self.correct_count as f64 / self.replaced_count.max(1) as f64
    }

    /// Returns the fraction of nameable pronouns that are replaced correctly, or 0 if there are none.
    pub fn compute_coverage(self) -> f64 {
        self.correct_count as f64 / self.nameable_count.max(1) as f64
    }
}

impl std::iter::Sum for RewriteCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, counts| Self {
            replaced_count: sum.replaced_count + counts.replaced_count,
            correct_count: sum.correct_count + counts.correct_count,
            nameable_count: sum.nameable_count + counts.nameable_count,
        })
    }
}

/// The gold mentions of a parsed document, by their heads.
pub(crate) struct GoldIndex<'a> {
    document: &'a Document,
    key: &'a Chains,
    /// The index of the chain and the tokens of each mention.
    mentions_by_head: FxHashMap<usize, Vec<(usize, Range<usize>)>>,
    /// The index of the chain and the words of the name of each mention.
    names: FxHashSet<(usize, Vec<Word>)>,
    is_exhaustive: bool,
}

impl<'a> GoldIndex<'a> {
    /// Unless the annotation `is_exhaustive`, a pronoun outside `key` is not evaluated.
    pub(crate) fn new(document: &'a Document, key: &'a Chains, is_exhaustive: bool) -> Self {
        let mut mentions_by_head = FxHashMap::<_, Vec<_>>::default();
        let mut names = FxHashSet::default();
        for (chain_index, chain) in key.iter().enumerate() {
            for tokens in iter_mention_tokens(document, chain) {
                let Some(head) = document.head_of(document.span_of(tokens.clone())) else { continue };
                let name = (tokens.len() <= MAX_MENTION_TOKENS).then(|| find_name(document, tokens.clone())).flatten();
                names.extend(name.map(|name| (chain_index, list_words(document, &name))));
                // A mention is named by its head, by the rest of a personal name, or by an apposition within it.
                let is_alias = |word: &usize| {
                    tokens.contains(word) && matches!(document.tokens[*word].relation, Relation::Flat | Relation::Appos)
                };
                for word in document.dependents(head).filter(is_alias).chain([head]) {
                    mentions_by_head.entry(word).or_default().push((chain_index, tokens.clone()));
                }
            }
        }
        Self { document, key, mentions_by_head, names, is_exhaustive }
    }

    /// Whether `name` comes from the gold chain of `pronoun`; `None` if `pronoun` is outside a partial annotation.
    pub(crate) fn is_correct(&self, Replacement { pronoun, name, .. }: &Replacement) -> Option<bool> {
        let get_mentions = |head: usize| self.mentions_by_head.get(&head).into_iter().flatten();
        let Some((chain_index, _)) = get_mentions(pronoun.end - 1).find(|(_, tokens)| tokens == pronoun) else {
            return self.is_exhaustive.then_some(false);
        };
        if self.names.contains(&(*chain_index, list_words(self.document, name))) {
            return Some(true);
        }
        let name_words =
            self.document.dependents(name.head).filter(|&word| self.document.tokens[word].relation == Relation::Flat);
        let mut mentions = name_words.chain([name.head]).flat_map(get_mentions);
        Some(mentions.any(|(other_index, tokens)| other_index == chain_index && self.has_same_conjuncts(name, tokens)))
    }

    /// Whether `name` and `mention` contain the same conjuncts. A coordination shares its head with its first
    /// conjunct, but not its referent.
    fn has_same_conjuncts(&self, name: &ChainName, mention: &Range<usize>) -> bool {
        let is_conjunct = |word: &usize| self.document.tokens[*word].relation == Relation::Conj;
        let mut conjuncts = self.document.dependents(name.head).filter(is_conjunct);
        conjuncts.all(|conjunct| mention.contains(&conjunct) == name.tokens.contains(&conjunct))
    }

    pub(crate) fn count_outcomes(&self, replacements: &[Replacement]) -> RewriteCounts {
        let document = self.document;
        let is_third_person =
            |tokens: &Range<usize>| document.pronoun_of(tokens.clone()).is_some_and(Pronoun::is_third_person);
        let named_chains =
            self.key.linked().zip(find_chain_names(document, self.key)).filter(|(_, name)| name.is_some());
        let nameable_count =
            named_chains.flat_map(|(chain, _)| iter_mention_tokens(document, chain)).filter(is_third_person).count();
        let outcomes: Vec<bool> = replacements.iter().filter_map(|replacement| self.is_correct(replacement)).collect();
        let correct_count = outcomes.iter().filter(|&&is_correct| is_correct).count();
        RewriteCounts {
            replaced_count: outcomes.len(),
            correct_count,
            nameable_count: nameable_count.max(correct_count),
        }
    }
}

fn list_words(document: &Document, name: &ChainName) -> Vec<Word> {
    name.without_article(document).map(|token| document.tokens[token].lower).collect()
}
