//! Branchless filtering for inner loops, where a branch on each item would be mispredicted.

/// Appends to `output` each of `items` whose flag is `true`.
#[inline]
pub(crate) fn extend_filtered<T: Copy + Default>(items: impl ExactSizeIterator<Item = (T, bool)>, output: &mut Vec<T>) {
    let mut end = output.len();
    output.resize(end + items.len(), T::default());
    for (item, is_kept) in items {
        output[end] = item;
        end += usize::from(is_kept);
    }
    output.truncate(end);
}
