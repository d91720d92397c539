//! The floating-point network used for training, with its loss and gradients.

use ndarray::{Array2, ArrayViewMut2, Axis, s};
use strum::EnumCount;

use super::*;
use crate::learn::SeededRng;
use crate::learn::neural::{
    Adam, BiLstm, Embedding, LinearLayer, Parameter, SequenceBatch, Trainable, apply_tanh, backpropagate_tanh,
    compute_softmax_loss, get_row, get_row_mut, sample_dropout_mask,
};

/// The input and gold labels of one training word.
#[derive(Clone)]
pub(super) struct WordExample {
    /// The embedding rows of the word's features.
    pub rows: Vec<u32>,
    pub tag: usize,
    pub entity: Option<usize>,
    /// The index of the head within the sentence.
    pub head: usize,
    pub relation: usize,
}

pub(super) struct TrainableParser {
    pub embedding: Embedding,
    layers: Vec<BiLstm>,
    output: LinearLayer,
    label_distances: Parameter,
    labeller: LinearLayer,
}

impl TrainableParser {
    pub(super) fn new(embedding: Embedding, layer_count: usize, hidden_size: usize, rng: &mut SeededRng) -> Self {
        let inputs = |layer| if layer == 0 { embedding.vectors.value.ncols() } else { 2 * hidden_size };
        Self {
            layers: (0..layer_count).map(|layer| BiLstm::new(inputs(layer), hidden_size, rng)).collect(),
            output: LinearLayer::new(2 * hidden_size, OUTPUT_COUNT, rng),
            label_distances: Parameter::sample_uniform((DISTANCES.len(), LABEL_HIDDEN_SIZE), 0.1, rng),
            labeller: LinearLayer::new(LABEL_HIDDEN_SIZE, LABEL_HIDDEN_SIZE, rng),
            embedding,
        }
    }

    /// Accumulates the gradients of the loss on `sentences`, which must be sorted longest first, and returns the loss.
    pub(super) fn accumulate_gradients(
        &mut self,
        sentences: &[Vec<WordExample>],
        dropout: f32,
        rng: &mut SeededRng,
    ) -> f32 {
        let batch = SequenceBatch::new(&sentences.iter().map(Vec::len).collect::<Vec<_>>());
        let rows =
            |sentence: usize| (0..sentences[sentence].len()).map(|word| batch.get_row_index(sentence, word)).collect();
        let rows: Vec<Vec<usize>> = (0..sentences.len()).map(rows).collect();
        let words = || rows.iter().flatten().copied().zip(sentences.iter().flatten());

        let mut sums = Array2::zeros((batch.row_count(), self.embedding.vectors.value.ncols()));
        words().for_each(|(row, word)| self.embedding.add_rows(&word.rows, 1.0, sums.row_mut(row)));
        let mut masks = vec![sample_dropout_mask(sums.dim(), dropout, rng)];
        let mut states = vec![apply_tanh(&sums) * &masks[0]];
        let mut caches = Vec::new();
        for (layer_index, layer) in self.layers.iter().enumerate() {
            let (outputs, cache) = layer.forward(&states[layer_index], &batch);
            masks.push(sample_dropout_mask(outputs.dim(), dropout, rng));
            states.push(outputs * &masks[layer_index + 1]);
            caches.push(cache);
        }
        let top = self.layers.len();
        let outputs = self.output.forward(&states[top]);

        let mut gradient = Array2::zeros(outputs.dim());
        let mut loss = self.compute_label_loss(sentences, &rows, &outputs, &mut gradient);
        for (sentence, rows) in sentences.iter().zip(&rows) {
            let mut sentence_gradient = Array2::zeros((rows.len(), OUTPUT_COUNT));
            loss += compute_tag_and_arc_loss(sentence, &outputs.select(Axis(0), rows), sentence_gradient.view_mut());
            rows.iter()
                .zip(sentence_gradient.rows())
                .for_each(|(&row, sentence_gradient)| gradient.row_mut(row).scaled_add(1.0, &sentence_gradient));
        }

        let mut gradient = self.output.backward(&states[top], &gradient) * &masks[top];
        for (layer_index, (layer, cache)) in self.layers.iter_mut().zip(caches).enumerate().rev() {
            gradient = layer.backward(&states[layer_index], &batch, cache, &gradient) * &masks[layer_index];
        }
        let gradient = backpropagate_tanh(&sums, gradient);
        words().for_each(|(row, word)| self.embedding.backward(&word.rows, gradient.row(row)));
        loss
    }

    /// Returns the loss of the relation labels given the gold heads, and adds its gradient to `gradient`.
    fn compute_label_loss(
        &mut self,
        sentences: &[Vec<WordExample>],
        rows: &[Vec<usize>],
        outputs: &Array2<f32>,
        gradient: &mut Array2<f32>,
    ) -> f32 {
        let mut arcs = Vec::new();
        for (sentence, rows) in sentences.iter().zip(rows) {
            let arc = |(index, word): (usize, &WordExample)| {
                (rows[index], rows[word.head], get_distance_class(index, word.head), word.relation)
            };
            arcs.extend(sentence.iter().enumerate().map(arc));
        }
        let inputs = arcs.iter().map(|&(dependent, head, distance, _)| {
            compute_label_input(
                get_row(outputs, dependent),
                get_row(outputs, head),
                get_row(&self.label_distances.value, distance),
            )
        });
        let inputs = Array2::from(inputs.collect::<Vec<_>>());
        let hidden = apply_tanh(&inputs);
        let mut scores = self.labeller.forward(&hidden);
        scores.slice_mut(s![.., Relation::COUNT..]).fill(0.0);
        let mut loss = 0.0;
        for (scores, &(.., relation)) in scores.rows_mut().into_iter().zip(&arcs) {
            loss += compute_softmax_loss(
                &mut scores.into_slice().expect("rows are contiguous")[..Relation::COUNT],
                relation,
            );
        }
        let input_gradients = backpropagate_tanh(&inputs, self.labeller.backward(&hidden, &scores));
        for (input_gradient, &(dependent, head, distance, _)) in input_gradients.rows().into_iter().zip(&arcs) {
            gradient.slice_mut(s![dependent, LABEL_AS_DEPENDENT]).scaled_add(1.0, &input_gradient);
            gradient.slice_mut(s![head, LABEL_AS_HEAD]).scaled_add(1.0, &input_gradient);
            self.label_distances.gradient.row_mut(distance).scaled_add(1.0, &input_gradient);
        }
        loss
    }

    fn split_parameters(&mut self) -> (&mut Embedding, impl Iterator<Item = &mut Parameter>) {
        let layers = self.layers.iter_mut().flat_map(BiLstm::parameters_mut);
        let top = self.output.parameters_mut().into_iter().chain(self.labeller.parameters_mut());
        (&mut self.embedding, layers.chain(top).chain([&mut self.label_distances]))
    }

    pub(super) fn quantise_weights(&self, tags: &[(Pos, Tag)]) -> ParserNetwork {
        ParserNetwork {
            embedding: self.embedding.quantise_weights(),
            layers: self.layers.iter().map(BiLstm::quantise_weights).collect(),
            output: self.output.quantise_weights(),
            label_distances: self.label_distances.value.iter().copied().collect(),
            labeller: self.labeller.quantise_weights(),
            tags: tags.to_vec(),
        }
    }
}

impl Trainable for TrainableParser {
    fn step(&mut self, adam: Adam) {
        let (embedding, dense) = self.split_parameters();
        embedding.step(adam);
        dense.for_each(|parameter| parameter.step(adam));
    }
}

/// Returns the loss of the tags, entity types and heads of `sentence`, and writes the gradient of `outputs` to
/// `gradient`.
fn compute_tag_and_arc_loss(sentence: &[WordExample], outputs: &Array2<f32>, mut gradient: ArrayViewMut2<f32>) -> f32 {
    let (dependents, heads) = (outputs.slice(s![.., AS_DEPENDENT]), outputs.slice(s![.., AS_HEAD]));
    let mut arcs = dependents.dot(&heads.t()).as_standard_layout().into_owned() * ARC_SCALE;
    let mut loss = 0.0;
    for (index, word) in sentence.iter().enumerate() {
        let outputs = get_row(outputs, index);
        let gradient = gradient.row_mut(index).into_slice().expect("rows are contiguous");
        for (part, target) in [(TAGS, Some(word.tag)), (ENTITIES, word.entity)] {
            let Some(target) = target else { continue };
            gradient[part.clone()].copy_from_slice(&outputs[part.clone()]);
            loss += compute_softmax_loss(&mut gradient[part], target);
        }
        let scores = get_row_mut(&mut arcs, index);
        (0..scores.len()).for_each(|head| scores[head] += outputs[DISTANCES][get_distance_class(index, head)]);
        loss += compute_softmax_loss(scores, word.head);
        (0..scores.len()).for_each(|head| gradient[DISTANCES][get_distance_class(index, head)] += scores[head]);
    }
    arcs *= ARC_SCALE;
    gradient.slice_mut(s![.., AS_DEPENDENT]).assign(&arcs.dot(&heads));
    gradient.slice_mut(s![.., AS_HEAD]).assign(&arcs.t().dot(&dependents));
    loss
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::learn::neural::check_gradients;

    #[test]
    fn gradients_match_finite_differences() {
        let mut rng = SeededRng::seed_from_u64(2);
        let mut model = TrainableParser::new(Embedding::new(0..6, 8, &mut rng), 2, 4, &mut rng);
        model.embedding.vectors.value *= 20.0;
        let word = |index: usize, head| WordExample {
            rows: vec![index as u32, 5],
            tag: index,
            entity: (index != 1).then_some(index),
            head,
            relation: 3 * index,
        };
        let sentences = [vec![word(0, 1), word(1, 1), word(2, 3), word(3, 1)], vec![word(4, 0), word(2, 0)]];
        check_gradients(
            &mut model,
            |model| {
                let (embedding, dense) = model.split_parameters();
                dense.chain([&mut embedding.vectors]).collect()
            },
            |model| model.accumulate_gradients(&sentences, 0.2, &mut SeededRng::seed_from_u64(5)),
        );
    }
}
