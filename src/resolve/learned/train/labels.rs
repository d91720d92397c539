//! Derives the label of each candidate link from a document's annotation, whose coverage differs between corpora.

use rustc_hash::FxHashMap;

use super::super::markable::{Markables, MentionClass};
use super::super::matching::LexicalMatch;
use super::super::state::ResolutionState;
use crate::corpus::{Gold, PronounChoice};
use crate::document::{Animacy, Chains, Span};
use crate::score::mention_matches_name;

/// The extent to which a document's coreference is annotated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AnnotationCoverage {
    /// All coreference is annotated, as in OntoNotes.
    Full,
    /// People are annotated, among other types, as in LitBank. Training uses only their names and pronouns.
    People,
}

pub(super) enum LinkLabels {
    /// The gold chain of each mention.
    Chains { chain_ids: Vec<Option<u32>>, coverage: AnnotationCoverage },
    /// One pronoun, and for each mention that contains one of two names, whether the pronoun refers to it.
    Choice { pronoun: Option<usize>, corefers: Vec<Option<bool>>, has_answer: bool },
}

impl LinkLabels {
    pub(super) fn new(markables: &Markables, gold: &Gold, coverage: AnnotationCoverage) -> Option<Self> {
        match (&gold.choice, &gold.chains) {
            (Some(choice), _) => Some(Self::from_choice(markables, choice)),
            (None, Some(chains)) => Some(Self::Chains { chain_ids: assign_chain_ids(markables, chains), coverage }),
            (None, None) => None,
        }
    }

    fn from_choice(markables: &Markables, choice: &PronounChoice) -> Self {
        let spans = || markables.all.iter().map(|markable| markables.document.span_of(markable.phrase.tokens.clone()));
        let answer = |(mention, span): (usize, Span)| {
            let name =
                choice.candidates.iter().position(|&name| mention_matches_name(markables.document, span, name))?;
            Some(choice.corefers[name] && markables.all[mention].class != MentionClass::Coordination)
        };
        Self::Choice {
            pronoun: spans().position(|span| span == choice.pronoun),
            corefers: spans().enumerate().map(answer).collect(),
            has_answer: choice.corefers.contains(&true),
        }
    }

    /// Returns each mention's gold chain id, if the annotation has full coverage.
    pub(super) fn get_complete_chains(&self) -> Option<&[Option<u32>]> {
        match self {
            Self::Chains { chain_ids, coverage: AnnotationCoverage::Full } => Some(chain_ids),
            _ => None,
        }
    }

    /// Returns whether each option of the current mention is correct, with `None` where that is unknown. The result is
    /// empty if the mention provides no training signal.
    pub(super) fn label_options(&self, state: &ResolutionState) -> Vec<Option<bool>> {
        let anaphor = state.entities.cluster_ids.len();
        let anaphor_markable = &state.markables.all[anaphor];
        let candidate_labels: Vec<Option<bool>> = match self {
            Self::Chains { chain_ids, coverage } => {
                let is_person = anaphor_markable.phrase.animacy == Animacy::Human
                    && (anaphor_markable.class <= MentionClass::She || anaphor_markable.class == MentionClass::Name);
                if *coverage == AnnotationCoverage::People && !(is_person && chain_ids[anaphor].is_some()) {
                    return Vec::new();
                }
                state
                    .candidates
                    .iter()
                    .map(|&mention| Some(chain_ids[anaphor].is_some() && chain_ids[mention] == chain_ids[anaphor]))
                    .collect()
            }
            Self::Choice { pronoun, corefers, has_answer } if *pronoun == Some(anaphor) => {
                let known = |candidate: usize| {
                    let markable = &state.markables.all[candidate];
                    let same_entity = |&mention: &usize| {
                        state.entities.cluster_ids.get(mention) == Some(&state.entities.cluster_ids[candidate])
                            || state.markables.find_best_match(markable, &state.markables.all[mention])
                                >= LexicalMatch::MoreModifiers
                    };
                    let by_entity = || {
                        (0..corefers.len())
                            .filter(|&mention| corefers[mention].is_some())
                            .find(same_entity)
                            .and_then(|mention| corefers[mention])
                    };
                    // A different name denotes a different person; any other mention may corefer.
                    let unnamed =
                        if *has_answer { (markable.class == MentionClass::Name).then_some(false) } else { Some(true) };
                    corefers[candidate].or_else(by_entity).or(unnamed)
                };
                state.candidates.iter().map(|&candidate| known(candidate)).collect()
            }
            Self::Choice { pronoun: Some(pronoun), corefers, .. }
                if *pronoun < anaphor && corefers[anaphor] == Some(true) =>
            {
                let negative_label = |candidate: usize| {
                    corefers[candidate]
                        .or((state.markables.all[candidate].class == anaphor_markable.class).then_some(false))
                        .filter(|is_correct| !is_correct)
                };
                let labels: Vec<_> = state
                    .candidates
                    .iter()
                    .map(|&mention| if mention == *pronoun { Some(true) } else { negative_label(mention) })
                    .collect();
                if state.candidates.iter().any(|&mention| {
                    state.markables.find_best_match(anaphor_markable, &state.markables.all[mention])
                        >= LexicalMatch::HeadOnly
                }) {
                    return Vec::new();
                }
                labels
            }
            Self::Choice { .. } => return Vec::new(),
        };
        [Some(!candidate_labels.contains(&Some(true)))].into_iter().chain(candidate_labels).collect()
    }
}

/// Returns each markable's id in `chains`, matching gold mentions by exact span first and then by head.
pub(crate) fn assign_chain_ids(markables: &Markables, chains: &Chains) -> Vec<Option<u32>> {
    let document = markables.document;
    let mut by_head = FxHashMap::<usize, Vec<usize>>::default();
    let mut by_tokens = FxHashMap::default();
    for (index, markable) in markables.all.iter().enumerate() {
        by_head.entry(markable.phrase.head).or_default().push(index);
        by_tokens.insert(markable.phrase.tokens.clone(), index);
    }
    let mut chain_ids = vec![None; markables.all.len()];
    let mentions = || {
        chains.iter().zip(0..).flat_map(|(chain, chain_id)| chain.iter().map(move |mention| (mention.span, chain_id)))
    };
    let mut inexact = Vec::new();
    for (span, chain_id) in mentions() {
        match by_tokens.get(&document.tokens_in(span)) {
            Some(&index) => chain_ids[index] = Some(chain_id),
            None => inexact.push((span, chain_id)),
        }
    }
    for (span, chain_id) in inexact {
        let length = document.tokens_in(span).len();
        let unassigned = document
            .head_of(span)
            .and_then(|head| by_head.get(&head))
            .into_iter()
            .flatten()
            .filter(|&&index| chain_ids[index].is_none());
        if let Some(&index) = unassigned.min_by_key(|&&index| markables.all[index].phrase.tokens.len().abs_diff(length))
        {
            chain_ids[index] = Some(chain_id);
        }
    }
    chain_ids
}
