//! Degradation of gold chains to a target accuracy by adding plausible errors.

use std::iter::zip;

use rand::RngExt;

use super::mentions::{self, MentionCategory, MentionNode};
use crate::document::{Chains, Document};
use crate::learn::create_keyed_rng;
use crate::parallel;

/// The fraction of errors that drop a link. The others select an incorrect antecedent, and there are as many spurious
/// links as dropped links, so that the link count stays close to that of gold.
const MISSED_LINK_FRACTION: f64 = 1.0 / 3.0;

/// The maximum distance, in phrases, from an anaphor to an incorrect antecedent.
const MAX_PHRASE_DISTANCE: usize = 60;

/// The number of top-ranked distractors from which an incorrect antecedent is selected.
const MAX_DISTRACTORS: usize = 3;

/// The maximum number of bisection steps in the search for the error rate.
const MAX_BISECTION_STEPS: usize = 14;

/// Documents and their gold chains, preprocessed for repeated degradation.
pub(in crate::experiment) struct Degrader<'a>(Vec<DegradableDocument<'a>>);

struct DegradableDocument<'a> {
    document: &'a Document,
    nodes: Vec<MentionNode>,
    /// For each node, the indices of the earlier nodes that are plausible but incorrect antecedents.
    distractors: Vec<[Option<u32>; MAX_DISTRACTORS]>,
    /// The probability of a spurious link for an eligible node, at an error rate of 1.
    spurious_probability: f64,
}

/// One node's random values. They are shared by all error rates, so the errors at a lower accuracy are a superset of
/// those at a higher accuracy.
#[derive(Clone, Copy)]
struct NoiseSample {
    /// The node has an error at rates above this threshold.
    threshold: f64,
    drops_link: bool,
    first_distractor: usize,
}

impl<'a> Degrader<'a> {
    /// Preprocesses `documents`, which must be parsed, and their `gold` chains.
    pub(in crate::experiment) fn new(documents: &'a [Document], gold: &[Chains]) -> Self {
        Self(parallel::map(zip(documents, gold), |(document, gold)| DegradableDocument::new(document, gold)))
    }

    /// Returns chains in which the fraction `accuracy` of third-person pronouns is resolved correctly. All other links
    /// have the same error rate.
    pub(in crate::experiment) fn degrade_chains(&self, accuracy: f64, seed: u64) -> Vec<Chains> {
        let noise = parallel::map(&self.0, |prepared| prepared.sample_noise(seed));
        let rate = self.find_error_rate(accuracy, &noise);
        parallel::map(zip(&self.0, &noise), |(prepared, noise)| {
            let mut links = Vec::new();
            prepared.simulate_links(noise, rate, |anaphor, previous| links.push((anaphor, previous)));
            mentions::build_chains(&prepared.nodes, links)
        })
    }

    /// Finds the error rate for `accuracy` by bisection. There is no closed form, because an incorrect link also makes
    /// the next pronoun of the target chain incorrect.
    fn find_error_rate(&self, accuracy: f64, noise: &[Vec<NoiseSample>]) -> f64 {
        let nodes = self.0.iter().flat_map(|prepared| &prepared.nodes);
        let pronoun_count = nodes.filter(|node| node.antecedent.is_some() && node.is_third_person_pronoun()).count();
        if pronoun_count == 0 || accuracy == 0.0 || accuracy == 1.0 {
            return 1.0 - accuracy;
        }
        let excess = |rate| {
            let successes =
                parallel::map(zip(&self.0, noise), |(prepared, noise)| prepared.count_successes(noise, rate));
            successes.iter().sum::<usize>() as f64 - accuracy * pronoun_count as f64
        };
        let (mut low, mut high, mut best) = (0.0, 1.0, (f64::INFINITY, 0.0));
        for _ in 0..MAX_BISECTION_STEPS {
            let rate = f64::midpoint(low, high);
            let excess = excess(rate);
            if excess.abs() < best.0 {
                best = (excess.abs(), rate);
            }
            if excess.abs() <= 0.5 {
                break;
            }
            *(if excess > 0.0 { &mut low } else { &mut high }) = rate;
        }
        best.1
    }
}

impl<'a> DegradableDocument<'a> {
    fn new(document: &'a Document, gold: &Chains) -> Self {
        let nodes = mentions::build_nodes(document, gold);
        let distractors: Vec<_> = (0..nodes.len()).map(|index| find_distractors(&nodes, index)).collect();
        let link_count = nodes.iter().filter(|node| node.antecedent.is_some()).count();
        let spurious_candidates = nodes
            .iter()
            .zip(&distractors)
            .filter(|(node, distractors)| node.antecedent.is_none() && distractors[0].is_some());
        let spurious_probability =
            (MISSED_LINK_FRACTION * link_count as f64 / spurious_candidates.count().max(1) as f64).min(1.0);
        Self { document, nodes, distractors, spurious_probability }
    }

    fn sample_noise(&self, seed: u64) -> Vec<NoiseSample> {
        let mut rng = create_keyed_rng(&self.document.text, seed);
        let noise = |node: &MentionNode| {
            let (uniform, is_anaphor) = (rng.random::<f64>(), node.antecedent.is_some());
            NoiseSample {
                threshold: if is_anaphor { uniform } else { uniform / self.spurious_probability },
                drops_link: rng.random_bool(MISSED_LINK_FRACTION) && is_anaphor,
                first_distractor: rng.random_range(0..MAX_DISTRACTORS),
            }
        };
        self.nodes.iter().map(noise).collect()
    }

    /// Resolves the nodes in order, and calls `on_link` with each linked node and its predecessor in the chain.
    fn simulate_links(&self, noise: &[NoiseSample], rate: f64, mut on_link: impl FnMut(usize, usize)) {
        // The id of a chain is the index of its first node.
        let mut chain_ids: Vec<usize> = (0..self.nodes.len()).collect();
        let mut last_nodes = chain_ids.clone();
        for (index, (node, noise)) in self.nodes.iter().zip(noise).enumerate() {
            let is_error = noise.threshold < rate;
            let antecedent = match (is_error, noise.drops_link) {
                (false, _) => node.antecedent,
                (true, true) => None,
                (true, false) => {
                    let distractors = self.distractors[index]
                        .iter()
                        .cycle()
                        .skip(noise.first_distractor)
                        .take(MAX_DISTRACTORS)
                        .flatten();
                    distractors
                        .map(|&distractor| distractor as usize)
                        .find(|&distractor| node.is_distinct_from(&self.nodes[last_nodes[chain_ids[distractor]]]))
                }
            };
            if let Some(antecedent) = antecedent {
                chain_ids[index] = chain_ids[antecedent];
                on_link(index, std::mem::replace(&mut last_nodes[chain_ids[index]], index));
            }
        }
    }

    fn count_successes(&self, noise: &[NoiseSample], rate: f64) -> usize {
        let mut successes = 0;
        self.simulate_links(noise, rate, |anaphor, previous| {
            let (anaphor, previous) = (&self.nodes[anaphor], &self.nodes[previous]);
            successes += usize::from(anaphor.is_third_person_pronoun() && anaphor.entity == previous.entity);
        });
        successes
    }
}

/// Returns the nearest agreeing phrases of other entities before `index`. For a noun, same-head phrases rank first.
fn find_distractors(nodes: &[MentionNode], index: usize) -> [Option<u32>; MAX_DISTRACTORS] {
    let node = &nodes[index];
    if node.antecedent.is_none() && !node.is_possible_anaphor() {
        return [None; MAX_DISTRACTORS];
    }
    let earlier = (index.saturating_sub(MAX_PHRASE_DISTANCE)..index).rev();
    let agreeing =
        earlier.filter(|&candidate| node.is_distinct_from(&nodes[candidate]) && node.agrees_with(&nodes[candidate]));
    let has_same_head =
        |candidate: &usize| node.get_category() != MentionCategory::Pronoun && node.head == nodes[*candidate].head;
    let mut best = agreeing.clone().filter(has_same_head).chain(agreeing.filter(|candidate| !has_same_head(candidate)));
    [(); MAX_DISTRACTORS].map(|()| best.next().map(|distractor| distractor as u32))
}
