//! Linear support vector machines for many classes at once.
//!
//! This is the dual coordinate descent of Hsieh et al. (2008) with the squared hinge loss, as in [`super::linear`]. The
//! machines of a block visit the rows in the same order, so one read of a row serves them all, in vector instructions.

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::SeededRng;
use super::linear::prefetch;
use super::sparse::{SparseEntry, SparseMatrix, compute_squared_norm};

/// The number of classes that are trained together.
pub(crate) const BLOCK_SIZE: usize = 32;

/// Training ends when no projected gradient is larger. LIBLINEAR's default allows their range to be 0.1.
const TOLERANCE: f32 = 0.05;
const MAX_EPOCHS: usize = 1000;
const PREFETCH_DISTANCE: usize = 6;

/// One value for each class of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct ClassLanes([f32; BLOCK_SIZE]);

/// The hyperplanes of one block of classes.
pub(crate) struct SvmBlock {
    weights: Vec<ClassLanes>,
    biases: ClassLanes,
}

impl SvmBlock {
    /// Trains each class against the rest. Bit `c` of `class_masks[r]` is set if row `r` belongs to class `c`.
    pub(crate) fn fit(rows: &SparseMatrix, class_masks: &[u32], cost: f64, seed: u64) -> Self {
        let mut block =
            Self { weights: vec![ClassLanes::default(); rows.column_count()], biases: ClassLanes::default() };
        let diagonal = (0.5 / cost) as f32;
        let to_example = |(index, &class_mask)| {
            let row = rows.row(index);
            SvmExample {
                row,
                class_mask,
                step_size: (compute_squared_norm(row) as f32 + 1.0 + diagonal).recip(),
                index,
            }
        };
        let mut examples: Vec<SvmExample> = class_masks.iter().enumerate().map(to_example).collect();
        let mut multipliers = vec![ClassLanes::default(); examples.len()];
        let mut rng = SeededRng::seed_from_u64(seed);
        for _ in 0..MAX_EPOCHS {
            examples.shuffle(&mut rng);
            if run_epoch(&mut block, &examples, &mut multipliers, diagonal) < TOLERANCE {
                break;
            }
        }
        block
    }

    /// Returns the score of `row` for each class, which is positive for a member.
    #[inline(always)]
    pub(crate) fn compute_scores(&self, row: &[SparseEntry]) -> [f32; BLOCK_SIZE] {
        let mut scores = self.biases.0;
        for &(column, value) in row {
            add_scaled(&mut scores, value, &self.weights[column as usize].0);
        }
        scores
    }
}

struct SvmExample<'a> {
    row: &'a [SparseEntry],
    class_mask: u32,
    step_size: f32,
    index: usize,
}

#[inline(always)]
fn add_scaled(target: &mut [f32; BLOCK_SIZE], factor: f32, source: &[f32; BLOCK_SIZE]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// Updates the multipliers of each of `examples` once, and returns the largest projected gradient. Lanes are never
/// summed together, so every instruction set gives the same bits.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn run_epoch(block: &mut SvmBlock, examples: &[SvmExample], multipliers: &mut [ClassLanes], diagonal: f32) -> f32 {
    let mut max_gradients = [0.0f32; BLOCK_SIZE];
    for (position, example) in examples.iter().enumerate() {
        if let Some(next) = examples.get(position + PREFETCH_DISTANCE) {
            prefetch(next.row);
            prefetch(&multipliers[next.index].0);
        }
        let (scores, multipliers) = (block.compute_scores(example.row), &mut multipliers[example.index].0);
        let mut updates = [0.0f32; BLOCK_SIZE];
        for lane in 0..BLOCK_SIZE {
            let sign = if example.class_mask & (1 << lane) == 0 { -1.0 } else { 1.0 };
            let previous = multipliers[lane];
            let gradient = sign * scores[lane] - 1.0 + diagonal * previous;
            multipliers[lane] = (previous - gradient * example.step_size).max(0.0);
            updates[lane] = sign * (multipliers[lane] - previous);
            max_gradients[lane] = max_gradients[lane].max(if updates[lane] == 0.0 { 0.0 } else { gradient.abs() });
        }
        for &(column, value) in example.row {
            add_scaled(&mut block.weights[column as usize].0, value, &updates);
        }
        add_scaled(&mut block.biases.0, 1.0, &updates);
    }
    max_gradients.into_iter().fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::learn::linear::{LinearTrainer, LossFunction};
    use crate::learn::sparse::normalise;

    #[test]
    fn fit_matches_exact_binary_machines() {
        let mut rng = SeededRng::seed_from_u64(0);
        let (mut rows, mut class_masks) = (SparseMatrix::new(60), Vec::new());
        for index in 0..200 {
            let class = index % BLOCK_SIZE as u32;
            let columns = [class, rng.random_range(32..46), rng.random_range(46..60)];
            normalise(rows.push(columns.map(|column| (column, rng.random_range(0.1..1.0)))));
            class_masks.push(1 << class | u32::from(index % 7 == 0));
        }
        for cost in [0.1, 1.0, 10.0] {
            let block = SvmBlock::fit(&rows, &class_masks, cost, 0);
            for class in [0, 1, BLOCK_SIZE - 1] {
                let members: Vec<bool> = class_masks.iter().map(|mask| mask >> class & 1 == 1).collect();
                let exact =
                    LinearTrainer { tolerance: 1e-6, ..LinearTrainer::new(LossFunction::SquaredHinge, cost, 0) }
                        .fit(&rows, &members);
                for row in rows.rows() {
                    let (actual, expected) = (f64::from(block.compute_scores(row)[class]), exact.compute_score(row));
                    assert!((actual - expected).abs() < 0.08, "cost {cost}, class {class}: {actual} is not {expected}");
                }
            }
        }
    }
}
