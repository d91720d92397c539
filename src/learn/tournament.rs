//! The twin-candidate model (Iida et al. 2003; Yang et al. 2003): a classifier compares two
//! candidates at a time, and a step ladder of such matches leaves one winner.

/// Returns the winner among `candidates`, which are ordered nearest first. `prefers_farther(incumbent, challenger)`
/// decides one match.
pub(crate) fn run_step_ladder<T: Copy>(
    candidates: impl IntoIterator<Item = T>,
    mut prefers_farther: impl FnMut(T, T) -> bool,
) -> Option<T> {
    candidates
        .into_iter()
        .reduce(|incumbent, challenger| if prefers_farther(incumbent, challenger) { challenger } else { incumbent })
}

/// Returns the training matches of the candidate at index `winner` against each index in `losers`. A match consists of
/// the nearer index, the farther index, and whether the farther candidate wins.
pub(crate) fn generate_training_matches(
    winner: usize,
    losers: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = (usize, usize, bool)> {
    losers.into_iter().map(move |loser| (winner.min(loser), winner.max(loser), winner > loser))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn step_ladder_with_memorised_matches_returns_winner() {
        for winner in 0..5 {
            let matches: Vec<_> = generate_training_matches(winner, (0..5).filter(|&index| index != winner)).collect();
            for fallback in [false, true] {
                let compare = |nearer, farther| {
                    matches
                        .iter()
                        .find(|known| (known.0, known.1) == (nearer, farther))
                        .map_or(fallback, |known| known.2)
                };
                assert_eq!(run_step_ladder(0..5, compare), Some(winner));
            }
        }
    }
}
