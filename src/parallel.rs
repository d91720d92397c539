//! Parallel maps whose results do not depend on the thread count.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::Result;

/// Applies `work` to `inputs` in parallel, preserving their order. Each input is a separate job, so `work` should cost
/// much more than locking a mutex.
pub(crate) fn map<I: Send, T: Send>(inputs: impl IntoIterator<Item = I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    const LOCK_INVARIANT: &str = "each slot is locked by one job, whose panic propagates";
    let slots: Vec<_> = inputs.into_iter().map(|input| Mutex::new((Some(input), None))).collect();
    for_each_index(slots.len(), &|index| {
        let (input, output) = &mut *slots[index].lock().expect(LOCK_INVARIANT);
        *output = input.take().map(&work);
    });
    slots.into_iter().map(|slot| slot.into_inner().expect(LOCK_INVARIANT).1.expect("every job has run")).collect()
}

/// Like [`map`] for fallible `work`. Returns the error of the first failing input in input order.
pub(crate) fn map_in_order<I: Send, T: Send>(
    inputs: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    map(inputs, work).into_iter().collect()
}

/// Runs `job` for each index in `0..count`. It is not generic, so that rayon's code is instantiated only once.
fn for_each_index(count: usize, job: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(job);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn map_preserves_input_order_of_results_and_first_error() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        assert!(pool.install(|| map(0..1000, |number| 2 * number)).into_iter().eq((0..2000).step_by(2)));
        let fail = |number| if number % 300 == 299 { Err(Error::Data(format!("{number}"))) } else { Ok(()) };
        assert_eq!(pool.install(|| map_in_order(0..1000, fail)).unwrap_err().to_string(), "299");
    }
}
