//! The state of one pass over a document's mentions, shared by training and inference.

use super::architecture::Architecture;
use super::candidates::CandidateIndex;
use super::entities::EntityClusters;
use super::markable::Markables;
use super::mention_features::MentionFeatureExtractor;
use super::pair_features::{InterveningCandidateStats, MentionPair};
use super::person_names;

pub(super) struct ResolutionState<'a> {
    pub markables: &'a Markables<'a>,
    pub entities: EntityClusters,
    /// The current mention's candidates, nearest first.
    pub candidates: Vec<usize>,
    architecture: Architecture,
    feature_extractor: MentionFeatureExtractor,
    index: CandidateIndex,
    features: Vec<u64>,
}

impl<'a> ResolutionState<'a> {
    pub(super) fn new(markables: &'a Markables<'a>, architecture: Architecture) -> Self {
        let (entities, candidates, index, features) = Default::default();
        Self {
            markables,
            entities,
            candidates,
            architecture,
            feature_extractor: MentionFeatureExtractor::new(markables),
            index,
            features,
        }
    }

    /// Returns the features of `mention`, which need not be the current mention.
    pub(super) fn extract_mention_features(&mut self, mention: usize) -> &[u64] {
        self.features.clear();
        self.feature_extractor.extract_features(
            self.markables,
            mention,
            self.architecture != Architecture::Pair,
            &mut self.features,
        );
        &self.features
    }

    /// Collects the current mention's candidates, and calls `visit` with the features of each that passes
    /// `should_score`.
    pub(super) fn visit_candidates(
        &mut self,
        should_score: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, &[u64]),
    ) {
        let anaphor = self.entities.cluster_ids.len();
        self.candidates.clear();
        self.index.collect_candidates(self.markables, anaphor, &mut self.candidates);
        self.candidates.retain(|&candidate| should_score(candidate));
        if self.architecture == Architecture::Fast {
            self.candidates.retain(|&candidate| {
                !person_names::has_name_conflict(self.markables, &self.entities, anaphor, candidate)
            });
        }
        if self.architecture == Architecture::ClusterRanker {
            // Each cluster is a single candidate, represented by its latest mention.
            self.candidates
                .iter_mut()
                .for_each(|candidate| *candidate = self.entities.get_cluster(*candidate).latest as usize);
            self.candidates.sort_unstable_by_key(|&candidate| std::cmp::Reverse(candidate));
            self.candidates.dedup();
        }
        let (mut intervening, register) =
            (InterveningCandidateStats::default(), self.feature_extractor.estimate_register(anaphor));
        for &candidate in &self.candidates {
            let pair = MentionPair::new(self.markables, anaphor, candidate);
            self.features.clear();
            pair.add_classic_features(&mut self.features);
            if self.architecture != Architecture::Pair {
                pair.add_detailed_features(&mut intervening, register, &mut self.features);
            }
            if self.architecture.uses_cluster_features() {
                pair.add_cluster_features(&self.entities, &mut intervening, &mut self.features);
            }
            visit(candidate, &self.features);
        }
    }

    /// Returns the candidate at index `option`, or `None` for option 0, the null antecedent.
    pub(super) fn get_antecedent(&self, option: usize) -> Option<usize> {
        option.checked_sub(1).map(|candidate| self.candidates[candidate])
    }

    /// Links the current mention according to `option`, and advances to the next mention.
    pub(super) fn commit_option(&mut self, option: usize) {
        self.entities.add_mention(&self.markables.all, self.get_antecedent(option));
    }
}
