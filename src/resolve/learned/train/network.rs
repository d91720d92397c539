//! The floating-point network, with its loss and gradient on one document.

use ndarray::{Array2, ArrayView1, s};
use rand::RngExt;

use super::super::activations::EncoderActivations;
use super::super::architecture::{Architecture, LinkingStrategy};
use super::super::decoder::{
    AntecedentDecoder, apply_leaky_relu, leaky_relu_derivative, list_twin_indices, score_twin_candidates,
};
use super::super::state::ResolutionState;
use super::super::{ResolverWeights, split_role_vectors};
use super::objective::Objective;
use super::reward::compute_rewards;
use super::{TrainingConfig, TrainingDocument};
use crate::learn::SeededRng;
use crate::learn::neural::{
    Adam, Embedding, LinearLayer, Parameter, apply_tanh, backpropagate_tanh, compute_logistic_loss, get_row,
    sample_dropout_mask, softmax,
};
use crate::learn::tournament::generate_training_matches;
use crate::resolve::TrainingTexts;

/// Gradients of at most this magnitude are not backpropagated.
const MIN_GRADIENT: f32 = 1e-3;

pub(crate) struct TrainableNetwork {
    architecture: Architecture,
    dropout: f32,
    mention_vectors: Embedding,
    mention_layer: LinearLayer,
    pair_vectors: Embedding,
    output: Parameter,
}

/// The scored options of one mention, with the values that the backward pass needs.
struct ScoredOptions {
    candidates: Vec<usize>,
    /// The embedding rows of all candidates' features, concatenated, and the end offset of each candidate's rows.
    rows: Vec<u32>,
    ends: Vec<usize>,
    hidden: Vec<f32>,
    scores: Vec<f32>,
    labels: Vec<Option<bool>>,
    antecedent: Option<usize>,
}

impl TrainableNetwork {
    pub(crate) fn new(
        config: &TrainingConfig,
        [mention_features, pair_features]: [Vec<u64>; 2],
        rng: &mut SeededRng,
    ) -> Self {
        // The outputs are the three role vectors, followed by the log-odds that the mention is in any chain.
        let outputs = (3 * config.hidden_size + 1).next_multiple_of(64);
        Self {
            architecture: config.architecture,
            dropout: config.dropout,
            mention_vectors: Embedding::new(mention_features.into_iter(), config.embedding_dim, rng),
            mention_layer: LinearLayer::new(config.embedding_dim, outputs, rng),
            pair_vectors: Embedding::new(pair_features.into_iter(), config.hidden_size, rng),
            output: Parameter::sample_uniform((1, config.hidden_size), 0.4, rng),
        }
    }

    fn hidden_size(&self) -> usize {
        self.output.value.len()
    }

    /// Resolves the document of `example`, accumulates the gradient of its loss, and returns that loss. Replaces
    /// `activations` by their gradient.
    pub(in super::super) fn accumulate_gradients(
        &mut self,
        example: &TrainingDocument,
        activations: &mut EncoderActivations,
        objective: Objective,
        rng: &mut SeededRng,
    ) -> f32 {
        let mention_count = example.markables.all.len();
        let mut state = ResolutionState::new(&example.markables, self.architecture);
        let mut sums = Array2::zeros((mention_count, self.mention_layer.weights.value.nrows()));
        let mut rows = vec![Vec::new(); mention_count];
        for (mention, (rows, mut sum)) in rows.iter_mut().zip(sums.rows_mut()).enumerate() {
            self.mention_vectors.sample_rows(state.extract_mention_features(mention), self.dropout, rng, rows);
            activations.add_to_mention(mention, sum.as_slice_mut().expect("rows are contiguous"));
            self.mention_vectors.add_rows(rows, 1.0 / (1.0 - self.dropout), sum);
        }
        let mask = sample_dropout_mask(sums.dim(), self.dropout, rng);
        let inputs = apply_tanh(&sums) * &mask;
        let outputs = self.mention_layer.forward(&inputs);
        let mut decisions: Vec<ScoredOptions> = (0..mention_count)
            .map(|_| self.score_options(&mut state, example, (&outputs, activations), objective, rng))
            .collect();
        activations.links.fill(0.0);

        let mut gradient = Array2::zeros(outputs.dim());
        let mut loss = 0.0;
        let gold = example.labels.get_complete_chains();
        let links: Vec<Option<usize>> = decisions.iter().map(|decision| decision.antecedent).collect();
        let gold_links = gold.map(find_closest_antecedents).unwrap_or_default();
        for (mention, decision) in decisions.iter_mut().enumerate().filter(|(_, decision)| decision.labels.len() > 1) {
            let follows_gold = |index: usize| objective == Objective::LearningToSearch && index > mention;
            let link = |index: usize| if follows_gold(index) { gold_links[index] } else { links[index] };
            let (objective, rewards) = match gold {
                Some(gold) if objective.needs_rewards() => {
                    (objective, compute_rewards(link, gold, mention, &decision.candidates))
                }
                None if objective.needs_rewards() => (Objective::MarginalLikelihood, Vec::new()),
                _ => (objective, Vec::new()),
            };
            let mut hidden_gradient = vec![0.0; decision.hidden.len()];
            loss += match objective {
                Objective::Matches => self.compute_tournament_loss(decision, &mut hidden_gradient),
                _ => self.compute_score_loss(decision, objective, &rewards, &mut hidden_gradient),
            };
            self.backpropagate_options(mention, decision, &hidden_gradient, &mut gradient, activations);
        }
        for (mention, chain) in
            gold.unwrap_or_default().iter().enumerate().filter(|_| self.architecture == Architecture::Fast)
        {
            let cell = [mention, 3 * self.hidden_size()];
            gradient[cell] = outputs[cell];
            loss += compute_logistic_loss(&mut gradient[cell], chain.is_some());
        }
        activations.mentions = backpropagate_tanh(&sums, self.mention_layer.backward(&inputs, &gradient) * &mask);
        let sum_gradients = &activations.mentions / (1.0 - self.dropout);
        rows.iter()
            .zip(sum_gradients.rows())
            .for_each(|(rows, sum_gradient)| self.mention_vectors.backward(rows, sum_gradient));
        loss
    }

    /// Scores the current mention's options and commits the predicted option, so that training visits the same states
    /// as inference.
    fn score_options(
        &self,
        state: &mut ResolutionState,
        example: &TrainingDocument,
        (outputs, activations): (&Array2<f32>, &EncoderActivations),
        objective: Objective,
        rng: &mut SeededRng,
    ) -> ScoredOptions {
        let hidden_size = self.hidden_size();
        let vectors = |mention: usize| split_role_vectors(get_row(outputs, mention), hidden_size);
        let [as_anaphor, _, as_new] = vectors(state.entities.cluster_ids.len());
        let (mut rows, mut ends, mut hidden, mut scores) = (Vec::new(), Vec::new(), as_new.to_vec(), Vec::new());
        let mention_log_odds = |mention: usize| outputs[[mention, 3 * hidden_size]];
        let anaphor = state.entities.cluster_ids.len();
        let should_score =
            |candidate| self.architecture.should_score_link(mention_log_odds(anaphor), mention_log_odds(candidate));
        state.visit_candidates(should_score, |candidate, features| {
            let (first_row, start) = (rows.len(), hidden.len());
            self.pair_vectors.sample_rows(features, self.compute_link_dropout(), rng, &mut rows);
            ends.push(rows.len());
            hidden.extend(
                as_anaphor
                    .iter()
                    .zip(vectors(candidate)[1])
                    .map(|(anaphor_value, antecedent_value)| anaphor_value + antecedent_value),
            );
            self.pair_vectors.add_rows(
                &rows[first_row..],
                1.0 / (1.0 - self.compute_link_dropout()),
                (&mut hidden[start..]).into(),
            );
            activations.add_to_link(anaphor, candidate, &mut hidden[start..]);
        });
        let weights = self.output.value.as_slice().expect("one row");
        let decoder = AntecedentDecoder {
            architecture: self.architecture,
            linking: LinkingStrategy::BestFirst,
            weights,
            null_antecedent_bias: [0.0; 2],
        };
        let (mut option, _) = decoder.select_antecedent(state, &hidden, &mut scores);
        if objective == Objective::Reinforce {
            let mut probabilities = scores.clone();
            softmax(&mut probabilities);
            let mut remaining_mass: f32 = rng.random();
            option = probabilities
                .iter()
                .position(|probability| (remaining_mass -= probability, remaining_mass < 0.0).1)
                .unwrap_or(option);
        }
        let (labels, antecedent) = (example.labels.label_options(state), state.get_antecedent(option));
        state.commit_option(option);
        ScoredOptions { candidates: state.candidates.clone(), rows, ends, hidden, scores, labels, antecedent }
    }

    /// Returns the dropout rate for link features, which is lower because they are fewer and more informative.
    fn compute_link_dropout(&self) -> f32 {
        self.dropout / 2.0
    }

    fn compute_score_loss(
        &mut self,
        decision: &mut ScoredOptions,
        objective: Objective,
        rewards: &[f32],
        hidden_gradient: &mut [f32],
    ) -> f32 {
        let loss = objective.compute_loss(&mut decision.scores, &decision.labels, rewards);
        let hidden_size = self.hidden_size();
        for (option, &score_gradient) in
            decision.scores.iter().enumerate().filter(|(_, gradient)| gradient.abs() > MIN_GRADIENT)
        {
            for (unit, index) in (option * hidden_size..(option + 1) * hidden_size).enumerate() {
                hidden_gradient[index] = self.backpropagate_unit(unit, decision.hidden[index], score_gradient);
            }
        }
        loss
    }

    fn compute_tournament_loss(&mut self, decision: &ScoredOptions, hidden_gradient: &mut [f32]) -> f32 {
        // The null antecedent is option 0, and is last in the step-ladder order.
        let options = decision.labels.len();
        let option = |index: usize| (index + 1) % options;
        let indices =
            |is_correct: bool| (0..options).filter(move |&index| decision.labels[option(index)] == Some(is_correct));
        let mut loss = 0.0;
        for (nearer, farther, wins) in
            indices(true).take(1).flat_map(|winner| generate_training_matches(winner, indices(false)))
        {
            let (incumbent, challenger) = (option(nearer), option(farther));
            let mut score = score_twin_candidates(
                &decision.hidden,
                incumbent,
                challenger,
                self.output.value.as_slice().expect("one row"),
            );
            loss += compute_logistic_loss(&mut score, wins);
            for (unit, indices) in list_twin_indices(incumbent, challenger, self.hidden_size())
                .enumerate()
                .filter(|_| score.abs() > MIN_GRADIENT)
            {
                let gradient =
                    self.backpropagate_unit(unit, decision.hidden[indices[0]] + decision.hidden[indices[1]], score);
                indices.iter().for_each(|&index| hidden_gradient[index] += gradient);
            }
        }
        loss
    }

    /// Accumulates the gradient of the output weight of `unit`, and returns the gradient of its `input`.
    fn backpropagate_unit(&mut self, unit: usize, input: f32, score_gradient: f32) -> f32 {
        self.output.gradient[[0, unit]] += score_gradient * apply_leaky_relu(input);
        score_gradient * self.output.value[[0, unit]] * leaky_relu_derivative(input)
    }

    /// Propagates each option's row of `hidden_gradient` to the vectors that were summed into its pre-activations.
    fn backpropagate_options(
        &mut self,
        mention: usize,
        decision: &ScoredOptions,
        hidden_gradient: &[f32],
        gradient: &mut Array2<f32>,
        activations: &mut EncoderActivations,
    ) {
        let hidden_size = self.hidden_size();
        let options = hidden_gradient.chunks_exact(hidden_size).map(ArrayView1::from).enumerate();
        for (option, hidden_gradient) in
            options.filter(|(_, hidden_gradient)| hidden_gradient.iter().any(|&gradient| gradient != 0.0))
        {
            let mut add = |mention: usize, role: usize| {
                gradient
                    .slice_mut(s![mention, role * hidden_size..(role + 1) * hidden_size])
                    .scaled_add(1.0, &hidden_gradient)
            };
            let Some(candidate_index) = option.checked_sub(1) else {
                add(mention, 2);
                continue;
            };
            add(mention, 0);
            add(decision.candidates[candidate_index], 1);
            activations.set_link(mention, decision.candidates[candidate_index], hidden_gradient);
            let rows = candidate_index.checked_sub(1).map_or(0, |before| decision.ends[before])
                ..decision.ends[candidate_index];
            self.pair_vectors
                .backward(&decision.rows[rows], (&hidden_gradient / (1.0 - self.compute_link_dropout())).view());
        }
    }

    pub(crate) fn step(&mut self, adam: Adam) {
        self.mention_vectors.step(adam);
        self.pair_vectors.step(adam);
        self.mention_layer
            .parameters_mut()
            .into_iter()
            .chain([&mut self.output])
            .for_each(|parameter| parameter.step(adam));
    }

    pub(crate) fn parameters_mut(&mut self) -> Vec<&mut Parameter> {
        let [weights, bias] = self.mention_layer.parameters_mut();
        vec![&mut self.mention_vectors.vectors, &mut self.pair_vectors.vectors, &mut self.output, weights, bias]
    }

    pub(crate) fn quantise_weights(&self, training_texts: TrainingTexts) -> ResolverWeights {
        ResolverWeights {
            architecture: self.architecture,
            mention_vectors: self.mention_vectors.quantise_weights(),
            mention_layer: self.mention_layer.quantise_weights(),
            pair_vectors: self.pair_vectors.quantise_weights(),
            output: self.output.value.iter().copied().collect(),
            null_antecedent_bias: [0.0; 2],
            calibration: [1.0, 0.0],
            training_texts,
        }
    }
}

/// Returns, for each mention, the previous mention of its chain in `gold`.
pub(super) fn find_closest_antecedents(gold: &[Option<u32>]) -> Vec<Option<usize>> {
    let mut latest = rustc_hash::FxHashMap::default();
    gold.iter().enumerate().map(|(mention, chain)| latest.insert((*chain)?, mention)).collect()
}
