//! Checks of hand-written gradients against central differences.

use ndarray::Array2;
use rand::SeedableRng;

use super::{LinearLayer, Parameter, apply_tanh, backpropagate_tanh};
use crate::learn::SeededRng;

type ParameterAccessor<M> = fn(&mut M) -> Vec<&mut Parameter>;

/// A single random direction often misses an error in part of a gradient.
const RANDOM_DIRECTION_COUNT: usize = 3;

/// Asserts that the gradient which `loss` accumulates is correct for each of `parameters`.
pub(crate) fn check_gradients<M>(model: &mut M, parameters: ParameterAccessor<M>, loss: impl Fn(&mut M) -> f32) {
    assert_eq!(find_gradient_error(model, parameters, loss), None);
}

/// Returns the first mismatch with central differences, checking along the gradient, along random directions, and along
/// the weights whose gradient is zero.
fn find_gradient_error<M>(
    model: &mut M,
    parameters: ParameterAccessor<M>,
    loss: impl Fn(&mut M) -> f32,
) -> Option<String> {
    let mut rng = SeededRng::seed_from_u64(1);
    let rounding = 1e-6 * loss(model).abs().max(4.0);
    let gradients: Vec<Array2<f32>> = parameters(model).iter().map(|parameter| parameter.gradient.clone()).collect();
    let norm = |matrix: &Array2<f32>| (matrix * matrix).sum().sqrt();
    for (index, gradient) in gradients.iter().enumerate() {
        if norm(gradient) <= 1e-3 {
            return Some(format!("parameter {index} has a zero gradient"));
        }
        let mut sample_direction = || Parameter::sample_uniform(gradient.dim(), 1.0, &mut rng).value;
        let mut directions: Vec<_> = (0..RANDOM_DIRECTION_COUNT).map(|_| sample_direction()).collect();
        directions.extend([gradient.clone(), sample_direction() * gradient.mapv(|cell| f32::from(cell == 0.0))]);
        for direction in directions.iter().filter(|direction| norm(direction) > 0.0) {
            let mut comparisons = Vec::new();
            // A large step may cross a non-differentiable point, and a small step may be dominated by rounding error.
            let agrees = [0.02, 0.008, 0.003].into_iter().any(|size| {
                let step = direction * (size / norm(direction));
                let mut loss_after = |steps: f32| {
                    parameters(model)[index].value.scaled_add(steps, &step);
                    loss(model)
                };
                let (measured, expected) = ((loss_after(1.0) - loss_after(-2.0)) / 2.0, (gradient * &step).sum());
                parameters(model)[index].value += &step;
                comparisons.push((measured, expected));
                // A random direction can be nearly orthogonal to the gradient, so the tolerance scales with the typical
                // directional derivative.
                let typical = size * norm(gradient) / (gradient.len().max(64) as f32).sqrt();
                (measured - expected).abs() < 0.02 * expected.abs() + 0.15 * typical + rounding
            });
            if !agrees {
                return Some(format!("parameter {index}, measured and expected: {comparisons:?}"));
            }
        }
    }
    None
}

/// Returns whether the check fails for a layer whose weight gradient is modified by `corrupt`.
fn is_corruption_detected(seed: u64, corrupt: fn(&mut Array2<f32>)) -> bool {
    let rng = &mut SeededRng::seed_from_u64(seed);
    let (mut layer, inputs) = (LinearLayer::new(16, 16, rng), Parameter::sample_uniform((8, 16), 1.0, rng).value);
    let output_gradient = Parameter::sample_uniform((8, 16), 1.0, rng).value;
    let loss = |layer: &mut LinearLayer| {
        let sums = layer.forward(&inputs);
        layer.accumulate_gradients(&inputs, &backpropagate_tanh(&sums, output_gradient.clone()));
        corrupt(&mut layer.weights.gradient);
        (apply_tanh(&sums) * &output_gradient).sum()
    };
    find_gradient_error(&mut layer, |layer| layer.parameters_mut().into(), loss).is_some()
}

#[test]
fn gradient_check_accepts_correct_and_rejects_corrupted_gradients() {
    for seed in 0..10 {
        assert!(!is_corruption_detected(seed, |_| ()));
        assert!(is_corruption_detected(seed, |gradient| *gradient *= 1.06), "too large");
        assert!(is_corruption_detected(seed, |gradient| *gradient *= 0.94), "too small");
        assert!(is_corruption_detected(seed, |gradient| gradient.swap_axes(0, 1)), "transposed");
        assert!(is_corruption_detected(seed, |gradient| gradient.row_mut(3).fill(0.0)), "one row in 16 zeroed");
        assert!(
            is_corruption_detected(seed, |gradient| gradient.column_mut(3).mapv_inplace(|cell| -cell)),
            "one column negated"
        );
    }
}
